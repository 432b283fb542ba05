/* The image file formats: how each is told, and what decodes it. Failures set the last error. */
#ifndef RMI_LOADERS_IMAGE_FORMATS_H
#define RMI_LOADERS_IMAGE_FORMATS_H

#include "types/image/canvas/canvas.h"

typedef struct rmi_image_format {
    const char *name;
    const char *mimetype, *subsystem, *extensions;
    bool (*probe)(rm_bytes head, void *unused);
    rm_result (*decode)(rm_bytes file, rmi_canvas *canvas);
    bool has_signature; /* without one, the probe is only a good guess, and may miss a real file */
} rmi_image_format;

/* In the order to register them, so where two read one format, the better comes later. NULL after the last. */
const rmi_image_format *rmi_image_format_at(size_t index);
/* The format of a file's content, else of its extension. NULL unless the extension is an image's. */
const rmi_image_format *rmi_image_format_for(const char *name, rm_bytes file);
/* Decodes, after making sure that the file is of that format. */
rm_result rmi_decode_image(const rmi_image_format *format, rm_bytes file, rmi_canvas *canvas);

/* Each decoder is given a file that has its signature. */
rm_result rmi_decode_stb_png(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_jpeg(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_tga(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_bmp(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_gif(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_hdr(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_psd(rm_bytes file, rmi_canvas *canvas);
rm_result rmi_decode_pnm(rm_bytes file, rmi_canvas *canvas);

/* Whether a file starts with a header that a TGA could have. */
bool rmi_has_tga_header(rm_bytes head);

#endif
