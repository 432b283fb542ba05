/* Files by name for scripts: reading and writing them whole, and streams as Lua objects. */
#include "bindings/lua/lua_binding.h"

/* The name in an argument, or NULL with the last error set if the script may not write there. */
static const char *name_to_write(lua_State *L, const rmi_lua_object *self, int index)
{
    const char *name = rmi_lua_string(L, index, "the name");
    return rmi_lua_may_write(self->manager, name) ? name : NULL;
}

static rm_bytes contents_at(lua_State *L, int index)
{
    rm_bytes contents;
    rmi_lua_expect(L, index, "the contents", LUA_TSTRING);
    contents.data = lua_tolstring(L, index, &contents.size);
    return contents;
}

/* ---- Streams. An object's bits are 1 + its index in manager->streams, or 0 once it is closed. ---- */

static rm_stream *stream_of(lua_State *L, const rmi_lua_object *self)
{
    if (!self->bits)
        luaL_error(L, "the stream is closed");
    return self->manager->streams[self->bits - 1];
}

static rm_stream *take_stream(rmi_lua_object *self)
{
    rm_stream *stream = self->bits && self->manager->rm ? self->manager->streams[self->bits - 1] : NULL;
    if (stream)
        self->manager->streams[self->bits - 1] = NULL;
    self->bits = 0;
    return stream;
}

/* Without a count, it reads the rest. At the end it gives "". */
static int read_stream(lua_State *L, rmi_lua_object *self)
{
    uint64_t left = rm_stream_size(stream_of(L, self)) - rm_stream_tell(stream_of(L, self));
    uint64_t wanted = lua_isnil(L, 2) ? left : rmi_lua_size(L, 2, "the count");
    if (wanted > left)
        wanted = left;
    if (wanted > rm_get_limits(self->manager->rm).file_bytes || wanted != (size_t)wanted) {
        rm_fail(RM_ERR_LIMIT, "that is more than rm_limits.file_bytes; read it in pieces");
        return rmi_lua_failure(L);
    }
    luaL_Buffer buffer;
    char *bytes = luaL_buffinitsize(L, &buffer, (size_t)wanted); /* which may run a __gc that closes the stream */
    size_t got;
    if (rm_stream_read(stream_of(L, self), bytes, (size_t)wanted, &got) != RM_OK)
        return rmi_lua_failure(L);
    luaL_pushresultsize(&buffer, got);
    return 1;
}

static int write_stream(lua_State *L, rmi_lua_object *self)
{
    rm_bytes contents = contents_at(L, 2);
    return rmi_lua_outcome(L, rm_stream_write(stream_of(L, self), contents.data, contents.size));
}

static int seek(lua_State *L, rmi_lua_object *self)
{
    lua_Integer offset = rmi_lua_integer(L, 2, "the offset", 0, LUA_MAXINTEGER);
    return rmi_lua_outcome(L, rm_stream_seek(stream_of(L, self), (uint64_t)offset));
}

static int tell(lua_State *L, rmi_lua_object *self)
{
    lua_pushinteger(L, (lua_Integer)rm_stream_tell(stream_of(L, self)));
    return 1;
}

static int size(lua_State *L, rmi_lua_object *self)
{
    lua_pushinteger(L, (lua_Integer)rm_stream_size(stream_of(L, self)));
    return 1;
}

static int flush(lua_State *L, rmi_lua_object *self)
{
    return rmi_lua_outcome(L, rm_stream_flush(stream_of(L, self)));
}

static int close_stream(lua_State *L, rmi_lua_object *self)
{
    stream_of(L, self);
    return rmi_lua_outcome(L, rm_stream_close(take_stream(self)));
}

static int discard(lua_State *L, rmi_lua_object *self)
{
    (void)L;
    rm_stream_discard(take_stream(self));
    return 0;
}

/* Leaving the scope commits, unless an error is on its way out. Nobody sees a __close's result, so it raises. */
static int leave_scope(lua_State *L, rmi_lua_object *self)
{
    if (!lua_isnil(L, 2))
        return discard(L, self);
    return rm_stream_close(take_stream(self)) == RM_OK ? 0 : luaL_error(L, "%s", rm_last_message());
}

static int collect_stream(lua_State *L)
{
    return discard(L, lua_touserdata(L, 1));
}

static const rmi_lua_method stream_methods[] = {
    {"read", read_stream},
    {"write", write_stream},
    {"seek", seek},
    {"tell", tell},
    {"size", size},
    {"flush", flush},
    {"close", close_stream},
    {"discard", discard, .works_when_closed = true},
    {"__close", leave_scope, .works_when_closed = true},
    {NULL},
};

static const rmi_lua_class stream_class = {"stream", {stream_methods}, collect_stream};

/* ---- The manager's methods ---- */

/* Returns 1 + a free index, or 0. */
static uint32_t find_free_slot(const rmi_lua_manager *manager)
{
    for (uint32_t i = 0; i < RMI_LUA_MAX_STREAMS; i++) {
        if (!manager->streams[i])
            return i + 1;
    }
    return 0;
}

static int open_stream(lua_State *L, rmi_lua_object *self)
{
    static const char *const modes[] = {"r", "w", "a", NULL};
    rmi_lua_manager *manager = self->manager;
    int mode = lua_isnil(L, 3) ? 0 : rmi_lua_choice(L, 3, "the mode", modes);
    const char *name = mode == 0 ? rmi_lua_string(L, 2, "the name") : name_to_write(L, self, 2);
    if (!name)
        return rmi_lua_failure(L);
    rmi_lua_object *object = rmi_lua_push_object(L, manager, &stream_class, 0);
    if (!find_free_slot(manager))
        lua_gc(L, LUA_GCCOLLECT); /* which closes the streams that the script has dropped */
    rm_stream *stream = mode == 0 ? rm_stream_open(manager->rm, name)
                                  : rm_stream_create(manager->rm, name, mode == 1 ? RM_WRITE_REPLACE : RM_WRITE_APPEND);
    if (!stream)
        return rmi_lua_failure(L);
    object->bits = find_free_slot(manager);
    if (!object->bits) {
        rm_stream_discard(stream);
        rm_fail(RM_ERR_LIMIT, "a script may have %d streams open; close some", RMI_LUA_MAX_STREAMS);
        return rmi_lua_failure(L);
    }
    manager->streams[object->bits - 1] = stream;
    return 1;
}

/* Through a stream object, so that an error from Lua on the way leaks nothing. */
static int read_file(lua_State *L, rmi_lua_object *self)
{
    lua_settop(L, 2);
    lua_pushnil(L);
    int results = open_stream(L, self);
    if (results != 1)
        return results;
    rmi_lua_object *stream = lua_touserdata(L, -1);
    lua_pushnil(L);
    lua_replace(L, 2); /* no count */
    results = read_stream(L, stream);
    discard(L, stream);
    return results;
}

static int write_file(lua_State *L, rmi_lua_object *self)
{
    rm_bytes contents = contents_at(L, 3);
    const char *name = name_to_write(L, self, 2);
    return rmi_lua_outcome(L, name ? rm_write_file(self->manager->rm, name, contents.data, contents.size)
                                   : rm_last_result());
}

static int rename_file(lua_State *L, rmi_lua_object *self)
{
    const char *from = name_to_write(L, self, 2), *to = from ? name_to_write(L, self, 3) : NULL;
    return rmi_lua_outcome(L, to ? rm_rename_file(self->manager->rm, from, to) : rm_last_result());
}

static int remove_file(lua_State *L, rmi_lua_object *self)
{
    const char *name = name_to_write(L, self, 2);
    return rmi_lua_outcome(L, name ? rm_remove_file(self->manager->rm, name) : rm_last_result());
}

static int make_folder(lua_State *L, rmi_lua_object *self)
{
    const char *name = name_to_write(L, self, 2);
    return rmi_lua_outcome(L, name ? rm_make_folder(self->manager->rm, name) : rm_last_result());
}

const rmi_lua_method rmi_lua_file_methods[] = {
    {"open", open_stream},
    {"read_file", read_file},
    {"write_file", write_file},
    {"rename_file", rename_file},
    {"remove_file", remove_file},
    {"make_folder", make_folder},
    {NULL},
};
