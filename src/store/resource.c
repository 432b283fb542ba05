/* Making, showing and freeing resources. */
#include "base/error.h"
#include "store/cache.h"
#include "store/graph.h"
#include "store/hit.h"
#include "store/trail.h"

static size_t record_size(const rmi_resource *resource)
{
    return offsetof(rmi_record, name) + resource->name_length + 1 + resource->variant_length;
}

static void count_status(rmi_store *store, rmi_type *type, rm_result status, size_t change)
{
    if (status == RM_OK)
        RMI_COUNT(store, type, resident, change);
    else if (status == RM_PENDING)
        RMI_COUNT(store, type, pending, change);
    else
        RMI_COUNT(store, type, failed, change);
}

/* Gives a new record its slot. */
static rmi_resource *seat(rmi_store *store, const rmi_key *key, rmi_record *record, bool indexed)
{
    rmi_type *type = rmi_type_at(store, key->type);
    rm_handle handle = rmi_slots_take(&store->slots, &type->pool);
    if (rm_handle_is_null(handle))
        return NULL;
    record->index = rm_handle_index(handle);
    rmi_resource *resource = rmi_resource_at(store, record->index);
    resource->record = record;
    resource->name_length = (uint16_t)key->name.length;
    resource->variant_length = (uint16_t)key->variant_length;
    rmi_atomic_store_relaxed(&resource->hash, indexed ? key->hash : 0);
    rmi_atomic_store_release(&resource->type, (uint16_t)key->type);
    rmi_atomic_store_relaxed(&resource->revision, 1);
    rmi_atomic_store_release(&resource->slot.data, (void *)type->loading_placeholder);
    rmi_atomic_fetch_or(&resource->slot.state, (uint64_t)RM_PENDING << RMI_STATUS_SHIFT);
    count_status(store, type, RM_PENDING, 1);
    store->resource_count++;
    return resource;
}

rmi_resource *rmi_resource_create(rmi_store *store, const rmi_key *key, uint8_t flags)
{
    if (store->resource_count >= RMI_MAX_RESOURCES) {
        rm_fail(RM_ERR_LIMIT, "no room for \"%s\": a manager has %d resources at most, cached ones included",
                key->name.chars, RMI_MAX_RESOURCES);
        return NULL;
    }
    bool indexed = key->name.length && !(flags & RMI_UNIQUE);
    size_t size = offsetof(rmi_record, name) + key->name.length + 1 + key->variant_length;
    rmi_record *record = rmi_alloc_zeroed(&store->allocator, 1, size);
    rmi_resource_links *links = record ? RMI_NEW(&store->allocator, rmi_resource_links) : NULL;
    rmi_resource *resource = links ? seat(store, key, record, indexed) : NULL;
    if (!resource) {
        RMI_DELETE(&store->allocator, links);
        rmi_free(&store->allocator, record, size);
        return NULL;
    }
    char *name = (char *)record + offsetof(rmi_record, name);
    memcpy(name, key->name.chars, key->name.length);
    memcpy(name + key->name.length + 1, key->variant, key->variant_length);
    record->links = links;
    record->lru = RMI_LRU_NONE;
    record->flags = flags;
    links->resource = resource;
    rmi_list_init(&links->holders);

    if (indexed && !rmi_name_index_add(store, resource)) {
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

static void free_links(rmi_store *store, rmi_resource_links *links)
{
    rmi_version_disown(store, links->current);
    drop_stand_in(store, links);
    /* Only the members of a ring, which go together, still have holders. */
    for (rmi_link *link; (link = rmi_list_pop(&links->holders)) != NULL;)
        RMI_ITEM(link, rmi_edge, link)->target = NULL;
    rmi_list_remove(&links->suspect);
    rmi_trail_release(store, links->trail);
    RMI_DELETE(&store->allocator, links->keep);
    rmi_free_string(&store->allocator, links->urls);
    RMI_DELETE(&store->allocator, links);
}

/* A plain resource's record carries its data to be freed, so that eviction needs no memory. */
static void defer_free(rmi_store *store, rmi_resource *resource, rmi_type *type)
{
    rmi_record *record = resource->record;
    RMI_COUNT(store, type, bytes, 0 - (size_t)record->bytes);
    record->dead_data = rmi_atomic_load_relaxed(&resource->slot.data);
    record->dead.type = (uint16_t)type->id;
    record->dead.size = (uint16_t)record_size(resource);
    record->next_dead = store->dead_compact;
    store->dead_compact = record;
    store->dying++;
    store->newly_dead++;
}

void rmi_resource_destroy(rmi_store *store, rmi_resource *resource)
{
    rmi_record *record = resource->record;
    rmi_type *type = rmi_resource_type(store, resource);
    uint32_t index = record->index;
    /* STACKED keeps a resource that holds itself from being touched as it lets go. */
    rmi_atomic_fetch_or(&resource->slot.state, RMI_TOUCHED);
    rmi_name_index_remove(store, resource);
    rmi_cache_leave(store, resource);
    rmi_set_counted(store, resource, false);
    count_status(store, type, rmi_resource_status(resource), SIZE_MAX);
    if (record->links) {
        free_links(store, record->links);
        rmi_free(&store->allocator, record, record_size(resource));
    } else {
        defer_free(store, resource, type);
    }
    resource->record = NULL;
    store->resource_count--;
    rmi_slots_give_back(&store->slots, index);
}

bool rmi_resource_hide(rmi_store *store, rmi_resource *resource)
{
    uint64_t state = rmi_resource_state(resource);
    do {
        if (state & RMI_WANTED)
            return false;
    } while (!rmi_atomic_compare_swap(&resource->slot.state, &state, state & ~RMI_OPEN));
    rmi_name_index_remove(store, resource);
    rmi_touch(store, resource);
    return true;
}

static const void *data_to_show(rmi_store *store, rmi_resource *resource, rm_result status)
{
    const rmi_resource_links *links = resource->record->links;
    if (links->current)
        return rmi_version_data(links->current);
    rmi_resource *stand_in = links->stand_in ? links->stand_in->target : NULL;
    if (stand_in && rmi_resource_status(stand_in) == RM_OK) {
        rmi_resource_use(stand_in);
        return rmi_atomic_load_relaxed(&stand_in->slot.data);
    }
    const rmi_type *type = rmi_resource_type(store, resource);
    return status == RM_PENDING ? type->loading_placeholder : type->failed_placeholder;
}

/* The revision follows the data, so whoever sees the new revision gets the new data. */
static void show(rmi_resource *resource, const void *data, bool is_new)
{
    if (rmi_atomic_exchange(&resource->slot.data, (void *)data) != data || is_new)
        rmi_atomic_fetch_add(&resource->revision, 1);
}

void rmi_resource_show(rmi_store *store, rmi_resource *resource)
{
    show(resource, data_to_show(store, resource, rmi_resource_status(resource)), false);
}

void rmi_resource_set_status(rmi_store *store, rmi_resource *resource, rm_result status)
{
    rmi_resource_links *links = resource->record->links;
    rmi_type *type = rmi_resource_type(store, resource);
    uint64_t state = rmi_resource_state(resource);
    count_status(store, type, rmi_state_status(state), SIZE_MAX);
    count_status(store, type, status, 1);
    store->status_changes++;

    /* The data goes first, so whoever sees the new status gets what belongs to it. */
    if (status == RM_OK) {
        links->current->was_shown = true;
        drop_stand_in(store, links);
    }
    show(resource, data_to_show(store, resource, status), status == RM_OK);
    uint64_t bits = (uint64_t)status << RMI_STATUS_SHIFT | (status == RM_OK ? RMI_OPEN : 0);
    while (!rmi_atomic_compare_swap(&resource->slot.state, &state, (state & ~(RMI_STATUS | RMI_OPEN)) | bits))
        continue;

    RMI_EACH (link, &links->holders) {
        rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (edge->kind == RMI_EDGE_STAND_IN)
            rmi_resource_show(store, edge->shown_for);
    }
}

bool rmi_resource_set_stand_in(rmi_store *store, rmi_resource *resource, rmi_resource *stand_in)
{
    if (rmi_resource_status(resource) == RM_OK || resource->record->links->stand_in || stand_in == resource)
        return true;
    rmi_edge *edge = RMI_NEW(&store->allocator, rmi_edge);
    if (!edge || !rmi_edge_hold(store, edge, stand_in)) {
        RMI_DELETE(&store->allocator, edge);
        return false;
    }
    edge->kind = RMI_EDGE_STAND_IN;
    edge->shown_for = resource;
    resource->record->links->stand_in = edge;
    rmi_resource_show(store, resource);
    return true;
}

rm_result rmi_resource_retain(rmi_store *store, rmi_resource *resource)
{
    uint64_t state = rmi_resource_state(resource);
    do {
        if ((state & RMI_REFS) == RMI_REFS)
            return rmi_fail_too_many_references();
    } while (!rmi_try_retain(store, resource, resource->record->index, &state));
    return RM_OK;
}

void rmi_resource_explain(rmi_store *store, rmi_resource *resource, rmi_text *text)
{
    const rmi_resource_links *links = resource->record->links;
    const rmi_trail *failure = rmi_resource_failure(resource);
    if (failure && failure->text) {
        rmi_trail_explain(failure, text);
        return;
    }
    /* Without a trail, or without memory for its text, the result is all that is known. */
    rm_result result = failure ? failure->result : rmi_resource_status(resource);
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
    return rm_fail(status, "%s", buffer);
}
