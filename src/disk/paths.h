/* Turns names into paths inside one folder on disk: in any letter case, and never through a symbolic link. */
#ifndef RMI_DISK_PATHS_H
#define RMI_DISK_PATHS_H

#include "base/map.h"
#include "base/os/file.h"

/* Set the first two fields and zero the rest. Each subfolder is listed once at most, so keep one of these only while
 * nobody else changes the folder, which is while its lock is held. */
typedef struct rmi_folder {
    rm_allocator allocator;
    const char *path;
    rmi_map spellings; /* of entries that are on disk, or that were looked for and may be made */
} rmi_folder;

void rmi_folder_free(rmi_folder *folder);

/* Writes the path of a canonical name, and whether there is such a file. Each part is spelled as on disk or, if it
 * isn't there, as it was first asked for.
 * Fails: RM_ERR_NAME if one of its folders is a link, and RM_ERR_EXISTS if another kind of entry is in the way. */
rm_result rmi_folder_locate(rmi_folder *folder, const char *name, char path[RMI_PATH_SIZE], bool *exists);
/* Removes a file, if it is there, and the folders that this leaves empty. */
rm_result rmi_folder_remove(rmi_folder *folder, const char *name);
/* Removes the empty folders above path, which ends in name, as far up as name reaches. It cuts path short. */
void rmi_folder_prune(char *path, const char *name);

/* Makes RMI_OWN_FOLDER inside a folder, and writes the path of an entry in it. RM_ERR_NAME if it is a link. */
rm_result rmi_make_own_folder(const char *folder, const char *entry, char path[RMI_PATH_SIZE]);

#endif
