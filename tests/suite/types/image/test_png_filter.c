/* Each kind of vector that this machine has undoes PNG's filters exactly as plain C does. */
#include "dice.h"
#include "support.h"

#include "types/image/png/png_filter.h"

#define MOST_ROWS 27
#define ANY_FILTER 5

typedef struct filtered {
    uint8_t *bytes;
    uint32_t height;
    size_t size, step;
} filtered;

/* Noise seldom makes neighbours tie, which is where Paeth is easy to get wrong. So some images have small residuals,
 * and some are mostly empty, as sprites are. */
static filtered roll_rows(uint64_t *seed, size_t step, size_t width, size_t filter)
{
    filtered image = {NULL, 1 + (uint32_t)roll(seed, MOST_ROWS), width * step, step};
    uint8_t *next = image.bytes = malloc(image.height * (1 + image.size));
    size_t spread = roll(seed, 2) ? 256 : 5, one_in = roll(seed, 3) ? 1 : 400;
    for (uint32_t y = 0; y < image.height; y++) {
        *next++ = (uint8_t)(filter == ANY_FILTER ? roll(seed, ANY_FILTER) : filter);
        for (size_t i = 0; i < image.size; i++)
            *next++ = roll(seed, one_in) == 0 ? (uint8_t)(roll(seed, spread) - spread / 2) : 0;
    }
    return image;
}

/* Returns how many rows were done before an unknown filter. Each is a block of its own, so that AddressSanitizer sees
 * a stray access. */
static uint32_t unfilter_all(const filtered *image, rmi_png_vectors vectors, uint8_t *pixels)
{
    uint8_t *blocks[1 + MOST_ROWS] = {NULL};
    for (uint32_t i = 0; i <= image->height; i++)
        blocks[i] = memset(malloc(image->size), i == 0 ? 0 : 0xa5, image->size);
    uint32_t y = 0;
    for (uint32_t done = 1; done > 0 && y < image->height; y += done) {
        rmi_png_rows rows = {image->bytes + y * (1 + image->size), blocks[y], .size = image->size, .step = image->step};
        for (; rows.count < RMI_PNG_ROWS && y + rows.count < image->height; rows.count++)
            rows.out[rows.count] = blocks[1 + y + rows.count];
        done = rmi_png_unfilter(&rows, vectors);
        assert_true(done <= rows.count);
    }
    for (uint32_t i = 0; i <= image->height; i++) {
        if (i > 0)
            memcpy(pixels + (i - 1) * image->size, blocks[i], image->size);
        free(blocks[i]);
    }
    return y;
}

static void assert_all_like_plain_c(const filtered *image, uint32_t good_rows)
{
    size_t size = image->height * image->size;
    uint8_t *expected = malloc(size), *actual = malloc(size);
    assert_int_equal(unfilter_all(image, RMI_PNG_PLAIN_C, expected), good_rows);
    for (int vectors = RMI_PNG_BASELINE; vectors <= (int)rmi_png_widest_vectors(); vectors++) {
        assert_int_equal(unfilter_all(image, (rmi_png_vectors)vectors, actual), good_rows);
        assert_memory_equal(actual, expected, size);
    }
    free(expected);
    free(actual);
}

static void every_filter_pixel_size_and_width_gives_the_same_bytes(void **state)
{
    (void)state;
    static const size_t steps[] = {1, 2, 3, 4, 6, 8};
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        for (size_t width = 1; width <= 60; width++) {
            for (size_t filter = 0; filter <= ANY_FILTER; filter++) {
                filtered image = roll_rows(&seed, steps[i], width, filter);
                assert_all_like_plain_c(&image, image.height);
                free(image.bytes);
            }
        }
    }
}

static void wide_rows_of_mixed_filters_give_the_same_bytes(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (size_t i = 0; i < 200; i++) {
        filtered image = roll_rows(&seed, 3 + i % 2, 60 + roll(&seed, 200), ANY_FILTER);
        assert_all_like_plain_c(&image, image.height);
        free(image.bytes);
    }
}

static void all_stop_at_the_row_with_an_unknown_filter(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (size_t i = 0; i < 100; i++) {
        filtered image = roll_rows(&seed, 4, 20, RMI_PNG_PAETH);
        uint32_t bad_row = (uint32_t)roll(&seed, image.height);
        image.bytes[bad_row * (1 + image.size)] = (uint8_t)(5 + roll(&seed, 251));
        assert_all_like_plain_c(&image, bad_row);
        free(image.bytes);
    }
}

/* Or the tests above would compare plain C with itself. */
static void wider_vectors_take_more_rows_at_once(void **state)
{
    (void)state;
    static const uint32_t rows_at_once[] = {[RMI_PNG_PLAIN_C] = 1, [RMI_PNG_BASELINE] = 4, [RMI_PNG_AVX2] = 8};
    uint8_t in[RMI_PNG_ROWS * (1 + 128)], out[RMI_PNG_ROWS][128], above[128] = {0};
    rmi_png_rows rows = {memset(in, RMI_PNG_PAETH, sizeof in), above, .size = 128, .step = 4};
    for (; rows.count < RMI_PNG_ROWS; rows.count++)
        rows.out[rows.count] = out[rows.count];
    for (int vectors = RMI_PNG_PLAIN_C; vectors <= (int)rmi_png_widest_vectors(); vectors++)
        assert_int_equal(rmi_png_unfilter(&rows, (rmi_png_vectors)vectors), rows_at_once[vectors]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_filter_pixel_size_and_width_gives_the_same_bytes),
        cmocka_unit_test(wide_rows_of_mixed_filters_give_the_same_bytes),
        cmocka_unit_test(all_stop_at_the_row_with_an_unknown_filter),
        cmocka_unit_test(wider_vectors_take_more_rows_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
