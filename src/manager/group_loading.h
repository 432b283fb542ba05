/* An update's share of the work on groups. */
#ifndef RMI_MANAGER_GROUP_LOADING_H
#define RMI_MANAGER_GROUP_LOADING_H

#include "manager/manager.h"

/* With the lock: passes a new priority of a large group on to one more slice of its loads, and says whether there was
 * one. */
bool rmi_groups_prioritize(rm_manager *rm);

#endif
