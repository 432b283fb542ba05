/* WAV files, in RIFF or RF64: finding the chunks, and reading the samples. */
#include "types/sound/wav/wav.h"

#include "base/alloc.h"
#include "base/bytes.h"
#include "types/sound/speakers.h"
#include "types/sound/wav/wav_encodings.h"

#include <inttypes.h>

#define CHUNK_HEADER_SIZE 8
#define MAX_CHUNKS 4096          /* each costs a read */
#define SIZE_TOLERANCE 64        /* some writers count their header as data */
#define UNKNOWN_SIZE 0x7fff0000u /* a writer to a pipe can't know the size, and puts this or more */
#define BUFFER_SIZE 8192         /* bytes to decode at once, unless one block is larger */

typedef struct wav {
    rmi_wav_format format; /* its channels are 0 until the chunk has been read */
    uint32_t riff_size;
    uint64_t data_offset, data_size; /* the offset is 0 until the chunk has been found */
    uint64_t long_data_size;         /* RF64's */
    uint32_t stated_frames;          /* by the "fact" chunk */

    /* The blocks that were decoded last. One allocation holds the samples, and then the stored bytes. */
    int16_t *samples;
    size_t buffer_blocks;
    uint64_t first_frame, frame_count;
} wav;

/* ---- Chunks ---- */

static rm_result place_data(const rmi_sound_decoder *decoder, wav *file, uint64_t offset, uint32_t declared)
{
    uint64_t available = decoder->size - offset;
    bool is_long = declared == UINT32_MAX && file->long_data_size > 0;
    uint64_t size = is_long ? file->long_data_size : declared;
    bool never_filled_in =
        declared == 0 && (file->riff_size == UINT32_MAX || (uint64_t)file->riff_size + CHUNK_HEADER_SIZE <= offset);
    if (never_filled_in || (!is_long && declared >= UNKNOWN_SIZE && declared > available))
        size = available;
    if (size > available + SIZE_TOLERANCE && !decoder->partial)
        return rm_fail(RM_ERR_CORRUPT, "the WAV file is cut short: it has %" PRIu64 " of %" PRIu64 " bytes of samples",
                       available, size);
    file->data_offset = offset;
    file->data_size = size < available ? size : available;
    return RM_OK;
}

/* A "smpl" chunk lists loops, of which the first is taken. Its end is the last frame inside the loop. */
static void read_loop(rm_bytes chunk, rm_sound *info)
{
    enum { LOOP_COUNT_AT = 28, BEFORE_START = 12 };
    rmi_cursor cursor = rmi_cursor_at(chunk, LOOP_COUNT_AT);
    uint32_t loops = rmi_next_le32(&cursor);
    rmi_take(&cursor, BEFORE_START);
    uint32_t start = rmi_next_le32(&cursor), last = rmi_next_le32(&cursor);
    if (loops > 0 && !cursor.overrun && last > 0) {
        info->loop_start = start;
        info->loop_end = (uint64_t)last + 1;
    }
}

/* A byte of padding should follow a chunk of odd size, but some writers leave it out, and others don't zero it. So it
 * is recognised as a byte that can't start a chunk's name, or that stands before a name that we know. */
static bool starts_with_padding(rm_bytes start)
{
    uint8_t first = *(const uint8_t *)start.data;
    return first <= ' ' || first > '~' || rmi_has_text_at(start, 1, "fmt ") || rmi_has_text_at(start, 1, "data") ||
           rmi_has_text_at(start, 1, "smpl");
}

/* Reads the first bytes of the content at `offset`, which are all that matter of any chunk but the samples. */
static rm_result read_content(rmi_sound_decoder *decoder, wav *file, rm_bytes header, uint64_t offset, uint32_t size)
{
    uint8_t buffer[32 + 4 * RMI_WAV_MAX_PREDICTORS];
    rm_bytes content = {buffer, size < sizeof buffer ? size : sizeof buffer};
    rm_result result = rmi_sound_fetch_next(decoder, &offset, buffer, &content.size);
    if (result != RM_OK)
        return result;
    rmi_cursor cursor = rmi_cursor_at(content, 0);
    if (rmi_has_text_at(header, 0, "fmt ") && !file->format.channels)
        return rmi_wav_read_format(content, &file->format);
    if (rmi_has_text_at(header, 0, "smpl")) {
        read_loop(content, &decoder->info);
    } else if (rmi_has_text_at(header, 0, "fact")) {
        file->stated_frames = rmi_next_le32(&cursor);
    } else if (rmi_has_text_at(header, 0, "ds64")) {
        rmi_take(&cursor, 8);
        file->long_data_size = rmi_next_le32(&cursor);
        file->long_data_size |= (uint64_t)rmi_next_le32(&cursor) << 32;
    }
    return RM_OK;
}

/* Reads the chunk at *offset, and moves that to the next. It only reads forward, since going back in a compressed
 * file means decompressing it again. */
static rm_result read_wav_chunk(rmi_sound_decoder *decoder, wav *file, uint64_t *offset)
{
    uint8_t bytes[CHUNK_HEADER_SIZE];
    rm_bytes header = {bytes, sizeof bytes};
    rm_result result = rmi_sound_fetch(decoder, *offset, bytes, sizeof bytes);
    *offset += sizeof bytes;
    for (int padding = 0; result == RM_OK && starts_with_padding(header); padding++) {
        if (*offset == decoder->size || padding == CHUNK_HEADER_SIZE)
            return RM_OK;
        memmove(bytes, bytes + 1, sizeof bytes - 1);
        result = rmi_sound_fetch(decoder, (*offset)++, bytes + sizeof bytes - 1, 1);
    }
    if (result != RM_OK)
        return result;

    rmi_cursor cursor = rmi_cursor_at(header, 4);
    uint32_t size = rmi_next_le32(&cursor);
    bool is_data = rmi_has_text_at(header, 0, "data") && !file->data_offset;
    result = is_data ? place_data(decoder, file, *offset, size) : read_content(decoder, file, header, *offset, size);
    *offset += is_data ? file->data_size : size;
    return result;
}

/* The size in the file's header is often a little wrong, so the chunks are read up to the real end. */
static rm_result read_wav_chunks(rmi_sound_decoder *decoder, wav *file)
{
    uint8_t header[12];
    rm_result result = rmi_sound_fetch(decoder, 0, header, sizeof header);
    if (result != RM_OK)
        return result;
    if (header[3] == 'X')
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file is big-endian (RIFX); save it as an ordinary WAV");
    rmi_cursor cursor = rmi_cursor_at((rm_bytes){header, sizeof header}, 4);
    file->riff_size = rmi_next_le32(&cursor);

    uint64_t offset = sizeof header;
    for (int chunks = 0; result == RM_OK && chunks < MAX_CHUNKS && offset + CHUNK_HEADER_SIZE <= decoder->size;
         chunks++)
        result = read_wav_chunk(decoder, file, &offset);
    if (result == RM_OK && (!file->format.channels || !file->data_offset))
        return rm_fail(RM_ERR_CORRUPT, "the WAV file has no %s chunk, or is cut short",
                       file->format.channels ? "data" : "format");
    return result;
}

/* ---- Samples ---- */

static size_t samples_size(const wav *file)
{
    return file->buffer_blocks * file->format.block_frames * file->format.channels * sizeof *file->samples;
}

static size_t buffer_size(const wav *file)
{
    return samples_size(file) + file->buffer_blocks * file->format.block_size;
}

static bool is_stored_as_wanted(const rmi_wav_format *format)
{
    return format->tag == RMI_WAV_PCM && format->block_size == format->channels * sizeof(int16_t);
}

static rm_result open_wav(rmi_sound_decoder *decoder)
{
    wav *file = decoder->state;
    const rmi_wav_format *format = &file->format;
    rm_result result = read_wav_chunks(decoder, file);
    if (result != RM_OK)
        return result;
    if (format->tag == RMI_WAV_MP3) {
        decoder->holds_mp3 = true;
        decoder->start += file->data_offset;
        decoder->size = file->data_size;
        return RM_OK;
    }

    rm_sound *info = &decoder->info;
    info->sample_rate = format->sample_rate;
    info->channels = format->channels;
    info->frames = rmi_wav_frames_in(format, file->data_size);
    /* The "fact" chunk says how much of the last block is padding. Some writers fill it in wrongly. */
    if (file->stated_frames > 0 && file->stated_frames < info->frames &&
        info->frames - file->stated_frames < format->block_frames)
        info->frames = file->stated_frames;
    rmi_sound_assign_speakers(decoder, format->channel_mask);
    if (is_stored_as_wanted(format))
        return RM_OK;

    file->buffer_blocks = format->block_size < BUFFER_SIZE ? BUFFER_SIZE / format->block_size : 1;
    file->samples = rmi_alloc(&decoder->allocator, buffer_size(file));
    return file->samples ? RM_OK : RM_ERR_NO_MEMORY;
}

static void close_wav(rmi_sound_decoder *decoder)
{
    const wav *file = decoder->state;
    rmi_free(&decoder->allocator, file->samples, buffer_size(file));
}

/* Decodes the block that holds the position, and those after it that fit into the buffer. */
static rm_result fill_buffer(rmi_sound_decoder *decoder, wav *file)
{
    const rmi_wav_format *format = &file->format;
    uint64_t block = decoder->position / format->block_frames, offset = block * format->block_size;
    uint8_t *stored = (uint8_t *)file->samples + samples_size(file);
    size_t size = file->buffer_blocks * format->block_size;
    if (size > file->data_size - offset)
        size = (size_t)(file->data_size - offset);
    rm_result result = rmi_sound_fetch(decoder, file->data_offset + offset, stored, size);
    if (result == RM_OK)
        result = rmi_wav_decode(format, (rm_bytes){stored, size}, file->samples);
    file->first_frame = block * format->block_frames;
    file->frame_count = result == RM_OK ? rmi_wav_frames_in(format, size) : 0;
    return result;
}

static rm_result read_wav(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    wav *file = decoder->state;
    size_t frame_size = file->format.channels * sizeof *samples;
    if (is_stored_as_wanted(&file->format)) {
        uint64_t offset = file->data_offset + decoder->position * frame_size;
        rm_result result = rmi_sound_fetch(decoder, offset, samples, frames * frame_size);
        rmi_order_samples(samples, sizeof *samples, frames * frame_size);
        *got = frames;
        return result;
    }

    bool is_buffered =
        decoder->position >= file->first_frame && decoder->position < file->first_frame + file->frame_count;
    rm_result result = is_buffered ? RM_OK : fill_buffer(decoder, file);
    if (result != RM_OK)
        return result;
    size_t skipped = (size_t)(decoder->position - file->first_frame), left = (size_t)file->frame_count - skipped;
    *got = frames < left ? frames : left;
    memcpy(samples, file->samples + skipped * file->format.channels, *got * frame_size);
    return RM_OK;
}

const rmi_sound_codec *rmi_wav_codec(void)
{
    static const rmi_sound_codec codec = {
        .state_size = sizeof(wav), .open = open_wav, .read = read_wav, .close = close_wav};
    return &codec;
}
