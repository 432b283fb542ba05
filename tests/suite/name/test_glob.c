/* Globs, and the search for a near name. */
#include "support.h"

#include "base/nearest.h"
#include "base/text.h"
#include "dice.h"
#include "name/glob.h"

static void stars_stay_in_a_folder_and_double_stars_cross(void **state)
{
    (void)state;
    const char *matching[][2] = {
        {"*.PNG", "Logo.png"},
        {"a/**/b", "a/b"},
        {"a/**/b", "a/x/y/b"},
        {"**/b", "b"},
        {"**.png", "a/b.png"},
        {"a/**", "a/b/c"},
        {"?.png", "\xC3\xA9.png"},
        {"[a] (1)", "[a] (1)"},
        {"*", ".hidden"},
        {"**/**/b", "b"},
        {"a*", "a"},
    };
    const char *different[][2] = {
        {"*.png", "a/b.png"}, {"a/**/b", "a/xb"}, {"a/**", "a"}, {"a?b", "a/b"}, {"??", "\xC3\xA9"},
        {"a**/b", "ab"},      {"[ab]", "a"},      {"a", "ab"},   {"ab", "a"},
    };
    for (size_t i = 0; i < sizeof matching / sizeof *matching; i++)
        assert_true(rmi_glob_match(matching[i][0], matching[i][1]));
    for (size_t i = 0; i < sizeof different / sizeof *different; i++)
        assert_false(rmi_glob_match(different[i][0], different[i][1]));
}

/* Plain backtracking, for ASCII. */
static bool model_match(const char *glob, const char *name, bool starts_segment)
{
    size_t stars = strspn(glob, "*");
    if (stars == 0 && (!*glob || !*name))
        return *glob == *name;
    if (stars == 0)
        return (*glob == '?' ? *name != '/' : rmi_lower(*glob) == rmi_lower(*name)) &&
               model_match(glob + 1, name + 1, *glob == '/');
    if (stars > 1 && starts_segment && glob[stars] == '/' && model_match(glob + stars + 1, name, true))
        return true;
    for (; !model_match(glob + stars, name, false); name++) {
        if (!*name || (*name == '/' && stars == 1))
            return false;
    }
    return true;
}

static void random_globs_agree_with_backtracking(void **state)
{
    (void)state;
    const char *glob_pieces[] = {"a", "B", "/", "?", "*", "**", "**/"};
    const char *name_pieces[] = {"a", "b", "A/", "b/"};
    uint64_t seed = 2;
    size_t matches = 0;
    for (int i = 0; i < 100000; i++) {
        char glob[32], name[32];
        ROLL_TEXT(&seed, glob, 6, glob_pieces);
        ROLL_TEXT(&seed, name, 6, name_pieces);
        bool expected = model_match(glob, name, true);
        if (rmi_glob_match(glob, name) != expected)
            fail_msg("\"%s\" against \"%s\" should give %d", glob, name, expected);
        matches += expected;
    }
    assert_true(matches > 5000);
}

/* Backtracking would not finish. */
static void hundreds_of_stars_are_no_harder_than_one(void **state)
{
    (void)state;
    char glob[RM_MAX_NAME + 1] = "", name[RM_MAX_NAME + 1] = "";
    memset(name, 'a', RM_MAX_NAME);
    for (size_t i = 0; i < 1000; i++)
        glob[i] = "*a**a"[i % 5];
    assert_true(rmi_glob_match(glob, name));
    glob[1000] = 'b';
    assert_false(rmi_glob_match(glob, name));
}

static void a_glob_is_spelt_like_a_name_and_has_a_literal_folder(void **state)
{
    (void)state;
    char glob[RM_MAX_NAME + 1];
    assert_ok(rmi_glob_normalize(".\\UI//icons\\a*/x(http://*)", glob));
    assert_string_equal(glob, "UI/icons/a*/x(http:/*)");
    assert_int_equal(rmi_glob_prefix_length(glob), strlen("UI/icons/"));
    assert_ok(rmi_glob_normalize(NULL, glob));
    assert_true(rmi_glob_match(glob, "any/thing"));
    assert_int_equal(rmi_glob_prefix_length(glob), 0);
    assert_result(rmi_glob_normalize("../*", glob), RM_ERR_NAME);
    assert_contains(rm_last_message(), "the glob \"../*\" climbs");
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The whole table, for short lower-case strings. */
static size_t model_distance(const char *a, const char *b)
{
    size_t table[16][16];
    for (size_t i = 0; i <= strlen(a); i++) {
        for (size_t j = 0; j <= strlen(b); j++) {
            size_t edits = i + j;
            if (i && j)
                edits =
                    least(table[i - 1][j - 1] + (a[i - 1] != b[j - 1]), least(table[i - 1][j], table[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits = least(edits, table[i - 2][j - 2] + 1);
            table[i][j] = edits;
        }
    }
    return table[strlen(a)][strlen(b)];
}

static void the_bounded_distance_agrees_with_the_whole_table(void **state)
{
    (void)state;
    const char *letters[] = {"a", "b", "c"};
    uint64_t seed = 3;
    for (int i = 0; i < 50000; i++) {
        char a[16] = "", b[16] = "";
        ROLL_TEXT(&seed, a, 12, letters);
        ROLL_TEXT(&seed, b, 12, letters);
        size_t limit = roll(&seed, RMI_MAX_EDITS + 1);
        assert_int_equal(rmi_edit_distance(a, b, limit), least(model_distance(a, b), limit + 1));
    }
    assert_int_equal(rmi_edit_distance("logo.pgn", "LOGO.PNG", 3), 1);
}

static void only_a_close_name_is_suggested_whatever_the_order(void **state)
{
    (void)state;
    const char *names[] = {"ui/lego.png", "ui/logo.png", "ui/logo.pgm", "ui/title.png"};
    rmi_nearest nearest;
    for (size_t first = 0; first < 4; first++) {
        rmi_nearest_init(&nearest, "ui/logo.pgn");
        for (size_t i = 0; i < 4; i++)
            rmi_nearest_offer(&nearest, names[(first + i) % 4]);
        assert_string_equal(nearest.best, "ui/logo.pgm");
    }
    rmi_nearest_init(&nearest, "ui/map.png");
    for (size_t i = 0; i < 4; i++)
        rmi_nearest_offer(&nearest, names[i]);
    assert_string_equal(nearest.best, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stars_stay_in_a_folder_and_double_stars_cross),
        cmocka_unit_test(random_globs_agree_with_backtracking),
        cmocka_unit_test(hundreds_of_stars_are_no_harder_than_one),
        cmocka_unit_test(a_glob_is_spelt_like_a_name_and_has_a_literal_folder),
        cmocka_unit_test(the_bounded_distance_agrees_with_the_whole_table),
        cmocka_unit_test(only_a_close_name_is_suggested_whatever_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
