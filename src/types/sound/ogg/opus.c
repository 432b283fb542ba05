/* Opus packets, through libopus. RFC 7845 says how they lie in an Ogg file. */
#include "base/bytes.h"
#include "types/sound/ogg/ogg.h"
#include "types/sound/ogg/ogg_sound.h"

#include <opus_multistream.h>

#define SAMPLE_RATE 48000
#define LONGEST_PACKET (SAMPLE_RATE * 120 / 1000)
/* After a seek the decoder only converges on the samples that it would have given. The RFC asks for 80 ms, which still
 * leaves an audible difference at times. */
#define PREROLL (SAMPLE_RATE * 6 / 10)

typedef struct opus {
    int channels, streams, coupled_streams, gain;
    unsigned char mapping[RMI_MAX_CHANNELS];
    OpusMSDecoder *decoder; /* made for the first packet to decode */
} opus;

typedef struct opus_sound {
    rmi_ogg_sound ogg;
    opus opus;
} opus_sound;

static rm_result take_opus_header(void *state, int index, ogg_packet *packet, rmi_ogg_format *format)
{
    enum { MONO_OR_STEREO = 0, SURROUND = 1, PROJECTED_AMBISONICS = 3 };
    opus *o = state;
    if (index > 0) /* the comments */
        return RM_OK;
    rmi_cursor cursor = rmi_cursor_at((rm_bytes){packet->packet, (size_t)packet->bytes}, strlen("OpusHead"));
    uint32_t major_version = rmi_next_byte(&cursor) / 16;
    o->channels = (int)rmi_next_byte(&cursor);
    uint32_t delay = rmi_next_le16(&cursor);
    rmi_take(&cursor, 4); /* the rate of the original */
    o->gain = (int)(rmi_next_le16(&cursor) ^ 0x8000) - 0x8000;
    uint32_t family = rmi_next_byte(&cursor);
    if (major_version != 0 || family == PROJECTED_AMBISONICS)
        return rm_fail(RM_ERR_UNSUPPORTED, "the Opus file has an unknown version or channel mapping");

    bool is_plain = family == MONO_OR_STEREO;
    o->streams = is_plain ? 1 : (int)rmi_next_byte(&cursor);
    o->coupled_streams = is_plain ? o->channels - 1 : (int)rmi_next_byte(&cursor);
    for (int i = 0; i < o->channels; i++)
        o->mapping[i] = (unsigned char)(is_plain ? (uint32_t)i : rmi_next_byte(&cursor));
    if (cursor.overrun || o->channels == 0 || o->coupled_streams > o->streams)
        return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged Opus header");
    *format = (rmi_ogg_format){.sample_rate = SAMPLE_RATE,
                               .channels = (uint32_t)o->channels,
                               .delay = delay,
                               .has_vorbis_order = family == SURROUND};
    return RM_OK;
}

/* A damaged packet counts as 0 frames, so that decode gets to refuse it. */
static long measure_opus(void *state, ogg_packet *packet)
{
    (void)state;
    if (packet->bytes == 0)
        return -1;
    int frames = opus_packet_get_nb_samples(packet->packet, (opus_int32)packet->bytes, SAMPLE_RATE);
    return frames > 0 ? frames : 0;
}

static rm_result make_decoder(opus *o)
{
    int error = OPUS_OK;
    o->decoder =
        opus_multistream_decoder_create(SAMPLE_RATE, o->channels, o->streams, o->coupled_streams, o->mapping, &error);
    if (error == OPUS_ALLOC_FAIL)
        return rm_fail(RM_ERR_NO_MEMORY, "libopus is out of memory");
    if (!o->decoder)
        return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged Opus header");
    opus_multistream_decoder_ctl(o->decoder, OPUS_SET_GAIN(o->gain));
    return RM_OK;
}

static rm_result decode_opus(void *state, ogg_packet *packet, int16_t *samples, size_t *frames)
{
    opus *o = state;
    rm_result result = o->decoder ? RM_OK : make_decoder(o);
    if (result != RM_OK)
        return result;
    int count =
        opus_multistream_decode(o->decoder, packet->packet, (opus_int32)packet->bytes, samples, LONGEST_PACKET, 0);
    if (count < 0)
        return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged Opus packet");
    *frames = (size_t)count;
    return RM_OK;
}

static void restart_opus(void *state)
{
    opus *o = state;
    if (o->decoder)
        opus_multistream_decoder_ctl(o->decoder, OPUS_RESET_STATE);
}

static void clear_opus(void *state)
{
    opus *o = state;
    if (o->decoder)
        opus_multistream_decoder_destroy(o->decoder);
}

static rm_result open_opus(rmi_sound_decoder *decoder)
{
    static const rmi_packet_codec packets = {.signature = "OpusHead",
                                             .state_size = sizeof(opus),
                                             .header_count = 2,
                                             .comments_at = 8,
                                             .packet_frames = LONGEST_PACKET,
                                             .preroll = PREROLL,
                                             .take_header = take_opus_header,
                                             .measure = measure_opus,
                                             .decode = decode_opus,
                                             .restart = restart_opus,
                                             .clear = clear_opus};
    return rmi_ogg_open(decoder, &packets, &((opus_sound *)decoder->state)->opus);
}

const rmi_sound_codec *rmi_opus_codec(void)
{
    static const rmi_sound_codec codec = {.state_size = sizeof(opus_sound),
                                          .has_checksums = true,
                                          .open = open_opus,
                                          .read = rmi_ogg_read,
                                          .seek = rmi_ogg_seek_frame,
                                          .close = rmi_ogg_close};
    return &codec;
}
