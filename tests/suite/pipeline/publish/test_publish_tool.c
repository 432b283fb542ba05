/* The tool's commands at both ends of a repository, run as a program. */
#include "site.h"
#include "tool.h"

#include <signal.h>
#include <unistd.h>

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

static void the_tool_lists_and_installs_from_a_repository(void **state)
{
    site *s = *state;
    if (!RMI_HAS_XML)
        skip_because("this build has no XML");
    scratch_write_text(s->disk, "source/pit.xml", "<Resource author='Ann' category='' name='pit' type='level'/>");
    scratch_write_text(s->disk, "source/new.xml", "<Resource name='new' format-version='2'/>");
    assert_contains(TOOL(0, s->disk, "publish", "source", "-o", "www")->err,
                    "\"new.xml\" is published with no metadata");

    const char *url = web_server_url(s->server), *pit = "Ann/pit-1.0.level.xml";
    assert_int_equal(setenv("no_proxy", "127.0.0.1", 1), 0);
    assert_contains(TOOL(2, s->disk, "catalog", "--repository", url)->err, "--cache FOLDER");
    assert_contains(TOOL(0, s->disk, "catalog", "--repository", url, "--cache", "cache", "--origin", "remote")->out,
                    pit);
    TOOL(0, s->disk, "install", pit, "--user", "mine", "--repository", url, "--cache", "cache");
    assert_true(scratch_exists(s->disk, "mine/Ann/pit-1.0.level.xml"));
    web_server_stop(s->server);
    assert_contains(TOOL(0, s->disk, "catalog", "--repository", url, "--cache", "cache", "--offline")->out, "cached");
}

static void publishing_says_what_is_wrong(void **state)
{
    assert_contains(TOOL(2, *state, "publish", "source")->err, "--output SITE");
    assert_contains(TOOL(3, *state, "publish", "absent", "-o", "www")->err, "absent");
}

static void each_refusal_names_the_flag_that_lifts_it(void **state)
{
    scratch_write_text(*state, "source/README", "the content's");
    scratch_write_text(*state, "source/.env", "secret");
    scratch_write_text(*state, "www/README", "the project's");
    assert_contains(TOOL(3, *state, "publish", "source", "-o", "www")->err, "--force");
    assert_contains(TOOL(0, *state, "publish", "source", "-o", "www", "--force")->out, "left out 1");

    assert_int_equal(symlink("../shared", scratch_path(*state, "source/art")), 0);
    assert_contains(TOOL(1, *state, "publish", "source", "-o", "www")->err, "art: ");
    scratch_write_text(*state, "shared/a", "a");
    assert_contains(TOOL(3, *state, "publish", "source", "-o", "www")->err, "--trusted");
    TOOL(0, *state, "publish", "source", "-o", "www", "--trusted");
    assert_file_is(*state, "www/art/a", "a");
}

static void an_interrupted_publish_cleans_up_and_says_so(void **state)
{
    /* A sparse file: minutes of hashing, in no space. */
    assert_int_equal(truncate(scratch_write_text(*state, "source/huge", ""), (int64_t)200 << 30), 0);
    static tool_run run;
    tool_start(&run, *state, (const char *[]){"publish", "source", "-o", "www", "--json", NULL}, -1);
    const char *locked = scratch_path(*state, "www/.resmgr");
    WAIT_UNTIL(access(locked, F_OK) == 0);
    process_signal(run.process, SIGTERM);
    tool_finish(&run);
    assert_int_equal(run.code, 130);
    assert_contains(run.out, "RM_ERR_CANCELLED");
    assert_false(scratch_exists(*state, "www"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SITE(a_site_that_the_tool_published_loads_and_its_cache_can_be_emptied),
        WITH_SITE(the_tool_lists_and_installs_from_a_repository),
        WITH_SCRATCH(publishing_says_what_is_wrong),
        WITH_SCRATCH(each_refusal_names_the_flag_that_lifts_it),
        WITH_SCRATCH(an_interrupted_publish_cleans_up_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
