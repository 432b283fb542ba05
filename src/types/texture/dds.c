/* The reader of a DDS file's header, with or without the extension of Direct3D 10. */
#include "base/bytes.h"
#include "types/texture/container.h"

#include <inttypes.h>

#define HEADER_SIZE 128
#define EXTENSION_SIZE 20
#define CODE(a, b, c, d) ((uint32_t)(a) | (uint32_t)(b) << 8 | (uint32_t)(c) << 16 | (uint32_t)(d) << 24)

/* The header's 32-bit fields, and the extension's. */
enum {
    DDS_HEIGHT = 3,
    DDS_WIDTH,
    DEPTH = 6,
    LEVEL_COUNT,
    FORMAT_FLAGS = 20,
    FOUR_CC,
    BITS,
    MASKS,
    CAPS = 27,
    CAPS_2,
    DDS_FIELD_COUNT = 32
};
enum { DXGI_FORMAT, DIMENSION, MISC_FLAGS, ARRAY_SIZE, ALPHA_MODE, EXTENSION_FIELD_COUNT };

enum { HAS_ALPHA = 1, ONLY_ALPHA = 2, HAS_FOUR_CC = 4, IS_RGB = 0x40, IS_LUMINANCE = 0x20000, IS_SIGNED = 0x80000 };
enum { HAS_MIPMAPS = 0x400000 };
enum { IS_CUBE = 0x200, ALL_FACES = 0xfc00, IS_VOLUME = 0x200000 };

/* A code is four letters, or a D3DFORMAT's number. The values are DXGI formats. */
static const uint32_t codes[][2] = {{CODE('D', 'X', 'T', '1'), 71},
                                    {CODE('D', 'X', 'T', '2'), 74},
                                    {CODE('D', 'X', 'T', '3'), 74},
                                    {CODE('D', 'X', 'T', '4'), 77},
                                    {CODE('D', 'X', 'T', '5'), 77},
                                    {CODE('A', 'T', 'I', '1'), 80},
                                    {CODE('B', 'C', '4', 'U'), 80},
                                    {CODE('B', 'C', '4', 'S'), 81},
                                    {CODE('A', 'T', 'I', '2'), 83},
                                    {CODE('B', 'C', '5', 'U'), 83},
                                    {CODE('B', 'C', '5', 'S'), 84},
                                    {CODE('R', 'G', 'B', 'G'), 68},
                                    {CODE('G', 'R', 'G', 'B'), 69},
                                    {36, 11},
                                    {110, 13},
                                    {111, 54},
                                    {112, 34},
                                    {113, 10},
                                    {114, 41},
                                    {115, 16},
                                    {116, 2}};

/* A format whose alpha mask is 0 in the file is the same format with its alpha ignored. */
static const struct {
    uint32_t kind, bits, masks[4], vk_format;
    char swizzle[5];
} masked_formats[] = {
    {IS_RGB, 32, {0xff, 0xff00, 0xff0000, 0xff000000}, RMI_VK_RGBA8, "rgba"},
    {IS_RGB, 32, {0xff0000, 0xff00, 0xff, 0xff000000}, RMI_VK_BGRA8, "rgba"},
    {IS_RGB, 24, {0xff, 0xff00, 0xff0000}, RMI_VK_RGB8, "rgba"},
    {IS_RGB, 24, {0xff0000, 0xff00, 0xff}, 30 /* B8G8R8 */, "rgba"},
    /* D3DX wrote the red and blue masks of these two the wrong way round, and other tools follow it. */
    {IS_RGB, 32, {0x3ff00000, 0xffc00, 0x3ff, 0xc0000000}, 64 /* A2B10G10R10 */, "rgba"},
    {IS_RGB, 32, {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}, 58 /* A2R10G10B10 */, "rgba"},
    {IS_RGB, 32, {0xffff, 0xffff0000}, RMI_VK_RG16, "rgba"},
    {IS_RGB, 16, {0xf800, 0x7e0, 0x1f}, 4 /* R5G6B5 */, "rgba"},
    {IS_RGB, 16, {0x7c00, 0x3e0, 0x1f, 0x8000}, 8 /* A1R5G5B5 */, "rgba"},
    {IS_RGB, 16, {0xf00, 0xf0, 0xf, 0xf000}, 1000340000 /* A4R4G4B4 */, "rgba"},
    {IS_RGB, 16, {0xff, 0xff00}, RMI_VK_RG8, "rgba"},
    {IS_RGB | IS_LUMINANCE, 8, {0xff}, RMI_VK_R8, "rrr1"},
    {IS_RGB | IS_LUMINANCE, 16, {0xffff}, RMI_VK_R16, "rrr1"},
    {IS_RGB | IS_LUMINANCE, 16, {0xff, 0, 0, 0xff00}, RMI_VK_RG8, "rrrg"},
    {ONLY_ALPHA, 8, {0, 0, 0, 0xff}, RMI_VK_R8, "000r"},
    {IS_SIGNED, 16, {0xff, 0xff00}, RMI_VK_RG8 + 1, "rgba"},
    {IS_SIGNED, 32, {0xff, 0xff00, 0xff0000, 0xff000000}, RMI_VK_RGBA8 + 1, "rgba"},
    {IS_SIGNED, 32, {0xffff, 0xffff0000}, RMI_VK_RG16 + 1, "rgba"},
};

static rm_result find_masked_format(rm_texture *shape, const uint32_t *header)
{
    uint32_t flags = header[FORMAT_FLAGS];
    const uint32_t *masks = header + MASKS;
    uint32_t alpha = flags & (HAS_ALPHA | ONLY_ALPHA | IS_SIGNED) ? masks[3] : 0;
    for (size_t i = 0; i < sizeof masked_formats / sizeof *masked_formats; i++) {
        const uint32_t *known = masked_formats[i].masks;
        /* Some writers repeat a luminance mask for green and blue. */
        size_t compared = flags & IS_LUMINANCE ? 1 : 3;
        if (!(flags & masked_formats[i].kind) || header[BITS] != masked_formats[i].bits ||
            memcmp(masks, known, compared * sizeof *masks) != 0 || (alpha && alpha != known[3]))
            continue;
        shape->vk_format = masked_formats[i].vk_format;
        memcpy(shape->swizzle, masked_formats[i].swizzle, sizeof shape->swizzle);
        if (known[3] && !alpha)
            shape->swizzle[3] = '1';
        return RM_OK;
    }
    return rm_fail(RM_ERR_UNSUPPORTED,
                   "the DDS file has %" PRIu32 "-bit pixels in a layout that GPUs don't read; save it as RGBA or BC",
                   header[BITS]);
}

static rm_result find_old_format(rm_texture *shape, const uint32_t *header)
{
    /* Some writers set no flag at all. */
    uint32_t code = header[FORMAT_FLAGS] & HAS_FOUR_CC || header[BITS] == 0 ? header[FOUR_CC] : 0;
    if (!code)
        return find_masked_format(shape, header);
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (codes[i][0] == code)
            shape->vk_format = rmi_format_from_dxgi(codes[i][1]);
    shape->premultiplied = code == CODE('D', 'X', 'T', '2') || code == CODE('D', 'X', 'T', '4');
    if (!shape->vk_format)
        return rm_fail(RM_ERR_UNSUPPORTED, "the DDS file has the format code 0x%08" PRIx32 ", which is not known",
                       code);
    return RM_OK;
}

static rm_result find_dxgi_format(rm_texture *shape, uint32_t format)
{
    enum { BGRA = 87, BGRX = 88, BGRA_TYPELESS = 90, BGRA_SRGB = 91, BGRX_TYPELESS = 92, BGRX_SRGB = 93 };
    /* These typeless formats (RGBA8 and BC1 to BC7) are read as the next format, which is their UNORM one. */
    static const uint8_t typeless[] = {27, 70, 73, 76, 79, 82, 94, 97};
    uint32_t typed = format + (format < 256 && memchr(typeless, (int)format, sizeof typeless));
    if (format == BGRX || format == BGRX_TYPELESS || format == BGRX_SRGB)
        shape->swizzle[3] = '1';
    if (format == BGRX || format == BGRX_TYPELESS || format == BGRA_TYPELESS)
        typed = BGRA;
    shape->vk_format = rmi_format_from_dxgi(format == BGRX_SRGB ? BGRA_SRGB : typed);
    if (!shape->vk_format)
        return rm_fail(RM_ERR_UNSUPPORTED, "the DDS file has the DXGI format %" PRIu32 ", which is not known", format);
    return RM_OK;
}

static rm_result read_dx10_header(rmi_container *file, const uint32_t *header)
{
    enum { TEXTURE_1D = 2, TEXTURE_3D = 4, CUBE_FLAG = 4, PREMULTIPLIED = 2 };
    uint32_t extension[EXTENSION_FIELD_COUNT];
    rm_result result = rmi_read_container_bytes(file, HEADER_SIZE, extension, sizeof extension);
    if (result != RM_OK)
        return result;
    rmi_order_samples(extension, 4, sizeof extension);
    rm_texture *shape = &file->shape;
    shape->dimensions = extension[DIMENSION] == TEXTURE_3D                              ? 3
                        : extension[DIMENSION] == TEXTURE_1D && header[DDS_HEIGHT] <= 1 ? 1
                                                                                        : 2;
    shape->height = shape->dimensions == 1 ? 1 : shape->height;
    shape->faces = extension[MISC_FLAGS] & CUBE_FLAG ? 6 : 1;
    shape->layers = extension[ARRAY_SIZE] ? extension[ARRAY_SIZE] : 1;
    shape->is_array = shape->layers > 1;
    shape->premultiplied = (extension[ALPHA_MODE] & 7) == PREMULTIPLIED;
    return find_dxgi_format(shape, extension[DXGI_FORMAT]);
}

static bool find_dds_levels(rmi_container *file, uint64_t start)
{
    file->images = (uint64_t)file->shape.layers * file->shape.faces;
    file->image_stride = 0;
    for (uint32_t level = 0; level < file->shape.levels; level++) {
        uint64_t size = rm_texture_level_size(&file->shape, level) / file->images;
        file->stored[level] = (rmi_stored_level){.offset = start + file->image_stride, .size = size};
        file->image_stride += size;
    }
    return start + file->image_stride * file->images <= file->size;
}

rm_result rmi_read_dds_header(rmi_container *file)
{
    uint32_t header[DDS_FIELD_COUNT];
    rm_result result = rmi_read_container_bytes(file, 0, header, sizeof header);
    if (result != RM_OK)
        return result;
    rmi_order_samples(header, 4, sizeof header);
    if (header[0] != CODE('D', 'D', 'S', ' '))
        return rm_fail(RM_ERR_CORRUPT, "it doesn't start like a DDS file");

    rm_texture *shape = &file->shape;
    shape->width = header[DDS_WIDTH];
    shape->height = header[DDS_HEIGHT];
    shape->dimensions = header[CAPS_2] & IS_VOLUME ? 3 : 2;
    shape->faces = header[CAPS_2] & IS_CUBE ? 6 : 1;
    shape->layers = 1;
    bool extended = header[FOUR_CC] == CODE('D', 'X', '1', '0');
    if (!extended && shape->faces == 6 && (header[CAPS_2] & ALL_FACES) != ALL_FACES)
        return rm_fail(RM_ERR_UNSUPPORTED, "the DDS file is a cube map that lacks some faces");
    result = extended ? read_dx10_header(file, header) : find_old_format(shape, header);
    if (result != RM_OK)
        return result;
    shape->depth = shape->dimensions == 3 && header[DEPTH] ? header[DEPTH] : 1;
    uint32_t most_levels = rmi_full_level_count(shape);
    shape->levels = header[LEVEL_COUNT] == 0            ? 1
                    : header[LEVEL_COUNT] < most_levels ? header[LEVEL_COUNT]
                                                        : most_levels;
    result = rmi_check_texture_shape(shape, &file->limits);
    if (result != RM_OK)
        return result;

    /* Some writers leave garbage in the count of a file that has no mipmaps, and others forget the flag. */
    uint64_t start = HEADER_SIZE + (extended ? EXTENSION_SIZE : 0);
    if (!find_dds_levels(file, start) && !(header[CAPS] & HAS_MIPMAPS))
        shape->levels = 1;
    return find_dds_levels(file, start) ? RM_OK : rmi_cut_short("DDS");
}
