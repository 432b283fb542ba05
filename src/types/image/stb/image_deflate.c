/* Follows the codes of a deflate stream (RFC 1951) and only counts what they stand for, so it needs no window. */
#include "types/image/stb/image_deflate.h"

#include "base/bits.h"

#include <string.h>

enum { STORED_BLOCK, FIXED_BLOCK, DYNAMIC_BLOCK };
enum { END_OF_BLOCK = 256, LENGTH_SYMBOLS = 286, DISTANCE_SYMBOLS = 30, MOST_SYMBOLS = 288, NO_SYMBOL = MOST_SYMBOLS };
enum { LONGEST_CODE = 15, QUICK_BITS = 10 };

/* ---- Huffman codes ---- */

typedef struct huffman {
    uint16_t quick[1 << QUICK_BITS];   /* by the next bits: symbol << 4 | length, or 0 for a longer code */
    uint16_t counts[LONGEST_CODE + 1]; /* of the codes of each length */
    uint16_t symbols[MOST_SYMBOLS];    /* in the order of their codes */
} huffman;

/* A code's first bit is its highest, and the stream's is its lowest. */
static uint32_t reversed(uint32_t code, uint32_t length)
{
    uint32_t bits = 0;
    for (; length > 0; length--, code >>= 1)
        bits = bits << 1 | (code & 1);
    return bits;
}

/* False if the lengths ask for more codes than there are. */
static bool build_huffman(huffman *table, const uint8_t *lengths, uint32_t count)
{
    memset(table, 0, sizeof *table);
    for (uint32_t symbol = 0; symbol < count; symbol++)
        table->counts[lengths[symbol]]++;
    uint32_t next_code[LONGEST_CODE + 2] = {0}, next_place[LONGEST_CODE + 2] = {0};
    for (uint32_t length = 1; length <= LONGEST_CODE; length++) {
        if (next_code[length] + table->counts[length] > 1u << length)
            return false;
        next_code[length + 1] = (next_code[length] + table->counts[length]) << 1;
        next_place[length + 1] = next_place[length] + table->counts[length];
    }
    for (uint32_t symbol = 0; symbol < count; symbol++) {
        uint32_t length = lengths[symbol];
        if (length > 0)
            table->symbols[next_place[length]++] = (uint16_t)symbol;
        if (length == 0 || length > QUICK_BITS)
            continue;
        for (uint32_t bits = reversed(next_code[length]++, length); bits < 1 << QUICK_BITS; bits += 1u << length)
            table->quick[bits] = (uint16_t)(symbol << 4 | length);
    }
    return true;
}

static inline uint32_t next_symbol(rmi_bits *bits, const huffman *table)
{
    uint32_t ahead = rmi_peek_bits(bits, LONGEST_CODE), quick = table->quick[ahead & ((1 << QUICK_BITS) - 1)];
    if (quick) {
        rmi_skip_bits(bits, quick & 15);
        return quick >> 4;
    }
    /* rank is the code's place among those of its length. */
    for (uint32_t length = 1, rank = 0, shorter = 0; length <= LONGEST_CODE; length++, ahead >>= 1) {
        rank = rank << 1 | (ahead & 1);
        if (rank < table->counts[length]) {
            rmi_skip_bits(bits, length);
            return table->symbols[shorter + rank];
        }
        rank -= table->counts[length];
        shorter += table->counts[length];
    }
    return NO_SYMBOL;
}

/* ---- Blocks ---- */

typedef struct walk {
    rmi_bits bits;
    uint64_t size, most;
    huffman lengths, distances;
} walk;

static bool use_fixed_codes(walk *w)
{
    uint8_t lengths[MOST_SYMBOLS];
    for (uint32_t symbol = 0; symbol < MOST_SYMBOLS; symbol++)
        lengths[symbol] = symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8;
    build_huffman(&w->lengths, lengths, MOST_SYMBOLS);
    memset(lengths, 5, DISTANCE_SYMBOLS);
    return build_huffman(&w->distances, lengths, DISTANCE_SYMBOLS);
}

static bool read_code_lengths(rmi_bits *bits, const huffman *table, uint8_t *lengths, uint32_t count)
{
    enum { REPEAT = 16, FEW_ZEROS, MANY_ZEROS };
    for (uint32_t at = 0, run; at < count; at += run) {
        uint32_t symbol = next_symbol(bits, table);
        if (symbol == NO_SYMBOL || (symbol == REPEAT && at == 0))
            return false;
        if (symbol == MANY_ZEROS)
            run = 11 + rmi_next_bits(bits, 7);
        else
            run = symbol < REPEAT ? 1 : 3 + rmi_next_bits(bits, symbol == REPEAT ? 2 : 3);
        if (run > count - at)
            return false;
        memset(lengths + at, symbol < REPEAT ? (int)symbol : symbol == REPEAT ? lengths[at - 1] : 0, run);
    }
    return true;
}

static bool read_dynamic_codes(walk *w)
{
    static const uint8_t order[19] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    uint8_t lengths[MOST_SYMBOLS + 32] = {0};
    uint32_t length_count = 257 + rmi_next_bits(&w->bits, 5);
    uint32_t distance_count = 1 + rmi_next_bits(&w->bits, 5);
    for (uint32_t i = 0, count = 4 + rmi_next_bits(&w->bits, 4); i < count; i++)
        lengths[order[i]] = (uint8_t)rmi_next_bits(&w->bits, 3);
    huffman of_lengths;
    return build_huffman(&of_lengths, lengths, sizeof order) &&
           read_code_lengths(&w->bits, &of_lengths, lengths, length_count + distance_count) &&
           build_huffman(&w->lengths, lengths, length_count) &&
           build_huffman(&w->distances, lengths + length_count, distance_count);
}

/* After the first few, each `group` symbols cover twice the range of those before, with one more extra bit. */
static inline uint32_t next_value(rmi_bits *bits, uint32_t symbol, uint32_t group)
{
    if (symbol < group)
        return symbol;
    uint32_t extra = symbol / group - 1;
    return ((group + symbol % group) << extra) + rmi_next_bits(bits, extra);
}

static bool follow_codes(walk *w)
{
    while (w->size <= w->most && !rmi_bits_overrun(&w->bits)) {
        uint32_t symbol = next_symbol(&w->bits, &w->lengths);
        if (symbol < END_OF_BLOCK) {
            w->size++;
            continue;
        }
        if (symbol == END_OF_BLOCK || symbol >= LENGTH_SYMBOLS)
            return symbol == END_OF_BLOCK;
        uint32_t length = symbol == LENGTH_SYMBOLS - 1 ? 258 : 3 + next_value(&w->bits, symbol - END_OF_BLOCK - 1, 4);
        symbol = next_symbol(&w->bits, &w->distances);
        if (symbol >= DISTANCE_SYMBOLS || next_value(&w->bits, symbol, 2) >= w->size)
            return false;
        w->size += length;
    }
    return true;
}

static bool skip_stored_block(walk *w)
{
    rmi_skip_bits(&w->bits, (8 - w->bits.position % 8) % 8);
    uint32_t size = rmi_next_bits(&w->bits, 16);
    if (rmi_next_bits(&w->bits, 16) != (size ^ UINT16_MAX))
        return false;
    rmi_skip_bits(&w->bits, (uint64_t)size * 8);
    w->size += size;
    return true;
}

static bool follow_block(walk *w)
{
    switch (rmi_next_bits(&w->bits, 2)) {
    case STORED_BLOCK:
        return skip_stored_block(w);
    case FIXED_BLOCK:
        return use_fixed_codes(w) && follow_codes(w);
    case DYNAMIC_BLOCK:
        return read_dynamic_codes(w) && follow_codes(w);
    default:
        return false;
    }
}

bool rmi_deflate_measure(rm_bytes stream, uint64_t most, uint64_t *size)
{
    walk w = {.bits = {stream.data, stream.size}, .most = most};
    for (bool last = false; !last && w.size <= most;) {
        last = rmi_next_bits(&w.bits, 1);
        if (!follow_block(&w) || rmi_bits_overrun(&w.bits))
            return false;
    }
    *size = w.size;
    return true;
}
