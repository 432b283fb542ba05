/* Makes zips in memory, sound or deliberately odd, for tests and fuzz seeds. It needs zlib, and not cmocka. */
#ifndef TESTS_SUPPORT_ZIP_BUILDER_H
#define TESTS_SUPPORT_ZIP_BUILDER_H

#include <resmgr/mount.h>

enum { ZIP_STORED = 0, ZIP_DEFLATE = 8, ZIP_DEFLATE64 = 9, ZIP_BZIP2 = 12, ZIP_LZMA = 14, ZIP_ZSTD = 93 };

typedef struct byte_buffer {
    uint8_t *bytes; /* for the caller to free */
    size_t size, capacity;
} byte_buffer;

void buffer_append(byte_buffer *buffer, const void *data, size_t size);

typedef struct zip_item {
    const char *name;
    const void *data;
    size_t size;     /* 0: data is text, or NULL */
    uint16_t method; /* for one that is not above, or not in this build, the data is stored as it is */
    bool compressed; /* the data is stored as it is, since it is compressed already */
    uint32_t crc;    /* of what compressed data stands for */
    uint16_t flags;
    uint32_t unix_mode;
    const char *unicode_name; /* for the 0x7075 field */
    bool stale_unicode_name;  /* that field is for another name */
    uint64_t declared_size;   /* 0: the true one */
    uint64_t hole;            /* zeros before stored data, which count but are left for the caller to insert */
    size_t padding;           /* zeros in place of the local extra field, as zipalign adds them */
    bool shares_previous;     /* only a directory record, which points at the previous item */
} zip_item;

/* Zeroed, it is an empty zip. Bytes put into out beforehand count in its offsets. */
typedef struct zip_builder {
    byte_buffer out, directory;
    bool zip64;
    const char *comment;
    uint64_t count, holes, last_header;
} zip_builder;

/* What a zip stores for data, for the caller to free. */
byte_buffer zip_compress(uint16_t method, const void *data, size_t size);
/* Returns where in out the item's data starts. */
size_t zip_add(zip_builder *zip, zip_item item);
byte_buffer zip_finish(zip_builder *zip);
byte_buffer zip_of_files(const rm_memory_file *files, size_t count, uint16_t method);

#endif
