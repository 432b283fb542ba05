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
 * coroutine of the state. None of these calls raises a Lua error, except rm_lua_open. In a build without Lua they fail
 * with RM_ERR_UNSUPPORTED. This header needs no Lua header.
 */
#ifndef RESMGR_LUA_H
#define RESMGR_LUA_H

#include <resmgr/manager.h>

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Pushes the manager as a Lua object, the same one each time. The host still owns the manager, and may destroy it
 * before or after it closes the state, though not from a __gc. Scripts read what is mounted. They write nothing,
 * and use no path on disk, until the host grants that.
 * Fails: only in the usual ways, and pushes nothing.
 * Thread: main. */
RM_API rm_result rm_lua_push(struct lua_State *L, rm_manager *rm);

typedef enum rm_lua_access { RM_LUA_READ = 0, RM_LUA_READ_WRITE } rm_lua_access;

/* Lets the state's scripts mount, and load banks from, a folder and what is under it. With RM_LUA_READ_WRITE they may
 * save banks there too. Grants add up, and last until the state is detached. A path that leads out through ".." or a
 * link fails with RM_ERR_NAME, and so does a mount with `trusted`.
 * Fails: RM_ERR_NOT_FOUND if there is no such folder or the state doesn't have the manager, or RM_ERR_IO.
 * Thread: main. */
RM_API rm_result rm_lua_grant_folder(struct lua_State *L, rm_manager *rm, const char *folder, rm_lua_access access);

/* Lets the state's scripts write, rename and remove a name and all that is under it, such as "user/mods/fishing", where
 * a mount is writable; "" is every name. Other writes fail with RM_ERR_NAME. For a script to make a writable mount, it
 * needs this for the mount point, and RM_LUA_READ_WRITE for the path.
 * Fails: RM_ERR_NOT_FOUND if the state doesn't have the manager, or like rm_hash_name.
 * Thread: main. */
RM_API rm_result rm_lua_grant_writes(struct lua_State *L, rm_manager *rm, const char *name);

/* Lets the state's scripts use any path, write to any name, and mount with `trusted`. It is for the host's own scripts.
 * Fails: RM_ERR_NOT_FOUND if the state doesn't have the manager.
 * Thread: main. */
RM_API rm_result rm_lua_grant_all_paths(struct lua_State *L, rm_manager *rm);

/* Removes the state's loaders, hooks, listener and grants, and releases its handles. Its objects are stale from then
 * on. Its banks and mounts stay, and so do its types, which another state may define again: held resources then reload
 * through the new loader, and cached ones have no value until rm_collect evicts them. Closing the state detaches it
 * too, but through a __gc, which Lua skips when it is out of memory.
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

/* Opens the module with which scripts make managers of their own: luaL_requiref(L, "resmgr", rm_lua_open, 0). Such a
 * manager may use any path, so leave the module out wherever you leave out Lua's io library.
 * Fails: with a Lua error, as any lua_CFunction may.
 * Thread: the state's. */
RM_API int rm_lua_open(struct lua_State *L);

#ifdef __cplusplus
}
#endif
#endif
