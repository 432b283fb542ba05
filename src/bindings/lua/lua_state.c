/* What a manager object keeps for its Lua state: the values that C refers to, and the references that handles own. */
#include "bindings/lua/lua_binding.h"

#include "base/assert.h"

#include <string.h>

/* ---- Values ---- */

void rmi_lua_push_manager(lua_State *L, rmi_lua_manager *manager)
{
    lua_pushvalue(manager->anchor, 1);
    lua_xmove(manager->anchor, L, 1);
}

static void push_kept_table(lua_State *L, rmi_lua_manager *manager)
{
    luaL_checkstack(L, 5, NULL);
    lua_getiuservalue(manager->anchor, 1, RMI_LUA_KEPT);
    lua_xmove(manager->anchor, L, 1);
}

int rmi_lua_keep(lua_State *L, rmi_lua_manager *manager)
{
    push_kept_table(L, manager);
    lua_insert(L, -2);
    int kept = luaL_ref(L, -2);
    lua_pop(L, 1);
    return kept;
}

void rmi_lua_push_kept(lua_State *L, rmi_lua_manager *manager, int kept)
{
    push_kept_table(L, manager);
    lua_rawgeti(L, -1, kept);
    lua_remove(L, -2);
}

void rmi_lua_drop_kept(lua_State *L, rmi_lua_manager *manager, int kept)
{
    push_kept_table(L, manager);
    luaL_unref(L, -1, kept);
    lua_pop(L, 1);
}

/* ---- References ---- */

static bool grow_references(rmi_lua_manager *manager)
{
    const size_t size = sizeof *manager->references;
    uint32_t capacity = manager->reference_capacity ? manager->reference_capacity * 2 : 16;
    if (capacity > UINT32_MAX / size) {
        rm_fail(RM_ERR_LIMIT, "the script holds too many handles");
        return false;
    }
    rmi_lua_reference *references = rmi_alloc_zeroed(&manager->allocator, 1, capacity * size);
    if (!references)
        return false;
    if (manager->references)
        memcpy(references, manager->references, manager->reference_count * size);
    rmi_free(&manager->allocator, manager->references, manager->reference_capacity * size);
    manager->references = references;
    manager->reference_capacity = capacity;
    return true;
}

bool rmi_lua_reserve_reference(rmi_lua_object *object)
{
    rmi_lua_manager *manager = object->manager;
    if (manager->first_free) {
        object->reference = manager->first_free;
        manager->first_free = manager->references[object->reference - 1].next_free;
    } else if (manager->reference_count < manager->reference_capacity || grow_references(manager)) {
        object->reference = ++manager->reference_count;
    }
    return object->reference != 0;
}

void rmi_lua_give_reference(rmi_lua_object *object, rm_handle handle)
{
    RMI_ASSERT(object->reference > 0 && object->reference <= object->manager->reference_count);
    object->bits = handle.bits;
    object->manager->references[object->reference - 1].handle = handle;
}

void rmi_lua_release_reference(rmi_lua_object *object)
{
    rmi_lua_manager *manager = object->manager;
    if (object->reference && manager->rm) {
        rmi_lua_reference *reference = &manager->references[object->reference - 1];
        rm_release(manager->rm, reference->handle);
        *reference = (rmi_lua_reference){.next_free = manager->first_free};
        manager->first_free = object->reference;
    }
    *object = (rmi_lua_object){.manager = manager};
}

void rmi_lua_release_all(rmi_lua_manager *manager)
{
    for (uint32_t i = 0; manager->rm && i < manager->reference_count; i++) {
        rm_release(manager->rm, manager->references[i].handle);
        manager->references[i].handle = rm_null_handle();
    }
    for (size_t i = 0; manager->rm && i < RMI_LUA_MAX_STREAMS; i++) {
        rm_stream_discard(manager->streams[i]);
        manager->streams[i] = NULL;
    }
}
