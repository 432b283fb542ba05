/* What every other header shares: results, errors, ids and the allocator.
 *
 *     if (rm_handle_is_null(rm_acquire(rm, image, "../outside.png")))
 *         printf("%s: %s\n", rm_result_name(rm_last_result()), rm_last_message());
 *
 * Conventions of the whole API:
 * - A zeroed field means the default, and a NULL desc means all defaults. Descs, strings and params are copied.
 * - A "name" is a resource's or a file's in the mounts, and a "path" argument is one on disk. Both are UTF-8.
 * - A call that returns a handle, a type, a pointer, a count or a struct returns zero on failure. Every failing call
 *   sets rm_last_result() and rm_last_message() for the calling thread, unless its comment says that it doesn't.
 * - Any call can fail in "the usual ways", which its comment doesn't repeat: RM_ERR_ARGUMENT for a NULL where something
 *   is needed or a number that is no type, RM_ERR_NO_MEMORY if it allocates, and RM_ERR_WRONG_THREAD.
 * - A "load callback" is any function of an rm_loader_desc or an rm_type_desc, an unload, or the eviction hook. Inside
 *   one, a blocking acquire, a wait, rm_work and every call for the main thread are RM_ERR_WRONG_THREAD.
 * - "Thread: main" means the thread that called rm_create or rm_set_main_thread, outside load callbacks.
 * - A listing calls `visit` on the caller's thread until it returns false, which is no failure. What visit is given is
 *   valid until it returns, and it may call anything but rm_update and rm_destroy.
 * - A call with `out` and `capacity` returns how many there are, and one with `text` and `capacity` the length that the
 *   text needs, like snprintf. The pointer may be NULL if capacity is 0.
 * - What is "borrowed" is not the caller's to release or free.
 * - Fill in structs with designated initialisers, and give a switch a default: both gain members between versions.
 * - Names that start with rmi_ or RMI_ are private.
 */
#ifndef RESMGR_BASICS_H
#define RESMGR_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Marks what a shared library exports. */
#if !defined(RMI_BUILDING_SHARED)
#define RM_API
#elif defined(_WIN32)
#define RM_API __declspec(dllexport)
#else
#define RM_API __attribute__((visibility("default")))
#endif

/* Lets the compiler check the arguments of a printf-like function. */
#if defined(__MINGW32__) && !defined(__clang__)
#define RM_PRINTF(format_at, arguments_at) __attribute__((format(gnu_printf, format_at, arguments_at)))
#elif defined(__GNUC__)
#define RM_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#else
#define RM_PRINTF(format_at, arguments_at)
#endif

typedef struct rm_manager rm_manager;
typedef struct rm_load rm_load; /* one load in progress, as a callback sees it */
typedef struct rm_stream rm_stream;

typedef uint32_t rm_type; /* 0 is no type */
typedef uint64_t rm_id;   /* a name's hash: the same in every run and on every platform; 0 is none */

typedef struct rm_bytes {
    const void *data;
    size_t size;
} rm_bytes;

#define RM_ANY_TYPE UINT32_MAX /* for banks, globs, stats and reloads */
#define RM_FOREVER UINT32_MAX  /* for times only */
#define RM_MAX_NAME 1024       /* bytes in a name, without its NUL */

typedef enum rm_result {
    RM_OK = 0,
    RM_PENDING,          /* not finished yet; no error */
    RM_ERR_ARGUMENT,     /* the call was misused */
    RM_ERR_NAME,         /* a name is empty, climbs above the root, or has a drive letter or a control character */
    RM_ERR_STALE,        /* a handle is null, or no longer stands for anything */
    RM_ERR_NOT_FOUND,    /* nothing has that name */
    RM_ERR_AMBIGUOUS,    /* two things have it */
    RM_ERR_EXISTS,       /* the name is taken */
    RM_ERR_IO,           /* the system refused a read or a write */
    RM_ERR_CORRUPT,      /* a file's content is damaged */
    RM_ERR_NO_LOADER,    /* nothing reads that file as that type */
    RM_ERR_UNSUPPORTED,  /* understood, but beyond this build or version */
    RM_ERR_DEPENDENCY,   /* something that the resource needs has failed */
    RM_ERR_CYCLE,        /* the resource needs itself */
    RM_ERR_NO_MEMORY,    /* an allocator returned NULL */
    RM_ERR_LIMIT,        /* a documented limit was reached */
    RM_ERR_NETWORK,      /* a download failed */
    RM_ERR_CANCELLED,    /* the work was given up */
    RM_ERR_TIMEOUT,      /* a wait ran out of time */
    RM_ERR_WRONG_THREAD, /* the call is not allowed on this thread, or inside this callback */
    RM_ERR_DEVICE_LOST   /* the data died with its device, and has no file to come back from */
} rm_result;

/* The enumerator's name, such as "RM_ERR_NOT_FOUND", as a static string.
 * Fails: never.
 * Thread: any. */
RM_API const char *rm_result_name(rm_result result);

/* Why this thread's last failing call failed. Ask straight after a failure: a call that succeeds may leave any value.
 * Fails: never.
 * Thread: any. */
RM_API rm_result rm_last_result(void);

/* The same in words. The string is the library's, and valid until this thread's next call into it. After a missing
 * file, this is when the "did you mean" is worked out from the mounts, so code that only probes should test the result.
 * Fails: never.
 * Thread: any. */
RM_API const char *rm_last_message(void);

/* Sets this thread's last result and message, and returns result: how a source, a cooker or a hook reports an error.
 * The arguments may include rm_last_message(). A message is cut at 4 KiB.
 * Fails: never.
 * Thread: any. */
RM_API rm_result rm_fail(rm_result result, const char *format, ...) RM_PRINTF(2, 3);

/* The id of a name: XXH3-64 of its canonical form in lower case, so separators and letter case don't matter. The
 * composed and decomposed spellings of an accent have two ids, and both lead to the one resource.
 * Fails: RM_ERR_NAME, or RM_ERR_LIMIT beyond RM_MAX_NAME.
 * Thread: any. */
RM_API rm_id rm_hash_name(const char *name);

/* Writes a name's canonical form to out, which may be the name itself: `\` becomes `/`; `//`, `.` and inner `..`
 * collapse; a leading `/` is dropped; letter case stays.
 * Fails: like rm_hash_name.
 * Thread: any. */
RM_API rm_result rm_normalize_name(const char *name, char out[RM_MAX_NAME + 1]);

/* Zeroed, it is the C library's; otherwise give both functions. They may be called from any thread, and may not call
 * the library. alloc returns NULL when it has no memory; align is a power of two. free is given the size that alloc
 * was. Whatever user points to must outlive all that was allocated. */
typedef struct rm_allocator {
    void *(*alloc)(size_t size, size_t align, void *user);
    void (*free)(void *block, size_t size, void *user);
    void *user;
} rm_allocator;

#ifdef __cplusplus
}
#endif
#endif
