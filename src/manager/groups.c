/* The public calls that fill a group, record into it and follow its loading. */
#include "manager/manager.h"

#include "base/os/file.h"

#include <string.h>

#define HANDLES_ON_STACK 64

/* Priority 0 is no opinion, and leaves alone what was asked for in the background. */
static rm_result join(rm_manager *rm, rmi_group *group, rmi_resource *resource)
{
    rm_result result = rmi_group_add(&rm->banks, group, resource);
    if (result == RM_OK && group->priority)
        rmi_scheduler_set_priority(resource, group->priority, true);
    return result;
}

rm_result rmi_group_take(rm_manager *rm, rmi_group *group, rmi_resource *resource)
{
    rm_result result = resource ? join(rm, group, resource) : rm_last_result();
    if (resource && result != RM_OK)
        rmi_touch(&rm->store, resource);
    return result;
}

/* ---- Adding and removing ---- */

rm_result rm_group_add(rm_manager *rm, rm_group group, rm_handle handle)
{
    return rm_group_add_many(rm, group, &handle, 1);
}

rm_result rm_group_add_many(rm_manager *rm, rm_group group, const rm_handle *handles, size_t count)
{
    if (!handles && count)
        return rm_fail(RM_ERR_ARGUMENT, "the handles are NULL");
    rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return rm_last_result();
    rmi_checkpoint checkpoint = rmi_group_checkpoint(found);
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < count; i++) {
        rmi_resource *resource = rmi_resource_check(&rm->store, handles[i]);
        result = resource ? join(rm, found, resource) : RM_ERR_STALE;
        if (result != RM_OK && count > 1)
            rm_fail(result, "handles[%zu]: %s", i, rm_last_message());
    }
    if (result != RM_OK)
        rmi_group_roll_back(&rm->banks, found, &checkpoint);
    rmi_manager_unlock(rm);
    return result;
}

rm_result rm_group_remove(rm_manager *rm, rm_group group, rm_handle handle)
{
    rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return rm_last_result();
    rmi_member *member = rmi_group_check_member(&rm->banks, found, handle);
    rm_result result = member ? RM_OK : rm_last_result();
    if (member)
        rmi_group_remove(&rm->banks, found, member);
    rmi_manager_unlock(rm);
    return result;
}

rm_result rm_group_move(rm_manager *rm, rm_group from, rm_group to, rm_handle handle)
{
    rmi_group *source = rmi_manager_lock_group(rm, from);
    if (!source)
        return rm_last_result();
    rmi_group *target = rmi_group_check(&rm->banks, to);
    rmi_member *member = target ? rmi_group_check_member(&rm->banks, source, handle) : NULL;
    rm_result result = member ? join(rm, target, member->edge.target) : rm_last_result();
    if (member && result == RM_OK && source != target)
        rmi_group_remove(&rm->banks, source, member);
    rmi_manager_unlock(rm);
    return result;
}

/* ---- Loading ---- */

static rmi_resource *load_into(rm_manager *rm, rmi_group *group, rm_request request)
{
    rmi_key key;
    if (rmi_bank_check_takes(&rm->banks, group->bank, request.type) != RM_OK ||
        rmi_key_parse(&key, &request, NULL) != RM_OK)
        return NULL;
    request.priority = request.priority ? request.priority : group->priority;
    rmi_resource *resource = rmi_scheduler_request(&rm->scheduler, &key, &request);
    return rmi_group_take(rm, group, resource) == RM_OK ? resource : NULL;
}

rm_handle rm_group_load(rm_manager *rm, rm_group group, rm_type type, const char *name)
{
    return rm_group_load_ex(rm, group, &(rm_request){.type = type, .name = name});
}

rm_handle rm_group_load_ex(rm_manager *rm, rm_group group, const rm_request *request)
{
    if (!request) {
        rm_fail(RM_ERR_ARGUMENT, "the request is NULL");
        return rm_null_handle();
    }
    rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return rm_null_handle();
    rmi_resource *resource = load_into(rm, found, *request);
    rm_handle handle = resource ? rmi_resource_handle(resource) : rm_null_handle();
    rmi_manager_unlock(rm);
    return handle;
}

static bool collect_name(const rm_entry *entry, void *user)
{
    rmi_text *names = user;
    if (!rmi_is_os_metadata_file(entry->name))
        rmi_text_append(names, entry->name, strlen(entry->name) + 1);
    return !names->cut;
}

static rm_result load_file(rm_manager *rm, rmi_group *group, rm_type type, const char *name)
{
    if (type == RM_ANY_TYPE) {
        type = rmi_type_for_name(&rm->scheduler, name);
        if (!type && rm_last_result() == RM_ERR_AMBIGUOUS)
            return RM_ERR_AMBIGUOUS;
        if (!type || !rmi_bank_takes(&rm->banks, group->bank, type))
            return RM_OK;
    }
    return load_into(rm, group, (rm_request){.type = type, .name = name}) ? RM_OK : rm_last_result();
}

/* names has a NUL after each. */
static rm_result load_files(rm_manager *rm, rm_group group, rm_type type, const rmi_text *names)
{
    rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return rm_last_result();
    rmi_checkpoint checkpoint = rmi_group_checkpoint(found);
    rm_result result = type == RM_ANY_TYPE ? RM_OK : rmi_bank_check_takes(&rm->banks, found->bank, type);
    for (size_t at = 0; result == RM_OK && at < names->length; at += strlen(names->chars + at) + 1)
        result = load_file(rm, found, type, names->chars + at);
    if (result != RM_OK)
        rmi_group_roll_back(&rm->banks, found, &checkpoint);
    rmi_manager_unlock(rm);
    return result;
}

rm_result rm_group_load_glob(rm_manager *rm, rm_group group, rm_type type, const char *glob)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_text names = rmi_text_growing(&rm->store.allocator);
    rm_result result = rmi_vfs_list(rm->vfs, glob, collect_name, &names);
    if (result == RM_OK)
        result = names.cut ? rm_fail(RM_ERR_NO_MEMORY, "out of memory") : load_files(rm, group, type, &names);
    rmi_text_free(&names);
    return result;
}

rm_result rm_group_set_priority(rm_manager *rm, rm_group group, int priority)
{
    rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return rm_last_result();
    found->priority = priority;
    for (size_t i = 0; i < found->members.count; i++) {
        rmi_resource *resource = rmi_group_member(found, i);
        if (rmi_resource_load(resource))
            rmi_scheduler_set_priority(resource, rmi_groups_priority(resource), false);
    }
    rmi_manager_unlock(rm);
    return RM_OK;
}

/* ---- Following ---- */

rm_progress rm_group_progress(rm_manager *rm, rm_group group)
{
    rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return (rm_progress){.fraction = 1, .result = rm_last_result()};
    rm_progress progress = rmi_group_progress(&rm->banks, found);
    rmi_manager_unlock(rm);
    return progress;
}

/* Copies out up to capacity, and returns how many there are. */
static size_t pending_members(const rmi_group *group, rm_handle *out, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < group->members.count; i++) {
        rmi_resource *resource = rmi_group_member(group, i);
        if (rmi_resource_status(resource) == RM_PENDING && rmi_resource_load(resource) && count++ < capacity)
            out[count - 1] = rmi_resource_handle(resource);
    }
    return count;
}

/* Waits for all of them at once, so that priorities count; without memory for that, for the first few. Unlocks. */
static void wait_for_pending(rm_manager *rm, const rmi_group *group, size_t pending, uint32_t timeout_us)
{
    rm_handle few[HANDLES_ON_STACK];
    rm_handle *all = pending > HANDLES_ON_STACK ? rmi_alloc(&rm->store.allocator, pending * sizeof *all) : NULL;
    size_t count = all || pending < HANDLES_ON_STACK ? pending : HANDLES_ON_STACK;
    pending_members(group, all ? all : few, count);
    rmi_scheduler_wait(&rm->scheduler, all ? all : few, count, timeout_us);
    rmi_free(&rm->store.allocator, all, pending * sizeof *all);
}

static rm_result first_failure(rm_manager *rm, const rmi_group *group)
{
    for (size_t i = 0; i < group->members.count; i++) {
        if (rmi_resource_status(rmi_group_member(group, i)) > RM_PENDING)
            return rmi_resource_fail_as(&rm->store, rmi_group_member(group, i));
    }
    return RM_OK;
}

/* The group may gain members or be destroyed during a wait, so each round looks at it afresh. */
static rm_result wait_for_group(rm_manager *rm, rm_group handle, uint32_t timeout_us)
{
    uint64_t deadline_us = rmi_now_us() + timeout_us;
    for (const rmi_group *group; (group = rmi_group_check(&rm->banks, handle)) != NULL;) {
        size_t pending = pending_members(group, NULL, 0);
        if (!pending)
            return first_failure(rm, group);
        if (!timeout_us)
            return rm_fail(RM_ERR_TIMEOUT, "group \"%s\" is still loading %zu of its %zu members", group->name, pending,
                           group->members.count);
        wait_for_pending(rm, group, pending, timeout_us);
        uint64_t now_us = rmi_now_us();
        if (timeout_us != RM_FOREVER)
            timeout_us = now_us < deadline_us ? (uint32_t)(deadline_us - now_us) : 0;
    }
    return RM_ERR_STALE;
}

rm_result rm_group_wait(rm_manager *rm, rm_group group, uint32_t timeout_us)
{
    rm_result result = rmi_check_may_block(rm, "rm_group_wait");
    if (result != RM_OK)
        return result;
    rmi_manager_lock(rm);
    result = wait_for_group(rm, group, timeout_us);
    rmi_manager_unlock(rm);
    return result;
}

/* ---- Recording ---- */

rm_result rm_group_set_recording(rm_manager *rm, rm_group group, bool on)
{
    rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return rm_last_result();
    rmi_group_set_recording(&rm->banks, found, on);
    rmi_manager_unlock(rm);
    return RM_OK;
}

/* False without memory. */
static bool record(rm_manager *rm, rmi_group *group, rmi_resource *resource)
{
    uint8_t flags = resource->record->flags;
    const rmi_type *type = rmi_resource_type(&rm->store, resource);
    if ((flags & RMI_ADOPTED) || !rmi_bank_takes(&rm->banks, group->bank, type->id))
        return true;
    if (!(flags & RMI_UNIQUE))
        return join(rm, group, resource) == RM_OK;
    return !type->desc.clone || load_into(rm, group, rmi_resource_request(resource));
}

void rmi_record_use(rm_manager *rm, rm_handle handle)
{
    bool recorded = true;
    rmi_manager_lock(rm);
    rmi_resource *resource = rmi_resource_find(&rm->store, handle);
    RMI_EACH (link, &rm->banks.recorders)
        recorded &= !resource || record(rm, RMI_ITEM(link, rmi_group, recorder), resource);
    rmi_manager_unlock(rm);
    if (!recorded)
        rmi_logf(&rm->log, RM_LOG_WARNING, "\"%s\" is missing from a recording: %s", resource->record->name,
                 rm_last_message());
}
