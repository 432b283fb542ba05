/* Finding the resource that a request means, or making it. */
#include "load/lifecycle/lifecycle.h"
#include "store/hit.h"

static rmi_resource *create(rmi_loads *loads, const rmi_key *key, uint8_t flags)
{
    if (loads->store->resource_count >= RMI_MAX_RESOURCES)
        rmi_loads_tidy(loads);
    return rmi_resource_create(loads->store, key, flags);
}

/* A new resource with an idle load. */
static rm_load *create_loading(rmi_loads *loads, const rmi_key *key, uint8_t flags)
{
    rmi_resource *resource = create(loads, key, flags);
    rm_load *load = resource ? rmi_load_create(loads, resource) : NULL;
    if (resource && !load)
        rmi_resource_destroy(loads->store, resource);
    return load;
}

static bool remember_urls(rmi_store *store, rmi_resource *resource, const rmi_name *name)
{
    if (rmi_resource_status(resource) == RM_OK || resource->record->links->urls)
        return true;
    return rmi_name_copy_urls(&store->allocator, name, &resource->record->links->urls);
}

static bool check_stand_in(rmi_store *store, const rmi_key *key, rm_handle placeholder)
{
    if (rm_handle_is_null(placeholder))
        return true;
    rmi_resource *stand_in = rmi_resource_check(store, placeholder);
    if (!stand_in)
        rm_fail(RM_ERR_STALE, "the stand-in for \"%s\": %s", key->name.chars, rm_last_message());
    else if (!rmi_type_is(store, rmi_atomic_load_relaxed(&stand_in->type), key->type))
        rm_fail(RM_ERR_ARGUMENT, "the stand-in for %s \"%s\" has another type, %s",
                rmi_type_at(store, key->type)->desc.name, key->name.chars,
                rmi_resource_type(store, stand_in)->desc.name);
    else
        return true;
    return false;
}

static rmi_resource *find_or_start(rmi_loads *loads, const rmi_key *key, const rm_request *request)
{
    rmi_store *store = loads->store;
    if (!rmi_type_check(store, key->type) || !check_stand_in(store, key, request->placeholder))
        return NULL;
    rmi_resource *resource = request->unique ? NULL : rmi_name_index_find(store, key);
    if (resource && rmi_resource_status(resource) > RM_PENDING && rmi_resource_hide(store, resource))
        resource = NULL;
    if (!resource) {
        rm_load *load = create_loading(loads, key, request->unique ? RMI_UNIQUE : 0);
        if (!load)
            return NULL;
        resource = load->resource;
        rmi_load_begin(load);
    }
    rmi_resource *stand_in = rmi_resource_find(store, request->placeholder);
    if (remember_urls(store, resource, &key->name) &&
        (!stand_in || rmi_resource_set_stand_in(store, resource, stand_in)))
        return resource;
    rmi_touch(store, resource);
    return NULL;
}

rmi_resource *rmi_loads_request(rmi_loads *loads, const rmi_key *key, const rm_request *request)
{
    rmi_resource *resource = find_or_start(loads, key, request);
    if (resource)
        rmi_loads_set_priority(resource, request->priority, true);
    return resource;
}

rmi_resource *rmi_loads_request_for(rm_load *dependant, const rmi_key *key, const rm_request *request)
{
    rmi_resource *resource = find_or_start(dependant->loads, key, request);
    /* With no priority of its own, a dependency follows its dependants down as well as up. */
    if (resource && request->priority)
        rmi_loads_set_priority(resource, request->priority, true);
    return resource;
}

/* Frees a name for adopted data. What is only cached under it gives way, so that the cache's timing doesn't show. */
static bool vacate(rmi_loads *loads, const rmi_key *key)
{
    rmi_loads_tidy(loads);
    rmi_resource *tenant = key->name.length ? rmi_name_index_find(loads->store, key) : NULL;
    if (!tenant || rmi_resource_hide(loads->store, tenant))
        return true;
    rm_fail(RM_ERR_EXISTS, "%s \"%s\" is in use already", rmi_type_at(loads->store, key->type)->desc.name,
            key->name.chars);
    return false;
}

rmi_resource *rmi_loads_adopt(rmi_loads *loads, const rmi_key *key, const rmi_payload *payload)
{
    rmi_store *store = loads->store;
    rmi_resource *resource =
        rmi_type_check(store, key->type) && vacate(loads, key) ? create(loads, key, RMI_ADOPTED) : NULL;
    if (!resource)
        return NULL;
    rmi_version *version = rmi_version_create(store, resource);
    if (!version) {
        rmi_resource_destroy(store, resource);
        return NULL;
    }
    version->loaded = *payload;
    resource->record->links->current = version;
    rmi_version_count(store, version);
    rmi_resource_set_status(store, resource, RM_OK);
    rmi_resource_compact(store, resource);
    return resource;
}

rmi_resource *rmi_loads_restore(rmi_loads *loads, const rmi_key *key, uint8_t flags, rm_bytes saved)
{
    rmi_store *store = loads->store;
    if (!rmi_type_check(store, key->type) || (flags == RMI_ADOPTED && !vacate(loads, key)))
        return NULL;
    void *copy = rmi_alloc(&store->allocator, saved.size + 1);
    rm_load *load = copy ? create_loading(loads, key, flags) : NULL;
    if (!load) {
        rmi_free(&store->allocator, copy, saved.size + 1);
        return NULL;
    }
    load->saved = saved.size ? memcpy(copy, saved.data, saved.size) : copy;
    load->saved_size = saved.size;
    rmi_load_begin(load);
    return load->resource;
}
