/* The buddy allocator. A block of order n has 2^n bytes, and starts at a multiple of that from the base; its buddy is
 * the other half of the block of order n + 1. A size that is no power of two starts as several blocks with no buddy. */
#include "base/alloc.h"
#include "memory/ledger.h"
#include "memory/poison.h"

#include <limits.h>

#define ORDER_COUNT (sizeof(size_t) * CHAR_BIT)
#define DEFAULT_MIN_BLOCK 32
#define BORROWED_ALIGN 64
#define OWNED_ALIGN 4096

/* The header that is written into a free block. The lists are linked by hand, since their links are poisoned. */
typedef struct free_block {
    struct free_block *next, *previous;
} free_block;

struct rm_buddy {
    rmi_ledger ledger;
    size_t free_bytes;
    free_block *free[ORDER_COUNT];
    uint8_t *listed; /* a bit for each block of each order: whether it is in `free` */

    /* These never change. */
    size_t first_bit[ORDER_COUNT];
    size_t listed_size;
    unsigned least_order, top_order;
    char *base;
    size_t size;
    bool owns_base;
    rm_allocator parent;
};

static size_t size_of_order(unsigned order)
{
    return (size_t)1 << order;
}

/* The smallest order whose blocks hold this size; more than top_order if no block is large enough. */
static unsigned order_for(const rm_buddy *buddy, size_t size)
{
    unsigned order = buddy->least_order;
    while (order <= buddy->top_order && size_of_order(order) < size)
        order++;
    return order;
}

/* ---- The lists, under the lock ---- */

static bool is_listed(const rm_buddy *buddy, size_t offset, unsigned order)
{
    size_t bit = buddy->first_bit[order] + (offset >> order);
    return buddy->listed[bit / 8] >> bit % 8 & 1;
}

static void flip_listed(rm_buddy *buddy, size_t offset, unsigned order)
{
    size_t bit = buddy->first_bit[order] + (offset >> order);
    buddy->listed[bit / 8] ^= (uint8_t)(1U << bit % 8);
}

RMI_TOUCHES_POISON static void list_block(rm_buddy *buddy, size_t offset, unsigned order)
{
    free_block *block = (free_block *)(void *)(buddy->base + offset);
    block->previous = NULL;
    block->next = buddy->free[order];
    if (block->next)
        block->next->previous = block;
    buddy->free[order] = block;
    buddy->free_bytes += size_of_order(order);
    flip_listed(buddy, offset, order);
}

RMI_TOUCHES_POISON static void unlist_block(rm_buddy *buddy, size_t offset, unsigned order)
{
    const free_block *block = (free_block *)(void *)(buddy->base + offset);
    if (block->next)
        block->next->previous = block->previous;
    if (block->previous)
        block->previous->next = block->next;
    else
        buddy->free[order] = block->next;
    buddy->free_bytes -= size_of_order(order);
    flip_listed(buddy, offset, order);
}

/* Takes the smallest free block of at least the second order, and halves it until it has the first. */
static void *split_off(rm_buddy *buddy, unsigned order, unsigned from)
{
    while (from <= buddy->top_order && !buddy->free[from])
        from++;
    if (from > buddy->top_order)
        return NULL;
    size_t offset = (size_t)((char *)buddy->free[from] - buddy->base);
    unlist_block(buddy, offset, from);
    while (from-- > order)
        list_block(buddy, offset + size_of_order(from), from);
    return buddy->base + offset;
}

static void merge_back(rm_buddy *buddy, size_t offset, unsigned order)
{
    for (; is_listed(buddy, offset ^ size_of_order(order), order); order++) {
        unlist_block(buddy, offset ^ size_of_order(order), order);
        offset &= ~size_of_order(order);
    }
    list_block(buddy, offset, order);
}

/* ---- The rm_allocator ---- */

static void *buddy_alloc(size_t size, size_t align, void *user)
{
    rm_buddy *buddy = user;
    unsigned order = order_for(buddy, size);
    unsigned aligned_order = align > size ? order_for(buddy, align) : order;
    bool can_align = align <= RMI_ALIGN || ((uintptr_t)buddy->base & (align - 1)) == 0;

    rmi_ledger_lock(&buddy->ledger);
    void *block = can_align ? split_off(buddy, order, aligned_order) : NULL;
    if (block)
        rmi_ledger_add(&buddy->ledger, size);
    else
        buddy->ledger.failures++;
    rmi_ledger_unlock(&buddy->ledger);
    if (block)
        rmi_unpoison(block, size);
    return block;
}

static void buddy_free(void *block, size_t size, void *user)
{
    rm_buddy *buddy = user;
    if (!block)
        return;
    unsigned order = order_for(buddy, size);
    rmi_poison(block, size_of_order(order));

    rmi_ledger_lock(&buddy->ledger);
    merge_back(buddy, (size_t)((char *)block - buddy->base), order);
    rmi_ledger_remove(&buddy->ledger, size);
    rmi_ledger_unlock(&buddy->ledger);
}

/* ---- The allocator itself ---- */

/* Checks the desc, and works out the orders and the size of the bitmap. It allocates nothing. */
static rm_result lay_out(rm_buddy *buddy, const rm_buddy_desc *desc)
{
    size_t min_block = desc->min_block ? desc->min_block : DEFAULT_MIN_BLOCK;
    if (min_block < RMI_ALIGN || (min_block & (min_block - 1)))
        return rm_fail(RM_ERR_ARGUMENT, "a buddy allocator's min_block must be a power of two, at least 16, not %zu",
                       min_block);
    size_t skipped = (BORROWED_ALIGN - (uintptr_t)desc->memory % BORROWED_ALIGN) % BORROWED_ALIGN;
    if (desc->size < skipped || desc->size - skipped < min_block)
        return rm_fail(RM_ERR_ARGUMENT, "a buddy allocator's size, %zu bytes, holds no aligned block of %zu",
                       desc->size, min_block);
    buddy->base = desc->memory ? (char *)desc->memory + skipped : NULL;
    buddy->size = (desc->size - skipped) / min_block * min_block;
    buddy->owns_base = !desc->memory;
    buddy->parent = rmi_allocator_or_default(&desc->parent);

    while (size_of_order(buddy->least_order) < min_block)
        buddy->least_order++;
    size_t bits = 0;
    for (unsigned order = buddy->least_order; order < ORDER_COUNT && buddy->size >> order; order++) {
        buddy->top_order = order;
        buddy->first_bit[order] = bits;
        bits += (buddy->size >> order) + 1; /* one spare bit, never set, stands for the missing buddy of a last block */
    }
    buddy->listed_size = bits / 8 + 1;
    return RM_OK;
}

rm_buddy *rm_buddy_create(const rm_buddy_desc *desc)
{
    rm_buddy layout = {0};
    if (lay_out(&layout, desc ? desc : &(rm_buddy_desc){0}) != RM_OK)
        return NULL;
    rm_buddy *buddy = RMI_NEW(&layout.parent, rm_buddy);
    if (!buddy)
        return NULL;
    *buddy = layout;
    if (buddy->owns_base)
        buddy->base = rmi_alloc_aligned(&buddy->parent, buddy->size, OWNED_ALIGN);
    buddy->listed = buddy->base ? rmi_alloc_zeroed(&buddy->parent, buddy->listed_size, 1) : NULL;
    if (!buddy->listed) {
        rm_buddy_destroy(buddy);
        return NULL;
    }

    rmi_poison(buddy->base, buddy->size);
    for (unsigned order = buddy->top_order; order >= buddy->least_order; order--) {
        if (buddy->size & size_of_order(order))
            list_block(buddy, buddy->free_bytes, order);
    }
    return buddy;
}

size_t rm_buddy_destroy(rm_buddy *buddy)
{
    if (!buddy)
        return 0;
    size_t blocks = rmi_ledger_stats(&buddy->ledger).blocks;
    rm_allocator parent = buddy->parent;
    if (buddy->base)
        rmi_unpoison(buddy->base, buddy->size);
    if (buddy->owns_base)
        rmi_free(&parent, buddy->base, buddy->size);
    rmi_free(&parent, buddy->listed, buddy->listed_size);
    RMI_DELETE(&parent, buddy);
    return blocks;
}

rm_allocator rm_buddy_allocator(rm_buddy *buddy)
{
    if (buddy)
        return (rm_allocator){buddy_alloc, buddy_free, buddy};
    rm_fail(RM_ERR_ARGUMENT, "the buddy allocator is NULL");
    return (rm_allocator){0};
}

rm_allocator_stats rm_buddy_stats(rm_buddy *buddy)
{
    if (!buddy) {
        rm_fail(RM_ERR_ARGUMENT, "the buddy allocator is NULL");
        return (rm_allocator_stats){0};
    }
    rmi_ledger_lock(&buddy->ledger);
    rm_allocator_stats stats = rmi_ledger_stats(&buddy->ledger);
    stats.reserved_bytes = buddy->size;
    stats.free_bytes = buddy->free_bytes;
    for (unsigned order = buddy->least_order; order <= buddy->top_order; order++) {
        if (buddy->free[order])
            stats.largest_free = size_of_order(order);
    }
    rmi_ledger_unlock(&buddy->ledger);
    return stats;
}
