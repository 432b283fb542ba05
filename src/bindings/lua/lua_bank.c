/* Banks and groups as Lua objects. The manager owns them, so collecting such an object destroys nothing. */
#include "bindings/lua/lua_binding.h"

static const rmi_lua_class *bank_class(void);
static const rmi_lua_class *group_class(void);

static rm_bank bank_of(const rmi_lua_object *object)
{
    return (rm_bank){object->bits};
}

static rm_group group_of(const rmi_lua_object *object)
{
    return (rm_group){object->bits};
}

/* Pushes a list of objects. `copy` works like rm_banks; another thread may add to the list between two calls. */
static int push_list(lua_State *L, rmi_lua_object *owner, const rmi_lua_class *class,
                     size_t (*copy)(const rmi_lua_object *owner, void *out, size_t capacity))
{
    uint32_t *bits = NULL;
    size_t capacity = 0, count;
    while ((count = copy(owner, bits, capacity)) > capacity) {
        capacity = count;
        lua_settop(L, 1);
        bits = lua_newuserdatauv(L, capacity * sizeof *bits, 0);
    }
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        rmi_lua_push_object(L, owner->manager, class, bits[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int name_or_failure(lua_State *L, const char *name)
{
    return lua_pushstring(L, name) ? 1 : rmi_lua_failure(L);
}

/* ---- The manager's methods ---- */

static int create_bank(lua_State *L, rmi_lua_object *self)
{
    const char *name = rmi_lua_string(L, 2, "the name");
    rm_bank bank = rm_bank_create(self->manager->rm, name, rmi_lua_type_or_any(L, self->manager, 3));
    return rmi_lua_object_or_failure(L, self->manager, bank_class(), bank.bits);
}

static int find_bank(lua_State *L, rmi_lua_object *self)
{
    rm_bank bank = rm_bank_find(self->manager->rm, rmi_lua_string(L, 2, "the name"));
    return rmi_lua_object_or_failure(L, self->manager, bank_class(), bank.bits);
}

static int load_bank(lua_State *L, rmi_lua_object *self)
{
    const char *path = rmi_lua_check_path(L, self->manager, rmi_lua_string(L, 2, "the path"), RMI_LUA_TO_READ);
    if (!path)
        return rmi_lua_failure(L);
    rm_bank bank = rm_bank_load(self->manager->rm, path);
    return rmi_lua_object_or_failure(L, self->manager, bank_class(), bank.bits);
}

static size_t copy_banks(const rmi_lua_object *owner, void *out, size_t capacity)
{
    return rm_banks(owner->manager->rm, out, capacity);
}

static int banks(lua_State *L, rmi_lua_object *self)
{
    return push_list(L, self, bank_class(), copy_banks);
}

static rm_id id_field(lua_State *L, const char *key)
{
    return rmi_lua_option(L, 2, key) ? (rm_id)rmi_lua_integer(L, -1, key, LUA_MININTEGER, LUA_MAXINTEGER) : 0;
}

static int locate(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_expect(L, 2, "the locator", LUA_TTABLE);
    rmi_lua_check_options(L, 2, "bank, type, group, resource");
    rm_locator locator = {id_field(L, "bank"), id_field(L, "type"), id_field(L, "group"), id_field(L, "resource")};
    rm_handle member = rm_locate(self->manager->rm, locator);
    return rmi_lua_object_or_failure(L, self->manager, &rmi_lua_handle_class, member.bits);
}

const rmi_lua_method rmi_lua_bank_methods[] = {
    {"create_bank", create_bank}, {"find_bank", find_bank},
    {"load_bank", load_bank},     {"banks", banks},
    {"locate", locate},           {NULL},
};

/* ---- Banks ---- */

static int bank_name(lua_State *L, rmi_lua_object *self)
{
    return name_or_failure(L, rm_bank_get_info(self->manager->rm, bank_of(self)).name);
}

static int create_group(lua_State *L, rmi_lua_object *self)
{
    rm_group group = rm_group_create(self->manager->rm, bank_of(self), rmi_lua_string(L, 2, "the name"));
    return rmi_lua_object_or_failure(L, self->manager, group_class(), group.bits);
}

static int find_group(lua_State *L, rmi_lua_object *self)
{
    rm_group group = rm_group_find(self->manager->rm, bank_of(self), rmi_lua_string(L, 2, "the name"));
    return rmi_lua_object_or_failure(L, self->manager, group_class(), group.bits);
}

static size_t copy_groups(const rmi_lua_object *owner, void *out, size_t capacity)
{
    return rm_bank_groups(owner->manager->rm, bank_of(owner), out, capacity);
}

static int groups(lua_State *L, rmi_lua_object *self)
{
    if (!rm_bank_get_info(self->manager->rm, bank_of(self)).name)
        return rmi_lua_failure(L);
    return push_list(L, self, group_class(), copy_groups);
}

static int save_bank(lua_State *L, rmi_lua_object *self)
{
    const char *path = rmi_lua_check_path(L, self->manager, rmi_lua_string(L, 2, "the path"), RMI_LUA_TO_REPLACE);
    return path ? rmi_lua_outcome(L, rm_bank_save(self->manager->rm, bank_of(self), path)) : rmi_lua_failure(L);
}

static int destroy_bank(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_bank_destroy(self->manager->rm, bank_of(self)));
}

static const rmi_lua_class *bank_class(void)
{
    static const rmi_lua_method methods[] = {
        {"name", bank_name},
        {"create_group", create_group},
        {"find_group", find_group},
        {"groups", groups},
        {"save", save_bank},
        {"destroy", destroy_bank},
        {"__close", destroy_bank},
        {"__eq", rmi_lua_equal, .works_when_closed = true},
        {NULL},
    };
    static const rmi_lua_class class = {"bank", {methods}, NULL};
    return &class;
}

/* ---- Groups ---- */

static rm_handle handle_at(lua_State *L, const rmi_lua_object *self, int index)
{
    return (rm_handle){rmi_lua_check_object(L, self->manager, index, &rmi_lua_handle_class)};
}

static int group_name(lua_State *L, rmi_lua_object *self)
{
    return name_or_failure(L, rm_group_get_info(self->manager->rm, group_of(self)).name);
}

static int load_member(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_check_options(L, 4, RMI_LUA_REQUEST_KEYS);
    rm_request request = rmi_lua_request(L, self->manager);
    rm_handle member = rm_group_load_ex(self->manager->rm, group_of(self), &request);
    return rmi_lua_object_or_failure(L, self->manager, &rmi_lua_handle_class, member.bits);
}

static int load_glob(lua_State *L, rmi_lua_object *self)
{
    rm_type type = rmi_lua_type_or_any(L, self->manager, 2);
    const char *glob = rmi_lua_string(L, 3, "the glob");
    return rmi_lua_outcome(L, rm_group_load_glob(self->manager->rm, group_of(self), type, glob));
}

static int add_member(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_group_add(self->manager->rm, group_of(self), handle_at(L, self, 2)));
}

static int remove_member(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_group_remove(self->manager->rm, group_of(self), handle_at(L, self, 2)));
}

static int move_member(lua_State *L, rmi_lua_object *self)
{
    rm_group to = {rmi_lua_check_object(L, self->manager, 2, group_class())};
    return rmi_lua_outcome(L, rm_group_move(self->manager->rm, group_of(self), to, handle_at(L, self, 3)));
}

static size_t copy_members(const rmi_lua_object *owner, void *out, size_t capacity)
{
    return rm_group_handles(owner->manager->rm, group_of(owner), out, capacity);
}

static int handles(lua_State *L, rmi_lua_object *self)
{
    if (!rm_group_get_info(self->manager->rm, group_of(self)).name)
        return rmi_lua_failure(L);
    return push_list(L, self, &rmi_lua_handle_class, copy_members);
}

static int progress(lua_State *L, rmi_lua_object *self)
{
    rm_progress figures = rm_group_progress(self->manager->rm, group_of(self));
    if (figures.result != RM_OK)
        return rmi_lua_failure(L);
    lua_createtable(L, 0, 6);
    rmi_lua_set_integer(L, "total", (lua_Integer)figures.total);
    rmi_lua_set_integer(L, "ready", (lua_Integer)figures.ready);
    rmi_lua_set_integer(L, "failed", (lua_Integer)figures.failed);
    rmi_lua_set_integer(L, "downloaded", (lua_Integer)figures.downloaded);
    rmi_lua_set_integer(L, "download_size", (lua_Integer)figures.download_size);
    lua_pushnumber(L, figures.fraction);
    lua_setfield(L, -2, "fraction");
    return 1;
}

static int wait_for(lua_State *L, rmi_lua_object *self)
{
    uint32_t timeout_us = rmi_lua_time(L, 2, "the timeout");
    return rmi_lua_wait_outcome(L, rm_group_wait(self->manager->rm, group_of(self), timeout_us));
}

static int set_priority(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_group_set_priority(self->manager->rm, group_of(self), rmi_lua_priority(L, 2)));
}

static int record(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_expect(L, 2, "whether to record", LUA_TBOOLEAN);
    return rmi_lua_outcome(L, rm_group_set_recording(self->manager->rm, group_of(self), lua_toboolean(L, 2)));
}

static int locator_of(lua_State *L, rmi_lua_object *self)
{
    rm_locator locator = rm_locator_of(self->manager->rm, group_of(self), handle_at(L, self, 2));
    if (!locator.resource)
        return rmi_lua_failure(L);
    lua_createtable(L, 0, 4);
    rmi_lua_set_integer(L, "bank", (lua_Integer)locator.bank);
    rmi_lua_set_integer(L, "type", (lua_Integer)locator.type);
    rmi_lua_set_integer(L, "group", (lua_Integer)locator.group);
    rmi_lua_set_integer(L, "resource", (lua_Integer)locator.resource);
    return 1;
}

static int destroy_group(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_group_destroy(self->manager->rm, group_of(self)));
}

static const rmi_lua_class *group_class(void)
{
    static const rmi_lua_method methods[] = {
        {"name", group_name},
        {"load", load_member},
        {"load_glob", load_glob},
        {"add", add_member},
        {"remove", remove_member},
        {"move", move_member},
        {"handles", handles},
        {"progress", progress},
        {"wait", wait_for},
        {"set_priority", set_priority},
        {"record", record},
        {"locator_of", locator_of},
        {"destroy", destroy_group},
        {"__close", destroy_group},
        {"__eq", rmi_lua_equal, .works_when_closed = true},
        {NULL},
    };
    static const rmi_lua_class class = {"group", {methods}, NULL};
    return &class;
}
