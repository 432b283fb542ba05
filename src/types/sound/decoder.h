/* Decoding a sound of any format piece by piece. Failures set the last error. */
#ifndef RMI_SOUND_DECODER_H
#define RMI_SOUND_DECODER_H

#include "types/sound/formats.h"

/* Chooses the codec by the content. `named` is the format of the loader that was chosen for the file `name`,
 * or NULL for a stream. After a success, rmi_sound_decoder_close must follow. */
rm_result rmi_sound_decoder_open(rmi_sound_decoder *decoder, const rmi_sound_format *named, const char *name);
/* *got is short only at the end, or on a failure. */
rm_result rmi_sound_decoder_read(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got);
rm_result rmi_sound_decoder_seek(rmi_sound_decoder *decoder, uint64_t frame);
void rmi_sound_decoder_close(rmi_sound_decoder *decoder);

/* Cuts a loop to the sound's length, or removes it. Editors leave one that is too long when a sound is trimmed. */
void rmi_sound_clamp_loop(rm_sound *info);

#endif
