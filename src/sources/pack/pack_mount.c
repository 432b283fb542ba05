/* The public calls that mount a pack. */
#include "sources/archive/archive_source.h"

#include <resmgr/pack.h>

rm_mount rm_mount_pack(rm_manager *rm, const char *path, const rm_mount_desc *desc)
{
    return rmi_archive_mount_file(rm, &rmi_pack_format, path, 0, 0, desc);
}

rm_mount rm_mount_pack_range(rm_manager *rm, const char *path, uint64_t offset, uint64_t size,
                             const rm_mount_desc *desc)
{
    return rmi_archive_mount_file(rm, &rmi_pack_format, path, offset, size, desc);
}

rm_mount rm_mount_pack_memory(rm_manager *rm, const void *data, size_t size, const rm_mount_desc *desc)
{
    return rmi_archive_mount_memory(rm, &rmi_pack_format, data, size, desc);
}
