/* The public calls that save a bank, load one, and read the names in its file. */
#include "bank/saved.h"
#include "base/error.h"
#include "base/os/file.h"
#include "manager/groups.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_FILE_LIMIT (UINT64_C(2) << 30)

/* ---- Saving ---- */

/* Waits for the members whose data is to be saved. Unlocks. */
static rm_result await_contents(rm_manager *rm, const rmi_bank *bank)
{
    RMI_ARRAY(rm_handle) pending = {0};
    bool listed = true;
    RMI_EACH (link, &bank->groups) {
        const rmi_group *group = RMI_ITEM(link, rmi_group, link);
        for (const rmi_link *member = group->members.next; listed && member != &group->members; member = member->next) {
            rmi_resource *resource = rmi_member_resource(member);
            if (rmi_is_saved_whole(resource) && rmi_resource_status(resource) == RM_PENDING)
                listed = RMI_PUSH(&rm->store.allocator, &pending, rmi_resource_handle(resource));
        }
    }
    if (listed)
        rmi_scheduler_wait(&rm->scheduler, pending.items, pending.count, RM_FOREVER);
    RMI_ARRAY_FREE(&rm->store.allocator, &pending);
    return listed ? RM_PENDING : RM_ERR_NO_MEMORY;
}

static rm_result take_snapshot(rm_manager *rm, rm_bank handle, rmi_bank_image *image)
{
    rm_result result = RM_PENDING;
    rmi_manager_lock(rm);
    while (result == RM_PENDING) {
        const rmi_bank *bank = rmi_bank_check(&rm->banks, handle);
        result = bank ? rmi_bank_snapshot(&rm->store, bank, image) : RM_ERR_STALE;
        if (result == RM_PENDING) {
            rmi_bank_image_free(&rm->store, image);
            result = await_contents(rm, bank);
        }
    }
    rmi_manager_unlock(rm);
    return result;
}

static rm_result call_save_hook(rm_manager *rm, const rmi_kept_version *kept, rm_writer *writer)
{
    const rm_type_desc *desc = &rmi_type_at(&rm->store, kept->version->type)->desc;
    rmi_callback callback;
    rmi_manager_enter(rm, &callback, RMI_LOAD_CALLBACK);
    rmi_forget_error();
    rm_result result = desc->save(writer, kept->data, desc->user);
    rmi_manager_leave(rm, &callback);
    if (result == RM_OK && (result = rm_writer_status(writer)) == RM_OK)
        return RM_OK;

    const char *cause = rm_last_result() == result ? rm_last_message() : rm_result_name(result);
    rmi_manager_lock(rm);
    const rmi_resource *resource = rmi_resource_find(&rm->store, kept->handle);
    result = rm_fail(result == RM_PENDING ? RM_ERR_ARGUMENT : result, "the save hook failed for %s \"%s\": %s",
                     desc->name, resource ? rmi_resource_name(resource) : "", cause);
    rmi_manager_unlock(rm);
    return result;
}

/* Each hook gets an empty writer of its own, so that it can't spoil what another wrote. */
static rm_result add_contents(rm_manager *rm, rmi_bank_image *image)
{
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < image->kept.count; i++) {
        rm_writer writer = rm_writer_growing(&rm->store.allocator);
        result = call_save_hook(rm, &image->kept.items[i], &writer);
        rmi_bank_image_add_contents(image, (rm_bytes){writer.data, writer.size});
        rm_writer_free(&writer);
    }
    return result;
}

static rm_result write_image(rm_manager *rm, const rmi_bank_image *image, const char *path)
{
    uint64_t limit = rm->scheduler.config.limits.file_bytes;
    if (image->file.size <= limit)
        return rmi_write_whole_file(path, image->file.data, image->file.size);
    return rm_fail(RM_ERR_LIMIT, "it has %zu bytes, so it could not be loaded again; limits.file_bytes is %" PRIu64,
                   image->file.size, limit);
}

rm_result rm_bank_save(rm_manager *rm, rm_bank bank, const char *path)
{
    rm_result result = rmi_check_may_block(rm, "rm_bank_save");
    if (result != RM_OK)
        return result;
    if (!path)
        return rm_fail(RM_ERR_ARGUMENT, "the path is NULL");
    rmi_bank_image image = {0};
    result = take_snapshot(rm, bank, &image);
    if (result == RM_OK)
        result = add_contents(rm, &image);
    if (result == RM_OK)
        result = rmi_bank_image_seal(&image);
    if (result == RM_OK)
        result = write_image(rm, &image, path);
    if (result != RM_OK)
        rm_fail(result, "the bank was not saved as \"%s\": %s", path, rm_last_message());
    rmi_manager_lock(rm);
    rmi_bank_image_free(&rm->store, &image);
    rmi_manager_unlock(rm);
    return result;
}

/* ---- Reading ---- */

typedef struct bank_file {
    rm_allocator allocator;
    const char *path;
    char *bytes;
    size_t size;
    rmi_saved_bank saved;
} bank_file;

static rm_result name_the_bank_file(const bank_file *file, rm_result result)
{
    return result == RM_OK ? RM_OK : rm_fail(result, "saved bank \"%s\": %s", file->path, rm_last_message());
}

/* The file is to be closed even if this fails. */
static rm_result open_bank_file(bank_file *file, uint64_t limit)
{
    if (!file->path) {
        rm_fail(RM_ERR_ARGUMENT, "the path is NULL");
        return RM_ERR_ARGUMENT;
    }
    rm_result result = rmi_read_whole_file(&file->allocator, file->path, limit, &file->bytes, &file->size);
    if (result != RM_OK)
        return result;
    return name_the_bank_file(
        file, rmi_saved_bank_parse(&file->allocator, (rm_bytes){file->bytes, file->size}, &file->saved));
}

static void close_bank_file(bank_file *file)
{
    rmi_saved_bank_free(&file->allocator, &file->saved);
    rmi_free(&file->allocator, file->bytes, file->size + 1);
}

/* ---- Loading ---- */

typedef struct bank_loader {
    rm_manager *rm;
    const rmi_saved_bank *saved;
    rmi_bank *bank;
    rmi_resource **resources; /* by their place in the file; a group holds each that has been made */
    size_t members;           /* added so far */
} bank_loader;

static rm_type find_type(rm_manager *rm, const char *name)
{
    rm_type type = rmi_type_find(&rm->store, name);
    if (!type)
        rm_fail(RM_ERR_NOT_FOUND, "it needs the type \"%s\"; register that first", name);
    return type;
}

/* This comes first, so that a file from a game with other types starts no load. It needs no lock. */
static rm_result check_types(rm_manager *rm, const rmi_saved_bank *bank)
{
    for (size_t i = 0; i < bank->resources.count; i++) {
        const rmi_saved_resource *saved = &bank->resources.items[i];
        rm_type type = find_type(rm, saved->type);
        if (!type)
            return RM_ERR_NOT_FOUND;
        if (saved->kind != RMI_SAVED_SHARED && !rmi_type_at(&rm->store, type)->desc.restore)
            return rm_fail(RM_ERR_UNSUPPORTED, "it has the data of %s \"%s\", but the type has no restore hook",
                           saved->type, saved->name);
    }
    return RM_OK;
}

static rmi_resource *load_resource(rm_manager *rm, const rmi_saved_resource *saved, int priority)
{
    rmi_key key;
    if (rmi_saved_key(saved, find_type(rm, saved->type), &key) != RM_OK)
        return NULL;
    if (saved->kind == RMI_SAVED_SHARED)
        return rmi_scheduler_request(&rm->scheduler, &key, &(rm_request){.priority = priority});
    uint8_t flags = saved->kind == RMI_SAVED_UNIQUE ? RMI_UNIQUE : RMI_ADOPTED;
    rmi_resource *resource = rmi_scheduler_restore(&rm->scheduler, &key, flags, saved->contents);
    if (resource)
        rmi_links_of(resource)->own_id = saved->own_id;
    return resource;
}

/* Unlocks. Nobody else has a handle of the bank or its groups yet, so they stay as they are meanwhile. */
static rm_result load_group(bank_loader *l, const rmi_saved_group *saved)
{
    rmi_group *group = rmi_group_create(&l->rm->banks, l->bank, saved->name);
    if (!group)
        return rm_last_result();
    group->priority = saved->priority;
    rm_result result = RM_OK;
    for (rm_reader members = rm_reader_over(saved->members); result == RM_OK && rm_reader_left(&members);) {
        if (++l->members % RMI_SLICE == 0)
            rmi_scheduler_yield(&l->rm->scheduler);
        uint32_t place = rm_read_u32(&members);
        if (!l->resources[place])
            l->resources[place] = load_resource(l->rm, &l->saved->resources.items[place], group->priority);
        result = rmi_group_take(l->rm, group, l->resources[place], NULL);
    }
    return result;
}

/* With the lock. Unlocks. */
static rm_result load_groups(bank_loader *l, rm_bank *handle)
{
    rm_result result = RM_OK;
    l->bank->unfinished = true;
    for (size_t i = 0; result == RM_OK && i < l->saved->groups.count; i++)
        result = load_group(l, &l->saved->groups.items[i]);
    l->bank->unfinished = false;
    if (result == RM_OK) {
        *handle = l->bank->handle;
    } else {
        rmi_bank_destroy(&l->rm->banks, l->bank);
        rmi_scheduler_drain(&l->rm->scheduler);
    }
    return result;
}

static rm_result load_bank(rm_manager *rm, const rmi_saved_bank *saved, rm_bank *handle)
{
    rm_type type = *saved->type ? find_type(rm, saved->type) : RM_ANY_TYPE;
    rm_result result = type ? check_types(rm, saved) : RM_ERR_NOT_FOUND;
    if (result != RM_OK)
        return result;
    size_t places = saved->resources.count + 1;
    bank_loader l = {.rm = rm, .saved = saved};
    l.resources = rmi_alloc_zeroed(&rm->store.allocator, places, sizeof(rmi_resource *));
    if (!l.resources)
        return RM_ERR_NO_MEMORY;
    rmi_manager_lock(rm);
    l.bank = rmi_bank_create(&rm->banks, saved->name, type);
    result = l.bank ? load_groups(&l, handle) : rm_last_result();
    rmi_manager_unlock(rm);
    rmi_free(&rm->store.allocator, (void *)l.resources, places * sizeof(rmi_resource *));
    return result;
}

rm_bank rm_bank_load(rm_manager *rm, const char *path)
{
    rm_bank bank = {0};
    if (rmi_check_manager(rm) != RM_OK)
        return bank;
    bank_file file = {.allocator = rm->store.allocator, .path = path};
    if (open_bank_file(&file, rm->scheduler.config.limits.file_bytes) == RM_OK)
        name_the_bank_file(&file, load_bank(rm, &file.saved, &bank));
    close_bank_file(&file);
    return bank;
}

/* ---- The files behind a saved bank ---- */

/* Stores the name of a resource's file; false if it has none. For a virtual resource, that is its default. */
static bool file_of(const rmi_saved_resource *resource, char name[RM_MAX_NAME + 1])
{
    rmi_name parsed;
    if (resource->kind != RMI_SAVED_SHARED || rmi_name_parse(&parsed, resource->name) != RM_OK)
        return false;
    memcpy(name, parsed.chars, parsed.length + 1);
    for (rmi_virtual_name pieces; rmi_name_split_virtual(name, &pieces);) {
        if (!pieces.fallback)
            return false;
        memmove(name, pieces.fallback, pieces.fallback_length);
        name[pieces.fallback_length] = '\0';
    }
    return true;
}

rm_result rm_list_bank_files(const char *path, const rm_allocator *allocator,
                             bool (*visit)(const char *name, void *user), void *user)
{
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "visit is NULL");
    bank_file file = {.allocator = rmi_allocator_or_default(allocator), .path = path};
    rmi_map seen = {0};
    rm_result result = open_bank_file(&file, DEFAULT_FILE_LIMIT);
    for (size_t i = 0; result == RM_OK && i < file.saved.resources.count; i++) {
        char name[RM_MAX_NAME + 1];
        rm_id id = file_of(&file.saved.resources.items[i], name) ? rmi_name_id(name, strlen(name)) : 0;
        if (!id || rmi_map_get(&seen, id))
            continue;
        if (!rmi_map_put(&file.allocator, &seen, id, &file))
            result = RM_ERR_NO_MEMORY;
        else if (!visit(name, user))
            break;
    }
    rmi_map_free(&file.allocator, &seen);
    close_bank_file(&file);
    return result;
}
