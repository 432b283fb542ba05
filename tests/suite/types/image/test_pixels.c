/* Widening pixels to RGBA8, with whatever vectors this machine has. */
#include "dice.h"
#include "support.h"

#include "types/image/canvas/pixels.h"

/* Both blocks have the exact size, so that AddressSanitizer sees a stray access. */
static void assert_widened(uint64_t *seed, uint32_t channels, size_t count)
{
    uint8_t *in = malloc(count * channels), *out = malloc(count * 4);
    for (size_t i = 0; i < count * channels; i++)
        in[i] = (uint8_t)roll(seed, 256);
    rmi_convert_pixels(out, RMI_RGBA8, in, (rmi_layout){channels, 1}, count, false);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pixel = in + i * channels;
        uint8_t alone[4]; /* one pixel is too few for vectors */
        rmi_convert_pixels(alone, RMI_RGBA8, pixel, (rmi_layout){channels, 1}, 1, false);
        assert_memory_equal(out + i * 4, alone, 4);
        assert_int_equal(alone[2], pixel[channels == 3 ? 2 : 0]);
        assert_int_equal(alone[3], channels == 2 ? pixel[1] : 255);
    }
    free(in);
    free(out);
}

static void a_row_of_any_length_is_widened_as_its_pixels_are_one_by_one(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (uint32_t channels = 1; channels <= 3; channels++)
        for (size_t count = 1; count <= 80; count++)
            assert_widened(&seed, channels, count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_row_of_any_length_is_widened_as_its_pixels_are_one_by_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
