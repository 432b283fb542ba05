/* A list of names that can be sorted and searched, ignoring letter case and Unicode composition. */
#include "vfs/names.h"

#include "base/compose.h"
#include "base/text.h"

#include <string.h>

#define SMALLEST_CHUNK ((size_t)256)
#define LARGEST_CHUNK ((size_t)64 * 1024)

typedef struct rmi_names_chunk {
    struct rmi_names_chunk *next;
    size_t used, capacity;
    char chars[];
} names_chunk;

static const char *store(const rm_allocator *allocator, rmi_names *names, const char *name)
{
    size_t size = strlen(name) + 1;
    names_chunk *chunk = names->chunks;
    if (!chunk || chunk->capacity - chunk->used < size) {
        size_t capacity = chunk ? chunk->capacity * 2 : SMALLEST_CHUNK;
        capacity = capacity > LARGEST_CHUNK ? LARGEST_CHUNK : capacity;
        capacity = capacity < size ? size : capacity;
        chunk = rmi_alloc(allocator, sizeof *chunk + capacity);
        if (!chunk)
            return NULL;
        chunk->next = names->chunks;
        chunk->used = 0;
        chunk->capacity = capacity;
        names->chunks = chunk;
    }
    char *copy = memcpy(chunk->chars + chunk->used, name, size);
    chunk->used += size;
    return copy;
}

bool rmi_names_add(const rm_allocator *allocator, rmi_names *names, const char *spelling, uint64_t size, uint32_t tag)
{
    char buffer[RM_MAX_NAME + 1];
    const char *composed = rmi_composed(spelling, buffer);
    rmi_named entry = {.spelling = store(allocator, names, spelling), .size = size, .tag = tag};
    entry.name = composed == spelling ? entry.spelling : store(allocator, names, composed);
    return entry.spelling && entry.name && RMI_PUSH(allocator, &names->list, entry);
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
    while (names->chunks) {
        names_chunk *chunk = names->chunks;
        names->chunks = chunk->next;
        rmi_free(allocator, chunk, sizeof *chunk + chunk->capacity);
    }
    RMI_ARRAY_FREE(allocator, &names->list);
}

rm_result rmi_fail_ambiguous(const char *one, const char *other)
{
    if (strcmp(one, other) == 0)
        return rm_fail(RM_ERR_AMBIGUOUS, "two files are called \"%s\"; remove one", one);
    bool in_order = strcmp(one, other) < 0;
    const char *difference =
        rmi_compare_folded(one, other) == 0 ? "letter case" : "how their accents are encoded (composed or decomposed)";
    return rm_fail(RM_ERR_AMBIGUOUS, "\"%s\" and \"%s\" differ only in %s; rename or remove one",
                   in_order ? one : other, in_order ? other : one, difference);
}
