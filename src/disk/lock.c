/* Lets one call of the catalog at a time change a folder, among all threads and processes. */
#include "disk/paths.h"

#include "base/error.h"
#include "base/os/thread.h"

#include <string.h>

#define LOCK_NAME RMI_OWN_FOLDER "/lock"
#define RETRY_US 10000
#define PATIENCE_S 60
/* Whoever lets go removes the file and its empty folder, which for a moment fails another's try. */
#define MOST_MISSES 8

/* RM_PENDING if another has the lock. */
static rm_result try_lock(rmi_folder_lock *lock, const char *folder)
{
    bool exists;
    rm_result result = rmi_folder_locate(folder, LOCK_NAME, lock->path, &exists);
    if (result == RM_OK)
        result = rmi_make_folders_above(lock->path);
    if (result != RM_OK)
        return result;
    uint64_t size;
    result = rmi_file_claim(lock->path, &lock->file, &size);
    lock->held = result == RM_OK;
    if (lock->held)
        rmi_remove_abandoned_asides(lock->path);
    return result == RM_ERR_EXISTS ? RM_PENDING : result;
}

rm_result rmi_folder_take(rmi_folder_lock *lock, const char *folder)
{
    uint64_t deadline_us = rmi_now_us() + PATIENCE_S * UINT64_C(1000000);
    rmi_file_status status;
    lock->made = rmi_path_status(folder, false, &status) == RM_ERR_NOT_FOUND ? folder : NULL;
    for (int misses = 0;;) {
        rm_result result = try_lock(lock, folder);
        bool missed = result == RM_ERR_NOT_FOUND || result == RM_ERR_IO;
        if (result != RM_PENDING && (!missed || ++misses > MOST_MISSES))
            return result;
        if (rmi_now_us() > deadline_us)
            return rm_fail(RM_ERR_TIMEOUT,
                           "another install or uninstall has been changing \"%s\" for %d s; try again later", folder,
                           PATIENCE_S);
        rmi_sleep_us(RETRY_US);
    }
}

void rmi_folder_let_go(rmi_folder_lock *lock)
{
    if (!lock->held)
        return;
    rmi_kept_error error;
    rmi_keep_error(&error);
    rmi_remove_file(lock->path);
    rmi_file_close(lock->file);
    *strrchr(lock->path, '/') = '\0';
    rmi_remove_empty_folder(lock->path);
    if (lock->made)
        rmi_remove_empty_folder(lock->made);
    lock->held = false;
    rmi_restore_error(&error);
}
