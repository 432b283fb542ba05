/* The readers of KTX2 and KTX files. The signature's version picks one. */
#include "texture_check.h"

void fuzz_make_seeds(void)
{
    add_texture_seeds(sample_ktx2);
    add_texture_seeds(sample_ktx1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_texture(data, size, size > 5 && data[5] == '1' ? "image/ktx" : "image/ktx2");
    return 0;
}
