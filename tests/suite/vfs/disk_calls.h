/* Counts of the library's calls to the file system, for a test that is linked with disk_calls.c. */
#ifndef TESTS_VFS_DISK_CALLS_H
#define TESTS_VFS_DISK_CALLS_H

#include "support.h"

typedef struct disk_calls {
    size_t statuses, listings, resolutions;
} disk_calls;

/* Returns this thread's counts, and sets them back to 0. */
disk_calls take_disk_calls(void);
/* Makes `count` files named by a format with one %d, quickly, in folders that exist. They share their contents, and are
 * dated long ago, as is the scratch folder's root. */
void make_old_files(scratch_folder *folder, const char *format, int count);
/* Dates a file or a folder long ago, so that its stamp can be trusted at once. */
void make_old(const char *path);

#endif
