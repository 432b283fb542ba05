/* Reads every file of an archive in memory: whole, as a stream, and after a seek. */
#include "archive_walk.h"

#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_FILE ((size_t)1 << 20)

static void ignore_log(rm_log_level level, const char *message, void *user)
{
    (void)level;
    (void)message;
    (void)user;
}

static void read_from(rm_stream *stream, size_t offset, const rm_bytes *whole)
{
    uint8_t piece[5000];
    size_t got = sizeof piece;
    FUZZ_CHECK(rm_stream_seek(stream, offset) == RM_OK);
    while (offset < LARGEST_FILE && got > 0 && rm_stream_read(stream, piece, sizeof piece, &got) == RM_OK) {
        FUZZ_CHECK(!whole ||
                   (offset + got <= whole->size && memcmp(piece, (const char *)whole->data + offset, got) == 0));
        offset += got;
    }
}

static bool read_file(const rm_entry *entry, void *rm)
{
    char canonical[RM_MAX_NAME + 1];
    FUZZ_CHECK(rm_normalize_name(entry->name, canonical) == RM_OK && strcmp(canonical, entry->name) == 0);
    rm_stream *stream = rm_stream_open(rm, entry->name);
    if (!stream)
        return true;
    FUZZ_CHECK(rm_stream_size(stream) == entry->size);
    rm_handle blob = rm_acquire(rm, rm_register_blob(rm), entry->name);
    const rm_bytes *whole = rm_get(rm, blob);
    if (entry->size <= LARGEST_FILE)
        read_from(stream, (size_t)entry->size / 2, whole);
    read_from(stream, 0, whole);
    rm_stream_close(stream);
    rm_release(rm, blob);
    return true;
}

typedef struct tree_walk {
    rm_manager *rm;
    const char *folder;
} tree_walk;

static bool visit_child(const char *child, const rm_file_stat *stat, void *user)
{
    const tree_walk *walk = user;
    char name[2 * RM_MAX_NAME + 2];
    FUZZ_CHECK(*child && !strchr(child, '/'));
    snprintf(name, sizeof name, "%s/%s", walk->folder, child);
    FUZZ_CHECK(rm_stat(walk->rm, name, NULL) != RM_ERR_NOT_FOUND);
    if (stat->is_folder)
        FUZZ_CHECK(rm_list_folder(walk->rm, name, visit_child, &(tree_walk){walk->rm, name}) == RM_OK);
    return true;
}

void walk_archive(rm_mount (*mount)(rm_manager *rm, const void *data, size_t size, const rm_mount_desc *desc),
                  const void *data, size_t size)
{
    rm_manager *rm = rm_create(&(rm_config){.log = ignore_log, .limits.file_bytes = LARGEST_FILE});
    FUZZ_CHECK(rm != NULL);
    if (mount(rm, data, size, &(rm_mount_desc){.encoding = size % 2 ? "CP932" : NULL}).bits)
        FUZZ_CHECK(rm_list(rm, NULL, read_file, rm) == RM_OK &&
                   rm_list_folder(rm, "", visit_child, &(tree_walk){rm, ""}) == RM_OK);
    FUZZ_CHECK(rm_destroy(rm) == 0);
}
