/* The public calls on one handle. */
#include "manager/resources.h"
#include "base/os/inlining.h"
#include "store/hit.h"

/* Without the lock: the resource of a handle that is referenced or held, and its state. Sets the last error. */
static rmi_resource *peek(rm_manager *rm, rm_handle handle, uint64_t *state)
{
    if (rmi_check_manager(rm) != RM_OK)
        return NULL;
    rmi_resource *resource = rmi_resource_at(&rm->store, rm_handle_index(handle));
    *state = resource ? rmi_resource_state(resource) : 0;
    if (rmi_state_is(*state, handle, RMI_WANTED))
        return resource;
    rmi_fail_stale(handle);
    return NULL;
}

rm_result rm_retain(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rm ? rmi_resource_at(&rm->store, rm_handle_index(handle)) : NULL;
    uint64_t state = resource ? rmi_resource_state(resource) : 0;
    while (rmi_state_is(state, handle, state & RMI_OPEN ? RMI_WANTED : RMI_REFS) && (state & RMI_REFS) != RMI_REFS) {
        if (rmi_try_retain(&rm->store, resource, &state))
            return RM_OK;
    }
    resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return rm_last_result();
    rm_result result = rmi_resource_retain(&rm->store, resource);
    rmi_manager_unlock(rm);
    return result;
}

RMI_OUT_OF_LINE rm_result rmi_refuse_release(rm_manager *rm, rm_handle handle)
{
    uint64_t state;
    if (!peek(rm, handle, &state))
        return rm_last_result();
    return rm_fail(RM_ERR_STALE, "one release too many: only groups or other resources hold handle %u:%u",
                   (unsigned)rm_handle_index(handle), (unsigned)rm_handle_magic(handle));
}

RMI_FLATTENED rm_result rm_release(rm_manager *rm, rm_handle handle)
{
    if ((rm && rmi_hit_release(&rm->store, handle)) || rm_handle_is_null(handle))
        return RM_OK;
    return rmi_refuse_release(rm, handle);
}

/* The slow path of rm_get: the handle is stale, or this is the first use of something that loaded during a trace. */
static RMI_OUT_OF_LINE const void *get_unused(rmi_slot *slot, rm_handle handle)
{
    const void *data = rmi_atomic_load_acquire(&slot->data);
    uint64_t state = rmi_atomic_load_acquire(&slot->state);
    while (rmi_state_is(state, handle, RMI_WANTED)) {
        if (rmi_atomic_compare_swap(&slot->state, &state, state & ~RMI_UNUSED))
            return data;
    }
    return NULL;
}

const void *rm_get(rm_manager *rm, rm_handle handle)
{
    rmi_slot *slot = rm ? rmi_slot_at(&rm->store.slots, rm_handle_index(handle)) : NULL;
    if (!slot)
        return NULL;
    /* The state is read last, in case the slot is reused. One comparison tests both the generation and the flag. */
    const void *data = rmi_atomic_load_acquire(&slot->data);
    uint64_t state = rmi_atomic_load_acquire(&slot->state);
    if ((state & (RMI_GENERATION | RMI_UNUSED)) >> RMI_GENERATION_SHIFT != rm_handle_magic(handle))
        return get_unused(slot, handle);
    return RMI_LIKELY((uint32_t)state) || state & RMI_HELD ? data : NULL;
}

const void *rm_get_as(rm_manager *rm, rm_handle handle, rm_type type)
{
    return rm && rmi_type_is(&rm->store, rmi_hit_type(&rm->store, handle), type) ? rm_get(rm, handle) : NULL;
}

void *rm_edit(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return NULL;
    void *data = NULL;
    if (!(rmi_record_of(resource)->flags & (RMI_UNIQUE | RMI_ADOPTED)))
        rm_fail(RM_ERR_ARGUMENT, "\"%s\" is shared, so it can't be edited; acquire a unique copy",
                rmi_resource_name(resource));
    else if (rmi_resource_status(resource) != RM_OK)
        rmi_resource_fail_as(&rm->store, resource);
    else
        data = rmi_atomic_load_relaxed(&resource->slot.data);
    rmi_resource_use(resource);
    rmi_manager_unlock(rm);
    return data;
}

rm_result rm_status(rm_manager *rm, rm_handle handle)
{
    uint64_t state;
    return peek(rm, handle, &state) ? rmi_state_status(state) : rm_last_result();
}

const char *rm_message(rm_manager *rm, rm_handle handle)
{
    static RMI_THREAD_LOCAL char message[RMI_MESSAGE_SIZE];
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return "";
    message[0] = '\0';
    rmi_text text = rmi_text_fixed(message, sizeof message);
    rmi_resource_explain(&rm->store, resource, &text);
    char missing_name[RM_MAX_NAME + 1];
    rmi_resource_copy_missing_name(resource, missing_name);
    rmi_manager_unlock(rm);
    if (missing_name[0])
        rmi_vfs_append_hint(rm->vfs, missing_name, &text);
    return message;
}

const char *rm_name(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return "";
    const char *name = rmi_resource_name(resource);
    rmi_manager_unlock(rm);
    return name;
}

rm_type rm_type_of(rm_manager *rm, rm_handle handle)
{
    rm_type type = rmi_check_manager(rm) == RM_OK ? rmi_hit_type(&rm->store, handle) : 0;
    if (rm && !type)
        rmi_fail_stale(handle);
    return type;
}

uint32_t rm_refcount(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return 0;
    rmi_still_wanted(&rm->store, resource); /* so that no destroyed group counts */
    uint64_t count = (uint64_t)rmi_resource_references(resource) + rmi_holds_on(resource);
    rmi_manager_unlock(rm);
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

uint32_t rm_revision(rm_manager *rm, rm_handle handle)
{
    uint64_t state;
    if (!peek(rm, handle, &state))
        return 0;
    return rmi_atomic_load_acquire(&rmi_record_at(&rm->store, rm_handle_index(handle))->revision);
}

rm_result rm_wait(rm_manager *rm, rm_handle handle, uint32_t timeout_us)
{
    rm_result result = rmi_check_may_block(rm, "rm_wait");
    if (result != RM_OK || rm_status(rm, handle) == RM_OK)
        return result;
    if (!rmi_manager_lock_resource(rm, handle))
        return rm_last_result();
    result = rmi_scheduler_wait(&rm->scheduler, &handle, 1, timeout_us);
    rmi_resource *resource = rmi_resource_check(&rm->store, handle);
    if (!resource)
        result = RM_ERR_STALE;
    else if (result == RM_ERR_TIMEOUT)
        rm_fail(result, "\"%s\" is still loading", rmi_resource_name(resource));
    else if (rmi_resource_status(resource) != RM_OK)
        result = rmi_resource_fail_as(&rm->store, resource);
    rmi_manager_unlock(rm);
    return result;
}

rm_result rm_set_priority(rm_manager *rm, rm_handle handle, int priority)
{
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return rm_last_result();
    rmi_scheduler_set_priority(resource, priority, false);
    /* Even if it stays the same, a group that is still passing its own on must now leave this load alone. */
    if (rmi_resource_load(resource))
        rmi_resource_note_priority(resource, rmi_links_of(resource)->priority);
    rmi_manager_unlock(rm);
    return RM_OK;
}
