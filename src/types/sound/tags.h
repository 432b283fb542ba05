/* Loop points and the channel mask, from the Vorbis comments of an Ogg or FLAC file. */
#ifndef RMI_SOUND_TAGS_H
#define RMI_SOUND_TAGS_H

#include <resmgr/sound.h>

/* Zeroed, it is ready. A value that is missing or malformed stays 0. */
typedef struct rmi_sound_tags {
    bool has_loop;
    uint64_t loop_start, loop_end, loop_length; /* frames */
    uint32_t channel_mask;
} rmi_sound_tags;

/* Takes one comment, such as "LOOPSTART=44100". */
void rmi_sound_tags_add(rmi_sound_tags *tags, rm_bytes comment, uint32_t sample_rate);

/* Takes a whole comment header, from its vendor string on. It stops at any damage, since a sound needs no comments. */
void rmi_sound_tags_add_all(rmi_sound_tags *tags, rm_bytes header, uint32_t sample_rate);

/* Sets the loop of a sound whose length is known. */
void rmi_sound_tags_set_loop(const rmi_sound_tags *tags, rm_sound *info);

#endif
