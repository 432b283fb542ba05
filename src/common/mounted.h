/* Reading a mounted file outside any load. */
#ifndef RMI_COMMON_MOUNTED_H
#define RMI_COMMON_MOUNTED_H

#include "base/sha256.h"

#include <resmgr/stream.h>

/* A whole mounted file, for the caller to free with *size + 1. More than limit bytes is RM_ERR_LIMIT. */
rm_result rmi_read_mounted(rm_manager *rm, const char *name, uint64_t limit, char **data, size_t *size);
/* Hashes the rest of a stream, and writes it to copy too unless that is NULL. */
rm_result rmi_hash_stream(rm_stream *stream, rmi_output *copy, char sha256[RMI_SHA256_HEX]);
/* rmi_blame_content for a file that is open as a stream. It moves the stream's position. */
rm_result rmi_blame_stream_content(rm_result failure, const char *name, rm_stream *stream);

#endif
