/* Polls the inputs of a cooked mount for changes. */
#include "pipeline/cook/watch.h"

#include "base/os/spelling.h"
#include "base/text.h"

#include <string.h>

#define FILES_PER_POLL 64
#define SLICE_PAUSE_US 5000
#define ROUND_PAUSE_US 100000
#define QUIET_US 50000 /* how long a changed file must stay the same, since it may be half written */
/* A file this fresh can change again within the tick of its time, which is 2 s on FAT. So its contents are compared
 * too, unless it is large. */
#define FRESH_MS 2000
#define LARGEST_COMPARED ((uint64_t)4 << 20)

typedef struct file_state {
    uint64_t stamp; /* 0 if it is missing */
    bool hashed;
    rmi_hash128 hash;
} file_state;

typedef struct rmi_watched_input {
    rmi_input_kind kind;
    char *name;
    RMI_ARRAY(void *) dependants;
    /* Only the polling thread changes these. */
    file_state known;
    bool unsettled;
    uint64_t unsettled_stamp;
} watched_input;

/* ---- Looking at a file ---- */

typedef struct spelling {
    const char *wanted;
    char *found;
} spelling;

static bool take_spelling(const rm_entry *entry, void *user)
{
    spelling *s = user;
    if (rmi_compare_folded(entry->name, s->wanted) != 0)
        return true;
    memcpy(s->found, entry->name, strlen(entry->name) + 1);
    return false;
}

static rm_result status_of_source(const rmi_source_files *sources, char *name, rmi_file_status *status)
{
    char path[RMI_PATH_SIZE];
    rm_result result = rmi_join_path(path, sources->folder, name);
    if (result == RM_OK)
        result = rmi_path_status(path, true, status);
    if (result != RM_OK)
        return result;
    /* A cooker must see the same name on every system, however it was asked for. */
    size_t length = strlen(name);
    char *in_path = path + strlen(path) - length;
    rmi_spell_as_on_disk(path, in_path);
    memcpy(name, in_path, length + 1);
    return RM_OK;
}

rm_result rmi_locate_source(const rmi_source_files *sources, const char *name, char spelled[RM_MAX_NAME + 1],
                            rmi_file_status *status)
{
    if (rm_mounts_of(sources->rm, name, NULL, 0) == 0)
        return rm_last_result();
    memcpy(spelled, name, strlen(name) + 1);
    rm_result result = status_of_source(sources, spelled, status);
    if (result != RM_ERR_NOT_FOUND)
        return result;
    result = rm_list(sources->rm, name, take_spelling, &(spelling){name, spelled});
    return result == RM_OK ? status_of_source(sources, spelled, status) : result;
}

rm_result rmi_input_status(const rmi_source_files *sources, rmi_input_kind kind, const char *name,
                           rmi_file_status *status)
{
    char path[RMI_PATH_SIZE];
    if (kind == RMI_INPUT_MOUNTED)
        return rmi_locate_source(sources, name, path, status);
    rm_result result = rmi_input_path(sources, kind, name, path);
    return result == RM_OK ? rmi_path_status(path, true, status) : result;
}

static file_state look_at(const rmi_source_files *sources, const watched_input *file, bool hash_anyway)
{
    rmi_file_status status = {0};
    if (rmi_input_status(sources, file->kind, file->name, &status) != RM_OK)
        return (file_state){0};
    int64_t age_ms = rmi_wall_ms() - status.modified_ns / 1000000;
    bool fresh = age_ms > -FRESH_MS && age_ms < FRESH_MS;
    file_state state = {.stamp = status.stamp | 1};
    if ((fresh || hash_anyway) && status.size <= LARGEST_COMPARED)
        state.hashed = rmi_hash_input(sources, file->kind, file->name, &state.hash) == RM_OK && fresh;
    return state;
}

/* ---- Adding ---- */

static void free_input(const rm_allocator *allocator, watched_input *file)
{
    rmi_free_string(allocator, file->name);
    RMI_ARRAY_FREE(allocator, &file->dependants);
    RMI_DELETE(allocator, file);
}

/* The lock is released while it looks at the disk. */
static watched_input *find_or_add(rmi_input_watch *watch, rmi_input_kind kind, const char *name, uint64_t id)
{
    const rm_allocator *allocator = &watch->sources->allocator;
    watched_input *file = rmi_map_get(&watch->by_id, id);
    if (file)
        return file;
    file = RMI_NEW(allocator, watched_input);
    if (!file)
        return NULL;
    *file = (watched_input){.kind = kind, .name = rmi_copy_string(allocator, name)};
    rmi_unlock(&watch->mutex);
    if (file->name)
        file->known = look_at(watch->sources, file, false);
    rmi_lock(&watch->mutex);
    watched_input *rival = rmi_map_get(&watch->by_id, id);
    if (rival || !file->name || !RMI_RESERVE(allocator, &watch->files, watch->files.count + 1) ||
        !rmi_map_put(allocator, &watch->by_id, id, file)) {
        free_input(allocator, file);
        return rival;
    }
    return watch->files.items[watch->files.count++] = file;
}

rm_result rmi_input_watch_add(rmi_input_watch *watch, rmi_input_kind kind, const char *name, void *dependant)
{
    const rm_allocator *allocator = &watch->sources->allocator;
    uint64_t id = rmi_hash_seeded(name, strlen(name), kind), pair = rmi_mix(id) ^ (uintptr_t)dependant;
    rmi_lock(&watch->mutex);
    watched_input *file = find_or_add(watch, kind, name, id);
    bool added = file && rmi_map_get(&watch->pairs, pair);
    if (file && !added && RMI_RESERVE(allocator, &file->dependants, file->dependants.count + 1) &&
        rmi_map_put(allocator, &watch->pairs, pair, file)) {
        file->dependants.items[file->dependants.count++] = dependant;
        added = true;
    }
    rmi_unlock(&watch->mutex);
    return added ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "no memory to watch \"%s\"", name);
}

/* ---- Polling ---- */

typedef enum verdict { UNCHANGED, NEWLY_UNSETTLED, STILL_CHANGING, CHANGED } verdict;

static verdict poll_input(const rmi_source_files *sources, watched_input *file)
{
    file_state now = look_at(sources, file, file->known.hashed);
    bool differs = now.stamp != file->known.stamp || (file->known.hashed && !rmi_same_hash(now.hash, file->known.hash));
    bool was_unsettled = file->unsettled;
    if (was_unsettled ? now.stamp == file->unsettled_stamp : !differs) {
        file->known = now;
        file->unsettled = false;
        return was_unsettled ? CHANGED : UNCHANGED;
    }
    file->unsettled = true;
    file->unsettled_stamp = now.stamp;
    return was_unsettled ? STILL_CHANGING : NEWLY_UNSETTLED;
}

static void tell_dependants(rmi_input_watch *watch, const watched_input *file, void (*changed)(void *, void *),
                            void *context)
{
    for (size_t i = 0;; i++) {
        rmi_lock(&watch->mutex);
        void *dependant = i < file->dependants.count ? file->dependants.items[i] : NULL;
        rmi_unlock(&watch->mutex);
        if (!dependant)
            return;
        changed(dependant, context);
    }
}

uint32_t rmi_input_watch_poll(rmi_input_watch *watch, void (*changed)(void *dependant, void *context), void *context)
{
    size_t first = watch->next;
    bool again = false;
    for (; watch->next < first + FILES_PER_POLL; watch->next++) {
        rmi_lock(&watch->mutex);
        watched_input *file = watch->next < watch->files.count ? watch->files.items[watch->next] : NULL;
        rmi_unlock(&watch->mutex);
        if (!file)
            break;
        verdict found = poll_input(watch->sources, file);
        again |= found == NEWLY_UNSETTLED;
        if (found == CHANGED)
            tell_dependants(watch, file, changed, context);
    }
    bool ended = watch->next < first + FILES_PER_POLL;
    /* This slice is polled again soon, so that a change need not wait for a whole round. */
    if (again || ended)
        watch->next = again ? first : 0;
    return again ? QUIET_US : ended ? ROUND_PAUSE_US : SLICE_PAUSE_US;
}

void rmi_input_watch_free(rmi_input_watch *watch)
{
    const rm_allocator *allocator = &watch->sources->allocator;
    for (size_t i = 0; i < watch->files.count; i++)
        free_input(allocator, watch->files.items[i]);
    RMI_ARRAY_FREE(allocator, &watch->files);
    rmi_map_free(allocator, &watch->by_id);
    rmi_map_free(allocator, &watch->pairs);
    rmi_mutex_destroy(&watch->mutex);
}
