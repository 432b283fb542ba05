/* Makes a second manager that shares the host's settings. */
#include "common/private_manager.h"

void rmi_log_to_host(rm_log_level level, const char *message, void *host)
{
    rm_log(host, level, "%s", message);
}

rm_manager *rmi_private_manager(rm_manager *host)
{
    return rm_create(&(rm_config){
        .allocator = rm_get_allocator(host), .limits = rm_get_limits(host), .log = rmi_log_to_host, .user = host});
}
