/* The codecs of sounds in Ogg files. */
#ifndef RMI_SOUND_OGG_H
#define RMI_SOUND_OGG_H

#include "types/sound/codec.h"

const rmi_sound_codec *rmi_vorbis_codec(void); /* only with RESMGR_VORBIS */
const rmi_sound_codec *rmi_opus_codec(void);   /* only with RESMGR_OPUS */

#endif
