/* Ogg files that ask for too much are refused at once and in little memory. They are written bit by bit, since no
 * encoder would make them. */
#include "capped.h"
#include "sounds.h"

typedef struct ogg_shape {
    uint32_t links, codebooks, entry_bits; /* each codebook has 2 ^ entry_bits entries */
    uint64_t frames;                       /* that the last page of a link claims; its packets have 128 */
    size_t padding;                        /* in the comments */
} ogg_shape;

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

static rm_writer ogg_bomb(ogg_shape shape)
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

/* Frees the file. */
static void assert_refused(rm_writer file, rm_result result, const char *words)
{
    loaded_file sound = {rm_register_sound, "a.ogg", bytes_of(&file)};
    assert_refused_cheaply(try_loading, &sound, result, words);
    rm_writer_free(&file);
}

static void the_packets_give_the_length_whatever_a_page_claims(void **state)
{
    ogg_shape shape = {100, .codebooks = 2, .entry_bits = 12, .frames = 128};
    assert_int_equal(sound_of(*state, "a.ogg", ogg_bomb(shape))->frames, 100 * 128);
    shape = (ogg_shape){1, 1, 1, .frames = GIB / 7, .padding = 60000};
    assert_int_equal(sound_of(*state, "a.ogg", ogg_bomb(shape))->frames, 128);
}

/* libvorbis 1.3.7 overflows the stack on the first, and takes a gigabyte for the second. */
static void huge_codebooks_and_an_endless_chain_are_refused(void **state)
{
    (void)state;
    assert_refused(ogg_bomb((ogg_shape){1, .codebooks = 1, .entry_bits = 22}), RM_ERR_LIMIT, "codebooks");
    assert_refused(ogg_bomb((ogg_shape){128, .codebooks = 256, .entry_bits = 15}), RM_ERR_LIMIT, "codebooks");
    assert_refused(ogg_bomb((ogg_shape){5000, 1, 1, .frames = 128}), RM_ERR_LIMIT, "chain");
}

static void a_file_of_overlapping_false_pages_is_refused(void **state)
{
    (void)state;
    rm_writer file = ogg_bomb((ogg_shape){1, 1, 1, .frames = 128});
    uint8_t false_page[32];
    memset(false_page, 255, sizeof false_page);
    memcpy(false_page, "OggS", 5);
    for (size_t i = 0; i < 8 * MIB / sizeof false_page; i++)
        rm_write_bytes(&file, false_page, sizeof false_page);
    assert_refused(file, RM_ERR_CORRUPT, "damaged pages");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(the_packets_give_the_length_whatever_a_page_claims),
        cmocka_unit_test(huge_codebooks_and_an_endless_chain_are_refused),
        cmocka_unit_test(a_file_of_overlapping_false_pages_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
