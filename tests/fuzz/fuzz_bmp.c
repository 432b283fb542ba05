/* The BMP reader. */
#include "image_check.h"

void fuzz_make_seeds(void)
{
    add_image_seeds(".bmp");
    /* RLE4, with a skip and a literal run. */
    ADD_LITERAL("BM\0\0\0\0\0\0\0\0\x3e\0\0\0\x28\0\0\0\5\0\0\0\3\0\0\0\1\0\4\0\2\0\0\0"
                "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0uvw\0xyz\0\3\x10\0\2\1\1\0\3\x11\x10\0\1");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image(data, size, "image/bmp");
    return 0;
}
