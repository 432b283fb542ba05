/* Reading the cooked image format, which docs/formats/cooked-image.md describes. */
#ifndef RMI_LOADERS_IMAGE_COOKED_H
#define RMI_LOADERS_IMAGE_COOKED_H

#include "types/image/canvas/canvas.h"

#define RMI_COOKED_IMAGE "image"

/* Like a decoder, but its pixels may start a little way into the canvas's allocation. Sets the last error. */
rm_result rmi_read_cooked_image(rm_stream *stream, rmi_canvas *canvas);

#endif
