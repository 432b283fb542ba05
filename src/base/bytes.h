/* Reading and writing the numbers in a file, at any alignment and on a host of either byte order.
 *
 * rmi_get_* and rmi_put_* work at an address that the caller has checked. rmi_next_* read through a cursor, which
 * checks the bounds itself. Compilers turn each into one load or store. */
#ifndef RMI_BASE_BYTES_H
#define RMI_BASE_BYTES_H

#include <resmgr/basics.h>

#include <string.h>

/* ---- At an address ---- */

static inline uint16_t rmi_get_le16(const uint8_t *at)
{
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t rmi_get_le32(const uint8_t *at)
{
    return rmi_get_le16(at) | (uint32_t)rmi_get_le16(at + 2) << 16;
}

static inline uint64_t rmi_get_le64(const uint8_t *at)
{
    return rmi_get_le32(at) | (uint64_t)rmi_get_le32(at + 4) << 32;
}

static inline uint16_t rmi_get_be16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t rmi_get_be32(const uint8_t *at)
{
    return (uint32_t)rmi_get_be16(at) << 16 | rmi_get_be16(at + 2);
}

static inline void rmi_put_le16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline void rmi_put_le32(uint8_t *at, uint32_t value)
{
    rmi_put_le16(at, (uint16_t)value);
    rmi_put_le16(at + 2, (uint16_t)(value >> 16));
}

static inline void rmi_put_le64(uint8_t *at, uint64_t value)
{
    rmi_put_le32(at, (uint32_t)value);
    rmi_put_le32(at + 4, (uint32_t)(value >> 32));
}

/* ---- Through a cursor ---- */

/* Past the end, every field reads as 0 and `overrun` is set. So a parser can read a whole header and check once. */
typedef struct rmi_cursor {
    const uint8_t *at;
    size_t left;
    bool overrun;
} rmi_cursor;

/* Steps over `size` bytes and returns where they start, or NULL if fewer are left. */
static inline const uint8_t *rmi_take(rmi_cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        cursor->left = 0;
        cursor->overrun = true;
        return NULL;
    }
    const uint8_t *start = cursor->at;
    if (size > 0) /* `at` may be NULL, and C forbids adding even 0 to that */
        cursor->at += (size_t)size;
    cursor->left -= (size_t)size;
    return start;
}

static inline rmi_cursor rmi_cursor_at(rm_bytes file, uint64_t offset)
{
    rmi_cursor cursor = {.at = file.data, .left = file.size};
    rmi_take(&cursor, offset);
    return cursor;
}

static inline uint32_t rmi_next_byte(rmi_cursor *cursor)
{
    const uint8_t *at = rmi_take(cursor, 1);
    return at ? *at : 0;
}

static inline uint32_t rmi_next_le16(rmi_cursor *cursor)
{
    const uint8_t *at = rmi_take(cursor, 2);
    return at ? rmi_get_le16(at) : 0;
}

static inline uint32_t rmi_next_le32(rmi_cursor *cursor)
{
    const uint8_t *at = rmi_take(cursor, 4);
    return at ? rmi_get_le32(at) : 0;
}

static inline uint64_t rmi_next_le64(rmi_cursor *cursor)
{
    const uint8_t *at = rmi_take(cursor, 8);
    return at ? rmi_get_le64(at) : 0;
}

static inline uint32_t rmi_next_be16(rmi_cursor *cursor)
{
    const uint8_t *at = rmi_take(cursor, 2);
    return at ? rmi_get_be16(at) : 0;
}

static inline uint32_t rmi_next_be32(rmi_cursor *cursor)
{
    const uint8_t *at = rmi_take(cursor, 4);
    return at ? rmi_get_be32(at) : 0;
}

/* Whether the file has this signature at this offset. */
static inline bool rmi_has_text_at(rm_bytes file, size_t offset, const char *text)
{
    size_t length = strlen(text);
    return file.size >= offset + length && memcmp((const char *)file.data + offset, text, length) == 0;
}

/* The error for a cursor that has overrun. */
static inline rm_result rmi_cut_short(const char *format_name)
{
    rm_fail(RM_ERR_CORRUPT, "the %s file is cut short", format_name);
    return RM_ERR_CORRUPT;
}

/* ---- Arrays of numbers ---- */

/* A constant to the compiler. */
static inline bool rmi_is_big_endian(void)
{
    const uint16_t one = 1;
    return *(const uint8_t *)&one == 0;
}

static inline bool rmi_is_number_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Converts `size` bytes of numbers in place, from little-endian to the host's order or back. */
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

/* The same, into a copy. */
static inline void rmi_copy_little_endian(void *to, const void *from, size_t size, size_t item_size)
{
    memcpy(to, from, size);
    rmi_order_samples(to, item_size, size);
}

#endif
