/* The layout of a KTX2 file, and writing one. */
#ifndef RMI_TEXTURE_KTX2_H
#define RMI_TEXTURE_KTX2_H

#include "types/texture/formats.h"

#define RMI_KTX2_SIGNATURE "\xabKTX 20\xbb\r\n\x1a\n"
#define RMI_KTX2_HEADER_SIZE 80
#define RMI_KTX2_INDEX_ENTRY_SIZE 24
#define RMI_COOKED_TEXTURE "ktx2"

/* For a 2D texture in a format of the texture cooker: gives the file's size, and each level's offset in it. With a
 * zeroed `file` of that size, it also writes all that comes before the levels. */
uint64_t rmi_lay_out_ktx2(const rm_texture *shape, uint8_t *file, uint64_t offsets[RMI_MAX_LEVELS]);

#endif
