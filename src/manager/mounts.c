/* The public calls on mounts. */
#include "manager/manager.h"

/* Reloads what the change has made stale. The change itself stands, even if there is no memory for that. */
static void reload_for(rm_manager *rm, rmi_mount_change change)
{
    rmi_manager_lock(rm);
    rmi_mount_changed(&rm->scheduler, change);
    rmi_manager_unlock(rm);
    rmi_vfs_check_all_streamed(rm->vfs);
}

static rm_mount mounted(rm_manager *rm, rm_mount mount)
{
    if (mount.bits)
        reload_for(rm, (rmi_mount_change){mount, .may_gain = true});
    return mount;
}

rm_mount rm_mount_source(rm_manager *rm, const rm_source_desc *source, const rm_mount_desc *desc)
{
    if (rm)
        return mounted(rm, rmi_vfs_mount_source(rm->vfs, source, desc));
    if (source && source->destroy)
        source->destroy(source->user);
    rmi_check_manager(rm);
    return (rm_mount){0};
}

rm_mount rm_mount_dir(rm_manager *rm, const char *path, const rm_mount_desc *desc)
{
    return rmi_check_manager(rm) == RM_OK ? mounted(rm, rmi_vfs_mount_dir(rm->vfs, path, desc)) : (rm_mount){0};
}

rm_mount rm_mount_memory(rm_manager *rm, const rm_memory_file *files, size_t count, const rm_mount_desc *desc)
{
    if (rmi_check_manager(rm) != RM_OK)
        return (rm_mount){0};
    return mounted(rm, rmi_vfs_mount_memory(rm->vfs, files, count, desc));
}

rm_result rm_unmount(rm_manager *rm, rm_mount mount)
{
    rm_result result = rmi_check_manager(rm) == RM_OK ? rmi_vfs_unmount(rm->vfs, mount) : RM_ERR_ARGUMENT;
    if (result == RM_OK)
        reload_for(rm, (rmi_mount_change){mount, .may_lose = true});
    return result;
}

rm_result rm_set_mount_priority(rm_manager *rm, rm_mount mount, int priority)
{
    rm_result result =
        rmi_check_manager(rm) == RM_OK ? rmi_vfs_set_priority(rm->vfs, mount, priority) : RM_ERR_ARGUMENT;
    if (result == RM_OK)
        reload_for(rm, (rmi_mount_change){mount, .may_gain = true, .may_lose = true});
    return result;
}

rm_result rm_wake_mount(rm_manager *rm, rm_mount mount)
{
    if (rmi_check_manager(rm) != RM_OK || rmi_vfs_wake(rm->vfs, mount) != RM_OK)
        return rm_last_result();
    rmi_manager_lock(rm);
    rmi_poll_soon(&rm->scheduler);
    rmi_manager_unlock(rm);
    return RM_OK;
}

rm_result rm_begin_mounts(rm_manager *rm)
{
    if (!rmi_manager_lock(rm))
        return RM_ERR_ARGUMENT;
    rmi_mounts_begin(&rm->scheduler);
    rmi_manager_unlock(rm);
    return RM_OK;
}

rm_result rm_end_mounts(rm_manager *rm)
{
    if (!rmi_manager_lock(rm))
        return RM_ERR_ARGUMENT;
    bool begun = rmi_mounts_end(&rm->scheduler);
    rmi_manager_unlock(rm);
    return begun ? RM_OK : rm_fail(RM_ERR_ARGUMENT, "rm_end_mounts has no rm_begin_mounts to end");
}

size_t rm_get_mount_label(rm_manager *rm, rm_mount mount, char *text, size_t capacity)
{
    return rmi_check_manager(rm) == RM_OK ? rmi_vfs_label(rm->vfs, mount, text, capacity) : 0;
}

size_t rm_mounts_of(rm_manager *rm, const char *name, rm_mount *out, size_t capacity)
{
    rmi_name parsed;
    if (rmi_check_manager(rm) != RM_OK || rmi_name_parse(&parsed, name) != RM_OK)
        return 0;
    return rmi_vfs_mounts_of(rm->vfs, parsed.chars, out, capacity);
}

rm_result rm_list(rm_manager *rm, const char *glob, bool (*visit)(const rm_entry *entry, void *user), void *user)
{
    if (rmi_check_manager(rm) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_callback callback;
    rmi_manager_enter(rm, &callback, RMI_VISIT);
    rm_result result = rmi_vfs_list(rm->vfs, glob, visit, user);
    rmi_manager_leave(rm, &callback);
    return result;
}
