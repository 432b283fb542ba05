/* Stands in for the Lua binding in a build without Lua. */
#include <resmgr/lua.h>

static rm_result refuse_lua(const struct lua_State *L, const rm_manager *rm)
{
    (void)L;
    (void)rm;
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no Lua binding; configure it with -DRESMGR_LUA=ON");
}

rm_result rm_lua_push(struct lua_State *L, rm_manager *rm)
{
    return refuse_lua(L, rm);
}

rm_result rm_lua_detach(struct lua_State *L, rm_manager *rm)
{
    return refuse_lua(L, rm);
}

rm_result rm_lua_grant_folder(struct lua_State *L, rm_manager *rm, const char *folder, rm_lua_access access)
{
    (void)folder;
    (void)access;
    return refuse_lua(L, rm);
}

rm_result rm_lua_grant_writes(struct lua_State *L, rm_manager *rm, const char *name)
{
    (void)name;
    return refuse_lua(L, rm);
}

rm_result rm_lua_grant_all_paths(struct lua_State *L, rm_manager *rm)
{
    return refuse_lua(L, rm);
}

void rm_lua_send_event(rm_manager *rm, const rm_event *event, void *user)
{
    (void)event;
    (void)user;
    refuse_lua(NULL, rm);
}

rm_result rm_lua_push_handle(struct lua_State *L, rm_manager *rm, rm_handle handle)
{
    (void)handle;
    return refuse_lua(L, rm);
}

rm_handle rm_lua_to_handle(struct lua_State *L, rm_manager *rm, int index)
{
    (void)index;
    refuse_lua(L, rm);
    return rm_null_handle();
}

int rm_lua_open(struct lua_State *L)
{
    refuse_lua(L, NULL);
    return 0;
}
