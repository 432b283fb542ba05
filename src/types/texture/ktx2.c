/* The reader of a KTX2 file's header and level index. */
#include "types/texture/ktx2.h"

#include "base/bytes.h"
#include "types/texture/container.h"

#include <inttypes.h>

enum { SCHEME_NONE, SCHEME_BASIS_LZ, SCHEME_ZSTD, SCHEME_ZLIB };
enum { MODEL_ETC1S = 163, MODEL_UASTC = 166, MODEL_UASTC_HDR_6X6 = 168 };

/* The most bytes that one compressed byte can stand for. */
#define ZSTD_RATIO 32768
#define ZLIB_RATIO 1032

/* Of the data format descriptor, only the colour model and the flags say more than the VkFormat does. */
static rm_result read_descriptor(rmi_container *file, uint64_t offset, uint32_t size, uint32_t *model)
{
    uint8_t start[16] = {0};
    rm_result result = size >= sizeof start ? rmi_read_container_bytes(file, offset, start, sizeof start) : RM_OK;
    *model = start[12];
    file->shape.premultiplied = start[15] & 1;
    return result;
}

static rm_result choose_packing(rmi_container *file, uint32_t scheme, uint32_t model)
{
    uint32_t format = file->shape.vk_format;
    if (format == 0 && (model == MODEL_ETC1S || model == MODEL_UASTC || model == MODEL_UASTC_HDR_6X6))
        file->packing = RMI_PACKING_BASIS;
    else if (rm_texture_format_of(format).block_size == 0)
        return rm_fail(RM_ERR_UNSUPPORTED, "the KTX2 file has the VkFormat %" PRIu32 ", which is not known", format);
    else if (scheme == SCHEME_ZSTD || scheme == SCHEME_ZLIB)
        file->packing = scheme == SCHEME_ZSTD ? RMI_PACKING_ZSTD : RMI_PACKING_ZLIB;
    else if (scheme != SCHEME_NONE)
        return rm_fail(RM_ERR_UNSUPPORTED, "the KTX2 file has supercompression %" PRIu32 ", which is not known",
                       scheme);
    return RM_OK;
}

static rm_result read_level(rmi_container *file, uint32_t level, const uint8_t *entry)
{
    rmi_stored_level stored = {.offset = rmi_get_le64(entry), .size = rmi_get_le64(entry + 8)};
    uint64_t size = rm_texture_level_size(&file->shape, level);
    if (stored.offset > file->size || stored.size > file->size - stored.offset)
        return rmi_cut_short("KTX2");
    file->stored[level] = stored;
    if (file->packing == RMI_PACKING_BASIS)
        return RM_OK;

    bool fits = stored.size == size;
    if (file->packing != RMI_PACKING_NONE)
        fits = rmi_get_le64(entry + 16) == size &&
               size / (file->packing == RMI_PACKING_ZSTD ? ZSTD_RATIO : ZLIB_RATIO) < stored.size;
    if (!fits)
        return rm_fail(RM_ERR_CORRUPT,
                       "level %" PRIu32 " of the KTX2 file needs %" PRIu64 " bytes, which its %" PRIu64 " can't hold",
                       level, size, stored.size);
    return RM_OK;
}

rm_result rmi_read_ktx2_header(rmi_container *file)
{
    uint8_t header[RMI_KTX2_HEADER_SIZE], index[RMI_MAX_LEVELS * RMI_KTX2_INDEX_ENTRY_SIZE];
    rm_result result = rmi_read_container_bytes(file, 0, header, sizeof header);
    if (result != RM_OK)
        return result;
    if (memcmp(header, RMI_KTX2_SIGNATURE, 12) != 0)
        return rm_fail(RM_ERR_CORRUPT, "it doesn't start like a KTX2 file");
    enum { FORMAT, WIDTH = 2, LAYERS = 5, FACES, LEVELS, SCHEME, DFD_AT, DFD_SIZE, KEYS_AT, KEYS_SIZE, FIELD_COUNT };
    uint32_t fields[FIELD_COUNT], model = 0;
    rmi_copy_little_endian(fields, header + 12, sizeof fields, 4);
    file->shape.vk_format = fields[FORMAT];
    rmi_set_ktx_shape(&file->shape, fields + WIDTH, fields[LAYERS], fields[FACES], fields[LEVELS]);

    /* In the file's order, since a zip can't seek backwards cheaply. */
    result = rmi_check_texture_shape(&file->shape, &file->limits);
    if (result == RM_OK)
        result = rmi_read_container_bytes(file, sizeof header, index, file->shape.levels * RMI_KTX2_INDEX_ENTRY_SIZE);
    if (result == RM_OK)
        result = read_descriptor(file, fields[DFD_AT], fields[DFD_SIZE], &model);
    if (result == RM_OK)
        result = rmi_read_ktx_metadata(file, fields[KEYS_AT], fields[KEYS_SIZE]);
    if (result == RM_OK)
        result = choose_packing(file, fields[SCHEME], model);
    for (uint32_t level = 0; result == RM_OK && level < file->shape.levels; level++)
        result = read_level(file, level, index + level * RMI_KTX2_INDEX_ENTRY_SIZE);
    return result;
}
