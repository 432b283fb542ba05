/* Enters Lua from a callback or from the host, such that no error or yield escapes. */
#include "bindings/lua/lua_binding.h"

typedef struct protected_call {
    rmi_lua_body body;
    void *context;
    rm_result result;
} protected_call;

static int run_body(lua_State *L)
{
    protected_call *call = lua_touserdata(L, 1);
    lua_settop(L, 0);
    call->result = call->body(L, call->context);
    return lua_gettop(L) > 0;
}

/* A script may raise any value. Converting it to a string can raise too, so do that while still protected. */
static int describe_error(lua_State *L)
{
    luaL_tolstring(L, 1, NULL);
    return 1;
}

rm_result rmi_lua_protect(lua_State *L, rmi_lua_body body, void *context, bool keep)
{
    if (lua_status(L) != LUA_OK)
        return rm_fail(RM_ERR_ARGUMENT, "the Lua thread is suspended or dead");
    if (!lua_checkstack(L, 3))
        return rm_fail(RM_ERR_NO_MEMORY, "Lua's stack can't grow");
    protected_call call = {body, context, RM_OK};
    int top = lua_gettop(L);
    lua_pushcfunction(L, describe_error);
    lua_pushcfunction(L, run_body);
    lua_pushlightuserdata(L, &call);
    int status = lua_pcall(L, 1, 1, top + 1);
    if (status != LUA_OK) {
        call.result = rm_fail(status == LUA_ERRMEM ? RM_ERR_NO_MEMORY : RM_ERR_CORRUPT, "%s",
                              lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error in Lua");
    }
    lua_copy(L, -1, top + 1);
    lua_settop(L, top + (keep && call.result == RM_OK));
    return call.result;
}

rm_result rmi_lua_call(rmi_lua_manager *manager, rmi_lua_body body, void *context)
{
    manager->depth++;
    rm_result result = rmi_lua_protect(manager->main, body, context, false);
    manager->depth--;
    return result;
}

void rmi_lua_call_or_log(rmi_lua_manager *manager, const char *what, rmi_lua_body body, void *context)
{
    if (rmi_lua_call(manager, body, context) == RM_OK)
        return;
    if (manager->rm)
        rm_log(manager->rm, RM_LOG_ERROR, "a script's %s failed: %s", what, rm_last_message());
    else
        lua_warning(manager->main, rm_last_message(), false);
}
