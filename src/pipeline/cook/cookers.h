/* The cookers that rules can name. */
#ifndef RMI_PIPELINE_COOKERS_H
#define RMI_PIPELINE_COOKERS_H

#include "base/array.h"

#include <resmgr/cook.h>

/* Indexes the host's cookers and then the library's; NULL past the last. */
const rm_cooker_desc *rmi_cooker_at(const rm_cook_desc *desc, size_t index);
/* The first with this name, or NULL. */
const rm_cooker_desc *rmi_find_cooker(const rm_cook_desc *desc, const char *name);
/* The library's cookers emit nothing under another name than the file's own. */
bool rmi_is_library_cooker(const rm_cooker_desc *cooker);

/* An rm_cook_desc that owns all it points to, and whose path to the rules is absolute. */
typedef struct rmi_cook_desc_copy {
    rm_cook_desc desc;
    RMI_ARRAY(rm_cooker_desc) cookers;
    rmi_strings strings;
} rmi_cook_desc_copy;

/* copy is zeroed. Free it even if this fails. */
rm_result rmi_cook_desc_copy_from(const rm_allocator *allocator, const rm_cook_desc *desc, rmi_cook_desc_copy *copy);
void rmi_cook_desc_free(const rm_allocator *allocator, rmi_cook_desc_copy *copy);

#endif
