/* The public calls that fill a group and take members out, and recording. */
#include "manager/groups.h"
#include "manager/banks.h"

#include "base/os/file.h"

#include <string.h>

/* A group's priority of 0 means that it has none, so a load that was asked for at a lower one stays there. */
static rm_result join_group(rm_manager *rm, rmi_group *group, rmi_resource *resource, rmi_addition *addition)
{
    rm_result result = rmi_group_add(&rm->banks, group, resource, addition);
    if (result == RM_OK && group->priority)
        rmi_scheduler_set_priority(resource, group->priority, true);
    return result;
}

rm_result rmi_group_take(rm_manager *rm, rmi_group *group, rmi_resource *resource, rmi_addition *addition)
{
    rm_result result = resource ? join_group(rm, group, resource, addition) : rm_last_result();
    if (resource && result != RM_OK)
        rmi_touch(&rm->store, resource);
    return result;
}

/* Adds the item with an index, from some list. */
typedef rm_result adder(rm_manager *rm, rmi_group *group, void *list, size_t index, rmi_addition *addition);

/* Adds all items of a list or none, in slices. */
static rm_result add_all(rm_manager *rm, rm_group handle, adder *add, void *list, size_t count)
{
    rmi_group *group = rmi_manager_lock_group(rm, handle);
    if (!group)
        return rm_last_result();
    rmi_addition addition = rmi_addition_begin(&rm->banks, group);
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < count; i++) {
        if (i > 0 && i % RMI_SLICE == 0) {
            rmi_scheduler_yield(&rm->scheduler);
            group = rmi_group_check(&rm->banks, handle);
        }
        result = group ? add(rm, group, list, i, &addition) : RM_ERR_STALE;
    }
    if (group && result != RM_OK)
        rmi_addition_roll_back(&rm->banks, group, &addition);
    rmi_manager_unlock(rm);
    return result;
}

/* ---- Adding and removing ---- */

typedef struct handle_list {
    const rm_handle *handles;
    size_t count;
} handle_list;

static rm_result add_handle(rm_manager *rm, rmi_group *group, void *list, size_t index, rmi_addition *addition)
{
    const handle_list *given = list;
    rmi_resource *resource = rmi_resource_check(&rm->store, given->handles[index]);
    rm_result result = resource ? join_group(rm, group, resource, addition) : RM_ERR_STALE;
    if (result != RM_OK && given->count > 1)
        rm_fail(result, "handles[%zu]: %s", index, rm_last_message());
    return result;
}

rm_result rm_group_add(rm_manager *rm, rm_group group, rm_handle handle)
{
    return rm_group_add_many(rm, group, &handle, 1);
}

rm_result rm_group_add_many(rm_manager *rm, rm_group group, const rm_handle *handles, size_t count)
{
    if (!handles && count)
        return rm_fail(RM_ERR_ARGUMENT, "the handles are NULL");
    return add_all(rm, group, add_handle, &(handle_list){handles, count}, count);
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
    rm_result result = member ? join_group(rm, target, member->edge.target, NULL) : rm_last_result();
    if (member && result == RM_OK && source != target)
        rmi_group_remove(&rm->banks, source, member);
    rmi_manager_unlock(rm);
    return result;
}

/* ---- Loading ---- */

static rmi_resource *load_into(rm_manager *rm, rmi_group *group, rm_request request, rmi_addition *addition)
{
    rmi_key key;
    if (rmi_bank_check_takes(&rm->banks, group->bank, request.type) != RM_OK ||
        rmi_key_parse(&key, &request, NULL) != RM_OK)
        return NULL;
    request.priority = request.priority ? request.priority : group->priority;
    rmi_resource *resource = rmi_scheduler_request(&rm->scheduler, &key, &request);
    return rmi_group_take(rm, group, resource, addition) == RM_OK ? resource : NULL;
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
    rmi_resource *resource = load_into(rm, found, *request, NULL);
    rm_handle handle = resource ? rmi_resource_handle(resource) : rm_null_handle();
    rmi_manager_unlock(rm);
    return handle;
}

typedef struct file_list {
    rm_type type;
    rmi_text names; /* each followed by a NUL */
    size_t count;
    size_t next; /* the offset of the next name to load */
} file_list;

static bool collect_name(const rm_entry *entry, void *user)
{
    file_list *files = user;
    if (!rmi_is_os_metadata_file(entry->name)) {
        rmi_text_append(&files->names, entry->name, strlen(entry->name) + 1);
        files->count++;
    }
    return !files->names.cut;
}

static rm_result add_file_to_group(rm_manager *rm, rmi_group *group, void *list, size_t index, rmi_addition *addition)
{
    (void)index;
    file_list *files = list;
    rm_request request = {.type = files->type, .name = files->names.chars + files->next};
    files->next += strlen(request.name) + 1;
    if (request.type == RM_ANY_TYPE) {
        request.type = rmi_type_for_name(&rm->scheduler, request.name);
        if (!request.type && rm_last_result() == RM_ERR_AMBIGUOUS)
            return RM_ERR_AMBIGUOUS;
        if (!request.type || !rmi_bank_takes(&rm->banks, group->bank, request.type))
            return RM_OK;
    }
    return load_into(rm, group, request, addition) ? RM_OK : rm_last_result();
}

static rm_result check_takes(rm_manager *rm, rm_group group, rm_type type)
{
    const rmi_group *found = rmi_manager_lock_group(rm, group);
    if (!found)
        return rm_last_result();
    rm_result result = type == RM_ANY_TYPE ? RM_OK : rmi_bank_check_takes(&rm->banks, found->bank, type);
    rmi_manager_unlock(rm);
    return result;
}

rm_result rm_group_load_glob(rm_manager *rm, rm_group group, rm_type type, const char *glob)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    file_list files = {.type = type, .names = rmi_text_growing(&rm->store.allocator)};
    rm_result result = rmi_vfs_list(rm->vfs, glob, collect_name, &files);
    if (result == RM_OK)
        result = files.names.cut ? rm_fail(RM_ERR_NO_MEMORY, "out of memory") : check_takes(rm, group, type);
    if (result == RM_OK)
        result = add_all(rm, group, add_file_to_group, &files, files.count);
    rmi_text_free(&files.names);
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
static bool record_in_group(rm_manager *rm, rmi_group *group, rmi_resource *resource)
{
    uint8_t flags = rmi_record_of(resource)->flags;
    const rmi_type *type = rmi_resource_type(&rm->store, resource);
    if ((flags & RMI_ADOPTED) || !rmi_bank_takes(&rm->banks, group->bank, type->id))
        return true;
    if (!(flags & RMI_UNIQUE))
        return join_group(rm, group, resource, NULL) == RM_OK;
    return !type->desc.clone || load_into(rm, group, rmi_resource_request(resource), NULL);
}

void rmi_record_use(rm_manager *rm, rm_handle handle)
{
    bool recorded = true;
    rmi_manager_lock(rm);
    rmi_resource *resource = rmi_resource_find(&rm->store, handle);
    RMI_EACH (link, &rm->banks.recorders)
        recorded &= !resource || record_in_group(rm, RMI_ITEM(link, rmi_group, recorder), resource);
    rmi_manager_unlock(rm);
    if (!recorded)
        rmi_logf(&rm->log, RM_LOG_WARNING, "\"%s\" is missing from a recording: %s", rmi_resource_name(resource),
                 rm_last_message());
}
