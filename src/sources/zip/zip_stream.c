/* Reads a compressed zip entry piece by piece, in bounded memory.
 *
 * Compressed data can only be decoded forward. So once a deflated entry has been sought in, copies of the inflater are
 * left along the way, and a later seek starts from the nearest. Every byte before a read has passed through the CRC,
 * so a read that reaches the end always checks it. */
#include "sources/zip/zip.h"

#include "compress/unzstd.h"

#include <libdeflate.h>

#define ZLIB_CONST
#include <zlib.h>

#define SMALLEST_INPUT ((size_t)8 << 10) /* enough for a look at a file's head */
#define LARGEST_INPUT ((size_t)64 << 10)
#define LARGEST_STEP ((size_t)256 << 10) /* still in the cache when it is summed */
#define SKIP_SIZE ((size_t)64 << 10)
#define MARK_COUNT 32 /* of about 40 KiB each */
#define SMALLEST_MARK_SPACING ((uint64_t)256 << 10)

typedef struct decoder_state {
    z_stream inflater; /* zlib's state points back at it, so it is only copied by inflateCopy */
    uint64_t produced, consumed;
    uint32_t crc;
    bool live;
} decoder_state;

struct rmi_zip_stream {
    decoder_state now;
    const uint8_t *in; /* fetched, and not yet consumed */
    size_t in_size;
    bool marking;
    decoder_state marks[MARK_COUNT]; /* each lies in its own stretch of the entry */
};

static void *zlib_alloc(void *allocator, uInt count, uInt size)
{
    return rmi_library_alloc(allocator, (size_t)count * size);
}

static bool is_deflated(const rmi_zip_file *file)
{
    return file->entry->method == RMI_ZIP_DEFLATE;
}

static void drop_state(const rmi_zip_file *file, decoder_state *state)
{
    if (state->live && is_deflated(file))
        inflateEnd(&state->inflater);
    *state = (decoder_state){0};
}

static bool copy_state(decoder_state *to, decoder_state *from)
{
    *to = *from;
    to->live = inflateCopy(&to->inflater, &from->inflater) == Z_OK;
    return to->live;
}

/* ---- Seeking ---- */

static size_t stretch_of(const rmi_zip_file *file, uint64_t offset)
{
    uint64_t spacing = file->entry->size / MARK_COUNT + 1;
    return (size_t)(offset / (spacing > SMALLEST_MARK_SPACING ? spacing : SMALLEST_MARK_SPACING));
}

/* A mark that there is no memory for only makes a later seek slower. */
static void leave_mark(const rmi_zip_file *file)
{
    rmi_zip_stream *stream = file->stream;
    size_t stretch = stretch_of(file, stream->now.produced);
    if (stream->marking && stretch > 0 && !stream->marks[stretch].live)
        copy_state(&stream->marks[stretch], &stream->now);
}

static decoder_state *last_mark_before(const rmi_zip_file *file, uint64_t offset)
{
    for (size_t stretch = stretch_of(file, offset); stretch > 0; stretch--) {
        decoder_state *mark = &file->stream->marks[stretch];
        if (mark->live && mark->produced <= offset)
            return mark;
    }
    return NULL;
}

static rm_result start(const rmi_zip_file *file)
{
    decoder_state *now = &file->stream->now;
    rm_result result = RM_OK;
    now->inflater =
        (z_stream){.zalloc = zlib_alloc, .zfree = rmi_library_free, .opaque = file->base.scratch->allocator};
    if (!is_deflated(file))
        result = rmi_unzstd_start(file->base.scratch);
    else if (inflateInit2(&now->inflater, -MAX_WBITS) != Z_OK)
        result = rm_fail(RM_ERR_NO_MEMORY, "no memory for a decompressor");
    now->live = result == RM_OK;
    return result;
}

/* Leaves the decoder at or before offset, as near as can be. */
static rm_result approach(const rmi_zip_file *file, uint64_t offset)
{
    rmi_zip_stream *stream = file->stream;
    decoder_state *now = &stream->now;
    if (offset != now->produced && is_deflated(file))
        stream->marking = true;
    decoder_state *mark = last_mark_before(file, offset);
    if (now->live && now->produced <= offset && (!mark || mark->produced <= now->produced))
        return RM_OK;
    drop_state(file, now);
    stream->in_size = 0;
    if (!mark)
        return start(file);
    return copy_state(now, mark) ? RM_OK : RM_ERR_NO_MEMORY;
}

/* ---- Decoding ---- */

static rm_result inflate_step(z_stream *inflater, rmi_flow *flow)
{
    inflater->next_in = flow->in;
    inflater->avail_in = (uInt)flow->in_size;
    inflater->next_out = flow->out;
    inflater->avail_out = (uInt)flow->out_size;
    int code = inflate(inflater, Z_NO_FLUSH);
    *flow = (rmi_flow){inflater->next_in, inflater->avail_in, inflater->next_out, inflater->avail_out};
    if (code == Z_MEM_ERROR)
        return RM_ERR_NO_MEMORY;
    if (code != Z_OK && code != Z_STREAM_END && code != Z_BUF_ERROR)
        return rm_fail(RM_ERR_CORRUPT, "its deflated data is damaged (%s)", inflater->msg ? inflater->msg : "unknown");
    return RM_OK;
}

static rm_result refill(const rmi_zip_file *file)
{
    rmi_zip_stream *stream = file->stream;
    uint64_t consumed = stream->now.consumed;
    stream->in_size = rmi_at_most(file->entry->stored_size - consumed, consumed ? LARGEST_INPUT : SMALLEST_INPUT);
    return rmi_archive_fetch(file->base.archive, file->base.scratch, file->data + consumed, stream->in_size,
                             &stream->in);
}

static rm_result decode(const rmi_zip_file *file, uint8_t *out, size_t size)
{
    rmi_zip_stream *stream = file->stream;
    decoder_state *now = &stream->now;
    while (size > 0) {
        leave_mark(file);
        rm_result result = stream->in_size ? RM_OK : refill(file);
        rmi_flow flow = {stream->in, stream->in_size, out, rmi_at_most(size, LARGEST_STEP)};
        if (result == RM_OK)
            result =
                is_deflated(file) ? inflate_step(&now->inflater, &flow) : rmi_unzstd_step(file->base.scratch, &flow);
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

static rm_result seek(const rmi_zip_file *file, uint64_t offset)
{
    rmi_scratch *scratch = file->base.scratch;
    const decoder_state *now = &file->stream->now;
    rm_result result = approach(file, offset);
    while (result == RM_OK && now->produced < offset) {
        uint8_t *skipped = rmi_scratch_reserve(scratch, &scratch->plain, SKIP_SIZE);
        result = skipped ? decode(file, skipped, rmi_at_most(offset - now->produced, SKIP_SIZE)) : RM_ERR_NO_MEMORY;
    }
    return result;
}

rm_result rmi_zip_stream_read(rmi_zip_file *file, uint64_t offset, uint8_t *buffer, size_t size)
{
    if (!file->stream && rmi_archive_scratch(&file->base))
        file->stream = RMI_NEW(&file->base.archive->allocator, rmi_zip_stream);
    if (!file->stream)
        return RM_ERR_NO_MEMORY;
    decoder_state *now = &file->stream->now;
    rm_result result = seek(file, offset);
    if (result == RM_OK)
        result = decode(file, buffer, size);
    if (result == RM_OK && now->produced == file->entry->size)
        result = rmi_zip_check_crc(file->entry, now->crc);
    if (result != RM_OK)
        drop_state(file, now);
    return result;
}

void rmi_zip_stream_close(rmi_zip_file *file)
{
    rmi_zip_stream *stream = file->stream;
    if (!stream)
        return;
    drop_state(file, &stream->now);
    for (size_t i = 0; i < MARK_COUNT; i++)
        drop_state(file, &stream->marks[i]);
    if (!is_deflated(file))
        rmi_unzstd_end(file->base.scratch);
    RMI_DELETE(&file->base.archive->allocator, stream);
}
