/* Undoing the filters of eight rows at once with AVX2, whichever filter each has.
 *
 * A pixel depends on the one to its left, so a row can't be done faster than one pixel at a time. But rows can go side
 * by side, if each stays behind the one above it. So a vector has eight lanes, each with one pixel of another row. A
 * round does a block of four pixels in each row, and each row is one block behind the row above. */
#include "base/os/inlining.h"
#include "base/os/processor.h"
#include "types/image/png/png_filter.h"

#if RMI_COMPILES_AVX2

#include "base/os/avx2.h"

#include <string.h>

#define BLOCK_ACCESS 16 /* bytes that are loaded and stored for a block, also if its pixels have only 12 */

/* Every filter but Average equals Paeth with some of the neighbours taken as zero. These masks select by lane. */
typedef struct lane_filters {
    __m256i uses_left, uses_above, uses_corner, averages;
} lane_filters;

typedef struct wavefront {
    lane_filters filters;
    __m256i left, corner; /* of each lane's next pixel */
    __m256i done[4];      /* the pixels of the last round, which lie above those of this one */
} wavefront;

/* Where a round reads and writes. */
typedef struct round_blocks {
    const uint8_t *above; /* the first row's */
    const uint8_t *in[RMI_PNG_ROWS];
    uint8_t *out[RMI_PNG_ROWS];
} round_blocks;

static inline RMI_AVX2 lane_filters lane_filters_of(const rmi_png_rows *rows, uint32_t count)
{
    int32_t numbers[RMI_PNG_ROWS] = {0};
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = *rmi_png_filtered_row(rows, i);
    __m256i filters = _mm256_loadu_si256((const void *)numbers);
    __m256i is_paeth = _mm256_cmpeq_epi32(filters, _mm256_set1_epi32(RMI_PNG_PAETH));
    return (lane_filters){
        .uses_left = _mm256_or_si256(is_paeth, _mm256_cmpeq_epi32(filters, _mm256_set1_epi32(RMI_PNG_SUB))),
        .uses_above = _mm256_or_si256(is_paeth, _mm256_cmpeq_epi32(filters, _mm256_set1_epi32(RMI_PNG_UP))),
        .uses_corner = is_paeth,
        .averages = _mm256_cmpeq_epi32(filters, _mm256_set1_epi32(RMI_PNG_AVERAGE)),
    };
}

/* A mask of the bytes in which a >= 2 * b. */
static inline RMI_AVX2 __m256i is_at_least_twice(__m256i a, __m256i b)
{
    return _mm256_cmpeq_epi8(_mm256_subs_epu8(b, _mm256_subs_epu8(a, b)), _mm256_setzero_si256());
}

/* Paeth within 8 bits. Let the lower of left and above be `down` below the corner, and the higher be `up` above it,
 * with 0 for a negative distance. If one distance is at least twice the other, that neighbour wins, and else the
 * corner. */
static inline RMI_AVX2 __m256i add_paeth_lanes(__m256i residual, __m256i left, __m256i above, __m256i corner)
{
    __m256i down = _mm256_subs_epu8(corner, _mm256_min_epu8(left, above));
    __m256i up = _mm256_subs_epu8(_mm256_max_epu8(left, above), corner);
    __m256i sum = _mm256_add_epi8(residual, corner);
    sum = _mm256_sub_epi8(sum, _mm256_and_si256(down, is_at_least_twice(down, up)));
    return _mm256_add_epi8(sum, _mm256_and_si256(up, is_at_least_twice(up, down)));
}

/* The processor's average rounds up, and PNG's rounds down. */
static inline RMI_AVX2 __m256i mean_lanes(__m256i a, __m256i b)
{
    return _mm256_sub_epi8(_mm256_avg_epu8(a, b), _mm256_and_si256(_mm256_xor_si256(a, b), _mm256_set1_epi8(1)));
}

/* Does one pixel of each row. `top` is the pixel above the first row's. */
static inline RMI_AVX2 __m256i advance_lanes(wavefront *wave, __m256i residual, __m256i done, const uint8_t *top)
{
    int32_t top_pixel;
    memcpy(&top_pixel, top, sizeof top_pixel);
    __m256i moved_down = _mm256_permutevar8x32_epi32(done, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    __m256i above = _mm256_blend_epi32(moved_down, _mm256_set1_epi32(top_pixel), 1);
    const lane_filters *filters = &wave->filters;
    residual = _mm256_add_epi8(residual, _mm256_and_si256(mean_lanes(wave->left, above), filters->averages));
    wave->left = add_paeth_lanes(residual, _mm256_and_si256(wave->left, filters->uses_left),
                                 _mm256_and_si256(above, filters->uses_above), wave->corner);
    wave->corner = _mm256_and_si256(above, filters->uses_corner);
    return wave->left;
}

/* Transposes 4 x 4 pixels in each half. That turns the blocks of rows i and i + 4 into lanes, and back. */
static inline RMI_AVX2 void transpose_pixels(__m256i *out, const __m256i *in)
{
    __m256i low_01 = _mm256_unpacklo_epi32(in[0], in[1]), high_01 = _mm256_unpackhi_epi32(in[0], in[1]);
    __m256i low_23 = _mm256_unpacklo_epi32(in[2], in[3]), high_23 = _mm256_unpackhi_epi32(in[2], in[3]);
    out[0] = _mm256_unpacklo_epi64(low_01, low_23);
    out[1] = _mm256_unpackhi_epi64(low_01, low_23);
    out[2] = _mm256_unpacklo_epi64(high_01, high_23);
    out[3] = _mm256_unpackhi_epi64(high_01, high_23);
}

/* A pixel of three bytes gets a fourth, whose value doesn't matter. */
static inline RMI_AVX2 __m256i load_blocks(const round_blocks *blocks, size_t row, size_t at, size_t step)
{
    __m256i both = _mm256_castsi128_si256(_mm_loadu_si128((const void *)(blocks->in[row] + at)));
    both = _mm256_inserti128_si256(both, _mm_loadu_si128((const void *)(blocks->in[row + 4] + at)), 1);
    __m128i widening = _mm_setr_epi8(0, 1, 2, 2, 3, 4, 5, 5, 6, 7, 8, 8, 9, 10, 11, 11);
    return step == 3 ? _mm256_shuffle_epi8(both, _mm256_broadcastsi128_si256(widening)) : both;
}

/* After pixels of three bytes come four bytes of garbage, which the row's next block overwrites. */
static inline RMI_AVX2 void store_blocks(const round_blocks *blocks, size_t row, size_t at, size_t step, __m256i both)
{
    __m128i narrowing = _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    if (step == 3)
        both = _mm256_shuffle_epi8(both, _mm256_broadcastsi128_si256(narrowing));
    _mm_storeu_si128((void *)(blocks->out[row] + at), _mm256_castsi256_si128(both));
    _mm_storeu_si128((void *)(blocks->out[row + 4] + at), _mm256_extracti128_si256(both, 1));
}

/* No loops here: not every compiler would unroll them, and so keep the vectors in registers. */
static inline RMI_AVX2 void advance_wavefront(wavefront *wave, const round_blocks *blocks, size_t at, size_t step)
{
    __m256i by_row[4] = {load_blocks(blocks, 0, at, step), load_blocks(blocks, 1, at, step),
                         load_blocks(blocks, 2, at, step), load_blocks(blocks, 3, at, step)};
    __m256i residuals[4];
    transpose_pixels(residuals, by_row);
    const uint8_t *top = blocks->above + at;
    wave->done[0] = advance_lanes(wave, residuals[0], wave->done[0], top);
    wave->done[1] = advance_lanes(wave, residuals[1], wave->done[1], top + step);
    wave->done[2] = advance_lanes(wave, residuals[2], wave->done[2], top + 2 * step);
    wave->done[3] = advance_lanes(wave, residuals[3], wave->done[3], top + 3 * step);
    transpose_pixels(by_row, wave->done);
    store_blocks(blocks, 0, at, step, by_row[0]);
    store_blocks(blocks, 1, at, step, by_row[1]);
    store_blocks(blocks, 2, at, step, by_row[2]);
    store_blocks(blocks, 3, at, step, by_row[3]);
}

RMI_AVX2 RMI_FLATTENED size_t rmi_png_unfilter_avx2(const rmi_png_rows *rows, uint32_t count)
{
    /* A row that has not begun reads zeros, which keep its lane zero. So does one that has ended, or is absent. */
    static const uint8_t zeros[BLOCK_ACCESS] = {0};
    uint8_t discarded[BLOCK_ACCESS];
    size_t step = rows->step, block_size = 4 * step, block_count = (rows->size - BLOCK_ACCESS) / block_size + 1;
    wavefront wave = {.filters = lane_filters_of(rows, count)};
    for (size_t round = 0; round < block_count + count - 1;) {
        round_blocks blocks;
        blocks.above = round < block_count ? rows->above + round * block_size : zeros;
        for (uint32_t i = 0; i < RMI_PNG_ROWS; i++) {
            bool is_busy = i < count && i <= round && round - i < block_count;
            blocks.in[i] = is_busy ? rmi_png_filtered_row(rows, i) + 1 + (round - i) * block_size : zeros;
            blocks.out[i] = is_busy ? rows->out[i] + (round - i) * block_size : discarded;
        }
        /* Once all the rows are busy, they stay so until the first one ends. */
        bool all_busy = count == RMI_PNG_ROWS && round >= RMI_PNG_ROWS - 1 && round < block_count;
        size_t end = all_busy ? block_count : round + 1;
        for (size_t at = 0; round < end; round++, at += block_size)
            advance_wavefront(&wave, &blocks, at, step);
    }
    _mm256_zeroupper();
    return block_count * block_size;
}

#endif
