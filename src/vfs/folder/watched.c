/* The names that a watcher watches, and what was last seen under each.
 *
 * Loads report their sightings here just as polls do. So a file that came and went between two polls is still a change
 * if a load saw it, and one that was written just before it was first loaded is none. */
#include "vfs/folder/watched.h"

#include "base/hash.h"
#include "name/name.h"

#include <string.h>

#define HASHED_BYTES ((uint64_t)1 << 20)
#define LULL_US 15000 /* before asking for a writer, which may get in its way; less than a report waits */

void rmi_watched_init(rmi_watched_set *set, const rm_allocator *allocator)
{
    *set = (rmi_watched_set){.allocator = allocator};
    rmi_mutex_init(&set->lock);
}

void rmi_watched_destroy(rmi_watched_set *set)
{
    while (set->all) {
        rmi_watched *watched = set->all;
        set->all = watched->next;
        rmi_free(set->allocator, watched, sizeof *watched + strlen(watched->name) + 1);
    }
    rmi_map_free(set->allocator, &set->by_id);
    rmi_map_free(set->allocator, &set->folders);
    rmi_mutex_destroy(&set->lock);
}

/* Under the lock. */
static rmi_watched *add(rmi_watched_set *set, const char *name, rm_id id)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (!rmi_map_put(set->allocator, &set->folders, rmi_name_id(name, (size_t)(slash - name)), set))
            return NULL;
    }
    size_t size = strlen(name) + 1;
    rmi_watched *watched = rmi_alloc_zeroed(set->allocator, 1, sizeof *watched + size);
    if (!watched || !rmi_map_put(set->allocator, &set->by_id, id, watched)) {
        rmi_free(set->allocator, watched, sizeof *watched + size);
        return NULL;
    }
    memcpy(watched->name, name, size);
    watched->next = set->all;
    set->all = watched;
    return watched;
}

rmi_watched *rmi_watched_track(rmi_watched_set *set, const char *name)
{
    rm_id id = rmi_name_id(name, strlen(name));
    rmi_lock(&set->lock);
    rmi_watched *watched = rmi_map_get(&set->by_id, id);
    if (!watched)
        watched = add(set, name, id);
    rmi_unlock(&set->lock);
    return watched;
}

void rmi_watched_activate(rmi_watched_set *set, rmi_watched *watched)
{
    if (watched->active)
        return;
    watched->active = true;
    watched->next_active = set->active;
    set->active = watched;
}

/* ---- Sightings ---- */

/* Under the lock. */
static void mark_changed(rmi_watched_set *set, rmi_watched *watched)
{
    watched->changed = true;
    watched->stirred_at = rmi_now_us();
    rmi_watched_activate(set, watched);
}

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

void rmi_watched_saw(rmi_watched_set *set, rmi_watched *watched, rm_result result, const rmi_found *found,
                     const rmi_file *file)
{
    /* A file this fresh can be written again under the same stamp, so only its content will tell. */
    uint32_t doubt_us = file ? rmi_stamp_doubt_us(&found->status) : 0;
    uint64_t content = doubt_us ? hash_content(*file, found->status.size) : 0;
    uint64_t stamp = result == RM_OK ? found->status.stamp : (uint64_t)result;

    rmi_lock(&set->lock);
    if ((watched->seen && stamp != watched->stamp) || (doubt_us && watched->doubt_until && content != watched->content))
        mark_changed(set, watched);
    if (doubt_us) {
        watched->content = content;
        watched->doubt_until = rmi_now_us() + doubt_us;
        rmi_watched_activate(set, watched);
    }
    watched->seen = true;
    watched->stamp = stamp;
    watched->empty = result == RM_OK && found->status.size == 0;
    set->linked_count = set->linked_count - watched->linked + found->linked;
    watched->linked = found->linked;
    rmi_unlock(&set->lock);
}

/* Once a doubt has run out, the content is compared for the last time. */
static void end_doubt(rmi_watched_set *set, rmi_watched *watched, const char *path, uint64_t doubt_until)
{
    rmi_file file;
    rmi_file_status status;
    bool opened = path && rmi_file_open(path, &file, &status) == RM_OK;
    uint64_t content = opened ? hash_content(file, status.size) : 0;
    if (opened)
        rmi_file_close(file);

    rmi_lock(&set->lock);
    if (watched->doubt_until == doubt_until) { /* else a load has opened it again meanwhile */
        if (opened && !watched->changed && content != watched->content)
            mark_changed(set, watched);
        watched->doubt_until = 0;
    }
    rmi_unlock(&set->lock);
}

static void look_again(rmi_watched_set *set, rmi_watched *watched, bool held_open)
{
    rmi_lock(&set->lock);
    watched->noticed = true;
    watched->held_open = held_open;
    rmi_watched_activate(set, watched);
    rmi_unlock(&set->lock);
}

void rmi_watched_examine(rmi_watched_set *set, rmi_watched *watched, rmi_tree *tree, rmi_notify *notify)
{
    rmi_lock(&set->lock);
    uint64_t doubt_until = watched->doubt_until;
    bool in_a_lull = watched->changed && rmi_now_us() >= watched->stirred_at + LULL_US;
    watched->noticed = watched->held_open = false;
    rmi_unlock(&set->lock);
    bool doubt_is_over = doubt_until && rmi_now_us() >= doubt_until;

    rmi_found found;
    rm_result result = rmi_tree_find(tree, watched->name, notify, &found);
    if (result == RM_ERR_NO_MEMORY) { /* which says nothing about the file: look again in the next poll */
        look_again(set, watched, false);
        return;
    }
    rmi_watched_saw(set, watched, result, &found, NULL);
    if (in_a_lull && result == RM_OK && rmi_file_has_writer(found.path)) /* no notice will come when it closes */
        look_again(set, watched, true);
    if (doubt_is_over)
        end_doubt(set, watched, result == RM_OK ? found.path : NULL, doubt_until);
}

/* ---- Notices ---- */

bool rmi_watched_notice(rmi_watched_set *set, rmi_notice notice, const char *name)
{
    rm_id id = rmi_name_id(name, strlen(name));
    rmi_lock(&set->lock);
    rmi_watched *watched = rmi_map_get(&set->by_id, id);
    if (watched) {
        if (notice != RMI_NOTICE_TOUCHED) {
            watched->made = notice == RMI_NOTICE_MADE;
            watched->writing = notice == RMI_NOTICE_WRITING;
        }
        watched->noticed = true;
        watched->stirred_at = rmi_now_us();
        rmi_watched_activate(set, watched);
    }
    bool is_folder = rmi_map_get(&set->folders, id) != NULL;
    rmi_unlock(&set->lock);
    return is_folder;
}

void rmi_watched_forget_writers(rmi_watched_set *set)
{
    rmi_lock(&set->lock);
    for (rmi_watched *watched = set->all; watched; watched = watched->next)
        watched->writing = watched->made = false;
    rmi_unlock(&set->lock);
}
