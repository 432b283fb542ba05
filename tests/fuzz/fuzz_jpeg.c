/* The walk over a JPEG file's markers, its EXIF, and TurboJPEG behind them. */
#include "image_check.h"

void fuzz_make_seeds(void)
{
    add_image_seeds(".jpg");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image(data, size, "image/jpeg");
    return 0;
}
