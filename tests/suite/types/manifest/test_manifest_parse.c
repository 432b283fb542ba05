/* Manifests read from bytes: metadata, places and references. */
#include "support.h"

static const rm_manifest *try_parse(const char *name, const char *text)
{
    return rm_manifest_parse((rm_bytes){text, strlen(text)}, &(rm_xml_desc){.name = name});
}

static const rm_manifest *parse(const char *name, const char *text)
{
    const rm_manifest *manifest = try_parse(name, text);
    if (!manifest)
        fail_msg("%s", rm_last_message());
    return manifest;
}

static void a_place_comes_from_the_attributes_and_their_defaults(void **state)
{
    (void)state;
    static const struct {
        const char *file, *attributes, *place;
    } cases[] = {
        {NULL, "author='Ann' category='maps/small' name='pit' version='1.2' type='level'",
         "Ann/maps/small/pit-1.2.level.xml"},
        {NULL, "author='Ann' category='' name='40-gon' version='two (beta)' type='map'",
         "Ann/40-gon-two (beta).map.xml"},
        {NULL, "name='pit'", "Anonymous/unsorted/pit-1.0.xml"},
        {NULL, "AUTHOR=' Ann ' Category='a\\b/' Name='pit'", "Ann/a/b/pit-1.0.xml"},
        {"x/pit-1.2.level.xml", "name='pit' version='1.2'", "Anonymous/unsorted/pit-1.2.level.xml"},
        {"draft.level.XML", "name='pit'", "Anonymous/unsorted/pit-1.0.level.xml"},
        {"C:\\maps\\pit.level.xml", "name='pit'", "Anonymous/unsorted/pit-1.0.level.xml"},
        {"pit-1.2.xml", "name='pit' version='3'", "Anonymous/unsorted/pit-3.xml"},
        {"pit-1.beta.xml", "name='pit' version='1.beta'", "Anonymous/unsorted/pit-1.beta.xml"},
        {"pit-1.2d.xml", "name='pit' version='1'", "Anonymous/unsorted/pit-1.2d.xml"},
        {"a.b/pit.xml", "name='pit'", "Anonymous/unsorted/pit-1.0.xml"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256], place[RM_MAX_NAME + 1];
        snprintf(text, sizeof text, "<Resource %s/>", cases[i].attributes);
        const rm_manifest *manifest = parse(cases[i].file, text);
        assert_string_equal(manifest->place, cases[i].place);
        assert_ok(rm_manifest_place(&manifest->metadata, place));
        assert_string_equal(place, cases[i].place);
        rm_manifest_free(manifest);
    }
}

static void fields_that_would_leave_the_tree_are_refused(void **state)
{
    (void)state;
    static const char *const cases[] = {"name='a' author='..'",
                                        "name='a' author='a/b'",
                                        "name='a' author='C:'",
                                        "name='a' author='virtual'",
                                        "name='a' category='..'",
                                        "name='a' category='a\\..\\b'",
                                        "name='a' category='/etc'",
                                        "name='a' category='.. /a'",
                                        "name='../../a'",
                                        "name='a' version='/../..'",
                                        "name='a' type='/../x'",
                                        "name='a&#10;b'",
                                        "author='Ann'"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "<Resource %s/>", cases[i]);
        assert_null(try_parse("a.xml", text));
        assert_result(rm_last_result(), RM_ERR_NAME);
        assert_contains(rm_last_message(), "a.xml: line 1, column 1");
        snprintf(text, sizeof text, "<Resource name='r'><Files><ResourceRef %s/></Files></Resource>", cases[i]);
        assert_null(try_parse("a.xml", text));
        assert_result(rm_last_result(), RM_ERR_NAME);
    }
}

static void references_resolve_as_the_manager_would(void **state)
{
    (void)state;
    static const struct {
        const char *tag, *name, *path;
    } cases[] = {
        {"<File src='./a.png'/>", "x/y/a.png", "x/y/a.png"},
        {"<File src='..\\z\\a (1).png'/>", "x/z/a (1).png", "x/z/a (1).png"},
        {"<File src='/std//a(b)'/>", "std/a(b)", "std/a(b)"},
        {"<File src='./a.png(https://h.invalid/a(1).png)'/>", "x/y/a.png(https://h.invalid/a(1).png)", "x/y/a.png"},
        {"<File src='virtual/wall'/>", "virtual/wall", ""},
        {"<File src='local\\virtual/a(virtual/b(./c.png))'/>", "local/virtual/a(virtual/b(x/y/c.png))", "x/y/c.png"},
        {"<File src='virtual/a(b.png(http://h.invalid/b))'/>", "virtual/a(b.png)(http://h.invalid/b)", "b.png"},
        {"<ResourceRef name='hum' type='song'/>", "Anonymous/unsorted/hum-1.0.song.xml",
         "Anonymous/unsorted/hum-1.0.song.xml"},
        {"<Graphic name='g' version='1'/>", "Ann/maps/g-1.aatex.png", "Ann/maps/g-1.aatex.png"},
        {"<Graphic author='Bob' category='' name='g' version='2' extension='jpg' uri='http://h.invalid/a;b) c'/>",
         "Bob/g-2.aatex.jpg(http://h.invalid/a%3Bb%29%20c)", "Bob/g-2.aatex.jpg"},
        {"<Graphic name='g' version='1' uri='file:///g.png'/>", "Ann/maps/g-1.aatex.png", "Ann/maps/g-1.aatex.png"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        snprintf(text, sizeof text, "<Resource author='Ann' category='maps' name='r'><Files>%s</Files></Resource>",
                 cases[i].tag);
        const rm_manifest *manifest = parse("x/y/r.xml", text);
        assert_int_equal(manifest->file_count, 1);
        assert_string_equal(manifest->files[0].name, cases[i].name);
        assert_string_equal(manifest->files[0].path, cases[i].path);
        assert_ptr_equal(rm_manifest_file_of(manifest->root->first_child->first_child), &manifest->files[0]);
        rm_manifest_free(manifest);
    }
}

static void other_tags_belong_to_the_type(void **state)
{
    (void)state;
    const rm_manifest *manifest = parse(
        NULL,
        "<Resource name='r'><File/><Save><Files><File/></Files></Save><Graphic/><Files><Note/></Files></Resource>");
    assert_int_equal(manifest->file_count, 0);
    assert_null(rm_manifest_file_of(rm_xml_child(manifest->root, "File")));
    rm_manifest_free(manifest);
}

static void a_bad_reference_is_refused_with_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *tag;
        rm_result result;
        const char *message;
    } cases[] = {
        {"<File id='a'/>", RM_ERR_CORRUPT, "needs a src"},
        {"<File src='../a'/>", RM_ERR_NAME, "above the root"},
        {"<File src='virtual/a(../b)'/>", RM_ERR_NAME, "above the root"},
        {"<File src='a' load='later'/>", RM_ERR_CORRUPT, "eager, lazy or stream"},
        {"<File src='a' optional='maybe'/>", RM_ERR_CORRUPT, "true or false"},
        {"<File src='a' sha256='abc'/>", RM_ERR_CORRUPT, "64 hex digits"},
        {"<File src='a' mimetype='a;b=c'/>", RM_ERR_CORRUPT, "parameters"},
        {"<File src='virtual/a(b)' sha256='0000000000000000000000000000000000000000000000000000000000000000'/>",
         RM_ERR_CORRUPT, "virtual"},
        {"<File id='a' src='a'/><File id='A' src='b'/>", RM_ERR_AMBIGUOUS, "taken by line 2"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[512];
        snprintf(text, sizeof text, "<Resource name='r'><Files>\n%s</Files></Resource>", cases[i].tag);
        assert_null(try_parse("r.xml", text));
        assert_result(rm_last_result(), cases[i].result);
        assert_contains(rm_last_message(), "r.xml: line 2, column");
        assert_contains(rm_last_message(), cases[i].message);
    }
}

static void short_tags_cannot_multiply_a_long_name_without_bound(void **state)
{
    (void)state;
    static char text[3 << 19];
    char *end = text + sprintf(text, "<Resource name='r' author='%0990d'>", 0);
    for (int i = 0; i < 70000; i++)
        end += sprintf(end, "<Graphic name='g'/>");
    sprintf(end, "</Resource>");
    assert_null(try_parse(NULL, text));
    assert_result(rm_last_result(), RM_ERR_LIMIT);

    sprintf(text, "<Resource name='r'><Files><File src='a(http://%020000d)'/></Files></Resource>", 0);
    assert_null(try_parse(NULL, text));
    assert_result(rm_last_result(), RM_ERR_LIMIT);
}

static void other_xml_and_newer_formats_are_told_apart(void **state)
{
    (void)state;
    assert_null(try_parse(NULL, "<svg/>"));
    assert_result(rm_last_result(), RM_ERR_NO_LOADER);
    assert_null(try_parse(NULL, "<resource><sprite file='a.png'/></resource>")); /* another program's */
    assert_result(rm_last_result(), RM_ERR_NO_LOADER);
    assert_null(try_parse(NULL, "<resource><files/></resource>")); /* a manifest that lacks its name */
    assert_result(rm_last_result(), RM_ERR_NAME);
    assert_null(try_parse(NULL, "<Resource name='r' format-version='2'/>"));
    assert_result(rm_last_result(), RM_ERR_UNSUPPORTED);
    assert_contains(rm_last_message(), "format version 2");
}

static void the_version_1_sample_reads_as_ever(void **state)
{
    (void)state;
    char *text = slurp_file(PROJECT_ROOT "/tests/formats/manifest-1/Ann/maps/pit-1.2.level.xml", NULL);
    const rm_manifest *pit = parse(NULL, text);
    free(text);
    assert_string_equal(pit->place, "Ann/maps/pit-1.2.level.xml");
    assert_int_equal(pit->file_count, 6);
    assert_string_equal(rm_manifest_find(pit, "INTRO")->name, "Ann/maps/intro.txt");
    assert_int_equal(rm_manifest_find(pit, "hint")->mode, RM_FILE_LAZY);
    assert_int_equal(strlen(rm_manifest_find(pit, "hint")->sha256), 64);
    assert_string_equal(rm_manifest_find(pit, "sign")->name, "virtual/sign(Ann/maps/intro.txt)");
    assert_int_equal(rm_manifest_find(pit, "movie")->mode, RM_FILE_STREAM);
    assert_true(rm_manifest_find(pit, "movie")->optional);
    assert_string_equal(rm_manifest_find(pit, "tune")->name, "Bob/hum-1.song.xml");
    assert_int_equal(pit->files[5].tag, RM_TAG_GRAPHIC);
    assert_true(pit->files[5].optional);
    assert_null(rm_manifest_find(pit, ""));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    rm_manifest_free(pit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_place_comes_from_the_attributes_and_their_defaults),
        cmocka_unit_test(fields_that_would_leave_the_tree_are_refused),
        cmocka_unit_test(references_resolve_as_the_manager_would),
        cmocka_unit_test(other_tags_belong_to_the_type),
        cmocka_unit_test(a_bad_reference_is_refused_with_its_line),
        cmocka_unit_test(short_tags_cannot_multiply_a_long_name_without_bound),
        cmocka_unit_test(other_xml_and_newer_formats_are_told_apart),
        cmocka_unit_test(the_version_1_sample_reads_as_ever),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
