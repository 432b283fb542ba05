/* What a sound codec implements, and the input that it reads: a file in memory, or a stream. Failures set the last
 * error. */
#ifndef RMI_SOUND_CODEC_H
#define RMI_SOUND_CODEC_H

#include <resmgr/sound.h>

#define RMI_MAX_CHANNELS 255
#define RMI_MAX_SPEAKERS 8   /* of the layouts in sound.h; more channels are left in the file's order */
#define RMI_MP3_KEY "rm.mp3" /* rm_register_mp3 attaches its codec under this key */

typedef struct rmi_sound_decoder rmi_sound_decoder;

typedef struct rmi_sound_codec {
    size_t state_size;  /* of decoder->state, which starts zeroed */
    bool has_checksums; /* it finds damage by itself, and doesn't depend on an archive's checksum */
    /* Sets decoder->info, but for its samples. */
    rm_result (*open)(rmi_sound_decoder *decoder);
    /* Decodes from decoder->position on: at least one frame, and at most `frames`, which never pass the end. */
    rm_result (*read)(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got);
    /* Moves to a frame before the end. It must work after a failed read. NULL if read needs only the position. */
    rm_result (*seek)(rmi_sound_decoder *decoder, uint64_t frame);
    /* Frees what the state owns, also after a failed open. */
    void (*close)(rmi_sound_decoder *decoder);
} rmi_sound_codec;

/* Codecs keep pointers to it, so it must not move while it is open. */
struct rmi_sound_decoder {
    /* The caller sets these before it opens the decoder. */
    rm_stream *stream; /* NULL for a file in memory */
    const void *memory;
    uint64_t size; /* of the file; once open, of the part from `start` on that the codec reads */
    rm_allocator allocator;
    const rmi_sound_codec *mp3; /* NULL unless the host has registered it */
    bool partial;               /* as in rm_sound_desc */

    uint64_t start; /* the codec's offset 0 in the file: after an ID3 tag, or inside a WAV */
    const rmi_sound_codec *codec;
    void *state;
    rm_sound info;
    uint64_t position; /* in frames */
    bool holds_mp3;    /* set by a container's open: start and size are now those of the MP3 data inside it */

    /* Set by rmi_sound_assign_speakers where the file's channels are not in the order of sound.h. */
    uint32_t file_channels;            /* what the codec decodes; 0 if nothing needs reordering */
    uint8_t slot_of[RMI_MAX_SPEAKERS]; /* for each of those, its channel in the output */
};

/* Reads exactly `size` bytes, or fails. */
rm_result rmi_sound_fetch(rmi_sound_decoder *decoder, uint64_t offset, void *buffer, size_t size);

/* Reads up to *size bytes at *offset. Then *size is how many there were, and *offset is after them. */
rm_result rmi_sound_fetch_next(rmi_sound_decoder *decoder, uint64_t *offset, void *buffer, size_t *size);

/* A sample between -1 and 1 as 16 bits, rounded and clipped. NaN is silence. */
int16_t rmi_sample_from_float(double sample);

#endif
