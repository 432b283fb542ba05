/* Setting up and ending the work on a patch, reading its packs, and writing its output. */
#include "pipeline/patch/patch_job.h"

#include "base/error.h"

#include <resmgr/manager.h>

#include <string.h>
#include <zstd.h>

rm_result rmi_patch_job_begin(rmi_patch_job *job, const char *old_pack, const rm_patch_desc *desc)
{
    memset(job, 0, sizeof *job);
    if (desc)
        job->desc = *desc;
    job->allocator = rmi_allocator_or_default(&job->desc.allocator);
    rmi_hasher_start(&job->hasher);
    job->rm = rm_create(&(rm_config){.allocator = job->desc.allocator});
    return job->rm ? rmi_patch_open_pack(job, old_pack, &job->old_pack) : rm_last_result();
}

rm_result rmi_patch_report(const rmi_patch_job *job, uint64_t done, uint64_t total)
{
    if (job->desc.progress && !job->desc.progress(done, total, job->desc.user))
        return rm_fail(RM_ERR_CANCELLED, "cancelled");
    return RM_OK;
}

uint8_t *rmi_patch_reserve(rmi_patch_job *job, rmi_patch_buffer *buffer, size_t size)
{
    if (buffer->bytes && size <= buffer->capacity)
        return buffer->bytes;
    rmi_free(&job->allocator, buffer->bytes, buffer->capacity);
    buffer->capacity = size > RMI_PATCH_BLOCK ? size : RMI_PATCH_BLOCK;
    buffer->bytes = rmi_alloc(&job->allocator, buffer->capacity);
    return buffer->bytes;
}

/* ---- Reading packs ---- */

static rm_result name_pack(const char *path, rm_result result)
{
    return result == RM_OK ? RM_OK : rm_fail(result, "pack \"%s\": %s", path, rm_last_message());
}

rm_result rmi_patch_open_pack(rmi_patch_job *job, const char *path, rmi_archive **pack)
{
    return name_pack(path, rmi_archive_open(job->rm, &rmi_pack_format, &(rmi_archive_place){.path = path}, path, pack));
}

rm_result rmi_patch_read_stored(rmi_patch_job *job, const rmi_archive *pack, uint64_t offset, size_t size,
                                rmi_patch_buffer *into)
{
    if (!rmi_patch_reserve(job, into, size))
        return RM_ERR_NO_MEMORY;
    return size > 0 ? name_pack(pack->label, rmi_archive_read(pack, offset, into->bytes, size)) : RM_OK;
}

rm_result rmi_patch_read_content(rmi_patch_job *job, rmi_archive *pack, uint32_t number, uint64_t offset, size_t size,
                                 rmi_patch_buffer *into, rm_archive_entry *entry)
{
    if (!rmi_patch_reserve(job, into, size))
        return RM_ERR_NO_MEMORY;
    rmi_archive_file *file;
    *entry = (rm_archive_entry){.name = ""};
    rm_result result = rmi_archive_file_open(pack, number, entry, &file);
    if (result == RM_OK) {
        if (offset > entry->size || size > entry->size - offset)
            result = rm_fail(RM_ERR_CORRUPT, "it is shorter than the patch expects");
        else if (size > 0)
            result = pack->format->read(file, offset, into->bytes, size);
        rmi_archive_file_close(file);
    }
    return result == RM_OK ? RM_OK
                           : rm_fail(result, "pack \"%s\": \"%s\": %s", pack->label, entry->name, rm_last_message());
}

rm_result rmi_patch_pack_id(rmi_patch_job *job, const rmi_archive *pack, uint64_t *id)
{
    rm_result result = rmi_patch_read_stored(job, pack, 0, RMI_PACK_HEADER_BYTES, &job->block);
    if (result == RM_OK)
        *id = rmi_hash_bytes(job->block.bytes, RMI_PACK_HEADER_BYTES);
    return result;
}

/* ---- Writing ---- */

rm_result rmi_patch_protect(const char *input, const char *output)
{
    rmi_file_status in, out;
    rm_result result = rmi_path_status(output, true, &out);
    if (result == RM_OK)
        result = rmi_path_status(input, true, &in);
    if (result == RM_OK && in.identity == out.identity)
        return rm_fail(RM_ERR_EXISTS, "writing \"%s\" would replace the input \"%s\"; choose another path", output,
                       input);
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

rm_result rmi_patch_open_output(rmi_patch_job *job, const char *path)
{
    if (!rmi_patch_reserve(job, &job->pending, RMI_PATCH_BLOCK))
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_output_open_target(&job->output, path);
    job->has_output = result == RM_OK;
    return result;
}

static rm_result write_pending(rmi_patch_job *job)
{
    size_t size = job->pending_size;
    job->pending_size = 0;
    return size > 0 ? rmi_output_write(&job->output, job->written - size, job->pending.bytes, size) : RM_OK;
}

rm_result rmi_patch_write(rmi_patch_job *job, const void *data, size_t size)
{
    rm_result result = job->pending_size + size >= RMI_PATCH_BLOCK ? write_pending(job) : RM_OK;
    if (size >= RMI_PATCH_BLOCK) {
        if (result == RM_OK)
            result = rmi_output_write(&job->output, job->written, data, size);
    } else {
        memcpy(job->pending.bytes + job->pending_size, data, size);
        job->pending_size += size;
    }
    rmi_hasher_add(&job->hasher, data, size);
    job->written += size;
    return result;
}

rm_result rmi_patch_job_end(rmi_patch_job *job, rm_result result)
{
    if (result == RM_OK)
        result = write_pending(job);
    rmi_kept_error error;
    rmi_keep_error(&error);
    rmi_patch_buffer *buffers[] = {&job->base, &job->piece, &job->frame, &job->block, &job->pending, &job->lz4_state};
    for (size_t i = 0; i < sizeof buffers / sizeof buffers[0]; i++)
        rmi_free(&job->allocator, buffers[i]->bytes, buffers[i]->capacity);
    ZSTD_freeCCtx(job->compressor);
    ZSTD_freeDCtx(job->decompressor);
    if (job->old_pack) /* before the output may replace it */
        rmi_archive_release(job->old_pack);
    rm_destroy(job->rm);
    rmi_restore_error(&error);
    return job->has_output ? rmi_output_finish(&job->output, result) : result;
}
