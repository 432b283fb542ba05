/* The default allocator: the C library's, with aligned blocks. */
#if !defined(_WIN32)
#include "base/os/posix/posix.h"
#endif

#include "base/alloc.h"

#include <stdlib.h>

#if defined(_WIN32)
#include <malloc.h>
#endif

static void *system_alloc(size_t size, size_t align, void *user)
{
    (void)user;
#if defined(_WIN32)
    return _aligned_malloc(size, align);
#else
    /* Some mallocs align a block no further than its size, and none can be relied on beyond two pointers. */
    if (align <= 2 * sizeof(void *) && align <= size)
        return malloc(size);
    void *block = NULL;
    return posix_memalign(&block, align < sizeof(void *) ? sizeof(void *) : align, size) == 0 ? block : NULL;
#endif
}

static void system_free(void *block, size_t size, void *user)
{
    (void)size;
    (void)user;
#if defined(_WIN32)
    _aligned_free(block);
#else
    free(block);
#endif
}

rm_allocator rmi_allocator_or_default(const rm_allocator *allocator)
{
    if (allocator && allocator->alloc)
        return *allocator;
    return (rm_allocator){.alloc = system_alloc, .free = system_free};
}

void rmi_merge_freed_blocks(const rm_allocator *allocator)
{
    if (allocator->alloc != system_alloc)
        return;
    const size_t large = 4096;
    void *volatile block = allocator->alloc(large, RMI_ALIGN, NULL);
    if (block)
        allocator->free(block, large, NULL);
}
