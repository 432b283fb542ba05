/* What the public calls on groups share with the rest of the manager. */
#ifndef RMI_MANAGER_GROUPS_H
#define RMI_MANAGER_GROUPS_H

#include "bank/member.h"
#include "manager/manager.h"

/* With the lock: adds a resource that a request has just given, and raises it to the group's priority. It is released
 * if it can't be added. NULL stands for a request that failed, whose error is then returned. addition may be NULL. */
rm_result rmi_group_take(rm_manager *rm, rmi_group *group, rmi_resource *resource, rmi_addition *addition);
/* Adds what was just acquired to the groups that are recording. Takes the lock. */
void rmi_record_use(rm_manager *rm, rm_handle handle);

#endif
