/* The PNG decoder. What it accepts, stb_image must decode to the same pixels, if it accepts it too. */
#include "cook_once.h"
#include "image_check.h"
#include "samples.h"

#include <resmgr/cook.h>
#include <resmgr/manager.h>

#include <stdlib.h>
#include <string.h>

void fuzz_make_seeds(void)
{
    static const uint32_t kinds[][2] = {{0, 1}, {0, 8}, {0, 16}, {2, 8},  {2, 16},
                                        {3, 4}, {3, 8}, {4, 8},  {6, 16}, {6, 8}};
    for (uint32_t i = 0; i < sizeof kinds / sizeof *kinds * 4; i++) {
        rm_writer file = sample_png((png_shape){13, 6, kinds[i / 4][0], kinds[i / 4][1], i % 4 ? MIXED_FILTERS : 4,
                                                .interlaced = i % 2, .transparent = i % 4 > 1, .sparse = i % 4 == 0,
                                                .chunk_size = (size_t)i % 3 * 40, .seed = i});
        fuzz_add_seed(file.data, file.size);
        rm_writer_free(&file);
    }
    for (uint32_t colour = 2; colour <= 6; colour += 4) { /* large enough for the widest vectors */
        rm_writer file = sample_png((png_shape){40, 12, colour, 8, MIXED_FILTERS, .sparse = true, .seed = colour});
        fuzz_add_seed(file.data, file.size);
        rm_writer_free(&file);
    }
    add_image_seeds("turned.png");
}

static void compare_with_stb(rm_bytes file, const cooked_file *cooked)
{
    enum { HEADER_SIZE = 16, COLOUR_AT = 25, INDEXED = 3 };
    /* For an index beyond the palette, stb_image reads memory that it never set. */
    if (((const uint8_t *)file.data)[COLOUR_AT] == INDEXED)
        return;
    /* It also ignores the orientation, leaves Xcode's colours as they are, and doesn't mask a transparent gray. */
    const uint8_t *stored = cooked->data;
    bool has_gray_key = stored[6] == 2 && ((const uint8_t *)file.data)[COLOUR_AT] == 0;
    if (stored[4] != 1 || memmem(file.data, file.size, "CgBI", 4) || has_gray_key)
        return;
    int sample_size = stored[7], channels = sample_size == 1 ? 4 : stored[6], width, height;
    void *expected = reference_pixels(file, sample_size, false, &channels, &width, &height);
    size_t size = cooked->size - HEADER_SIZE - (sample_size > 1);
    FUZZ_CHECK(!expected || size == (size_t)width * height * channels * sample_size);
    FUZZ_CHECK(!expected || memcmp(expected, stored + HEADER_SIZE, size) == 0);
    free(expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0 || data[0] != 0x89)
        return 0;
    uint8_t *file = malloc(size);
    FUZZ_CHECK(file);
    memcpy(file, data, size);
    mend_png_checksums(file, size); /* or no change would get past them */

    cooked_file cooked;
    rm_result result = cook_once(rm_cook_image, "a.png", (rm_bytes){file, size},
                                 (cook_options){.user = &(rm_limits){.image_side = 512}}, &cooked);
    FUZZ_CHECK(result == RM_OK || result == rm_last_result());
    if (result == RM_OK)
        compare_with_stb((rm_bytes){file, size}, &cooked);
    free(cooked.data);
    check_image(file, size, "image/png");
    free(file);
    return 0;
}
