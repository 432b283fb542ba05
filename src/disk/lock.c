/* Locks a folder, through a file in it that the operating system locks. */
#include "disk/lock.h"

#include "base/assert.h"
#include "base/error.h"
#include "base/os/thread.h"
#include "disk/paths.h"
#include "disk/staging.h"

#include <string.h>

#define RETRY_US 10000
#define TIMEOUT_S 60
/* Unlocking removes the file and its folder, so a try at that moment can fail although nothing is wrong. */
#define MOST_FAILED_TRIES 8

/* RM_PENDING if another has the lock. */
static rm_result try_lock(rmi_folder_lock *lock, const char *folder)
{
    rm_result result = rmi_make_own_folder(folder, "lock", lock->path);
    if (result != RM_OK)
        return result;
    uint64_t size;
    result = rmi_file_claim(lock->path, &lock->file, &size);
    lock->held = result == RM_OK;
    if (lock->held)
        rmi_remove_abandoned_staging(folder);
    return result == RM_ERR_EXISTS ? RM_PENDING : result;
}

rm_result rmi_folder_take(rmi_folder_lock *lock, const char *folder)
{
    RMI_ASSERT(!lock->held);
    uint64_t deadline_us = rmi_now_us() + TIMEOUT_S * UINT64_C(1000000);
    rmi_file_status status;
    lock->made = rmi_path_status(folder, false, &status) == RM_ERR_NOT_FOUND ? folder : NULL;
    for (int failures = 0;;) {
        rm_result result = try_lock(lock, folder);
        bool may_be_a_race = result == RM_ERR_NOT_FOUND || result == RM_ERR_IO;
        if (result != RM_PENDING && (!may_be_a_race || ++failures > MOST_FAILED_TRIES))
            return result;
        if (rmi_now_us() > deadline_us)
            return rm_fail(RM_ERR_TIMEOUT,
                           "another program or thread has been changing \"%s\" for %d s; try again later", folder,
                           TIMEOUT_S);
        result = lock->keep_waiting ? lock->keep_waiting(lock->user) : RM_OK;
        if (result != RM_OK)
            return result;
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
