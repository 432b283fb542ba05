/* What follows a write by the host: the resources that read the file are reloaded before the call returns. */
#include "load/upkeep/upkeep.h"

#include <string.h>

/* While an rm_begin_mounts is open nothing is checked, so the name joins the reports that wait for its end. */
static void queue_for_later(rmi_scheduler *scheduler, const char *name, rm_mount mount)
{
    const rm_allocator *allocator = &scheduler->store->allocator;
    rmi_change change = {.kind = RM_CHANGE_FILE, .mount = mount, .name = rmi_copy_string(allocator, name)};
    rmi_changes changes = {.more = scheduler->changes.expects_more};
    if (!change.name || !RMI_PUSH(allocator, &changes.list, change)) {
        rmi_free_string(allocator, change.name);
        changes.lost = true;
    }
    rmi_changes_queue(scheduler, &changes);
    rmi_poll_soon(scheduler);
}

static void reload_readers(const char *name, rm_mount mount, void *user)
{
    rmi_scheduler *scheduler = user;
    rm_id id = rmi_name_id(name, strlen(name));
    rmi_scheduler_lock(scheduler);
    if (!rmi_atomic_load_relaxed(&scheduler->stopping) && rmi_is_read(scheduler, name, id)) {
        /* Compare the stamps of all mounts: the folder may be mounted twice, and the other mount may have the name. */
        rmi_check check = {.most = RMI_CHECKED_NAMES, .all_stamps_decide = true};
        rmi_check_add(&check, name, id, mount);
        if (rmi_check_run(scheduler, &check, RMI_BY_CALL))
            rmi_reload_slices_done(scheduler, RMI_BY_CALL);
        else
            queue_for_later(scheduler, name, mount);
    }
    rmi_scheduler_unlock(scheduler);
}

static void send_event(const char *name, void *user)
{
    rmi_scheduler *scheduler = user;
    rmi_scheduler_lock(scheduler);
    if (!rmi_atomic_load_relaxed(&scheduler->stopping))
        rmi_event_emit_for_file(scheduler, name);
    rmi_scheduler_unlock(scheduler);
}

void rmi_listen_to_files(rmi_scheduler *scheduler)
{
    rmi_vfs_listener listener = {.file_written = reload_readers,
                                 .streamed_file_changed = scheduler->config.on_event ? send_event : NULL,
                                 .user = scheduler};
    rmi_vfs_set_listener(scheduler->vfs, &listener);
}
