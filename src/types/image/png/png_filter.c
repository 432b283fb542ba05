/* Undoing PNG's row filters. Vectors do as much of a row as they can reach, and plain C does the rest, or all of it on
 * a machine that has none. */
#include "types/image/png/png_filter.h"

#include "base/os/inlining.h"
#include "base/os/processor.h"
#include "types/image/png/png_vector.h"

#include <string.h>

#define PAETH_ROWS 4 /* that SSE2 or NEON does together */

/* With fewer rows, or shorter ones, most lanes of AVX2 would idle. */
#define LEAST_AVX2_ROWS 3
#define LEAST_AVX2_SIZE 64

typedef struct row {
    uint8_t *out;
    const uint8_t *in, *above;
    size_t size, step;
} row;

/* Paeth takes the neighbour nearest to left + above - corner. Put another way, it takes the higher of left and above
 * if the pivot is at or below both, the lower if it is at or above both, and otherwise the corner. */
static int paeth(int left, int above, int corner)
{
    int pivot = 3 * corner - left - above;
    int low = left < above ? left : above, high = left < above ? above : left;
    int unless_high = pivot >= high ? low : corner;
    return pivot <= low ? high : unless_high;
}

static void finish_plainly(uint32_t filter, row r, size_t i)
{
    if (filter == RMI_PNG_NONE) {
        memcpy(r.out + i, r.in + i, r.size - i);
        return;
    }
    if (filter == RMI_PNG_UP) {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + r.above[i]);
        return;
    }
    for (; i < r.step; i++) /* the first pixel has zeros to its left */
        r.out[i] = (uint8_t)(r.in[i] + (filter == RMI_PNG_SUB ? 0 : r.above[i] >> (filter == RMI_PNG_AVERAGE)));
    if (filter == RMI_PNG_SUB) {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + r.out[i - r.step]);
    } else if (filter == RMI_PNG_AVERAGE) {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + (r.out[i - r.step] + r.above[i]) / 2);
    } else {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + paeth(r.out[i - r.step], r.above[i], r.above[i - r.step]));
    }
}

static row row_at(const rmi_png_rows *rows, uint32_t index)
{
    const uint8_t *above = index > 0 ? rows->out[index - 1] : rows->above;
    return (row){rows->out[index], rmi_png_filtered_row(rows, index) + 1, above, rows->size, rows->step};
}

#if RMI_HAS_VECTORS

/* Each pixel depends on the one to its left, so these loops do one pixel an iteration, and their speed is set by the
 * latency from one `left` to the next. They load and store 8 bytes whatever the pixel's size: the extra bytes are
 * garbage, which the next iteration overwrites. Each returns the number of bytes that it has done. */

static size_t undo_sub(row r)
{
    vector left = all_bytes(0);
    size_t i = 0;
    for (; i + 8 <= r.size; i += r.step) {
        left = add_bytes(left, load_8(r.in + i));
        store_8(r.out + i, left);
    }
    return i;
}

/* With 4-byte pixels, two shifts sum four at once. */
static size_t undo_sub_4(row r)
{
    vector left = all_bytes(0);
    size_t i = 0;
    for (; i + 16 <= r.size; i += 16) {
        vector sums = load_16(r.in + i);
        sums = add_bytes(sums, up_one_pixel(sums));
        sums = add_bytes(sums, up_two_pixels(sums));
        store_16(r.out + i, add_bytes(left, sums));
        left = add_bytes(left, all_last_pixel(sums));
    }
    return i;
}

static size_t undo_up(row r)
{
    size_t i = 0;
    for (; i + 16 <= r.size; i += 16)
        store_16(r.out + i, add_bytes(load_16(r.in + i), load_16(r.above + i)));
    return i;
}

/* The processor's average rounds up, and PNG's rounds down. Inverting the inputs and the result turns one into the
 * other. */
static size_t undo_average(row r)
{
    vector flipped_left = all_bytes(0xff);
    size_t i = 0;
    for (; i + 8 <= r.size; i += r.step) {
        flipped_left = sub_bytes(mean_bytes_up(flipped_left, flip_bits(load_8(r.above + i))), load_8(r.in + i));
        store_8(r.out + i, flip_bits(flipped_left));
    }
    return i;
}

/* The Paeth filter on vectors of 16-bit lanes, each of which holds one byte. Both conditions in paeth() are true only
 * if all three neighbours are equal, so the two choices can be computed independently and added to the corner. The
 * additions are bytewise, which keeps the upper half of each lane zero. */
static inline vector add_paeth(vector residual, vector left, vector above, vector corner)
{
    vector pivot = sub_words(sub_words(add_words(add_words(corner, corner), corner), above), left);
    vector low = min_words(left, above), high = max_words(left, above);
    vector to_low = unless(greater_words(high, pivot), sub_bytes(low, corner));
    vector to_high = unless(greater_words(pivot, low), sub_bytes(high, corner));
    return add_bytes(add_bytes(add_bytes(residual, corner), to_low), to_high);
}

static size_t undo_paeth(row r)
{
    vector left = all_bytes(0), corner = all_bytes(0);
    size_t i = 0;
    for (; i + 8 <= r.size; i += r.step) {
        vector above = to_words(load_8(r.above + i));
        left = add_paeth(to_words(load_8(r.in + i)), left, above, corner);
        store_8(r.out + i, to_bytes(left, left));
        corner = above;
    }
    return i;
}

/* Two rows of 4-byte pixels are unfiltered together: the lower half of each vector is the first row, the upper the
 * second. */
typedef struct pair {
    vector left, corner;
} pair;

/* Does two pixels of each row. The inputs and the result interleave the pixels of the two rows. */
static inline vector advance_pair(pair *state, vector residuals, vector aboves)
{
    vector first = add_paeth(to_words(residuals), state->left, to_words(aboves), state->corner);
    state->corner = upper_to_words(aboves);
    state->left = add_paeth(upper_to_words(residuals), first, state->corner, to_words(aboves));
    return to_bytes(first, state->left);
}

/* A row needs the results of the row above, so it runs LAG bytes behind that one. Before its start and after its end
 * it is given zeros, which keep its state zero. `at` wraps around before the start, and an absent row has size 0. */
#define LAG 32

static inline void advance_rows(pair *state, const row *first, size_t at)
{
    const row *second = first + 1;
    const vector zero = all_bytes(0);
    bool has_1 = at < first->size, has_2 = at - LAG < second->size;
    vector in_1 = has_1 ? load_16(first->in + at) : zero;
    vector out_1 = has_1 ? load_16(first->above + at) : zero;
    vector in_2 = has_2 ? load_16(second->in + (at - LAG)) : zero;
    vector out_2 = has_2 ? load_16(second->above + (at - LAG)) : zero;
    /* If left equals corner, Paeth predicts the pixel above. With zero residuals that stays true, so the row above is
     * just copied. This speeds up the empty parts of sprites. */
    if (same_bytes(either(either(in_1, in_2), sub_bytes(state->left, state->corner)), zero)) {
        state->left = state->corner = upper_to_words(zip_upper(out_1, out_2));
    } else {
        vector lower = advance_pair(state, zip_lower(in_1, in_2), zip_lower(out_1, out_2));
        vector upper = advance_pair(state, zip_upper(in_1, in_2), zip_upper(out_1, out_2));
        vector even = zip_lower(lower, upper), odd = zip_upper(lower, upper);
        out_1 = zip_lower(even, odd);
        out_2 = zip_upper(even, odd);
    }
    if (has_1)
        store_16(first->out + at, out_1);
    if (has_2)
        store_16(second->out + (at - LAG), out_2);
}

/* Does up to four rows as two pairs, whose latencies overlap. */
static RMI_FLATTENED size_t undo_paeth_rows(const rmi_png_rows *rows, uint32_t count)
{
    size_t end = rows->size / 16 * 16;
    row whole[PAETH_ROWS] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        whole[i] = row_at(rows, i);
        whole[i].size = end;
    }
    pair top = {all_bytes(0), all_bytes(0)}, bottom = top;
    for (size_t at = 0; at < end + (size_t)(count - 1) * LAG; at += 16) {
        advance_rows(&top, whole, at);
        if (count > 2)
            advance_rows(&bottom, whole + 2, at - (size_t)2 * LAG);
    }
    return end;
}

static size_t undo_one_row(uint32_t filter, row r)
{
    switch (filter) {
    case RMI_PNG_NONE:
        return 0;
    case RMI_PNG_SUB:
        return r.step == 4 ? undo_sub_4(r) : undo_sub(r);
    case RMI_PNG_UP:
        return undo_up(r);
    case RMI_PNG_AVERAGE:
        return undo_average(r);
    default:
        return undo_paeth(r);
    }
}

/* How many of the first rows, up to `most`, have a filter from `lowest` to Paeth. */
static uint32_t count_rows(const rmi_png_rows *rows, uint32_t lowest, uint32_t most)
{
    uint32_t count = 0;
    for (; count < most && count < rows->count; count++) {
        uint32_t filter = *rmi_png_filtered_row(rows, count);
        if (filter < lowest || filter > RMI_PNG_PAETH)
            break;
    }
    return count;
}

/* Returns the bytes that it has done of each row, and sets *count to the number of rows. */
static size_t start_with_vectors(const rmi_png_rows *rows, rmi_png_vectors vectors, uint32_t *count)
{
    uint32_t filter = rows->in[0];
#if RMI_COMPILES_AVX2
    /* The other filters are as fast as memory already, one row at a time. */
    if (vectors == RMI_PNG_AVX2 && filter >= RMI_PNG_AVERAGE && (rows->step == 3 || rows->step == 4) &&
        rows->size >= LEAST_AVX2_SIZE) {
        *count = count_rows(rows, RMI_PNG_NONE, RMI_PNG_ROWS);
        if (*count >= LEAST_AVX2_ROWS)
            return rmi_png_unfilter_avx2(rows, *count);
    }
#endif
    *count = 1;
    if (vectors == RMI_PNG_PLAIN_C)
        return 0;
    if (filter != RMI_PNG_PAETH || rows->step != 4)
        return undo_one_row(filter, row_at(rows, 0));
    *count = count_rows(rows, RMI_PNG_PAETH, PAETH_ROWS);
    return undo_paeth_rows(rows, *count);
}

#else

static size_t start_with_vectors(const rmi_png_rows *rows, rmi_png_vectors vectors, uint32_t *count)
{
    (void)rows;
    (void)vectors;
    *count = 1;
    return 0;
}

#endif

rmi_png_vectors rmi_png_widest_vectors(void)
{
    if (!RMI_HAS_VECTORS)
        return RMI_PNG_PLAIN_C;
    return rmi_has_avx2() ? RMI_PNG_AVX2 : RMI_PNG_BASELINE;
}

uint32_t rmi_png_unfilter(const rmi_png_rows *rows, rmi_png_vectors vectors)
{
    if (rows->in[0] > RMI_PNG_PAETH)
        return 0;
    uint32_t count = 0;
    size_t done = start_with_vectors(rows, vectors, &count);
    for (uint32_t i = 0; done < rows->size && i < count; i++)
        finish_plainly(*rmi_png_filtered_row(rows, i), row_at(rows, i), done);
    return count;
}
