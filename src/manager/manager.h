/* The inside of an rm_manager, and the checks that its public calls share. */
#ifndef RMI_MANAGER_MANAGER_H
#define RMI_MANAGER_MANAGER_H

#include "bank/bank.h"
#include "load/scheduler.h"
#include "manager/sites.h"

#include <resmgr/resmgr.h>

typedef struct rmi_keyed_data rmi_keyed_data;

/* The store's mutex guards all that changes, unless it says otherwise. */
struct rm_manager {
    rmi_store store;
    rmi_scheduler scheduler;
    rmi_vfs *vfs;
    rmi_log log;
    rmi_banks banks;

    /* The main thread's. */
    bool has_clock;
    uint64_t clock_us; /* what the cache's clock said at the last update */
    uint32_t turn;     /* which kind of step an update tries first */
    uint32_t polls;    /* of the sources, in this update */

    rmi_link pins;
    bool pins_closed;
    rmi_sites sites;
    rmi_keyed_data *attachments; /* the latest first */
};

/* Each sets the last error if it fails. `call` names the public function. */
rm_result rmi_check_manager(const rm_manager *rm);
rm_result rmi_check_type_or_any(rm_manager *rm, rm_type type);
rm_result rmi_check_may_block(rm_manager *rm, const char *call);
rm_result rmi_check_main(rm_manager *rm, const char *call);
rm_result rmi_check_outermost(rm_manager *rm, const char *call); /* main, and inside no visit */

/* Takes the lock, unless rm is NULL, which sets the last error. */
static inline bool rmi_manager_lock(rm_manager *rm)
{
    if (!rm) {
        rmi_check_manager(rm);
        return false;
    }
    rmi_scheduler_lock(&rm->scheduler);
    return true;
}

static inline void rmi_manager_unlock(rm_manager *rm)
{
    rmi_scheduler_unlock(&rm->scheduler);
}

/* rmi_callback_begin and rmi_callback_end, for a caller that doesn't hold the lock. */
void rmi_manager_enter(rm_manager *rm, rmi_callback *callback, rmi_callback_kind kind);
void rmi_manager_leave(rm_manager *rm, rmi_callback *callback);

/* Takes the lock and gives the referenced resource of a handle; or NULL, with no lock and the last error set. */
rmi_resource *rmi_manager_lock_resource(rm_manager *rm, rm_handle handle);

/* RM_OK if a round of reloads had the memory that it needed; else RM_ERR_NO_MEMORY, as the last error. */
rm_result rmi_reload_result(bool had_memory);

/* For rm_destroy: runs the cleanup of each attachment, the latest first. */
void rmi_free_attachments(rm_manager *rm);

#endif
