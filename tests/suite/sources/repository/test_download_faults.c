/* Downloads from a server that cuts, stalls, lies and refuses. */
#include "files.h"
#include "site.h"

#include "base/os/thread.h"

#define SIZE 100000

/* Most faults are met both ways: with the index's size and hash to go by, and without. */
static const char *serve_file(site *s, bool indexed)
{
    const char *text = site_long_text(s, SIZE, 1);
    site_publish(s, "a.bin", text);
    if (!indexed)
        scratch_remove(s->disk, "www/" INDEX);
    web_server_heal(s->server);
    assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    return text;
}

static void a_bad_download_is_never_cached_as_good(void **state)
{
    static const struct {
        web_fault_kind kind;
        size_t number;
        bool indexed;
        rm_result result;
    } cases[] = {
        {WEB_CUT, 1000, true, RM_ERR_NETWORK},
        {WEB_CUT, 1000, false, RM_ERR_NETWORK},
        {WEB_CUT, 0, false, RM_ERR_NETWORK},
        {WEB_RESET, 1000, true, RM_ERR_NETWORK},
        {WEB_RESET, 1000, false, RM_ERR_NETWORK},
        {WEB_CUT_UNFRAMED, 1000, true, RM_ERR_NETWORK},
        {WEB_CUT_UNFRAMED, 1000, false, RM_ERR_NETWORK},
        {WEB_LENGTH, SIZE - 1, true, RM_ERR_CORRUPT},
        {WEB_LENGTH, SIZE + 1, true, RM_ERR_CORRUPT},
        {WEB_LENGTH, SIZE + 1, false, RM_ERR_NETWORK},
        {WEB_GARBLE, 0, true, RM_ERR_CORRUPT},
        {WEB_ENDLESS, 0, true, RM_ERR_CORRUPT},
        {WEB_STATUS, 500, false, RM_ERR_NETWORK},
        {WEB_STATUS, 404, true, RM_ERR_NETWORK},
        {WEB_STATUS, 204, false, RM_ERR_NETWORK},
        {WEB_STATUS, 206, false, RM_ERR_NETWORK},
        {WEB_STATUS, 304, false, RM_ERR_NETWORK},
    };
    site *s = *state;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const char *text = serve_file(s, cases[i].indexed);
        web_server_break(s->server, (web_fault){"a.bin", cases[i].kind, cases[i].number});
        site_run(s);
        assert_load_fails(s, "a.bin", cases[i].result, "/a.bin: ");
        assert_string_equal(site_cached_names(s), "");
        web_server_heal(s->server);
        assert_loads(s, "a.bin", text);
        assert_int_equal(site_cache_count(s, ".rmpart"), 0);
    }
}

static void a_cut_download_resumes_for_as_long_as_it_gains(void **state)
{
    site *s = *state;
    for (size_t indexed = 0; indexed < 2; indexed++) {
        const char *text = serve_file(s, indexed);
        web_server_break(s->server, (web_fault){"a.bin", WEB_CUT, 20000});
        site_run(s);
        assert_loads(s, "a.bin", text);
        assert_int_equal(web_server_count(s->server, "GET /a.bin "), 5 * (indexed + 1));
        assert_int_equal(web_server_count(s->server, "Range: bytes=80000-"), indexed + 1);
        assert_int_equal(web_server_count(s->server, "If-Range: "), 4);
    }
}

static void a_server_that_mishandles_ranges_still_gives_the_right_file(void **state)
{
    site *s = *state;
    for (int i = 0; i < 4; i++) {
        const char *text = serve_file(s, i & 1);
        web_server_break(s->server, (web_fault){"a.bin", WEB_CUT, 20000, .times = 1});
        web_server_break(s->server, (web_fault){"a.bin", i & 2 ? WEB_IGNORE_RANGE : WEB_WRONG_RANGE, 5});
        site_run(s);
        assert_loads(s, "a.bin", text);
    }
}

static void a_range_with_no_total_finishes_a_download(void **state)
{
    site *s = *state;
    s->desc.attempts = 2;
    for (int indexed = 0; indexed < 2; indexed++) {
        const char *text = serve_file(s, indexed);
        web_server_break(s->server, (web_fault){"a.bin", WEB_CUT, 20000, .times = 1});
        web_server_break(s->server, (web_fault){"a.bin", WEB_OPEN_RANGE});
        site_run(s);
        assert_loads(s, "a.bin", text);
        assert_int_equal(web_server_count(s->server, "Range: bytes=20000-"), indexed + 1);
    }
}

static void a_file_that_changes_between_two_pieces_is_not_spliced(void **state)
{
    site *s = *state;
    serve_file(s, false);
    web_server_break(s->server, (web_fault){"a.bin", WEB_CUT, 20000, .times = 1});
    web_server_break(s->server, (web_fault){"a.bin", WEB_MUTE});
    site_run(s);
    fixture_hold(s->f, rm_acquire_async(s->f->rm, s->blob, "a.bin"));
    UPDATE_UNTIL(s->f->rm, web_server_held(s->server) == 1);
    const char *changed = site_long_text(s, SIZE, 2);
    scratch_write_text(s->disk, "www/a.bin", changed);
    web_server_heal(s->server);
    assert_loads(s, "a.bin", changed);
    assert_int_equal(web_server_count(s->server, "If-Range: "), 1);
}

static void chunks_are_as_good_as_a_length(void **state)
{
    site *s = *state;
    const char *text = serve_file(s, false);
    web_server_break(s->server, (web_fault){"a.bin", WEB_CHUNKED});
    site_run(s);
    assert_loads(s, "a.bin", text);
}

static void an_oversized_download_is_refused(void **state)
{
    site *s = *state;
    s->desc.max_file_bytes = SIZE - 1;
    serve_file(s, true);
    site_run(s);
    assert_load_fails(s, "a.bin", RM_ERR_LIMIT, "max_file_bytes");
    assert_int_equal(web_server_count(s->server, "a.bin"), 0);

    serve_file(s, false);
    site_run(s);
    assert_load_fails(s, "a.bin", RM_ERR_LIMIT, "max_file_bytes");
    assert_int_equal(web_server_count(s->server, "a.bin"), 1);
    assert_int_equal(site_cache_count(s, ""), 0);
}

static void only_answers_that_may_pass_are_tried_again(void **state)
{
    site *s = *state;
    const char *text = serve_file(s, false);
    web_server_break(s->server, (web_fault){"a.bin", WEB_STATUS, 500, .times = 1});
    web_server_break(s->server, (web_fault){"a.bin", WEB_STATUS, 429, .times = 1});
    web_server_break(s->server, (web_fault){"busy", WEB_STATUS, 503});
    web_server_break(s->server, (web_fault){"secret", WEB_STATUS, 403});
    site_run(s);
    assert_loads(s, "a.bin", text);
    assert_load_fails(s, "busy", RM_ERR_NETWORK, "answered 503");
    assert_load_fails(s, "secret", RM_ERR_NETWORK, "answered 403");
    assert_load_fails(s, "absent", RM_ERR_NOT_FOUND, "not found");
    assert_int_equal(web_server_count(s->server, "busy"), 3);
    assert_int_equal(web_server_count(s->server, "secret"), 1);
    assert_int_equal(web_server_count(s->server, "absent"), 1);
}

/* These bounds are lower ones, which a slow machine cannot break. */
static void pauses_double_and_honour_retry_after(void **state)
{
    site *s = *state;
    const char *text = serve_file(s, false);
    web_server_break(s->server, (web_fault){"busy", WEB_STATUS, 500});
    web_server_break(s->server, (web_fault){"a.bin", WEB_STATUS, 429, "Retry-After: 1\r\n", 1});
    web_server_break(s->server, (web_fault){"tomorrow", WEB_STATUS, 429, "Retry-After: 20000\r\n"});
    s->desc.retry_ms = 20;
    s->desc.attempts = 4;
    site_run(s);
    uint64_t start = rmi_now_us();
    assert_load_fails(s, "busy", RM_ERR_NETWORK, "answered 500");
    assert_true(rmi_now_us() - start >= (20 + 40 + 80) * 1000);
    start = rmi_now_us();
    assert_loads(s, "a.bin", text);
    assert_true(rmi_now_us() - start >= 1000000);
    assert_load_fails(s, "tomorrow", RM_ERR_NETWORK, "a pause of 20000 s");
    assert_int_equal(web_server_count(s->server, "tomorrow"), 1);
}

static void a_mirror_takes_over_and_is_asked_first_from_then_on(void **state)
{
    site *s = *state;
    const char *text = serve_file(s, true);
    site_publish(s, "b.bin", "b");
    assert_ok(rm_publish(scratch_path(s->disk, "source"), scratch_path(s->disk, "other/copy"), NULL));
    web_server_break(s->server, (web_fault){"a.bin", WEB_CUT, 20000});
    s->desc.mirrors = site_format(s, "%s/copy", web_server_url(s->other));
    site_run(s);
    assert_loads(s, "a.bin", text);
    assert_int_equal(web_server_count(s->other, "Range: bytes=20000-"), 1);
    assert_loads(s, "b.bin", "b");
    assert_int_equal(web_server_count(s->server, "b.bin"), 0);

    web_server_stop(s->server);
    assert_ok(rm_empty_download_cache(s->desc.cache_dir, NULL));
    site_run(s);
    assert_loads(s, "b.bin", "b");
}

static void a_dead_mirror_does_not_stop_a_site_that_has_no_index(void **state)
{
    site *s = *state;
    scratch_write_text(s->disk, "other/a.txt", "a");
    web_server_stop(s->server);
    s->desc.mirrors = web_server_url(s->other);
    site_run(s);
    assert_loads(s, "a.txt", "a");
}

static void a_stalled_download_times_out(void **state)
{
    site *s = *state;
    web_server_break(s->server, (web_fault){"", WEB_MUTE});
    s->desc.timeout_ms = 30;
    site_run(s);
    assert_load_fails(s, "a.bin", RM_ERR_NETWORK, "timed out");
}

static void a_slow_server_delays_neither_local_loads_nor_the_end(void **state)
{
    site *s = *state;
    for (int i = 0; i < 8; i++)
        site_publish(s, site_format(s, "slow%d", i), "slow");
    scratch_write_text(s->f->folder, "local.txt", "local");
    web_server_break(s->server, (web_fault){"slow", WEB_STALL, 2});
    s->desc.connections = 5; /* more than there are workers */
    site_run(s);
    rm_handle last = {0};
    for (int i = 0; i < 8; i++)
        last = fixture_hold(s->f, rm_acquire_async(s->f->rm, s->blob, site_format(s, "slow%d", i)));
    UPDATE_UNTIL(s->f->rm, web_server_held(s->server) == 5);
    assert_loads(s, "local.txt", "local");
    assert_result(rm_wait(s->f->rm, last, 1000), RM_ERR_TIMEOUT);
    fixture_restart(s->f, NULL, NULL);
    WAIT_UNTIL(web_server_held(s->server) == 0);
    assert_int_equal(web_server_count(s->server, "slow"), 5);
}

static void a_cached_file_does_not_wait_long_for_a_mute_server(void **state)
{
    site *s = *state;
    for (size_t indexed = 0; indexed < 2; indexed++) {
        const char *text = serve_file(s, indexed);
        s->desc.patience_ms = 20;
        site_run(s);
        assert_loads(s, "a.bin", text);
        web_server_break(s->server, (web_fault){indexed ? "" : "a.bin", WEB_MUTE});
        site_run(s);
        if (indexed)
            assert_result(rm_refresh_repository(s->f->rm, s->mount, 1000), RM_ERR_TIMEOUT);
        else
            assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
        assert_loads(s, "a.bin", text);
        fixture_restart(s->f, NULL, NULL);
    }
}

static void the_last_release_ends_a_download_and_the_next_run_resumes_it(void **state)
{
    site *s = *state;
    const char *text = serve_file(s, true);
    web_server_break(s->server, (web_fault){"a.bin", WEB_STALL, 30000, .times = 1});
    site_run(s);
    rm_handle handle = rm_acquire_async(s->f->rm, s->blob, "a.bin");
    UPDATE_UNTIL(s->f->rm, web_server_held(s->server) == 1 && site_cache_bytes(s, ".rmpart") == 30000);
    assert_ok(rm_release(s->f->rm, handle));
    UPDATE_UNTIL(s->f->rm, web_server_held(s->server) == 0);
    site_run(s);
    assert_loads(s, "a.bin", text);
    assert_int_equal(web_server_count(s->server, "Range: bytes=30000-"), 1);
}

static void unmounting_settles_a_load_that_waits_for_a_download(void **state)
{
    site *s = *state;
    serve_file(s, true);
    web_server_break(s->server, (web_fault){"a.bin", WEB_MUTE});
    site_run(s);
    rm_handle handle = rm_acquire_async(s->f->rm, s->blob, "a.bin");
    UPDATE_UNTIL(s->f->rm, web_server_held(s->server) == 1);
    assert_ok(rm_unmount(s->f->rm, s->mount));
    UPDATE_UNTIL(s->f->rm, rm_status(s->f->rm, handle) == RM_ERR_NOT_FOUND && web_server_held(s->server) == 0);
    assert_ok(rm_release(s->f->rm, handle));
}

static void a_group_s_progress_moves_with_the_bytes(void **state)
{
    site *s = *state;
    serve_file(s, true);
    web_server_break(s->server, (web_fault){"a.bin", WEB_STALL, SIZE / 2});
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_group group = rm_group_create(rm, rm_bank_create(rm, "level", RM_ANY_TYPE), "all");
    rm_group_load(rm, group, s->blob, "a.bin");
    UPDATE_UNTIL(rm, rm_group_progress(rm, group).downloaded == SIZE / 2);
    assert_int_equal(rm_group_progress(rm, group).download_size, SIZE);
    assert_true(rm_group_progress(rm, group).fraction > 0);
    assert_int_equal(rm_group_progress(rm, group).ready, 0);
    web_server_heal(s->server);
    assert_ok(rm_group_wait(rm, group, RM_FOREVER));
    assert_int_equal(rm_group_progress(rm, group).downloaded, SIZE);
}

static void nothing_is_taken_unverified_from_a_site_whose_index_fails(void **state)
{
    site *s = *state;
    const char *text = serve_file(s, true);
    web_server_break(s->server, (web_fault){INDEX, WEB_STATUS, 500});
    site_run(s);
    assert_load_fails(s, "a.bin", RM_ERR_NETWORK, INDEX ": the server answered 500");
    web_server_heal(s->server);
    web_server_break(s->server, (web_fault){INDEX, WEB_LENGTH, 40});
    assert_load_fails(s, "a.bin", RM_ERR_CORRUPT, "cut short at line 2");
    assert_int_equal(web_server_count(s->server, "a.bin"), 0);
    web_server_heal(s->server);
    assert_loads(s, "a.bin", text);
}

static void a_login_page_does_not_replace_the_index(void **state)
{
    site *s = *state;
    serve_file(s, true);
    site_run(s);
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    web_server_break(s->server, (web_fault){"", WEB_STATUS, 200});
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_CORRUPT);
    assert_lists(s->f->rm, NULL, "a.bin");
    assert_load_fails(s, "a.bin", RM_ERR_CORRUPT, "SHA-256");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_bad_download_is_never_cached_as_good),
        WITH_EACH_SITE(a_cut_download_resumes_for_as_long_as_it_gains),
        WITH_SITE(a_server_that_mishandles_ranges_still_gives_the_right_file),
        WITH_SITE(a_range_with_no_total_finishes_a_download),
        WITH_SITE(a_file_that_changes_between_two_pieces_is_not_spliced),
        WITH_SITE(chunks_are_as_good_as_a_length),
        WITH_EACH_SITE(an_oversized_download_is_refused),
        WITH_EACH_SITE(only_answers_that_may_pass_are_tried_again),
        WITH_SITE(pauses_double_and_honour_retry_after),
        WITH_EACH_SITE(a_mirror_takes_over_and_is_asked_first_from_then_on),
        WITH_SITE(a_dead_mirror_does_not_stop_a_site_that_has_no_index),
        WITH_EACH_SITE(a_stalled_download_times_out),
        WITH_EACH_SITE(a_slow_server_delays_neither_local_loads_nor_the_end),
        WITH_EACH_SITE(a_cached_file_does_not_wait_long_for_a_mute_server),
        WITH_EACH_SITE(the_last_release_ends_a_download_and_the_next_run_resumes_it),
        WITH_EACH_SITE(unmounting_settles_a_load_that_waits_for_a_download),
        WITH_EACH_SITE(a_group_s_progress_moves_with_the_bytes),
        WITH_EACH_SITE(nothing_is_taken_unverified_from_a_site_whose_index_fails),
        WITH_SITE(a_login_page_does_not_replace_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
