/* Inspection: what is loaded, and why.
 *
 *     char why[1024];
 *     rm_why(rm, wall, why, sizeof why); // group "pit" of bank "levels" -> level "pit.lvl" -> image "wall.png"
 *     rm_snapshot_save(rm, "snapshot.json"); // for `resmgr report`
 */
#ifndef RESMGR_INSPECT_H
#define RESMGR_INSPECT_H

#include <resmgr/mount.h>
#include <resmgr/pool.h>
#include <resmgr/resource.h>
#include <resmgr/serial.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Explains why a resource is in memory, and returns the text's length as snprintf does. There is a line for each root,
 * such as the caller, a group or the cache, with the shortest chain of holders from there. A chain of more than 24
 * resources loses its middle, and after 100 lines the rest are only counted. Further lines say what it takes of each
 * pool.
 * Fails: RM_ERR_STALE if it is gone. The text is then empty, and the length 0.
 * Thread: any. */
RM_API size_t rm_why(rm_manager *rm, rm_handle handle, char *text, size_t capacity);

/* The first three are those of rm_depend_kind. */
typedef enum rm_hold_kind {
    RM_HOLD_HARD = 0,
    RM_HOLD_OPTIONAL,
    RM_HOLD_SOFT,
    RM_HOLD_STAND_IN,
    RM_HOLD_GROUP
} rm_hold_kind;

/* The other end of a hold. A group has no handle and no type. Data that was replaced, but is still pinned or in use,
 * holds its dependencies too: it has a type, but no handle, and its name is "". */
typedef struct rm_hold {
    rm_hold_kind kind;
    rm_handle handle;
    rm_type type;
    const char *name; /* of the resource or the group */
    const char *bank; /* of a group; else NULL */
} rm_hold;

/* The references that one line of the host has taken and released since the resource last had none. */
typedef struct rm_call_site {
    const char *file;
    int line;
    uint64_t taken, released; /* references */
} rm_call_site;

/* All that it points to is valid during the visit. */
typedef struct rm_resource_info {
    rm_handle handle; /* borrowed; if the resource is cached, only rm_why accepts it */
    rm_type type;
    const char *name;                                 /* "" if it has none */
    const char *params, *mimetype, *subsystem, *part; /* as asked for, or NULL */
    rm_result status;
    const char *message; /* as rm_message */
    uint32_t references; /* the caller's */
    size_t bytes;
    rm_mount mount;   /* that its file came from; zeroed if there is none */
    uint32_t load_us; /* the time of its last load's steps, without the waits between them */
    bool unique, adopted;
    bool cached; /* unreferenced, and so free to be evicted */
    bool unused; /* it was loaded during a trace, and neither the host nor a dependant has asked for its data */
    const rm_hold *dependencies, *holders;
    size_t dependency_count, holder_count;
    const rm_call_site *sites; /* see track.h */
    size_t site_count;
    size_t pool_bytes[RM_MAX_POOLS]; /* what its data takes of each pool; that of `pool` is at pool.bits - 1 */
    uint32_t detail_levels;          /* how many levels of detail it has; 0 if none */
    uint32_t detail, wanted_detail;  /* the level that it shows, and the game's wish */
} rm_resource_info;

/* Visits each resource of a type, or with RM_ANY_TYPE all, cached ones included. No lock is held meanwhile, so each is
 * shown as it was at its turn, and one that comes or goes may be left out.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_inspect(rm_manager *rm, rm_type type, bool (*visit)(const rm_resource_info *info, void *user),
                            void *user);

/* Saves what rm_inspect shows as JSON, with the statistics and budgets, to a path on disk.
 * Fails: RM_ERR_NOT_FOUND if there is no such folder, or RM_ERR_IO. An older file at the path stays whole.
 * Thread: any. */
RM_API rm_result rm_snapshot_save(rm_manager *rm, const char *path);

/* rm_snapshot_save that appends to a writer, with no NUL.
 * Fails: like rm_writer_status.
 * Thread: any. */
RM_API rm_result rm_snapshot_write(rm_manager *rm, rm_writer *writer);

#ifdef __cplusplus
}
#endif
#endif
