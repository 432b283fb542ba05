/* All that some files need, found by reading their manifests and loading nothing. */
#ifndef RMI_LOADERS_CATALOG_NEEDS_H
#define RMI_LOADERS_CATALOG_NEEDS_H

#include <resmgr/mount.h>

#include "base/array.h"
#include "base/map.h"
#include "types/manifest/manifest.h"

typedef struct rmi_need {
    char *path;                  /* the name that it is needed under */
    char *source;                /* the name to read it by: another if it is to move to its place, and with any URLs */
    const rm_manifest *manifest; /* NULL for any other file */
    struct rmi_need *needed_by;  /* NULL for a root */
    rm_result result;
    char *message; /* NULL for RM_OK */
    bool is_root, required;
    const char *checked_sha256;
    struct rmi_need *entered_from; /* these three are the state of the walk that orders the needs */
    size_t next_file;
    bool entered;
} rmi_need;

typedef struct rmi_needs {
    rm_manager *rm;
    rm_allocator allocator;
    const struct rmi_needs *known; /* optional: an earlier walk, which has found where manifests lie */
    const char *opaque;            /* optional: a path whose own needs don't count */
    RMI_ARRAY(rmi_need *) all;     /* once finished, each comes after what it needs, but for cycles */
    rmi_map by_path, by_source;
    rmi_map referred_sources; /* those of by_source that a manifest refers to */
    size_t followed;
} rmi_needs;

rmi_needs rmi_needs_start(rm_manager *rm);
void rmi_needs_free(rmi_needs *needs);

/* In these three, a file that can't be used is no failure: its need says so. */

/* With to_place, a manifest's path is its place, and the files that its relative names lead to move with it. */
rm_result rmi_needs_add_root(rmi_needs *needs, const char *source, bool to_place);
/* Adds what the needs so far need, and so on. */
rm_result rmi_needs_follow(rmi_needs *needs);
/* Follows, finds which needs are required, orders them and, with verify, checks each sha256. */
rm_result rmi_needs_finish(rmi_needs *needs, bool verify);

rmi_need *rmi_needs_find(const rmi_needs *needs, const char *path);
/* Sets the last error for a need that can't be used: its own for a root, else RM_ERR_DEPENDENCY. */
rm_result rmi_need_fail(const rmi_need *need);
/* A manager with no threads and no mounts, on the host's allocator, limits and log: for mounts that the host's game
 * must not see. */
rm_manager *rmi_private_manager(rm_manager *host);
/* A log function whose user pointer is a manager. */
void rmi_log_to_host(rm_log_level level, const char *message, void *host);
bool rmi_is_repository(rm_manager *rm, rm_mount mount);

#endif
