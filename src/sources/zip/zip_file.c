/* Opens a zip's entries, and reads those that are stored or wanted whole. */
#include "sources/zip/zip.h"

#include "base/bytes.h"
#include "compress/unzstd.h"

#include <inttypes.h>
#include <libdeflate.h>

#define DEFLATE_MOST_GROWTH 1032 /* two bits can stand for 258 bytes */
/* Beyond this, holding the compressed bytes beside the result costs more than the slower stream does. */
#define LARGEST_BUFFERED ((uint64_t)128 << 20)

static bool describe(const rmi_archive *archive, uint32_t number, rm_archive_entry *out)
{
    const rmi_zip_index *index = archive->index;
    const rmi_zip_entry *entry = &index->entries.items[number];
    out->name = index->names.items + entry->name;
    out->size = entry->size;
    out->checksum = entry->crc;
    out->cooked = NULL;
    return !entry->replaced;
}

rm_result rmi_zip_check_crc(const rmi_zip_entry *entry, uint32_t crc)
{
    if (crc == entry->crc)
        return RM_OK;
    return rm_fail(RM_ERR_CORRUPT, "it is damaged: its CRC-32 is %08" PRIx32 ", and should be %08" PRIx32, crc,
                   entry->crc);
}

/* ---- Opening ---- */

static const char *name_of_foreign_method(uint16_t method)
{
    switch (method) {
    case 1:
        return "Shrink";
    case 6:
        return "Implode";
    case 9:
        return "Deflate64";
    case 12:
        return "bzip2";
    case 14:
        return "LZMA";
    case 95:
        return "XZ";
    case 98:
        return "PPMd";
    default:
        return "an unknown method";
    }
}

static rm_result check_method(const rmi_zip_entry *entry, const char **codec)
{
    uint64_t most_growth = 0;
    if (entry->method == RMI_ZIP_STORED) {
        *codec = "store";
        most_growth = 1;
    } else if (entry->method == RMI_ZIP_DEFLATE) {
        *codec = "deflate";
        most_growth = DEFLATE_MOST_GROWTH;
    } else if (entry->method == RMI_ZIP_ZSTD) {
        *codec = "zstd";
        most_growth = RMI_ZSTD_MOST_GROWTH;
    }
    if (entry->encrypted)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is encrypted; zip it again without a password");
    if (most_growth == 0)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is compressed with %s (method %u); zip it again with deflate",
                       name_of_foreign_method(entry->method), (unsigned)entry->method);
    if (entry->size / most_growth > entry->stored_size || (most_growth == 1 && entry->size != entry->stored_size))
        return rm_fail(RM_ERR_CORRUPT, "it is damaged: %" PRIu64 " stored bytes can't hold the %" PRIu64 " declared",
                       entry->stored_size, entry->size);
    return RM_OK;
}

/* Of the local header only the length counts: tools disagree with themselves about the rest. */
static rm_result find_data(rmi_zip_file *file)
{
    const rmi_archive *archive = file->base.archive;
    uint8_t header[RMI_ZIP_LOCAL_SIZE];
    rm_result result = rmi_archive_read(archive, file->entry->header, header, sizeof header);
    if (result != RM_OK)
        return result;
    file->data = file->entry->header + sizeof header + rmi_get_le16(header + 26) + rmi_get_le16(header + 28);
    if (rmi_get_le32(header) != RMI_ZIP_LOCAL_SIGNATURE)
        return rm_fail(RM_ERR_CORRUPT, "its header is damaged, or the archive was changed while mounted");
    if (file->data + file->entry->stored_size > rmi_zip_entry_end(archive->index, file->base.number))
        return rm_fail(RM_ERR_CORRUPT, "it is damaged: its data overlaps what follows it");
    return RM_OK;
}

static rm_result open_entry(rmi_archive_file *base)
{
    rmi_zip_file *file = (rmi_zip_file *)base;
    const rmi_zip_index *index = base->archive->index;
    file->entry = &index->entries.items[base->number];
    base->entry.stored_size = file->entry->stored_size;
    rm_result result = check_method(file->entry, &base->entry.codec);
    if (result != RM_OK)
        return result;
    return file->entry->size == 0 ? rmi_zip_check_crc(file->entry, 0) : find_data(file);
}

static void close_entry(rmi_archive_file *base)
{
    rmi_zip_stream_close((rmi_zip_file *)base);
}

/* ---- Reading ---- */

/* The sum follows the reads for as long as they leave no gap, and begins again with each read at the start. */
static rm_result read_stored(rmi_zip_file *file, uint64_t offset, uint8_t *buffer, size_t size)
{
    rm_result result = rmi_archive_read(file->base.archive, file->data + offset, buffer, size);
    if (result != RM_OK)
        return result;
    if (offset == 0) {
        file->summed = 0;
        file->sum = 0;
    }
    uint64_t end = offset + size;
    if (offset <= file->summed && file->summed < end) {
        file->sum = libdeflate_crc32(file->sum, buffer + (file->summed - offset), (size_t)(end - file->summed));
        file->summed = end;
    }
    bool complete = end == file->entry->size && file->summed == end;
    return complete ? rmi_zip_check_crc(file->entry, file->sum) : RM_OK;
}

static void free_inflater(void *state)
{
    libdeflate_free_decompressor(state);
}

static rm_result inflate_whole(rmi_scratch *scratch, rm_bytes stored, void *buffer, size_t size)
{
    if (!scratch->deflate.state)
        scratch->deflate = (rmi_scratch_decoder){libdeflate_alloc_decompressor(), free_inflater};
    if (!scratch->deflate.state)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for a decompressor");
    if (libdeflate_deflate_decompress(scratch->deflate.state, stored.data, stored.size, buffer, size, NULL) !=
        LIBDEFLATE_SUCCESS)
        return rm_fail(RM_ERR_CORRUPT, "its deflated data is damaged, or does not give the %zu bytes declared", size);
    return RM_OK;
}

static rm_result decompress_whole(const rmi_zip_file *file, void *buffer, size_t size)
{
    const rmi_archive *archive = file->base.archive;
    rmi_scratch *scratch = rmi_scratch_borrow(archive->pool);
    if (!scratch)
        return RM_ERR_NO_MEMORY;
    const uint8_t *bytes;
    rm_result result = rmi_archive_fetch(archive, scratch, file->data, (size_t)file->entry->stored_size, &bytes);
    if (result == RM_OK) {
        rm_bytes stored = {bytes, (size_t)file->entry->stored_size};
        result = file->entry->method == RMI_ZIP_DEFLATE ? inflate_whole(scratch, stored, buffer, size)
                                                        : rmi_unzstd(scratch, stored, buffer, size);
    }
    rmi_scratch_return(archive->pool, scratch);
    return result == RM_OK ? rmi_zip_check_crc(file->entry, libdeflate_crc32(0, buffer, size)) : result;
}

static rm_result read_entry(rmi_archive_file *base, uint64_t offset, void *buffer, size_t size)
{
    rmi_zip_file *file = (rmi_zip_file *)base;
    if (file->entry->method == RMI_ZIP_STORED)
        return read_stored(file, offset, buffer, size);
    if (size == file->entry->size && (base->archive->bytes || file->entry->stored_size <= LARGEST_BUFFERED))
        return decompress_whole(file, buffer, size);
    return rmi_zip_stream_read(file, offset, buffer, size);
}

static rm_result view_entry(rmi_archive_file *base, const void **data)
{
    const rmi_zip_file *file = (const rmi_zip_file *)base;
    const uint8_t *bytes = base->archive->bytes + file->data;
    /* What is not aligned would be copied anyway, and reading it sums it only once. */
    if (file->entry->method != RMI_ZIP_STORED || (uintptr_t)bytes % RMI_ALIGN != 0)
        return RM_OK;
    rm_result result = rmi_zip_check_crc(file->entry, libdeflate_crc32(0, bytes, (size_t)file->entry->size));
    if (result == RM_OK)
        *data = bytes;
    return result;
}

const rmi_archive_format rmi_zip_format = {
    .name = "zip",
    .load = rmi_zip_load,
    .unload = rmi_zip_unload,
    .find = rmi_zip_find,
    .describe = describe,
    .file_size = sizeof(rmi_zip_file),
    .open = open_entry,
    .read = read_entry,
    .view = view_entry,
    .close = close_entry,
};
