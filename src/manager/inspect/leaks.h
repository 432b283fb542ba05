/* The report of leaks, for rm_destroy. */
#ifndef RMI_MANAGER_LEAKS_H
#define RMI_MANAGER_LEAKS_H

#include "manager/manager.h"

/* Logs the references that were never released and what they hold, and returns how many resources have some. The
 * manager's threads have stopped, and the lock is not held. */
size_t rmi_report_leaks(rm_manager *rm);

#endif
