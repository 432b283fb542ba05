/* Finding the resource that a request means, or making it. */
#include "load/lifecycle/lifecycle.h"
#include "store/hit.h"

static rmi_resource *create(rmi_scheduler *scheduler, const rmi_key *key, uint8_t flags)
{
    rmi_make_room_for_resource(scheduler);
    return rmi_resource_create(scheduler->store, key, flags);
}

/* A new resource, with a load that has not begun. */
static rm_load *create_loading(rmi_scheduler *scheduler, const rmi_key *key, uint8_t flags)
{
    rmi_resource *resource = create(scheduler, key, flags);
    rm_load *load = resource ? rmi_load_create(scheduler, resource) : NULL;
    if (resource && !load)
        rmi_resource_destroy(scheduler->store, resource);
    return load;
}

static bool remember_urls(rmi_store *store, rmi_resource *resource, const rmi_name *name)
{
    if (rmi_resource_status(resource) == RM_OK)
        return true;
    rmi_resource_links *links = rmi_resource_expand(store, resource);
    return links && (links->urls || rmi_name_copy_urls(&store->allocator, name, &links->urls));
}

static bool check_stand_in(rmi_store *store, const rmi_key *key, rm_handle placeholder)
{
    if (rm_handle_is_null(placeholder))
        return true;
    rmi_resource *stand_in = rmi_resource_check(store, placeholder);
    if (!stand_in)
        rm_fail(RM_ERR_STALE, "the stand-in for \"%s\": %s", key->name.chars, rm_last_message());
    else if (!rmi_type_is(store, rmi_resource_type_id(stand_in), key->type))
        rm_fail(RM_ERR_ARGUMENT, "the stand-in for %s \"%s\" has another type, %s",
                rmi_type_at(store, key->type)->desc.name, key->name.chars,
                rmi_resource_type(store, stand_in)->desc.name);
    else
        return true;
    return false;
}

static rmi_resource *find_or_start(rmi_scheduler *scheduler, const rmi_key *key, const rm_request *request)
{
    rmi_store *store = scheduler->store;
    if (!rmi_type_check(store, key->type) || !check_stand_in(store, key, request->placeholder))
        return NULL;
    rmi_resource *resource = request->unique ? NULL : rmi_name_index_find(store, key);
    if (resource && rmi_resource_status(resource) > RM_PENDING && rmi_resource_hide(store, resource))
        resource = NULL;
    if (!resource) {
        rm_load *load = create_loading(scheduler, key, request->unique ? RMI_UNIQUE : 0);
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

rmi_resource *rmi_scheduler_request(rmi_scheduler *scheduler, const rmi_key *key, const rm_request *request)
{
    rmi_resource *resource = find_or_start(scheduler, key, request);
    if (resource)
        rmi_scheduler_set_priority(resource, request->priority, true);
    return resource;
}

rmi_resource *rmi_request_dependency(rm_load *dependant, const rmi_key *key, const rm_request *request)
{
    rmi_resource *resource = find_or_start(dependant->scheduler, key, request);
    /* With no priority of its own, a dependency follows its dependants down as well as up. */
    if (resource && request->priority)
        rmi_scheduler_set_priority(resource, request->priority, true);
    return resource;
}

rmi_resource *rmi_request_embedded(rm_load *holder, const rmi_key *key, int priority, rmi_embedded *embedded)
{
    rm_load *load = rmi_type_check(holder->scheduler->store, key->type)
                        ? create_loading(holder->scheduler, key, RMI_EMBEDDED)
                        : NULL;
    if (!load)
        return NULL;
    load->links->embedded = embedded;
    rmi_load_begin(load);
    if (priority)
        rmi_scheduler_set_priority(load->resource, priority, true);
    return load->resource;
}

/* Frees a name for adopted data. A resource that is only cached under it gives way, so that the result doesn't depend
 * on when the cache evicts. */
static bool free_name(rmi_scheduler *scheduler, const rmi_key *key)
{
    rmi_resource *existing = key->name.length ? rmi_name_index_find(scheduler->store, key) : NULL;
    if (existing && rmi_still_wanted(scheduler->store, existing)) {
        /* Its holders may be loads that have been released, and are yet to be cancelled. */
        rmi_scheduler_drain_all(scheduler);
        existing = rmi_name_index_find(scheduler->store, key);
    }
    if (!existing || rmi_resource_hide(scheduler->store, existing))
        return true;
    rm_fail(RM_ERR_EXISTS, "%s \"%s\" is in use already", rmi_type_at(scheduler->store, key->type)->desc.name,
            key->name.chars);
    return false;
}

rmi_resource *rmi_scheduler_adopt(rmi_scheduler *scheduler, const rmi_key *key, const rmi_payload *payload)
{
    rmi_store *store = scheduler->store;
    rmi_resource *resource =
        rmi_type_check(store, key->type) && free_name(scheduler, key) ? create(scheduler, key, RMI_ADOPTED) : NULL;
    if (!resource)
        return NULL;
    rmi_version *version = rmi_draft_create(store, resource);
    if (!version) {
        rmi_resource_destroy(store, resource);
        return NULL;
    }
    version->product->loaded = *payload;
    rmi_links_of(resource)->current = version;
    rmi_version_count(store, version);
    rmi_version_fold(store, version);
    rmi_resource_set_status(store, resource, RM_OK);
    rmi_resource_shrink(store, resource);
    return resource;
}

rmi_resource *rmi_scheduler_restore(rmi_scheduler *scheduler, const rmi_key *key, uint8_t flags, rm_bytes saved)
{
    rmi_store *store = scheduler->store;
    if (!rmi_type_check(store, key->type) || (flags == RMI_ADOPTED && !free_name(scheduler, key)))
        return NULL;
    void *copy = rmi_alloc(&store->allocator, saved.size + 1);
    rm_load *load = copy ? create_loading(scheduler, key, flags) : NULL;
    if (!load) {
        rmi_free(&store->allocator, copy, saved.size + 1);
        return NULL;
    }
    load->saved.bytes = saved.size ? memcpy(copy, saved.data, saved.size) : copy;
    load->saved.size = saved.size;
    rmi_load_begin(load);
    return load->resource;
}
