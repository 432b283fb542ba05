/* The entry point of the module for `require "resmgr"`. */
#include "bindings/lua/lua_binding.h"

int luaopen_resmgr(lua_State *L);

/* The module has the whole library in it, so unlike a host that calls rm_lua_open it links the MP3 decoder anyway. */
static rm_result register_types(rm_manager *rm)
{
    rm_result result = rm_register_mp3(rm);
    return result == RM_OK || result == RM_ERR_UNSUPPORTED ? rm_register_builtin_types(rm) : result;
}

int luaopen_resmgr(lua_State *L)
{
    static const rmi_lua_setup setup = {register_types};
    return rmi_lua_open(L, &setup);
}
