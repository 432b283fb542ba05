/* A second manager, for mounts that the host's game must not see. */
#ifndef RMI_COMMON_PRIVATE_MANAGER_H
#define RMI_COMMON_PRIVATE_MANAGER_H

#include <resmgr/manager.h>

/* It has no threads and no mounts, and uses the host's allocator, limits and log. Give it to rm_destroy. */
rm_manager *rmi_private_manager(rm_manager *host);
/* A log callback whose user pointer is the manager to log to. */
void rmi_log_to_host(rm_log_level level, const char *message, void *host);

#endif
