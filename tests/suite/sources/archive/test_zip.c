/* Zips as other tools write them, and malformed ones. */
#include "archives.h"

#include "base/os/file.h"

#define GIB ((uint64_t)1 << 30)

static rm_mount mount_bytes(fixture *f, byte_buffer zip)
{
    const char *path = scratch_write(f->folder, "test.zip", zip.bytes, zip.size);
    free(zip.bytes);
    rm_unmount(f->rm, f->mount);
    return f->mount = rm_mount_zip(f->rm, path, NULL);
}

static rm_mount mount_items(fixture *f, const zip_item *items, size_t count)
{
    zip_builder zip = {0};
    for (size_t i = 0; i < count; i++)
        zip_add(&zip, items[i]);
    return mount_bytes(f, zip_finish(&zip));
}

static void names_are_normalised_and_folders_need_no_entries(void **state)
{
    fixture *f = *state;
    const zip_item items[] = {
        {"art\\ui\\Logo.png", "1"},       {"./a.txt", "2"}, {"/b//c/../d.txt", "3"}, {"empty/"}, {"other\\"},
        {"unmarked", .unix_mode = 040755}};
    must_mount(mount_items(f, items, COUNT_OF(items)));
    assert_streams_as(f->rm, "ART/ui/logo.png", "1");
    assert_streams_as(f->rm, "a.txt", "2");
    assert_streams_as(f->rm, "b/d.txt", "3");
    assert_int_equal(count_listed(f->rm, NULL), 3);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, ""), 0);
}

static void links_and_names_that_leave_the_archive_are_skipped_and_logged(void **state)
{
    fixture *f = *state;
    char long_name[3000] = "";
    memset(long_name, 'n', sizeof long_name - 1);
    const zip_item items[] = {
        {"../up.txt", "x"},
        {"a/../../deep.txt", "x"},
        {"C:\\drive.txt", "x"},
        {long_name, "x"},
        {"good.txt", "good"},
        {"shortcut", "good.txt", .unix_mode = 0120777},
        {"decoy", "x", .unicode_name = "../hidden.txt"},
    };
    must_mount(mount_items(f, items, COUNT_OF(items)));
    assert_int_equal(count_listed(f->rm, NULL), 1);
    assert_streams_as(f->rm, "good.txt", "good");
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "test.zip"), 6);
    assert_logged(&f->log, "../up.txt");
    assert_logged(&f->log, "\"shortcut\" is a symbolic link");
}

static void a_flood_of_skipped_entries_does_not_flood_the_log(void **state)
{
    fixture *f = *state;
    zip_builder zip = {0};
    for (int i = 0; i < 1000; i++)
        zip_add(&zip, (zip_item){"../up", "x"});
    must_mount(mount_bytes(f, zip_finish(&zip)));
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, ""), 101);
    assert_logged(&f->log, "900 more");
}

static void the_later_of_two_entries_with_one_name_wins(void **state)
{
    fixture *f = *state;
    const zip_item items[] = {{"a.txt", "old"}, {"./a.txt", "newer"}, {"x", "1"}, {"X", "2"}, {"x", "3"}};
    must_mount(mount_items(f, items, COUNT_OF(items)));
    assert_streams_as(f->rm, "a.txt", "newer");
    assert_logged(&f->log, "\"a.txt\" is stored again");
    assert_unreadable(f->rm, "x", RM_ERR_AMBIGUOUS, "\"X\"");
}

static void an_encrypted_entry_or_another_method_is_refused_by_name_and_the_rest_works(void **state)
{
    fixture *f = *state;
    const zip_item items[] = {{"secret", "xxxx", .flags = 1}, {"ppmd", "xxxx", .method = 98}, {"plain", "text"}};
    must_mount(mount_items(f, items, COUNT_OF(items)));
    assert_unreadable(f->rm, "secret", RM_ERR_UNSUPPORTED, "encrypted");
    assert_unreadable(f->rm, "ppmd", RM_ERR_UNSUPPORTED, "PPMd");
    assert_streams_as(f->rm, "plain", "text");
}

static void bytes_before_and_after_and_a_comment_are_passed_over(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(200000, 1);
    for (unsigned variant = 0; variant < 16; variant++) {
        bool adjusted = variant & 1; /* as `zip -A` does for a self-extractor */
        zip_builder zip = {.zip64 = variant & 2, .comment = variant & 4 ? "PK\5\6 is no end record, here" : NULL};
        byte_buffer file = {0};
        buffer_append(adjusted ? &zip.out : &file, noise, 70000);
        zip_add(&zip, (zip_item){"a.txt", "streamed", .method = ZIP_DEFLATE, .flags = 8});
        byte_buffer made = zip_finish(&zip);
        buffer_append(&file, made.bytes, made.size);
        buffer_append(&file, noise, variant & 8 ? 200000 : 1010); /* the latter puts the record across two reads */
        free(made.bytes);
        must_mount(mount_bytes(f, file));
        assert_streams_as(f->rm, "a.txt", "streamed");
    }
    free(noise);
}

static void a_zip_that_is_cut_short_does_not_pass_for_one_inside_it(void **state)
{
    fixture *f = *state;
    byte_buffer inner = zip_of_files(&(rm_memory_file){"inner.txt", "inner", 5}, 1, ZIP_STORED);
    byte_buffer outer = zip_of_files(&(rm_memory_file){"inner.zip", inner.bytes, inner.size}, 1, ZIP_STORED);
    outer.size -= 10;
    assert_not_mounted(mount_bytes(f, outer), RM_ERR_CORRUPT, "cut short");
    free(inner.bytes);
}

static void what_is_no_whole_zip_is_refused_clearly(void **state)
{
    fixture *f = *state;
    assert_not_mounted(rm_mount_zip(f->rm, scratch_path(f->folder, "none.zip"), NULL), RM_ERR_NOT_FOUND, "none.zip");
    assert_not_mounted(rm_mount_zip(f->rm, scratch_root(f->folder), NULL), RM_ERR_IO, "folder");
    assert_not_mounted(rm_mount_zip(f->rm, scratch_write_text(f->folder, "e.zip", ""), NULL), RM_ERR_CORRUPT, "empty");
    const char *const others[][2] = {{"7z\xBC\xAF\x27\x1C", "7z archive"},
                                     {"Rar!\x1A\7", "RAR"},
                                     {"\x1F\x8B\x08", "gzip"},
                                     {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
                                     {"notes", "not a zip"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_not_mounted(rm_mount_zip(f->rm, scratch_write_text(f->folder, "mod.zip", others[i][0]), NULL),
                           RM_ERR_CORRUPT, others[i][1]);
    assert_not_mounted(rm_mount_zip(f->rm, NULL, NULL), RM_ERR_ARGUMENT, "path");
    byte_buffer part = zip_of_files(&(rm_memory_file){"a", "a", 1}, 1, ZIP_STORED);
    part.bytes[part.size - 18] = 2; /* the number of this disk */
    assert_not_mounted(mount_bytes(f, part), RM_ERR_UNSUPPORTED, "split");
}

static void a_wrong_crc_fails_a_whole_read_and_the_end_of_a_stream(void **state)
{
    fixture *f = *state;
    const uint16_t methods[] = {ZIP_STORED, ZIP_DEFLATE};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        zip_builder zip = {0};
        zip_add(&zip, (zip_item){"a.txt", "0123456789", .method = methods[i]});
        zip.directory.bytes[16] ^= 1;
        must_mount(mount_bytes(f, zip_finish(&zip)));
        assert_unreadable(f->rm, "a.txt", RM_ERR_CORRUPT, "CRC");
    }
}

static void a_stream_that_skips_a_little_still_checks_the_crc(void **state)
{
    fixture *f = *state;
    const size_t size = (size_t)3 << 20;
    uint8_t *noise = make_noise(size, 1), piece[50000];
    const uint16_t methods[] = {ZIP_STORED, ZIP_DEFLATE};
    for (size_t i = 0; i < 2 * COUNT_OF(methods); i++) {
        bool damaged = i % 2;
        zip_builder zip = {0};
        zip_add(&zip, (zip_item){"a.wav", noise, size, methods[i / 2]});
        zip.directory.bytes[16] ^= damaged;
        must_mount(mount_bytes(f, zip_finish(&zip)));

        /* As a parser does: a header, a look at the end, and then the body, of which it skips parts. */
        rm_stream *stream = rm_stream_open(f->rm, "a.wav");
        const size_t offsets[] = {12, 40, size - 60000, 300, 800000, 1700000, 2600000};
        size_t got;
        for (size_t k = 0; k < COUNT_OF(offsets); k++) {
            assert_ok(rm_stream_seek(stream, offsets[k]));
            assert_ok(rm_stream_read(stream, piece, 8, &got));
            assert_memory_equal(piece, noise + offsets[k], 8);
        }
        rm_result result = RM_OK;
        while (result == RM_OK && got > 0)
            result = rm_stream_read(stream, piece, sizeof piece, &got);
        assert_result(result, damaged ? RM_ERR_CORRUPT : RM_OK);
        rm_stream_close(stream);
    }
    free(noise);
}

typedef struct counted_zip {
    byte_buffer zip;
    size_t bytes_read;
} counted_zip;

static rm_result read_and_count(uint64_t offset, void *buffer, size_t size, void *user)
{
    counted_zip *counted = user;
    memcpy(buffer, counted->zip.bytes + offset, size);
    counted->bytes_read += size;
    return RM_OK;
}

static void an_entry_that_is_opened_for_each_part_is_read_once_and_checked(void **state)
{
    fixture *f = *state;
    enum { PART = 40000, PARTS = 8, SIZE = PART * PARTS };
    uint8_t *noise = make_noise(SIZE, 1), piece[PART];
    for (int damaged = 0; damaged < 2; damaged++) {
        zip_builder zip = {0};
        size_t start = zip_add(&zip, (zip_item){"levels", noise, SIZE, ZIP_STORED});
        zip.out.bytes[start + PART + 1] ^= (uint8_t)damaged;
        counted_zip counted = {zip_finish(&zip)};
        rm_archive_reader reader = {.label = "z", .size = counted.zip.size, .read = read_and_count, .user = &counted};
        rm_mount mount = must_mount(rm_mount_archive_reader(f->rm, &reader, NULL));
        counted.bytes_read = 0;
        for (size_t part = 1; part < PARTS; part++) {
            rm_stream *stream = rm_stream_open(f->rm, "levels");
            assert_ok(rm_stream_read_at(stream, 0, piece, 100));
            rm_result result = rm_stream_read_at(stream, part * PART, piece, PART);
            assert_result(result, damaged && part == PARTS - 1 ? RM_ERR_CORRUPT : RM_OK);
            rm_stream_close(stream);
        }
        assert_in_range(counted.bytes_read, SIZE, SIZE + 2000);
        assert_ok(rm_unmount(f->rm, mount));
        free(counted.zip.bytes);
    }
    free(noise);
}

static void a_directory_in_any_order_is_read(void **state)
{
    fixture *f = *state;
    enum { COUNT = 1501, RECORD = 46 + 4 };
    zip_builder zip = {0};
    char name[16];
    for (int i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "%04d", i);
        zip_add(&zip, (zip_item){name, name});
    }
    uint64_t seed = 5;
    for (size_t i = 1; i < COUNT; i++) {
        uint8_t held[RECORD], *a = zip.directory.bytes + i * RECORD, *b = zip.directory.bytes + roll(&seed, i) * RECORD;
        memcpy(held, a, RECORD);
        memcpy(a, b, RECORD);
        memcpy(b, held, RECORD);
    }
    must_mount(mount_bytes(f, zip_finish(&zip)));
    for (int i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "%04d", i);
        assert_streams_as(f->rm, name, name);
    }
}

static void a_size_that_the_stored_bytes_cannot_hold_allocates_nothing(void **state)
{
    fixture *f = *state;
    const zip_item items[] = {
        {"stored", "tiny", .declared_size = GIB},
        {"deflated", "tiny", .method = ZIP_DEFLATE, .declared_size = GIB},
        {"other", "tiny", .method = RMI_HAS_PACK ? ZIP_ZSTD : ZIP_DEFLATE64, .declared_size = GIB}};
    must_mount(mount_items(f, items, COUNT_OF(items)));
    for (size_t i = 0; i < COUNT_OF(items); i++)
        assert_result(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), items[i].name))),
                      RM_ERR_CORRUPT);
    assert_true(counting_allocator_counts(&f->memory).largest_block < GIB / 64);
}

static void an_entry_that_inflates_to_another_size_than_declared_is_corrupt(void **state)
{
    fixture *f = *state;
    const zip_item items[] = {{"more", "0123456789", .method = ZIP_DEFLATE, .declared_size = 5},
                              {"less", "0123456789", .method = ZIP_DEFLATE, .declared_size = 50}};
    must_mount(mount_items(f, items, COUNT_OF(items)));
    assert_unreadable(f->rm, "more", RM_ERR_CORRUPT, "damaged");
    assert_unreadable(f->rm, "less", RM_ERR_CORRUPT, "damaged");
}

static void more_entries_than_sixteen_bits_count_are_all_found(void **state)
{
    fixture *f = *state;
    for (int zip64 = 0; zip64 < 2; zip64++) {
        zip_builder zip = {.zip64 = zip64};
        for (int i = 0; i < 66000; i++) {
            char name[16];
            snprintf(name, sizeof name, "%d", i);
            zip_add(&zip, (zip_item){name, name});
        }
        must_mount(mount_bytes(f, zip_finish(&zip)));
        assert_int_equal(count_listed(f->rm, NULL), 66000);
        assert_streams_as(f->rm, "65999", "65999");
    }
    fixture_restart(f, &(rm_config){.limits.archive_entries = 65999}, NULL);
    assert_not_mounted(rm_mount_zip(f->rm, scratch_path(f->folder, "test.zip"), NULL), RM_ERR_LIMIT, "archive_entries");
}

static void a_stream_reaches_past_four_gib(void **state)
{
    fixture *f = *state;
    zip_builder zip = {.zip64 = true};
    size_t start = zip_add(&zip, (zip_item){"movie", "the end", .hole = 5 * GIB});
    zip_add(&zip, (zip_item){"after.txt", "after", .method = ZIP_DEFLATE});
    byte_buffer made = zip_finish(&zip);
    rmi_output sparse;
    assert_ok(rmi_output_open(&sparse, scratch_path(f->folder, "huge.zip")));
    assert_ok(rmi_output_write(&sparse, 0, made.bytes, start));
    assert_ok(rmi_output_write(&sparse, start + 5 * GIB, made.bytes + start, made.size - start));
    assert_ok(rmi_output_commit(&sparse));
    free(made.bytes);

    must_mount(rm_mount_zip(f->rm, sparse.path, NULL));
    assert_streams_as(f->rm, "after.txt", "after");
    rm_stream *movie = rm_stream_open(f->rm, "movie");
    char tail[16] = "";
    size_t got;
    assert_true(rm_stream_size(movie) == 5 * GIB + 7);
    assert_ok(rm_stream_seek(movie, 5 * GIB));
    assert_ok(rm_stream_read(movie, tail, sizeof tail, &got));
    assert_string_equal(tail, "the end");
    rm_stream_close(movie);
    assert_result(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "movie"))), RM_ERR_LIMIT);
}

static void an_aligned_stored_entry_in_memory_is_checked_and_lent(void **state)
{
    fixture *f = *state;
    zip_builder zip = {0}; /* a header has 30 bytes and the name */
    size_t good = zip_add(&zip, (zip_item){"ok", "sixteen bytes..."}), bad = zip_add(&zip, (zip_item){"no", "bytes"});
    byte_buffer made = zip_finish(&zip);
    assert_int_equal(((uintptr_t)made.bytes | good | bad) % 16, 0);
    made.bytes[bad] ^= 1;
    must_mount(rm_mount_zip_memory(f->rm, made.bytes, made.size, NULL));
    rm_type blob = rm_register_blob(f->rm);
    const rm_bytes *bytes = rm_get(f->rm, fixture_hold(f, rm_acquire(f->rm, blob, "ok")));
    assert_ptr_equal(bytes->data, made.bytes + good);
    assert_result(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, blob, "no"))), RM_ERR_CORRUPT);
    fixture_restart(f, NULL, NULL);
    free(made.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(names_are_normalised_and_folders_need_no_entries),
        WITH_MANAGER(links_and_names_that_leave_the_archive_are_skipped_and_logged),
        WITH_MANAGER(a_flood_of_skipped_entries_does_not_flood_the_log),
        WITH_MANAGER(the_later_of_two_entries_with_one_name_wins),
        WITH_MANAGER(an_encrypted_entry_or_another_method_is_refused_by_name_and_the_rest_works),
        WITH_MANAGER(bytes_before_and_after_and_a_comment_are_passed_over),
        WITH_MANAGER(a_zip_that_is_cut_short_does_not_pass_for_one_inside_it),
        WITH_MANAGER(what_is_no_whole_zip_is_refused_clearly),
        WITH_MANAGER(a_wrong_crc_fails_a_whole_read_and_the_end_of_a_stream),
        WITH_MANAGER(a_stream_that_skips_a_little_still_checks_the_crc),
        WITH_MANAGER(an_entry_that_is_opened_for_each_part_is_read_once_and_checked),
        WITH_MANAGER(a_directory_in_any_order_is_read),
        WITH_MANAGER(a_size_that_the_stored_bytes_cannot_hold_allocates_nothing),
        WITH_MANAGER(an_entry_that_inflates_to_another_size_than_declared_is_corrupt),
        WITH_MANAGER(more_entries_than_sixteen_bits_count_are_all_found),
        WITH_MANAGER(a_stream_reaches_past_four_gib),
        WITH_MANAGER(an_aligned_stored_entry_in_memory_is_checked_and_lent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
