/* Decoding a cooker's file, for the cookers that take images. */
#ifndef RMI_IMAGE_COOKING_H
#define RMI_IMAGE_COOKING_H

#include "types/image/canvas/canvas.h"

#include <resmgr/cook.h>
#include <resmgr/manager.h>

/* The canvas says what is wanted, and `keep` allocates the result. The limits may be NULL. If the file doesn't have an
 * image's extension, the result is RM_OK and the image has no pixels. A failure sets the last error. */
rm_result rmi_decode_for_cook(rm_cook *cook, const rm_limits *given,
                              void *(*keep)(size_t size, const rmi_canvas *canvas, rm_cook *cook), rmi_canvas *canvas,
                              rm_image *image);

#endif
