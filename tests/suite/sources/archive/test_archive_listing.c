/* Listing and verifying an archive without mounting it. */
#include "archives.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(listing_reads_no_content_and_verifying_reads_all),
        WITH_MANAGER(the_content_tells_the_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
