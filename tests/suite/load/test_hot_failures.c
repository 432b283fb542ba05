/* Hot reload: files that are broken, half-written or gone, and saves that race with a reload. */
#include "watched.h"

#include "base/os/file.h"

/* Where the writer's pause passes for quiet, the half is read and fails, which must come to the same. */
static void a_half_written_file_never_replaces_good_data(void **state)
{
    world *w = *state;
    save_file(w, "assets/a.txt", "value 1");
    rm_handle a = hold_value(w, "a.txt", 1);
    FILE *file = NULL;
    assert_ok(
        rmi_open_for_writing(scratch_path(w->f->folder, "half"), false, &file)); /* so that Windows can rename it */
    assert_true(fputs("fail", file) >= 0 && fseek(file, 0, SEEK_SET) == 0);
    move_file(w, "half", "assets/a.txt");
    catch_up(w);
    assert_true(has_value(w, a, 1));
    assert_true(fputs("value 2", file) >= 0);
    assert_int_equal(fclose(file), 0);
    AWAIT_VALUE(w, a, 2);
}

static void a_failed_reload_keeps_the_old_data_and_says_why(void **state)
{
    world *w = *state;
    save_file(w, "assets/a.txt", "value 1");
    rm_handle a = hold_value(w, "a.txt", 1);
    save_file(w, "assets/a.txt", "fail");
    UPDATE_UNTIL(w->rm, times(w, "failed a.txt") == 1);
    assert_true(has_value(w, a, 1));
    assert_contains(rm_message(w->rm, a), "told to fail");

    scratch_remove(w->f->folder, "assets/a.txt");
    UPDATE_UNTIL(w->rm, times(w, "failed a.txt") == 2);
    assert_true(has_value(w, a, 1));
    assert_contains(rm_message(w->rm, a), "not found");

    save_file(w, "assets/a.txt", "value 2");
    AWAIT_VALUE(w, a, 2);
}

static void a_failure_is_retried_only_when_its_file_changes(void **state)
{
    world *w = *state;
    save_file(w, "assets/a.txt", "fail");
    rm_handle a = hold(w, "a.txt");
    catch_up(w);
    assert_result(rm_status(w->rm, a), RM_ERR_CORRUPT);
    assert_int_equal(times(w, "done a.txt"), 1);
    save_file(w, "assets/a.txt", "value 2");
    AWAIT_VALUE(w, a, 2);
    assert_int_equal(times(w, "done a.txt"), 2);
}

typedef struct meddler {
    world *w;
    const char *saved, *path;
    bool done;
} meddler;

/* On a thread of its own, since with no workers it is the main thread that waits at the gate. */
static void *save_while_the_loader_waits(void *argument)
{
    meddler *m = argument;
    pthread_mutex_lock(&m->w->gate.mutex);
    while (m->w->gate.arrivals == 0)
        pthread_cond_wait(&m->w->gate.changed, &m->w->gate.mutex);
    pthread_mutex_unlock(&m->w->gate.mutex);
    m->done = rename(m->saved, m->path) == 0;
    gate_open(&m->w->gate);
    return NULL;
}

static void a_save_during_a_reload_is_not_lost(void **state)
{
    world *w = *state;
    save_file(w, "assets/a.txt", "value 1");
    rm_handle a = hold_value(w, "a.txt", 1);
    meddler m = {w, scratch_write_text(w->f->folder, "third", "value 3"), scratch_path(w->f->folder, "assets/a.txt"),
                 false};
    pthread_t thread;
    gate_close(&w->gate);
    assert_int_equal(pthread_create(&thread, NULL, save_while_the_loader_waits, &m), 0);
    save_file(w, "assets/a.txt", "gate; value 2");
    AWAIT_VALUE(w, a, 3);
    pthread_join(thread, NULL);
    assert_true(m.done);
    save_file(w, "assets/a.txt", "value 4");
    AWAIT_VALUE(w, a, 4);
}

/* Here the watcher reports the save while the load that it outdates is still running. */
static void a_save_reported_during_a_first_load_is_not_lost(void **state)
{
    world *w = *state;
    save_file(w, "assets/a.txt", "gate; value 1");
    save_file(w, "assets/b.txt", "value 1");
    gate_close(&w->gate);
    rm_handle a = hold_async(w, "a.txt");
    gate_await(&w->gate, 1);
    rm_handle b = hold_value(w, "b.txt", 1);
    save_file(w, "assets/a.txt", "value 2");
    save_file(w, "assets/b.txt", "value 2");
    UPDATE_UNTIL(w->rm, times(w, "done b.txt") == 2);
    gate_open(&w->gate);
    AWAIT_VALUE(w, a, 2);
    AWAIT_VALUE(w, b, 2);
}

static void a_cached_resource_is_not_handed_out_outdated(void **state)
{
    world *w = *state;
    save_file(w, "assets/a.txt", "value 1");
    visit_once(w, "a.txt");
    save_file(w, "assets/a.txt", "value 2");
    catch_up(w);
    rm_handle a = hold(w, "a.txt");
    AWAIT_VALUE(w, a, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_WATCHER(a_half_written_file_never_replaces_good_data),
        WITH_EACH_WATCHER(a_failed_reload_keeps_the_old_data_and_says_why),
        WITH_EACH_WATCHER(a_failure_is_retried_only_when_its_file_changes),
        WITH_EACH_WATCHER(a_save_during_a_reload_is_not_lost),
        WATCHED_CASE(a_save_reported_during_a_first_load_is_not_lost, "notifications, workers: 4", 2),
        WATCHED_CASE(a_save_reported_during_a_first_load_is_not_lost, "polling, workers: 4", 5),
        WITH_EACH_WATCHER(a_cached_resource_is_not_handed_out_outdated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
