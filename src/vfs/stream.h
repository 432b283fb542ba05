/* The inside of a stream, which either reads or writes. */
#ifndef RMI_VFS_STREAM_H
#define RMI_VFS_STREAM_H

#include "vfs/table.h"

#include <resmgr/stream.h>

/* It divides a pack's chunks, so reading ahead never touches a chunk that was not asked for. */
#define RMI_STREAM_BUFFER ((size_t)16 << 10)

typedef enum rmi_stream_kind { RMI_READS, RMI_REPLACES, RMI_APPENDS } rmi_stream_kind;

struct rm_stream {
    /* The bytes of the buffer that a read can take at once; a stream that writes has none. The position is that of
     * `next`, which is worked out from `end`, so that such a read changes only one field. */
    const unsigned char *next, *end;
    uint64_t end_position;

    unsigned char *buffer;  /* NULL until a small read or write needs it */
    size_t buffer_size;     /* its capacity */
    uint64_t buffer_offset; /* where its bytes belong in the file */
    size_t buffered;        /* how many it has: read ahead, or not yet written */

    rmi_stream_kind kind;
    rmi_vfs *vfs;
    rmi_mount *mount; /* holds a reference, so that the stream stays usable after an unmount */
    void *file;
    rm_file_info info;
    rm_result failure;     /* of the first write that failed */
    char *failure_message; /* NULL if there was no memory for it */
    bool unannounced;      /* it has appended since readers were last told */

    rmi_link link;                 /* in the table's streams, the newest last; guarded by its lock */
    struct rmi_followed *followed; /* NULL unless a change to its file is to send an event */
    char name[];
};

static inline size_t rmi_stream_available(const rm_stream *stream)
{
    return (size_t)((uintptr_t)stream->end - (uintptr_t)stream->next); /* both may be NULL */
}

static inline uint64_t rmi_stream_position(const rm_stream *stream)
{
    return stream->end_position - rmi_stream_available(stream);
}

/* Returns a stream that reads, with no file yet; NULL without memory. */
rm_stream *rmi_stream_create(rmi_vfs *vfs, rmi_mount *mount, const char *name);
/* Frees a stream whose file has been closed. It may destroy the source. */
void rmi_stream_free(rm_stream *stream);
/* Gives the stream its buffer if it has none. False without memory, and the stream then goes on unbuffered. */
bool rmi_stream_has_buffer(rm_stream *stream, size_t size);
/* RM_ERR_ARGUMENT for NULL. */
rm_result rmi_check_stream(const rm_stream *stream);

#endif
