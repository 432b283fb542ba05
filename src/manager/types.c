/* The public calls on types and loaders. */
#include "manager/manager.h"

rm_type rm_register_type(rm_manager *rm, const rm_type_desc *desc)
{
    if (!rmi_manager_lock(rm))
        return 0;
    rm_type type = 0;
    if (desc && desc->queue.bits >= rm->scheduler.queues.count)
        rm_fail(RM_ERR_ARGUMENT,
                "a type's queue must be zeroed, or come from a call of rm_queue_create that succeeded");
    else
        type = rmi_type_add(&rm->store, desc);
    rmi_manager_unlock(rm);
    return type;
}

rm_type rm_find_type(rm_manager *rm, const char *name)
{
    if (rmi_check_manager(rm) != RM_OK)
        return 0;
    rm_type type = name ? rmi_type_find(&rm->store, name) : 0;
    if (!type)
        rm_fail(name ? RM_ERR_NOT_FOUND : RM_ERR_ARGUMENT, "there is no type \"%s\"", name ? name : "(null)");
    return type;
}

const char *rm_type_name(rm_manager *rm, rm_type type)
{
    const rmi_type *found = rmi_check_manager(rm) == RM_OK ? rmi_type_check(&rm->store, type) : NULL;
    return found ? found->desc.name : NULL;
}

rm_type rm_type_base(rm_manager *rm, rm_type type)
{
    const rmi_type *found = rmi_check_manager(rm) == RM_OK ? rmi_type_check(&rm->store, type) : NULL;
    return found ? found->desc.base : 0;
}

/* Makes the resources of a type that aren't ready show its placeholders. Unlocks. */
static void show_placeholders(rm_manager *rm, const rmi_type *type)
{
    uint32_t cursor = 0;
    for (size_t seen = 1; type->stats.pending || type->stats.failed; seen++) {
        rmi_resource *resource = rmi_resource_next_of_type(&rm->store, type->id, &cursor);
        if (!resource)
            return;
        if (rmi_resource_status(resource) != RM_OK)
            rmi_resource_show(&rm->store, resource);
        if (seen % RMI_SLICE == 0)
            rmi_scheduler_yield(&rm->scheduler);
    }
}

rm_result rm_set_placeholders(rm_manager *rm, rm_type type, const void *loading, const void *failed)
{
    rmi_type *found = rmi_check_manager(rm) == RM_OK ? rmi_type_check(&rm->store, type) : NULL;
    if (!found)
        return RM_ERR_ARGUMENT;
    rmi_manager_lock(rm);
    found->loading_placeholder = loading;
    found->failed_placeholder = failed;
    show_placeholders(rm, found);
    rmi_manager_unlock(rm);
    return RM_OK;
}

rm_result rm_register_loader(rm_manager *rm, const rm_loader_desc *desc)
{
    if (!rmi_manager_lock(rm))
        return RM_ERR_ARGUMENT;
    rm_result result = rmi_loader_add(&rm->scheduler, desc);
    rmi_manager_unlock(rm);
    return result;
}

size_t rm_unregister_loaders(rm_manager *rm, const void *user)
{
    if (!user) {
        rm_fail(RM_ERR_ARGUMENT,
                "rm_unregister_loaders needs a user pointer; NULL would match the library's own loaders too");
        return 0;
    }
    return rmi_check_main(rm, "rm_unregister_loaders") == RM_OK ? rmi_loaders_remove(&rm->scheduler, user) : 0;
}

rm_type rm_type_for_name(rm_manager *rm, const char *name)
{
    rmi_name parsed;
    if (rmi_check_manager(rm) != RM_OK || rmi_name_parse(&parsed, name) != RM_OK)
        return 0;
    return rmi_type_for_name(&rm->scheduler, parsed.chars);
}
