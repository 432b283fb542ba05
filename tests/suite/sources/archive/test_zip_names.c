/* The encodings of a zip's names. */
#include "archives.h"

#define SWORD_CP932 "\x83\x5C\x81\x5B\x83\x68.png" /* its second byte is a backslash in ASCII */
#define SWORD "ソード.png"

static rm_mount mount_items(fixture *f, const zip_item *items, size_t count, const char *encoding)
{
    zip_builder zip = {0};
    for (size_t i = 0; i < count; i++)
        zip_add(&zip, items[i]);
    byte_buffer made = zip_finish(&zip);
    const char *path = scratch_write(f->folder, "test.zip", made.bytes, made.size);
    free(made.bytes);
    rm_unmount(f->rm, f->mount);
    return f->mount = rm_mount_zip(f->rm, path, &(rm_mount_desc){.encoding = encoding});
}

static void names_are_utf8_or_from_the_unicode_field_or_cp437(void **state)
{
    fixture *f = *state;
    const zip_item items[] = {
        {"flagged-\xC3\xA9", "1", .flags = 0x800},
        {"unflagged-\xC3\xA9", "2"},
        {"dos-\x82\xDB", "3"},
        {"field-_", "4", .unicode_name = "field-\xE2\x82\xAC"},
        {"renamed", "5", .unicode_name = "forgotten", .stale_unicode_name = true},
    };
    must_mount(mount_items(f, items, COUNT_OF(items), NULL));
    assert_streams_as(f->rm, "flagged-\xC3\xA9", "1");
    assert_streams_as(f->rm, "unflagged-\xC3\xA9", "2");
    assert_streams_as(f->rm, "dos-\xC3\xA9\xE2\x96\x88", "3");
    assert_streams_as(f->rm, "field-\xE2\x82\xAC", "4");
    assert_streams_as(f->rm, "renamed", "5");
}

static void the_mounts_encoding_reads_the_names_that_are_not_utf8(void **state)
{
    fixture *f = *state;
    const zip_item items[] = {
        {SWORD_CP932, "1"}, {"\x95\x5C/"}, {"\x95\x5C\\a.txt", "2"}, {"café", "3"}, {"\x82", "4", .unicode_name = "€"},
        {"cut-\x83", "5"},
    };
    must_mount(mount_items(f, items, COUNT_OF(items), "Shift_JIS"));
    assert_streams_as(f->rm, SWORD, "1");
    assert_streams_as(f->rm, "表/a.txt", "2");
    assert_streams_as(f->rm, "café", "3");
    assert_streams_as(f->rm, "€", "4");
    assert_int_equal(count_listed(f->rm, NULL), 4);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "cut-"), 1);
}

static void an_unknown_encoding_fails_the_mount(void **state)
{
    assert_not_mounted(mount_items(*state, &(zip_item){"a", "1"}, 1, "klingon"), RM_ERR_UNSUPPORTED, "klingon");
}

static const char *miss(fixture *f, const char *name)
{
    assert_null(rm_stream_open(f->rm, name));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    return rm_last_message();
}

static void a_miss_says_so_if_the_encoding_may_explain_it(void **state)
{
    fixture *f = *state;
    must_mount(mount_items(f, &(zip_item){SWORD_CP932, "1"}, 1, NULL));
    assert_contains(miss(f, SWORD), "not UTF-8");
    assert_contains(miss(f, SWORD), "rm_mount_desc.encoding");
    assert_null(strstr(miss(f, "sword.png"), "UTF-8"));
    rm_handle handle = rm_acquire(f->rm, rm_register_blob(f->rm), SWORD);
    assert_contains(rm_message(f->rm, handle), "rm_mount_desc.encoding");
    assert_ok(rm_release(f->rm, handle));

    must_mount(mount_items(f, &(zip_item){SWORD_CP932, "1"}, 1, "CP1251"));
    assert_contains(miss(f, SWORD), "rm_mount_desc.encoding");
    must_mount(mount_items(f, &(zip_item){"café", "1"}, 1, NULL));
    assert_null(strstr(miss(f, SWORD), "UTF-8"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(names_are_utf8_or_from_the_unicode_field_or_cp437),
        WITH_MANAGER(the_mounts_encoding_reads_the_names_that_are_not_utf8),
        WITH_MANAGER(an_unknown_encoding_fails_the_mount),
        WITH_MANAGER(a_miss_says_so_if_the_encoding_may_explain_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
