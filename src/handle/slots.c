/* Lending pages to pools, and retiring slots whose magic is used up. */
#include "handle/slots.h"

#include <string.h>

#define PAGE_BYTES ((size_t)RMI_PAGE_SLOTS * RMI_SLOT_SIZE)

struct rmi_page {
    rmi_link link;       /* in its pool's open pages, in the empty pages, or with no free slot in neither */
    rmi_slot_pool *pool; /* NULL while it is empty */
    uint32_t first_index;
    uint32_t used;
    uint32_t free_count;
    uint8_t free[RMI_PAGE_SLOTS]; /* a stack, so that the warmest slot goes first */
};

void rmi_slots_init(rmi_slots *slots, const rm_allocator *allocator)
{
    slots->allocator = *allocator;
    rmi_list_init(&slots->empty_pages);
}

void rmi_slot_pool_init(rmi_slot_pool *pool)
{
    rmi_list_init(&pool->open_pages);
}

void rmi_slots_free(rmi_slots *slots)
{
    for (size_t i = 0; i < slots->pages.count; i++) {
        rmi_free(&slots->allocator, rmi_atomic_load_relaxed(&slots->memory[i]), PAGE_BYTES);
        RMI_DELETE(&slots->allocator, slots->pages.items[i]);
    }
    RMI_ARRAY_FREE(&slots->allocator, &slots->pages);
}

static rmi_page *add_page(rmi_slots *slots)
{
    if (!RMI_RESERVE(&slots->allocator, &slots->pages, slots->pages.count + 1))
        return NULL;
    rmi_page *page = RMI_NEW(&slots->allocator, rmi_page);
    char *memory = page ? rmi_alloc_aligned(&slots->allocator, PAGE_BYTES, RMI_SLOT_SIZE) : NULL;
    if (!memory) {
        RMI_DELETE(&slots->allocator, page);
        return NULL;
    }
    memset(memory, 0, PAGE_BYTES);
    page->first_index = rmi_slots_end(slots);
    for (uint32_t offset = RMI_PAGE_SLOTS; offset-- > 0;)
        page->free[page->free_count++] = (uint8_t)offset;
    rmi_atomic_store_release(&slots->memory[slots->pages.count], memory);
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

/* Frees the oldest retired slot that the pool can use, with its magic starting over, and returns its page. */
static rmi_page *revive_slot(rmi_slots *slots, const rmi_slot_pool *pool)
{
    for (uint32_t before = 0, number = slots->first_retired; number; number = next_retired(slots, before = number)) {
        rmi_page *page = slots->pages.items[(number - 1) / RMI_PAGE_SLOTS];
        if (page->pool && page->pool != pool)
            continue;
        chain_retired(slots, before, next_retired(slots, number));
        rmi_atomic_store_release(&rmi_slot_at(slots, number - 1)->state, 0);
        page->free[page->free_count++] = (uint8_t)((number - 1) % RMI_PAGE_SLOTS);
        return page;
    }
    rm_fail(RM_ERR_LIMIT, "all %u handles are in use", 1u << RM_HANDLE_INDEX_BITS);
    return NULL;
}

static rmi_page *page_with_room(rmi_slots *slots, rmi_slot_pool *pool)
{
    if (!rmi_list_empty(&pool->open_pages))
        return RMI_ITEM(pool->open_pages.next, rmi_page, link);
    rmi_page *page;
    if (!rmi_list_empty(&slots->empty_pages))
        page = RMI_ITEM(slots->empty_pages.previous, rmi_page, link);
    else
        page = slots->pages.count < RMI_MAX_PAGES ? add_page(slots) : revive_slot(slots, pool);
    if (page) {
        page->pool = pool;
        rmi_list_append(&pool->open_pages, &page->link);
    }
    return page;
}

rm_handle rmi_slots_take(rmi_slots *slots, rmi_slot_pool *pool)
{
    rmi_page *page = page_with_room(slots, pool);
    if (!page)
        return rm_null_handle();
    uint32_t index = page->first_index + page->free[--page->free_count];
    page->used++;
    if (!page->free_count)
        rmi_list_remove(&page->link);

    rmi_slot *slot = rmi_slot_at(slots, index);
    uint64_t state = rmi_atomic_load_relaxed(&slot->state) + (UINT64_C(1) << RMI_GENERATION_SHIFT);
    rmi_atomic_store_release(&slot->state, state);
    rmi_atomic_store_release(&slot->data, NULL);
    return rmi_handle_from(state, index);
}

void rmi_slots_give_back(rmi_slots *slots, uint32_t index)
{
    rmi_page *page = slots->pages.items[index / RMI_PAGE_SLOTS];
    rmi_slot *slot = rmi_slot_at(slots, index);
    if ((rmi_atomic_fetch_and(&slot->state, RMI_GENERATION) & RMI_GENERATION) == RMI_GENERATION) {
        chain_retired(slots, slots->last_retired, index + 1);
        chain_retired(slots, index + 1, 0);
    } else {
        page->free[page->free_count++] = (uint8_t)(index % RMI_PAGE_SLOTS);
    }

    if (--page->used == 0)
        page->pool = NULL;
    if (page->free_count && (!page->pool || !page->link.next))
        rmi_list_append(page->pool ? &page->pool->open_pages : &slots->empty_pages, &page->link);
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
