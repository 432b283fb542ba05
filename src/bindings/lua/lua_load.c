/* Runs a script's loader or finalize, and implements the load object that those are given. */
#include "bindings/lua/lua_binding.h"

#define PARTS 2 /* a load object's user value: one list of each part's name, type and value */

/* Stack indexes once the callback has returned: its kept table, its load object, and its three results. */
enum { FUNCTIONS = 1, LOAD_OBJECT, VALUE, BYTES_OR_MESSAGE, CODE };

typedef struct step {
    rmi_lua_manager *manager;
    rm_load *load;
    int kept;
    bool reads_manifest;
} step;

static const rmi_lua_class *load_class(void);

/* ---- What a callback returned ---- */

static bool has_failed(lua_State *L)
{
    return !lua_toboolean(L, VALUE) && (lua_isnil(L, VALUE) || lua_type(L, BYTES_OR_MESSAGE) == LUA_TSTRING);
}

static rm_result read_failure(lua_State *L)
{
    rm_result code = rmi_lua_to_code(L, CODE);
    const char *message =
        lua_isnil(L, BYTES_OR_MESSAGE) ? "its loader returned no value" : luaL_tolstring(L, BYTES_OR_MESSAGE, NULL);
    return rm_fail(code == RM_OK ? RM_ERR_CORRUPT : code, "%s", message);
}

static void *load_memory(rm_load *load, size_t size)
{
    void *memory = rm_load_alloc(load, size);
    if (!memory)
        rm_fail(RM_ERR_NO_MEMORY, "out of memory");
    return memory;
}

static void *copy_value(lua_State *L, const step *now, rm_type type, int index)
{
    rmi_lua_draft draft = rmi_lua_draft_of(L, now->manager, type, index);
    void *data = load_memory(now->load, draft.size);
    if (data)
        rmi_lua_build(&draft, data);
    return data;
}

/* Pops the value's unload function. The load owns the box at once, so it is freed however the load ends. */
static rmi_lua_box *set_value(lua_State *L, const step *now)
{
    /* Unless the script returns a size, a value counts against the budget with the size of its file. */
    size_t bytes = rm_load_data(now->load) ? 0 : rm_load_bytes(now->load).size;
    if (lua_type(L, BYTES_OR_MESSAGE) == LUA_TNUMBER)
        bytes = rmi_lua_size(L, BYTES_OR_MESSAGE, "the size that follows the value");
    lua_createtable(L, RMI_LUA_UNLOAD, 0);
    lua_insert(L, -2);
    lua_rawseti(L, -2, RMI_LUA_UNLOAD);
    lua_pushvalue(L, VALUE);
    lua_rawseti(L, -2, RMI_LUA_VALUE);
    rmi_lua_box *box = rmi_lua_new_box(L, now->manager);
    if (box)
        rm_load_set_data(now->load, box, bytes);
    return box;
}

/* A part's value goes into its container's kept table, so that both are dropped together. */
static void *box_part(lua_State *L, const step *now, const rmi_lua_box *container, int number, int index)
{
    rmi_lua_push_kept(L, now->manager, container->kept);
    lua_pushvalue(L, index);
    lua_rawseti(L, -2, RMI_LUA_UNLOAD + number);
    rmi_lua_box *box = load_memory(now->load, sizeof *box);
    if (box)
        *box = (rmi_lua_box){container->bridge, container->kept, RMI_LUA_UNLOAD + number};
    return box;
}

static rm_result add_parts(lua_State *L, const step *now, const rmi_lua_box *container)
{
    lua_getiuservalue(L, LOAD_OBJECT, PARTS);
    int parts = lua_gettop(L), count = (int)(lua_rawlen(L, parts) / 3);
    for (int number = 1; number <= count; number++) {
        for (int i = 2; i >= 0; i--)
            lua_rawgeti(L, parts, (lua_Integer)number * 3 - i);
        rm_type type = (rm_type)lua_tointeger(L, parts + 2);
        void *data = *rmi_lua_type_slot(now->manager, type) ? box_part(L, now, container, number, parts + 3)
                                                            : copy_value(L, now, type, parts + 3);
        if (!data || rm_load_add_part(now->load, lua_tostring(L, parts + 1), type, data) != RM_OK)
            return rm_last_result();
        lua_settop(L, parts);
    }
    return RM_OK;
}

/* ---- Calling it ---- */

static void push_call(lua_State *L, const step *now, int function)
{
    rmi_lua_push_kept(L, now->manager, now->kept);
    rmi_lua_push_object(L, now->manager, load_class(), now->manager->load_serial);
    lua_rawgeti(L, FUNCTIONS, function);
    lua_pushvalue(L, LOAD_OBJECT);
}

static rm_result call_loader(lua_State *L, void *context)
{
    const step *now = context;
    push_call(L, now, RMI_LUA_LOAD);
    lua_newtable(L);
    lua_setiuservalue(L, LOAD_OBJECT, PARTS);
    if (now->reads_manifest) {
        const rm_manifest *manifest = rm_load_manifest(now->load);
        if (!manifest)
            return rm_last_result();
        rmi_lua_push_manifest(L, now->manager, manifest);
    }
    lua_call(L, 1 + now->reads_manifest, 3);
    if (has_failed(L))
        return read_failure(L);
    if (lua_rawequal(L, VALUE, LOAD_OBJECT))
        return RM_OK; /* what alias returns */

    rm_type type = rm_load_type(now->load);
    if (!*rmi_lua_type_slot(now->manager, type)) {
        void *data = copy_value(L, now, type, VALUE);
        rm_load_set_data(now->load, data, 0);
        return data ? RM_OK : RM_ERR_NO_MEMORY;
    }
    lua_rawgeti(L, FUNCTIONS, RMI_LUA_LOADER_UNLOAD);
    const rmi_lua_box *box = set_value(L, now);
    return box ? add_parts(L, now, box) : RM_ERR_NO_MEMORY;
}

static rm_result call_finalize(lua_State *L, void *context)
{
    const step *now = context;
    const rmi_lua_box *loaded = rm_load_data(now->load);
    push_call(L, now, RMI_LUA_FINALIZE);
    if (!loaded)
        lua_pushnil(L);
    else if (rmi_lua_unbox(L, now->manager, loaded) != RM_OK)
        return rm_last_result();
    lua_call(L, 2, 3);
    if (lua_isnil(L, VALUE) && lua_isnil(L, BYTES_OR_MESSAGE))
        return RM_OK;
    if (has_failed(L))
        return read_failure(L);
    /* If it returned the loader's own value, keep the old box: replacing that would unload a value that is in use. */
    if (loaded && rmi_lua_unbox(L, now->manager, loaded) == RM_OK && lua_rawequal(L, -1, VALUE)) {
        if (lua_type(L, BYTES_OR_MESSAGE) == LUA_TNUMBER)
            rm_load_set_data(now->load, (void *)loaded, rmi_lua_size(L, BYTES_OR_MESSAGE, "the size"));
        return RM_OK;
    }
    lua_pushnil(L);
    if (!set_value(L, now))
        return RM_ERR_NO_MEMORY;
    rm_load_set_unload(now->load, rmi_lua_defer_free, NULL);
    return RM_OK;
}

/* A load object works only while its serial number is the manager's current one, so a script may safely keep it. */
static rm_result run_step(step now, rmi_lua_body body)
{
    rmi_lua_manager *manager = now.manager;
    if (!manager)
        return rm_load_fail(now.load, RM_ERR_NO_LOADER, "the Lua state that was to load it is closed");
    rmi_lua_free_deferred(manager);
    rm_load *outer_load = manager->load;
    uint32_t outer_serial = manager->load_serial;
    manager->load = now.load;
    manager->load_serial = ++manager->loads_begun;
    rm_result result = rmi_lua_call(manager, body, &now);
    manager->load = outer_load;
    manager->load_serial = outer_serial;
    return result > RM_PENDING ? rm_load_fail(now.load, result, "%s", rm_last_message()) : result;
}

rm_result rmi_lua_run_loader(rm_load *load, void *loader)
{
    const rmi_lua_loader *record = loader;
    return run_step((step){rmi_lua_manager_of(record->bridge), load, record->kept, record->reads_manifest},
                    call_loader);
}

rm_result rmi_lua_run_finalize(rm_load *load, void *type)
{
    const rmi_lua_script_type *record = type;
    return run_step((step){rmi_lua_manager_of(record->bridge), load, record->kept, false}, call_finalize);
}

/* ---- The load object ---- */

static rm_load *load_of(lua_State *L, const rmi_lua_object *self)
{
    if (!self->manager->load || self->manager->load_serial != self->bits)
        luaL_error(L, "the load is over: it can be used only until its callback returns");
    return self->manager->load;
}

static int name(lua_State *L, rmi_lua_object *self)
{
    lua_pushstring(L, rm_load_name(load_of(L, self)));
    return 1;
}

static int type_name(lua_State *L, rmi_lua_object *self)
{
    lua_pushstring(L, rm_type_name(self->manager->rm, rm_load_type(load_of(L, self))));
    return 1;
}

static int param(lua_State *L, rmi_lua_object *self)
{
    lua_pushstring(L, rm_load_param(load_of(L, self), rmi_lua_string(L, 2, "the key")));
    return 1;
}

static int params(lua_State *L, rmi_lua_object *self)
{
    lua_pushstring(L, rm_load_params(load_of(L, self)));
    return 1;
}

static int bytes(lua_State *L, rmi_lua_object *self)
{
    rm_bytes file = rm_load_bytes(load_of(L, self));
    if (!file.data)
        return rmi_lua_failure(L);
    lua_pushlstring(L, file.data, file.size);
    return 1;
}

static int read_side_file(lua_State *L, rmi_lua_object *self)
{
    rm_bytes file;
    rm_result result = rm_load_read(load_of(L, self), rmi_lua_string(L, 2, "the name"), &file);
    if (result == RM_PENDING)
        rm_fail(result, "\"%s\" is being downloaded", lua_tostring(L, 2));
    if (result != RM_OK)
        return rmi_lua_failure(L);
    lua_pushlstring(L, file.data, file.size);
    return 1;
}

static int xml(lua_State *L, rmi_lua_object *self)
{
    const rm_xml *root = rm_load_xml(load_of(L, self));
    if (!root)
        return rmi_lua_failure(L);
    rmi_lua_push_xml(L, root);
    return 1;
}

static int depend(lua_State *L, rmi_lua_object *self)
{
    static const char *const kinds[] = {
        [RM_DEPEND_HARD] = "hard", [RM_DEPEND_OPTIONAL] = "optional", [RM_DEPEND_SOFT] = "soft", NULL};
    rm_load *load = load_of(L, self);
    rmi_lua_check_options(L, 4, RMI_LUA_REQUEST_KEYS ", kind");
    rm_request request = rmi_lua_request(L, self->manager);
    int kind = rmi_lua_option(L, 4, "kind") ? rmi_lua_choice(L, -1, "kind", kinds) : RM_DEPEND_HARD;
    rm_handle dependency = rm_load_depend_ex(load, &request, (rm_depend_kind)kind);
    return rmi_lua_object_or_failure(L, self->manager, &rmi_lua_handle_class, dependency.bits);
}

static int get(lua_State *L, rmi_lua_object *self)
{
    rm_handle dependency = {rmi_lua_check_object(L, self->manager, 2, &rmi_lua_handle_class)};
    const void *data = rm_load_get(load_of(L, self), dependency);
    if (!data && rm_last_result() == RM_PENDING)
        rm_fail(RM_PENDING, "\"%s\" is still loading; return load:pending()", rm_name(self->manager->rm, dependency));
    rm_type type = data ? rm_type_of(self->manager->rm, dependency) : 0;
    return type && rmi_lua_push_data(L, self->manager, type, data) == RM_OK ? 1 : rmi_lua_load_failure(L);
}

static int pending(lua_State *L, rmi_lua_object *self)
{
    rm_fail(RM_PENDING, "\"%s\" is to be called again", rm_load_name(load_of(L, self)));
    return rmi_lua_failure(L);
}

static int alias(lua_State *L, rmi_lua_object *self)
{
    rm_handle dependency = {rmi_lua_check_object(L, self->manager, 2, &rmi_lua_handle_class)};
    if (rm_load_alias(load_of(L, self), dependency) != RM_OK)
        return rmi_lua_failure(L);
    lua_settop(L, 1);
    return 1;
}

/* Parts are only listed here, and added once the loader has succeeded. So a loader that is called again starts anew. */
static int add_part(lua_State *L, rmi_lua_object *self)
{
    rm_load *load = load_of(L, self);
    rmi_lua_string(L, 2, "the part's name");
    rm_type type = rmi_lua_type(L, self->manager, 3);
    rmi_lua_check_can_make(L, self->manager, type);
    if (lua_isnil(L, 4))
        return luaL_error(L, "the part has no value");
    if (!*rmi_lua_type_slot(self->manager, rm_load_type(load)) || lua_getiuservalue(L, 1, PARTS) != LUA_TTABLE)
        return luaL_error(L, "only the loader of a script's own type can add parts");
    lua_pushinteger(L, type);
    lua_replace(L, 3);
    lua_Integer last = (lua_Integer)(lua_rawlen(L, -1) / 3 * 3);
    for (int i = 1; i <= 3; i++) {
        lua_pushvalue(L, 1 + i);
        lua_rawseti(L, -2, last + i);
    }
    return rmi_lua_outcome(L, RM_OK);
}

static int charge(lua_State *L, rmi_lua_object *self)
{
    rm_pool pool = rmi_lua_pool(L, self->manager, 2);
    rm_load_charge(load_of(L, self), pool, rmi_lua_size(L, 3, "the bytes"));
    return 0;
}

static int choose_detail(lua_State *L, rmi_lua_object *self)
{
    rm_pool pool = rmi_lua_pool(L, self->manager, 2);
    rmi_lua_expect(L, 3, "the sizes", LUA_TTABLE);
    size_t bytes[RM_MAX_DETAIL_LEVELS], count = lua_rawlen(L, 3);
    if (count < 1 || count > RM_MAX_DETAIL_LEVELS)
        return luaL_error(L, "there must be from 1 to %d sizes", RM_MAX_DETAIL_LEVELS);
    for (size_t level = 0; level < count; level++) {
        lua_rawgeti(L, 3, (lua_Integer)level + 1);
        bytes[level] = rmi_lua_size(L, -1, "a level's size");
        lua_pop(L, 1);
    }
    lua_pushinteger(L, rm_load_choose_detail(load_of(L, self), pool, bytes, (uint32_t)count));
    return 1;
}

static int cancelled(lua_State *L, rmi_lua_object *self)
{
    lua_pushboolean(L, rm_load_cancelled(load_of(L, self)));
    return 1;
}

static const rmi_lua_method methods[] = {
    {"name", name},
    {"type", type_name},
    {"param", param},
    {"params", params},
    {"bytes", bytes},
    {"read", read_side_file},
    {"xml", xml},
    {"depend", depend},
    {"get", get},
    {"pending", pending},
    {"alias", alias},
    {"add_part", add_part},
    {"charge", charge},
    {"choose_detail", choose_detail},
    {"cancelled", cancelled},
    {NULL},
};

static const rmi_lua_class *load_class(void)
{
    static const rmi_lua_class class = {"load", {methods}, NULL};
    return &class;
}
