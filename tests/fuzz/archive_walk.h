/* What the fuzz targets for zips and packs do with their input. */
#ifndef ARCHIVE_WALK_H
#define ARCHIVE_WALK_H

#include <resmgr/resmgr.h>

/* Mounts it, and reads each file in several ways, which must agree. */
void walk_archive(rm_mount (*mount)(rm_manager *rm, const void *data, size_t size, const rm_mount_desc *desc),
                  const void *data, size_t size);

#endif
