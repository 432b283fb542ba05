/* Ties a manager to a Lua state so that either may be destroyed first. The library's callbacks and data point at a
 * bridge, which lives as long as the manager. The bridge points at the state's rmi_lua_manager, the object that scripts
 * see, only while the state is open. */
#include "bindings/lua/lua_binding.h"

#include "base/os/atomic.h"

#define ATTACHMENT_KEY "rm.lua"

/* One for each rm_manager, shared by all its Lua states. Only the main thread touches it. */
typedef struct attachment {
    rm_allocator allocator;
    rmi_lua_bridge *bridges;
    rmi_lua_script_type *types[RM_MAX_TYPES + 1];
} attachment;

struct rmi_lua_bridge {
    attachment *shared;
    RMI_ATOMIC(rmi_lua_manager *) manager; /* other threads only ask whether it is NULL */
    RMI_ATOMIC(rmi_lua_box *) deferred;    /* a lock-free stack: any thread pushes, and the main thread takes it all */
    rmi_lua_loader *loaders;
    rmi_lua_bridge *next;
};

/* ---- Boxes: a script's Lua value as a resource's data ---- */

rmi_lua_box *rmi_lua_new_box(lua_State *L, rmi_lua_manager *manager)
{
    int kept = rmi_lua_keep(L, manager);
    rmi_lua_box *box = rmi_alloc_zeroed(&manager->allocator, 1, sizeof *box);
    if (box)
        *box = (rmi_lua_box){manager->bridge, kept, RMI_LUA_VALUE};
    else
        rmi_lua_drop_kept(L, manager, kept);
    return box;
}

rm_result rmi_lua_unbox(lua_State *L, rmi_lua_manager *manager, const rmi_lua_box *box)
{
    if (box->bridge != manager->bridge) {
        return rm_fail(RM_ERR_STALE, "its value belongs to another Lua state; if that is closed, reload the resource, "
                                     "or call rm_collect after rm_lua_detach");
    }
    rmi_lua_push_kept(L, manager, box->kept);
    lua_rawgeti(L, -1, box->index);
    lua_remove(L, -2);
    return RM_OK;
}

void rmi_lua_defer_free(void *box, void *user)
{
    (void)user;
    rmi_lua_box *unloaded = box;
    rmi_lua_bridge *bridge = unloaded->bridge;
    if (!rmi_atomic_load_acquire(&bridge->manager)) {
        rmi_free(&bridge->shared->allocator, unloaded, sizeof *unloaded);
        return;
    }
    unloaded->next_deferred = rmi_atomic_load_acquire(&bridge->deferred);
    while (!rmi_atomic_compare_swap(&bridge->deferred, &unloaded->next_deferred, unloaded))
        continue;
}

static rm_result unload_value(lua_State *L, void *context)
{
    const rmi_lua_box *box = context;
    rmi_lua_manager *manager = rmi_lua_manager_of(box->bridge);
    rmi_lua_push_kept(L, manager, box->kept);
    rmi_lua_drop_kept(L, manager, box->kept);
    if (lua_rawgeti(L, 1, RMI_LUA_UNLOAD) != LUA_TNIL) {
        lua_rawgeti(L, 1, RMI_LUA_VALUE);
        lua_call(L, 1, 0);
    }
    return RM_OK;
}

/* Unloads and frees the deferred boxes, oldest first, so that dependants still go before their dependencies. */
static void free_boxes(rmi_lua_bridge *bridge)
{
    rmi_lua_box *oldest = NULL;
    for (rmi_lua_box *box = rmi_atomic_exchange(&bridge->deferred, NULL), *next; box; box = next) {
        next = box->next_deferred;
        box->next_deferred = oldest;
        oldest = box;
    }
    for (rmi_lua_box *box = oldest, *next; box; box = next) {
        next = box->next_deferred;
        if (rmi_lua_manager_of(bridge))
            rmi_lua_call_or_log(rmi_lua_manager_of(bridge), "unload", unload_value, box);
        rmi_free(&bridge->shared->allocator, box, sizeof *box);
    }
}

void rmi_lua_free_deferred(rmi_lua_manager *manager)
{
    if (manager->bridge && rmi_atomic_load_relaxed(&manager->bridge->deferred))
        free_boxes(manager->bridge);
}

/* ---- Connecting ---- */

void rmi_lua_disconnect(rmi_lua_manager *manager)
{
    rmi_lua_release_all(manager);
    rmi_free(&manager->allocator, manager->references, manager->reference_capacity * sizeof *manager->references);
    manager->references = NULL;
    rmi_lua_free_grants(manager);
    rmi_atomic_store_release(&manager->bridge->manager, NULL);
    manager->bridge = NULL;
    manager->rm = NULL;

    /* Setting an existing slot to nil allocates nothing, and so can't raise. */
    lua_State *anchor = manager->anchor;
    lua_pushnil(anchor);
    lua_setiuservalue(anchor, 1, RMI_LUA_KEPT);
    lua_pushnil(anchor);
    lua_setiuservalue(anchor, 1, RMI_LUA_LISTENER);
    if (!manager->owned) {
        lua_pushnil(anchor);
        lua_rawsetp(anchor, LUA_REGISTRYINDEX, manager);
    }
}

static void free_bridge(rmi_lua_bridge *bridge)
{
    const rm_allocator *allocator = &bridge->shared->allocator;
    rmi_lua_manager *manager = rmi_lua_manager_of(bridge);
    /* The remaining unload functions still run, but must find the manager closed. */
    if (manager)
        manager->rm = NULL;
    free_boxes(bridge);
    if (manager)
        rmi_lua_disconnect(manager);
    for (rmi_lua_loader *loader = bridge->loaders, *next; loader; loader = next) {
        next = loader->next;
        rmi_free(allocator, loader, sizeof *loader);
    }
    rmi_free(allocator, bridge, sizeof *bridge);
}

static void free_attachment(void *data)
{
    attachment *shared = data;
    rm_allocator allocator = shared->allocator;
    for (rmi_lua_bridge *bridge = shared->bridges, *next; bridge; bridge = next) {
        next = bridge->next;
        free_bridge(bridge);
    }
    for (rm_type type = 1; type <= RM_MAX_TYPES; type++)
        rmi_free(&allocator, shared->types[type], sizeof(rmi_lua_script_type));
    rmi_free(&allocator, shared, sizeof *shared);
}

static attachment *attachment_of(rm_manager *rm)
{
    attachment *shared = rm_find_attachment(rm, ATTACHMENT_KEY);
    if (shared)
        return shared;
    rm_allocator allocator = rm_get_allocator(rm);
    shared = rmi_alloc_zeroed(&allocator, 1, sizeof *shared);
    if (!shared)
        return NULL;
    shared->allocator = allocator;
    if (rm_attach(rm, ATTACHMENT_KEY, shared, free_attachment) == RM_OK)
        return shared;
    rmi_free(&allocator, shared, sizeof *shared);
    return NULL;
}

rm_result rmi_lua_connect(rmi_lua_manager *manager, rm_manager *rm)
{
    attachment *shared = attachment_of(rm);
    rmi_lua_bridge *bridge = shared ? rmi_alloc_zeroed(&shared->allocator, 1, sizeof *bridge) : NULL;
    if (!bridge)
        return RM_ERR_NO_MEMORY;
    bridge->shared = shared;
    rmi_atomic_store_relaxed(&bridge->manager, manager);
    rmi_atomic_store_relaxed(&bridge->deferred, NULL);
    bridge->next = shared->bridges;
    shared->bridges = bridge;
    manager->rm = rm;
    manager->bridge = bridge;
    manager->allocator = shared->allocator;
    return RM_OK;
}

rmi_lua_bridge *rmi_lua_first_bridge(rm_manager *rm)
{
    const attachment *shared = rm_find_attachment(rm, ATTACHMENT_KEY);
    return shared ? shared->bridges : NULL;
}

rmi_lua_bridge *rmi_lua_next_bridge(rmi_lua_bridge *bridge)
{
    return bridge->next;
}

rmi_lua_manager *rmi_lua_manager_of(rmi_lua_bridge *bridge)
{
    return rmi_atomic_load_acquire(&bridge->manager);
}

rmi_lua_script_type **rmi_lua_type_slot(rmi_lua_manager *manager, rm_type type)
{
    return &manager->bridge->shared->types[type];
}

rmi_lua_loader **rmi_lua_loaders(rmi_lua_manager *manager)
{
    return &manager->bridge->loaders;
}
