/* Manifests and the catalog over a repository on loopback. */
#include "site.h"

#define PIT "Ann/pit-1.level.xml"
#define SHA256_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static void publish_pit(site *s)
{
    site_publish(s, "Ann/floor.txt", "abc");
    site_publish(s, "std/wall.txt", "the server's");
    site_publish(s, "settings.xml", "<settings/>");
    site_publish(s, "Bob/hum-2.song.xml", "<Resource author='Bob' category='' name='hum' version='2'/>");
    site_publish(s, PIT,
                 "<Resource author='Ann' category='' name='pit' version='1' type='level'><Files>"
                 "<File src='./floor.txt' sha256='" SHA256_OF_ABC "'/><File src='std/wall.txt'/></Files></Resource>");
}

static bool append_entry(const rm_catalog_entry *entry, void *text)
{
    sprintf((char *)text + strlen(text), "%s/%s:%d ", entry->metadata.name, entry->metadata.type, (int)entry->origin);
    return true;
}

static void assert_catalog(site *s, rm_catalog_query query, const char *expected)
{
    char text[256] = "";
    assert_ok(rm_list_catalog(s->f->rm, &query, append_entry, text));
    assert_string_equal(text, expected);
}

static void a_resource_goes_from_remote_to_cached_to_installed(void **state)
{
    site *s = *state;
    publish_pit(s);
    scratch_write_text(s->f->folder, "std/wall.txt", "the game's own");
    scratch_write_text(s->f->folder, "arena.level.xml", "<Resource name='arena'/>");
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_install_desc install = {.folder = scratch_make_folder(s->disk, "user")};
    rm_catalog_query all = {.installed = rm_mount_dir(rm, install.folder, NULL)};
    assert_ok(rm_refresh_repository(rm, s->mount, RM_FOREVER));
    assert_catalog(s, all, "arena/level:1 hum/song:8 pit/level:8 ");
    assert_catalog(s, (rm_catalog_query){.type = "level", .origins = RM_ORIGIN_REMOTE}, "pit/level:8 ");
    assert_int_equal(web_server_count(s->server, ".xml "), 0);

    assert_ok(rm_install(rm, PIT, &install));
    assert_true(scratch_exists(s->disk, "user/" PIT) && scratch_exists(s->disk, "user/Ann/floor.txt"));
    assert_false(scratch_exists(s->disk, "user/std"));
    assert_catalog(s, all, "arena/level:1 hum/song:8 pit/level:2 ");
    assert_ok(rm_uninstall(rm, PIT, &install));
    assert_catalog(s, all, "arena/level:1 hum/song:8 pit/level:4 ");
}

static void a_download_that_fails_installs_nothing(void **state)
{
    site *s = *state;
    publish_pit(s);
    site_run(s);
    web_server_break(s->server, (web_fault){.path = "wall.txt", .kind = WEB_STATUS, .number = 500});
    assert_result(rm_install(s->f->rm, PIT, &(rm_install_desc){.folder = scratch_path(s->disk, "user"), .force = true}),
                  RM_ERR_DEPENDENCY);
    assert_contains(rm_last_message(), "500");
    assert_false(scratch_exists(s->disk, "user"));
}

/* Holds every answer back until four are open at once. */
static bool heal_once_four_are_held(uint64_t done, uint64_t total, void *user)
{
    (void)done, (void)total;
    site *s = user;
    if (web_server_held(s->server) >= 4)
        web_server_heal(s->server);
    return true;
}

static bool cancel_once_one_is_held(uint64_t done, uint64_t total, void *user)
{
    (void)done, (void)total;
    return web_server_held(((site *)user)->server) == 0;
}

static rm_install_desc hold_back_the_parts_of_a_resource(site *s, rm_catalog_progress progress)
{
    for (int i = 0; i < 4; i++)
        site_publish(s, site_format(s, "Ann/part%d.txt", i), site_format(s, "part %d", i));
    site_publish(s, PIT,
                 "<Resource author='Ann' category='' name='pit' version='1' type='level'><Files>"
                 "<File src='./part0.txt'/><File src='./part1.txt'/><File src='./part2.txt'/><File src='./part3.txt'/>"
                 "</Files></Resource>");
    site_run(s);
    web_server_break(s->server, (web_fault){.path = "part", .kind = WEB_MUTE});
    return (rm_install_desc){.folder = scratch_path(s->disk, "user"), .progress = progress, .user = s};
}

static void an_install_downloads_several_files_at_once(void **state)
{
    site *s = *state;
    rm_install_desc install = hold_back_the_parts_of_a_resource(s, heal_once_four_are_held);
    assert_ok(rm_install(s->f->rm, PIT, &install));
    assert_file_is(s->disk, "user/Ann/part3.txt", "part 3");
    assert_int_equal(web_server_count(s->server, "/part"), 4);
}

static void an_install_is_cancelled_while_it_waits_for_a_download(void **state)
{
    site *s = *state;
    rm_install_desc install = hold_back_the_parts_of_a_resource(s, cancel_once_one_is_held);
    assert_result(rm_install(s->f->rm, PIT, &install), RM_ERR_CANCELLED);
    assert_false(scratch_exists(s->disk, "user"));
}

static void a_files_own_url_is_followed_and_its_sha256_checked(void **state)
{
    site *s = *state;
    publish_pit(s);
    scratch_write_text(s->disk, "other/good", "abc");
    scratch_write_text(s->disk, "other/bad", "abd");
    const char *url = web_server_url(s->other);
    scratch_write_text(s->f->folder, "map.xml",
                       site_format(s,
                                   "<Resource name='map'><Files>"
                                   "<File id='good' src='./good.txt(%s/good)' sha256='" SHA256_OF_ABC "'/>"
                                   "<File id='bad' src='./bad.txt(%s/bad)' sha256='" SHA256_OF_ABC "' optional='true'/>"
                                   "</Files></Resource>",
                                   url, url));
    s->desc.allowed_hosts = web_server_host(s->other);
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_register_text(rm);
    rm_handle map = fixture_hold(s->f, rm_acquire(rm, rm_register_manifest(rm), "map.xml"));
    assert_string_equal(rm_message(rm, map), "");
    const rm_text *good = rm_get(rm, rm_manifest_handle(rm_get(rm, map), "good"));
    assert_string_equal(good->chars, "abc");
    assert_result(rm_status(rm, rm_manifest_handle(rm_get(rm, map), "bad")), RM_ERR_CORRUPT);
    assert_int_equal(web_server_count(s->other, "GET /good "), 1);
}

static void a_moviepack_is_downloaded_without_its_targets(void **state)
{
    site *s = *state;
    site_publish(s, "Ann/sign.txt", "neon");
    site_publish(s, "Ann/neon-1.moviepack.xml",
                 "<Resource author='Ann' category='' name='neon' version='1'><Moviepack>"
                 "<Prefer virtual='sign' type='blob'><File src='./sign.txt'/></Prefer></Moviepack></Resource>");
    site_run(s);
    assert_ok(rm_apply_moviepack(s->f->rm, "Ann/neon-1.moviepack.xml"));
    assert_int_equal(web_server_count(s->server, "sign.txt"), 0);
    assert_loads(s, "virtual/sign", "neon");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_resource_goes_from_remote_to_cached_to_installed),
        WITH_EACH_SITE(a_download_that_fails_installs_nothing),
        WITH_EACH_SITE(an_install_downloads_several_files_at_once),
        WITH_EACH_SITE(an_install_is_cancelled_while_it_waits_for_a_download),
        WITH_EACH_SITE(a_files_own_url_is_followed_and_its_sha256_checked),
        WITH_EACH_SITE(a_moviepack_is_downloaded_without_its_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
