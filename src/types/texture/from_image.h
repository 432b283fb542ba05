/* Loading an image as a texture. */
#ifndef RMI_TEXTURE_FROM_IMAGE_H
#define RMI_TEXTURE_FROM_IMAGE_H

#include "types/image/formats.h"

#include <resmgr/load.h>

/* Decodes the load's file, and makes its mipmaps. A failure sets the last error. */
rm_result rmi_load_image_as_texture(rm_load *load, const rmi_image_format *format, rmi_image_subsystem subsystem);

#endif
