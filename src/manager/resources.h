/* What the public calls on one handle share with those that track references. */
#ifndef RMI_MANAGER_RESOURCES_H
#define RMI_MANAGER_RESOURCES_H

#include "manager/manager.h"

/* Sets the last error to why a handle had no reference to release, and returns its result. Needs no lock. */
rm_result rmi_refuse_release(rm_manager *rm, rm_handle handle);

#endif
