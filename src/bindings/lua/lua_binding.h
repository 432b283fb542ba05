/* What the files of the Lua binding share. The sections are in order: each file calls only those above it.
 *
 * Almost any call into Lua may raise an error, which is a longjmp, or run a __gc. Two rules make that safe:
 * - The library enters Lua only under lua_pcall, so no error or yield crosses its frames.
 * - Make the Lua object first. Then acquire the C resource, and store it there before any call that can raise.
 */
#ifndef RMI_BINDINGS_LUA_BINDING_H
#define RMI_BINDINGS_LUA_BINDING_H

#include "base/alloc.h"

#include <resmgr/resmgr.h>

#include <lauxlib.h>
#include <lua.h>

typedef struct rmi_lua_manager rmi_lua_manager;
typedef struct rmi_lua_bridge rmi_lua_bridge;
typedef struct rmi_lua_grant rmi_lua_grant;

/* Every userdata starts with this. Its first user value is the manager's userdata, which keeps `manager` valid. */
typedef struct rmi_lua_object {
    rmi_lua_manager *manager;
    uint32_t bits;      /* of a handle, bank, group or mount; for a load, its serial number */
    uint32_t reference; /* of a handle: 1 + its index in manager->references; 0 if it is borrowed */
    uint32_t revision;  /* of a handle: that of the value cached in its second user value; 0 if there is none */
} rmi_lua_object;

/* A method runs protected, with its object at index 1, and the stack padded with nil to RMI_LUA_ARGUMENTS values. */
#define RMI_LUA_ARGUMENTS 4
typedef struct rmi_lua_method {
    const char *name; /* one that starts with __ is a metamethod */
    int (*run)(lua_State *L, rmi_lua_object *self);
    bool works_when_closed; /* other methods fail as "stale" once the manager is closed */
} rmi_lua_method;

typedef struct rmi_lua_class {
    const char *name;
    const rmi_lua_method *methods[6]; /* lists that each end with a NULL name */
    lua_CFunction collect;            /* __gc, which must neither allocate nor raise */
} rmi_lua_class;

/* ---- lua_state.c: a manager as one Lua state sees it ---- */

#define RMI_LUA_MAX_STREAMS 64

typedef struct rmi_lua_reference {
    rm_handle handle;
    uint32_t next_free; /* 1 + an index, or 0 */
} rmi_lua_reference;

/* A userdata, so Lua frees it. */
struct rmi_lua_manager {
    rmi_lua_object object;
    rm_manager *rm;         /* NULL once closed */
    rmi_lua_bridge *bridge; /* NULL once closed */
    rm_allocator allocator;
    const rmi_lua_class *handle_class; /* for the files above lua_handle.c */
    lua_State *main;                   /* the state's main thread, on which callbacks run */
    /* A Lua thread that never runs, with this userdata on its stack. Callbacks get at the userdata through it, which
     * unlike the registry doesn't keep it from being collected. */
    lua_State *anchor;
    bool owned;            /* a script made the manager, so closing destroys it */
    bool any_path;         /* its scripts may use every path on disk, and write to every name */
    rmi_lua_grant *grants; /* otherwise, the paths and names that they may use */
    bool reading;          /* data is being copied into Lua, so a __gc must not evict it */
    uint32_t depth;        /* of methods and callbacks in progress */
    rm_load *load;         /* the one whose callback is running */
    uint32_t load_serial, loads_begun;
    /* The references that handles own. They are listed here because Lua skips a __gc when it is out of memory, or if
     * the object is made while the state closes. */
    rmi_lua_reference *references;
    uint32_t reference_count, reference_capacity, first_free;
    rm_stream *streams[RMI_LUA_MAX_STREAMS]; /* those that are open, for the same reason */
};

/* The manager's user values. KEPT is a table, used with luaL_ref, of every Lua value that C refers to. */
enum { RMI_LUA_ANCHOR = 1, RMI_LUA_KEPT, RMI_LUA_LISTENER };

void rmi_lua_push_manager(lua_State *L, rmi_lua_manager *manager);
/* Pops a value into the KEPT table, and returns the key with which to push it again or drop it. */
int rmi_lua_keep(lua_State *L, rmi_lua_manager *manager);
void rmi_lua_push_kept(lua_State *L, rmi_lua_manager *manager, int kept);
void rmi_lua_drop_kept(lua_State *L, rmi_lua_manager *manager, int kept);

/* None of these raises. Reserving gives a handle object room for a reference, or fails with the last error set. */
bool rmi_lua_reserve_reference(rmi_lua_object *object);
void rmi_lua_give_reference(rmi_lua_object *object, rm_handle handle);
void rmi_lua_release_reference(rmi_lua_object *object);
/* Releases every reference, and discards every stream. */
void rmi_lua_release_all(rmi_lua_manager *manager);

/* ---- lua_paths.c: which paths on disk a script may use, and which names it may write to ---- */

typedef enum rmi_lua_use { RMI_LUA_TO_READ, RMI_LUA_TO_WRITE_INSIDE, RMI_LUA_TO_REPLACE } rmi_lua_use;

rm_result rmi_lua_add_grant(rmi_lua_manager *manager, const char *folder, rm_lua_access access);
rm_result rmi_lua_add_name_grant(rmi_lua_manager *manager, const char *name);
void rmi_lua_free_grants(rmi_lua_manager *manager);
/* Every path from a script must pass through here. Returns the path to use instead, which may have been pushed on the
 * stack, or NULL with the last error set. */
const char *rmi_lua_check_path(lua_State *L, rmi_lua_manager *manager, const char *path, rmi_lua_use use);
/* Every name that a script writes to must pass through here. If false, the last error is set. */
bool rmi_lua_may_write(const rmi_lua_manager *manager, const char *name);

/* ---- lua_protect.c: entering Lua from C ---- */

typedef rm_result (*rmi_lua_body)(lua_State *L, void *context);

/* Runs body on an empty stack. A Lua error becomes RM_ERR_NO_MEMORY or RM_ERR_CORRUPT, and the last message. With
 * `keep`, a success leaves the body's top value on the stack. */
rm_result rmi_lua_protect(lua_State *L, rmi_lua_body body, void *context, bool keep);
/* The same for a callback of the library, on the state's main thread. */
rm_result rmi_lua_call(rmi_lua_manager *manager, rmi_lua_body body, void *context);
/* The same for a callback that has no way to fail, so an error is logged. */
void rmi_lua_call_or_log(rmi_lua_manager *manager, const char *what, rmi_lua_body body, void *context);

/* ---- lua_bridge.c: what the C manager points at, which must therefore outlive the Lua state ---- */

/* A box is the data of a resource whose type a script defined. It refers to a kept table, which has the value at
 * `index` and its unload function at RMI_LUA_UNLOAD. */
enum { RMI_LUA_VALUE = 1, RMI_LUA_UNLOAD };
typedef struct rmi_lua_box {
    rmi_lua_bridge *bridge;
    int kept, index;
    struct rmi_lua_box *next_deferred;
} rmi_lua_box;

enum { RMI_LUA_FINALIZE = 1, RMI_LUA_DISPOSE, RMI_LUA_LOADING, RMI_LUA_FAILED }; /* in a type's kept table */
typedef struct rmi_lua_script_type {
    rmi_lua_bridge *bridge; /* of the state that defined it last */
    rm_type base;
    bool finalizes;
    bool inherited; /* an earlier state defined it too */
    int kept;
    rmi_lua_box loading, failed; /* its placeholders */
} rmi_lua_script_type;

enum { RMI_LUA_LOAD = 1, RMI_LUA_LOADER_UNLOAD, RMI_LUA_PROBE }; /* in a loader's kept table */
typedef struct rmi_lua_loader {
    rmi_lua_bridge *bridge;
    int kept; /* LUA_NOREF once it is unregistered */
    bool reads_manifest;
    struct rmi_lua_loader *next;
} rmi_lua_loader;

/* These tie a manager object to a C manager, and untie it. Neither raises. */
rm_result rmi_lua_connect(rmi_lua_manager *manager, rm_manager *rm);
void rmi_lua_disconnect(rmi_lua_manager *manager);
/* A C manager has one bridge for each state that it was ever given to. */
rmi_lua_bridge *rmi_lua_first_bridge(rm_manager *rm);
rmi_lua_bridge *rmi_lua_next_bridge(rmi_lua_bridge *bridge);
/* NULL once that state's manager object has been closed. */
rmi_lua_manager *rmi_lua_manager_of(rmi_lua_bridge *bridge);
/* The place for a type's record, which holds NULL unless a script defined the type. */
rmi_lua_script_type **rmi_lua_type_slot(rmi_lua_manager *manager, rm_type type);
/* The head of the list of this state's loaders. */
rmi_lua_loader **rmi_lua_loaders(rmi_lua_manager *manager);

/* Pops a table of a value and its unload function, and boxes it. NULL sets the last error. */
rmi_lua_box *rmi_lua_new_box(lua_State *L, rmi_lua_manager *manager);
/* Pushes a box's value. Fails if that belongs to another state. */
rm_result rmi_lua_unbox(lua_State *L, rmi_lua_manager *manager, const rmi_lua_box *box);
/* The library may unload a box on any thread, where Lua can't run. So the first only queues the box, and the second, on
 * the main thread, calls the unload functions and frees the boxes. Neither raises. */
void rmi_lua_defer_free(void *box, void *user);
void rmi_lua_free_deferred(rmi_lua_manager *manager);

/* ---- lua_object.c: userdata, the calling of their methods, and what those return ---- */

void rmi_lua_set_class(lua_State *L, const rmi_lua_class *class);
rmi_lua_object *rmi_lua_push_object(lua_State *L, rmi_lua_manager *manager, const rmi_lua_class *class, uint32_t bits);
/* NULL if the value is not of this class. It needs two free stack slots, and doesn't raise. */
rmi_lua_object *rmi_lua_to_object(lua_State *L, int index, const rmi_lua_class *class);
/* Returns an argument's bits. Raises unless it is an object of this class and this manager. */
uint32_t rmi_lua_check_object(lua_State *L, rmi_lua_manager *manager, int index, const rmi_lua_class *class);
int rmi_lua_equal(lua_State *L, rmi_lua_object *self);

/* What a method returns. A failure is nil, the last message and its code, except that misuse is raised. */
int rmi_lua_failure(lua_State *L);
int rmi_lua_outcome(lua_State *L, rm_result result);
int rmi_lua_object_or_failure(lua_State *L, rmi_lua_manager *manager, const rmi_lua_class *class, uint32_t bits);
/* These pass on a load's failure and never raise: if a load fails with RM_ERR_ARGUMENT, the caller is not at fault. */
int rmi_lua_load_failure(lua_State *L);
int rmi_lua_wait_outcome(lua_State *L, rm_result result);
/* A code is a result's name in lower case, such as "not_found". Any other value converts to RM_OK. */
void rmi_lua_push_code(lua_State *L, rm_result result);
rm_result rmi_lua_to_code(lua_State *L, int index);
/* These set a field of the table on top of the stack. */
void rmi_lua_set_string(lua_State *L, const char *key, const char *value);
void rmi_lua_set_integer(lua_State *L, const char *key, lua_Integer value);
void rmi_lua_set_flag(lua_State *L, const char *key, bool value);

/* ---- lua_arguments.c. For a wrong value, each raises an error that names `what`, or the key. ---- */

void rmi_lua_expect(lua_State *L, int index, const char *what, int kind);
const char *rmi_lua_string(lua_State *L, int index, const char *what);
lua_Integer rmi_lua_integer(lua_State *L, int index, const char *what, lua_Integer least, lua_Integer most);
rm_pool rmi_lua_pool(lua_State *L, rmi_lua_manager *manager, int index);
size_t rmi_lua_size(lua_State *L, int index, const char *what);
int rmi_lua_priority(lua_State *L, int index);
/* nil and math.huge are RM_FOREVER. */
uint32_t rmi_lua_time(lua_State *L, int index, const char *what);
/* The index of a word in a list that ends with NULL. */
int rmi_lua_choice(lua_State *L, int index, const char *what, const char *const *words);
/* A type by its name. The second gives RM_ANY_TYPE for nil. */
rm_type rmi_lua_type(lua_State *L, rmi_lua_manager *manager, int index);
rm_type rmi_lua_type_or_any(lua_State *L, rmi_lua_manager *manager, int index);

/* Options are nil, or a table with no keys but those in a list such as "at, priority". */
void rmi_lua_check_options(lua_State *L, int options, const char *keys);
/* Each of these pushes the option and leaves it there, so that a string stays valid. A missing one gives zero. */
bool rmi_lua_option(lua_State *L, int options, const char *key);
const char *rmi_lua_string_option(lua_State *L, int options, const char *key);
size_t rmi_lua_size_option(lua_State *L, int options, const char *key);
bool rmi_lua_flag_option(lua_State *L, int options, const char *key);
bool rmi_lua_function_option(lua_State *L, int options, const char *key);
uint32_t rmi_lua_keep_ms_option(lua_State *L, int options);

/* Reads the arguments (type, name, options). The caller checks the options' keys. */
#define RMI_LUA_REQUEST_KEYS "params, mimetype, subsystem, part, priority, placeholder, unique"
rm_request rmi_lua_request(lua_State *L, rmi_lua_manager *manager);

/* ---- lua_xml.c and lua_values.c: data as Lua values, and back ---- */

void rmi_lua_push_xml(lua_State *L, const rm_xml *root);
void rmi_lua_push_manifest(lua_State *L, rmi_lua_manager *manager, const rm_manifest *manifest);
/* Pushes the data of any type, or fails. */
rm_result rmi_lua_push_data(lua_State *L, rmi_lua_manager *manager, rm_type type, const void *data);

/* Raises unless a script can make data of this type. Returns true for a script's own type, whose data is a box, and
 * false for a built-in one, whose data is built from a draft. */
bool rmi_lua_check_can_make(lua_State *L, rmi_lua_manager *manager, rm_type type);

/* A Lua value that has been checked for a built-in type, but not yet copied. Making one may raise; building from it
 * does not, so memory is allocated in between. */
typedef struct rmi_lua_draft {
    int form;
    rm_image image;
    rm_sound sound;
    rm_bytes body; /* points into a string on the stack */
    size_t size;   /* of the memory, aligned to 16, that rmi_lua_build needs */
} rmi_lua_draft;

rmi_lua_draft rmi_lua_draft_of(lua_State *L, rmi_lua_manager *manager, rm_type type, int index);
void rmi_lua_build(const rmi_lua_draft *draft, void *memory);

/* ---- lua_handle.c, lua_load.c, lua_types.c, lua_bank.c, lua_mount.c and lua_files.c: classes and methods ----
 */

extern const rmi_lua_class rmi_lua_handle_class;
extern const rmi_lua_method rmi_lua_resource_methods[], rmi_lua_type_methods[], rmi_lua_bank_methods[],
    rmi_lua_mount_methods[], rmi_lua_file_methods[];

/* Pushes a null handle with room for a reference, for rmi_lua_give_reference to fill. NULL sets the last error. */
rmi_lua_object *rmi_lua_new_handle(lua_State *L, rmi_lua_manager *manager);
/* The library's callbacks for a script's loader and finalize. */
rm_result rmi_lua_run_loader(rm_load *load, void *loader);
rm_result rmi_lua_run_finalize(rm_load *load, void *type);

/* ---- lua_manager.c and lua_host.c ---- */

/* Pushes a manager object that is not connected yet. */
rmi_lua_manager *rmi_lua_new_manager(lua_State *L);
/* Takes all that is the script's out of the C manager, and destroys that if the script owns it. It doesn't raise. */
void rmi_lua_close(rmi_lua_manager *manager);

/* What goes into the managers that scripts create. */
typedef struct rmi_lua_setup {
    rm_result (*register_types)(rm_manager *rm);
} rmi_lua_setup;

/* rm_lua_open with another setup, which must be static. */
int rmi_lua_open(lua_State *L, const rmi_lua_setup *setup);

#endif
