/* The public calls on pools and levels of detail, but for those that a loader makes. */
#include "base/os/inlining.h"
#include "manager/manager.h"
#include "store/detail.h"

/* Unlocks, and returns the handle of a pool, or the null one. */
static rm_pool unlock_with_pool(rm_manager *rm, const rmi_pool *pool)
{
    rm_pool handle = {pool ? pool->index + 1 : 0};
    rmi_manager_unlock(rm);
    return handle;
}

/* Takes the lock and returns the pool of a handle; or NULL, without the lock and with the last error set. */
static rmi_pool *lock_pool(rm_manager *rm, rm_pool pool)
{
    if (!rmi_manager_lock(rm))
        return NULL;
    rmi_pool *found = rmi_pool_check(&rm->store, pool);
    if (!found)
        rmi_manager_unlock(rm);
    return found;
}

rm_pool rm_pool_create(rm_manager *rm, const char *name, size_t budget)
{
    return rmi_manager_lock(rm) ? unlock_with_pool(rm, rmi_pool_add(&rm->store, name, budget)) : (rm_pool){0};
}

rm_pool rm_pool_find(rm_manager *rm, const char *name)
{
    return rmi_manager_lock(rm) ? unlock_with_pool(rm, rmi_pool_find(&rm->store, name)) : (rm_pool){0};
}

const char *rm_pool_name(rm_manager *rm, rm_pool pool)
{
    const rmi_pool *found = lock_pool(rm, pool);
    if (!found)
        return NULL;
    rmi_manager_unlock(rm);
    return found->name;
}

rm_result rm_pool_set_budget(rm_manager *rm, rm_pool pool, size_t budget)
{
    rmi_pool *found = lock_pool(rm, pool);
    if (!found)
        return RM_ERR_ARGUMENT;
    if (found->retry_below && budget != found->budget)
        found->retry_below = SIZE_MAX;
    found->budget = budget;
    rmi_manager_unlock(rm);
    return RM_OK;
}

rm_pool_stats rm_pool_get_stats(rm_manager *rm, rm_pool pool)
{
    const rmi_pool *found = lock_pool(rm, pool);
    if (!found)
        return (rm_pool_stats){.result = RM_ERR_ARGUMENT};
    rm_pool_stats stats = {.bytes = found->bytes, .peak_bytes = found->peak_bytes, .budget = found->budget};
    rmi_manager_unlock(rm);
    return stats;
}

static rm_result charge(rmi_store *store, rmi_resource *resource, rm_pool pool, size_t bytes)
{
    rmi_pool *found = rmi_pool_check(store, pool);
    if (!found)
        return RM_ERR_ARGUMENT;
    if (rmi_resource_status(resource) != RM_OK)
        return rmi_resource_fail_as(store, resource);
    rmi_resource_links *links = rmi_resource_expand(store, resource);
    if (!links || !rmi_version_charge(store, links->current, found, bytes))
        return RM_ERR_NO_MEMORY;
    rmi_detail_refresh(store, resource);
    rmi_resource_shrink(store, resource);
    return RM_OK;
}

rm_result rm_charge(rm_manager *rm, rm_handle handle, rm_pool pool, size_t bytes)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return rm_last_result();
    rm_result result = charge(&rm->store, resource, pool, bytes);
    rmi_manager_unlock(rm);
    return result;
}

/* The version that a ready resource's data lies in, which for an alias or a part is another's. NULL if it is compact.
 */
static const rmi_version *version_behind(const rmi_resource *resource)
{
    const rmi_version *version = rmi_current_of(resource);
    while (version && rmi_version_shows(version))
        version = rmi_version_shows(version);
    return version;
}

static RMI_OUT_OF_LINE rm_result change_wish(rm_manager *rm, rm_handle handle, uint32_t level, int importance)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return rm_last_result();
    rm_result result = RM_OK;
    if (rmi_resource_status(resource) == RM_OK) {
        const rmi_version *version = version_behind(resource);
        resource = version ? rmi_version_resource(&rm->store, version) : NULL;
        if (resource && rmi_links_if_any(resource) && rmi_links_of(resource)->detail)
            rmi_detail_set_wish(&rm->store, rmi_links_of(resource)->detail, level, importance);
    } else if (rmi_resource_expand(&rm->store, resource) && rmi_detail_of(&rm->store, resource)) {
        rmi_detail_set_wish(&rm->store, rmi_links_of(resource)->detail, level, importance);
    } else {
        result = RM_ERR_NO_MEMORY;
    }
    rmi_manager_unlock(rm);
    return result;
}

rm_result rm_want_detail(rm_manager *rm, rm_handle handle, uint32_t level, int importance)
{
    uint32_t index = rm_handle_index(handle);
    RMI_ATOMIC(uint64_t) *cached = rm ? rmi_cached_wish(&rm->store, index) : NULL;
    /* A page of wishes is made only for slots that exist. */
    if (cached && rmi_atomic_load_relaxed(cached) == rmi_wish_word(handle, level, importance) &&
        rmi_state_is(rmi_resource_state(rmi_resource_at(&rm->store, index)), handle, RMI_WANTED))
        return RM_OK;
    return change_wish(rm, handle, level, importance);
}

uint32_t rm_detail(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return 0;
    const rmi_version *version = version_behind(resource);
    uint32_t level = version && version->charges ? version->charges->level : 0;
    rmi_manager_unlock(rm);
    return level;
}
