/* Bounds the codebooks of a Vorbis header. A few bytes can declare millions of codes, for which libvorbis 1.3.7 takes
 * gigabytes, or overflows the stack with alloca. The layout is in section 3.2.1 of the Vorbis I specification. */
#include "types/sound/ogg/vorbis_limits.h"

#include "base/bits.h"

#define MOST_USED_ENTRIES 32768 /* in one codebook; libvorbis's own encoder uses a few thousand */
#define FREE_ENTRIES 65536      /* allowed in all codebooks, besides one for each bit of the header */
#define MOST_VALUES (1 << 22)   /* in the vectors of all codebooks */

typedef struct codebook {
    uint32_t dimensions, entries, used;
} codebook;

static uint32_t bits_in(uint32_t value)
{
    uint32_t count = 0;
    for (; value > 0; value >>= 1)
        count++;
    return count;
}

static void skip_lengths(rmi_bits *bits, codebook *book)
{
    if (rmi_next_bits(bits, 1)) { /* in runs of one length */
        rmi_skip_bits(bits, 5);
        for (uint32_t at = 0; at < book->entries && !rmi_bits_overrun(bits);)
            at += rmi_next_bits(bits, bits_in(book->entries - at));
        book->used = book->entries;
        return;
    }
    bool sparse = rmi_next_bits(bits, 1);
    for (uint32_t at = 0; at < book->entries && !rmi_bits_overrun(bits); at++) {
        if (sparse && !rmi_next_bits(bits, 1))
            continue;
        rmi_skip_bits(bits, 5);
        book->used++;
    }
}

/* The greatest side for which side ^ dimensions <= entries. */
static uint32_t lattice_side(const codebook *book)
{
    if (book->dimensions < 2 || book->entries == 0)
        return book->dimensions == 1 ? book->entries : 0;
    for (uint32_t side = 1;; side++) {
        uint64_t points = 1;
        for (uint32_t i = 0; i < book->dimensions && points <= book->entries; i++)
            points *= side + 1;
        if (points > book->entries)
            return side;
    }
}

static codebook next_codebook(rmi_bits *bits)
{
    enum { NO_VALUES, LATTICE };
    rmi_skip_bits(bits, 24);
    codebook book = {.dimensions = rmi_next_bits(bits, 16)};
    book.entries = rmi_next_bits(bits, 24);
    skip_lengths(bits, &book);
    uint32_t lookup = rmi_next_bits(bits, 4);
    if (lookup != NO_VALUES) {
        rmi_skip_bits(bits, 64);
        uint64_t value_bits = rmi_next_bits(bits, 4) + 1;
        uint64_t values = lookup == LATTICE ? lattice_side(&book) : (uint64_t)book.entries * book.dimensions;
        rmi_skip_bits(bits, 1 + values * value_bits);
    }
    return book;
}

rm_result rmi_vorbis_check_codebooks(rm_bytes packet)
{
    rmi_bits bits = {packet.data, packet.size, .position = 7 * UINT64_C(8)};
    uint64_t entries = 0, values = 0;
    for (uint32_t count = rmi_next_bits(&bits, 8) + 1; count > 0 && !rmi_bits_overrun(&bits); count--) {
        codebook book = next_codebook(&bits);
        entries += book.entries;
        values += (uint64_t)book.used * book.dimensions;
        if (book.used > MOST_USED_ENTRIES || entries > FREE_ENTRIES + (uint64_t)packet.size * 8 || values > MOST_VALUES)
            return rm_fail(RM_ERR_LIMIT, "the Ogg file's codebooks are far larger than an encoder makes them");
    }
    return RM_OK;
}
