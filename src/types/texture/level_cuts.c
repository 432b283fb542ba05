/* Finds the bounds of a texture file's levels, for the pack writer. */
#include "types/texture/level_cuts.h"

#include "base/bytes.h"
#include "types/texture/container.h"

#define SMALLEST_FILE 4096 /* up to this size, a file is read in one piece anyway */
#define SMALLEST_LEVEL 256 /* the smaller ones stay together, in KTX2 with the header */

static bool read_container_header(rmi_container *file)
{
    if (rmi_has_text_at(file->head, 0, "\xabKTX 20"))
        return rmi_read_ktx2_header(file) == RM_OK;
    if (rmi_has_text_at(file->head, 0, "\xabKTX 11"))
        return rmi_read_ktx1_header(file) == RM_OK;
    return rmi_has_text_at(file->head, 0, "DDS ") && rmi_read_dds_header(file) == RM_OK;
}

rmi_level_cuts rmi_find_level_cuts(rm_bytes head, uint64_t file_size)
{
    rmi_container file = {.head = {head.data, head.size < RMI_LEVEL_CUTS_HEAD ? head.size : RMI_LEVEL_CUTS_HEAD},
                          .size = file_size,
                          .limits = {.file_bytes = UINT64_MAX, .image_pixels = UINT64_MAX, .image_side = 1 << 20},
                          .images = 1};
    rmi_level_cuts cuts = {0};
    /* A transcoder is given the whole file. */
    if (file_size <= SMALLEST_FILE || !read_container_header(&file) || file.shape.levels < 2 ||
        file.packing == RMI_PACKING_BASIS)
        return cuts;
    cuts.images = file.images;
    cuts.image_stride = file.image_stride;
    for (uint32_t level = 0; level < file.shape.levels; level++) {
        const rmi_stored_level *stored = &file.stored[level];
        if (stored->size >= SMALLEST_LEVEL) {
            cuts.at[cuts.count++] = stored->offset;
            cuts.at[cuts.count++] = stored->offset + stored->size;
        }
    }
    return cuts;
}

uint64_t rmi_next_level_cut(const rmi_level_cuts *cuts, uint64_t offset)
{
    uint64_t next = UINT64_MAX;
    for (uint32_t i = 0; i < cuts->count; i++) {
        uint64_t cut = cuts->at[i];
        if (cut <= offset && cuts->images > 1) {
            uint64_t image = (offset - cut) / cuts->image_stride + 1;
            cut += image < cuts->images ? image * cuts->image_stride : 0;
        }
        if (cut > offset && cut < next)
            next = cut;
    }
    return next;
}
