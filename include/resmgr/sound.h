/* The ready-made sound type: WAV and Ogg Vorbis files as 16-bit samples, whole for effects or streamed for music.
 *
 *     const rm_sound *jump = rm_get(rm, rm_acquire(rm, rm_register_sound(rm), "jump.wav"));
 *
 *     rm_sound_stream *music = rm_sound_open(rm, "theme.ogg");
 *     while (rm_sound_read(music, samples, 1024, &got) == RM_OK && got > 0)
 *         play(samples, got);
 *     rm_sound_close(music);
 *
 * Channels come in WAV's order from both formats: front left, front right, centre, low frequency, back, side.
 * Thread, for every call on an rm_sound_stream: any, but one at a time for each stream.
 */
#ifndef RESMGR_SOUND_H
#define RESMGR_SOUND_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_sound {
    uint32_t sample_rate, channels;
    uint64_t frames;        /* one frame is a sample of each channel */
    const int16_t *samples; /* interleaved */
} rm_sound;

typedef struct rm_sound_stream rm_sound_stream;

/* Registers the type "sound" and its loaders, or returns the type of that name that is there. Its data is an rm_sound.
 * One whose samples would exceed rm_limits.file_bytes fails with RM_ERR_LIMIT, and can still be streamed.
 * Thread: any. */
rm_type rm_register_sound(rm_manager *rm);

/* Opens a sound to decode piece by piece, with bounded memory, for the caller to close. It needs no registered type.
 * Fails like rm_stream_open, or with RM_ERR_CORRUPT or RM_ERR_UNSUPPORTED.
 * Thread: any. */
rm_sound_stream *rm_sound_open(rm_manager *rm, const char *name);

/* The stream's rate, channels and length. samples is NULL. */
rm_sound rm_sound_info(rm_sound_stream *stream);

/* Decodes up to frames frames, and stores how many in *got, which is short only at the end or on a failure. Fails
 * with RM_ERR_IO or RM_ERR_CORRUPT, and then does so again until a seek succeeds. */
rm_result rm_sound_read(rm_sound_stream *stream, int16_t *samples, size_t frames, size_t *got);

/* Moves to a frame. One past the end is RM_ERR_ARGUMENT. */
rm_result rm_sound_seek(rm_sound_stream *stream, uint64_t frame);

/* The frame that the next read starts at. */
uint64_t rm_sound_tell(rm_sound_stream *stream);

/* Closes a stream. NULL is ignored. rm_destroy closes those that are left. */
void rm_sound_close(rm_sound_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
