/* What the tests of sounds share. */
#ifndef SOUNDS_H
#define SOUNDS_H

#include "media.h"

#define BYTES(literal) ((rm_bytes){literal, sizeof(literal) - 1})
#define MONO_16 .tag = 1, .channels = 1, .bits = 16

/* Saves a file under a new name that ends in `name`, frees it, and loads it. */
static inline rm_handle load_sound(fixture *f, const char *name, rm_writer file)
{
    static unsigned serial;
    char path[64];
    snprintf(path, sizeof path, "%u-%s", serial++, name);
    save_sample(f, path, file);
    return rm_acquire(f->rm, rm_register_sound(f->rm), path);
}

/* The same for one that must load. The fixture releases it. */
static inline const rm_sound *sound_of(fixture *f, const char *name, rm_writer file)
{
    return data_of(f->rm, fixture_hold(f, load_sound(f, name, file)));
}

static inline const rm_sound *sound_named(fixture *f, const char *name, const char *params)
{
    rm_request request = {.type = rm_register_sound(f->rm), .name = name, .params = params};
    return data_of(f->rm, fixture_hold(f, rm_acquire_ex(f->rm, &request)));
}

/* Stereo. */
static inline rm_writer noise_wav(uint16_t bits, size_t frames)
{
    static uint8_t noise[1 << 20];
    uint32_t seed = bits;
    for (size_t i = 0; i < frames * 2 * bits / 8; i++)
        noise[i] = (uint8_t)next_random(&seed);
    return sample_wav((wav_shape){1, 2, bits}, noise, frames * 2 * bits / 8);
}

static inline void assert_near(const int16_t *actual, const int16_t *expected, size_t count, int tolerance)
{
    for (size_t i = 0; i < count; i++)
        if (abs(actual[i] - expected[i]) > tolerance)
            fail_msg("sample %zu is %d, not %d", i, actual[i], expected[i]);
}

/* Reads a stream to its end, and then at random frames, its first and its last among them. */
static inline void assert_streams_like_the_whole(fixture *f, const char *name, int tolerance)
{
    enum { STEP = 3001, SEEKS = 20 };
    static int16_t piece[STEP * 8];
    const rm_sound *whole = sound_named(f, name, NULL);
    rm_sound_stream *stream = rm_sound_open(f->rm, name);
    assert_non_null(stream);
    rm_sound info = rm_sound_info(stream);
    assert_true(info.frames == whole->frames && info.channels == whole->channels);
    assert_true(info.sample_rate == whole->sample_rate && info.loop_end == whole->loop_end);

    uint32_t seed = 7;
    uint64_t position = 0;
    for (int seeks = 0; seeks < SEEKS;) {
        if (seeks > 0 || position == info.frames) {
            const uint64_t ends[] = {0, info.frames, info.frames - 1, 1};
            position = seeks < 4 ? ends[seeks] : next_random(&seed) % info.frames;
            assert_ok(rm_sound_seek(stream, position));
            seeks++;
        }
        size_t got;
        assert_ok(rm_sound_read(stream, piece, STEP, &got));
        assert_int_equal(got, info.frames - position < STEP ? info.frames - position : STEP);
        assert_near(piece, whole->samples + position * info.channels, got * info.channels, seeks > 0 ? tolerance : 0);
        position += got;
        assert_int_equal(rm_sound_tell(stream), position);
    }
    assert_result(rm_sound_seek(stream, info.frames + 1), RM_ERR_ARGUMENT);
    assert_int_equal(rm_sound_tell(stream), position);
    rm_sound_close(stream);
}

/* Refuses each allocation of a load and of a stream in turn, and leaves the stream for rm_destroy to close. */
static inline void assert_nothing_leaks(fixture *f, const char *name)
{
    assert_survives_lack_of_memory(f, rm_register_sound(f->rm), name);
    for (size_t allowed = 0;; allowed++) {
        counting_allocator_refuse(&f->memory, allowed, 1);
        if (rm_sound_open(f->rm, name))
            break;
        assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
    }
    counting_allocator_refuse(&f->memory, 0, 0);
    fixture_restart(f, NULL, NULL);
}

#endif
