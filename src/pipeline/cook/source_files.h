/* The files that cookers read: finding and hashing them, and recording them in a job's recipe. */
#ifndef RMI_PIPELINE_SOURCE_FILES_H
#define RMI_PIPELINE_SOURCE_FILES_H

#include "base/map.h"
#include "base/os/file.h"
#include "base/os/thread.h"
#include "pipeline/cook/records.h"

typedef struct rmi_source_files {
    rm_manager *rm; /* has the sources mounted */
    rm_allocator allocator;
    rm_mount folder_mount;            /* null if all sources are in memory */
    char folder[RMI_PATH_SIZE];       /* its real path, or "" */
    char rules_folder[RMI_PATH_SIZE]; /* where commands run */
    bool trusted, dot_files;
    /* For one build, which hashes each input once however many jobs read it: when it began. 0 for a mount. */
    int64_t build_start_ms;
    rmi_mutex mutex; /* guards hashes */
    rmi_map hashes;  /* a hash of a kind and a name -> an rmi_hash128 */
} rmi_source_files;

/* The context of a job. Set all but the last two fields. */
typedef struct rmi_recorder {
    rmi_source_files *sources;
    const char *file; /* the name of the one being cooked */
    rm_allocator allocator;
    /* Optional. It is told of each input before that is read, if possible. A mounted name is canonical here. */
    void (*on_input)(rmi_input_kind kind, const char *name, void *user);
    void *user;
    int64_t start_ms; /* an input on disk that changes after this may have been read in either state */

    rmi_recipe recipe;
    enum { RMI_CACHEABLE = 0, RMI_INPUT_UNREADABLE, RMI_INPUT_CHANGED } doubt;
} rmi_recorder;

void rmi_source_files_free(rmi_source_files *sources);

/* The path of an input on disk or of a program. RM_ERR_NOT_FOUND for a program that is not on the PATH. */
rm_result rmi_input_path(const rmi_source_files *sources, rmi_input_kind kind, const char *name,
                         char path[RMI_PATH_SIZE]);
/* Hashes an input as it is now; the hash of a missing one is zero. A mounted name is canonical. */
rm_result rmi_hash_input(const rmi_source_files *sources, rmi_input_kind kind, const char *name, rmi_hash128 *hash);
/* The same for an input of the recorder's file, without recording it. */
rm_result rmi_recorder_hash(rmi_recorder *recorder, rmi_input_kind kind, const char *name, rmi_hash128 *hash);

/* For rm_cook.read, where the job's context starts with a recorder. */
rm_result rmi_recorder_read(rm_cook *cook, const char *name, rm_bytes *out);
/* Records a program, or a file on disk, after a command has read it. */
rm_result rmi_recorder_add(rmi_recorder *recorder, rmi_input_kind kind, const char *name);

#endif
