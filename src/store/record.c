/* Finding resources, and reading their records. */
#include "store/record.h"

#include <string.h>

rmi_resource *rmi_resource_next(rmi_store *store, uint32_t *cursor)
{
    while (*cursor < rmi_slots_end(&store->slots)) {
        rmi_resource *resource = rmi_resource_at(store, (*cursor)++);
        if (rmi_resource_exists(resource))
            return resource;
    }
    return NULL;
}

rmi_resource *rmi_resource_next_of_type(rmi_store *store, rm_type type, uint32_t *cursor)
{
    if (type == RM_ANY_TYPE)
        return rmi_resource_next(store, cursor);
    const rmi_slot_pool *pool = &rmi_type_at(store, type)->pool;
    while (rmi_slots_seek(&store->slots, pool, cursor)) {
        rmi_resource *resource = rmi_resource_at(store, (*cursor)++);
        store->work_done++;
        if (rmi_resource_type_id(resource) == type)
            return resource;
    }
    return NULL;
}

rmi_resource *rmi_resource_find(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_at(store, rm_handle_index(handle));
    return resource && rmi_resource_exists(resource) && rm_handle_equal(rmi_resource_handle(resource), handle)
               ? resource
               : NULL;
}

rm_request rmi_resource_request(rmi_resource *resource)
{
    rmi_key_text key = rmi_resource_key(resource);
    rm_request request = {.type = rmi_resource_type_id(resource), .name = key.name};
    rmi_variant_split(key.variant, key.variant_length, &request);
    return request;
}

rm_id rmi_resource_name_id(const rmi_resource *resource)
{
    /* The hash is the id, unless a variant is mixed in or the resource was never in the name index. */
    rmi_key_text key = rmi_resource_key(resource);
    rm_id id = key.variant_length ? 0 : rmi_atomic_load_relaxed(&resource->hash);
    RMI_ASSERT(!id || id == rmi_name_id(key.name, key.name_length));
    return id ? id : rmi_name_id(key.name, key.name_length);
}

void rmi_resource_describe(rmi_store *store, rmi_resource *resource, rmi_text *text)
{
    rm_request request = rmi_resource_request(resource);
    const char *type = rmi_type_at(store, request.type)->desc.name;
    if (!*request.name) {
        rmi_text_printf(text, "a nameless %s", type);
    } else if (request.part) {
        rmi_text_printf(text, "%s \"%s\" of \"%s\"", type, request.part, request.name);
    } else { /* without printf, since every miss comes here */
        rmi_text_append(text, type, strlen(type));
        rmi_text_append(text, " \"", 2);
        rmi_text_append(text, request.name, rmi_resource_key(resource).name_length);
        rmi_text_append(text, "\"", 1);
    }
}

void rmi_set_counted(rmi_store *store, rmi_resource *resource, bool counted)
{
    if (counted == ((rmi_record_of(resource)->flags & RMI_COUNTED) != 0))
        return;
    rmi_record_of(resource)->flags ^= RMI_COUNTED;
    rmi_type *type = rmi_resource_type(store, resource);
    if (counted)
        RMI_COUNT(store, type, referenced, 1);
    else
        RMI_UNCOUNT(store, type, referenced, 1);
}
