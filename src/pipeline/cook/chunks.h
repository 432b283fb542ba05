/* A file as the chunks that a pack stores. The cook cache holds them too, since compressing is most of a build. */
#ifndef RMI_PIPELINE_CHUNKS_H
#define RMI_PIPELINE_CHUNKS_H

#include "base/array.h"
#include "base/hash.h"
#include "sources/pack/pack_format.h"
#include "types/texture/level_cuts.h"

#include <resmgr/pack.h>

#define RMI_PACK_CHUNK_SIZE ((uint32_t)256 << 10)

typedef struct rmi_pack_chunk {
    uint64_t checksum;
    uint32_t size, stored_size, codec;
} rmi_pack_chunk;

/* It owns its strings and arrays. */
typedef struct rmi_encoded {
    char *name;   /* as a cooker emitted it; NULL for the source file's own */
    char *format; /* NULL for a plain file */
    uint64_t size;
    rmi_hash128 hash; /* of the content */
    bool uneven;      /* it is a texture, and is cut between its levels */
    RMI_ARRAY(rmi_pack_chunk) chunks;
    RMI_ARRAY(uint8_t) stored; /* the chunks' bytes, end to end */
} rmi_encoded;

/* A large plain file is encoded in parts. Each starts at a multiple of the chunk size. */
typedef struct rmi_file_part {
    uint64_t offset;
    rmi_level_cuts levels; /* of the whole file */
} rmi_file_part;

/* One thread's compressors. Set the allocator, and zero the rest. */
typedef struct rmi_compressor {
    rm_allocator allocator;
    void *lz4, *zstd;
    uint8_t *trial; /* room for one chunk */
} rmi_compressor;

void rmi_compressor_free(rmi_compressor *compressor);
/* Differs wherever the same bytes might be compressed differently: by codec, and by the libraries' versions. */
uint64_t rmi_encoding_of(rm_codec codec);

/* The size of the first chunk, if the file is not uneven. */
uint32_t rmi_encoded_head(const rmi_encoded *file);
/* Replaces the chunks of a file, whose size and format are set, with those of its content. `part` is NULL for a whole
 * file. */
rm_result rmi_encode_chunks(rmi_compressor *compressor, const rm_allocator *allocator, rm_codec codec,
                            const rmi_file_part *part, const void *content, rmi_encoded *file);
/* out has room for file->size bytes. */
rm_result rmi_decode_chunks(const rmi_encoded *file, void *out);
void rmi_encoded_free(const rm_allocator *allocator, rmi_encoded *file);

#endif
