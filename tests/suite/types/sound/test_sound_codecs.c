/* Every sound codec, against libsndfile. */
#include "encoded_sounds.h"
#include "sounds.h"

#include "base/bytes.h"

#define FRAMES 70001

static bool is_lossy(sound_codec codec)
{
    return codec >= CODEC_VORBIS;
}

static void assert_like_the_reference(fixture *f, sound_codec codec, int channels)
{
    char name[32];
    snprintf(name, sizeof name, "%d-%d.wav", (int)codec, channels);
    rm_writer file = encode_sound(codec, channels, FRAMES, NULL);
    uint64_t frames;
    int16_t *expected = reference_samples(bytes_of(&file), &frames);
    save_sample(f, name, file);
    const rm_sound *sound = sound_named(f, name, NULL);
    assert_true(sound->sample_rate == 48000 && sound->channels == (uint32_t)channels && sound->loop_end == 0);
    assert_in_range(sound->frames, FRAMES, frames); /* libsndfile pads the last block of ADPCM */
    assert_near(sound->samples, expected, (size_t)sound->frames * sound->channels, is_lossy(codec) ? 2 : 0);
    free(expected);
    /* A seek that is one frame off differs by more than 80. */
    assert_streams_like_the_whole(f, name, codec == CODEC_OPUS ? 16 : codec == CODEC_MP3);
}

static void each_codec_decodes_streams_and_seeks_whatever_the_name(void **state)
{
    assert_ok(rm_register_mp3(((fixture *)*state)->rm));
    for (sound_codec codec = 0; codec < CODEC_COUNT; codec++)
        for (int channels = 1; channels <= 2; channels++)
            assert_like_the_reference(*state, codec, channels);
}

static void an_id3_tag_may_stand_before_any_format(void **state)
{
    fixture *f = *state;
    static const uint8_t tag[10 + 0x2000] = {'I', 'D', '3', 3, [8] = 0x40};
    assert_ok(rm_register_mp3(f->rm));
    for (sound_codec codec = CODEC_MS_ADPCM; codec < CODEC_COUNT; codec++) {
        rm_writer plain = encode_sound(codec, 1, 5000, NULL), tagged = {0};
        rm_write_bytes(&tagged, tag, sizeof tag);
        rm_write_bytes(&tagged, plain.data, plain.size);
        const rm_sound *expected = sound_of(f, "a.ogg", plain), *sound = sound_of(f, "a.ogg", tagged);
        assert_int_equal(sound->frames, expected->frames);
        assert_near(sound->samples, expected->samples, 5000, 0);
    }
}

static void a_wav_may_hold_mp3(void **state)
{
    fixture *f = *state;
    assert_ok(rm_register_mp3(f->rm));
    rm_writer mp3 = encode_sound(CODEC_MP3, 2, 5000, NULL);
    const rm_sound *sound = sound_of(f, "a.wav", sample_wav((wav_shape){0x55, 2}, mp3.data, mp3.size));
    assert_int_equal(sound->frames, 5000);
    assert_near(sound->samples, sound_of(f, "a.mp3", mp3)->samples, 10000, 0);
}

static void joined_mp3_files_keep_the_channels_of_the_first(void **state)
{
    assert_ok(rm_register_mp3(((fixture *)*state)->rm));
    for (int channels = 1; channels <= 2; channels++) {
        rm_writer file = encode_sound(CODEC_MP3, channels, 9000, NULL),
                  other = encode_sound(CODEC_MP3, 3 - channels, 9000, NULL);
        rm_write_bytes(&file, other.data, other.size);
        rm_writer_free(&other);
        const rm_sound *sound = sound_of(*state, "a.mp3", file);
        assert_int_equal(sound->channels, channels);
        assert_in_range(sound->frames, 18000, 25000);
    }
}

static void a_file_that_is_cut_short_fails_unless_a_part_will_do(void **state)
{
    fixture *f = *state;
    assert_ok(rm_register_mp3(f->rm));
    for (sound_codec codec = 0; codec < CODEC_COUNT; codec++) {
        char name[32];
        snprintf(name, sizeof name, "%d.ogg", (int)codec);
        rm_writer file = encode_sound(codec, 1, 200000, NULL);
        file.size = file.size * 7 / 8;
        save_sample(f, name, file);
        assert_failed(f->rm, rm_acquire(f->rm, rm_register_sound(f->rm), name), RM_ERR_CORRUPT, "cut short");
        uint64_t frames = sound_named(f, name, "rm.partial=1")->frames;
        assert_in_range(frames, 40000, 199999);
        rm_sound_stream *stream = rm_sound_open_ex(f->rm, name, &(rm_sound_desc){.partial = true});
        assert_int_equal(rm_sound_info(stream).frames, frames);
        rm_sound_close(stream);
    }
}

static void damage_fails_reads_until_a_seek_past_it(void **state)
{
    fixture *f = *state;
    static int16_t samples[400000];
    static const sound_codec checked[] = {CODEC_FLAC, CODEC_VORBIS, CODEC_OPUS};
    for (size_t i = 0; i < COUNT(checked); i++) {
        char name[32];
        snprintf(name, sizeof name, "%zu.ogg", i);
        rm_writer file = encode_sound(checked[i], 1, COUNT(samples), NULL);
        file.data[file.size / 2] ^= 1;
        save_sample(f, name, file);
        assert_failed(f->rm, rm_acquire(f->rm, rm_register_sound(f->rm), name), RM_ERR_CORRUPT, "damaged");

        rm_sound_stream *stream = rm_sound_open(f->rm, name);
        assert_int_equal(rm_sound_info(stream).frames, COUNT(samples));
        size_t got;
        assert_result(rm_sound_read(stream, samples, COUNT(samples), &got), RM_ERR_CORRUPT);
        assert_in_range(got, 1, COUNT(samples) - 1);
        assert_result(rm_sound_read(stream, samples, 1, &got), RM_ERR_CORRUPT);
        assert_ok(rm_sound_seek(stream, COUNT(samples) - 1000));
        assert_ok(rm_sound_read(stream, samples, COUNT(samples), &got));
        assert_int_equal(got, 1000);
        rm_sound_close(stream);
    }
}

static void comments_give_the_loop_in_frames_or_as_a_time(void **state)
{
    static const struct {
        const char *comment;
        uint64_t start, end;
    } loops[] = {{"LOOPSTART=1234", 1234, 9000}, {"loop_start= 0:00.125", 6000, 9000},
                 {"LoopEnd=008000", 0, 8000},    {"LOOP-LENGTH=700", 0, 700},
                 {"LOOPEND=1:00:00", 0, 9000},   {"LOOPSTART=9000", 0, 0},
                 {"LOOPSTART=-100", 0, 0},       {"LOOPSTART=soon", 0, 0},
                 {"LOOPSTARTED=10", 0, 0}};
    static const sound_codec codecs[] = {CODEC_FLAC, CODEC_VORBIS, CODEC_OPUS};
    for (size_t i = 0; i < COUNT(loops) * COUNT(codecs); i++) {
        const rm_sound *sound = sound_of(*state, "a", encode_sound(codecs[i % 3], 1, 9000, loops[i / 3].comment));
        assert_int_equal(sound->loop_start, loops[i / 3].start);
        assert_int_equal(sound->loop_end, loops[i / 3].end);
    }
}

static void a_flacs_channel_mask_counts(void **state)
{
    const rm_sound *plain = sound_of(*state, "a", encode_sound(CODEC_FLAC, 3, 200, NULL));
    const rm_sound *bass =
        sound_of(*state, "a", encode_sound(CODEC_FLAC, 3, 200, "WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x000B"));
    const int16_t *frame = plain->samples + (size_t)3 * 100;
    assert_true(plain->channels == 3 && bass->channels == 6 && frame[2] != 0);
    assert_near(bass->samples + (size_t)6 * 100, (int16_t[]){frame[0], frame[1], 0, frame[2], 0, 0}, 6, 0);
}

#define FLAC_LENGTH_AT 22 /* its lower 32 bits, big-endian */

static void a_flac_need_not_state_its_length_and_may_not_overstate_it(void **state)
{
    fixture *f = *state;
    rm_writer file = encode_sound(CODEC_FLAC, 2, FRAMES, NULL);
    rmi_put_le32(file.data + FLAC_LENGTH_AT, 0);
    save_sample(f, "piped.flac", file);
    assert_int_equal(sound_named(f, "piped.flac", NULL)->frames, FRAMES);
    assert_streams_like_the_whole(f, "piped.flac", 0);

    file = encode_sound(CODEC_FLAC, 2, 100, NULL);
    file.data[FLAC_LENGTH_AT] = 0x10;
    assert_failed(f->rm, load_sound(f, "a.flac", file), RM_ERR_CORRUPT, "length");
}

static void nothing_leaks_without_memory_or_from_a_stream_left_open(void **state)
{
    fixture *f = *state;
    for (sound_codec codec = 0; codec < CODEC_COUNT; codec++) {
        assert_ok(rm_register_mp3(f->rm));
        save_sample(f, "a.ogg", encode_sound(codec, 1, 3000, NULL));
        assert_nothing_leaks(f, "a.ogg");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(each_codec_decodes_streams_and_seeks_whatever_the_name),
        WITH_MANAGER(an_id3_tag_may_stand_before_any_format),
        WITH_MANAGER(a_wav_may_hold_mp3),
        WITH_MANAGER(joined_mp3_files_keep_the_channels_of_the_first),
        WITH_MANAGER(a_file_that_is_cut_short_fails_unless_a_part_will_do),
        WITH_MANAGER(damage_fails_reads_until_a_seek_past_it),
        WITH_MANAGER(comments_give_the_loop_in_frames_or_as_a_time),
        WITH_MANAGER(a_flacs_channel_mask_counts),
        WITH_MANAGER(a_flac_need_not_state_its_length_and_may_not_overstate_it),
        WITH_MANAGER(nothing_leaks_without_memory_or_from_a_stream_left_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
