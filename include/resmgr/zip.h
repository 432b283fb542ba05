/* Zip archives, and those that only have another extension: pk3, apk, love and the like.
 *
 *     rm_mount_zip(rm, "base.zip", NULL);
 *     rm_mount_zip(rm, "mods/hd.pk3", &(rm_mount_desc){.priority = 10, .watch = true});
 *
 * Entries may be stored, deflated or Zstandard, and their CRCs are checked. One that is encrypted or has another method
 * is RM_ERR_UNSUPPORTED when it is opened, and the rest of the archive works. Links, and names that leave the archive,
 * are skipped and logged.
 */
#ifndef RESMGR_ZIP_H
#define RESMGR_ZIP_H

#include <resmgr/mount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Mounts a zip file, which may have other bytes before it, such as an executable, or after it.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_IO, RM_ERR_CORRUPT (overlapping entries too), RM_ERR_UNSUPPORTED for one part of a
 * split archive or in a build without zips, or RM_ERR_LIMIT beyond rm_limits.archive_entries.
 * Thread: any. */
RM_API rm_mount rm_mount_zip(rm_manager *rm, const char *path, const rm_mount_desc *desc);

/* rm_mount_zip for size bytes of a file, from offset on; a size of 0 reaches to its end.
 * Fails: like rm_mount_zip, or with RM_ERR_ARGUMENT for a range that leaves the file.
 * Thread: any. */
RM_API rm_mount rm_mount_zip_range(rm_manager *rm, const char *path, uint64_t offset, uint64_t size,
                                   const rm_mount_desc *desc);

/* rm_mount_zip for a zip in memory, which is not copied, and must stay unchanged until the mount has closed (see
 * rm_unmount).
 * Fails: like rm_mount_zip.
 * Thread: any. */
RM_API rm_mount rm_mount_zip_memory(rm_manager *rm, const void *data, size_t size, const rm_mount_desc *desc);

#ifdef __cplusplus
}
#endif
#endif
