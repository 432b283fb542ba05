/* A script that is handed the host's manager reaches only the paths on disk that the host grants. */
#include "support.h"

#include <lauxlib.h>
#include <lualib.h>
#include <unistd.h>

static void run(lua_State *L, const char *script)
{
    if (luaL_dostring(L, script))
        fail_msg("%s", lua_tostring(L, -1));
}

static void make_link(fixture *f, const char *name, const char *target)
{
    assert_int_equal(symlink(target, scratch_path(f->folder, name)), 0);
}

/* A state with no io and no os, whose manager has nothing mounted. `root` is the scratch folder. */
static lua_State *start_sandbox(fixture *f)
{
    scratch_write_text(f->folder, "home/secret.txt", "secret");
    scratch_write_text(f->folder, "mods/one/a.txt", "alpha");
    scratch_write_text(f->folder, "mods-private/a.txt", "private");
    scratch_make_folder(f->folder, "saves");
    assert_ok(rm_unmount(f->rm, f->mount));
    assert_int_not_equal(rm_register_text(f->rm), 0);
    rm_bank bank = rm_bank_create(f->rm, "hosts", RM_ANY_TYPE);
    assert_ok(rm_bank_save(f->rm, bank, scratch_path(f->folder, "home/hosts.bank")));
    assert_ok(rm_bank_destroy(f->rm, bank));

    lua_State *L = luaL_newstate();
    luaL_requiref(L, LUA_GNAME, luaopen_base, 0);
    luaL_requiref(L, LUA_STRLIBNAME, luaopen_string, 0);
    assert_ok(rm_lua_push(L, f->rm));
    lua_setglobal(L, "rm");
    lua_pushfstring(L, "%s/", scratch_root(f->folder));
    lua_setglobal(L, "root");
    run(L,
        "bank = rm:create_bank('bank')\n"
        "function refused(value, message, code)\n"
        "    if value or code ~= 'name' or not message:find('rm_lua_grant') then error(message or 'allowed', 2) end\n"
        "end");
    return L;
}

static void end_sandbox(fixture *f, lua_State *L)
{
    run(L, "for _, each in ipairs(rm:banks()) do each:destroy() end");
    lua_close(L);
    assert_file_is(f->folder, "home/secret.txt", "secret");
}

static void grant(fixture *f, lua_State *L, const char *folder, rm_lua_access access)
{
    assert_ok(rm_lua_grant_folder(L, f->rm, scratch_path(f->folder, folder), access));
}

static void by_default_a_script_has_no_paths(void **state)
{
    fixture *f = *state;
    lua_State *L = start_sandbox(f);
    run(L, "refused(rm:mount(root .. 'home'))\n"
           "refused(rm:mount('.'))\n"
           "refused(rm:load_bank(root .. 'home/hosts.bank'))\n"
           "refused(bank:save(root .. 'home/secret.txt'))");
    end_sandbox(f, L);
}

static void a_grant_opens_its_folder_for_reading_or_writing(void **state)
{
    fixture *f = *state;
    lua_State *L = start_sandbox(f);
    make_link(f, "linked-saves", "saves");
    make_link(f, "mods/same", "one");
    grant(f, L, "mods/", RM_LUA_READ);
    grant(f, L, "linked-saves", RM_LUA_READ_WRITE);
    run(L, "assert(rm:mount(root .. 'mods'))\n"
           "assert(rm:mount(root .. './mods//one/../same/'))\n"
           "assert(rm:acquire('text', 'a.txt'):get() == 'alpha')\n"
           "assert(select(3, rm:mount(root .. 'mods/no/such')) == 'not_found')\n"
           "refused(bank:save(root .. 'mods/one/a.txt'))\n"
           "assert(bank:save(root .. 'linked-saves/1.bank'))\n"
           "assert(bank:save(root .. 'saves/1.bank'))\n"
           "bank:destroy()\n"
           "assert(rm:load_bank(root .. 'saves/1.bank'):name() == 'bank')");
    end_sandbox(f, L);
}

static void no_name_or_link_leads_out_of_a_grant(void **state)
{
    fixture *f = *state;
    lua_State *L = start_sandbox(f);
    make_link(f, "mods/home", "../home");
    make_link(f, "mods/secret.txt", "../home/secret.txt");
    make_link(f, "mods/dangling", "../home/new.bank");
    grant(f, L, "mods", RM_LUA_READ_WRITE);
    run(L, "for _, path in ipairs{'', 'home', 'mods/..', 'mods/../home', 'mods/home', 'mods-private', 'nowhere',\n"
           "        'mods/../home/secret.txt', 'mods/secret.txt', 'mods/dangling', 'mods/dangling/a',\n"
           "        'mods/home/hosts.bank', 'mods/home/new.bank', 'mods/no/../../home/new.bank', ('x/'):rep(3000)} do\n"
           "    refused(rm:mount(root .. path))\n"
           "    refused(rm:load_bank(root .. path))\n"
           "    refused(bank:save(root .. path))\n"
           "end\n"
           "refused(rm:mount('')) refused(rm:mount('/')) refused(rm:mount('/../..'))\n"
           "refused(bank:save(root .. [[mods/no\\..\\..\\home\\new.bank]]))\n"
           "refused(bank:save(root .. 'mods'))\n"
           "refused(rm:mount(root .. 'mods', {trusted = true}))\n"
           "rm:mount(root .. 'mods', {root = 'home'})\n"
           "assert(not rm:mount(root .. 'mods', {root = '../home'}))\n"
           "assert(rm:mount(root .. 'mods', {root = 'one'}) and rm:acquire('text', 'a.txt'):get() == 'alpha')\n"
           "assert(rm:mount(root .. 'mods'))\n"
           "assert(not rm:acquire('text', 'secret.txt'):get() and not rm:acquire('text', 'home/secret.txt'):get())");
    assert_int_equal(count_entries(scratch_path(f->folder, "home")), 2);
    end_sandbox(f, L);
}

static void the_hosts_own_scripts_can_be_granted_everything(void **state)
{
    fixture *f = *state;
    lua_State *L = start_sandbox(f);
    make_link(f, "mods/secret.txt", "../home/secret.txt");
    assert_ok(rm_lua_grant_all_paths(L, f->rm));
    run(L, "assert(rm:mount(root .. 'mods', {trusted = true}) and bank:save(root .. 'home/new.bank'))\n"
           "assert(rm:acquire('text', 'secret.txt'):get() == 'secret')");

    assert_ok(rm_lua_detach(L, f->rm));
    assert_result(rm_lua_grant_all_paths(L, f->rm), RM_ERR_NOT_FOUND);
    assert_ok(rm_lua_push(L, f->rm));
    lua_setglobal(L, "rm");
    run(L, "refused(rm:mount(root .. 'mods'))");
    end_sandbox(f, L);
}

static void only_a_folder_that_exists_can_be_granted(void **state)
{
    fixture *f = *state;
    lua_State *L = start_sandbox(f);
    assert_result(rm_lua_grant_folder(L, f->rm, NULL, RM_LUA_READ), RM_ERR_ARGUMENT);
    assert_result(rm_lua_grant_folder(L, f->rm, "", RM_LUA_READ), RM_ERR_NOT_FOUND);
    assert_result(rm_lua_grant_folder(L, f->rm, scratch_path(f->folder, "home/secret.txt"), RM_LUA_READ), RM_ERR_IO);
    run(L, "refused(rm:mount(root .. 'home'))");
    end_sandbox(f, L);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(by_default_a_script_has_no_paths),
        WITH_MANAGER(a_grant_opens_its_folder_for_reading_or_writing),
        WITH_MANAGER(no_name_or_link_leads_out_of_a_grant),
        WITH_MANAGER(the_hosts_own_scripts_can_be_granted_everything),
        WITH_MANAGER(only_a_folder_that_exists_can_be_granted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
