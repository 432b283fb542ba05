/* The image file formats: how each is recognised, and what reads it. Failures set the last error. */
#ifndef RMI_IMAGE_FORMATS_H
#define RMI_IMAGE_FORMATS_H

#include "types/image/canvas/canvas.h"

typedef enum rmi_image_subsystem {
    RMI_IMAGE_FAST, /* the readers that are safe on hostile input */
    RMI_IMAGE_STB
} rmi_image_subsystem;

typedef struct rmi_image_format {
    const char *name, *mimetype, *extensions;
    bool (*probe)(rm_bytes head, void *unused);
    /* For a format with no signature, whose probe may miss a real file: whether the reader can be given this one. */
    bool (*may_be)(rm_bytes file);
    /* NULL if the format has no reader in "fast", or if its module is off. */
    rm_result (*decode)(rm_bytes file, rmi_canvas *canvas);
    /* The EXIF orientation, for the formats in which both subsystems must find it. */
    rmi_orientation (*orientation)(rm_bytes file);
    const char *module, *library; /* what `decode` needs, if anything */
    enum {
        RMI_STB_READS_IT,
        RMI_STB_LACKS_IT,
        RMI_STB_MISREADS_IT /* so the subsystem "stb" uses `decode` too */
    } stb;
} rmi_image_format;

/* NULL after the last. */
const rmi_image_format *rmi_image_format_at(size_t index);
/* The format of a file's content, or else of its extension. NULL unless the extension is an image's. */
const rmi_image_format *rmi_image_format_for(const char *name, rm_bytes file);

bool rmi_image_format_is_in(const rmi_image_format *format, rmi_image_subsystem subsystem);
/* The subsystem that reads a format when the request names none. */
rmi_image_subsystem rmi_default_image_subsystem(const rmi_image_format *format);

/* Decodes a file, after checking that it is of that format and that the subsystem may read it. */
rm_result rmi_decode_image(const rmi_image_format *format, rmi_image_subsystem subsystem, rm_bytes file,
                           rmi_canvas *canvas);

#endif
