/* Handles: 32 bits that stand for an object, and that notice when it is gone.
 *
 *     rm_handles *enemies = rm_handles_create(NULL);
 *     rm_handle boss = rm_handles_add(enemies, &dragon);
 *     rm_handles_release(enemies, boss, NULL);
 *     rm_handles_get(enemies, boss); // NULL, even once the slot has a new tenant
 *     rm_handles_destroy(enemies);
 */
#ifndef RESMGR_HANDLE_H
#define RESMGR_HANDLE_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RM_HANDLE_INDEX_BITS 20

/* 20 bits of index and 12 of magic; 0 is the null handle. */
typedef struct rm_handle {
    uint32_t bits;
} rm_handle;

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

/* The slot: no two live handles of one manager share it, so it can index a host's own array. */
static inline uint32_t rm_handle_index(rm_handle handle)
{
    return handle.bits & ((UINT32_C(1) << RM_HANDLE_INDEX_BITS) - 1);
}

/* Which of the slot's tenants the handle means. */
static inline uint32_t rm_handle_magic(rm_handle handle)
{
    return handle.bits >> RM_HANDLE_INDEX_BITS;
}

/* A handle manager for the host's own objects. It needs no rm_manager, and holds up to 1,048,576 objects. */
typedef struct rm_handles rm_handles;

/* Makes an empty handle manager. allocator may be NULL, for the C library's.
 * Thread: any. */
rm_handles *rm_handles_create(const rm_allocator *allocator);

/* Frees the handle manager, but not the objects. Returns how many were still in it. NULL is ignored.
 * Thread: any, once no other uses it. */
size_t rm_handles_destroy(rm_handles *handles);

/* Gives an object, which the caller still owns, a handle with one reference. Fails with RM_ERR_LIMIT when full.
 * Thread: any. */
rm_handle rm_handles_add(rm_handles *handles, void *object);

/* The object, or NULL for a handle that is null or stale. Takes no lock, and sets no error.
 * Thread: any. */
void *rm_handles_get(rm_handles *handles, rm_handle handle);

/* Takes one more reference. Fails with RM_ERR_STALE.
 * Thread: any. */
rm_result rm_handles_retain(rm_handles *handles, rm_handle handle);

/* Drops one reference. The last one makes the handle stale and stores the object in *orphan, for the caller to free;
 * any other stores NULL. orphan may be NULL. The null handle is RM_OK, one release too many RM_ERR_STALE.
 * Thread: any. */
rm_result rm_handles_release(rm_handles *handles, rm_handle handle, void **orphan);

/* How many references a handle has; 0 if it is stale.
 * Thread: any. */
uint32_t rm_handles_refcount(rm_handles *handles, rm_handle handle);

/* How many objects there are.
 * Thread: any. */
size_t rm_handles_count(rm_handles *handles);

#ifdef __cplusplus
}
#endif
#endif
