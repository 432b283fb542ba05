/* Writes bombs bit by bit, since a compressor would take long over them, or would never make them. */
#include "bombs.h"

/* ---- Bits, the lowest first ---- */

typedef struct bit_writer {
    rm_writer out;
    uint32_t waiting, count;
} bit_writer;

static void put(bit_writer *bits, uint32_t value, uint32_t count)
{
    for (; count > 0; count--, value >>= 1) {
        bits->waiting |= (value & 1) << bits->count;
        if (++bits->count == 8) {
            rm_write_u8(&bits->out, (uint8_t)bits->waiting);
            bits->waiting = bits->count = 0;
        }
    }
}

static rm_writer finish(bit_writer *bits)
{
    put(bits, 0, (8 - bits->count) % 8);
    return bits->out;
}

static void write_zeros(rm_writer *file, uint64_t size)
{
    static const char zeros[4096];
    for (size_t step; size > 0; size -= step) {
        step = size < sizeof zeros ? (size_t)size : sizeof zeros;
        rm_write_bytes(file, zeros, step);
    }
}

/* ---- Deflate and Zstandard ---- */

enum { LITERAL_ZERO = 1, END_OF_BLOCK = 3 }; /* the codes of two bits, as they are stored */

/* Starts a last block in which the longest length and the shortest distance each have a code of one zero bit. */
static bit_writer start_block(void)
{
    enum { NO_CODE = 0, ONE_BIT = 2, TWO_BITS = 1 }; /* likewise, for the lengths of codes */
    const uint32_t length_symbol = 285;
    bit_writer bits = {0};
    put(&bits, 0x0178, 16);
    put(&bits, 1 | 2 << 1, 3);
    put(&bits, length_symbol - 256, 5);
    put(&bits, 0, 5);
    put(&bits, 19 - 4, 4);
    for (uint32_t place = 0; place < 19; place++) /* those of the lengths 0, 2, 1 and 15 */
        put(&bits, place == 3 || place == 15 || place >= 17 ? 2 : 0, 3);
    for (uint32_t symbol = 0; symbol < length_symbol; symbol++)
        put(&bits, symbol % 256 == 0 ? TWO_BITS : NO_CODE, 2);
    put(&bits, ONE_BIT, 2);
    put(&bits, ONE_BIT, 2);
    return bits;
}

rm_writer zlib_bomb(uint64_t size)
{
    bit_writer bits = start_block(); /* so two bits repeat the last byte 258 times */
    put(&bits, LITERAL_ZERO, 2);
    put(&bits, 0, 8);
    write_zeros(&bits.out, size / 258 / 4);
    put(&bits, END_OF_BLOCK, 2);
    return finish(&bits);
}

rm_writer zstd_bomb(uint64_t size, uint32_t window_bits)
{
    enum { BLOCK_SIZE = 128 << 10, RUN_BLOCK = 1 };
    rm_writer file = {0};
    rm_write_u32(&file, 0xFD2FB528);
    rm_write_u8(&file, 0);
    rm_write_u8(&file, (uint8_t)((window_bits - 10) << 3));
    for (uint64_t done = BLOCK_SIZE; done < size + BLOCK_SIZE; done += BLOCK_SIZE)
        rm_write_u32(&file, BLOCK_SIZE << 3 | RUN_BLOCK << 1 | (done >= size));
    return file;
}
