/* The type "image": params, conversions, and the choice of a loader. */
#include "images.h"

#include <math.h>

static void trust_the_folder(fixture *f)
{
    fixture_restart(f, NULL, &(rm_mount_desc){.trusted = true});
}

static void every_format_gives_stb_images_pixels_for_every_param(void **state)
{
    fixture *f = *state;
    trust_the_folder(f);
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        scratch_write(f->folder, name, file.data, file.size);
        bool is_jpeg = strstr(name, ".jpg") != NULL; /* whose decoders differ by a few levels */
        rm_request request = {.type = rm_register_image(f->rm), .name = name, .subsystem = is_jpeg ? "stb" : NULL};
        assert_like_stb(f->rm, rm_acquire_ex(f->rm, &request), bytes_of(&file), DEFAULT_PIXELS);
        for (int p = 0; p < PIXEL_REQUESTS; p++) {
            pixel_request pixels = pixel_request_at(p);
            /* For these stb_image makes gray in another way, which a cooked file could not reproduce. */
            bool is_deep_psd = strcmp(name, "deep.psd") == 0;
            if ((pixels.channels == 1 || pixels.channels == 2) && (is_jpeg || (is_deep_psd && pixels.sample_size == 1)))
                continue;
            request.params = pixels.params;
            assert_like_stb(f->rm, rm_acquire_ex(f->rm, &request), bytes_of(&file), pixels);
        }
        rm_writer_free(&file);
    }
}

static void a_files_own_channels_and_depth_can_be_asked_for(void **state)
{
    fixture *f = *state;
    trust_the_folder(f);
    static const struct {
        const char *name;
        rm_pixel_format format;
    } cases[] = {{"gray.png", RM_PIXELS_GRAY8},       {"indexed.png", RM_PIXELS_RGB8},
                 {"deep-gray.png", RM_PIXELS_GRAY16}, {"deep-alpha.png", RM_PIXELS_RGBA16},
                 {"photo.jpg", RM_PIXELS_RGB8},       {"light.hdr", RM_PIXELS_RGB32F}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        save_sample(f, cases[i].name, sample_named(cases[i].name));
        rm_request request = {rm_register_image(f->rm), cases[i].name, "rm.channels=file;rm.depth=FILE"};
        rm_handle handle = rm_acquire_ex(f->rm, &request);
        assert_int_equal(((const rm_image *)data_of(f->rm, handle))->format, cases[i].format);
        assert_ok(rm_release(f->rm, handle));
    }
    assert_int_equal(rm_pixel_size(RM_PIXELS_GRAY_ALPHA32F), 8);
    assert_int_equal(rm_pixel_size((rm_pixel_format)(RM_PIXELS_GRAY32F + 1)), 0);
}

static void sixteen_bit_heights_stay_distinct_as_floats_and_gamma_1_keeps_them_linear(void **state)
{
    fixture *f = *state;
    enum { HEIGHTS = 1000, LOWEST = 32000 };
    rm_writer file = {0};
    rm_write_bytes(&file, "P5 1000 1 65535 ", 16);
    for (int value = LOWEST; value < LOWEST + HEIGHTS; value++)
        rm_write_bytes(&file, (uint8_t[]){(uint8_t)(value >> 8), (uint8_t)value}, 2);
    rm_handle light = load_image(f, "a.pgm", "rm.channels=1;rm.depth=float", bytes_of(&file));
    rm_handle linear = load_image(f, "a.pgm", "rm.channels=1;rm.depth=float;rm.gamma=1", bytes_of(&file));
    const float *lights = ((const rm_image *)data_of(f->rm, light))->pixels;
    const float *fractions = ((const rm_image *)data_of(f->rm, linear))->pixels;
    for (int i = 0; i < HEIGHTS; i++) {
        assert_true(fabs(fractions[i] - (LOWEST + i) / 65535.0) < 1e-7);
        assert_true(fabs(lights[i] - pow((LOWEST + i) / 65535.0, 2.2)) < 1e-6);
    }
    assert_ok(rm_release(f->rm, light));
    assert_ok(rm_release(f->rm, linear));
    rm_writer_free(&file);
}

static void floats_become_sixteen_bits_directly(void **state)
{
    fixture *f = *state;
    /* 128/512, 129/512 and 255/512, and then 4, 0 and 0. */
    rm_bytes hdr = BYTES("#?RGBE\n\n-Y 1 +X 2\n\x80\x81\xff\x7f\x80\0\0\x83");
    assert_pixels(f, load_image(f, "a.hdr", "rm.channels=3;rm.depth=16;rm.gamma=1", hdr),
                  NUMBERS(uint16_t, 16384, 16512, 32640, 65535, 0, 0));
    assert_pixels(f, load_image(f, "a.hdr", "rm.channels=3;rm.depth=16", hdr),
                  NUMBERS(uint16_t, 34899, 35022, 47739, 65535, 0, 0));
    assert_pixels(f, load_image(f, "a.hdr", "rm.channels=3;rm.gamma=1", hdr), NUMBERS(uint8_t, 64, 64, 127, 255, 0, 0));
}

static void premultiplying_rounds_to_the_nearest_at_every_depth(void **state)
{
    fixture *f = *state;
    rm_bytes tga = BYTES("\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x20\x28"
                         "\x01\x64\xff\x80\x09\x09\x09\0");
    assert_pixels(f, load_image(f, "a.tga", "rm.premultiply", tga), BYTES("\x80\x32\x01\x80\0\0\0\0"));
    assert_pixels(f, load_image(f, "a.tga", "rm.premultiply=1;rm.depth=16", tga),
                  NUMBERS(uint16_t, 32896, 12900, 129, 32896, 0, 0, 0, 0));
    assert_pixels(f, load_image(f, "a.tga", "rm.premultiply;rm.channels=3", tga), BYTES("\xff\x64\x01\x09\x09\x09"));
    rm_handle handle = load_image(f, "a.tga", "rm.premultiply=true;rm.depth=float", tga);
    assert_float_equal(*(const float *)((const rm_image *)data_of(f->rm, handle))->pixels, 128.0f / 255, 1e-6f);
    assert_ok(rm_release(f->rm, handle));
}

static void a_bad_param_value_is_refused_by_name(void **state)
{
    fixture *f = *state;
    rm_bytes file = BYTES("P5 1 1 255 x");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.channels=5", file), RM_ERR_ARGUMENT, "rm.channels");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.depth", file), RM_ERR_ARGUMENT, "float");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.flip=x", file), RM_ERR_ARGUMENT, "rm.flip");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.premultiply=2", file), RM_ERR_ARGUMENT, "rm.premultiply");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.gamma=1.8", file), RM_ERR_ARGUMENT, "rm.gamma");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.orient=6", file), RM_ERR_ARGUMENT, "rm.orient");
    assert_pixels(f, load_image(f, "a.pgm", "mipmaps=4", file), BYTES("xxx\xff"));
}

static void content_wins_over_a_wrong_or_missing_extension(void **state)
{
    fixture *f = *state;
    static const char *const wrong_names[] = {"a.PNG", "a.tga", "a.jpeg", "a.psd", "a"};
    static const char *const samples[] = {"rle8.bmp",      "555.tga",    "text.ppm",    "cropped.gif",
                                          "lossless.webp", "turned.png", "baseline.jpg"};
    for (size_t i = 0; i < COUNT(samples); i++) {
        rm_writer file = stored_sample(samples[i]);
        for (size_t n = 0; n < COUNT(wrong_names) && has_fast_reader(samples[i]); n++)
            assert_shows_sample(f, load_image(f, wrong_names[n], NULL, bytes_of(&file)), samples[i]);
        rm_writer_free(&file);
    }
}

static void an_untidy_tga_loads_by_its_extension_and_claims_no_other_file(void **state)
{
    fixture *f = *state;
    rm_bytes like_a_cursor_file = BYTES("\0\0\2\0\1\0\0\0\0\0\0\0\1\0\1\0\x18\0abc");
    assert_pixels(f, load_image(f, "a.tga", NULL, like_a_cursor_file), BYTES("cba\xff"));
    assert_failed(f->rm, load_image(f, "a.cur", NULL, like_a_cursor_file), RM_ERR_NO_LOADER, "a.cur");
}

static void a_file_that_is_no_image_or_of_another_format_is_named(void **state)
{
    fixture *f = *state;
    assert_failed(f->rm, load_image(f, "a.png", NULL, BYTES("")), RM_ERR_CORRUPT, "empty");
    assert_failed(f->rm, load_image(f, "a.jpg", NULL, BYTES("some words")), RM_ERR_CORRUPT, "JPEG");
    assert_failed(f->rm, load_image(f, "a.ppm", NULL, BYTES("P7\nWIDTH 1")), RM_ERR_UNSUPPORTED, "PAM");
    rm_request forced = {.type = rm_register_image(f->rm), .name = "a.pgm", .mimetype = "image/gif"};
    assert_failed(f->rm, load_bytes(f->rm, forced, BYTES("P5 1 1 255 x")), RM_ERR_CORRUPT, "PNM");
}

static rm_result upload(rm_load *load, void *width)
{
    const rm_image *image = rm_load_data(load);
    *(uint32_t *)width = image->width;
    rm_load_set_data(load, width, image->size);
    return RM_OK;
}

static void a_hosts_own_type_gets_an_image_in_its_finalize(void **state)
{
    fixture *f = *state;
    static uint32_t width;
    width = 0;
    rm_type texture = rm_register_type(f->rm, &(rm_type_desc){.name = "texture", .finalize = upload, .user = &width});
    assert_ok(rm_register_image_loaders(f->rm, texture));
    save_sample(f, "a.bmp", sample_named("alpha.bmp"));
    rm_handle handle = rm_acquire(f->rm, texture, "a.bmp");
    assert_ptr_equal(data_of(f->rm, handle), &width);
    assert_int_equal(width, 24);
    assert_ok(rm_release(f->rm, handle));
}

static void loads_survive_lack_of_memory(void **state)
{
    fixture *f = *state;
    trust_the_folder(f);
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        save_sample(f, name, file);
        assert_survives_lack_of_memory(f, rm_register_image(f->rm), name);
    }
    save_sample(f, "turned.png", stored_sample("turned.png"));
    assert_survives_lack_of_memory(f, rm_register_image(f->rm), "turned.png");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(every_format_gives_stb_images_pixels_for_every_param),
        WITH_MANAGER(a_files_own_channels_and_depth_can_be_asked_for),
        WITH_MANAGER(sixteen_bit_heights_stay_distinct_as_floats_and_gamma_1_keeps_them_linear),
        WITH_MANAGER(floats_become_sixteen_bits_directly),
        WITH_MANAGER(premultiplying_rounds_to_the_nearest_at_every_depth),
        WITH_MANAGER(a_bad_param_value_is_refused_by_name),
        WITH_MANAGER(content_wins_over_a_wrong_or_missing_extension),
        WITH_MANAGER(an_untidy_tga_loads_by_its_extension_and_claims_no_other_file),
        WITH_MANAGER(a_file_that_is_no_image_or_of_another_format_is_named),
        WITH_EACH_MANAGER(a_hosts_own_type_gets_an_image_in_its_finalize),
        WITH_MANAGER(loads_survive_lack_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
