/* Image and sound files made in memory, for tests and for fuzz seeds. The caller frees each with rm_writer_free. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include <resmgr/serial.h>

static inline rm_bytes bytes_of(const rm_writer *file)
{
    return (rm_bytes){file->data, file->size};
}

/* A seeded sequence. */
static inline uint32_t next_random(uint32_t *state)
{
    *state = *state * 1664525u + 1013904223u;
    return *state >> 8;
}

/* ---- Images ---- */

#define MIXED_FILTERS 256

typedef struct png_shape {
    uint32_t width, height, colour, bits;
    uint32_t filter; /* of every row, or MIXED_FILTERS */
    bool interlaced, transparent;
    bool sparse;       /* mostly zeros, like a sprite */
    size_t chunk_size; /* of each IDAT; 0: one for all */
    int surplus;       /* bytes to add after the last row, or to leave out */
    uint32_t seed;
} png_shape;

/* Random bytes are valid filtered rows, so the pixels are noise that only a decoder can tell. */
rm_writer sample_png(png_shape shape);
/* The same with a zlib stream of the caller's in place of the pixels. */
rm_writer sample_png_around(png_shape shape, rm_bytes stream);
/* Where a chunk's data starts. */
uint8_t *png_chunk_data(const rm_writer *png, const char *type);
/* Makes the checksums right again, as far as the chunks can be followed. */
void mend_png_checksums(uint8_t *png, size_t size);

/* A file of each format and kind, 24 x 17 pixels. Its name has the right extension. */
#define SAMPLE_IMAGES 17
rm_writer sample_image(size_t index, const char **name);

/* What the stb_image of a host gives, for free(); NULL if it fails. channels is 0 for the file's, and then set. */
void *reference_pixels(rm_bytes file, int sample_size, bool flip, int *channels, int *width, int *height);

/* ---- Sounds ---- */

typedef struct wav_shape {
    uint16_t tag, channels, bits;
    bool extensible;
    rm_bytes before_data, after_data; /* other chunks */
} wav_shape;

/* At 22,050 Hz. */
rm_writer sample_wav(wav_shape shape, const void *data, size_t size);

/* Makes the checksums of an Ogg file's pages right again, as far as they can be followed. */
void mend_ogg_checksums(uint8_t *ogg, size_t size);

/* Appends a stream at 44,100 Hz, in which channel c, in Vorbis's order, is a tone of loudness (c + 1) / 10. Only where
 * HAS_VORBIS_ENCODER is 1. */
void append_ogg(rm_writer *file, int channels, long frames);

#endif
