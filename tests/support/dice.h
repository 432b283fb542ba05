/* Seeded random numbers for property tests: the same on every run and platform. */
#ifndef DICE_H
#define DICE_H

#include "base/map.h"

/* From 0 to sides - 1. *seed is the generator's whole state. */
static inline size_t roll(uint64_t *seed, size_t sides)
{
    *seed += UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)(rmi_mix(*seed) % sides);
}

/* Joins up to `most` of the pieces, picked at random. out has room for that many of the longest. */
static inline char *roll_text(uint64_t *seed, char *out, size_t most, const char *const *pieces, size_t piece_count)
{
    char *end = out;
    for (size_t count = roll(seed, most + 1); count > 0; count--) {
        for (const char *piece = pieces[roll(seed, piece_count)]; *piece; piece++)
            *end++ = *piece;
    }
    *end = '\0';
    return out;
}

#define ROLL_TEXT(seed, out, most, pieces) roll_text(seed, out, most, pieces, sizeof(pieces) / sizeof *(pieces))

#endif
