/* Fuzzes the pack reader. An input's checksums are mended first, or no change would get past them. */
#include "fuzz.h"

#include "../support/sample_textures.h"
#include "archive_walk.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "sources/pack/pack_format.h"

#include <stdlib.h>
#include <string.h>

static void mend_sum(uint8_t *sum, const uint8_t *pack, size_t pack_size, uint64_t offset, uint64_t size)
{
    if (offset <= pack_size && size <= pack_size - offset)
        rmi_put_le64(sum, rmi_hash_bytes(pack + offset, (size_t)size));
}

static void mend_checksums(uint8_t *pack, size_t size)
{
    uint64_t index = rmi_get_le64(pack + RMI_PACK_HEADER_INDEX_OFFSET);
    uint64_t entries = rmi_get_le32(pack + RMI_PACK_HEADER_ENTRY_COUNT);
    uint64_t chunks = rmi_get_le32(pack + RMI_PACK_HEADER_CHUNK_COUNT);
    uint64_t index_size = entries * (RMI_PACK_ENTRY_BYTES + RMI_PACK_KEY_BYTES) + chunks * RMI_PACK_CHUNK_BYTES +
                          rmi_get_le32(pack + RMI_PACK_HEADER_STRINGS_SIZE);
    for (uint64_t i = 0; index <= size && index_size <= size - index && i < chunks; i++) {
        uint8_t *chunk = pack + index + entries * RMI_PACK_ENTRY_BYTES + i * RMI_PACK_CHUNK_BYTES;
        mend_sum(chunk + RMI_PACK_CHUNK_CHECKSUM, pack, size, rmi_get_le64(chunk + RMI_PACK_CHUNK_OFFSET),
                 rmi_get_le32(chunk + RMI_PACK_CHUNK_STORED_SIZE));
    }
    mend_sum(pack + RMI_PACK_HEADER_INDEX_CHECKSUM, pack, size, index, index_size);
    mend_sum(pack + RMI_PACK_HEADER_CHECKSUM, pack, size, 0, RMI_PACK_HEADER_CHECKSUM);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *pack = malloc(size ? size : 1);
    FUZZ_CHECK(pack != NULL);
    memcpy(pack, data, size);
    if (size >= RMI_PACK_HEADER_BYTES)
        mend_checksums(pack, size);
    walk_archive(rm_mount_pack_memory, pack, size);
    free(pack);
    return 0;
}

void fuzz_make_seeds(void)
{
    static const char zeros[1000];
    const rm_memory_file files[] = {
        {"a.txt", "text", 4}, {"copy.txt", "text", 4}, {"dir/zeros", zeros, sizeof zeros}, {"empty", "", 0}};
    for (int codec = RM_CODEC_STORE; codec <= RM_CODEC_ZSTD; codec++) {
        rm_pack_desc desc = {.files = files, .file_count = 4, .codec = (rm_codec)codec, .threads = 1};
        FUZZ_CHECK(rm_pack_build(fuzz_scratch_path(), &desc, NULL) == RM_OK);
        fuzz_add_seed_file(fuzz_scratch_path());
    }
    rm_writer texture = sample_dds((texture_shape){32, 32, .faces = 1, .levels = 6}, false); /* an uneven entry */
    rm_pack_desc desc = {.files = &(rm_memory_file){"a.dds", texture.data, texture.size}, .file_count = 1};
    FUZZ_CHECK(rm_pack_build(fuzz_scratch_path(), &desc, NULL) == RM_OK);
    fuzz_add_seed_file(fuzz_scratch_path());
    rm_writer_free(&texture);
}
