/* XXH3 through xxHash, which is compiled in here, so that no program has to link it. */
#include "base/hash.h"

#include "base/hash_inline.h"

_Static_assert(sizeof(XXH3_state_t) <= sizeof(rmi_hasher), "rmi_hasher must hold xxHash's state");
_Static_assert(_Alignof(rmi_hasher) % _Alignof(XXH3_state_t) == 0,
               "and must be aligned for it"); /* NOLINT(misc-redundant-expression) */

uint64_t rmi_hash_bytes(const void *data, size_t size)
{
    return rmi_hash_bytes_inline(data, size);
}

uint64_t rmi_hash_seeded(const void *data, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(data, size, seed);
}

rmi_hash128 rmi_hash128_bytes(const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(data, size);
    return (rmi_hash128){.low = hash.low64, .high = hash.high64};
}

void rmi_hasher_start(rmi_hasher *hasher)
{
    XXH3_state_t *state = (void *)hasher;
    XXH3_INITSTATE(state);
    XXH3_128bits_reset(state);
}

void rmi_hasher_add(rmi_hasher *hasher, const void *data, size_t size)
{
    XXH3_128bits_update((void *)hasher, data, size);
}

rmi_hash128 rmi_hasher_finish(const rmi_hasher *hasher)
{
    XXH128_hash_t hash = XXH3_128bits_digest((const void *)hasher);
    return (rmi_hash128){.low = hash.low64, .high = hash.high64};
}

/* XXH3's two widths share their state, and differ only in the digest. */
uint64_t rmi_hasher_finish64(const rmi_hasher *hasher)
{
    return XXH3_64bits_digest((const void *)hasher);
}
