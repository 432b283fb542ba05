/* Scanning the cached resources that have dependencies, for those that hold a given type.
 *
 * The judgement of each is bounded, and where it can't tell it says yes: that costs a cache miss, whereas a wrong no
 * would leave the budget broken. */
#include "store/cached_holders.h"
#include "store/lru.h"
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
        if (!rmi_links_of(holder)->holds)
            return false;
        edge = RMI_ITEM(rmi_links_of(holder)->holders.next, rmi_edge, link);
    }
    return false;
}

static bool is_surely_in_use(rmi_resource *resource)
{
    const rmi_link *holders = &rmi_links_of(resource)->holders;
    /* The latest holders are the likeliest to be in use still. */
    const rmi_link *link = holders->previous;
    for (int tried = 0; tried < HOLDERS_TRIED && link != holders; tried++, link = link->previous) {
        if (leads_to_a_user(RMI_ITEM(link, rmi_edge, link)))
            return true;
    }
    return rmi_resource_references(resource) > 0;
}

static bool holds_unused(rmi_store *store, rmi_resource *holder, const rmi_type *type, size_t *budget)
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
        found = rmi_resource_type(store, walk.visits[at].resource) == type;
        rmi_walk_follow(&walk, at);
    }
    rmi_walk_end(&walk);
    return found || walk.cut_short;
}

/* What was in use at the last look may not be any more, so the scan starts over now and then. The more it has passed,
 * the longer it waits, which keeps the cost for each update constant. */
static void restart_when_due(rmi_store *store, rmi_type *type)
{
    if (store->updates - type->holder_scan.started_at <= type->holder_scan.passed_count / RESCANS_AN_UPDATE)
        return;
    type->holder_scan.passed = NULL;
    type->holder_scan.passed_count = 0;
    type->holder_scan.started_at = store->updates;
}

rmi_resource *rmi_cached_holder_of(rmi_store *store, rmi_type *type, const rmi_resource *rival, size_t *budget)
{
    restart_when_due(store, type);
    rmi_link *holders = &store->cache.holders;
    for (rmi_link *link = (type->holder_scan.passed ? type->holder_scan.passed : holders)->next; link != holders;
         link = link->next) {
        rmi_resource_links *links = RMI_ITEM(link, rmi_resource_links, cached_holder);
        rmi_resource *holder = links->resource;
        if (rmi_is_young(store, holder) || (rival && !rmi_is_older(store, holder, rival)) || !rmi_spend(store, budget))
            return NULL;
        if (holder->record->lru != RMI_LRU_SPARED && rmi_resource_type(store, holder) != type &&
            holds_unused(store, holder, type, budget))
            return holder;
        type->holder_scan.passed = link;
        type->holder_scan.passed_count++;
        links->ends_holder_scan = true;
    }
    return NULL;
}
