/* A growable array of any type. Zeroed, it is empty. */
#ifndef RMI_BASE_ARRAY_H
#define RMI_BASE_ARRAY_H

#include "base/alloc.h"

#define RMI_ARRAY(type)                                                                                                \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* Makes room for `needed` items in all, at least doubling. items_address points at the array's `items` field. */
bool rmi_array_grow(const rm_allocator *allocator, void *items_address, size_t *capacity, size_t needed,
                    size_t item_size);

/* These evaluate `array` more than once. Without memory, the first two set the last error and give false. */
#define RMI_RESERVE(allocator, array, needed)                                                                          \
    ((needed) <= (array)->capacity ||                                                                                  \
     rmi_array_grow(allocator, &(array)->items, &(array)->capacity, needed, sizeof *(array)->items))
#define RMI_PUSH(allocator, array, item)                                                                               \
    (RMI_RESERVE(allocator, array, (array)->count + 1) ? ((array)->items[(array)->count++] = (item), true) : false)
#define RMI_ARRAY_FREE(allocator, array)                                                                               \
    (rmi_free(allocator, (void *)(array)->items, (array)->capacity * sizeof *(array)->items), (array)->items = NULL,   \
     (array)->count = (array)->capacity = 0)

/* A list that owns its strings. */
typedef RMI_ARRAY(char *) rmi_strings;

/* Appends a copy, and returns that. NULL, with the last error set, without memory. */
const char *rmi_strings_add(const rm_allocator *allocator, rmi_strings *strings, const char *string);
void rmi_strings_free(const rm_allocator *allocator, rmi_strings *strings);

#endif
