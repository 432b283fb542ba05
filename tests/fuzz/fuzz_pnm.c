/* The reader of PBM, PGM and PPM. */
#include "image_check.h"

void fuzz_make_seeds(void)
{
    add_image_seeds(".p?m");
    ADD_LITERAL("P5 2 1 1000\r\nwxyz");
    ADD_LITERAL("P6 # a comment\n2 1 255 uvwxyz");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_image(data, size, "image/x-portable-anymap");
    return 0;
}
