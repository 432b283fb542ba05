/* resmgr publish and resmgr empty-cache, run as a program. */
#include "site.h"
#include "tool.h"

static void a_site_that_the_tool_published_loads_and_its_cache_can_be_emptied(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "source/a.txt", "abc");
    scratch_write_text(s->disk, "source/.hidden", "dot");
    assert_contains(TOOL(0, s->disk, "publish", "source", "-o", "www")->out, "www: 1 file (0 manifests)");
    assert_contains(TOOL(0, s->disk, "publish", "source", "-o", "www", "--dot-files", "--json")->out, "\"bytes\": 6");
    site_run(s);
    assert_loads(s, "a.txt", "abc");
    assert_loads(s, ".hidden", "dot");

    const char *freed = site_format(s, "\"freed_bytes\": %d", (int)site_cache_bytes(s, ""));
    scratch_write_text(s->disk, "cache/mine", "");
    assert_contains(TOOL(0, s->disk, "empty-cache", "cache", "--json")->out, freed);
    assert_int_equal(site_cache_count(s, ""), 1);
}

static void publishing_says_what_is_wrong(void **state)
{
    assert_contains(TOOL(2, *state, "publish", "source")->err, "--output SITE");
    assert_contains(TOOL(3, *state, "publish", "absent", "-o", "www")->err, "absent");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SITE(a_site_that_the_tool_published_loads_and_its_cache_can_be_emptied),
        WITH_SCRATCH(publishing_says_what_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
