/* The calls of lua.h: how a host's manager, or one of the script's own, gets into a state. */
#include "bindings/lua/lua_binding.h"

#include "base/os/file.h"

/* ---- A host's manager ---- */

static rm_result check_arguments(lua_State *L, rm_manager *rm)
{
    if (!L || !rm)
        return rm_fail(RM_ERR_ARGUMENT, "the Lua state or the manager is NULL");
    return lua_checkstack(L, 2) ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "Lua's stack can't grow");
}

static rm_result check_main(rm_manager *rm, const char *call)
{
    if (rm_on_main_thread(rm))
        return RM_OK;
    return rm_fail(RM_ERR_WRONG_THREAD, "%s is for the manager's main thread, outside its callbacks", call);
}

static rmi_lua_manager *find_manager(lua_State *L, rm_manager *rm)
{
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    const lua_State *main = lua_tothread(L, -1);
    lua_pop(L, 1);
    for (rmi_lua_bridge *bridge = rmi_lua_first_bridge(rm); bridge; bridge = rmi_lua_next_bridge(bridge)) {
        rmi_lua_manager *manager = rmi_lua_manager_of(bridge);
        if (manager && manager->main == main)
            return manager;
    }
    rm_fail(RM_ERR_NOT_FOUND, "the Lua state doesn't have this manager; rm_lua_push gives it");
    return NULL;
}

static rm_result push_hosts_manager(lua_State *L, void *rm)
{
    rmi_lua_manager *manager = find_manager(L, rm);
    if (manager) {
        rmi_lua_push_manager(L, manager);
        return RM_OK;
    }
    /* Keep it in the registry, since its loaders must go on working even if no script refers to it. */
    manager = rmi_lua_new_manager(L);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, manager);
    rm_result result = rmi_lua_connect(manager, rm);
    if (result != RM_OK) {
        lua_pushnil(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, manager);
    }
    return result;
}

rm_result rm_lua_push(struct lua_State *L, rm_manager *rm)
{
    if (check_arguments(L, rm) != RM_OK || check_main(rm, "rm_lua_push") != RM_OK)
        return rm_last_result();
    return rmi_lua_protect(L, push_hosts_manager, rm, true);
}

static rmi_lua_manager *find_on_main(lua_State *L, rm_manager *rm, const char *call)
{
    return check_arguments(L, rm) == RM_OK && check_main(rm, call) == RM_OK ? find_manager(L, rm) : NULL;
}

rm_result rm_lua_detach(struct lua_State *L, rm_manager *rm)
{
    rmi_lua_manager *manager = find_on_main(L, rm, "rm_lua_detach");
    if (!manager)
        return rm_last_result();
    if (manager->depth > 0)
        return rm_fail(RM_ERR_WRONG_THREAD, "rm_lua_detach is not allowed inside a callback of the script's");
    rmi_lua_close(manager);
    return RM_OK;
}

rm_result rm_lua_grant_folder(struct lua_State *L, rm_manager *rm, const char *folder, rm_lua_access access)
{
    if (!folder || (access != RM_LUA_READ && access != RM_LUA_READ_WRITE))
        return rm_fail(RM_ERR_ARGUMENT, "rm_lua_grant_folder needs a folder, and RM_LUA_READ or RM_LUA_READ_WRITE");
    rmi_lua_manager *manager = find_on_main(L, rm, "rm_lua_grant_folder");
    return manager ? rmi_lua_add_grant(manager, folder, access) : rm_last_result();
}

rm_result rm_lua_grant_writes(struct lua_State *L, rm_manager *rm, const char *name)
{
    if (!name)
        return rm_fail(RM_ERR_ARGUMENT, "rm_lua_grant_writes needs a name, or \"\" for all");
    rmi_lua_manager *manager = find_on_main(L, rm, "rm_lua_grant_writes");
    return manager ? rmi_lua_add_name_grant(manager, name) : rm_last_result();
}

rm_result rm_lua_grant_all_paths(struct lua_State *L, rm_manager *rm)
{
    rmi_lua_manager *manager = find_on_main(L, rm, "rm_lua_grant_all_paths");
    if (!manager)
        return rm_last_result();
    manager->any_path = true;
    return RM_OK;
}

/* ---- Handles ---- */

static rm_result push_retained(lua_State *L, void *context)
{
    const rmi_lua_object *wanted = context;
    rmi_lua_object *object = rmi_lua_new_handle(L, wanted->manager);
    rm_handle handle = {wanted->bits};
    rm_result result = object ? rm_retain(wanted->manager->rm, handle) : rm_last_result();
    if (object && result == RM_OK)
        rmi_lua_give_reference(object, handle);
    return result;
}

rm_result rm_lua_push_handle(struct lua_State *L, rm_manager *rm, rm_handle handle)
{
    rmi_lua_manager *manager = check_arguments(L, rm) == RM_OK ? find_manager(L, rm) : NULL;
    if (!manager)
        return rm_last_result();
    manager->depth++;
    rm_result result = rmi_lua_protect(L, push_retained, &(rmi_lua_object){manager, handle.bits}, true);
    manager->depth--;
    return result;
}

rm_handle rm_lua_to_handle(struct lua_State *L, rm_manager *rm, int index)
{
    if (check_arguments(L, rm) != RM_OK)
        return rm_null_handle();
    const rmi_lua_object *object = rmi_lua_to_object(L, index, &rmi_lua_handle_class);
    if (!object || object->manager->rm != rm) {
        rm_fail(RM_ERR_ARGUMENT, "the %s is not a handle of this manager", luaL_typename(L, index));
        return rm_null_handle();
    }
    if (!object->bits)
        rm_fail(RM_ERR_STALE, "the script has released the handle");
    return (rm_handle){object->bits};
}

/* ---- Events ---- */

typedef struct delivery {
    rmi_lua_manager *manager;
    const rm_event *event;
} delivery;

static rm_result deliver(lua_State *L, void *context)
{
    static const char *const kinds[] = {[RM_EVENT_READY] = "ready",
                                        [RM_EVENT_FAILED] = "failed",
                                        [RM_EVENT_RELOADED] = "reloaded",
                                        [RM_EVENT_EVICTED] = "evicted",
                                        [RM_EVENT_FILE_CHANGED] = "file_changed"};
    const delivery *to = context;
    rmi_lua_push_manager(L, to->manager);
    if (lua_getiuservalue(L, -1, RMI_LUA_LISTENER) == LUA_TNIL)
        return RM_OK;
    lua_createtable(L, 0, 5);
    rmi_lua_set_string(L, "kind", kinds[to->event->kind]);
    rmi_lua_set_string(L, "type", rm_type_name(to->manager->rm, to->event->type));
    rmi_lua_set_string(L, "name", to->event->name);
    rmi_lua_push_code(L, to->event->result);
    lua_setfield(L, -2, "code");
    rmi_lua_push_object(L, to->manager, &rmi_lua_handle_class, to->event->handle.bits);
    lua_setfield(L, -2, "handle");
    lua_call(L, 1, 0);
    return RM_OK;
}

void rm_lua_send_event(rm_manager *rm, const rm_event *event, void *user)
{
    (void)user;
    if (!event)
        return;
    for (rmi_lua_bridge *bridge = rmi_lua_first_bridge(rm); bridge; bridge = rmi_lua_next_bridge(bridge)) {
        rmi_lua_manager *manager = rmi_lua_manager_of(bridge);
        if (manager) {
            rmi_lua_free_deferred(manager);
            rmi_lua_call_or_log(manager, "listener", deliver, &(delivery){manager, event});
        }
    }
}

/* ---- A script's own manager ---- */

static rm_config read_config(lua_State *L, int options)
{
    static const char *const levels[] = {"debug", "info", "warning", "error", NULL};
    static const char *const automatic[] = {"auto", NULL};
    rmi_lua_check_options(L, options, "workers, budget, keep_ms, retire_updates, log_level");
    rm_config config = {.on_event = rm_lua_send_event};
    config.budget = rmi_lua_size_option(L, options, "budget");
    config.keep_ms = rmi_lua_keep_ms_option(L, options);
    if (rmi_lua_option(L, options, "retire_updates"))
        config.retire_updates = (uint32_t)rmi_lua_integer(L, -1, "retire_updates", 1, INT32_MAX);
    if (rmi_lua_option(L, options, "log_level"))
        config.log_level = (rm_log_level)(RM_LOG_DEBUG + rmi_lua_choice(L, -1, "log_level", levels));
    if (rmi_lua_option(L, options, "workers") && lua_type(L, -1) == LUA_TSTRING) {
        rmi_lua_choice(L, -1, "workers", automatic);
        config.workers = RM_WORKERS_AUTO;
    } else if (!lua_isnil(L, -1)) {
        config.workers = (uint32_t)rmi_lua_integer(L, -1, "workers", 0, INT32_MAX);
    }
    return config;
}

static int create(lua_State *L)
{
    lua_settop(L, 1);
    rm_config config = read_config(L, 1);
    rmi_lua_manager *manager = rmi_lua_new_manager(L);
    manager->owned = manager->any_path = true;
    rm_manager *rm = rm_create(&config);
    if (!rm)
        return rmi_lua_failure(L);
    const rmi_lua_setup *setup = lua_touserdata(L, lua_upvalueindex(1));
    if (setup->register_types(rm) == RM_OK && rmi_lua_connect(manager, rm) == RM_OK)
        return 1;
    rm_destroy(rm);
    rm_fail(RM_ERR_NO_MEMORY, "out of memory");
    return rmi_lua_failure(L);
}

static int push_folder(lua_State *L, const char *path, size_t length)
{
    if (length == 0)
        return rmi_lua_failure(L);
    lua_pushstring(L, path);
    return 1;
}

static int program_folder(lua_State *L)
{
    char path[RMI_PATH_SIZE];
    return push_folder(L, path, rm_get_program_folder(path, sizeof path));
}

static int user_folder(lua_State *L)
{
    const char *organization = lua_isnil(L, 1) ? NULL : rmi_lua_string(L, 1, "the organization");
    const char *application = rmi_lua_string(L, 2, "the application");
    char path[RMI_PATH_SIZE];
    return push_folder(L, path, rm_get_user_folder(organization, application, path, sizeof path));
}

int rmi_lua_open(lua_State *L, const rmi_lua_setup *setup)
{
    static const luaL_Reg functions[] = {
        {"program_folder", program_folder}, {"user_folder", user_folder}, {NULL, NULL}};
    luaL_newlib(L, functions);
    lua_pushlightuserdata(L, (void *)setup);
    lua_pushcclosure(L, create, 1);
    lua_setfield(L, -2, "create");
    rmi_lua_set_string(L, "version", rm_version());
    return 1;
}

int rm_lua_open(struct lua_State *L)
{
    static const rmi_lua_setup setup = {rm_register_builtin_types};
    return rmi_lua_open(L, &setup);
}
