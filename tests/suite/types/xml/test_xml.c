/* XML trees: what is read, in which spellings, and what is refused. */
#include "support.h"

#include <locale.h>

static const rm_xml *parse_bytes(const void *data, size_t size)
{
    return rm_xml_parse((rm_bytes){data, size}, &(rm_xml_desc){.name = "a.xml"});
}

static const rm_xml *parse(const char *text)
{
    const rm_xml *root = parse_bytes(text, strlen(text));
    if (!root)
        fail_msg("%s", rm_last_message());
    return root;
}

static void assert_refused(const char *text, rm_result result, const char *message)
{
    assert_null(parse_bytes(text, strlen(text)));
    assert_result(rm_last_result(), result);
    assert_contains(rm_last_message(), message);
}

static void a_tree_has_elements_attributes_text_and_positions(void **state)
{
    (void)state;
    const rm_xml *root =
        parse("<Map size='2'>\n  one <!-- no --><Wall r='1' R='2'/><Zone/>\n <Wall><![CDATA[<b>]]></Wall>"
              "&amp; two\n</Map>");
    assert_string_equal(root->name, "Map");
    assert_string_equal(root->text, "one \n & two");
    assert_string_equal(rm_xml_get(root, "SIZE", NULL), "2");
    assert_string_equal(rm_xml_get(root, "colour", "red"), "red");

    const rm_xml *first = rm_xml_child(root, "wall"), *second = rm_xml_next(first, "Wall");
    assert_string_equal(rm_xml_get(first, "r", NULL), "1");
    assert_string_equal(rm_xml_get(first, "R", NULL), "2");
    assert_string_equal(rm_xml_next(first, NULL)->name, "Zone");
    assert_string_equal(second->text, "<b>");
    assert_ptr_equal(second->parent, root);
    assert_int_equal(second->line, 3);
    assert_int_equal(second->column, 2);
    assert_null(rm_xml_next(second, NULL));
    assert_null(rm_xml_child(rm_xml_child(root, "None"), NULL));

    assert_result(rm_xml_fail(second, RM_ERR_CORRUPT, "too %s", "low"), RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "a.xml: line 3, column 2");
    assert_contains(rm_last_message(), "too low");
    rm_xml_free(root);
}

static void numbers_and_booleans_are_read_strictly(void **state)
{
    (void)state;
    setlocale(LC_NUMERIC, "de_DE.UTF-8"); /* where it is installed */
    const rm_xml *root = parse("<a p='-.5' q=' 1.25E+2 ' r='7.' s='0.1' t='Yes' u='0'><b v='1,5'/><b v=''/><b v='1e'/>"
                               "<b v='nan'/><b v='0x10'/><b v='1e999'/><b v='1.2.3'/><b v='2 m'/></a>");
    static const struct {
        const char *attribute;
        double value;
    } numbers[] = {{"p", -0.5}, {"q", 125}, {"r", 7}, {"s", 0.1}, {"absent", 42}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        double value = 42;
        assert_ok(rm_xml_number(root, numbers[i].attribute, &value));
        assert_true(value == numbers[i].value);
    }
    bool flag = false;
    assert_ok(rm_xml_bool(root, "t", &flag));
    assert_true(flag);
    assert_ok(rm_xml_bool(root, "u", &flag));
    assert_false(flag);
    for (const rm_xml *bad = root->first_child; bad; bad = bad->next) {
        double value;
        assert_result(rm_xml_number(bad, "v", &value), RM_ERR_CORRUPT);
        assert_result(rm_xml_bool(bad, "v", &flag), RM_ERR_CORRUPT);
    }
    rm_xml_free(root);
    setlocale(LC_NUMERIC, "C");
}

typedef enum encoding { UTF_8, UTF_16_LE, UTF_16_BE, WINDOWS_1252 } encoding;

/* In the text, E stands for e acute, U for the euro sign and B for a byte order mark. */
static size_t encode(const char *text, encoding to, const char *line_end, unsigned char *out)
{
    size_t size = 0;
    for (; *text; text++) {
        if (*text == '\n' && line_end) {
            size += encode(line_end, to, NULL, out + size);
            continue;
        }
        unsigned code = *text == 'E' ? 0xE9 : *text == 'U' ? 0x20AC : *text == 'B' ? 0xFEFF : (unsigned)*text;
        if (to == UTF_16_LE || to == UTF_16_BE) {
            out[size + (to == UTF_16_BE)] = (unsigned char)code;
            out[size + (to == UTF_16_LE)] = (unsigned char)(code >> 8);
            size += 2;
        } else if (to == WINDOWS_1252 || code < 0x80) {
            out[size++] = code == 0x20AC ? 0x80 : (unsigned char)code;
        } else {
            size += (size_t)sprintf((char *)out + size, "%s",
                                    *text == 'E'   ? "\xC3\xA9"
                                    : *text == 'U' ? "\xE2\x82\xAC"
                                                   : "\xEF\xBB\xBF");
        }
    }
    return size;
}

static void every_encoding_and_line_end_gives_the_same_tree(void **state)
{
    (void)state;
    static const struct {
        encoding bytes;
        const char *mark, *declared;
    } spellings[] = {{UTF_8, "", NULL},
                     {UTF_8, "B", NULL},
                     {UTF_8, "", "utf8"},
                     {UTF_8, "", "utf-16"},
                     {UTF_8, "B", "iso-8859-1"},
                     {UTF_16_LE, "B", "utf-16"},
                     {UTF_16_LE, "B", "utf-8"},
                     {UTF_16_LE, "", NULL},
                     {UTF_16_BE, "B", NULL},
                     {UTF_16_BE, "", "utf-16"},
                     {WINDOWS_1252, "", "Windows-1252"},
                     {WINDOWS_1252, "", "cp1252"},
                     {WINDOWS_1252, "", "ISO-8859-1"}};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings * 3; i++) {
        char declaration[80] = "", text[256];
        unsigned char bytes[1024];
        if (spellings[i / 3].declared)
            snprintf(declaration, sizeof declaration, "<?xml version='1.0' encoding = \"%s\"?>",
                     spellings[i / 3].declared);
        snprintf(text, sizeof text, "%s%s<a v='cafE'>\n<b>5 U\nnet</b></a>\n", spellings[i / 3].mark, declaration);
        const rm_xml *root = parse_bytes(bytes, encode(text, spellings[i / 3].bytes, line_ends[i % 3], bytes));
        if (!root)
            fail_msg("spelling %zu: %s", i / 3, rm_last_message());
        assert_string_equal(rm_xml_get(root, "v", ""), "caf\xC3\xA9");
        assert_string_equal(rm_xml_child(root, "b")->text, "5 \xE2\x82\xAC\nnet");
        assert_int_equal(rm_xml_child(root, "b")->line, 2);
        rm_xml_free(root);
    }
}

static void a_declared_encoding_is_converted(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{"Shift_JIS", "\x95\x5C\\~", "表\\~"},
                                           {"windows-1251", "\xCF\xF0", "Пр"},
                                           {"EUC-KR", "\xC7\xD1", "한"},
                                           {"ISO-8859-15", "\xA4", "€"},
                                           {"ISO-8859-1", "\xE9\x81", "é\xC2\x81"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[128];
        snprintf(text, sizeof text, "<?xml version='1.0' encoding='%s'?><a>%s</a>", cases[i][0], cases[i][1]);
        const rm_xml *root = parse(text);
        assert_string_equal(root->text, cases[i][2]);
        rm_xml_free(root);
    }
}

static void text_that_is_not_in_its_encoding_is_refused_with_its_line(void **state)
{
    (void)state;
    assert_refused("<a>Größe\r\n<!-- caf\xE9 --></a>", RM_ERR_CORRUPT, "a.xml: line 2");
    assert_contains(rm_last_message(), "encoding=");
    assert_refused("<?xml version='1.0' encoding='UTF-8'?>\n\n<a v='caf\xE9'/>", RM_ERR_CORRUPT, "line 3");
    assert_refused("\xEF\xBB\xBF<?xml version='1.0' encoding='latin1'?>\n<a v='caf\xE9'/>", RM_ERR_CORRUPT, "line 2");
    assert_refused("<?xml version='1.0' encoding='Shift_JIS'?>\n<a>\x95\x5C\n\x95 </a>", RM_ERR_CORRUPT, "line 3");
    assert_refused("<?xml version='1.0' encoding='Klingon'?><a/>", RM_ERR_UNSUPPORTED, "Klingon");
    assert_refused("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", RM_ERR_CORRUPT, "Git LFS");
}

static rm_result load_tree(rm_load *load, void *user)
{
    (void)user;
    const rm_xml *root = rm_load_xml(load);
    rm_load_set_data(load, (void *)root, 0);
    return root ? RM_OK : rm_last_result();
}

static void a_load_takes_the_encoding_from_its_param(void **state)
{
    fixture *f = *state;
    rm_request request = {.type = rm_register_type(f->rm, &(rm_type_desc){.name = "tree"}), .name = "a.xml"};
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = request.type, .load = load_tree}));
    scratch_write_text(f->folder, "a.xml", "<a>\xCF\xF0</a>");
    assert_result(rm_status(f->rm, fixture_hold(f, rm_acquire_ex(f->rm, &request))), RM_ERR_CORRUPT);
    request.params = "rm.encoding=CP1251";
    const rm_xml *root = rm_get(f->rm, fixture_hold(f, rm_acquire_ex(f->rm, &request)));
    assert_non_null(root);
    assert_string_equal(root->text, "Пр");
}

static void an_error_gives_the_file_line_column_and_cure(void **state)
{
    (void)state;
    assert_refused("<a>\n<b>\n  </a>", RM_ERR_CORRUPT, "a.xml: line 3, column 5");
    assert_contains(rm_last_message(), "<b> of line 2");
    assert_refused("<a>\n<b/>", RM_ERR_CORRUPT, "<a> of line 1");
    assert_refused("<a v='R & D'/>", RM_ERR_CORRUPT, "&amp;");
    assert_refused("<a v=“noir”/>", RM_ERR_CORRUPT, "straight quotes");
    assert_refused("", RM_ERR_CORRUPT, "empty");
    assert_null(rm_xml_parse((rm_bytes){NULL, 0}, NULL));
    assert_result(rm_last_result(), RM_ERR_CORRUPT);
}

static void a_doctype_is_accepted_and_never_read(void **state)
{
    scratch_folder *folder = *state;
    const char *dtd = scratch_write_text(folder, "a.dtd", "<!ATTLIST a v CDATA 'read'>");
    char text[512];
    snprintf(text, sizeof text, "<!DOCTYPE a SYSTEM '%s' [<!ENTITY me 'Ann'>]><a w='&me;&lt;&#33;'>&me;</a>", dtd);
    const rm_xml *root = parse(text);
    assert_null(rm_xml_get(root, "v", NULL));
    assert_string_equal(rm_xml_get(root, "w", ""), "Ann<!");
    assert_string_equal(root->text, "Ann");
    rm_xml_free(root);

    snprintf(text, sizeof text, "<!DOCTYPE a [<!ENTITY e SYSTEM '%s'>]><a>&e;</a>", dtd);
    assert_refused(text, RM_ERR_CORRUPT, "never read");
}

static void an_entity_that_only_a_dtd_could_declare_is_not_dropped_silently(void **state)
{
    (void)state;
    assert_refused("<!DOCTYPE a SYSTEM 'a.dtd'><a>caf&eacute;</a>", RM_ERR_CORRUPT, "&eacute;");
    assert_refused("<!DOCTYPE a SYSTEM 'a.dtd'>\n<a v='caf&eacute;'/>", RM_ERR_CORRUPT,
                   "line 2, column 1: <a>: &eacute;");
    assert_refused("<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE a SYSTEM 'a.dtd'><a v='&eacute;'/>",
                   RM_ERR_CORRUPT, "&eacute;");
}

static void repeat(char **end, const char *text, size_t times)
{
    while (times-- > 0)
        *end += sprintf(*end, "%s", text);
}

static void assert_too_much(const char *text, const char *message)
{
    counting_allocator memory;
    rm_xml_desc desc = {.allocator = counting_allocator_init(&memory)};
    assert_null(rm_xml_parse((rm_bytes){text, strlen(text)}, &desc));
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    assert_contains(rm_last_message(), message);
    assert_true(counting_allocator_counts(&memory).peak_bytes < 32 << 20);
    assert_all_freed(&memory);
}

static void size_and_nesting_are_limited(void **state)
{
    (void)state;
    static char text[4096];
    for (size_t depth = 256; depth <= 257; depth++) {
        char *end = text;
        repeat(&end, "<a>", depth);
        repeat(&end, "</a>", depth);
        if (depth == 256)
            rm_xml_free(parse(text));
    }
    assert_too_much(text, "xml_depth");
    rm_bytes bytes = {text, strlen(text)};
    const rm_xml *root = rm_xml_parse(bytes, &(rm_xml_desc){.limits.xml_depth = 257});
    assert_non_null(root);
    rm_xml_free(root);
    assert_null(rm_xml_parse(bytes, &(rm_xml_desc){.limits.xml_bytes = 100}));
    assert_contains(rm_last_message(), "xml_bytes");
}

static void the_number_of_elements_is_limited(void **state)
{
    (void)state;
    enum { LIMIT = 4 << 20 };
    char *text = malloc(4 * LIMIT + 16), *end = stpcpy(text, "<r>");
    for (size_t i = 0; i < LIMIT; i++, end += 4)
        memcpy(end, "<a/>", 5);
    stpcpy(end, "</r>");
    assert_too_much(text, "elements");

    end = stpcpy(text, "<!DOCTYPE r [<!ENTITY e '");
    repeat(&end, "<a/>", 300);
    end = stpcpy(end, "'>]><r>");
    repeat(&end, "&e;", 300);
    stpcpy(end, "</r>");
    assert_null(rm_xml_parse((rm_bytes){text, strlen(text)}, &(rm_xml_desc){.limits.xml_bytes = 10000}));
    assert_contains(rm_last_message(), "elements");
    free(text);
}

static void expat_uses_our_allocator_and_any_allocation_may_fail(void **state)
{
    (void)state;
    char *text = slurp_file(PROJECT_ROOT "/tests/formats/manifest-1/Ann/maps/pit-1.2.level.xml", NULL);
    const rm_manifest *manifest = NULL;
    size_t allowed = 0;
    for (; !manifest; allowed++) {
        counting_allocator memory;
        rm_xml_desc desc = {.name = "pit.xml", .allocator = counting_allocator_init(&memory)};
        counting_allocator_refuse(&memory, allowed, 1);
        manifest = rm_manifest_parse((rm_bytes){text, strlen(text)}, &desc);
        assert_int_equal(counting_allocator_counts(&memory).refused, manifest ? 0 : 1);
        if (!manifest)
            assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
        rm_manifest_free(manifest);
        assert_all_freed(&memory);
    }
    assert_true(allowed > 20); /* the tree itself takes fewer than ten */
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_has_elements_attributes_text_and_positions),
        cmocka_unit_test(numbers_and_booleans_are_read_strictly),
        cmocka_unit_test(every_encoding_and_line_end_gives_the_same_tree),
        cmocka_unit_test(a_declared_encoding_is_converted),
        cmocka_unit_test(text_that_is_not_in_its_encoding_is_refused_with_its_line),
        WITH_MANAGER(a_load_takes_the_encoding_from_its_param),
        cmocka_unit_test(an_error_gives_the_file_line_column_and_cure),
        WITH_SCRATCH(a_doctype_is_accepted_and_never_read),
        cmocka_unit_test(an_entity_that_only_a_dtd_could_declare_is_not_dropped_silently),
        cmocka_unit_test(size_and_nesting_are_limited),
        cmocka_unit_test(the_number_of_elements_is_limited),
        cmocka_unit_test(expat_uses_our_allocator_and_any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
