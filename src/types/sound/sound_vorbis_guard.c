/* Bounds the codebooks and the links of an Ogg Vorbis file. A few bytes can declare millions of codes, for which
 * libvorbis takes memory and, with alloca, stack; and libvorbisfile recurses once for each link of a chain. */
#include "types/sound/sound_vorbis_guard.h"

#include "base/bits.h"
#include "base/bytes.h"

#define HEADER_PACKETS 3
#define MOST_USED_ENTRIES 32768 /* in one codebook; libvorbis's own encoder uses a few thousand */
#define FREE_ENTRIES 65536      /* in all codebooks, beyond one for each bit of the header */
#define MOST_VALUES (1 << 22)   /* in the vectors of all codebooks */

/* ---- Codebooks, by section 3.2.1 of the Vorbis I specification ---- */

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

/* The greatest number whose power of `dimensions` is `entries` at most. */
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

/* Other damage is left for libvorbis to find. */
static rm_result check_setup(rm_bytes packet)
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

/* ---- Pages ---- */

static rm_result lack_of_memory(void)
{
    return rm_fail(RM_ERR_NO_MEMORY, "libogg is out of memory");
}

static rm_result count_link(rmi_vorbis_guard *guard)
{
    for (size_t i = guard->setup_count; i-- > 0;)
        if (guard->setups[i] == guard->offset)
            return RM_OK;
    if (guard->setup_count == RMI_VORBIS_LINKS)
        return rm_fail(RM_ERR_LIMIT, "the Ogg file is a chain of more than %d sounds", RMI_VORBIS_LINKS);
    guard->setups[guard->setup_count++] = guard->offset;
    return RM_OK;
}

/* Sets *complete once the last header has passed. */
static rm_result follow_track(rmi_vorbis_guard *guard, ogg_stream_state *track, ogg_page *page, bool *complete)
{
    ogg_stream_pagein(track, page); /* which passes over those of other tracks */
    if (ogg_stream_check(track) != 0)
        return lack_of_memory();
    ogg_packet packet;
    for (int got; !*complete && (got = ogg_stream_packetout(track, &packet)) != 0;) {
        /* libvorbisfile gives up at a gap. */
        *complete = got < 0 || packet.packetno >= HEADER_PACKETS - 1;
        if (got < 0 || !rmi_has_text_at((rm_bytes){packet.packet, (size_t)packet.bytes}, 0, "\5vorbis"))
            continue;
        rm_result result = check_setup((rm_bytes){packet.packet, (size_t)packet.bytes});
        if (result == RM_OK)
            result = count_link(guard);
        if (result != RM_OK)
            return result;
    }
    return RM_OK;
}

static rm_result take_page(rmi_vorbis_guard *guard, ogg_page *page)
{
    if (ogg_page_bos(page) && rmi_has_text_at((rm_bytes){page->body, (size_t)page->body_len}, 0, "\1vorbis")) {
        if (guard->track_count == RMI_VORBIS_TRACKS)
            return rm_fail(RM_ERR_LIMIT, "the Ogg file has more than %d sounds side by side", RMI_VORBIS_TRACKS);
        if (ogg_stream_init(&guard->tracks[guard->track_count], ogg_page_serialno(page)) != 0)
            return lack_of_memory();
        /* As libvorbisfile does: the first page may then have any number, without that counting as a gap. */
        ogg_stream_reset(&guard->tracks[guard->track_count++]);
    }
    rm_result result = RM_OK;
    for (size_t i = guard->track_count; result == RM_OK && i-- > 0;) {
        bool complete = false;
        result = follow_track(guard, &guard->tracks[i], page, &complete);
        if (complete) {
            ogg_stream_clear(&guard->tracks[i]);
            guard->tracks[i] = guard->tracks[--guard->track_count];
        }
    }
    return result;
}

rm_result rmi_vorbis_guard_read(rmi_vorbis_guard *guard, const void *data, size_t size)
{
    char *room = ogg_sync_buffer(&guard->sync, (long)size);
    if (!room)
        return lack_of_memory();
    memcpy(room, data, size);
    ogg_sync_wrote(&guard->sync, (long)size);
    rm_result result = RM_OK;
    ogg_page page;
    for (long found; result == RM_OK && (found = ogg_sync_pageseek(&guard->sync, &page)) != 0;) {
        guard->offset += (uint64_t)(found < 0 ? -found : found); /* negative for bytes that are no page */
        if (found > 0)
            result = take_page(guard, &page);
    }
    return result;
}

void rmi_vorbis_guard_seek(rmi_vorbis_guard *guard, uint64_t offset)
{
    guard->offset = offset;
    ogg_sync_clear(&guard->sync);
    while (guard->track_count > 0)
        ogg_stream_clear(&guard->tracks[--guard->track_count]);
}
