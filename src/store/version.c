/* The life and death of versions, and their parts. */
#include "store/graph.h"

#include <string.h>

static void raise_peak(rm_stats *stats)
{
    if (stats->bytes > stats->peak_bytes)
        stats->peak_bytes = stats->bytes;
}

static void set_bytes(rmi_store *store, rmi_version *version, size_t bytes)
{
    RMI_COUNT(store, version->type, bytes, bytes - version->bytes);
    version->bytes = bytes;
    raise_peak(&version->type->stats);
    raise_peak(&store->stats);
}

void rmi_version_count(rmi_store *store, rmi_version *version)
{
    set_bytes(store, version,
              version->loaded.block_bytes + version->loaded.extra_bytes + version->final.block_bytes +
                  version->final.extra_bytes + version->kept.bytes.size);
}

void rmi_version_requeue(rmi_store *store, rmi_version *version)
{
    uint32_t lane = RMI_ANY_LANE;
    if (version->finalized.next)
        lane = version->type->desc.queue.bits;
    else if (version->loaded.unloader.main_thread)
        lane = RMI_MAIN_LANE;
    else
        store->newly_dead++;
    rmi_list_append(&store->dead[lane], &version->link);
}

/* One that dies goes to the worklist. One that lives on may now be held only by a ring. */
static void lose_user(rmi_store *store, rmi_version *version)
{
    if (--version->users == 0)
        rmi_list_append(&store->worklist, &version->link);
    else if (!version->edges || rmi_version_is_pinned(version))
        return;
    else if (!version->owner)
        rmi_list_append(&store->suspect_versions, &version->link);
    else if ((rmi_resource_state(version->owner) & RMI_WANTED) == RMI_HELD)
        rmi_touch(store, version->owner);
}

void rmi_version_release(rmi_store *store, rmi_version *version)
{
    lose_user(store, version);
    for (rmi_link *link; (link = rmi_list_pop(&store->worklist)) != NULL;) {
        version = RMI_ITEM(link, rmi_version, link);
        set_bytes(store, version, 0);
        store->dying++;
        for (rmi_edge *edge = version->edges; edge; edge = edge->next) {
            rmi_edge_let_go(store, edge);
            if (!edge->version)
                continue;
            edge->version->blockers++;
            edge->version->builders--;
            lose_user(store, edge->version);
        }
        if (!version->blockers)
            rmi_version_requeue(store, version);
    }
}

void rmi_version_disown(rmi_store *store, rmi_version *version)
{
    if (!version)
        return;
    version->owner = NULL;
    rmi_version_release(store, version);
}

void rmi_version_retire(rmi_store *store, rmi_version *version)
{
    if (!version)
        return;
    version->owner = NULL;
    version->retired_at = store->updates;
    rmi_list_append(&store->retired, &version->link);
}

void rmi_versions_expire(rmi_store *store, bool all)
{
    while (!rmi_list_empty(&store->retired)) {
        rmi_version *oldest = RMI_ITEM(store->retired.next, rmi_version, link);
        if (!all && store->updates - oldest->retired_at <= store->retire_updates)
            return;
        rmi_list_pop(&store->retired);
        rmi_version_release(store, oldest);
    }
}

rmi_version *rmi_version_take_dead(rmi_store *store, uint32_t lane, rmi_carrier *carrier)
{
    rmi_link *link = rmi_list_pop(&store->dead[lane]);
    if (link)
        return RMI_ITEM(link, rmi_version, link);
    return lane == RMI_ANY_LANE ? rmi_compact_take_dead(store, carrier) : NULL;
}

void rmi_version_finish(rmi_store *store, rmi_version *version)
{
    store->dying--;
    store->frees += version->was_shown;
    if (version->on_stack)
        return;
    for (rmi_edge *edge = version->edges, *next; edge; edge = next) {
        next = edge->next;
        if (edge->version && --edge->version->blockers == 0 && edge->version->users == 0)
            rmi_version_requeue(store, edge->version);
        RMI_DELETE(&store->allocator, edge);
    }
    rmi_version_clear_parts(store, version);
    RMI_DELETE(&store->allocator, version);
}
