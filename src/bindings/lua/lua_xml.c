/* XML trees and manifests as Lua tables. */
#include "bindings/lua/lua_binding.h"

#include "base/text.h"

/* ---- An element's methods. As in C, they ignore the letter case of names. ---- */

static bool is_named(lua_State *L, int index, const char *wanted)
{
    return rmi_compare_folded(lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "", wanted) == 0;
}

static int get_attribute(lua_State *L)
{
    const char *wanted = luaL_checkstring(L, 2);
    lua_settop(L, 3);
    luaL_argexpected(L, lua_getfield(L, 1, "attributes") == LUA_TTABLE, 1, "element");
    for (lua_pushnil(L); lua_next(L, 4); lua_pop(L, 1)) {
        if (is_named(L, -2, wanted))
            return 1;
    }
    lua_settop(L, 3);
    return 1;
}

/* Pushes the first child after *at that has the name, or nil. */
static bool push_next_child(lua_State *L, int element, const char *wanted, lua_Integer *at)
{
    for (; lua_rawgeti(L, element, ++*at) != LUA_TNIL; lua_pop(L, 1)) {
        lua_getfield(L, -1, "name");
        bool matches = !wanted || is_named(L, -1, wanted);
        lua_pop(L, 1);
        if (matches)
            return true;
    }
    return false;
}

static int first_child(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    push_next_child(L, 1, luaL_optstring(L, 2, NULL), &(lua_Integer){0});
    return 1;
}

static int next_child(lua_State *L)
{
    lua_Integer at = lua_tointeger(L, lua_upvalueindex(3));
    push_next_child(L, lua_upvalueindex(1), lua_tostring(L, lua_upvalueindex(2)), &at);
    lua_pushinteger(L, at);
    lua_replace(L, lua_upvalueindex(3));
    return 1;
}

static int children(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_optstring(L, 2, NULL);
    lua_settop(L, 2);
    lua_pushinteger(L, 0);
    lua_pushcclosure(L, next_child, 3);
    return 1;
}

static void push_element_metatable(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"get", get_attribute}, {"child", first_child}, {"children", children}, {NULL, NULL}};
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, methods) != LUA_TNIL)
        return;
    lua_pop(L, 1);
    lua_createtable(L, 0, 1);
    luaL_newlib(L, methods);
    lua_setfield(L, -2, "__index");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, methods);
}

/* ---- Trees ---- */

/* manifest may be NULL; otherwise `files` is the stack index of its list of files. */
static void push_element(lua_State *L, const rm_xml *element, const rm_manifest *manifest, int files)
{
    luaL_checkstack(L, 6, "the XML is nested too deeply");
    lua_createtable(L, 0, 5);
    rmi_lua_set_string(L, "name", element->name);
    rmi_lua_set_string(L, "text", element->text);
    rmi_lua_set_integer(L, "line", element->line);
    rmi_lua_set_integer(L, "column", element->column);
    lua_newtable(L);
    for (size_t i = 0; i < element->attribute_count; i++)
        rmi_lua_set_string(L, element->attributes[i].name, element->attributes[i].value);
    lua_setfield(L, -2, "attributes");
    const rm_manifest_file *file = manifest ? rm_manifest_file_of(element) : NULL;
    if (file) {
        lua_rawgeti(L, files, file - manifest->files + 1);
        lua_setfield(L, -2, "file");
    }
    push_element_metatable(L);
    lua_setmetatable(L, -2);
}

/* The unfinished elements are on Lua's stack, so a deep tree needs no recursion. */
static void push_tree(lua_State *L, const rm_xml *root, const rm_manifest *manifest, int files)
{
    for (const rm_xml *element = root;;) {
        push_element(L, element, manifest, files);
        if (element->first_child) {
            element = element->first_child;
            continue;
        }
        for (;; element = element->parent) {
            if (element == root)
                return;
            lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
            if (element->next)
                break;
        }
        element = element->next;
    }
}

void rmi_lua_push_xml(lua_State *L, const rm_xml *root)
{
    push_tree(L, root, NULL, 0);
}

/* ---- Manifests ---- */

static void set_unless_empty(lua_State *L, const char *key, const char *value)
{
    if (*value)
        rmi_lua_set_string(L, key, value);
}

static void push_file(lua_State *L, rmi_lua_manager *manager, const rm_manifest_file *file)
{
    static const char *const modes[] = {
        [RM_FILE_EAGER] = "eager", [RM_FILE_LAZY] = "lazy", [RM_FILE_STREAM] = "stream"};
    lua_newtable(L);
    set_unless_empty(L, "id", file->id);
    set_unless_empty(L, "type", file->type);
    set_unless_empty(L, "name", file->name);
    set_unless_empty(L, "path", file->path);
    set_unless_empty(L, "mimetype", file->mimetype);
    set_unless_empty(L, "sha256", file->sha256);
    rmi_lua_set_string(L, "mode", modes[file->mode]);
    rmi_lua_set_flag(L, "optional", file->optional);
    if (!rm_handle_is_null(file->handle)) {
        rmi_lua_push_object(L, manager, manager->handle_class, file->handle.bits);
        lua_setfield(L, -2, "handle");
    }
}

static int find_file(lua_State *L)
{
    const char *wanted = luaL_checkstring(L, 2);
    lua_settop(L, 2);
    luaL_argexpected(L, lua_getfield(L, 1, "files") == LUA_TTABLE, 1, "manifest");
    for (lua_Integer i = 1; lua_rawgeti(L, 3, i) != LUA_TNIL; i++) {
        bool matches = lua_getfield(L, -1, "id") != LUA_TNIL && is_named(L, -1, wanted);
        lua_pop(L, matches ? 1 : 2);
        if (matches)
            return 1;
    }
    rm_fail(RM_ERR_NOT_FOUND, "the manifest has no file with the id \"%s\"", wanted);
    return rmi_lua_failure(L);
}

void rmi_lua_push_manifest(lua_State *L, rmi_lua_manager *manager, const rm_manifest *manifest)
{
    luaL_checkstack(L, 4, NULL);
    lua_createtable(L, 0, 9);
    rmi_lua_set_string(L, "author", manifest->metadata.author);
    rmi_lua_set_string(L, "category", manifest->metadata.category);
    rmi_lua_set_string(L, "name", manifest->metadata.name);
    rmi_lua_set_string(L, "version", manifest->metadata.version);
    rmi_lua_set_string(L, "type", manifest->metadata.type);
    rmi_lua_set_string(L, "place", manifest->place);
    lua_pushcfunction(L, find_file);
    lua_setfield(L, -2, "find");

    lua_newtable(L);
    for (size_t i = 0; i < manifest->file_count; i++) {
        push_file(L, manager, &manifest->files[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    push_tree(L, manifest->root, manifest, lua_gettop(L));
    lua_setfield(L, -3, "root");
    lua_setfield(L, -2, "files");
}
