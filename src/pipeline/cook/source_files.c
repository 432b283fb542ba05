/* Hashes and reads the inputs of cookers. Contents are always hashed, never judged by size and time, so that no edit
 * can be missed. */
#include "pipeline/cook/source_files.h"

#include "base/os/process.h"
#include "common/cook_job.h"
#include "pipeline/inputs.h"

#include <resmgr/stream.h>

#include <string.h>

void rmi_source_files_free(rmi_source_files *sources)
{
    for (size_t i = 0; i < sources->hashes.capacity; i++)
        rmi_free(&sources->allocator, sources->hashes.entries[i].value, sizeof(rmi_hash128));
    rmi_map_free(&sources->allocator, &sources->hashes);
}

rm_result rmi_input_path(const rmi_source_files *sources, rmi_input_kind kind, const char *name,
                         char path[RMI_PATH_SIZE])
{
    if (kind == RMI_INPUT_PROGRAM)
        return rmi_find_program(sources->rules_folder, name, path);
    return rmi_join_path(path, rmi_is_absolute_path(name) ? "" : sources->rules_folder, name);
}

/* ---- Hashing ---- */

/* One of stream and file is open. */
static rm_result hash_all(rm_stream *stream, rmi_file file, uint64_t size, rmi_hash128 *hash)
{
    rmi_hasher hasher;
    rmi_hasher_start(&hasher);
    char block[16384];
    for (uint64_t offset = 0; offset < size; offset += sizeof block) {
        size_t count = size - offset < sizeof block ? (size_t)(size - offset) : sizeof block;
        rm_result result =
            stream ? rm_stream_read(stream, block, count, &count) : rmi_file_read(file, offset, block, count);
        if (result != RM_OK)
            return result;
        rmi_hasher_add(&hasher, block, count);
    }
    *hash = rmi_hasher_finish(&hasher);
    return RM_OK;
}

/* A stranger's file could otherwise have a cooker copy ".env" into the pack. */
static rm_stream *open_mounted(const rmi_source_files *sources, const char *name)
{
    if (sources->dot_files || !rmi_is_private_name(name))
        return rm_stream_open(sources->rm, name);
    rm_fail(RM_ERR_NAME, "\"%s\" is private; to let cookers read it, give --dot-files or set dot_files", name);
    return NULL;
}

rm_result rmi_hash_input(const rmi_source_files *sources, rmi_input_kind kind, const char *name, rmi_hash128 *hash)
{
    *hash = (rmi_hash128){0};
    rm_result result;
    if (kind == RMI_INPUT_MOUNTED) {
        rm_stream *stream = open_mounted(sources, name);
        result = stream ? hash_all(stream, (rmi_file){0}, rm_stream_size(stream), hash) : rm_last_result();
        rm_stream_close(stream);
    } else {
        char path[RMI_PATH_SIZE];
        rmi_file file;
        rmi_file_status status;
        result = rmi_input_path(sources, kind, name, path);
        if (result == RM_OK)
            result = rmi_file_open(path, &file, &status);
        if (result == RM_OK) {
            result = hash_all(NULL, file, status.size, hash);
            rmi_file_close(file);
        }
    }
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

static rm_result hash_once_per_build(rmi_source_files *sources, rmi_input_kind kind, const char *name,
                                     rmi_hash128 *hash)
{
    uint64_t id = rmi_hash_seeded(name, strlen(name), kind);
    rmi_lock(&sources->mutex);
    const rmi_hash128 *known = rmi_map_get(&sources->hashes, id);
    rmi_unlock(&sources->mutex);
    if (known) { /* it never changes once it is in the map */
        *hash = *known;
        return RM_OK;
    }
    rm_result result = rmi_hash_input(sources, kind, name, hash);
    rmi_hash128 *copy = result == RM_OK ? RMI_NEW(&sources->allocator, rmi_hash128) : NULL;
    if (!copy)
        return result;
    *copy = *hash;
    rmi_lock(&sources->mutex);
    bool kept = !rmi_map_get(&sources->hashes, id) && rmi_map_put(&sources->allocator, &sources->hashes, id, copy);
    rmi_unlock(&sources->mutex);
    if (!kept)
        RMI_DELETE(&sources->allocator, copy);
    return RM_OK;
}

rm_result rmi_recorder_hash(rmi_recorder *recorder, rmi_input_kind kind, const char *name, rmi_hash128 *hash)
{
    char resolved[RM_MAX_NAME + 1];
    if (kind == RMI_INPUT_MOUNTED) {
        if (rmi_cook_resolve(recorder->file, name, resolved) != RM_OK)
            return rm_last_result();
        name = resolved;
    }
    if (recorder->on_input)
        recorder->on_input(kind, name, recorder->user);
    return recorder->sources->build_start_ms ? hash_once_per_build(recorder->sources, kind, name, hash)
                                             : rmi_hash_input(recorder->sources, kind, name, hash);
}

/* ---- Recording ---- */

static rm_result read_whole_source(rm_cook *cook, rm_stream *stream, rm_bytes *out)
{
    uint64_t size = rm_stream_size(stream);
    if (size >= SIZE_MAX)
        return rm_fail(RM_ERR_LIMIT, "it is too large for memory");
    char *data = rm_cook_alloc(cook, (size_t)size + 1);
    size_t got = 0;
    rm_result result = data ? rm_stream_read(stream, data, (size_t)size, &got) : RM_ERR_NO_MEMORY;
    if (result == RM_OK) {
        data[got] = '\0';
        *out = (rm_bytes){data, got};
    }
    return result;
}

rm_result rmi_recorder_read(rm_cook *cook, const char *name, rm_bytes *out)
{
    rmi_recorder *recorder = cook->context;
    char resolved[RM_MAX_NAME + 1];
    rm_result result = rmi_cook_resolve(recorder->file, name, resolved);
    if (result == RM_OK) {
        if (recorder->on_input)
            recorder->on_input(RMI_INPUT_MOUNTED, resolved, recorder->user);
        rm_stream *stream = open_mounted(recorder->sources, resolved);
        result = stream ? read_whole_source(cook, stream, out) : rm_last_result();
        rm_stream_close(stream);
    }
    if (result == RM_OK || result == RM_ERR_NOT_FOUND) {
        rmi_hash128 hash = result == RM_OK ? rmi_hash128_bytes(out->data, out->size) : (rmi_hash128){0};
        if (rmi_recipe_add(&recorder->allocator, &recorder->recipe, RMI_INPUT_MOUNTED, name, hash) == RM_OK)
            return result;
        result = RM_ERR_NO_MEMORY;
    }
    recorder->doubt = RMI_INPUT_UNREADABLE; /* the cooker may go on without it */
    return result;
}

rm_result rmi_recorder_add(rmi_recorder *recorder, rmi_input_kind kind, const char *name)
{
    rmi_hash128 hash = {0};
    if (rmi_recorder_hash(recorder, kind, name, &hash) != RM_OK) {
        recorder->doubt = RMI_INPUT_UNREADABLE;
        return RM_OK;
    }
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    if (rmi_input_path(recorder->sources, kind, name, path) == RM_OK && rmi_path_status(path, true, &status) == RM_OK) {
        int64_t modified_ms = status.modified_ns / 1000000;
        if (modified_ms > recorder->start_ms && modified_ms <= rmi_wall_ms()) /* a date in the future is no edit */
            recorder->doubt = RMI_INPUT_CHANGED;
    } else {
        recorder->doubt = RMI_INPUT_UNREADABLE; /* the command read it, so it is somewhere else */
    }
    return rmi_recipe_add(&recorder->allocator, &recorder->recipe, kind, name, hash);
}
