/* Writes zips as APPNOTE.TXT describes them, sharing no code with the reader under test. */
#include "zip_builder.h"

#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#if RMI_HAS_BZIP2
#include <bzlib.h>
#endif
#if RMI_HAS_LZMA
#include <lzma.h>
#endif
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

/* ---- Deflate64, which no library writes: one block of fixed codes, with greedy matches ---- */

typedef struct bit_writer {
    byte_buffer *out;
    size_t count;
} bit_writer;

static void put_bits(bit_writer *writer, size_t value, int count)
{
    for (int i = 0; i < count; i++, writer->count++) {
        if (writer->count % 8 == 0)
            PUT(writer->out, "1", 0);
        writer->out->bytes[writer->count / 8] |= (uint8_t)((value >> i & 1) << writer->count % 8);
    }
}

/* Huffman codes start with their highest bit. */
static void put_code(bit_writer *writer, size_t code, int length)
{
    while (length-- > 0)
        put_bits(writer, code >> length, 1);
}

static void put_symbol(bit_writer *writer, size_t symbol)
{
    if (symbol < 144)
        put_code(writer, 0x30 + symbol, 8);
    else if (symbol < 256)
        put_code(writer, 0x190 + symbol - 144, 9);
    else if (symbol < 280)
        put_code(writer, symbol - 256, 7);
    else
        put_code(writer, 0xC0 + symbol - 280, 8);
}

static void put_match(bit_writer *writer, size_t length, size_t distance)
{
    put_symbol(writer, 285);
    put_bits(writer, length - 3, 16);
    size_t code = 0, first = 1;
    int extra = 0;
    while (distance >= first + ((size_t)1 << extra)) {
        first += (size_t)1 << extra;
        code++;
        extra = code < 4 ? 0 : (int)code / 2 - 1;
    }
    put_code(writer, code, 5);
    put_bits(writer, distance - first, extra);
}

static void deflate64_into(const uint8_t *data, size_t size, byte_buffer *out)
{
    size_t *last_seen = calloc((size_t)1 << 18, sizeof *last_seen); /* by a hash of four bytes */
    require(last_seen != NULL);
    bit_writer writer = {out};
    put_bits(&writer, 3, 3); /* the last block, with fixed codes */
    for (size_t at = 0; at < size;) {
        uint32_t word = 0;
        memcpy(&word, data + at, size - at < 4 ? size - at : 4);
        size_t *slot = &last_seen[word * 2654435761U >> 14], distance = at - *slot, length = 0;
        *slot = at;
        while (distance > 0 && distance <= 65536 && length < 65538 && at + length < size &&
               data[at + length] == data[at + length - distance])
            length++;
        if (length >= 4)
            put_match(&writer, length, distance);
        else
            put_symbol(&writer, data[at]);
        at += length >= 4 ? length : 1;
    }
    put_symbol(&writer, 256);
    free(last_seen);
}

/* ---- The other methods ---- */

static void deflate_into(const uint8_t *data, size_t size, byte_buffer *out)
{
    z_stream z = {.next_in = data, .avail_in = (uInt)size};
    z.next_out = out->bytes;
    z.avail_out = (uInt)out->capacity;
    require(deflateInit2(&z, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    require(deflate(&z, Z_FINISH) == Z_STREAM_END && deflateEnd(&z) == Z_OK);
    out->size = z.total_out;
}

#if RMI_HAS_BZIP2
static void bzip2_into(const uint8_t *data, size_t size, byte_buffer *out)
{
    unsigned made = (unsigned)out->capacity;
    require(BZ2_bzBuffToBuffCompress((char *)out->bytes, &made, size ? (char *)data : "", (unsigned)size, 1, 0, 0) ==
            BZ_OK);
    out->size = made;
}
#endif

#if RMI_HAS_LZMA
static void lzma_into(const uint8_t *data, size_t size, byte_buffer *out)
{
    lzma_options_lzma options;
    require(!lzma_lzma_preset(&options, 0));
    const lzma_filter filters[] = {{LZMA_FILTER_LZMA1, &options}, {LZMA_VLI_UNKNOWN}};
    PUT(out, "11214", 9, 4, 5, (options.pb * 5 + options.lp) * 9 + options.lc, options.dict_size);
    require(lzma_raw_buffer_encode(filters, NULL, data, size, out->bytes, &out->size, out->capacity) == LZMA_OK);
}
#endif

byte_buffer zip_compress(uint16_t method, const void *data, size_t size)
{
    byte_buffer out = {.capacity = size + size / 32 + 1024};
    out.bytes = malloc(out.capacity);
    require(out.bytes != NULL);
    if (method == ZIP_DEFLATE)
        deflate_into(data, size, &out);
    else if (method == ZIP_DEFLATE64)
        deflate64_into(data, size, &out);
#if RMI_HAS_BZIP2
    else if (method == ZIP_BZIP2)
        bzip2_into(data, size, &out);
#endif
#if RMI_HAS_LZMA
    else if (method == ZIP_LZMA)
        lzma_into(data, size, &out);
#endif
#if RMI_HAS_PACK
    else if (method == ZIP_ZSTD)
        out.size = ZSTD_compress(out.bytes, out.capacity, data, size, 1);
#endif
    else
        buffer_append(&out, data, size);
    return out;
}

/* ---- The archive ---- */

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
    byte_buffer stored = zip_compress(item.compressed ? ZIP_STORED : item.method, item.data, item.size);
    uint64_t crc = item.compressed ? item.crc : crc32(0, item.data, (uInt)item.size);
    uint64_t size = item.declared_size ? item.declared_size : item.hole + item.size;
    uint64_t known = item.flags & FLAG_DESCRIPTOR ? 0 : UINT32_MAX;
    size_t start = 0;
    if (!item.shares_previous) {
        zip->last_header = zip->out.size + zip->holes;
        PUT(&zip->out, "4222444422", 0x04034B50, 20, item.flags, item.method, 0x00210000, crc & known,
            stored.size & known, size & known, strlen(item.name), item.padding);
        buffer_append(&zip->out, item.name, strlen(item.name));
        for (size_t i = 0; i < item.padding; i++)
            PUT(&zip->out, "1", 0);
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
