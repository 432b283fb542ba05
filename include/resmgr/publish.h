/* Publishing: lays out a folder as a site that rm_mount_repository can download from. `resmgr publish` does the same.
 *
 *     rm_publish("content", "site", NULL);
 */
#ifndef RESMGR_PUBLISH_H
#define RESMGR_PUBLISH_H

#include <resmgr/manager.h>
#include <resmgr/manifest.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A file of a repository. Its strings are never NULL, and are valid during the visit. */
typedef struct rm_repository_file {
    const char *path; /* its name, with the mount point */
    uint64_t size;
    const char *sha256; /* 64 lower-case hex digits */
    bool cached;        /* this version of it is on disk */
    bool indexed;       /* the index lists it; otherwise it is known only from the cache */
    bool manifest;      /* the index has its metadata; otherwise those fields are "" */
    rm_metadata metadata;
    const char *url; /* "" unless it is a cached copy from a name's own URL, which loads only as "path(url)" */
} rm_repository_file;

typedef struct rm_publish_desc {
    rm_allocator allocator;
    void (*log)(rm_log_level level, const char *message, void *user); /* NULL: warnings to stderr */
    void (*on_file)(const rm_repository_file *file, void *user);      /* for each file, once the site is complete */
    bool dot_files; /* take files and folders whose names start with a dot too, such as .git */
    void *user;
} rm_publish_desc;

/* Lays out a folder's files as a site, with an index of their sizes, SHA-256 and metadata. A manifest goes to its
 * place, with a copy of each file that it names relative to itself. Publishing again writes only what changed, replaces
 * the index last, and deletes nothing.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_IO, RM_ERR_CORRUPT for a damaged manifest, or RM_ERR_AMBIGUOUS where two files would
 * have one name. The old index then stays.
 * Thread: any. */
RM_API rm_result rm_publish(const char *folder, const char *site, const rm_publish_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
