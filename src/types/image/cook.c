/* Decoding an image for a cooker, and the cooker that writes the cooked image format. */
#include "types/image/cooking.h"

#include "base/alloc.h"
#include "base/array.h"
#include "base/bytes.h"
#include "types/image/cooked.h"
#include "types/image/formats.h"

#include <stdio.h>

#define DEFAULT_SQUARE_SIDE 16384 /* see rm_limits.image_pixels */

typedef struct scratch {
    void *memory;
    size_t size;
} scratch;

typedef struct cooking {
    rmi_canvas canvas;
    rm_cook *cook;
    void *(*keep)(size_t size, const rmi_canvas *canvas, rm_cook *cook);
    RMI_ARRAY(scratch) scratches;
} cooking;

static void *keep_result(size_t size, void *context)
{
    cooking *job = context;
    return job->keep(size, &job->canvas, job->cook);
}

static void *take_cook_scratch(size_t size, void *context)
{
    cooking *job = context;
    scratch taken = {rmi_alloc(&job->canvas.allocator, size), size};
    if (taken.memory && RMI_PUSH(&job->canvas.allocator, &job->scratches, taken))
        return taken.memory;
    rmi_free(&job->canvas.allocator, taken.memory, size);
    return NULL;
}

static void free_scratches(cooking *job)
{
    for (size_t i = 0; i < job->scratches.count; i++)
        rmi_free(&job->canvas.allocator, job->scratches.items[i].memory, job->scratches.items[i].size);
    RMI_ARRAY_FREE(&job->canvas.allocator, &job->scratches);
}

/* Where a disk or a zip can't hold a file's attributes, macOS puts those of "a.png" into "._a.png". */
static bool is_apple_double(rm_bytes file)
{
    rmi_cursor cursor = rmi_cursor_at(file, 0);
    return rmi_next_be32(&cursor) == 0x00051607;
}

rm_result rmi_decode_for_cook(rm_cook *cook, const rm_limits *given,
                              void *(*keep)(size_t size, const rmi_canvas *canvas, rm_cook *cook), rmi_canvas *canvas,
                              rm_image *image)
{
    *image = (rm_image){0};
    rm_bytes file = rm_cook_bytes(cook);
    char extension[40]; /* not the name, or moving the file would cook it again */
    (void)snprintf(extension, sizeof extension, ".%s", rm_cook_extension(cook));
    const rmi_image_format *format = rmi_image_format_for(extension, file);
    if (!format || is_apple_double(file))
        return RM_OK;

    rm_limits limits = given ? *given : (rm_limits){0};
    uint64_t square_side = limits.image_side ? limits.image_side : DEFAULT_SQUARE_SIDE;
    cooking job = {*canvas, cook, keep};
    job.canvas.trusted = rm_cook_trusted(cook);
    job.canvas.max_side = limits.image_side ? limits.image_side : UINT32_MAX;
    job.canvas.max_pixels = limits.image_pixels ? limits.image_pixels : square_side * square_side;
    job.canvas.allocator = rm_cook_allocator(cook);
    job.canvas.keep = keep_result;
    job.canvas.scratch = take_cook_scratch;
    job.canvas.context = &job;
    rm_result result = rmi_decode_image(format, rmi_default_image_subsystem(format), file, &job.canvas);
    if (result == RM_OK)
        result = rmi_canvas_finish(&job.canvas, image);
    free_scratches(&job);
    *canvas = job.canvas;
    canvas->context = NULL;
    return result == RM_OK ? RM_OK : rm_fail(result, "image \"%s\": %s", rm_cook_name(cook), rm_last_message());
}

/* The pixels are decoded straight into the cooked file. */
static void *keep_after_header(size_t size, const rmi_canvas *canvas, rm_cook *cook)
{
    (void)size;
    uint8_t *file = rm_cook_alloc(cook, rmi_cooked_file_size(canvas));
    return file ? file + rmi_cooked_header_size(canvas) : NULL;
}

rm_result rm_cook_image(rm_cook *cook, void *user)
{
    if (!cook)
        return rm_fail(RM_ERR_ARGUMENT, "the cooker's job is NULL");
    rmi_canvas canvas = {.widen_bytes = true};
    rm_image image;
    rm_result result = rmi_decode_for_cook(cook, user, keep_after_header, &canvas, &image);
    if (result != RM_OK || !image.pixels)
        return result;
    uint8_t *file = canvas.pixels - rmi_cooked_header_size(&canvas);
    rmi_complete_cooked_image(file, &canvas, &image);
    return rm_cook_emit(cook, NULL, RMI_COOKED_IMAGE, (rm_bytes){file, rmi_cooked_file_size(&canvas)});
}
