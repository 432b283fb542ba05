/* The cache policy: how long unreferenced resources stay, and how much memory they may take.
 *
 *     rm_set_budget(rm, texture, 256 << 20);
 *     rm_trim(rm, 64 << 20); // on a low-memory warning
 *
 * Only unreferenced resources are evicted; a cycle that nothing else holds counts as unreferenced. rm_update leaves
 * each alone for retire_updates calls, since the GPU may still be using it. Eviction happens on the main thread, unless
 * the manager is full: then the acquire that needs a handle evicts the least recently used, without asking the hook.
 */
#ifndef RESMGR_CACHE_H
#define RESMGR_CACHE_H

#include <resmgr/manager.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Sets a type's budget in bytes, or with RM_ANY_TYPE the manager's. 0 is none. The next rm_update acts on it. A
 * budget never fails or delays a load, and evicts no more than it must, least recently used first. A type's budget
 * also evicts the cached resources of other types that hold its own, such as the materials of textures.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_set_budget(rm_manager *rm, rm_type type, size_t bytes);

/* Sets how long a type's unreferenced resources stay, or with RM_ANY_TYPE the manager's default: milliseconds,
 * RM_KEEP_NONE, RM_FOREVER, or 0 for the default.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_set_keep_ms(rm_manager *rm, rm_type type, uint32_t keep_ms);

/* rm_set_keep_ms for one resource, until it is evicted; 0 is its type's. It takes no reference.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_keep_for(rm_manager *rm, rm_handle handle, uint32_t keep_ms);

/* Evicts everything that is unreferenced, and whatever only that held, and returns how many resources went. It doesn't
 * wait for retire_updates or ask the hook. Unloads may finish on a worker. Data that a reload has just replaced still
 * gets its retire_updates, and holds its dependencies until then.
 * Fails: only in the usual ways, with 0 and an error in the log.
 * Thread: main. */
RM_API size_t rm_collect(rm_manager *rm);

/* Evicts unreferenced resources, least recently used first, until that many bytes are freed or none is left, and
 * returns the bytes freed. Like rm_collect, it doesn't wait for retire_updates.
 * Fails: only in the usual ways, with 0 and an error in the log.
 * Thread: main. */
RM_API size_t rm_trim(rm_manager *rm, size_t bytes);

typedef enum rm_evict_reason { RM_EVICT_AGE = 1, RM_EVICT_BUDGET, RM_EVICT_TRIM, RM_EVICT_NO_MEMORY } rm_evict_reason;

/* A resource that is about to be evicted. */
typedef struct rm_eviction {
    rm_handle handle;
    rm_type type;
    const char *name; /* valid during the hook */
    size_t bytes;
    uint32_t idle_ms; /* how long it has been unreferenced */
    bool veto;        /* set it to keep the resource, which then counts as just released */
} rm_eviction;

/* Gets the next few candidates, least recently used first, and may veto and reorder them. They are then evicted in
 * that order, until enough is freed. It runs on the main thread, and may call what a loader may. */
typedef void (*rm_eviction_hook)(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user);

/* Sets the hook, in place of any earlier one; NULL clears it. Whatever user points to must last until then.
 * Fails: only in the usual ways.
 * Thread: main. */
RM_API rm_result rm_set_eviction_hook(rm_manager *rm, rm_eviction_hook hook, void *user);

typedef struct rm_stats {
    size_t resident, referenced, pending, failed; /* resources: ready; referenced or held; loading; failed */
    size_t bytes, peak_bytes;                     /* of data, replaced and pinned data included */
    uint64_t loads, reloads, evictions;           /* first loads and reloads that ended, and ready resources evicted */
    rm_result result;                             /* RM_OK, or why the call failed and left the figures at 0 */
} rm_stats;

/* The figures of one type, or with RM_ANY_TYPE of all. A cycle of thousands that has just been released may count as
 * referenced for a few more updates.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_stats rm_get_stats(rm_manager *rm, rm_type type);

#ifdef __cplusplus
}
#endif
#endif
