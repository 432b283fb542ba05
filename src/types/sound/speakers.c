/* Putting a file's channels into the layouts that sound.h promises. */
#include "types/sound/speakers.h"

#include <string.h>

/* The bits of a WAV channel mask. */
enum {
    FRONT = 0x3,
    CENTRE = 0x4,
    BASS = 0x8,
    BACK_LEFT = 0x10,
    BACK_RIGHT = 0x20,
    BACK = BACK_LEFT | BACK_RIGHT,
    BACK_CENTRE = 0x100,
    SIDE_LEFT = 0x200,
    SIDE_RIGHT = 0x400,
    SIDE = SIDE_LEFT | SIDE_RIGHT
};

/* From three channels up. Each has its channels in the order of the bits. */
static const uint32_t layouts[] = {FRONT | CENTRE,
                                   FRONT | BACK,
                                   FRONT | CENTRE | BACK,
                                   FRONT | CENTRE | BASS | BACK,
                                   FRONT | CENTRE | BASS | BACK_CENTRE | SIDE,
                                   FRONT | CENTRE | BASS | BACK | SIDE};

static uint32_t count_bits(uint32_t bits)
{
    uint32_t count = 0;
    for (; bits != 0; bits &= bits - 1)
        count++;
    return count;
}

/* Tools disagree on whether the one surround pair of 5.1 is at the back or at the sides, so either serves as both. */
static uint32_t speaker_in_layout(uint32_t speaker, uint32_t mask, uint32_t layout)
{
    if ((layout & speaker) || ((mask & BACK) && (mask & SIDE)))
        return speaker & layout;
    if (speaker & BACK)
        return (speaker == BACK_LEFT ? SIDE_LEFT : SIDE_RIGHT) & layout;
    if (speaker & SIDE)
        return (speaker == SIDE_LEFT ? BACK_LEFT : BACK_RIGHT) & layout;
    return 0;
}

static bool fit_into_layout(rmi_sound_decoder *decoder, uint32_t mask, uint32_t layout)
{
    uint32_t left = mask;
    for (uint32_t channel = 0; channel < decoder->info.channels; channel++, left &= left - 1) {
        uint32_t speaker = speaker_in_layout(left & ~(left - 1), mask, layout);
        if (!speaker)
            return false;
        decoder->slot_of[channel] = (uint8_t)count_bits(layout & (speaker - 1));
    }
    decoder->file_channels = decoder->info.channels;
    decoder->info.channels = count_bits(layout);
    return true;
}

void rmi_sound_assign_speakers(rmi_sound_decoder *decoder, uint32_t mask)
{
    if (decoder->info.channels < 3 || decoder->info.channels > RMI_MAX_SPEAKERS)
        return;
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (fit_into_layout(decoder, mask, layouts[i]))
            return;
}

/* Vorbis puts the centre second and the bass last (section 4.3.9 of its specification). */
void rmi_sound_assign_vorbis_speakers(rmi_sound_decoder *decoder)
{
    static const uint8_t slots[][RMI_MAX_SPEAKERS] = {
        {0, 2, 1}, {0, 1, 2, 3}, {0, 2, 1, 3, 4}, {0, 2, 1, 4, 5, 3}, {0, 2, 1, 5, 6, 4, 3}, {0, 2, 1, 6, 7, 4, 5, 3}};
    if (decoder->info.channels < 3 || decoder->info.channels > RMI_MAX_SPEAKERS)
        return;
    decoder->file_channels = decoder->info.channels;
    memcpy(decoder->slot_of, slots[decoder->info.channels - 3], sizeof decoder->slot_of);
}

void rmi_sound_reorder(const rmi_sound_decoder *decoder, int16_t *samples, size_t frames)
{
    if (decoder->file_channels == 0)
        return;
    /* From the end, since a frame may grow. */
    while (frames-- > 0) {
        int16_t frame[RMI_MAX_SPEAKERS] = {0};
        for (uint32_t channel = 0; channel < decoder->file_channels; channel++)
            frame[decoder->slot_of[channel]] = samples[frames * decoder->file_channels + channel];
        memcpy(samples + frames * decoder->info.channels, frame, decoder->info.channels * sizeof *frame);
    }
}
