/* Applying a patch to a sample pack. The input's checksum is corrected first, so that changes reach the operations. */
#include "fuzz.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "base/os/file.h"

#include <resmgr/pack.h>
#include <resmgr/patch.h>

#include <stdlib.h>
#include <string.h>

static char old_pack[RMI_PATH_SIZE], new_pack[RMI_PATH_SIZE];

/* Each operation can cost some milliseconds, so an input with thousands of them would only look like a hang. */
static bool limit_steps(uint64_t done, uint64_t total, void *steps)
{
    FUZZ_CHECK(done <= total);
    return ++*(size_t *)steps < 200;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *patch = malloc(size + 1);
    FUZZ_CHECK(patch);
    memcpy(patch, data, size);
    if (size >= 8)
        rmi_put_le64(patch + size - 8, rmi_hash_bytes(patch, size - 8));
    size_t steps = 0;
    (void)remove(new_pack);
    rm_patch_desc desc = {.progress = limit_steps, .user = &steps, .max_pack_bytes = 1 << 20};
    rm_result result = rm_patch_apply(old_pack, fuzz_scratch_file(patch, size), new_pack, &desc);
    free(patch);
    rmi_file_status status;
    FUZZ_CHECK((rmi_path_status(new_pack, false, &status) == RM_OK) == (result == RM_OK));
    FUZZ_CHECK(result != RM_ERR_IO && result != RM_ERR_NO_MEMORY);
    return 0;
}

static void remove_packs(void)
{
    (void)remove(old_pack);
    (void)remove(new_pack);
}

void fuzz_make_seeds(void)
{
    (void)snprintf(old_pack, sizeof old_pack, "%s.old", fuzz_scratch_path());
    (void)snprintf(new_pack, sizeof new_pack, "%s.new", fuzz_scratch_path());
    atexit(remove_packs);
    static char level[3000];
    for (size_t i = 0; i < sizeof level; i++)
        level[i] = (char)('a' + i * i % 997 % 7);
    rm_memory_file files[] = {{"kept", "kept", 4}, {"level", level, sizeof level}, {"new", "new", 3}};
    FUZZ_CHECK(rm_pack_build(old_pack, &(rm_pack_desc){.files = files, .file_count = 2, .threads = 1}, NULL) == RM_OK);
    level[100] = '!';
    for (rm_codec codec = RM_CODEC_AUTO; codec <= RM_CODEC_ZSTD; codec++) {
        rm_pack_desc pack = {.files = files, .file_count = 3, .codec = codec, .threads = 1};
        rm_patch_desc desc = {.portable = codec == RM_CODEC_AUTO};
        FUZZ_CHECK(rm_pack_build(new_pack, &pack, NULL) == RM_OK);
        FUZZ_CHECK(rm_patch_create(old_pack, new_pack, fuzz_scratch_path(), &desc) == RM_OK);
        fuzz_add_seed_file(fuzz_scratch_path());
    }
}
