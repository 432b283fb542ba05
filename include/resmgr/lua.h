/* Lua 5.4: a host hands its manager to its scripts. docs/bindings.md has what they can do with it.
 *
 *     rm_manager *rm = rm_create(&(rm_config){.on_event = rm_lua_send_event});
 *     if (rm_lua_push(L, rm) == RM_OK)
 *         lua_setglobal(L, "rm");
 *     if (luaL_dofile(L, "game.lua") != LUA_OK)
 *         puts(lua_tostring(L, -1));
 *     rm_lua_detach(L, rm);
 *     lua_close(L);
 *
 * Scripts' loaders run inside updates and waits, so use the state on the manager's main thread only. L may be any
 * coroutine of the state. No Lua error leaves these calls, but for rm_lua_open. In a build without Lua they fail with
 * RM_ERR_UNSUPPORTED. This header needs none of Lua's.
 */
#ifndef RESMGR_LUA_H
#define RESMGR_LUA_H

#include <resmgr/manager.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Pushes the manager as a Lua object, the same one each time. The host still owns the manager, and may destroy it
 * before or after it closes the state, though not from a __gc.
 * Fails: only in the usual ways, and pushes nothing.
 * Thread: main. */
RM_API rm_result rm_lua_push(struct lua_State *L, rm_manager *rm);

/* Takes away the state's loaders, hooks and listener, and releases its handles; its objects are harmless from then on.
 * Its types stay, for another state to define again, and so do its banks and mounts. Closing the state does the same,
 * but through a __gc, which Lua skips when it has no memory.
 * Fails: RM_ERR_NOT_FOUND if the state doesn't have the manager.
 * Thread: main, and not inside a callback of that state's. */
RM_API rm_result rm_lua_detach(struct lua_State *L, rm_manager *rm);

/* Passes an event to the listener of each state. Make it rm_config.on_event, or call it from there; user is ignored.
 * Fails: never; a listener's error is logged.
 * Thread: main. */
RM_API void rm_lua_send_event(rm_manager *rm, const rm_event *event, void *user);

/* Pushes a handle with a reference of its own, which the script releases; the caller keeps its own.
 * Fails: like rm_retain, or with RM_ERR_NOT_FOUND if the state doesn't have the manager. It then pushes nothing.
 * Thread: main, load callbacks included. */
RM_API rm_result rm_lua_push_handle(struct lua_State *L, rm_manager *rm, rm_handle handle);

/* The handle at an index of the stack, borrowed from the script.
 * Fails: RM_ERR_ARGUMENT for any other value or another manager's handle, or RM_ERR_STALE for one that the script has
 * released.
 * Thread: main, load callbacks included. */
RM_API rm_handle rm_lua_to_handle(struct lua_State *L, rm_manager *rm, int index);

/* Opens the module with which scripts make managers of their own: luaL_requiref(L, "resmgr", rm_lua_open, 0).
 * Fails: with a Lua error, as any lua_CFunction may.
 * Thread: the state's. */
RM_API int rm_lua_open(struct lua_State *L);

#ifdef __cplusplus
}
#endif
#endif
