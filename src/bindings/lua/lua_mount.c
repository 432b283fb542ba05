/* Mounts as Lua objects, and listing their files. Collecting such an object unmounts nothing. */
#include "bindings/lua/lua_binding.h"

static int unmount(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_unmount(self->manager->rm, (rm_mount){self->bits}));
}

static int set_priority(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_set_mount_priority(self->manager->rm, (rm_mount){self->bits}, rmi_lua_priority(L, 2)));
}

static const rmi_lua_method methods[] = {
    {"unmount", unmount},
    {"__close", unmount},
    {"set_priority", set_priority},
    {"__eq", rmi_lua_equal, .works_when_closed = true},
    {NULL},
};

static const rmi_lua_class mount_class = {"mount", {methods}, NULL};

static int mount_path(lua_State *L, rmi_lua_object *self)
{
    const int options = 3;
    rmi_lua_check_options(L, options, "at, priority, watch, map, trusted, poll, root, encoding");
    rm_mount_desc desc = {.at = rmi_lua_string_option(L, options, "at")};
    desc.priority = rmi_lua_option(L, options, "priority") ? rmi_lua_priority(L, -1) : 0;
    desc.watch = rmi_lua_flag_option(L, options, "watch");
    desc.map = rmi_lua_flag_option(L, options, "map");
    desc.trusted = rmi_lua_flag_option(L, options, "trusted");
    desc.poll = rmi_lua_flag_option(L, options, "poll");
    desc.root = rmi_lua_string_option(L, options, "root");
    desc.encoding = rmi_lua_string_option(L, options, "encoding");
    if (desc.trusted && !self->manager->any_path) {
        rm_fail(RM_ERR_NAME, "trusted would let links lead out of the folder, so it needs rm_lua_grant_all_paths");
        return rmi_lua_failure(L);
    }
    const char *path = rmi_lua_check_path(L, self->manager, rmi_lua_string(L, 2, "the path"), RM_LUA_READ);
    if (!path)
        return rmi_lua_failure(L);
    rmi_lua_object *object = rmi_lua_push_object(L, self->manager, &mount_class, 0);
    object->bits = rm_mount_path(self->manager->rm, path, &desc).bits;
    return object->bits ? 1 : rmi_lua_failure(L);
}

typedef struct listing {
    lua_State *L; /* with the list on top */
    rmi_lua_manager *manager;
    const rm_entry *entry;
    int status;
} listing;

static int append_entry(lua_State *L)
{
    const listing *list = lua_touserdata(L, 2);
    lua_createtable(L, 0, 3);
    rmi_lua_set_string(L, "name", list->entry->name);
    rmi_lua_set_integer(L, "size", (lua_Integer)list->entry->size);
    rmi_lua_push_object(L, list->manager, &mount_class, list->entry->mount.bits);
    lua_setfield(L, -2, "mount");
    lua_rawseti(L, 1, (lua_Integer)lua_rawlen(L, 1) + 1);
    return 0;
}

/* An error is left on the stack, to be raised once rm_list has returned. */
static bool visit_entry(const rm_entry *entry, void *user)
{
    listing *list = user;
    list->entry = entry;
    lua_pushcfunction(list->L, append_entry);
    lua_pushvalue(list->L, -2);
    lua_pushlightuserdata(list->L, list);
    list->status = lua_pcall(list->L, 2, 0, 0);
    return list->status == LUA_OK;
}

static int list_files(lua_State *L, rmi_lua_object *self)
{
    const char *glob = lua_isnil(L, 2) ? NULL : rmi_lua_string(L, 2, "the glob");
    listing list = {L, self->manager, NULL, LUA_OK};
    lua_newtable(L);
    if (rm_list(self->manager->rm, glob, visit_entry, &list) != RM_OK)
        return rmi_lua_failure(L);
    return list.status == LUA_OK ? 1 : lua_error(L);
}

const rmi_lua_method rmi_lua_mount_methods[] = {
    {"mount", mount_path},
    {"list", list_files},
    {NULL},
};
