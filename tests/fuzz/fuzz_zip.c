/* Fuzzes the zip reader. */
#include "fuzz.h"

#include "../support/zip_builder.h"
#include "archive_walk.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    walk_archive(rm_mount_zip_memory, data, size);
    return 0;
}

void fuzz_make_seeds(void)
{
    static const char zeros[600000]; /* long enough for a stream to leave checkpoints */
    const char *text = "again and again and again and again";
    const zip_item items[] = {
        {"stored.txt", text},
        {"dir\\deflated", text, .method = ZIP_DEFLATE, .flags = 8},
        {"./zstd", text, .method = ZIP_ZSTD},
        {"caf\x82", text, .unicode_name = "caf\xC3\xA9"},
        {"link", text, .unix_mode = 0120777},
        {"STORED.txt", text},
        {"deflate64", text, .method = ZIP_DEFLATE64},
        {"bzip2", text, .method = ZIP_BZIP2},
        {"\x83\x5C.lzma", text, .method = ZIP_LZMA},
        {"zeros64", zeros, sizeof zeros, ZIP_DEFLATE64},
        {"zeros", zeros, sizeof zeros, ZIP_DEFLATE},
    };
    for (size_t count = 0; count <= sizeof items / sizeof *items; count++) {
        zip_builder zip = {.zip64 = count % 2 == 0, .comment = count % 3 ? NULL : "a comment"};
        for (size_t i = 0; i < count; i++)
            zip_add(&zip, items[i]);
        byte_buffer seed = zip_finish(&zip);
        fuzz_add_seed(seed.bytes, seed.size);
        free(seed.bytes);
    }
}
