/* Adds several files to a folder as one change: each is written to a temporary folder, and then all are renamed. */
#ifndef RMI_DISK_STAGING_H
#define RMI_DISK_STAGING_H

#include "base/array.h"
#include "disk/content.h"
#include "disk/paths.h"

typedef enum rmi_staged_change { RMI_STAGED_NEW, RMI_STAGED_REPLACED, RMI_STAGED_UNCHANGED } rmi_staged_change;

typedef struct rmi_staged_file {
    char *name;    /* spelled as on disk */
    uint64_t hash; /* see rmi_content_hash */
    rmi_staged_change change;
} rmi_staged_file;

/* Set the folder and zero the rest. The caller holds the folder's lock from the first file until rmi_staging_clear. */
typedef struct rmi_staging {
    rmi_folder *folder;
    RMI_ARRAY(rmi_staged_file) files;
    char temporary[RMI_PATH_SIZE]; /* the folder where the files wait, as "0", "1"...; "" until it is made */
} rmi_staging;

/* Stages a file, which is then the last of staging->files. If a different file has its name, it fails with
 * RM_ERR_EXISTS unless may_replace is set. A name that could leave the folder, or is the library's, is RM_ERR_NAME. */
rm_result rmi_staging_add(rmi_staging *staging, const char *name, rmi_content content, bool may_replace);
/* Stages one file of RMI_OWN_FOLDER, such as a record of the others. It is added last, and renamed first. */
rm_result rmi_staging_add_own(rmi_staging *staging, const char *name, rmi_content content);
/* Renames the files into place in the order they were added, and flushes their folders. A failure undoes all. */
rm_result rmi_staging_commit(rmi_staging *staging);
/* Removes the temporary folder. It keeps the last error. */
void rmi_staging_clear(rmi_staging *staging);
/* The same, and frees the list of files. */
void rmi_staging_free(rmi_staging *staging);

/* Removes the temporary folders of processes that were killed. The caller has just taken the folder's lock. */
void rmi_remove_abandoned_staging(const char *folder);

#endif
