/* xxHash compiled into the including file. Only hash.c and the hit path, where a call would cost too much, use this. */
#ifndef RMI_BASE_HASH_INLINE_H
#define RMI_BASE_HASH_INLINE_H

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Equal to rmi_hash_bytes. */
static inline uint64_t rmi_hash_bytes_inline(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

#endif
