/* Finding resources, and reading their records. */
#include "store/version.h"

rmi_resource *rmi_resource_next(rmi_store *store, uint32_t *cursor)
{
    while (*cursor < rmi_slots_end(&store->slots)) {
        rmi_resource *resource = rmi_resource_at(store, (*cursor)++);
        if (resource->record)
            return resource;
    }
    return NULL;
}

rmi_resource *rmi_resource_find(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    return resource && resource->record && rm_handle_equal(rmi_resource_handle(resource), handle) ? resource : NULL;
}

rmi_resource *rmi_resource_check(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_find(store, handle);
    if (resource && rmi_resource_wanted(resource))
        return resource;
    rmi_fail_stale(handle);
    return NULL;
}

rm_request rmi_resource_request(rmi_resource *resource)
{
    const rmi_record *record = resource->record;
    rm_request request = {.type = rmi_atomic_load_relaxed(&resource->type), .name = record->name};
    rmi_variant_split(record->name + resource->name_length + 1, resource->variant_length, &request);
    return request;
}

size_t rmi_resource_bytes(const rmi_resource *resource)
{
    const rmi_resource_links *links = resource->record->links;
    if (!links)
        return resource->record->bytes;
    return links->current ? links->current->bytes : 0;
}

void rmi_resource_describe(rmi_store *store, rmi_resource *resource, rmi_text *text)
{
    rm_request request = rmi_resource_request(resource);
    const char *type = rmi_type_at(store, request.type)->desc.name;
    if (!*request.name)
        rmi_text_printf(text, "a nameless %s", type);
    else if (request.part)
        rmi_text_printf(text, "%s \"%s\" of \"%s\"", type, request.part, request.name);
    else
        rmi_text_printf(text, "%s \"%s\"", type, request.name);
}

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
    return version;
}
