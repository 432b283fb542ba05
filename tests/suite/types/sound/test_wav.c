/* WAV files: their sample formats, chunks, loops and speakers. */
#include "sounds.h"

#include "base/bytes.h"

#include <math.h>

#define RIFF_SIZE_AT 4
#define BITS_AT 34
#define DATA_SIZE_AT 40
#define CHANNEL_MASK_AT 40

static const int16_t five[] = {0, 256, -256, 0x7f00, INT16_MIN};

static void assert_samples(fixture *f, rm_writer file, const int16_t *expected, size_t count)
{
    const rm_sound *sound = sound_of(f, "a.wav", file);
    assert_int_equal(sound->sample_rate, 22050);
    assert_int_equal(sound->frames * sound->channels, count);
    assert_memory_equal(sound->samples, expected, count * sizeof *expected);
}

static void every_sample_format_gives_the_same_sound(void **state)
{
    static const float singles[] = {0, 1.0f / 128, -1.0f / 128, 127.0f / 128, -1};
    static const double doubles[] = {0, 1.0 / 128, -1.0 / 128, 127.0 / 128, -1};
    static const int32_t words[] = {0, 1 << 24, -(1 << 24), 0x7f000000, INT32_MIN};
    const struct {
        uint16_t tag, bits;
        const void *data;
    } formats[] = {{1, 8, "\x80\x81\x7f\xff\0"},
                   {1, 16, five},
                   {1, 24, "\0\0\0\0\0\1\0\0\xff\0\0\x7f\0\0\x80"},
                   {1, 32, words},
                   {3, 32, singles},
                   {3, 64, doubles}};
    for (size_t i = 0; i < COUNT(formats) * 2; i++) {
        wav_shape shape = {formats[i / 2].tag, 1, formats[i / 2].bits, .extensible = i % 2};
        assert_samples(*state, sample_wav(shape, formats[i / 2].data, 5u * shape.bits / 8), five, 5);
    }
}

static void samples_of_24_bits_may_be_padded_to_four_bytes(void **state)
{
    static const int32_t words[] = {0, 1 << 24, -(1 << 24), 0x7f000000, INT32_MIN};
    rm_writer file = sample_wav((wav_shape){1, 1, 32}, words, sizeof words);
    rmi_put_le16(file.data + BITS_AT, 24);
    assert_samples(*state, file, five, 5);
}

static void floats_beyond_full_scale_are_clipped(void **state)
{
    const float wild[] = {1, 7, -INFINITY, NAN};
    assert_samples(*state, sample_wav((wav_shape){3, 2, 32}, wild, sizeof wild),
                   (int16_t[]){INT16_MAX, INT16_MAX, INT16_MIN, 0}, 4);
}

static void other_chunks_are_skipped_with_or_without_their_padding(void **state)
{
    wav_shape padded = {MONO_16, .before_data = BYTES("LIST\3\0\0\0abc\0JUNK\0\0\0\0"),
                        .after_data = BYTES("id3 \xff")};
    assert_samples(*state, sample_wav(padded, five, sizeof five), five, 5);
    wav_shape unpadded = {MONO_16, .before_data = BYTES("LIST\3\0\0\0abc")};
    assert_samples(*state, sample_wav(unpadded, five, sizeof five), five, 5);
    wav_shape unzeroed = {MONO_16, .before_data = BYTES("bext\1\0\0\0a LIST\3\0\0\0abcx")};
    assert_samples(*state, sample_wav(unzeroed, five, sizeof five), five, 5);
    wav_shape empty = {MONO_16, .after_data = BYTES("LIST\2\0\0\0ab")};
    assert_samples(*state, sample_wav(empty, five, 0), five, 0);
}

static void sizes_that_are_a_little_off_or_never_filled_in_are_tolerated(void **state)
{
    static const uint32_t sizes[][2] = {{38, 10},
                                        {54, 10},
                                        {0, 10},
                                        {46, 11},
                                        {54, 54},
                                        {0, 0},
                                        {36, 0},
                                        {UINT32_MAX, UINT32_MAX},
                                        {0x7ffff024, 0x7ffff000}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        rm_writer file = sample_wav((wav_shape){MONO_16}, five, sizeof five);
        rmi_put_le32(file.data + RIFF_SIZE_AT, sizes[i][0]);
        rmi_put_le32(file.data + DATA_SIZE_AT, sizes[i][1]);
        assert_samples(*state, file, five, 5);
    }
}

static void rf64_takes_its_size_from_its_own_chunk(void **state)
{
    rm_bytes sizes = BYTES("ds64\x10\0\0\0\0\0\0\0\0\0\0\0\x08\0\0\0\0\0\0\0");
    rm_writer file = sample_wav((wav_shape){MONO_16, .before_data = sizes}, five, sizeof five);
    memcpy(file.data, (char[]){'R', 'F', '6', '4'}, 4);
    rmi_put_le32(file.data + DATA_SIZE_AT + sizes.size, UINT32_MAX);
    assert_samples(*state, file, five, 4);
}

static void a_wav_that_cannot_be_read_says_why(void **state)
{
    fixture *f = *state;
    rm_writer file = noise_wav(16, 100);
    file.size -= 200;
    assert_failed(f->rm, load_sound(f, "a.wav", file), RM_ERR_CORRUPT, "cut short");
    file = noise_wav(16, 100);
    file.size = 38;
    assert_failed(f->rm, load_sound(f, "a.wav", file), RM_ERR_CORRUPT, "no data chunk");
    assert_failed(f->rm, load_sound(f, "a.wav", sample_wav((wav_shape){0x31, 1, 8}, five, 4)), RM_ERR_UNSUPPORTED,
                  "0x0031");
    assert_failed(f->rm, load_sound(f, "a.wav", sample_wav((wav_shape){1, 1, 64}, five, 8)), RM_ERR_UNSUPPORTED, "64");
    assert_failed(f->rm, load_sound(f, "a.wav", sample_wav((wav_shape){1, 0, 8}, five, 4)), RM_ERR_CORRUPT, "format");
}

static void a_wav_that_is_cut_short_plays_on_request(void **state)
{
    rm_writer file = noise_wav(16, 100);
    file.size -= 200;
    save_sample(*state, "a.wav", file);
    assert_int_equal(sound_named(*state, "a.wav", "rm.partial=1")->frames, 50);
}

static void assert_loop(fixture *f, bool after_data, uint32_t first, uint32_t last, uint64_t start, uint64_t end)
{
    uint8_t chunk[68] = {'s', 'm', 'p', 'l', 60, [36] = 1};
    rmi_put_le32(chunk + 52, first);
    rmi_put_le32(chunk + 56, last);
    wav_shape shape = {.tag = 1, .channels = 1, .bits = 8};
    *(after_data ? &shape.after_data : &shape.before_data) = (rm_bytes){chunk, sizeof chunk};
    const rm_sound *sound = sound_of(f, "a.wav", sample_wav(shape, "an odd size", 11));
    assert_int_equal(sound->loop_start, start);
    assert_int_equal(sound->loop_end, end);
}

static void a_loop_ends_after_its_last_frame_and_within_the_sound(void **state)
{
    assert_loop(*state, false, 2, 7, 2, 8);
    assert_loop(*state, true, 0, 10, 0, 11);
    assert_loop(*state, true, 3, 500, 3, 11);
    assert_loop(*state, true, 400, 500, 0, 0);
    assert_loop(*state, true, 7, 2, 0, 0);
}

static void a_saved_bank_keeps_the_loop(void **state)
{
    fixture *f = *state;
    const uint8_t chunk[68] = {'s', 'm', 'p', 'l', 60, [36] = 1, [52] = 1, [56] = 3};
    save_sample(f, "a.wav", sample_wav((wav_shape){MONO_16, .after_data = {chunk, sizeof chunk}}, five, sizeof five));
    rm_bank bank = rm_bank_create(f->rm, "edits", RM_ANY_TYPE);
    rm_handle copy =
        rm_acquire_ex(f->rm, &(rm_request){.type = rm_register_sound(f->rm), .name = "a.wav", .unique = true});
    assert_non_null(rm_edit(f->rm, copy));
    assert_ok(rm_group_add(f->rm, rm_group_create(f->rm, bank, "all"), fixture_hold(f, copy)));
    assert_ok(rm_bank_save(f->rm, bank, scratch_path(f->folder, "edits.bank")));

    fixture_restart(f, NULL, NULL);
    scratch_remove(f->folder, "a.wav");
    assert_true(rm_register_sound(f->rm));
    rm_group group = rm_group_find(f->rm, rm_bank_load(f->rm, scratch_path(f->folder, "edits.bank")), "all");
    assert_ok(rm_group_wait(f->rm, group, RM_FOREVER));
    assert_int_equal(rm_group_handles(f->rm, group, &copy, 1), 1);
    const rm_sound *sound = data_of(f->rm, copy);
    assert_true(sound->loop_start == 1 && sound->loop_end == 4);
}

/* `expected` has, for each channel of the sound, the file's channel counted from 1, or 0 for silence. */
static void assert_speakers(fixture *f, uint16_t channels, uint32_t mask, const char *expected)
{
    int16_t frames[2 * 8];
    for (int i = 0; i < 2 * channels; i++)
        frames[i] = (int16_t)(i % channels + 1);
    rm_writer file =
        sample_wav((wav_shape){1, channels, 16, .extensible = true}, frames, sizeof *frames * 2 * channels);
    rmi_put_le32(file.data + CHANNEL_MASK_AT, mask);
    const rm_sound *sound = sound_of(f, "a.wav", file);
    assert_int_equal(sound->frames, 2);
    assert_int_equal(sound->channels, strlen(expected));
    for (size_t i = 0; i < (size_t)2 * sound->channels; i++)
        assert_int_equal(sound->samples[i], expected[i % sound->channels] - '0');
}

static void the_channel_mask_decides_where_each_channel_goes(void **state)
{
    assert_speakers(*state, 3, 0x7, "123");        /* 3.0 */
    assert_speakers(*state, 3, 0xb, "120300");     /* 2.1 */
    assert_speakers(*state, 4, 0x33, "1234");      /* quad */
    assert_speakers(*state, 4, 0xf, "123400");     /* 3.1 */
    assert_speakers(*state, 4, 0x107, "1230400");  /* 4.0 */
    assert_speakers(*state, 6, 0x60f, "123456");   /* 5.1 at the sides */
    assert_speakers(*state, 7, 0x13f, "1234756");  /* 6.1 at the back */
    assert_speakers(*state, 7, 0x637, "12304567"); /* 7.0 */
    assert_speakers(*state, 8, 0xff, "12345678");  /* speakers that no layout has */
    assert_speakers(*state, 3, 0, "123");          /* no mask */
    assert_speakers(*state, 4, 0x3, "1234");       /* too few speakers */
}

static void a_wav_streams_and_seeks_to_the_same_samples_under_any_name(void **state)
{
    save_sample(*state, "16.ogg", noise_wav(16, 70000));
    save_sample(*state, "24", noise_wav(24, 70000));
    assert_streams_like_the_whole(*state, "16.ogg", 0);
    assert_streams_like_the_whole(*state, "24", 0);
}

static void nothing_leaks_without_memory_or_from_a_wav_left_open(void **state)
{
    save_sample(*state, "a.wav", noise_wav(24, 100));
    assert_nothing_leaks(*state, "a.wav");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(every_sample_format_gives_the_same_sound),
        WITH_MANAGER(samples_of_24_bits_may_be_padded_to_four_bytes),
        WITH_MANAGER(floats_beyond_full_scale_are_clipped),
        WITH_MANAGER(other_chunks_are_skipped_with_or_without_their_padding),
        WITH_MANAGER(sizes_that_are_a_little_off_or_never_filled_in_are_tolerated),
        WITH_MANAGER(rf64_takes_its_size_from_its_own_chunk),
        WITH_MANAGER(a_wav_that_cannot_be_read_says_why),
        WITH_MANAGER(a_wav_that_is_cut_short_plays_on_request),
        WITH_MANAGER(a_loop_ends_after_its_last_frame_and_within_the_sound),
        WITH_MANAGER(a_saved_bank_keeps_the_loop),
        WITH_MANAGER(the_channel_mask_decides_where_each_channel_goes),
        WITH_MANAGER(a_wav_streams_and_seeks_to_the_same_samples_under_any_name),
        WITH_MANAGER(nothing_leaks_without_memory_or_from_a_wav_left_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
