/* WAV's chunks and encodings. */
#include "sound_check.h"

#include "samples.h"

void fuzz_make_seeds(void)
{
    static const uint16_t formats[][2] = {{1, 8}, {1, 16}, {1, 24}, {1, 32}, {3, 32}, {3, 64}};
    static const char sizes[] = "ds64\x10\0\0\0\0\0\0\0\0\0\0\0\x08\0\0\0\0\0\0\0LIST\1\0\0\0a";
    static const uint8_t loop[68] = {'s', 'm', 'p', 'l', 60, [36] = 1, [52] = 1, [56] = 3};
    for (size_t i = 0; i < sizeof formats / sizeof *formats * 2; i++) {
        wav_shape shape = {formats[i / 2][0],  3, formats[i / 2][1], i % 2, {sizes, i % 3 ? 0 : sizeof sizes},
                           {loop, sizeof loop}};
        add_sound_seed(sample_wav(shape, "forty-eight bytes that make a noise of some kind", 48));
    }
    for (sound_codec codec = CODEC_A_LAW; codec <= CODEC_MS_ADPCM; codec++)
        for (int channels = 1; channels <= 2; channels++)
            add_sound_seed(encode_sound(codec, channels, 100, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_sound(data, size, "audio/wav", true);
    return 0;
}
