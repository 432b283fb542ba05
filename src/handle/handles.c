/* The public handle manager: slots of its own, in one pool, for the host's objects. */
#include "base/os/thread.h"
#include "handle/slots.h"

struct rm_handles {
    rmi_mutex mutex; /* guards the pool, the pages and the count; references are counted without it */
    rmi_slot_pool pool;
    size_t count;
    rmi_slots slots;
};

static rm_result fail_null(void)
{
    return rm_fail(RM_ERR_ARGUMENT, "the handle manager is NULL");
}

rm_handles *rm_handles_create(const rm_allocator *allocator)
{
    rm_allocator memory = rmi_allocator_or_default(allocator);
    rm_handles *handles = RMI_NEW(&memory, rm_handles);
    if (!handles)
        return NULL;
    rmi_mutex_init(&handles->mutex);
    rmi_slot_pool_init(&handles->pool);
    rmi_slots_init(&handles->slots, &memory, 0);
    return handles;
}

size_t rm_handles_destroy(rm_handles *handles)
{
    if (!handles)
        return 0;
    size_t left = handles->count;
    rm_allocator memory = handles->slots.allocator;
    rmi_slots_free(&handles->slots);
    rmi_mutex_destroy(&handles->mutex);
    RMI_DELETE(&memory, handles);
    return left;
}

rm_handle rm_handles_add(rm_handles *handles, void *object)
{
    if (!handles) {
        fail_null();
        return rm_null_handle();
    }
    rmi_lock(&handles->mutex);
    rm_handle handle = rmi_slots_take(&handles->slots, &handles->pool);
    if (!rm_handle_is_null(handle)) {
        rmi_slot *slot = rmi_slot_at(&handles->slots, rm_handle_index(handle));
        rmi_atomic_store_release(&slot->data, object);
        rmi_atomic_fetch_add(&slot->state, 1);
        handles->count++;
    }
    rmi_unlock(&handles->mutex);
    return handle;
}

void *rm_handles_get(rm_handles *handles, rm_handle handle)
{
    return handles ? rmi_slot_data(&handles->slots, handle, RMI_REFS) : NULL;
}

/* Adds one reference or takes one away, and stores the new count. */
static rm_result change_count(rm_handles *handles, rm_handle handle, bool up, uint64_t *count)
{
    if (!handles)
        return fail_null();
    rmi_slot *slot = rmi_slot_at(&handles->slots, rm_handle_index(handle));
    uint64_t state = slot ? rmi_atomic_load_relaxed(&slot->state) : 0;
    while (slot && rmi_state_is(state, handle, RMI_REFS)) {
        if (up && (state & RMI_REFS) == RMI_REFS)
            return rmi_fail_too_many_references();
        uint64_t changed = up ? state + 1 : state - 1;
        if (rmi_atomic_compare_swap(&slot->state, &state, changed)) {
            *count = changed & RMI_REFS;
            return RM_OK;
        }
    }
    return rmi_fail_stale(handle);
}

rm_result rm_handles_retain(rm_handles *handles, rm_handle handle)
{
    uint64_t count;
    return change_count(handles, handle, true, &count);
}

rm_result rm_handles_release(rm_handles *handles, rm_handle handle, void **orphan)
{
    if (orphan)
        *orphan = NULL;
    if (rm_handle_is_null(handle))
        return RM_OK;
    uint64_t count = 1;
    rm_result result = change_count(handles, handle, false, &count);
    if (result != RM_OK || count > 0)
        return result;

    if (orphan)
        *orphan = rmi_atomic_load_acquire(&rmi_slot_at(&handles->slots, rm_handle_index(handle))->data);
    rmi_lock(&handles->mutex);
    rmi_slots_give_back(&handles->slots, rm_handle_index(handle));
    handles->count--;
    rmi_unlock(&handles->mutex);
    return RM_OK;
}

uint32_t rm_handles_refcount(rm_handles *handles, rm_handle handle)
{
    rmi_slot *slot = handles ? rmi_slot_at(&handles->slots, rm_handle_index(handle)) : NULL;
    uint64_t state = slot ? rmi_atomic_load_acquire(&slot->state) : 0;
    return rmi_state_is(state, handle, RMI_REFS) ? (uint32_t)(state & RMI_REFS) : 0;
}

size_t rm_handles_count(rm_handles *handles)
{
    if (!handles)
        return 0;
    rmi_lock(&handles->mutex);
    size_t count = handles->count;
    rmi_unlock(&handles->mutex);
    return count;
}
