/* Opens and reads a zip's entries. */
#include "base/bytes.h"
#include "sources/zip/zip_index.h"
#include "sources/zip/zip_load.h"
#include "sources/zip/zip_stream.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

/* Beyond this, holding the compressed bytes beside the result costs more than the slower stream does. */
#define MAX_BUFFERED ((uint64_t)128 << 20)
/* A stream of a stored entry that skips no more than this still checks its CRC. */
#define MAX_SUMMED_SKIP ((size_t)1 << 20)
/* An entry that takes no more than this with its header is read along with that, which saves a system call. */
#define SMALL_ENTRY 4096
#define SKIP_PIECE ((size_t)64 << 10)
/* An entry that claims such a size and ratio must decode to TRIAL_SIZE bytes before it counts as open. */
#define SUSPICIOUS_SIZE ((uint64_t)16 << 20)
#define SUSPICIOUS_RATIO 100
#define TRIAL_SIZE ((uint64_t)4 << 20)
#define USUAL_HEADER 1024 /* few local headers are longer, with their name and extra fields */

typedef struct zip_file {
    rmi_archive_file base;
    rmi_zip_data data;
    rmi_zip_stream *stream; /* for a compressed entry that is read in pieces */
    uint64_t summed;        /* for a stored entry: how much of it, from the start, `crc` covers */
    uint32_t crc;
    bool has_skipped;
    uint8_t *small; /* all of a small entry, from its header on; else NULL */
    size_t small_size;
} zip_file;

/* ---- Compression methods ---- */

typedef struct method {
    uint16_t number;
    const char *title;      /* for messages */
    const char *codec_name; /* for rm_archive_entry */
    const rmi_codec *codec;
    const char *module; /* that this build lacks for it */
} method;

static const method methods[] = {
    {1, "Shrink", "other"},
    {6, "Implode", "other"},
    {8, "deflate", "deflate", .codec = &rmi_deflate},
    {9, "Deflate64", "deflate64", .codec = &rmi_deflate64},
#if RMI_HAS_BZIP2
    {12, "bzip2", "bzip2", .codec = &rmi_bzip2},
#else
    {12, "bzip2", "bzip2", .module = "RESMGR_BZIP2"},
#endif
#if RMI_HAS_LZMA
    {14, "LZMA", "lzma", .codec = &rmi_lzma},
#else
    {14, "LZMA", "lzma", .module = "RESMGR_LZMA"},
#endif
#if RMI_HAS_PACK
    {93, "Zstandard", "zstd", .codec = &rmi_zstd},
#else
    {93, "Zstandard", "zstd", .module = "RESMGR_PACK"},
#endif
    {95, "XZ", "other"},
    {98, "PPMd", "other"},
};

static method method_of(const rmi_zip_entry *entry)
{
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        if (methods[i].number == entry->method)
            return methods[i];
    }
    return (method){entry->method, "an unknown method", entry->method == 0 ? "store" : "other"};
}

static rm_result choose_codec(zip_file *file)
{
    const rmi_zip_entry *entry = file->data.entry;
    method used = method_of(entry);
    file->base.entry.codec = used.codec_name;
    file->data.codec = used.codec;
    if (entry->encrypted)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is encrypted; zip it again without a password");
    if (used.module)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is compressed with %s, which this build lacks; configure with -D%s=ON",
                       used.title, used.module);
    if (!used.codec && used.number != 0)
        return rm_fail(RM_ERR_UNSUPPORTED, "it is compressed with %s (method %u); zip it again with deflate",
                       used.title, (unsigned)used.number);
    if (used.codec ? entry->size / used.codec->max_ratio > entry->stored_size : entry->size != entry->stored_size)
        return rm_fail(RM_ERR_CORRUPT, "it is damaged: %" PRIu64 " stored bytes can't hold the %" PRIu64 " declared",
                       entry->stored_size, entry->size);
    return RM_OK;
}

/* ---- Opening ---- */

static rm_result read_header(zip_file *file, uint8_t header[RMI_ZIP_LOCAL_SIZE])
{
    const rmi_archive *archive = file->data.archive;
    uint64_t start = file->data.entry->header, size = rmi_zip_entry_end(archive->index, file->base.number) - start;
    if (archive->bytes || size < RMI_ZIP_LOCAL_SIZE || size > SMALL_ENTRY)
        return rmi_archive_read(archive, start, header, RMI_ZIP_LOCAL_SIZE);
    file->small_size = (size_t)size;
    file->small = rmi_alloc(&archive->allocator, file->small_size);
    rm_result result = file->small ? rmi_archive_read(archive, start, file->small, file->small_size) : RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        memcpy(header, file->small, RMI_ZIP_LOCAL_SIZE);
    return result;
}

/* The stored bytes of an entry that was read along with its header; else NULL. */
static const uint8_t *small_entry_data(const zip_file *file)
{
    return file->small ? file->small + (file->data.offset - file->data.entry->header) : NULL;
}

static void free_small_entry(zip_file *file)
{
    rmi_free(&file->data.archive->allocator, file->small, file->small_size);
    file->small = NULL;
}

/* Only the local header's length is used, since tools often write other values there than in the directory. */
static rm_result find_data(zip_file *file)
{
    rmi_zip_data *data = &file->data;
    uint8_t header[RMI_ZIP_LOCAL_SIZE];
    rm_result result = read_header(file, header);
    if (result != RM_OK)
        return result;
    data->offset = data->entry->header + sizeof header + rmi_get_le16(header + 26) + rmi_get_le16(header + 28);
    if (rmi_get_le32(header) != RMI_ZIP_LOCAL_SIGNATURE)
        return rm_fail(RM_ERR_CORRUPT, "its header is damaged, or the archive was changed while mounted");
    if (data->offset + data->entry->stored_size > rmi_zip_entry_end(data->archive->index, file->base.number))
        return rm_fail(RM_ERR_CORRUPT, "it is damaged: its data overlaps what follows it");
    return RM_OK;
}

/* A few hundred bytes of bzip2 can really hold a gigabyte, so the ratio alone exposes no false size. This does, before
 * the caller allocates that much. */
static rm_result try_if_suspicious(const rmi_zip_data *data)
{
    if (data->entry->size <= SUSPICIOUS_SIZE || data->entry->size / SUSPICIOUS_RATIO <= data->entry->stored_size)
        return RM_OK;
    rmi_zip_stream *trial = rmi_zip_stream_open(data, TRIAL_SIZE, false);
    rm_result result = trial ? rmi_zip_stream_read(trial, TRIAL_SIZE, NULL, 0) : RM_ERR_NO_MEMORY;
    rmi_zip_stream_close(trial);
    return result;
}

static rm_result open_zip_entry(rmi_archive_file *base)
{
    zip_file *file = (zip_file *)base;
    const rmi_zip_index *index = base->archive->index;
    const rmi_zip_entry *entry = &index->entries.items[base->number];
    file->data = (rmi_zip_data){.archive = base->archive, .entry = entry};
    base->entry.stored_size = entry->stored_size;
    rm_result result = choose_codec(file);
    if (result != RM_OK)
        return result;
    if (entry->size == 0)
        return rmi_zip_check_crc(entry, 0);
    result = find_data(file);
    if (result == RM_OK)
        result = try_if_suspicious(&file->data);
    if (result != RM_OK)
        free_small_entry(file);
    return result;
}

/* A texture is opened again for each finer level, and skips those before. Its CRC goes on from where the last open left
 * it, so that they need not be read again. */
static void save_checkpoint(const zip_file *file)
{
    rmi_zip_index *index = file->base.archive->index;
    bool failed = file->summed == file->data.entry->size && file->crc != file->data.entry->crc;
    rmi_lock(&index->mutex);
    index->checkpoints[file->base.number % RMI_ZIP_CHECKPOINTS] =
        (rmi_zip_checkpoint){file->base.number, file->crc, failed ? 0 : file->summed};
    rmi_unlock(&index->mutex);
}

static void resume_from_checkpoint(zip_file *file)
{
    rmi_zip_index *index = file->base.archive->index;
    rmi_lock(&index->mutex);
    rmi_zip_checkpoint saved = index->checkpoints[file->base.number % RMI_ZIP_CHECKPOINTS];
    rmi_unlock(&index->mutex);
    if (saved.number == file->base.number && saved.summed > file->summed) {
        file->summed = saved.summed;
        file->crc = saved.crc;
    }
    file->has_skipped = true;
}

static void close_entry(rmi_archive_file *base)
{
    zip_file *file = (zip_file *)base;
    if (file->has_skipped)
        save_checkpoint(file);
    free_small_entry(file);
    rmi_zip_stream_close(file->stream);
}

/* ---- Stored entries ---- */

static void add_to_crc(zip_file *file, const uint8_t *bytes, size_t size)
{
    file->crc = libdeflate_crc32(file->crc, bytes, size);
    file->summed += size;
}

static rm_result sum_up_to(zip_file *file, uint64_t offset)
{
    const rmi_archive *archive = file->data.archive;
    rmi_scratch *scratch = rmi_scratch_borrow(archive->pool);
    rm_result result = scratch ? RM_OK : RM_ERR_NO_MEMORY;
    while (result == RM_OK && file->summed < offset) {
        const uint8_t *skipped;
        size_t size = rmi_at_most(offset - file->summed, SKIP_PIECE);
        result = rmi_archive_fetch(archive, scratch, file->data.offset + file->summed, size, &skipped);
        if (result == RM_OK)
            add_to_crc(file, skipped, size);
    }
    rmi_scratch_return(archive->pool, scratch);
    return result;
}

/* The CRC follows the reads, and catches up over small skips, such as a parser's over a chunk that it doesn't need.
 * It starts again with each read at offset 0. */
static rm_result read_stored(zip_file *file, uint64_t offset, uint8_t *buffer, size_t size)
{
    rm_result result = RM_OK;
    if (file->small)
        memcpy(buffer, small_entry_data(file) + offset, size);
    else
        result = rmi_archive_read(file->data.archive, file->data.offset + offset, buffer, size);
    if (offset > file->summed)
        resume_from_checkpoint(file);
    if (result == RM_OK && offset > file->summed && offset - file->summed <= MAX_SUMMED_SKIP)
        result = sum_up_to(file, offset);
    if (result != RM_OK)
        return result;
    if (offset == 0) {
        file->summed = 0;
        file->crc = 0;
        file->has_skipped = false;
    }
    uint64_t end = offset + size;
    if (offset <= file->summed && file->summed < end)
        add_to_crc(file, buffer + (file->summed - offset), (size_t)(end - file->summed));
    bool complete = end == file->data.entry->size && file->summed == end;
    return complete ? rmi_zip_check_crc(file->data.entry, file->crc) : RM_OK;
}

static rm_result view_zip_entry(rmi_archive_file *base, const void **view)
{
    const rmi_zip_data *data = &((const zip_file *)base)->data;
    const uint8_t *bytes = data->archive->bytes + data->offset;
    /* The manager would copy an unaligned view anyway, through a read, which checks the CRC itself. */
    if (data->codec || (uintptr_t)bytes % RMI_ALIGN != 0)
        return RM_OK;
    rm_result result = rmi_zip_check_crc(data->entry, libdeflate_crc32(0, bytes, (size_t)data->entry->size));
    if (result == RM_OK)
        *view = bytes;
    return result;
}

/* ---- Compressed entries ---- */

static rm_result decode_in_memory(const zip_file *file, void *buffer, size_t size)
{
    const rmi_zip_data *data = &file->data;
    rmi_scratch *scratch = rmi_scratch_borrow(data->archive->pool);
    if (!scratch)
        return RM_ERR_NO_MEMORY;
    const uint8_t *stored = small_entry_data(file);
    size_t stored_size = (size_t)data->entry->stored_size;
    rm_result result = stored ? RM_OK : rmi_archive_fetch(data->archive, scratch, data->offset, stored_size, &stored);
    if (result == RM_OK)
        result = data->codec->decode_whole(scratch, (rm_bytes){stored, stored_size}, buffer, size);
    rmi_scratch_return(data->archive->pool, scratch);
    return result == RM_OK ? rmi_zip_check_crc(data->entry, libdeflate_crc32(0, buffer, size)) : result;
}

/* Reads the start of an entry, or all of it, through a decoder that is made for just that much. */
static rm_result read_prefix(const rmi_zip_data *data, void *buffer, size_t size)
{
    rmi_zip_stream *stream = rmi_zip_stream_open(data, size, size == data->entry->size);
    rm_result result = stream ? rmi_zip_stream_read(stream, 0, buffer, size) : RM_ERR_NO_MEMORY;
    rmi_zip_stream_close(stream);
    return result;
}

/* It keeps no decoder, since a loader may keep its file open for long after this one read. */
static rm_result read_whole(zip_file *file, void *buffer, size_t size)
{
    const rmi_zip_data *data = &file->data;
    rmi_zip_stream_close(file->stream);
    file->stream = NULL;
    if (data->codec->decode_whole && (data->archive->bytes || data->entry->stored_size <= MAX_BUFFERED))
        return decode_in_memory(file, buffer, size);
    return read_prefix(data, buffer, size);
}

static rm_result read_zip_piece(zip_file *file, uint64_t offset, void *buffer, size_t size)
{
    if (!file->stream)
        file->stream = rmi_zip_stream_open(&file->data, file->data.entry->size, false);
    rm_result result = file->stream ? rmi_zip_stream_read(file->stream, offset, buffer, size) : RM_ERR_NO_MEMORY;
    /* A dictionary that is too large for a stream must not keep probes from the head of a file that loads whole. */
    return result == RM_ERR_LIMIT && offset == 0 ? read_prefix(&file->data, buffer, size) : result;
}

static rm_result read_zip_entry(rmi_archive_file *base, uint64_t offset, void *buffer, size_t size)
{
    zip_file *file = (zip_file *)base;
    if (!file->data.codec)
        return read_stored(file, offset, buffer, size);
    return size == base->entry.size ? read_whole(file, buffer, size) : read_zip_piece(file, offset, buffer, size);
}

/* A compressed entry can only be read from its start, and is taken to be no larger than its content. */
static rmi_archive_extent locate_in_zip(const rmi_archive_file *file, uint64_t offset, uint64_t size)
{
    const rmi_zip_index *index = file->archive->index;
    const rmi_zip_entry *entry = &index->entries.items[file->number];
    if (entry->method != 0 && offset > 0)
        return (rmi_archive_extent){0};
    uint64_t end =
        entry->header + USUAL_HEADER + (offset + size < entry->stored_size ? offset + size : entry->stored_size);
    uint64_t next = rmi_zip_entry_end(index, file->number);
    return (rmi_archive_extent){entry->header + offset, end < next ? end : next};
}

const rmi_archive_format rmi_zip_format = {
    .name = "zip",
    .load_step = rmi_zip_load_step,
    .unload = rmi_zip_unload,
    .find = rmi_zip_find,
    .describe = rmi_zip_describe,
    .folder_at = rmi_zip_folder_at,
    .locate = locate_in_zip,
    .explain_miss = rmi_zip_explain_miss,
    .file_size = sizeof(zip_file),
    .open = open_zip_entry,
    .read = read_zip_entry,
    .view = view_zip_entry,
    .close = close_entry,
};
