/* Sounds: WAV, Ogg Vorbis, Opus, FLAC and MP3 files as 16-bit samples, whole for effects or streamed for music.
 *
 *     const rm_sound *jump = rm_get(rm, rm_acquire(rm, rm_register_sound(rm), "jump.wav"));
 *
 *     rm_sound_stream *music = rm_sound_open(rm, "theme.ogg");
 *     while (rm_sound_read(music, samples, 1024, &got) == RM_OK && got > 0)
 *         play(samples, got);
 *     rm_sound_close(music);
 *
 * In every format, the number of channels says which speakers they are:
 *
 *     1  mono
 *     2  left, right
 *     3  left, right, centre
 *     4  left, right, back left, back right
 *     5  left, right, centre, back left, back right
 *     6  left, right, centre, bass (LFE), back left, back right
 *     7  left, right, centre, bass, back centre, side left, side right
 *     8  left, right, centre, bass, back left, back right, side left, side right
 *
 * A file whose channel mask names other speakers gets the smallest of these layouts that has them all, with silence in
 * the rest: 2.1 comes as 6 channels. Where none has them all, the channels stay as they are in the file.
 *
 * The param rm.partial=1 is rm_sound_desc's `partial` for a whole sound.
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
    /* In frames, from a WAV's "smpl" chunk, or from the comments LOOPSTART and LOOPLENGTH or LOOPEND. The end is
     * exclusive. Both are 0 if the file has no loop. */
    uint64_t loop_start, loop_end;
} rm_sound;

typedef struct rm_sound_desc {
    bool partial; /* play what there is of a file that is cut short, such as a recording of a broadcast */
} rm_sound_desc;

typedef struct rm_sound_stream rm_sound_stream;

/* Registers the type "sound" and its loaders, or returns it if that has been done. Its data is an rm_sound.
 * One whose samples would exceed rm_limits.file_bytes fails with RM_ERR_LIMIT, and can still be streamed.
 * Fails: RM_ERR_EXISTS if the host has a type of that name, or RM_ERR_LIMIT beyond RM_MAX_TYPES.
 * Thread: any. */
RM_API rm_type rm_register_sound(rm_manager *rm);

/* Lets sounds and sound streams read MP3. This is a call of its own because libmpg123 is under the LGPL: a program
 * that doesn't make it links none of that library.
 * Fails: RM_ERR_UNSUPPORTED in a build without RESMGR_MP3.
 * Thread: any. */
RM_API rm_result rm_register_mp3(rm_manager *rm);

/* Opens a sound to decode piece by piece, with bounded memory, for the caller to give to rm_sound_close. It needs no
 * registered type. A virtual name stands for what is chosen for the type "sound" at that moment. An Ogg or MP3 file is
 * read through once, without decoding, to find its exact length. desc may be NULL.
 * Fails: like rm_stream_open or rm_resolve_virtual, or with RM_ERR_CORRUPT or RM_ERR_UNSUPPORTED.
 * Thread: as for rm_stream_open. */
RM_API rm_sound_stream *rm_sound_open(rm_manager *rm, const char *name);
RM_API rm_sound_stream *rm_sound_open_ex(rm_manager *rm, const char *name, const rm_sound_desc *desc);

/* The stream's rate, channels, length and loop. samples is NULL.
 * Fails: only in the usual ways.
 * Thread: any, but one at a time for each stream. */
RM_API rm_sound rm_sound_info(rm_sound_stream *stream);

/* Decodes up to that many frames into samples, which has room for frames * channels, and stores how many in *got. That
 * is short only at the end or on a failure.
 * Fails: RM_ERR_IO or RM_ERR_CORRUPT, and then again until a seek succeeds.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_sound_read(rm_sound_stream *stream, int16_t *samples, size_t frames, size_t *got);

/* Moves to exactly that frame.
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
