/* Finds every file that some root files need, by reading their manifests and loading nothing. A "need" is one such
 * file. needs.c follows the references, and needs_finish.c orders and verifies what it found. */
#ifndef RMI_CATALOG_NEEDS_H
#define RMI_CATALOG_NEEDS_H

#include "base/array.h"
#include "pipeline/catalog/outline.h"
#include "pipeline/catalog/prefetch.h"

typedef struct rmi_need {
    char *path;   /* the name that it is needed under */
    char *source; /* the name to read it by, with any URLs; another than path if it moves with its manifest */
    uint64_t size;
    rmi_outline *outline;           /* NULL unless it is a manifest */
    struct rmi_need *needed_by;     /* NULL for a root */
    const rmi_reference *reference; /* the first to it; NULL if it was added as a root */
    rm_result result;               /* RM_OK, or why the file can't be used */
    char *message;                  /* the same in words; NULL for RM_OK */
    bool is_root;
    bool required; /* once finished: a root, or reached from one by references that aren't optional */
    bool is_blank; /* an XML file with nothing in it, which may be what a crash left of a manifest */

    rm_handle download;          /* while it is under way */
    const char *verified_sha256; /* the last that it was checked against */
    /* The state of the depth-first search that orders the needs. */
    struct rmi_need *entered_from;
    size_t next_reference;
    bool entered;
} rmi_need;

typedef struct rmi_needs {
    rm_manager *rm;
    rm_allocator allocator;
    rmi_progress *progress;

    /* The caller may set these. */
    bool may_download;
    uint64_t memory_limit;         /* for the needs and their outlines; 0: none */
    const struct rmi_needs *known; /* an earlier walk, which has found where the files lie */
    const char *opaque;            /* a path whose own references are not followed */
    /* Sees each usable file before its references are followed, and may call rmi_need_reject. A failure ends the
     * walk. */
    rm_result (*vet)(struct rmi_needs *needs, rmi_need *need, void *user);
    void *user;

    RMI_ARRAY(rmi_need *) all;  /* once finished, each comes after what it needs, except in a cycle */
    rmi_map by_path, by_source; /* by the name's id */
    rmi_map referred_sources;   /* those of by_source that a manifest refers to */
    rmi_prefetcher prefetcher;
    size_t followed, prefetched; /* how many of all have been */
    uint64_t memory;
} rmi_needs;

rmi_needs rmi_needs_start(rm_manager *rm, rmi_progress *progress);
void rmi_needs_free(rmi_needs *needs);

/* These three don't fail for a file that can't be used: its need has the result. */

/* With to_place, a manifest's path is its place, and the files that its relative names lead to move with it. */
rm_result rmi_needs_add_root(rmi_needs *needs, const char *source, bool to_place);
/* Adds all that the needs so far refer to, however indirectly. */
rm_result rmi_needs_follow(rmi_needs *needs);
/* Follows, finds which needs are required, orders them and, with verify, checks each sha256. */
rm_result rmi_needs_finish(rmi_needs *needs, bool verify);

rmi_need *rmi_needs_find(const rmi_needs *needs, const char *path);
/* How many references of its outline count. */
size_t rmi_need_reference_count(const rmi_needs *needs, const rmi_need *need);
/* Records the last error as the reason why a file can't be used, and returns RM_OK. Lack of memory and cancelling are
 * not the file's fault, so it returns those. */
rm_result rmi_need_reject(rmi_needs *needs, rmi_need *need);
/* Rejects a file unless it has this hash. */
rm_result rmi_need_verify(rmi_needs *needs, rmi_need *need, const char *sha256);
/* Sets the last error for a file that can't be used: its own result for a root, else RM_ERR_DEPENDENCY. */
rm_result rmi_need_fail(const rmi_need *need);

#endif
