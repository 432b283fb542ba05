/* Looks over what libvorbisfile reads while it opens a file, and stops headers that would make it run wild. */
#ifndef RMI_LOADERS_SOUND_VORBIS_GUARD_H
#define RMI_LOADERS_SOUND_VORBIS_GUARD_H

#include <resmgr/basics.h>

#include <ogg/ogg.h>

#define RMI_VORBIS_TRACKS 8

/* Zeroed, it is ready. */
typedef struct rmi_vorbis_guard {
    ogg_sync_state sync;
    ogg_stream_state tracks[RMI_VORBIS_TRACKS]; /* those that have begun, and whose headers are not complete */
    size_t track_count;
    size_t setups; /* how many setup headers have passed */
} rmi_vorbis_guard;

/* Takes the next bytes, before libvorbisfile has them. A failure sets the last error. */
rm_result rmi_vorbis_guard_read(rmi_vorbis_guard *guard, const void *data, size_t size);
/* For a seek, and at the end: drops the bytes so far, and frees all memory. */
void rmi_vorbis_guard_forget(rmi_vorbis_guard *guard);

#endif
