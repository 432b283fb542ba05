/* The userdata that scripts hold, how their methods are called, and what those return. */
#include "bindings/lua/lua_binding.h"

#include <string.h>

#define CODE_SIZE 32

static int run_method(lua_State *L)
{
    const rmi_lua_method *method = lua_touserdata(L, -1);
    lua_pop(L, 1);
    lua_settop(L, RMI_LUA_ARGUMENTS);
    return method->run(L, lua_touserdata(L, 1));
}

/* Every method is called through here, protected, so that depth and reading are restored even if it raises. */
static int call_method(lua_State *L)
{
    const rmi_lua_class *class = lua_touserdata(L, lua_upvalueindex(1));
    const rmi_lua_method *method = lua_touserdata(L, lua_upvalueindex(2));
    rmi_lua_object *self = rmi_lua_to_object(L, 1, class);
    if (!self && method->run == rmi_lua_equal)
        return 0; /* Lua uses the __eq of either operand, so the first may be anything */
    if (!self)
        return luaL_error(L, "%s is a method of a %s: call it with a colon", method->name, class->name);
    rmi_lua_manager *manager = self->manager;
    if (!manager->rm && !method->works_when_closed) {
        rm_fail(RM_ERR_STALE, "the manager is closed");
        return rmi_lua_failure(L);
    }

    /* The object stays at index 1, so that the manager can't be collected before this returns. */
    lua_pushcfunction(L, run_method);
    lua_pushvalue(L, 1);
    lua_rotate(L, 2, 2);
    lua_pushlightuserdata(L, (void *)method);
    bool reading = manager->reading;
    manager->depth++;
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    manager->depth--;
    manager->reading = reading;
    if (manager->depth == 0)
        rmi_lua_free_deferred(manager);

    if (status == LUA_ERRRUN && lua_type(L, -1) == LUA_TSTRING)
        return luaL_error(L, "%s: %s", method->name, lua_tostring(L, -1));
    return status == LUA_OK ? lua_gettop(L) - 1 : lua_error(L);
}

static void push_metatable(lua_State *L, const rmi_lua_class *class)
{
    lua_newtable(L);
    lua_newtable(L);
    for (size_t i = 0; i < sizeof class->methods / sizeof *class->methods; i++) {
        for (const rmi_lua_method *method = class->methods[i]; method && method->name; method++) {
            lua_pushlightuserdata(L, (void *)class);
            lua_pushlightuserdata(L, (void *)method);
            lua_pushcclosure(L, call_method, 2);
            lua_setfield(L, method->name[0] == '_' ? -3 : -2, method->name);
        }
    }
    lua_setfield(L, -2, "__index");
    lua_pushfstring(L, "resmgr.%s", class->name);
    lua_setfield(L, -2, "__name");
    /* Scripts must not get at __gc, which trusts its argument. */
    rmi_lua_set_string(L, "__metatable", class->name);
    if (class->collect) {
        lua_pushcfunction(L, class->collect);
        lua_setfield(L, -2, "__gc");
    }
}

/* The registry's key is an address, not a name. A host and the Lua module may each have a copy of the library, and must
 * not accept each other's objects. */
void rmi_lua_set_class(lua_State *L, const rmi_lua_class *class)
{
    luaL_checkstack(L, 5, NULL);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, class) == LUA_TNIL) {
        lua_pop(L, 1);
        push_metatable(L, class);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, class);
    }
    lua_setmetatable(L, -2);
}

rmi_lua_object *rmi_lua_push_object(lua_State *L, rmi_lua_manager *manager, const rmi_lua_class *class, uint32_t bits)
{
    luaL_checkstack(L, 2, NULL);
    rmi_lua_object *object = lua_newuserdatauv(L, sizeof *object, 2);
    *object = (rmi_lua_object){.manager = manager, .bits = bits};
    rmi_lua_push_manager(L, manager);
    lua_setiuservalue(L, -2, 1);
    rmi_lua_set_class(L, class);
    return object;
}

rmi_lua_object *rmi_lua_to_object(lua_State *L, int index, const rmi_lua_class *class)
{
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index))
        return NULL;
    lua_rawgetp(L, LUA_REGISTRYINDEX, class);
    bool matches = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return matches ? lua_touserdata(L, index) : NULL;
}

uint32_t rmi_lua_check_object(lua_State *L, rmi_lua_manager *manager, int index, const rmi_lua_class *class)
{
    const rmi_lua_object *object = rmi_lua_to_object(L, index, class);
    if (!object)
        return (uint32_t)luaL_error(L, "expected a %s, not a %s", class->name, luaL_typename(L, index));
    if (object->manager != manager)
        luaL_error(L, "the %s is another manager's", class->name);
    return object->bits;
}

int rmi_lua_equal(lua_State *L, rmi_lua_object *self)
{
    bool same_class =
        lua_type(L, 2) == LUA_TUSERDATA && lua_getmetatable(L, 1) && lua_getmetatable(L, 2) && lua_rawequal(L, -1, -2);
    const rmi_lua_object *other = same_class ? lua_touserdata(L, 2) : NULL;
    lua_pushboolean(L, other && other->manager == self->manager && other->bits == self->bits && self->bits);
    return 1;
}

static void spell_code(rm_result result, char code[CODE_SIZE])
{
    const char *name = rm_result_name(result) + strlen(result > RM_PENDING ? "RM_ERR_" : "RM_");
    size_t length = 0;
    for (; name[length] && length < CODE_SIZE - 1; length++)
        code[length] = (char)(name[length] == '_' ? '_' : name[length] - 'A' + 'a');
    code[length] = '\0';
}

void rmi_lua_push_code(lua_State *L, rm_result result)
{
    char code[CODE_SIZE];
    spell_code(result, code);
    lua_pushstring(L, code);
}

rm_result rmi_lua_to_code(lua_State *L, int index)
{
    for (int result = RM_PENDING; lua_type(L, index) == LUA_TSTRING && result <= RM_ERR_DEVICE_LOST; result++) {
        char code[CODE_SIZE];
        spell_code((rm_result)result, code);
        if (strcmp(code, lua_tostring(L, index)) == 0)
            return (rm_result)result;
    }
    return RM_OK;
}

static int push_failure(lua_State *L, rm_result result)
{
    luaL_checkstack(L, 3, NULL);
    lua_pushnil(L);
    lua_pushstring(L, rm_last_message());
    rmi_lua_push_code(L, result);
    return 3;
}

int rmi_lua_failure(lua_State *L)
{
    rm_result result = rm_last_result();
    if (result != RM_ERR_ARGUMENT && result != RM_ERR_WRONG_THREAD)
        return push_failure(L, result);
    lua_pushstring(L, rm_last_message());
    return lua_error(L);
}

int rmi_lua_load_failure(lua_State *L)
{
    return push_failure(L, rm_last_result());
}

int rmi_lua_outcome(lua_State *L, rm_result result)
{
    if (result != RM_OK)
        return rmi_lua_failure(L);
    lua_pushboolean(L, true);
    return 1;
}

int rmi_lua_wait_outcome(lua_State *L, rm_result result)
{
    return result == RM_ERR_ARGUMENT ? rmi_lua_load_failure(L) : rmi_lua_outcome(L, result);
}

int rmi_lua_object_or_failure(lua_State *L, rmi_lua_manager *manager, const rmi_lua_class *class, uint32_t bits)
{
    if (!bits)
        return rmi_lua_failure(L);
    rmi_lua_push_object(L, manager, class, bits);
    return 1;
}

void rmi_lua_set_string(lua_State *L, const char *key, const char *value)
{
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

void rmi_lua_set_integer(lua_State *L, const char *key, lua_Integer value)
{
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

void rmi_lua_set_flag(lua_State *L, const char *key, bool value)
{
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}
