/* Sound streams: their memory, their names, and their errors. */
#include "sounds.h"
#include "zip_builder.h"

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
    scratch_write_text(f->folder, "song.ogg", "\xff\xfb\x90\x44 and so on");
    assert_null(rm_sound_open(f->rm, "song.ogg"));
    assert_result(rm_last_result(), RM_ERR_UNSUPPORTED);
    assert_contains(rm_last_message(), "song.ogg");
    assert_contains(rm_last_message(), "rm_register_mp3");
    scratch_write_text(f->folder, "big.wav", "version https://git-lfs.github.com/spec/v1\n");
    assert_null(rm_sound_open(f->rm, "big.wav"));
    assert_contains(rm_last_message(), "git lfs pull");
    assert_null(rm_sound_open(f->rm, "missing.ogg"));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    size_t got;
    assert_result(rm_sound_read(NULL, NULL, 0, &got), RM_ERR_ARGUMENT);
    rm_sound_close(NULL);
}

static void streams_close_in_any_order(void **state)
{
    fixture *f = *state;
    save_sample(f, "a.wav", noise_wav(16, 5));
    rm_sound_stream *streams[3];
    for (size_t i = 0; i < COUNT(streams); i++)
        assert_non_null(streams[i] = rm_sound_open(f->rm, "a.wav"));
    rm_sound_close(streams[0]);
    rm_sound_close(streams[2]);
    assert_int_equal(rm_sound_info(streams[1]).frames, 5); /* and the manager closes it */
}

static rm_result play_from_zip(fixture *f, wav_shape shape, uint16_t method, bool damaged)
{
    static const int16_t silence[20000];
    rm_writer wav = sample_wav(shape, silence, sizeof silence);
    zip_builder builder = {0};
    size_t start = zip_add(&builder, (zip_item){.name = "a.wav", .data = wav.data, .size = wav.size, .method = method});
    byte_buffer zip = zip_finish(&builder);
    if (damaged)
        zip.bytes[start + 10000] ^= 1;
    scratch_write(f->folder, "a.zip", zip.bytes, zip.size);
    free(zip.bytes);
    rm_writer_free(&wav);

    rm_mount mount = rm_mount_zip(f->rm, scratch_path(f->folder, "a.zip"), NULL);
    rm_sound_stream *stream = rm_sound_open(f->rm, "a.wav");
    rm_result result = stream ? RM_OK : rm_last_result();
    int16_t piece[1000];
    for (size_t got = 1; result == RM_OK && got > 0;)
        result = rm_sound_read(stream, piece, COUNT(piece), &got);
    rm_sound_close(stream);
    assert_ok(rm_unmount(f->rm, mount));
    return result;
}

static void a_damaged_wav_in_a_zip_fails_by_its_last_frame(void **state)
{
    static uint8_t long_tag[8 + 100000] = {'i', 'd', '3', ' ', 0xa0, 0x86, 1};
    const rm_bytes chunks[] = {{0}, BYTES("LIST\4\0\0\0INFO"), {long_tag, sizeof long_tag}};
    for (size_t i = 0; i < COUNT(chunks) * COUNT(chunks); i++) {
        wav_shape shape = {MONO_16, .before_data = chunks[i / 3], .after_data = chunks[i % 3]};
        assert_ok(play_from_zip(*state, shape, ZIP_STORED, false));
        assert_ok(play_from_zip(*state, shape, ZIP_DEFLATE, false));
        assert_result(play_from_zip(*state, shape, ZIP_STORED, true), RM_ERR_CORRUPT);
    }
}

static uint64_t frames_of_stream(rm_manager *rm, const char *name)
{
    rm_sound_stream *stream = rm_sound_open(rm, name);
    uint64_t frames = stream ? rm_sound_info(stream).frames : 0;
    rm_sound_close(stream);
    return frames;
}

static void a_virtual_name_opens_what_is_chosen_or_else_its_default(void **state)
{
    fixture *f = *state;
    save_sample(f, "standard.wav", noise_wav(16, 5));
    save_sample(f, "mod.wav", noise_wav(16, 7));
    assert_int_equal(frames_of_stream(f->rm, "virtual/theme(standard.wav)"), 5);
    assert_null(rm_sound_open(f->rm, "virtual/theme"));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);

    rm_type sound = rm_register_sound(f->rm);
    assert_ok(rm_set_virtual(f->rm, sound, "theme", "virtual/music(mod.wav)"));
    assert_int_equal(frames_of_stream(f->rm, "virtual/theme(standard.wav)"), 7);
    assert_int_equal(frames_of_stream(f->rm, "local/virtual/Theme.sound"), 7);
    char target[8];
    assert_string_equal(rm_resolve_virtual(f->rm, "image", "virtual/theme(a.png)", target, sizeof target), "a.png");
    assert_null(rm_resolve_virtual(f->rm, "sound", "virtual/theme", target, sizeof target - 1));
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    assert_ok(rm_set_virtual(f->rm, sound, "music", "virtual/theme"));
    assert_null(rm_sound_open(f->rm, "virtual/theme"));
    assert_result(rm_last_result(), RM_ERR_CYCLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_sound_too_long_to_load_still_streams_in_little_memory),
        WITH_MANAGER(a_stream_that_cannot_be_opened_says_why),
        WITH_MANAGER(streams_close_in_any_order),
        WITH_MANAGER(a_damaged_wav_in_a_zip_fails_by_its_last_frame),
        WITH_MANAGER(a_virtual_name_opens_what_is_chosen_or_else_its_default),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
