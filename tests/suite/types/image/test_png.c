/* PNG, through the default subsystem and through "stb". */
#include "media.h"

#define SMALL_RGBA .width = 9, .height = 5, .colour = 6, .bits = 8

/* Frees the file. */
static rm_handle load_png(fixture *f, const char *subsystem, rm_writer file)
{
    static unsigned serial;
    char name[32];
    snprintf(name, sizeof name, "%u.png", serial++);
    save_sample(f, name, file);
    return rm_acquire_ex(f->rm, &(rm_request){.type = rm_register_image(f->rm), .name = name, .subsystem = subsystem});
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
    rm_request request = {.type = rm_register_image(rm), .name = entry->name, .subsystem = "stb"};
    assert_like_stb(rm, rm_acquire_ex(rm, &request), (rm_bytes){file, size}, DEFAULT_PIXELS);
    request.subsystem = NULL;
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
    if (RMI_HAS_FAST_PNG)
        assert_failed(rm, rm_acquire_ex(rm, &request), RM_ERR_CORRUPT, "PNG");
    request.subsystem = "stb";
    if (strcmp(entry->name, "xcsn0g01.png") == 0 || strcmp(entry->name, "xhdn0g08.png") == 0) /* only a checksum */
        assert_non_null(data_of(rm, rm_acquire_ex(rm, &request)));
    else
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
    assert_non_null(data_of(f->rm, load_png(f, NULL, file)));

    file = sample_png((png_shape){SMALL_RGBA});
    png_chunk_data(&file, "IDAT")[20] ^= 1;
    if (RMI_HAS_FAST_PNG)
        assert_failed(f->rm, load_png(f, NULL, file), RM_ERR_CORRUPT, "checksum in chunk IDAT");
    else
        assert_failed(f->rm, load_png(f, "fast", file), RM_ERR_UNSUPPORTED, "RESMGR_FAST_PNG");
}

static void a_transparent_gray_beyond_the_depth_gives_stb_images_pixels(void **state)
{
    fixture *f = *state;
    rm_writer file = sample_png((png_shape){.width = 9, .height = 5, .bits = 1, .transparent = true});
    png_chunk_data(&file, "tRNS")[1] = 0x4c;
    rm_request request = {.type = rm_register_image(f->rm), .name = "a.png"};
    assert_like_stb(f->rm, load_bytes(f->rm, request, bytes_of(&file)), bytes_of(&file), DEFAULT_PIXELS);
    rm_writer_free(&file);
}

static void a_little_data_after_the_last_row_is_ignored(void **state)
{
    assert_shape_like_stb(*state, (png_shape){SMALL_RGBA, .surplus = 1000}, DEFAULT_PIXELS);
}

static void damaged_rows_are_refused_with_the_cause(void **state)
{
    fixture *f = *state;
    if (!RMI_HAS_FAST_PNG)
        skip_because("RESMGR_FAST_PNG is off");
    assert_failed(f->rm, load_png(f, "fast", sample_png((png_shape){SMALL_RGBA, .filter = 5})), RM_ERR_CORRUPT,
                  "unknown filter, 5, in row 0");
    assert_failed(f->rm, load_png(f, "fast", sample_png((png_shape){SMALL_RGBA, .surplus = -1})), RM_ERR_CORRUPT,
                  "ends after 184 of 185 bytes");
    assert_failed(f->rm, load_png(f, "fast", sample_png((png_shape){SMALL_RGBA, .surplus = 100000})), RM_ERR_CORRUPT,
                  "far more data");
}

static void a_size_that_the_data_cannot_hold_is_refused_before_it_is_allocated(void **state)
{
    fixture *f = *state;
    for (int use_stb = 0; use_stb < 2; use_stb++) {
        rm_writer file = sample_png((png_shape){SMALL_RGBA});
        memcpy(png_chunk_data(&file, "IHDR"), (uint8_t[]){0, 0, 0x40, 0, 0, 0, 0x40, 0}, 8);
        mend_png_checksums(file.data, file.size);
        assert_failed(f->rm, load_png(f, use_stb ? "stb" : NULL, file), RM_ERR_CORRUPT, "can't hold 16384 x 16384");
    }
    assert_true(counting_allocator_counts(&f->memory).largest_block < 16u << 20);
}

static void apples_variant_is_refused_by_name(void **state)
{
    fixture *f = *state;
    rm_writer file = sample_png((png_shape){SMALL_RGBA});
    memcpy(file.data + 12, (char[]){'C', 'g', 'B', 'I'}, 4);
    mend_png_checksums(file.data, file.size);
    assert_failed(f->rm, load_png(f, NULL, file), RM_ERR_UNSUPPORTED, "Xcode");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(every_valid_suite_image_gives_stb_images_pixels_for_every_param),
        WITH_EACH_MANAGER(every_corrupt_suite_image_is_refused),
        WITH_MANAGER(every_kind_filter_and_width_gives_stb_images_pixels),
        WITH_MANAGER(runs_of_paeth_rows_give_stb_images_pixels_whether_empty_or_busy),
        WITH_MANAGER(a_wrong_checksum_matters_only_in_a_critical_chunk),
        WITH_MANAGER(a_transparent_gray_beyond_the_depth_gives_stb_images_pixels),
        WITH_MANAGER(a_little_data_after_the_last_row_is_ignored),
        WITH_MANAGER(damaged_rows_are_refused_with_the_cause),
        WITH_MANAGER(a_size_that_the_data_cannot_hold_is_refused_before_it_is_allocated),
        WITH_MANAGER(apples_variant_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
