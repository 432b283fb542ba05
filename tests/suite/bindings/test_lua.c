/* A host that hands its manager to Lua: either order of closing, restarts, and running out of memory on both sides. */
#include "support.h"

#include <lauxlib.h>
#include <lualib.h>

static const char NOTES[] = "rm:register_type{name = 'note'}"
                            "rm:register_loader{type = 'note', load = function(load) return {load:bytes()} end,"
                            "                   unload = function() unloads = (unloads or 0) + 1 end}";

static void run(lua_State *L, const char *script)
{
    if (luaL_dostring(L, script))
        fail_msg("%s", lua_tostring(L, -1));
}

static lua_State *start_script(fixture *f, const char *script)
{
    scratch_write_text(f->folder, "a.txt", "alpha");
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    assert_ok(rm_lua_push(L, f->rm));
    lua_setglobal(L, "rm");
    run(L, script);
    return L;
}

static void the_modules_own_tests_pass_inside_a_host(void **state)
{
    (void)state;
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    luaL_requiref(L, "resmgr", rm_lua_open, 0);
    run(L, "loadfile('" PROJECT_ROOT "/tests/suite/bindings/test_module.lua')('" PROJECT_ROOT "/examples/assets')");
    lua_close(L);
}

static void a_host_and_its_script_share_types_and_handles(void **state)
{
    fixture *f = *state;
    lua_State *L = start_script(f, NOTES);
    assert_ok(rm_lua_push(L, f->rm));
    lua_setglobal(L, "again");
    run(L, "assert(rawequal(rm, again)) rm, again = nil collectgarbage()");
    rm_handle note = fixture_hold(f, rm_acquire(f->rm, rm_find_type(f->rm, "note"), "a.txt"));
    assert_ok(rm_lua_push_handle(L, f->rm, note));
    assert_int_equal(rm_refcount(f->rm, note), 2);
    assert_int_equal(rm_lua_to_handle(L, f->rm, -1).bits, note.bits);
    lua_setglobal(L, "note");
    run(L, "assert(note:get()[1] == 'alpha') note:release()");
    assert_int_equal(rm_refcount(f->rm, note), 1);
    lua_pushinteger(L, 7);
    assert_int_equal(rm_lua_to_handle(L, f->rm, -1).bits, 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
    lua_close(L);
}

static void a_hosts_own_type_is_opaque_whatever_its_name(void **state)
{
    fixture *f = *state;
    char byte = 0;
    rm_type sound = rm_register_type(f->rm, &(rm_type_desc){.name = "sound"});
    assert_int_not_equal(rm_register_text(f->rm), 0);
    rm_handle beep = fixture_hold(f, rm_adopt(f->rm, sound, "beep", &byte, 1, NULL, NULL));
    lua_close(start_script(f, "assert(type(rm:acquire('sound', 'beep'):get()) == 'userdata')"
                              "assert(not pcall(rm.adopt, rm, 'sound', {}))"
                              "assert(not pcall(rm.register_loader, rm, {type = 'sound', load = print}))"));
    assert_int_equal(rm_refcount(f->rm, beep), 1);
}

static void detaching_takes_away_loaders_and_references(void **state)
{
    fixture *f = *state;
    lua_State *L = start_script(f, NOTES);
    run(L, "held = rm:acquire('note', 'a.txt') adopted = rm:adopt('note', {})");
    scratch_write_text(f->folder, "b.txt", "beta");
    rm_handle queued = rm_acquire_async(f->rm, rm_find_type(f->rm, "note"), "b.txt");
    assert_ok(rm_lua_detach(L, f->rm));
    assert_result(rm_lua_detach(L, f->rm), RM_ERR_NOT_FOUND);
    assert_result(rm_wait(f->rm, queued, RM_FOREVER), RM_ERR_NO_LOADER);
    assert_ok(rm_release(f->rm, queued));
    run(L, "assert(held:status() == 'stale' and not rm:acquire('note', 'a.txt'))");
    lua_close(L);
    assert_int_equal(rm_destroy(f->rm), 0);
    f->rm = NULL;
}

static void the_state_may_close_first_even_if_a_finalizer_acquires(void **state)
{
    fixture *f = *state;
    lua_State *L = start_script(f, NOTES);
    run(L, "last = setmetatable({}, {__gc = function() late = rm:acquire('note', 'a.txt') end})");
    lua_close(L);
    assert_int_equal(rm_get_stats(f->rm, RM_ANY_TYPE).resident, 1);
    assert_int_equal(rm_destroy(f->rm), 0);
    f->rm = NULL;
}

static void the_manager_may_go_first(void **state)
{
    fixture *f = *state;
    lua_State *L = start_script(f, NOTES);
    run(L, "held = rm:acquire('note', 'a.txt') own = rm:adopt('note', {}, {unload = function() gone = true end})");
    rm_destroy(f->rm);
    f->rm = NULL;
    run(L, "assert(unloads == 1 and gone and held:status() == 'stale' and not held:get() and not rm:update())");
    lua_close(L);
}

static void a_new_state_takes_over_the_types_of_a_closed_one(void **state)
{
    fixture *f = *state;
    lua_State *first = start_script(f, NOTES);
    rm_handle note = fixture_hold(f, rm_acquire(f->rm, rm_find_type(f->rm, "note"), "a.txt"));
    lua_State *second = start_script(f, "note = rm:acquire('note', 'a.txt')"
                                        "assert(not note:get() and not rm:register_type{name = 'note'})");
    lua_close(first);
    uint32_t revision = rm_revision(f->rm, note);
    run(second, NOTES);
    UPDATE_UNTIL(f->rm, rm_revision(f->rm, note) != revision);
    run(second, "assert(note:get()[1] == 'alpha')");
    lua_close(second);
}

static void a_listener_gets_the_hosts_events_and_its_errors_are_logged(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.on_event = rm_lua_send_event}, NULL);
    rm_register_text(f->rm);
    lua_State *L = start_script(f, "rm:on_event(function(event) error(event.kind .. ' ' .. event.handle:get()) end)"
                                   "held = rm:acquire_async('text', 'a.txt')");
    UPDATE_UNTIL(f->rm, log_capture_count(&f->log, RM_LOG_ERROR, "ready alpha") == 1);
    lua_close(L);
}

/* ---- Out of memory ---- */

static const char WORKOUT[] =
    "rm:register_type{name = 'note', finalize = function(_, v) return {v} end, dispose = function() end}\n"
    "rm:register_loader{type = 'note', probe = function() return true end, load = function(load)\n"
    "    local text = load:get(load:depend('text', 'a.txt'))\n"
    "    if not text then return load:pending() end\n"
    "    load:add_part('part', 'note', {})\n"
    "    return text .. load:read('a.txt')\n"
    "end}\n"
    "rm:register_xml_type('level', function(_, manifest) return manifest end)\n"
    "local note <close> = rm:acquire('note', 'a.txt')\n"
    "local level, own, copy = rm:acquire('level', 'pit.xml'), rm:adopt('note', {}), rm:adopt('text', 'copy')\n"
    "assert(note:get()[1] == 'alphaalpha' and level:get().name == 'pit' and own:get() and copy:get())\n"
    "assert(#rm:list() == 2 and rm:update())";

/* user counts down the blocks that may still be had. */
static void *limited_alloc(void *user, void *block, size_t old_size, size_t size)
{
    size_t *left = user;
    if (size == 0) {
        free(block);
        return NULL;
    }
    bool grows = !block || size > old_size;
    if (grows && *left == 0)
        return NULL;
    *left -= grows;
    return realloc(block, size);
}

/* Whether the workout got to its end. Whatever happened, nothing may be left once both sides have closed. */
static bool work_out(fixture *f, size_t lua_blocks, size_t library_blocks)
{
    counting_allocator memory;
    rm_manager *rm = rm_create(&(rm_config){.allocator = counting_allocator_init(&memory),
                                            .log_level = RM_LOG_ERROR,
                                            .log = log_capture_write,
                                            .user = &f->log});
    assert_true(rm_mount_dir(rm, scratch_root(f->folder), NULL).bits && rm_register_text(rm));
    size_t left = SIZE_MAX;
    lua_State *L = lua_newstate(limited_alloc, &left);
    luaL_requiref(L, LUA_GNAME, luaopen_base, 0);
    lua_pushliteral(L, "local rm = ... ");
    lua_pushstring(L, WORKOUT);
    lua_concat(L, 2);
    assert_int_equal(luaL_loadstring(L, lua_tostring(L, -1)), LUA_OK);

    left = lua_blocks;
    counting_allocator_refuse(&memory, library_blocks, 1);
    bool finished = rm_lua_push(L, rm) == RM_OK && lua_pcall(L, 1, 0, 0) == LUA_OK;
    finished &= left > 0 && counting_allocator_counts(&memory).refused == 0;
    counting_allocator_refuse(&memory, 0, 0);
    rm_lua_detach(L, rm);
    lua_close(L);
    assert_int_equal(rm_destroy(rm), 0);
    assert_all_freed(&memory);
    return finished;
}

static void running_out_of_memory_at_any_point_leaks_nothing(void **state)
{
    fixture *f = *state;
    const size_t plenty = 5000;
    scratch_write_text(f->folder, "a.txt", "alpha");
    scratch_write_text(f->folder, "pit.xml",
                       "<Resource name='pit'><Files><File type='text' src='a.txt'/></Files></Resource>");
    assert_true(work_out(f, plenty, plenty));
    size_t lua_blocks = 0, library_blocks = 0;
    while (!work_out(f, lua_blocks, plenty))
        assert_true(++lua_blocks < plenty);
    while (!work_out(f, plenty, library_blocks))
        assert_true(++library_blocks < plenty);
    assert_true(lua_blocks > 100 && library_blocks > 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_modules_own_tests_pass_inside_a_host),
        WITH_EACH_MANAGER(a_host_and_its_script_share_types_and_handles),
        WITH_MANAGER(a_hosts_own_type_is_opaque_whatever_its_name),
        WITH_EACH_MANAGER(detaching_takes_away_loaders_and_references),
        WITH_EACH_MANAGER(the_state_may_close_first_even_if_a_finalizer_acquires),
        WITH_EACH_MANAGER(the_manager_may_go_first),
        WITH_EACH_MANAGER(a_new_state_takes_over_the_types_of_a_closed_one),
        WITH_EACH_MANAGER(a_listener_gets_the_hosts_events_and_its_errors_are_logged),
        WITH_MANAGER(running_out_of_memory_at_any_point_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
