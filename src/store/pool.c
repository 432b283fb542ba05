/* Making pools, and keeping their accounts. */
#include "store/pool.h"

#include <string.h>

static rmi_pool *named(rmi_store *store, const char *name)
{
    for (uint32_t i = 0; i < store->pool_count; i++) {
        if (rmi_compare_folded(store->pools[i]->name, name) == 0)
            return store->pools[i];
    }
    return NULL;
}

static rm_result check_new_name(rmi_store *store, const char *name)
{
    if (!name || !*name)
        return rm_fail(RM_ERR_ARGUMENT, "a pool needs a name");
    if (named(store, name))
        return rm_fail(RM_ERR_EXISTS, "there is a pool \"%s\" already", name);
    if (store->pool_count == RM_MAX_POOLS)
        return rm_fail(RM_ERR_LIMIT, "pool \"%s\": a manager has %d pools at most", name, RM_MAX_POOLS);
    return RM_OK;
}

rmi_pool *rmi_pool_add(rmi_store *store, const char *name, size_t budget)
{
    rmi_pool *pool = check_new_name(store, name) == RM_OK ? RMI_NEW(&store->allocator, rmi_pool) : NULL;
    char *copy = pool ? rmi_copy_string(&store->allocator, name) : NULL;
    if (!copy) {
        RMI_DELETE(&store->allocator, pool);
        return NULL;
    }
    *pool = (rmi_pool){.index = store->pool_count, .name = copy, .budget = budget};
    rmi_list_init(&pool->to_shrink);
    store->pools[store->pool_count++] = pool;
    return pool;
}

rmi_pool *rmi_pool_find(rmi_store *store, const char *name)
{
    rmi_pool *pool = name ? named(store, name) : NULL;
    if (!pool)
        rm_fail(name ? RM_ERR_NOT_FOUND : RM_ERR_ARGUMENT, "there is no pool \"%s\"", name ? name : "(null)");
    return pool;
}

rmi_pool *rmi_pool_check(rmi_store *store, rm_pool handle)
{
    if (handle.bits && handle.bits <= store->pool_count)
        return store->pools[handle.bits - 1];
    rm_fail(RM_ERR_ARGUMENT, "the pool is not one from rm_pool_create");
    return NULL;
}

void rmi_pools_free(rmi_store *store)
{
    for (uint32_t i = 0; i < store->pool_count; i++) {
        rmi_pool *pool = store->pools[i];
        RMI_ASSERT(!pool->bytes && !pool->shown_bytes && !pool->wished_bytes && !pool->moves && !pool->reserved);
        rmi_free_string(&store->allocator, pool->name);
        RMI_DELETE(&store->allocator, pool);
    }
}

static void set_charge(rmi_charges *charges, rmi_pool *pool, size_t bytes)
{
    size_t old = charges->bytes[pool->index];
    pool->bytes = pool->bytes - old + bytes;
    pool->bytes_by_state[charges->state] = pool->bytes_by_state[charges->state] - old + bytes;
    charges->bytes[pool->index] = bytes;
    if (pool->bytes > pool->peak_bytes)
        pool->peak_bytes = pool->bytes;
}

static size_t charges_size(uint32_t pool_count)
{
    return sizeof(rmi_charges) + pool_count * sizeof(size_t);
}

/* A version's charges, which are made or enlarged to have room for a pool. NULL without memory. */
static rmi_charges *charges_of(rmi_store *store, rmi_version *version, const rmi_pool *pool)
{
    rmi_charges *old = version->charges;
    if (old && pool->index < old->pool_count)
        return old;
    rmi_charges *charges = rmi_alloc_zeroed(&store->allocator, 1, charges_size(pool->index + 1));
    if (!charges)
        return NULL;
    const rmi_version *current = rmi_current_of(version->owner);
    if (old) {
        memcpy(charges, old, charges_size(old->pool_count));
        rmi_free(&store->allocator, old, charges_size(old->pool_count));
    } else if (current && current != version) {
        charges->state = RMI_CHARGE_PASSING;
    }
    charges->pool_count = pool->index + 1;
    return version->charges = charges;
}

bool rmi_version_charge(rmi_store *store, rmi_version *version, rmi_pool *pool, size_t bytes)
{
    rmi_charges *charges = charges_of(store, version, pool);
    if (charges)
        set_charge(charges, pool, bytes);
    return charges != NULL;
}

bool rmi_version_set_levels(rmi_store *store, rmi_version *version, rmi_pool *pool, const size_t *bytes, uint32_t count,
                            uint32_t level)
{
    rmi_charges *charges = charges_of(store, version, pool);
    size_t *copy = charges ? rmi_alloc(&store->allocator, count * sizeof *copy) : NULL;
    if (!copy)
        return false;
    RMI_ASSERT(!charges->level_pool && level < count);
    charges->level_pool = pool;
    charges->level_bytes = memcpy(copy, bytes, count * sizeof *copy);
    charges->level_count = count;
    charges->level = level;
    set_charge(charges, pool, bytes[level]);
    return true;
}

void rmi_charges_set_state(rmi_store *store, rmi_version *version, rmi_charge_state state)
{
    rmi_charges *charges = version->charges;
    if (!charges)
        return;
    for (uint32_t i = 0; i < charges->pool_count; i++) {
        store->pools[i]->bytes_by_state[charges->state] -= charges->bytes[i];
        store->pools[i]->bytes_by_state[state] += charges->bytes[i];
    }
    charges->state = state;
}

void rmi_charges_free(rmi_store *store, rmi_version *version)
{
    rmi_charges *charges = version->charges;
    if (!charges)
        return;
    for (uint32_t i = 0; i < charges->pool_count; i++)
        set_charge(charges, store->pools[i], 0);
    rmi_free(&store->allocator, charges->level_bytes, charges->level_count * sizeof(size_t));
    rmi_free(&store->allocator, charges, charges_size(charges->pool_count));
    version->charges = NULL;
}
