/* A texture file as its header describes it, and the readers of those headers. Each checks every size against the file,
 * and allocates nothing. Failures set the last error. */
#ifndef RMI_TEXTURE_CONTAINER_H
#define RMI_TEXTURE_CONTAINER_H

#include "types/texture/formats.h"

#include <resmgr/manager.h>
#include <resmgr/stream.h>

typedef enum rmi_packing { RMI_PACKING_NONE, RMI_PACKING_ZSTD, RMI_PACKING_ZLIB, RMI_PACKING_BASIS } rmi_packing;

typedef struct rmi_stored_level {
    uint64_t offset, size; /* of the first image's part */
    uint64_t row_size;     /* set only if the rows are padded, to 4 bytes */
} rmi_stored_level;

typedef struct rmi_container {
    /* Set by the caller of a reader. */
    rm_stream *stream; /* NULL to read a header from `head`, the file's first bytes */
    rm_bytes head;
    uint64_t size;
    rm_limits limits;

    rm_texture shape; /* with no level array. For Basis Universal data, vk_format is 0 */
    rmi_packing packing;
    rmi_stored_level stored[RMI_MAX_LEVELS];
    /* DDS stores each layer and face with all of its levels, so there a level is in that many parts, this far apart. */
    uint64_t images, image_stride;
} rmi_container;

rm_result rmi_read_dds_header(rmi_container *file);
rm_result rmi_read_ktx1_header(rmi_container *file);
rm_result rmi_read_ktx2_header(rmi_container *file);

/* ---- For the readers ---- */

rm_result rmi_read_container_bytes(const rmi_container *file, uint64_t offset, void *buffer, size_t size);

/* Takes sides and a count of layers in which 0 means "none", as KTX stores them. */
void rmi_set_ktx_shape(rm_texture *shape, const uint32_t sides[3], uint32_t layers, uint32_t faces, uint32_t levels);
/* Sets the orientation and the swizzle from KTX's keys and values. Whatever is damaged there is ignored. */
rm_result rmi_read_ktx_metadata(rmi_container *file, uint64_t offset, uint64_t size);

/* Checks that a shape is possible and within the limits. Afterwards no sum of its levels' sizes overflows. */
rm_result rmi_check_texture_shape(const rm_texture *shape, const rm_limits *limits);

#endif
