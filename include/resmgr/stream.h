/* Streams: reading or writing a file piece by piece, with bounded memory and no size limit. They are buffered, so small
 * pieces are cheap.
 *
 *     rm_stream *movie = rm_stream_open(rm, "intro.ogv");
 *     while (rm_stream_read(movie, buffer, sizeof buffer, &got) == RM_OK && got > 0)
 *         decode(buffer, got);
 *     rm_stream_close(movie);
 */
#ifndef RESMGR_STREAM_H
#define RESMGR_STREAM_H

#include <resmgr/file.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Reading ---- */

/* Opens the winning file of a name, for the caller to give to rm_stream_close, and waits if it must be downloaded
 * first. It stays readable after its mount is unmounted. If the name comes to stand for other contents while the stream
 * is open, the manager sends RM_EVENT_FILE_CHANGED; open it again to read those.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_AMBIGUOUS, the source's error, RM_ERR_UNSUPPORTED for a cooked file, or like
 * rm_hash_name.
 * Thread: any, but in a load callback it can't wait for a download. */
RM_API rm_stream *rm_stream_open(rm_manager *rm, const char *name);

/* Reads up to size bytes, and stores how many in *got, which is short only at the end.
 * Fails: RM_ERR_IO or RM_ERR_CORRUPT, and the position then stays; RM_ERR_ARGUMENT for a stream that writes.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_read(rm_stream *stream, void *buffer, size_t size, size_t *got);

/* Reads exactly size bytes at an offset, with no read-ahead, and leaves the position alone. It suits a file with an
 * index, of which only some parts are wanted.
 * Fails: like rm_stream_read, or with RM_ERR_ARGUMENT if the bytes are not all inside the file.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_read_at(rm_stream *stream, uint64_t offset, void *buffer, size_t size);

/* Says that up to size bytes at an offset will soon be read, so that the disk can start on them. It doesn't wait for
 * them, unless they are so many MiB that the disk's queue fills. Queued loads get this by themselves. Returns false if
 * it was of no use: the bytes are in memory already, or the mount can't read ahead.
 * Fails: only in the usual ways.
 * Thread: any, also while another reads the stream. */
RM_API bool rm_stream_read_ahead(rm_stream *stream, uint64_t offset, uint64_t size);

/* ---- Writing ---- */

typedef enum rm_write_mode {
    RM_WRITE_REPLACE = 0, /* nobody sees the new contents before rm_stream_close, and a crash leaves the old ones */
    RM_WRITE_APPEND       /* for logs: it adds to the file, which it makes if need be, and can't seek */
} rm_write_mode;

/* Opens a file of a writable mount to write, for the caller to give to rm_stream_close or rm_stream_discard.
 * Fails: like rm_write_file.
 * Thread: any. */
RM_API rm_stream *rm_stream_create(rm_manager *rm, const char *name, rm_write_mode mode);

/* Writes at the stream's position. The first failure sticks, so checking rm_stream_close is enough.
 * Fails: RM_ERR_IO; RM_ERR_ARGUMENT for a stream that reads.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_write(rm_stream *stream, const void *data, size_t size);

/* Empties the buffer. What has been appended is then in the file, where readers see it and a crash of the program
 * can't lose it. It doesn't wait for the disk, as rm_stream_close does. It does nothing to a stream that reads.
 * Fails: like rm_stream_write.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_flush(rm_stream *stream);

/* ---- Both ---- */

/* The file's size in bytes, and where the next read or write starts.
 * Fails: only in the usual ways.
 * Thread: any, but one at a time for each stream. */
RM_API uint64_t rm_stream_size(rm_stream *stream);
RM_API uint64_t rm_stream_tell(rm_stream *stream);

/* Describes the file as it was opened, with the size that rm_stream_size gives.
 * Fails: only in the usual ways.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_stat(rm_stream *stream, rm_file_stat *out);

/* Moves to an offset from the start.
 * Fails: RM_ERR_ARGUMENT beyond the file's size, or for a stream that appends.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_seek(rm_stream *stream, uint64_t offset);

/* Closes and frees a stream. One that writes is committed as by rm_write_file. NULL is ignored. rm_destroy closes the
 * streams that are left, but discards those that would replace a file.
 * Fails: only for a stream that writes, like rm_write_file or with its first failed write. A file that was to be
 * replaced then has its old contents. The stream is freed all the same.
 * Thread: any, but one at a time for each stream. */
RM_API rm_result rm_stream_close(rm_stream *stream);

/* Closes and frees a stream without committing it. A file that was to be replaced keeps its old contents, and one that
 * was appended to keeps at least what was flushed. It leaves the last error alone. NULL is ignored.
 * Fails: never.
 * Thread: any, but one at a time for each stream. */
RM_API void rm_stream_discard(rm_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
