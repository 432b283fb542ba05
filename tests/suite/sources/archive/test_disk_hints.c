/* What the built-in mounts ask the system to read ahead. */
#include "archives.h"

#include "base/os/read_ahead.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define FILES 40
#define FILE_SIZE 50000 /* more than the gap that is read in vain */
#define SLACK 1200      /* for a zip's headers */

/* ---- The hints. No test here has workers. ---- */

typedef struct hint {
    uint8_t *bytes; /* those that it covers */
    size_t size;
    bool is_mapped;
} hint;

static hint hints[FILES];
static size_t hint_count;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker chose these names. */
void __real_rmi_file_read_ahead(rmi_file file, uint64_t offset, uint64_t size);
void __wrap_rmi_file_read_ahead(rmi_file file, uint64_t offset, uint64_t size);
void __real_rmi_mapping_read_ahead(const void *start, size_t size);
void __wrap_rmi_mapping_read_ahead(const void *start, size_t size);

void __wrap_rmi_file_read_ahead(rmi_file file, uint64_t offset, uint64_t size)
{
    __real_rmi_file_read_ahead(file, offset, size);
    assert_true(hint_count < FILES);
    hint *added = &hints[hint_count++];
    *added = (hint){malloc((size_t)size), (size_t)size};
    assert_ok(rmi_file_read(file, offset, added->bytes, added->size));
}

void __wrap_rmi_mapping_read_ahead(const void *start, size_t size)
{
    __real_rmi_mapping_read_ahead(start, size);
    assert_true(hint_count < FILES);
    hints[hint_count++] = (hint){memcpy(malloc(size), start, size), size, true};
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static void forget_hints(void)
{
    while (hint_count > 0)
        free(hints[--hint_count].bytes);
}

/* ---- The files, which are noise, and so are stored as they are ---- */

static uint8_t *noise;
static char names[FILES][16];
static rm_memory_file files[FILES];

static int make_files(void **state)
{
    (void)state;
    noise = make_noise((size_t)FILES * FILE_SIZE, 1);
    for (size_t i = 0; i < FILES; i++) {
        (void)snprintf(names[i], sizeof names[i], "%02zu.bin", i);
        files[i] = (rm_memory_file){names[i], noise + i * FILE_SIZE, FILE_SIZE};
    }
    return 0;
}

static int free_files(void **state)
{
    (void)state;
    forget_hints();
    free(noise);
    return 0;
}

static const archive_kind stored_zip = {"zip"}, pack = {"pack", .is_pack = true};

static const char *write_files(fixture *f, const archive_kind *kind)
{
    const char *path = scratch_path(f->folder, kind->name);
    assert_ok(write_archive(kind, path, files, FILES));
    return path;
}

/* No more than four files make sure of one batch, however slow the machine. */
static void load_four(fixture *f, size_t a, size_t b, size_t c, size_t d)
{
    const size_t numbers[] = {a, b, c, d};
    rm_handle handles[4];
    forget_hints();
    for (size_t i = 0; i < 4; i++)
        handles[i] = fixture_hold(f, rm_acquire_async(f->rm, rm_register_blob(f->rm), names[numbers[i]]));
    for (size_t i = 0; i < 4; i++) {
        assert_ok(rm_wait(f->rm, handles[i], RM_FOREVER));
        assert_memory_equal(((const rm_bytes *)rm_get(f->rm, handles[i]))->data, files[numbers[i]].data, FILE_SIZE);
    }
}

static bool covers(const hint *given, const void *bytes, size_t size)
{
    for (size_t at = 0; at + size <= given->size; at++) {
        if (given->bytes[at] == *(const uint8_t *)bytes && memcmp(given->bytes + at, bytes, size) == 0)
            return true;
    }
    return false;
}

static void assert_hint_is_of(size_t place, size_t first, size_t count)
{
    assert_true(place < hint_count);
    assert_in_range(hints[place].size, count * FILE_SIZE, count * (FILE_SIZE + SLACK));
    for (size_t i = first; i < first + count; i++)
        assert_true(covers(&hints[place], files[i].data, FILE_SIZE));
}

static void assert_sorts_and_merges(fixture *f, bool is_mapped)
{
    load_four(f, 30, 11, 3, 10);
    assert_int_equal(hint_count, 3);
    assert_hint_is_of(0, 3, 1);
    assert_hint_is_of(1, 10, 2);
    assert_hint_is_of(2, 30, 1);
    assert_int_equal(hints[0].is_mapped, is_mapped);
}

/* ---- Tests ---- */

static void archives_hint_in_their_own_order_and_merge_neighbours(void **state)
{
    fixture *f = *state;
    for (int i = 0; i < 6; i++) {
        fixture_restart(f, NULL, NULL);
        rm_mount_desc desc = {.map = i / 2 == 1, .watch = i / 2 == 2};
        must_mount(rm_mount_path(f->rm, write_files(f, i % 2 ? &pack : &stored_zip), &desc));
        assert_sorts_and_merges(f, desc.map);
    }
}

static void an_archive_in_a_part_of_a_file_hints_at_the_right_place(void **state)
{
    fixture *f = *state;
    const size_t lead = 70001;
    size_t size;
    char *bytes = slurp_file(write_files(f, &pack), &size), *padded = calloc(1, lead + size);
    memcpy(padded + lead, bytes, size);
    const char *path = scratch_write(f->folder, "padded", padded, lead + size);
    free(padded);
    free(bytes);
    for (int map = 0; map < 2; map++) {
        fixture_restart(f, NULL, NULL);
        must_mount(rm_mount_pack_range(f->rm, path, lead, 0, &(rm_mount_desc){.map = map}));
        assert_sorts_and_merges(f, map);
    }
}

static void a_nested_archive_hints_through_a_folder_or_a_stored_entry(void **state)
{
    fixture *f = *state;
    size_t size;
    char *bytes = slurp_file(write_files(f, &pack), &size);
    must_mount(rm_mount_nested(f->rm, pack.name, NULL));
    assert_sorts_and_merges(f, false);

    const char *outer = scratch_path(f->folder, "outer.zip");
    assert_ok(write_archive(&stored_zip, outer, &(rm_memory_file){"inner", bytes, size}, 1));
    free(bytes);
    fixture_restart(f, NULL, NULL);
    must_mount(rm_mount_zip(f->rm, outer, NULL));
    must_mount(rm_mount_nested(f->rm, "inner", NULL));
    assert_sorts_and_merges(f, false);
}

static void files_in_the_order_stored_are_left_to_the_system(void **state)
{
    fixture *f = *state;
    must_mount(rm_mount_pack(f->rm, write_files(f, &pack), NULL));
    load_four(f, 3, 4, 6, 7);
    assert_int_equal(hint_count, 0);
    load_four(f, 10, 20, 30, 39);
    assert_int_equal(hint_count, 4);
}

static void a_folder_hints_each_file_and_so_does_a_cooked_mount_of_it(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < 4; i++)
        scratch_write(f->folder, i == 2 ? "02.BIN" : names[i], files[i].data, FILE_SIZE);
    for (int cooked = 0; cooked < 2; cooked++) {
        fixture_restart(f, &(rm_config){.limits.open_files = 1}, NULL);
        if (cooked)
            must_mount(rm_mount_cooked(f->rm, scratch_root(f->folder), &(rm_cook_desc){0}, NULL));
        load_four(f, 3, 2, 1, 0);
        assert_int_equal(hint_count, 4);
        for (size_t i = 0; i < 4; i++)
            assert_hint_is_of(i, 3 - i, 1);
    }
}

static void a_file_behind_a_link_that_leaves_the_folder_is_not_hinted(void **state)
{
    fixture *f = *state;
    scratch_write(f->folder, "mod/inside.bin", files[0].data, FILE_SIZE);
    const char *outside = scratch_write(f->folder, "private.bin", files[1].data, FILE_SIZE);
    assert_int_equal(symlink(outside, scratch_path(f->folder, "mod/link.bin")), 0);
    assert_ok(rm_unmount(f->rm, f->mount));
    must_mount(rm_mount_dir(f->rm, scratch_path(f->folder, "mod"), NULL));
    forget_hints();
    rm_handle link = fixture_hold(f, rm_acquire_async(f->rm, rm_register_blob(f->rm), "link.bin"));
    fixture_hold(f, rm_acquire_async(f->rm, rm_register_blob(f->rm), "inside.bin"));
    assert_result(rm_wait(f->rm, link, RM_FOREVER), RM_ERR_IO);
    assert_int_equal(hint_count, 1);
    assert_hint_is_of(0, 0, 1);
}

static void a_stream_in_a_pack_hints_the_chunks_of_its_range(void **state)
{
    fixture *f = *state;
    const size_t chunk = (size_t)256 << 10, offset = 3 * chunk + 20000;
    const char *path = scratch_path(f->folder, "large");
    assert_ok(write_archive(&pack, path, &(rm_memory_file){"movie", noise, (size_t)FILES * FILE_SIZE}, 1));
    must_mount(rm_mount_pack(f->rm, path, NULL));
    rm_stream *stream = rm_stream_open(f->rm, "movie");
    WAIT_UNTIL((forget_hints(), !rm_stream_read_ahead(stream, offset, chunk))); /* which says that it is in memory */
    assert_int_equal(hint_count, 1);
    assert_int_equal(hints[0].size, 2 * chunk);
    assert_true(covers(hints, noise + offset, chunk));
    assert_ok(rm_stream_close(stream));
}

static size_t count_cached_pages(const void *mapping, size_t size)
{
    unsigned char pages[(size_t)FILES * FILE_SIZE / 4096 + 1] = {0};
    assert_int_equal(mincore((void *)mapping, size, pages), 0);
    size_t count = 0;
    for (size_t i = 0; i < sizeof pages; i++)
        count += pages[i] & 1;
    return count;
}

static void hint_all(rmi_file file, const char *mapping, size_t size, bool through_mapping)
{
    if (through_mapping)
        __real_rmi_mapping_read_ahead(mapping + 1, size - 1);
    else
        __real_rmi_file_read_ahead(file, 0, size);
}

static void a_hint_brings_all_of_a_cold_range_into_memory(void **state)
{
    fixture *f = *state;
    const size_t size = (size_t)FILES * FILE_SIZE, pages = (size - 1) / (size_t)sysconf(_SC_PAGESIZE) + 1;
    rmi_file file;
    const void *mapping;
    assert_ok(rmi_file_open(scratch_write(f->folder, "cold", noise, size), &file, NULL));
    assert_ok(rmi_file_map(file, 0, size, &mapping));
    bool was_read = true;
    for (int mapped = 0; mapped < 2 && was_read; mapped++) {
        assert_true(fsync((int)file.native) == 0 && posix_fadvise((int)file.native, 0, 0, POSIX_FADV_DONTNEED) == 0);
        uint64_t mark = rmi_disk_mark();
        hint_all(file, mapping, size, mapped);
        was_read = rmi_disk_was_read_since(mark);
        /* A system that is short of memory may drop a hint. */
        WAIT_UNTIL(!was_read || (hint_all(file, mapping, size, mapped), count_cached_pages(mapping, size) == pages));
    }
    rmi_file_unmap(mapping, size);
    rmi_file_close(file);
    if (!was_read)
        skip_because("TMPDIR is not on a disk whose reads the system counts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(archives_hint_in_their_own_order_and_merge_neighbours),
        WITH_MANAGER(an_archive_in_a_part_of_a_file_hints_at_the_right_place),
        WITH_MANAGER(a_nested_archive_hints_through_a_folder_or_a_stored_entry),
        WITH_MANAGER(files_in_the_order_stored_are_left_to_the_system),
        WITH_MANAGER(a_folder_hints_each_file_and_so_does_a_cooked_mount_of_it),
        WITH_MANAGER(a_file_behind_a_link_that_leaves_the_folder_is_not_hinted),
        WITH_MANAGER(a_stream_in_a_pack_hints_the_chunks_of_its_range),
        WITH_MANAGER(a_hint_brings_all_of_a_cold_range_into_memory),
    };
    return cmocka_run_group_tests(tests, make_files, free_files);
}
