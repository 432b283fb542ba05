/* The type "sound" and sound streams: WAV, and Ogg Vorbis where it is built in. */
#include "media.h"

#include "base/bytes.h"

#include <math.h>

#define BYTES(literal) ((rm_bytes){literal, sizeof(literal) - 1})
#define MONO_16 .tag = 1, .channels = 1, .bits = 16
#define RIFF_SIZE_AT 4
#define BITS_AT 34
#define DATA_SIZE_AT 40

static const int16_t five[] = {0, 256, -256, 0x7f00, INT16_MIN};

/* Frees the file. */
static rm_handle load_sound(fixture *f, const char *name, rm_writer file)
{
    static unsigned serial;
    char path[64];
    snprintf(path, sizeof path, "%u-%s", serial++, name);
    save_sample(f, path, file);
    return rm_acquire(f->rm, rm_register_sound(f->rm), path);
}

static void assert_samples(fixture *f, rm_writer file, const int16_t *expected, size_t count)
{
    const rm_sound *sound = data_of(f->rm, load_sound(f, "a.wav", file));
    assert_int_equal(sound->sample_rate, 22050);
    assert_int_equal(sound->frames * sound->channels, count);
    assert_memory_equal(sound->samples, expected, count * sizeof *expected);
}

/* ---- WAV ---- */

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

static rm_writer noise_wav(uint16_t bits, size_t frames)
{
    static uint8_t noise[1 << 20];
    uint32_t seed = bits;
    for (size_t i = 0; i < frames * 2 * bits / 8; i++)
        noise[i] = (uint8_t)next_random(&seed);
    return sample_wav((wav_shape){1, 2, bits}, noise, frames * 2 * bits / 8);
}

static void a_wav_that_cannot_be_read_says_why(void **state)
{
    fixture *f = *state;
    rm_writer file = noise_wav(16, 100);
    file.size -= 200;
    assert_failed(f->rm, load_sound(f, "a.wav", file), RM_ERR_CORRUPT, "cut short: it has 200 of 400 bytes");
    file = noise_wav(16, 100);
    file.size = 38;
    assert_failed(f->rm, load_sound(f, "a.wav", file), RM_ERR_CORRUPT, "no data chunk");
    assert_failed(f->rm, load_sound(f, "a.wav", sample_wav((wav_shape){2, 1, 4}, five, 4)), RM_ERR_UNSUPPORTED,
                  "ADPCM");
    assert_failed(f->rm, load_sound(f, "a.wav", sample_wav((wav_shape){1, 1, 64}, five, 8)), RM_ERR_UNSUPPORTED, "64");
    assert_failed(f->rm, load_sound(f, "a.wav", sample_wav((wav_shape){1, 0, 8}, five, 4)), RM_ERR_CORRUPT, "format");
}

/* ---- Streams ---- */

static void assert_streams_like_the_whole(fixture *f, const char *name)
{
    enum { STEP = 3001 };
    static int16_t piece[STEP * 2];
    const rm_sound *whole = data_of(f->rm, rm_acquire(f->rm, rm_register_sound(f->rm), name));
    rm_sound_stream *stream = rm_sound_open(f->rm, name);
    assert_non_null(stream);
    rm_sound info = rm_sound_info(stream);
    assert_true(info.frames == whole->frames && info.channels == 2 && info.sample_rate == whole->sample_rate);

    uint32_t seed = 7;
    uint64_t position = 0;
    for (int round = 0; round < 80; round++) {
        if (round >= 30) { /* by then it has been read to its end */
            position = round == 31 ? 0 : round == 32 ? info.frames : next_random(&seed) % info.frames;
            assert_ok(rm_sound_seek(stream, position));
        }
        size_t got;
        assert_ok(rm_sound_read(stream, piece, STEP, &got));
        assert_int_equal(got, info.frames - position < STEP ? info.frames - position : STEP);
        assert_memory_equal(piece, whole->samples + position * 2, got * 4);
        position += got;
        assert_int_equal(rm_sound_tell(stream), position);
    }
    assert_result(rm_sound_seek(stream, info.frames + 1), RM_ERR_ARGUMENT);
    assert_int_equal(rm_sound_tell(stream), position);
    rm_sound_close(stream);
}

static void a_wav_streams_and_seeks_to_the_same_samples_under_any_name(void **state)
{
    save_sample(*state, "16.ogg", noise_wav(16, 70000));
    save_sample(*state, "24", noise_wav(24, 70000));
    assert_streams_like_the_whole(*state, "16.ogg");
    assert_streams_like_the_whole(*state, "24");
}

static void a_sound_too_long_to_load_still_streams_in_little_memory(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.limits.file_bytes = 1500000}, NULL);
    save_sample(f, "long.wav", noise_wav(8, 500000));
    size_t before = counting_allocator_counts(&f->memory).live_bytes, got = 1;
    rm_sound_stream *stream = rm_sound_open(f->rm, "long.wav");
    for (int16_t piece[2048]; got > 0;)
        assert_ok(rm_sound_read(stream, piece, 1024, &got));
    assert_int_equal(rm_sound_tell(stream), 500000);
    assert_true(counting_allocator_counts(&f->memory).live_bytes - before < 200000);
    rm_sound_close(stream);
    assert_failed(f->rm, rm_acquire(f->rm, rm_register_sound(f->rm), "long.wav"), RM_ERR_LIMIT, "rm_sound_open");
}

static void a_stream_that_cannot_be_opened_says_why(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "song.ogg", "ID3 and so on");
    assert_null(rm_sound_open(f->rm, "song.ogg"));
    assert_result(rm_last_result(), RM_ERR_UNSUPPORTED);
    assert_contains(rm_last_message(), "sound \"song.ogg\": it is an MP3 file");
    scratch_write_text(f->folder, "big.wav", "version https://git-lfs.github.com/spec/v1\n");
    assert_null(rm_sound_open(f->rm, "big.wav"));
    assert_contains(rm_last_message(), "git lfs pull");
    assert_null(rm_sound_open(f->rm, "missing.ogg"));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    size_t got;
    assert_result(rm_sound_read(NULL, NULL, 0, &got), RM_ERR_ARGUMENT);
    rm_sound_close(NULL);
}

static void assert_stream_is_cleaned_up(fixture *f, const char *name)
{
    assert_survives_lack_of_memory(f, rm_register_sound(f->rm), name);
    for (size_t allowed = 0;; allowed++) {
        counting_allocator_refuse(&f->memory, allowed, 1);
        if (rm_sound_open(f->rm, name))
            break;
        assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
    }
    counting_allocator_refuse(&f->memory, 0, 0);
    rm_destroy(f->rm);
    f->rm = NULL;
    assert_all_freed(&f->memory);
}

static void nothing_leaks_without_memory_or_from_a_wav_left_open(void **state)
{
    save_sample(*state, "a.wav", noise_wav(24, 100));
    assert_stream_is_cleaned_up(*state, "a.wav");
}

/* ---- Ogg Vorbis ---- */

#if HAS_VORBIS_ENCODER

static rm_writer ogg(int channels, long frames)
{
    rm_writer file = {0};
    append_ogg(&file, channels, frames);
    return file;
}

static void vorbis_gives_the_encoded_tones_in_wavs_channel_order(void **state)
{
    fixture *f = *state;
    static const char *const loudness[] = {"1", "12", "132", "1234", "13245", "132645", "1327645", "13286745"};
    for (uint32_t channels = 1; channels <= 8; channels++) {
        const rm_sound *sound = data_of(f->rm, load_sound(f, "tones.wav", ogg((int)channels, 9001)));
        assert_true(sound->channels == channels && sound->frames == 9001 && sound->sample_rate == 44100);
        for (uint32_t channel = 0; channel < channels; channel++) {
            double match = 0;
            for (size_t i = 0; i < sound->frames; i++)
                match += sound->samples[i * channels + channel] / 32768.0 * sin((double)i / 70);
            assert_int_equal(lround(match * 2 / 9001 * 10), loudness[channels - 1][channel] - '0');
        }
    }
}

static void vorbis_streams_and_seeks_to_the_same_samples_across_a_chain(void **state)
{
    rm_writer file = ogg(2, 50000);
    append_ogg(&file, 2, 20001);
    rm_write_bytes(&file, "TAG and a title", 15);
    save_sample(*state, "chain.ogg", file);
    assert_streams_like_the_whole(*state, "chain.ogg");
}

static void an_ogg_that_cannot_be_read_says_why(void **state)
{
    fixture *f = *state;
    rm_writer file = ogg(2, 20000);
    file.size -= 10;
    assert_failed(f->rm, load_sound(f, "a.ogg", file), RM_ERR_CORRUPT, "cut short");
    file = ogg(2, 5000);
    append_ogg(&file, 1, 5000);
    assert_failed(f->rm, load_sound(f, "a.ogg", file), RM_ERR_UNSUPPORTED, "differ in rate or channels");
    file = ogg(2, 5000);
    file.data[30] ^= 1;
    assert_failed(f->rm, load_sound(f, "a.ogg", file), RM_ERR_UNSUPPORTED, "no Vorbis");
}

static void a_damaged_page_fails_reads_until_a_seek(void **state)
{
    fixture *f = *state;
    static int16_t samples[200000];
    rm_writer file = ogg(1, 200000);
    file.data[file.size * 3 / 4] ^= 1;
    save_sample(f, "a.ogg", file);
    assert_failed(f->rm, rm_acquire(f->rm, rm_register_sound(f->rm), "a.ogg"), RM_ERR_CORRUPT, "damaged or missing");

    rm_sound_stream *stream = rm_sound_open(f->rm, "a.ogg");
    size_t got;
    assert_result(rm_sound_read(stream, samples, COUNT(samples), &got), RM_ERR_CORRUPT);
    assert_in_range(got, 1, COUNT(samples) - 1);
    assert_result(rm_sound_read(stream, samples, 1, &got), RM_ERR_CORRUPT);
    assert_ok(rm_sound_seek(stream, 199000));
    assert_ok(rm_sound_read(stream, samples, COUNT(samples), &got));
    assert_int_equal(got, 1000);
    rm_sound_close(stream);
}

static void nothing_leaks_without_memory_or_from_an_ogg_left_open(void **state)
{
    save_sample(*state, "a.ogg", ogg(1, 3000));
    assert_stream_is_cleaned_up(*state, "a.ogg");
}

#elif !RMI_HAS_VORBIS

static void without_vorbis_an_ogg_file_names_the_option(void **state)
{
    fixture *f = *state;
    rm_request request = {.type = rm_register_sound(f->rm), .name = "a.ogg"};
    assert_failed(f->rm, load_bytes(f->rm, request, BYTES("OggS")), RM_ERR_UNSUPPORTED, "RESMGR_VORBIS");
}

#endif

static void streams_close_in_any_order(void **state)
{
    fixture *f = *state;
    save_sample(f, "a.wav", sample_wav((wav_shape){MONO_16}, five, sizeof five));
    rm_sound_stream *streams[3];
    for (size_t i = 0; i < COUNT(streams); i++)
        assert_non_null(streams[i] = rm_sound_open(f->rm, "a.wav"));
    rm_sound_close(streams[0]);
    rm_sound_close(streams[2]);
    assert_int_equal(rm_sound_info(streams[1]).frames, 5); /* and the manager closes it */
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
        WITH_EACH_MANAGER(a_wav_streams_and_seeks_to_the_same_samples_under_any_name),
        WITH_MANAGER(a_sound_too_long_to_load_still_streams_in_little_memory),
        WITH_MANAGER(a_stream_that_cannot_be_opened_says_why),
        WITH_MANAGER(nothing_leaks_without_memory_or_from_a_wav_left_open),
#if HAS_VORBIS_ENCODER
        WITH_MANAGER(vorbis_gives_the_encoded_tones_in_wavs_channel_order),
        WITH_EACH_MANAGER(vorbis_streams_and_seeks_to_the_same_samples_across_a_chain),
        WITH_MANAGER(an_ogg_that_cannot_be_read_says_why),
        WITH_MANAGER(a_damaged_page_fails_reads_until_a_seek),
        WITH_MANAGER(nothing_leaks_without_memory_or_from_an_ogg_left_open),
#elif !RMI_HAS_VORBIS
        WITH_MANAGER(without_vorbis_an_ogg_file_names_the_option),
#endif
        WITH_MANAGER(streams_close_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
