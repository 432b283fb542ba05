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

/* The callbacks are optional, and run on the calling thread. */
typedef struct rm_publish_desc {
    rm_allocator allocator;
    void (*log)(rm_log_level level, const char *message, void *user); /* NULL: warnings to stderr */
    void (*on_file)(const rm_repository_file *file, void *user);      /* for each file, once the site is complete */
    bool dot_files; /* publish private files too, such as .git and .env; see rm_pack_desc */
    void *user;
    bool trusted; /* the host's own content, as in rm_mount_desc: symbolic links may leave the folder */
    bool force;   /* replace files in the site that no publish put there; never those of the folder itself */
    bool (*progress)(uint64_t done, uint64_t total, void *user); /* false cancels, and the site stays as it was */
    void (*on_left_out)(const char *name, void *user);           /* for each private file */
    /* For each dangling symbolic link, and each Git LFS pointer or HTML page under an asset's name. The call then fails
     * with the first of them. */
    void (*on_problem)(const char *name, rm_result result, const char *message, void *user);
    /* The text of a PEM file with a P-256 private key, to sign the index with; or NULL. Games check the signature with
     * rm_repository_desc.public_key. A site that is signed stays so, unless `force` is set. */
    const char *private_key;
} rm_publish_desc;

/* Lays out a folder's files as a site, with an index of their sizes, SHA-256 and metadata. A manifest goes to its
 * place, with a copy of each file that it names relative to itself. desc may be NULL.
 *
 * Each file is stored twice: at its path, and under its hash, where it never changes. So players can use the site while
 * it is being published, after a publish has failed or been killed, and through a CDN that holds old copies. Publishing
 * again writes only what changed. The last 8 versions of a changed file stay under their hashes for at least 7 days; a
 * file that is no longer in the folder is deleted at once, in all its versions.
 * Fails: RM_ERR_ARGUMENT for a bad or missing private_key, RM_ERR_NOT_FOUND, RM_ERR_IO (also for a link that leaves the
 * folder), RM_ERR_CORRUPT for a damaged manifest, RM_ERR_NAME for a manifest or link that would publish a private file,
 * or for the private key among the files, RM_ERR_AMBIGUOUS where two files would have one name, RM_ERR_EXISTS if a file
 * would be lost, RM_ERR_CANCELLED, or RM_ERR_TIMEOUT after waiting a minute for another publish to the same site. The
 * old index then stays, unless the message says otherwise.
 * Thread: any. */
RM_API rm_result rm_publish(const char *folder, const char *site, const rm_publish_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
