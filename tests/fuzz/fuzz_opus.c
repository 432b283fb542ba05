/* The Ogg reader, with libopus. */
#include "sound_check.h"

void fuzz_make_seeds(void)
{
    for (int channels = 1; channels <= 3; channels++)
        add_sound_seed(encode_sound(CODEC_OPUS, channels, 3000, "LOOPLENGTH=100"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_sound(data, size, "audio/ogg", false);
    return 0;
}
