/* Asking the system to read files into its cache, without waiting for them. */
#if defined(_WIN32)
#include "base/os/win32/win32.h"
#else
#include "base/os/posix/file_posix.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#include "base/os/read_ahead.h"

#if defined(__linux__) || defined(__APPLE__)

/* Linux cuts a hint short at the device's largest request, without saying so, and that may be as little as 128 KiB. So
 * each block is asked for again from every multiple of that. Pages that are on their way already cost next to nothing,
 * and a device that takes large requests still gets them. */
#define HINT_BLOCK ((uint64_t)1 << 20)
#define SURE_HINT ((uint64_t)128 << 10)

static uint64_t rest_of_hint_block(uint64_t done, uint64_t size)
{
    uint64_t rest = HINT_BLOCK - done % HINT_BLOCK;
    return rest < size - done ? rest : size - done;
}

bool rmi_can_read_files_ahead(void)
{
    return true;
}

void rmi_file_read_ahead(rmi_file file, uint64_t offset, uint64_t size)
{
    for (uint64_t done = 0; done < size; done += SURE_HINT) {
        off_t start = (off_t)(offset + done), length = (off_t)rest_of_hint_block(done, size);
#if defined(__APPLE__)
        (void)fcntl((int)file.native, F_RDADVISE, &(struct radvisory){.ra_offset = start, .ra_count = (int)length});
#else
        (void)posix_fadvise((int)file.native, start, length, POSIX_FADV_WILLNEED);
#endif
    }
}

void rmi_mapping_read_ahead(const void *start, size_t size)
{
    size_t lead = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    char *page = (char *)start - lead;
    for (size_t done = 0; done < lead + size; done += SURE_HINT)
        (void)madvise(page + done, (size_t)rest_of_hint_block(done, lead + size), MADV_WILLNEED);
}

#else

bool rmi_can_read_files_ahead(void)
{
    return false;
}

void rmi_file_read_ahead(rmi_file file, uint64_t offset, uint64_t size)
{
    (void)file, (void)offset, (void)size;
}

void rmi_mapping_read_ahead(const void *start, size_t size)
{
#if defined(_WIN32)
    WIN32_MEMORY_RANGE_ENTRY range = {(void *)start, size};
    (void)PrefetchVirtualMemory(GetCurrentProcess(), 1, &range, 0);
#else
    (void)start, (void)size;
#endif
}

#endif

void rmi_file_expect_forward_reads(rmi_file file)
{
#if defined(__linux__)
    (void)posix_fadvise((int)file.native, 0, 0, POSIX_FADV_SEQUENTIAL);
#else
    (void)file;
#endif
}

/* mincore would not do: it calls every page resident if the user may not write to the file, as with installed games. */
uint64_t rmi_disk_mark(void)
{
#if defined(__linux__)
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) == 0)
        return (uint64_t)usage.ru_inblock;
#endif
    return UINT64_MAX;
}

bool rmi_disk_was_read_since(uint64_t mark)
{
    return mark == UINT64_MAX || rmi_disk_mark() != mark;
}
