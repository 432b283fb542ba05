/* Folding a version's product, shrinking and expanding a resource, and handing over a compact one's data. */
#include "store/compact.h"
#include "store/cycle_search.h"
#include "store/observer.h"

/* ---- Folding ---- */

/* The unloader's index among its type's, where it is added if it is new. RMI_MAX_UNLOADERS if there is no room. */
static uint8_t index_of_unloader(rmi_type *type, const rmi_unloader *unloader)
{
    for (uint8_t at = 0; at < type->unloader_count; at++) {
        const rmi_unloader *known = &type->unloaders[at];
        if (known->unload == unloader->unload && known->user == unloader->user &&
            known->main_thread == unloader->main_thread)
            return at;
    }
    if (type->unloader_count == RMI_MAX_UNLOADERS)
        return RMI_MAX_UNLOADERS;
    type->unloaders[type->unloader_count] = *unloader;
    return type->unloader_count++;
}

/* The payload with the data, if that is all that there is to keep and to free; else NULL. */
static const rmi_payload *only_payload(const rmi_version *version)
{
    const rmi_product *product = version->product;
    if (product->kept.bytes.data || product->kept.stream || product->parts.entries || product->shared ||
        product->downloaded || product->download_size || (product->shows && product->shows != version->edges->version))
        return NULL;
    const rmi_payload *shown = product->final.data ? &product->final : &product->loaded;
    const rmi_payload *other = product->final.data ? &product->loaded : &product->final;
    if (other->blocks || other->unloader.main_thread || (other->data && other->unloader.unload))
        return NULL;
    const rmi_data_block *block = shown->blocks;
    return !block || (!block->next && block->memory == shown->data && block->size <= UINT32_MAX) ? shown : NULL;
}

void rmi_version_fold(rmi_store *store, rmi_version *version)
{
    rmi_product *product = version->product;
    RMI_ASSERT(version->unloader == RMI_UNFOLDED && !product->leftover.stream && !product->unfinished.cancel);
    const rmi_payload *payload = only_payload(version);
    if (payload)
        version->unloader = index_of_unloader(rmi_type_at(store, version->type), &payload->unloader);
    if (!payload || version->unloader == RMI_UNFOLDED)
        return;
    version->data = payload->data;
    version->block_size = payload->blocks ? (uint32_t)payload->blocks->size : 0;
    version->shows_first_edge = product->shows != NULL;
    RMI_DELETE(&store->allocator, payload->blocks);
    RMI_DELETE(&store->allocator, product);
}

rmi_folded_data rmi_folded_data_of(rmi_store *store, const rmi_version *version)
{
    const rmi_type *type = rmi_type_at(store, version->type);
    return (rmi_folded_data){version->data, &type->unloaders[version->unloader],
                             version->block_size ? rmi_type_allocator(type, version->unique) : NULL,
                             version->block_size};
}

/* ---- Shrinking ---- */

/* Only a resource that holds others, and that another resource holds, can be in a cycle. */
static bool may_be_in_a_cycle(const rmi_resource_links *links)
{
    for (const rmi_link *link = links->holders.next; links->had_edges && link != &links->holders; link = link->next) {
        if (RMI_ITEM(link, rmi_edge, link)->kind != RMI_EDGE_GROUP)
            return true;
    }
    return links->cycle != NULL;
}

static bool needs_links(const rmi_resource_links *links)
{
    return !links->current || links->load || links->inputs || links->watch || links->embedded || links->keep ||
           links->urls || links->own_id || links->detail || links->reload_failed || links->untried ||
           may_be_in_a_cycle(links);
}

static void make_lean(rmi_store *store, rmi_resource *resource)
{
    rmi_resource_links *links = rmi_links_of(resource);
    rmi_version *version = links->current;
    RMI_ASSERT(!links->stand_in && !links->draft && !(rmi_holds_on(resource) && version->link.next));
    rmi_disturb(store, resource); /* a search for cycles may have stopped in these links */
    rmi_observers_move(&version->observers, links->observers);
    if (rmi_holds_on(resource)) {
        rmi_list_init(&version->link);
        rmi_list_splice(&version->link, &links->holders);
    }
    rmi_list_remove(&links->node.link);
    RMI_DELETE(&store->allocator, links);
    rmi_record_of(resource)->version = version;
    rmi_record_of(resource)->flags |= RMI_LEAN;
}

static bool needs_version(rmi_store *store, const rmi_version *version)
{
    return rmi_holds_on(version->owner) || version->observers || version->users > 1 || version->blockers ||
           version->edges || version->charges || version->has_finalize || version->lost || rmi_product_of(version) ||
           rmi_unloads_on_main_thread(store, version) || version->bytes != (uint32_t)version->bytes ||
           (version->block_size && version->block_size != version->bytes);
}

static void make_compact(rmi_store *store, rmi_resource *resource)
{
    rmi_record *record = rmi_record_of(resource);
    rmi_version *version = record->version;
    RMI_ASSERT(!version->link.next);
    record->unloader = version->unloader;
    record->bytes = (uint32_t)version->bytes;
    record->flags =
        (uint8_t)((record->flags & ~(RMI_LEAN | RMI_OWNS_BLOCK)) | (version->block_size ? RMI_OWNS_BLOCK : 0));
    record->full_links = NULL;
    rmi_version_delete(store, version);
}

void rmi_resource_shrink(rmi_store *store, rmi_resource *resource)
{
    if (rmi_links_if_any(resource) && !needs_links(rmi_links_of(resource)))
        make_lean(store, resource);
    if (rmi_lean_version(resource) && !needs_version(store, rmi_lean_version(resource)))
        make_compact(store, resource);
}

/* ---- Expanding ---- */

/* Makes a compact resource lean. False without memory. */
static bool give_version(rmi_store *store, rmi_resource *resource)
{
    rmi_record *record = rmi_record_of(resource);
    rmi_version *version = rmi_version_create(store, resource);
    if (!version)
        return false;
    version->data = rmi_atomic_load_relaxed(&resource->slot.data);
    version->bytes = record->bytes;
    version->block_size = record->flags & RMI_OWNS_BLOCK ? record->bytes : 0;
    version->unloader = record->unloader;
    version->was_shown = true;
    record->holds = 0;
    record->version = version;
    record->flags |= RMI_LEAN;
    return true;
}

rmi_resource_links *rmi_resource_expand(rmi_store *store, rmi_resource *resource)
{
    if (rmi_links_if_any(resource))
        return rmi_links_of(resource);
    if (rmi_is_compact(resource) && !give_version(store, resource))
        return NULL;
    rmi_resource_links *links = RMI_NEW(&store->allocator, rmi_resource_links);
    if (!links)
        return NULL;
    rmi_version *version = rmi_lean_version(resource);
    links->resource = resource;
    links->current = rmi_current_of(resource);
    rmi_observers_move(&links->observers, version->observers);
    links->had_edges = version->edges != NULL;
    rmi_list_init(&links->holders);
    if (rmi_holds_on(resource)) {
        rmi_list_splice(&links->holders, &version->link);
        version->link = (rmi_link){0};
    }
    if (version->withdrawn) {
        version->owner = NULL;
        version->made_for = rmi_resource_handle(resource);
        version->retired_at = store->updates;
        rmi_list_append(&store->retired, &version->link);
    }
    rmi_record_of(resource)->full_links = links;
    rmi_record_of(resource)->flags &= (uint8_t)~RMI_LEAN;
    return links;
}

bool rmi_resource_expand_for_holder(rmi_store *store, rmi_resource *resource, const rmi_edge *edge)
{
    if (rmi_is_compact(resource))
        return give_version(store, resource);
    const rmi_version *lean = rmi_lean_version(resource);
    return !lean || !lean->edges || edge->kind == RMI_EDGE_GROUP || rmi_resource_expand(store, resource);
}

/* ---- The data of destroyed compact resources ---- */

struct rmi_dead_data {
    rmi_dead_data *next;
    rmi_folded_data folded;
};

void rmi_compact_defer_free(rmi_store *store, rmi_resource *resource)
{
    rmi_record *record = rmi_record_of(resource);
    rmi_type *type = rmi_resource_type(store, resource);
    RMI_UNCOUNT(store, type, bytes, record->bytes);
    record->dead_type = type->id;
    rmi_atomic_fetch_and(&resource->slot.state, RMI_GENERATION);
    resource->next_touched = store->dead_compact;
    store->dead_compact = resource->index + 1;
    store->dying++;
    store->newly_dead++;
}

static rmi_folded_data take_from_slot(rmi_store *store)
{
    rmi_resource *resource = rmi_resource_numbered(store, store->dead_compact);
    const rmi_record *record = rmi_record_of(resource);
    const rmi_type *type = rmi_type_at(store, record->dead_type);
    const rm_allocator *allocator = rmi_type_allocator(type, (record->flags & RMI_UNIQUE) != 0);
    rmi_folded_data folded = {rmi_atomic_load_relaxed(&resource->slot.data), &type->unloaders[record->unloader],
                              record->flags & RMI_OWNS_BLOCK ? allocator : NULL, record->bytes};
    store->dead_compact = resource->next_touched;
    rmi_slots_give_back(&store->slots, resource->index);
    return folded;
}

bool rmi_compact_vacate_slot(rmi_store *store)
{
    if (!store->dead_compact)
        return true;
    rmi_dead_data *moved = RMI_NEW(&store->allocator, rmi_dead_data);
    if (!moved)
        return false;
    *moved = (rmi_dead_data){store->dead_data, take_from_slot(store)};
    store->dead_data = moved;
    return true;
}

bool rmi_compact_take_dead(rmi_store *store, rmi_folded_data *dead)
{
    rmi_dead_data *moved = store->dead_data;
    if (store->dead_compact) {
        *dead = take_from_slot(store);
        return true;
    }
    if (!moved)
        return false;
    *dead = moved->folded;
    store->dead_data = moved->next;
    RMI_DELETE(&store->allocator, moved);
    return true;
}
