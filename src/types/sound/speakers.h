/* Putting a file's channels into the layouts that sound.h promises. */
#ifndef RMI_SOUND_SPEAKERS_H
#define RMI_SOUND_SPEAKERS_H

#include "types/sound/codec.h"

/* For a codec's open, once info.channels is set. The file's channels are the speakers of a WAV channel mask, from its
 * lowest bit up. This may raise info.channels. A mask that fits no layout leaves the channels as they are. */
void rmi_sound_assign_speakers(rmi_sound_decoder *decoder, uint32_t mask);

/* The same for the channel order of Vorbis, which Opus shares. */
void rmi_sound_assign_vorbis_speakers(rmi_sound_decoder *decoder);

/* Reorders frames that the codec has decoded, in place. There must be room for info.channels in each. */
void rmi_sound_reorder(const rmi_sound_decoder *decoder, int16_t *samples, size_t frames);

#endif
