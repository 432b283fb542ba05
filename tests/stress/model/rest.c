/* The one file of the model test that looks inside the manager: no public call tells whether a worker is still
 * reloading or unloading, or whether the lock is held. */
#include "manager/manager.h"
#include "model.h"
#include "store/detail.h"

static bool has_work_left(rm_manager *rm)
{
    rmi_manager_lock(rm);
    rmi_store *store = &rm->store;
    bool busy = store->dying || rmi_store_has_touched(store) || store->cycles.evicting ||
                store->cache.counts[RMI_LRU_FRESH] || store->cache.counts[RMI_LRU_FRESH_BRIEF] ||
                store->cache.counts[RMI_LRU_LEFTOVER] || !rmi_list_empty(&store->retired) ||
                !rmi_list_empty(&rm->scheduler.events) || rm->scheduler.io.polling || rm->scheduler.changes.in_progress;
    for (size_t i = 0; i < POOLS; i++) {
        const rmi_pool *pool = store->pools[i];
        busy |= pool->plan.running || pool->to_grow.first || !rmi_list_empty(&pool->to_shrink);
    }
    rmi_resource *resource;
    for (uint32_t cursor = 0; !busy && (resource = rmi_resource_next(store, &cursor)) != NULL;)
        busy = rmi_resource_load(resource) != NULL;
    rmi_manager_unlock(rm);
    return busy;
}

/* A manager with so few names checks them all after each change of the mounts. This makes it use its index instead. */
void treat_as_large(game *g)
{
    rmi_manager_lock(g->rm);
    g->rm->scheduler.changes.few_names = 0;
    g->rm->store.small = 1;
    rmi_manager_unlock(g->rm);
}

bool has_failed_to_move(game *g, rm_handle handle)
{
    rmi_manager_lock(g->rm);
    bool failed = rmi_links_of(rmi_resource_find(&g->rm->store, handle))->detail->failed != RMI_NO_MOVE;
    rmi_manager_unlock(g->rm);
    return failed;
}

void expect_no_lock(game *g)
{
    if (!is_still(g))
        return;
    EXPECT(is_unlocked(&g->rm->store.mutex.native));
}

/* A job system calls rm_work once for each wake and no more, so a wake that is lost leaves the manager restless. */
void answer_wakes(game *g)
{
    for (; g->wakes > 0; g->wakes--)
        rm_work(g->rm);
}

/* It is at rest once it has had nothing to do for so many updates that the cache could evict all that it wants to. */
void bring_to_rest(game *g)
{
    g->resting = true;
    test_wait wait = {0};
    for (uint32_t quiet = 0; quiet <= g->config.retire_updates + 1;) {
        uint64_t evictions = g->evictions;
        answer_wakes(g);
        EXPECT_OK(rm_queue_pump(g->rm, g->queue, RM_FOREVER));
        EXPECT_OK(rm_update(g->rm, RM_FOREVER));
        bool busy = has_unreported_changes(g) || has_work_left(g->rm) || evictions != g->evictions;
        quiet = busy ? 0 : quiet + 1;
        if (busy && !is_still(g))
            keep_waiting(&wait, "the manager to come to rest", __FILE__, __LINE__);
    }
    g->resting = false;
}
