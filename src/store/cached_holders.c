/* Scanning the cached resources that have dependencies or charges, for those that take from a budget.
 *
 * The judgement of each is bounded, and where it can't tell it says yes: that costs a cache miss, whereas a wrong no
 * would leave the budget broken. */
#include "store/cached_holders.h"
#include "store/lru.h"
#include "store/pool.h"
#include "store/walk.h"

#define EDGES_BELOW 96  /* followed down from one cached resource */
#define HOLDERS_TRIED 8 /* of each resource that those lead to */
#define LEVELS_ABOVE 8  /* climbed from each of those holders */
#define RESCANS_AN_UPDATE 32

/* Whether the host or a group is found by going up from an edge, always through the first holder. */
static bool leads_to_a_user(const rmi_edge *edge)
{
    for (int level = 0; level < LEVELS_ABOVE; level++) {
        rmi_resource *holder = rmi_edge_holder(edge);
        if (!holder)
            return edge->kind == RMI_EDGE_GROUP;
        if (rmi_resource_references(holder))
            return true;
        if (!rmi_holds_on(holder))
            return false;
        edge = RMI_ITEM(rmi_holders_of(holder)->next, rmi_edge, link);
    }
    return false;
}

static bool is_surely_in_use(rmi_resource *resource)
{
    const rmi_link *holders = rmi_holders_of(resource);
    /* The latest holders are the likeliest to be in use still. */
    const rmi_link *link = holders->previous;
    for (int tried = 0; tried < HOLDERS_TRIED && link != holders; tried++, link = link->previous) {
        if (leads_to_a_user(RMI_ITEM(link, rmi_edge, link)))
            return true;
    }
    return rmi_resource_references(resource) > 0;
}

/* The budget that is exceeded: one of the two is set. */
typedef struct goal {
    const rmi_type *type;
    const rmi_pool *pool;
} goal;

static bool counts_against(rmi_store *store, rmi_resource *resource, goal g)
{
    return g.type ? rmi_resource_type(store, resource) == g.type : rmi_charge_of(rmi_current_of(resource), g.pool) > 0;
}

static bool holds_unused(rmi_store *store, rmi_resource *holder, goal g, size_t *budget)
{
    rmi_walk walk;
    rmi_walk_begin(&walk, store, RMI_WALK_DOWN, EDGES_BELOW);
    rmi_walk_add(&walk, holder);
    rmi_walk_follow(&walk, 0);
    bool found = false;
    for (size_t at = 1; at < walk.count && !found; at++) {
        rmi_spend(store, budget);
        if (is_surely_in_use(walk.visits[at].resource))
            continue;
        found = counts_against(store, walk.visits[at].resource, g);
        rmi_walk_follow(&walk, at);
    }
    rmi_walk_end(&walk);
    return found || walk.cut_short;
}

/* What was in use at the last look may not be any more, so the scan starts over now and then. The more it has passed,
 * the longer it waits, which keeps the cost for each update constant. */
static void restart_when_due(rmi_store *store, rmi_holder_scan *scan)
{
    if (store->updates - scan->started_at <= scan->passed_count / RESCANS_AN_UPDATE)
        return;
    scan->passed = NULL;
    scan->passed_count = 0;
    scan->started_at = store->updates;
}

static rmi_resource *scan_on(rmi_store *store, rmi_holder_scan *scan, goal g, const rmi_resource *rival, size_t *budget)
{
    restart_when_due(store, scan);
    rmi_link *holders = &store->cache.holders;
    for (rmi_link *link = (scan->passed ? scan->passed : holders)->next; link != holders; link = link->next) {
        rmi_version *version = RMI_ITEM(link, rmi_version, link);
        rmi_resource *holder = version->owner;
        if (rmi_is_young(store, holder) || (rival && !rmi_is_older(store, holder, rival)) || !rmi_spend(store, budget))
            return NULL;
        /* A type's own cached resources are found on its LRU lists. */
        if (rmi_record_of(holder)->lru != RMI_LRU_SPARED &&
            (counts_against(store, holder, g) ? !g.type : holds_unused(store, holder, g, budget)))
            return holder;
        scan->passed = link;
        scan->passed_count++;
        version->ends_holder_scan = true;
    }
    return NULL;
}

rmi_resource *rmi_cached_holder_of(rmi_store *store, rmi_type *type, const rmi_resource *rival, size_t *budget)
{
    return scan_on(store, &type->holder_scan, (goal){.type = type}, rival, budget);
}

rmi_resource *rmi_cached_user_of(rmi_store *store, rmi_pool *pool, size_t *budget)
{
    return scan_on(store, &pool->holder_scan, (goal){.pool = pool}, NULL, budget);
}
