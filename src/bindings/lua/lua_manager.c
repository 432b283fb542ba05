/* The manager as a Lua object: creating and closing it, its updates and its cache. */
#include "bindings/lua/lua_binding.h"

/* ---- Closing ---- */

/* A script need not clean up, so release what it left first, or rm_destroy would report leaks. */
static void destroy(rmi_lua_manager *manager)
{
    rm_set_main_thread(manager->rm);
    rmi_lua_release_all(manager);
    for (rm_bank bank; rm_banks(manager->rm, &bank, 1) > 0;)
        rm_bank_destroy(manager->rm, bank);
    rm_destroy(manager->rm);
}

void rmi_lua_close(rmi_lua_manager *manager)
{
    if (!manager->rm)
        return;
    /* If the state closes inside a callback, as os.exit does, the manager is in use and can only be detached. */
    if (manager->owned && manager->depth == 0)
        destroy(manager);
    if (!manager->rm) /* rm_destroy has disconnected it */
        return;
    rmi_lua_free_deferred(manager);
    for (const rmi_lua_loader *loader = *rmi_lua_loaders(manager); loader; loader = loader->next)
        rm_unregister_loaders(manager->rm, loader);
    rmi_lua_disconnect(manager);
}

static int collect_manager(lua_State *L)
{
    rmi_lua_close(lua_touserdata(L, 1));
    return 0;
}

static int close_manager(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_manager *manager = self->manager;
    if (manager->rm && manager->depth > 1)
        return luaL_error(L, "a manager can't be closed from inside its own callbacks");
    manager->depth--; /* don't count this call, which doesn't use the C manager afterwards */
    rmi_lua_close(manager);
    manager->depth++;
    return 0;
}

/* ---- Updates and the cache ---- */

static rm_manager *manager_to_evict_from(lua_State *L, rmi_lua_object *self)
{
    if (self->manager->reading)
        luaL_error(L, "this can't be called from a __gc that interrupts get");
    return self->manager->rm;
}

static int update(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_update(manager_to_evict_from(L, self), rmi_lua_time(L, 2, "the time")));
}

/* A count of 0 may also be a failure. The last result tells, since the callers clear it first. */
static int push_count(lua_State *L, size_t count)
{
    if (count == 0 && rm_last_result() == RM_ERR_WRONG_THREAD)
        return rmi_lua_failure(L);
    lua_pushinteger(L, (lua_Integer)count);
    return 1;
}

static int collect(lua_State *L, rmi_lua_object *self)
{
    rm_fail(RM_OK, "%s", "");
    return push_count(L, rm_collect(manager_to_evict_from(L, self)));
}

static int trim(lua_State *L, rmi_lua_object *self)
{
    rm_fail(RM_OK, "%s", "");
    return push_count(L, rm_trim(manager_to_evict_from(L, self), rmi_lua_size(L, 2, "the bytes")));
}

static int set_budget(lua_State *L, rmi_lua_object *self)
{
    rm_type type = rmi_lua_type_or_any(L, self->manager, 2);
    return rmi_lua_outcome(L, rm_set_budget(self->manager->rm, type, rmi_lua_size(L, 3, "the budget")));
}

static int stats(lua_State *L, rmi_lua_object *self)
{
    rm_stats figures = rm_get_stats(self->manager->rm, rmi_lua_type_or_any(L, self->manager, 2));
    lua_createtable(L, 0, 9);
    rmi_lua_set_integer(L, "resident", (lua_Integer)figures.resident);
    rmi_lua_set_integer(L, "referenced", (lua_Integer)figures.referenced);
    rmi_lua_set_integer(L, "pending", (lua_Integer)figures.pending);
    rmi_lua_set_integer(L, "failed", (lua_Integer)figures.failed);
    rmi_lua_set_integer(L, "bytes", (lua_Integer)figures.bytes);
    rmi_lua_set_integer(L, "peak_bytes", (lua_Integer)figures.peak_bytes);
    rmi_lua_set_integer(L, "loads", (lua_Integer)figures.loads);
    rmi_lua_set_integer(L, "reloads", (lua_Integer)figures.reloads);
    rmi_lua_set_integer(L, "evictions", (lua_Integer)figures.evictions);
    return 1;
}

static int reload_type(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_reload_type(self->manager->rm, rmi_lua_type_or_any(L, self->manager, 2)));
}

static int on_event(lua_State *L, rmi_lua_object *self)
{
    (void)self;
    if (!lua_isnil(L, 2))
        rmi_lua_expect(L, 2, "the listener", LUA_TFUNCTION);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, RMI_LUA_LISTENER);
    return rmi_lua_outcome(L, RM_OK);
}

/* ---- Pools, which scripts know by name ---- */

rm_pool rmi_lua_pool(lua_State *L, rmi_lua_manager *manager, int index)
{
    rm_pool pool = rm_pool_find(manager->rm, rmi_lua_string(L, index, "the pool"));
    if (!pool.bits)
        luaL_error(L, "%s", rm_last_message());
    return pool;
}

static int create_pool(lua_State *L, rmi_lua_object *self)
{
    size_t budget = lua_isnil(L, 3) ? 0 : rmi_lua_size(L, 3, "the budget");
    rm_pool pool = rm_pool_create(self->manager->rm, rmi_lua_string(L, 2, "the name"), budget);
    return rmi_lua_outcome(L, pool.bits ? RM_OK : rm_last_result());
}

static int set_pool_budget(lua_State *L, rmi_lua_object *self)
{
    rm_pool pool = rmi_lua_pool(L, self->manager, 2);
    return rmi_lua_outcome(L, rm_pool_set_budget(self->manager->rm, pool, rmi_lua_size(L, 3, "the budget")));
}

static int pool_stats(lua_State *L, rmi_lua_object *self)
{
    rm_pool_stats figures = rm_pool_get_stats(self->manager->rm, rmi_lua_pool(L, self->manager, 2));
    lua_createtable(L, 0, 3);
    rmi_lua_set_integer(L, "bytes", (lua_Integer)figures.bytes);
    rmi_lua_set_integer(L, "peak_bytes", (lua_Integer)figures.peak_bytes);
    rmi_lua_set_integer(L, "budget", (lua_Integer)figures.budget);
    return 1;
}

/* ---- Virtual resources ---- */

static int set_virtual(lua_State *L, rmi_lua_object *self)
{
    rm_type type = rmi_lua_type(L, self->manager, 2);
    const char *name = rmi_lua_string(L, 3, "the name");
    const char *target = lua_isnil(L, 4) ? NULL : rmi_lua_string(L, 4, "the target");
    return rmi_lua_outcome(L, rm_set_virtual(self->manager->rm, type, name, target));
}

static int apply_moviepack(lua_State *L, rmi_lua_object *self)
{
    const char *name = lua_isnil(L, 2) ? NULL : rmi_lua_string(L, 2, "the name");
    return rmi_lua_outcome(L, rm_apply_moviepack(self->manager->rm, name));
}

static const rmi_lua_method methods[] = {
    {"close", close_manager, .works_when_closed = true},
    {"__close", close_manager, .works_when_closed = true},
    {"update", update},
    {"collect", collect},
    {"trim", trim},
    {"set_budget", set_budget},
    {"stats", stats},
    {"create_pool", create_pool},
    {"set_pool_budget", set_pool_budget},
    {"pool_stats", pool_stats},
    {"reload_type", reload_type},
    {"on_event", on_event},
    {"set_virtual", set_virtual},
    {"apply_moviepack", apply_moviepack},
    {NULL},
};

static const rmi_lua_class manager_class = {
    "manager",
    {methods, rmi_lua_resource_methods, rmi_lua_type_methods, rmi_lua_bank_methods, rmi_lua_mount_methods,
     rmi_lua_file_methods},
    collect_manager,
};

rmi_lua_manager *rmi_lua_new_manager(lua_State *L)
{
    rmi_lua_manager *manager = lua_newuserdatauv(L, sizeof *manager, RMI_LUA_LISTENER);
    *manager = (rmi_lua_manager){.object = {.manager = manager}, .handle_class = &rmi_lua_handle_class};
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    manager->main = lua_tothread(L, -1);
    lua_pop(L, 1);
    manager->anchor = lua_newthread(L);
    lua_setiuservalue(L, -2, RMI_LUA_ANCHOR);
    lua_pushvalue(L, -1);
    lua_xmove(L, manager->anchor, 1);
    lua_newtable(L);
    lua_setiuservalue(L, -2, RMI_LUA_KEPT);
    rmi_lua_set_class(L, &manager_class);
    return manager;
}
