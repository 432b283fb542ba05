/* What examples/physfs does beyond the random sequences that it is compared on: its other mounts, its folders, and the
 * differences that are intended. */
#include "archives.h"

#include <physfs.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t live_blocks;

static void *count_malloc(PHYSFS_uint64 size)
{
    live_blocks++;
    return malloc((size_t)size);
}

static void *count_realloc(void *block, PHYSFS_uint64 size)
{
    return realloc(block, (size_t)size);
}

static void count_free(void *block)
{
    live_blocks--;
    free(block);
}

static int start(void **state)
{
    scratch_setup(state);
    assert_true(PHYSFS_setAllocator(&(PHYSFS_Allocator){NULL, NULL, count_malloc, count_realloc, count_free}));
    assert_true(PHYSFS_init(NULL));
    return 0;
}

static int finish(void **state)
{
    assert_true(PHYSFS_deinit());
    assert_int_equal(live_blocks, 0);
    return scratch_teardown(state);
}

static void assert_holds(const char *name, const char *text)
{
    char read[64] = "";
    PHYSFS_File *file = PHYSFS_openRead(name);
    assert_non_null(file);
    assert_int_equal(PHYSFS_readBytes(file, read, sizeof read - 1), strlen(text));
    assert_string_equal(read, text);
    assert_true(PHYSFS_close(file));
}

typedef struct memory_io {
    PHYSFS_Io io;
    byte_buffer zip;
    size_t at;
    int destroyed;
} memory_io;

/* One byte at a time, as a reader is allowed to. */
static PHYSFS_sint64 read_io(PHYSFS_Io *io, void *buffer, PHYSFS_uint64 size)
{
    (void)size;
    memory_io *source = io->opaque;
    *(uint8_t *)buffer = source->zip.bytes[source->at++];
    return 1;
}

static int seek_io(PHYSFS_Io *io, PHYSFS_uint64 offset)
{
    ((memory_io *)io->opaque)->at = (size_t)offset;
    return 1;
}

static PHYSFS_sint64 length_of_io(PHYSFS_Io *io)
{
    return (PHYSFS_sint64)((memory_io *)io->opaque)->zip.size;
}

static void destroy_io(PHYSFS_Io *io)
{
    ((memory_io *)io->opaque)->destroyed++;
}

static void archives_mount_from_memory_a_handle_and_an_io(void **state)
{
    (void)state;
    byte_buffer inner = zip_of_files(&(rm_memory_file){"a.txt", "inner", 5}, 1, ZIP_DEFLATE);
    byte_buffer outer = zip_of_files(&(rm_memory_file){"inner.zip", inner.bytes, inner.size}, 1, ZIP_STORED);
    assert_true(PHYSFS_mountMemory(outer.bytes, outer.size, free, "outer", NULL, 0));
    assert_true(PHYSFS_mountHandle(PHYSFS_openRead("inner.zip"), "inner", "handle", 1));
    assert_holds("handle/a.txt", "inner");
    assert_false(PHYSFS_unmount("outer"));
    assert_int_equal(PHYSFS_getLastErrorCode(), PHYSFS_ERR_FILES_STILL_OPEN);

    memory_io source = {{.read = read_io, .seek = seek_io, .length = length_of_io, .destroy = destroy_io}, inner};
    source.io.opaque = &source;
    source.zip.size -= 30;
    assert_false(PHYSFS_mountIo(&source.io, "io", "io", 1));
    source.zip.size += 30;
    assert_true(PHYSFS_mountIo(&source.io, "io", "io", 1));
    assert_holds("io/a.txt", "inner");
    assert_int_equal(source.destroyed, 0);
    assert_true(PHYSFS_unmount("io"));
    assert_int_equal(source.destroyed, 1);
    assert_non_null(PHYSFS_openRead("handle/a.txt")); /* for PHYSFS_deinit to close */
    free(inner.bytes);
}

static void the_sane_configuration_finds_the_users_archives(void **state)
{
    byte_buffer zip = zip_of_files(&(rm_memory_file){"a.txt", "modded", 6}, 1, ZIP_STORED);
    scratch_write(*state, "Game/mod.PK3", zip.bytes, zip.size);
    scratch_write_text(*state, "Game/a.txt", "plain");
    free(zip.bytes);
    assert_int_equal(setenv("XDG_DATA_HOME", scratch_root(*state), 1), 0);
    assert_true(PHYSFS_setSaneConfig("Studio", "Game", "pk3", 0, 1));
    assert_string_equal(PHYSFS_getWriteDir(), scratch_path(*state, "Game/"));
    assert_holds("a.txt", "modded");
    assert_true(PHYSFS_exists("test_physfs")); /* this program, in the base folder */
    assert_non_null(PHYSFS_getPrefDir("Studio", "New"));
    assert_true(scratch_exists(*state, "New"));
    assert_false(PHYSFS_registerArchiver(&(PHYSFS_Archiver){0}));
    assert_int_equal(PHYSFS_getLastErrorCode(), PHYSFS_ERR_UNSUPPORTED);
}

static void links_lead_out_only_while_they_are_permitted(void **state)
{
    scratch_write_text(*state, "font.ttf", "shared");
    assert_true(PHYSFS_mount(scratch_make_folder(*state, "data"), NULL, 0));
    assert_int_equal(symlink("../font.ttf", scratch_path(*state, "data/font.ttf")), 0);
    assert_null(PHYSFS_openRead("font.ttf"));
    PHYSFS_permitSymbolicLinks(1);
    assert_holds("font.ttf", "shared");
    PHYSFS_permitSymbolicLinks(0);
    assert_null(PHYSFS_openRead("font.ttf"));
}

static void a_crash_keeps_the_old_save_and_an_exit_writes_the_new(void **state)
{
    scratch_write_text(*state, "save", "old");
    for (int crashes = 1; crashes >= 0; crashes--) {
        assert_int_equal(fflush(NULL), 0);
        pid_t child = fork();
        if (child == 0) {
            bool wrote =
                PHYSFS_setWriteDir(scratch_root(*state)) && PHYSFS_writeBytes(PHYSFS_openWrite("save"), "new", 3) == 3;
            (crashes ? _exit : exit)(!wrote);
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
        assert_file_is(*state, "save", crashes ? "old" : "new");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(archives_mount_from_memory_a_handle_and_an_io, start, finish),
        cmocka_unit_test_setup_teardown(the_sane_configuration_finds_the_users_archives, start, finish),
        cmocka_unit_test_setup_teardown(links_lead_out_only_while_they_are_permitted, start, finish),
        cmocka_unit_test_setup_teardown(a_crash_keeps_the_old_save_and_an_exit_writes_the_new, start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
