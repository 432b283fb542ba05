/* Globs over canonical names. * and ? stay in a folder, ? being one UTF-8 character, and ** crosses folders. As a
 * whole segment before a slash, ** may also stand for no folder at all. Nothing else is special. */
#ifndef RMI_BASE_GLOB_MATCH_H
#define RMI_BASE_GLOB_MATCH_H

#include <resmgr/basics.h>

/* ASCII letter case doesn't count. The time is at worst the product of the two lengths. */
bool rmi_glob_match(const char *glob, const char *name);

#endif
