/* The rarer compression methods of zips: Deflate64, bzip2 and LZMA. */
#include "archives.h"

#include "base/bytes.h"

#include <zlib.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define LZMA_DICTIONARY_AT 5

static const uint16_t methods[] = {
    ZIP_DEFLATE64,
#if RMI_HAS_BZIP2
    ZIP_BZIP2,
#endif
#if RMI_HAS_LZMA
    ZIP_LZMA,
#endif
};

/* Mounts a zip whose one entry is "a". */
static void mount_item(fixture *f, zip_item item)
{
    zip_builder zip = {0};
    item.name = "a";
    zip_add(&zip, item);
    byte_buffer made = zip_finish(&zip);
    rm_unmount(f->rm, f->mount);
    const char *path = scratch_write(f->folder, "test.zip", made.bytes, made.size);
    free(made.bytes);
    f->mount = must_mount(rm_mount_zip(f->rm, path, NULL));
}

static void mount_stored(fixture *f, uint16_t method, byte_buffer stored, const uint8_t *plain, uint64_t size)
{
    mount_item(f, (zip_item){.data = stored.bytes,
                             .size = stored.size,
                             .method = method,
                             .compressed = true,
                             .crc = plain ? (uint32_t)crc32(0, plain, (uInt)size) : 0,
                             .declared_size = size});
}

static rm_result load_whole(fixture *f)
{
    rm_handle handle = rm_acquire_ex(f->rm, &(rm_request){rm_register_blob(f->rm), "a", .unique = true});
    rm_result status = handle.bits ? rm_status(f->rm, handle) : rm_last_result();
    rm_release(f->rm, handle);
    return status;
}

static rm_result read_start(fixture *f, size_t offset)
{
    rm_stream *stream = rm_stream_open(f->rm, "a");
    char piece[4096];
    size_t got;
    rm_result result = stream ? rm_stream_seek(stream, offset) : rm_last_result();
    if (result == RM_OK)
        result = rm_stream_read(stream, piece, sizeof piece, &got);
    rm_stream_close(stream);
    return result;
}

/* Words, noise that repeats from further back than deflate reaches, and a run that is longer than any match. */
static uint8_t *make_varied(size_t size)
{
    uint8_t *data = make_prose(size, 1), *noise = make_noise(64 * KIB, 2);
    memcpy(data + 100 * KIB, noise, 64 * KIB);
    memcpy(data + 164 * KIB, noise, 64 * KIB);
    memcpy(data + 228 * KIB, noise + 24 * KIB, 40 * KIB);
    memset(data + 300 * KIB, 7, 200 * KIB);
    free(noise);
    return data;
}

static void each_reads_whole_in_pieces_and_after_any_seek(void **state)
{
    fixture *f = *state;
    const size_t size = 600 * KIB + 123;
    uint8_t *data = make_varied(size), piece[3000];
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        for (size_t small = 0; small < 3; small++) {
            mount_item(f, (zip_item){.data = small ? data : NULL, .size = small, .method = methods[i]});
            assert_reads_as(f->rm, "a", data, small);
        }
        mount_item(f, (zip_item){.data = data, .size = size, .method = methods[i]});
        assert_reads_as(f->rm, "a", data, size);
        rm_stream *stream = rm_stream_open(f->rm, "a");
        uint64_t seed = 7;
        for (int seeks = 0; seeks < 12; seeks++) {
            size_t offset = seeks == 3 ? size - 10 : roll(&seed, size), got;
            assert_ok(rm_stream_seek(stream, offset));
            assert_ok(rm_stream_read(stream, piece, sizeof piece, &got));
            assert_int_equal(got, size - offset < sizeof piece ? size - offset : sizeof piece);
            assert_memory_equal(piece, data + offset, got);
        }
        rm_stream_close(stream);
    }
    free(data);
}

/* Deflate differs only in matches of 258 bytes, and these have none. */
static void deflate64_reads_the_stored_and_dynamic_blocks_of_zlib(void **state)
{
    fixture *f = *state;
    const size_t size = 400 * KIB;
    uint8_t *data = make_prose(size, 3), *noise = make_noise(size / 2, 4);
    memcpy(data + size / 4, noise, size / 2);
    byte_buffer stored = zip_compress(ZIP_DEFLATE, data, size);
    mount_stored(f, ZIP_DEFLATE64, stored, data, size);
    assert_reads_as(f->rm, "a", data, size);
    free(stored.bytes);
    free(noise);
    free(data);
}

static void no_flipped_or_missing_byte_gives_wrong_bytes(void **state)
{
    fixture *f = *state;
    uint8_t *data = make_prose(300, 5);
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        byte_buffer stored = zip_compress(methods[i], data, 300);
        size_t noticed = 0;
        for (size_t trial = 2; trial < 2 * stored.size; trial++) {
            size_t at = trial / 2;
            uint8_t flip = trial % 2 ? 0x14 : 0;
            stored.bytes[at] ^= flip;
            mount_stored(f, methods[i], (byte_buffer){stored.bytes, flip ? stored.size : at}, data, 300);
            stored.bytes[at] ^= flip;
            byte_buffer read;
            rm_result result = read_in_steps(f->rm, "a", at % 2 ? 0 : 70, &read);
            if (result == RM_OK)
                assert_memory_equal(read.bytes, data, 300);
            else
                assert_result(result, RM_ERR_CORRUPT);
            noticed += result != RM_OK;
            free(read.bytes);
        }
        assert_true(noticed > stored.size * 3 / 2);
        free(stored.bytes);
    }
    free(data);
}

static void all_their_memory_is_the_hosts_and_may_run_out(void **state)
{
    fixture *f = *state;
    uint8_t *data = make_prose(10 * KIB, 6);
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        fixture_restart(f, NULL, NULL);
        mount_item(f, (zip_item){.data = data, .size = 10 * KIB, .method = methods[i]});
        size_t allowed = 0;
        for (rm_result result = RM_ERR_NO_MEMORY; result != RM_OK; allowed++) {
            assert_result(result, RM_ERR_NO_MEMORY);
            counting_allocator_refuse(&f->memory, allowed, SIZE_MAX);
            result = read_start(f, 0);
            counting_allocator_refuse(&f->memory, 0, 0);
        }
        assert_true(allowed > (methods[i] == ZIP_DEFLATE64 ? 4 : 6));
    }
    free(data);
}

static void a_false_size_is_refused_before_its_memory_is_taken(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(100 * KIB, 7);
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        byte_buffer stored = zip_compress(methods[i], noise, 100 * KIB);
        if (methods[i] == ZIP_LZMA)
            rmi_put_le32(stored.bytes + LZMA_DICTIONARY_AT, UINT32_MAX);
        mount_stored(f, methods[i], stored, NULL, 200 * MIB);
        assert_result(load_whole(f), RM_ERR_CORRUPT);
        assert_result(read_start(f, 0), RM_ERR_CORRUPT);
        free(stored.bytes);
    }
    assert_true(counting_allocator_counts(&f->memory).peak_bytes < 8 * MIB);
    free(noise);
}

static void an_lzma_dictionary_is_bounded_by_the_entry_and_by_a_limit(void **state)
{
    fixture *f = *state;
    if (!RMI_HAS_LZMA)
        skip_because("RESMGR_LZMA is off");
    uint8_t *noise = make_noise(MIB, 8);
    byte_buffer stored = zip_compress(ZIP_LZMA, noise, MIB);
    rmi_put_le32(stored.bytes + LZMA_DICTIONARY_AT, UINT32_MAX);
    mount_stored(f, ZIP_LZMA, stored, noise, MIB);
    assert_reads_as(f->rm, "a", noise, MIB);

    mount_stored(f, ZIP_LZMA, stored, NULL, 90 * MIB);
    assert_ok(read_start(f, 0)); /* as probes do before a whole read */
    assert_result(read_start(f, 1), RM_ERR_LIMIT);
    assert_contains(rm_last_message(), "dictionary");
    assert_true(counting_allocator_counts(&f->memory).peak_bytes < 8 * MIB);
    free(stored.bytes);
    free(noise);
}

static void a_build_without_the_module_names_it(void **state)
{
    fixture *f = *state;
    mount_item(f, (zip_item){.data = "text", .method = ZIP_BZIP2});
    if (RMI_HAS_BZIP2)
        assert_streams_as(f->rm, "a", "text");
    else
        assert_unreadable(f->rm, "a", RM_ERR_UNSUPPORTED, "RESMGR_BZIP2");
    mount_item(f, (zip_item){.data = "text", .method = ZIP_LZMA});
    if (RMI_HAS_LZMA)
        assert_streams_as(f->rm, "a", "text");
    else
        assert_unreadable(f->rm, "a", RM_ERR_UNSUPPORTED, "RESMGR_LZMA");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(each_reads_whole_in_pieces_and_after_any_seek),
        WITH_MANAGER(deflate64_reads_the_stored_and_dynamic_blocks_of_zlib),
        WITH_MANAGER(no_flipped_or_missing_byte_gives_wrong_bytes),
        WITH_MANAGER(all_their_memory_is_the_hosts_and_may_run_out),
        WITH_MANAGER(a_false_size_is_refused_before_its_memory_is_taken),
        WITH_MANAGER(an_lzma_dictionary_is_bounded_by_the_entry_and_by_a_limit),
        WITH_MANAGER(a_build_without_the_module_names_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
