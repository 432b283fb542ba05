/* Getting a texture file's levels: in place from a mapped file, or by reading, decompressing or transcoding them. */
#include "types/texture/levels.h"

#include "types/texture/draft.h"

#include <inttypes.h>
#include <string.h>

#if RMI_HAS_ZIP
#include <libdeflate.h>
#endif
#if RMI_HAS_PACK
#include <zstd.h>
#include <zstd_errors.h>
#endif

/* ---- Supercompression. Each gives RM_ERR_CORRUPT or RM_ERR_NO_MEMORY with no message. ---- */

static rm_result unzstd(rm_bytes stored, void *out, size_t size)
{
#if RMI_HAS_PACK
    size_t made = ZSTD_decompress(out, size, stored.data, stored.size);
    return made == size                                              ? RM_OK
           : ZSTD_getErrorCode(made) == ZSTD_error_memory_allocation ? RM_ERR_NO_MEMORY
                                                                     : RM_ERR_CORRUPT;
#else
    (void)stored, (void)out, (void)size;
    return rm_fail(RM_ERR_UNSUPPORTED, "the KTX2 file needs Zstandard, and so a build with RESMGR_PACK");
#endif
}

static rm_result unzlib(rm_bytes stored, void *out, size_t size)
{
#if RMI_HAS_ZIP
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater)
        return RM_ERR_NO_MEMORY;
    enum libdeflate_result outcome = libdeflate_zlib_decompress(inflater, stored.data, stored.size, out, size, NULL);
    libdeflate_free_decompressor(inflater);
    return outcome == LIBDEFLATE_SUCCESS ? RM_OK : RM_ERR_CORRUPT;
#else
    (void)stored, (void)out, (void)size;
    return rm_fail(RM_ERR_UNSUPPORTED, "the KTX2 file needs zlib, and so a build with RESMGR_ZIP");
#endif
}

/* The smallest level comes first in the file. */
static rm_result decompress_levels(rm_load *load, const rmi_container *file, const rmi_texture_draft *draft)
{
    uint64_t largest = 0;
    for (uint32_t level = draft->first; level < draft->end; level++)
        largest = file->stored[level].size > largest ? file->stored[level].size : largest;
    if (largest > file->limits.file_bytes || largest > SIZE_MAX / 2)
        return rm_fail(RM_ERR_LIMIT, "a level of %" PRIu64 " bytes is beyond rm_limits.file_bytes", largest);
    void *buffer = rm_load_scratch(load, (size_t)largest);
    rm_result result = buffer ? RM_OK : RM_ERR_NO_MEMORY;
    for (uint32_t level = draft->end; result == RM_OK && level-- > draft->first;) {
        rm_bytes stored = {buffer, (size_t)file->stored[level].size};
        result = rmi_read_container_bytes(file, file->stored[level].offset, buffer, stored.size);
        if (result != RM_OK)
            return result;
        result =
            (file->packing == RMI_PACKING_ZSTD ? unzstd : unzlib)(stored, draft->out[level], draft->level[level].size);
        if (result == RM_ERR_CORRUPT)
            return rm_fail(result, "the compressed data of level %" PRIu32 " is damaged", level);
    }
    return result == RM_ERR_NO_MEMORY ? rm_fail(result, "no memory to decompress the texture") : result;
}

/* ---- Plain levels ---- */

static rm_result read_level_part(const rmi_container *file, uint64_t image, uint32_t level,
                                 const rmi_texture_draft *draft)
{
    const rmi_stored_level *stored = &file->stored[level];
    size_t size = draft->level[level].size / (size_t)file->images;
    size_t step = stored->row_size ? (size_t)stored->row_size : size;
    uint8_t *out = draft->out[level] + size * (size_t)image;
    uint64_t offset = stored->offset + file->image_stride * image;
    rm_result result = RM_OK;
    for (size_t done = 0; result == RM_OK && done < size; done += step, offset += (step + 3) / 4 * 4)
        result = rmi_read_container_bytes(file, offset, out + done, step);
    return result;
}

/* In the file's order, since a zip can't seek backwards cheaply. */
static rm_result read_levels(const rmi_container *file, const rmi_texture_draft *draft)
{
    bool smallest_first = file->stored[draft->end - 1].offset < file->stored[draft->first].offset;
    rm_result result = RM_OK;
    for (uint64_t image = 0; result == RM_OK && image < file->images; image++)
        for (uint32_t i = 0; result == RM_OK && i < draft->end - draft->first; i++)
            result = read_level_part(file, image, smallest_first ? draft->end - 1 - i : draft->first + i, draft);
    return result;
}

static bool can_point_into(rm_load *load, const rmi_container *file)
{
    for (uint32_t level = 0; level < file->shape.levels; level++)
        if (file->stored[level].row_size)
            return false;
    return file->packing == RMI_PACKING_NONE && file->images == 1 && file->size <= file->limits.file_bytes &&
           rm_load_mapped(load);
}

static rm_result point_into_file(rm_load *load, const rmi_container *file, const rmi_texture_draft *draft)
{
    const uint8_t *bytes = rm_load_keep_bytes(load).data;
    for (uint32_t level = draft->first; bytes && level < draft->end; level++)
        draft->level[level] = (rm_bytes){bytes + file->stored[level].offset, (size_t)file->stored[level].size};
    return bytes ? RM_OK : rm_last_result();
}

/* ---- Basis Universal ---- */

static rm_result transcode_levels(rm_load *load, rmi_container *file)
{
    rm_transcoder transcoder = rmi_texture_desc_for(load).transcoder;
    if (!transcoder.transcode)
        return rm_fail(RM_ERR_UNSUPPORTED, "it holds Basis Universal data, which needs a transcoder; give one in "
                                           "rm_texture_desc, or convert the file to a GPU format");
    rm_bytes bytes = rm_load_bytes(load);
    if (!bytes.data)
        return rm_last_result();
    uint32_t format = file->shape.vk_format = transcoder.choose_format(bytes, transcoder.user);
    if (rm_texture_format_of(format).block_size == 0)
        return rm_fail(RM_ERR_UNSUPPORTED, "the transcoder chose no known format for it, but %" PRIu32, format);

    rmi_texture_draft draft = {0};
    rm_result result = rmi_check_texture_shape(&file->shape, &file->limits);
    if (result == RM_OK)
        result = rmi_draft_begin(&draft, load, &file->shape, rmi_choose_first_level(load, &file->shape), false);
    if (result == RM_OK)
        result = rmi_draft_allocate(&draft, load);
    for (uint32_t level = draft.first; result == RM_OK && level < draft.end; level++) {
        rm_fail(RM_ERR_CORRUPT, "the transcoder failed on level %" PRIu32, level); /* unless it says more */
        result = transcoder.transcode(bytes, format, level, draft.out[level], draft.level[level].size, transcoder.user);
    }
    return result;
}

rm_result rmi_load_texture_file(rm_load *load, rm_result (*read_header)(rmi_container *file))
{
    rmi_container file = {.stream = rm_load_stream(load),
                          .limits = rm_get_limits(rm_load_manager(load)),
                          .shape.swizzle = "rgba",
                          .images = 1};
    if (!file.stream)
        return rm_last_result();
    file.size = rm_stream_size(file.stream);
    rm_result result = read_header(&file);
    if (result != RM_OK)
        return result;
    if (file.packing == RMI_PACKING_BASIS)
        return transcode_levels(load, &file);

    rmi_texture_draft draft;
    uint32_t first = rmi_choose_first_level(load, &file.shape);
    /* An archive checks all of a file before it lets anything point into it. Without level 0, which is most of the
     * file, it is cheaper to copy the other levels, and so to check only those. */
    bool in_place = first == 0 && can_point_into(load, &file);
    result = rmi_draft_begin(&draft, load, &file.shape, first, in_place);
    if (result != RM_OK || draft.first == draft.end)
        return result;
    if (in_place)
        return point_into_file(load, &file, &draft);
    result = rmi_draft_allocate(&draft, load);
    if (result != RM_OK)
        return result;
    return file.packing == RMI_PACKING_NONE ? read_levels(&file, &draft) : decompress_levels(load, &file, &draft);
}
