/* The GIF reader, and giflib behind it. */
#include "image_check.h"

void fuzz_make_seeds(void)
{
    add_image_seeds(".gif");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image(data, size, "image/gif");
    return 0;
}
