/* Reading fields of bits, the lowest first, as deflate and Vorbis pack them. Past the end every bit is 0. */
#ifndef RMI_BASE_BITS_H
#define RMI_BASE_BITS_H

#include "base/bytes.h"

#include <resmgr/basics.h>

typedef struct rmi_bits {
    const uint8_t *data;
    size_t size;       /* in bytes */
    uint64_t position; /* in bits */
} rmi_bits;

/* count is 24 at most. */
static inline uint32_t rmi_peek_bits(const rmi_bits *bits, uint32_t count)
{
    uint64_t at = bits->position / 8;
    uint32_t word = 0;
    if (at + 4 <= bits->size)
        word = rmi_get_le32(bits->data + at);
    else
        for (uint64_t end = bits->size; end > at; end--)
            word = word << 8 | bits->data[end - 1];
    return word >> bits->position % 8 & ((1u << count) - 1);
}

static inline void rmi_skip_bits(rmi_bits *bits, uint64_t count)
{
    bits->position += count;
}

static inline uint32_t rmi_next_bits(rmi_bits *bits, uint32_t count)
{
    uint32_t value = rmi_peek_bits(bits, count);
    rmi_skip_bits(bits, count);
    return value;
}

static inline bool rmi_bits_overrun(const rmi_bits *bits)
{
    return bits->position > (uint64_t)bits->size * 8;
}

#endif
