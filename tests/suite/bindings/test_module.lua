-- What a script can do with a manager of its own. usage: test_module.lua EXAMPLE_ASSETS
-- The interpreter runs it with the module, and test_lua.c runs it again, so that the sanitizers see it too.
local resmgr = require "resmgr"
local assets = assert((...), "name the examples' assets")

local on_windows = package.config:sub(1, 1) == "\\"
local folder = on_windows and os.getenv("TEMP") .. os.tmpname() or os.tmpname()
assert((on_windows or os.remove(folder)) and os.execute(('mkdir "%s"'):format(folder)))

local function write(name, text)
    local file <close> = assert(io.open(folder .. "/" .. name, "wb"))
    assert(file:write(text))
end

local function equal(actual, expected)
    if actual ~= expected then error(("expected %s, got %s"):format(expected, actual), 2) end
end

local function contains(text, part)
    if not tostring(text):find(part, 1, true) then error(("no %q in %q"):format(part, tostring(text)), 2) end
end

local function raises(part, ...)
    local succeeded, message = pcall(...)
    equal(succeeded, false)
    contains(message, part)
end

local function code_of(value, _, code)
    equal(value, nil)
    return code
end

local function update_until(rm, condition)
    local deadline = os.time() + 120
    while not condition() do
        assert(rm:update() and os.time() < deadline, "out of patience")
    end
end

local function define(rm, name, load, unload)
    assert(rm:register_type { name = name })
    assert(rm:register_loader { type = name, load = load, unload = unload })
end

write("a.txt", "alpha")
write("b.txt", "beta")
write("raw.bin", "\0\1\2")
write("pit.level.xml", [[<Resource author="Ann" name="pit" type="level">
  <Files><File id="Hint" type="text" src="./a.txt"/><File id="later" type="text" src="./b.txt" load="lazy"/></Files>
  <Wall Height="2"><Door/></Wall><Note>deep</Note><WALL/>
</Resource>]])

local tests = {}

function tests.built_in_types_are_lua_values(rm)
    equal(rm:acquire("text", "A.TXT"):get(), "alpha")
    equal(rm:acquire("blob", "raw.bin"):get(), "\0\1\2")
    local logo = rm:acquire("image", "examples/ui/logo.png", { params = "rm.channels=3" }):get()
    equal(("%dx%d %s %d"):format(logo.width, logo.height, logo.format, #logo.pixels), "192x192 rgb8 110592")
    local texture = rm:acquire("rm.texture", "examples/ui/logo.png"):get()
    equal(("%d %d %s %d %d"):format(texture.vk_format, texture.width, texture.swizzle, #texture.levels,
        #texture.levels[8]),
        "43 192 rgba 8 4")
    local coin = rm:acquire("sound", "examples/sounds/coin.wav"):get()
    assert(coin.frames > 0)
    equal(#coin.samples, coin.frames * coin.channels * 2)
end

function tests.what_a_script_makes_is_as_valid_as_what_the_library_loads(rm)
    local sound = { sample_rate = 8000, channels = 1, samples = ("\0"):rep(20), loop_start = 2, loop_end = 10 }
    local copy = rm:adopt("sound", sound):get()
    equal(("%d %d"):format(copy.loop_start, copy.loop_end), "2 10")
    sound.loop_end = 11
    raises("loop_end", rm.adopt, rm, "sound", sound)
    sound.loop_end = 2
    raises("loop_start", rm.adopt, rm, "sound", sound)
    raises("UTF-8", rm.adopt, rm, "text", "caf\xE9")
    local tall = { width = 1, height = 20000, format = "gray8", pixels = ("x"):rep(20000) }
    equal(rm:adopt("image", tall):get().height, 20000)
    raises("image_pixels", rm.adopt, rm, "image", { width = 1 << 20, height = 1 << 20, pixels = "" })
end

function tests.the_progress_of_a_destroyed_group_is_a_failure(rm)
    local group = rm:create_bank("bank"):create_group("group")
    assert(group:progress() and group:destroy())
    equal(code_of(group:progress()), "stale")
end

function tests.the_module_knows_the_standard_folders()
    contains(resmgr.user_folder("Studio", "Game"), "/Studio/Game/")
    equal(code_of(resmgr.user_folder(nil, "a/b")), "name")
    equal(resmgr.program_folder():sub(-1), "/")
end

function tests.failures_are_returned_and_misuse_is_raised(rm)
    local missing = rm:acquire("text", "c.txt")
    equal(missing:status(), "not_found")
    contains(select(2, missing:get()), "c.txt")
    equal(code_of(missing:wait()), "not_found")
    equal(code_of(rm:acquire("text", "../a.txt")), "name")
    equal(code_of(rm:mount(folder .. "/nowhere")), "not_found")
    raises('acquire: there is no type "txet"', rm.acquire, rm, "txet", "a.txt")
    raises('no option "uniqe"', rm.acquire, rm, "text", "a.txt", { uniqe = true })
    raises("zero byte", rm.acquire, rm, "text", "a.txt\0.png")
    raises("with a colon", rm.acquire, "text", "a.txt")
    local other <close> = resmgr.create()
    raises("another manager's", other.acquire, other, "text", "a.txt", { placeholder = missing })
end

function tests.handles_release_when_closed_or_collected_and_only_once(rm)
    local kept = rm:acquire("text", "a.txt")
    do
        local second <close> = rm:acquire("text", "a.txt")
        equal(second, kept)
        equal(kept:refcount(), 2)
        second:release()
        equal(second:status(), "stale")
    end
    equal(kept:refcount(), 1)
    for _ = 1, 100 do kept:retain() end
    collectgarbage()
    equal(kept:refcount(), 1)
    equal(tostring(kept), 'text "a.txt"')
    assert(io.stdout ~= kept and kept ~= io.stdout and kept ~= rm)
end

function tests.objects_are_harmless_after_their_manager(rm)
    local handle, bank = rm:acquire("text", "a.txt"), rm:create_bank("bank")
    local group = bank:create_group("group")
    rm:close()
    equal(handle:status(), "stale")
    equal(code_of(handle:get()), "stale")
    equal(code_of(group:add(handle)), "stale")
    equal(code_of(rm:acquire("text", "a.txt")), "stale")
    handle:release()
end

function tests.a_manager_lives_while_a_handle_does_and_unloads_when_collected()
    local unloaded
    local function make()
        local rm = resmgr.create { workers = 1 }
        rm:mount(folder)
        define(rm, "note", function(load) return load:bytes(), rm end, function(value) unloaded = value end)
        return rm:acquire("note", "a.txt")
    end
    local handles = { make() }
    collectgarbage()
    equal(handles[1]:get(), "alpha")
    handles[1] = nil
    collectgarbage()
    equal(unloaded, "alpha")
end

function tests.an_error_or_a_yield_is_a_failed_load(rm)
    local loaders = {
        ["boom"] = function() error("boom") end,
        ["returned no value"] = function() end,
        ["line 3"] = function() return nil, "line 3" end,
        ["custom"] = function() error(setmetatable({}, { __tostring = function() return "custom" end })) end,
        ["yield"] = function() coroutine.yield() end,
        ["not allowed inside"] = function() return rm:acquire("text", "a.txt") end,
        ["can't be closed"] = function() return rm:close() end,
    }
    define(rm, "note", function(load) return loaders[load:param("case")]() end)
    for case in pairs(loaders) do
        local handle = coroutine.wrap(rm.acquire)(rm, "note", "a.txt", { params = "case=" .. case })
        equal(handle:status(), "corrupt")
        contains(handle:message():gsub("case=" .. case, ""), case)
    end
end

function tests.a_load_is_over_when_its_callback_returns(rm)
    local first
    define(rm, "note", function(load)
        first = first or load
        return coroutine.wrap(first.bytes)(first)
    end)
    equal(rm:acquire("note", "a.txt"):get(), "alpha")
    raises("the load is over", first.bytes, first)
    contains(rm:acquire("note", "b.txt"):message(), "the load is over")
end

function tests.loaders_have_dependencies_side_files_and_aliases(rm)
    define(rm, "note", function(load)
        local text = load:depend("text", "./" .. load:param("needs"))
        local extra = load:depend("text", "none.txt", { kind = "optional" })
        if text:status() == "pending" or extra:status() == "pending" then return load:pending() end
        return { text = load:get(text), extra = load:get(extra), side = load:read("b.txt"), handle = text }
    end)
    local note = rm:acquire("note", "raw.bin", { params = "needs=a.txt" })
    local value = note:get()
    equal(value.text .. value.side .. tostring(value.extra), "alphabetanil")
    value.handle:retain():release()
    contains(value.handle:why(), 'note "raw.bin"')
    equal(rm:acquire("note", "raw.bin", { params = "needs=c.txt" }):status(), "dependency")

    rm:register_loader { type = "text", extensions = "bin", load = function(load)
        return load:alias(load:depend("text", "b.txt"))
    end }
    equal(rm:acquire("text", "raw.bin"):get(), "beta")
    define(rm, "loop", function(load) return { load:depend("loop", load:name()) } end)
    equal(rm:acquire("loop", "a.txt"):status(), "cycle")
end

function tests.a_loader_can_probe_make_pixels_and_offer_parts(rm)
    rm:register_loader {
        type = "image",
        probe = function(head) return head:sub(1, 2) == "\0\1" end,
        load = function(load)
            return { width = tonumber(load:param("width")), height = 1, format = "gray8", pixels = load:bytes() }
        end,
    }
    equal(rm:acquire("image", "raw.bin", { params = "width=3" }):get().pixels, "\0\1\2")
    contains(rm:acquire("image", "raw.bin", { params = "width=4" }):message(), "pixels has 3 bytes")
    rm:register_type { name = "letter" }
    rm:register_type { name = "word" }
    rm:register_loader { type = "word", extensions = "bin", load = function(load)
        load:add_part("first", "letter", { "f" })
        load:add_part("rest", "text", "rest")
        return true
    end }
    equal(rm:acquire("letter", "raw.bin", { part = "first" }):get()[1], "f")
    equal(rm:acquire("text", "raw.bin", { part = "rest" }):get(), "rest")
    rm:unregister_loaders()
    equal(rm:acquire("word", "raw.bin", { unique = true }):status(), "no_loader")
end

function tests.a_type_has_finalize_dispose_and_placeholders(rm)
    local calls = {}
    rm:register_type {
        name = "shader", loading = "wait", failed = "pink",
        finalize = function(_, source) return source:upper(), 1000 end,
        dispose = function(value) calls[#calls + 1] = "dispose " .. value end,
    }
    rm:register_loader {
        type = "shader",
        load = function(load) return load:bytes() end,
        unload = function(value) calls[#calls + 1] = "unload " .. value end,
    }
    equal(code_of(rm:register_type { name = "shader" }), "exists")
    local shader = rm:acquire_async("shader", "a.txt")
    equal(shader:get(), "wait")
    assert(shader:wait())
    equal(shader:get(), "ALPHA")
    equal(rm:stats("shader").bytes, 1000)
    equal(rm:acquire("shader", "c.txt"):get(), "pink")
    rm:close()
    equal(table.concat(calls, ", "), "unload alpha, dispose ALPHA")
end

function tests.adopted_values_are_found_by_name_and_unloaded_once(rm)
    rm:register_type { name = "hero" }
    local unloads, alive = 0, setmetatable({}, { __mode = "v" })
    local options = { name = "ann", bytes = 64, unload = function() unloads = unloads + 1 end }
    do
        local adopted <close> = rm:adopt("hero", {}, options)
        local again <close> = rm:acquire("hero", "ann")
        alive[1] = adopted:get()
        collectgarbage()
        equal(again:get(), alive[1])
        equal(code_of(rm:adopt("hero", {}, options)), "exists")
    end
    equal(rm:collect(), 1)
    update_until(rm, function() return unloads > 0 end)
    collectgarbage()
    equal(alive[1], nil)
    equal(rm:adopt("text", "made up"):get(), "made up")
    equal(rm:adopt("sound", { sample_rate = 8000, channels = 2, samples = ("\0"):rep(8) }):get().frames, 2)
    rm:adopt("hero", {}, { unload = options.unload })
    rm:close()
    equal(unloads, 2)
end

function tests.an_xml_type_gets_its_manifest(rm)
    assert(rm:register_xml_type("level", function(_, manifest) return manifest end))
    equal(rm:type_for_name("pit.level.xml"), "level")
    for _, type_name in ipairs { "level", "manifest" } do
        local handle <close> = rm:acquire(type_name, "pit.level.xml")
        local level = assert(handle:get())
        equal(level.place, "Ann/unsorted/pit-1.0.level.xml")
        equal(level:find("hint").handle:get(), "alpha")
        equal(level:find("later").handle, nil)
        equal(code_of(level:find("nothing")), "not_found")
        equal(level.root:child("files")[2].file, level.files[2])
        equal(level.root:child("note").text, "deep")
        local walls = {}
        for wall in level.root:children("Wall") do walls[#walls + 1] = wall:get("height", "1") .. "/" .. #wall end
        equal(table.concat(walls, " "), "2/1 1/0")
    end
    equal(rm:acquire("level", "a.txt"):status(), "corrupt")
    define(rm, "tree", function(load) return load:xml() end)
    equal(#rm:acquire("tree", "pit.level.xml"):get(), 4)
end

function tests.a_finalizer_cannot_free_what_get_is_copying(rm)
    write("wide.xml", '<Resource name="wide">' .. ("<a>"):rep(250) .. ("<b/>"):rep(5000) .. ("</a>"):rep(250)
        .. "</Resource>")
    local handle, refusals = rm:acquire("manifest", "wide.xml"), {}
    -- In generational mode, which the interpreter starts in, the collector may put its next cycle off for long.
    local mode = collectgarbage("incremental")
    -- The second frees what the first finalized. The heap is then so small that the copy takes several cycles.
    collectgarbage()
    collectgarbage()
    setmetatable({}, { __gc = function()
        handle:release()
        refusals = { select(2, pcall(rm.collect, rm)), select(2, pcall(rm.close, rm)) }
    end })
    local element = handle:get().root
    collectgarbage(mode)
    contains(refusals[1], "interrupts get")
    contains(refusals[2], "can't be closed")
    for _ = 1, 250 do element = element[1] end
    equal(#element, 5000)
end

function tests.a_listener_may_load_from_inside_a_coroutine(rm)
    define(rm, "note", function(load) return load:bytes() end)
    local seen
    rm:on_event(function(event)
        if event.type == "text" then seen = coroutine.wrap(rm.acquire)(rm, "note", event.name):get() end
    end)
    local text <close> = rm:acquire_async("text", "b.txt")
    coroutine.wrap(update_until)(rm, function() return seen end)
    equal(seen, text:get())
end

function tests.groups_load_hold_and_are_saved(rm)
    local bank = rm:create_bank("levels")
    local first, second = bank:create_group("first"), bank:create_group("second")
    assert(first:load_glob(nil, "?.txt"))
    local raw = first:load("blob", "raw.bin")
    assert(first:wait())
    equal(first:progress().ready, 3)
    raw:retain():release()
    assert(first:move(second, raw))
    equal(#first:handles(), 2)
    equal(rm:locate(second:locator_of(raw)), raw)
    equal(rm:find_bank("LEVELS"):groups()[2], second)
    assert(bank:save(folder .. "/saved.rmbank"))
    assert(bank:destroy())
    equal(raw:status(), "stale")
    equal(code_of(first:handles()), "stale")
    local again <close> = rm:load_bank(folder .. "/saved.rmbank"):find_group("second")
    assert(again:wait())
    equal(again:handles()[1]:get(), "\0\1\2")
end

function tests.a_mount_reloads_and_events_tell(rm)
    local events = {}
    rm:on_event(function(event) events[#events + 1] = event.kind .. " " .. event.type .. " " .. event.name end)
    local intro = rm:acquire("text", "intro.txt")
    local mount = rm:mount(assets .. "/story")
    equal(rm:list("intro.t*")[1].mount, mount)
    update_until(rm, function() return #events == 2 end)
    equal(events[1], "failed text intro.txt")
    assert(#intro:get() > 0)

    write("live.txt", "old")
    local live = rm:acquire("text", "live.txt")
    equal(live:get(), "old")
    write("live.txt", "new")
    live:reload()
    update_until(rm, function() return events[#events] == "reloaded text live.txt" end)
    equal(live:get(), "new")
    assert(mount:unmount())
    equal(#rm:list("intro.t*"), 0)
    rm:set_virtual("text", "motto", "b.txt")
    equal(rm:acquire("text", "virtual/motto(a.txt)"):get(), "beta")
end

function tests.handles_and_loads_tell_what_they_are(rm)
    define(rm, "echo", function(load) return ("%s %s %s"):format(load:type(), load:params(), load:cancelled()) end)
    local echo = rm:acquire_async("echo", "a.txt", { params = "b=2;a=1", priority = 3 })
    assert(echo:set_priority(-1) and echo:wait(120e6))
    equal(echo:get(), "echo a=1;b=2 false")
    equal(echo:name() .. " " .. echo:type(), "a.txt echo")
    equal(echo:id(), echo:retain():id())
    assert(echo:id() ~= rm:acquire("text", "a.txt"):id())
    local revision = echo:revision()
    assert(rm:reload_type("echo"))
    update_until(rm, function() return echo:revision() > revision end)
    raises("priority must be a whole number", echo.set_priority, echo, 0.5)
    raises("0 or more", echo.wait, echo, -1)
end

function tests.a_budget_and_a_trim_evict(rm)
    rm:acquire("text", "a.txt"):release()
    assert(rm:trim(1) > 0)
    equal(rm:stats("text").bytes, 0)
    rm:acquire("text", "b.txt"):release()
    assert(rm:set_budget("text", 1))
    update_until(rm, function() return rm:stats("text").bytes == 0 end)
end

function tests.a_pool_counts_charges_and_limits_levels_of_detail(rm)
    assert(rm:create_pool("vram", 300) and rm:create_pool("audio"))
    equal(code_of(rm:create_pool("vram")), "exists")
    raises("no pool", rm.pool_stats, rm, "disk")
    define(rm, "sprite", function(load)
        load:charge("audio", 7)
        return load:choose_detail("vram", { 400, 100, 25 })
    end)
    local sprite <close> = rm:acquire("sprite", "a.txt")
    equal(sprite:get() .. " " .. rm:pool_stats("vram").bytes .. " " .. rm:pool_stats("audio").bytes, "2 25 7")
    assert(sprite:charge("audio", 9) and rm:pool_stats("audio").bytes == 9 and sprite:want_detail(0))
    update_until(rm, function() return sprite:detail() == 1 end)
    assert(rm:set_pool_budget("vram", 600))
    update_until(rm, function() return sprite:get() == 0 end)
end

function tests.a_group_records_and_gives_up_members(rm)
    local bank = rm:create_bank("levels")
    local group = bank:create_group("pit")
    equal(rm:banks()[1]:name() .. "/" .. group:name(), "levels/pit")
    assert(group:set_priority(2) and group:record(true))
    local used = rm:acquire("text", "a.txt")
    assert(group:record(false) and rm:acquire("text", "b.txt"))
    equal(#group:handles(), 1)
    assert(group:remove(used))
    equal(#group:handles(), 0)
    assert(bank:destroy())
    equal(code_of(group:name()), "stale")
end

function tests.a_mount_s_priority_and_a_moviepack_change_what_a_name_means(rm)
    write("intro.txt", "mine")
    local story = rm:mount(assets .. "/story")
    assert(story:set_priority(-1))
    equal(rm:acquire("text", "intro.txt"):get(), "mine")
    os.remove(folder .. "/intro.txt")

    write("neon.xml", [[<Resource name="neon" type="moviepack"><Moviepack>
      <Prefer virtual="motto" type="text"><File src="b.txt"/></Prefer></Moviepack></Resource>]])
    local motto = rm:acquire("text", "virtual/motto(a.txt)")
    assert(rm:apply_moviepack("neon.xml"))
    update_until(rm, function() return motto:get() == "beta" end)
    assert(rm:apply_moviepack(nil))
    update_until(rm, function() return motto:get() == "alpha" end)
end

local count, failures = 0, 0
for name, test in pairs(tests) do
    for _, workers in ipairs { 0, 1, 4 } do
        local passed, message = xpcall(function()
            local rm <close> = assert(resmgr.create { workers = workers, log_level = "error" })
            assert(rm:mount(folder) and rm:mount(assets, { at = "examples" }))
            test(rm)
        end, debug.traceback)
        count, failures = count + 1, failures + (passed and 0 or 1)
        if not passed then print(("%s (workers: %d): %s"):format(name, workers, message)) end
    end
end
os.execute((on_windows and 'rmdir /s /q "%s"' or 'rm -r "%s"'):format(folder))
assert(failures == 0, failures .. " failed")
print(count .. " passed")
