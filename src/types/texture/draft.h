/* A texture that a loader is making: which of its levels are wanted, and their memory. Failures set the last error. */
#ifndef RMI_TEXTURE_DRAFT_H
#define RMI_TEXTURE_DRAFT_H

#include "types/texture/formats.h"

#include <resmgr/load.h>

typedef struct rmi_texture_draft {
    rm_texture *texture;          /* the load's data */
    rm_bytes *level;              /* its levels */
    uint32_t first, end;          /* the levels that the loader has to supply */
    uint8_t *out[RMI_MAX_LEVELS]; /* where each of those goes, after rmi_draft_allocate */
} rmi_texture_draft;

rm_texture_desc rmi_texture_desc_for(rm_load *load);

/* Chooses the level of detail, once for each load. The shape must have passed rmi_check_texture_shape. */
uint32_t rmi_choose_first_level(rm_load *load, const rm_texture *shape);
/* Sets the load's data, and takes over the levels that are shown already. in_place says that the levels will point into
 * the file, so none is copied. */
rm_result rmi_draft_begin(rmi_texture_draft *draft, rm_load *load, const rm_texture *shape, uint32_t first,
                          bool in_place);
/* For a loader that can't point the levels into its file. */
rm_result rmi_draft_allocate(rmi_texture_draft *draft, rm_load *load);

#endif
