/* Globs over canonical names. * and ? stay in a folder, ? being one UTF-8 character, and ** crosses folders. As a
 * whole segment before a slash, ** may also stand for no folder at all. Nothing else is special. */
#ifndef RMI_NAME_GLOB_H
#define RMI_NAME_GLOB_H

#include <resmgr/basics.h>

/* Separators and dots are treated as in a name, and brackets mean nothing. NULL gives the glob that matches all. Fails
 * with RM_ERR_NAME or RM_ERR_LIMIT. out is not the glob itself. */
rm_result rmi_glob_normalize(const char *glob, char out[RM_MAX_NAME + 1]);

/* ASCII letter case doesn't count. The time is at worst the product of the two lengths. */
bool rmi_glob_match(const char *glob, const char *name);

/* The length of the folder that every match is under, with its last slash: 9 for "ui/icons/a*.png", 0 for "*.png". */
size_t rmi_glob_prefix_length(const char *glob);

#endif
