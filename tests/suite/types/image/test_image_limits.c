/* The limits on images. A file that asks for too much is refused at once and in little memory. */
#include "bombs.h"
#include "capped.h"
#include "cook_once.h"
#include "images.h"

/* Frees the file. */
static void assert_image_refused(const char *name, rm_writer file, rm_result result, const char *words)
{
    loaded_file image = {rm_register_image, name, bytes_of(&file)};
    if (has_fast_reader(name))
        assert_refused_cheaply(try_loading, &image, result, words);
    rm_writer_free(&file);
}

/* ---- The limits ---- */

static void the_default_limit_bounds_the_pixels_and_not_a_side(void **state)
{
    fixture *f = *state;
    fixture_restart(f, NULL, &(rm_mount_desc){.trusted = true});
    static const uint32_t sizes[][2] = {{2, 32768}, {100000, 1}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        rm_writer file = sample_png((png_shape){sizes[i][0], sizes[i][1], .bits = 8});
        rm_allocator allocator = rm_get_allocator(f->rm);
        cooked_file cooked;
        assert_ok(cook_once(rm_cook_image, "a.png", bytes_of(&file),
                            (cook_options){.allocator = &allocator, .trusted = true}, &cooked));
        allocator.free(cooked.data, cooked.size, allocator.user);
        const char *name = i ? "wide.png" : "tall.png";
        scratch_write(f->folder, name, file.data, file.size);
        assert_like_stb(f->rm, rm_acquire(f->rm, rm_register_image(f->rm), name), bytes_of(&file), DEFAULT_PIXELS);
        rm_writer_free(&file);
    }
}

static void each_limit_admits_exactly_its_size_in_every_format(void **state)
{
    fixture *f = *state;
    static const struct {
        rm_limits limits;
        const char *refusal;
    } cases[] = {{{.image_side = 23}, "image_side"},
                 {{.image_side = 24}, NULL},
                 {{.image_pixels = 24 * 17 - 1}, "image_pixels"},
                 {{.image_pixels = 24 * 17}, NULL}};
    for (size_t c = 0; c < COUNT(cases); c++) {
        fixture_restart(f, &(rm_config){.limits = cases[c].limits}, &(rm_mount_desc){.trusted = true});
        for (size_t i = 0; i < SAMPLE_IMAGES + RMI_HAS_WEBP; i++) {
            const char *name = "lossless.webp";
            rm_writer file = i < SAMPLE_IMAGES ? sample_image(i, &name) : stored_sample(name);
            save_sample(f, name, file);
            rm_handle handle = rm_acquire(f->rm, rm_register_image(f->rm), name);
            assert_result(rm_status(f->rm, handle), cases[c].refusal ? RM_ERR_LIMIT : RM_OK);
            if (cases[c].refusal)
                assert_contains(rm_message(f->rm, handle), cases[c].refusal);
            assert_ok(rm_release(f->rm, handle));
        }
    }
}

static void a_larger_side_raises_the_limit_on_pixels_with_it(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.limits.image_side = 32768}, NULL);
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.channels=1", BYTES("P5 20000 20000 255 x")), RM_ERR_CORRUPT,
                  "cut short");
}

/* ---- Small files that claim a large size ---- */

static void put_side(uint8_t *at, uint32_t side, bool big_endian)
{
    at[big_endian] = (uint8_t)side;
    at[!big_endian] = (uint8_t)(side >> 8);
}

/* A stored sample, whose header then claims to be a square of that side. */
static rm_writer claiming(const char *name, uint32_t side)
{
    rm_writer file = stored_sample(name);
    /* Where the lower 16 bits of the two sides are, counted from a landmark. */
    static const struct {
        const char *name, *landmark;
        size_t first, second;
        bool big_endian;
    } places[] = {{".png", "", 18, 22, true},
                  {"baseline", "\xff\xc0", 5, 7, true},
                  {"progressive", "\xff\xc2", 5, 7, true},
                  {".tga", "", 12, 14},
                  {"4-bit.bmp", "", 18, 22},
                  {".gif", "", 6, 8},
                  {"arithmetic", "\xff\xc9", 5, 7, true},
                  {"rle8.bmp", "", 18, 22}};
    for (size_t i = 0; i < COUNT(places); i++) {
        if (strstr(name, places[i].name)) {
            uint8_t *start = memmem(file.data, file.size, places[i].landmark, strlen(places[i].landmark));
            put_side(start + places[i].first, side, places[i].big_endian);
            put_side(start + places[i].second, side, places[i].big_endian);
        }
    }
    if (strstr(name, ".png"))
        mend_png_checksums(file.data, file.size);
    if (strstr(name, ".webp")) { /* lossless: 14 bits for each side, less 1 */
        uint32_t sides = (side - 1) | (side - 1) << 14 | 1u << 28;
        put_side(file.data + 21, sides & 0xffff, false);
        put_side(file.data + 23, sides >> 16, false);
    }
    return file;
}

static rm_writer written(const char *format, uint32_t width, uint32_t height)
{
    char text[128];
    rm_writer file = {0};
    bool height_first = strstr(format, "-Y") != NULL;
    unsigned first = height_first ? height : width, second = height_first ? width : height;
    rm_write_bytes(&file, text, (size_t)snprintf(text, sizeof text, format, first, second));
    return file;
}

static void a_small_file_that_claims_a_huge_image_is_refused_in_every_format(void **state)
{
    (void)state;
    static const char *const names[] = {"turned.png",     "baseline.jpg", "progressive.jpg",
                                        "arithmetic.jpg", "555.tga",      "indexed-runs.tga",
                                        "4-bit.bmp",      "rle8.bmp",     "cropped.gif"};
    for (size_t i = 0; i < COUNT(names); i++) {
        assert_image_refused(names[i], claiming(names[i], 16385), RM_ERR_LIMIT, "image_pixels");
        assert_image_refused(names[i], claiming(names[i], 16384), RM_ERR_CORRUPT, " file");
    }
    assert_image_refused("a.webp", claiming("lossless.webp", 16384), RM_ERR_CORRUPT, "too few");

    static const char *const headers[] = {"P6 %u %u 255 xyz", "P1 %u %u 1", "#?RGBE\n\n-Y %u +X %u\nwxyz"};
    for (size_t i = 0; i < COUNT(headers); i++) {
        assert_image_refused("a", written(headers[i], 16385, 16385), RM_ERR_LIMIT, "image_pixels");
        assert_image_refused("a", written(headers[i], 16384, 16384), RM_ERR_CORRUPT, " file");
        assert_image_refused("a", written(headers[i], 4096, 4096), RM_ERR_CORRUPT, " file");
        assert_image_refused("a", written(headers[i], 4096 * 4096, 1), RM_ERR_CORRUPT, " file");
    }
}

/* Each of these files is large enough to hold such an image, so only decoding shows that it doesn't. */
static void a_damaged_file_is_tried_before_the_memory_is_taken(void **state)
{
    (void)state;
    rm_writer png = sample_png((png_shape){300, 300, .colour = 6, .bits = 8});
    put_side(png.data + 18, 8192, true);
    put_side(png.data + 22, 8192, true);
    mend_png_checksums(png.data, png.size);
    assert_image_refused("a.png", png, RM_ERR_CORRUPT, "ends after");

    rm_writer jpeg = claiming("baseline.jpg", 8192);
    jpeg.size -= 2;
    for (int i = 0; i < 60000; i++)
        rm_write_u32(&jpeg, 0);
    assert_image_refused("a.jpg", jpeg, RM_ERR_CORRUPT, "cut short");

    rm_writer gif = claiming("interlaced.gif", 4096);
    uint8_t *frame = memmem(gif.data, gif.size, ",\0\0\0\0\x18\0\x11\0", 9);
    put_side(frame + 5, 4096, false);
    put_side(frame + 7, 4096, false);
    assert_image_refused("a.gif", gif, RM_ERR_CORRUPT, "GIF");

    rm_writer bmp = claiming("rle8.bmp", 4096);
    bmp.size -= 10;
    assert_image_refused("a.bmp", bmp, RM_ERR_CORRUPT, "cut short");
}

static void a_large_image_from_a_small_file_loads_after_its_dry_run(void **state)
{
    fixture *f = *state;
    static const char *const names[] = {"rle8.bmp", "cropped.gif", "arithmetic.jpg"};
    for (size_t i = 0; i < COUNT(names); i++) {
        rm_writer file = claiming(names[i], 2056);
        if (has_fast_reader(names[i])) {
            rm_handle handle = load_image(f, names[i], NULL, bytes_of(&file));
            assert_int_equal(((const rm_image *)data_of(f->rm, handle))->size, 2056 * 2056 * 4);
            assert_ok(rm_release(f->rm, handle));
        }
        rm_writer_free(&file);
    }
}

static void a_png_that_outgrows_its_first_buffer_loads(void **state)
{
    fixture *f = *state;
    rm_writer stream = zlib_bomb(4097 * 4500 + 2000);
    rm_writer file = sample_png_around((png_shape){4096, 4500, .bits = 8}, bytes_of(&stream));
    rm_handle handle = load_image(f, "a.png", "rm.channels=1", bytes_of(&file));
    const rm_image *image = data_of(f->rm, handle);
    assert_true(image->size == 4096 * 4500 && ((const uint8_t *)image->pixels)[image->size - 1] == 0);
    assert_ok(rm_release(f->rm, handle));
    rm_writer_free(&file);
    rm_writer_free(&stream);
}

static void a_png_with_far_more_data_than_pixels_is_refused(void **state)
{
    (void)state;
    rm_writer stream = zlib_bomb(GIB);
    assert_image_refused("a.png", sample_png_around((png_shape){99, 99, .bits = 8}, bytes_of(&stream)), RM_ERR_CORRUPT,
                         "far more data");
    rm_writer_free(&stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(the_default_limit_bounds_the_pixels_and_not_a_side),
        WITH_MANAGER(each_limit_admits_exactly_its_size_in_every_format),
        WITH_MANAGER(a_larger_side_raises_the_limit_on_pixels_with_it),
        cmocka_unit_test(a_small_file_that_claims_a_huge_image_is_refused_in_every_format),
        cmocka_unit_test(a_damaged_file_is_tried_before_the_memory_is_taken),
        WITH_MANAGER(a_large_image_from_a_small_file_loads_after_its_dry_run),
        WITH_MANAGER(a_png_that_outgrows_its_first_buffer_loads),
        cmocka_unit_test(a_png_with_far_more_data_than_pixels_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
