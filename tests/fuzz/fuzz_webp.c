/* The WebP reader, and libwebp behind it. */
#include "image_check.h"

void fuzz_make_seeds(void)
{
    add_image_seeds(".webp");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image(data, size, "image/webp");
    return 0;
}
