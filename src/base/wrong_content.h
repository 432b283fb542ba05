/* Recognises what often ends up under an asset's name by mistake: a Git LFS pointer or an HTML page. */
#ifndef RMI_BASE_WRONG_CONTENT_H
#define RMI_BASE_WRONG_CONTENT_H

#include <resmgr/basics.h>

/* How much of a file's start to pass as `head`, or all of a shorter file. */
#define RMI_WRONG_CONTENT_HEAD 1024

bool rmi_is_lfs_pointer(rm_bytes head);

/* What the file really is and how to cure that, worded to follow "it is ". NULL if it is neither of the two, or if it
 * is HTML under a name that says so. */
const char *rmi_wrong_content(const char *name, rm_bytes head);

/* Call this after reading a file has failed. If wrong content explains the failure, it puts that in front of the
 * thread's last message. Returns `failure`. */
rm_result rmi_blame_content(rm_result failure, const char *name, rm_bytes head);

#endif
