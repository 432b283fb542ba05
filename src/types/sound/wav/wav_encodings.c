/* The ways in which a WAV file stores samples: integers, floats, the two laws of G.711, and two kinds of ADPCM. */
#include "types/sound/wav/wav_encodings.h"

#include "base/bytes.h"

#include <inttypes.h>

enum { TAG_EXTENSIBLE = 0xfffe };
enum { IMA_HEADER_SIZE = 4, MS_HEADER_SIZE = 7 }; /* at the start of a block, for each channel */

static int32_t clamp(int64_t value, int32_t low, int32_t high)
{
    return value < low ? low : value > high ? high : (int32_t)value;
}

static int16_t next_i16(rmi_cursor *cursor)
{
    return (int16_t)((int32_t)(rmi_next_le16(cursor) ^ 0x8000) - 0x8000);
}

/* ---- One sample at a time ---- */

static int16_t from_float(const uint8_t *bytes, size_t size)
{
    union {
        float single;
        double precise;
    } sample;
    memcpy(&sample, bytes, size);
    rmi_order_samples(&sample, size, size);
    return rmi_sample_from_float(size == sizeof(float) ? (double)sample.single : sample.precise);
}

/* 8-bit samples are unsigned. Longer ones are signed, and keep their upper 16 bits. */
static int16_t from_integer(const uint8_t *bytes, size_t size)
{
    if (size == 1)
        return (int16_t)((bytes[0] - 128) * 256);
    return (int16_t)(((bytes[size - 1] ^ 128) - 128) * 256 + bytes[size - 2]);
}

/* Both laws are small floats: a sign, 3 bits of exponent and 4 of mantissa, with some bits inverted. */
static int16_t from_a_law(uint8_t byte)
{
    int code = byte ^ 0x55, exponent = code >> 4 & 7, mantissa = (code & 15) * 16 + 8;
    int magnitude = exponent == 0 ? mantissa : (mantissa + 256) << (exponent - 1);
    return (int16_t)(code & 0x80 ? magnitude : -magnitude);
}

static int16_t from_mu_law(uint8_t byte)
{
    enum { BIAS = 132 };
    int code = byte ^ 0xff, magnitude = (((code & 15) * 8 + BIAS) << (code >> 4 & 7)) - BIAS;
    return (int16_t)(code & 0x80 ? -magnitude : magnitude);
}

static int16_t decode_sample(uint32_t tag, const uint8_t *bytes, size_t size)
{
    switch (tag) {
    case RMI_WAV_FLOAT:
        return from_float(bytes, size);
    case RMI_WAV_A_LAW:
        return from_a_law(*bytes);
    case RMI_WAV_MU_LAW:
        return from_mu_law(*bytes);
    default:
        return from_integer(bytes, size);
    }
}

/* ---- ADPCM: a block has a header for each channel, and then 4 bits a sample ---- */

/* After the headers, the channels take turns with 4 bytes each. The low half of a byte comes first. */
static bool decode_ima_channel(const rmi_wav_format *format, rm_bytes block, size_t channel, size_t frames,
                               int16_t *samples)
{
    static const int16_t steps[] = {
        7,    8,     9,     10,    11,    12,    13,    14,    16,    17,    19,    21,    23,    25,   28,
        31,   34,    37,    41,    45,    50,    55,    60,    66,    73,    80,    88,    97,    107,  118,
        130,  143,   157,   173,   190,   209,   230,   253,   279,   307,   337,   371,   408,   449,  494,
        544,  598,   658,   724,   796,   876,   963,   1060,  1166,  1282,  1411,  1552,  1707,  1878, 2066,
        2272, 2499,  2749,  3024,  3327,  3660,  4026,  4428,  4871,  5358,  5894,  6484,  7132,  7845, 8630,
        9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767};
    const int32_t last_step = (int32_t)(sizeof steps / sizeof *steps) - 1;
    rmi_cursor header = rmi_cursor_at(block, channel * IMA_HEADER_SIZE);
    int32_t value = next_i16(&header), index = (int32_t)rmi_next_byte(&header);
    if (index > last_step)
        return false;
    samples[channel] = (int16_t)value;
    for (size_t i = 0; i + 1 < frames; i++) {
        size_t group = (i / 8 + 1) * format->channels + channel;
        int code = ((const uint8_t *)block.data)[group * 4 + i % 8 / 2] >> (i % 2 * 4) & 15, step = steps[index];
        int change = step / 8 + (code & 1 ? step / 4 : 0) + (code & 2 ? step / 2 : 0) + (code & 4 ? step : 0);
        value = clamp(code & 8 ? value - change : value + change, INT16_MIN, INT16_MAX);
        index = clamp(index + (code & 4 ? (code & 3) * 2 + 2 : -1), 0, last_step);
        samples[(i + 1) * format->channels + channel] = (int16_t)value;
    }
    return true;
}

/* The header has each field for all channels in turn. Then the channels take turns with each sample, and the high half
 * of a byte comes first. */
static bool decode_ms_channel(const rmi_wav_format *format, rm_bytes block, size_t channel, size_t frames,
                              int16_t *samples)
{
    static const int16_t growth[16] = {230, 230, 230, 230, 307, 409, 512, 614, 768, 614, 512, 409, 307, 230, 230, 230};
    const uint8_t *bytes = block.data;
    size_t channels = format->channels;
    if (bytes[channel] >= format->predictor_count)
        return false;
    const int16_t *weights = format->predictors[bytes[channel]];
    int32_t fields[3]; /* the step, the second sample and the first */
    for (size_t i = 0; i < 3; i++) {
        rmi_cursor field = rmi_cursor_at(block, channels + (i * channels + channel) * 2);
        fields[i] = next_i16(&field);
    }
    int64_t step = fields[0];
    samples[channels + channel] = (int16_t)fields[1];
    samples[channel] = (int16_t)fields[2];
    for (size_t frame = 2; frame < frames; frame++) {
        size_t half = (frame - 2) * channels + channel, at = frame * channels + channel;
        int code = bytes[MS_HEADER_SIZE * channels + half / 2] >> (half % 2 ? 0 : 4) & 15;
        int64_t sum = (int64_t)samples[at - channels] * weights[0] + (int64_t)samples[at - 2 * channels] * weights[1];
        int64_t predicted = (sum - (sum & 255)) / 256; /* rounded down, as Windows does */
        samples[at] = (int16_t)clamp(predicted + ((code ^ 8) - 8) * step, INT16_MIN, INT16_MAX);
        step = clamp(step * growth[code] / 256, 16, INT32_MAX);
    }
    return true;
}

static bool is_adpcm(const rmi_wav_format *format)
{
    return format->tag == RMI_WAV_IMA_ADPCM || format->tag == RMI_WAV_MS_ADPCM;
}

/* The frames that fit into an ADPCM block of that size. */
static uint32_t adpcm_capacity(const rmi_wav_format *format, uint32_t size)
{
    uint32_t channels = format->channels;
    if (format->tag == RMI_WAV_MS_ADPCM)
        return size < MS_HEADER_SIZE * channels ? 0 : 2 + (size - MS_HEADER_SIZE * channels) * 2 / channels;
    if (size < IMA_HEADER_SIZE * channels)
        return 0;
    size -= IMA_HEADER_SIZE * channels;
    return 1 + (channels == 1 ? size * 2 : size / (4 * channels) * 8);
}

/* ---- The format chunk ---- */

static rm_result damaged_format(void)
{
    return rm_fail(RM_ERR_CORRUPT, "the WAV file has a damaged format chunk");
}

static rm_result size_plain_blocks(rmi_wav_format *format, uint32_t bits)
{
    /* 24 bits may be padded to 4 bytes. Any other block size that doesn't match the bits is a writer's mistake. */
    uint32_t size = (bits + 7) / 8;
    if (size == 3 && format->block_size / format->channels == 4)
        size = 4;
    bool known = format->tag == RMI_WAV_PCM     ? size >= 1 && size <= 4
                 : format->tag == RMI_WAV_FLOAT ? bits == 32 || bits == 64
                                                : bits == 8;
    if (!known)
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file has samples of %" PRIu32 " bits", bits);
    format->block_size = size * format->channels;
    format->block_frames = 1;
    return RM_OK;
}

/* `stated` is the number of frames in a block by the chunk, and the cursor is at any predictors. */
static rm_result size_adpcm_blocks(rmi_wav_format *format, uint32_t bits, uint32_t stated, rmi_cursor *cursor)
{
    static const int16_t standard[7][2] = {{256, 0}, {512, -256}, {0, 0},     {192, 64},
                                           {240, 0}, {460, -208}, {392, -232}};
    if (bits != 4)
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file has ADPCM of %" PRIu32 " bits; save it with 4", bits);
    uint32_t capacity = adpcm_capacity(format, format->block_size);
    format->block_frames = stated >= 2 && stated < capacity ? stated : capacity;

    uint32_t count = rmi_next_le16(cursor);
    format->predictor_count = (uint32_t)clamp(count, 7, RMI_WAV_MAX_PREDICTORS);
    memcpy(format->predictors, standard, sizeof standard);
    for (uint32_t i = 0; i < count && i < RMI_WAV_MAX_PREDICTORS && cursor->left >= 4; i++) {
        format->predictors[i][0] = next_i16(cursor);
        format->predictors[i][1] = next_i16(cursor);
    }
    return capacity > 0 ? RM_OK : damaged_format();
}

rm_result rmi_wav_read_format(rm_bytes chunk, rmi_wav_format *format)
{
    rmi_cursor cursor = rmi_cursor_at(chunk, 0);
    format->tag = rmi_next_le16(&cursor);
    format->channels = rmi_next_le16(&cursor);
    format->sample_rate = rmi_next_le32(&cursor);
    rmi_take(&cursor, 4); /* bytes a second */
    format->block_size = rmi_next_le16(&cursor);
    uint32_t bits = rmi_next_le16(&cursor);
    if (cursor.overrun || format->channels == 0 || format->sample_rate == 0)
        return damaged_format();
    if (format->channels > RMI_MAX_CHANNELS)
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file has %" PRIu32 " channels", format->channels);

    rmi_take(&cursor, 2); /* the size of the rest */
    uint32_t stated_frames = rmi_next_le16(&cursor);
    if (format->tag == TAG_EXTENSIBLE) {
        stated_frames = 0;
        format->channel_mask = rmi_next_le32(&cursor);
        format->tag = rmi_next_le32(&cursor); /* the start of a GUID */
        if (cursor.overrun)
            return damaged_format();
        cursor.left = 0;
    }
    switch (format->tag) {
    case RMI_WAV_PCM:
    case RMI_WAV_FLOAT:
    case RMI_WAV_A_LAW:
    case RMI_WAV_MU_LAW:
        return size_plain_blocks(format, bits);
    case RMI_WAV_IMA_ADPCM:
    case RMI_WAV_MS_ADPCM:
        return size_adpcm_blocks(format, bits, stated_frames, &cursor);
    case RMI_WAV_MP3:
        return RM_OK;
    default:
        return rm_fail(RM_ERR_UNSUPPORTED, "the WAV file has the encoding 0x%04" PRIx32 "; save it as PCM",
                       format->tag);
    }
}

/* ---- Blocks ---- */

uint64_t rmi_wav_frames_in(const rmi_wav_format *format, uint64_t size)
{
    uint32_t rest = is_adpcm(format) ? adpcm_capacity(format, (uint32_t)(size % format->block_size)) : 0;
    return size / format->block_size * format->block_frames +
           (rest < format->block_frames ? rest : format->block_frames);
}

rm_result rmi_wav_decode(const rmi_wav_format *format, rm_bytes blocks, int16_t *samples)
{
    const uint8_t *bytes = blocks.data;
    if (!is_adpcm(format)) {
        size_t size = format->block_size / format->channels;
        size_t count = blocks.size / format->block_size * format->channels;
        for (size_t i = 0; i < count; i++)
            samples[i] = decode_sample(format->tag, bytes + i * size, size);
        return RM_OK;
    }
    for (size_t at = 0; at < blocks.size; at += format->block_size) {
        rm_bytes block = {bytes + at, blocks.size - at < format->block_size ? blocks.size - at : format->block_size};
        size_t frames = (size_t)rmi_wav_frames_in(format, block.size);
        for (size_t channel = 0; frames > 0 && channel < format->channels; channel++) {
            bool sound = format->tag == RMI_WAV_IMA_ADPCM ? decode_ima_channel(format, block, channel, frames, samples)
                                                          : decode_ms_channel(format, block, channel, frames, samples);
            if (!sound)
                return rm_fail(RM_ERR_CORRUPT, "the WAV file has a damaged ADPCM block");
        }
        samples += frames * format->channels;
    }
    return RM_OK;
}
