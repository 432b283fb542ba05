/* Pools: memory with a budget of its own, across types, such as the GPU's. Levels of detail keep a pool within its
 * budget even when everything in it is referenced.
 *
 *     rm_pool vram = rm_pool_create(rm, "vram", 512 << 20);
 *     rm_load_charge(load, vram, vertex_bytes);                           // in a mesh's finalize
 *     uint32_t first = rm_load_choose_detail(load, vram, sizes, count);   // in a texture's loader
 *     rm_want_detail(rm, wall, 2, pixels_on_screen);                      // in each frame
 */
#ifndef RESMGR_POOL_H
#define RESMGR_POOL_H

#include <resmgr/resource.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RM_MAX_POOLS 16         /* in one manager */
#define RM_MAX_DETAIL_LEVELS 64 /* of one resource */

/* Zeroed, it is no pool. Pools are numbered from 1, in the order of their creation. */
typedef struct rm_pool {
    uint32_t bits;
} rm_pool;

typedef struct rm_pool_stats {
    size_t bytes, peak_bytes; /* replaced and evicted data counts until it has been freed */
    size_t budget;
    rm_result result; /* RM_OK, or why the call failed and left the figures at 0 */
} rm_pool_stats;

/* Makes a pool, which lasts as long as the manager. A budget of 0 is none. Letter case doesn't count in the name.
 * Fails: RM_ERR_EXISTS if the name is taken, or RM_ERR_LIMIT beyond RM_MAX_POOLS.
 * Thread: any. */
RM_API rm_pool rm_pool_create(rm_manager *rm, const char *name, size_t budget);

/* The pool with a name, and a pool's name, which lives as long as the manager.
 * Fails: RM_ERR_NOT_FOUND; or RM_ERR_ARGUMENT, with NULL, for what is no pool.
 * Thread: any. */
RM_API rm_pool rm_pool_find(rm_manager *rm, const char *name);
RM_API const char *rm_pool_name(rm_manager *rm, rm_pool pool);

/* Sets the budget, which later updates act on. They evict the least recently used of the cached resources that take
 * from the pool or hold some that do, and then lower levels of detail. A budget never fails or delays a first load.
 * Moves leave room for as many last levels as the pool has already, up to a sixteenth of it; more new resources than
 * that at once exceed it until others have shrunk.
 * Fails: RM_ERR_ARGUMENT for what is no pool.
 * Thread: any. */
RM_API rm_result rm_pool_set_budget(rm_manager *rm, rm_pool pool, size_t budget);

/* The pool's figures.
 * Fails: with RM_ERR_ARGUMENT in `result` for what is no pool.
 * Thread: any. */
RM_API rm_pool_stats rm_pool_get_stats(rm_manager *rm, rm_pool pool);

/* Sets what the load's data takes of one pool, until the data is freed. It replaces an earlier charge to that pool, and
 * doesn't count in rm_stats or against the budgets of cache.h.
 * Fails: RM_ERR_ARGUMENT for what is no pool. A loader's load then fails too.
 * Thread: the callback's, until it returns. */
RM_API void rm_load_charge(rm_load *load, rm_pool pool, size_t bytes);

/* rm_load_charge for the data that a resource shows now, such as an adopted render target.
 * Fails: RM_ERR_STALE, RM_ERR_ARGUMENT for what is no pool, or with the resource's status unless it is ready.
 * Thread: any. */
RM_API rm_result rm_charge(rm_manager *rm, rm_handle handle, rm_pool pool, size_t bytes);

/* ---- Levels of detail: 0 is all of the resource, and each further level is smaller ----
 *
 * A move between levels is a reload: the loader runs again, the new data appears on the same handle with
 * RM_EVENT_RELOADED, and hard dependants reload too. If a move fails, the resource keeps what it shows, and isn't moved
 * that way again until its wish changes or it is reloaded. */

/* In a loader: says what each level takes of a pool, in all, and returns the level to load now, which is then charged.
 * A first load gets the last level. A unique copy gets level 0, and never moves. Later calls in the same load return
 * the same.
 * Fails: with the last level, and RM_ERR_ARGUMENT, for what is no pool, a count of 0 or beyond RM_MAX_DETAIL_LEVELS, a
 * level that is larger than the one before it, or in a finalize. A loader's load then fails too.
 * Thread: the callback's, until it returns. */
RM_API uint32_t rm_load_choose_detail(rm_load *load, rm_pool pool, const size_t *bytes, uint32_t count);

/* In the loader and the finalize of a move between levels: the data that is shown now, so that only the levels that it
 * lacks need to be read. Its level is stored, unless `level` is NULL. That data is freed soon after the move, so copy
 * from it.
 * Fails: with NULL in any other load, and if the file has changed meanwhile. It sets no error.
 * Thread: the callback's, until it returns. */
RM_API const void *rm_load_previous(rm_load *load, uint32_t *level);

/* Says which level the game wants, until it says otherwise. A level beyond the last means the last. Where the pool is
 * short, the least important resources give way first, and equally important ones alike. Repeating a wish takes no
 * lock, so it can be said for every resource in every frame. A resource with no levels ignores it.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_want_detail(rm_manager *rm, rm_handle handle, uint32_t level, int importance);

/* The level that rm_get shows; 0 for a resource that has no levels, or isn't ready.
 * Fails: RM_ERR_STALE, with 0.
 * Thread: any. */
RM_API uint32_t rm_detail(rm_manager *rm, rm_handle handle);

#ifdef __cplusplus
}
#endif
#endif
