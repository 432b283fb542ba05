/* The public calls that mount a zip. */
#include "sources/archive/archive_source.h"

#include <resmgr/zip.h>

rm_mount rm_mount_zip(rm_manager *rm, const char *path, const rm_mount_desc *desc)
{
    return rmi_archive_mount_file(rm, &rmi_zip_format, path, 0, 0, desc);
}

rm_mount rm_mount_zip_range(rm_manager *rm, const char *path, uint64_t offset, uint64_t size, const rm_mount_desc *desc)
{
    return rmi_archive_mount_file(rm, &rmi_zip_format, path, offset, size, desc);
}

rm_mount rm_mount_zip_memory(rm_manager *rm, const void *data, size_t size, const rm_mount_desc *desc)
{
    return rmi_archive_mount_memory(rm, &rmi_zip_format, data, size, desc);
}
