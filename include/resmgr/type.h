/* Types and their loaders. A new type is one function and two calls:
 *
 *     rm_type level = rm_register_type(rm, &(rm_type_desc){.name = "level"});
 *     rm_register_loader(rm, &(rm_loader_desc){.type = level, .extensions = "lvl", .load = load_level});
 *
 * Each function of the two descs is a load callback: inside one, a blocking acquire, a wait, rm_work and every main
 * call fail with RM_ERR_WRONG_THREAD, even for a resident resource. load.h has what they can do.
 */
#ifndef RESMGR_TYPE_H
#define RESMGR_TYPE_H

#include <resmgr/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RM_MAX_TYPES 256 /* in one manager; they are numbered from 1 */

typedef struct rm_reader rm_reader;
typedef struct rm_writer rm_writer;

typedef struct rm_type_desc {
    const char *name;
    rm_type base; /* rm_get_as accepts the base type too */
    /* Runs on the main thread, or the queue's, after the loader and once the dependencies are ready: the place for a
     * GPU upload. If it sets new data, the loader's data, allocations and kept bytes are freed when it returns RM_OK.
     * RM_PENDING asks for another call: in the next update or pump, or after a pause inside a wait. */
    rm_result (*finalize)(rm_load *load, void *user);
    /* Runs on the same thread, once for each finalize that succeeded. */
    void (*dispose)(void *data, bool device_lost, void *user);
    size_t budget;          /* bytes; soft; 0: none of its own */
    uint32_t keep_ms;       /* 0: the manager's */
    rm_allocator allocator; /* for rm_load_alloc; zeroed: the manager's */
    void *user;
    /* Makes a unique copy of the shared resource's data, as a loader makes data. Without it, the loader runs again. It
     * runs on any thread. If the type has a finalize, it replaces that too: it then runs on the finalize's thread, is
     * given finalized data, and is followed by dispose. */
    rm_result (*clone)(rm_load *load, const void *original, void *user);
    /* Writes the data of a unique or adopted resource into a saved bank, on the thread of rm_bank_save. */
    rm_result (*save)(rm_writer *writer, const void *data, void *user);
    /* Makes the data again from what save wrote, as a loader does. Any thread. For a unique resource, finalize
     * follows. */
    rm_result (*restore)(rm_load *load, rm_reader *reader, void *user);
    rm_allocator unique_allocator; /* for rm_load_alloc in unique copies; zeroed: allocator */
    rm_queue queue;                /* whose thread runs finalize and dispose; zeroed: main */
} rm_type_desc;

/* Adds a type, which lasts as long as the manager. So must what desc->user and its allocators point to. Letter case
 * doesn't count in its name.
 * Fails: RM_ERR_EXISTS if the name is taken, or RM_ERR_LIMIT beyond RM_MAX_TYPES.
 * Thread: any. */
RM_API rm_type rm_register_type(rm_manager *rm, const rm_type_desc *desc);

/* The type with a name.
 * Fails: RM_ERR_NOT_FOUND.
 * Thread: any. */
RM_API rm_type rm_find_type(rm_manager *rm, const char *name);

/* A type's name, which lives as long as the manager. Types count up from 1, so this can list them.
 * Fails: RM_ERR_ARGUMENT for a number that is no type.
 * Thread: any. */
RM_API const char *rm_type_name(rm_manager *rm, rm_type type);

/* The base that a type was registered with, or 0 if it has none.
 * Fails: like rm_type_name.
 * Thread: any. */
RM_API rm_type rm_type_base(rm_manager *rm, rm_type type);

/* Registers every built-in type that this build has, such as "text" and "image", for rm_find_type to find. It links
 * all their decoders, so a game that needs only some calls rm_register_image and its kin instead.
 * Fails: RM_ERR_EXISTS if the host has a type with one of their names, or RM_ERR_LIMIT beyond RM_MAX_TYPES.
 * Thread: any. */
RM_API rm_result rm_register_builtin_types(rm_manager *rm);

/* Sets what rm_get returns for this type while a resource loads, and after it failed. Either may be NULL. The caller
 * owns both, and keeps them valid for as long as they can be shown.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_set_placeholders(rm_manager *rm, rm_type type, const void *loading, const void *failed);

/* A loader is chosen by the request's mimetype, else by probe, else by the longest extension ("aamap.xml" over "xml"),
 * else it is one with neither a probe nor extensions. Among equals the latest registered wins. A request's subsystem
 * leaves only that subsystem's loaders. A cooked file goes to a loader that names its format, whatever its extension.
 * A loader that fails doesn't fall through to another. */
typedef struct rm_loader_desc {
    rm_type type; /* RM_ANY_TYPE: for every type, on files that none of the type's own loaders claims */
    const char *mimetype;
    const char *subsystem;                    /* tells two loaders of one (type, mimetype) apart */
    const char *extensions;                   /* "jpg;jpeg", any letter case */
    bool (*probe)(rm_bytes head, void *user); /* head is the file's first 4 KiB, or all of a shorter one */
    /* Any thread. RM_PENDING asks to be called again once the dependencies declared so far have settled; with no new
     * dependency or pending side file, that is RM_ERR_ARGUMENT. Data, allocations and dependencies persist across
     * the calls, while the parked load holds no open file and no bytes in flight. If a hard dependency fails, the load
     * fails with RM_ERR_DEPENDENCY without another call. */
    rm_result (*load)(rm_load *load, void *user);
    /* Optional; frees what rm_load_alloc didn't allocate. Once for data that load set, however the load ends. Any
     * thread, unless main_thread is set. */
    void (*unload)(void *data, void *user);
    bool main_thread; /* for script loaders: probe, load and unload run on main */
    void *user;
    bool stream;        /* the file is not read beforehand, and has no size limit: load uses rm_load_stream */
    const char *cooked; /* a cooked format that it reads, under any file name; see rm_load_cooked */
    /* It makes the data from the name, the params and dependencies, as for a pipeline or a glyph atlas, and no file is
     * looked for. So it is chosen before any probe is asked: by mimetype, by extension or, if it has none, for every
     * name whose extension no other loader claims. */
    bool no_file;
    /* For globs and rm_type_for_name: its extensions count only where no loader without this flag claims them. */
    bool yields_extensions;
} rm_loader_desc;

/* Adds a loader, for loads that start from now on. type and load are required. Whatever desc->user points to must
 * outlive the loader, and the data that it makes.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_register_loader(rm_manager *rm, const rm_loader_desc *desc);

/* Takes away every loader that was registered with this user pointer, and returns how many. A load that would call one
 * of them again fails with RM_ERR_NO_LOADER. Data that they made stays, and still gets its unload.
 * Fails: RM_ERR_ARGUMENT if user is NULL, since that would take the library's own loaders too.
 * Thread: main. */
RM_API size_t rm_unregister_loaders(rm_manager *rm, const void *user);

/* The one type with a loader that claims a file name's extension. What macOS and Windows add to folders and archives,
 * such as "._a.png", has none.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_AMBIGUOUS where two types do, or like rm_hash_name.
 * Thread: any. */
RM_API rm_type rm_type_for_name(rm_manager *rm, const char *name);

#ifdef __cplusplus
}
#endif
#endif
