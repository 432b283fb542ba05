/* Resources: acquiring them, using them and letting them go.
 *
 *     rm_handle logo = rm_acquire(rm, image, "ui/logo.png");
 *     const rm_image *pixels = rm_get(rm, logo);
 *     rm_release(rm, logo);
 *
 * Acquiring a resident resource, rm_get, rm_retain and rm_release allocate nothing, and take no lock unless they race
 * with a change to the name index. A handle that is null, or whose resource is unreferenced or gone, is RM_ERR_STALE.
 */
#ifndef RESMGR_RESOURCE_H
#define RESMGR_RESOURCE_H

#include <resmgr/handle.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A resource's identity is its type, name, params, mimetype, subsystem and part, as asked for and not as resolved.
 * The order of params doesn't count, and NULL equals empty. */
typedef struct rm_request {
    rm_type type;
    const char *name;
    const char *params; /* "key=value;key=value"; keys that start with "rm." belong to the library's loaders */
    const char *mimetype, *subsystem; /* choose among the loaders: see rm_loader_desc */
    const char *part;                 /* one named part of a container, e.g. a sprite of an atlas */
    int priority;                     /* higher loads first, and equal ones in order; an acquire can only raise it */
    /* A stand-in: a small resource of the same type, which is shown and held until this one is ready, and kept if it
     * fails. If several requests give one, the first wins. */
    rm_handle placeholder;
    bool async; /* return at once, as rm_acquire_async does */
    /* A private, editable copy. It is never cached or shared, and only rm_reload or rm_device_lost reloads it. */
    bool unique;
} rm_request;

/* Takes one reference, for the caller to give to rm_release. It returns when the resource has settled, that is, when it
 * is ready or has failed, and works on the load meanwhile as rm_wait does. A load that fails still gives a handle,
 * which shows the failed placeholder and recovers on reload. A failure is retried by the next acquire only once nothing
 * holds it.
 * Fails: with the null handle, only for misuse, no memory, a bad name (like rm_hash_name), or with RM_ERR_LIMIT if a
 * million resources are in use.
 * Thread: any, but not in a load callback, even for a resident resource. */
RM_API rm_handle rm_acquire(rm_manager *rm, rm_type type, const char *name);

/* rm_acquire that returns at once, while the load goes on in the background.
 * Fails: like rm_acquire.
 * Thread: any. */
RM_API rm_handle rm_acquire_async(rm_manager *rm, rm_type type, const char *name);

/* rm_acquire or rm_acquire_async for a whole request.
 * Fails: like rm_acquire, or with RM_ERR_ARGUMENT for malformed params or a stand-in of another type.
 * Thread: as for rm_acquire, or any with `async`. */
RM_API rm_handle rm_acquire_ex(rm_manager *rm, const rm_request *request);

/* Remembers a name for as long as the manager lives, and returns its id.
 * Fails: like rm_hash_name, or with RM_ERR_EXISTS if another name has the same id.
 * Thread: any. */
RM_API rm_id rm_intern(rm_manager *rm, const char *name);

/* rm_acquire for an interned name, with no text to hash or compare.
 * Fails: like rm_acquire, or with RM_ERR_NOT_FOUND for an id that wasn't interned.
 * Thread: any, but not in a load callback. */
RM_API rm_handle rm_acquire_id(rm_manager *rm, rm_type type, rm_id id);

/* Takes over an object made in code, and gives the caller one reference to it. It is never finalized, disposed of or
 * reloaded. name may be NULL; otherwise acquiring that name gives the object. bytes count against the budget. unload
 * may be NULL, and may run on any thread.
 * Fails: like rm_acquire, or with RM_ERR_EXISTS if the name is in use. On any failure the caller keeps the data.
 * Thread: any. */
RM_API rm_handle rm_adopt(rm_manager *rm, rm_type type, const char *name, void *data, size_t bytes,
                          void (*unload)(void *data, void *user), void *user);

/* Takes one more reference, for the caller to give to rm_release.
 * Fails: RM_ERR_STALE unless the resource is referenced or held.
 * Thread: any. */
RM_API rm_result rm_retain(rm_manager *rm, rm_handle handle);

/* Drops one of the caller's references; it can never drop the hold of a group or of another resource. It may be called
 * in any state, never blocks and never runs a callback. After the last one, a load starts no further step, and ready
 * data ages in the cache from the next rm_update. The null handle is RM_OK.
 * Fails: RM_ERR_STALE if the caller has no reference left.
 * Thread: any. */
RM_API rm_result rm_release(rm_manager *rm, rm_handle handle);

/* The data or, until that is ready, the stand-in's data or the type's placeholder. Takes no lock. The pointer is valid
 * while the reference is held; after a reload, only for retire_updates more calls of rm_update.
 * Fails: with NULL for a handle that is null, stale or unreferenced, and sets no error.
 * Thread: any. */
RM_API const void *rm_get(rm_manager *rm, rm_handle handle);

/* rm_get for a resource that has this type, or one derived from it.
 * Fails: like rm_get, and for any other type.
 * Thread: any. */
RM_API const void *rm_get_as(rm_manager *rm, rm_handle handle, rm_type type);

/* The data of a unique or adopted resource, to change. The pointer is valid as long as that of rm_get.
 * Fails: RM_ERR_ARGUMENT for a shared resource, or with its status unless it is ready.
 * Thread: any; the host must synchronise its own edits and reads. */
RM_API void *rm_edit(rm_manager *rm, rm_handle handle);

/* RM_OK, RM_PENDING, or why its load failed. Takes no lock.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_status(rm_manager *rm, rm_handle handle);

/* Its last failure in words, with the chain down to the cause, or "". A copy, valid until this thread calls rm_message
 * again.
 * Fails: RM_ERR_STALE, with "".
 * Thread: any. */
RM_API const char *rm_message(rm_manager *rm, rm_handle handle);

/* Its name, normalised, in the letter case first asked for. The string lives as long as the reference.
 * Fails: RM_ERR_STALE, with "".
 * Thread: any. */
RM_API const char *rm_name(rm_manager *rm, rm_handle handle);

/* Its type.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_type rm_type_of(rm_manager *rm, rm_handle handle);

/* The caller's references plus the holds of groups, dependants and resources that it stands in for.
 * Fails: RM_ERR_STALE, with 0.
 * Thread: any. */
RM_API uint32_t rm_refcount(rm_manager *rm, rm_handle handle);

/* Waits for a resource to settle. A timeout is in real time; 0 only polls, and RM_FOREVER has no end. Meanwhile it runs
 * the steps of that load and its dependencies, and sends no events. Off the main thread it blocks until main has run
 * any main-thread step, so main must not be waiting for that thread.
 * Fails: with the load's own failure, RM_ERR_TIMEOUT or RM_ERR_STALE.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_wait(rm_manager *rm, rm_handle handle, uint32_t timeout_us);

/* Sets the priority of a load in progress, up or down; a settled resource ignores it. A load runs at the highest of its
 * own and its pending dependants'.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_set_priority(rm_manager *rm, rm_handle handle, int priority);

/* Declares a handle type of its own for one kind of resource, so that passing a sound where a texture is wanted
 * doesn't compile. RM_DECLARE_HANDLE(texture, rm_image) gives the struct `texture`, with the plain handle in its field
 * `handle`, and texture_acquire, texture_acquire_async, texture_get, texture_retain and texture_release. */
#define RM_DECLARE_HANDLE(handle_type, data_type)                                                                      \
    typedef struct handle_type {                                                                                       \
        rm_handle handle;                                                                                              \
    } handle_type;                                                                                                     \
    RMI_HEADER_FUNCTION handle_type handle_type##_acquire(rm_manager *rm, rm_type type, const char *name)              \
    {                                                                                                                  \
        handle_type typed = {rm_acquire(rm, type, name)};                                                              \
        return typed;                                                                                                  \
    }                                                                                                                  \
    RMI_HEADER_FUNCTION handle_type handle_type##_acquire_async(rm_manager *rm, rm_type type, const char *name)        \
    {                                                                                                                  \
        handle_type typed = {rm_acquire_async(rm, type, name)};                                                        \
        return typed;                                                                                                  \
    }                                                                                                                  \
    RMI_HEADER_FUNCTION const data_type *handle_type##_get(rm_manager *rm, handle_type typed)                          \
    {                                                                                                                  \
        return (const data_type *)rm_get(rm, typed.handle);                                                            \
    }                                                                                                                  \
    RMI_HEADER_FUNCTION rm_result handle_type##_retain(rm_manager *rm, handle_type typed)                              \
    {                                                                                                                  \
        return rm_retain(rm, typed.handle);                                                                            \
    }                                                                                                                  \
    RMI_HEADER_FUNCTION rm_result handle_type##_release(rm_manager *rm, handle_type typed)                             \
    {                                                                                                                  \
        return rm_release(rm, typed.handle);                                                                           \
    }                                                                                                                  \
    struct handle_type

/* For the macro above: a host need not use every function that it declares. */
#if defined(__GNUC__)
#define RMI_HEADER_FUNCTION static inline __attribute__((unused))
#else
#define RMI_HEADER_FUNCTION static inline
#endif

#ifdef __cplusplus
}
#endif

#ifdef RM_TRACK_REFERENCES
#include <resmgr/track.h>
#endif
#endif
