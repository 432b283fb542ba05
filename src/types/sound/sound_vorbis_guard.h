/* Looks over what libvorbisfile reads while it opens a file, and stops headers that would make it run wild. */
#ifndef RMI_LOADERS_SOUND_VORBIS_GUARD_H
#define RMI_LOADERS_SOUND_VORBIS_GUARD_H

#include <resmgr/basics.h>

#include <ogg/ogg.h>

#define RMI_VORBIS_TRACKS 8
#define RMI_VORBIS_LINKS 1024

/* Zeroed, it is ready. */
typedef struct rmi_vorbis_guard {
    ogg_sync_state sync;
    ogg_stream_state tracks[RMI_VORBIS_TRACKS]; /* those that have begun, and whose headers are not complete */
    size_t track_count;
    uint64_t offset;                   /* in the file, after the last page */
    uint64_t setups[RMI_VORBIS_LINKS]; /* where each that has passed ends; the search for links passes them often */
    size_t setup_count;
} rmi_vorbis_guard;

/* Takes the next bytes, before libvorbisfile has them. A failure sets the last error. */
rm_result rmi_vorbis_guard_read(rmi_vorbis_guard *guard, const void *data, size_t size);
/* Drops the bytes so far, since the next come from that offset. It frees all memory, so it also serves at the end. */
void rmi_vorbis_guard_seek(rmi_vorbis_guard *guard, uint64_t offset);

#endif
