/* Hashes a name without regard to ASCII letter case, eight bytes at a time. */
#include "sources/archive/archive_name.h"

#include "base/assert.h"
#include "base/hash.h"
#include "base/text.h"

#include <string.h>

/* Takes eight bytes, and returns 0x20 (the lower-case bit) in each that is a capital. The range test is done in each
 * byte's top bit, which the shift then moves. */
static uint64_t capitals_in(const char *chars)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t word;
    memcpy(&word, chars, sizeof word);
    uint64_t low = word & 0x7F * each;
    return ((low + (0x80 - 'A') * each) & ~(low + (0x7F - 'Z') * each) & ~word & 0x80 * each) >> 2;
}

static bool may_have_capitals(const char *name, size_t length)
{
    if (length < sizeof(uint64_t))
        return true;
    uint64_t capitals = capitals_in(name + length - sizeof capitals);
    for (size_t at = 0; at + sizeof capitals < length; at += sizeof capitals)
        capitals |= capitals_in(name + at);
    return capitals != 0;
}

uint64_t rmi_archive_hash_name(const char *name, size_t length, uint64_t seed)
{
    RMI_ASSERT(length <= RM_MAX_NAME);
    if (!may_have_capitals(name, length))
        return rmi_hash_seeded(name, length, seed);
    char folded[RM_MAX_NAME];
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, name + at, sizeof word);
        word |= capitals_in(name + at);
        memcpy(folded + at, &word, sizeof word);
    }
    for (; at < length; at++)
        folded[at] = rmi_lower(name[at]);
    return rmi_hash_seeded(folded, length, seed);
}
