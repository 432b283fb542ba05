/* Faults while reading zips and packs. */
#include "archives.h"
#include "stage.h"

#include <unistd.h>

#define PROSE_SIZE 70000 /* more than a stream holds at once */

static char prose[PROSE_SIZE + 1];

static void write_archives(stage *s)
{
    for (size_t i = 0; i < PROSE_SIZE; i++)
        prose[i] = (char)('a' + i % 23 + i / 20000);
    zip_builder zip = {0};
    zip_add(&zip, (zip_item){"stored.txt", "stored"});
    zip_add(&zip, (zip_item){"deep/deflated.txt", prose, .method = ZIP_DEFLATE});
    zip_add(&zip, (zip_item){"deep/zstd.txt", prose, .method = ZIP_ZSTD});
    byte_buffer bytes = zip_finish(&zip);
    scratch_write(s->disk, "a.zip", bytes.bytes, bytes.size);
    free(bytes.bytes);

    rm_memory_file files[] = {TEXT_FILE("stored.txt", "stored"), {"prose.txt", prose, PROSE_SIZE}};
    assert_ok(write_archive(&(archive_kind){.is_pack = true, .codec = RM_CODEC_LZ4}, "lz4.rmpak", files, 2));
    assert_ok(write_archive(&(archive_kind){.is_pack = true, .codec = RM_CODEC_ZSTD}, "zstd.rmpak", files, 2));
}

static void assert_is_prose(stage *s, const char *name)
{
    assert_string_equal(text_of(s, must_load(s, "text", name)), prose);
    assert_streams(s, name, prose, PROSE_SIZE);
}

static void a_zip_is_read(stage *s)
{
    open_manager(s, NULL);
    let_faults_in(s);
    MAKE(s, rm_mount_zip(s->rm, "a.zip", &(rm_mount_desc){.watch = true}).bits);
    name_list names;
    STEP(s, list_names(s, "deep/*", &names));
    assert_string_equal(names.chars, "deep/deflated.txt deep/zstd.txt ");
    assert_string_equal(text_of(s, must_load(s, "text", "stored.txt")), "stored");
    assert_is_prose(s, "deep/deflated.txt");
    assert_is_prose(s, "deep/zstd.txt");
}

static void packs_are_read(stage *s)
{
    open_manager(s, NULL);
    let_faults_in(s);
    MAKE(s, rm_mount_path(s->rm, "lz4.rmpak", &(rm_mount_desc){.at = "mapped", .map = true}).bits);
    MAKE(s, rm_mount_pack(s->rm, "zstd.rmpak", NULL).bits);
    assert_memory_equal(text_of(s, must_load(s, "blob", "mapped/stored.txt")), "stored", 6);
    assert_is_prose(s, "mapped/prose.txt");
    assert_is_prose(s, "prose.txt");
}

static void write_archives_and_a_folder(stage *s)
{
    write_archives(s);
    scratch_write_text(s->disk, "loose/a.txt", "alpha");
    scratch_write_text(s->disk, "loose/b.txt", "beta");
}

/* Against the archives' order, so that they are hinted. A fault in a hint must cost nothing else. */
static void queued_files_are_read_ahead(stage *s)
{
    static const char *const names[] = {"b.txt",      "deep/deflated.txt", "pack/stored.txt",
                                        "stored.txt", "pack/prose.txt",    "a.txt"};
    const char *const texts[] = {"beta", prose, "stored", "stored", prose, "alpha"};
    open_manager(s, "loose");
    MAKE(s, rm_mount_zip(s->rm, "a.zip", NULL).bits);
    MAKE(s, rm_mount_pack(s->rm, "lz4.rmpak", &(rm_mount_desc){.at = "pack", .map = true}).bits);
    rm_type text = rm_register_text(s->rm);
    rm_handle queued[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        queued[i] = rm_acquire_async(s->rm, text, names[i]);
    let_faults_in(s);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        STEP(s, settle(s, s->failures ? (queued[i] = rm_acquire_async(s->rm, text, names[i])) : queued[i]));
        assert_string_equal(text_of(s, stage_hold(s, queued[i])), texts[i]);
    }
}

static void write_two_zips(stage *s)
{
    (void)s;
    assert_ok(write_archive(archive_kinds, "old.zip", &(rm_memory_file)TEXT_FILE("a.txt", "old"), 1));
    assert_ok(write_archive(archive_kinds, "new.zip", &(rm_memory_file)TEXT_FILE("a.txt", "newer"), 1));
}

static void put_in_place(const char *path)
{
    assert_true(link(path, "next.zip") == 0 && rename("next.zip", "a.zip") == 0);
}

static void a_watched_archive_is_replaced(stage *s)
{
    put_in_place("old.zip");
    open_manager(s, NULL);
    MAKE(s, rm_mount_zip(s->rm, "a.zip", &(rm_mount_desc){.watch = true}).bits);
    rm_handle text = must_load(s, "text", "a.txt");
    put_in_place("new.zip");
    let_faults_in(s);
    await_text(s, text, "newer");
}

typedef struct inspection {
    size_t sound_entries;
    rm_result result;
    char message[512];
} inspection;

static bool note_entry(const rm_archive_entry *entry, void *user)
{
    inspection *seen = user;
    seen->sound_entries += entry->result == RM_OK;
    seen->result = entry->result;
    (void)snprintf(seen->message, sizeof seen->message, "\"%s\": %s", entry->name, entry->message);
    return entry->result == RM_OK;
}

static rm_result verify_archive(stage *s, const char *path, inspection *seen)
{
    *seen = (inspection){0};
    rm_result result = rm_verify_archive(s->rm, path, note_entry, seen);
    return result == RM_OK && seen->result != RM_OK ? rm_fail(seen->result, "%s", seen->message) : result;
}

static void archives_are_verified(stage *s)
{
    open_manager(s, NULL);
    let_faults_in(s);
    inspection seen = {0};
    STEP(s, verify_archive(s, "a.zip", &seen));
    assert_int_equal(seen.sound_entries, 3);
    STEP(s, verify_archive(s, "lz4.rmpak", &seen));
    assert_int_equal(seen.sound_entries, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHAPTER(write_archives, a_zip_is_read),
        CHAPTER(write_archives, packs_are_read),
        CHAPTER(write_archives_and_a_folder, queued_files_are_read_ahead),
        CHAPTER(write_two_zips, a_watched_archive_is_replaced),
        CHAPTER(write_archives, archives_are_verified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
