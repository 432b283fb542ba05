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

/* Registers the type "sound" and its loaders, or returns it if that has been done. Its data is an rm_sound.
 * One whose samples would exceed rm_limits.file_bytes fails with RM_ERR_LIMIT, and can still be streamed.
 * Fails: RM_ERR_EXISTS if the host has a type of that name, or RM_ERR_LIMIT beyond 256 types.
 * Thread: any. */
RM_API rm_type rm_register_sound(rm_manager *rm);

/* Opens a sound to decode piece by piece, with bounded memory, for the caller to give to rm_sound_close. It needs no
 * registered type.
 * Fails: like rm_stream_open, or with RM_ERR_CORRUPT or RM_ERR_UNSUPPORTED.
 * Thread: as for rm_stream_open. */
RM_API rm_sound_stream *rm_sound_open(rm_manager *rm, const char *name);

/* The stream's rate, channels and length. samples is NULL.
 * Fails: only in the usual ways.
 * Thread: any, but one at a time for each stream. */
RM_API rm_sound rm_sound_info(rm_sound_stream *stream);

/* Decodes up to that many frames into samples, which has room for frames * channels, and stores how many in *got. That
 * is short only at the end or on a failure.
 * Fails: RM_ERR_IO or RM_ERR_CORRUPT, and then again until a seek succeeds.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_sound_read(rm_sound_stream *stream, int16_t *samples, size_t frames, size_t *got);

/* Moves to a frame.
 * Fails: RM_ERR_ARGUMENT beyond the sound's length, RM_ERR_IO or RM_ERR_CORRUPT.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_sound_seek(rm_sound_stream *stream, uint64_t frame);

/* The frame that the next read starts at.
 * Fails: only in the usual ways.
 * Thread: any, but one at a time for each stream. */
RM_API uint64_t rm_sound_tell(rm_sound_stream *stream);

/* Closes and frees a stream. NULL is ignored. rm_destroy closes those that are left.
 * Fails: never.
 * Thread: any, but one at a time for each stream. */
RM_API void rm_sound_close(rm_sound_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
