/* The tree of an archive's folders, which its index has only as parts of names. */
#ifndef RMI_SOURCES_ARCHIVE_FOLDERS_H
#define RMI_SOURCES_ARCHIVE_FOLDERS_H

#include "base/array.h"
#include "base/map.h"

#define RMI_NO_ITEM UINT32_MAX /* ends a list */

typedef struct rmi_archive_folder {
    const char *path; /* in the archive's index; it has `length` bytes, with no final slash and no NUL */
    uint32_t length;
    uint32_t first_file;   /* an entry's number; rmi_archive_folders.next_file leads on */
    uint32_t last_file;    /* so that they stay in the order stored, which is often sorted already */
    uint32_t first_folder; /* an index into rmi_archive_folders.list; next_folder leads on */
    uint32_t next_folder;
} rmi_archive_folder;

/* Paths that differ only in letter case are one folder. Zeroed, it can be freed. */
typedef struct rmi_archive_folders {
    RMI_ARRAY(rmi_archive_folder) list; /* the root comes first */
    RMI_ARRAY(uint32_t) next_file;      /* by entry number */
    rmi_map by_path;                    /* a path's hash -> 1 + its index in the list */
    uint64_t seed;                      /* of those hashes */
    uint32_t last;                      /* the folder that was last added to, which the next file usually shares */
} rmi_archive_folders;

/* These three fail only without memory. The names must outlive the tree, and have at most RM_MAX_NAME bytes. One whose
 * folder is not canonical is left out. */
rm_result rmi_archive_folders_start(rmi_archive_folders *folders, const rm_allocator *allocator, uint32_t entry_count);
rm_result rmi_archive_folders_add_file(rmi_archive_folders *folders, const rm_allocator *allocator, const char *name,
                                       uint32_t number);
rm_result rmi_archive_folders_add(rmi_archive_folders *folders, const rm_allocator *allocator, const char *name);
void rmi_archive_folders_free(rmi_archive_folders *folders, const rm_allocator *allocator);

/* The path has no final slash, and is empty for the root. NULL if there is no such folder. */
const rmi_archive_folder *rmi_archive_folders_find(const rmi_archive_folders *folders, const char *path, size_t length);

#endif
