/* An archive's entries and folders, listed with and without mounting it. */
#include "archives.h"

#include "base/bytes.h"

typedef struct listing {
    char text[512];
    size_t stop_after;
} listing;

static bool describe(const rm_archive_entry *entry, void *user)
{
    listing *list = user;
    size_t length = strlen(list->text);
    assert_true((entry->result == RM_OK) == !*entry->message);
    snprintf(list->text + length, sizeof list->text - length, "%s %s %d %s;", entry->name, entry->codec,
             (int)entry->size, rm_result_name(entry->result));
    return --list->stop_after > 0;
}

static const char *write_mixed_zip(fixture *f)
{
    zip_builder zip = {0};
    zip_add(&zip, (zip_item){"z.txt", "last by name", .method = ZIP_DEFLATE64});
    zip_add(&zip, (zip_item){"folder/"});
    zip.out.bytes[zip_add(&zip, (zip_item){"damaged", "text"})] ^= 1;
    zip_add(&zip, (zip_item){"\xE4", "?", .method = 98});
    byte_buffer made = zip_finish(&zip);
    const char *path = scratch_write(f->folder, "mixed.zip", made.bytes, made.size);
    free(made.bytes);
    return path;
}

static void listing_reads_no_content_and_verifying_reads_all(void **state)
{
    fixture *f = *state;
    const char *path = write_mixed_zip(f);
    listing listed = {.stop_after = 9}, verified = listed, russian = listed, first = {.stop_after = 1};
    assert_ok(rm_list_archive(f->rm, path, describe, &listed));
    assert_string_equal(listed.text, "z.txt deflate64 12 RM_OK;damaged store 4 RM_OK;Σ other 1 RM_ERR_UNSUPPORTED;");
    assert_ok(rm_verify_archive(f->rm, path, describe, &verified));
    assert_contains(verified.text, "12 RM_OK;damaged store 4 RM_ERR_CORRUPT;");
    assert_ok(rm_list_archive_ex(f->rm, path, &(rm_archive_list_desc){.encoding = "CP1251"}, describe, &russian));
    assert_contains(russian.text, "4 RM_OK;д other");
    assert_ok(rm_list_archive(f->rm, path, describe, &first));
    assert_string_equal(first.text, "z.txt deflate64 12 RM_OK;");
    assert_int_equal(rm_mounts_of(f->rm, "z.txt", NULL, 0), 0);
}

static void the_content_tells_the_format(void **state)
{
    fixture *f = *state;
    const char *path = scratch_path(f->folder, "archive.dat");
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        assert_ok(write_archive(kind, path, &(rm_memory_file){"a.txt", "hello", 5}, 1));
        listing listed = {.stop_after = 9};
        assert_ok(rm_list_archive(f->rm, path, describe, &listed));
        assert_contains(listed.text, "a.txt ");
        assert_contains(listed.text, " 5 RM_OK;");
    }
    assert_result(rm_list_archive(f->rm, scratch_write_text(f->folder, "a", "words"), describe, NULL), RM_ERR_CORRUPT);
    assert_result(rm_list_archive(f->rm, scratch_path(f->folder, "none"), describe, NULL), RM_ERR_NOT_FOUND);
    assert_result(rm_list_archive(f->rm, path, NULL, NULL), RM_ERR_ARGUMENT);
}

static bool name_child(const char *child, const rm_file_stat *stat, void *user)
{
    listing *list = user;
    size_t length = strlen(list->text);
    snprintf(list->text + length, sizeof list->text - length, "%s%s%d;", child, stat->is_folder ? "/" : " ",
             (int)stat->size);
    return true;
}

static void assert_folder_shows(fixture *f, const char *folder, const char *expected)
{
    listing list = {""};
    assert_ok(rm_list_folder(f->rm, folder, name_child, &list));
    assert_string_equal(list.text, expected);
}

static void every_kind_has_the_folders_that_its_names_imply(void **state)
{
    fixture *f = *state;
    const rm_memory_file files[] = {TEXT_FILE("art/ui/b.png", "22"), TEXT_FILE("top", "1"), TEXT_FILE("art/a", "333"),
                                    TEXT_FILE("art/UI/c/d/e", ""), TEXT_FILE("art.txt", "")};
    const char *path = scratch_path(f->folder, "archive");
    assert_ok(rm_unmount(f->rm, f->mount));
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        assert_ok(write_archive(kind, path, files, COUNT_OF(files)));
        rm_mount mount = must_mount(rm_mount_path(f->rm, path, NULL));
        assert_folder_shows(f, "", "art/0;art.txt 0;top 1;");
        assert_folder_shows(f, "ART/ui", "b.png 2;c/0;");
        rm_file_stat stat;
        assert_ok(rm_stat(f->rm, "art/ui/c/d", &stat));
        assert_true(stat.is_folder && stat.mount.bits == mount.bits);
        assert_ok(rm_stat(f->rm, "art/a", &stat));
        assert_true(!stat.is_folder && stat.size == 3 && stat.modified == (kind->is_pack ? 0 : 315532800));
        assert_result(rm_stat(f->rm, "art/u", &stat), RM_ERR_NOT_FOUND);
        assert_result(rm_list_folder(f->rm, "top", name_child, NULL), RM_ERR_NOT_FOUND);
        assert_ok(rm_unmount(f->rm, mount));
    }
}

static void a_zip_has_its_empty_folders_and_they_count_against_the_limit(void **state)
{
    fixture *f = *state;
    zip_builder zip = {0};
    const char *const names[] = {"saves/empty/", "other\\", "../up/", "/", "a/b/c/d/e/f/g/file"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        zip_add(&zip, (zip_item){names[i]});
    byte_buffer made = zip_finish(&zip);
    const char *path = scratch_write(f->folder, "a.zip", made.bytes, made.size);
    free(made.bytes);
    must_mount(rm_mount_zip(f->rm, path, &(rm_mount_desc){.at = "in"}));
    assert_folder_shows(f, "in", "a/0;other/0;saves/0;");
    assert_folder_shows(f, "in/saves/empty", "");
    fixture_restart(f, &(rm_config){.limits.archive_entries = 9}, NULL);
    assert_not_mounted(rm_mount_zip(f->rm, path, NULL), RM_ERR_LIMIT, "archive_entries");
}

static bool note_time(const rm_archive_entry *entry, void *modified)
{
    *(int64_t *)modified = entry->modified;
    return true;
}

static void a_zips_time_is_read_as_utc(void **state)
{
    fixture *f = *state;
    const struct {
        unsigned year, month, day;
        int64_t midnight;
    } dates[] = {
        {1980, 1, 1, 315532800}, {2024, 2, 29, 1709164800}, {2024, 3, 1, 1709251200}, {2099, 12, 31, 4102358400}};
    for (size_t i = 0; i < COUNT_OF(dates); i++) {
        zip_builder zip = {0};
        zip_add(&zip, (zip_item){"a", "1"});
        rmi_put_le16(zip.directory.bytes + 12, 23 << 11 | 59 << 5 | 58 / 2);
        rmi_put_le16(zip.directory.bytes + 14,
                     (uint16_t)((dates[i].year - 1980) << 9 | dates[i].month << 5 | dates[i].day));
        byte_buffer made = zip_finish(&zip);
        int64_t modified = 0;
        assert_ok(
            rm_list_archive(f->rm, scratch_write(f->folder, "a.zip", made.bytes, made.size), note_time, &modified));
        assert_int_equal(modified, dates[i].midnight + 86398);
        free(made.bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(listing_reads_no_content_and_verifying_reads_all),
        WITH_MANAGER(the_content_tells_the_format),
        WITH_MANAGER(every_kind_has_the_folders_that_its_names_imply),
        WITH_MANAGER(a_zip_has_its_empty_folders_and_they_count_against_the_limit),
        WITH_MANAGER(a_zips_time_is_read_as_utc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
