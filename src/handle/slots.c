/* Handing out slots page by page, and retiring those that have used up their generations. */
#include "handle/slots.h"
#include "base/assert.h"

#include <string.h>

struct rmi_page {
    rmi_link link;       /* while it has a free slot: in its pool's open pages, or in the empty pages */
    rmi_link open;       /* in the open pages of all pools */
    rmi_slot_pool *pool; /* NULL while it is empty */
    uint32_t first_index;
    uint32_t used;
    uint32_t free_count;
    uint8_t free[RMI_PAGE_SLOTS]; /* a stack, so that the slot likeliest to be in the CPU's cache goes first */
};

void rmi_slots_init(rmi_slots *slots, const rm_allocator *allocator, size_t extra)
{
    slots->allocator = *allocator;
    slots->chunk_size = RMI_CHUNK_SLOTS * (RMI_SLOT_SIZE + extra);
    rmi_list_init(&slots->empty_pages);
    rmi_list_init(&slots->open_pages);
}

void rmi_slot_pool_init(rmi_slot_pool *pool)
{
    rmi_list_init(&pool->open_pages);
}

void rmi_slots_free(rmi_slots *slots)
{
    for (uint32_t index = 0; index < rmi_slots_end(slots); index += RMI_CHUNK_SLOTS)
        rmi_free(&slots->allocator, rmi_chunk_at(slots, index), slots->chunk_size);
    for (size_t i = 0; i < slots->pages.count; i++)
        RMI_DELETE(&slots->allocator, slots->pages.items[i]);
    RMI_ARRAY_FREE(&slots->allocator, &slots->pages);
}

static bool grow_by_chunk(rmi_slots *slots)
{
    char *chunk = rmi_alloc_aligned(&slots->allocator, slots->chunk_size, RMI_CACHE_LINE);
    if (!chunk)
        return false;
    memset(chunk, 0, (size_t)RMI_CHUNK_SLOTS * RMI_SLOT_SIZE);
    rmi_atomic_store_release(&slots->chunks[rmi_slots_end(slots) / RMI_CHUNK_SLOTS], chunk);
    return true;
}

static rmi_page *add_page(rmi_slots *slots)
{
    if (!RMI_RESERVE(&slots->allocator, &slots->pages, slots->pages.count + 1))
        return NULL;
    rmi_page *page = RMI_NEW(&slots->allocator, rmi_page);
    if (!page || (rmi_slots_end(slots) % RMI_CHUNK_SLOTS == 0 && !grow_by_chunk(slots))) {
        RMI_DELETE(&slots->allocator, page);
        return NULL;
    }
    page->first_index = rmi_slots_end(slots);
    /* Two slots share a cache line. The even ones go first, so that threads don't contend for the line of two resources
     * that were made in a row, or for any while the pool is small. */
    for (uint32_t turn = RMI_PAGE_SLOTS; turn-- > 0;)
        page->free[page->free_count++] = (uint8_t)(turn * 2 % RMI_PAGE_SLOTS + turn * 2 / RMI_PAGE_SLOTS);
    slots->pages.items[slots->pages.count++] = page;
    return page;
}

static uint32_t next_retired(rmi_slots *slots, uint32_t number)
{
    return (uint32_t)(uintptr_t)rmi_atomic_load_relaxed(&rmi_slot_at(slots, number - 1)->data);
}

/* Makes `next` follow `number` among the retired slots. Either may be 0, for the start or the end. */
static void chain_retired(rmi_slots *slots, uint32_t number, uint32_t next)
{
    if (number)
        rmi_atomic_store_release(&rmi_slot_at(slots, number - 1)->data,
                                 (void *)(uintptr_t)next); /* NOLINT(*-int-to-ptr) */
    else
        slots->first_retired = next;
    if (!next)
        slots->last_retired = number;
}

/* Frees the oldest retired slot, whose generations start over, and returns its page. */
static rmi_page *revive_slot(rmi_slots *slots)
{
    uint32_t number = slots->first_retired;
    if (!number) {
        rm_fail(RM_ERR_LIMIT, "all %u handles are in use", 1u << RM_HANDLE_INDEX_BITS);
        return NULL;
    }
    chain_retired(slots, 0, next_retired(slots, number));
    rmi_atomic_store_release(&rmi_slot_at(slots, number - 1)->state, 0);
    rmi_page *page = slots->pages.items[(number - 1) / RMI_PAGE_SLOTS];
    page->free[page->free_count++] = (uint8_t)((number - 1) % RMI_PAGE_SLOTS);
    return page;
}

static rmi_page *page_with_room(rmi_slots *slots, const rmi_slot_pool *pool)
{
    if (!rmi_list_empty(&pool->open_pages))
        return RMI_ITEM(pool->open_pages.next, rmi_page, link);
    if (!rmi_list_empty(&slots->empty_pages))
        return RMI_ITEM(slots->empty_pages.previous, rmi_page, link);
    if (slots->pages.count < RMI_MAX_PAGES)
        return add_page(slots);
    if (!rmi_list_empty(&slots->open_pages))
        return RMI_ITEM(slots->open_pages.next, rmi_page, open);
    return revive_slot(slots);
}

static void set_uses_page(rmi_slot_pool *pool, const rmi_page *page, bool uses)
{
    uint32_t number = page->first_index / RMI_PAGE_SLOTS;
    uint64_t bit = UINT64_C(1) << number % 64;
    pool->pages[number / 64] = uses ? pool->pages[number / 64] | bit : pool->pages[number / 64] & ~bit;
}

/* Puts a page on the lists that fit it, after it has changed hands, filled up or stopped being full. */
static void relist(rmi_slots *slots, rmi_page *page)
{
    rmi_list_remove(&page->link);
    rmi_list_remove(&page->open);
    if (!page->free_count)
        return;
    rmi_list_append(page->pool ? &page->pool->open_pages : &slots->empty_pages, &page->link);
    if (page->pool)
        rmi_list_append(&slots->open_pages, &page->open);
}

rm_handle rmi_slots_take(rmi_slots *slots, rmi_slot_pool *pool)
{
    rmi_page *page = page_with_room(slots, pool);
    if (!page)
        return rm_null_handle();
    uint32_t index = page->first_index + page->free[--page->free_count];
    if (page->used++ == 0)
        page->pool = pool;
    if (page->used == 1 || !page->free_count)
        relist(slots, page);
    set_uses_page(pool, page, true);

    rmi_slot *slot = rmi_slot_at(slots, index);
    uint64_t state = rmi_atomic_load_relaxed(&slot->state);
    RMI_ASSERT((state & ~RMI_GENERATION) == 0 && state != RMI_GENERATION);
    state += UINT64_C(1) << RMI_GENERATION_SHIFT;
    rmi_atomic_store_release(&slot->state, state);
    rmi_atomic_store_release(&slot->data, NULL);
    return rmi_handle_from(state, index);
}

void rmi_slots_give_back(rmi_slots *slots, uint32_t index)
{
    rmi_page *page = slots->pages.items[index / RMI_PAGE_SLOTS];
    RMI_ASSERT(page->used > 0);
    rmi_slot *slot = rmi_slot_at(slots, index);
    if ((rmi_atomic_fetch_and(&slot->state, RMI_GENERATION) & RMI_GENERATION) == RMI_GENERATION) {
        chain_retired(slots, slots->last_retired, index + 1);
        chain_retired(slots, index + 1, 0);
    } else {
        page->free[page->free_count++] = (uint8_t)(index % RMI_PAGE_SLOTS);
    }
    if (--page->used == 0) {
        set_uses_page(page->pool, page, false);
        page->pool = NULL;
    }
    if (!page->pool || !page->link.next)
        relist(slots, page);
}

bool rmi_slots_seek(const rmi_slots *slots, const rmi_slot_pool *pool, uint32_t *index)
{
    while (*index < rmi_slots_end(slots)) {
        uint32_t page = *index / RMI_PAGE_SLOTS;
        uint64_t from_here = pool->pages[page / 64] >> page % 64;
        if (from_here & 1)
            return true;
        *index = (from_here ? page + 1 : page / 64 * 64 + 64) * RMI_PAGE_SLOTS;
    }
    return false;
}

rm_result rmi_fail_stale(rm_handle handle)
{
    if (rm_handle_is_null(handle))
        return rm_fail(RM_ERR_STALE, "the handle is null");
    return rm_fail(RM_ERR_STALE, "handle %u:%u is stale: its last reference was released",
                   (unsigned)rm_handle_index(handle), (unsigned)rm_handle_magic(handle));
}

rm_result rmi_fail_too_many_references(void)
{
    return rm_fail(RM_ERR_LIMIT, "a handle can't have more than %u references", (unsigned)RMI_REFS);
}
