/* When a repository works, on which download first, and who waits for it. */
#include "site.h"

#include "manager/manager.h"

static void an_idle_repository_sleeps_until_it_has_something_to_do(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    s->desc.rank_with_local = true; /* so a name that the index lacks is not waited for */
    s->desc.revalidate_s = 1;
    site_run(s);
    rm_manager *rm = s->f->rm;
    assert_loads(s, "a.txt", "a");
    UPDATE_UNTIL(rm, rmi_vfs_next_poll(rm->vfs) == RMI_NO_DEADLINE);

    site_publish(s, "b.txt", "b");
    rm_stream *stream;
    UPDATE_UNTIL(rm, (stream = rm_stream_open(rm, "b.txt")) != NULL);
    rm_stream_close(stream);
    UPDATE_UNTIL(rm, rmi_vfs_next_poll(rm->vfs) == RMI_NO_DEADLINE);
    assert_ok(rm_unmount(rm, s->mount));
    assert_result(rm_wake_mount(rm, s->mount), RM_ERR_STALE);
}

static void downloads_start_in_the_order_of_their_priorities(void **state)
{
    site *s = *state;
    const char *const names[] = {"first.txt", "low.txt", "usual.txt", "raised.txt", "high.txt"};
    const int priorities[] = {0, -1, 0, 0, 1}, order[] = {0, 3, 4, 2, 1};
    rm_handle handles[5];
    for (size_t i = 0; i < 5; i++)
        site_publish(s, names[i], names[i]);
    s->desc.connections = 1;
    site_run(s);
    rm_manager *rm = s->f->rm;
    web_server_break(s->server, (web_fault){"first", WEB_MUTE});
    for (size_t i = 0; i < 5; i++) {
        handles[i] = rm_acquire_ex(rm, &(rm_request){s->blob, names[i], .priority = priorities[i], .async = true});
        UPDATE_UNTIL(rm, web_server_held(s->server) == 1 && rm->scheduler.io.fetching.count == i + 1);
    }
    assert_ok(rm_set_priority(rm, handles[3], 2));
    UPDATE_UNTIL(rm, rm->scheduler.io.fetching.count == 5);

    /* Each download is held in turn, until its release frees the one connection. */
    web_server_break(s->server, (web_fault){".txt", WEB_MUTE});
    for (size_t i = 1; i < 5; i++) {
        assert_ok(rm_release(rm, handles[order[i - 1]]));
        UPDATE_UNTIL(rm, web_server_count(s->server, ".txt ") == i + 2); /* the index too */
        assert_int_equal(web_server_count(s->server, names[order[i]]), 1);
    }
    assert_ok(rm_release(rm, handles[order[4]]));
}

static void a_shared_download_goes_on_until_its_last_load_is_released(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    site_run(s);
    rm_manager *rm = s->f->rm;
    web_server_break(s->server, (web_fault){"a.txt", WEB_MUTE});
    rm_handle handles[3];
    for (int i = 0; i < 3; i++)
        handles[i] = rm_acquire_ex(rm, &(rm_request){s->blob, "a.txt", site_format(s, "copy=%d", i), .async = true});
    UPDATE_UNTIL(rm, web_server_held(s->server) == 1);
    for (int i = 2; i > 0; i--) {
        assert_ok(rm_release(rm, handles[i]));
        rm_update(rm, RM_FOREVER);
    }
    web_server_heal(s->server);
    assert_ok(rm_wait(rm, handles[0], RM_FOREVER));
    assert_int_equal(web_server_count(s->server, "GET /a.txt "), 1);
    assert_ok(rm_release(rm, handles[0]));
}

static rm_result load_through_a_stream(rm_load *load, void *user)
{
    (void)user;
    return rm_stream_open(rm_load_manager(load), "a.txt") ? RM_OK : rm_last_result();
}

static void a_loader_cannot_block_on_a_download(void **state)
{
    site *s = *state;
    site_publish(s, "a.txt", "a");
    scratch_write_text(s->f->folder, "local", "");
    site_run(s);
    rm_manager *rm = s->f->rm;
    rm_type type = rm_register_type(rm, &(rm_type_desc){.name = "impatient"});
    assert_ok(rm_register_loader(rm, &(rm_loader_desc){.type = type, .load = load_through_a_stream}));
    rm_handle handle = fixture_hold(s->f, rm_acquire(rm, type, "local"));
    assert_result(rm_status(rm, handle), RM_ERR_WRONG_THREAD);
    assert_contains(rm_message(rm, handle), "use rm_load_read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKERS_CASE(an_idle_repository_sleeps_until_it_has_something_to_do, 1, site_setup, site_teardown),
        WITH_SITE(downloads_start_in_the_order_of_their_priorities),
        WITH_SITE(a_shared_download_goes_on_until_its_last_load_is_released),
        WITH_SITE(a_loader_cannot_block_on_a_download),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
