/* Sound: music that is streamed a piece at a time, and an effect that is loaded whole. Without either, play goes on. */
#include "game.h"

enum { PIECE = 2048 /* samples */, PIECES_AHEAD = 4 };

static SDL_AudioDeviceID open_device(const rm_sound *sound)
{
    SDL_AudioSpec format = {
        .freq = (int)sound->sample_rate, .format = AUDIO_S16SYS, .channels = (Uint8)sound->channels, .samples = 512};
    SDL_AudioDeviceID device = SDL_OpenAudioDevice(NULL, 0, &format, NULL, 0);
    SDL_PauseAudioDevice(device, 0);
    return device;
}

static void stop_music(game *g, const char *why)
{
    notify(g, "No music: %s", why);
    rm_sound_close(g->audio.music);
    g->audio.music = NULL;
}

void start_audio(game *g)
{
    audio *a = &g->audio;
    a->chime = rm_group_load(g->rm, g->essentials, rm_register_sound(g->rm), "common/chime.wav");
    a->music = rm_sound_open(g->rm, "common/music.wav");
    if (!a->music) {
        stop_music(g, rm_last_message());
        return;
    }
    rm_sound format = rm_sound_info(a->music);
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0)
        a->music_device = open_device(&format);
    if (!a->music_device)
        stop_music(g, SDL_GetError());
}

void feed_music(game *g)
{
    audio *a = &g->audio;
    int16_t samples[PIECE];
    for (int i = 0; i < PIECES_AHEAD && a->music; i++) {
        if (SDL_GetQueuedAudioSize(a->music_device) >= PIECES_AHEAD * sizeof samples)
            return;
        size_t channels = rm_sound_info(a->music).channels, frames = 0;
        if (rm_sound_read(a->music, samples, PIECE / channels, &frames) != RM_OK)
            stop_music(g, rm_last_message());
        else if (frames == 0)
            rm_sound_seek(a->music, 0);
        else if (SDL_QueueAudio(a->music_device, samples, (Uint32)(frames * channels * sizeof *samples)) == 0)
            a->seconds_streamed += (double)frames / rm_sound_info(a->music).sample_rate;
    }
}

void play_chime(game *g)
{
    const rm_sound *chime = rm_get(g->rm, g->audio.chime);
    if (!chime)
        return;
    SDL_CloseAudioDevice(g->audio.effect_device); /* a reload may have changed the format */
    g->audio.effect_device = open_device(chime);
    SDL_QueueAudio(g->audio.effect_device, chime->samples, (Uint32)(chime->frames * chime->channels * sizeof(int16_t)));
}

void stop_audio(game *g)
{
    SDL_CloseAudioDevice(g->audio.music_device);
    SDL_CloseAudioDevice(g->audio.effect_device);
    rm_sound_close(g->audio.music);
}
