/* Loading a texture from a KTX2, KTX or DDS file. */
#ifndef RMI_TEXTURE_LEVELS_H
#define RMI_TEXTURE_LEVELS_H

#include "types/texture/container.h"

#include <resmgr/load.h>

/* Reads the header with that reader, and then only the levels that are wanted. A failure sets the last error. */
rm_result rmi_load_texture_file(rm_load *load, rm_result (*read_header)(rmi_container *file));

#endif
