/* Playing and seeking in an Ogg file, for any packet codec. These are the functions of an rmi_sound_codec. */
#ifndef RMI_SOUND_OGG_SOUND_H
#define RMI_SOUND_OGG_SOUND_H

#include "types/sound/ogg/ogg_index.h"

/* The first member of a codec's state. */
typedef struct rmi_ogg_sound {
    rmi_ogg_reader reader;
    rmi_ogg_index index;
    const rmi_ogg_link *link; /* whose headers the codec has; NULL if that is unknown, after a failure */
    bool needs_seek;          /* the reader is not at the decoder's position */
    bool at_point;            /* the next packet is the first after a seek point, and ends at end_frame */

    int16_t *samples; /* of the last packet */
    size_t samples_size;
    size_t frame_count; /* 0 if the packet was skipped */
    int64_t end_frame;
} rmi_ogg_sound;

rm_result rmi_ogg_open(rmi_sound_decoder *decoder, const rmi_packet_codec *codec, void *codec_state);
rm_result rmi_ogg_read(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got);
rm_result rmi_ogg_seek_frame(rmi_sound_decoder *decoder, uint64_t frame);
void rmi_ogg_close(rmi_sound_decoder *decoder);

#endif
