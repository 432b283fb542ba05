/* The download cache: healing, expiry, emptying, and the formats that were released. */
#include "files.h"
#include "site.h"

#include "base/os/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#define SAMPLES PROJECT_ROOT "/tests/formats/"
#define SAMPLE_SITE "http://localhost/maps/" /* only ever mounted offline */

static void overwrite(const char *path, const char *text)
{
    assert_ok(rmi_write_whole_file(path, text, strlen(text)));
}

static void a_damaged_cached_file_is_dropped_and_fetched_once_more(void **state)
{
    site *s = *state;
    const char *damage[] = {"gooD", "", "good and more"};
    size_t downloads = 0;
    for (int indexed = 0; indexed < 2; indexed++) {
        site_publish(s, "a.txt", "good");
        if (!indexed)
            scratch_remove(s->disk, "www/" INDEX);
        assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
        site_run(s);
        assert_loads(s, "a.txt", "good");
        downloads++;
        for (size_t i = 0; i < sizeof damage / sizeof damage[0]; i++) {
            overwrite(site_cache_file(s, ".rmdata", "good"), damage[i]);
            assert_loads(s, "a.txt", "good");
            assert_loads(s, "a.txt", "good");
            assert_int_equal(web_server_count(s->server, "GET /a.txt "), ++downloads);
        }
        assert_logged(&s->f->log, "was damaged");
    }
}

static void a_damaged_file_is_fetched_again_from_its_own_url(void **state)
{
    site *s = *state;
    site_publish(s, "other.txt", "");
    scratch_write_text(s->disk, "other/a.txt", "good");
    s->desc.allowed_hosts = web_server_host(s->other);
    site_run(s);
    assert_loads(s, site_format(s, "virtual/motto(a.txt(%s/))", web_server_url(s->other)), "good");
    overwrite(site_cache_file(s, ".rmdata", "good"), "evil");
    assert_loads(s, site_format(s, "a.txt(%s/)", web_server_url(s->other)), "good");
    assert_int_equal(web_server_count(s->other, "GET /a.txt "), 2);
}

static void a_damaged_file_that_cannot_be_fetched_fails(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "good");
    site_run(s);
    assert_loads(s, "a.txt", "good");
    overwrite(site_cache_file(s, ".rmdata", "good"), "evil");
    web_server_stop(s->server);
    assert_load_fails(s, "a.txt", RM_ERR_NETWORK, "could not download");
    assert_string_equal(site_cached_names(s), "");
}

static void a_damaged_record_index_or_part_heals(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "www/a.txt", "good");
    site_run(s);
    assert_loads(s, "a.txt", "good");
    overwrite(site_cache_file(s, ".rmrecord", ""), "resmgr-cache 1\nfile\t");
    assert_loads(s, "a.txt", "good");
    overwrite(site_cache_file(s, ".rmrecord", ""), "resmgr-cache 2\n");
    assert_loads(s, "a.txt", "good");
    assert_logged(&s->f->log, "resmgr-cache version 2");

    site_publish(s, "b.txt", "better");
    web_server_break(s->server, (web_fault){"b.txt", WEB_CUT, 1});
    site_run(s);
    assert_load_fails(s, "b.txt", RM_ERR_NETWORK, "b.txt");
    web_server_heal(s->server);
    overwrite(site_cache_file(s, ".rmpart", "bet"), "BET");
    overwrite(site_cache_file(s, ".rmdata", "resmgr-index"), "junk");
    site_run(s);
    assert_loads(s, "b.txt", "better");
    assert_logged(&s->f->log, "the cached index");
}

static void a_cache_that_is_deleted_under_a_running_game_comes_back(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    site_run(s);
    assert_loads(s, "a.txt", "a");
    scratch_remove(s->disk, "cache");
    assert_loads(s, "a.txt", "a");
}

static void the_least_recently_used_files_go_when_the_cache_is_full(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, 10000, 1);
    const char *names[] = {"a", "b", "c", "d"};
    for (size_t i = 0; i < 4; i++)
        site_publish(s, names[i], text);
    s->desc.max_cache_bytes = 64000; /* 16 KiB for each file with its record, and 8 KiB for the index */
    site_run(s);
    assert_loads(s, "a", text);
    assert_loads(s, "b", text);
    assert_loads(s, "c", text);
    site_run(s);
    assert_loads(s, "a", text);
    assert_loads(s, "d", text);
    UPDATE_UNTIL(s->f->rm, site_cache_bytes(s, ".rmdata") <= 35000);
    assert_string_equal(site_cached_names(s), "a c d");
    assert_int_equal(site_cache_count(s, ".rmrecord"), 4);
}

static void small_files_count_by_the_disk_space_that_they_take(void **state)
{
    site *s = *state;
    site_publish_many(s, "tiny", 60);
    s->desc.max_cache_bytes = 40 * 4096;
    site_run(s);
    assert_int_equal(site_load_many(s, "tiny", 60), 60);
    UPDATE_UNTIL(s->f->rm, site_cache_count(s, "") <= 40);
}

static void a_file_larger_than_the_cache_evicts_no_other(void **state)
{
    site *s = *state;
    const char *big = site_long_text(s, 200000, 1);
    site_publish(s, "big", big);
    site_publish_many(s, "small", 8);
    s->desc.max_cache_bytes = 100000;
    site_run(s);
    assert_int_equal(site_load_many(s, "small", 7), 7);
    rm_stream *open = rm_stream_open(s->f->rm, "big");
    assert_non_null(open);
    assert_loads(s, "small7", "small7"); /* a trim runs meanwhile, and has to spare the open file */
    rm_stream_close(open);
    UPDATE_UNTIL(s->f->rm, site_cache_bytes(s, ".rmdata") < 200000);
    fixture_restart(s->f, NULL, NULL);
    assert_int_equal(site_cache_count(s, ".rmdata"), 8 + 1);
}

static void mounts_that_share_a_cache_keep_to_its_limit_together(void **state)
{
    site *s = *state;
    const char *prefixes[] = {"a", "b", "c"};
    rm_manager *games[3];
    s->desc.max_cache_bytes = 16 * 8192;
    for (size_t i = 0; i < 3; i++)
        site_publish_many(s, prefixes[i], 12);
    for (size_t i = 0; i < 3; i++) { /* each sees the cache while it is still empty */
        games[i] = rm_create(NULL);
        assert_ok(rm_refresh_repository(games[i], rm_mount_repository(games[i], &s->desc), RM_FOREVER));
    }
    for (size_t i = 0; i < 3; i++) {
        for (int file = 0; file < 12; file++)
            assert_streams_as(games[i], site_format(s, "%s%d", prefixes[i], file),
                              site_format(s, "%s%d", prefixes[i], file));
        rm_destroy(games[i]);
    }
    assert_in_range(site_cache_count(s, ".rmdata"), 12, 16);
}

static void another_site_s_index_is_the_last_file_to_be_evicted(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    s->desc.max_cache_bytes = 4 * 8192;
    site_run(s);
    assert_loads(s, "a.txt", "a");
    s->desc.url = web_server_url(s->other);
    site_run(s);
    for (int i = 0; i < 6; i++) {
        scratch_write_text(s->disk, site_format(s, "other/%d", i), "text");
        assert_loads(s, site_format(s, "%d", i), "text");
    }
    s->desc.url = web_server_url(s->server);
    s->desc.offline = true;
    site_run(s);
    assert_string_equal(site_cached_names(s), "");
    assert_lists(s->f->rm, NULL, "a.txt");
}

static void a_damaged_large_file_is_noticed_and_fetched_again(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, 1100000, 1), *start = site_format(s, "%.20s", text);
    site_publish(s, "big", text);
    site_run(s);
    assert_loads(s, "big", text);
    overwrite(site_cache_file(s, ".rmdata", start), site_long_text(s, 1100000, 2));
    assert_loads(s, "big", text);
    assert_int_equal(web_server_count(s->server, "GET /big "), 2);

    overwrite(site_cache_file(s, ".rmdata", start), site_long_text(s, 1100000, 3));
    s->desc.offline = true;
    site_run(s);
    assert_load_fails(s, "big", RM_ERR_CORRUPT, "damaged");
}

static void files_larger_than_the_whole_cache_still_load(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, 10000, 1);
    rm_handle handles[12];
    for (int i = 0; i < 12; i++)
        site_publish(s, site_format(s, "big%d", i), text);
    s->desc.max_cache_bytes = 5000;
    site_run(s);
    for (int i = 0; i < 12; i++)
        handles[i] = fixture_hold(s->f, rm_acquire_async(s->f->rm, s->blob, site_format(s, "big%d", i)));
    for (int i = 0; i < 12; i++)
        assert_ok(rm_wait(s->f->rm, handles[i], RM_FOREVER));
    assert_int_equal(web_server_count(s->server, "GET /big"), 12);
    UPDATE_UNTIL(s->f->rm, site_cache_bytes(s, ".rmdata") <= 5000);
}

static void an_open_file_stays_in_a_full_cache_until_it_is_closed(void **state)
{
    site *s = *state;
    const char *text = site_long_text(s, 10000, 1);
    site_publish(s, "open", text);
    site_publish(s, "other", text);
    s->desc.max_cache_bytes = 5000;
    site_run(s);
    rm_stream *stream = rm_stream_open(s->f->rm, "open");
    assert_non_null(stream);
    assert_loads(s, "other", text);
    UPDATE_UNTIL(s->f->rm, site_cache_bytes(s, ".rmdata") < 20000);
    assert_string_equal(site_cached_names(s), "open");
    rm_stream_close(stream);
    UPDATE_UNTIL(s->f->rm, site_cache_bytes(s, ".rmdata") <= 5000);
}

static const char *make_old(const char *path, int days)
{
    set_file_time(path, time(NULL) - (time_t)days * 24 * 3600, 0);
    return path;
}

static void a_file_that_was_not_used_for_long_expires(void **state)
{
    site *s = *state;
    site_publish(s, "old.txt", "old");
    site_publish(s, "recent.txt", "recent");
    s->desc.max_age_s = 10 * 24 * 3600;
    site_run(s);
    assert_loads(s, "old.txt", "old");
    assert_loads(s, "recent.txt", "recent");
    make_old(site_cache_file(s, ".rmdata", "old"), 11);
    make_old(site_cache_file(s, ".rmdata", "recent"), 9);
    make_old(site_cache_file(s, ".rmdata", "resmgr-index"), 11);
    s->desc.offline = true;
    site_run(s);
    UPDATE_UNTIL(s->f->rm, site_cache_count(s, ".rmdata") == 2);
    assert_string_equal(site_cached_names(s), "recent.txt");
    assert_lists(s->f->rm, NULL, "old.txt recent.txt");
}

static bool age_unless_data(const char *name, rmi_file_kind kind, void *user)
{
    site *s = user;
    if (kind == RMI_FILE_REGULAR && !strstr(name, ".rmdata"))
        make_old(site_format(s, "%s/%s", s->desc.cache_dir, name), 100);
    return true;
}

static void old_parts_and_records_without_data_are_removed(void **state)
{
    site *s = *state;
    site_publish(s, "cut.txt", "better");
    scratch_write_text(s->disk, "source/lost.txt", "lost");
    site_publish(s, "kept.txt", "kept");
    web_server_break(s->server, (web_fault){"cut.txt", WEB_CUT, 1});
    site_run(s);
    assert_load_fails(s, "cut.txt", RM_ERR_NETWORK, "cut.txt");
    assert_loads(s, "lost.txt", "lost");
    assert_loads(s, "kept.txt", "kept");
    assert_ok(rmi_remove_file(site_cache_file(s, ".rmdata", "lost")));
    assert_ok(rmi_list_folder(s->desc.cache_dir, age_unless_data, s));
    assert_int_equal(site_cache_count(s, ".rmpart"), 1);

    s->desc.offline = true;
    site_run(s);
    UPDATE_UNTIL(s->f->rm, site_cache_count(s, ".rmpart") == 0);
    assert_int_equal(site_cache_count(s, ".rmrecord"), 2); /* the index's too */
    assert_loads(s, "kept.txt", "kept");
}

static void the_cache_deletes_only_its_own_files(void **state)
{
    site *s = *state;
    const char *foreign[] = {"save.dat", "mine.rmdata", "0123456789abcdef0123456789abcdef.png",
                             "0123456789abcdef0123456789abcdef.rmrecord.bak",
                             "deep/0123456789abcdef0123456789abcdef.rmrecord"};
    size_t count = sizeof foreign / sizeof foreign[0];
    for (size_t i = 0; i < count; i++)
        make_old(scratch_write_text(s->disk, site_format(s, "cache/%s", foreign[i]), "the player's"), 1000);
    site_publish(s, "a.txt", "a");
    s->desc.max_cache_bytes = 1;
    site_run(s);
    assert_loads(s, "a.txt", "a");
    fixture_restart(s->f, NULL, NULL);
    uint64_t before = site_cache_bytes(s, ""), freed = 0;
    assert_ok(rm_empty_download_cache(s->desc.cache_dir, &freed));
    assert_true(freed > 0);
    assert_int_equal(site_cache_bytes(s, ""), before - freed);
    assert_int_equal(site_cache_count(s, ""), count);
    for (size_t i = 0; i < count; i++)
        free(slurp_file(scratch_path(s->disk, site_format(s, "cache/%s", foreign[i])), NULL));
    assert_ok(rm_empty_download_cache(scratch_path(s->disk, "absent"), &freed));
    assert_int_equal(freed, 0);
    assert_result(rm_empty_download_cache("", NULL), RM_ERR_ARGUMENT);
}

static void emptying_spares_a_download_under_way_and_an_open_stream(void **state)
{
    site *s = *state;
    site_publish(s, "open.txt", "open");
    site_publish(s, "slow.txt", "slow");
    web_server_break(s->server, (web_fault){"slow", WEB_STALL, 2});
    site_run(s);
    rm_stream *stream = rm_stream_open(s->f->rm, "open.txt");
    rm_handle slow = fixture_hold(s->f, rm_acquire_async(s->f->rm, s->blob, "slow.txt"));
    UPDATE_UNTIL(s->f->rm, site_cache_bytes(s, ".rmpart") == 2);
    assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    assert_int_equal(site_cache_count(s, "") - site_cache_count(s, ".tmp") * ON_WINDOWS, 1); /* the open one, aside */
    web_server_heal(s->server);
    assert_ok(rm_wait(s->f->rm, slow, RM_FOREVER));
    char text[5] = "";
    size_t got;
    assert_ok(rm_stream_read(stream, text, 4, &got));
    assert_string_equal(text, "open");
    rm_stream_close(stream);
}

static bool copy_sample(const char *name, rmi_file_kind kind, void *context)
{
    (void)kind;
    site *s = context;
    char *text = slurp_file(site_format(s, SAMPLES "download-cache-1/%s", name), NULL);
    scratch_write_text(s->disk, site_format(s, "cache/%s", name), text);
    free(text);
    return true;
}

static void a_cache_of_version_1_is_still_read(void **state)
{
    site *s = *state;
    assert_ok(rmi_list_folder(SAMPLES "download-cache-1", copy_sample, s));
    s->desc.url = SAMPLE_SITE;
    s->desc.offline = true;
    site_run(s);
    assert_loads(s, "ann/100% floor.txt", "floor\n");
    assert_lists(s->f->rm, NULL, "Ann/100% floor.txt Ann/maps/pit-1.2.level.xml");
}

static bool check_sample_manifest(const rm_repository_file *file, void *user)
{
    if (file->manifest)
        (void)snprintf(user, 200, "%s|%s|%s|%s|%s", file->metadata.type, file->metadata.author, file->metadata.category,
                       file->metadata.name, file->metadata.version);
    return true;
}

static rm_result refresh_with_index(site *s, const char *text)
{
    scratch_write_text(s->disk, "www/" INDEX, text);
    return rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER);
}

static void an_index_of_version_1_is_read_however_it_was_saved(void **state)
{
    site *s = *state;
    char *sample = slurp_file(SAMPLES "repository-index-1.txt", NULL);
    char windows[1024] = "\xEF\xBB\xBF";
    for (size_t in = 0, out = 3; sample[in + 1]; in++) { /* and with no last line end */
        if (sample[in] == '\n')
            windows[out++] = '\r';
        windows[out++] = sample[in];
    }
    site_run(s);
    for (int i = 0; i < 2; i++) {
        char metadata[200] = "";
        assert_ok(refresh_with_index(s, i ? windows : sample));
        assert_lists(s->f->rm, NULL, "Ann/100% floor.txt Ann/maps/pit-1.2.level.xml");
        assert_ok(rm_list_repository(s->f->rm, s->mount, check_sample_manifest, metadata));
        assert_string_equal(metadata, "level|Ann|maps|pit|1.2");
    }
    free(sample);
}

#define HASH "BA7816BF8F01CFEA414140DE5DAE2223B00361A396177A9CB410FF61F20015AD"

static void a_bad_index_is_refused_and_the_last_good_one_stays(void **state)
{
    site *s = *state;
    site_run(s);
    assert_ok(refresh_with_index(s, "resmgr-index 1\nnews\tlater\nfile\t" HASH "\t3\tb\tlater\nfile\t" HASH
                                    "\t3\tA\nfile\t" HASH "\t3\ta\nend\t3\n"));
    const char *lines[] = {HASH "\t3\t../a", HASH "\t3\t/a",    HASH "\t-3\ta", HASH "\t99999999999999999999\ta",
                           HASH "0\t3\ta",   HASH "\t3\ta%00b", HASH "\t3\ta%", HASH "\t3"};
    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) {
        assert_result(refresh_with_index(s, site_format(s, "resmgr-index 1\nfile\t%s\nend\t1\n", lines[i])),
                      RM_ERR_CORRUPT);
        assert_contains(rm_last_message(), "line 2");
    }
    assert_result(refresh_with_index(s, "resmgr-index 1\nend\t1\n"), RM_ERR_CORRUPT);
    assert_result(refresh_with_index(s, "resmgr-index 2\n"), RM_ERR_UNSUPPORTED);
    assert_contains(rm_last_message(), "resmgr-index version 2");
    scratch_write_text(s->disk, "www/b", "abc");
    assert_loads(s, "b", "abc");
    assert_load_fails(s, "a", RM_ERR_AMBIGUOUS, "\"A\" and \"a\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_damaged_cached_file_is_dropped_and_fetched_once_more),
        WITH_SITE(a_damaged_file_is_fetched_again_from_its_own_url),
        WITH_EACH_SITE(a_damaged_file_that_cannot_be_fetched_fails),
        WITH_EACH_SITE(a_damaged_record_index_or_part_heals),
        WITH_SITE(a_cache_that_is_deleted_under_a_running_game_comes_back),
        WITH_EACH_SITE(the_least_recently_used_files_go_when_the_cache_is_full),
        WITH_SITE(small_files_count_by_the_disk_space_that_they_take),
        WITH_EACH_SITE(a_file_larger_than_the_cache_evicts_no_other),
        WITH_SITE(mounts_that_share_a_cache_keep_to_its_limit_together),
        WITH_SITE(another_site_s_index_is_the_last_file_to_be_evicted),
        WITH_EACH_SITE(a_damaged_large_file_is_noticed_and_fetched_again),
        WITH_EACH_SITE(files_larger_than_the_whole_cache_still_load),
        WITH_EACH_SITE(an_open_file_stays_in_a_full_cache_until_it_is_closed),
        WITH_EACH_SITE(a_file_that_was_not_used_for_long_expires),
        WITH_SITE(old_parts_and_records_without_data_are_removed),
        WITH_SITE(the_cache_deletes_only_its_own_files),
        WITH_EACH_SITE(emptying_spares_a_download_under_way_and_an_open_stream),
        WITH_SITE(a_cache_of_version_1_is_still_read),
        WITH_SITE(an_index_of_version_1_is_read_however_it_was_saved),
        WITH_SITE(a_bad_index_is_refused_and_the_last_good_one_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
