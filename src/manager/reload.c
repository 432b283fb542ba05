/* The public calls on reloads and lost devices. */
#include "manager/manager.h"
#include "store/trail.h"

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
