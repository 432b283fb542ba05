/* The FLAC codec. */
#ifndef RMI_SOUND_FLAC_H
#define RMI_SOUND_FLAC_H

#include "types/sound/codec.h"

const rmi_sound_codec *rmi_flac_codec(void); /* only with RESMGR_FLAC */

#endif
