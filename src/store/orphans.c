/* Taking an orphaned cycle through its phases. The scheduler runs those that evict it. */
#include "store/orphans.h"

void rmi_cycle_set_phase(rmi_store *store, rmi_cycle *cycle, rmi_cycle_phase phase)
{
    RMI_ASSERT(cycle->phase != RMI_CYCLE_DESTROYING && cycle->phase != RMI_CYCLE_REVIVING);
    cycle->phase = phase;
    rmi_list_splice(&cycle->waiting, &cycle->done);
    if (phase == RMI_CYCLE_CACHING || phase == RMI_CYCLE_REVIVING)
        rmi_list_append(&store->cycles.unfinished, &cycle->link);
    else
        rmi_list_remove(&cycle->link);

    if (phase == RMI_CYCLE_ASKING || phase == RMI_CYCLE_CLOSING || phase == RMI_CYCLE_DESTROYING) {
        RMI_ASSERT(!store->cycles.evicting || store->cycles.evicting == cycle);
        store->cycles.evicting = cycle;
    } else if (store->cycles.evicting == cycle) {
        store->cycles.evicting = NULL;
    }
}

void rmi_cycle_pass(rmi_cycle *cycle, const rmi_resource *member)
{
    RMI_ASSERT(rmi_links_of(member)->cycle == cycle);
    rmi_list_append(&cycle->done, &rmi_links_of(member)->node.link);
}

rmi_resource *rmi_cycle_next(rmi_cycle *cycle)
{
    if (rmi_list_empty(&cycle->waiting))
        return NULL;
    rmi_resource *member = RMI_ITEM(cycle->waiting.next, rmi_resource_links, node.link)->resource;
    rmi_cycle_pass(cycle, member);
    return member;
}

/* Turns a member back into an ordinary held resource. False if it was the last, so that the cycle is freed. */
static bool remove_cycle_member(rmi_store *store, rmi_cycle *cycle, rmi_resource *member)
{
    rmi_resource_links *links = rmi_links_of(member);
    rmi_list_remove(&links->node.link);
    links->cycle = NULL;
    rmi_lru_leave(store, member);
    if (cycle->phase != RMI_CYCLE_DESTROYING) {
        rmi_set_counted(store, member, true);
        if (rmi_resource_status(member) == RM_OK)
            rmi_atomic_fetch_or(&member->slot.state, RMI_OPEN);
    }
    if (--cycle->members > 0)
        return true;
    if (store->cycles.evicting == cycle)
        store->cycles.evicting = NULL;
    rmi_list_remove(&cycle->link);
    RMI_DELETE(&store->allocator, cycle);
    return false;
}

static void revive_members(rmi_store *store, rmi_cycle *cycle, size_t *budget)
{
    while (rmi_spend(store, budget) && remove_cycle_member(store, cycle, rmi_cycle_next(cycle)))
        continue;
}

static void cache_members(rmi_store *store, rmi_cycle *cycle, size_t *budget)
{
    while (!rmi_list_empty(&cycle->waiting) && rmi_spend(store, budget)) {
        rmi_resource *member = rmi_cycle_next(cycle);
        rmi_set_last_use(member, cycle->last_use);
        rmi_set_counted(store, member, false);
        rmi_lru_enter(store, member, cycle->list);
    }
    if (rmi_list_empty(&cycle->waiting))
        rmi_cycle_set_phase(store, cycle, RMI_CYCLE_CACHED);
}

void rmi_cycles_continue(rmi_store *store, size_t *budget)
{
    while (*budget && !rmi_list_empty(&store->cycles.unfinished)) {
        rmi_cycle *cycle = RMI_ITEM(store->cycles.unfinished.next, rmi_cycle, link);
        if (cycle->phase == RMI_CYCLE_CACHING)
            cache_members(store, cycle, budget);
        else
            revive_members(store, cycle, budget);
    }
}

/* The first members are dealt with at once, which for most cycles is all of them. */
static size_t at_once(const rmi_store *store)
{
    return store->small / 8 + 1;
}

static void begin_caching(rmi_store *store, rmi_cycle *cycle, rmi_lru_kind list)
{
    cycle->list = list;
    cycle->overdue = 0;
    rmi_cycle_set_phase(store, cycle, RMI_CYCLE_CACHING);
    cache_members(store, cycle, &(size_t){at_once(store)});
}

void rmi_cycle_cache(rmi_store *store, rmi_cycle *cycle)
{
    RMI_ASSERT(cycle->phase == RMI_CYCLE_FORMING);
    /* If no member was in use lately, it was the eviction of a holder that orphaned them. */
    bool young = rmi_updates_since(store, cycle->last_use) <= store->retire_updates;
    begin_caching(store, cycle, young ? RMI_LRU_FRESH : RMI_LRU_LEFTOVER);
}

void rmi_cycle_spare(rmi_store *store, rmi_cycle *cycle)
{
    cycle->last_use = rmi_use_now(store);
    cycle->last_use.update = (uint16_t)(store->updates + 1);
    begin_caching(store, cycle, RMI_LRU_SPARED);
}

void rmi_cycle_revive(rmi_store *store, rmi_cycle *cycle)
{
    rmi_cycle_set_phase(store, cycle, RMI_CYCLE_REVIVING);
    revive_members(store, cycle, &(size_t){at_once(store)});
}

void rmi_cycle_leave(rmi_store *store, rmi_resource *resource)
{
    rmi_resource_links *links = rmi_links_of(resource);
    if (rmi_cycle_of(resource) && !rmi_is_being_destroyed(resource))
        rmi_cycle_revive(store, links->cycle);
    if (links->cycle)
        remove_cycle_member(store, links->cycle, resource);
}

void rmi_cycle_add(rmi_store *store, rmi_cycle *cycle, rmi_resource *member)
{
    RMI_ASSERT(cycle->phase == RMI_CYCLE_FORMING && !rmi_cycle_of(member));
    rmi_cycle_leave(store, member); /* one that is still being revived */
    rmi_links_of(member)->cycle = cycle;
    rmi_cycle_pass(cycle, member);
    cycle->members++;
    cycle->last_use = rmi_later_use(store, cycle->last_use, rmi_last_use_of(member));
}

rmi_cycle *rmi_cycle_create(rmi_store *store, rmi_resource *first)
{
    rmi_cycle *cycle = RMI_NEW(&store->allocator, rmi_cycle);
    if (!cycle)
        return NULL;
    rmi_list_init(&cycle->waiting);
    rmi_list_init(&cycle->done);
    cycle->last_use = rmi_last_use_of(first);
    rmi_cycle_add(store, cycle, first);
    return cycle;
}
