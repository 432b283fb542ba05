/* Little-endian numbers at any alignment. Compilers turn each into one load or store. */
#ifndef RMI_BASE_ENDIAN_H
#define RMI_BASE_ENDIAN_H

#include <stdint.h>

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

#endif
