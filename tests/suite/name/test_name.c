/* The canonical form of names, their ids, and the canonical form of params. */
#include "support.h"

#include "name/name.h"

static void assert_canonical(const char *name, const char *expected)
{
    char out[RM_MAX_NAME + 1];
    assert_ok(rm_normalize_name(name, out));
    assert_string_equal(out, expected);
    assert_int_equal(rm_hash_name(name), rm_hash_name(expected));
}

static void assert_refused(const char *name, rm_result result, const char *cause)
{
    assert_int_equal(rm_hash_name(name), 0);
    assert_result(rm_last_result(), result);
    assert_contains(rm_last_message(), cause);
}

static void every_spelling_gives_one_name(void **state)
{
    (void)state;
    const char *spellings[] = {"ui/Logo.png",    "ui\\Logo.png",          "/ui//Logo.png",     "./ui/./Logo.png",
                               "\\ui/Logo.png/", "ui/a/b/../../Logo.png", "x/../ui/Logo.png/."};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        assert_canonical(spellings[i], "ui/Logo.png");
    assert_int_equal(rm_hash_name("UI/LOGO.PNG"), rm_hash_name("ui/logo.png"));
    assert_int_not_equal(rm_hash_name("\xC3\x89.png"), rm_hash_name("\xC3\xA9.png"));
}

/* Saved banks and packs hold ids. These are what the xxHash library itself gives. */
static void ids_are_the_same_everywhere(void **state)
{
    (void)state;
    assert_true(rm_hash_name("UI\\Logo.png") == UINT64_C(0x86CDF1F5B04113D0));
    assert_true(rm_hash_name("images/creatures/snowball/Left-Walk-1.png") == UINT64_C(0x22D4B3A37064916F));
}

static void odd_characters_are_ordinary(void **state)
{
    (void)state;
    const char *names[] = {"a b/ c ", "shot (1)", "a(b).png", "[x]#1",         ".hidden/.a",
                           "...",     "..a/b..",  "dir/c:/x", "1:2",           "a)",
                           "..(a)",   "ab:c",     "virtual",  "virtuals/a(b)", "\xE6\x97\xA5\xE6\x9C\xAC/\xC3\xA9"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_canonical(names[i], names[i]);
    assert_canonical("a(b//c)", "a(b/c)");
    assert_canonical("a(ftp://b)", "a(ftp:/b)");
}

static void a_bad_name_is_refused_with_its_cause(void **state)
{
    (void)state;
    assert_refused(NULL, RM_ERR_ARGUMENT, "NULL");
    assert_refused("", RM_ERR_NAME, "names no file");
    assert_refused("a/..", RM_ERR_NAME, "names no file");
    assert_refused("(http://host/a)", RM_ERR_NAME, "names no file");
    assert_refused("a/../../b", RM_ERR_NAME, "\"a/../../b\" climbs above the root");
    assert_refused("C:\\game\\a.png", RM_ERR_NAME, "drive letter");
    assert_refused("/c:a.png", RM_ERR_NAME, "drive letter");
    assert_refused("x/../c:/a.png", RM_ERR_NAME, "drive letter");
    assert_refused("a.png\r\n", RM_ERR_NAME, "\"a.png\\x0D\\x0A\" has a control character");
    assert_refused("a(http://host/\n)", RM_ERR_NAME, "control character");
    assert_refused("a(http://x)(http://y)", RM_ERR_NAME, "two lists of URLs");
    assert_refused("virtual/a(../b)", RM_ERR_NAME, "climbs");
    assert_refused("virtual/a()", RM_ERR_NAME, "virtual/NAME(DEFAULT)");
    assert_refused("virtual/(a)", RM_ERR_NAME, "virtual/NAME(DEFAULT)");
    assert_refused("virtual/a(/b)/", RM_ERR_NAME, "virtual/NAME(DEFAULT)");
    assert_refused("virtual/a(x(/../y))", RM_ERR_NAME, "virtual/NAME(DEFAULT)");
    assert_result(rm_normalize_name("a", NULL), RM_ERR_ARGUMENT);
}

static void the_limit_is_on_the_canonical_name(void **state)
{
    (void)state;
    char text[RM_MAX_NAME + 32] = "./";
    memset(text + 2, 'N', RM_MAX_NAME);
    assert_canonical(text, text + 2);
    snprintf(text + 2 + RM_MAX_NAME, 30, "(http://host/a)");
    assert_int_not_equal(rm_hash_name(text), 0);
    snprintf(text + 2 + RM_MAX_NAME, 30, "n");
    assert_refused(text + 2, RM_ERR_LIMIT, "...\" is longer than 1024 bytes");
}

static void a_name_can_be_normalized_in_place(void **state)
{
    (void)state;
    char name[RM_MAX_NAME + 1] = "\\a\\\\B";
    assert_ok(rm_normalize_name(name, name));
    assert_ok(rm_normalize_name(name, name));
    assert_string_equal(name, "a/B");
}

static void assert_split(const char *text, const char *canonical, const char *urls)
{
    rmi_name name;
    assert_ok(rmi_name_parse(&name, text));
    assert_canonical(text, canonical);
    assert_int_equal(name.urls_length, strlen(urls));
    assert_memory_equal(name.urls, urls, name.urls_length);
}

static void urls_are_split_off_untouched_and_are_no_part_of_the_identity(void **state)
{
    (void)state;
    assert_split("a//b.png(https://h//x/../y;http://g/z)", "a/b.png", "https://h//x/../y;http://g/z");
    assert_split("a (1)(HTTP://h/a_(1))", "a (1)", "HTTP://h/a_(1)");
    assert_split("virtual/w(http://h/a)", "virtual/w", "http://h/a");
    assert_split("virtual/w(std//w.png(http://h/a))", "virtual/w(std/w.png)", "http://h/a");
    assert_split("virtual/w(std//w.png)(http://h/a)", "virtual/w(std/w.png)", "http://h/a");
}

static void a_default_is_a_name_of_its_own_and_part_of_the_identity(void **state)
{
    (void)state;
    assert_canonical("/Local\\Virtual//w(/a/../B (1).png)", "Local/Virtual/w(B (1).png)");
    assert_canonical("virtual/a(./virtual/b(\\c))", "virtual/a(virtual/b(c))");
    assert_int_not_equal(rm_hash_name("virtual/w(a)"), rm_hash_name("virtual/w(b)"));

    rmi_virtual_name pieces;
    assert_false(rmi_name_split_virtual("a/virtual/w(b)", &pieces));
    assert_true(rmi_name_split_virtual("local/Virtual/ui/w(virtual/b(c))", &pieces));
    assert_int_equal(pieces.name_length, 4);
    assert_memory_equal(pieces.name, "ui/w", 4);
    assert_int_equal(pieces.fallback_length, 12);
    assert_memory_equal(pieces.fallback, "virtual/b(c)", 12);
    assert_true(rmi_name_split_virtual("virtual/w", &pieces));
    assert_null(pieces.fallback);
}

static void only_a_leading_dot_segment_makes_a_name_relative(void **state)
{
    (void)state;
    const char *cases[][3] = {
        {"./a.png", "m/n/x.obj", "m/n/a.png"},
        {"..\\a.png", "m/n/x.obj", "m/a.png"},
        {"../../a", "m/n/x.obj", "a"},
        {"a.png", "m/x.obj", "a.png"},
        {".a", "m/x.obj", ".a"},
        {"./a", "x.obj", "a"},
        {"./a(http://h/b)", "m/x", "m/a"},
        {"virtual/w(./a)", "m/x", "virtual/w(m/a)"},
        {"./a", "virtual/w(m/x)", "virtual/a"},
    };
    rmi_name name;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_ok(rmi_name_parse_relative(&name, cases[i][0], cases[i][1]));
        assert_string_equal(name.chars, cases[i][2]);
        assert_int_equal(name.id, rm_hash_name(cases[i][2]));
    }
    assert_result(rmi_name_parse_relative(&name, "../../a", "m/x"), RM_ERR_NAME);
    assert_result(rmi_name_parse_relative(&name, "virtual/w(../../a)", "m/x"), RM_ERR_NAME);
}

static rm_result canonical_params(const char *params, char out[RM_MAX_NAME + 1])
{
    rmi_text text = rmi_text_fixed(out, RM_MAX_NAME + 1);
    return rmi_params_canonical(params, &text);
}

static void params_are_sorted_and_tidied(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {NULL, ""},
        {" ; ;", ""},
        {"b=2;a=1", "a=1;b=2"},
        {" b = x y ;;\ta=1\r\n", "a=1;b=x y"},
        {"flip;flip=", "flip="},
        {"a.b=1;a=2;A=3", "A=3;a=2;a.b=1"},
        {"sum=a=b", "sum=a=b"},
    };
    char out[RM_MAX_NAME + 1];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_ok(canonical_params(cases[i][0], out));
        assert_string_equal(out, cases[i][1]);
    }
}

static void bad_params_are_refused(void **state)
{
    (void)state;
    char out[RM_MAX_NAME + 1];
    assert_result(canonical_params("a=1;b;a=2", out), RM_ERR_ARGUMENT);
    assert_contains(rm_last_message(), "\"a\" is given twice, as \"1\" and as \"2\"");
    assert_result(canonical_params("a=1; =2", out), RM_ERR_ARGUMENT);

    char longest[RM_MAX_NAME + 2] = "k=";
    memset(longest + 2, 'v', RM_MAX_NAME - 2);
    assert_ok(canonical_params(longest, out));
    assert_string_equal(out, longest);
    longest[RM_MAX_NAME] = 'v';
    assert_result(canonical_params(longest, out), RM_ERR_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_one_name),
        cmocka_unit_test(ids_are_the_same_everywhere),
        cmocka_unit_test(odd_characters_are_ordinary),
        cmocka_unit_test(a_bad_name_is_refused_with_its_cause),
        cmocka_unit_test(the_limit_is_on_the_canonical_name),
        cmocka_unit_test(a_name_can_be_normalized_in_place),
        cmocka_unit_test(urls_are_split_off_untouched_and_are_no_part_of_the_identity),
        cmocka_unit_test(a_default_is_a_name_of_its_own_and_part_of_the_identity),
        cmocka_unit_test(only_a_leading_dot_segment_makes_a_name_relative),
        cmocka_unit_test(params_are_sorted_and_tidied),
        cmocka_unit_test(bad_params_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
