/* A free-list allocator with size classes. Allocating pops a block, and freeing pushes it. Only a trim needs to
 * know which chunk a block belongs to. */
#include "base/alloc.h"
#include "base/os/inlining.h"
#include "memory/chain.h"
#include "memory/ledger.h"

#define LARGEST_BLOCK 4096
#define CLASS_COUNT 28 /* 16 to 128 in steps of 16, then four to each doubling */
#define SMALL_CHUNK ((size_t)16 << 10)
#define LARGE_CHUNK ((size_t)64 << 10)
#define LARGEST_IN_SMALL_CHUNK 512
#define CHUNK_ALIGN 64

/* A chunk has its link in its last bytes, so that its first block is as well aligned as the chunk. */
typedef struct size_class {
    rmi_chain_link *free, *chunks;
    size_t free_count;
    size_t block_size;
} size_class;

struct rm_free_list {
    rmi_ledger ledger;
    size_t reserved_bytes;
    size_class classes[CLASS_COUNT];
    uint8_t class_by_size[LARGEST_BLOCK / RMI_ALIGN + 1]; /* in units of RMI_ALIGN, rounded up */
    rm_allocator parent;
};

static size_class *class_for(rm_free_list *list, size_t size)
{
    return &list->classes[list->class_by_size[(size + RMI_ALIGN - 1) / RMI_ALIGN]];
}

static size_t chunk_size_of(const size_class *sized)
{
    return sized->block_size <= LARGEST_IN_SMALL_CHUNK ? SMALL_CHUNK : LARGE_CHUNK;
}

static size_t blocks_in_chunk(const size_class *sized)
{
    return (chunk_size_of(sized) - sizeof(rmi_chain_link)) / sized->block_size;
}

static char *start_of_chunk(const size_class *sized, rmi_chain_link *chunk)
{
    return (char *)(chunk + 1) - chunk_size_of(sized);
}

/* ---- Giving memory back ---- */

static void release_chunk(rm_free_list *list, const size_class *sized, rmi_chain_link *chunk)
{
    rmi_unpoison(start_of_chunk(sized, chunk), chunk_size_of(sized));
    rmi_free(&list->parent, start_of_chunk(sized, chunk), chunk_size_of(sized));
}

/* Moves the blocks below an address from a sorted list to a chain. */
static void move_blocks_below(const void *end, rmi_chain_link **blocks, rmi_chain *chain)
{
    for (; *blocks && (uintptr_t)*blocks < (uintptr_t)end; *blocks = rmi_link_next(*blocks))
        rmi_chain_append(chain, *blocks);
}

/* The lists are detached first, so that the lock is not held while they are sorted. A block whose chunk another
 * thread's trim has detached meanwhile is simply kept. */
static size_t trim_class(rm_free_list *list, size_class *sized)
{
    rmi_ledger_lock(&list->ledger);
    size_class taken = *sized;
    bool worthwhile = taken.free_count >= blocks_in_chunk(sized);
    if (worthwhile) {
        sized->free = sized->chunks = NULL;
        sized->free_count = 0;
    }
    rmi_ledger_unlock(&list->ledger);
    if (!worthwhile)
        return 0;

    size_t released = 0;
    rmi_chain kept_blocks = {0}, kept_chunks = {0};
    rmi_chain_link *blocks = rmi_chain_sort(taken.free);
    for (rmi_chain_link *chunk = rmi_chain_sort(taken.chunks), *next; chunk; chunk = next) {
        next = rmi_link_next(chunk);
        move_blocks_below(start_of_chunk(sized, chunk), &blocks, &kept_blocks);
        rmi_chain before = kept_blocks;
        move_blocks_below(chunk, &blocks, &kept_blocks);
        if (kept_blocks.count - before.count == blocks_in_chunk(sized)) {
            kept_blocks = before;
            release_chunk(list, sized, chunk);
            released += chunk_size_of(sized);
        } else {
            rmi_chain_append(&kept_chunks, chunk);
        }
    }
    for (; blocks; blocks = rmi_link_next(blocks))
        rmi_chain_append(&kept_blocks, blocks);

    rmi_ledger_lock(&list->ledger);
    sized->free = rmi_chain_join(kept_blocks, sized->free);
    sized->chunks = rmi_chain_join(kept_chunks, sized->chunks);
    sized->free_count += kept_blocks.count;
    list->reserved_bytes -= released;
    rmi_ledger_unlock(&list->ledger);
    return released;
}

size_t rm_free_list_trim(rm_free_list *list)
{
    size_t released = 0;
    for (size_t i = 0; list && i < CLASS_COUNT; i++)
        released += trim_class(list, &list->classes[i]);
    return released;
}

/* ---- Allocating ---- */

static void *ask_parent(rm_free_list *list, size_t size, size_t align)
{
    const rm_allocator *parent = &list->parent;
    void *block = size <= PTRDIFF_MAX ? parent->alloc(size, align, parent->user) : NULL;
    if (!block && size <= PTRDIFF_MAX && rm_free_list_trim(list))
        block = parent->alloc(size, align, parent->user);
    if (!block) {
        rmi_ledger_lock(&list->ledger);
        list->ledger.failures++;
        rmi_ledger_unlock(&list->ledger);
    }
    return block;
}

static void *alloc_large(rm_free_list *list, size_t size, size_t align)
{
    void *block = ask_parent(list, size, align < RMI_ALIGN ? RMI_ALIGN : align);
    if (block) {
        rmi_ledger_lock(&list->ledger);
        rmi_ledger_add(&list->ledger, size);
        list->reserved_bytes += size;
        rmi_ledger_unlock(&list->ledger);
    }
    return block;
}

/* Returns the first block of a new chunk, and puts the others on the free list. */
static void *alloc_from_new_chunk(rm_free_list *list, size_class *sized, size_t size, size_t align)
{
    size_t chunk_size = chunk_size_of(sized);
    char *start = ask_parent(list, chunk_size, align < CHUNK_ALIGN ? CHUNK_ALIGN : align);
    if (!start)
        return NULL;
    rmi_chain_link *chunk = (rmi_chain_link *)(void *)(start + chunk_size) - 1;
    rmi_chain others = {0};
    for (size_t i = 1, count = blocks_in_chunk(sized); i < count; i++)
        rmi_chain_append(&others, (rmi_chain_link *)(void *)(start + i * sized->block_size));
    rmi_poison(start, chunk_size - sizeof *chunk);
    rmi_unpoison(start, size);

    rmi_ledger_lock(&list->ledger);
    rmi_link_set_next(chunk, sized->chunks);
    sized->chunks = chunk;
    sized->free = rmi_chain_join(others, sized->free);
    sized->free_count += others.count;
    list->reserved_bytes += chunk_size;
    rmi_ledger_add(&list->ledger, size);
    rmi_ledger_unlock(&list->ledger);
    return start;
}

/* Called with the lock held, and releases it. The block has already been taken off its list. */
static inline void *hand_out(rm_free_list *list, size_class *sized, rmi_chain_link *block, size_t size)
{
    sized->free_count--;
    rmi_ledger_add(&list->ledger, size);
    rmi_ledger_unlock(&list->ledger);
    rmi_unpoison(block, size);
    return block;
}

/* The free function is told only the size, so even an over-aligned block must come from the class of its size. Any
 * block of that class is aligned well enough if the size is a multiple of the alignment, and that is at most 64. */
RMI_OUT_OF_LINE static void *alloc_slowly(size_t size, size_t align, rm_free_list *list)
{
    if (size > LARGEST_BLOCK)
        return alloc_large(list, size, align);
    size_class *sized = class_for(list, size);

    rmi_ledger_lock(&list->ledger);
    rmi_chain_link *previous = NULL;
    rmi_chain_link *block = sized->free;
    while (align > RMI_ALIGN && ((uintptr_t)block & (align - 1))) {
        previous = block;
        block = rmi_link_next(block);
    }
    if (!block) {
        rmi_ledger_unlock(&list->ledger);
        return alloc_from_new_chunk(list, sized, size, align);
    }
    if (previous)
        rmi_link_set_next(previous, rmi_link_next(block));
    else
        sized->free = rmi_link_next(block);
    return hand_out(list, sized, block, size);
}

static void *free_list_alloc(size_t size, size_t align, void *user)
{
    rm_free_list *list = user;
    if (size <= LARGEST_BLOCK && align <= RMI_ALIGN && rmi_ledger_try_lock(&list->ledger)) {
        size_class *sized = class_for(list, size);
        rmi_chain_link *block = sized->free;
        if (block) {
            sized->free = rmi_link_next(block);
            return hand_out(list, sized, block, size);
        }
        rmi_ledger_unlock(&list->ledger);
    }
    return alloc_slowly(size, align, list);
}

/* ---- Freeing ---- */

/* Called with the lock held, and releases it. */
static inline void take_back(rm_free_list *list, void *block, size_t size)
{
    size_class *sized = class_for(list, size);
    rmi_poison(block, sized->block_size);
    rmi_link_set_next(block, sized->free);
    sized->free = block;
    sized->free_count++;
    rmi_ledger_remove(&list->ledger, size);
    rmi_ledger_unlock(&list->ledger);
}

RMI_OUT_OF_LINE static void free_slowly(void *block, size_t size, rm_free_list *list)
{
    rmi_ledger_lock(&list->ledger);
    if (size <= LARGEST_BLOCK) {
        take_back(list, block, size);
        return;
    }
    rmi_ledger_remove(&list->ledger, size);
    list->reserved_bytes -= size;
    rmi_ledger_unlock(&list->ledger);
    rmi_free(&list->parent, block, size);
}

static void free_list_free(void *block, size_t size, void *user)
{
    rm_free_list *list = user;
    if (!block)
        return;
    if (size <= LARGEST_BLOCK && rmi_ledger_try_lock(&list->ledger))
        take_back(list, block, size);
    else
        free_slowly(block, size, list);
}

/* ---- The list itself ---- */

rm_free_list *rm_free_list_create(const rm_allocator *parent)
{
    rm_allocator allocator = rmi_allocator_or_default(parent);
    rm_free_list *list = RMI_NEW(&allocator, rm_free_list);
    if (!list)
        return NULL;
    list->parent = allocator;
    size_t block_size = 0, step = RMI_ALIGN, units = 0;
    for (uint8_t i = 0; i < CLASS_COUNT; i++) {
        if (block_size == 8 * step)
            step *= 2;
        block_size += step;
        list->classes[i].block_size = block_size;
        while (units * RMI_ALIGN <= block_size)
            list->class_by_size[units++] = i;
    }
    return list;
}

size_t rm_free_list_destroy(rm_free_list *list)
{
    if (!list)
        return 0;
    for (const size_class *sized = list->classes; sized < list->classes + CLASS_COUNT; sized++) {
        for (rmi_chain_link *chunk = sized->chunks, *next; chunk; chunk = next) {
            next = rmi_link_next(chunk);
            release_chunk(list, sized, chunk);
        }
    }
    size_t blocks = rmi_ledger_stats(&list->ledger).blocks;
    rm_allocator parent = list->parent;
    RMI_DELETE(&parent, list);
    return blocks;
}

rm_allocator rm_free_list_allocator(rm_free_list *list)
{
    if (list)
        return (rm_allocator){free_list_alloc, free_list_free, list};
    rm_fail(RM_ERR_ARGUMENT, "the free list is NULL");
    return (rm_allocator){0};
}

rm_allocator_stats rm_free_list_stats(rm_free_list *list)
{
    if (!list) {
        rm_fail(RM_ERR_ARGUMENT, "the free list is NULL");
        return (rm_allocator_stats){0};
    }
    rmi_ledger_lock(&list->ledger);
    rm_allocator_stats stats = rmi_ledger_stats(&list->ledger);
    stats.reserved_bytes = list->reserved_bytes;
    for (const size_class *sized = list->classes; sized < list->classes + CLASS_COUNT; sized++) {
        stats.free_bytes += sized->free_count * sized->block_size;
        if (sized->free_count)
            stats.largest_free = sized->block_size;
    }
    rmi_ledger_unlock(&list->ledger);
    return stats;
}
