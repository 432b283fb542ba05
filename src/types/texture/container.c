/* What the readers of texture files share. */
#include "types/texture/container.h"

#include "base/bytes.h"

#include <inttypes.h>

#define METADATA_READ 1024 /* the keys are sorted, so those that start with "KTX" come early */

rm_result rmi_read_container_bytes(const rmi_container *file, uint64_t offset, void *buffer, size_t size)
{
    if (offset > file->size || size > file->size - offset)
        return rmi_cut_short("texture");
    if (file->stream)
        return rm_stream_read_at(file->stream, offset, buffer, size);
    if (offset + size > file->head.size)
        return rm_fail(RM_ERR_LIMIT, "the texture's header is longer than %zu bytes", file->head.size);
    memcpy(buffer, (const uint8_t *)file->head.data + offset, size);
    return RM_OK;
}

void rmi_set_ktx_shape(rm_texture *shape, const uint32_t sides[3], uint32_t layers, uint32_t faces, uint32_t levels)
{
    shape->width = sides[0];
    shape->height = sides[1] ? sides[1] : 1;
    shape->depth = sides[2] ? sides[2] : 1;
    shape->dimensions = sides[2] ? 3 : sides[1] ? 2 : 1;
    shape->layers = layers ? layers : 1;
    shape->is_array = layers > 0;
    shape->faces = faces;
    shape->levels = levels ? levels : 1;
}

static void read_key_value(rm_texture *shape, const char *entry, size_t size)
{
    static const char orientation[] = "KTXorientation", swizzle[] = "KTXswizzle";
    /* Version 2 writes "ru", and version 1 "S=r,T=u". */
    if (size > sizeof orientation && memcmp(entry, orientation, sizeof orientation) == 0)
        shape->bottom_up = memchr(entry + sizeof orientation, 'u', size - sizeof orientation) != NULL;
    if (size >= sizeof swizzle + 4 && memcmp(entry, swizzle, sizeof swizzle) == 0) {
        char value[5] = "";
        memcpy(value, entry + sizeof swizzle, 4);
        if (strspn(value, "rgba01") == 4)
            memcpy(shape->swizzle, value, sizeof value);
    }
}

rm_result rmi_read_ktx_metadata(rmi_container *file, uint64_t offset, uint64_t size)
{
    char start[METADATA_READ] = {0};
    rm_bytes bytes = {start, size < sizeof start ? (size_t)size : sizeof start};
    rm_result result = bytes.size ? rmi_read_container_bytes(file, offset, start, bytes.size) : RM_OK;
    for (rmi_cursor cursor = rmi_cursor_at(bytes, 0); result == RM_OK && cursor.left > 0;) {
        uint32_t entry_size = rmi_next_le32(&cursor);
        const uint8_t *entry = rmi_take(&cursor, entry_size);
        if (entry)
            read_key_value(&file->shape, (const char *)entry, entry_size);
        rmi_take(&cursor, (4 - entry_size % 4) % 4);
    }
    return result;
}

static rm_result check_texture_limits(const rm_texture *shape, const rm_limits *limits)
{
    if (shape->width > limits->image_side || shape->height > limits->image_side || shape->depth > limits->image_side ||
        (uint64_t)shape->width * shape->height > limits->image_pixels)
        return rm_fail(RM_ERR_LIMIT,
                       "it is %" PRIu32 " x %" PRIu32 " x %" PRIu32
                       " texels, which is beyond rm_limits.image_pixels or image_side",
                       shape->width, shape->height, shape->depth);
    uint64_t room = limits->file_bytes < SIZE_MAX / 4 ? limits->file_bytes : SIZE_MAX / 4;
    for (uint32_t level = 0; level < shape->levels; level++) {
        uint64_t size = rm_texture_level_size(shape, level);
        if (size > room)
            return rm_fail(RM_ERR_LIMIT, "its levels take more than %" PRIu64 " bytes; raise rm_limits.file_bytes",
                           limits->file_bytes);
        room -= size;
    }
    return RM_OK;
}

rm_result rmi_check_texture_shape(const rm_texture *shape, const rm_limits *limits)
{
    if (shape->width == 0 || shape->height == 0 || shape->depth == 0)
        return rm_fail(RM_ERR_CORRUPT, "the texture has a side of 0");
    if (shape->faces != 1 && (shape->faces != 6 || shape->width != shape->height || shape->depth != 1))
        return rm_fail(RM_ERR_CORRUPT,
                       "the texture has %" PRIu32 " faces of %" PRIu32 " x %" PRIu32 ", which is no cube", shape->faces,
                       shape->width, shape->height);
    if (shape->levels > rmi_full_level_count(shape))
        return rm_fail(RM_ERR_CORRUPT, "the texture has %" PRIu32 " levels, which is more than its size allows",
                       shape->levels);
    return check_texture_limits(shape, limits);
}
