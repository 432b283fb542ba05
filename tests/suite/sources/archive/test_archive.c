/* What holds for every kind of zip and pack: where it can lie, streams, damage, and running out of memory. */
#include "archives.h"

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static const char *archive_of(fixture *f, const archive_kind *kind, const rm_memory_file *files, size_t count)
{
    const char *path = scratch_path(f->folder, "archive");
    assert_ok(write_archive(kind, path, files, count));
    return path;
}

static rm_mount mount_memory(fixture *f, const archive_kind *kind, const void *data, size_t size)
{
    return (kind->is_pack ? rm_mount_pack_memory : rm_mount_zip_memory)(f->rm, data, size, NULL);
}

static void an_archive_mounts_from_memory_and_from_a_range_of_a_file(void **state)
{
    fixture *f = *state;
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        size_t size;
        char *bytes = slurp_file(archive_of(f, kind, &(rm_memory_file){"a.txt", "hello", 5}, 1), &size);
        rm_mount mount = mount_memory(f, kind, bytes, size);
        assert_streams_as(f->rm, "a.txt", "hello");
        assert_ok(rm_unmount(f->rm, mount));

        /* A decoy follows, which a zip reader that looked beyond its range would prefer. */
        byte_buffer file = {0}, decoy = zip_of_files(&(rm_memory_file){"a.txt", "decoy", 5}, 1, ZIP_STORED);
        buffer_append(&file, "executable", 10);
        buffer_append(&file, bytes, size);
        buffer_append(&file, decoy.bytes, decoy.size);
        const char *path = scratch_write(f->folder, "game.exe", file.bytes, file.size);
        for (int map = 0; map < 2; map++) {
            mount = (kind->is_pack ? rm_mount_pack_range : rm_mount_zip_range)(f->rm, path, 10, size,
                                                                               &(rm_mount_desc){.map = map});
            assert_streams_as(f->rm, "a.txt", "hello");
            assert_ok(rm_unmount(f->rm, mount));
        }
        assert_not_mounted(rm_mount_zip_range(f->rm, path, 10, file.size, NULL), RM_ERR_ARGUMENT, "don't fit");
        free(file.bytes);
        free(decoy.bytes);
        free(bytes);
    }
}

static void only_the_letters_from_a_to_z_have_another_case(void **state)
{
    fixture *f = *state;
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        const rm_memory_file files[] = {TEXT_FILE("@AZ[\xC3\x81\xC3\x9A-AZ", "1"),
                                        TEXT_FILE("`az{\xC3\xA1\xC3\xBA-az", "2")};
        rm_mount mount = must_mount(rm_mount_path(f->rm, archive_of(f, kind, files, 2), NULL));
        assert_streams_as(f->rm, "@az[\xC3\x81\xC3\x9A-az", "1");
        assert_streams_as(f->rm, "`AZ{\xC3\xA1\xC3\xBA-AZ", "2");
        assert_ok(rm_unmount(f->rm, mount));
    }
}

static void a_stream_seeks_anywhere_in_bounded_memory(void **state)
{
    fixture *f = *state;
    const size_t size = 4 * MIB + 123;
    uint8_t *data = make_prose(size, 1), *piece = malloc(300 * KIB);
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        rm_mount mount = rm_mount_path(f->rm, archive_of(f, kind, &(rm_memory_file){"music", data, size}, 1), NULL);
        size_t before = counting_allocator_counts(&f->memory).live_bytes;
        rm_stream *stream = rm_stream_open(f->rm, "music");
        uint64_t seed = 7;
        for (int i = 0; i < 40; i++) {
            size_t offset = i == 20 ? size - 10 : roll(&seed, size), got;
            size_t wanted = roll(&seed, i % 2 ? 100 : 300 * KIB);
            assert_ok(rm_stream_seek(stream, offset));
            assert_ok(rm_stream_read(stream, piece, wanted, &got));
            assert_int_equal(got, wanted < size - offset ? wanted : size - offset);
            assert_true(memcmp(piece, data + offset, got) == 0);
        }
        assert_true(counting_allocator_counts(&f->memory).live_bytes < before + 3 * MIB / 2);
        rm_stream_close(stream);
        assert_ok(rm_unmount(f->rm, mount));
    }
    free(piece);
    free(data);
}

static void reading_again_reuses_buffers_and_decompressors(void **state)
{
    fixture *f = *state;
    uint8_t *data = make_prose(600 * KIB, 2);
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        rm_mount mount = rm_mount_path(f->rm, archive_of(f, kind, &(rm_memory_file){"a", data, 600 * KIB}, 1), NULL);
        for (int round = 0; round < 2; round++) {
            rm_stream *stream = rm_stream_open(f->rm, "a");
            size_t before = counting_allocator_counts(&f->memory).allocations, got;
            assert_ok(rm_stream_read(stream, data, 600 * KIB, &got));
            assert_true(round == 0 || counting_allocator_counts(&f->memory).allocations == before);
            rm_stream_close(stream);
        }
        assert_ok(rm_unmount(f->rm, mount));
    }
    free(data);
}

/* Returns whether it noticed. A pack delivers no wrong byte; a zip's stream may, but then fails by its end. */
static bool fails_or_gives_the_original(rm_manager *rm, const archive_kind *kind, const rm_memory_file *file)
{
    bool noticed = false;
    for (size_t step = 0; step <= 100; step += 100) {
        byte_buffer read;
        rm_result result = read_in_steps(rm, file->name, step, &read);
        assert_true(result != RM_OK || read.size == file->size);
        if ((result == RM_OK || kind->is_pack) && read.size > 0)
            assert_memory_equal(read.bytes, file->data, read.size);
        noticed |= result != RM_OK;
        free(read.bytes);
    }
    return noticed;
}

static void no_flipped_byte_or_cut_gives_wrong_bytes(void **state)
{
    fixture *f = *state;
    uint8_t *prose = make_prose(600, 3);
    const rm_memory_file files[] = {{"first.txt", prose, 600}, {"b/second", "short", 5}};
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        size_t size, noticed = 0;
        char *whole = slurp_file(archive_of(f, kind, files, 2), &size);
        for (size_t i = 0; i < 3 * size; i++) {
            size_t at = i % size, length = i < size ? at : size;
            char *damaged = memcpy(malloc(length + 1), whole, length); /* so that a sanitizer sees its end */
            if (i >= size)
                damaged[at] ^= (char)(i < 2 * size ? 0x01 : 0xFF);
            rm_mount mount = mount_memory(f, kind, damaged, length);
            assert_true(length == size || !mount.bits);
            bool first = fails_or_gives_the_original(f->rm, kind, &files[0]);
            noticed += fails_or_gives_the_original(f->rm, kind, &files[1]) || first;
            rm_unmount(f->rm, mount);
            free(damaged);
        }
        assert_true(noticed > 2 * size);
        free(whole);
    }
    free(prose);
}

static void an_archive_rewritten_in_place_gives_errors_and_no_wrong_bytes(void **state)
{
    fixture *f = *state;
    uint8_t *old = make_prose(20 * KIB, 4), *new = make_prose(20 * KIB, 5);
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        size_t size;
        char *replacement = slurp_file(archive_of(f, kind, &(rm_memory_file){"a", new, 20 * KIB}, 1), &size);
        const rm_memory_file file = {"a", old, 20 * KIB};
        rm_mount mount = rm_mount_path(f->rm, archive_of(f, kind, &file, 1), NULL);
        const size_t lengths[] = {size, size / 2, 0};
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            scratch_write(f->folder, "archive", replacement, lengths[i]);
            assert_true(fails_or_gives_the_original(f->rm, kind, &file));
            assert_contains(rm_last_message(), scratch_path(f->folder, "archive"));
        }
        assert_ok(rm_unmount(f->rm, mount));
        free(replacement);
    }
    free(old);
    free(new);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(an_archive_mounts_from_memory_and_from_a_range_of_a_file),
        WITH_MANAGER(only_the_letters_from_a_to_z_have_another_case),
        WITH_MANAGER(a_stream_seeks_anywhere_in_bounded_memory),
        WITH_MANAGER(reading_again_reuses_buffers_and_decompressors),
        WITH_MANAGER(no_flipped_byte_or_cut_gives_wrong_bytes),
        WITH_MANAGER(an_archive_rewritten_in_place_gives_errors_and_no_wrong_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
