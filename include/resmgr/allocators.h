/* Two built-in allocators, for a manager, a type, or any other use. They need no manager.
 *
 *     rm_buddy *arena = rm_buddy_create(&(rm_buddy_desc){.size = 64 << 20});
 *     rm_free_list *copies = rm_free_list_create(NULL);
 *     rm_register_type(rm, &(rm_type_desc){.name = "weapon",
 *                                          .allocator = rm_buddy_allocator(arena),
 *                                          .unique_allocator = rm_free_list_allocator(copies)});
 *
 * Blocks are aligned to at least 16 and have no header, so free must be given the size that alloc was. When the
 * library is built with AddressSanitizer, freed blocks and the slack after a block are poisoned.
 */
#ifndef RESMGR_ALLOCATORS_H
#define RESMGR_ALLOCATORS_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_allocator_stats {
    size_t blocks;                  /* allocated and not yet freed */
    size_t used_bytes, peak_bytes;  /* as asked for, before any rounding */
    size_t reserved_bytes;          /* a free list's memory from its parent, or a buddy allocator's whole block */
    size_t free_bytes;              /* the part of that which is in free blocks */
    size_t largest_free;            /* the largest free block, in bytes */
    uint64_t allocations, failures; /* calls of alloc that gave a block, and that gave NULL */
} rm_allocator_stats;

/* ---- A size-class free list: fast for small blocks that come and go ---- */

typedef struct rm_free_list rm_free_list;

/* Makes a free list, for the caller to give to rm_free_list_destroy. Blocks of up to 4 KiB are cut from chunks of the
 * parent's memory, and larger ones are the parent's own. A NULL or zeroed parent is the C library's allocator.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_free_list *rm_free_list_create(const rm_allocator *parent);

/* Gives every chunk back, and returns how many blocks had not been freed. Those over 4 KiB stay allocated in the
 * parent. NULL is ignored.
 * Fails: never.
 * Thread: any, once nothing uses it. */
RM_API size_t rm_free_list_destroy(rm_free_list *list);

/* Its interface, valid until it is destroyed, and its figures at one moment.
 * Fails: only in the usual ways.
 * Thread: any, and so are alloc and free. */
RM_API rm_allocator rm_free_list_allocator(rm_free_list *list);
RM_API rm_allocator_stats rm_free_list_stats(rm_free_list *list);

/* Gives the chunks that have no block in use back to the parent, and returns their bytes. It sorts the free blocks, so
 * call it between levels rather than each frame. alloc does this by itself before it fails.
 * Fails: never.
 * Thread: any. */
RM_API size_t rm_free_list_trim(rm_free_list *list);

/* ---- A buddy allocator: a hard limit, in one block that is split in halves and merged again ---- */

typedef struct rm_buddy rm_buddy;

typedef struct rm_buddy_desc {
    size_t size;         /* bytes; any number, but no allocation exceeds the largest power of two in it */
    void *memory;        /* the caller's block, used from its first multiple of 64; NULL: one from parent */
    size_t min_block;    /* bytes; a power of two, at least 16; 0: 32 */
    rm_allocator parent; /* for the bookkeeping, two bits a min_block; zeroed: the C library's */
} rm_buddy_desc;

/* Makes a buddy allocator, for the caller to give to rm_buddy_destroy. Each allocation takes the next power of two. It
 * can be aligned as far as the block is, which for a block from parent is 4,096.
 * Fails: RM_ERR_ARGUMENT for a bad min_block, or a size that holds none.
 * Thread: any. */
RM_API rm_buddy *rm_buddy_create(const rm_buddy_desc *desc);

/* Frees the bookkeeping, and the block unless it is the caller's. Returns how many blocks had not been freed. NULL is
 * ignored.
 * Fails: never.
 * Thread: any, once nothing uses it. */
RM_API size_t rm_buddy_destroy(rm_buddy *buddy);

/* Its interface, valid until it is destroyed, and its figures at one moment.
 * Fails: only in the usual ways.
 * Thread: any, and so are alloc and free. */
RM_API rm_allocator rm_buddy_allocator(rm_buddy *buddy);
RM_API rm_allocator_stats rm_buddy_stats(rm_buddy *buddy);

#ifdef __cplusplus
}
#endif
#endif
