/* The TGA reader. */
#include "image_check.h"

void fuzz_make_seeds(void)
{
    add_image_seeds(".tga");
    ADD_LITERAL("\0\1\x09\5\0\2\0\x10\0\0\0\0\2\0\2\0\x10\x11wxyz\x81\5\0\1\6\0\5\0"); /* 16-bit indexes and colours */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image(data, size, "image/x-tga");
    return 0;
}
