/* Archives inside archives, and archives that the host reads itself. */
#include "archives.h"

#define SIZE ((size_t)100000)

static byte_buffer archive_of(fixture *f, const archive_kind *kind, const char *name, const void *data, size_t size)
{
    const char *path = scratch_path(f->folder, "outer");
    assert_ok(write_archive(kind, path, &(rm_memory_file){name, data, size}, 1));
    byte_buffer bytes;
    bytes.bytes = (uint8_t *)slurp_file(path, &bytes.size);
    return bytes;
}

static void any_kind_mounts_from_inside_any_other_and_outlives_it(void **state)
{
    fixture *f = *state;
    uint8_t *prose = make_prose(SIZE, 1);
    for (const archive_kind *inner = archive_kinds; inner->name; inner++) {
        byte_buffer bytes = archive_of(f, inner, "a.txt", prose, SIZE);
        for (const archive_kind *outer = archive_kinds; outer->name; outer++) {
            free(archive_of(f, outer, "mods/inner", bytes.bytes, bytes.size).bytes);
            rm_mount around = must_mount(rm_mount_path(f->rm, scratch_path(f->folder, "outer"), NULL));
            rm_mount_desc desc = {.at = "in", .map = (outer - inner) % 2 == 0};
            rm_mount nested = must_mount(rm_mount_nested(f->rm, "mods/inner", &desc));
            assert_ok(rm_unmount(f->rm, around));
            assert_reads_as(f->rm, "in/a.txt", prose, SIZE);
            assert_ok(rm_unmount(f->rm, nested));
        }
        free(bytes.bytes);
    }
    free(prose);
}

static void workers_share_it_and_the_manager_closes_it(void **state)
{
    fixture *f = *state;
    uint8_t *noise = make_noise(SIZE, 2);
    char names[40][8];
    rm_memory_file files[40];
    for (size_t i = 0; i < 40; i++) {
        snprintf(names[i], sizeof names[i], "%zu", i);
        files[i] = (rm_memory_file){names[i], noise + i * 1000, 20000};
    }
    byte_buffer inner = zip_of_files(files, 40, ZIP_STORED);
    byte_buffer middle = archive_of(f, &archive_kinds[1], "inner.zip", inner.bytes, inner.size);
    must_mount(rm_mount_nested(f->rm, "outer", NULL));
    must_mount(rm_mount_nested(f->rm, "inner.zip", NULL));
    rm_handle handles[40];
    for (size_t i = 0; i < 40; i++)
        handles[i] = rm_acquire_async(f->rm, rm_register_blob(f->rm), names[i]);
    for (size_t i = 0; i < 40; i++) {
        assert_ok(rm_wait(f->rm, handles[i], RM_FOREVER));
        assert_memory_equal(((const rm_bytes *)rm_get(f->rm, handles[i]))->data, files[i].data, 20000);
        assert_ok(rm_release(f->rm, handles[i]));
    }

    assert_non_null(rm_stream_open(f->rm, "7"));
    rm_destroy(f->rm);
    f->rm = NULL;
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "left open"), 1);
    free(middle.bytes);
    free(inner.bytes);
    free(noise);
}

typedef struct scrambled {
    byte_buffer bytes;
    rm_result result;
    int closes;
} scrambled;

static rm_result unscramble(uint64_t offset, void *buffer, size_t size, void *user)
{
    const scrambled *source = user;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)buffer)[i] = source->bytes.bytes[offset + i] ^ 0x5A;
    return source->result;
}

static void count_close(void *user)
{
    ((scrambled *)user)->closes++;
}

static void a_hosts_reader_is_closed_once_however_the_mount_ends(void **state)
{
    fixture *f = *state;
    scrambled source = {zip_of_files(&(rm_memory_file){"a.txt", "secret", 6}, 1, ZIP_DEFLATE)};
    for (size_t i = 0; i < source.bytes.size; i++)
        source.bytes.bytes[i] ^= 0x5A;
    rm_archive_reader reader = {"vault", source.bytes.size, unscramble, count_close, &source};
    rm_mount mount = {0};
    for (size_t allowed = 0; !mount.bits; allowed++) {
        assert_int_equal(source.closes, allowed);
        counting_allocator_refuse(&f->memory, allowed, SIZE_MAX);
        mount = rm_mount_archive_reader(f->rm, &reader, NULL);
        counting_allocator_refuse(&f->memory, 0, 0);
        assert_true(mount.bits || rm_last_result() == RM_ERR_NO_MEMORY);
    }
    source.closes = 0;
    assert_streams_as(f->rm, "a.txt", "secret");
    source.result = RM_ERR_NOT_FOUND;
    assert_unreadable(f->rm, "a.txt", RM_ERR_IO, "vault");
    assert_ok(rm_unmount(f->rm, mount));
    assert_int_equal(source.closes, 1);

    assert_not_mounted(rm_mount_archive_reader(f->rm, &reader, NULL), RM_ERR_IO, "vault");
    source.result = RM_OK;
    assert_not_mounted(rm_mount_archive_reader(f->rm, &reader, &(rm_mount_desc){.watch = true}), RM_ERR_UNSUPPORTED,
                       "watched");
    reader.size /= 2;
    assert_not_mounted(rm_mount_archive_reader(f->rm, &reader, NULL), RM_ERR_CORRUPT, "vault");
    assert_int_equal(source.closes, 4);
    assert_not_mounted(rm_mount_nested(f->rm, "missing.zip", NULL), RM_ERR_NOT_FOUND, "missing.zip");
    free(source.bytes.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(any_kind_mounts_from_inside_any_other_and_outlives_it),
        WITH_EACH_MANAGER(workers_share_it_and_the_manager_closes_it),
        WITH_MANAGER(a_hosts_reader_is_closed_once_however_the_mount_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
