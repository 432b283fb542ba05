/* Making a manager, and destroying it. */
#include "store/lifetime.h"
#include "manager/banks.h"
#include "manager/inspect/leaks.h"
#include "manager/pins.h"

/* The threads have stopped. */
static void free_manager(rm_manager *rm)
{
    rm_allocator allocator = rm->store.allocator;
    rmi_scheduler_free(&rm->scheduler);
    rmi_free_pins(rm);
    rmi_vfs_destroy(rm->vfs);
    rmi_free_attachments(rm);
    rmi_sites_free(&allocator, &rm->sites);
    rmi_store_free(&rm->store);
    RMI_DELETE(&allocator, rm);
}

rm_manager *rm_create(const rm_config *config)
{
    const rm_config defaults = {0};
    config = config ? config : &defaults;
    if (!config->allocator.alloc != !config->allocator.free) {
        rm_fail(RM_ERR_ARGUMENT, "an allocator needs both alloc and free");
        return NULL;
    }
    rm_allocator allocator = rmi_allocator_or_default(&config->allocator);
    rm_manager *rm = RMI_NEW(&allocator, rm_manager);
    if (!rm)
        return NULL;
    rm->log = (rmi_log){config->log, config->user, config->log_level};
    rm->vfs = rmi_vfs_create(&allocator, &rm->log);
    if (!rm->vfs) {
        RMI_DELETE(&allocator, rm);
        return NULL;
    }
    rmi_list_init(&rm->pins);
    rmi_sites_init(&rm->sites);
    rmi_store_init(&rm->store, &allocator, config);
    rm->store.vfs = rm->vfs;
    rmi_banks_init(&rm->banks, &rm->store);
    if (rmi_scheduler_start(&rm->scheduler, rm, &rm->store, rm->vfs, &rm->log, config) == RM_OK)
        return rm;
    rmi_scheduler_stop(&rm->scheduler);
    free_manager(rm);
    return NULL;
}

size_t rm_destroy(rm_manager *rm)
{
    if (!rm)
        return 0;
    if (rmi_check_outermost(rm, "rm_destroy") != RM_OK) {
        rmi_logf(&rm->log, RM_LOG_ERROR, "%s", rm_last_message());
        return 0;
    }
    rmi_scheduler_stop(&rm->scheduler);
    /* What cached data gives back in its unload is no leak. */
    rmi_manager_lock(rm);
    rmi_scheduler_free_unwanted(&rm->scheduler);
    rmi_manager_unlock(rm);
    size_t leaks = rmi_report_leaks(rm);
    rmi_close_pins(rm);
    rmi_close_banks(rm);
    free_manager(rm);
    return leaks;
}
