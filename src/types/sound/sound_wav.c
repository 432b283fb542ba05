/* WAV files with integer or float samples, in RIFF or RF64. */
#include "base/alloc.h"
#include "base/bytes.h"
#include "types/sound/sound_decoder.h"

#include <inttypes.h>
#include <math.h>

enum { TAG_PCM = 1, TAG_FLOAT = 3, TAG_EXTENSIBLE = 0xfffe };

#define MAX_CHANNELS 255
#define MAX_CHUNKS 4096          /* before the samples; each costs a read */
#define SIZE_TOLERANCE 64        /* some writers count their header as data */
#define UNKNOWN_SIZE 0x7fff0000u /* from here up, what writers to a pipe put where the size will be */

typedef struct wav {
    uint32_t sample_size; /* bytes; 0 until the format has been read */
    bool is_float;
    uint64_t data_offset, data_size; /* the offset is 0 until the data has been found */
    uint64_t long_data_size;         /* RF64's */
} wav;

static bool is_wav(rm_bytes head, void *unused)
{
    (void)unused;
    return (rmi_has_text_at(head, 0, "RIFF") || rmi_has_text_at(head, 0, "RF64") || rmi_has_text_at(head, 0, "RIFX")) &&
           rmi_has_text_at(head, 8, "WAVE");
}

/* ---- Chunks ---- */

static const char *encoding_name(uint32_t tag)
{
    switch (tag) {
    case 0x02:
    case 0x11:
        return "ADPCM";
    case 0x06:
        return "A-law";
    case 0x07:
        return "mu-law";
    case 0x55:
        return "MP3";
    default:
        return "an unknown encoding";
    }
}

static rm_result read_format(rm_bytes chunk, wav *file, rm_sound *info)
{
    rmi_cursor cursor = rmi_cursor_at(chunk, 0);
    uint32_t tag = rmi_next_le16(&cursor);
    info->channels = rmi_next_le16(&cursor);
    info->sample_rate = rmi_next_le32(&cursor);
    rmi_take(&cursor, 4);
    uint32_t frame_size = rmi_next_le16(&cursor);
    uint32_t bits = rmi_next_le16(&cursor);
    if (tag == TAG_EXTENSIBLE) {
        rmi_take(&cursor, 8);
        tag = rmi_next_le32(&cursor); /* the start of a GUID */
    }
    if (cursor.overrun || info->channels == 0 || info->sample_rate == 0)
        return rm_fail(RM_ERR_CORRUPT, "the WAV file has a damaged format chunk");
    if (tag != TAG_PCM && tag != TAG_FLOAT)
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file holds %s (format 0x%04" PRIx32 "); save it as PCM or float",
                       encoding_name(tag), tag);

    /* A sample may be padded, as 24 bits are in 4 bytes. A frame size that fits no padding is a writer's slip. */
    uint32_t size = (bits + 7) / 8, padded = frame_size / info->channels;
    if (size == 3 && padded == 4)
        size = padded;
    file->is_float = tag == TAG_FLOAT;
    if (info->channels > MAX_CHANNELS || (file->is_float ? bits != 32 && bits != 64 : size < 1 || size > 4))
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file has %" PRIu32 " channels of %" PRIu32 "-bit %s",
                       info->channels, bits, file->is_float ? "floats" : "integers");
    file->sample_size = size;
    return RM_OK;
}

static rm_result place_data(wav *file, uint64_t offset, uint32_t declared, uint32_t riff_size, uint64_t file_size)
{
    uint64_t available = file_size - offset;
    bool is_long = declared == UINT32_MAX && file->long_data_size > 0;
    uint64_t size = is_long ? file->long_data_size : declared;
    bool never_filled_in = declared == 0 && (riff_size == UINT32_MAX || (uint64_t)riff_size + 8 <= offset);
    if (never_filled_in || (!is_long && declared >= UNKNOWN_SIZE && declared > available))
        size = available;
    if (size > available + SIZE_TOLERANCE)
        return rm_fail(RM_ERR_CORRUPT, "the WAV file is cut short: it has %" PRIu64 " of %" PRIu64 " bytes of samples",
                       available, size);
    file->data_offset = offset;
    file->data_size = size < available ? size : available;
    return RM_OK;
}

/* A byte should follow a chunk of an odd size. It is told by its looks, because some writers leave it out, and others
 * don't zero it. */
static bool starts_with_padding(rm_bytes start)
{
    uint8_t first = *(const uint8_t *)start.data;
    return first <= ' ' || first > '~' || rmi_has_text_at(start, 1, "fmt ") || rmi_has_text_at(start, 1, "data");
}

/* Reads the chunk at *offset, and moves that to the next. */
static rm_result read_chunk(rmi_sound_decoder *decoder, wav *file, uint32_t riff_size, uint64_t *offset)
{
    uint8_t buffer[8 + 40]; /* the header, and as much as matters of any content */
    uint64_t left = decoder->size - *offset;
    rm_bytes start = {buffer, left < sizeof buffer ? (size_t)left : sizeof buffer};
    rm_result result = rmi_sound_fetch(decoder, *offset, buffer, start.size);
    if (result != RM_OK)
        return result;
    if (starts_with_padding(start)) {
        ++*offset;
        return RM_OK;
    }
    rmi_cursor cursor = rmi_cursor_at(start, 4);
    uint64_t size = rmi_next_le32(&cursor);
    rm_bytes content = {cursor.at, size < cursor.left ? (size_t)size : cursor.left};

    if (rmi_has_text_at(start, 0, "fmt ")) {
        result = read_format(content, file, &decoder->info);
    } else if (rmi_has_text_at(start, 0, "ds64")) {
        cursor = rmi_cursor_at(content, 8);
        file->long_data_size = rmi_next_le32(&cursor);
        file->long_data_size |= (uint64_t)rmi_next_le32(&cursor) << 32;
    } else if (rmi_has_text_at(start, 0, "data")) {
        result = place_data(file, *offset + 8, (uint32_t)size, riff_size, decoder->size);
        size = file->data_size;
    }
    *offset += 8 + size;
    return result;
}

/* The file's own size is trusted over the one in its header, which is often a little off. */
static rm_result read_chunks(rmi_sound_decoder *decoder, wav *file)
{
    uint8_t header[8];
    rm_result result = rmi_sound_fetch(decoder, 0, header, sizeof header);
    if (result != RM_OK)
        return result;
    if (header[3] == 'X')
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file is big-endian (RIFX); save it as an ordinary WAV");
    rmi_cursor cursor = rmi_cursor_at((rm_bytes){header, sizeof header}, 4);
    uint32_t riff_size = rmi_next_le32(&cursor);

    uint64_t offset = 12;
    for (int chunks = 0; !file->sample_size || !file->data_offset; chunks++) {
        if (offset + 8 > decoder->size || chunks == MAX_CHUNKS)
            return rm_fail(RM_ERR_CORRUPT, "the WAV file has no %s chunk, or is cut short",
                           file->sample_size ? "data" : "format");
        result = read_chunk(decoder, file, riff_size, &offset);
        if (result != RM_OK)
            return result;
    }
    decoder->info.frames = file->data_size / file->sample_size / decoder->info.channels;
    return RM_OK;
}

static rm_result open_wav(rmi_sound_decoder *decoder)
{
    wav *file = decoder->state = RMI_NEW(&decoder->allocator, wav);
    if (!file)
        return RM_ERR_NO_MEMORY;
    rm_result result = read_chunks(decoder, file);
    if (result != RM_OK)
        RMI_DELETE(&decoder->allocator, file);
    return result;
}

static void close_wav(rmi_sound_decoder *decoder)
{
    rmi_free(&decoder->allocator, decoder->state, sizeof(wav));
}

/* ---- Samples ---- */

static int16_t from_float(const uint8_t *bytes, uint32_t size)
{
    union {
        float single;
        double precise;
    } sample;
    memcpy(&sample, bytes, size);
    rmi_order_samples(&sample, size, size);
    double scaled = (size == 4 ? (double)sample.single : sample.precise) * 32768;
    if (isnan(scaled))
        return 0;
    return (int16_t)(scaled >= INT16_MAX ? INT16_MAX : scaled <= INT16_MIN ? INT16_MIN : lrint(scaled));
}

/* 8-bit samples are unsigned. Longer ones are signed, and keep their upper 16 bits. */
static int16_t from_integer(const uint8_t *bytes, uint32_t size)
{
    if (size == 1)
        return (int16_t)((bytes[0] - 128) * 256);
    return (int16_t)(((bytes[size - 1] ^ 128) - 128) * 256 + bytes[size - 2]);
}

static rm_result read_wav(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    const wav *file = decoder->state;
    size_t frame_size = (size_t)file->sample_size * decoder->info.channels;
    uint64_t offset = file->data_offset + decoder->position * frame_size;
    if (file->sample_size == 2) {
        rm_result result = rmi_sound_fetch(decoder, offset, samples, frames * frame_size);
        rmi_order_samples(samples, 2, frames * frame_size);
        *got = frames;
        return result;
    }

    uint8_t stored[8192];
    *got = frames < sizeof stored / frame_size ? frames : sizeof stored / frame_size;
    rm_result result = rmi_sound_fetch(decoder, offset, stored, *got * frame_size);
    for (size_t i = 0; result == RM_OK && i < *got * decoder->info.channels; i++) {
        const uint8_t *bytes = stored + i * file->sample_size;
        samples[i] =
            (int16_t)(file->is_float ? from_float(bytes, file->sample_size) : from_integer(bytes, file->sample_size));
    }
    return result;
}

const rmi_sound_codec *rmi_wav_codec(void)
{
    static const rmi_sound_codec codec = {"audio/wav", "wav;wave", is_wav, open_wav, read_wav, NULL, close_wav};
    return &codec;
}
