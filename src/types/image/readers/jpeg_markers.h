/* The structure of a JPEG file, as far as its markers tell it. TurboJPEG reports neither the orientation nor whether
 * scans are missing, so they are found here. Failures set the last error. */
#ifndef RMI_IMAGE_JPEG_MARKERS_H
#define RMI_IMAGE_JPEG_MARKERS_H

#include "types/image/canvas/orientation.h"

#define RMI_JPEG_MAX_SCANS 256 /* each scan is a pass over the whole image, and encoders write about 10 */
#define RMI_JPEG_MAX_COMPONENTS 4

typedef struct rmi_jpeg {
    uint32_t width, height, components;
    bool arithmetic;
    bool has_end_marker;
    uint64_t blocks; /* of 8 x 8 samples, in all components */
    size_t segments; /* stretches of coded data: one after each scan's header, and one after each restart marker */
    size_t end;      /* where the markers and their data end, before the end marker */
    bool lost_data;  /* whole scans or restart intervals are missing */
} rmi_jpeg;

rmi_orientation rmi_jpeg_orientation(rm_bytes file);

/* Fails if the file has no frame that TurboJPEG reads, or has too many scans. */
rm_result rmi_jpeg_parse(rm_bytes file, rmi_jpeg *jpeg);

/* Copies the file up to jpeg->end, with junk_size bytes of junk after each segment of coded data, and adds an end
 * marker. Returns the copy's size, which is jpeg->end + jpeg->segments * junk_size + 2 at most. */
size_t rmi_jpeg_copy_with_junk(rm_bytes file, const rmi_jpeg *jpeg, size_t junk_size, uint8_t *out);

#endif
