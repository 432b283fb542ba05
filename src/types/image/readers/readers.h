/* The image readers. Each decodes a file that has its format's signature onto a canvas, and a failure sets the last
 * error. PNG's is in png/png.h. */
#ifndef RMI_IMAGE_READERS_H
#define RMI_IMAGE_READERS_H

#include "types/image/canvas/canvas.h"

rm_result rmi_decode_bmp(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_hdr(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_pnm(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_tga(rm_bytes file, rmi_canvas *canvas);

/* These exist only in a build with their module. */
rm_result rmi_decode_gif(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_jpeg(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_webp(rm_bytes file, rmi_canvas *canvas);

/* stb_image, which is not safe on hostile input. The canvas must be trusted. `format` names the format in messages. */
rm_result rmi_decode_with_stb(rm_bytes file, const char *format, rmi_canvas *canvas);

/* TGA has no signature. This says whether a file starts with a header that a TGA file could have. */
bool rmi_has_tga_header(rm_bytes head);

#endif
