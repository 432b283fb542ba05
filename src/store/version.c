/* Counting a version's users, and handing it over to be freed after the last. */
#include "store/version.h"
#include "store/cycle_search.h"
#include "store/detail.h"
#include "store/holds.h"
#include "store/observer.h"
#include "store/parts.h"

static void raise_peak(rm_stats *stats)
{
    if (stats->bytes > stats->peak_bytes)
        stats->peak_bytes = stats->bytes;
}

static void set_bytes(rmi_store *store, rmi_version *version, size_t bytes)
{
    rmi_type *type = rmi_type_at(store, version->type);
    RMI_UNCOUNT(store, type, bytes, version->bytes);
    RMI_COUNT(store, type, bytes, bytes);
    version->bytes = bytes;
    raise_peak(&type->stats);
    raise_peak(&store->stats);
}

void rmi_version_count(rmi_store *store, rmi_version *version)
{
    const rmi_product *product = rmi_product_of(version);
    set_bytes(store, version,
              product->loaded.block_bytes + product->loaded.extra_bytes + product->final.block_bytes +
                  product->final.extra_bytes + product->kept.bytes.size);
}

void rmi_version_requeue(rmi_store *store, rmi_version *version)
{
    RMI_ASSERT(version->users == 0 && version->blockers == 0);
    uint32_t lane = RMI_ANY_LANE;
    if (rmi_version_is_finalized(version))
        lane = rmi_type_at(store, version->type)->desc.queue.bits;
    else if (rmi_unloads_on_main_thread(store, version))
        lane = RMI_MAIN_LANE;
    else
        store->newly_dead++;
    rmi_list_append(&store->dead[lane], &version->link);
}

static void lose_user(rmi_store *store, rmi_version *version)
{
    RMI_ASSERT(version->users > version->builders);
    if (--version->users == 0) {
        set_bytes(store, version, 0);
        rmi_charges_set_state(store, version, RMI_CHARGE_PASSING);
        store->dying++;
        rmi_list_append(&store->unused, &version->link);
        return;
    }
    /* It lives on, but perhaps only through a cycle. */
    if (!version->edges || rmi_version_is_pinned(version))
        return;
    if (version->owner)
        rmi_suspect(store, version->owner);
    else
        rmi_suspect_version(store, version);
}

void rmi_versions_release_unused(rmi_store *store, size_t *budget)
{
    while (!rmi_list_empty(&store->unused) && rmi_spend(store, budget)) {
        rmi_version *version = RMI_ITEM(rmi_list_pop(&store->unused), rmi_version, link);
        for (rmi_edge *edge = version->edges; edge; edge = edge->next) {
            rmi_spend(store, budget);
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

void rmi_version_release(rmi_store *store, rmi_version *version)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    bool has_backlog = !rmi_list_empty(&store->unused);
    lose_user(store, version);
    if (!has_backlog)
        rmi_versions_release_unused(store, &(size_t){RMI_SLICE});
}

void rmi_version_pin(rmi_store *store, rmi_version *version)
{
    RMI_ASSERT(version->owner && rmi_current_of(version->owner) == version && !rmi_is_being_destroyed(version->owner));
    rmi_disturb(store, version->owner);
    version->users++;
}

static void take_from_owner(rmi_store *store, rmi_version *version)
{
    rmi_disturb(store, version->owner);
    rmi_resource_changed(version->owner);
    const rmi_resource_links *links = rmi_links_if_any(version->owner);
    if (links && links->current == version)
        rmi_detail_withdraw(links);
    rmi_leave_cached_holders(store, version);
    version->made_for = rmi_resource_handle(version->owner);
    version->owner = NULL;
}

void rmi_version_disown(rmi_store *store, rmi_version *version)
{
    if (!version)
        return;
    take_from_owner(store, version);
    rmi_charges_set_state(store, version, RMI_CHARGE_LIVE); /* in case it is pinned */
    rmi_version_release(store, version);
}

void rmi_version_retire(rmi_store *store, rmi_version *version)
{
    if (!version)
        return;
    take_from_owner(store, version);
    rmi_charges_set_state(store, version, RMI_CHARGE_PASSING);
    if (version->lost)
        rmi_charges_free(store, version); /* its memory went with the device */
    version->retired_at = store->updates;
    rmi_list_append(&store->retired, &version->link);
}

void rmi_edge_drop_version(rmi_store *store, rmi_edge *edge)
{
    if (!edge->version)
        return;
    if (edge->target)
        rmi_disturb(store, edge->target);
    edge->version->builders--;
    rmi_version_release(store, edge->version);
    edge->version = NULL;
}

void rmi_edge_drop(rmi_store *store, rmi_edge *edge)
{
    rmi_edge_let_go(store, edge);
    rmi_edge_drop_version(store, edge);
}

void rmi_versions_expire(rmi_store *store, bool all, size_t *budget)
{
    while (!rmi_list_empty(&store->retired)) {
        rmi_version *oldest = RMI_ITEM(store->retired.next, rmi_version, link);
        if ((!all && store->updates - oldest->retired_at <= store->retire_updates) || !rmi_spend(store, budget))
            return;
        rmi_list_pop(&store->retired);
        rmi_charges_set_state(store, oldest, RMI_CHARGE_LIVE); /* in case it has other users */
        lose_user(store, oldest);
        rmi_versions_release_unused(store, budget);
    }
}

rmi_version *rmi_version_take_dead(rmi_store *store, uint32_t lane)
{
    rmi_link *link = rmi_list_pop(&store->dead[lane]);
    return link ? RMI_ITEM(link, rmi_version, link) : NULL;
}

/* One that is still on the `unused` list is queued when it leaves that. */
static void unblock(rmi_store *store, rmi_version *version)
{
    if (--version->blockers == 0 && version->users == 0 && !version->link.next)
        rmi_version_requeue(store, version);
}

static void count_free(rmi_store *store, bool was_shown)
{
    RMI_ASSERT(store->dying > 0);
    store->dying--;
    if (was_shown && ++store->frees % RMI_SLICE == 0)
        rmi_merge_freed_blocks(&store->allocator);
}

void rmi_compact_finish(rmi_store *store)
{
    count_free(store, true);
}

void rmi_version_finish(rmi_store *store, rmi_version *version)
{
    RMI_ASSERT(version->users == 0 && !rmi_version_is_finalized(version));
    count_free(store, version->was_shown);
    for (rmi_edge *edge = version->edges, *next; edge; edge = next) {
        next = edge->next;
        RMI_ASSERT(!edge->target);
        if (edge->version)
            unblock(store, edge->version);
        RMI_DELETE(&store->allocator, edge);
    }
    rmi_charges_free(store, version);
    rmi_version_clear_parts(store, version);
    rmi_version_delete(store, version);
}
