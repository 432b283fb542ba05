/* The layout of a pack, for its reader and its writer. docs/formats/pack.md describes it. */
#ifndef RMI_SOURCES_PACK_FORMAT_H
#define RMI_SOURCES_PACK_FORMAT_H

#include <stdint.h>

#define RMI_PACK_MAGIC "RMPAK\r\n\x1a"
#define RMI_PACK_MAGIC_SIZE 8
#define RMI_PACK_VERSION 1
#define RMI_PACK_ALIGN 16                          /* of each file's first chunk, and of the index */
#define RMI_PACK_LARGEST_CHUNK ((uint32_t)4 << 20) /* that a reader accepts */
#define RMI_PACK_MOST_EQUAL_IDS 64                 /* so that no pack can make a lookup slow */

/* The offset of each field in its record, and the record's size. */
enum {
    RMI_PACK_HEADER_VERSION = 8,
    RMI_PACK_HEADER_CHUNK_SIZE = 12,
    RMI_PACK_HEADER_INDEX_OFFSET = 16,
    RMI_PACK_HEADER_ENTRY_COUNT = 24,
    RMI_PACK_HEADER_CHUNK_COUNT = 28,
    RMI_PACK_HEADER_STRINGS_SIZE = 32,
    RMI_PACK_HEADER_INDEX_CHECKSUM = 48,
    RMI_PACK_HEADER_CHECKSUM = 56,
    RMI_PACK_HEADER_BYTES = 64,

    RMI_PACK_ENTRY_SIZE = 0,
    RMI_PACK_ENTRY_CHECKSUM = 8,
    RMI_PACK_ENTRY_FIRST_CHUNK = 16,
    RMI_PACK_ENTRY_HEAD = 20,
    RMI_PACK_ENTRY_NAME = 24,
    RMI_PACK_ENTRY_COOKED = 28,
    RMI_PACK_ENTRY_BYTES = 32,

    RMI_PACK_CHUNK_OFFSET = 0,
    RMI_PACK_CHUNK_CHECKSUM = 8,
    RMI_PACK_CHUNK_STORED_SIZE = 16,
    RMI_PACK_CHUNK_CODEC = 20,
    RMI_PACK_CHUNK_BYTES = 24,

    RMI_PACK_KEY_ID = 0,
    RMI_PACK_KEY_ENTRY = 8,
    RMI_PACK_KEY_BYTES = 12
};

enum { RMI_PACK_STORED = 0, RMI_PACK_LZ4 = 1, RMI_PACK_ZSTD = 2 };

/* How a file is cut: a first chunk of head bytes, then whole chunks, then what is left. */
typedef struct rmi_pack_cuts {
    uint64_t size;
    uint32_t head, chunk_size; /* 0 < head <= chunk_size */
} rmi_pack_cuts;

static inline uint64_t rmi_pack_chunk_at(const rmi_pack_cuts *cuts, uint64_t offset)
{
    return offset < cuts->head ? 0 : 1 + (offset - cuts->head) / cuts->chunk_size;
}

static inline uint64_t rmi_pack_chunk_count(const rmi_pack_cuts *cuts)
{
    return cuts->size ? rmi_pack_chunk_at(cuts, cuts->size - 1) + 1 : 0;
}

/* For the chunk after the last one, this is the file's size. */
static inline uint64_t rmi_pack_chunk_start(const rmi_pack_cuts *cuts, uint64_t chunk)
{
    uint64_t start = chunk ? cuts->head + (chunk - 1) * cuts->chunk_size : 0;
    return start < cuts->size ? start : cuts->size;
}

#endif
