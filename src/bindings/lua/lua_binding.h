/* What the files of the Lua binding share.
 *
 * Almost any call into Lua may raise an error, which is a longjmp, or run a __gc. Two rules make that safe:
 * - The library enters Lua only under lua_pcall, so no error and no yield crosses its frames.
 * - Lua's side of a thing is made first, and C's is given an owner before the next call that can raise.
 */
#ifndef RMI_BINDINGS_LUA_BINDING_H
#define RMI_BINDINGS_LUA_BINDING_H

#include <resmgr/resmgr.h>

#include <lauxlib.h>
#include <lua.h>

typedef struct rmi_lua_manager rmi_lua_manager;
typedef struct rmi_lua_bridge rmi_lua_bridge;
typedef struct rmi_lua_grant rmi_lua_grant;

/* ---- Objects: lua_object.c ---- */

/* Every userdata starts with this. Its first user value is the manager's userdata, which keeps `manager` valid. */
typedef struct rmi_lua_object {
    rmi_lua_manager *manager;
    uint32_t bits;      /* of a handle, bank, group or mount; the serial number of a load */
    uint32_t reference; /* of a handle: its place among the manager's references, from 1; 0 if it is borrowed */
    uint32_t revision;  /* of a handle: that of the value in its second user value; 0 if there is none */
} rmi_lua_object;

/* It runs protected, with the object at index 1 and its arguments padded with nil up to RMI_LUA_ARGUMENTS. */
#define RMI_LUA_ARGUMENTS 4
typedef struct rmi_lua_method {
    const char *name;
    int (*run)(lua_State *L, rmi_lua_object *self);
    bool outlives; /* it runs when the manager is closed too; the others then fail as "stale" */
} rmi_lua_method;

typedef struct rmi_lua_class {
    const char *name;
    const rmi_lua_method *methods[5]; /* lists that end with a NULL name; one that starts with __ is a metamethod */
    lua_CFunction collect;            /* __gc, which must neither allocate nor raise */
} rmi_lua_class;

extern const rmi_lua_class rmi_lua_manager_class, rmi_lua_handle_class, rmi_lua_load_class;
extern const rmi_lua_method rmi_lua_resource_methods[], rmi_lua_type_methods[], rmi_lua_bank_methods[],
    rmi_lua_mount_methods[]; /* the manager's, by topic */

void rmi_lua_set_class(lua_State *L, const rmi_lua_class *class);
rmi_lua_object *rmi_lua_push_object(lua_State *L, rmi_lua_manager *manager, const rmi_lua_class *class, uint32_t bits);
/* NULL if the value is of no such class. It needs two free slots of the stack, and doesn't raise. */
rmi_lua_object *rmi_lua_to_object(lua_State *L, int index, const rmi_lua_class *class);
/* The bits of an argument that must be an object of this class and manager. */
uint32_t rmi_lua_check_object(lua_State *L, rmi_lua_manager *manager, int index, const rmi_lua_class *class);
int rmi_lua_equal(lua_State *L, rmi_lua_object *self);

/* What a method returns. A failure is nil, the last message and its code; but misuse is raised. */
int rmi_lua_failure(lua_State *L);
int rmi_lua_outcome(lua_State *L, rm_result result);
int rmi_lua_object_or_failure(lua_State *L, rmi_lua_manager *manager, const rmi_lua_class *class, uint32_t bits);
/* These pass on how a load failed, which is no misuse by the caller, whatever its result. */
int rmi_lua_load_failure(lua_State *L);
int rmi_lua_wait_outcome(lua_State *L, rm_result result);
/* Codes are results in lower case, such as "not_found". Anything else gives RM_OK. */
void rmi_lua_push_code(lua_State *L, rm_result result);
rm_result rmi_lua_to_code(lua_State *L, int index);
/* These set a field of the table on top. */
void rmi_lua_set_string(lua_State *L, const char *key, const char *value);
void rmi_lua_set_integer(lua_State *L, const char *key, lua_Integer value);
void rmi_lua_set_flag(lua_State *L, const char *key, bool value);

/* ---- Arguments: lua_arguments.c. Each raises an error that names `what`, or the key. ---- */

void rmi_lua_expect(lua_State *L, int index, const char *what, int kind);
const char *rmi_lua_string(lua_State *L, int index, const char *what);
lua_Integer rmi_lua_integer(lua_State *L, int index, const char *what, lua_Integer least, lua_Integer most);
size_t rmi_lua_size(lua_State *L, int index, const char *what);
int rmi_lua_priority(lua_State *L, int index);
/* nil and math.huge are RM_FOREVER. */
uint32_t rmi_lua_time(lua_State *L, int index, const char *what);
/* The place of a word in a list that ends with NULL. */
int rmi_lua_choice(lua_State *L, int index, const char *what, const char *const *words);
/* A type by its name; the second gives RM_ANY_TYPE for nil. */
rm_type rmi_lua_type(lua_State *L, rmi_lua_manager *manager, int index);
rm_type rmi_lua_type_or_any(lua_State *L, rmi_lua_manager *manager, int index);

/* Options are nil, or a table with no other keys than these: "at, priority". */
void rmi_lua_check_options(lua_State *L, int options, const char *keys);
/* Each pushes the option and leaves it there, so that strings stay valid. One that is missing gives zero. */
bool rmi_lua_option(lua_State *L, int options, const char *key);
const char *rmi_lua_string_option(lua_State *L, int options, const char *key);
size_t rmi_lua_size_option(lua_State *L, int options, const char *key);
bool rmi_lua_flag_option(lua_State *L, int options, const char *key);
bool rmi_lua_function_option(lua_State *L, int options, const char *key);
uint32_t rmi_lua_keep_option(lua_State *L, int options);

/* The arguments of a method that takes a type, a name and options. The caller checks the options' keys. */
#define RMI_LUA_REQUEST_KEYS "params, mimetype, subsystem, part, priority, placeholder, unique"
rm_request rmi_lua_request(lua_State *L, rmi_lua_manager *manager);

/* ---- The manager as one state sees it: lua_manager.c ---- */

typedef struct rmi_lua_reference {
    rm_handle handle;
    uint32_t next_free;
} rmi_lua_reference;

/* A userdata, which Lua frees. */
struct rmi_lua_manager {
    rmi_lua_object object;
    rm_manager *rm;         /* NULL once closed */
    rmi_lua_bridge *bridge; /* NULL once closed */
    rm_allocator allocator;
    lua_State *main;  /* the state's main thread, on which callbacks run */
    lua_State *shelf; /* a thread that never runs. It holds this userdata for callbacks, without keeping it alive */
    bool owned;       /* a script made the manager, and closing destroys it */
    bool any_path;    /* its scripts may use every path on disk */
    rmi_lua_grant *grants; /* otherwise, the folders that they may use */
    bool reading;          /* data is being copied into Lua, so a __gc must not evict it */
    uint32_t depth;        /* methods and callbacks in progress */
    rm_load *load;         /* the one whose callback is running */
    uint32_t load_serial, loads_begun;
    /* What the handles own. It is kept here, since Lua skips a __gc when it is closing or out of memory. */
    rmi_lua_reference *references;
    uint32_t reference_count, reference_capacity, first_free;
};

/* Its user values. KEPT is the table, for luaL_ref, of all that C refers to. */
enum { RMI_LUA_SHELF = 1, RMI_LUA_KEPT, RMI_LUA_LISTENER };

/* Pushes a manager that is still closed. */
rmi_lua_manager *rmi_lua_new_manager(lua_State *L);
void rmi_lua_push_manager(lua_State *L, rmi_lua_manager *manager);
/* Takes all that is the script's out of the manager, and destroys that if the script owns it. It doesn't raise. */
void rmi_lua_close(rmi_lua_manager *manager);
/* Pops a value and keeps it; pushes it again; lets it go. */
int rmi_lua_keep(lua_State *L, rmi_lua_manager *manager);
void rmi_lua_push_kept(lua_State *L, rmi_lua_manager *manager, int kept);
void rmi_lua_drop_kept(lua_State *L, rmi_lua_manager *manager, int kept);

/* ---- Paths on disk: lua_paths.c ---- */

rm_result rmi_lua_add_grant(rmi_lua_manager *manager, const char *folder, rm_lua_access access);
void rmi_lua_free_grants(rmi_lua_manager *manager);
/* The path to use for an argument that names one; it may be pushed on the stack. NULL, with the last error set, if the
 * script may not use it. Every path from a script must pass through here. */
const char *rmi_lua_path(lua_State *L, rmi_lua_manager *manager, int index, rm_lua_access access);

/* ---- Handles: lua_handle.c ---- */

/* Pushes a null handle with room for a reference, which rmi_lua_give_reference then fills without raising. NULL sets
 * the last error. */
rmi_lua_object *rmi_lua_new_handle(lua_State *L, rmi_lua_manager *manager);
void rmi_lua_give_reference(rmi_lua_object *object, rm_handle handle);
void rmi_lua_release_all(rmi_lua_manager *manager);

/* ---- What must outlive the state: lua_bridge.c. All of it lives as long as the C manager. ---- */

/* The data of a resource of a script's type. The value is kept[index], and kept[RMI_LUA_UNLOAD] its unload. */
enum { RMI_LUA_VALUE = 1, RMI_LUA_UNLOAD };
typedef struct rmi_lua_box {
    rmi_lua_bridge *bridge;
    int kept, index;
    struct rmi_lua_box *next_dead;
} rmi_lua_box;

typedef struct rmi_lua_script_type {
    rmi_lua_bridge *bridge; /* of the state that defined it last */
    rm_type base;
    bool finalizes;
    bool inherited; /* an earlier state defined it too */
    int kept;       /* its hooks and placeholders */
    rmi_lua_box loading, failed;
} rmi_lua_script_type;

typedef struct rmi_lua_loader {
    rmi_lua_bridge *bridge;
    int kept; /* its functions; LUA_NOREF once it is unregistered */
    bool reads_manifest;
    struct rmi_lua_loader *earlier;
} rmi_lua_loader;

/* Opens a manager that rmi_lua_new_manager made, or closes it again. Neither raises. */
rm_result rmi_lua_connect(rmi_lua_manager *manager, rm_manager *rm);
void rmi_lua_disconnect(rmi_lua_manager *manager);
/* The bridges of a C manager, and the manager at the other end of one, or NULL if that has been closed. */
rmi_lua_bridge *rmi_lua_first_bridge(rm_manager *rm);
rmi_lua_bridge *rmi_lua_next_bridge(rmi_lua_bridge *bridge);
rmi_lua_manager *rmi_lua_manager_of(rmi_lua_bridge *bridge);
/* Where the record of a type belongs, which is NULL unless a script defined it; and the head of the loaders. */
rmi_lua_script_type **rmi_lua_type_slot(rmi_lua_manager *manager, rm_type type);
rmi_lua_loader **rmi_lua_loaders(rmi_lua_manager *manager);

/* Zeroed memory from the C manager's allocator; NULL sets the last error. */
void *rmi_lua_alloc(const rm_allocator *allocator, size_t size);
void rmi_lua_free(const rm_allocator *allocator, void *block, size_t size);

/* Pops a table of a value and its unload, and boxes it. NULL sets the last error. */
rmi_lua_box *rmi_lua_new_box(lua_State *L, rmi_lua_manager *manager);
/* Pushes a box's value, or fails if it is another state's. */
rm_result rmi_lua_unbox(lua_State *L, rmi_lua_manager *manager, const rmi_lua_box *box);
/* A box's unload, for any thread. It leaves the rest to rmi_lua_sweep, which is for main, and doesn't raise. */
void rmi_lua_bury(void *box, void *user);
void rmi_lua_sweep(rmi_lua_manager *manager);

/* ---- Entering Lua from C: lua_protect.c ---- */

typedef rm_result (*rmi_lua_body)(lua_State *L, void *context);

/* Runs body on an empty stack. An error becomes RM_ERR_NO_MEMORY or RM_ERR_CORRUPT, and the last message. With `keep`,
 * a success leaves the body's top value on the stack. */
rm_result rmi_lua_protect(lua_State *L, rmi_lua_body body, void *context, bool keep);
/* The same for a callback of the library. */
rm_result rmi_lua_call(rmi_lua_manager *manager, rmi_lua_body body, void *context);
/* For one that has no way to fail: the error is logged. */
void rmi_lua_call_or_log(rmi_lua_manager *manager, const char *what, rmi_lua_body body, void *context);

/* ---- Types and loads: lua_types.c and lua_load.c ---- */

enum { RMI_LUA_LOAD = 1, RMI_LUA_LOADER_UNLOAD, RMI_LUA_PROBE };                 /* in a loader's kept table */
enum { RMI_LUA_FINALIZE = 1, RMI_LUA_DISPOSE, RMI_LUA_LOADING, RMI_LUA_FAILED }; /* in a type's */

/* Whether the type's data are Lua values. Raises unless the script can make its data, one way or the other. */
bool rmi_lua_check_makes(lua_State *L, rmi_lua_manager *manager, rm_type type);
rm_result rmi_lua_run_loader(rm_load *load, void *loader);
rm_result rmi_lua_run_finalize(rm_load *load, void *type);

/* ---- Data as values: lua_values.c and lua_xml.c ---- */

/* A ready-made type's data, described but not yet copied: body points into a string on the stack. */
typedef struct rmi_lua_draft {
    int form;
    rm_image image;
    rm_sound sound;
    rm_bytes body;
    size_t size; /* of the memory, aligned to 16, that rmi_lua_build needs */
} rmi_lua_draft;

/* Pushes data of any type, or fails. */
rm_result rmi_lua_push_data(lua_State *L, rmi_lua_manager *manager, rm_type type, const void *data);
bool rmi_lua_can_draft(rmi_lua_manager *manager, rm_type type);
rmi_lua_draft rmi_lua_draft_of(lua_State *L, rmi_lua_manager *manager, rm_type type, int index);
void rmi_lua_build(const rmi_lua_draft *draft, void *memory);

void rmi_lua_push_xml(lua_State *L, const rm_xml *root);
void rmi_lua_push_manifest(lua_State *L, rmi_lua_manager *manager, const rm_manifest *manifest);

#endif
