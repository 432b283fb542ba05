/* Writes zips as APPNOTE.TXT describes them, sharing no code with the reader under test. */
#include "zip_builder.h"

#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#if RMI_HAS_PACK
#include <zstd.h>
#endif

#define FLAG_DESCRIPTOR 8

static void require(bool condition)
{
    if (!condition)
        abort();
}

void buffer_append(byte_buffer *buffer, const void *data, size_t size)
{
    if (size == 0)
        return;
    if (buffer->size + size > buffer->capacity) {
        buffer->capacity = 2 * (buffer->size + size);
        buffer->bytes = realloc(buffer->bytes, buffer->capacity);
        require(buffer->bytes != NULL);
    }
    memcpy(buffer->bytes + buffer->size, data, size);
    buffer->size += size;
}

/* Appends little-endian numbers, as many bytes wide as the digits of `widths` say. */
static void put(byte_buffer *buffer, const char *widths, const uint64_t *values)
{
    for (size_t i = 0; widths[i]; i++) {
        for (int byte = 0; byte < widths[i] - '0'; byte++)
            buffer_append(buffer, &(uint8_t){(uint8_t)(values[i] >> 8 * byte)}, 1);
    }
}

#define PUT(buffer, widths, ...) put(buffer, widths, (const uint64_t[]){__VA_ARGS__})

static size_t deflate_into(const zip_item *item, byte_buffer *out)
{
    z_stream z = {.next_in = item->data, .avail_in = (uInt)item->size};
    z.next_out = out->bytes;
    z.avail_out = (uInt)out->capacity;
    require(deflateInit2(&z, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    require(deflate(&z, Z_FINISH) == Z_STREAM_END && deflateEnd(&z) == Z_OK);
    return z.total_out;
}

static byte_buffer compress_item(const zip_item *item)
{
    byte_buffer out = {.capacity = item->size + item->size / 64 + 1024};
    out.bytes = malloc(out.capacity);
    require(out.bytes != NULL);
    if (item->method == ZIP_DEFLATE)
        out.size = deflate_into(item, &out);
#if RMI_HAS_PACK
    else if (item->method == ZIP_ZSTD)
        out.size = ZSTD_compress(out.bytes, out.capacity, item->data, item->size, 1);
#endif
    else
        buffer_append(&out, item->data, item->size);
    return out;
}

static void add_record(zip_builder *zip, const zip_item *item, uint64_t crc, uint64_t stored_size, uint64_t size)
{
    byte_buffer extra = {0};
    uint64_t header = zip->last_header;
    size_t name_size = strlen(item->name);
    if (zip->zip64) {
        PUT(&extra, "22888", 1, 24, size, stored_size, header);
        size = stored_size = header = UINT32_MAX;
    }
    if (item->unicode_name) {
        uint64_t name_crc = crc32(0, (const Bytef *)item->name, (uInt)name_size) ^ item->stale_unicode_name;
        PUT(&extra, "2214", 0x7075, 5 + strlen(item->unicode_name), 1, name_crc);
        buffer_append(&extra, item->unicode_name, strlen(item->unicode_name));
    }
    PUT(&zip->directory, "422224444", 0x02014B50, item->unix_mode ? 0x031E : 20, 20, item->flags, item->method,
        0x00210000, crc, stored_size, size);
    PUT(&zip->directory, "2222244", name_size, extra.size, 0, 0, 0, (uint64_t)item->unix_mode << 16, header);
    buffer_append(&zip->directory, item->name, name_size);
    buffer_append(&zip->directory, extra.bytes, extra.size);
    free(extra.bytes);
    zip->count++;
}

size_t zip_add(zip_builder *zip, zip_item item)
{
    if (item.size == 0 && item.data)
        item.size = strlen(item.data);
    byte_buffer stored = compress_item(&item);
    uint64_t crc = crc32(0, item.data, (uInt)item.size);
    uint64_t size = item.declared_size ? item.declared_size : item.hole + item.size;
    uint64_t known = item.flags & FLAG_DESCRIPTOR ? 0 : UINT32_MAX;
    size_t start = 0;
    if (!item.shares_previous) {
        zip->last_header = zip->out.size + zip->holes;
        PUT(&zip->out, "4222444422", 0x04034B50, 20, item.flags, item.method, 0x00210000, crc & known,
            stored.size & known, size & known, strlen(item.name), 0);
        buffer_append(&zip->out, item.name, strlen(item.name));
        start = zip->out.size;
        buffer_append(&zip->out, stored.bytes, stored.size);
        if (!known)
            PUT(&zip->out, "4444", 0x08074B50, crc, stored.size, size);
    }
    zip->holes += item.hole;
    add_record(zip, &item, crc, item.hole + stored.size, size);
    free(stored.bytes);
    return start;
}

byte_buffer zip_finish(zip_builder *zip)
{
    uint64_t offset = zip->out.size + zip->holes, size = zip->directory.size, count = zip->count;
    buffer_append(&zip->out, zip->directory.bytes, zip->directory.size);
    free(zip->directory.bytes);
    if (zip->zip64) {
        PUT(&zip->out, "4822448888", 0x06064B50, 44, 45, 45, 0, 0, count, count, size, offset);
        PUT(&zip->out, "4484", 0x07064B50, 0, offset + size, 1);
        offset = size = count = UINT32_MAX;
    }
    const char *comment = zip->comment ? zip->comment : "";
    PUT(&zip->out, "42222442", 0x06054B50, 0, 0, count, count, size, offset, strlen(comment));
    buffer_append(&zip->out, comment, strlen(comment));
    return zip->out;
}

byte_buffer zip_of_files(const rm_memory_file *files, size_t count, uint16_t method)
{
    zip_builder zip = {0};
    for (size_t i = 0; i < count; i++)
        zip_add(&zip, (zip_item){files[i].name, files[i].size ? files[i].data : NULL, files[i].size, method});
    return zip_finish(&zip);
}
