/* Writing and reading cooked images: a short header, and then the pixels. */
#include "types/image/cooked.h"

#include "base/alloc.h"
#include "base/cursor.h"
#include "types/image/formats.h"

#include <resmgr/cook.h>
#include <resmgr/manager.h>
#include <resmgr/serial.h>
#include <resmgr/stream.h>

#include <inttypes.h>

#define MAGIC "RMIM"
#define VERSION 1
#define HEADER_SIZE 16 /* which keeps the pixels aligned */
#define DEFAULT_MAX_SIDE 16384

/* Only an RGBA8 file has an even size: the others end in a byte of padding. So the usual case is known before anything
 * is read, and one read can put the whole file into the image's memory. */
static uint64_t file_size_of(uint64_t pixels_size, rmi_layout stored)
{
    return HEADER_SIZE + pixels_size + !rmi_same_layout(stored, RMI_RGBA8);
}

/* ---- Writing ---- */

typedef struct cooking {
    rmi_canvas canvas;
    rm_cooked cooked;
    void *scratch;
    size_t scratch_size;
} cooking;

static void *keep_after_header(size_t size, void *context)
{
    cooking *job = context;
    job->cooked.size = (size_t)file_size_of(size, job->canvas.layout);
    uint8_t *file = job->cooked.data = rmi_alloc(&job->canvas.allocator, job->cooked.size);
    if (!file)
        return NULL;
    file[job->cooked.size - 1] = 0;
    return file + HEADER_SIZE;
}

static void *take_scratch(size_t size, void *context)
{
    cooking *job = context;
    job->scratch_size = size;
    job->scratch = rmi_alloc(&job->canvas.allocator, size);
    return job->scratch;
}

static void write_header(void *file, const rmi_canvas *canvas)
{
    rm_writer writer = rm_writer_fixed(file, HEADER_SIZE);
    rm_write_bytes(&writer, MAGIC, 4);
    rm_write_u16(&writer, VERSION);
    rm_write_u8(&writer, (uint8_t)canvas->file.channels);
    rm_write_u8(&writer, (uint8_t)canvas->file.sample_size);
    rm_write_u32(&writer, canvas->width);
    rm_write_u32(&writer, canvas->height);
}

/* Where a disk or a zip can't hold a file's attributes, macOS puts those of "a.png" into "._a.png". */
static bool is_apple_double(rm_bytes file)
{
    rmi_cursor cursor = rmi_cursor_at(file, 0);
    return rmi_next_be32(&cursor) == 0x00051607;
}

rm_result rm_cook_image(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out, void *user)
{
    if (!name || !out || (!file.data && file.size > 0))
        return rm_fail(RM_ERR_ARGUMENT, "rm_cook_image needs a name, the file's bytes and a place for the result");
    *out = (rm_cooked){0};
    const rmi_image_format *format = rmi_image_format_for(name, file);
    if (!format || is_apple_double(file))
        return RM_OK;

    const rm_limits *limits = user;
    uint64_t side = limits && limits->image_side ? limits->image_side : DEFAULT_MAX_SIDE;
    cooking job = {.cooked.format = RMI_COOKED_IMAGE};
    job.canvas = (rmi_canvas){.widen_bytes = true,
                              .max_side = limits && limits->image_side ? limits->image_side : UINT32_MAX,
                              .max_pixels = limits && limits->image_pixels ? limits->image_pixels : side * side,
                              .allocator = rmi_allocator_or_default(allocator),
                              .keep = keep_after_header,
                              .scratch = take_scratch,
                              .context = &job};
    rm_result result = rmi_decode_image(format, file, &job.canvas);
    rmi_free(&job.canvas.allocator, job.scratch, job.scratch_size);
    if (result != RM_OK) {
        rmi_free(&job.canvas.allocator, job.cooked.data, job.cooked.size);
        return rm_fail(result, "image \"%s\": %s", name, rm_last_message());
    }
    write_header(job.cooked.data, &job.canvas);
    rmi_order_samples(job.canvas.pixels, job.canvas.layout.sample_size, job.canvas.size);
    *out = job.cooked;
    return RM_OK;
}

/* ---- Reading ---- */

static rm_result read_exactly(rm_stream *stream, void *buffer, size_t size)
{
    size_t got = 0;
    rm_result result = rm_stream_read(stream, buffer, size, &got);
    return result == RM_OK && got < size ? rmi_cut_short("cooked image") : result;
}

static rmi_layout stored_layout(rmi_layout file)
{
    return file.sample_size == 1 ? RMI_RGBA8 : file;
}

static rm_result measure(const uint8_t header[HEADER_SIZE], uint64_t file_size, rmi_canvas *canvas)
{
    rm_bytes bytes = {header, HEADER_SIZE};
    rmi_cursor cursor = rmi_cursor_at(bytes, 4);
    uint32_t version = rmi_next_le16(&cursor);
    rmi_layout file = {.channels = rmi_next_byte(&cursor)};
    file.sample_size = rmi_next_byte(&cursor);
    uint32_t width = rmi_next_le32(&cursor);
    uint32_t height = rmi_next_le32(&cursor);

    bool has_magic = rmi_has_text_at(bytes, 0, MAGIC);
    if (has_magic && version > VERSION)
        return rm_fail(RM_ERR_UNSUPPORTED,
                       "it was cooked to version %" PRIu32 ", and this library reads version %d; cook it again",
                       version, VERSION);
    bool known_samples = file.sample_size == 1 || file.sample_size == 2 || file.sample_size == 4;
    if (!has_magic || version == 0 || file.channels < 1 || file.channels > 4 || !known_samples)
        return rm_fail(RM_ERR_CORRUPT, "the cooked image has a damaged header");
    rm_result result = rmi_canvas_measure(canvas, width, height, file);
    if (result != RM_OK)
        return result;
    rmi_layout stored = stored_layout(file);
    if (file_size != file_size_of((uint64_t)width * height * rmi_layout_size(stored), stored))
        return rm_fail(RM_ERR_CORRUPT, "the cooked image's %" PRIu64 " bytes are not %" PRIu32 " x %" PRIu32 " pixels",
                       file_size, width, height);
    return RM_OK;
}

static rm_result read_in_place(rm_stream *stream, size_t file_size, rmi_canvas *canvas)
{
    uint8_t *file = canvas->keep(file_size, canvas->context);
    if (!file)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu bytes of pixels", file_size);
    canvas->pixels = file + HEADER_SIZE;
    rm_result result = read_exactly(stream, file, file_size);
    return result == RM_OK ? measure(file, file_size, canvas) : result;
}

static rm_result read_and_convert(rm_stream *stream, rmi_canvas *canvas)
{
    rmi_layout stored = stored_layout(canvas->file);
    size_t row_size = canvas->width * rmi_layout_size(stored);
    bool converts = !rmi_same_layout(stored, canvas->layout);
    void *detour = converts ? canvas->scratch(row_size, canvas->context) : NULL;
    if (converts && !detour)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to convert the cooked image");

    rm_result result = rmi_canvas_allocate(canvas);
    for (uint32_t y = 0; result == RM_OK && y < canvas->height; y++) {
        void *row = converts ? detour : rmi_canvas_row(canvas, y);
        result = read_exactly(stream, row, row_size);
        rmi_order_samples(row, stored.sample_size, row_size);
        if (result == RM_OK && converts)
            rmi_canvas_put(canvas, y, row, stored);
    }
    return result;
}

rm_result rmi_read_cooked_image(rm_stream *stream, rmi_canvas *canvas)
{
    uint64_t size = rm_stream_size(stream);
    bool within_limits = size > HEADER_SIZE && size <= SIZE_MAX / 2 && (size - HEADER_SIZE) / 4 <= canvas->max_pixels;
    if (within_limits && size % 2 == 0 && rmi_same_layout(canvas->wanted, RMI_RGBA8) && !canvas->flip)
        return read_in_place(stream, (size_t)size, canvas);

    uint8_t header[HEADER_SIZE];
    rm_result result = read_exactly(stream, header, sizeof header);
    if (result == RM_OK)
        result = measure(header, size, canvas);
    return result == RM_OK ? read_and_convert(stream, canvas) : result;
}
