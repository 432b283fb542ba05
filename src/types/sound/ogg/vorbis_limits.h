/* Bounds the codebooks of a Vorbis header, before libvorbis sees it. */
#ifndef RMI_SOUND_VORBIS_LIMITS_H
#define RMI_SOUND_VORBIS_LIMITS_H

#include <resmgr/basics.h>

/* Takes the setup header, and fails with RM_ERR_LIMIT. Any other damage is left for libvorbis to find. */
rm_result rmi_vorbis_check_codebooks(rm_bytes packet);

#endif
