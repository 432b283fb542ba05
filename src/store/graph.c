/* Making a version, and measuring a resource's. */
#include "store/graph.h"

rmi_version *rmi_version_create(rmi_store *store, rmi_resource *owner)
{
    rmi_version *version = RMI_NEW(&store->allocator, rmi_version);
    if (!version)
        return NULL;
    version->owner = owner;
    version->made_for = rmi_resource_handle(owner);
    version->type = rmi_resource_type(store, owner);
    version->unique = (owner->record->flags & RMI_UNIQUE) != 0;
    version->users = 1;
    version->node.is_version = true;
    return version;
}

size_t rmi_resource_bytes(const rmi_resource *resource)
{
    const rmi_resource_links *links = resource->record->links;
    if (!links)
        return resource->record->bytes;
    return links->current ? links->current->bytes : 0;
}
