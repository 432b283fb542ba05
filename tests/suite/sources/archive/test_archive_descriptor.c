/* Mounting through a file descriptor, as on Android: an APK's assets, and a pack that is stored among them. */
#include "archives.h"

#include <fcntl.h>
#include <unistd.h>

#ifndef O_BINARY
#define O_BINARY 0
#endif

#define SIZE ((size_t)100000)
#define LOCAL_HEADER_SIZE 30

typedef struct apk {
    const char *path;
    uint64_t pack_offset, pack_size; /* as AAsset_openFileDescriptor64 would give them */
    uint8_t *prose, *noise;
} apk;

/* Returns where the data starts. */
static size_t add_aligned(zip_builder *zip, const char *name, const void *data, size_t size, size_t alignment)
{
    size_t unpadded = zip->out.size + LOCAL_HEADER_SIZE + strlen(name);
    size_t padding = (alignment - unpadded % alignment) % alignment;
    size_t start = zip_add(zip, (zip_item){name, data, size, ZIP_STORED, .padding = padding});
    assert_int_equal(start % alignment, 0);
    return start;
}

static void append_number(byte_buffer *out, uint64_t number)
{
    for (int byte = 0; byte < 8; byte++)
        buffer_append(out, &(uint8_t){(uint8_t)(number >> 8 * byte)}, 1);
}

/* It lies between the last entry and the central directory, and no record of the zip mentions it. */
static void add_signing_block(byte_buffer *out, const uint8_t *signature)
{
    enum { BLOCK_SIZE = 4096, SIGNATURE_SIZE = BLOCK_SIZE - 44 };
    while (out->size % BLOCK_SIZE != 0)
        buffer_append(out, "", 1);
    append_number(out, BLOCK_SIZE - 8);
    append_number(out, 4 + SIGNATURE_SIZE);
    buffer_append(out, "\x1a\x87\x09\x71", 4); /* the id of a version 2 signature */
    buffer_append(out, signature, SIGNATURE_SIZE);
    append_number(out, BLOCK_SIZE - 8);
    buffer_append(out, "APK Sig Block 42", 16);
}

/* Like a real one, it has no entries for folders, and names in res/ that differ only in letter case. */
static apk make_apk(fixture *f)
{
    apk made = {.prose = make_prose(SIZE, 1), .noise = make_noise(SIZE, 2)};
    const char *pack_path = scratch_path(f->folder, "data.rmpak");
    rm_memory_file packed[] = {{"levels/1.txt", made.prose, SIZE}, {"music.ogg", made.noise, SIZE}};
    assert_ok(write_archive(&(archive_kind){"pack", true, .codec = RM_CODEC_LZ4}, pack_path, packed, COUNT_OF(packed)));
    size_t pack_size;
    char *pack = slurp_file(pack_path, &pack_size);

    zip_builder zip = {0};
    zip_add(&zip, (zip_item){"AndroidManifest.xml", "manifest", .method = ZIP_DEFLATE});
    zip_add(&zip, (zip_item){"classes.dex", made.noise, SIZE, ZIP_DEFLATE});
    add_aligned(&zip, "lib/arm64-v8a/libgame.so", made.noise, 5000, 16384);
    zip_add(&zip, (zip_item){"assets/story/intro.txt", made.prose, SIZE, ZIP_DEFLATE});
    add_aligned(&zip, "assets/ui/logo.png", made.noise, 1001, 4);
    made.pack_offset = add_aligned(&zip, "assets/data.rmpak", pack, pack_size, 4);
    made.pack_size = pack_size;
    add_aligned(&zip, "res/aB.png", "one", 3, 4);
    add_aligned(&zip, "res/Ab.png", "another", 7, 4);
    add_aligned(&zip, "resources.arsc", made.prose, 333, 4);
    add_signing_block(&zip.out, made.noise);
    byte_buffer bytes = zip_finish(&zip);
    made.path = scratch_write(f->folder, "base.apk", bytes.bytes, bytes.size);
    free(bytes.bytes);
    free(pack);
    assert_ok(rm_unmount(f->rm, f->mount));
    return made;
}

static void free_apk(apk *made)
{
    free(made->prose);
    free(made->noise);
}

static int open_to_read(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_BINARY);
    assert_true(descriptor >= 0);
    return descriptor;
}

static void assert_has_the_packs_files(rm_manager *rm, const apk *made)
{
    assert_reads_as(rm, "levels/1.txt", made->prose, SIZE);
    assert_reads_as(rm, "music.ogg", made->noise, SIZE);
}

static void an_apk_shows_its_assets_and_nothing_else(void **state)
{
    fixture *f = *state;
    apk made = make_apk(f);
    for (int map = 0; map < 2; map++) {
        int descriptor = open_to_read(made.path);
        rm_mount_desc desc = {.root = "assets", .map = map};
        rm_mount assets = must_mount(rm_mount_descriptor(f->rm, descriptor, 0, 0, &desc));
        assert_int_equal(close(descriptor), 0);

        assert_lists(f->rm, NULL, "data.rmpak story/intro.txt ui/logo.png");
        assert_children(f->rm, "", "data.rmpak story/ ui/");
        assert_reads_as(f->rm, "Story/Intro.txt", made.prose, SIZE);
        assert_reads_as(f->rm, "ui/logo.png", made.noise, 1001);
        assert_open_fails(f->rm, "classes.dex", RM_ERR_NOT_FOUND);
        assert_open_fails(f->rm, "../classes.dex", RM_ERR_NAME);

        rm_mount nested = must_mount(rm_mount_nested(f->rm, "data.rmpak", NULL));
        assert_has_the_packs_files(f->rm, &made);
        assert_ok(rm_unmount(f->rm, nested));
        assert_ok(rm_unmount(f->rm, assets));
    }
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, ""), 0);
    free_apk(&made);
}

static void a_stored_pack_mounts_by_its_range_and_the_descriptor_stays_as_it_was(void **state)
{
    fixture *f = *state;
    apk made = make_apk(f);
    int descriptor = open_to_read(made.path);
    assert_int_equal(lseek(descriptor, 2, SEEK_SET), 2);
    for (int map = 0; map < 2; map++) {
        rm_mount_desc desc = {.map = map};
        rm_mount pack = must_mount(rm_mount_descriptor(f->rm, descriptor, made.pack_offset, made.pack_size, &desc));
        assert_lists(f->rm, NULL, "levels/1.txt music.ogg");
        assert_has_the_packs_files(f->rm, &made);

        rm_handle music = rm_acquire_async(f->rm, rm_register_blob(f->rm), "music.ogg");
        assert_ok(rm_wait(f->rm, music, RM_FOREVER));
        const rm_bytes *bytes = rm_get(f->rm, music);
        assert_memory_equal(bytes->data, made.noise, SIZE);
        assert_int_equal((uintptr_t)bytes->data % 16, 0); /* though the APK aligns only to 4 */
        assert_ok(rm_release(f->rm, music));
        rm_collect(f->rm);
        assert_ok(rm_unmount(f->rm, pack));
    }
    char next[2];
    assert_int_equal(read(descriptor, next, 2), 2);
    assert_memory_equal(next, "\3\4", 2); /* the rest of the first header's signature */
    assert_int_equal(close(descriptor), 0);
    free_apk(&made);
}

/* A new descriptor gets the lowest number that is free. */
static void the_duplicate_is_closed_with_the_mount_or_on_failure(void **state)
{
    fixture *f = *state;
    apk made = make_apk(f);
    int descriptor = open_to_read(made.path), lowest_free = dup(descriptor);
    close(lowest_free);
    assert_ok(rm_unmount(f->rm, must_mount(rm_mount_descriptor(f->rm, descriptor, 0, 0, NULL))));
    assert_not_mounted(rm_mount_descriptor(f->rm, descriptor, 0, 0, &(rm_mount_desc){.root = "asset"}),
                       RM_ERR_NOT_FOUND, "asset");
    assert_not_mounted(rm_mount_descriptor(f->rm, descriptor, made.pack_offset, made.pack_size - 1, NULL),
                       RM_ERR_CORRUPT, "descriptor");
    assert_int_equal(dup(descriptor), lowest_free);
    close(lowest_free);
    close(descriptor);
    free_apk(&made);
}

static void a_bad_descriptor_or_range_is_refused_with_the_cause(void **state)
{
    fixture *f = *state;
    apk made = make_apk(f);
    int descriptor = open_to_read(made.path);
    assert_not_mounted(rm_mount_descriptor(NULL, descriptor, 0, 0, NULL), RM_ERR_ARGUMENT, "manager");
    assert_not_mounted(rm_mount_descriptor(f->rm, -1, 0, 0, NULL), RM_ERR_ARGUMENT, "uncompressed");
    assert_not_mounted(rm_mount_descriptor(f->rm, descriptor, UINT64_MAX, 0, NULL), RM_ERR_ARGUMENT, "don't fit");
    assert_not_mounted(rm_mount_descriptor(f->rm, descriptor, 1, UINT64_MAX, NULL), RM_ERR_ARGUMENT, "don't fit");
    assert_not_mounted(rm_mount_descriptor(f->rm, descriptor, 0, 0, &(rm_mount_desc){.watch = true}),
                       RM_ERR_UNSUPPORTED, "watched");
    close(descriptor);
#ifndef _WIN32 /* whose C runtime ends the program for a closed descriptor */
    assert_not_mounted(rm_mount_descriptor(f->rm, descriptor, 0, 0, NULL), RM_ERR_IO, "descriptor");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_not_mounted(rm_mount_descriptor(f->rm, ends[0], 0, 0, NULL), RM_ERR_IO, "not a regular file");
    close(ends[0]);
    close(ends[1]);
    descriptor = open(made.path, O_WRONLY);
    assert_not_mounted(rm_mount_descriptor(f->rm, descriptor, 0, 0, NULL), RM_ERR_IO, "cannot read");
    close(descriptor);
#endif
    free_apk(&made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(an_apk_shows_its_assets_and_nothing_else),
        WITH_EACH_MANAGER(a_stored_pack_mounts_by_its_range_and_the_descriptor_stays_as_it_was),
        WITH_MANAGER(the_duplicate_is_closed_with_the_mount_or_on_failure),
        WITH_MANAGER(a_bad_descriptor_or_range_is_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
