/* Locators, which find a member again by ids that stay the same from one run to the next. */
#ifndef RMI_BANK_LOCATOR_H
#define RMI_BANK_LOCATOR_H

#include "bank/group.h"

/* The hash of its key or, if it is unique or nameless, an id of its own. 0 if it needs one and has none yet. */
rm_id rmi_locator_id(rmi_resource *resource);
rm_id rmi_new_own_id(rmi_banks *banks);
rm_locator rmi_locator_of(rmi_banks *banks, const rmi_group *group, rmi_resource *resource);
/* Fails with RM_ERR_NOT_FOUND. */
rmi_resource *rmi_locate(rmi_banks *banks, rm_locator locator);

#endif
