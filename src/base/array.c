/* Growing an array of any type, and one of strings. */
#include "base/array.h"

#include <string.h>

#define FIRST_CAPACITY 4

bool rmi_array_grow(const rm_allocator *allocator, void *items_address, size_t *capacity, size_t needed,
                    size_t item_size)
{
    if (needed <= *capacity)
        return true;
    if (needed > SIZE_MAX / 2 / item_size) {
        rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu items of %zu bytes", needed, item_size);
        return false;
    }
    size_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    if (grown < needed)
        grown = needed;
    void *items = rmi_alloc(allocator, grown * item_size);
    if (!items)
        return false;

    /* The field's real type is unknown here, so it is copied as bytes rather than aliased. */
    void *old = NULL;
    memcpy((void *)&old, items_address, sizeof old);
    if (old)
        memcpy(items, old, *capacity * item_size);
    rmi_free(allocator, old, *capacity * item_size);
    memcpy(items_address, (const void *)&items, sizeof items);
    *capacity = grown;
    return true;
}

const char *rmi_strings_add(const rm_allocator *allocator, rmi_strings *strings, const char *string)
{
    char *copy = RMI_RESERVE(allocator, strings, strings->count + 1) ? rmi_copy_string(allocator, string) : NULL;
    if (copy)
        strings->items[strings->count++] = copy;
    return copy;
}

void rmi_strings_free(const rm_allocator *allocator, rmi_strings *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        rmi_free_string(allocator, strings->items[i]);
    RMI_ARRAY_FREE(allocator, strings);
}
