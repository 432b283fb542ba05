/* A pause or an outage belongs to the server, not to one file. The last good index and the cache outlive it. */
#include "files.h"
#include "site.h"

#include "base/os/thread.h"
#include "sources/repository/download/servers.h"

#define FILES 100
#define CONNECTIONS 6 /* the defaults */
#define ATTEMPTS 3

/* The index comes first, so that only files meet the fault. */
static void run_with_fault(site *s, web_fault fault)
{
    site_publish_many(s, "file", FILES);
    site_run(s);
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    web_server_break(s->server, fault);
}

static void a_long_retry_after_stops_every_request_to_that_server(void **state)
{
    site *s = *state;
    run_with_fault(s, (web_fault){"/file", WEB_STATUS, 429, "Retry-After: 3600\r\n"});
    assert_int_equal(site_load_many(s, "file", FILES), 0);
    assert_load_fails(s, "file0", RM_ERR_NETWORK, "3600 s");
    assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_NETWORK);
    assert_in_range(web_server_count(s->server, "GET /file"), 1, CONNECTIONS);
}

/* The bound on the time is a lower one, which a slow machine cannot break. */
static void a_short_retry_after_delays_other_files_too(void **state)
{
    site *s = *state;
    s->desc.attempts = 1; /* so file0 fails at once, and it is file1 that has to wait */
    run_with_fault(s, (web_fault){"/file", WEB_STATUS, 503, "Retry-After: 1\r\n", .times = 1});
    uint64_t start = rmi_now_us();
    assert_load_fails(s, "file0", RM_ERR_NETWORK, "503");
    assert_loads(s, "file1", "file1");
    assert_true(rmi_now_us() - start >= 1000000);
}

static void a_mirror_serves_while_the_site_asks_for_a_pause(void **state)
{
    site *s = *state;
    s->desc.mirrors = web_server_url(s->other);
    run_with_fault(s, (web_fault){"/file", WEB_STATUS, 429, "Retry-After: 50\r\n"});
    for (int i = 0; i < FILES; i++)
        scratch_write_text(s->disk, site_format(s, "other/file%d", i), site_format(s, "file%d", i));
    assert_int_equal(site_load_many(s, "file", FILES), FILES);
    assert_in_range(web_server_count(s->server, "GET /file"), 1, CONNECTIONS);
}

static void a_stalled_server_fails_its_queue_after_a_few_timeouts(void **state)
{
    site *s = *state;
    site_publish_many(s, "file", FILES);
    site_run(s);
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    web_server_break(s->server, (web_fault){"", WEB_MUTE});
    s->desc.timeout_ms = 40;
    site_run(s);
    assert_int_equal(site_load_many(s, "file", FILES), 0);
    assert_in_range(web_server_count(s->server, "GET /file"), 0, (ATTEMPTS + 3) * CONNECTIONS);
}

/* The server hears a request only if it comes on a new connection. Whether the load then beats its short timeout
 * depends on the machine, and is not asserted. */
static void a_retry_after_a_stall_does_not_reuse_another_dead_connection(void **state)
{
    site *s = *state;
    run_with_fault(s, (web_fault){"/file", WEB_DEAD_IDLE, .times = CONNECTIONS});
    s->desc.timeout_ms = 600;
    s->desc.attempts = 2;
    site_run(s);
    site_load_many(s, "file", CONNECTIONS);
    rm_stream_close(rm_stream_open(s->f->rm, "file99"));
    WAIT_UNTIL(web_server_count(s->server, "/file99") > 0);
}

static void a_server_that_fails_every_file_is_spared_its_queue_and_tried_again_later(void **state)
{
    site *s = *state;
    run_with_fault(s, (web_fault){"/file", WEB_STATUS, 503});
    assert_int_equal(site_load_many(s, "file", FILES), 0);
    assert_in_range(web_server_count(s->server, "GET /file"), ATTEMPTS, FILES + FILES / 2);
    web_server_heal(s->server);
    assert_ok(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER));
    assert_int_equal(site_load_many(s, "file", FILES), FILES);
}

static void a_few_broken_files_do_not_fail_the_others(void **state)
{
    site *s = *state;
    run_with_fault(s, (web_fault){"/file1", WEB_STATUS, 500}); /* file1, and file10 to file19 */
    assert_int_equal(site_load_many(s, "file", FILES), FILES - 11);
}

static void the_index_and_the_cache_outlive_a_site_that_answers_wrongly(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    site_publish(s, "b.txt", "b");
    site_run(s);
    assert_loads(s, "a.txt", "a");
    const size_t statuses[] = {404, 403, 410};
    for (size_t i = 0; i < 3; i++) {
        web_server_heal(s->server);
        web_server_break(s->server, (web_fault){INDEX, WEB_STATUS, statuses[i]});
        web_server_break(s->server, (web_fault){"", WEB_STATUS, i == 0 ? 404 : 200, .body = "x"});
        site_run(s);
        assert_result(rm_refresh_repository(s->f->rm, s->mount, RM_FOREVER), RM_ERR_NETWORK);
        assert_logged(&s->f->log, "index is gone");
        assert_loads(s, "a.txt", "a");
        assert_load_fails(s, "b.txt", i == 0 ? RM_ERR_NETWORK : RM_ERR_CORRUPT, "index");
    }
    s->desc.offline = true;
    site_run(s);
    assert_loads(s, "a.txt", "a");
    assert_lists(s->f->rm, NULL, "a.txt b.txt");
}

/* ---- The rules by themselves, on a clock that the test sets ---- */

#define SECOND UINT64_C(1000000)
#define TIMEOUT (15 * SECOND)

static rm_result admit(rmi_servers *servers, uint64_t id, uint64_t asked_us, uint64_t now_us)
{
    uint64_t wait_until_us;
    return rmi_servers_admit(servers, id, asked_us, now_us, &wait_until_us);
}

/* Returns the time after. */
static uint64_t time_out(rmi_servers *servers, uint64_t now_us, int requests)
{
    rmi_server_failure failure = {
        .started_us = now_us, .now_us = now_us + TIMEOUT, .timed_out = true, .reason = "slow"};
    for (int i = 0; i < requests; i++)
        rmi_servers_note_failure(servers, 1, &failure);
    return failure.now_us + 1;
}

static void loads_one_after_another_do_not_each_wait_for_a_dead_server(void **state)
{
    (void)state;
    rmi_servers servers = {.attempts = ATTEMPTS, .connections = CONNECTIONS, .retry_ms = 250};
    uint64_t now = SECOND;
    for (int round = 0; round <= ATTEMPTS; round++) {
        assert_ok(admit(&servers, 1, SECOND, now));
        now = time_out(&servers, now, CONNECTIONS);
    }
    assert_result(admit(&servers, 1, SECOND, now), RM_ERR_NETWORK);
    assert_ok(admit(&servers, 2, SECOND, now));
    assert_ok(admit(&servers, 1, now, now));

    now = time_out(&servers, now, 1);
    assert_result(admit(&servers, 1, now + TIMEOUT, now + TIMEOUT), RM_ERR_NETWORK);
    assert_ok(admit(&servers, 1, now + 2 * TIMEOUT, now + 2 * TIMEOUT));
    rmi_servers_forget_outages(&servers);
    assert_ok(admit(&servers, 1, now, now));
}

static void a_server_that_is_still_sending_another_file_is_not_down(void **state)
{
    (void)state;
    rmi_servers servers = {.attempts = ATTEMPTS, .connections = CONNECTIONS, .retry_ms = 250};
    uint64_t now = SECOND;
    for (int round = 0; round < 3 * ATTEMPTS; round++) {
        now = time_out(&servers, now, 1);
        assert_ok(admit(&servers, 1, SECOND, now));
        rmi_servers_note_progress(&servers, 1, SECOND);
    }
}

static void a_pause_outlasts_answers_refreshes_and_the_failures_of_other_servers(void **state)
{
    (void)state;
    rmi_servers servers = {.attempts = ATTEMPTS, .connections = CONNECTIONS, .retry_ms = 250};
    rmi_servers_note_failure(&servers, 1,
                             &(rmi_server_failure){.now_us = SECOND, .pause_us = 100 * SECOND, .reason = ""});
    rmi_servers_note_answer(&servers, 1);
    rmi_servers_forget_outages(&servers);
    for (uint64_t id = 2; id < 3 * RMI_SERVERS_REMEMBERED; id++)
        rmi_servers_note_failure(&servers, id, &(rmi_server_failure){.now_us = 2 * SECOND, .reason = ""});
    assert_result(admit(&servers, 1, 3 * SECOND, 3 * SECOND), RM_ERR_NETWORK);
    assert_result(admit(&servers, 1, 90 * SECOND, 90 * SECOND), RM_PENDING);
    assert_ok(admit(&servers, 1, 90 * SECOND, 101 * SECOND));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_SITE(a_long_retry_after_stops_every_request_to_that_server),
        WITH_SITE(a_short_retry_after_delays_other_files_too),
        WITH_SITE(a_mirror_serves_while_the_site_asks_for_a_pause),
        WITH_SITE(a_stalled_server_fails_its_queue_after_a_few_timeouts),
        WITH_SITE(a_retry_after_a_stall_does_not_reuse_another_dead_connection),
        WITH_SITE(a_server_that_fails_every_file_is_spared_its_queue_and_tried_again_later),
        WITH_SITE(a_few_broken_files_do_not_fail_the_others),
        WITH_EACH_SITE(the_index_and_the_cache_outlive_a_site_that_answers_wrongly),
        cmocka_unit_test(loads_one_after_another_do_not_each_wait_for_a_dead_server),
        cmocka_unit_test(a_server_that_is_still_sending_another_file_is_not_down),
        cmocka_unit_test(a_pause_outlasts_answers_refreshes_and_the_failures_of_other_servers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
