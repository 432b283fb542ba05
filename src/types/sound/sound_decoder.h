/* Decoding a sound piece by piece, from memory or from a stream. Failures set the last error. */
#ifndef RMI_LOADERS_SOUND_DECODER_H
#define RMI_LOADERS_SOUND_DECODER_H

#include <resmgr/sound.h>

typedef struct rmi_sound_decoder rmi_sound_decoder;

typedef struct rmi_sound_codec {
    const char *mimetype, *extensions;
    bool (*probe)(rm_bytes head, void *unused);
    /* Sets info and state. If it fails, close is not called. */
    rm_result (*open)(rmi_sound_decoder *decoder);
    /* Decodes at least one frame from position on, and at most `frames`, which don't go beyond the end. */
    rm_result (*read)(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got);
    rm_result (*seek)(rmi_sound_decoder *decoder, uint64_t frame); /* NULL: read needs only the position */
    void (*close)(rmi_sound_decoder *decoder);
} rmi_sound_codec;

/* It must stay where it is while it is open. */
struct rmi_sound_decoder {
    /* Set before opening. */
    rm_stream *stream; /* NULL for a file in memory */
    const void *memory;
    uint64_t size;
    rm_allocator allocator;

    const rmi_sound_codec *codec;
    void *state;       /* the codec's */
    rm_sound info;     /* without samples */
    uint64_t position; /* in frames */
};

const rmi_sound_codec *rmi_wav_codec(void);
const rmi_sound_codec *rmi_vorbis_codec(void);
bool rmi_is_ogg(rm_bytes head, void *unused);

/* codec is NULL to go by the content. If it succeeds, rmi_sound_decoder_close must follow. */
rm_result rmi_sound_decoder_open(rmi_sound_decoder *decoder, const rmi_sound_codec *codec);
/* *got is short only at the end, or on a failure. */
rm_result rmi_sound_decoder_read(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got);
rm_result rmi_sound_decoder_seek(rmi_sound_decoder *decoder, uint64_t frame);
void rmi_sound_decoder_close(rmi_sound_decoder *decoder);

/* For codecs: exactly size bytes of the file. */
rm_result rmi_sound_fetch(rmi_sound_decoder *decoder, uint64_t offset, void *buffer, size_t size);

#endif
