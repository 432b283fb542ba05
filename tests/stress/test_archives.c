/* Several threads read an archive while it is watched and replaced again and again. */
#include "archives.h"

#include <stdatomic.h>

#define READERS 3
#define VERSIONS 4
#define SIZE ((size_t)300 << 10)

typedef struct readers {
    rm_manager *rm;
    uint8_t *versions[VERSIONS]; /* each starts with its number */
    atomic_bool stop;
    atomic_int newest_seen, faults;
} readers;

static void *read_until_stopped(void *argument)
{
    readers *shared = argument;
    for (size_t round = 0; !atomic_load(&shared->stop); round++) {
        byte_buffer read;
        bool sound = read_in_steps(shared->rm, "data", round % 2 ? 0 : 70000, &read) == RM_OK && read.size == SIZE &&
                     read.bytes[0] < VERSIONS && memcmp(read.bytes, shared->versions[read.bytes[0]], SIZE) == 0;
        if (sound)
            atomic_store(&shared->newest_seen, read.bytes[0]);
        else
            atomic_fetch_add(&shared->faults, 1);
        free(read.bytes);
    }
    return NULL;
}

static void replace_under_readers(fixture *f, const archive_kind *kind, readers *shared)
{
    const char *path = scratch_path(f->folder, "archive");
    assert_ok(write_archive(kind, path, &(rm_memory_file){"data", shared->versions[0], SIZE}, 1));
    rm_mount mount = rm_mount_path(f->rm, path, &(rm_mount_desc){.watch = true, .map = f->workers == 1});
    must_mount(mount);
    atomic_store(&shared->stop, false);
    pthread_t threads[READERS];
    for (int i = 0; i < READERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, read_until_stopped, shared), 0);
    for (int version = 1; version < VERSIONS; version++) {
        assert_ok(write_archive(kind, path, &(rm_memory_file){"data", shared->versions[version], SIZE}, 1));
        UPDATE_UNTIL(f->rm, atomic_load(&shared->newest_seen) == version || atomic_load(&shared->faults) > 0);
    }
    atomic_store(&shared->stop, true);
    for (int i = 0; i < READERS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(atomic_load(&shared->faults), 0);
    assert_ok(rm_unmount(f->rm, mount));
}

static void every_read_gives_one_whole_version(void **state)
{
    fixture *f = *state;
    readers shared = {.rm = f->rm};
    for (uint8_t version = 0; version < VERSIONS; version++) {
        shared.versions[version] = make_prose(SIZE, version);
        shared.versions[version][0] = version;
    }
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        if (kind->method == ZIP_DEFLATE || kind->codec == RM_CODEC_ZSTD)
            replace_under_readers(f, kind, &shared);
    }
    for (int version = 0; version < VERSIONS; version++)
        free(shared.versions[version]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_EACH_MANAGER(every_read_gives_one_whole_version)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
