/* What goes beyond a limit is refused at once and in little memory: names, types, files, globs and XML. */
#include "capped.h"

#include <unistd.h>

/* For the caller to free. */
static char *repeated(const char *start, const char *piece, size_t times, const char *end)
{
    char *text = malloc(strlen(start) + strlen(piece) * times + strlen(end) + 1);
    assert_non_null(text);
    char *at = stpcpy(text, start);
    while (times-- > 0)
        at = stpcpy(at, piece);
    stpcpy(at, end);
    return text;
}

/* It takes no room on disk. */
static void write_sparse_file(scratch_folder *folder, const char *name, uint64_t size)
{
    assert_int_equal(truncate(scratch_write_text(folder, name, "<"), (off_t)size), 0);
}

/* ---- Requests ---- */

static rm_result try_as_blob(rm_manager *rm, const void *request)
{
    rm_request typed = *(const rm_request *)request;
    typed.type = rm_register_blob(rm);
    return try_request(rm, typed);
}

static void a_long_name_or_label_is_refused(void **state)
{
    (void)state;
    char *text = repeated("", "a/", MIB / 2, "a"), *nested = repeated("", "virtual/a(", MIB / 10, "a)");
    const rm_request requests[] = {{.name = text},
                                   {.name = nested},
                                   {.name = "a", .params = text},
                                   {.name = "a", .mimetype = text},
                                   {.name = "a", .subsystem = text},
                                   {.name = "a", .part = text}};
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        assert_refused_cheaply(try_as_blob, &requests[i], RM_ERR_LIMIT, "longer than");
    free(text);
    free(nested);
}

static rm_result register_types_for_ever(rm_manager *rm, const void *unused)
{
    (void)unused;
    char name[16];
    for (unsigned count = 0;; count++) {
        (void)snprintf(name, sizeof name, "type%u", count);
        if (!rm_register_type(rm, &(rm_type_desc){.name = name}))
            return rm_last_result();
    }
}

static void one_type_too_many_is_refused(void **state)
{
    (void)state;
    assert_refused_cheaply(register_types_for_ever, NULL, RM_ERR_LIMIT, "\"type256\": a manager has 256 types");
}

static void a_file_too_large_to_load_whole_is_not_read(void **state)
{
    write_sparse_file(*state, "movie", 2 * GIB + 1);
    loaded_file file = {rm_register_blob, "movie", .path = scratch_root(*state)};
    assert_refused_cheaply(try_loading, &file, RM_ERR_LIMIT, "file_bytes");
}

static bool count_entry(const rm_entry *entry, void *count)
{
    (void)entry;
    ++*(size_t *)count;
    return true;
}

/* Lists files with the longest names, and fails if none matches. */
static rm_result try_glob(rm_manager *rm, const void *glob)
{
    static char names[10][RM_MAX_NAME + 1];
    rm_memory_file files[10];
    for (int i = 0; i < 10; i++) {
        (void)snprintf(names[i], sizeof names[i], "%0*d", RM_MAX_NAME, i);
        files[i] = (rm_memory_file){names[i], "", 0};
    }
    size_t count = 0;
    if (!rm_mount_memory(rm, files, 10, NULL).bits || rm_list(rm, glob, count_entry, &count) != RM_OK)
        return rm_last_result();
    return count > 0 ? RM_OK : rm_fail(RM_ERR_NOT_FOUND, "no file matches");
}

static void a_glob_that_would_backtrack_for_ever_is_answered(void **state)
{
    (void)state;
    char *glob = repeated("", "*0**0", 200, "x"), *too_long = repeated("", "*0", MIB, "");
    assert_refused_cheaply(try_glob, glob, RM_ERR_NOT_FOUND, "no file matches");
    assert_refused_cheaply(try_glob, too_long, RM_ERR_LIMIT, "longer than");
    free(glob);
    free(too_long);
}

/* ---- XML ---- */

#if RMI_HAS_XML

static rm_result load_level(rm_load *load, void *user)
{
    (void)user;
    return rm_load_manifest(load) ? RM_OK : rm_last_result();
}

static rm_type register_level(rm_manager *rm)
{
    return rm_register_xml_type(rm, "level", load_level, NULL);
}

/* A manifest can stand for an image. */
static rm_type register_wrapped_image(rm_manager *rm)
{
    return rm_register_manifest(rm) ? rm_register_image(rm) : 0;
}

static rm_result try_as_moviepack(rm_manager *rm, const void *folder)
{
    return rm_mount_dir(rm, folder, NULL).bits ? rm_apply_moviepack(rm, "a.xml") : rm_last_result();
}

static void an_xml_file_that_is_too_large_is_not_read(void **state)
{
    write_sparse_file(*state, "a.xml", 64 * MIB + 1);
    rm_type (*const types[])(rm_manager *) = {rm_register_manifest, register_level, register_wrapped_image};
    for (size_t i = 0; i < 3; i++) {
        loaded_file file = {types[i], "a.xml", .path = scratch_root(*state)};
        assert_refused_cheaply(try_loading, &file, RM_ERR_LIMIT, "xml_bytes");
    }
    assert_refused_cheaply(try_as_moviepack, scratch_root(*state), RM_ERR_LIMIT, "limit of 67108864");
}

/* Frees the text. */
static void assert_xml_refused(char *text, const char *words)
{
    loaded_file file = {rm_register_manifest, "a.xml", {text, strlen(text)}};
    assert_refused_cheaply(try_loading, &file, RM_ERR_LIMIT, words);
    free(text);
}

static void deep_xml_is_refused(void **state)
{
    (void)state;
    assert_xml_refused(repeated("<Resource>", "<a>", 1000000, ""), "xml_depth");
}

static void entities_and_defaults_cannot_blow_a_file_up(void **state)
{
    (void)state;
    static char head[1 << 16];
    char *end = head + sprintf(head, "<!DOCTYPE a [<!ENTITY e0 '%0200d'>", 0);
    for (int level = 1; level < 10; level++) {
        end += sprintf(end, "<!ENTITY e%d '", level);
        for (int i = 0; i < 10; i++)
            end += sprintf(end, "&e%d;", level - 1);
        end += sprintf(end, "'>");
    }
    assert_xml_refused(repeated(head, "", 0, "]><a>&e9;</a>"), "grow the file");
    assert_xml_refused(repeated(head, "", 0, "]><a v='&e9;'/>"), "grow the file");

    (void)sprintf(head, "<!DOCTYPE a [<!ENTITY e '%020000d'>]><a>", 0);
    assert_xml_refused(repeated(head, "&e;", 10000, "</a>"), "grow the file");
    (void)sprintf(head, "<!DOCTYPE a [<!ATTLIST b v CDATA '%020000d'>]><a>", 0);
    assert_xml_refused(repeated(head, "<b/>", 10000, "</a>"), "grow the file");

    end = head + sprintf(head, "<!DOCTYPE a [");
    for (int i = 0; i < 1000; i++)
        end += sprintf(end, "<!ENTITY e%d '&e%d;'>", i, i + 1);
    assert_xml_refused(repeated(head, "", 0, "]><a>&e0;</a>"), "declares more than");
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_name_or_label_is_refused),
        cmocka_unit_test(one_type_too_many_is_refused),
        WITH_SCRATCH(a_file_too_large_to_load_whole_is_not_read),
        cmocka_unit_test(a_glob_that_would_backtrack_for_ever_is_answered),
#if RMI_HAS_XML
        WITH_SCRATCH(an_xml_file_that_is_too_large_is_not_read),
        cmocka_unit_test(deep_xml_is_refused),
        cmocka_unit_test(entities_and_defaults_cannot_blow_a_file_up),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
