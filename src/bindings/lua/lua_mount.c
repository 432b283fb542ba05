/* Mounts as Lua objects, and looking at their files. Collecting such an object unmounts nothing. */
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

/* False, with the last error set, for options that the script is not allowed. */
static bool read_mount_options(lua_State *L, rmi_lua_manager *manager, rm_mount_desc *desc)
{
    const int options = 3;
    rmi_lua_check_options(L, options, "at, priority, watch, map, trusted, poll, root, encoding, writable");
    *desc = (rm_mount_desc){.at = rmi_lua_string_option(L, options, "at")};
    desc->priority = rmi_lua_option(L, options, "priority") ? rmi_lua_priority(L, -1) : 0;
    desc->watch = rmi_lua_flag_option(L, options, "watch");
    desc->map = rmi_lua_flag_option(L, options, "map");
    desc->trusted = rmi_lua_flag_option(L, options, "trusted");
    desc->poll = rmi_lua_flag_option(L, options, "poll");
    desc->root = rmi_lua_string_option(L, options, "root");
    desc->encoding = rmi_lua_string_option(L, options, "encoding");
    desc->writable = rmi_lua_flag_option(L, options, "writable");
    if (desc->trusted && !manager->any_path) {
        rm_fail(RM_ERR_NAME, "trusted would let links lead out of the folder, so it needs rm_lua_grant_all_paths");
        return false;
    }
    /* A writable mount would also catch the host's own writes under its mount point. */
    return !desc->writable || rmi_lua_may_write(manager, desc->at ? desc->at : "");
}

static int mount_path(lua_State *L, rmi_lua_object *self)
{
    const char *path = rmi_lua_string(L, 2, "the path");
    rm_mount_desc desc;
    if (!read_mount_options(L, self->manager, &desc))
        return rmi_lua_failure(L);
    path = rmi_lua_check_path(L, self->manager, path, desc.writable ? RMI_LUA_TO_WRITE_INSIDE : RMI_LUA_TO_READ);
    if (!path)
        return rmi_lua_failure(L);
    rmi_lua_object *object = rmi_lua_push_object(L, self->manager, &mount_class, 0);
    object->bits = rm_mount_path(self->manager->rm, path, &desc).bits;
    return object->bits ? 1 : rmi_lua_failure(L);
}

static int mount_nested(lua_State *L, rmi_lua_object *self)
{
    const char *name = rmi_lua_string(L, 2, "the name");
    rm_mount_desc desc;
    if (!read_mount_options(L, self->manager, &desc))
        return rmi_lua_failure(L);
    rmi_lua_object *object = rmi_lua_push_object(L, self->manager, &mount_class, 0);
    object->bits = rm_mount_nested(self->manager->rm, name, &desc).bits;
    return object->bits ? 1 : rmi_lua_failure(L);
}

/* ---- Looking at files ---- */

/* With only_size, it has just the size and the mount. */
static void push_stat(lua_State *L, rmi_lua_manager *manager, const rm_file_stat *stat, bool only_size)
{
    lua_createtable(L, 0, only_size ? 3 : 7);
    rmi_lua_set_integer(L, "size", (lua_Integer)stat->size);
    rmi_lua_push_object(L, manager, &mount_class, stat->mount.bits);
    lua_setfield(L, -2, "mount");
    if (only_size)
        return;
    rmi_lua_set_integer(L, "modified", stat->modified);
    rmi_lua_set_integer(L, "stamp", (lua_Integer)stat->stamp);
    rmi_lua_set_flag(L, "is_folder", stat->is_folder);
    rmi_lua_set_flag(L, "cooked", stat->cooked);
}

static int stat_name(lua_State *L, rmi_lua_object *self)
{
    rm_file_stat stat;
    if (rm_stat(self->manager->rm, rmi_lua_string(L, 2, "the name"), &stat) != RM_OK)
        return rmi_lua_failure(L);
    push_stat(L, self->manager, &stat, false);
    return 1;
}

typedef struct listing {
    lua_State *L; /* with the list on top */
    rmi_lua_manager *manager;
    bool only_size;
    const char *name; /* and stat: of the item that is being added */
    const rm_file_stat *stat;
    int status;
} listing;

static int append_item(lua_State *L)
{
    const listing *list = lua_touserdata(L, 2);
    push_stat(L, list->manager, list->stat, list->only_size);
    rmi_lua_set_string(L, "name", list->name);
    lua_rawseti(L, 1, (lua_Integer)lua_rawlen(L, 1) + 1);
    return 0;
}

/* An error is left on the stack, to be raised once the library's call has returned. */
static bool visit_child(const char *name, const rm_file_stat *stat, void *user)
{
    listing *list = user;
    list->name = name;
    list->stat = stat;
    lua_pushcfunction(list->L, append_item);
    lua_pushvalue(list->L, -2);
    lua_pushlightuserdata(list->L, list);
    list->status = lua_pcall(list->L, 2, 0, 0);
    return list->status == LUA_OK;
}

static bool visit_entry(const rm_entry *entry, void *user)
{
    return visit_child(entry->name, &(rm_file_stat){.size = entry->size, .mount = entry->mount}, user);
}

static int finish_listing(const listing *list, rm_result result)
{
    if (result != RM_OK)
        return rmi_lua_failure(list->L);
    return list->status == LUA_OK ? 1 : lua_error(list->L);
}

static int list_files(lua_State *L, rmi_lua_object *self)
{
    const char *glob = lua_isnil(L, 2) ? NULL : rmi_lua_string(L, 2, "the glob");
    listing list = {.L = L, .manager = self->manager, .only_size = true, .status = LUA_OK};
    lua_newtable(L);
    return finish_listing(&list, rm_list(self->manager->rm, glob, visit_entry, &list));
}

static int list_folder(lua_State *L, rmi_lua_object *self)
{
    const char *folder = lua_isnil(L, 2) ? "" : rmi_lua_string(L, 2, "the folder");
    listing list = {.L = L, .manager = self->manager, .status = LUA_OK};
    lua_newtable(L);
    return finish_listing(&list, rm_list_folder(self->manager->rm, folder, visit_child, &list));
}

const rmi_lua_method rmi_lua_mount_methods[] = {
    {"mount", mount_path}, {"mount_nested", mount_nested}, {"stat", stat_name},
    {"list", list_files},  {"list_folder", list_folder},   {NULL},
};
