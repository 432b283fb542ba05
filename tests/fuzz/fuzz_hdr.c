/* The Radiance HDR reader. */
#include "image_check.h"

void fuzz_make_seeds(void)
{
    add_image_seeds(".hdr");
    ADD_LITERAL("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-X 1 +Y 4\nxyz\x80\1\1\1\2xyz\x81"); /* turned, with the old runs */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image(data, size, "image/vnd.radiance");
    return 0;
}
