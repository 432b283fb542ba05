/* The entries of a tally. Each observes one resource, and is counted for as long as a member or another entry uses it.
 */
#include "bank/tally.h"

#define DOWNLOAD_SHARE 0.9 /* of a resource that is downloaded; the rest is for loading it */

typedef struct entry {
    rmi_observer observer;
    rmi_link link;
    size_t users;
    rmi_counts counts; /* what it adds to the tally */
    struct entry **dependencies;
    size_t dependency_count;
} entry;

void rmi_counts_add_resource(rmi_counts *counts, rmi_resource *resource)
{
    rm_result status = rmi_resource_status(resource);
    counts->total++;
    counts->ready += status == RM_OK;
    counts->failed += status > RM_PENDING;
    const rmi_version *version = rmi_awaited_version(resource);
    const rmi_product *product = version ? rmi_product_of(version) : NULL;
    if (!product)
        return;
    /* A server need not give a size, and the last report of a download may come before its last bytes. */
    uint64_t size = product->download_size > product->downloaded ? product->download_size : product->downloaded;
    counts->download_size += size;
    counts->downloaded += status == RM_PENDING ? product->downloaded : size;
    if (status == RM_PENDING && product->download_size)
        counts->shares += (uint64_t)(DOWNLOAD_SHARE * RMI_WHOLE_SHARE * (double)product->downloaded / (double)size);
}

static void replace_counts(rmi_tally *tally, entry *e, rmi_counts counts)
{
    tally->counts.total += counts.total - e->counts.total;
    tally->counts.ready += counts.ready - e->counts.ready;
    tally->counts.failed += counts.failed - e->counts.failed;
    tally->counts.downloaded += counts.downloaded - e->counts.downloaded;
    tally->counts.download_size += counts.download_size - e->counts.download_size;
    tally->counts.shares += counts.shares - e->counts.shares;
    e->counts = counts;
}

/* The entry for a resource, with one more user. NULL without memory. */
static entry *use_entry(rmi_store *store, rmi_tally *tally, rmi_resource *resource)
{
    rmi_observer *observer = rmi_observer_find(resource, &tally->changes);
    entry *e = observer ? RMI_ITEM(observer, entry, observer) : RMI_NEW(&store->allocator, entry);
    if (!e)
        return NULL;
    if (!observer) {
        rmi_observer_attach(&e->observer, resource, &tally->changes);
        rmi_list_append(&tally->entries, &e->link);
    }
    e->users++;
    return e;
}

/* An unused entry is freed by the next update, before it adds any. Else, on a cycle among running loads, the entries
 * that it adds could stay ahead of those that it frees for ever. */
static void release_entry(rmi_tally *tally, entry *e)
{
    if (--e->users == 0)
        rmi_list_insert_after(&tally->changes, &e->observer.link);
}

static void release_all(rmi_store *store, rmi_tally *tally, entry **entries, size_t count, size_t capacity)
{
    for (size_t i = 0; i < count; i++)
        release_entry(tally, entries[i]);
    rmi_free(&store->allocator, (void *)entries, capacity * sizeof(entry *));
}

/* A draft may depend on its own resource, until the load fails. */
static bool is_awaited(const entry *e, const rmi_edge *edge)
{
    return rmi_edge_binds(edge) && edge->target != e->observer.resource;
}

/* Makes an entry use those of a version's awaited dependencies, in place of the ones before. False without memory. */
static bool use_dependencies(rmi_store *store, rmi_tally *tally, entry *e, const rmi_version *version)
{
    const rmi_edge *edges = version ? version->edges : NULL;
    size_t count = 0, used = 0;
    for (const rmi_edge *edge = edges; edge; edge = edge->next)
        count += is_awaited(e, edge);
    entry **dependencies = count ? rmi_alloc(&store->allocator, count * sizeof(entry *)) : NULL;
    for (const rmi_edge *edge = edges; edge && dependencies; edge = edge->next) {
        if (!is_awaited(e, edge))
            continue;
        dependencies[used] = use_entry(store, tally, edge->target);
        if (!dependencies[used])
            break;
        used++;
    }
    if (used < count) {
        release_all(store, tally, dependencies, used, count);
        return false;
    }
    release_all(store, tally, e->dependencies, e->dependency_count, e->dependency_count);
    e->dependencies = dependencies;
    e->dependency_count = count;
    return true;
}

static void free_entry(rmi_store *store, entry *e)
{
    rmi_observer_detach(&e->observer);
    rmi_list_remove(&e->link);
    rmi_free(&store->allocator, (void *)e->dependencies, e->dependency_count * sizeof(entry *));
    RMI_DELETE(&store->allocator, e);
}

static bool update_entry(rmi_store *store, rmi_tally *tally, entry *e)
{
    rmi_resource *resource = e->users ? e->observer.resource : NULL;
    if (!use_dependencies(store, tally, e, resource ? rmi_awaited_version(resource) : NULL))
        return false;
    rmi_counts counts = {0};
    if (resource)
        rmi_counts_add_resource(&counts, resource);
    replace_counts(tally, e, counts);
    if (e->users)
        rmi_list_remove(&e->observer.link);
    else
        free_entry(store, e);
    return true;
}

void rmi_tally_init(rmi_tally *tally)
{
    rmi_list_init(&tally->entries);
    rmi_list_init(&tally->changes);
}

bool rmi_tally_add(rmi_store *store, rmi_tally *tally, rmi_resource *resource)
{
    return use_entry(store, tally, resource) != NULL;
}

void rmi_tally_remove(rmi_tally *tally, const rmi_resource *resource)
{
    release_entry(tally, RMI_ITEM(rmi_observer_find(resource, &tally->changes), entry, observer));
}

bool rmi_tally_update(rmi_store *store, rmi_tally *tally, size_t *budget)
{
    while (!rmi_list_empty(&tally->changes) && rmi_spend(store, budget)) {
        if (!update_entry(store, tally, RMI_ITEM(tally->changes.next, entry, observer.link)))
            return false;
    }
    return true;
}

void rmi_tally_free(rmi_store *store, rmi_tally *tally, size_t *budget)
{
    while (!rmi_list_empty(&tally->entries) && rmi_spend(store, budget))
        free_entry(store, RMI_ITEM(tally->entries.next, entry, link));
}
