/* What the public calls on banks share with the rest of the manager. */
#ifndef RMI_MANAGER_BANKS_H
#define RMI_MANAGER_BANKS_H

#include "manager/manager.h"

/* Takes the lock and returns the group of a handle; or NULL, without the lock and with the last error set. */
rmi_group *rmi_manager_lock_group(rm_manager *rm, rm_group group);
/* For rm_destroy, without the lock: warns of the banks that are left, and destroys them. No more can be made
 * afterwards. */
void rmi_close_banks(rm_manager *rm);

#endif
