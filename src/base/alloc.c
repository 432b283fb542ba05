/* Memory from an rm_allocator. The default one is in os/system_allocator.c. */
#include "base/alloc.h"

#include <string.h>

void *rmi_alloc_aligned(const rm_allocator *allocator, size_t size, size_t align)
{
    void *block = NULL;
    if (size <= PTRDIFF_MAX)
        block = allocator->alloc(rmi_at_least_one(size), align < RMI_ALIGN ? RMI_ALIGN : align, allocator->user);
    if (!block)
        rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu bytes", size);
    return block;
}

void *rmi_alloc(const rm_allocator *allocator, size_t size)
{
    return rmi_alloc_aligned(allocator, size, RMI_ALIGN);
}

void *rmi_alloc_zeroed(const rm_allocator *allocator, size_t count, size_t size)
{
    if (size != 0 && count > SIZE_MAX / size) {
        rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu items of %zu bytes", count, size);
        return NULL;
    }
    void *block = rmi_alloc(allocator, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

/* A library's block has its size in front of it. */
static size_t *size_of_block(void *block)
{
    return (size_t *)(void *)((char *)block - RMI_ALIGN);
}

void *rmi_library_alloc(void *allocator, size_t size)
{
    char *start = rmi_alloc(allocator, size <= SIZE_MAX - RMI_ALIGN ? size + RMI_ALIGN : SIZE_MAX);
    if (!start)
        return NULL;
    *size_of_block(start + RMI_ALIGN) = size;
    return start + RMI_ALIGN;
}

void *rmi_library_resize(void *allocator, void *block, size_t size)
{
    void *resized = rmi_library_alloc(allocator, size);
    if (resized && block) {
        memcpy(resized, block, *size_of_block(block) < size ? *size_of_block(block) : size);
        rmi_library_free(allocator, block);
    }
    return resized;
}

void rmi_library_free(void *allocator, void *block)
{
    if (block)
        rmi_free(allocator, size_of_block(block), *size_of_block(block) + RMI_ALIGN);
}

char *rmi_copy_string(const rm_allocator *allocator, const char *string)
{
    size_t size = strlen(string) + 1;
    char *copy = rmi_alloc(allocator, size);
    return copy ? memcpy(copy, string, size) : NULL;
}

void rmi_free_string(const rm_allocator *allocator, char *string)
{
    if (string)
        rmi_free(allocator, string, strlen(string) + 1);
}
