/* Creating and destroying resources, and setting their status and what they show. */
#include "store/resource.h"
#include "store/cycle_search.h"
#include "store/detail_plan.h"
#include "store/hit.h"
#include "store/holds.h"
#include "store/inputs.h"
#include "store/observer.h"
#include "store/version.h"

rmi_resource *rmi_resource_check(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_find(store, handle);
    if (resource && rmi_resource_wanted(resource) && !rmi_is_being_destroyed(resource))
        return resource;
    rmi_fail_stale(handle);
    return NULL;
}

static size_t *figure_for(rm_stats *stats, rm_result status)
{
    if (status == RM_OK)
        return &stats->resident;
    return status == RM_PENDING ? &stats->pending : &stats->failed;
}

static void count_status(rmi_store *store, rmi_type *type, rm_result status)
{
    ++*figure_for(&type->stats, status);
    ++*figure_for(&store->stats, status);
}

static void uncount_status(rmi_store *store, rmi_type *type, rm_result status)
{
    RMI_ASSERT(*figure_for(&type->stats, status) > 0);
    --*figure_for(&type->stats, status);
    --*figure_for(&store->stats, status);
}

/* The atomic fields are stored one by one, since a thread with a stale handle or index entry may be reading them. */
static rmi_resource *take_slot(rmi_store *store, const rmi_key *key, bool indexed)
{
    rmi_type *type = rmi_type_at(store, key->type);
    rm_handle handle = rmi_compact_vacate_slot(store) ? rmi_slots_take(&store->slots, &type->pool) : rm_null_handle();
    if (rm_handle_is_null(handle))
        return NULL;
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    resource->index = rm_handle_index(handle);
    rmi_record *record = rmi_record_of(resource);
    record->origin = (rmi_origin){0};
    record->holds = 0;
    record->load_us = 0;
    record->lru = RMI_LRU_NONE;
    rmi_set_last_use(resource, rmi_use_now(store));
    rmi_atomic_store_relaxed(&record->revision, 1);
    rmi_atomic_store_relaxed(&resource->hash, indexed ? key->hash : 0);
    rmi_atomic_store_release(&resource->slot.data, (void *)type->loading_placeholder);
    rmi_atomic_fetch_or(&resource->slot.state,
                        (uint64_t)key->type << RMI_TYPE_SHIFT | (uint64_t)RM_PENDING << RMI_STATUS_SHIFT);
    count_status(store, type, RM_PENDING);
    store->resource_count++;
    return resource;
}

rmi_resource *rmi_resource_create(rmi_store *store, const rmi_key *key, uint8_t flags)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    if (store->resource_count >= RMI_MAX_RESOURCES) {
        rm_fail(RM_ERR_LIMIT, "no room for \"%s\": %d resources are in use, and a manager can have no more",
                key->name.chars, RMI_MAX_RESOURCES);
        return NULL;
    }
    bool indexed = key->name.length && !(flags & (RMI_UNIQUE | RMI_EMBEDDED));
    rmi_stored_key stored;
    if (!rmi_key_store(&store->allocator, key, &stored))
        return NULL;
    rmi_resource_links *links = RMI_NEW(&store->allocator, rmi_resource_links);
    rmi_resource *resource = links ? take_slot(store, key, indexed) : NULL;
    if (!resource) {
        RMI_DELETE(&store->allocator, links);
        rmi_stored_key_free(&store->allocator, &stored);
        return NULL;
    }
    *rmi_stored_key_of(resource) = stored;
    rmi_record_of(resource)->full_links = links;
    rmi_record_of(resource)->flags = flags;
    links->resource = resource;
    rmi_list_init(&links->holders);

    if (indexed && (!rmi_name_index_add(store, resource) || !rmi_variant_track(store, resource))) {
        rmi_resource_destroy(store, resource);
        return NULL;
    }
    return resource;
}

static void drop_stand_in(rmi_store *store, rmi_resource_links *links)
{
    if (!links->stand_in)
        return;
    rmi_edge_let_go(store, links->stand_in);
    RMI_DELETE(&store->allocator, links->stand_in);
    links->stand_in = NULL;
}

/* Only a member of a cycle that is being destroyed can still have holders, or any resource when the store is. */
static void dismiss_holders(rmi_link *holders)
{
    for (rmi_link *link; (link = rmi_list_pop(holders)) != NULL;)
        RMI_ITEM(link, rmi_edge, link)->target = NULL;
}

static void free_lean(rmi_store *store, rmi_version *version)
{
    rmi_observers_dismiss(version->owner);
    if (rmi_holds_on(version->owner)) {
        dismiss_holders(&version->link);
        version->link = (rmi_link){0};
    }
    rmi_set_counted(store, version->owner, false);
    rmi_version_disown(store, version);
}

static void free_links(rmi_store *store, rmi_resource_links *links)
{
    rmi_version_disown(store, links->current);
    links->current = NULL;
    rmi_detail_free(store, links);
    drop_stand_in(store, links);
    dismiss_holders(&links->holders);
    rmi_cycle_leave(store, links->resource);
    rmi_list_remove(&links->node.link);
    rmi_observers_dismiss(links->resource);
    rmi_set_counted(store, links->resource, false);
    rmi_inputs_release(store, links->inputs);
    if (links->embedded) {
        rmi_list_append(&store->dead_embedded, &links->embedded->link);
        store->dying++;
        store->newly_dead++;
    }
    RMI_DELETE(&store->allocator, links->keep);
    rmi_free_string(&store->allocator, links->urls);
    RMI_DELETE(&store->allocator, links);
}

void rmi_resource_destroy(rmi_store *store, rmi_resource *resource)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    RMI_ASSERT(!rmi_resource_references(resource) && !rmi_resource_load(resource));
    /* With this flag set, a resource that holds itself is not queued for review when it lets go. */
    rmi_atomic_fetch_or(&resource->slot.state, RMI_TOUCHED);
    rmi_disturb(store, resource);
    rmi_watch_take_over(store, resource);
    rmi_variant_untrack(store, resource);
    rmi_name_index_remove(store, resource);
    rmi_lru_leave(store, resource);
    uncount_status(store, rmi_resource_type(store, resource), rmi_resource_status(resource));
    bool is_compact = rmi_is_compact(resource);
    if (is_compact)
        rmi_set_counted(store, resource, false);
    else if (rmi_lean_version(resource))
        free_lean(store, rmi_lean_version(resource));
    else
        free_links(store, rmi_links_of(resource));
    rmi_stored_key_free(&store->allocator, rmi_stored_key_of(resource));
    store->resource_count--;
    if (is_compact)
        rmi_compact_defer_free(store, resource);
    else
        rmi_slots_give_back(&store->slots, resource->index);
}

bool rmi_resource_hide(rmi_store *store, rmi_resource *resource)
{
    if (rmi_is_being_destroyed(resource))
        return true;
    /* If it stays, the caller may start a load on it. */
    rmi_disturb(store, resource);
    if (rmi_still_wanted(store, resource))
        return false;
    uint64_t state = rmi_resource_state(resource);
    do {
        if (state & RMI_WANTED)
            return false;
    } while (!rmi_atomic_compare_swap(&resource->slot.state, &state, state & ~RMI_OPEN));
    rmi_watch_take_over(store, resource);
    rmi_name_index_remove(store, resource);
    rmi_touch(store, resource);
    return true;
}

static const void *data_to_show(rmi_store *store, rmi_resource *resource, rm_result status)
{
    if (rmi_current_of(resource))
        return rmi_version_data(rmi_current_of(resource));
    const rmi_resource_links *links = rmi_links_if_any(resource);
    rmi_resource *stand_in = links && links->stand_in ? links->stand_in->target : NULL;
    if (stand_in && rmi_resource_status(stand_in) == RM_OK) {
        rmi_resource_use(stand_in);
        return rmi_atomic_load_relaxed(&stand_in->slot.data);
    }
    const rmi_type *type = rmi_resource_type(store, resource);
    return status == RM_PENDING ? type->loading_placeholder : type->failed_placeholder;
}

/* The data is stored before the revision, so whoever sees the new revision gets the new data. */
static void show(rmi_resource *resource, const void *data, bool is_new)
{
    if (rmi_atomic_exchange(&resource->slot.data, (void *)data) != data || is_new)
        rmi_atomic_fetch_add(&rmi_record_of(resource)->revision, 1);
}

void rmi_resource_show(rmi_store *store, rmi_resource *resource)
{
    show(resource, data_to_show(store, resource, rmi_resource_status(resource)), false);
}

void rmi_resource_set_status(rmi_store *store, rmi_resource *resource, rm_result status)
{
    RMI_ASSERT((status == RM_OK) == (rmi_current_of(resource) != NULL) && !rmi_is_being_destroyed(resource));
    rmi_type *type = rmi_resource_type(store, resource);
    uint64_t state = rmi_resource_state(resource);
    uncount_status(store, type, rmi_state_status(state));
    count_status(store, type, status);
    rmi_resource_changed(resource);

    /* The data is stored before the status, so whoever sees the new status gets the data that belongs to it. */
    if (status == RM_OK) {
        rmi_resource_links *links = rmi_links_of(resource);
        links->current->was_shown = true;
        rmi_detail_shown(store, links);
        drop_stand_in(store, links);
    }
    show(resource, data_to_show(store, resource, status), status == RM_OK);
    uint64_t bits = (uint64_t)status << RMI_STATUS_SHIFT | (status == RM_OK ? RMI_OPEN : 0);
    while (!rmi_atomic_compare_swap(&resource->slot.state, &state, (state & ~(RMI_STATUS | RMI_OPEN)) | bits))
        continue;

    RMI_EACH_HOLDER (link, resource) {
        rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (edge->kind == RMI_EDGE_STAND_IN)
            rmi_resource_show(store, edge->shown_for);
    }
}

bool rmi_resource_set_stand_in(rmi_store *store, rmi_resource *resource, rmi_resource *stand_in)
{
    if (rmi_resource_status(resource) == RM_OK || stand_in == resource)
        return true;
    rmi_resource_links *links = rmi_resource_expand(store, resource);
    if (!links || links->stand_in)
        return links != NULL;
    rmi_edge *edge = RMI_NEW(&store->allocator, rmi_edge);
    if (!edge || !rmi_edge_hold(store, edge, stand_in)) {
        RMI_DELETE(&store->allocator, edge);
        return false;
    }
    edge->kind = RMI_EDGE_STAND_IN;
    edge->shown_for = resource;
    links->stand_in = edge;
    rmi_resource_show(store, resource);
    return true;
}

rm_result rmi_resource_retain(rmi_store *store, rmi_resource *resource)
{
    RMI_ASSERT(!rmi_is_being_destroyed(resource));
    rmi_disturb(store, resource);
    uint64_t state = rmi_resource_state(resource);
    do {
        if ((state & RMI_REFS) == RMI_REFS)
            return rmi_fail_too_many_references();
    } while (!rmi_try_retain(store, resource, &state));
    return RM_OK;
}

void rmi_resource_explain(rmi_store *store, rmi_resource *resource, rmi_text *text)
{
    const rmi_resource_links *links = rmi_links_if_any(resource);
    const rmi_inputs *failure = rmi_resource_failure(resource);
    if (failure && failure->failure.text) {
        rmi_failure_explain(failure, text);
        return;
    }
    /* Without a record of the failure, or without memory for its text, the result is all that is known. */
    rm_result result = failure ? failure->failure.result : rmi_resource_status(resource);
    if (links && links->untried)
        result = RM_ERR_NO_MEMORY;
    if (result <= RM_PENDING)
        return;
    rmi_resource_describe(store, resource, text);
    if (result == RM_ERR_DEVICE_LOST)
        rmi_text_printf(text, ": it was lost with its device, and has no file to come back from");
    else if (result == RM_ERR_NO_MEMORY)
        rmi_text_printf(text, ": out of memory");
    else
        rmi_text_printf(text, ": %s, and no memory to say more", rm_result_name(result));
}

void rmi_resource_copy_missing_name(const rmi_resource *resource, char out[RM_MAX_NAME + 1])
{
    const rmi_inputs *failure = rmi_resource_failure(resource);
    const char *name = NULL;
    if (failure && failure->failure.text)
        name = (failure->failure.root ? failure->failure.root : failure)->failure.missing_name;
    memcpy(out, name ? name : "", name ? strlen(name) + 1 : 1);
}

rm_result rmi_resource_fail_as(rmi_store *store, rmi_resource *resource)
{
    char buffer[RMI_MESSAGE_SIZE];
    rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
    rm_result status = rmi_resource_status(resource);
    if (status == RM_PENDING) {
        rmi_resource_describe(store, resource, &text);
        rmi_text_printf(&text, ": still loading");
    } else {
        rmi_resource_explain(store, resource, &text);
    }
    rmi_fail_with(status, buffer);
    rmi_resource_copy_missing_name(resource, buffer);
    if (status != RM_PENDING && buffer[0])
        rmi_vfs_defer_hint(store->vfs, buffer);
    return status;
}
