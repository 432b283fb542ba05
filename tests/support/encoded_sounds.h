/* Sounds in every codec, which libsndfile writes and reads. */
#ifndef ENCODED_SOUNDS_H
#define ENCODED_SOUNDS_H

#include <resmgr/serial.h>

typedef enum sound_codec {
    CODEC_A_LAW,
    CODEC_MU_LAW,
    CODEC_IMA_ADPCM,
    CODEC_MS_ADPCM,
    CODEC_FLAC,
    CODEC_FLAC_24,
    CODEC_VORBIS,
    CODEC_OPUS,
    CODEC_MP3,
    CODEC_COUNT
} sound_codec;

/* A rising tone at 48,000 Hz, in which channel c has the loudness (c + 1) / 10. `comment`, such as "LOOPSTART=0001",
 * is NULL or has more than 6 characters. The caller frees the file with rm_writer_free. */
rm_writer encode_sound(sound_codec codec, int channels, long frames, const char *comment);

/* The samples that libsndfile makes of a file, for free(). */
int16_t *reference_samples(rm_bytes bytes, uint64_t *frames);

#endif
