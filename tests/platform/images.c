/* Images and sounds, whose code depends on the processor's vectors and on the width of size_t. */
#include "check.h"
#include "samples.h"

#include "types/image/png/png_vector.h"

static rm_handle load_image(stage *s, const char *name, const char *subsystem)
{
    return rm_acquire_ex(s->rm, &(rm_request){.type = rm_register_image(s->rm), .name = name, .subsystem = subsystem});
}

/* Releases the handle. */
static void check_like_stb(stage *s, rm_handle handle, const rm_writer *file)
{
    CHECK_OK(rm_status(s->rm, handle));
    const rm_image *image = rm_get(s->rm, handle);
    int channels = 4, width, height;
    void *expected = reference_pixels(bytes_of(file), 1, false, &channels, &width, &height);
    CHECK(expected && (int)image->width == width && (int)image->height == height);
    CHECK(image->size == (size_t)width * (size_t)height * 4 && (uintptr_t)image->pixels % 16 == 0);
    CHECK(memcmp(image->pixels, expected, image->size) == 0);
    free(expected);
    CHECK_OK(rm_release(s->rm, handle));
}

static void every_image_format_gives_stb_images_pixels(stage *s)
{
    mount_folder(s, (rm_mount_desc){.trusted = true});
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        put_bytes(s, name, file.data, file.size);
        check_like_stb(s, load_image(s, name, strstr(name, ".jpg") ? "stb" : NULL), &file); /* JPEG decoders differ */
        rm_writer_free(&file);
    }
}

/* Widths around the vectors' sizes, where the vectors hand over to plain C. */
static void the_fast_png_loader_gives_them_for_every_filter_and_width(stage *s)
{
#if defined(__aarch64__) || defined(__x86_64__)
    CHECK(RMI_HAS_VECTORS);
#endif
    static const uint32_t kinds[][2] = {{0, 1}, {0, 8}, {0, 16}, {2, 8}, {2, 16},
                                        {3, 4}, {3, 8}, {4, 8},  {6, 8}, {6, 16}};
    static const uint32_t widths[] = {1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 33, 70};
    for (uint32_t i = 0; i < COUNT(kinds) * COUNT(widths) * 6; i++) {
        const uint32_t *kind = kinds[i / 6 / COUNT(widths)];
        png_shape shape = {widths[i / 6 % COUNT(widths)], 4 + i % 5, kind[0], kind[1], .seed = i};
        shape.filter = i % 6 < 5 ? i % 6 : MIXED_FILTERS;
        shape.interlaced = i % 7 == 0;
        rm_writer file = sample_png(shape);
        rm_mount mount = rm_mount_memory(s->rm, &(rm_memory_file){"noise.png", file.data, file.size}, 1, NULL);
        check_like_stb(s, load_image(s, "noise.png", "fast"), &file);
        CHECK(rm_collect(s->rm) == 1);
        CHECK_OK(rm_unmount(s->rm, mount));
        rm_writer_free(&file);
    }
}

/* As floats it would have 2^32 bytes, which is 0 in a 32-bit size_t. */
static void an_image_that_claims_4_gib_is_refused(stage *s)
{
    put_text(s, "vast.ppm", "P6 16384 16384 255\nabc");
    put_text(s, "vast.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16384 +X 16384\nabcd");
    mount_folder(s, (rm_mount_desc){0});
    for (int i = 0; i < 2; i++) {
        rm_request request = {rm_register_image(s->rm), i ? "vast.hdr" : "vast.ppm", "rm.depth=float"};
        rm_handle handle = rm_acquire_ex(s->rm, &request);
        CHECK(rm_status(s->rm, handle) == RM_ERR_CORRUPT || rm_status(s->rm, handle) == RM_ERR_LIMIT);
        CHECK_OK(rm_release(s->rm, handle));
    }
}

static void a_sound_keeps_its_samples(stage *s)
{
    static const int16_t samples[] = {0, -1, 32767, -32768, 258, 10};
    rm_writer file = sample_wav((wav_shape){.tag = 1, .channels = 2, .bits = 16}, samples, sizeof samples);
    put_bytes(s, "beep.wav", file.data, file.size);
    rm_writer_free(&file);
    mount_folder(s, (rm_mount_desc){0});
    rm_handle handle = rm_acquire(s->rm, rm_register_sound(s->rm), "beep.wav");
    CHECK_OK(rm_status(s->rm, handle));
    const rm_sound *sound = rm_get(s->rm, handle);
    CHECK(sound->frames == 3 && sound->channels == 2 && memcmp(sound->samples, samples, sizeof samples) == 0);
    CHECK_OK(rm_release(s->rm, handle));
}

const check image_checks[] = {
    CHECK_THAT(every_image_format_gives_stb_images_pixels),
    CHECK_THAT(the_fast_png_loader_gives_them_for_every_filter_and_width),
    CHECK_THAT(an_image_that_claims_4_gib_is_refused),
    CHECK_THAT(a_sound_keeps_its_samples),
    {0},
};
