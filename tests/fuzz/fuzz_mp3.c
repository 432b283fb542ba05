/* The calls to libmpg123. */
#include "sound_check.h"

void fuzz_make_seeds(void)
{
    for (int channels = 1; channels <= 2; channels++)
        add_sound_seed(encode_sound(CODEC_MP3, channels, 6000, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_sound(data, size, "audio/mpeg", false);
    return 0;
}
