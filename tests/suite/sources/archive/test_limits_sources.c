/* Archives and downloads that ask for too much are refused at once and in little memory. */
#include "archives.h"
#include "bombs.h"
#include "capped.h"
#include "site.h"

/* ---- Archives ---- */

/* Frees the zip. */
static const char *saved(scratch_folder *folder, byte_buffer zip)
{
    const char *path = scratch_write(folder, "bomb.zip", zip.bytes, zip.size);
    free(zip.bytes);
    return path;
}

/* A zip whose one entry, "a.xml", is a stream that is compressed already. Frees the stream. */
static const char *zip_around(scratch_folder *folder, uint16_t method, rm_writer stream, uint64_t declared_size)
{
    size_t skipped = method == ZIP_DEFLATE ? ZLIB_HEADER_SIZE : 0;
    zip_builder zip = {0};
    zip_add(&zip, (zip_item){"a.xml", stream.data + skipped, stream.size - skipped, method, .compressed = true,
                             .declared_size = declared_size});
    rm_writer_free(&stream);
    return saved(folder, zip_finish(&zip));
}

static rm_result try_streaming(rm_manager *rm, const void *path)
{
    rm_stream *stream = rm_mount_zip(rm, path, NULL).bits ? rm_stream_open(rm, "a.xml") : NULL;
    rm_result result = stream ? RM_OK : rm_last_result();
    char piece[4096];
    for (size_t got = 1; result == RM_OK && got > 0;)
        result = rm_stream_read(stream, piece, sizeof piece, &got);
    rm_stream_close(stream);
    return result;
}

static void a_zip_bomb_is_refused_whether_it_owns_up_or_lies(void **state)
{
    const uint16_t methods[] = {ZIP_DEFLATE, ZIP_ZSTD};
    for (size_t i = 0; i < (RMI_HAS_PACK ? 2 : 1); i++) {
        for (int lies = 0; lies < 2; lies++) {
            rm_writer stream = methods[i] == ZIP_DEFLATE ? zlib_bomb(3 * GIB) : zstd_bomb(3 * GIB, 20);
            const char *path = zip_around(*state, methods[i], stream, lies ? 4 * MIB : 3 * GIB);
            loaded_file file = {rm_register_blob, "a.xml", .path = path};
            assert_refused_cheaply(try_loading, &file, lies ? RM_ERR_CORRUPT : RM_ERR_LIMIT, "a.xml");
            if (lies)
                assert_refused_cheaply(try_streaming, path, RM_ERR_CORRUPT, "a.xml");
        }
    }
}

static void a_zstandard_window_that_is_too_large_is_refused(void **state)
{
    if (!RMI_HAS_PACK)
        skip_because("RESMGR_PACK is off");
    const char *path = zip_around(*state, ZIP_ZSTD, zstd_bomb(3 * GIB, 30), 3 * GIB);
    assert_refused_cheaply(try_streaming, path, RM_ERR_LIMIT, "window");
}

static void a_bomb_in_a_pack_is_refused_before_it_is_unpacked(void **state)
{
    size_t size = SANITIZED ? 8 * MIB : 2 * MEMORY_CAP;
    void *zeros = calloc(1, size);
    loaded_file file = {rm_register_blob, "zeros", .path = scratch_path(*state, "bomb.rmpak")};
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        if (!kind->is_pack || kind->codec == RM_CODEC_STORE)
            continue;
        assert_ok(write_archive(kind, file.path, &(rm_memory_file){"zeros", zeros, size}, 1));
        assert_refused_cheaply(try_loading, &file, RM_ERR_LIMIT, "file_bytes", {.file_bytes = size - 1});
    }
    free(zeros);
}

/* It is no limit that a host could raise: such a zip is malformed. */
static void entries_that_overlap_are_refused_as_corrupt(void **state)
{
    zip_builder zip = {0};
    for (int i = 0; i < 60000; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d", i);
        zip_add(&zip, (zip_item){name, "kernel", .shares_previous = i > 0});
    }
    loaded_file file = {rm_register_blob, "0", .path = saved(*state, zip_finish(&zip))};
    assert_refused_cheaply(try_loading, &file, RM_ERR_CORRUPT, "overlaps");
}

static void more_entries_than_the_limit_are_refused(void **state)
{
    zip_builder zip = {.zip64 = true};
    zip_add(&zip, (zip_item){"a", "1"});
    zip.count = 4000001;
    loaded_file file = {rm_register_blob, "a", .path = saved(*state, zip_finish(&zip))};
    assert_refused_cheaply(try_loading, &file, RM_ERR_LIMIT, "more than 4000000 entries");

    const rm_memory_file files[] = {{"b", "1", 1}, {"c", "2", 1}, {"d", "3", 1}};
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        assert_ok(write_archive(kind, file.path, files, 3));
        assert_refused_cheaply(try_loading, &file, RM_ERR_LIMIT, "2 entries", {.archive_entries = 2});
        assert_refused_cheaply(try_loading, &file, RM_ERR_NOT_FOUND, "\"a\"", {.archive_entries = 3});
    }
}

/* ---- Downloads, from the tests' own server ---- */

#if RMI_HAS_DOWNLOADS

static rm_result try_downloading(rm_manager *rm, const void *desc)
{
    if (!rm_mount_repository(rm, desc).bits)
        return rm_last_result();
    return try_request(rm, (rm_request){rm_register_blob(rm), "a.bin"});
}

static rm_result try_refreshing(rm_manager *rm, const void *desc)
{
    rm_mount mount = rm_mount_repository(rm, desc);
    return mount.bits ? rm_refresh_repository(rm, mount, RM_FOREVER) : rm_last_result();
}

static void an_endless_download_is_cut_off_at_the_limit(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/a.bin", "a");
    web_server_break(s->server, (web_fault){"a.bin", WEB_LENGTH, .number = 2 * GIB + 1});
    assert_refused_cheaply(try_downloading, &s->desc, RM_ERR_LIMIT, "max_file_bytes");
    web_server_heal(s->server);
    web_server_break(s->server, (web_fault){"a.bin", WEB_ENDLESS});
    assert_refused_cheaply(try_downloading, &s->desc, RM_ERR_LIMIT, "max_file_bytes", {.file_bytes = 4 * MIB});

    site_publish(s, "a.bin", "a");
    assert_refused_cheaply(try_downloading, &s->desc, RM_ERR_CORRUPT, "index promises");
    assert_int_equal(site_cache_count(s, ".rmpart"), 0);
}

/* Only an index may come compressed. */
static void an_index_that_is_a_bomb_is_refused(void **state)
{
    site *s = *state;
    rm_writer bomb = zlib_bomb(GIB);
    scratch_write(s->disk, "www/" INDEX, bomb.data, bomb.size);
    rm_writer_free(&bomb);
    web_server_break(s->server, (web_fault){INDEX, WEB_HEADERS, .text = "Content-Encoding: deflate\r\n"});
    assert_refused_cheaply(try_refreshing, &s->desc, RM_ERR_LIMIT, "times as large as what was sent");
    assert_int_equal(site_cache_count(s, ""), 0);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(a_zip_bomb_is_refused_whether_it_owns_up_or_lies),
        WITH_SCRATCH(a_zstandard_window_that_is_too_large_is_refused),
        WITH_SCRATCH(a_bomb_in_a_pack_is_refused_before_it_is_unpacked),
        WITH_SCRATCH(entries_that_overlap_are_refused_as_corrupt),
        WITH_SCRATCH(more_entries_than_the_limit_are_refused),
#if RMI_HAS_DOWNLOADS
        WITH_SITE(an_endless_download_is_cut_off_at_the_limit),
        WITH_SITE(an_index_that_is_a_bomb_is_refused),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
