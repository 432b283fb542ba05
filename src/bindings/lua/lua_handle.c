/* Handles as Lua objects: how a script gets one, and their methods. */
#include "bindings/lua/lua_binding.h"

#define CACHED_VALUE 2 /* a handle's user value */

static rm_handle handle_of(const rmi_lua_object *object)
{
    return (rm_handle){object->bits};
}

/* ---- Acquiring and adopting ---- */

rmi_lua_object *rmi_lua_new_handle(lua_State *L, rmi_lua_manager *manager)
{
    rmi_lua_object *object = rmi_lua_push_object(L, manager, &rmi_lua_handle_class, 0);
    return rmi_lua_reserve_reference(object) ? object : NULL;
}

static int handle_or_failure(lua_State *L, rmi_lua_object *object, rm_handle handle)
{
    if (rm_handle_is_null(handle))
        return rmi_lua_failure(L);
    rmi_lua_give_reference(object, handle);
    return 1;
}

static int acquire_request(lua_State *L, rmi_lua_manager *manager, bool async)
{
    rmi_lua_check_options(L, 4, RMI_LUA_REQUEST_KEYS);
    rm_request request = rmi_lua_request(L, manager);
    request.async = async;
    rmi_lua_object *object = rmi_lua_new_handle(L, manager);
    return object ? handle_or_failure(L, object, rm_acquire_ex(manager->rm, &request)) : rmi_lua_failure(L);
}

static int acquire(lua_State *L, rmi_lua_object *self)
{
    return acquire_request(L, self->manager, false);
}

static int acquire_async(lua_State *L, rmi_lua_object *self)
{
    return acquire_request(L, self->manager, true);
}

/* Precedes data that a script has adopted as a built-in type, so that any thread can free it without the manager. */
typedef struct copy_header {
    rm_allocator allocator;
    size_t size;
} copy_header;

#define COPY_OFFSET ((sizeof(copy_header) + 15) / 16 * 16)

static void free_copy(void *data, void *user)
{
    (void)user;
    copy_header *header = (void *)((char *)data - COPY_OFFSET);
    rm_allocator allocator = header->allocator;
    rmi_free(&allocator, header, header->size);
}

static int adopt_copy(lua_State *L, rmi_lua_manager *manager, rm_type type, const char *name)
{
    rmi_lua_check_options(L, 4, "name");
    rmi_lua_draft draft = rmi_lua_draft_of(L, manager, type, 3);
    rmi_lua_object *object = rmi_lua_new_handle(L, manager);
    copy_header *header = object ? rmi_alloc_zeroed(&manager->allocator, 1, COPY_OFFSET + draft.size) : NULL;
    if (!header)
        return rmi_lua_failure(L);
    *header = (copy_header){manager->allocator, COPY_OFFSET + draft.size};
    void *data = (char *)header + COPY_OFFSET;
    rmi_lua_build(&draft, data);
    rm_handle handle = rm_adopt(manager->rm, type, name, data, draft.size, free_copy, NULL);
    if (rm_handle_is_null(handle))
        free_copy(data, NULL);
    return handle_or_failure(L, object, handle);
}

static int adopt_value(lua_State *L, rmi_lua_manager *manager, rm_type type, const char *name)
{
    size_t bytes = rmi_lua_size_option(L, 4, "bytes");
    rmi_lua_object *object = rmi_lua_new_handle(L, manager);
    if (!object)
        return rmi_lua_failure(L);
    lua_createtable(L, RMI_LUA_UNLOAD, 0);
    lua_pushvalue(L, 3);
    lua_rawseti(L, -2, RMI_LUA_VALUE);
    rmi_lua_function_option(L, 4, "unload");
    lua_rawseti(L, -2, RMI_LUA_UNLOAD);
    rmi_lua_box *box = rmi_lua_new_box(L, manager);
    if (!box)
        return rmi_lua_failure(L);
    rm_handle handle = rm_adopt(manager->rm, type, name, box, bytes, rmi_lua_defer_free, NULL);
    if (rm_handle_is_null(handle)) {
        int kept = box->kept;
        rmi_free(&manager->allocator, box, sizeof *box);
        rmi_lua_drop_kept(L, manager, kept);
    }
    return handle_or_failure(L, object, handle);
}

static int adopt(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_manager *manager = self->manager;
    rm_type type = rmi_lua_type(L, manager, 2);
    if (lua_isnil(L, 3))
        return luaL_error(L, "there is no value to adopt");
    rmi_lua_check_options(L, 4, "name, bytes, unload");
    const char *name = rmi_lua_string_option(L, 4, "name");
    return rmi_lua_check_can_make(L, manager, type) ? adopt_value(L, manager, type, name)
                                                    : adopt_copy(L, manager, type, name);
}

const rmi_lua_method rmi_lua_resource_methods[] = {
    {"acquire", acquire},
    {"acquire_async", acquire_async},
    {"adopt", adopt},
    {NULL},
};

/* ---- A handle's methods ---- */

static int explain_no_data(lua_State *L, rm_manager *rm, rm_handle handle, rm_result status)
{
    if (status == RM_PENDING)
        rm_fail(status, "\"%s\" is still loading", rm_name(rm, handle));
    else if (status == RM_OK)
        rm_fail(RM_ERR_NOT_FOUND, "the loader of \"%s\" set no data", rm_name(rm, handle));
    else if (*rm_message(rm, handle))
        rm_fail(status, "%s", rm_message(rm, handle));
    else
        rm_fail(status, "the handle has been released, or its resource is gone");
    return rmi_lua_load_failure(L);
}

static int get(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_manager *manager = self->manager;
    rm_handle handle = handle_of(self);
    /* A worker may finish the load meanwhile. In this order, the data is never older than the status and revision. */
    rm_result status = rm_status(manager->rm, handle);
    uint32_t revision = rm_revision(manager->rm, handle);
    const void *data = rm_get(manager->rm, handle);
    if (!data)
        return explain_no_data(L, manager->rm, handle, status);
    if (revision && revision == self->revision) {
        lua_getiuservalue(L, 1, CACHED_VALUE);
        return 1;
    }
    rm_type type = rm_type_of(manager->rm, handle);
    manager->reading = true;
    if (!type || rmi_lua_push_data(L, manager, type, data) != RM_OK)
        return rmi_lua_failure(L);
    /* Cache only copies. A script's own value needs no cache, which would keep it from being collected. */
    if (!*rmi_lua_type_slot(manager, type)) {
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, 1, CACHED_VALUE);
        self->revision = revision;
    }
    return 1;
}

static int status(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_push_code(L, self->manager->rm ? rm_status(self->manager->rm, handle_of(self)) : RM_ERR_STALE);
    return 1;
}

static int message(lua_State *L, rmi_lua_object *self)
{
    lua_pushstring(L, self->manager->rm ? rm_message(self->manager->rm, handle_of(self)) : "");
    return 1;
}

static int name(lua_State *L, rmi_lua_object *self)
{
    lua_pushstring(L, self->manager->rm ? rm_name(self->manager->rm, handle_of(self)) : "");
    return 1;
}

static int type_name(lua_State *L, rmi_lua_object *self)
{
    rm_type type = rm_type_of(self->manager->rm, handle_of(self));
    if (!type)
        return rmi_lua_failure(L);
    lua_pushstring(L, rm_type_name(self->manager->rm, type));
    return 1;
}

static int to_string(lua_State *L, rmi_lua_object *self)
{
    rm_manager *rm = self->manager->rm;
    rm_type type = rm ? rm_type_of(rm, handle_of(self)) : 0;
    if (type)
        lua_pushfstring(L, "%s \"%s\"", rm_type_name(rm, type), rm_name(rm, handle_of(self)));
    else
        lua_pushliteral(L, "stale handle");
    return 1;
}

static int id(lua_State *L, rmi_lua_object *self)
{
    lua_pushinteger(L, self->bits);
    return 1;
}

static int refcount(lua_State *L, rmi_lua_object *self)
{
    lua_pushinteger(L, rm_refcount(self->manager->rm, handle_of(self)));
    return 1;
}

static int revision(lua_State *L, rmi_lua_object *self)
{
    lua_pushinteger(L, rm_revision(self->manager->rm, handle_of(self)));
    return 1;
}

static int why(lua_State *L, rmi_lua_object *self)
{
    size_t capacity = rm_why(self->manager->rm, handle_of(self), NULL, 0) + 1;
    char *text = lua_newuserdatauv(L, capacity, 0);
    if (!rm_why(self->manager->rm, handle_of(self), text, capacity))
        return rmi_lua_failure(L);
    lua_pushstring(L, text);
    return 1;
}

static int wait_for(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_wait_outcome(L, rm_wait(self->manager->rm, handle_of(self), rmi_lua_time(L, 2, "the timeout")));
}

static int set_priority(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_set_priority(self->manager->rm, handle_of(self), rmi_lua_priority(L, 2)));
}

static int charge(lua_State *L, rmi_lua_object *self)
{
    rm_pool pool = rmi_lua_pool(L, self->manager, 2);
    return rmi_lua_outcome(L, rm_charge(self->manager->rm, handle_of(self), pool, rmi_lua_size(L, 3, "the bytes")));
}

static int want_detail(lua_State *L, rmi_lua_object *self)
{
    uint32_t level = (uint32_t)rmi_lua_integer(L, 2, "the level", 0, UINT32_MAX);
    int importance = lua_isnil(L, 3) ? 0 : (int)rmi_lua_integer(L, 3, "the importance", INT32_MIN, INT32_MAX);
    return rmi_lua_outcome(L, rm_want_detail(self->manager->rm, handle_of(self), level, importance));
}

static int detail(lua_State *L, rmi_lua_object *self)
{
    lua_pushinteger(L, rm_detail(self->manager->rm, handle_of(self)));
    return 1;
}

static int reload(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_reload(self->manager->rm, handle_of(self)));
}

static int retain(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_object *object = rmi_lua_new_handle(L, self->manager);
    if (!object || rm_retain(self->manager->rm, handle_of(self)) != RM_OK)
        return rmi_lua_failure(L);
    return handle_or_failure(L, object, handle_of(self));
}

static int release(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_release_reference(self);
    lua_pushnil(L);
    lua_setiuservalue(L, 1, CACHED_VALUE);
    return 0;
}

static int collect_handle(lua_State *L)
{
    rmi_lua_release_reference(lua_touserdata(L, 1));
    return 0;
}

static const rmi_lua_method methods[] = {
    {"get", get},
    {"status", status, .works_when_closed = true},
    {"message", message, .works_when_closed = true},
    {"name", name, .works_when_closed = true},
    {"type", type_name},
    {"id", id, .works_when_closed = true},
    {"refcount", refcount, .works_when_closed = true},
    {"revision", revision, .works_when_closed = true},
    {"why", why},
    {"wait", wait_for},
    {"set_priority", set_priority},
    {"charge", charge},
    {"want_detail", want_detail},
    {"detail", detail},
    {"reload", reload},
    {"retain", retain},
    {"release", release, .works_when_closed = true},
    {"__close", release, .works_when_closed = true},
    {"__eq", rmi_lua_equal, .works_when_closed = true},
    {"__tostring", to_string, .works_when_closed = true},
    {NULL},
};

const rmi_lua_class rmi_lua_handle_class = {"handle", {methods}, collect_handle};
