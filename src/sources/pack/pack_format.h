/* The layout of a pack, for its reader and its writer. docs/formats/pack.md describes it. */
#ifndef RMI_SOURCES_PACK_FORMAT_H
#define RMI_SOURCES_PACK_FORMAT_H

#include "base/bytes.h"
#include "sources/archive/archive.h"

#include <stdint.h>

#define RMI_PACK_MAGIC "RMPAK\r\n\x1a"
#define RMI_PACK_MAGIC_SIZE 8
#define RMI_PACK_VERSION 2 /* a pack with no uneven entry is written as version 1 */
#define RMI_PACK_UNEVEN 0  /* as an entry's head, since version 2: its chunk records give their content's size */
#define RMI_PACK_ALIGN 16  /* of each file's first chunk, and of the index */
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
    RMI_PACK_CHUNK_CODEC = 20, /* its low byte; in an uneven entry, the other three are the size */
    RMI_PACK_CHUNK_BYTES = 24,

    RMI_PACK_KEY_ID = 0,
    RMI_PACK_KEY_ENTRY = 8,
    RMI_PACK_KEY_BYTES = 12
};

enum { RMI_PACK_STORED = 0, RMI_PACK_LZ4 = 1, RMI_PACK_ZSTD = 2 };

/* How a file is cut: a first chunk of head bytes, then whole chunks, then what is left; or unevenly. */
typedef struct rmi_pack_cuts {
    uint64_t size;
    uint32_t head, chunk_size; /* head <= chunk_size */
} rmi_pack_cuts;

/* The size of a chunk's content, given its record and its start, which is within the file. */
static inline size_t rmi_pack_chunk_size(const rmi_pack_cuts *cuts, const uint8_t *record, uint64_t start)
{
    if (cuts->head == RMI_PACK_UNEVEN)
        return rmi_get_le32(record + RMI_PACK_CHUNK_CODEC) >> 8;
    return rmi_at_most(cuts->size - start, start == 0 ? cuts->head : cuts->chunk_size);
}

#endif
