/* The manager: making one, running it once a frame, and its threads.
 *
 *     rm_manager *rm = rm_create(&(rm_config){.workers = RM_WORKERS_AUTO});
 *     while (playing)
 *         rm_update(rm, 2000);
 *     rm_destroy(rm);
 */
#ifndef RESMGR_MANAGER_H
#define RESMGR_MANAGER_H

#include <resmgr/handle.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RM_KEEP_NONE (UINT32_MAX - 1) /* for keep_ms: evict as soon as retire_updates allows */
#define RM_WORKERS_AUTO UINT32_MAX    /* cores - 1, at least 1 */

typedef enum rm_log_level { RM_LOG_DEBUG = 1, RM_LOG_INFO, RM_LOG_WARNING, RM_LOG_ERROR } rm_log_level;
typedef enum rm_event_kind {
    RM_EVENT_READY = 1,
    RM_EVENT_FAILED,
    RM_EVENT_RELOADED,
    RM_EVENT_EVICTED,
    RM_EVENT_FILE_CHANGED /* a name that rm_stream_open has open leads to other contents now; no handle and no type */
} rm_event_kind;

/* One for each outcome and none for a cache hit, in order for each resource. The handle is borrowed, and is stale if
 * the resource has gone since. The name is valid during the callback. */
typedef struct rm_event {
    rm_event_kind kind;
    rm_handle handle;
    rm_type type;
    const char *name;
    rm_result result;
} rm_event;

/* What is larger fails with RM_ERR_LIMIT, before any large allocation. */
typedef struct rm_limits {
    uint64_t file_bytes;      /* one file loaded whole; 0: 2 GiB */
    uint64_t xml_bytes;       /* one XML file; 0: 64 MiB */
    uint32_t xml_depth;       /* its nesting; 0: 256 */
    uint32_t image_side;      /* its width and its height; 0: only image_pixels bounds them */
    uint32_t archive_entries; /* 0: 4,000,000 */
    /* The next two refuse nothing: the rest waits in the queue, and one read is always admitted. A load that outranks
     * one of those under way may take an eighth more, so that it doesn't wait behind a huge read. */
    uint32_t open_files;    /* files that loads have open at once; 0: 32 */
    size_t bytes_in_flight; /* bytes read but not yet decoded; 0: 256 MiB */
    uint64_t image_pixels;  /* an image's width x height; 0: the square of image_side if that is set, else of 16,384 */
    /* Loaded data that awaits its finalize. While there is more, no further load that will need a finalize starts,
     * unless something waits for it or it outranks that data; such loads have as much again. Loads that have started
     * still finish. 0: as much as bytes_in_flight. */
    size_t bytes_awaiting_finalize;
} rm_limits;

/* The allocator, log, wake and now_us may be called from any thread, and may not call the library. */
typedef struct rm_config {
    /* 0: no threads; loads run inside rm_update, rm_wait and rm_work. Otherwise that many start, and one more for I/O
     * once a mount watches or downloads. */
    uint32_t workers;
    size_t budget;           /* bytes of resource data, all types together; soft; 0: no budget */
    uint32_t keep_ms;        /* how long an unreferenced resource stays cached; 0: 10 s */
    uint32_t retire_updates; /* how many rm_update calls replaced or released data outlives; 0: 2 */
    rm_allocator allocator;
    void (*log)(rm_log_level level, const char *message, void *user); /* NULL: warnings and errors to stderr */
    /* Inside rm_update, with no lock held. It may call anything but rm_update and rm_destroy. */
    void (*on_event)(rm_manager *rm, const rm_event *event, void *user);
    void (*wake)(void *user);       /* a job was queued: a host job system answers with rm_work */
    uint64_t (*now_us)(void *user); /* the clock that ages the cache, e.g. game time; timeouts use real time */
    void *user;
    rm_limits limits;
    rm_log_level log_level;  /* the least level that log is called for; 0: all */
    bool log_blocking_loads; /* warn of each blocking acquire that had to load: a hitch to fix */
} rm_config;

/* Makes a manager, for the caller to give to rm_destroy. The calling thread becomes its main thread.
 * Fails: RM_ERR_UNSUPPORTED if it is asked for workers where there are no threads, or RM_ERR_LIMIT if the system
 * refuses one.
 * Thread: any. */
RM_API rm_manager *rm_create(const rm_config *config);

/* Cancels loads, waits for running callbacks and frees everything, dependants first. Safe at any moment of any load,
 * once none of the host's own threads or queued jobs will call this manager again. Logs the banks, references, streams
 * and pins left behind, and closes them. Returns the number of resources that the caller had not released. NULL is
 * ignored.
 * Fails: on the wrong thread; it then logs that, frees nothing and returns 0.
 * Thread: main, and not inside on_event or a visit. */
RM_API size_t rm_destroy(rm_manager *rm);

/* Makes the calling thread the main thread.
 * Fails: only in the usual ways.
 * Thread: any, but not in a load callback; the old main thread must be in no call that needs main. */
RM_API rm_result rm_set_main_thread(rm_manager *rm);

/* Whether a call for the main thread may be made here: on that thread, and outside load callbacks.
 * Fails: never.
 * Thread: any. */
RM_API bool rm_on_main_thread(rm_manager *rm);

/* Call once a frame: finalizes, swaps in reloads, evicts and sends events. Runs one step if there is one, and more
 * until the time is spent, so it overruns by one step at most; no kind of step starves. With RM_FOREVER it returns once
 * it has no step left. It runs main_thread loaders, and other loads only when workers is 0 and wake is NULL.
 * Fails: only in the usual ways. A load's failure is its handle's.
 * Thread: main, and not inside on_event or a visit. */
RM_API rm_result rm_update(rm_manager *rm, uint32_t time_us);

/* Runs one queued job on the calling thread; false if there was none.
 * Fails: only in the usual ways, with false.
 * Thread: any, but not in a load callback. */
RM_API bool rm_work(rm_manager *rm);

/* The limits in force, with defaults filled in.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_limits rm_get_limits(rm_manager *rm);

/* The manager's allocator, with the default filled in, for sources and loaders that need memory of their own.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_allocator rm_get_allocator(rm_manager *rm);

/* Writes a line to the manager's log, unless its level is below rm_config.log_level.
 * Fails: never.
 * Thread: any. */
RM_API void rm_log(rm_manager *rm, rm_log_level level, const char *format, ...) RM_PRINTF(3, 4);

/* Gives the manager a module's own state, under a key; those that start with "rm." are the library's. cleanup may be
 * NULL. It runs at the end of rm_destroy, after every other callback, the latest attached first, and may not call the
 * manager.
 * Fails: RM_ERR_EXISTS if the key is taken. On any failure the caller keeps the data.
 * Thread: any. */
RM_API rm_result rm_attach(rm_manager *rm, const char *key, void *data, void (*cleanup)(void *data));

/* What was attached under a key. It is still the manager's.
 * Fails: RM_ERR_NOT_FOUND.
 * Thread: any. */
RM_API void *rm_find_attachment(rm_manager *rm, const char *key);

#ifdef __cplusplus
}
#endif
#endif
