/* Making and deleting a version, and measuring a resource's. */
#include "store/graph.h"

static size_t version_size(bool has_finalize)
{
    return sizeof(rmi_version) + (has_finalize ? sizeof(rmi_link) : 0);
}

rmi_version *rmi_version_create(rmi_store *store, rmi_resource *owner)
{
    const rmi_type *type = rmi_resource_type(store, owner);
    bool has_finalize = type->desc.finalize != NULL;
    rmi_version *version = rmi_alloc(&store->allocator, version_size(has_finalize));
    if (!version)
        return NULL;
    *version = (rmi_version){.owner = owner,
                             .users = 1,
                             .type = (uint16_t)type->id,
                             .unique = (rmi_record_of(owner)->flags & RMI_UNIQUE) != 0,
                             .has_finalize = has_finalize};
    if (has_finalize)
        *version->finalized = (rmi_link){0};
    return version;
}

rmi_version *rmi_draft_create(rmi_store *store, rmi_resource *owner)
{
    rmi_product *product = RMI_NEW(&store->allocator, rmi_product);
    rmi_version *draft = product ? rmi_version_create(store, owner) : NULL;
    if (!draft) {
        RMI_DELETE(&store->allocator, product);
        return NULL;
    }
    product->allocator = rmi_type_allocator(rmi_resource_type(store, owner), draft->unique);
    draft->product = product;
    draft->unloader = RMI_UNFOLDED;
    return draft;
}

void rmi_version_delete(rmi_store *store, rmi_version *version)
{
    RMI_DELETE(&store->allocator, rmi_product_of(version));
    rmi_free(&store->allocator, version, version_size(version->has_finalize));
}

size_t rmi_resource_bytes(const rmi_resource *resource)
{
    const rmi_version *current = rmi_current_of(resource);
    if (current)
        return current->bytes;
    return rmi_is_compact(resource) ? rmi_record_of(resource)->bytes : 0;
}
