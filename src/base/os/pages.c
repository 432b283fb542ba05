/* Hints to the system about memory. */
#include "base/os/posix/posix.h"

#include "base/os/pages.h"

#if defined(__linux__)
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE /* games are often built against a C library that is older than the kernel */
#define MADV_POPULATE_WRITE 23
#endif
#endif

#define LEAST_PAGES 4 /* below this the call costs more than the faults */

void rmi_prepare_pages(void *block, size_t size)
{
#if defined(__linux__)
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t skipped = (page - (uintptr_t)block % page) % page;
    if (size < skipped + LEAST_PAGES * page)
        return;
    char *start = (char *)block + skipped;
    size_t length = (size - skipped) / page * page;
    /* If the last page is resident, the block was most likely used before, and the call would be wasted. */
    unsigned char last = 0;
    if (mincore(start + length - page, page, &last) != 0 || !(last & 1))
        madvise(start, length, MADV_POPULATE_WRITE); /* before Linux 5.14 it fails, and the pages fault as usual */
#else
    (void)block;
    (void)size;
#endif
}
