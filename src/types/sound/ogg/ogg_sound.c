/* Playing and seeking in an Ogg file, for any packet codec. */
#include "types/sound/ogg/ogg_sound.h"

#include <string.h>

rm_result rmi_ogg_open(rmi_sound_decoder *decoder, const rmi_packet_codec *codec, void *codec_state)
{
    rmi_ogg_sound *ogg = decoder->state;
    ogg->reader = (rmi_ogg_reader){.decoder = decoder, .codec = codec, .codec_state = codec_state};
    rm_result result = rmi_ogg_index_build(&ogg->index, &ogg->reader);
    if (result != RM_OK)
        return result;
    ogg->link = &ogg->index.links.items[ogg->index.links.count - 1];
    ogg->needs_seek = true;
    ogg->samples_size = (size_t)codec->packet_frames * decoder->info.channels * sizeof *ogg->samples;
    ogg->samples = rmi_alloc(&decoder->allocator, ogg->samples_size);
    return ogg->samples ? RM_OK : RM_ERR_NO_MEMORY;
}

void rmi_ogg_close(rmi_sound_decoder *decoder)
{
    rmi_ogg_sound *ogg = decoder->state;
    rmi_ogg_reader_clear(&ogg->reader);
    rmi_ogg_index_free(&ogg->index, &decoder->allocator);
    rmi_free(&decoder->allocator, ogg->samples, ogg->samples_size);
}

/* Goes to a link's first audio packet. */
static rm_result read_headers(rmi_ogg_sound *ogg, const rmi_ogg_link *link)
{
    uint64_t offset = ogg->index.points.items[link->first_point].offset;
    ogg->link = NULL;
    rmi_ogg_seek(&ogg->reader, offset);
    rm_result result = rmi_ogg_begin_link(&ogg->reader, NULL, &offset);
    if (result == RM_OK && ogg->reader.format.channels > ogg->reader.decoder->info.channels)
        result = rm_fail(RM_ERR_CORRUPT, "the Ogg file has changed since it was opened");
    if (result == RM_OK)
        ogg->link = link;
    return result;
}

/* Goes to the last point that leaves the codec its preroll before the frame. */
static rm_result go_before(rmi_ogg_sound *ogg, uint64_t frame)
{
    const rmi_ogg_link *link = ogg->index.links.items;
    while (link->end_frame <= frame)
        link++;
    const rmi_ogg_point *points = ogg->index.points.items + link->first_point;
    size_t at = link->point_count - 1;
    while (at > 0 && points[at].frame + ogg->reader.codec->preroll > (int64_t)frame)
        at--;

    rm_result result = link != ogg->link || at == 0 ? read_headers(ogg, link) : RM_OK;
    if (result != RM_OK)
        return result;
    if (at > 0)
        rmi_ogg_seek(&ogg->reader, points[at].offset);
    ogg->end_frame = points[at].frame;
    ogg->frame_count = 0;
    ogg->at_point = true;
    ogg->needs_seek = false;
    return RM_OK;
}

/* Reads packets until the samples hold the frame. Those before the preroll are only measured. */
static rm_result decode_up_to(rmi_ogg_sound *ogg, uint64_t frame)
{
    rmi_ogg_reader *reader = &ogg->reader;
    const rmi_packet_codec *codec = reader->codec;
    rm_result result = ogg->needs_seek || frame >= ogg->link->end_frame ? go_before(ogg, frame) : RM_OK;
    while (result == RM_OK && (ogg->at_point || ogg->end_frame <= (int64_t)frame)) {
        ogg_packet packet;
        rmi_ogg_found found;
        result = rmi_ogg_next_packet(reader, &packet, &found);
        if (result != RM_OK || (found == RMI_OGG_GAP && reader->decoder->partial))
            continue;
        if (found != RMI_OGG_PACKET)
            return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged or missing page");
        long frames = codec->measure(reader->codec_state, &packet);
        if (frames < 0)
            continue;
        if (!ogg->at_point)
            ogg->end_frame += frames;
        ogg->at_point = false;
        ogg->frame_count = 0;
        if (ogg->end_frame + codec->preroll > (int64_t)frame)
            result = codec->decode(reader->codec_state, &packet, ogg->samples, &ogg->frame_count);
    }
    if (result == RM_OK && ogg->end_frame - (int64_t)frame > (int64_t)ogg->frame_count)
        return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged packet");
    return result;
}

rm_result rmi_ogg_seek_frame(rmi_sound_decoder *decoder, uint64_t frame)
{
    rmi_ogg_sound *ogg = decoder->state;
    ogg->needs_seek = true;
    return decode_up_to(ogg, frame);
}

rm_result rmi_ogg_read(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    rmi_ogg_sound *ogg = decoder->state;
    rm_result result = decode_up_to(ogg, decoder->position);
    if (result != RM_OK)
        return result;
    size_t left = (size_t)(ogg->end_frame - (int64_t)decoder->position), channels = ogg->reader.format.channels;
    const int16_t *source = ogg->samples + (ogg->frame_count - left) * channels;
    if (left > ogg->link->end_frame - decoder->position)
        left = (size_t)(ogg->link->end_frame - decoder->position);
    *got = frames < left ? frames : left;
    if (channels == decoder->info.channels) {
        memcpy(samples, source, *got * channels * sizeof *samples);
    } else { /* a mono link of a stereo chain */
        for (size_t i = 0; i < *got; i++)
            samples[2 * i] = samples[2 * i + 1] = source[i];
    }
    return RM_OK;
}
