/* Decoding a load's file, for the types that are made from images. Failures set the last error. */
#ifndef RMI_IMAGE_LOADING_H
#define RMI_IMAGE_LOADING_H

#include "types/image/formats.h"

#include <resmgr/type.h>

typedef rm_result (*rmi_image_loader)(rm_load *load, void *format);

/* Sets up a canvas from the load's params, limits and trust. The caller then sets `keep`, whose context is the load. */
rm_result rmi_canvas_for_load(rm_load *load, rmi_canvas *canvas);
/* Decodes the file, or reads it if it is cooked. */
rm_result rmi_decode_for_load(rm_load *load, const rmi_image_format *format, rmi_image_subsystem subsystem,
                              rmi_canvas *canvas, rm_image *image);

/* Registers a loader for each format in each subsystem, with the other fields of `common`. A loader's user pointer is
 * its rmi_image_format. */
rm_result rmi_register_image_formats(rm_manager *rm, rm_loader_desc common, rmi_image_loader fast,
                                     rmi_image_loader stb);

#endif
