/* The program's allocator, which libresmgr uses too, and the lists that PhysicsFS returns. */
#include "shim.h"

#include <stdlib.h>
#include <string.h>

static void *default_malloc(PHYSFS_uint64 size)
{
    return size == (size_t)size ? malloc((size_t)size) : NULL;
}

static void *default_realloc(void *block, PHYSFS_uint64 size)
{
    return size == (size_t)size ? realloc(block, (size_t)size) : NULL;
}

static const PHYSFS_Allocator standard = {.Malloc = default_malloc, .Realloc = default_realloc, .Free = free};
static PHYSFS_Allocator allocator = {.Malloc = default_malloc, .Realloc = default_realloc, .Free = free};
static bool in_use;

int PHYSFS_setAllocator(const PHYSFS_Allocator *own)
{
    if (in_use)
        return fail(PHYSFS_ERR_IS_INITIALIZED);
    allocator = own ? *own : standard;
    return 1;
}

const PHYSFS_Allocator *PHYSFS_getAllocator(void)
{
    if (!in_use)
        fail(PHYSFS_ERR_NOT_INITIALIZED);
    return in_use ? &allocator : NULL;
}

bool start_allocator(void)
{
    in_use = !allocator.Init || allocator.Init();
    return in_use;
}

void stop_allocator(void)
{
    if (allocator.Deinit)
        allocator.Deinit();
    in_use = false;
}

/* PhysicsFS's allocator knows no alignment, so take more, and keep the block's real start just before the result. */
static void *alloc_aligned(size_t size, size_t align, void *user)
{
    (void)user;
    char *block = size < SIZE_MAX / 2 ? allocator.Malloc(size + align + sizeof block) : NULL;
    if (!block)
        return NULL;
    char *aligned = block + sizeof block;
    aligned += (align - (uintptr_t)aligned % align) % align;
    memcpy(aligned - sizeof block, &block, sizeof block);
    return aligned;
}

static void free_aligned(void *aligned, size_t size, void *user)
{
    (void)size, (void)user;
    void *block;
    memcpy(&block, (char *)aligned - sizeof block, sizeof block);
    allocator.Free(block);
}

rm_allocator manager_allocator(void)
{
    return allocator.Malloc == default_malloc ? (rm_allocator){0}
                                              : (rm_allocator){.alloc = alloc_aligned, .free = free_aligned};
}

void *allocate(size_t size)
{
    void *block = allocator.Malloc(size);
    if (!block)
        fail(PHYSFS_ERR_OUT_OF_MEMORY);
    return block ? memset(block, 0, size) : NULL;
}

void release(void *block)
{
    if (block)
        allocator.Free(block);
}

char *join(const char *start, const char *end)
{
    char *joined = allocate(strlen(start) + strlen(end) + 1);
    if (joined)
        stpcpy(stpcpy(joined, start), end);
    return joined;
}

/* ---- Lists ---- */

static bool make_room(string_list *list)
{
    if (list->failed || list->count < list->capacity)
        return !list->failed;
    size_t capacity = 2 * list->capacity + 16;
    char **items = list->items ? allocator.Realloc(list->items, capacity * sizeof *items)
                               : allocator.Malloc(capacity * sizeof *items);
    list->failed = !items;
    if (items) {
        list->items = items;
        list->capacity = capacity;
    }
    return !list->failed;
}

void list_add(void *list, const char *string)
{
    string_list *strings = list;
    char *copy = make_room(strings) ? join(string, "") : NULL;
    if (copy)
        strings->items[strings->count++] = copy;
    else
        strings->failed = true;
}

char **list_finish(string_list *list)
{
    if (make_room(list)) {
        list->items[list->count] = NULL;
        return list->items;
    }
    while (list->count > 0)
        release(list->items[--list->count]);
    release(list->items);
    fail(PHYSFS_ERR_OUT_OF_MEMORY);
    return NULL;
}

void PHYSFS_freeList(void *list)
{
    for (char **item = list; item && *item; item++)
        release(*item);
    release(list);
}
