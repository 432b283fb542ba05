/* SHA-256, from Mbed TLS. Only optional modules call it, so the core links without that library. */
#ifndef RMI_BASE_SHA256_H
#define RMI_BASE_SHA256_H

#include "base/os/file.h"

#include <string.h>

#define RMI_SHA256_HEX 65 /* 64 lower-case hex digits and a NUL */

/* A hash in progress. It owns nothing, so it may be copied or dropped at any point. */
typedef struct rmi_sha256 {
    uint64_t state[32];
} rmi_sha256;

/* Fails, with RM_ERR_UNSUPPORTED, only in a build without Mbed TLS, or if Mbed TLS 4 cannot start. */
rm_result rmi_sha256_start(rmi_sha256 *hash);
void rmi_sha256_add(rmi_sha256 *hash, const void *data, size_t size);
void rmi_sha256_finish(rmi_sha256 *hash, char hex[RMI_SHA256_HEX]);

/* Start, add and finish, for data that is all in memory. */
static inline rm_result rmi_sha256_of(const void *data, size_t size, char hex[RMI_SHA256_HEX])
{
    rmi_sha256 hash;
    rm_result result = rmi_sha256_start(&hash);
    if (result == RM_OK) {
        rmi_sha256_add(&hash, data, size);
        rmi_sha256_finish(&hash, hex);
    }
    return result;
}

/* Adds the first size bytes of an open file. Fails like rmi_file_read. */
static inline rm_result rmi_sha256_add_file(rmi_sha256 *hash, rmi_file file, uint64_t size)
{
    unsigned char buffer[16384];
    for (uint64_t at = 0; at < size; at += sizeof buffer) {
        size_t count = size - at < sizeof buffer ? (size_t)(size - at) : sizeof buffer;
        rm_result result = rmi_file_read(file, at, buffer, count);
        if (result != RM_OK)
            return result;
        rmi_sha256_add(hash, buffer, count);
    }
    return RM_OK;
}

/* RM_ERR_CORRUPT, with no message, unless the first size bytes of a file have that hash. Or fails like rmi_file_read.
 */
static inline rm_result rmi_file_check_sha256(rmi_file file, uint64_t size, const char *expected)
{
    rmi_sha256 hash;
    if (rmi_sha256_start(&hash) != RM_OK || rmi_sha256_add_file(&hash, file, size) != RM_OK)
        return rm_last_result();
    char hex[RMI_SHA256_HEX];
    rmi_sha256_finish(&hash, hex);
    return strcmp(hex, expected) == 0 ? RM_OK : RM_ERR_CORRUPT;
}

#endif
