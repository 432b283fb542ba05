/* Making a resource compact, expanding it again, and freeing a compact one's data. */
#include "store/compact.h"

/* The unloader's index among its type's, where it is added if it is new. RMI_MAX_UNLOADERS if there is no room. */
static uint8_t index_of_unloader(rmi_type *type, const rmi_unloader *unloader)
{
    uint8_t at = 0;
    while (at < type->unloader_count &&
           (type->unloaders[at].unload != unloader->unload || type->unloaders[at].user != unloader->user))
        at++;
    if (at == type->unloader_count && at < RMI_MAX_UNLOADERS)
        type->unloaders[type->unloader_count++] = *unloader;
    return at;
}

static bool fits_compact_form(const rmi_resource_links *links)
{
    const rmi_version *version = links->current;
    if (!version || links->load || links->holds || links->inputs || links->watch || links->embedded || links->keep ||
        links->urls || links->own_id || links->observers || links->detail)
        return false;
    if (version->users > 1 || version->charges || version->blockers || version->edges || version->parts.count ||
        version->kept.bytes.data || version->type->desc.finalize || version->loaded.unloader.main_thread ||
        version->bytes != (uint32_t)version->bytes)
        return false;
    const rmi_data_block *block = version->loaded.blocks;
    return !block || (!block->next && block->memory == version->loaded.data && block->size == version->bytes);
}

void rmi_resource_compact(rmi_store *store, rmi_resource *resource)
{
    rmi_record *record = resource->record;
    rmi_resource_links *links = record->links;
    if (!links || !fits_compact_form(links))
        return;
    RMI_ASSERT(!links->cycle && !links->cached_holder.next && !links->stand_in && !links->draft);
    rmi_version *version = links->current;
    record->unloader = index_of_unloader(version->type, &version->loaded.unloader);
    if (record->unloader == RMI_MAX_UNLOADERS)
        return;
    record->bytes = (uint32_t)version->bytes;
    record->flags = (uint8_t)((record->flags & ~RMI_OWNS_BLOCK) | (version->loaded.blocks ? RMI_OWNS_BLOCK : 0));
    record->links = NULL;
    rmi_list_remove(&links->node.link);
    RMI_DELETE(&store->allocator, version->loaded.blocks);
    RMI_DELETE(&store->allocator, version);
    RMI_DELETE(&store->allocator, links);
}

/* Describes a compact record's data in a zeroed version. block is NULL unless the record owns one. */
static void fill_version(rmi_version *version, rmi_data_block *block, rmi_type *type, const rmi_record *record,
                         void *data)
{
    version->type = type;
    version->unique = (record->flags & RMI_UNIQUE) != 0;
    version->was_shown = true;
    version->bytes = record->bytes;
    version->loaded = (rmi_payload){.data = data, .unloader = type->unloaders[record->unloader]};
    if (block) {
        *block = (rmi_data_block){.memory = data, .size = record->bytes};
        version->loaded.blocks = block;
        version->loaded.block_bytes = record->bytes;
    } else {
        version->loaded.extra_bytes = record->bytes;
    }
}

rmi_resource_links *rmi_resource_expand(rmi_store *store, rmi_resource *resource)
{
    rmi_record *record = resource->record;
    if (record->links)
        return record->links;
    bool owns_block = (record->flags & RMI_OWNS_BLOCK) != 0;
    rmi_resource_links *links = RMI_NEW(&store->allocator, rmi_resource_links);
    rmi_version *version = rmi_version_create(store, resource);
    rmi_data_block *block = owns_block ? RMI_NEW(&store->allocator, rmi_data_block) : NULL;
    if (!links || !version || (owns_block && !block)) {
        RMI_DELETE(&store->allocator, links);
        RMI_DELETE(&store->allocator, version);
        RMI_DELETE(&store->allocator, block);
        return NULL;
    }
    fill_version(version, block, version->type, record, rmi_atomic_load_relaxed(&resource->slot.data));
    links->resource = resource;
    links->current = version;
    rmi_list_init(&links->holders);
    record->links = links;
    return links;
}

void rmi_compact_defer_free(rmi_store *store, rmi_resource *resource, size_t size)
{
    rmi_record *record = resource->record;
    rmi_type *type = rmi_resource_type(store, resource);
    RMI_UNCOUNT(store, type, bytes, record->bytes);
    record->dead_data = rmi_atomic_load_relaxed(&resource->slot.data);
    record->dead.type = (uint16_t)type->id;
    record->dead.size = (uint16_t)size;
    record->next_dead = store->dead_compact;
    store->dead_compact = record;
    store->dying++;
    store->newly_dead++;
}

rmi_version *rmi_compact_take_dead(rmi_store *store, rmi_carrier *carrier)
{
    rmi_record *record = store->dead_compact;
    if (!record)
        return NULL;
    store->dead_compact = record->next_dead;
    carrier->version = (rmi_version){.on_stack = true};
    fill_version(&carrier->version, record->flags & RMI_OWNS_BLOCK ? &carrier->block : NULL,
                 rmi_type_at(store, record->dead.type), record, record->dead_data);
    rmi_free(&store->allocator, record, record->dead.size);
    return &carrier->version;
}
