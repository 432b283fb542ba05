/* Widening pixels to RGBA8 with AVX2, eight at a time. */
#include "types/image/canvas/pixels_avx2.h"

#include "base/os/processor.h"

#if RMI_COMPILES_AVX2

#include "base/os/avx2.h"

RMI_AVX2 size_t rmi_widen_to_rgba8_avx2(uint8_t *out, const uint8_t *in, size_t channels, size_t count)
{
    /* For each count of channels, where the bytes of four RGBA pixels come from. A missing alpha is set afterwards. */
    static const uint8_t sources[3][16] = {{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3},
                                           {0, 0, 0, 1, 2, 2, 2, 3, 4, 4, 4, 5, 6, 6, 6, 7},
                                           {0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11}};
    __m256i shuffle = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)sources[channels - 1]));
    __m256i alpha = _mm256_slli_epi32(_mm256_set1_epi32(channels == 2 ? 0 : UINT8_MAX), 24);
    size_t done = 0;
    /* Each half of the vector loads 16 bytes, though it uses only four pixels of them. */
    for (; (done + 4) * channels + 16 <= count * channels; done += 8) {
        __m256i narrow = _mm256_castsi128_si256(_mm_loadu_si128((const void *)(in + done * channels)));
        narrow = _mm256_inserti128_si256(narrow, _mm_loadu_si128((const void *)(in + (done + 4) * channels)), 1);
        _mm256_storeu_si256((void *)(out + done * 4), _mm256_or_si256(_mm256_shuffle_epi8(narrow, shuffle), alpha));
    }
    _mm256_zeroupper();
    return done;
}

#endif
