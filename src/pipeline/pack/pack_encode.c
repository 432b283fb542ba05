/* Encodes one job of the pack writer: reads its bytes, and has them cooked and compressed. */
#include "pipeline/pack/pack_writer.h"

#include "base/wrong_content.h"

#include <resmgr/stream.h>

rm_result rmi_pack_fail_changed(void)
{
    return rm_fail(RM_ERR_IO, "it changed while it was being packed");
}

static rm_result read_at(rm_stream *stream, uint64_t offset, uint8_t *buffer, size_t size)
{
    size_t got;
    rm_result result = rm_stream_seek(stream, offset);
    return result == RM_OK ? rm_stream_read(stream, buffer, size, &got) : result;
}

/* The whole file's hash is needed before its first chunk is written, to know whether an equal file is stored already.
 */
static rm_result hash_split_file(rmi_pack_job *job, rm_stream *stream, uint8_t *buffer)
{
    rmi_hasher state;
    rmi_hasher_start(&state);
    for (uint64_t offset = 0; offset < job->file->size; offset += RMI_PACK_JOB_SIZE) {
        size_t size = rmi_at_most(job->file->size - offset, RMI_PACK_JOB_SIZE);
        rm_result result = read_at(stream, offset, buffer, size);
        if (result != RM_OK)
            return result;
        rmi_hasher_add(&state, buffer, size);
        job->expected_chain = rmi_pack_chain(job->expected_chain, rmi_hash_bytes(buffer, size));
    }
    job->file_hash = rmi_hasher_finish(&state);
    return RM_OK;
}

static rm_result describe_part(const rmi_pack_job *job, rm_stream *stream, rmi_file_part *part)
{
    uint8_t head[RMI_LEVEL_CUTS_HEAD]; /* a split file is larger */
    rm_result result = rm_stream_read_at(stream, 0, head, sizeof head);
    if (result == RM_OK)
        *part = (rmi_file_part){job->offset, rmi_find_level_cuts((rm_bytes){head, sizeof head}, job->file->size)};
    return result;
}

static rm_result cook(rmi_pack_encoder *encoder, rmi_pack_job *job, rm_bytes bytes, const rmi_file_part *part)
{
    rmi_pack_inputs *inputs = encoder->inputs;
    rmi_rule rule = {0};
    if (job->file->cooked && rmi_pack_rule(inputs, job->file, &rule) != RM_OK)
        return rm_last_result();
    rmi_cook_task task = {.name = job->file->name,
                          .bytes = bytes,
                          .part = part,
                          .rules = &inputs->rules,
                          .rule = &rule,
                          .allocator = encoder->job_allocator,
                          .compressor = &encoder->compressor,
                          .codec = inputs->desc->codec};
    rm_result result = rmi_cook_file(&inputs->cooking, &task, &job->result, &job->report);
    if (rule.cooker && job->report.reason[0])
        job->cooker = rule.cooker->name ? rule.cooker->name : "";
    if (result == RM_OK || result == RM_ERR_NO_MEMORY || !rule.cooker || !job->wrong_content)
        return result;
    /* Wrong content is reported as that, which says more than the cooker can. */
    job->surely_wrong = true;
    job->cooker = NULL;
    rule = (rmi_rule){0};
    return rmi_cook_file(&inputs->cooking, &task, &job->result, &job->report);
}

static rm_result encode_from(rmi_pack_encoder *encoder, rmi_pack_job *job, rm_stream *stream, uint8_t *buffer)
{
    if (rm_stream_size(stream) != job->file->size)
        return rmi_pack_fail_changed();
    bool whole = job->size == job->file->size;
    rmi_file_part part;
    rm_result result = whole ? RM_OK : describe_part(job, stream, &part);
    if (result == RM_OK && !whole && job->offset == 0)
        result = hash_split_file(job, stream, buffer);
    if (result == RM_OK)
        result = read_at(stream, job->offset, buffer, job->size);
    if (result != RM_OK)
        return result;
    rm_bytes bytes = {buffer, job->size};
    if (job->offset == 0) {
        job->wrong_content = rmi_wrong_content(job->file->name, bytes);
        job->surely_wrong = rmi_is_lfs_pointer(bytes);
    }
    buffer[job->size] = '\0';
    job->checksum = whole ? 0 : rmi_hash_bytes(buffer, job->size);
    return cook(encoder, job, bytes, whole ? NULL : &part);
}

rm_result rmi_pack_encode(rmi_pack_encoder *encoder, rmi_pack_job *job)
{
    rm_stream *stream = rm_stream_open(encoder->inputs->rm, job->file->name);
    if (!stream)
        return rm_last_result();
    uint8_t *buffer = rmi_alloc(&encoder->job_allocator, job->size + 1);
    rm_result result = buffer ? encode_from(encoder, job, stream, buffer) : RM_ERR_NO_MEMORY;
    rmi_free(&encoder->job_allocator, buffer, job->size + 1);
    rm_stream_close(stream);
    return result;
}
