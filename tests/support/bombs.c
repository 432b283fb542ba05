/* Writes bombs bit by bit, since a compressor would take long over them, or would never make them. */
#include "bombs.h"

#include "samples.h"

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

/* Starts a last block in which one length symbol has the code 0, and one distance symbol a code of only zeros. */
static bit_writer start_block(uint32_t length_symbol, uint32_t distance_symbol, bool long_distance_code)
{
    enum { NO_CODE = 0, ONE_BIT = 2, TWO_BITS = 1, FIFTEEN_BITS = 3 }; /* likewise, for the lengths of codes */
    bit_writer bits = {0};
    put(&bits, 0x0178, 16);
    put(&bits, 1 | 2 << 1, 3);
    put(&bits, length_symbol - 256, 5);
    put(&bits, distance_symbol, 5);
    put(&bits, 19 - 4, 4);
    for (uint32_t place = 0; place < 19; place++) /* those of the lengths 0, 2, 1 and 15 */
        put(&bits, place == 3 || place == 15 || place >= 17 ? 2 : 0, 3);
    for (uint32_t symbol = 0; symbol < length_symbol; symbol++)
        put(&bits, symbol % 256 == 0 ? TWO_BITS : NO_CODE, 2);
    put(&bits, ONE_BIT, 2);
    put(&bits, NO_CODE, 2 * distance_symbol);
    put(&bits, long_distance_code ? FIFTEEN_BITS : ONE_BIT, 2);
    return bits;
}

rm_writer zlib_bomb(uint64_t size)
{
    bit_writer bits = start_block(285, 0, false); /* so two bits repeat the last byte 258 times */
    put(&bits, LITERAL_ZERO, 2);
    put(&bits, 0, 8);
    write_zeros(&bits.out, size / 258 / 4);
    put(&bits, END_OF_BLOCK, 2);
    return finish(&bits);
}

/* stb_image takes the symbol 286 for a match of no bytes. With its distance it has 24 bits, which keeps enough bits in
 * stb_image's buffer for it never to look whether the input has ended. */
rm_writer endless_zlib_stream(void)
{
    bit_writer bits = start_block(286, 18, true);
    for (int i = 0; i < 603; i++) /* beyond the distance of 513, and to the right place in that buffer */
        put(&bits, LITERAL_ZERO, 2);
    put(&bits, 0, 128);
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

/* ---- GIF ---- */

/* Each code stands for one pixel more than the one before, and the last of the table is then repeated. */
static rm_writer gif_codes(size_t count)
{
    enum { CLEAR = 4, END = 5, LAST = 4095 };
    bit_writer bits = {0};
    uint32_t size = 3;
    for (size_t i = 0; i < count; i++) {
        uint32_t turn = (uint32_t)(i % 8000); /* stb_image allows only so many codes between two clears */
        if (turn == 0) {
            put(&bits, CLEAR, size);
            size = 3;
        }
        uint32_t code = turn == 0 ? 0 : END + turn < LAST ? END + turn : LAST;
        put(&bits, code, size);
        size += size < 12 && code + 1 == 1u << size;
    }
    put(&bits, END, size);
    return finish(&bits);
}

rm_writer gif_bomb(uint16_t side, size_t codes)
{
    rm_writer file = {0}, data = gif_codes(codes);
    rm_write_bytes(&file, "GIF89a", 6);
    rm_write_u16(&file, side);
    rm_write_u16(&file, side);
    rm_write_bytes(&file, "\x80\0\0uvwxyz,\0\0\0\0\1\0\1\0\0\2", 20);
    for (size_t at = 0, size; at < data.size; at += size) {
        size = data.size - at < 255 ? data.size - at : 255;
        rm_write_u8(&file, (uint8_t)size);
        rm_write_bytes(&file, data.data + at, size);
    }
    rm_write_bytes(&file, "\0;", 2);
    rm_writer_free(&data);
    return file;
}

/* ---- Ogg Vorbis ---- */

static bit_writer start_packet(const char *kind)
{
    bit_writer bits = {0};
    rm_write_bytes(&bits.out, kind, 7);
    return bits;
}

static rm_writer identification_packet(void)
{
    bit_writer bits = start_packet("\1vorbis");
    put(&bits, 0, 32);
    put(&bits, 8, 8);
    put(&bits, 44100, 32);
    put(&bits, 0, 3 * 32);
    put(&bits, 8 | 11 << 4 | 1 << 8, 9); /* the sizes of blocks, and the framing bit */
    return finish(&bits);
}

static rm_writer comment_packet(size_t padding)
{
    bit_writer bits = start_packet("\3vorbis");
    rm_write_count(&bits.out, padding);
    write_zeros(&bits.out, padding + 4);
    put(&bits, 1, 1);
    return finish(&bits);
}

static rm_writer setup_packet(ogg_shape shape)
{
    bit_writer bits = start_packet("\5vorbis");
    put(&bits, shape.codebooks - 1, 8);
    for (uint32_t i = 0; i < shape.codebooks; i++) { /* one dimension, one run of codes of one length, no values */
        put(&bits, 0x564342, 24);
        put(&bits, 1, 16);
        put(&bits, 1u << shape.entry_bits, 24);
        put(&bits, 1 | (shape.entry_bits - 1) << 1, 6);
        put(&bits, 1u << shape.entry_bits, shape.entry_bits + 1 + 4);
    }
    put(&bits, 0, 6 + 16);               /* the time domain's placeholder */
    put(&bits, 1 << 6, 6 + 16 + 5 + 2);  /* one floor, of type 1, with no partitions */
    put(&bits, 8, 4);                    /* its range */
    put(&bits, 0, 6 + 16 + 3 * 24 + 18); /* one empty residue */
    put(&bits, 0, 6 + 16 + 4 + 24);      /* one mapping */
    put(&bits, 0, 6 + 1 + 2 * 16 + 8);   /* one mode */
    put(&bits, 1, 1);
    return finish(&bits);
}

/* Frees the packet. */
static void write_page(rm_writer *file, uint32_t serial, uint32_t index, uint64_t position, rm_writer packet)
{
    enum { FIRST = 2, LAST = 4, FIRST_NUMBER = 7 }; /* any number will do, and a guard must know that */
    rm_write_bytes(file, "OggS", 5);
    rm_write_u8(file, index == 0 ? FIRST : index == 4 ? LAST : 0);
    rm_write_u64(file, position);
    rm_write_u32(file, serial);
    rm_write_u32(file, FIRST_NUMBER + index);
    rm_write_u32(file, 0);
    rm_write_u8(file, (uint8_t)(packet.size / 255 + 1));
    for (size_t i = 0; i <= packet.size / 255; i++)
        rm_write_u8(file, i < packet.size / 255 ? 255 : packet.size % 255);
    rm_write_bytes(file, packet.data, packet.size);
    rm_writer_free(&packet);
}

rm_writer ogg_bomb(ogg_shape shape)
{
    rm_writer file = {0};
    for (uint32_t link = 0; link < shape.links; link++) {
        write_page(&file, link, 0, 0, identification_packet());
        write_page(&file, link, 1, 0, comment_packet(shape.padding));
        write_page(&file, link, 2, 0, setup_packet(shape));
        for (uint32_t index = 3; index < 5; index++) {
            rm_writer silence = {0};
            write_zeros(&silence, 2);
            write_page(&file, link, index, index == 3 ? 0 : shape.frames, silence);
        }
    }
    mend_ogg_checksums(file.data, file.size);
    return file;
}
