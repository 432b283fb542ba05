/* Converting arrays of numbers between the host's byte order and little-endian. */
#ifndef RMI_BASE_BYTE_ORDER_H
#define RMI_BASE_BYTE_ORDER_H

#include <resmgr/basics.h>

#include <string.h>

static inline bool rmi_is_number_size(size_t size)
{
    return size == 1 || size == 2 || size == 4 || size == 8;
}

/* Copies size bytes of numbers, in either direction. Compilers reduce it to the memcpy on a little-endian host. */
static inline void rmi_copy_little_endian(void *to, const void *from, size_t size, size_t item_size)
{
    const uint16_t one = 1;
    if (*(const uint8_t *)&one == 1) {
        memcpy(to, from, size);
        return;
    }
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)to)[i] = ((const uint8_t *)from)[i ^ (item_size - 1)];
}

#endif
