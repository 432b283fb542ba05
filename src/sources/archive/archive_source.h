/* Mounting an archive: what the public calls of both formats share, the checks of their arguments included. */
#ifndef RMI_SOURCES_ARCHIVE_SOURCE_H
#define RMI_SOURCES_ARCHIVE_SOURCE_H

#include "sources/archive/archive.h"

rm_mount rmi_archive_mount(rm_manager *rm, const rmi_archive_format *format, const rmi_archive_place *place,
                           const char *label, const rm_mount_desc *desc);
rm_mount rmi_archive_mount_file(rm_manager *rm, const rmi_archive_format *format, const char *path, uint64_t offset,
                                uint64_t size, const rm_mount_desc *desc);
rm_mount rmi_archive_mount_memory(rm_manager *rm, const rmi_archive_format *format, const void *data, size_t size,
                                  const rm_mount_desc *desc);

#endif
