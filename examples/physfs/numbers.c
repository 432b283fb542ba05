/* Swapping, reading and writing integers of either byte order. */
#include "shim.h"

#include <string.h>

/* Converts a number in place, between the host's byte order and the given one. */
static void reorder(void *number, size_t size, bool big_endian)
{
    const uint16_t one = 1;
    if (big_endian == (*(const uint8_t *)&one == 0))
        return;
    for (uint8_t *low = number, *high = low + size - 1; low < high; low++, high--) {
        uint8_t byte = *low;
        *low = *high;
        *high = byte;
    }
}

static int read_number(PHYSFS_File *file, void *out, size_t size, bool big_endian)
{
    uint8_t bytes[8];
    if (!out)
        return fail(PHYSFS_ERR_INVALID_ARGUMENT);
    if (PHYSFS_readBytes(file, bytes, size) != (PHYSFS_sint64)size)
        return 0;
    reorder(memcpy(out, bytes, size), size, big_endian);
    return 1;
}

#define NUMBER(suffix, type, big_endian)                                                                               \
    type PHYSFS_swap##suffix(type value)                                                                               \
    {                                                                                                                  \
        reorder(&value, sizeof value, big_endian);                                                                     \
        return value;                                                                                                  \
    }                                                                                                                  \
    int PHYSFS_read##suffix(PHYSFS_File *file, type *out)                                                              \
    {                                                                                                                  \
        return read_number(file, out, sizeof *out, big_endian);                                                        \
    }                                                                                                                  \
    int PHYSFS_write##suffix(PHYSFS_File *file, type value)                                                            \
    {                                                                                                                  \
        value = PHYSFS_swap##suffix(value);                                                                            \
        return PHYSFS_writeBytes(file, &value, sizeof value) == sizeof value;                                          \
    }

#define NUMBERS(bits)                                                                                                  \
    NUMBER(SLE##bits, PHYSFS_sint##bits, false)                                                                        \
    NUMBER(ULE##bits, PHYSFS_uint##bits, false)                                                                        \
    NUMBER(SBE##bits, PHYSFS_sint##bits, true)                                                                         \
    NUMBER(UBE##bits, PHYSFS_uint##bits, true)

NUMBERS(16)
NUMBERS(32)
NUMBERS(64)
