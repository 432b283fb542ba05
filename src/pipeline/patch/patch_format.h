/* The layout of a patch, for its writer and its reader. docs/formats/patch.md describes it. */
#ifndef RMI_PIPELINE_PATCH_FORMAT_H
#define RMI_PIPELINE_PATCH_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define RMI_PATCH_MAGIC "RMPAT\r\n\x1a"
#define RMI_PATCH_MAGIC_SIZE 8
#define RMI_PATCH_VERSION 1

/* The limits of one operation, which bound the memory that applying a patch takes. */
#define RMI_PATCH_LARGEST_PIECE ((size_t)8 << 20) /* what its frame decompresses to */
#define RMI_PATCH_LARGEST_BASE ((size_t)24 << 20)
#define RMI_PATCH_MOST_CHUNKS 256
#define RMI_PATCH_MOST_ZEROS 64

/* The offset of each field, and the size of the header and of the trailer. */
enum {
    RMI_PATCH_HEADER_VERSION = 8,
    RMI_PATCH_HEADER_LZ4_VERSION = 12,
    RMI_PATCH_HEADER_ZSTD_VERSION = 16,
    RMI_PATCH_HEADER_OLD_SIZE = 24,
    RMI_PATCH_HEADER_OLD_ID = 32,
    RMI_PATCH_HEADER_NEW_SIZE = 40,
    RMI_PATCH_HEADER_NEW_ID = 48,
    RMI_PATCH_HEADER_BYTES = 56,

    RMI_PATCH_TRAILER_NEW_HASH_LOW = 0,
    RMI_PATCH_TRAILER_NEW_HASH_HIGH = 8,
    RMI_PATCH_TRAILER_CHECKSUM = 16,
    RMI_PATCH_TRAILER_BYTES = 24
};

/* Each operation appends to the new pack. */
typedef enum rmi_patch_operation {
    RMI_PATCH_ZEROS = 1,
    RMI_PATCH_COPY = 2,    /* bytes of the old pack */
    RMI_PATCH_STORED = 3,  /* bytes, as a delta from bytes of the old pack */
    RMI_PATCH_CONTENT = 4, /* chunks, as a delta from the content of an old file; they are compressed again */
    RMI_PATCH_INDEX = 5    /* the index, as a delta from the old one */
} rmi_patch_operation;

/* So that a small patch cannot ask for much memory. A larger index goes into RMI_PATCH_STORED operations. */
static inline uint64_t rmi_patch_largest_index(uint64_t old_index_size, uint64_t frame_size)
{
    return RMI_PATCH_LARGEST_PIECE + 2 * old_index_size + 16 * frame_size;
}

#endif
