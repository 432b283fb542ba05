/* The PNG decoder, with stb_image as its oracle. */
#include "images.h"

#define SMALL_RGBA .width = 9, .height = 5, .colour = 6, .bits = 8

/* Frees the file. */
static rm_handle load_png(fixture *f, rm_writer file)
{
    static unsigned serial;
    char name[32];
    snprintf(name, sizeof name, "%u.png", serial++);
    save_sample(f, name, file);
    return rm_acquire_ex(f->rm, &(rm_request){.type = rm_register_image(f->rm), .name = name});
}

/* ---- PngSuite ---- */

typedef struct suite_run {
    fixture *f;
    const char *folder;
    size_t files;
} suite_run;

static size_t visit_suite(fixture *f, const char *folder, bool (*visit)(const rm_entry *entry, void *run))
{
    suite_run run = {f, folder, 0};
    assert_true(rm_mount_dir(f->rm, folder, NULL).bits);
    assert_ok(rm_list(f->rm, "*.png", visit, &run));
    return run.files;
}

static bool compare_with_stb(const rm_entry *entry, void *context)
{
    suite_run *run = context;
    rm_manager *rm = run->f->rm;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", run->folder, entry->name);
    size_t size;
    char *file = slurp_file(path, &size);
    rm_request request = {.type = rm_register_image(rm), .name = entry->name};
    for (int i = 0; i < PIXEL_REQUESTS; i++) {
        pixel_request pixels = pixel_request_at(i);
        request.params = pixels.params;
        assert_like_stb(rm, rm_acquire_ex(rm, &request), (rm_bytes){file, size}, pixels);
    }
    free(file);
    rm_collect(rm);
    run->files++;
    return true;
}

static void every_valid_suite_image_gives_stb_images_pixels_for_every_param(void **state)
{
    assert_int_equal(visit_suite(*state, corpus_path("pngsuite/valid"), compare_with_stb), 161);
}

static bool expect_refusal(const rm_entry *entry, void *context)
{
    suite_run *run = context;
    rm_manager *rm = run->f->rm;
    rm_request request = {.type = rm_register_image(rm), .name = entry->name};
    assert_failed(rm, rm_acquire_ex(rm, &request), RM_ERR_CORRUPT, "PNG");
    run->files++;
    return true;
}

static void every_corrupt_suite_image_is_refused(void **state)
{
    assert_int_equal(visit_suite(*state, corpus_path("pngsuite/corrupt"), expect_refusal), 14);
}

/* ---- Files made here ---- */

static void assert_shape_like_stb(fixture *f, png_shape shape, pixel_request pixels)
{
    rm_writer file = sample_png(shape);
    rm_memory_file mounted = {"noise.png", file.data, file.size};
    rm_mount mount = rm_mount_memory(f->rm, &mounted, 1, NULL);
    rm_request request = {rm_register_image(f->rm), mounted.name, pixels.params};
    assert_like_stb(f->rm, rm_acquire_ex(f->rm, &request), bytes_of(&file), pixels);
    assert_int_equal(rm_collect(f->rm), 1);
    assert_ok(rm_unmount(f->rm, mount));
    rm_writer_free(&file);
}

/* Widths around the vectors' sizes, where the vectors hand over to plain C. */
static void every_kind_filter_and_width_gives_stb_images_pixels(void **state)
{
    static const uint32_t kinds[][2] = {{0, 1}, {0, 2}, {0, 4}, {0, 8}, {0, 16}, {2, 8},  {2, 16}, {3, 1},
                                        {3, 2}, {3, 4}, {3, 8}, {4, 8}, {4, 16}, {6, 16}, {6, 8}};
    static const uint32_t widths[] = {1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 33, 70, 300};
    uint32_t seed = 1;
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        for (size_t i = 0; i < COUNT(widths) * 6; i++) {
            png_shape shape = {widths[i / 6], 1 + next_random(&seed) % 9, kinds[kind][0], kinds[kind][1]};
            shape.filter = i % 6 < 5 ? (uint32_t)i % 6 : MIXED_FILTERS;
            shape.interlaced = next_random(&seed) % 3 == 0;
            shape.transparent = next_random(&seed) % 3 == 0;
            shape.sparse = next_random(&seed) % 3 == 0;
            shape.chunk_size = next_random(&seed) % 3 * 50;
            shape.seed = seed;
            bool usual = next_random(&seed) % 3 != 0;
            assert_shape_like_stb(
                *state, shape, usual ? DEFAULT_PIXELS : pixel_request_at((int)(next_random(&seed) % PIXEL_REQUESTS)));
        }
    }
}

static void runs_of_paeth_rows_give_stb_images_pixels_whether_empty_or_busy(void **state)
{
    for (uint32_t width = 1; width <= 80; width++)
        for (int variant = 0; variant < 4; variant++)
            assert_shape_like_stb(*state,
                                  (png_shape){width, 7, 6, 8, .filter = 4, .sparse = variant % 2, .seed = width},
                                  variant < 2 ? DEFAULT_PIXELS : pixel_request_at(18));
}

static void a_wrong_checksum_matters_only_in_a_critical_chunk(void **state)
{
    fixture *f = *state;
    rm_writer file = sample_png((png_shape){SMALL_RGBA});
    *png_chunk_data(&file, "tEXt") ^= 1;
    assert_like_stb(f->rm, load_image(f, "a.png", NULL, bytes_of(&file)), bytes_of(&file), DEFAULT_PIXELS);
    png_chunk_data(&file, "IDAT")[20] ^= 1;
    assert_failed(f->rm, load_png(f, file), RM_ERR_CORRUPT, "checksum");
}

/* A file around one stored block of rows, with no zlib header if `raw` is set. */
static rm_writer png_of_rows(png_shape shape, rm_bytes rows, bool raw)
{
    rm_writer stream = {0};
    rm_write_bytes(&stream, "\x78\1", raw ? 0 : 2);
    rm_write_bytes(&stream, (uint8_t[]){1, (uint8_t)rows.size, 0, (uint8_t)~rows.size, 0xff}, 5);
    rm_write_bytes(&stream, rows.data, rows.size);
    rm_writer file = sample_png_around(shape, bytes_of(&stream));
    rm_writer_free(&stream);
    return file;
}

static void a_transparent_gray_is_masked_to_the_depth_and_dropped_if_it_is_damaged(void **state)
{
    fixture *f = *state;
    rm_writer file = png_of_rows((png_shape){2, 1, .bits = 4, .transparent = true}, BYTES("\0\xf0"), false);
    png_chunk_data(&file, "tRNS")[1] = 0xff;
    assert_pixels(f, load_image(f, "a.png", "rm.channels=2", bytes_of(&file)), BYTES("\xff\xff\0\xff"));
    mend_png_checksums(file.data, file.size);
    assert_pixels(f, load_image(f, "a.png", "rm.channels=2", bytes_of(&file)), BYTES("\xff\0\0\xff"));
    rm_writer_free(&file);

    /* The key of an RGB image is too long for a gray one. */
    file = png_of_rows((png_shape){1, 1, .colour = 2, .bits = 8, .transparent = true}, BYTES("\0\0"), false);
    png_chunk_data(&file, "IHDR")[9] = 0;
    mend_png_checksums(file.data, file.size);
    assert_pixels(f, load_image(f, "a.png", "rm.channels=2", bytes_of(&file)), BYTES("\0\xff"));
    rm_writer_free(&file);
}

static void a_missing_end_chunk_is_no_error_but_a_missing_data_chunk_is(void **state)
{
    fixture *f = *state;
    rm_writer file = sample_png((png_shape){SMALL_RGBA, .chunk_size = 100});
    for (size_t lost = 1; lost <= 12; lost++)
        assert_like_stb(f->rm, load_image(f, "a.png", NULL, (rm_bytes){file.data, file.size - lost}), bytes_of(&file),
                        DEFAULT_PIXELS);
    file.size = (size_t)(png_chunk_data(&file, "IDAT") - file.data) + 100 + 4;
    assert_failed(f->rm, load_png(f, file), RM_ERR_CORRUPT, "cut short");
}

static void an_index_beyond_the_palette_is_black(void **state)
{
    fixture *f = *state;
    rm_writer file = png_of_rows((png_shape){1, 1, .colour = 3, .bits = 1}, BYTES("\0\2"), false);
    png_chunk_data(&file, "IHDR")[8] = 8;
    mend_png_checksums(file.data, file.size);
    assert_pixels(f, load_image(f, "a.png", NULL, bytes_of(&file)), BYTES("\0\0\0\xff"));
    rm_writer_free(&file);
}

static void a_little_data_after_the_last_row_is_ignored(void **state)
{
    assert_shape_like_stb(*state, (png_shape){SMALL_RGBA, .surplus = 1000}, DEFAULT_PIXELS);
}

static void damaged_rows_are_refused_with_the_cause(void **state)
{
    fixture *f = *state;
    assert_failed(f->rm, load_png(f, sample_png((png_shape){SMALL_RGBA, .filter = 5})), RM_ERR_CORRUPT,
                  "unknown filter");
    assert_failed(f->rm, load_png(f, sample_png((png_shape){SMALL_RGBA, .surplus = -1})), RM_ERR_CORRUPT, "ends after");
    assert_failed(f->rm, load_png(f, sample_png((png_shape){SMALL_RGBA, .surplus = 100000})), RM_ERR_CORRUPT,
                  "far more data");
}

static void xcodes_variant_gets_its_colours_back(void **state)
{
    fixture *f = *state;
    rm_writer plain = png_of_rows((png_shape){2, 1, .colour = 6, .bits = 8}, BYTES("\0xyz\xff\x11\x22\x33\x55"), true);
    rm_writer file = {0};
    rm_write_bytes(&file, plain.data, 8);
    rm_write_bytes(&file, "\0\0\0\4CgBI\x50\0\x20\6\0\0\0\0", 16);
    rm_write_bytes(&file, plain.data + 8, plain.size - 8);
    mend_png_checksums(file.data, file.size);
    assert_pixels(f, load_image(f, "a.png", NULL, bytes_of(&file)), BYTES("zyx\xff\x99\x66\x33\x55"));
    rm_writer_free(&plain);
    rm_writer_free(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(every_valid_suite_image_gives_stb_images_pixels_for_every_param),
        WITH_EACH_MANAGER(every_corrupt_suite_image_is_refused),
        WITH_MANAGER(every_kind_filter_and_width_gives_stb_images_pixels),
        WITH_MANAGER(runs_of_paeth_rows_give_stb_images_pixels_whether_empty_or_busy),
        WITH_MANAGER(a_wrong_checksum_matters_only_in_a_critical_chunk),
        WITH_MANAGER(a_transparent_gray_is_masked_to_the_depth_and_dropped_if_it_is_damaged),
        WITH_MANAGER(a_missing_end_chunk_is_no_error_but_a_missing_data_chunk_is),
        WITH_MANAGER(a_little_data_after_the_last_row_is_ignored),
        WITH_MANAGER(damaged_rows_are_refused_with_the_cause),
        WITH_MANAGER(an_index_beyond_the_palette_is_black),
        WITH_MANAGER(xcodes_variant_gets_its_colours_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
