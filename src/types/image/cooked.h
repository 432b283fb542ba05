/* The cooked image format, which docs/formats/cooked-image.md describes. */
#ifndef RMI_IMAGE_COOKED_H
#define RMI_IMAGE_COOKED_H

#include "types/image/canvas/canvas.h"

#define RMI_COOKED_IMAGE "image"

/* The sizes of the header and of the whole file that would hold a canvas. It must have `widen_bytes` set. */
size_t rmi_cooked_header_size(const rmi_canvas *canvas);
size_t rmi_cooked_file_size(const rmi_canvas *canvas);
/* Completes a file that already has the finished image's pixels after the room for its header. */
void rmi_complete_cooked_image(uint8_t *file, const rmi_canvas *canvas, const rm_image *image);

/* Fills a canvas as a reader does, but its pixels may start a header's size into the allocation. Sets the last error.
 */
rm_result rmi_read_cooked_image(rm_stream *stream, rmi_canvas *canvas);

#endif
