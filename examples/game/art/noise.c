/* Repeatable randomness, rough and smooth. */
#include "art.h"

#include <math.h>

float chance(int x, int y, int seed)
{
    uint32_t bits = (uint32_t)x * 0x9E3779B1u ^ (uint32_t)y * 0x85EBCA77u ^ (uint32_t)seed * 0xC2B2AE3Du;
    bits = (bits ^ bits >> 15) * 0x2C1B3C6Du;
    bits = (bits ^ bits >> 13) * 0x297A2D39u;
    return (float)((bits ^ bits >> 16) & 0xFFFF) / 0x10000;
}

static float ease(float from, float to, float share)
{
    return from + (to - from) * share * share * (3 - 2 * share);
}

float noise(float x, float y, int seed)
{
    int i = (int)floorf(x), j = (int)floorf(y);
    return ease(ease(chance(i, j, seed), chance(i + 1, j, seed), x - i),
                ease(chance(i, j + 1, seed), chance(i + 1, j + 1, seed), x - i), y - j);
}

/* Three sizes of noise, the smaller ones slanted to hide their grid. */
float clouds(float x, float y, int seed)
{
    return 0.62f * noise(x, y, seed) + 0.28f * noise(2 * x + y, 2 * y - x, seed + 1) +
           0.1f * noise(5 * x - 2 * y, 5 * y + 2 * x, seed + 2);
}

float dither(int x, int y)
{
    static const int order[4][4] = {{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    return order[y & 3][x & 3] / 16.0f;
}
