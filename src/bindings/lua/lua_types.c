/* The types and loaders that scripts define. lua_load.c runs them. */
#include "bindings/lua/lua_binding.h"

#define OPTIONS 2

/* ---- Types ---- */

typedef struct disposal {
    const rmi_lua_script_type *type;
    const rmi_lua_box *box;
    bool device_lost;
} disposal;

static rm_result dispose_value(lua_State *L, void *context)
{
    const disposal *of = context;
    rmi_lua_manager *manager = rmi_lua_manager_of(of->type->bridge);
    rmi_lua_push_kept(L, manager, of->type->kept);
    if (lua_rawgeti(L, -1, RMI_LUA_DISPOSE) != LUA_TNIL && rmi_lua_unbox(L, manager, of->box) == RM_OK) {
        lua_pushboolean(L, of->device_lost);
        lua_call(L, 2, 0);
    }
    return RM_OK;
}

static void dispose(void *data, bool device_lost, void *user)
{
    const rmi_lua_script_type *type = user;
    rmi_lua_manager *manager = rmi_lua_manager_of(type->bridge);
    if (manager && data)
        rmi_lua_call_or_log(manager, "dispose", dispose_value, &(disposal){type, data, device_lost});
}

/* A type can't be unregistered, so a script that restarts takes over the type that its last run defined. */
static rm_result take_over(rmi_lua_manager *manager, rm_type type, const rm_type_desc *desc)
{
    rmi_lua_script_type *record = *rmi_lua_type_slot(manager, type);
    if (!record || rmi_lua_manager_of(record->bridge))
        return rm_fail(RM_ERR_EXISTS, "there is a type \"%s\" already", desc->name);
    if (record->base != desc->base || record->finalizes != (desc->finalize != NULL)) {
        return rm_fail(RM_ERR_EXISTS,
                       "an earlier script defined the type \"%s\", and neither its base nor whether it has a "
                       "finalize can change",
                       desc->name);
    }
    record->inherited = true;
    rm_set_budget(manager->rm, type, desc->budget);
    return rm_set_keep_ms(manager->rm, type, desc->keep_ms);
}

static rm_type add_type(rmi_lua_manager *manager, rm_type_desc desc)
{
    rm_type type = rm_find_type(manager->rm, desc.name);
    if (type)
        return take_over(manager, type, &desc) == RM_OK ? type : 0;
    rmi_lua_script_type *record = rmi_alloc_zeroed(&manager->allocator, 1, sizeof *record);
    if (!record)
        return 0;
    *record = (rmi_lua_script_type){.bridge = manager->bridge, .base = desc.base, .finalizes = desc.finalize != NULL};
    desc.user = record;
    type = rm_register_type(manager->rm, &desc);
    if (type)
        *rmi_lua_type_slot(manager, type) = record;
    else
        rmi_free(&manager->allocator, record, sizeof *record);
    return type;
}

/* Pops the table of the type's hooks and placeholders. */
static rm_type define_type(lua_State *L, rmi_lua_manager *manager, const rm_type_desc *desc)
{
    bool has_loading = lua_rawgeti(L, -1, RMI_LUA_LOADING) != LUA_TNIL;
    bool has_failed = lua_rawgeti(L, -2, RMI_LUA_FAILED) != LUA_TNIL;
    lua_pop(L, 2);
    int kept = rmi_lua_keep(L, manager);
    rm_type type = add_type(manager, *desc);
    if (!type) {
        rmi_lua_drop_kept(L, manager, kept);
        return 0;
    }
    rmi_lua_script_type *record = *rmi_lua_type_slot(manager, type);
    record->bridge = manager->bridge;
    record->kept = kept;
    record->loading = (rmi_lua_box){manager->bridge, kept, RMI_LUA_LOADING};
    record->failed = (rmi_lua_box){manager->bridge, kept, RMI_LUA_FAILED};
    rm_set_placeholders(manager->rm, type, has_loading ? &record->loading : NULL, has_failed ? &record->failed : NULL);
    return type;
}

static int register_type(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_manager *manager = self->manager;
    rmi_lua_check_options(L, OPTIONS, "name, base, finalize, dispose, budget, keep_ms, loading, failed");
    rmi_lua_option(L, OPTIONS, "name");
    rm_type_desc desc = {.name = rmi_lua_string(L, -1, "name")};
    desc.budget = rmi_lua_size_option(L, OPTIONS, "budget");
    desc.keep_ms = rmi_lua_keep_ms_option(L, OPTIONS);
    desc.base = rmi_lua_option(L, OPTIONS, "base") ? rmi_lua_type(L, manager, -1) : 0;
    if (desc.base && !*rmi_lua_type_slot(manager, desc.base))
        return luaL_error(L, "base must be a type that a script defined");

    lua_createtable(L, RMI_LUA_FAILED, 0);
    if (rmi_lua_function_option(L, OPTIONS, "finalize")) {
        desc.finalize = rmi_lua_run_finalize;
        desc.dispose = dispose;
    }
    lua_rawseti(L, -2, RMI_LUA_FINALIZE);
    if (rmi_lua_function_option(L, OPTIONS, "dispose") && !desc.finalize)
        return luaL_error(L, "dispose undoes a finalize, and there is none; a loader can have an unload");
    lua_rawseti(L, -2, RMI_LUA_DISPOSE);
    rmi_lua_option(L, OPTIONS, "loading");
    lua_rawseti(L, -2, RMI_LUA_LOADING);
    rmi_lua_option(L, OPTIONS, "failed");
    lua_rawseti(L, -2, RMI_LUA_FAILED);
    if (!define_type(L, manager, &desc))
        return rmi_lua_failure(L);
    lua_pushstring(L, desc.name);
    return 1;
}

/* ---- Loaders ---- */

typedef struct probing {
    const rmi_lua_loader *loader;
    rm_bytes head;
    bool accepts;
} probing;

static rm_result ask_probe(lua_State *L, void *context)
{
    probing *question = context;
    rmi_lua_push_kept(L, rmi_lua_manager_of(question->loader->bridge), question->loader->kept);
    lua_rawgeti(L, -1, RMI_LUA_PROBE);
    lua_pushlstring(L, question->head.data, question->head.size);
    lua_call(L, 1, 1);
    question->accepts = lua_toboolean(L, -1);
    return RM_OK;
}

static bool probe(rm_bytes head, void *user)
{
    probing question = {user, head, false};
    rmi_lua_manager *manager = rmi_lua_manager_of(question.loader->bridge);
    if (manager)
        rmi_lua_call_or_log(manager, "probe", ask_probe, &question);
    return question.accepts;
}

/* A script loader's unload runs on the main thread, so the box can be freed at once. */
static void unload(void *data, void *user)
{
    rmi_lua_manager *manager = rmi_lua_manager_of(((rmi_lua_box *)data)->bridge);
    rmi_lua_defer_free(data, user);
    if (manager)
        rmi_lua_free_deferred(manager);
}

/* Pops the table of the loader's functions. */
static rm_result add_loader(lua_State *L, rmi_lua_manager *manager, rm_loader_desc desc, bool reads_manifest)
{
    int kept = rmi_lua_keep(L, manager);
    const rmi_lua_script_type *type = *rmi_lua_type_slot(manager, desc.type);
    rmi_lua_loader *loader = rmi_alloc_zeroed(&manager->allocator, 1, sizeof *loader);
    if (loader)
        *loader = (rmi_lua_loader){manager->bridge, kept, reads_manifest, *rmi_lua_loaders(manager)};
    desc.load = rmi_lua_run_loader;
    desc.unload = type ? unload : NULL;
    desc.main_thread = true;
    desc.user = loader;
    if (!loader || rm_register_loader(manager->rm, &desc) != RM_OK) {
        rmi_free(&manager->allocator, loader, sizeof *loader);
        rmi_lua_drop_kept(L, manager, kept);
        return rm_last_result();
    }
    *rmi_lua_loaders(manager) = loader;
    /* Resources that are still held have values from the closed state, so reload them. */
    return type && type->inherited ? rm_reload_type(manager->rm, desc.type) : RM_OK;
}

static int register_loader(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_check_options(L, OPTIONS, "type, mimetype, subsystem, extensions, probe, load, unload");
    rmi_lua_option(L, OPTIONS, "type");
    rm_loader_desc desc = {.type = rmi_lua_type(L, self->manager, -1)};
    bool makes_values = rmi_lua_check_can_make(L, self->manager, desc.type);
    desc.mimetype = rmi_lua_string_option(L, OPTIONS, "mimetype");
    desc.subsystem = rmi_lua_string_option(L, OPTIONS, "subsystem");
    desc.extensions = rmi_lua_string_option(L, OPTIONS, "extensions");

    lua_createtable(L, RMI_LUA_PROBE, 0);
    rmi_lua_option(L, OPTIONS, "load");
    rmi_lua_expect(L, -1, "load", LUA_TFUNCTION);
    lua_rawseti(L, -2, RMI_LUA_LOAD);
    if (rmi_lua_function_option(L, OPTIONS, "unload") && !makes_values)
        return luaL_error(L, "a built-in type's data is a copy, and has no unload");
    lua_rawseti(L, -2, RMI_LUA_LOADER_UNLOAD);
    desc.probe = rmi_lua_function_option(L, OPTIONS, "probe") ? probe : NULL;
    lua_rawseti(L, -2, RMI_LUA_PROBE);
    return rmi_lua_outcome(L, add_loader(L, self->manager, desc, false));
}

/* rm_register_xml_type can't be used, since its loader would run on any thread. */
static int register_xml_type(lua_State *L, rmi_lua_object *self)
{
    rmi_lua_manager *manager = self->manager;
    const char *name = rmi_lua_string(L, 2, "the name");
    rmi_lua_expect(L, 3, "the loader", LUA_TFUNCTION);
    if (!rm_register_manifest(manager->rm))
        return rmi_lua_failure(L);
    rm_type type = rm_find_type(manager->rm, name);
    const rmi_lua_script_type *record = type ? *rmi_lua_type_slot(manager, type) : NULL;
    if (!record || record->bridge != manager->bridge) {
        lua_newtable(L);
        type = define_type(L, manager, &(rm_type_desc){.name = name});
    }
    if (!type)
        return rmi_lua_failure(L);

    const char *extensions[] = {NULL, lua_pushfstring(L, "%s.xml", name)};
    for (size_t i = 0; i < 2; i++) {
        lua_createtable(L, RMI_LUA_LOAD, 0);
        lua_pushvalue(L, 3);
        lua_rawseti(L, -2, RMI_LUA_LOAD);
        if (add_loader(L, manager, (rm_loader_desc){.type = type, .extensions = extensions[i]}, true) != RM_OK)
            return rmi_lua_failure(L);
    }
    lua_pushvalue(L, 2);
    return 1;
}

static int unregister_loaders(lua_State *L, rmi_lua_object *self)
{
    for (rmi_lua_loader *loader = *rmi_lua_loaders(self->manager); loader; loader = loader->next) {
        if (loader->kept == LUA_NOREF)
            continue;
        if (!rm_unregister_loaders(self->manager->rm, loader))
            return rmi_lua_failure(L);
        int kept = loader->kept;
        loader->kept = LUA_NOREF;
        rmi_lua_drop_kept(L, self->manager, kept);
    }
    return rmi_lua_outcome(L, RM_OK);
}

static int type_for_name(lua_State *L, rmi_lua_object *self)
{
    rm_type type = rm_type_for_name(self->manager->rm, rmi_lua_string(L, 2, "the name"));
    if (!type)
        return rmi_lua_failure(L);
    lua_pushstring(L, rm_type_name(self->manager->rm, type));
    return 1;
}

const rmi_lua_method rmi_lua_type_methods[] = {
    {"register_type", register_type},         {"register_loader", register_loader},
    {"register_xml_type", register_xml_type}, {"unregister_loaders", unregister_loaders},
    {"type_for_name", type_for_name},         {NULL},
};
