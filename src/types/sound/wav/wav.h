/* The WAV codec. */
#ifndef RMI_SOUND_WAV_H
#define RMI_SOUND_WAV_H

#include "types/sound/codec.h"

const rmi_sound_codec *rmi_wav_codec(void);

#endif
