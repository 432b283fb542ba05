/* The public calls that record the file and line of an acquire or a release. */
#include "manager/resources.h"
#include "store/hit.h"

rm_handle rm_taken_at(rm_manager *rm, rm_handle handle, const char *file, int line)
{
    if (rm_handle_is_null(handle) || !rmi_manager_lock(rm))
        return handle;
    rmi_sites_count(&rm->store, &rm->sites, handle, (rm_call_site){file, line, .taken = 1});
    rmi_manager_unlock(rm);
    return handle;
}

rm_result rm_release_at(rm_manager *rm, rm_handle handle, const char *file, int line)
{
    if (rm_handle_is_null(handle) || !rm)
        return rm_release(rm, handle);
    rmi_manager_lock(rm);
    bool released = rmi_hit_release(&rm->store, handle);
    if (released)
        rmi_sites_count(&rm->store, &rm->sites, handle, (rm_call_site){file, line, .released = 1});
    rmi_manager_unlock(rm);
    if (released)
        return RM_OK;
    rm_result result = rmi_refuse_release(rm, handle);
    return rm_fail(result, "%s:%d: %s", file ? file : "?", line, rm_last_message());
}
