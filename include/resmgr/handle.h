/* Handles: 32 bits that stand for an object, and that notice when it is gone.
 *
 *     rm_handles *enemies = rm_handles_create(NULL);
 *     rm_handle boss = rm_handles_add(enemies, &dragon);
 *     rm_handles_release(enemies, boss, NULL);
 *     rm_handles_get(enemies, boss); // NULL, even once its slot is reused
 *     rm_handles_destroy(enemies);
 */
#ifndef RESMGR_HANDLE_H
#define RESMGR_HANDLE_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RM_HANDLE_INDEX_BITS 20

/* 20 bits of slot index, and 12 of generation (rm_handle_magic), which changes when the slot is reused. 0 is null. */
typedef struct rm_handle {
    uint32_t bits;
} rm_handle;

/* The null handle, whether a handle is that, and whether two are the same. None of them asks whether it is stale.
 * Fails: never.
 * Thread: any. */
static inline rm_handle rm_null_handle(void)
{
    rm_handle handle = {0};
    return handle;
}
static inline bool rm_handle_is_null(rm_handle handle)
{
    return handle.bits == 0;
}
static inline bool rm_handle_equal(rm_handle a, rm_handle b)
{
    return a.bits == b.bits;
}

/* A handle's slot and its generation. No two live handles of one manager share a slot, so the slot's number can
 * index a host's own array.
 * Fails: never.
 * Thread: any. */
static inline uint32_t rm_handle_index(rm_handle handle)
{
    return handle.bits & ((UINT32_C(1) << RM_HANDLE_INDEX_BITS) - 1);
}
static inline uint32_t rm_handle_magic(rm_handle handle)
{
    return handle.bits >> RM_HANDLE_INDEX_BITS;
}

/* A handle manager for the host's own objects. It needs no rm_manager, and holds up to 1,048,576 objects. */
typedef struct rm_handles rm_handles;

/* Makes an empty handle manager, for the caller to give to rm_handles_destroy. allocator may be NULL, for the C
 * library's.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_handles *rm_handles_create(const rm_allocator *allocator);

/* Frees the handle manager, but not the objects. Returns how many were still in it. NULL is ignored.
 * Fails: never.
 * Thread: any, once no other uses it. */
RM_API size_t rm_handles_destroy(rm_handles *handles);

/* Gives an object, which the caller still owns, a handle with one reference.
 * Fails: RM_ERR_LIMIT when it is full.
 * Thread: any. */
RM_API rm_handle rm_handles_add(rm_handles *handles, void *object);

/* The object. Takes no lock.
 * Fails: with NULL for a handle that is null or stale, and sets no error.
 * Thread: any. */
RM_API void *rm_handles_get(rm_handles *handles, rm_handle handle);

/* Takes one more reference.
 * Fails: RM_ERR_STALE.
 * Thread: any. */
RM_API rm_result rm_handles_retain(rm_handles *handles, rm_handle handle);

/* Drops one reference. The last one makes the handle stale and stores the object in *orphan, for the caller to free;
 * any other stores NULL. orphan may be NULL. The null handle is RM_OK.
 * Fails: RM_ERR_STALE if it has no reference left.
 * Thread: any. */
RM_API rm_result rm_handles_release(rm_handles *handles, rm_handle handle, void **orphan);

/* How many references a handle has, 0 if it is stale; and how many objects there are.
 * Fails: never.
 * Thread: any. */
RM_API uint32_t rm_handles_refcount(rm_handles *handles, rm_handle handle);
RM_API size_t rm_handles_count(rm_handles *handles);

#ifdef __cplusplus
}
#endif
#endif
