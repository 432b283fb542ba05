/* Hints to the system about memory. */
#include "base/posix.h"

#include "base/pages.h"

#if defined(__linux__)
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#define LEAST_PAGES 4 /* below this the call costs more than the faults */

void rmi_prepare_pages(void *block, size_t size)
{
#if defined(__linux__) && defined(MADV_POPULATE_WRITE)
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t skipped = (page - (uintptr_t)block % page) % page;
    /* Before Linux 5.14 it fails, and the pages fault as usual. */
    if (size >= skipped + LEAST_PAGES * page)
        madvise((char *)block + skipped, (size - skipped) / page * page, MADV_POPULATE_WRITE);
#else
    (void)block;
    (void)size;
#endif
}
