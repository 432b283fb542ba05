/* Reading the fields of a file in order. Past the end every field is 0 and `overrun` is set, so that a parser can read
 * a whole header and check once. */
#ifndef RMI_LOADERS_CURSOR_H
#define RMI_LOADERS_CURSOR_H

#include <resmgr/basics.h>

#include <string.h>

typedef struct rmi_cursor {
    const uint8_t *at;
    size_t left;
    bool overrun;
} rmi_cursor;

/* Steps over size bytes, and returns where they start; NULL if there are not that many. */
static inline const uint8_t *rmi_take(rmi_cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        cursor->left = 0;
        cursor->overrun = true;
        return NULL;
    }
    const uint8_t *start = cursor->at;
    if (size > 0)
        cursor->at += (size_t)size;
    cursor->left -= (size_t)size;
    return start;
}

static inline rmi_cursor rmi_cursor_at(rm_bytes file, uint64_t offset)
{
    rmi_cursor cursor = {file.data, file.size, false};
    rmi_take(&cursor, offset);
    return cursor;
}

static inline uint32_t rmi_next_byte(rmi_cursor *cursor)
{
    const uint8_t *byte = rmi_take(cursor, 1);
    return byte ? *byte : 0;
}

static inline uint32_t rmi_next_le16(rmi_cursor *cursor)
{
    uint32_t low = rmi_next_byte(cursor);
    return low | rmi_next_byte(cursor) << 8;
}

static inline uint32_t rmi_next_le32(rmi_cursor *cursor)
{
    uint32_t low = rmi_next_le16(cursor);
    return low | rmi_next_le16(cursor) << 16;
}

static inline uint32_t rmi_next_be16(rmi_cursor *cursor)
{
    uint32_t high = rmi_next_byte(cursor);
    return high << 8 | rmi_next_byte(cursor);
}

static inline uint32_t rmi_next_be32(rmi_cursor *cursor)
{
    uint32_t high = rmi_next_be16(cursor);
    return high << 16 | rmi_next_be16(cursor);
}

static inline bool rmi_has_text_at(rm_bytes file, size_t offset, const char *text)
{
    size_t length = strlen(text);
    return file.size >= offset + length && memcmp((const char *)file.data + offset, text, length) == 0;
}

static inline rm_result rmi_cut_short(const char *format_name)
{
    rm_fail(RM_ERR_CORRUPT, "the %s file is cut short", format_name);
    return RM_ERR_CORRUPT;
}

static inline bool rmi_is_big_endian(void)
{
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 0;
}

/* Turns size bytes of samples from little-endian to the machine's order, or back. */
static inline void rmi_order_samples(void *samples, size_t sample_size, size_t size)
{
    if (!rmi_is_big_endian())
        return;
    for (uint8_t *sample = samples; size >= sample_size; size -= sample_size, sample += sample_size) {
        for (size_t low = 0, high = sample_size - 1; low < high; low++, high--) {
            uint8_t byte = sample[low];
            sample[low] = sample[high];
            sample[high] = byte;
        }
    }
}

#endif
