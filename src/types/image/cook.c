/* The image cooker, which decodes a file into the cooked image format. */
#include <resmgr/cook.h>

#include "base/alloc.h"
#include "base/array.h"
#include "base/bytes.h"
#include "common/cook_trust.h"
#include "types/image/cooked.h"
#include "types/image/formats.h"

#include <resmgr/manager.h>

#define DEFAULT_SQUARE_SIDE 16384 /* see rm_limits.image_pixels */

typedef struct scratch {
    void *memory;
    size_t size;
} scratch;

typedef struct cooking {
    rmi_canvas canvas;
    rm_cooked cooked;
    RMI_ARRAY(scratch) scratches;
} cooking;

/* The pixels are decoded straight into the cooked file. */
static void *keep_after_header(size_t size, void *context)
{
    (void)size;
    cooking *job = context;
    job->cooked.size = rmi_cooked_file_size(&job->canvas);
    uint8_t *file = job->cooked.data = rmi_alloc(&job->canvas.allocator, job->cooked.size);
    return file ? file + rmi_cooked_header_size(&job->canvas) : NULL;
}

static void *take_scratch(size_t size, void *context)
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

static rm_result cook(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out,
                      const rm_limits *given, bool trusted)
{
    if (!name || !out || (!file.data && file.size > 0))
        return rm_fail(RM_ERR_ARGUMENT, "cooking an image needs a name, the file's bytes and a place for the result");
    *out = (rm_cooked){0};
    const rmi_image_format *format = rmi_image_format_for(name, file);
    if (!format || is_apple_double(file))
        return RM_OK;

    rm_limits limits = given ? *given : (rm_limits){0};
    uint64_t square_side = limits.image_side ? limits.image_side : DEFAULT_SQUARE_SIDE;
    cooking job = {.cooked.format = RMI_COOKED_IMAGE};
    job.canvas = (rmi_canvas){.widen_bytes = true,
                              .trusted = trusted,
                              .max_side = limits.image_side ? limits.image_side : UINT32_MAX,
                              .max_pixels = limits.image_pixels ? limits.image_pixels : square_side * square_side,
                              .allocator = rmi_allocator_or_default(allocator),
                              .keep = keep_after_header,
                              .scratch = take_scratch,
                              .context = &job};
    rm_image image;
    rm_result result = rmi_decode_image(format, rmi_default_image_subsystem(format), file, &job.canvas);
    if (result == RM_OK)
        result = rmi_canvas_finish(&job.canvas, &image);
    free_scratches(&job);
    if (result != RM_OK) {
        rmi_free(&job.canvas.allocator, job.cooked.data, job.cooked.size);
        return rm_fail(result, "image \"%s\": %s", name, rm_last_message());
    }
    rmi_complete_cooked_image(job.cooked.data, &job.canvas, &image);
    *out = job.cooked;
    return RM_OK;
}

rm_result rm_cook_image(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out, void *user)
{
    return cook(name, file, allocator, out, user, rmi_cooking_trusted());
}

rm_result rm_cook_trusted_image(const char *name, rm_bytes file, const rm_allocator *allocator, rm_cooked *out,
                                void *user)
{
    return cook(name, file, allocator, out, user, true);
}
