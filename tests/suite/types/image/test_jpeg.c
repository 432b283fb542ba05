/* JPEG: lost data is an error, untidiness is not, and photos come upright. */
#include "images.h"

static const char *const huffman_samples[] = {"baseline.jpg", "progressive.jpg", "restarts.jpg", "odd-sampling.jpg"};

/* The offset of the first marker with this code at or after `from`. */
static size_t find_marker(const rm_writer *file, uint8_t code, size_t from)
{
    const uint8_t *found = memmem(file->data + from, file->size - from, (uint8_t[]){0xff, code}, 2);
    assert_non_null(found);
    return (size_t)(found - file->data);
}

/* A copy of a file in which the bytes from `start` up to `end` are replaced. */
static rm_writer spliced(const rm_writer *file, size_t start, size_t end, rm_bytes replacement)
{
    rm_writer copy = {0};
    rm_write_bytes(&copy, file->data, start);
    rm_write_bytes(&copy, replacement.data, replacement.size);
    rm_write_bytes(&copy, file->data + end, file->size - end);
    return copy;
}

/* These two free the file. */
static void assert_intact(fixture *f, rm_writer file, const char *sample)
{
    assert_shows_sample(f, load_image(f, "a.jpg", NULL, bytes_of(&file)), sample);
    rm_writer_free(&file);
}

static void assert_refused(fixture *f, rm_writer file, rm_result result, const char *words)
{
    assert_failed(f->rm, load_image(f, "a.jpg", NULL, bytes_of(&file)), result, words);
    rm_writer_free(&file);
}

#define PADDING BYTES("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0")

static void padding_and_a_missing_end_marker_lose_nothing(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < COUNT(huffman_samples); i++) {
        const char *name = huffman_samples[i];
        rm_writer file = stored_sample(name);
        size_t end = file.size - 2, frame = find_marker(&file, 0xdb, 0);
        assert_intact(f, spliced(&file, end, file.size, BYTES("")), name);
        assert_intact(f, spliced(&file, end, file.size, PADDING), name);
        assert_intact(f, spliced(&file, end, end, PADDING), name);
        assert_intact(f, spliced(&file, frame, frame, PADDING), name);
        assert_intact(f, spliced(&file, file.size, file.size, BYTES("\xff\xd8\xff\xda a second image")), name);
        rm_writer_free(&file);
    }
    rm_writer file = stored_sample("restarts.jpg");
    size_t restart = find_marker(&file, 0xd2, 0);
    assert_intact(f, spliced(&file, restart, restart, PADDING), "restarts.jpg");
    rm_writer_free(&file);
}

static void the_headers_that_cameras_get_wrong_are_forgiven(void **state)
{
    fixture *f = *state;
    rm_writer file = stored_sample("baseline.jpg");
    size_t scan = find_marker(&file, 0xda, 0);
    assert_intact(f, spliced(&file, find_marker(&file, 0xc4, 0), scan, BYTES("")), "baseline.jpg"); /* no tables */
    assert_intact(f, spliced(&file, scan + 12, scan + 13, BYTES("\0")), "baseline.jpg"); /* the last coefficient is 0 */
    assert_intact(f, spliced(&file, 11, 12, BYTES("\3")), "baseline.jpg");               /* JFIF 3 */
    rm_writer_free(&file);
}

/* The padding makes libjpeg warn early, after which it reports nothing more. */
static void lost_scan_data_is_an_error_even_after_a_harmless_warning(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < COUNT(huffman_samples) * 2; i++) {
        const char *name = huffman_samples[i / 2];
        rm_writer tidy = stored_sample(name);
        size_t tables = find_marker(&tidy, 0xdb, 0);
        rm_writer file = spliced(&tidy, tables, tables, i % 2 ? PADDING : BYTES(""));
        for (size_t cut = find_marker(&file, 0xda, 0); cut + 5 < file.size; cut += 2)
            assert_refused(f, spliced(&file, cut, file.size - 2, BYTES("")), RM_ERR_CORRUPT, "JPEG");
        rm_writer_free(&file);
        rm_writer_free(&tidy);
        fixture_restart(f, NULL, NULL);
    }
}

static void a_hole_in_the_middle_is_an_error(void **state)
{
    fixture *f = *state;
    rm_writer file = stored_sample("baseline.jpg");
    size_t start = find_marker(&file, 0xda, 0), quarter = (file.size - start) / 4;
    assert_refused(f, spliced(&file, start + quarter, start + 2 * quarter, BYTES("")), RM_ERR_CORRUPT, "damaged");
    rm_writer_free(&file);

    file = stored_sample("restarts.jpg");
    assert_refused(f, spliced(&file, find_marker(&file, 0xd2, 0), find_marker(&file, 0xd3, 0), BYTES("")),
                   RM_ERR_CORRUPT, "missing");
    rm_writer_free(&file);
}

static void too_many_scans_and_rare_processes_are_refused_by_name(void **state)
{
    fixture *f = *state;
    rm_writer file = stored_sample("progressive.jpg"), scans = {0};
    for (int i = 0; i < 300; i++)
        rm_write_bytes(&scans, "\xff\xda\0\x08\1\1\0\1\x3f\0\0", 11);
    assert_refused(f, spliced(&file, file.size - 2, file.size - 2, bytes_of(&scans)), RM_ERR_LIMIT, "scans");
    size_t frame = find_marker(&file, 0xc2, 0);
    assert_refused(f, spliced(&file, frame + 1, frame + 2, BYTES("\xc3")), RM_ERR_UNSUPPORTED, "lossless");
    assert_refused(f, spliced(&file, frame + 4, frame + 5, BYTES("\x0c")), RM_ERR_UNSUPPORTED, "12 bits");
    rm_writer_free(&scans);
    rm_writer_free(&file);
}

static rm_writer with_orientation(const rm_writer *file, int orientation, bool big_endian)
{
    char little[] = "\xff\xe1\0\x1e"
                    "Exif\0\0II*\0\x08\0\0\0\1\0\x12\1\3\0\1\0\0\0?\0\0";
    char big[] = "\xff\xe1\0\x1e"
                 "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0";
    little[28] = big[29] = (char)orientation;
    return spliced(file, 2, 2, (rm_bytes){big_endian ? big : little, sizeof big});
}

static void a_photo_comes_upright_in_all_eight_orientations(void **state)
{
    fixture *f = *state;
    /* From the EXIF standard: the stored pixels that belong at the top left and at the top right. */
    enum { TOP_LEFT = 0, TOP_RIGHT = 23, BOTTOM_LEFT = 16 * 24, BOTTOM_RIGHT = 17 * 24 - 1 };
    static const int corners[10][2] = {
        {TOP_LEFT, TOP_RIGHT},       {TOP_LEFT, TOP_RIGHT},   {TOP_RIGHT, TOP_LEFT},   {BOTTOM_RIGHT, BOTTOM_LEFT},
        {BOTTOM_LEFT, BOTTOM_RIGHT}, {TOP_LEFT, BOTTOM_LEFT}, {BOTTOM_LEFT, TOP_LEFT}, {BOTTOM_RIGHT, TOP_RIGHT},
        {TOP_RIGHT, BOTTOM_RIGHT},   {TOP_LEFT, TOP_RIGHT}};
    rm_writer plain = stored_sample("baseline.jpg");
    rm_handle original = load_image(f, "a.jpg", NULL, bytes_of(&plain));
    const uint32_t *stored = ((const rm_image *)data_of(f->rm, original))->pixels;
    for (int orientation = 0; orientation < 10; orientation++) { /* 0 and 9 are invalid, and are ignored */
        rm_writer file = with_orientation(&plain, orientation, orientation % 2);
        rm_handle handle = load_image(f, "a.jpg", NULL, bytes_of(&file));
        const rm_image *image = data_of(f->rm, handle);
        assert_int_equal(image->width, orientation >= 5 && orientation <= 8 ? 17 : 24);
        assert_int_equal(((const uint32_t *)image->pixels)[0], stored[corners[orientation][0]]);
        assert_int_equal(((const uint32_t *)image->pixels)[image->width - 1], stored[corners[orientation][1]]);
        assert_ok(rm_release(f->rm, handle));
        assert_shows_sample(f, load_image(f, "a.jpg", "rm.orient=0", bytes_of(&file)), "baseline.jpg");
        rm_writer_free(&file);
    }
    assert_ok(rm_release(f->rm, original));
    rm_writer_free(&plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(padding_and_a_missing_end_marker_lose_nothing),
        WITH_MANAGER(the_headers_that_cameras_get_wrong_are_forgiven),
        WITH_MANAGER(lost_scan_data_is_an_error_even_after_a_harmless_warning),
        WITH_MANAGER(a_hole_in_the_middle_is_an_error),
        WITH_MANAGER(too_many_scans_and_rare_processes_are_refused_by_name),
        WITH_MANAGER(a_photo_comes_upright_in_all_eight_orientations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
