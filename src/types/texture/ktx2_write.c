/* Writing the header, the level index and the data format descriptor of a cooked texture. */
#include "base/bytes.h"
#include "types/texture/ktx2.h"

#define DESCRIPTOR_HEADER_SIZE 28
#define SAMPLE_SIZE 16

enum { MODEL_RGBA = 1, MODEL_BC1 = 128, MODEL_BC3 = 130, MODEL_BC4 = 131, MODEL_BC5 = 132 };
enum { CHANNEL_ALPHA = 15, IS_LINEAR = 0x10, IS_SIGNED_FLOAT = 0xc0 };

/* A format as the descriptor sees it: a block of samples that are all of one size. */
typedef struct description {
    uint8_t model, sample_count, channels[4];
} description;

static description describe_format(uint32_t vk_format)
{
    switch (vk_format) {
    case RMI_VK_BC1_RGB:
    case RMI_VK_BC1_RGB + 1:
        return (description){MODEL_BC1, 1, {0}};
    case RMI_VK_BC3:
    case RMI_VK_BC3 + 1:
        return (description){MODEL_BC3, 2, {CHANNEL_ALPHA, 0}};
    case RMI_VK_BC4:
        return (description){MODEL_BC4, 1, {0}};
    case RMI_VK_BC5:
        return (description){MODEL_BC5, 2, {0, 1}};
    case RMI_VK_R8:
    case RMI_VK_R16:
        return (description){MODEL_RGBA, 1, {0}};
    case RMI_VK_RG8:
        return (description){MODEL_RGBA, 2, {0, 1}};
    default:
        return (description){MODEL_RGBA, 4, {0, 1, 2, CHANNEL_ALPHA}};
    }
}

static void write_descriptor(uint8_t *at, uint32_t size, const rm_texture *shape)
{
    enum { VERSION = 2, PRIMARIES_BT709 = 1, TRANSFER_LINEAR = 1, TRANSFER_SRGB = 2 };
    rm_texture_format format = rm_texture_format_of(shape->vk_format);
    description d = describe_format(shape->vk_format);
    rmi_put_le32(at, size);
    rmi_put_le16(at + 8, VERSION);
    rmi_put_le16(at + 10, (uint16_t)(size - 4));
    at[12] = d.model;
    at[13] = PRIMARIES_BT709;
    at[14] = format.srgb ? TRANSFER_SRGB : TRANSFER_LINEAR;
    at[15] = shape->premultiplied;
    at[16] = at[17] = (uint8_t)(format.block_width - 1);
    at[20] = (uint8_t)format.block_size;

    uint32_t bits = format.block_size * 8 / d.sample_count;
    bool floats = shape->vk_format == RMI_VK_RGBA32F;
    at += DESCRIPTOR_HEADER_SIZE;
    for (uint32_t i = 0; i < d.sample_count; i++, at += SAMPLE_SIZE) {
        rmi_put_le16(at, (uint16_t)(i * bits));
        at[2] = (uint8_t)(bits - 1);
        at[3] = d.channels[i] | (floats                                          ? IS_SIGNED_FLOAT
                                 : format.srgb && d.channels[i] == CHANNEL_ALPHA ? IS_LINEAR
                                                                                 : 0);
        /* The range of a sample. For floats that is -1 to 1. */
        rmi_put_le32(at + 8, floats ? 0xbf800000 : 0);
        rmi_put_le32(at + 12, floats ? 0x3f800000 : bits < 32 ? (1u << bits) - 1 : UINT32_MAX);
    }
}

uint64_t rmi_lay_out_ktx2(const rm_texture *shape, uint8_t *file, uint64_t offsets[RMI_MAX_LEVELS])
{
    static const char swizzle_key[] = "KTXswizzle";
    uint32_t descriptor_at = RMI_KTX2_HEADER_SIZE + shape->levels * RMI_KTX2_INDEX_ENTRY_SIZE;
    uint32_t descriptor_size = DESCRIPTOR_HEADER_SIZE + describe_format(shape->vk_format).sample_count * SAMPLE_SIZE;
    uint32_t keys_at = descriptor_at + descriptor_size;
    uint32_t keys_size = strcmp(shape->swizzle, "rgba") == 0 ? 0 : 4 + sizeof swizzle_key + sizeof shape->swizzle;
    rm_texture_format format = rm_texture_format_of(shape->vk_format);
    uint64_t size = keys_at + keys_size, alignment = format.block_size < 4 ? 4 : format.block_size;
    for (uint32_t level = shape->levels; level-- > 0;) { /* the smallest comes first */
        offsets[level] = (size + alignment - 1) / alignment * alignment;
        size = offsets[level] + rm_texture_level_size(shape, level);
    }
    if (!file)
        return size;

    uint32_t type_size =
        format.block_width > 1 ? 1 : format.block_size / describe_format(shape->vk_format).sample_count;
    const uint32_t fields[] = {shape->vk_format,
                               type_size,
                               shape->width,
                               shape->height,
                               0,
                               0,
                               1,
                               shape->levels,
                               0,
                               descriptor_at,
                               descriptor_size,
                               keys_size ? keys_at : 0,
                               keys_size};
    memcpy(file, RMI_KTX2_SIGNATURE, 12);
    rmi_copy_little_endian(file + 12, fields, sizeof fields, 4);
    for (uint32_t level = 0; level < shape->levels; level++) {
        uint64_t level_size = rm_texture_level_size(shape, level), entry[] = {offsets[level], level_size, level_size};
        rmi_copy_little_endian(file + RMI_KTX2_HEADER_SIZE + level * sizeof entry, entry, sizeof entry, 8);
    }
    write_descriptor(file + descriptor_at, descriptor_size, shape);
    if (keys_size) {
        rmi_put_le32(file + keys_at, keys_size - 4);
        memcpy(file + keys_at + 4, swizzle_key, sizeof swizzle_key);
        memcpy(file + keys_at + 4 + sizeof swizzle_key, shape->swizzle, sizeof shape->swizzle);
    }
    return size;
}
