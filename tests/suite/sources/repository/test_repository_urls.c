/* Where a name's own URLs and a server's redirects may lead, and which requests get the files that come from them. */
#include "files.h"
#include "site.h"

#include "sources/repository/cache/part_file.h"

static void a_name_s_own_urls_are_followed_only_to_allowed_hosts(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    scratch_write_text(s->disk, "other/files/map.txt", "elsewhere");
    const char *other = web_server_url(s->other);
    const char *name = site_format(s, "map.txt(%s/absent;%s/files/)", other, other);
    site_run(s);
    assert_load_fails(s, name, RM_ERR_NETWORK, "allowed_hosts");
    s->desc.allowed_hosts = "*.0.0.1:1; 27.0.0.1; 127.0.0.11";
    site_run(s);
    assert_load_fails(s, name, RM_ERR_NETWORK, web_server_host(s->other));
    assert_load_fails(s, site_format(s, "map.txt(%s@%s/files/)", s->desc.url, web_server_host(s->other)),
                      RM_ERR_NETWORK, "user name");
    assert_int_equal(web_server_count(s->other, "GET"), 0);

    s->desc.allowed_hosts = site_format(s, "localhost; %s ;", web_server_host(s->other));
    site_run(s);
    assert_loads(s, name, "elsewhere");
    assert_loads(s, name, "elsewhere");
    assert_int_equal(web_server_count(s->other, "GET"), 2);
}

static void a_name_s_own_url_cannot_replace_what_the_index_lists(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "real");
    scratch_write_text(s->disk, "other/a.txt", "fake");
    s->desc.allowed_hosts = "127.0.0.1";
    site_run(s);
    assert_loads(s, site_format(s, "a.txt(%s/a.txt)", web_server_url(s->other)), "real");
    assert_int_equal(web_server_count(s->other, "GET /a.txt "), 1);
}

static void a_redirect_is_followed_only_to_an_allowed_host(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    site_publish(s, "b.txt", "b");
    scratch_write_text(s->disk, "www/new place/moved", "a");
    scratch_write_text(s->disk, "other/b", "b");
    web_server_break(s->server, (web_fault){"a.txt", WEB_REDIRECT, .text = "new place/moved"});
    web_server_break(s->server,
                     (web_fault){"b.txt", WEB_REDIRECT, .text = site_format(s, "%s/b", web_server_url(s->other))});
    site_run(s);
    assert_loads(s, "a.txt", "a");
    assert_int_equal(web_server_count(s->server, "GET /new%20place/moved "), 1);
    assert_load_fails(s, "b.txt", RM_ERR_NETWORK, "it redirects to 127.0.0.1");
    assert_int_equal(web_server_count(s->other, "GET"), 0);
    s->desc.allowed_hosts = web_server_host(s->other);
    site_run(s);
    assert_loads(s, "b.txt", "b");
}

static void a_redirect_to_a_local_file_or_in_a_loop_is_refused(void **state)
{
    site *s = *state;
    const char *local = site_format(s, "file://%s", scratch_write_text(s->disk, "private.txt", "private"));
    web_server_break(s->server, (web_fault){"a.txt", WEB_REDIRECT, .text = local});
    web_server_break(s->server, (web_fault){"loop", WEB_REDIRECT, .text = "/loop"});
    s->desc.allowed_hosts = "*";
    site_run(s);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "not an http or https URL");
    assert_load_fails(s, site_format(s, "b.txt(%s/a.txt;%s)", s->desc.url, local), RM_ERR_NETWORK, "http or https");
    assert_load_fails(s, "loop", RM_ERR_NETWORK, "more than 8 times");
    assert_int_equal(web_server_count(s->server, "GET /loop "), 9);
}

static void the_environment_s_proxy_is_used_unless_the_game_says_otherwise(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    assert_int_equal(setenv("http_proxy", web_server_url(s->other), 1) | unsetenv("no_proxy") | unsetenv("NO_PROXY"),
                     0);
    site_run(s);
    assert_loads(s, "a.txt", "a");
    assert_int_equal(web_server_count(s->other, "GET"), 0);
    s->desc.proxy = NULL;
    site_run(s);
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_NETWORK); /* this proxy has nothing */
    assert_int_equal(web_server_count(s->other, site_format(s, "GET %s/" INDEX, s->desc.url)), 1);
    assert_int_equal(unsetenv("http_proxy") | setenv("no_proxy", "*", 1), 0);
    s->desc.proxy = web_server_url(s->other);
    site_run(s);
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_NETWORK);
    assert_int_equal(web_server_count(s->other, site_format(s, "GET %s/" INDEX, s->desc.url)), 2);
    assert_int_equal(unsetenv("no_proxy"), 0);
}

static void an_own_url_on_the_site_s_host_must_lie_in_the_site_s_folder(void **state)
{
    site *s = *state;
    const char *host = s->desc.url;
    scratch_write_text(s->disk, "www/forum/upload.txt", "upload");
    scratch_write_text(s->disk, "www/maps-by-players/upload.txt", "upload");
    scratch_write_text(s->disk, "www/maps/extra/a..b.txt", "inside");
    s->desc.url = site_format(s, "%s/maps", host);
    site_run(s);
    const char *outside[] = {"forum",
                             "maps-by-players",
                             "maps/../forum",
                             "maps/%2e%2E/forum",
                             "maps/..%2fforum",
                             "maps/.%2e%5cforum",
                             "maps/extra%2f..%2f..%2fforum"};
    for (size_t i = 0; i < sizeof outside / sizeof outside[0]; i++)
        assert_load_fails(s, site_format(s, "rules.txt(%s/%s/upload.txt)", host, outside[i]), RM_ERR_NETWORK,
                          "allowed_hosts");
    assert_int_equal(web_server_count(s->server, "upload"), 0);
    assert_loads(s, site_format(s, "rules.txt(%s/maps/extra/a..b.txt)", host), "inside");

    s->desc.allowed_hosts = web_server_host(s->server);
    site_run(s);
    assert_loads(s, site_format(s, "rules.txt(%s/forum/upload.txt)", host), "upload");
}

static void a_copy_from_an_own_url_serves_only_requests_that_give_that_url(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/rules.txt", "the game's");
    scratch_write_text(s->disk, "other/one", "one mod's");
    scratch_write_text(s->disk, "other/two", "another mod's");
    const char *one = site_format(s, "rules.txt(%s/one)", web_server_url(s->other));
    const char *two = site_format(s, "rules.txt(%s/two)", web_server_url(s->other));
    s->desc.allowed_hosts = web_server_host(s->other);
    for (int offline = 0; offline < 2; offline++) {
        s->desc.offline = offline;
        site_run(s);
        assert_loads(s, one, "one mod's");
        assert_loads(s, two, "another mod's");
        assert_loads(s, "rules.txt", "the game's");
    }
}

static void an_own_url_cannot_add_a_name_to_an_indexed_site(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    scratch_write_text(s->disk, "other/upload", "a mod's");
    s->desc.allowed_hosts = web_server_host(s->other);
    site_run(s);
    assert_loads(s, site_format(s, "rules.txt(%s/upload)", web_server_url(s->other)), "a mod's");
    assert_load_fails(s, "rules.txt", RM_ERR_NOT_FOUND, "not found");
    assert_lists(s->f->rm, NULL, "a.txt");
}

static void a_request_without_a_url_does_not_share_the_download_of_one_with(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/rules.txt", "the game's");
    scratch_write_text(s->disk, "other/rules.txt", "a mod's");
    web_server_break(s->other, (web_fault){"rules", WEB_MUTE});
    s->desc.allowed_hosts = web_server_host(s->other);
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_handle mod = rm_acquire_async(rm, s->blob, site_format(s, "rules.txt(%s/)", web_server_url(s->other)));
    UPDATE_UNTIL(rm, web_server_held(s->other) == 1);
    assert_streams_as(rm, "rules.txt", "the game's");
    web_server_heal(s->other);
    assert_ok(rm_wait(rm, mod, RM_FOREVER));
    assert_int_equal(((const rm_bytes *)rm_get(rm, mod))->size, strlen("a mod's"));
    assert_ok(rm_release(rm, mod));
}

static void a_resource_from_an_own_url_is_not_reloaded_by_an_unrelated_change(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "old");
    scratch_write_text(s->disk, "www/upload", "a mod's");
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_handle mod = rm_acquire(rm, s->blob, site_format(s, "rules.txt(%s/upload)", s->desc.url));
    rm_handle changing = rm_acquire(rm, s->blob, "a.txt");
    uint32_t revision = rm_revision(rm, mod), first = rm_revision(rm, changing);
    site_publish(s, "a.txt", "new");
    assert_ok(rm_refresh_repository(rm, s->mount, RM_FOREVER));
    UPDATE_UNTIL(rm, rm_revision(rm, changing) != first);
    assert_int_equal(rm_revision(rm, mod), revision);
    assert_int_equal(web_server_count(s->server, "upload"), 1);
    assert_ok(rm_release(rm, mod));
    assert_ok(rm_release(rm, changing));
}

static rm_result load_as_blob(rm_load *load, void *blob)
{
    rm_load_depend(load, *(rm_type *)blob, rm_load_name(load));
    rm_load_set_data(load, blob, 0);
    return RM_OK;
}

static void a_dependency_on_the_same_file_is_downloaded_from_the_same_url(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/upload", "a mod's");
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_type wrapper = rm_register_type(rm, &(rm_type_desc){.name = "wrapper"});
    assert_ok(rm_register_loader(rm, &(rm_loader_desc){.type = wrapper, .load = load_as_blob, .user = &s->blob}));
    rm_request request = {.type = wrapper, .name = site_format(s, "rules(%s/upload)", s->desc.url)};
    assert_ok(rm_status(rm, fixture_hold(s->f, rm_acquire_ex(rm, &request))));
    assert_int_equal(web_server_count(s->server, "GET /upload "), 1);
}

static void an_own_url_s_copy_that_version_1_cached_is_found_by_that_url_alone(void **state)
{
    site *s = *state;
    rmi_disk_cache cache = {0};
    rmi_download_record record = {.name = "rules.txt", .size = 3};
    (void)snprintf(cache.folder, sizeof cache.folder, "%s", scratch_make_folder(s->disk, "cache"));
    (void)snprintf(cache.site, sizeof cache.site, "%s/", s->desc.url);
    (void)snprintf(record.url, sizeof record.url, "%s/upload", s->desc.url);
    memcpy(record.site, cache.site, sizeof record.site);
    assert_ok(rmi_sha256_of("mod", 3, record.sha256));
    rmi_disk_cache_key site_key = rmi_disk_cache_key_of(&cache, record.name, "");
    scratch_write_text(s->disk, site_format(s, "cache/%s-%.32s.rmdata", site_key.hex, record.sha256), "mod");
    assert_ok(rmi_disk_cache_write_record(&cache, &site_key, &record));

    s->desc.offline = true;
    site_run(s);
    assert_load_fails(s, "rules.txt", RM_ERR_NOT_FOUND, "not found");
    assert_loads(s, site_format(s, "rules.txt(%s)", record.url), "mod");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_name_s_own_urls_are_followed_only_to_allowed_hosts),
        WITH_SITE(a_name_s_own_url_cannot_replace_what_the_index_lists),
        WITH_SITE(a_redirect_is_followed_only_to_an_allowed_host),
        WITH_SITE(a_redirect_to_a_local_file_or_in_a_loop_is_refused),
        WITH_SITE(the_environment_s_proxy_is_used_unless_the_game_says_otherwise),
        WITH_SITE(an_own_url_on_the_site_s_host_must_lie_in_the_site_s_folder),
        WITH_EACH_SITE(a_copy_from_an_own_url_serves_only_requests_that_give_that_url),
        WITH_SITE(an_own_url_cannot_add_a_name_to_an_indexed_site),
        WITH_EACH_SITE(a_request_without_a_url_does_not_share_the_download_of_one_with),
        WITH_SITE(a_resource_from_an_own_url_is_not_reloaded_by_an_unrelated_change),
        WITH_SITE(a_dependency_on_the_same_file_is_downloaded_from_the_same_url),
        WITH_SITE(an_own_url_s_copy_that_version_1_cached_is_found_by_that_url_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
