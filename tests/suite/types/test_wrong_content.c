/* An HTML page or a Git LFS pointer under an asset's name is named as that, whatever reads it. */
#include "support.h"

#define POINTER                                                                                                        \
    "version https://git-lfs.github.com/spec/v1\n"                                                                     \
    "oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12345\n"
#define PAGE "<!DOCTYPE html>\n<html><body>Please log in<br></body></html>"

static const struct {
    const char *content, *named_as;
} wrong[] = {
    {POINTER, "Git LFS pointer"},
    {PAGE, "HTML"},
    {"\xEF\xBB\xBF\r\n <HTML lang=en><p>", "HTML"},
    {"<!-- portal -->\n<!doctype  HTML PUBLIC \"-//W3C//DTD HTML 4.01//EN\"><p>", "HTML"},
    {"<?xml version=\"1.0\"?>\n<html><p>", "HTML"},
};
#define WRONG_COUNT (sizeof wrong / sizeof *wrong)

static rm_result refuse(rm_load *load, void *user)
{
    (void)user;
    return rm_load_fail(load, RM_ERR_CORRUPT, "bad magic");
}

static rm_result refuse_without_a_word(rm_load *load, void *user)
{
    (void)load, (void)user;
    return RM_ERR_LIMIT;
}

static bool never(rm_bytes head, void *user)
{
    (void)head, (void)user;
    return false;
}

static rm_type hosts_type(fixture *f, const char *name, rm_loader_desc loader)
{
    loader.type = rm_register_type(f->rm, &(rm_type_desc){.name = name});
    assert_ok(rm_register_loader(f->rm, &loader));
    return loader.type;
}

/* Returns the load's message, which is valid until the next call. */
static const char *load_as(fixture *f, rm_type type, const char *name, const char *content, rm_result expected)
{
    static char message[4096];
    scratch_write_text(f->folder, name, content);
    rm_handle handle = rm_acquire_ex(f->rm, &(rm_request){.type = type, .name = name, .unique = true});
    assert_result(rm_status(f->rm, handle), expected);
    (void)snprintf(message, sizeof message, "%s", rm_message(f->rm, handle));
    assert_ok(rm_release(f->rm, handle));
    return message;
}

static void every_type_that_fails_on_it_names_it(void **state)
{
    fixture *f = *state;
    const struct {
        rm_type type;
        const char *name;
        rm_result result;
    } readers[] = {
        {rm_register_sound(f->rm), "a.wav", RM_ERR_CORRUPT},
        {rm_register_image(f->rm), "a.tga", RM_ERR_CORRUPT},
#if RMI_HAS_XML
        {rm_register_manifest(f->rm), "a.xml", RM_ERR_CORRUPT},
#endif
        {hosts_type(f, "whole", (rm_loader_desc){.load = refuse}), "a.mesh", RM_ERR_CORRUPT},
        {hosts_type(f, "streamed", (rm_loader_desc){.load = refuse, .stream = true}), "a.mesh", RM_ERR_CORRUPT},
        {hosts_type(f, "silent", (rm_loader_desc){.load = refuse_without_a_word}), "a.mesh", RM_ERR_LIMIT},
        {hosts_type(f, "probed", (rm_loader_desc){.load = refuse, .probe = never}), "a.mesh", RM_ERR_NO_LOADER},
    };
    for (size_t r = 0; r < sizeof readers / sizeof *readers; r++) {
        for (size_t i = 0; i < WRONG_COUNT; i++)
            assert_contains(load_as(f, readers[r].type, readers[r].name, wrong[i].content, readers[r].result),
                            wrong[i].named_as);
    }
}

static void the_loaders_message_stays_and_other_files_are_not_blamed(void **state)
{
    fixture *f = *state;
    rm_type type = hosts_type(f, "menu", (rm_loader_desc){.load = refuse});
    assert_contains(load_as(f, type, "a.menu", PAGE, RM_ERR_CORRUPT), "bad magic");
    assert_contains(load_as(f, type, "a.html", POINTER, RM_ERR_CORRUPT), "Git LFS");
    assert_null(strstr(load_as(f, type, "a.html", PAGE, RM_ERR_CORRUPT), "HTML"));
    const char *others[] = {"", "<", "<html", "<htmlish>", "<body mass='2'/>", "<!-- <html> ", "<!DOCTYPE level>"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_null(strstr(load_as(f, type, "a.menu", others[i], RM_ERR_CORRUPT), "HTML"));
}

static void a_text_may_be_html_but_only_a_blob_may_be_a_pointer(void **state)
{
    fixture *f = *state;
    assert_contains(load_as(f, rm_register_text(f->rm), "a.txt", POINTER, RM_ERR_CORRUPT), "git lfs pull");
    load_as(f, rm_register_text(f->rm), "a.txt", PAGE, RM_OK);
    load_as(f, rm_register_blob(f->rm), "a.txt", POINTER, RM_OK);
    assert_ok(rm_register_builtin_types(f->rm));
    load_as(f, rm_register_text(f->rm), "a.xml", PAGE, RM_OK);
}

static void sound_streams_and_archives_name_it_too(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < WRONG_COUNT; i++) {
        const char *path = scratch_write_text(f->folder, "a.bin", wrong[i].content);
        assert_null(rm_sound_open(f->rm, "a.bin"));
        assert_contains(rm_last_message(), wrong[i].named_as);
        if (RMI_HAS_ZIP) {
            assert_int_equal(rm_mount_path(f->rm, path, NULL).bits, 0);
            assert_contains(rm_last_message(), wrong[i].named_as);
        }
        if (RMI_HAS_PACK) {
            assert_int_equal(rm_mount_pack(f->rm, path, NULL).bits, 0);
            assert_contains(rm_last_message(), wrong[i].named_as);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(every_type_that_fails_on_it_names_it),
        WITH_MANAGER(the_loaders_message_stays_and_other_files_are_not_blamed),
        WITH_MANAGER(a_text_may_be_html_but_only_a_blob_may_be_a_pointer),
        WITH_MANAGER(sound_streams_and_archives_name_it_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
