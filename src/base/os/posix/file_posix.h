/* The first include of the two halves of file.h on POSIX systems, and what they share. */
#ifndef RMI_BASE_FILE_POSIX_H
#define RMI_BASE_FILE_POSIX_H

#include "base/os/posix/posix.h"

#include "base/os/file_shared.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#define RMI_LARGEST_TRANSFER ((size_t)1 << 30) /* macOS refuses more than INT_MAX in one call */

/* Reports errno. path may be NULL. */
rm_result rmi_fail_to(const char *verb, const char *path);
/* open, for as long as signals interrupt it. */
int rmi_open_retrying(const char *path, int flags);
/* Whether the system can address that range of a file. Sets errno if not. */
bool rmi_is_in_reach(uint64_t offset, size_t size);
rm_result rmi_require_regular_stat(const char *verb, const char *path, const struct stat *native);

/* Unsigned, so that an absurd date wraps instead of overflowing. */
static inline uint64_t rmi_nanoseconds_of(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

#endif
