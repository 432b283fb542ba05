/* What a loader, finalize, clone or restore callback can do with the load that it is given.
 *
 *     static rm_result load_material(rm_load *load, void *user)
 *     {
 *         material *m = rm_load_alloc(load, sizeof *m);
 *         if (!m)
 *             return RM_ERR_NO_MEMORY;
 *         m->albedo = rm_load_depend(load, *(rm_type *)user, "./albedo.png");
 *         rm_load_set_data(load, m, 0);
 *         return RM_OK;
 *     }
 *
 * The rm_load is the library's. It, and the strings that these calls give, are valid until the callback returns.
 */
#ifndef RESMGR_LOAD_H
#define RESMGR_LOAD_H

#include <resmgr/resource.h>
#include <resmgr/type.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The load's manager, its resource's name as rm_name gives it, and the type that was asked for.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API rm_manager *rm_load_manager(rm_load *load);
RM_API const char *rm_load_name(rm_load *load);
RM_API rm_type rm_load_type(rm_load *load);

/* A param's value: "" for a key without one, and NULL if the request has none. Keys that start with "rm." belong to the
 * library's loaders. A loader ignores keys that it doesn't know.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API const char *rm_load_param(rm_load *load, const char *key);

/* All the request's params, sorted by key, to pass on to a dependency; "" if it has none.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API const char *rm_load_params(rm_load *load);

/* The file: read-only, aligned to 16 from every source, and valid until the callback returns. rm_load_keep_bytes gives
 * the same bytes with no copy, but valid as long as the data, and counted against the budget.
 * Fails: RM_ERR_ARGUMENT outside a loader, since only that has a file; or RM_ERR_IO, RM_ERR_CORRUPT or RM_ERR_LIMIT
 * if it can't be read, and the load then fails too.
 * Thread: the callback's, until it returns. */
RM_API rm_bytes rm_load_bytes(rm_load *load);
RM_API rm_bytes rm_load_keep_bytes(rm_load *load);

/* Whether rm_load_keep_bytes would read and copy nothing, as for a stored entry of a mapped archive. A loader that
 * streams can then point into the file instead.
 * Fails: never.
 * Thread: the callback's, until it returns. */
RM_API bool rm_load_mapped(rm_load *load);

/* The file as a stream, which the library closes when the callback returns.
 * Fails: RM_ERR_ARGUMENT outside a loader.
 * Thread: the callback's, until it returns. */
RM_API rm_stream *rm_load_stream(rm_load *load);

/* The file's path on disk, valid until the callback returns.
 * Fails: RM_ERR_UNSUPPORTED if it has none, as in an archive, or RM_ERR_ARGUMENT outside a loader.
 * Thread: the callback's, until it returns. */
RM_API const char *rm_load_path(rm_load *load);

/* Whether the file is in the cooked format that the loader named, and not its original bytes; and that format's name,
 * else NULL. Such a file is not read beforehand, so that rm_load_stream can decompress straight into the data.
 * Fails: never. Outside a loader they give false and NULL.
 * Thread: the callback's, until it returns. */
RM_API bool rm_load_cooked(rm_load *load);
RM_API const char *rm_load_cooked_format(rm_load *load);

/* The loader that is making the data or, in a finalize, that made it: the manager's copy of its desc, which lives as
 * long as the manager. A finalize can tell by its `load`, `mimetype` or `user` what kind of data it has been given.
 * Fails: never. It is NULL for data from a clone or a restore hook.
 * Thread: the callback's, until it returns. */
RM_API const rm_loader_desc *rm_load_loader(rm_load *load);

/* Whether the file is from a mount with rm_mount_desc.trusted, so that a decoder which is unfit for hostile input may
 * read it. Every kind of mount needs the flag, one from memory too. False for a repository, and outside a loader.
 * Fails: never.
 * Thread: the callback's, until it returns. */
RM_API bool rm_load_trusted(rm_load *load);

/* Memory for the data: aligned to 16, not zeroed, and counted against the budget. The library frees it with the data,
 * or when the load fails.
 * Fails: RM_ERR_NO_MEMORY; return that. If the type has an allocator of its own, the load then starts over once the
 * main thread has evicted something, and fails only when nothing can go.
 * Thread: the callback's, until it returns. */
RM_API void *rm_load_alloc(rm_load *load, size_t size);

/* Working memory: aligned to 16, valid until the callback returns, and reused by later loads.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API void *rm_load_scratch(rm_load *load, size_t size);

/* Sets what rm_get will return, in place of anything that this callback set before. The library owns it from then on.
 * However the load ends, a loader's data goes to its unload. A finalize's goes to dispose, if that finalize succeeds.
 * extra_bytes counts memory that the data holds outside rm_load_alloc, such as on the GPU.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API void rm_load_set_data(rm_load *load, void *data, size_t extra_bytes);

/* The data set so far, or NULL. In a finalize it starts as the loader's.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API void *rm_load_data(rm_load *load);

/* Frees this load's data with another function than its loader's unload. For clone and restore, which have none, and
 * for data that a finalize sets.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API void rm_load_set_unload(rm_load *load, void (*unload)(void *data, void *user), void *user);

/* Declares a hard dependency, and never blocks. The handle is borrowed: the resource holds the reference, and is ready
 * only when the dependency is. Declaring one again is harmless. Here and in rm_load_read, a name that starts with ./ or
 * ../ is relative to the resource's folder.
 * Fails: like rm_acquire, or with RM_ERR_ARGUMENT in a finalize. A loader's load then fails too.
 * Thread: the callback's, until it returns. */
RM_API rm_handle rm_load_depend(rm_load *load, rm_type type, const char *name);

/* A dependency that is declared in several kinds is HARD if one of them is LINK or INPUT, and else the first of them in
 * this list. rm_inspect shows LINK and INPUT as hard. */
typedef enum rm_depend_kind {
    /* Waited for, and its failure is this one's: RM_ERR_CYCLE for everything on a cycle, else RM_ERR_DEPENDENCY. When
     * it reloads, so does the holder. */
    RM_DEPEND_HARD = 0,
    /* The same, but the load goes on if it fails, and doesn't wait for it if it closes a cycle. */
    RM_DEPEND_OPTIONAL,
    /* Loaded and held, but not waited for or followed into a reload. It may form cycles. */
    RM_DEPEND_SOFT,
    /* As HARD, but the holder keeps only the handle, and doesn't reload when the dependency does: a model's texture. */
    RM_DEPEND_LINK,
    /* As HARD, but released once the holder is ready, so the holder must keep neither its handle nor its data: the
     * pixels that an atlas is made from. A change to its files still reloads the holder. */
    RM_DEPEND_INPUT
} rm_depend_kind;

/* rm_load_depend for a whole request, and any kind.
 * Fails: like rm_load_depend, but the load goes on if the dependency is optional or soft, unless memory ran out.
 * Thread: the callback's, until it returns. */
RM_API rm_handle rm_load_depend_ex(rm_load *load, const rm_request *request, rm_depend_kind kind);

/* A dependency whose file is these bytes, such as an image inside a model. It goes through its type's loaders and
 * finalize, and belongs to this load: no acquire finds it, and a reload of the holder makes a new one.
 *
 * request->name labels it within the holder, and may have an extension. Its own name is "HOLDER#LABEL". The same
 * request again gives the same handle, and the bytes are then ignored. Of the request, only the type, name, params,
 * mimetype, subsystem and priority count.
 *
 * The bytes are copied, unless they lie in those of rm_load_keep_bytes or in a block from rm_load_alloc, which must
 * then stay unchanged. They live as long as the dependency, so that it can load again after a lost device.
 * Fails: like rm_load_depend_ex, or with RM_ERR_ARGUMENT for a request with a part.
 * Thread: the callback's, until it returns. */
RM_API rm_handle rm_load_depend_bytes(rm_load *load, const rm_request *request, rm_bytes bytes, rm_depend_kind kind);

/* A settled dependency's data. It lives as long as this load's own data, whatever reloads; only rm_device_lost ends it
 * sooner. For a LINK or an INPUT it lives only until this load has ended, its finalize included.
 * Fails: with NULL, and rm_last_result() tells why: RM_PENDING, which a loader can return to be called again; the
 * dependency's own failure; or RM_ERR_ARGUMENT if this load did not declare it.
 * Thread: the callback's, until it returns. */
RM_API const void *rm_load_get(rm_load *load, rm_handle dependency);

/* Makes the resource stand for a hard dependency of its own type: it shows that one's data, and is not finalized.
 * Fails: RM_ERR_ARGUMENT for any other handle, and in a finalize.
 * Thread: the callback's, until it returns. */
RM_API rm_result rm_load_alias(rm_load *load, rm_handle dependency);

/* Offers a part, which a request can then name. Its data belongs to the container, which every part holds, and is not
 * finalized.
 * Fails: RM_ERR_EXISTS if the name is taken for that type, unless the data is the same.
 * Thread: the callback's, until it returns. */
RM_API rm_result rm_load_add_part(rm_load *load, const char *part, rm_type type, void *data);

/* Reads a side file, e.g. a shader include, whose bytes live until the callback returns. The resource reloads when that
 * file changes, or appears.
 * Fails: RM_PENDING if it must be downloaded: return that, and be called again. Else like rm_stream_open, with
 * RM_ERR_LIMIT beyond rm_limits.file_bytes, or with RM_ERR_ARGUMENT in a finalize.
 * Thread: the callback's, until it returns. */
RM_API rm_result rm_load_read(rm_load *load, const char *name, rm_bytes *out);

/* In a finalize: the microseconds that are left of this update's or pump's allowance, so that an upload can stop in
 * time and return RM_PENDING. It may be 0 from the start, so always do one slice. It is RM_FOREVER inside a wait, and
 * on a worker.
 * Fails: only in the usual ways, with 0.
 * Thread: the callback's, until it returns. */
RM_API uint32_t rm_load_time_left(rm_load *load);

/* In a finalize that may return RM_PENDING: what it has made so far, such as a half-filled texture, in place of any
 * earlier state. rm_load_data stays the loader's data meanwhile.
 *
 * Unless the finalize ends in RM_OK, cancel runs exactly once, before the loader's data is freed. It runs on the thread
 * of the type's queue, or in rm_destroy. After a loss of the device it runs before rm_device_lost returns, with
 * device_lost set. A load that starts over begins with no state. cancel may be NULL.
 * Fails: RM_ERR_ARGUMENT outside a finalize. Nothing is kept then.
 * Thread: the callback's, until it returns. */
RM_API void rm_load_set_state(rm_load *load, void *state, void (*cancel)(void *state, bool device_lost, void *user),
                              void *user);

/* That state; NULL in the first call.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API void *rm_load_state(rm_load *load);

/* Whether nobody wants the result any more, so that a long loader can stop. Once this has said true, the result is
 * dropped, and the load starts over if the resource is acquired again.
 * Fails: only in the usual ways.
 * Thread: the callback's, until it returns. */
RM_API bool rm_load_cancelled(rm_load *load);

/* Says why the load fails, and returns result for the callback to return. The library adds the type and name.
 * Fails: never.
 * Thread: the callback's, until it returns. */
RM_API rm_result rm_load_fail(rm_load *load, rm_result result, const char *format, ...) RM_PRINTF(3, 4);

#ifdef __cplusplus
}
#endif
#endif
