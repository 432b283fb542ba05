/* Growing an array of any type. */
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
