/* The public calls on reloads and lost devices. */
#include "manager/manager.h"
#include "store/inputs.h"

#define RESOURCES_PER_SLICE 256

/* A failure is retried from its first cause on, since something else may still hold that failure. So are all others
 * with the same cause, unless it is stale, which means that they are being retried already. */
static void add_to_reload(rm_manager *rm, rmi_resource *resource)
{
    rmi_inputs *failure = rmi_resource_failure(resource);
    rmi_inputs *cause = failure && failure->failure.root ? failure->failure.root : failure;
    if (cause && !cause->stale)
        rmi_reload_add_inputs(&rm->scheduler, cause);
    rmi_reload_add(&rm->scheduler, resource);
}

static rm_result reload_one(rm_manager *rm, rmi_resource *resource)
{
    if (rmi_record_of(resource)->flags & RMI_ADOPTED)
        return rm_fail(RM_ERR_UNSUPPORTED, "\"%s\" was adopted, and has no file to reload",
                       rmi_resource_name(resource));
    add_to_reload(rm, resource);
    bool had_memory = rmi_reload_start(&rm->scheduler);
    rmi_scheduler_drain(&rm->scheduler);
    return rmi_reload_result(had_memory);
}

rm_result rm_reload(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return rm_last_result();
    rm_result result = reload_one(rm, resource);
    rmi_manager_unlock(rm);
    return result;
}

/* Adds the next slice of a type's shared resources. False once there are no more. */
static bool add_slice(rm_manager *rm, rm_type type, uint32_t *cursor)
{
    for (int i = 0; i < RESOURCES_PER_SLICE; i++) {
        rmi_resource *resource = rmi_resource_next_of_type(&rm->store, type, cursor);
        if (!resource)
            return false;
        if (!(rmi_record_of(resource)->flags & RMI_UNIQUE))
            add_to_reload(rm, resource);
    }
    return true;
}

rm_result rm_reload_type(rm_manager *rm, rm_type type)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_manager_lock(rm);
    bool had_memory = true;
    uint32_t cursor = 0;
    for (bool more = true; more;) {
        rmi_reload_slice_begin(&rm->scheduler, RMI_BY_CALL);
        more = add_slice(rm, type, &cursor);
        had_memory &= rmi_reload_slice_end(&rm->scheduler);
        if (more)
            rmi_scheduler_yield(&rm->scheduler);
    }
    rmi_reload_slices_done(&rm->scheduler, RMI_BY_CALL);
    rmi_manager_unlock(rm);
    return rmi_reload_result(had_memory);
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
