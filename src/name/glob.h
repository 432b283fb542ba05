/* Globs in canonical form. base/glob_match.h gives their syntax. */
#ifndef RMI_NAME_GLOB_H
#define RMI_NAME_GLOB_H

#include "base/glob_match.h"

/* Separators and dots are treated as in a name, and brackets mean nothing. NULL gives the glob that matches all. Fails
 * with RM_ERR_NAME or RM_ERR_LIMIT. out is not the glob itself. */
rm_result rmi_glob_normalize(const char *glob, char out[RM_MAX_NAME + 1]);

/* The length of the folder that every match is under, with its last slash: 9 for "ui/icons/a*.png", 0 for "*.png". */
size_t rmi_glob_prefix_length(const char *glob);

#endif
