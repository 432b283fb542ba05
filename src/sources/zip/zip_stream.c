/* Reads a compressed zip entry piece by piece, in bounded memory.
 *
 * Compressed data can only be decoded forward. So after the first seek, a codec that can clone its decoder leaves
 * checkpoints along the way, and a later seek starts from the nearest; the others start from the beginning. Every byte
 * before a read has passed through the CRC, so a read that reaches the end always checks it. */
#include "sources/zip/zip_stream.h"

#include "base/assert.h"

#include <libdeflate.h>

#define FIRST_INPUT_SIZE ((size_t)8 << 10) /* enough for a look at a file's head */
#define INPUT_SIZE ((size_t)64 << 10)
#define STEP_SIZE ((size_t)256 << 10) /* of output, which is then still in the cache for the CRC */
#define SKIP_SIZE ((size_t)64 << 10)
#define CHECKPOINT_COUNT 32 /* of 40 KiB each for deflate, and 66 KiB for Deflate64 */
#define MIN_CHECKPOINT_SPACING ((uint64_t)256 << 10)

typedef struct position {
    void *decoder; /* NULL: there is none yet */
    uint64_t produced, consumed;
    uint32_t crc; /* of all that was produced */
} position;

struct rmi_zip_stream {
    rmi_zip_data data;
    rmi_decoder_desc desc;
    rmi_scratch *scratch;
    position now;
    const uint8_t *in; /* fetched, and not yet consumed */
    size_t in_size;
    bool has_sought;
    position checkpoints[CHECKPOINT_COUNT]; /* at most one in each equal section of the entry */
};

static void drop(const rmi_zip_stream *stream, position *at)
{
    if (at->decoder)
        stream->data.codec->destroy(at->decoder);
    *at = (position){0};
}

static position clone_of(const rmi_zip_stream *stream, position at)
{
    at.decoder = stream->data.codec->clone(at.decoder);
    return at;
}

/* ---- Checkpoints ---- */

static size_t section_of(const rmi_zip_stream *stream, uint64_t offset)
{
    RMI_ASSERT(offset <= stream->desc.size);
    uint64_t spacing = stream->desc.size / CHECKPOINT_COUNT + 1;
    return (size_t)(offset / (spacing > MIN_CHECKPOINT_SPACING ? spacing : MIN_CHECKPOINT_SPACING));
}

/* If there is no memory for one, a later seek is only slower. */
static void leave_checkpoint(rmi_zip_stream *stream)
{
    size_t section = section_of(stream, stream->now.produced);
    if (stream->has_sought && stream->data.codec->clone && section > 0 && !stream->checkpoints[section].decoder)
        stream->checkpoints[section] = clone_of(stream, stream->now);
}

static const position *last_checkpoint_before(const rmi_zip_stream *stream, uint64_t offset)
{
    for (size_t section = section_of(stream, offset); section > 0; section--) {
        const position *checkpoint = &stream->checkpoints[section];
        if (checkpoint->decoder && checkpoint->produced <= offset)
            return checkpoint;
    }
    return NULL;
}

/* Puts the decoder at or before an offset, as near as it can without decoding. */
static rm_result approach(rmi_zip_stream *stream, uint64_t offset)
{
    position *now = &stream->now;
    stream->has_sought |= offset != now->produced;
    const position *checkpoint = last_checkpoint_before(stream, offset);
    if (now->decoder && now->produced <= offset && (!checkpoint || checkpoint->produced <= now->produced))
        return RM_OK;
    drop(stream, now);
    stream->in_size = 0;
    *now = checkpoint ? clone_of(stream, *checkpoint) : (position){stream->data.codec->create(&stream->desc)};
    return now->decoder ? RM_OK : RM_ERR_NO_MEMORY;
}

/* ---- Decoding ---- */

static rm_result refill(rmi_zip_stream *stream)
{
    const rmi_zip_data *data = &stream->data;
    uint64_t consumed = stream->now.consumed;
    stream->in_size = rmi_at_most(data->entry->stored_size - consumed, consumed ? INPUT_SIZE : FIRST_INPUT_SIZE);
    return rmi_archive_fetch(data->archive, stream->scratch, data->offset + consumed, stream->in_size, &stream->in);
}

static rm_result decode(rmi_zip_stream *stream, uint8_t *out, size_t size)
{
    position *now = &stream->now;
    while (size > 0) {
        leave_checkpoint(stream);
        rm_result result = stream->in_size ? RM_OK : refill(stream);
        rmi_flow flow = {stream->in, stream->in_size, out, rmi_at_most(size, STEP_SIZE),
                         .last_input = now->consumed + stream->in_size == stream->data.entry->stored_size};
        if (result == RM_OK)
            result = stream->data.codec->step(now->decoder, &flow);
        if (result != RM_OK)
            return result;

        size_t made = (size_t)(flow.out - out), used = stream->in_size - flow.in_size;
        if (made == 0 && used == 0)
            return rm_fail(RM_ERR_CORRUPT, "it is damaged: its compressed data ends before its declared size");
        now->crc = libdeflate_crc32(now->crc, out, made);
        now->produced += made;
        now->consumed += used;
        stream->in = flow.in;
        stream->in_size = flow.in_size;
        out += made;
        size -= made;
    }
    return RM_OK;
}

static rm_result seek(rmi_zip_stream *stream, uint64_t offset)
{
    rm_result result = approach(stream, offset);
    while (result == RM_OK && stream->now.produced < offset) {
        uint8_t *skipped = rmi_scratch_reserve(stream->scratch, &stream->scratch->plain, SKIP_SIZE);
        size_t size = rmi_at_most(offset - stream->now.produced, SKIP_SIZE);
        result = skipped ? decode(stream, skipped, size) : RM_ERR_NO_MEMORY;
    }
    return result;
}

/* ---- The stream ---- */

rmi_zip_stream *rmi_zip_stream_open(const rmi_zip_data *data, uint64_t size, bool whole)
{
    RMI_ASSERT(data->codec && size <= data->entry->size);
    rmi_scratch *scratch = rmi_scratch_borrow(data->archive->pool);
    rmi_zip_stream *stream = scratch ? RMI_NEW(scratch->allocator, rmi_zip_stream) : NULL;
    if (!stream) {
        rmi_scratch_return(data->archive->pool, scratch);
        return NULL;
    }
    stream->data = *data;
    stream->desc = (rmi_decoder_desc){scratch->allocator, size, whole};
    stream->scratch = scratch;
    return stream;
}

rm_result rmi_zip_stream_read(rmi_zip_stream *stream, uint64_t offset, uint8_t *buffer, size_t size)
{
    rm_result result = seek(stream, offset);
    if (result == RM_OK)
        result = decode(stream, buffer, size);
    if (result == RM_OK && stream->now.produced == stream->data.entry->size)
        result = rmi_zip_check_crc(stream->data.entry, stream->now.crc);
    if (result != RM_OK)
        drop(stream, &stream->now);
    return result;
}

void rmi_zip_stream_close(rmi_zip_stream *stream)
{
    if (!stream)
        return;
    drop(stream, &stream->now);
    for (size_t i = 0; i < CHECKPOINT_COUNT; i++)
        drop(stream, &stream->checkpoints[i]);
    rmi_scratch_return(stream->data.archive->pool, stream->scratch);
    RMI_DELETE(stream->desc.allocator, stream);
}
