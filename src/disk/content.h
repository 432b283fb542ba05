/* The bytes of a file, wherever they come from, read in blocks: to hash, compare or copy them. */
#ifndef RMI_DISK_CONTENT_H
#define RMI_DISK_CONTENT_H

#include "base/os/file.h"

typedef struct rmi_content {
    uint64_t size;
    /* Reads exactly size bytes. Each pass goes from the start to the end. A failure ends the pass, so it can cancel. */
    rm_result (*read)(uint64_t offset, void *buffer, size_t size, void *user);
    void *user;
} rmi_content;

/* Both borrow what the pointer points to. */
rmi_content rmi_content_of_bytes(const rm_bytes *bytes);
rmi_content rmi_content_of_file(const rmi_file *file, uint64_t size);

/* The hash is the low half of XXH3-128. It tells that a file has changed but is no proof against forgery. */
rm_result rmi_content_hash(rmi_content content, uint64_t *hash);
/* If they are equal, it stores their hash too. */
rm_result rmi_content_compare(rmi_content a, rmi_content b, bool *equal, uint64_t *hash);
/* Writes a new file and flushes it to disk. After a failure the caller removes what is there. */
rm_result rmi_content_copy(rmi_content content, const char *path, uint64_t *hash);

#endif
