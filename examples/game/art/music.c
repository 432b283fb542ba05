/* Plays a slow waltz and a chime on a music box, into WAV files. */
#include "art.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 22050, BEAT = RATE / 2, BARS = 16, RING = 2 * RATE /* how long a note sounds */, HEADER = 44 };

/* Notes are semitones from middle C. One that rings past the end goes on at the start, so the tune loops unheard. */
static void pluck(float *samples, int count, int start, int note, float volume)
{
    float step = 6.2831853f * 261.63f * powf(2, note / 12.0f) / RATE;
    for (int i = 0; i < RING; i++) {
        float left = 1 - (float)i / RING, fade = left * left * left, attack = fminf(1, i / 80.0f);
        samples[(start + i) % count] += volume * attack * fade * (sinf(step * i) + 0.3f * fade * sinf(3 * step * i));
    }
}

static void put(uint8_t *at, uint32_t value, int bytes)
{
    for (int i = 0; i < bytes; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

static void save_wav(const char *name, float *samples, int count)
{
    uint32_t size = HEADER + 2 * (uint32_t)count;
    uint8_t *file = allocate(size);
    memcpy(file, "RIFF....WAVEfmt ....................data", 40);
    put(file + 4, size - 8, 4);
    put(file + 16, 16, 4);
    put(file + 20, 1, 2); /* PCM */
    put(file + 22, 1, 2); /* mono */
    put(file + 24, RATE, 4);
    put(file + 28, 2 * RATE, 4);
    put(file + 32, 2, 2);
    put(file + 34, 16, 2);
    put(file + 40, size - HEADER, 4);
    for (int i = 0; i < count; i++)
        put(file + HEADER + 2 * i, (uint32_t)(int)(32000 * tanhf(samples[i])), 2);
    save_file("common", name, file, size);
    free(file);
    free(samples);
}

void make_sounds(void)
{
    enum { REST = -1, LENGTH = BARS * 3 * BEAT };
    static const int chords[8][3] = {{-12, -5, 4}, {-15, -8, 0},   {-19, -12, -3}, {-17, -10, -1},
                                     {-12, -5, 4}, {-19, -12, -3}, {-17, -10, -1}, {-12, -5, 4}};
    static const int tune[BARS][3] = {{7, 12, 14},    {16, REST, 12}, {9, 12, 9},   {7, REST, REST},
                                      {7, 12, 14},    {17, 16, 12},   {14, 11, 7},  {12, REST, REST},
                                      {19, REST, 16}, {21, 19, 16},   {17, 16, 12}, {14, REST, 7},
                                      {16, 19, 16},   {12, REST, 9},  {7, 11, 14},  {12, REST, REST}};
    float *music = allocate(LENGTH * sizeof *music);
    for (int beat = 0; beat < BARS * 3; beat++) {
        pluck(music, LENGTH, beat * BEAT, chords[beat / 3 % 8][beat % 3], 0.09f);
        if (tune[beat / 3][beat % 3] != REST)
            pluck(music, LENGTH, beat * BEAT, tune[beat / 3][beat % 3], 0.13f);
    }
    save_wav("music.wav", music, LENGTH);

    float *chime = allocate((RING + BEAT) * sizeof *chime);
    for (int i = 0; i < 4; i++)
        pluck(chime, RING + BEAT, i * BEAT / 6, 19 + 5 * i - i / 2 - i / 3 * 2, 0.15f);
    save_wav("chime.wav", chime, RING + BEAT);
}
