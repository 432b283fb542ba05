/* Finds, hashes and copies the files of a publication. */
#include "pipeline/publish/publish.h"

#include <resmgr/stream.h>

#include <stdlib.h>
#include <string.h>

#define BLOCK_SIZE 32768
#define BLOCKS_PER_POLL 32
#define STEPS_PER_FILE 3

void rmi_site_file_free(const rm_allocator *allocator, rmi_site_file *file)
{
    rmi_free_string(allocator, file->source);
    rmi_free_string(allocator, file->path);
    rm_manifest_free(file->manifest);
    *file = (rmi_site_file){0};
}

static int compare_path_with_file(const void *path, const void *file)
{
    return rmi_compare_folded(path, ((const rmi_site_file *)file)->path);
}

const rmi_site_file *rmi_publication_find(const rmi_publication *publication, const char *path)
{
    if (publication->files.count == 0)
        return NULL;
    return bsearch(path, publication->files.items, publication->files.count, sizeof(rmi_site_file),
                   compare_path_with_file);
}

rm_result rmi_publication_poll(const rmi_publication *publication)
{
    const rm_publish_desc *desc = publication->desc;
    uint64_t total = (uint64_t)publication->files.count * STEPS_PER_FILE;
    if (desc->progress && !publication->committing && !desc->progress(publication->steps_done, total, desc->user))
        return rm_fail(RM_ERR_CANCELLED, "publishing was cancelled");
    return RM_OK;
}

typedef struct input {
    rm_stream *stream; /* NULL: the file */
    rmi_file file;
    uint64_t size;
} input;

static rm_result read_through(const rmi_publication *publication, input in, rmi_output *copy,
                              char sha256[RMI_SHA256_HEX])
{
    rmi_sha256 hash;
    char block[BLOCK_SIZE];
    rm_result result = rmi_sha256_start(&hash);
    for (uint64_t offset = 0; result == RM_OK && offset < in.size; offset += BLOCK_SIZE) {
        size_t size = in.size - offset < BLOCK_SIZE ? (size_t)(in.size - offset) : BLOCK_SIZE;
        result =
            in.stream ? rm_stream_read(in.stream, block, size, &size) : rmi_file_read(in.file, offset, block, size);
        if (result != RM_OK)
            break;
        rmi_sha256_add(&hash, block, size);
        if (copy)
            result = rmi_output_write(copy, offset, block, size);
        if (result == RM_OK && (offset / BLOCK_SIZE + 1) % BLOCKS_PER_POLL == 0)
            result = rmi_publication_poll(publication);
    }
    rmi_sha256_finish(&hash, sha256);
    return result;
}

rm_result rmi_read_source(const rmi_publication *publication, const char *name, rmi_output *copy, uint64_t *size,
                          char sha256[RMI_SHA256_HEX])
{
    rm_stream *stream = rm_stream_open(publication->rm, name);
    if (!stream)
        return rm_last_result();
    *size = rm_stream_size(stream);
    rm_result result = read_through(publication, (input){.stream = stream, .size = *size}, copy, sha256);
    rm_stream_close(stream);
    return result;
}

rm_result rmi_read_site_file(const rmi_publication *publication, const char *name, rmi_output *copy,
                             char sha256[RMI_SHA256_HEX])
{
    char path[RMI_PATH_SIZE];
    rmi_file file;
    rmi_file_status status;
    if (rmi_join_path(path, publication->site, name) != RM_OK || rmi_file_open(path, &file, &status) != RM_OK)
        return rm_last_result();
    rm_result result = read_through(publication, (input){.file = file, .size = status.size}, copy, sha256);
    rmi_file_close(file);
    return result == RM_OK || result == RM_ERR_CANCELLED ? result
                                                         : rm_fail(result, "\"%s\": %s", path, rm_last_message());
}

rm_result rmi_site_holds(const rmi_publication *publication, const char *name, const char *sha256, bool *holds)
{
    char path[RMI_PATH_SIZE], found[RMI_SHA256_HEX];
    rmi_file_status status;
    rm_result result = rmi_join_path(path, publication->site, name);
    if (result == RM_OK)
        result = rmi_path_status(path, true, &status);
    if (result == RM_OK)
        result =
            status.kind == RMI_FILE_REGULAR ? rmi_read_site_file(publication, name, NULL, found) : RM_ERR_NOT_FOUND;
    *holds = result == RM_OK && strcmp(found, sha256) == 0;
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}
