/* The one way into stb_image. */
#ifndef RMI_LOADERS_IMAGE_STB_H
#define RMI_LOADERS_IMAGE_STB_H

#include "base/cursor.h"
#include "types/image/canvas/canvas.h"

/* What a guard learned from a file's header. */
typedef struct rmi_stb_image {
    const char *format_name;
    uint32_t width, height;
    uint32_t sample_size;
    bool prefer_rgba; /* stb_image decodes it faster with a fourth channel */
} rmi_stb_image;

/* Decodes a file that its guard has passed. A failure sets the last error. */
rm_result rmi_stb_decode(rm_bytes file, const rmi_stb_image *image, rmi_canvas *canvas);
/* The same, unless the guard's walk ran beyond the end of the file. */
rm_result rmi_stb_decode_if_whole(rm_bytes file, const rmi_cursor *walked, const rmi_stb_image *image,
                                  rmi_canvas *canvas);

#endif
