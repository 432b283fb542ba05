/* XXH3, the library's one fast hash. Packs and saved banks store its values, so they must never change. It detects
 * damage, and is no defence against someone who crafts a collision. */
#ifndef RMI_BASE_HASH_H
#define RMI_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

typedef struct rmi_hash128 {
    uint64_t low, high;
} rmi_hash128;

uint64_t rmi_hash_bytes(const void *data, size_t size);
uint64_t rmi_hash_seeded(const void *data, size_t size, uint64_t seed);
rmi_hash128 rmi_hash128_bytes(const void *data, size_t size);

/* rmi_hash128_bytes for data that comes in pieces. It lives on the stack, and owns nothing. */
typedef struct rmi_hasher {
    _Alignas(64) unsigned char state[576];
} rmi_hasher;

void rmi_hasher_start(rmi_hasher *hasher);
void rmi_hasher_add(rmi_hasher *hasher, const void *data, size_t size);
rmi_hash128 rmi_hasher_finish(const rmi_hasher *hasher);
/* What rmi_hash_bytes gives for the same data. */
uint64_t rmi_hasher_finish64(const rmi_hasher *hasher);

#endif
