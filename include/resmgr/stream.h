/* Streams: reading a file of any mount piece by piece, with bounded memory and no size limit.
 *
 *     rm_stream *movie = rm_stream_open(rm, "intro.ogv");
 *     while (rm_stream_read(movie, buffer, sizeof buffer, &got) == RM_OK && got > 0)
 *         decode(buffer, got);
 *     rm_stream_close(movie);
 */
#ifndef RESMGR_STREAM_H
#define RESMGR_STREAM_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens the winning file of a name, for the caller to give to rm_stream_close, and waits if it must be downloaded
 * first. It stays readable after its mount is unmounted.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_AMBIGUOUS, the source's error, RM_ERR_UNSUPPORTED for a cooked file, or like
 * rm_hash_name.
 * Thread: any, but in a load callback it can't wait for a download. */
RM_API rm_stream *rm_stream_open(rm_manager *rm, const char *name);

/* The file's size in bytes, and where the next read starts.
 * Fails: only in the usual ways.
 * Thread: any, but one at a time for each stream. */
RM_API uint64_t rm_stream_size(rm_stream *stream);
RM_API uint64_t rm_stream_tell(rm_stream *stream);

/* Reads up to size bytes, and stores how many in *got, which is short only at the end.
 * Fails: RM_ERR_IO or RM_ERR_CORRUPT; the position then stays.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_read(rm_stream *stream, void *buffer, size_t size, size_t *got);

/* Moves to an offset from the start.
 * Fails: RM_ERR_ARGUMENT beyond the file's size.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_seek(rm_stream *stream, uint64_t offset);

/* Closes and frees a stream. NULL is ignored. rm_destroy closes those that are left.
 * Fails: never.
 * Thread: any, but one at a time for each stream. */
RM_API void rm_stream_close(rm_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
