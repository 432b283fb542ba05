/* Reads the arguments and options of methods. */
#include "bindings/lua/lua_binding.h"

#include <limits.h>
#include <string.h>

void rmi_lua_expect(lua_State *L, int index, const char *what, int kind)
{
    if (lua_type(L, index) != kind)
        luaL_error(L, "%s must be a %s, not a %s", what, lua_typename(L, kind), luaL_typename(L, index));
}

const char *rmi_lua_string(lua_State *L, int index, const char *what)
{
    rmi_lua_expect(L, index, what, LUA_TSTRING);
    size_t length;
    const char *chars = lua_tolstring(L, index, &length);
    if (strlen(chars) != length)
        luaL_error(L, "%s has a zero byte in it", what);
    return chars;
}

lua_Integer rmi_lua_integer(lua_State *L, int index, const char *what, lua_Integer least, lua_Integer most)
{
    rmi_lua_expect(L, index, what, LUA_TNUMBER);
    int is_whole;
    lua_Integer value = lua_tointegerx(L, index, &is_whole);
    if (!is_whole || value < least || value > most)
        luaL_error(L, "%s must be a whole number from %I to %I", what, (LUAI_UACINT)least, (LUAI_UACINT)most);
    return value;
}

size_t rmi_lua_size(lua_State *L, int index, const char *what)
{
    return (size_t)rmi_lua_integer(L, index, what, 0, PTRDIFF_MAX);
}

int rmi_lua_priority(lua_State *L, int index)
{
    return (int)rmi_lua_integer(L, index, "priority", INT_MIN, INT_MAX);
}

uint32_t rmi_lua_time(lua_State *L, int index, const char *what)
{
    if (lua_isnil(L, index))
        return RM_FOREVER;
    rmi_lua_expect(L, index, what, LUA_TNUMBER);
    lua_Number time = lua_tonumber(L, index);
    if (!(time >= 0))
        luaL_error(L, "%s must be 0 or more", what);
    return time < RM_KEEP_NONE ? (uint32_t)time : RM_FOREVER;
}

int rmi_lua_choice(lua_State *L, int index, const char *what, const char *const *words)
{
    const char *word = rmi_lua_string(L, index, what);
    for (int i = 0; words[i]; i++) {
        if (strcmp(words[i], word) == 0)
            return i;
    }
    lua_pushfstring(L, "%s is \"%s\", and must be one of: %s", what, word, words[0]);
    for (int i = 1; words[i]; i++) {
        lua_pushfstring(L, ", %s", words[i]);
        lua_concat(L, 2);
    }
    return lua_error(L);
}

rm_type rmi_lua_type(lua_State *L, rmi_lua_manager *manager, int index)
{
    const char *name = rmi_lua_string(L, index, "the type");
    rm_type type = rm_find_type(manager->rm, name);
    if (!type)
        luaL_error(L, "there is no type \"%s\"", name);
    return type;
}

rm_type rmi_lua_type_or_any(lua_State *L, rmi_lua_manager *manager, int index)
{
    return lua_isnil(L, index) ? RM_ANY_TYPE : rmi_lua_type(L, manager, index);
}

static bool is_listed(const char *key, const char *keys)
{
    while (*keys) {
        size_t length = strcspn(keys, ",");
        if (strncmp(keys, key, length) == 0 && key[length] == '\0')
            return true;
        keys += length + strspn(keys + length, ", ");
    }
    return false;
}

void rmi_lua_check_options(lua_State *L, int options, const char *keys)
{
    if (lua_isnil(L, options))
        return;
    rmi_lua_expect(L, options, "the options", LUA_TTABLE);
    for (lua_pushnil(L); lua_next(L, options); lua_pop(L, 1)) {
        const char *key = rmi_lua_string(L, -2, "an option's name");
        if (!is_listed(key, keys))
            luaL_error(L, "there is no option \"%s\"; there are: %s", key, keys);
    }
}

bool rmi_lua_option(lua_State *L, int options, const char *key)
{
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (!lua_isnil(L, options))
        return lua_getfield(L, options, key) != LUA_TNIL;
    lua_pushnil(L);
    return false;
}

const char *rmi_lua_string_option(lua_State *L, int options, const char *key)
{
    return rmi_lua_option(L, options, key) ? rmi_lua_string(L, -1, key) : NULL;
}

size_t rmi_lua_size_option(lua_State *L, int options, const char *key)
{
    return rmi_lua_option(L, options, key) ? rmi_lua_size(L, -1, key) : 0;
}

bool rmi_lua_flag_option(lua_State *L, int options, const char *key)
{
    if (rmi_lua_option(L, options, key))
        rmi_lua_expect(L, -1, key, LUA_TBOOLEAN);
    return lua_toboolean(L, -1);
}

bool rmi_lua_function_option(lua_State *L, int options, const char *key)
{
    if (rmi_lua_option(L, options, key))
        rmi_lua_expect(L, -1, key, LUA_TFUNCTION);
    return !lua_isnil(L, -1);
}

/* In C, 0 means the default. Lua has nil for that, so here 0 means no time at all. */
uint32_t rmi_lua_keep_ms_option(lua_State *L, int options)
{
    if (!rmi_lua_option(L, options, "keep_ms"))
        return 0;
    uint32_t keep_ms = rmi_lua_time(L, -1, "keep_ms");
    return keep_ms ? keep_ms : RM_KEEP_NONE;
}

rm_request rmi_lua_request(lua_State *L, rmi_lua_manager *manager)
{
    const int options = 4;
    rm_request request = {.type = rmi_lua_type(L, manager, 2)};
    request.name = rmi_lua_string(L, 3, "the name");
    request.params = rmi_lua_string_option(L, options, "params");
    request.mimetype = rmi_lua_string_option(L, options, "mimetype");
    request.subsystem = rmi_lua_string_option(L, options, "subsystem");
    request.part = rmi_lua_string_option(L, options, "part");
    request.unique = rmi_lua_flag_option(L, options, "unique");
    if (rmi_lua_option(L, options, "priority"))
        request.priority = rmi_lua_priority(L, -1);
    if (rmi_lua_option(L, options, "placeholder"))
        request.placeholder.bits = rmi_lua_check_object(L, manager, -1, manager->handle_class);
    return request;
}
