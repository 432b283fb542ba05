/* The GPU formats that the library knows, and the sizes of their levels. */
#ifndef RMI_TEXTURE_FORMATS_H
#define RMI_TEXTURE_FORMATS_H

#include <resmgr/texture.h>

#define RMI_MAX_LEVELS 32 /* of a side of 32 bits */

/* The VkFormats that the code names. An sRGB or signed variant is at a fixed distance from its plain format. */
enum {
    RMI_VK_R8 = 9,
    RMI_VK_RG8 = 16,
    RMI_VK_RGB8 = 23,
    RMI_VK_RGBA8 = 37,
    RMI_VK_BGRA8 = 44,
    RMI_VK_SRGB_STEP = 6, /* from each of those */
    RMI_VK_R16 = 70,
    RMI_VK_RG16 = 77,
    RMI_VK_RGB16 = 84,
    RMI_VK_RGBA16 = 91,
    RMI_VK_R32F = 100,
    RMI_VK_RG32F = 103,
    RMI_VK_RGB32F = 106,
    RMI_VK_RGBA32F = 109,
    RMI_VK_BC1_RGB = 131, /* each BC format is followed by its variant */
    RMI_VK_BC1_RGBA = 133,
    RMI_VK_BC2 = 135,
    RMI_VK_BC3 = 137,
    RMI_VK_BC4 = 139,
    RMI_VK_BC5 = 141,
    RMI_VK_ETC2_RGB = 147
};

/* Both give 0 if there is no such format. A compressed format has 0 for gl_format and gl_type. */
uint32_t rmi_format_from_dxgi(uint32_t dxgi_format);
uint32_t rmi_format_from_gl(uint32_t gl_internal_format, uint32_t gl_format, uint32_t gl_type);

static inline uint32_t rmi_level_side(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

/* The number of levels down to a single texel. */
uint32_t rmi_full_level_count(const rm_texture *texture);

#endif
