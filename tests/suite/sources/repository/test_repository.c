/* Repositories on a server that behaves: the index, ranking, listing, revalidation and reloading. */
#include "files.h"
#include "site.h"

static void a_file_is_downloaded_once_and_then_comes_from_the_cache(void **state)
{
    site *s = *state;
    site_publish(s, "Maps/Pit.txt", "a pit");
    site_publish(s, "unwanted.txt", "no");
    site_run(s);
    assert_loads(s, "maps\\PIT.txt", "a pit");
    assert_streams_as(s->f->rm, "maps/pit.txt", "a pit");
    site_run(s);
    assert_loads(s, "maps/pit.txt", "a pit");
    assert_int_equal(web_server_count(s->server, "GET /Maps/Pit.txt "), 1);
    assert_int_equal(web_server_count(s->server, "unwanted"), 0);
    assert_int_equal(web_server_count(s->server, "If-None-Match: "), 1); /* the second run's index */
}

static void a_name_that_the_index_lacks_is_not_asked_for(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    scratch_write_text(s->disk, "www/stray.txt", "stray");
    site_run(s);
    assert_load_fails(s, "stray.txt", RM_ERR_NOT_FOUND, web_server_url(s->server));
    assert_int_equal(web_server_count(s->server, "stray"), 0);
}

static void without_an_index_the_name_is_escaped_in_the_case_asked_for(void **state)
{
    site *s = *state;
    skip_on_windows("Windows allows no such names");
    scratch_write_text(s->disk, "www/My Maps/#1 & 100%?caf\xC3\xA9.txt", "odd");
    scratch_write_text(s->disk, "www/empty.txt", "");
    site_run(s);
    assert_loads(s, "My Maps/#1 & 100%?caf\xC3\xA9.txt", "odd");
    assert_loads(s, "my maps/#1 & 100%?CAF\xC3\xA9.txt", "odd");
    assert_int_equal(web_server_count(s->server, "GET /My%20Maps/%231%20%26%20100%25%3Fcaf%C3%A9.txt "), 1);
    assert_loads(s, "empty.txt", "");
    assert_load_fails(s, "later.txt", RM_ERR_NOT_FOUND, "not found");
    scratch_write_text(s->disk, "www/later.txt", "now");
    assert_loads(s, "later.txt", "now");
}

static void a_repository_ranks_below_local_mounts_unless_told_otherwise(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "remote");
    scratch_write_text(s->f->folder, "a.txt", "local");
    scratch_write_text(s->f->folder, "b.txt", "only local");
    s->desc.mount.priority = 100;
    site_run(s);
    assert_loads(s, "a.txt", "local");
    s->desc.rank_with_local = true;
    site_run(s);
    assert_loads(s, "a.txt", "remote");
    assert_loads(s, "b.txt", "only local");
}

static void a_dead_server_that_ranks_first_does_not_hide_local_files(void **state)
{
    site *s = *state;
    scratch_write_text(s->f->folder, "a.txt", "local");
    web_server_stop(s->server);
    s->desc.rank_with_local = true;
    site_run(s);
    assert_loads(s, "a.txt", "local");
}

static void a_second_repository_has_what_the_first_lacks(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/a.txt", "first");
    site_run(s);
    s->desc.url = web_server_url(s->other);
    must_mount(rm_mount_repository(s->f->rm, &s->desc));
    assert_loads(s, "a.txt", "first");
    assert_load_fails(s, "b.txt", RM_ERR_NOT_FOUND, "not found");
    scratch_write_text(s->disk, "other/a.txt", "second");
    assert_loads(s, "a.txt", "second");
}

static void the_cache_serves_when_the_server_is_gone(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    site_publish(s, "b.txt", "b");
    site_run(s);
    assert_loads(s, "a.txt", "a");
    web_server_stop(s->server);
    site_run(s);
    assert_loads(s, "a.txt", "a");
    assert_load_fails(s, "b.txt", RM_ERR_NETWORK, "/b.txt");
    assert_load_fails(s, "c.txt", RM_ERR_NOT_FOUND, "not found");
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_NETWORK);
    assert_lists(s->f->rm, NULL, "a.txt b.txt");
}

static void offline_asks_nothing_of_the_server(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    site_publish(s, "b.txt", "b");
    site_run(s);
    assert_loads(s, "a.txt", "a");
    size_t requests = web_server_count(s->server, "GET");
    s->desc.offline = true;
    site_run(s);
    assert_loads(s, "a.txt", "a");
    assert_load_fails(s, "b.txt", RM_ERR_NETWORK, "offline");
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_NETWORK);
    assert_int_equal(web_server_count(s->server, "GET"), requests);
}

static void the_next_run_gets_what_was_published_meanwhile(void **state)
{
    site *s = *state;
    site_publish(s, "withdrawn.txt", "w");
    site_publish(s, "a.txt", "old");
    site_run(s);
    assert_loads(s, "a.txt", "old");
    assert_loads(s, "withdrawn.txt", "w");
    scratch_remove(s->disk, "source/withdrawn.txt");
    site_publish(s, "a.txt", "new");
    site_run(s);
    assert_loads(s, "a.txt", "new");
    assert_load_fails(s, "withdrawn.txt", RM_ERR_NOT_FOUND, "not found");
}

static void a_file_that_was_published_after_the_index_came_still_loads(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "old");
    site_run(s);
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    site_publish(s, "a.txt", "new and longer");
    assert_loads(s, "a.txt", "new and longer");
}

static bool starts_with(site *s, rm_handle handle, char first)
{
    const rm_bytes *bytes = rm_get(s->f->rm, handle);
    return bytes && *(const char *)bytes->data == first;
}

static void a_refresh_reloads_what_changed_and_mends_what_was_missing(void **state)
{
    site *s = *state;
    site_publish(s, "same.txt", "same");
    site_publish(s, "a.txt", "old");
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_handle changed = fixture_hold(s->f, rm_acquire(rm, s->blob, "a.txt"));
    rm_handle same = fixture_hold(s->f, rm_acquire(rm, s->blob, "same.txt"));
    rm_handle missing = fixture_hold(s->f, rm_acquire(rm, s->blob, "b.txt"));
    assert_result(rm_status(rm, missing), RM_ERR_NOT_FOUND);
    uint32_t revision = rm_revision(rm, same);

    site_publish(s, "a.txt", "new");
    site_publish(s, "b.txt", "b");
    assert_ok(rm_refresh_repository(rm, s->mount, RM_FOREVER));
    UPDATE_UNTIL(rm, starts_with(s, changed, 'n') && starts_with(s, missing, 'b'));
    assert_int_equal(rm_revision(rm, same), revision);
}

static void a_held_resource_is_not_reloaded_until_the_game_asks(void **state)
{
    site *s = *state;
    site_publish(s, "held.txt", "old");
    site_publish(s, "other.txt", "old");
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_handle held = rm_acquire(rm, s->blob, "held.txt");
    const void *data = rm_get(rm, held);

    site_publish(s, "held.txt", "new");
    site_publish(s, "other.txt", "new");
    site_publish(s, "later.txt", "later");
    assert_loads(s, "other.txt", "new"); /* its hash was out of date, so this has fetched the new index */
    assert_loads(s, "later.txt", "later");
    for (int frame = 0; frame < 5; frame++)
        rm_update(rm, RM_FOREVER);
    assert_ptr_equal(rm_get(rm, held), data);
    assert_int_equal(web_server_count(s->server, "GET /held.txt"), 1);

    assert_ok(rm_refresh_repository(rm, s->mount, RM_FOREVER)); /* a 304 */
    UPDATE_UNTIL(rm, starts_with(s, held, 'n'));
    assert_ok(rm_release(rm, held));
}

static void a_loop_of_short_refreshes_waits_for_one_request(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    site_run(s);
    rm_manager *rm = s->f->rm;
    assert_ok(rm_refresh_repository(rm, s->mount, RM_FOREVER));
    site_publish(s, "b.txt", "b");
    web_server_break(s->server, (web_fault){INDEX, WEB_MUTE});
    while (web_server_held(s->server) == 0)
        assert_result(rm_refresh_repository(rm, s->mount, 1000), RM_ERR_TIMEOUT);
    assert_result(rm_refresh_repository(rm, s->mount, 1000), RM_ERR_TIMEOUT);
    web_server_heal(s->server);
    web_server_break(s->server, (web_fault){INDEX, WEB_MUTE}); /* a further request would never be answered */
    UPDATE_UNTIL(rm, rm_refresh_repository(rm, s->mount, 0) == RM_OK);
    assert_lists(rm, NULL, "a.txt b.txt");
}

#if RMI_HAS_UNICODE
static void a_name_in_another_unicode_form_loads_before_the_index_has_come_and_offline(void **state)
{
    site *s = *state;
    site_publish(s, "game/the\xCC\x81.txt", "tea");
    site_publish(s, "outside.txt", "");
    s->desc.mount = (rm_mount_desc){.root = "game", .at = "dlc"};
    for (int offline = 0; offline < 2; offline++) {
        s->desc.offline = offline;
        site_run(s);
        assert_loads(s, "dlc/th\xC3\xA9.txt", "tea");
        assert_loads(s, "dlc/the\xCC\x81.txt", "tea");
        assert_load_fails(s, "dlc/outside.txt", RM_ERR_NOT_FOUND, "not found");
    }
    assert_contains(site_cached_names(s), "dlc/th");
    assert_int_equal(web_server_count(s->server, "GET /game/the%CC%81.txt "), 1);
}
#endif

static rm_result note_trust(rm_load *load, void *trusted)
{
    *(bool *)trusted = rm_load_trusted(load);
    return rm_load_fail(load, RM_ERR_CORRUPT, "noted");
}

static void a_repository_is_never_trusted(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    s->desc.mount.trusted = true;
    site_run(s);
    bool trusted = true;
    s->blob = rm_register_type(s->f->rm, &(rm_type_desc){.name = "probe"});
    assert_ok(rm_register_loader(s->f->rm, &(rm_loader_desc){.type = s->blob, .load = note_trust, .user = &trusted}));
    assert_load_fails(s, "a.txt", RM_ERR_CORRUPT, "noted");
    assert_false(trusted);
}

static void a_watched_repository_notices_a_new_index_by_itself(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "old");
    s->desc.mount.watch = true;
    s->desc.revalidate_s = 1;
    site_run(s);
    rm_handle handle = fixture_hold(s->f, rm_acquire(s->f->rm, s->blob, "a.txt"));
    site_publish(s, "a.txt", "new");
    UPDATE_UNTIL(s->f->rm, starts_with(s, handle, 'n'));
}

static void a_file_with_no_index_is_revalidated_by_its_etag(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/a.txt", "old");
    site_run(s);
    assert_loads(s, "a.txt", "old");
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_loads(s, "a.txt", "old");
    assert_int_equal(web_server_count(s->server, "If-None-Match: "), 1);

    scratch_write_text(s->disk, "www/a.txt", "new");
    site_run(s);
    assert_loads(s, "a.txt", "old"); /* current for an hour */
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_loads(s, "a.txt", "new");
    assert_int_equal(site_cache_count(s, ".rmdata"), 1);

    scratch_remove(s->disk, "www/a.txt");
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_load_fails(s, "a.txt", RM_ERR_NOT_FOUND, "not found");
    assert_int_equal(site_cache_count(s, ""), 0);
}

static bool describe_file(const rm_repository_file *file, void *user)
{
    char *text = user;
    (void)snprintf(text + strlen(text), 200, "%s %d %.8s %d%d%d %s|", file->path, (int)file->size, file->sha256,
                   file->cached, file->indexed, file->manifest, file->metadata.author);
    return true;
}

static void a_listing_has_the_index_and_what_was_cached_beside_it(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "abc");
    site_publish(s, "c.txt", "");
    scratch_write_text(s->disk, "www/extra", "abc");
    s->desc.mount.at = "/dlc\\";
    site_run(s);
    assert_loads(s, "dlc/a.txt", "abc");
    assert_loads(s, site_format(s, "dlc/B.txt(%s/extra)", s->desc.url), "abc");
    char text[1024] = "";
    assert_ok(rm_list_repository(s->f->rm, s->mount, describe_file, text));
    assert_string_equal(text, "dlc/a.txt 3 ba7816bf 110 |dlc/B.txt 3 ba7816bf 100 |dlc/c.txt 0 e3b0c442 010 |");

    assert_result(rm_list_repository(s->f->rm, s->f->mount, describe_file, text), RM_ERR_STALE);
    rm_stream *open = rm_stream_open(s->f->rm, "dlc/a.txt");
    assert_ok(rm_unmount(s->f->rm, s->mount));
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_STALE);
    rm_stream_close(open);
}

static void assert_refused(site *s, rm_repository_desc desc, rm_result result, const char *part)
{
    desc.url = desc.url ? desc.url : s->desc.url;
    desc.cache_dir = desc.cache_dir ? desc.cache_dir : s->desc.cache_dir;
    desc.offline = true;
    assert_int_equal(rm_mount_repository(s->f->rm, &desc).bits, 0);
    assert_result(rm_last_result(), result);
    assert_contains(rm_last_message(), part);
}

static void a_bad_desc_is_refused_with_its_cause(void **state)
{
    site *s = *state;
    const char *host = web_server_host(s->server);
    assert_int_equal(rm_mount_repository(s->f->rm, NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
    assert_refused(s, (rm_repository_desc){.url = ""}, RM_ERR_ARGUMENT, "http or https");
    assert_refused(s, (rm_repository_desc){.url = host}, RM_ERR_ARGUMENT, "http or https");
    assert_refused(s, (rm_repository_desc){.mirrors = site_format(s, "ftp://%s/", host)}, RM_ERR_ARGUMENT, "ftp://");
    assert_refused(s, (rm_repository_desc){.url = site_format(s, "http://%s/?a", host)}, RM_ERR_ARGUMENT, "query");
    assert_refused(s, (rm_repository_desc){.url = site_format(s, "http://a:b@%s/", host)}, RM_ERR_ARGUMENT, "password");
    assert_refused(s, (rm_repository_desc){.allowed_hosts = s->desc.url}, RM_ERR_ARGUMENT, "is not a host");
    assert_refused(s, (rm_repository_desc){.allowed_hosts = "*host"}, RM_ERR_ARGUMENT, "is not a host");
    assert_refused(s, (rm_repository_desc){.ca_file = scratch_path(s->disk, "no.pem")}, RM_ERR_NOT_FOUND, "ca_file");
    assert_refused(s, (rm_repository_desc){.cache_dir = scratch_write_text(s->disk, "file", "")}, RM_ERR_IO,
                   "cache_dir");
    assert_refused(s, (rm_repository_desc){.mount.at = "../up"}, RM_ERR_NAME, "../up");
}

/* False once the allocator was not asked for that many blocks. */
static bool download_with_one_refusal(site *s, size_t after)
{
    fixture_restart(s->f, NULL, NULL);
    rm_manager *rm = s->f->rm;
    s->blob = rm_register_blob(rm);
    assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    counting_allocator_refuse(&s->f->memory, after, 1);
    s->mount = rm_mount_repository(rm, &s->desc);
    const char *name = site_format(s, "a.txt(%s/a.txt)", s->desc.url);
    rm_handle handle = s->mount.bits ? rm_acquire(rm, s->blob, name) : (rm_handle){0};
    rm_result result = handle.bits ? rm_status(rm, handle) : rm_last_result();
    char text[1024] = "";
    if (result == RM_OK)
        result = rm_list_repository(rm, s->mount, describe_file, text);
    assert_result(result == RM_OK ? RM_ERR_NO_MEMORY : result, RM_ERR_NO_MEMORY);

    counting_allocator_refuse(&s->f->memory, 0, 0);
    assert_ok(rm_release(rm, handle));
    if (s->mount.bits)
        assert_loads(s, "a.txt", "a");
    return counting_allocator_counts(&s->f->memory).refused > 0;
}

static void every_allocation_of_a_download_may_fail(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    s->desc.mirrors = web_server_url(s->other);
    size_t after = 0;
    while (download_with_one_refusal(s, after))
        after++;
    assert_true(after > 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_file_is_downloaded_once_and_then_comes_from_the_cache),
        WITH_EACH_SITE(a_name_that_the_index_lacks_is_not_asked_for),
        WITH_EACH_SITE(without_an_index_the_name_is_escaped_in_the_case_asked_for),
        WITH_EACH_SITE(a_repository_ranks_below_local_mounts_unless_told_otherwise),
        WITH_EACH_SITE(a_dead_server_that_ranks_first_does_not_hide_local_files),
        WITH_EACH_SITE(a_second_repository_has_what_the_first_lacks),
        WITH_EACH_SITE(the_cache_serves_when_the_server_is_gone),
        WITH_EACH_SITE(offline_asks_nothing_of_the_server),
        WITH_EACH_SITE(the_next_run_gets_what_was_published_meanwhile),
        WITH_EACH_SITE(a_file_that_was_published_after_the_index_came_still_loads),
        WITH_EACH_SITE(a_refresh_reloads_what_changed_and_mends_what_was_missing),
        WITH_EACH_SITE(a_held_resource_is_not_reloaded_until_the_game_asks),
        WITH_EACH_SITE(a_loop_of_short_refreshes_waits_for_one_request),
#if RMI_HAS_UNICODE
        WITH_EACH_SITE(a_name_in_another_unicode_form_loads_before_the_index_has_come_and_offline),
#endif
        WITH_SITE(a_repository_is_never_trusted),
        WITH_SITE(a_watched_repository_notices_a_new_index_by_itself),
        WITH_EACH_SITE(a_file_with_no_index_is_revalidated_by_its_etag),
        WITH_EACH_SITE(a_listing_has_the_index_and_what_was_cached_beside_it),
        WITH_SITE(a_bad_desc_is_refused_with_its_cause),
        WITH_SITE(every_allocation_of_a_download_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
