/* Building and freeing a zip's index, for rmi_archive_format. */
#ifndef RMI_SOURCES_ZIP_LOAD_H
#define RMI_SOURCES_ZIP_LOAD_H

#include "sources/archive/archive.h"

rm_result rmi_zip_load_step(rmi_archive *archive);
void rmi_zip_unload(rmi_archive *archive);

#endif
