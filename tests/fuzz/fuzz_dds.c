/* The reader of DDS files. */
#include "texture_check.h"

void fuzz_make_seeds(void)
{
    add_texture_seeds(sample_dds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_texture(data, size, "image/vnd-ms.dds");
    return 0;
}
