/* Deflate64, which Windows Explorer writes for large zips and no packaged library reads. It is deflate (RFC 1951) with
 * a window of 64 KiB, two more distance codes, and a length code 285 that has 16 extra bits. It reads plain
 * deflate too, for PNG in a build with no library.
 *
 * The decoder is a state machine, so that it can stop wherever input or room ends. It is plain rather than fast. */
#include "compress/codec.h"

#include <string.h>

#define WINDOW_SIZE 65536
#define MAX_CODE_BITS 15
#define MAX_STATE_BITS 39 /* that one state reads: 7 of padding and a stored block's header */
#define END_OF_BLOCK 256
#define LONG_LENGTH 285
#define LITERAL_SYMBOLS 288 /* literals, the end of a block, and lengths */
#define DISTANCE_SYMBOLS 32
#define PLAIN_DISTANCE_SYMBOLS 30
#define CODE_LENGTH_SYMBOLS 19

/* A canonical Huffman code. */
typedef struct huffman {
    uint16_t counts[MAX_CODE_BITS + 1]; /* of the codes of each length */
    uint16_t symbols[LITERAL_SYMBOLS];  /* in the order of their codes */
} huffman;

typedef enum inflater_state {
    BLOCK_HEADER,
    STORED_HEADER,
    STORED_BYTE,
    CODE_LENGTH_CODE,
    CODE_LENGTHS,
    LITERAL_OR_LENGTH,
    DISTANCE,
    MATCH,
    STREAM_ENDED,
    DAMAGED
} inflater_state;

typedef struct inflater {
    rm_allocator *allocator;
    bool is_deflate64;
    inflater_state state;
    uint64_t bits; /* input that is not decoded yet, from the lowest bit on */
    unsigned bit_count;
    bool overrun; /* more bits were taken than the input has */

    bool last_block, has_fixed_codes;
    huffman literals, distances, code_lengths;
    unsigned literal_count, distance_count, code_length_count; /* as a dynamic block's header gives them */
    unsigned lengths_read;
    uint8_t lengths[LITERAL_SYMBOLS + DISTANCE_SYMBOLS];

    uint32_t left, distance; /* of the current match, or stored block */
    uint64_t produced;
    uint8_t window[WINDOW_SIZE];
} inflater;

/* ---- Bits and codes ---- */

static uint32_t take_bits(inflater *z, unsigned count)
{
    if (count > z->bit_count) {
        z->overrun = true;
        return 0;
    }
    uint32_t value = (uint32_t)z->bits & ((1U << count) - 1);
    z->bits >>= count;
    z->bit_count -= count;
    return value;
}

/* False if there are more codes than their lengths allow. Too few is fine, unless a missing one is read. */
static bool build_code(huffman *code, const uint8_t *lengths, unsigned count)
{
    memset(code->counts, 0, sizeof code->counts);
    for (unsigned symbol = 0; symbol < count; symbol++)
        code->counts[lengths[symbol]]++;
    unsigned next[MAX_CODE_BITS + 1];
    int unused = 1;
    for (unsigned length = 1, start = 0; length <= MAX_CODE_BITS; start += code->counts[length++]) {
        next[length] = start;
        unused = 2 * unused - code->counts[length];
        if (unused < 0)
            return false;
    }
    for (unsigned symbol = 0; symbol < count; symbol++) {
        if (lengths[symbol])
            code->symbols[next[lengths[symbol]]++] = (uint16_t)symbol;
    }
    return true;
}

/* -1 for a code that stands for nothing. The codes of one length are consecutive numbers, so each bit either ends in
 * that range or skips it. */
static int take_symbol(inflater *z, const huffman *code)
{
    unsigned rank = 0, skipped = 0;
    for (unsigned length = 1; length <= MAX_CODE_BITS; length++) {
        rank = 2 * rank + ((unsigned)(z->bits >> (length - 1)) & 1);
        if (rank < code->counts[length]) {
            take_bits(z, length);
            return z->overrun ? -1 : code->symbols[skipped + rank];
        }
        rank -= code->counts[length];
        skipped += code->counts[length];
    }
    return -1;
}

static void put_byte(inflater *z, rmi_flow *flow, uint8_t byte)
{
    z->window[z->produced++ % WINDOW_SIZE] = byte;
    *flow->out = byte;
    rmi_flow_advance(flow, 0, 1);
}

/* ---- The states. Each returns the next. ---- */

static inflater_state state_after_block(const inflater *z)
{
    return z->last_block ? STREAM_ENDED : BLOCK_HEADER;
}

static inflater_state use_fixed_codes(inflater *z)
{
    if (z->has_fixed_codes)
        return LITERAL_OR_LENGTH;
    for (unsigned symbol = 0; symbol < LITERAL_SYMBOLS; symbol++)
        z->lengths[symbol] = symbol < 144 ? 8 : symbol < 256 ? 9 : symbol < 280 ? 7 : 8;
    build_code(&z->literals, z->lengths, LITERAL_SYMBOLS);
    memset(z->lengths, 5, DISTANCE_SYMBOLS);
    build_code(&z->distances, z->lengths, DISTANCE_SYMBOLS);
    z->has_fixed_codes = true;
    return LITERAL_OR_LENGTH;
}

static inflater_state read_block_header(inflater *z)
{
    z->last_block = take_bits(z, 1);
    switch (take_bits(z, 2)) {
    case 0:
        return STORED_HEADER;
    case 1:
        return use_fixed_codes(z);
    case 2:
        z->literal_count = 257 + take_bits(z, 5);
        z->distance_count = 1 + take_bits(z, 5);
        z->code_length_count = 4 + take_bits(z, 4);
        z->lengths_read = 0;
        memset(z->lengths, 0, CODE_LENGTH_SYMBOLS);
        return CODE_LENGTH_CODE;
    default:
        return DAMAGED;
    }
}

static inflater_state read_stored_header(inflater *z)
{
    take_bits(z, z->bit_count % 8);
    z->left = take_bits(z, 16);
    if ((z->left ^ take_bits(z, 16)) != 0xFFFF)
        return DAMAGED;
    return z->left ? STORED_BYTE : state_after_block(z);
}

static inflater_state read_stored_byte(inflater *z, rmi_flow *flow)
{
    put_byte(z, flow, (uint8_t)take_bits(z, 8));
    return --z->left ? STORED_BYTE : state_after_block(z);
}

static inflater_state read_code_length_code(inflater *z)
{
    static const uint8_t order[CODE_LENGTH_SYMBOLS] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                                       11, 4,  12, 3, 13, 2, 14, 1, 15};
    z->lengths[order[z->lengths_read++]] = (uint8_t)take_bits(z, 3);
    if (z->lengths_read < z->code_length_count)
        return CODE_LENGTH_CODE;
    z->lengths_read = 0;
    return build_code(&z->code_lengths, z->lengths, CODE_LENGTH_SYMBOLS) ? CODE_LENGTHS : DAMAGED;
}

static inflater_state read_code_lengths(inflater *z)
{
    int symbol = take_symbol(z, &z->code_lengths);
    if (symbol < 0 || (symbol == 16 && z->lengths_read == 0))
        return DAMAGED;
    int length = symbol < 16 ? symbol : 0;
    unsigned repeats = 1, total = z->literal_count + z->distance_count;
    if (symbol == 16) {
        length = z->lengths[z->lengths_read - 1];
        repeats = 3 + take_bits(z, 2);
    } else if (symbol > 16) {
        repeats = symbol == 17 ? 3 + take_bits(z, 3) : 11 + take_bits(z, 7);
    }
    if (repeats > total - z->lengths_read)
        return DAMAGED;
    memset(z->lengths + z->lengths_read, length, repeats);
    z->lengths_read += repeats;
    if (z->lengths_read < total)
        return CODE_LENGTHS;

    z->has_fixed_codes = false;
    bool valid = build_code(&z->literals, z->lengths, z->literal_count) &&
                 build_code(&z->distances, z->lengths + z->literal_count, z->distance_count);
    return valid ? LITERAL_OR_LENGTH : DAMAGED;
}

/* Lengths and distances share a scheme: the first 2 * group codes stand for themselves, and each further group of
 * codes has one more extra bit. */
static uint32_t take_extra_bits(inflater *z, unsigned code, unsigned group)
{
    if (code < 2 * group)
        return code;
    unsigned extra = code / group - 1;
    return ((group + code % group) << extra) + take_bits(z, extra);
}

static inflater_state read_literal_or_length(inflater *z, rmi_flow *flow)
{
    int symbol = take_symbol(z, &z->literals);
    if (symbol < 0 || symbol > LONG_LENGTH)
        return DAMAGED;
    if (symbol == END_OF_BLOCK)
        return state_after_block(z);
    if (symbol < END_OF_BLOCK) {
        put_byte(z, flow, (uint8_t)symbol);
        return LITERAL_OR_LENGTH;
    }
    if (symbol == LONG_LENGTH)
        z->left = z->is_deflate64 ? 3 + take_bits(z, 16) : 258;
    else
        z->left = 3 + take_extra_bits(z, (unsigned)symbol - 257, 4);
    return DISTANCE;
}

static inflater_state read_distance(inflater *z)
{
    int symbol = take_symbol(z, &z->distances);
    if (symbol < 0 || (symbol >= PLAIN_DISTANCE_SYMBOLS && !z->is_deflate64))
        return DAMAGED;
    z->distance = 1 + take_extra_bits(z, (unsigned)symbol, 2);
    return z->distance <= z->produced ? MATCH : DAMAGED;
}

static inflater_state copy_match(inflater *z, rmi_flow *flow)
{
    for (; z->left > 0 && flow->out_size > 0; z->left--)
        put_byte(z, flow, z->window[(z->produced - z->distance) % WINDOW_SIZE]);
    return z->left ? MATCH : LITERAL_OR_LENGTH;
}

static inflater_state run_state(inflater *z, rmi_flow *flow)
{
    switch (z->state) {
    case BLOCK_HEADER:
        return read_block_header(z);
    case STORED_HEADER:
        return read_stored_header(z);
    case STORED_BYTE:
        return read_stored_byte(z, flow);
    case CODE_LENGTH_CODE:
        return read_code_length_code(z);
    case CODE_LENGTHS:
        return read_code_lengths(z);
    case LITERAL_OR_LENGTH:
        return read_literal_or_length(z, flow);
    case DISTANCE:
        return read_distance(z);
    case MATCH:
        return copy_match(z, flow);
    default:
        return z->state;
    }
}

/* ---- The codec ---- */

/* A state runs only with all the bits that it could need, or with all that there are, so it never has to back up. */
static rm_result step_inflater(void *decoder, rmi_flow *flow)
{
    inflater *z = decoder;
    while (flow->out_size > 0 && z->state != STREAM_ENDED) {
        for (; z->bit_count < MAX_STATE_BITS && flow->in_size > 0; z->bit_count += 8) {
            z->bits |= (uint64_t)*flow->in << z->bit_count;
            rmi_flow_advance(flow, 1, 0);
        }
        if (z->bit_count < MAX_STATE_BITS && !flow->last_input)
            break;
        z->state = run_state(z, flow);
        if (z->overrun || z->state == DAMAGED)
            return rm_fail(RM_ERR_CORRUPT, "its %s data is damaged%s", z->is_deflate64 ? "Deflate64" : "deflate",
                           z->overrun ? " or cut short" : "");
    }
    return RM_OK;
}

static void *create_inflater(const rmi_decoder_desc *desc)
{
    inflater *z = RMI_NEW(desc->allocator, inflater);
    if (z)
        z->allocator = desc->allocator;
    return z;
}

static void *create_deflate64_inflater(const rmi_decoder_desc *desc)
{
    inflater *z = create_inflater(desc);
    if (z)
        z->is_deflate64 = true;
    return z;
}

static void *clone_inflater(void *decoder)
{
    const inflater *original = decoder;
    inflater *z = rmi_alloc(original->allocator, sizeof *z);
    return z ? memcpy(z, original, sizeof *z) : NULL;
}

static void destroy_inflater(void *decoder)
{
    inflater *z = decoder;
    RMI_DELETE(z->allocator, z);
}

const rmi_codec rmi_plain_deflate = {
    .max_ratio = 1032, /* 2 bits can stand for 258 bytes */
    .create = create_inflater,
    .step = step_inflater,
    .clone = clone_inflater,
    .destroy = destroy_inflater,
};

const rmi_codec rmi_deflate64 = {
    .max_ratio = 29129, /* 18 bits can stand for 65,538 bytes */
    .create = create_deflate64_inflater,
    .step = step_inflater,
    .clone = clone_inflater,
    .destroy = destroy_inflater,
};
