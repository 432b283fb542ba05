/* The Ogg reader, with libvorbis. */
#include "sound_check.h"

#include "samples.h"

void fuzz_make_seeds(void)
{
    add_sound_seed(encode_sound(CODEC_VORBIS, 3, 9000, "LOOPSTART=0:00.1"));
    rm_writer chain = {0};
    append_ogg(&chain, 1, 20000);
    append_ogg(&chain, 2, 2000);
    add_sound_seed(chain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_sound(data, size, "audio/ogg", true);
    return 0;
}
