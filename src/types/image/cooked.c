/* Writing and reading cooked images: a short header, and then the upright pixels. */
#include "types/image/cooked.h"

#include "base/bytes.h"

#include <resmgr/stream.h>

#include <inttypes.h>

#define MAGIC "RMIM"
#define NEWEST_VERSION 2
#define HEADER_SIZE 16 /* of version 1. It keeps the pixels aligned, as does version 2's, which is twice as long */

typedef struct cooked_header {
    uint32_t version, width, height;
    rmi_layout file;
    rmi_orientation orientation; /* that was applied to the original's rows */
} cooked_header;

static rmi_layout stored_layout(rmi_layout file)
{
    return file.sample_size == 1 ? RMI_RGBA8 : file;
}

/* Only an RGBA8 file has an even size, since the others end in a byte of padding. So the usual case is known before
 * anything is read, and one read can put the whole file into the image's memory. */
static uint64_t file_size_of(uint32_t version, uint64_t pixels, rmi_layout stored)
{
    return version * HEADER_SIZE + pixels * rmi_layout_size(stored) + !rmi_same_layout(stored, RMI_RGBA8);
}

/* ---- Writing ---- */

/* Version 2 adds only the orientation, so an image that has none is written as version 1. */
static uint32_t version_for(const rmi_canvas *canvas)
{
    return canvas->orientation == RMI_UPRIGHT ? 1 : 2;
}

size_t rmi_cooked_header_size(const rmi_canvas *canvas)
{
    return (size_t)version_for(canvas) * HEADER_SIZE;
}

size_t rmi_cooked_file_size(const rmi_canvas *canvas)
{
    return (size_t)file_size_of(version_for(canvas), (uint64_t)canvas->width * canvas->height, canvas->layout);
}

void rmi_complete_cooked_image(uint8_t *file, const rmi_canvas *canvas, const rm_image *image)
{
    size_t header_size = rmi_cooked_header_size(canvas), end = header_size + image->size;
    memset(file, 0, header_size);
    memcpy(file, MAGIC, 4);
    rmi_put_le16(file + 4, (uint16_t)version_for(canvas));
    file[6] = (uint8_t)canvas->file.channels;
    file[7] = (uint8_t)canvas->file.sample_size;
    rmi_put_le32(file + 8, image->width);
    rmi_put_le32(file + 12, image->height);
    if (version_for(canvas) == 2)
        file[HEADER_SIZE] = (uint8_t)(canvas->orientation + 1);
    rmi_order_samples(file + header_size, canvas->layout.sample_size, image->size);
    memset(file + end, 0, rmi_cooked_file_size(canvas) - end);
}

/* ---- Reading ---- */

static rm_result read_exactly(rm_stream *stream, void *buffer, size_t size)
{
    size_t got = 0;
    rm_result result = rm_stream_read(stream, buffer, size, &got);
    return result == RM_OK && got < size ? rmi_cut_short("cooked image") : result;
}

static rm_result fail_header(void)
{
    return rm_fail(RM_ERR_CORRUPT, "the cooked image has a damaged header");
}

/* Reads the part of the header that both versions have, and checks the file's size and the limits. */
static rm_result measure_cooked(const uint8_t start[HEADER_SIZE], uint64_t file_size, rmi_canvas *canvas,
                                cooked_header *h)
{
    *h = (cooked_header){.version = rmi_get_le16(start + 4),
                         .file = {start[6], start[7]},
                         .width = rmi_get_le32(start + 8),
                         .height = rmi_get_le32(start + 12)};
    bool has_magic = memcmp(start, MAGIC, 4) == 0;
    if (has_magic && h->version > NEWEST_VERSION)
        return rm_fail(RM_ERR_UNSUPPORTED,
                       "it was cooked to version %" PRIu32 ", and this library reads up to version %d; cook it again",
                       h->version, NEWEST_VERSION);
    bool known_samples = h->file.sample_size == 1 || h->file.sample_size == 2 || h->file.sample_size == 4;
    if (!has_magic || h->version == 0 || h->file.channels < 1 || h->file.channels > 4 || !known_samples)
        return fail_header();
    rm_result result = rmi_canvas_measure(canvas, h->width, h->height, h->file);
    if (result == RM_OK &&
        file_size != file_size_of(h->version, (uint64_t)h->width * h->height, stored_layout(h->file)))
        return rm_fail(RM_ERR_CORRUPT, "the cooked image's %" PRIu64 " bytes are not %" PRIu32 " x %" PRIu32 " pixels",
                       file_size, h->width, h->height);
    return result;
}

/* Reads the second half of a header of version 2. */
static rm_result read_orientation(const uint8_t rest[HEADER_SIZE], cooked_header *h)
{
    if (rest[0] < 1 || rest[0] > 8)
        return fail_header();
    h->orientation = (rmi_orientation)(rest[0] - 1);
    return RM_OK;
}

static rm_result read_in_place(rm_stream *stream, size_t file_size, rmi_canvas *canvas)
{
    uint8_t *file = canvas->keep(file_size, canvas->context);
    if (!file)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu bytes of pixels", file_size);
    cooked_header h = {0};
    rm_result result = read_exactly(stream, file, file_size);
    if (result == RM_OK)
        result = measure_cooked(file, file_size, canvas, &h);
    if (result == RM_OK && h.version == 2)
        result = read_orientation(file + HEADER_SIZE, &h);
    if (result == RM_OK)
        canvas->pixels = file + (size_t)h.version * HEADER_SIZE;
    return result;
}

static rm_result read_rows(rm_stream *stream, rmi_canvas *canvas)
{
    rmi_layout stored = stored_layout(canvas->file);
    size_t row_size = canvas->width * rmi_layout_size(stored);
    bool converts = !rmi_same_layout(stored, canvas->layout);
    void *unconverted = converts ? rmi_canvas_scratch(canvas, row_size) : NULL;
    if (converts && !unconverted)
        return RM_ERR_NO_MEMORY;

    rm_result result = rmi_canvas_allocate(canvas);
    for (uint32_t y = 0; result == RM_OK && y < canvas->height; y++) {
        void *row = converts ? unconverted : rmi_canvas_row(canvas, y);
        result = read_exactly(stream, row, row_size);
        rmi_order_samples(row, stored.sample_size, row_size);
        if (result == RM_OK && converts)
            rmi_canvas_put(canvas, y, row, stored);
    }
    return result;
}

/* Reading in place takes the memory before the header is seen. So above this size the header is checked first. */
#define LARGEST_UNCHECKED_FILE ((size_t)32 << 20)

rm_result rmi_read_cooked_image(rm_stream *stream, rmi_canvas *canvas)
{
    uint64_t size = rm_stream_size(stream);
    bool as_stored =
        size % 2 == 0 && rmi_same_layout(canvas->wanted, RMI_RGBA8) && !canvas->flip && !canvas->stored_order;
    if (as_stored && size > HEADER_SIZE && size <= LARGEST_UNCHECKED_FILE)
        return read_in_place(stream, (size_t)size, canvas);

    uint8_t half[HEADER_SIZE];
    cooked_header h = {0};
    rm_result result = read_exactly(stream, half, sizeof half);
    if (result == RM_OK)
        result = measure_cooked(half, size, canvas, &h);
    if (result == RM_OK && as_stored) {
        result = rm_stream_seek(stream, 0);
        return result == RM_OK ? read_in_place(stream, (size_t)size, canvas) : result;
    }
    if (result == RM_OK && h.version == 2) {
        result = read_exactly(stream, half, sizeof half);
        if (result == RM_OK)
            result = read_orientation(half, &h);
    }
    /* The pixels are already upright, so they are turned only if the request wants the original's stored order. */
    if (canvas->stored_order)
        canvas->orientation = rmi_inverse_orientation(h.orientation);
    return result == RM_OK ? read_rows(stream, canvas) : result;
}
