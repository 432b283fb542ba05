/* The catalog: finding, making, packaging and installing XML resources, without loading any.
 *
 *     rm_mount user = rm_mount_dir(rm, "user", &(rm_mount_desc){.watch = true});
 *     rm_install_file(rm, "downloads/pit.zip", &(rm_install_desc){.folder = "user"});
 *     rm_list_catalog(rm, &(rm_catalog_query){.type = "level", .installed = user}, add_to_menu, menu);
 *
 * These calls read files and may wait for downloads. They need no registered type; to download several files at once
 * they register one of their own, "rm.download". In a build without XML, any that reads a manifest fails with
 * RM_ERR_UNSUPPORTED. In their structs, a `path` is a name in the mounts, since `name` is the metadata's.
 */
#ifndef RESMGR_CATALOG_H
#define RESMGR_CATALOG_H

#include <resmgr/manifest.h>
#include <resmgr/mount.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rm_origin {
    RM_ORIGIN_BUNDLED = 1,   /* any other local mount */
    RM_ORIGIN_INSTALLED = 2, /* the user's folder */
    RM_ORIGIN_CACHED = 4,    /* a repository, and downloaded */
    RM_ORIGIN_REMOTE = 8     /* a repository's index only */
} rm_origin;

typedef enum rm_catalog_order {
    RM_SORT_BY_NAME = 0, /* the metadata's name */
    RM_SORT_BY_AUTHOR,
    RM_SORT_BY_CATEGORY,
    RM_SORT_BY_TYPE,
    RM_SORT_BY_PATH
} rm_catalog_order;

/* Letter case is ignored, and NULL matches anything. */
typedef struct rm_catalog_query {
    const char *type;
    const char *author;
    const char *category;   /* with those below it: "maps" matches "maps/small" */
    uint32_t origins;       /* rm_origin bits; 0: all */
    rm_catalog_order order; /* ties go by name, author, then version; 1.9 comes before 1.10 */
    rm_mount installed;     /* the mount of the user's folder, if there is one */
} rm_catalog_query;

typedef struct rm_catalog_entry {
    const char *path; /* the name to acquire */
    rm_metadata metadata;
    uint64_t size; /* of the manifest alone */
    rm_origin origin;
    rm_mount mount;
} rm_catalog_entry;

/* Visits the winning manifest of each name in all mounts. A damaged one is logged and left out. A repository counts
 * with the last index that arrived: see rm_refresh_repository.
 * Fails: like rm_list.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_list_catalog(rm_manager *rm, const rm_catalog_query *query,
                                 bool (*visit)(const rm_catalog_entry *entry, void *user), void *user);

typedef struct rm_need {
    const char *path;
    const char *needed_by; /* a manifest that refers to it; "" for the first */
    bool optional;         /* every way to it leads through an optional reference */
    rm_result result;      /* RM_OK, or why it can't be used: missing, damaged, or not its sha256 */
    const char *message;   /* the same in words, or "" */
} rm_need;

/* Visits a mounted file and all that it needs, however indirectly, once each. Lazy and streamed files count, and so do
 * the defaults of virtuals.
 * Fails: like rm_hash_name. What is missing is visited, and is no failure of the call.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_list_needs(rm_manager *rm, const char *name, bool (*visit)(const rm_need *need, void *user),
                               void *user);

/* Called often during a long call, on its thread and also while it waits. done and total are bytes, and both are 0
 * until the copying starts. Returning false makes the call fail with RM_ERR_CANCELLED, with nothing changed. */
typedef bool (*rm_catalog_progress)(uint64_t done, uint64_t total, void *user);

typedef struct rm_manifest_desc {
    rm_metadata metadata;
    /* Paths on disk of files to copy next to the manifest. Each becomes a <File>, with its name up to the first dot as
     * its id, and with the type whose loaders claim its extension, if there is one. */
    const char *const *files;
    size_t file_count;
    bool sha256;                  /* record each file's hash, so that it is checked on loading */
    rm_catalog_progress progress; /* optional */
    void *user;
} rm_manifest_desc;

/* Writes a new manifest into its place under a folder on disk, and stores that place in `place` unless it is NULL. It
 * replaces nothing, writes all or nothing, and locks the folder as an install does.
 * Fails: RM_ERR_NAME, RM_ERR_EXISTS, RM_ERR_NOT_FOUND, RM_ERR_TIMEOUT, RM_ERR_CANCELLED or RM_ERR_IO.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_create_manifest(rm_manager *rm, const char *folder, const rm_manifest_desc *desc,
                                    char place[RM_MAX_NAME + 1]);

typedef struct rm_package_desc {
    bool dot_files;               /* let manifests name files and folders that start with a dot, such as .env */
    bool force;                   /* let the package replace part of its own input */
    rm_catalog_progress progress; /* optional */
    void *user;
} rm_package_desc;

/* Writes a mounted manifest and all that it needs into a pack at a path on disk. An optional file that is missing or
 * damaged is logged and left out. desc may be NULL.
 * Fails: as the manifest does, with RM_ERR_DEPENDENCY for a file that it needs, RM_ERR_NAME for a dot file,
 * RM_ERR_EXISTS if the path is the archive that the files come from, or a file of their folder that is not an older
 * pack, or like rm_pack_build.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_package(rm_manager *rm, const char *name, const char *path);
RM_API rm_result rm_package_ex(rm_manager *rm, const char *name, const char *path, const rm_package_desc *desc);

typedef enum rm_install_action {
    RM_INSTALL_WRITTEN = 1,
    RM_INSTALL_UNCHANGED,
    RM_INSTALL_REMOVED,
    RM_INSTALL_KEPT /* an uninstall has left it, since the user has changed it */
} rm_install_action;

typedef struct rm_install_desc {
    const char *folder; /* the user's folder on disk; required, and made if need be */
    /* Install: replace files that differ, and do without missing ones. Uninstall: go ahead although another manifest
     * needs the file, or can't be read. */
    bool force;
    /* Optional. Called for each file, once it is done. rm_uninstall still has the folder locked then. */
    void (*on_file)(const char *name, rm_install_action action, void *user);
    void *user;
    rm_catalog_progress progress; /* optional */
    /* The most that an install's files may add up to, each counted as at least 4 KiB; 0: 16 GiB, or 64 times
     * rm_limits.file_bytes if that is less. Its list of files may take 4 times rm_limits.xml_bytes of memory, or 16 MiB
     * if that is more. */
    uint64_t max_bytes;
    /* The source is the host's own: a manifest on disk may take any file near it, and links may leave its folder. */
    bool trusted;
    const char *encoding; /* of a zip's names, as in rm_mount_desc */
} rm_install_desc;

/* Installs a package (a pack, a zip or a folder) or a manifest from a path on disk. Each manifest goes to its place,
 * with the files that it needs. A package with no manifest is copied as it is. A manifest on disk that already lies in
 * its place takes files from that tree. Any other may lie among private files, so it takes only those whose sha256 it
 * gives, unless it is trusted.
 * Everything is checked and written to temporary files first, so a kill leaves no manifest without its files. Nothing
 * is written outside the folder, or through a link in it. The folder is locked against other threads and processes.
 * Fails: RM_ERR_EXISTS if another file has one of the names, RM_ERR_DEPENDENCY if a required file is in neither the
 * source, the folder nor a mount, RM_ERR_NAME for a name that Windows, macOS or Linux can't store, RM_ERR_LIMIT,
 * RM_ERR_TIMEOUT after a minute's wait for the lock, RM_ERR_CANCELLED, RM_ERR_NOT_FOUND, RM_ERR_CORRUPT or RM_ERR_IO.
 * The folder then stays as it was. If it can't be restored, the message says so.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_install_file(rm_manager *rm, const char *path, const rm_install_desc *desc);

/* rm_install_file for a mounted name, such as a repository's. A .rmpak or .zip is a package, and is read into memory,
 * up to rm_limits.file_bytes. Any other file comes with what it needs from the same mount or from a repository.
 * Fails: like rm_install_file or rm_stream_open.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_install(rm_manager *rm, const char *name, const rm_install_desc *desc);

/* Removes a file from the user's folder, and the files that were installed only for its sake. Of those it keeps any
 * that another manifest needs, and any that the user has changed. If it is cut short, calling it again finishes it.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_DEPENDENCY if another manifest there requires the file, RM_ERR_TIMEOUT,
 * RM_ERR_CANCELLED, or RM_ERR_IO, which includes another manifest there that is damaged or can't be read.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_uninstall(rm_manager *rm, const char *name, const rm_install_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
