/* Reading ahead in an archive: in its own order, and with neighbours merged. */
#ifndef RMI_SOURCES_ARCHIVE_READ_AHEAD_H
#define RMI_SOURCES_ARCHIVE_READ_AHEAD_H

#include "sources/archive/archive.h"

#include <resmgr/source.h>

bool rmi_archive_can_read_ahead(const rmi_archive *archive);
/* As in rm_source_desc. */
bool rmi_archive_read_ahead(rmi_archive *archive, const rm_file_range *ranges, size_t count);

#endif
