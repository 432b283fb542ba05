/* Streams: reading a file of any mount piece by piece, with bounded memory and no size limit.
 *
 *     rm_stream *movie = rm_stream_open(rm, "intro.ogv");
 *     while (rm_stream_read(movie, buffer, sizeof buffer, &got) == RM_OK && got > 0)
 *         decode(buffer, got);
 *     rm_stream_close(movie);
 *
 * Thread, for every call here: any, but one at a time for each stream.
 */
#ifndef RESMGR_STREAM_H
#define RESMGR_STREAM_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens the winning file of a name, for the caller to close, and waits if it must be downloaded first. It stays
 * readable after its mount is unmounted. Fails with RM_ERR_NAME, RM_ERR_NOT_FOUND or the source's error; a cooked file
 * is RM_ERR_UNSUPPORTED. */
rm_stream *rm_stream_open(rm_manager *rm, const char *name);

/* The file's size in bytes. */
uint64_t rm_stream_size(rm_stream *stream);

/* Where the next read starts. */
uint64_t rm_stream_tell(rm_stream *stream);

/* Reads up to size bytes, and stores how many in *got, which is short only at the end. Fails with RM_ERR_IO or
 * RM_ERR_CORRUPT. */
rm_result rm_stream_read(rm_stream *stream, void *buffer, size_t size, size_t *got);

/* Moves to an offset from the start. One past the end is RM_ERR_ARGUMENT. */
rm_result rm_stream_seek(rm_stream *stream, uint64_t offset);

/* Closes a stream. NULL is ignored. */
void rm_stream_close(rm_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
