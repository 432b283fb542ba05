/* Finding a listed file: by its hash where the site has such copies, and past a CDN that holds an old answer. */
#include "site.h"

#define BY_HASH "/resmgr-by-hash/"

static void a_file_is_fetched_by_its_hash_so_an_old_copy_of_its_path_does_no_harm(void **state)
{
    site *s = *state;
    s->by_hash = true;
    site_publish(s, "a.txt", "new");
    web_server_break(s->server, (web_fault){"/a.txt", WEB_STATUS, 200, .body = "old"});
    site_run(s);
    assert_loads(s, "a.txt", "new");
    assert_int_equal(web_server_count(s->server, "GET " BY_HASH), 1);
    assert_int_equal(web_server_count(s->server, "a.txt"), 0);
}

static void a_player_with_an_old_index_gets_the_version_that_it_lists(void **state)
{
    site *s = *state;
    s->by_hash = true;
    site_publish(s, "a.txt", "old");
    site_run(s);
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    site_publish(s, "a.txt", "new");
    assert_loads(s, "a.txt", "old");
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_loads(s, "a.txt", "new");
}

static void a_site_that_was_uploaded_without_its_copies_by_hash_is_asked_by_name(void **state)
{
    site *s = *state;
    s->by_hash = true;
    const size_t statuses[] = {404, 403, 200};
    for (size_t i = 0; i < 3; i++) {
        const char *name = site_format(s, "%zu.txt", statuses[i]);
        site_publish(s, name, name);
        web_server_heal(s->server);
        web_server_break(s->server, (web_fault){BY_HASH, WEB_STATUS, statuses[i]});
        site_run(s);
        assert_loads(s, name, name);
    }
}

static void a_cdn_s_old_copy_of_a_path_is_bypassed_on_the_second_try(void **state)
{
    site *s = *state;
    const char *bypassed_by[] = {"?sha256=", "Cache-Control: no-cache"};
    for (size_t i = 0; i < 2; i++) {
        const char *text = site_format(s, "new %zu", i);
        site_publish(s, "a.txt", text);
        web_server_heal(s->server);
        if (i == 1) /* this one also refuses a query */
            web_server_break(s->server, (web_fault){"?", WEB_STATUS, 400});
        web_server_break(s->server, (web_fault){"a.txt", WEB_STATUS, 200, .body = "old", .unless = bypassed_by[i]});
        site_run(s);
        assert_loads(s, "a.txt", text);
    }
    assert_int_equal(web_server_count(s->server, "a.txt?sha256="), 2);
}

static void a_cdn_s_old_404_is_bypassed_on_the_second_try(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    web_server_break(s->server, (web_fault){"a.txt", WEB_STATUS, 404, .unless = "no-cache"});
    site_run(s);
    assert_loads(s, "a.txt", "a");
}

static void a_cdn_that_still_has_the_index_of_version_1_finds_its_files_after_a_publish(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "old");
    char *index = slurp_file(scratch_path(s->disk, "www/" INDEX), NULL);
    web_server_break(s->server, (web_fault){INDEX, WEB_STATUS, 200, .body = site_format(s, "%s", index)});
    free(index);
    s->by_hash = true;
    site_publish(s, "a.txt", "new");
    site_run(s);
    assert_loads(s, "a.txt", "old");
}

static void many_missing_files_cause_few_requests_for_the_index(void **state)
{
    site *s = *state;
    site_publish_many(s, "file", 60);
    web_server_break(s->server, (web_fault){"/file", WEB_STATUS, 404});
    s->desc.connections = 2;
    site_run(s);
    assert_int_equal(site_load_many(s, "file", 60), 0);
    /* The first, two at once, and then one in ten seconds at most. */
    assert_in_range(web_server_count(s->server, INDEX), 2, 3 + PATIENCE_SECONDS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_file_is_fetched_by_its_hash_so_an_old_copy_of_its_path_does_no_harm),
        WITH_SITE(a_player_with_an_old_index_gets_the_version_that_it_lists),
        WITH_SITE(a_site_that_was_uploaded_without_its_copies_by_hash_is_asked_by_name),
        WITH_EACH_SITE(a_cdn_s_old_copy_of_a_path_is_bypassed_on_the_second_try),
        WITH_SITE(a_cdn_s_old_404_is_bypassed_on_the_second_try),
        WITH_SITE(a_cdn_that_still_has_the_index_of_version_1_finds_its_files_after_a_publish),
        WITH_SITE(many_missing_files_cause_few_requests_for_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
