/* Writing archives of every kind, making their content, and reading it back. */
#include "archives.h"

#include "base/os/file.h"

const archive_kind archive_kinds[] = {
    {"stored zip", .method = ZIP_STORED},
    {"deflated zip", .method = ZIP_DEFLATE},
#if RMI_HAS_PACK
    {"Zstandard zip", .method = ZIP_ZSTD},
    {"stored pack", .is_pack = true, .codec = RM_CODEC_STORE},
    {"LZ4 pack", .is_pack = true, .codec = RM_CODEC_LZ4},
    {"Zstandard pack", .is_pack = true, .codec = RM_CODEC_ZSTD},
#endif
    {0},
};

rm_result write_archive(const archive_kind *kind, const char *path, const rm_memory_file *files, size_t count)
{
    if (kind->is_pack)
        return rm_pack_build(path, &(rm_pack_desc){.files = files, .file_count = count, .codec = kind->codec}, NULL);
    byte_buffer zip = zip_of_files(files, count, kind->method);
    rm_result result = rmi_write_whole_file(path, zip.bytes, zip.size);
    free(zip.bytes);
    return result;
}

uint8_t *make_noise(size_t size, uint64_t seed)
{
    uint8_t *bytes = malloc(size + 1);
    assert_non_null(bytes);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)roll(&seed, 256);
    return bytes;
}

uint8_t *make_prose(size_t size, uint64_t seed)
{
    static const char *const words[] = {"penguin ", "ice ",    "jumps ",  "over ",  "the ",    "frozen ",
                                        "castle\n", "coins, ", "bridge ", "under ", "lantern "};
    uint8_t *bytes = malloc(size + 1);
    assert_non_null(bytes);
    const char *word = "";
    for (size_t i = 0; i < size; i++) {
        if (!*word)
            word = words[roll(&seed, COUNT_OF(words))];
        bytes[i] = (uint8_t)*word++;
    }
    return bytes;
}

rm_result read_in_steps(rm_manager *rm, const char *name, size_t step, byte_buffer *out)
{
    *out = (byte_buffer){0};
    rm_stream *stream = rm_stream_open(rm, name);
    if (!stream)
        return rm_last_result();
    size_t size = (size_t)rm_stream_size(stream);
    out->bytes = malloc(size + 1);
    rm_result result = out->bytes ? RM_OK : RM_ERR_NO_MEMORY;
    for (size_t got = 1; result == RM_OK && got > 0 && out->size < size;) {
        result = rm_stream_read(stream, out->bytes + out->size, step ? step : size, &got);
        out->size += result == RM_OK ? got : 0;
    }
    rm_stream_close(stream);
    return result;
}

void assert_reads_as(rm_manager *rm, const char *name, const void *data, size_t size)
{
    const size_t steps[] = {0, size / 7 + 1};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        byte_buffer read;
        assert_ok(read_in_steps(rm, name, steps[i], &read));
        assert_int_equal(read.size, size);
        if (size > 0 && memcmp(read.bytes, data, size) != 0)
            fail_msg("\"%s\" has other bytes", name);
        free(read.bytes);
    }
}

void assert_unreadable(rm_manager *rm, const char *name, rm_result result, const char *words)
{
    for (size_t step = 0; step < 6; step += 3) {
        byte_buffer read;
        assert_result(read_in_steps(rm, name, step, &read), result);
        assert_contains(rm_last_message(), words);
        free(read.bytes);
    }
}

bool wants_long_tests(void)
{
    const char *value = getenv("RESMGR_LONG_TESTS");
    return value && *value;
}
