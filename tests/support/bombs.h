/* Small files that ask for far too much. The caller frees each with rm_writer_free. */
#ifndef BOMBS_H
#define BOMBS_H

#include <resmgr/serial.h>

#define ZLIB_HEADER_SIZE 2

/* Streams of at least that many zeros. The first has a zlib header, and no checksum. */
rm_writer zlib_bomb(uint64_t size);
rm_writer zstd_bomb(uint64_t size, uint32_t window_bits);
/* One that is cut short where its codes make stb_image 2.27 go on for ever. */
rm_writer endless_zlib_stream(void);

/* A GIF with a screen of side x side, and an image of one pixel that has so many codes. */
rm_writer gif_bomb(uint16_t side, size_t codes);

typedef struct ogg_shape {
    uint32_t links;
    uint32_t codebooks, entry_bits; /* each codebook has 2 ^ entry_bits entries */
    uint64_t frames;                /* that the last page claims */
    size_t padding;                 /* in the comments */
} ogg_shape;

/* Vorbis headers that are in order, and two packets of silence. */
rm_writer ogg_bomb(ogg_shape shape);

#endif
