/* The image readers, on files that common tools wrote and on variants that are written out here. */
#include "images.h"

/* ---- The stored samples ---- */

typedef struct sample_run {
    fixture *f;
    void (*check)(fixture *f, const char *name, rm_bytes file);
    size_t files;
} sample_run;

static bool visit_sample(const rm_entry *entry, void *context)
{
    sample_run *run = context;
    if (entry->name[0] == '.' || strstr(entry->name, ".py"))
        return true;
    run->files++;
    rm_writer file = stored_sample(entry->name);
    if (has_fast_reader(entry->name))
        run->check(run->f, entry->name, bytes_of(&file));
    rm_writer_free(&file);
    return true;
}

static void check_each_sample(fixture *f, void (*check)(fixture *f, const char *name, rm_bytes file))
{
    sample_run run = {f, check, 0};
    rm_manager *lister = rm_create(NULL);
    assert_true(rm_mount_dir(lister, SAMPLES_FOLDER, NULL).bits);
    assert_ok(rm_list(lister, "*", visit_sample, &run));
    rm_destroy(lister);
    assert_int_equal(run.files, 29);
}

static void check_pixels(fixture *f, const char *name, rm_bytes file)
{
    assert_shows_sample(f, load_image(f, name, NULL, file), name);
    rm_request request = {rm_register_image(f->rm), name, .subsystem = "fast"};
    assert_shows_sample(f, load_bytes(f->rm, request, file), name);
}

static void each_sample_has_the_pixels_that_another_decoder_gives(void **state)
{
    check_each_sample(*state, check_pixels);
}

/* Some readers have a path for RGBA that runs straight into the result, and another for every other request. */
static void check_conversions(fixture *f, const char *name, rm_bytes file)
{
    static const char *const params[] = {"rm.flip", "rm.flip;rm.channels=3", "rm.flip;rm.channels=3;rm.depth=16"};
    rm_handle plain = load_image(f, name, NULL, file);
    const uint8_t *expected = ((const rm_image *)data_of(f->rm, plain))->pixels;
    for (size_t p = 0; p < COUNT(params); p++) {
        rm_handle other = load_image(f, name, params[p], file);
        const rm_image *image = data_of(f->rm, other);
        size_t channels = rm_pixel_channels(image->format);
        for (size_t i = 0; i < 24 * 17 * channels; i++) {
            size_t x = i / channels % 24, y = 16 - i / channels / 24;
            uint32_t value = p == 2 ? ((const uint16_t *)image->pixels)[i] / 257u : ((const uint8_t *)image->pixels)[i];
            assert_int_equal(value, expected[(y * 24 + x) * 4 + i % channels]);
        }
        assert_ok(rm_release(f->rm, other));
    }
    assert_ok(rm_release(f->rm, plain));
}

static void each_sample_can_be_flipped_and_converted(void **state)
{
    check_each_sample(*state, check_conversions);
}

static void check_every_cut(fixture *f, const char *name, rm_bytes file)
{
    if (strcmp(name, "text.ppm") == 0)
        file.size -= 5; /* the last number would be just a smaller one */
    for (size_t size = 1; size < file.size; size += size < 60 || size + 60 > file.size ? 1 : 13) {
        rm_handle handle = load_image(f, name, NULL, (rm_bytes){file.data, size});
        if (rm_status(f->rm, handle) == RM_OK && !strstr(name, "turned.webp")) /* whose orientation comes last */
            assert_shows_sample(f, handle, name);
        else
            assert_failed(f->rm, handle, RM_ERR_CORRUPT, name);
    }
    fixture_restart(f, NULL, NULL);
}

static void a_file_that_is_cut_short_fails_unless_it_has_every_pixel(void **state)
{
    fixture *f = *state;
    check_each_sample(f, check_every_cut);
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        for (size_t size = 1; size + 13 < file.size && has_fast_reader(name); size += size < 40 ? 3 : 97)
            assert_failed(f->rm, load_image(f, name, NULL, (rm_bytes){file.data, size}), RM_ERR_CORRUPT, name);
        rm_writer_free(&file);
    }
}

/* ---- TGA ---- */

/* Up to the bits in a pixel, for 2 x 1 pixels with no palette. */
#define TGA(kind) "\0\0" kind "\0\0\0\0\0\0\0\0\0\2\0\1\0"

static void a_tga_may_start_in_any_corner_and_its_runs_may_cross_rows(void **state)
{
    fixture *f = *state;
#define GRAY_RUNS(corner) BYTES("\2\0\x0b\0\0\0\0\0\0\0\0\0\2\0\2\0\x08" corner "id\x82x\0y")
    assert_pixels(f, load_image(f, "a.tga", "rm.channels=1", GRAY_RUNS("\x00")), BYTES("xyxx"));
    assert_pixels(f, load_image(f, "a.tga", "rm.channels=1", GRAY_RUNS("\x10")), BYTES("yxxx"));
    assert_pixels(f, load_image(f, "a.tga", "rm.channels=1", GRAY_RUNS("\x20")), BYTES("xxxy"));
    assert_pixels(f, load_image(f, "a.tga", "rm.channels=1", GRAY_RUNS("\x30")), BYTES("xxyx"));
}

static void a_tgas_alpha_counts_unless_it_is_only_filler(void **state)
{
    fixture *f = *state;
    assert_pixels(f, load_image(f, "a.tga", NULL, BYTES(TGA("\2") "\x10\1\x1f\x80\x1f\0")),
                  BYTES("\0\0\xff\xff\0\0\xff\0"));
    assert_pixels(f, load_image(f, "a.tga", NULL, BYTES(TGA("\2") "\x10\0\x1f\x80\x1f\0")),
                  BYTES("\0\0\xff\xff\0\0\xff\xff"));
    assert_pixels(f, load_image(f, "a.tga", NULL, BYTES(TGA("\2") "\x10\1\x1f\0\x1f\0")),
                  BYTES("\0\0\xff\xff\0\0\xff\xff"));
    assert_pixels(f, load_image(f, "a.tga", NULL, BYTES(TGA("\2") "\x20\0xyz\0xyz\1")), BYTES("zyx\0zyx\1"));
    assert_pixels(f, load_image(f, "a.tga", NULL, BYTES(TGA("\2") "\x20\0xyz\0xyz\0")), BYTES("zyx\xffzyx\xff"));
    assert_pixels(f, load_image(f, "a.tga", NULL, BYTES(TGA("\2") "\x20\x08xyz\0xyz\0")), BYTES("zyx\0zyx\0"));
}

static void a_tgas_palette_may_start_at_any_index(void **state)
{
    fixture *f = *state;
    rm_bytes tga = BYTES("\0\1\1\5\0\2\0\x18\0\0\0\0\4\0\1\0\x08\0uvwxyz\6\5\4\7");
    assert_pixels(f, load_image(f, "a.tga", "rm.channels=3", tga), BYTES("zyxwvu\0\0\0\0\0\0"));
}

/* ---- BMP ---- */

typedef struct bmp_shape {
    uint32_t header_size;
    int32_t width, height;
    uint16_t bits;
    uint32_t compression;
    rm_bytes after_40_bytes, pixels; /* masks, the rest of the header, the palette and any gap; and the rows */
} bmp_shape;

static void assert_bmp(fixture *f, bmp_shape shape, const char *params, rm_bytes expected)
{
    rm_writer file = {0};
    rm_write_bytes(&file, "BM\0\0\0\0\0\0\0\0", 10);
    const uint32_t fields[11] = {54 + (uint32_t)shape.after_40_bytes.size,
                                 shape.header_size,
                                 (uint32_t)shape.width,
                                 (uint32_t)shape.height,
                                 1u | shape.bits << 16,
                                 shape.compression};
    rm_write_array(&file, fields, COUNT(fields), 4);
    rm_write_bytes(&file, shape.after_40_bytes.data, shape.after_40_bytes.size);
    rm_write_bytes(&file, shape.pixels.data, shape.pixels.size);
    rm_handle handle = load_image(f, "a.bmp", params, bytes_of(&file));
    if (expected.data)
        assert_pixels(f, handle, expected);
    else
        assert_failed(f->rm, handle, RM_ERR_UNSUPPORTED, "compression");
    rm_writer_free(&file);
}

#define GRAYS BYTES("www\0xxx\0yyy\0zzz\0")

static void a_bmp_may_be_top_down_have_a_gap_and_lack_its_last_padding(void **state)
{
    assert_bmp(*state, (bmp_shape){40, 1, -2, 24, 0, BYTES("gap"), BYTES("uvw\0xyz")}, "rm.channels=3",
               BYTES("wvuzyx"));
    assert_bmp(*state, (bmp_shape){40, 4, 1, 2, 0, GRAYS, BYTES("\x1b")}, "rm.channels=1", BYTES("wxyz"));
    assert_bmp(*state, (bmp_shape){40, 2, 1, 8, 0, GRAYS, BYTES("\3\4")}, "rm.channels=1", BYTES("z\0"));
    assert_bmp(*state, (bmp_shape){40, 1, 1, 0, 5, BYTES(""), BYTES("\x89PNG")}, NULL, (rm_bytes){0});
}

static void a_bmps_masks_say_where_its_channels_are_and_keep_their_depth(void **state)
{
    rm_bytes masks = BYTES("\0\0\0\xff\0\0\xff\0\0\xff\0\0\xff\0\0\0");
    assert_bmp(*state, (bmp_shape){56, 1, 1, 32, 3, masks, BYTES("wxyz")}, NULL, BYTES("zyxw"));
    assert_bmp(*state, (bmp_shape){40, 1, 1, 32, 6, masks, BYTES("wxyz")}, NULL, BYTES("zyxw"));
    assert_bmp(*state, (bmp_shape){40, 1, 1, 32, 3, masks, BYTES("wxyz")}, NULL, BYTES("zyx\xff"));
    assert_bmp(*state, (bmp_shape){40, 1, 1, 32, 0, BYTES(""), BYTES("xyz\0")}, NULL, BYTES("zyx\xff"));
    rm_bytes ten_bits = BYTES("\0\0\xf0\x3f\0\xfc\x0f\0\xff\3\0\0\0\0\0\xc0");
    assert_bmp(*state, (bmp_shape){56, 1, 1, 32, 3, ten_bits, BYTES("\1\0\xf8\x7f")}, "rm.depth=file",
               NUMBERS(uint16_t, 0xffff, 0x8020, 0x0040, 0x5555));
}

static void a_bmps_runs_may_skip_pixels_and_end_early(void **state)
{
    /* Three of 1 and 2 in turn; a skip of one column and one row; three literal indexes, of which one fits; the end. */
    rm_bytes runs = BYTES("\3\x12\0\2\1\1\0\3\x32\x10\0\1");
    assert_bmp(*state, (bmp_shape){40, 5, 3, 4, 2, GRAYS, runs}, "rm.channels=1;rm.flip", BYTES("xyxwwwwwwzwwwww"));
    assert_bmp(*state, (bmp_shape){40, 4, 1, 8, 1, GRAYS, BYTES("\0\3\1\2\3\0\1\1")}, "rm.channels=1", BYTES("xyzx"));
}

/* ---- HDR, PNM and GIF ---- */

static void an_hdr_file_may_run_in_any_direction(void **state)
{
    fixture *f = *state;
    /* With this exponent and no gamma, a byte below 128 keeps its value. */
#define HDR(size)                                                                                                      \
    BYTES("#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n" size "\r\nuuu\x80vvv\x80www\x80xxx\x80yyy\x80zzz\x80")
    const struct {
        rm_bytes file, expected;
    } cases[] = {{HDR("-Y 2 +X 3"), BYTES("uvwxyz")}, {HDR("-Y 2 -X 3"), BYTES("wvuzyx")},
                 {HDR("+Y 2 +X 3"), BYTES("xyzuvw")}, {HDR("+Y 2 -X 3"), BYTES("zyxwvu")},
                 {HDR("+X 2 -Y 3"), BYTES("uxvywz")}, {HDR("-X 2 -Y 3"), BYTES("xuyvzw")},
                 {HDR("+X 2 +Y 3"), BYTES("wzvyux")}, {HDR("-X 2 +Y 3"), BYTES("zwyvxu")}};
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_pixels(f, load_image(f, "a.hdr", "rm.channels=1;rm.gamma=1", cases[i].file), cases[i].expected);
}

static void an_hdr_files_old_runs_are_read_and_damaged_ones_refused(void **state)
{
    fixture *f = *state;
    assert_pixels(
        f, load_image(f, "a.hdr", "rm.channels=1;rm.gamma=1", BYTES("#?PANORAMA\n\n-Y 1 +X 4\nxxx\x80\1\1\1\2yyy\x80")),
        BYTES("xxxy"));
    assert_failed(f->rm, load_image(f, "a.hdr", NULL, BYTES("#?RGBE\n\n-Y 1 +X 2\nxxx\x80\1\1\1\2")), RM_ERR_CORRUPT,
                  "row 0");
    assert_failed(f->rm, load_image(f, "a.hdr", NULL, BYTES("#?RGBE\n\n-Y 1 +X 8\n\2\2\0\x08\0\0\0")), RM_ERR_CORRUPT,
                  "row 0");
    assert_failed(f->rm, load_image(f, "a.hdr", NULL, BYTES("#?RGBE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nwxyz")),
                  RM_ERR_UNSUPPORTED, "XYZ");
}

static void pnm_samples_are_big_endian_and_stretched_from_their_maximum(void **state)
{
    fixture *f = *state;
    const char *own = "rm.channels=file;rm.depth=file";
    assert_pixels(f, load_image(f, "a.pgm", own, BYTES("P5 2 1 65535\n\x12\x34\xff\0")),
                  NUMBERS(uint16_t, 0x1234, 0xff00));
    assert_pixels(f, load_image(f, "a.pgm", own, BYTES("P5\r\n3 1\r\n15\r\n\0\5\17")), BYTES("\0\x55\xff"));
    assert_pixels(f, load_image(f, "a.pgm", own, BYTES("P5 2 1 255\r\nx")), BYTES("\nx"));
    assert_pixels(f, load_image(f, "a.pgm", own, BYTES("P2 2 1# a comment\n1000 0 1000")), NUMBERS(uint16_t, 0, 65535));
}

static void a_gif_grows_to_hold_its_frame_and_needs_no_trailer(void **state)
{
    fixture *f = *state;
    if (!RMI_HAS_GIF)
        skip_because("RESMGR_GIF is off");
    /* A screen of 1 x 1, a stray zero, and a pixel at x = 1. */
    rm_bytes gif = BYTES("GIF87a\1\0\1\0\x80\0\0uvwxyz\0,\1\0\0\0\1\0\1\0\0\2\2\x4c\1");
    assert_pixels(f, load_image(f, "a.gif", NULL, gif), BYTES("\0\0\0\0xyz\xff"));
    assert_failed(f->rm, load_image(f, "a.gif", NULL, BYTES("GIF87a\1\0\1\0\0\0\0;")), RM_ERR_CORRUPT, "no frame");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(each_sample_has_the_pixels_that_another_decoder_gives),
        WITH_MANAGER(each_sample_can_be_flipped_and_converted),
        WITH_MANAGER(a_file_that_is_cut_short_fails_unless_it_has_every_pixel),
        WITH_MANAGER(a_tga_may_start_in_any_corner_and_its_runs_may_cross_rows),
        WITH_MANAGER(a_tgas_alpha_counts_unless_it_is_only_filler),
        WITH_MANAGER(a_tgas_palette_may_start_at_any_index),
        WITH_MANAGER(a_bmp_may_be_top_down_have_a_gap_and_lack_its_last_padding),
        WITH_MANAGER(a_bmps_masks_say_where_its_channels_are_and_keep_their_depth),
        WITH_MANAGER(a_bmps_runs_may_skip_pixels_and_end_early),
        WITH_MANAGER(an_hdr_file_may_run_in_any_direction),
        WITH_MANAGER(an_hdr_files_old_runs_are_read_and_damaged_ones_refused),
        WITH_MANAGER(pnm_samples_are_big_endian_and_stretched_from_their_maximum),
        WITH_MANAGER(a_gif_grows_to_hold_its_frame_and_needs_no_trailer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
