/* The folders of a watched tree: which there are, and when each needs a scan. */
#include "vfs/folder/watched_folders.h"

#include "base/hash.h"
#include "base/text.h"

#include <string.h>

/* Links can multiply the paths to one folder, or lead to a whole disk. Beyond this many, only the folders that a
 * look-up enters are watched. */
#define MOST_BEHIND_LINKS 4096

typedef struct sighting {
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    bool is_link;
} sighting;

/* RM_ERR_NOT_FOUND also for what is not a folder. */
static rm_result look_at_folder(const rmi_watched_folders *set, const char *name, sighting *seen)
{
    rm_result result = rmi_join_path(seen->path, set->tree->root, name);
    if (result == RM_OK)
        result = rmi_follow_status(seen->path, &seen->status, &seen->is_link);
    return result == RM_OK && seen->status.kind != RMI_FILE_FOLDER ? RM_ERR_NOT_FOUND : result;
}

static bool leaves_the_tree(const rmi_watched_folders *set, const char *path)
{
    bool allowed = false;
    return rmi_tree_allows(set->tree, path, &allowed) == RM_OK && !allowed;
}

static rmi_watched_folder *get_watched_folder(rmi_watched_folders *set, const char *name, size_t length)
{
    uint64_t key = rmi_hash_bytes(name, length);
    rmi_lock(&set->lock);
    rmi_watched_folder *folder = rmi_big_map_get(&set->by_name, key);
    rmi_unlock(&set->lock);
    return folder;
}

rmi_watched_folder *rmi_watched_folders_get(rmi_watched_folders *set, const char *name)
{
    return get_watched_folder(set, name, strlen(name));
}

/* Needs the lock. */
static void queue_scan(rmi_watched_folders *set, rmi_watched_folder *folder, const sighting *seen)
{
    if (folder->stamp != seen->status.stamp) {
        uint32_t doubt_us = rmi_stamp_doubt_us(&seen->status);
        folder->doubt_until = doubt_us ? rmi_now_us() + doubt_us : 0;
    }
    folder->identity = seen->status.identity;
    folder->stamp = seen->status.stamp;
    if (!folder->queued.next)
        rmi_list_append(&set->to_scan, &folder->queued);

    /* Nothing watches the folders above the root, where it may be swapped for another. */
    bool polled = !folder->name[0] || seen->is_link || (folder->behind_link && !rmi_notify_reaches_behind_links());
    if (polled && !folder->polled.next) {
        rmi_list_append(&set->links, &folder->polled);
        set->link_count++;
    }
}

static void free_folder(rmi_watched_folders *set, rmi_watched_folder *folder)
{
    rmi_free(set->allocator, folder, sizeof *folder + strlen(folder->name) + 1);
}

static bool add_watched_folder(rmi_watched_folders *set, const char *name, const sighting *seen, bool behind_link)
{
    size_t length = strlen(name);
    rmi_watched_folder *folder = rmi_alloc_zeroed(set->allocator, 1, sizeof *folder + length + 1);
    if (!folder)
        return false;
    memcpy(folder->name, name, length + 1);
    folder->behind_link = behind_link;
    /* Covered first, since a look-up that finds it in the set counts on notifications. */
    if (set->notify)
        (void)rmi_notify_cover(set->notify, name);

    uint64_t key = rmi_hash_bytes(name, length);
    rmi_lock(&set->lock);
    bool known = rmi_big_map_get(&set->by_name, key) != NULL;
    bool added = !known && rmi_big_map_put(set->allocator, &set->by_name, key, folder);
    if (added) {
        rmi_list_append(&set->all, &folder->swept);
        set->behind_link_count += behind_link;
        queue_scan(set, folder, seen);
    }
    rmi_unlock(&set->lock);
    if (!added)
        free_folder(set, folder);
    return known || added;
}

static void discard_watched_folder(rmi_watched_folders *set, rmi_watched_folder *folder)
{
    rmi_lock(&set->lock);
    rmi_big_map_remove(&set->by_name, rmi_hash_bytes(folder->name, strlen(folder->name)));
    set->link_count -= folder->polled.next != NULL;
    set->behind_link_count -= folder->behind_link;
    rmi_list_remove(&folder->swept);
    rmi_list_remove(&folder->polled);
    rmi_list_remove(&folder->queued);
    rmi_unlock(&set->lock);
    free_folder(set, folder);
}

rm_result rmi_watched_folders_enter(const char *name, bool behind_link, void *context)
{
    rmi_watched_folders *set = context;
    if (strlen(name) > RM_MAX_NAME || rmi_watched_folders_get(set, name))
        return RM_OK;
    sighting seen;
    rm_result result = look_at_folder(set, name, &seen);
    if (result != RM_OK || (behind_link && leaves_the_tree(set, seen.path)))
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    return add_watched_folder(set, name, &seen, behind_link) ? RM_OK : RM_ERR_NO_MEMORY;
}

/* ---- Folders that no look-up has entered ---- */

static bool holds_no_assets(const char *entry)
{
    return strcmp(entry, ".git") == 0 || strcmp(entry, ".hg") == 0 || strcmp(entry, ".svn") == 0 ||
           rmi_is_own_entry(entry);
}

/* The length of the name of the folder above. */
static size_t parent_name_length(const char *name, size_t length)
{
    while (length > 0 && name[--length] != '/')
        continue;
    return length;
}

static bool leads_back_up(rmi_watched_folders *set, const char *name, uint64_t identity)
{
    for (size_t length = strlen(name); length > 0;) {
        length = parent_name_length(name, length);
        const rmi_watched_folder *above = get_watched_folder(set, name, length);
        if (above && above->identity == identity)
            return true;
    }
    return false;
}

bool rmi_watched_folders_discover(rmi_watched_folders *set, const char *name)
{
    size_t length = parent_name_length(name, strlen(name));
    const rmi_watched_folder *parent = get_watched_folder(set, name, length);
    if (!parent || holds_no_assets(length ? name + length + 1 : name))
        return true;
    sighting seen;
    rm_result result = look_at_folder(set, name, &seen);
    if (result != RM_OK)
        return result != RM_ERR_NO_MEMORY;
    bool behind_link = parent->behind_link || seen.is_link;
    rmi_lock(&set->lock);
    bool too_many = set->behind_link_count >= MOST_BEHIND_LINKS;
    rmi_unlock(&set->lock);
    if (behind_link && (too_many || leads_back_up(set, name, seen.status.identity) || leaves_the_tree(set, seen.path)))
        return true;
    return add_watched_folder(set, name, &seen, behind_link);
}

/* ---- Checking ---- */

static bool lose_folder(rmi_watched_folders *set, rmi_watched_folder *folder)
{
    bool was_there = folder->identity != 0;
    if (set->notify && was_there)
        rmi_notify_uncover(set->notify, folder->name);
    if (folder->name[0])
        discard_watched_folder(set, folder);
    else
        folder->identity = 0;
    return was_there;
}

bool rmi_watched_folder_check(rmi_watched_folders *set, rmi_watched_folder *folder, rmi_folder_check kind)
{
    sighting seen;
    rm_result result = look_at_folder(set, folder->name, &seen);
    if (result == RM_ERR_NOT_FOUND)
        return lose_folder(set, folder);
    if (result != RM_OK)
        return false; /* the failure may pass, and says nothing about the folder */
    bool replaced = seen.status.identity != folder->identity;
    if (replaced && folder->name[0] && leaves_the_tree(set, seen.path))
        return lose_folder(set, folder);
    if (set->notify && (replaced || kind >= RMI_CHECK_COVER))
        (void)rmi_notify_cover(set->notify, folder->name);

    bool scan = replaced || kind == RMI_CHECK_SUSPECT;
    if (kind >= RMI_CHECK_STAMP) {
        bool doubt_is_over = folder->doubt_until && rmi_now_us() >= folder->doubt_until;
        if (doubt_is_over)
            folder->doubt_until = 0;
        scan |= doubt_is_over || seen.status.stamp != folder->stamp;
    }
    if (scan) {
        rmi_lock(&set->lock);
        queue_scan(set, folder, &seen);
        rmi_unlock(&set->lock);
    }
    return replaced;
}

bool rmi_watched_folders_next_scan(rmi_watched_folders *set, char name[RM_MAX_NAME + 1])
{
    rmi_lock(&set->lock);
    rmi_link *link = rmi_list_pop(&set->to_scan);
    if (link) {
        const char *next = RMI_ITEM(link, rmi_watched_folder, queued)->name;
        memcpy(name, next, strlen(next) + 1);
    }
    rmi_unlock(&set->lock);
    return link != NULL;
}

bool rmi_watched_folders_init(rmi_watched_folders *set, rmi_tree *tree, rmi_notify *notify)
{
    *set = (rmi_watched_folders){.allocator = tree->listings.allocator, .tree = tree, .notify = notify};
    rmi_mutex_init(&set->lock);
    rmi_list_init(&set->all);
    rmi_list_init(&set->links);
    rmi_list_init(&set->to_scan);
    sighting seen = {0}; /* if the root has gone already, the first check will find that */
    (void)look_at_folder(set, "", &seen);
    return add_watched_folder(set, "", &seen, false);
}

void rmi_watched_folders_destroy(rmi_watched_folders *set)
{
    while (!rmi_list_empty(&set->all))
        discard_watched_folder(set, RMI_ITEM(set->all.next, rmi_watched_folder, swept));
    rmi_big_map_free(set->allocator, &set->by_name);
    rmi_mutex_destroy(&set->lock);
}
