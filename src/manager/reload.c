/* The public calls on reloads, pins and lost devices. */
#include "manager/manager.h"
#include "store/trail.h"

struct rm_pin {
    rmi_link link;
    rm_manager *rm;
    rmi_version *version; /* NULL once rm_destroy has closed it */
    rm_handle handle;
};

/* A failure is retried from its cause on, since that may be a failure that something else still holds, and with all
 * that came from the same cause. If that is stale, they are being retried already. False without memory. */
static bool add_to_reload(rm_manager *rm, rmi_resource *resource)
{
    rmi_trail *failure = rmi_resource_failure(resource);
    rmi_trail *cause = failure && failure->root ? failure->root : failure;
    bool added = !cause || cause->stale || rmi_reload_add_effects(&rm->scheduler, cause);
    return rmi_reload_add(&rm->scheduler, resource) && added;
}

static rm_result start_reload(rm_manager *rm, bool added)
{
    added &= rmi_reload_start(&rm->scheduler);
    rmi_scheduler_drain(&rm->scheduler);
    return added ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "out of memory: some resources were not reloaded");
}

rm_result rm_reload(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return rm_last_result();
    rm_result result;
    if (resource->record->flags & RMI_ADOPTED)
        result = rm_fail(RM_ERR_UNSUPPORTED, "\"%s\" was adopted, and has no file to reload", resource->record->name);
    else
        result = start_reload(rm, add_to_reload(rm, resource));
    rmi_manager_unlock(rm);
    return result;
}

rm_result rm_reload_type(rm_manager *rm, rm_type type)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_manager_lock(rm);
    bool added = true;
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(&rm->store, &cursor)) != NULL;) {
        if ((type == RM_ANY_TYPE || rmi_atomic_load_relaxed(&resource->type) == type) &&
            !(resource->record->flags & RMI_UNIQUE))
            added &= add_to_reload(rm, resource);
    }
    rm_result result = start_reload(rm, added);
    rmi_manager_unlock(rm);
    return result;
}

rm_pin *rm_pin_data(rm_manager *rm, rm_handle handle, const void **data)
{
    if (data)
        *data = NULL;
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return NULL;
    rm_pin *pin = NULL;
    if (rm->pins_closed)
        rm_fail(RM_ERR_CANCELLED, "nothing can be pinned while the manager is destroyed");
    else if (rmi_resource_status(resource) != RM_OK)
        rmi_resource_fail_as(&rm->store, resource);
    else if (rmi_resource_expand(&rm->store, resource))
        pin = RMI_NEW(&rm->store.allocator, rm_pin);
    if (pin) {
        *pin = (rm_pin){.rm = rm, .version = resource->record->links->current, .handle = handle};
        pin->version->users++;
        rmi_orphans_revive(&rm->store, resource);
        rmi_resource_use(resource);
        rmi_list_append(&rm->pins, &pin->link);
        if (data)
            *data = rmi_version_data(pin->version);
    }
    rmi_manager_unlock(rm);
    return pin;
}

static void free_pin(rm_manager *rm, rm_pin *pin)
{
    rmi_list_remove(&pin->link);
    if (pin->version)
        rmi_version_release(&rm->store, pin->version);
    RMI_DELETE(&rm->store.allocator, pin);
}

void rm_unpin(rm_pin *pin)
{
    if (!pin)
        return;
    rm_manager *rm = pin->rm;
    rmi_manager_lock(rm);
    free_pin(rm, pin);
    rmi_manager_unlock(rm);
}

void rmi_close_pins(rm_manager *rm)
{
    rm->pins_closed = true;
    RMI_EACH (link, &rm->pins) {
        rm_pin *pin = RMI_ITEM(link, rm_pin, link);
        const rmi_resource *resource = rmi_resource_find(&rm->store, pin->handle);
        rmi_logf(&rm->log, RM_LOG_WARNING, "a pin on %s \"%s\" was never given back", pin->version->type->desc.name,
                 resource ? resource->record->name : "(evicted)");
        rmi_version_release(&rm->store, pin->version);
        pin->version = NULL;
    }
}

void rmi_free_pins(rm_manager *rm)
{
    while (!rmi_list_empty(&rm->pins))
        free_pin(rm, RMI_ITEM(rm->pins.next, rm_pin, link));
}

rm_result rm_device_lost(rm_manager *rm, rm_type type)
{
    rm_result result = rmi_check_may_block(rm, "rm_device_lost");
    if (result != RM_OK || (result = rmi_check_type_or_any(rm, type)) != RM_OK)
        return result;
    bool lost[RM_MAX_TYPES + 1] = {false};
    bool allowed = type == RM_ANY_TYPE && rmi_scheduler_on_lane(&rm->scheduler, RMI_MAIN_LANE);
    for (rm_type id = 1; rmi_type_at(&rm->store, id); id++) {
        const rm_type_desc *desc = &rmi_type_at(&rm->store, id)->desc;
        lost[id] = (type == RM_ANY_TYPE ? desc->finalize != NULL : id == type) &&
                   rmi_scheduler_on_lane(&rm->scheduler, desc->queue.bits);
        allowed |= lost[id];
    }
    if (!allowed)
        return rm_fail(RM_ERR_WRONG_THREAD, "rm_device_lost is for the thread that finalizes the type");
    rmi_manager_lock(rm);
    rmi_scheduler_lose_device(&rm->scheduler, lost);
    rmi_manager_unlock(rm);
    return RM_OK;
}
