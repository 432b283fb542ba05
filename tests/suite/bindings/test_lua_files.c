/* Files in Lua. A script writes only where its host allows. */
#include "support.h"

#include <lauxlib.h>
#include <lualib.h>

static void run(lua_State *L, const char *script)
{
    if (luaL_dostring(L, script))
        fail_msg("%s", lua_tostring(L, -1));
}

/* The whole scratch folder is mounted and writable, and scripts may write under "user/mod". */
static lua_State *start_script(fixture *f)
{
    fixture_restart(f, NULL, &(rm_mount_desc){.writable = true});
    scratch_write_text(f->folder, "user/settings.cfg", "host's");
    scratch_write_text(f->folder, "user/mod/save", "old");
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    assert_ok(rm_lua_push(L, f->rm));
    lua_setglobal(L, "rm");
    lua_pushfstring(L, "%s/", scratch_root(f->folder));
    lua_setglobal(L, "root");
    run(L,
        "function refused(value, message, code)\n"
        "    if value or code ~= 'name' or not message:find('rm_lua_grant') then error(message or 'allowed', 2) end\n"
        "end\n"
        "refused(rm:write_file('user/mod/save', 'new'))");
    assert_ok(rm_lua_grant_writes(L, f->rm, "User\\mod"));
    return L;
}

static void a_script_reads_lists_and_writes_whole_files(void **state)
{
    fixture *f = *state;
    lua_State *L = start_script(f);
    run(L, "assert(rm:read_file('user/settings.cfg') == \"host's\")\n"
           "assert(select(3, rm:read_file('none')) == 'not_found' and select(3, rm:stat('none')) == 'not_found')\n"
           "assert(rm:write_file('user/mod/a/b.bin', 'x\\0y') and rm:read_file('user/mod/a/b.bin') == 'x\\0y')\n"
           "assert(rm:rename_file('user/mod/a/b.bin', 'user/mod/c') and rm:remove_file('user/mod/a'))\n"
           "assert(rm:make_folder('user/mod/empty'))\n"
           "local stat = rm:stat('user/mod/c')\n"
           "assert(stat.size == 3 and not stat.is_folder and stat.modified > 0 and stat.mount == rm:list()[1].mount)\n"
           "local names = {}\n"
           "for i, child in ipairs(rm:list_folder('user/mod')) do\n"
           "    names[i] = child.name .. (child.is_folder and '/' or '')\n"
           "end\n"
           "assert(table.concat(names, ' ') == 'c empty/ save' and #rm:list_folder() == 1)");
    lua_close(L);
}

static void no_call_writes_outside_the_grant(void **state)
{
    fixture *f = *state;
    lua_State *L = start_script(f);
    scratch_make_folder(f->folder, "disk");
    assert_ok(rm_lua_grant_folder(L, f->rm, scratch_path(f->folder, "user"), RM_LUA_READ));
    assert_ok(rm_lua_grant_folder(L, f->rm, scratch_path(f->folder, "disk"), RM_LUA_READ_WRITE));
    run(L, "for _, name in ipairs{'user/settings.cfg', 'user/mod/../settings.cfg', 'user/mod2/a', 'user', ''} do\n"
           "    refused(rm:write_file(name, 'x')) refused(rm:open(name, 'w')) refused(rm:open(name, 'a'))\n"
           "    refused(rm:remove_file(name)) refused(rm:make_folder(name))\n"
           "    refused(rm:rename_file(name, 'user/mod/b')) refused(rm:rename_file('user/mod/save', name))\n"
           "end\n"
           "assert(not pcall(function() assert(rm:open('user/settings.cfg'):write('x')) end))\n"
           "refused(rm:mount(root .. 'user', {at = 'user/mod', writable = true}))\n"
           "refused(rm:mount(root .. 'disk', {at = 'user', writable = true}))\n"
           "assert(rm:mount(root .. 'disk', {at = 'user/mod/own', writable = true}))\n"
           "assert(rm:write_file('user/mod/own/a', 'mine'))");
    assert_file_is(f->folder, "user/settings.cfg", "host's");
    assert_file_is(f->folder, "disk/a", "mine");
    assert_int_equal(count_entries(scratch_path(f->folder, "user")), 2);
    lua_close(L);
}

static void a_stream_commits_only_if_its_scope_ends_well(void **state)
{
    fixture *f = *state;
    lua_State *L = start_script(f);
    run(L, "assert(not pcall(function()\n"
           "    local save <close> = rm:open('user/mod/save', 'w')\n"
           "    save:write('half') error('bug')\n"
           "end))\n"
           "for i = 1, 200 do assert(rm:open('user/mod/save')) end\n"
           "assert(rm:open('user/mod/save', 'w')):write('dropped') collectgarbage()");
    assert_file_is(f->folder, "user/mod/save", "old");
    run(L, "do\n"
           "    local save <close> = assert(rm:open('user/mod/save', 'w'))\n"
           "    assert(save:write('level ?') and save:seek(6) and save:write('3'))\n"
           "end\n"
           "local log = rm:open('user/mod/save', 'a') assert(log:write('!') and log:flush() and log:close())\n"
           "local file <close> = rm:open('user/mod/save')\n"
           "assert(file:size() == 8 and file:read(5) == 'level' and file:tell() == 5)\n"
           "assert(file:read() == ' 3!' and file:read(1) == '' and not pcall(log.write, log, 'x'))\n"
           "held = {} repeat local stream, _, code = rm:open('user/mod/save') held[#held + 1] = stream\n"
           "until code == 'limit'");
    lua_close(L);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "left open"), 0);
}

static void open_streams_are_harmless_whichever_side_closes_first(void **state)
{
    fixture *f = *state;
    for (int manager_first = 0; manager_first < 2; manager_first++) {
        lua_State *L = start_script(f);
        run(L, "reader, writer = rm:open('user/mod/save'), rm:open('user/mod/save', 'w') assert(writer:write('x'))");
        if (manager_first) {
            rm_destroy(f->rm);
            f->rm = NULL;
        } else {
            assert_ok(rm_lua_detach(L, f->rm));
        }
        run(L, "assert(select(3, reader:read()) == 'stale' and select(3, writer:close()) == 'stale') writer:discard()");
        lua_close(L);
        assert_file_is(f->folder, "user/mod/save", "old");
    }
}

static void a_listener_hears_that_a_streamed_file_has_changed(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.on_event = rm_lua_send_event}, &(rm_mount_desc){.writable = true});
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    assert_ok(rm_lua_push(L, f->rm));
    lua_setglobal(L, "rm");
    assert_ok(rm_lua_grant_writes(L, f->rm, ""));
    run(L, "rm:on_event(function(event) heard = event.kind .. ' ' .. event.name end)\n"
           "assert(rm:write_file('song', 'old')) local song <close> = assert(rm:open('song'))\n"
           "assert(rm:write_file('song', 'newer') and rm:update() and heard == 'file_changed song')");
    lua_close(L);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_script_reads_lists_and_writes_whole_files),
        WITH_MANAGER(no_call_writes_outside_the_grant),
        WITH_MANAGER(a_stream_commits_only_if_its_scope_ends_well),
        WITH_MANAGER(open_streams_are_harmless_whichever_side_closes_first),
        WITH_MANAGER(a_listener_hears_that_a_streamed_file_has_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
