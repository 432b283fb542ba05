/* Vorbis packets, through libvorbis. */
#include "types/sound/ogg/ogg.h"
#include "types/sound/ogg/ogg_sound.h"
#include "types/sound/ogg/vorbis_limits.h"

#include <vorbis/codec.h>

#define LONGEST_BLOCK 8192

typedef struct vorbis {
    vorbis_info info;
    vorbis_comment comment;
    long last_block_size; /* of the packet measured last; 0 after a restart */
    bool has_decoder;     /* made for the first packet to decode, since that is slow and measuring needs none */
    vorbis_dsp_state decoder;
    vorbis_block block;
} vorbis;

typedef struct vorbis_sound {
    rmi_ogg_sound ogg;
    vorbis vorbis;
} vorbis_sound;

static rm_result take_vorbis_header(void *state, int index, ogg_packet *packet, rmi_ogg_format *format)
{
    enum { IDENTIFICATION, COMMENTS, SETUP };
    vorbis *v = state;
    /* libvorbis insists on comments, and would copy them all, pictures included. So it gets an empty list. */
    unsigned char no_comments[] = {3, 'v', 'o', 'r', 'b', 'i', 's', 0, 0, 0, 0, 0, 0, 0, 0, 1};
    ogg_packet header = *packet;
    if (index == IDENTIFICATION) {
        vorbis_info_init(&v->info);
    } else if (index == COMMENTS) {
        header.packet = no_comments;
        header.bytes = sizeof no_comments;
    } else if (rmi_vorbis_check_codebooks((rm_bytes){packet->packet, (size_t)packet->bytes}) != RM_OK) {
        return RM_ERR_LIMIT;
    }
    if (vorbis_synthesis_headerin(&v->info, &v->comment, &header) != 0)
        return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged Vorbis header");
    *format = (rmi_ogg_format){
        .sample_rate = (uint32_t)v->info.rate, .channels = (uint32_t)v->info.channels, .has_vorbis_order = true};
    return RM_OK;
}

/* Blocks overlap by half, so a packet completes the frames between the middle of the last block and its own. */
static long measure_vorbis(void *state, ogg_packet *packet)
{
    vorbis *v = state;
    long size = vorbis_packet_blocksize(&v->info, packet);
    if (size < 0)
        return -1;
    long frames = v->last_block_size > 0 ? (v->last_block_size + size) / 4 : 0;
    v->last_block_size = size;
    return frames;
}

static rm_result decode_vorbis(void *state, ogg_packet *packet, int16_t *samples, size_t *frames)
{
    vorbis *v = state;
    if (!v->has_decoder) {
        if (vorbis_synthesis_init(&v->decoder, &v->info) != 0)
            return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged Vorbis header");
        vorbis_block_init(&v->decoder, &v->block);
        v->has_decoder = true;
    }
    /* The index has decided what to trim. With no position, libvorbis trims nothing itself. */
    packet->granulepos = -1;
    packet->e_o_s = 0;
    if (vorbis_synthesis(&v->block, packet) != 0 || vorbis_synthesis_blockin(&v->decoder, &v->block) != 0)
        return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged Vorbis packet");

    float **channels;
    int count = vorbis_synthesis_pcmout(&v->decoder, &channels);
    *frames = (size_t)count;
    size_t stride = (size_t)v->info.channels;
    for (size_t channel = 0; channel < stride; channel++)
        for (size_t i = 0; i < (size_t)count; i++)
            samples[i * stride + channel] = rmi_sample_from_float(channels[channel][i]);
    vorbis_synthesis_read(&v->decoder, count);
    return RM_OK;
}

static void restart_vorbis(void *state)
{
    vorbis *v = state;
    v->last_block_size = 0;
    if (v->has_decoder)
        vorbis_synthesis_restart(&v->decoder);
}

static void clear_vorbis(void *state)
{
    vorbis *v = state;
    if (v->has_decoder) {
        vorbis_block_clear(&v->block);
        vorbis_dsp_clear(&v->decoder);
    }
    vorbis_comment_clear(&v->comment);
    vorbis_info_clear(&v->info);
}

static rm_result open_vorbis(rmi_sound_decoder *decoder)
{
    static const rmi_packet_codec packets = {.signature = "\1vorbis",
                                             .state_size = sizeof(vorbis),
                                             .header_count = 3,
                                             .comments_at = 7,
                                             .packet_frames = LONGEST_BLOCK / 2,
                                             .preroll = LONGEST_BLOCK / 2,
                                             .take_header = take_vorbis_header,
                                             .measure = measure_vorbis,
                                             .decode = decode_vorbis,
                                             .restart = restart_vorbis,
                                             .clear = clear_vorbis};
    return rmi_ogg_open(decoder, &packets, &((vorbis_sound *)decoder->state)->vorbis);
}

const rmi_sound_codec *rmi_vorbis_codec(void)
{
    static const rmi_sound_codec codec = {.state_size = sizeof(vorbis_sound),
                                          .has_checksums = true,
                                          .open = open_vorbis,
                                          .read = rmi_ogg_read,
                                          .seek = rmi_ogg_seek_frame,
                                          .close = rmi_ogg_close};
    return &codec;
}
