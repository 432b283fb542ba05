/* Changing a folder on disk: all of several files or none, and never outside it. */
#ifndef RMI_LOADERS_CATALOG_FOLDER_H
#define RMI_LOADERS_CATALOG_FOLDER_H

#include <resmgr/manager.h>

#include "base/array.h"
#include "base/map.h"
#include "base/os/file.h"
#include "base/text.h"

/* ---- Paths: catalog_folder.c ---- */

/* The path of a canonical name in a folder, spelt as what is there already, and whether there is such a file. Fails if
 * the way leads through a link, or something else is in it. */
rm_result rmi_folder_locate(const char *folder, const char *name, char path[RMI_PATH_SIZE], bool *exists);
/* Follows the folders of a name, and leaves its last part alone. RM_ERR_NOT_FOUND, with the path written, if one of
 * them isn't there. */
rm_result rmi_folder_follow(const char *folder, const char *name, char path[RMI_PATH_SIZE]);
/* Removes the folders of a path that are empty, as far up as its name reaches. */
void rmi_folder_prune(char *path, const char *name);
/* Removes a file, if it is there, and the folders that this leaves empty. */
rm_result rmi_folder_remove(const char *folder, const char *name);

/* ---- Adding files: catalog_staging.c ---- */

/* A file's bytes: a stream's, or else those in memory. */
typedef struct rmi_content {
    rm_stream *stream;
    rm_bytes bytes;
} rmi_content;

typedef struct rmi_staged_file {
    char *name; /* its last part is spelt as the file on disk is */
    bool unchanged, replaces;
} rmi_staged_file;

typedef struct rmi_staging {
    rm_allocator allocator;
    const char *folder;
    char aside[64]; /* the name of the folder where the files wait, as "0", "1"...; "" until it is made */
    RMI_ARRAY(rmi_staged_file) files;
} rmi_staging;

/* From the first file added until rmi_staging_clear, the caller holds the folder's lock. */
rmi_staging rmi_staging_start(rm_manager *rm, const char *folder);
/* Writes a file aside. One that differs from what has its name is RM_ERR_EXISTS, unless it may replace that. */
rm_result rmi_staging_add(rmi_staging *staging, const char *name, rmi_content content, bool may_replace);
/* The same for a name in RMI_OWN_FOLDER, which rmi_staging_add refuses. It is added last. */
rm_result rmi_staging_add_own(rmi_staging *staging, const char *name, rmi_content content);
/* Renames the files into place: our own first, then the rest as they were added. If that fails, it is undone. */
rm_result rmi_staging_commit(rmi_staging *staging);
/* Removes what is left aside, and keeps the last error. */
void rmi_staging_clear(rmi_staging *staging);
/* The same, and frees the list of files. */
void rmi_staging_end(rmi_staging *staging);
/* Removes what killed processes left aside. The caller has just taken the lock at this path. */
void rmi_remove_abandoned_asides(const char *lock_path);

/* ---- One change at a time: catalog_lock.c ---- */

typedef struct rmi_folder_lock {
    bool held;
    const char *made; /* the folder, if it was made for the lock: it goes again unless it is used */
    rmi_file file;
    char path[RMI_PATH_SIZE];
} rmi_folder_lock;

/* Makes the folder if need be, and waits until no other has its lock. A process that dies lets go, and what
 * it left aside is removed here. */
rm_result rmi_folder_take(rmi_folder_lock *lock, const char *folder);
/* Does nothing with a lock that isn't held, and keeps the last error. */
void rmi_folder_let_go(rmi_folder_lock *lock);

/* ---- The record of the files that were installed only for the sake of others: catalog_record.c ---- */

#define RMI_RECORD_NAME RMI_OWN_FOLDER "/brought"

typedef struct rmi_brought {
    rm_allocator allocator;
    rmi_map names; /* by id */
    bool changed;
} rmi_brought;

/* A folder with no record has an empty one. Free it even if this fails. */
rm_result rmi_brought_read(rmi_brought *record, rm_manager *rm, const char *folder);
bool rmi_brought_has(const rmi_brought *record, const char *name);
rm_result rmi_brought_add(rmi_brought *record, const char *name);
void rmi_brought_remove(rmi_brought *record, const char *name);
/* Stages the record if it has changed. */
rm_result rmi_brought_stage(const rmi_brought *record, rmi_staging *staging);
void rmi_brought_free(rmi_brought *record);

#endif
