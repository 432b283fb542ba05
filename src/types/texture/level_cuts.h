/* Where to cut a texture file into pieces, so that each of its levels can be read alone. */
#ifndef RMI_TEXTURE_LEVEL_CUTS_H
#define RMI_TEXTURE_LEVEL_CUTS_H

#include "types/texture/formats.h"

#define RMI_LEVEL_CUTS_HEAD 8192 /* how much of a file is searched for its header */

typedef struct rmi_level_cuts {
    uint32_t count; /* 0 for a file that is not read level by level */
    uint64_t at[2 * RMI_MAX_LEVELS];
    uint64_t images, image_stride; /* as in rmi_container: the cuts repeat for each image */
} rmi_level_cuts;

/* `head` is the file's start: RMI_LEVEL_CUTS_HEAD bytes or more, or all of it. A damaged texture gets no cuts. */
rmi_level_cuts rmi_find_level_cuts(rm_bytes head, uint64_t file_size);
/* The first cut after an offset, or UINT64_MAX. */
uint64_t rmi_next_level_cut(const rmi_level_cuts *cuts, uint64_t offset);

#endif
