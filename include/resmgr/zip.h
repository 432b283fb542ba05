/* Zip archives, and those that only have another extension: pk3, apk, love and the like.
 *
 *     rm_mount_zip(rm, "base.zip", NULL);
 *     rm_mount_zip(rm, "mods/hd.pk3", &(rm_mount_desc){.priority = 10, .watch = true});
 *
 * Entries may be stored, or use deflate, Deflate64, bzip2, LZMA or Zstandard; the last three need the modules BZIP2,
 * LZMA and PACK. An entry that is encrypted or uses another method fails with RM_ERR_UNSUPPORTED when it is opened, and
 * the rest of the archive works. Links, and names that lead out of the archive, are skipped and logged. A name that is
 * not UTF-8 is read in rm_mount_desc.encoding.
 *
 * A whole read checks the entry's CRC. A stream checks it when it reaches the end, unless it has jumped over more than
 * 1 MiB of a stored entry. Seeking back in bzip2, LZMA or Zstandard decodes from the start again. A stream's LZMA
 * dictionary may have 64 MiB, and its Zstandard window 128 MiB.
 */
#ifndef RESMGR_ZIP_H
#define RESMGR_ZIP_H

#include <resmgr/mount.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Mounts a zip file, which may have other bytes before it, such as an executable, or after it.
 * Fails: RM_ERR_NOT_FOUND, RM_ERR_IO, RM_ERR_CORRUPT (overlapping entries too), RM_ERR_UNSUPPORTED for one part of a
 * split archive, an unknown encoding or a build without zips, or RM_ERR_LIMIT beyond rm_limits.archive_entries.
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
