/* The reader of the header of a KTX file of version 1, which names its format as OpenGL does. */
#include "base/bytes.h"
#include "types/texture/container.h"

#include <inttypes.h>

#define SIGNATURE "\xabKTX 11\xbb\r\n\x1a\n"
#define HEADER_SIZE 64
#define LITTLE_ENDIAN_MARK 0x04030201

enum {
    ENDIANNESS,
    GL_TYPE,
    GL_FORMAT = 3,
    GL_INTERNAL_FORMAT,
    WIDTH = 6,
    LAYERS = 9,
    FACES,
    LEVELS,
    KEYS_SIZE,
    FIELD_COUNT
};

/* Formats that Vulkan lacks, and those that stand in for them. The unsized ones are from OpenGL ES 2. */
static const struct {
    uint32_t gl_internal_format, vk_format;
    char swizzle[5];
} older_formats[] = {
    {0x8d64, RMI_VK_ETC2_RGB, "rgba"},               /* ETC1_RGB8, a subset of ETC2 */
    {0x8040, RMI_VK_R8, "rrr1"},                     /* LUMINANCE8 */
    {0x8045, RMI_VK_RG8, "rrrg"},                    /* LUMINANCE8_ALPHA8 */
    {0x8c47, RMI_VK_R8 + RMI_VK_SRGB_STEP, "rrr1"},  /* SLUMINANCE8 */
    {0x8c45, RMI_VK_RG8 + RMI_VK_SRGB_STEP, "rrrg"}, /* SLUMINANCE8_ALPHA8 */
    {0x1907, RMI_VK_RGB8, "rgba"},                   /* RGB */
    {0x1908, RMI_VK_RGBA8, "rgba"},                  /* RGBA */
};

static rm_result find_format(rm_texture *shape, const uint32_t fields[FIELD_COUNT])
{
    enum { UNSIGNED_BYTE = 0x1401, BGRA = 0x80e1 };
    uint32_t type = fields[GL_TYPE];
    shape->vk_format = rmi_format_from_gl(fields[GL_INTERNAL_FORMAT], type ? fields[GL_FORMAT] : 0, type);
    for (size_t i = 0; !shape->vk_format && i < sizeof older_formats / sizeof *older_formats; i++) {
        if (older_formats[i].gl_internal_format == fields[GL_INTERNAL_FORMAT] && (!type || type == UNSIGNED_BYTE) &&
            fields[GL_FORMAT] != BGRA) {
            shape->vk_format = older_formats[i].vk_format;
            memcpy(shape->swizzle, older_formats[i].swizzle, sizeof shape->swizzle);
        }
    }
    if (!shape->vk_format)
        return rm_fail(RM_ERR_UNSUPPORTED,
                       "the KTX file has the OpenGL format 0x%04" PRIx32 ", which is not known; convert it to KTX2",
                       fields[GL_INTERNAL_FORMAT]);
    return RM_OK;
}

/* Each level follows its size, which the shape already tells. So only the first is read, as a check. */
static rm_result find_ktx1_levels(rmi_container *file, uint64_t offset)
{
    const rm_texture *shape = &file->shape;
    rm_texture_format format = rm_texture_format_of(shape->vk_format);
    uint8_t declared[4];
    rm_result result = rmi_read_container_bytes(file, offset, declared, sizeof declared);
    if (result != RM_OK)
        return result;
    for (uint32_t level = 0; level < shape->levels; level++) {
        rmi_stored_level *stored = &file->stored[level];
        *stored = (rmi_stored_level){.offset = offset + 4, .size = rm_texture_level_size(shape, level)};
        uint64_t row_size = (uint64_t)rmi_level_side(shape->width, level) * format.block_size;
        if (format.block_width == 1 && row_size % 4 != 0) {
            stored->row_size = row_size;
            stored->size = stored->size / row_size * ((row_size + 3) / 4 * 4);
        }
        offset = stored->offset + stored->size;
        if (offset > file->size)
            return rmi_cut_short("KTX");
    }
    bool counts_one_face = shape->faces == 6 && !shape->is_array;
    if (rmi_get_le32(declared) != file->stored[0].size / (counts_one_face ? 6 : 1))
        return rm_fail(RM_ERR_CORRUPT, "the first level of the KTX file is not of the size that its header calls for");
    return RM_OK;
}

rm_result rmi_read_ktx1_header(rmi_container *file)
{
    uint8_t header[HEADER_SIZE];
    rm_result result = rmi_read_container_bytes(file, 0, header, sizeof header);
    if (result != RM_OK)
        return result;
    if (memcmp(header, SIGNATURE, 12) != 0)
        return rm_fail(RM_ERR_CORRUPT, "it doesn't start like a KTX file");
    uint32_t fields[FIELD_COUNT];
    rmi_copy_little_endian(fields, header + 12, sizeof fields, 4);
    if (fields[ENDIANNESS] != LITTLE_ENDIAN_MARK)
        return rm_fail(RM_ERR_UNSUPPORTED, "the KTX file is not little-endian; convert it to KTX2");
    rmi_set_ktx_shape(&file->shape, fields + WIDTH, fields[LAYERS], fields[FACES], fields[LEVELS]);

    result = find_format(&file->shape, fields);
    if (result == RM_OK)
        result = rmi_check_texture_shape(&file->shape, &file->limits);
    if (result == RM_OK)
        result = rmi_read_ktx_metadata(file, HEADER_SIZE, fields[KEYS_SIZE]);
    return result == RM_OK ? find_ktx1_levels(file, (uint64_t)HEADER_SIZE + fields[KEYS_SIZE]) : result;
}
