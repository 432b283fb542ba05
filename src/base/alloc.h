/* Memory from an rm_allocator. Each function that fails has set RM_ERR_NO_MEMORY as the last error. */
#ifndef RMI_BASE_ALLOC_H
#define RMI_BASE_ALLOC_H

#include <resmgr/basics.h>

#define RMI_ALIGN 16 /* of every block, unless more is asked for */

/* The given allocator, or the C library's if it is NULL or zeroed. The functions below need the result of this. */
rm_allocator rmi_allocator_or_default(const rm_allocator *allocator);

void *rmi_alloc(const rm_allocator *allocator, size_t size);
void *rmi_alloc_aligned(const rm_allocator *allocator, size_t size, size_t align);
/* count * size zeroed bytes, checked for overflow. */
void *rmi_alloc_zeroed(const rm_allocator *allocator, size_t count, size_t size);

/* An allocator is never asked for nothing, since its NULL would then be ambiguous. */
static inline size_t rmi_at_least_one(size_t size)
{
    return size ? size : 1;
}

/* NULL is ignored. */
static inline void rmi_free(const rm_allocator *allocator, void *block, size_t size)
{
    if (block && allocator->free) /* an arena may have none */
        allocator->free(block, rmi_at_least_one(size), allocator->user);
}

/* Call this now and then while freeing many small blocks. glibc keeps those in its fastbins, and merges them all at the
 * next large allocation, which takes 20 ms after a million. This has it merge the few so far. It leaves a host's
 * allocator alone. */
void rmi_merge_freed_blocks(const rm_allocator *allocator);

/* malloc, realloc and free over an rm_allocator, for libraries that don't say how large a freed block is. */
void *rmi_library_alloc(void *allocator, size_t size);
void *rmi_library_resize(void *allocator, void *block, size_t size);
void rmi_library_free(void *allocator, void *block);

char *rmi_copy_string(const rm_allocator *allocator, const char *string);
void rmi_free_string(const rm_allocator *allocator, char *string);

#define RMI_NEW(allocator, type) ((type *)rmi_alloc_zeroed(allocator, 1, sizeof(type)))
#define RMI_DELETE(allocator, pointer) rmi_free(allocator, pointer, sizeof *(pointer))

#endif
