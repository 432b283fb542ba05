/* The slots that handles point to. They come in chunks, so a slot never moves and finding one takes no lock. The caller
 * locks around taking and giving back.
 *
 * A chunk is divided into pages. Each page belongs to one pool, which keeps the resources of a type together. Once all
 * pages exist, a pool that has no free slot left borrows one from another's page. */
#ifndef RMI_HANDLE_SLOTS_H
#define RMI_HANDLE_SLOTS_H

#include "base/array.h"
#include "base/list.h"
#include "base/os/atomic.h"

#include <resmgr/handle.h>

#define RMI_CACHE_LINE 64
#define RMI_SLOT_SIZE 32 /* what follows the rmi_slot in it is the caller's */
#define RMI_PAGE_SLOTS 64u
#define RMI_CHUNK_SLOTS 256u
#define RMI_MAX_PAGES ((1u << RM_HANDLE_INDEX_BITS) / RMI_PAGE_SLOTS)
#define RMI_MAX_CHUNKS ((1u << RM_HANDLE_INDEX_BITS) / RMI_CHUNK_SLOTS)

/* The state word has the reference count, then the generation, which the public API calls magic, and then bits for the
 * caller. A free slot keeps its last generation and nothing else. */
#define RMI_REFS UINT64_C(0xffffffff)
#define RMI_GENERATION_SHIFT 32
#define RMI_GENERATION (UINT64_C(0xfff) << RMI_GENERATION_SHIFT)
#define RMI_USER_SHIFT 44

typedef struct rmi_slot {
    RMI_ATOMIC(uint64_t) state;
    RMI_ATOMIC(void *) data;
} rmi_slot;

typedef struct rmi_slot_pool {
    rmi_link open_pages;                /* its pages that have a free slot */
    uint64_t pages[RMI_MAX_PAGES / 64]; /* a bit for each page that it owns or has borrowed from */
} rmi_slot_pool;

typedef struct rmi_page rmi_page;

typedef struct rmi_slots {
    /* Each is set once, with release order, and freed only at the end. */
    RMI_ATOMIC(char *) chunks[RMI_MAX_CHUNKS];
    rm_allocator allocator;
    size_t chunk_size;
    RMI_ARRAY(rmi_page *) pages;
    rmi_link empty_pages; /* those with a free slot and none in use; they belong to no pool */
    rmi_link open_pages;  /* those of all pools */
    /* Slots that have used up their generations, oldest first, as index + 1. Each one's data field leads to the next.
     */
    uint32_t first_retired, last_retired;
} rmi_slots;

/* Both start from zeroed memory. After its slots, a chunk has `extra` bytes for each, which are the caller's to
 * initialize. */
void rmi_slots_init(rmi_slots *slots, const rm_allocator *allocator, size_t extra);
void rmi_slot_pool_init(rmi_slot_pool *pool);
void rmi_slots_free(rmi_slots *slots);

/* Takes a free slot, with its next generation and no references. Fails with RM_ERR_LIMIT or RM_ERR_NO_MEMORY. */
rm_handle rmi_slots_take(rmi_slots *slots, rmi_slot_pool *pool);
void rmi_slots_give_back(rmi_slots *slots, uint32_t index);

/* Moves an index forward, if need be, to a page in which the pool may have slots. False if there is none. */
bool rmi_slots_seek(const rmi_slots *slots, const rmi_slot_pool *pool, uint32_t *index);

/* Every slot that was ever used has an index below this. */
static inline uint32_t rmi_slots_end(const rmi_slots *slots)
{
    return (uint32_t)slots->pages.count * RMI_PAGE_SLOTS;
}

/* The chunk that an index lies in, or NULL if that doesn't exist. */
static inline char *rmi_chunk_at(rmi_slots *slots, uint32_t index)
{
    return rmi_atomic_load_acquire(&slots->chunks[index / RMI_CHUNK_SLOTS]);
}

/* NULL if the index lies in a chunk that doesn't exist. */
static inline rmi_slot *rmi_slot_at(rmi_slots *slots, uint32_t index)
{
    char *chunk = rmi_chunk_at(slots, index);
    return chunk ? (rmi_slot *)(void *)(chunk + (size_t)(index % RMI_CHUNK_SLOTS) * RMI_SLOT_SIZE) : NULL;
}

/* Whether a state has the handle's generation, and any of the bits in `alive`. */
static inline bool rmi_state_is(uint64_t state, rm_handle handle, uint64_t alive)
{
    return (state & RMI_GENERATION) >> RMI_GENERATION_SHIFT == rm_handle_magic(handle) && (state & alive);
}

static inline rm_handle rmi_handle_from(uint64_t state, uint32_t index)
{
    rm_handle handle = {(uint32_t)((state & RMI_GENERATION) >> RMI_GENERATION_SHIFT) << RM_HANDLE_INDEX_BITS | index};
    return handle;
}

/* The data of a handle's slot, or NULL unless rmi_state_is. The state is read last, in case the slot is reused. */
static inline void *rmi_slot_data(rmi_slots *slots, rm_handle handle, uint64_t alive)
{
    rmi_slot *slot = rmi_slot_at(slots, rm_handle_index(handle));
    if (!slot)
        return NULL;
    void *data = rmi_atomic_load_acquire(&slot->data);
    return rmi_state_is(rmi_atomic_load_acquire(&slot->state), handle, alive) ? data : NULL;
}

/* Sets the last error for a handle that stands for nothing, and returns RM_ERR_STALE. */
rm_result rmi_fail_stale(rm_handle handle);
/* The same for a count that is full, with RM_ERR_LIMIT. */
rm_result rmi_fail_too_many_references(void);

#endif
