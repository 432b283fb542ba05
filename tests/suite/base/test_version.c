/* The version's numbers and its string. */
#include "support.h"

_Static_assert(RMI_HAS_ZIP == 0 || RMI_HAS_ZIP == 1, "the build gives each module's switch as a number");

static void the_version_string_spells_the_version_numbers(void **state)
{
    (void)state;
    char expected[32];
    snprintf(expected, sizeof expected, "%d.%d.%d", RM_VERSION_MAJOR, RM_VERSION_MINOR, RM_VERSION_PATCH);
    assert_string_equal(rm_version(), expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_version_string_spells_the_version_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
