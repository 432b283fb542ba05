/* Checking a deflate stream without inflating it. */
#ifndef RMI_LOADERS_IMAGE_DEFLATE_H
#define RMI_LOADERS_IMAGE_DEFLATE_H

#include <resmgr/basics.h>

/* Counts the bytes that a stream inflates to, and stops once they are more than `most`. False if it is damaged or cut
 * short before that. */
bool rmi_deflate_measure(rm_bytes stream, uint64_t most, uint64_t *size);

#endif
