/* Small files that ask for far too much. The caller frees each with rm_writer_free. */
#ifndef BOMBS_H
#define BOMBS_H

#include <resmgr/serial.h>

#define ZLIB_HEADER_SIZE 2

/* Streams of at least that many zeros. The first has a zlib header, and no checksum. */
rm_writer zlib_bomb(uint64_t size);
rm_writer zstd_bomb(uint64_t size, uint32_t window_bits);

#endif
