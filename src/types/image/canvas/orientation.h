/* The eight ways in which an image can be stored, as EXIF names them, and turning it upright. */
#ifndef RMI_IMAGE_ORIENTATION_H
#define RMI_IMAGE_ORIENTATION_H

#include <resmgr/image.h>

/* What to do to the stored pixels. Each value is EXIF's number less 1, so that zero means nothing to do. */
typedef enum rmi_orientation {
    RMI_UPRIGHT,
    RMI_MIRROR_SIDEWAYS,
    RMI_HALF_TURN,
    RMI_MIRROR_VERTICALLY,
    RMI_TRANSPOSE, /* this and those after it swap the width and the height */
    RMI_TURN_CLOCKWISE,
    RMI_TRANSVERSE,
    RMI_TURN_COUNTERCLOCKWISE
} rmi_orientation;

/* The orientation in a block of EXIF data, with or without its "Exif" prefix. RMI_UPRIGHT if it is absent or damaged.
 */
rmi_orientation rmi_exif_orientation(rm_bytes exif);

/* The orientation that undoes this one. */
rmi_orientation rmi_inverse_orientation(rmi_orientation orientation);

/* Writes the turned pixels to `out`, the bottom row first if `flip` is set, and returns them as an image. */
rm_image rmi_turn_image(uint8_t *out, const rm_image *stored, rmi_orientation orientation, bool flip);

#endif
