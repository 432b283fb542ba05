/* The block-at-a-time code of names, held to a naive model. */
#include "support.h"

#include "base/hash.h"
#include "dice.h"
#include "name/block.h"
#include "name/name.h"

/* A stack of segments. It knows nothing of brackets. */
static bool model_canonical(const char *text, char *out)
{
    char copy[RM_MAX_NAME + 1];
    snprintf(copy, sizeof copy, "%s", text);
    for (char *c = copy; *c; c++) {
        if ((unsigned char)*c < 32 || *c == 127)
            return false;
        if (*c == '\\')
            *c = '/';
    }
    const char *segments[RM_MAX_NAME];
    size_t count = 0;
    for (const char *segment = strtok(copy, "/"); segment; segment = strtok(NULL, "/")) {
        bool drive = count == 0 && (*segment | 32) >= 'a' && (*segment | 32) <= 'z' && segment[1] == ':';
        if (drive || (count == 0 && strcmp(segment, "..") == 0))
            return false;
        if (strcmp(segment, "..") == 0)
            count--;
        else if (strcmp(segment, ".") != 0)
            segments[count++] = segment;
    }
    for (size_t i = 0; i < count; i++)
        out += sprintf(out, "%s%s", i ? "/" : "", segments[i]);
    return count > 0;
}

/* On the heap and with no slack, where AddressSanitizer sees a read past either end. */
static void assert_agrees_with_model(const char *text)
{
    char expected[RM_MAX_NAME + 1] = "";
    bool valid = model_canonical(text, expected);
    char *tight = strdup(text);
    rmi_name name;
    assert_result(rmi_name_parse(&name, tight), valid ? RM_OK : RM_ERR_NAME);
    if (valid) {
        assert_string_equal(name.chars, expected);
        assert_int_equal(name.length, strlen(expected));
        assert_null(name.urls);
        for (char *c = expected; *c; c++)
            *c = rmi_lower(*c);
        assert_true(name.id == rmi_hash_bytes(expected, name.length));
        assert_true(name.id == rmi_name_id(name.chars, name.length));
        assert_true(rmi_names_equal(name.chars, expected, name.length));
    }
    free(tight);
}

static void every_byte_counts_at_every_place(void **state)
{
    (void)state;
    for (size_t length = 1; length <= 35; length++) {
        for (size_t at = 0; at < length; at++) {
            char text[40] = "";
            memset(text, 'x', length);
            for (int byte = 1; byte < 256; byte++) {
                text[at] = (char)byte;
                assert_agrees_with_model(text);
            }
        }
    }
}

static void dots_and_slashes_are_seen_across_every_block_boundary(void **state)
{
    (void)state;
    const char *marks[] = {"//", "/.", "/./", "/../", "/.."};
    for (size_t mark = 0; mark < sizeof marks / sizeof *marks; mark++) {
        size_t size = strlen(marks[mark]);
        for (size_t length = size; length <= 70; length++) {
            for (size_t at = 0; at + size <= length; at++) {
                char text[72] = "";
                memset(text, 'x', length);
                memcpy(text + at, marks[mark], size);
                assert_agrees_with_model(text);
            }
        }
    }
}

static void random_names_agree_with_the_model(void **state)
{
    (void)state;
    const char *pieces[] = {
        "a", "Z",    "images",   "Creatures",         "tiles/", "x/", "/", "\\", ".", "..", ":", "(", ")",
        " ", "@[`{", "\xC3\x89", "a-rather-long-name"};
    uint64_t seed = 1;
    char text[RM_MAX_NAME + 1];
    for (int i = 0; i < 50000; i++)
        assert_agrees_with_model(ROLL_TEXT(&seed, text, i % 50 ? 10 : 56, pieces));
}

static void a_canonical_name_of_any_length_is_not_copied(void **state)
{
    (void)state;
    char text[RM_MAX_NAME + 1] = "";
    for (size_t length = 1; length <= RM_MAX_NAME; length++) {
        text[length - 1] = "ab.C-d"[(length - 1) % 6];
        rmi_name name;
        assert_ok(rmi_name_parse(&name, text));
        assert_ptr_equal(name.chars, text);
        assert_agrees_with_model(text);
    }
}

static void names_are_equal_only_up_to_ascii_letter_case(void **state)
{
    (void)state;
    for (size_t length = 1; length <= 35; length++) {
        char *a = memset(malloc(length), 'q', length);
        char *b = memset(malloc(length), 'Q', length);
        for (size_t at = 0; at < length; at++) {
            for (int byte = 0; byte < 256; byte++) {
                a[at] = (char)byte;
                b[at] = (char)(byte ^ 32);
                assert_int_equal(rmi_names_equal(a, b, length), (byte | 32) >= 'a' && (byte | 32) <= 'z');
                b[at] = (char)(byte ^ 1);
                assert_false(rmi_names_equal(a, b, length));
            }
            b[at] = a[at];
        }
        assert_true(rmi_names_equal(a, b, length));
        free(a);
        free(b);
    }
}

static void one_other_byte_anywhere_makes_bytes_differ(void **state)
{
    (void)state;
    for (size_t length = 1; length < 70; length++) {
        char *a = calloc(length, 1), *b = calloc(length, 1);
        assert_true(a && b && rmi_same_bytes(a, b, length));
        for (size_t at = 0; at < length; at++) {
            b[at] = 1;
            assert_false(rmi_same_bytes(a, b, length));
            b[at] = 0;
        }
        free(a);
        free(b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_counts_at_every_place),
        cmocka_unit_test(dots_and_slashes_are_seen_across_every_block_boundary),
        cmocka_unit_test(random_names_agree_with_the_model),
        cmocka_unit_test(a_canonical_name_of_any_length_is_not_copied),
        cmocka_unit_test(names_are_equal_only_up_to_ascii_letter_case),
        cmocka_unit_test(one_other_byte_anywhere_makes_bytes_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
