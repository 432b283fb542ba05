/* The entry point of the module for `require "resmgr"`. */
#include <resmgr/lua.h>

int luaopen_resmgr(struct lua_State *L);

int luaopen_resmgr(struct lua_State *L)
{
    return rm_lua_open(L);
}
