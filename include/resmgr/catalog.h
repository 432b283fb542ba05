/* The catalog: finding, making, packaging and installing XML resources, without loading any.
 *
 *     rm_mount user = rm_mount_dir(rm, "user", &(rm_mount_desc){.watch = true});
 *     rm_install_file(rm, "downloads/pit.zip", &(rm_install_desc){.folder = "user"});
 *     rm_list_catalog(rm, &(rm_catalog_query){.type = "level", .installed = user}, add_to_menu, menu);
 *
 * These calls read files, and may wait for downloads. They need no registered type.
 * In a build without XML, what would read a manifest fails with RM_ERR_UNSUPPORTED. In their structs, a `path` is a
 * name in the mounts, since `name` is the metadata's.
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

/* Letter case doesn't count, and NULL matches anything. */
typedef struct rm_catalog_query {
    const char *type;
    const char *author;
    const char *category;   /* with those below it: "maps" matches "maps/small" */
    uint32_t origins;       /* rm_origin bits; 0: all */
    rm_catalog_order order; /* equals go by name, author, then version; 1.9 comes before 1.10 */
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

typedef struct rm_manifest_desc {
    rm_metadata metadata;
    /* Paths on disk of files to copy next to the manifest. Each becomes a <File>, with its name up to the first dot as
     * its id, and with the type whose loaders claim its extension, if there is one. */
    const char *const *files;
    size_t file_count;
    bool sha256; /* record each file's, so that it is checked on loading */
} rm_manifest_desc;

/* Writes a new manifest into its place under a folder on disk, and that place to `place` unless it is NULL. It replaces
 * nothing, writes all or nothing, and takes turns with installs in that folder.
 * Fails: RM_ERR_NAME, RM_ERR_EXISTS, RM_ERR_NOT_FOUND, RM_ERR_TIMEOUT or RM_ERR_IO.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_create_manifest(rm_manager *rm, const char *folder, const rm_manifest_desc *desc,
                                    char place[RM_MAX_NAME + 1]);

/* Writes a mounted manifest and all that it needs into a pack at a path on disk. An optional file that can't be used is
 * logged and left out.
 * Fails: as the manifest does, with RM_ERR_DEPENDENCY for a required file, or like rm_pack_build.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_package(rm_manager *rm, const char *name, const char *path);

typedef enum rm_install_action { RM_INSTALL_WRITTEN = 1, RM_INSTALL_UNCHANGED, RM_INSTALL_REMOVED } rm_install_action;

typedef struct rm_install_desc {
    const char *folder; /* the user's folder on disk; required, and made if need be */
    bool force;         /* replace files that differ, do without missing ones, and uninstall what is needed */
    /* For each file, once it is done. rm_uninstall still has the folder locked then. */
    void (*on_file)(const char *name, rm_install_action action, void *user);
    void *user;
} rm_install_desc;

/* Installs a manifest on disk with the files that its relative names lead to, or the manifests of a pack or zip with
 * what they need from it. Each goes to its place. A package with no manifest is installed as it lies. All is checked
 * and written aside first, so a kill leaves no manifest without its files. Nothing is written outside the folder, or
 * through a link in it. Installs and uninstalls in one folder take turns, also between processes.
 * Fails: RM_ERR_EXISTS if another file has one of the names, RM_ERR_DEPENDENCY if a required file is neither there nor
 * in a mount, RM_ERR_TIMEOUT after a minute's wait for its turn, RM_ERR_NOT_FOUND, RM_ERR_NAME, RM_ERR_CORRUPT or
 * RM_ERR_IO. The folder then stays as it was, unless the disk refuses that too, which the message tells.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_install_file(rm_manager *rm, const char *path, const rm_install_desc *desc);

/* rm_install_file for a mounted name, such as a repository's: a .rmpak or .zip as a package, or any other file with
 * what it needs from the same mount or from a repository.
 * Fails: like rm_install_file or rm_stream_open.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_install(rm_manager *rm, const char *name, const rm_install_desc *desc);

/* Removes a file from the user's folder, with those that were installed only for its sake and that nothing else there
 * needs.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_DEPENDENCY if another resource there requires it, RM_ERR_TIMEOUT, or RM_ERR_IO,
 * also for a manifest there that can't be read, unless it is forced.
 * Thread: any, but not in a load callback. */
RM_API rm_result rm_uninstall(rm_manager *rm, const char *name, const rm_install_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
