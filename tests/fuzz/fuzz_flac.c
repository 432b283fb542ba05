/* The calls to libFLAC. */
#include "sound_check.h"

void fuzz_make_seeds(void)
{
    add_sound_seed(encode_sound(CODEC_FLAC, 1, 13000, "LOOPSTART=100"));
    add_sound_seed(encode_sound(CODEC_FLAC_24, 3, 500, "WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x000B"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_sound(data, size, "audio/flac", false);
    return 0;
}
