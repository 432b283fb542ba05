/* The public calls on the cache policy. */
#include "store/cache.h"
#include "manager/manager.h"

rm_result rm_set_budget(rm_manager *rm, rm_type type, size_t bytes)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_manager_lock(rm);
    *(type == RM_ANY_TYPE ? &rm->store.cache.budget : &rmi_type_at(&rm->store, type)->desc.budget) = bytes;
    rmi_manager_unlock(rm);
    return RM_OK;
}

rm_result rm_set_keep_ms(rm_manager *rm, rm_type type, uint32_t keep_ms)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_manager_lock(rm);
    if (type == RM_ANY_TYPE)
        rmi_cache_set_default_keep(&rm->store, keep_ms);
    else
        rmi_type_at(&rm->store, type)->desc.keep_ms = keep_ms;
    rmi_manager_unlock(rm);
    return RM_OK;
}

rm_result rm_keep_for(rm_manager *rm, rm_handle handle, uint32_t keep_ms)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return rm_last_result();
    rm_result result = rmi_cache_set_keep(&rm->store, resource, keep_ms);
    rmi_manager_unlock(rm);
    return result;
}

/* A refusal is logged too, since the 0 that these calls return also means that there was nothing to free. */
static bool may_evict(rm_manager *rm, const char *call)
{
    if (rmi_check_main(rm, call) == RM_OK)
        return true;
    if (rm)
        rmi_logf(&rm->log, RM_LOG_ERROR, "%s", rm_last_message());
    return false;
}

static void prune_sites(rm_manager *rm)
{
    for (size_t left = rm->sites.by_slot.count, count; left > 0; left -= count) {
        count = left < RMI_SLICE ? left : RMI_SLICE;
        rmi_sites_prune(&rm->store, &rm->sites, count);
        rmi_scheduler_yield(&rm->scheduler);
    }
}

size_t rm_collect(rm_manager *rm)
{
    if (!may_evict(rm, "rm_collect"))
        return 0;
    rmi_manager_lock(rm);
    size_t count = rmi_scheduler_collect(&rm->scheduler);
    prune_sites(rm);
    rmi_manager_unlock(rm);
    return count;
}

size_t rm_trim(rm_manager *rm, size_t bytes)
{
    if (!may_evict(rm, "rm_trim"))
        return 0;
    rmi_manager_lock(rm);
    size_t freed = rmi_scheduler_trim(&rm->scheduler, bytes);
    prune_sites(rm);
    rmi_manager_unlock(rm);
    return freed;
}

rm_result rm_set_eviction_hook(rm_manager *rm, rm_eviction_hook hook, void *user)
{
    rm_result result = rmi_check_main(rm, "rm_set_eviction_hook");
    if (result != RM_OK)
        return result;
    rmi_manager_lock(rm);
    rm->scheduler.eviction.hook = hook;
    rm->scheduler.eviction.user = user;
    rmi_manager_unlock(rm);
    return RM_OK;
}

rm_stats rm_get_stats(rm_manager *rm, rm_type type)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return (rm_stats){.result = RM_ERR_ARGUMENT};
    rmi_manager_lock(rm);
    rmi_scheduler_catch_up(&rm->scheduler, RMI_BRIEF_SEARCH);
    rm_stats stats = type == RM_ANY_TYPE ? rm->store.stats : rmi_type_at(&rm->store, type)->stats;
    rmi_manager_unlock(rm);
    return stats;
}
