/* Undoing PNG's row filters. Each predicts a byte from the same byte of the pixels to the left, above and above left.
 * Vectors do as much of a row as they can reach, and plain C does the rest, or all of it on other machines. */
#include "base/os/inlining.h"
#include "types/image/png/png.h"
#include "types/image/png/png_vector.h"

#include <string.h>

enum { FILTER_NONE, FILTER_SUB, FILTER_UP, FILTER_AVERAGE, FILTER_PAETH };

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
    if (filter == FILTER_UP) {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + r.above[i]);
        return;
    }
    for (; i < r.step; i++) /* the first pixel has zeros to its left */
        r.out[i] = (uint8_t)(r.in[i] + (filter == FILTER_SUB ? 0 : r.above[i] >> (filter == FILTER_AVERAGE)));
    if (filter == FILTER_SUB) {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + r.out[i - r.step]);
    } else if (filter == FILTER_AVERAGE) {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + (r.out[i - r.step] + r.above[i]) / 2);
    } else {
        for (; i < r.size; i++)
            r.out[i] = (uint8_t)(r.in[i] + paeth(r.out[i - r.step], r.above[i], r.above[i - r.step]));
    }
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
static RMI_FLATTENED size_t undo_paeth_rows(const row *rows, uint32_t count)
{
    size_t end = rows->size / 16 * 16;
    row whole[RMI_PNG_ROWS] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        whole[i] = rows[i];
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

static size_t start_with_vectors(uint32_t filter, row r)
{
    switch (filter) {
    case FILTER_SUB:
        return r.step == 4 ? undo_sub_4(r) : undo_sub(r);
    case FILTER_UP:
        return undo_up(r);
    case FILTER_AVERAGE:
        return undo_average(r);
    default:
        return undo_paeth(r);
    }
}

#else

static size_t undo_paeth_rows(const row *rows, uint32_t count)
{
    (void)rows;
    (void)count;
    return 0;
}

static size_t start_with_vectors(uint32_t filter, row r)
{
    (void)filter;
    (void)r;
    return 0;
}

#endif

uint32_t rmi_png_unfilter(uint8_t *const *out, uint32_t most, const uint8_t *in, const uint8_t *above, size_t size,
                          size_t step)
{
    uint32_t filter = in[0], count = 1;
    row rows[RMI_PNG_ROWS];
    rows[0] = (row){out[0], in + 1, above, size, step};
    if (filter > FILTER_PAETH)
        return 0;
    if (filter == FILTER_NONE) {
        memcpy(out[0], in + 1, size);
    } else if (filter != FILTER_PAETH || step != 4) {
        finish_plainly(filter, rows[0], start_with_vectors(filter, rows[0]));
    } else {
        for (in += 1 + size; count < most && in[0] == FILTER_PAETH; in += 1 + size, count++)
            rows[count] = (row){out[count], in + 1, out[count - 1], size, step};
        size_t done = undo_paeth_rows(rows, count);
        for (uint32_t i = 0; i < count; i++)
            finish_plainly(filter, rows[i], done);
    }
    return count;
}
