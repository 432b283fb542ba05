/* Lets one caller at a time change a folder, among all threads and processes. */
#ifndef RMI_DISK_LOCK_H
#define RMI_DISK_LOCK_H

#include "base/os/file.h"

/* Zero it before use. */
typedef struct rmi_folder_lock {
    /* Optional. Called every few milliseconds while another has the lock; a failure ends the wait. */
    rm_result (*keep_waiting)(void *user);
    void *user;

    bool held;
    const char *made; /* the folder, if it was made for the lock; it is removed again if it is still empty */
    rmi_file file;
    char path[RMI_PATH_SIZE];
} rmi_folder_lock;

/* Makes the folder if need be, and waits for its lock: RM_ERR_TIMEOUT after a minute. The system releases the lock of
 * a process that dies, and the files which that process had staged are removed here. */
rm_result rmi_folder_take(rmi_folder_lock *lock, const char *folder);
/* Does nothing if the lock isn't held. It keeps the last error. */
void rmi_folder_let_go(rmi_folder_lock *lock);

#endif
