/* Hints to the system about memory. */
#ifndef RMI_BASE_PAGES_H
#define RMI_BASE_PAGES_H

#include <stddef.h>

/* Says that all of a block is about to be written, so that the system maps its pages in one call instead of one page
 * fault each. It does only what those writes would, so the block may come from any allocator. It changes no byte, and
 * does nothing where the system has no such call. */
void rmi_prepare_pages(void *block, size_t size);

#endif
