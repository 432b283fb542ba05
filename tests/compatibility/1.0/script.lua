-- A script as a user of 1.0 would write it from the manual. It is never to be changed.
-- It runs in an empty folder, and its arguments name the modules that are on.
local resmgr = require "resmgr"

local has = {}
for _, module in ipairs { ... } do has[module] = true end

for name, text in pairs {
    ["intro.txt"] = "one\ntwo\n",
    ["flag.ppm"] = "P6 1 2 255\nRGBrgb",
    ["pit.xml"] = "<Resource name='pit'><Files><File id='intro' type='text' src='./intro.txt'/></Files>"
        .. "<Wall height='2.5'/></Resource>",
} do
    local file <close> = assert(io.open(name, "wb"))
    assert(file:write(text))
end

local rm <close> = resmgr.create { workers = 1, log_level = "error" }
assert(rm:mount("."))
assert(rm:list("*.txt")[1].name == "intro.txt")

local flag <close> = rm:acquire("image", "flag.ppm", { params = "rm.channels=3" })
assert(flag:status() == "ok" and flag:get().format == "rgb8" and flag:get().pixels == "RGBrgb")
local missing <close> = rm:acquire("text", "missing.txt")
assert(select(3, missing:get()) == "not_found" and missing:message():find("missing.txt", 1, true))

rm:register_type { name = "lines" }
rm:register_loader { type = "lines", extensions = "txt", load = function(load)
    local image = load:get(load:depend("image", "./flag.ppm"))
    if not image then return load:pending() end
    local lines = { rows = image.height }
    for line in load:bytes():gmatch("[^\n]+") do lines[#lines + 1] = line end
    return lines
end }

local heard
rm:on_event(function(event)
    if event.type == "lines" then heard = event.kind end
end)
local intro <close> = rm:acquire_async("lines", "intro.txt")
assert(intro:wait() and intro:get()[2] == "two" and intro:get().rows == 2)
rm:update()
assert(heard == "ready")

local bank <close> = rm:create_bank("levels")
local cave = bank:create_group("cave")
local own <close> = rm:adopt("lines", { "made in Lua" }, { name = "own" })
assert(cave:load("text", "intro.txt") and cave:add(own) and cave:wait())
assert(cave:progress().fraction == 1 and #cave:handles() == 2)
assert(rm:locate(cave:locator_of(own)) == own and rm:stats("lines").resident == 2)

if has.XML then
    rm:register_xml_type("level", function(_, manifest)
        return { intro = manifest:find("intro").handle, height = tonumber(manifest.root:child("Wall"):get("height")) }
    end)
    local pit <close> = rm:acquire("level", "pit.xml")
    assert(pit:get().height == 2.5 and pit:get().intro:get() == "one\ntwo\n")
end
