/* Block compression. */
#ifndef RMI_TEXTURE_BLOCKS_H
#define RMI_TEXTURE_BLOCKS_H

#include <resmgr/image.h>

/* Compresses an RGBA8 image to RMI_VK_BC1_RGB, RMI_VK_BC3, RMI_VK_BC4 (its red) or RMI_VK_BC5 (its red and green). */
void rmi_compress_blocks(uint8_t *out, const rm_image *image, uint32_t vk_format);

#endif
