/* Tells the library's cookers whether the pack that calls them has rm_pack_desc.trusted. rm_cooker has no argument for
 * that, so it is kept for the calling thread, where it also reaches through a host's cooker that wraps one of ours. */
#ifndef RMI_COMMON_COOK_TRUST_H
#define RMI_COMMON_COOK_TRUST_H

#include <stdbool.h>

/* Set it just before calling a cooker, and clear it just after. */
void rmi_set_cooking_trusted(bool trusted);
bool rmi_cooking_trusted(void);

#endif
