/* The files of a watched folder that resources depend on, and what was last seen of each. */
#include "vfs/folder/watched_files.h"

#include "base/compose.h"
#include "base/hash.h"
#include "name/name.h"

#include <string.h>

#define HASHED_BYTES ((uint64_t)1 << 20)
#define LULL_US 15000      /* before asking whether a file has a writer, since asking may get in the writer's way */
#define CHECKS_PER_ENTRY 2 /* that the collector makes for each one added, so that it outpaces them */

/* ---- Entries. These need the lock. ---- */

static rm_id id_of_watched(const char *name)
{
    return rmi_name_id(name, strlen(name));
}

static rmi_watched_file *add_watched_file(rmi_watched_files *set, const char *name)
{
    size_t size = strlen(name) + 1;
    rmi_watched_file *file = rmi_alloc_zeroed(set->allocator, 1, sizeof *file + size);
    if (!file || !rmi_big_map_put(set->allocator, &set->by_id, id_of_watched(name), file)) {
        rmi_free(set->allocator, file, sizeof *file + size);
        return NULL;
    }
    memcpy(file->name, name, size);
    rmi_list_append(&set->all, &file->swept);
    rmi_list_append(&set->by_age, &file->aging);
    if (set->to_collect < set->by_id.count * CHECKS_PER_ENTRY)
        set->to_collect += CHECKS_PER_ENTRY;
    return file;
}

static void set_polled(rmi_watched_files *set, rmi_watched_file *file, bool polled)
{
    if (polled && !file->polled.next) {
        rmi_list_append(&set->links, &file->polled);
        set->link_count++;
    } else if (!polled && file->polled.next) {
        rmi_list_remove(&file->polled);
        set->link_count--;
    }
}

static void discard_watched_file(rmi_watched_files *set, rmi_watched_file *file)
{
    rmi_big_map_remove(&set->by_id, id_of_watched(file->name));
    set_polled(set, file, false);
    rmi_list_remove(&file->swept);
    rmi_list_remove(&file->aging);
    rmi_list_remove(&file->active);
    rmi_free(set->allocator, file, sizeof *file + strlen(file->name) + 1);
}

void rmi_watched_file_activate(rmi_watched_files *set, rmi_watched_file *file)
{
    if (!file->active.next)
        rmi_list_append(&set->active, &file->active);
}

static void mark_changed(rmi_watched_files *set, rmi_watched_file *file, bool written)
{
    file->changed = true;
    file->written |= written;
    file->maybe_new = false;
    file->last_change_at = rmi_now_us();
    rmi_watched_file_activate(set, file);
}

static void mark_noticed(rmi_watched_files *set, rmi_watched_file *file)
{
    file->noticed = true;
    rmi_watched_file_activate(set, file);
}

/* ---- What look-ups and polls see ---- */

/* A file that shrinks meanwhile gives some other hash, which is all that matters. */
static uint64_t hash_content(rmi_file file, uint64_t size)
{
    uint64_t hash = 0;
    uint64_t end = size < HASHED_BYTES ? size : HASHED_BYTES;
    char buffer[8192];
    for (uint64_t offset = 0; offset < end; offset += sizeof buffer) {
        size_t count = end - offset < sizeof buffer ? (size_t)(end - offset) : sizeof buffer;
        if (rmi_file_read(file, offset, buffer, count) != RM_OK)
            return ~hash;
        hash = rmi_mix(hash ^ rmi_hash_bytes(buffer, count));
    }
    return hash;
}

static bool needs_polling(const rmi_found *found)
{
    return found->ends_in_link || (found->behind_link && !rmi_notify_reaches_behind_links());
}

/* Needs the lock. */
static void record_stamp(rmi_watched_files *set, rmi_watched_file *file, rm_result result, const rmi_found *found)
{
    uint64_t stamp = result == RM_OK ? found->status.stamp : (uint64_t)result;
    if (file->seen && stamp != file->stamp)
        mark_changed(set, file, true);
    file->seen = true;
    file->stamp = stamp;
    file->empty = result == RM_OK && found->status.size == 0;
    set_polled(set, file, needs_polling(found));
}

bool rmi_watched_files_saw(rmi_watched_files *set, const char *name, rm_result result, const rmi_found *found,
                           const rmi_file *opened)
{
    /* A file this fresh can be written again under the same stamp, so only its content will tell. */
    uint32_t doubt_us = opened ? rmi_stamp_doubt_us(&found->status) : 0;
    uint64_t content = doubt_us ? hash_content(*opened, found->status.size) : 0;
    bool needs_entry = result != RM_ERR_NOT_FOUND || found->ends_in_link;

    rmi_lock(&set->lock);
    rmi_watched_file *file = rmi_big_map_get(&set->by_id, id_of_watched(name));
    if (!file && needs_entry && (file = add_watched_file(set, name)) != NULL)
        file->maybe_new = true;
    if (file) {
        file->used = true;
        record_stamp(set, file, result, found);
    }
    if (file && doubt_us) {
        if (file->doubt_until && content != file->content)
            mark_changed(set, file, true);
        file->content = content;
        file->doubt_until = rmi_now_us() + doubt_us;
        rmi_watched_file_activate(set, file);
    }
    rmi_unlock(&set->lock);
    return file || !needs_entry;
}

void rmi_watched_files_accept(rmi_watched_files *set, const char *name, rm_result result, const rmi_found *found)
{
    rmi_lock(&set->lock);
    rmi_watched_file *file = rmi_big_map_get(&set->by_id, id_of_watched(name));
    if (file) {
        file->seen = file->written = false;
        file->doubt_until = 0;
        record_stamp(set, file, result, found);
    }
    rmi_unlock(&set->lock);
}

/* Compares the content one last time, once any further write is sure to change the stamp. path is NULL if the file has
 * gone. */
static void end_doubt(rmi_watched_files *set, rmi_watched_file *file, const char *path, uint64_t doubt_until)
{
    rmi_file native;
    rmi_file_status status;
    bool opened = path && rmi_file_open(path, &native, &status) == RM_OK;
    uint64_t content = opened ? hash_content(native, status.size) : 0;
    if (opened)
        rmi_file_close(native);

    rmi_lock(&set->lock);
    if (file->doubt_until == doubt_until) { /* else a load has opened it again meanwhile */
        if (opened && !file->written && content != file->content)
            mark_changed(set, file, true);
        file->doubt_until = 0;
    }
    rmi_unlock(&set->lock);
}

void rmi_watched_file_examine(rmi_watched_files *set, rmi_watched_file *file, const rmi_finder *finder)
{
    uint64_t now = rmi_now_us();
    rmi_lock(&set->lock);
    uint64_t doubt_until = file->doubt_until;
    bool in_a_lull = file->changed && now >= file->last_change_at + LULL_US;
    file->noticed = file->held_open = false;
    rmi_unlock(&set->lock);

    rmi_found found;
    rm_result result = rmi_tree_find(finder->tree, file->name, &finder->hook, &found);
    bool held_open = in_a_lull && result == RM_OK && rmi_file_has_writer(found.path);
    rmi_lock(&set->lock);
    /* A lack of memory says nothing about the file, and no notification will come when such a writer closes it. */
    if (result == RM_ERR_NO_MEMORY || held_open)
        mark_noticed(set, file);
    if (result != RM_ERR_NO_MEMORY)
        record_stamp(set, file, result, &found);
    file->held_open = held_open;
    rmi_unlock(&set->lock);
    if (result != RM_ERR_NO_MEMORY && doubt_until && now >= doubt_until)
        end_doubt(set, file, result == RM_OK ? found.path : NULL, doubt_until);
}

/* ---- Files that appear ---- */

/* Returns, with the lock held, the entry of a name that the disk has told of. That is NULL if no resource depends on
 * the name, or there is no memory, which clears *has_memory. */
static rmi_watched_file *lock_entry(rmi_watched_files *set, const char *spelling, const rmi_watch_poll *poll,
                                    bool *has_memory)
{
    char buffer[RM_MAX_NAME + 1];
    const char *name = rmi_composed(spelling, buffer);
    rm_id id = id_of_watched(name);
    rmi_lock(&set->lock);
    rmi_watched_file *file = rmi_big_map_get(&set->by_id, id);
    if (file)
        return file;
    rmi_unlock(&set->lock);
    bool is_read = poll->is_read(name, poll->context);
    rmi_lock(&set->lock);
    file = rmi_big_map_get(&set->by_id, id);
    if (file || !is_read)
        return file;
    file = add_watched_file(set, name);
    *has_memory = file != NULL;
    if (file) {
        mark_changed(set, file, false);
        mark_noticed(set, file);
    }
    return file;
}

bool rmi_watched_files_notice(rmi_watched_files *set, const char *name, rmi_notice notice, const rmi_watch_poll *poll)
{
    bool has_memory = true;
    rmi_watched_file *file = lock_entry(set, name, poll, &has_memory);
    if (file && notice != RMI_NOTICE_TOUCHED) {
        if (file->maybe_new)
            mark_changed(set, file, false);
        file->noticed_at = rmi_now_us();
        file->writer = notice == RMI_NOTICE_MADE      ? RMI_JUST_MADE
                       : notice == RMI_NOTICE_WRITING ? RMI_BEING_WRITTEN
                                                      : RMI_NO_WRITER;
    }
    if (file) {
        file->last_change_at = rmi_now_us();
        mark_noticed(set, file);
    }
    rmi_unlock(&set->lock);
    return has_memory;
}

bool rmi_watched_files_listed(rmi_watched_files *set, const char *name, bool look_again, const rmi_watch_poll *poll)
{
    bool has_memory = true;
    rmi_watched_file *file = lock_entry(set, name, poll, &has_memory);
    if (file && file->maybe_new)
        mark_changed(set, file, false);
    if (file && look_again)
        mark_noticed(set, file);
    rmi_unlock(&set->lock);
    return has_memory;
}

/* ---- Garbage collection ---- */

/* Needs the lock, and releases it meanwhile. */
static void collect_oldest(rmi_watched_files *set, const rmi_watch_poll *poll)
{
    rmi_watched_file *file = RMI_ITEM(set->by_age.next, rmi_watched_file, aging);
    rmi_list_append(&set->by_age, &file->aging);
    file->used = false;
    rmi_unlock(&set->lock);
    bool is_read = poll->is_read(file->name, poll->context);
    rmi_lock(&set->lock);
    if (is_read || file->used) /* a new load may have found it since the answer */
        return;
    discard_watched_file(set, file);
    set->to_collect += 2; /* resources go in groups, so speed up for as long as there is garbage */
}

bool rmi_watched_files_collect(rmi_watched_files *set, const rmi_watch_poll *poll)
{
    rmi_lock(&set->lock);
    /* Even when nothing is added, it goes round slowly. */
    if (set->to_collect < poll->routine_share)
        set->to_collect = poll->routine_share;
    if (set->to_collect > set->by_id.count * CHECKS_PER_ENTRY)
        set->to_collect = set->by_id.count * CHECKS_PER_ENTRY;
    while (set->to_collect > 0 && set->by_id.count > 0 && !rmi_slice_is_over(poll->slice)) {
        set->to_collect--;
        collect_oldest(set, poll);
        rmi_slice_spend(poll->slice, (size_t)2 * RMI_COST_MEMORY);
    }
    bool behind = set->to_collect > poll->routine_share && set->by_id.count > 0;
    rmi_unlock(&set->lock);
    return behind;
}

void rmi_watched_files_init(rmi_watched_files *set, const rm_allocator *allocator)
{
    *set = (rmi_watched_files){.allocator = allocator};
    rmi_mutex_init(&set->lock);
    rmi_list_init(&set->all);
    rmi_list_init(&set->by_age);
    rmi_list_init(&set->links);
    rmi_list_init(&set->active);
}

void rmi_watched_files_destroy(rmi_watched_files *set)
{
    while (!rmi_list_empty(&set->all))
        discard_watched_file(set, RMI_ITEM(set->all.next, rmi_watched_file, swept));
    rmi_big_map_free(set->allocator, &set->by_id);
    rmi_mutex_destroy(&set->lock);
}
