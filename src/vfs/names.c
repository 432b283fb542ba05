/* A list of names that can be sorted and searched, ignoring letter case. */
#include "vfs/names.h"

#include "base/text.h"

#include <string.h>

#define SMALLEST_BLOCK ((size_t)256)
#define LARGEST_BLOCK ((size_t)64 * 1024)

typedef struct rmi_names_block {
    struct rmi_names_block *next;
    size_t used, capacity;
    char chars[];
} names_block;

static const char *store(const rm_allocator *allocator, rmi_names *names, const char *name)
{
    size_t size = strlen(name) + 1;
    names_block *block = names->blocks;
    if (!block || block->capacity - block->used < size) {
        size_t capacity = block ? block->capacity * 2 : SMALLEST_BLOCK;
        capacity = capacity > LARGEST_BLOCK ? LARGEST_BLOCK : capacity;
        capacity = capacity < size ? size : capacity;
        block = rmi_alloc(allocator, sizeof *block + capacity);
        if (!block)
            return NULL;
        block->next = names->blocks;
        block->used = 0;
        block->capacity = capacity;
        names->blocks = block;
    }
    char *copy = memcpy(block->chars + block->used, name, size);
    block->used += size;
    return copy;
}

bool rmi_names_add(const rm_allocator *allocator, rmi_names *names, const char *name, uint64_t size, uint32_t tag)
{
    rmi_named entry = {.name = store(allocator, names, name), .size = size, .tag = tag};
    return entry.name && RMI_PUSH(allocator, &names->list, entry);
}

/* spare has room for half of the entries. */
static void merge_sort(rmi_named *entries, size_t count, rmi_named *spare, rmi_names_order *order)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(entries, half, spare, order);
    merge_sort(entries + half, count - half, spare, order);
    if (order(entries[half - 1].name, entries[half].name) <= 0)
        return;

    memcpy(spare, entries, half * sizeof *spare);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        bool take_right = right < count && order(entries[right].name, spare[left].name) < 0;
        entries[out] = take_right ? entries[right++] : spare[left++];
    }
}

/* Not qsort, which is not stable, and which may call malloc. */
bool rmi_names_sort(const rm_allocator *allocator, rmi_names *names, rmi_names_order *order)
{
    if (names->list.count < 2)
        return true;
    size_t spare_size = names->list.count / 2 * sizeof(rmi_named);
    rmi_named *spare = rmi_alloc(allocator, spare_size);
    if (!spare)
        return false;
    merge_sort(names->list.items, names->list.count, spare, order);
    rmi_free(allocator, spare, spare_size);
    return true;
}

size_t rmi_names_search(const rmi_names *names, const char *name, rmi_names_order *order)
{
    size_t low = 0;
    size_t high = names->list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (order(names->list.items[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t rmi_names_matches(const rmi_names *names, const char *name, size_t *first)
{
    size_t end = *first = rmi_names_search(names, name, rmi_compare_folded);
    while (end < names->list.count && rmi_compare_folded(names->list.items[end].name, name) == 0)
        end++;
    return end - *first;
}

void rmi_names_free(const rm_allocator *allocator, rmi_names *names)
{
    while (names->blocks) {
        names_block *block = names->blocks;
        names->blocks = block->next;
        rmi_free(allocator, block, sizeof *block + block->capacity);
    }
    RMI_ARRAY_FREE(allocator, &names->list);
}

rm_result rmi_fail_case_twins(const char *one, const char *other)
{
    if (strcmp(one, other) == 0)
        return rm_fail(RM_ERR_AMBIGUOUS, "two files are called \"%s\"; remove one", one);
    bool in_order = strcmp(one, other) < 0;
    return rm_fail(RM_ERR_AMBIGUOUS, "\"%s\" and \"%s\" differ only in letter case; rename or remove one",
                   in_order ? one : other, in_order ? other : one);
}
