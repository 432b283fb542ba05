/* Hot reload: files that are broken, half-written or gone, and saves that race with a reload. */
#include "studio.h"

/* Where the writer's pause passes for quiet, the half is read and fails, which must come to the same. */
static void a_half_written_file_never_replaces_good_data(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/a.txt", "good");
    rm_handle a = studio_hold(s, "a.txt", "good");
    FILE *file = fopen(scratch_write_text(s->folder, "half", "ha!"), "r+b");
    assert_non_null(file);
    studio_rename(s, "half", "assets/a.txt");
    studio_catch_up(s);
    assert_true(studio_shows(s, a, "good"));
    assert_true(fputs("half and half", file) >= 0);
    assert_int_equal(fclose(file), 0);
    AWAIT_TEXT(s, a, "half and half");
}

static void a_failed_reload_keeps_the_old_data_and_says_why(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/a.txt", "good");
    rm_handle a = studio_hold(s, "a.txt", "good");
    studio_save(s, "assets/a.txt", "bad!");
    UPDATE_UNTIL(s->rm, studio_events(s, "a.txt", RM_EVENT_FAILED) == 1);
    assert_true(studio_shows(s, a, "good"));
    assert_contains(rm_message(s->rm, a), "shouts");

    scratch_remove(s->folder, "assets/a.txt");
    UPDATE_UNTIL(s->rm, studio_events(s, "a.txt", RM_EVENT_FAILED) == 2);
    assert_true(studio_shows(s, a, "good"));
    assert_contains(rm_message(s->rm, a), "not found");

    studio_save(s, "assets/a.txt", "mended");
    AWAIT_TEXT(s, a, "mended");
}

static void a_failure_is_retried_only_when_its_file_changes(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/a.txt", "bad!");
    rm_handle a = rm_acquire(s->rm, s->note, "a.txt");
    studio_catch_up(s);
    assert_result(rm_status(s->rm, a), RM_ERR_CORRUPT);
    assert_int_equal(studio_loads(s, "a.txt"), 1);
    studio_save(s, "assets/a.txt", "mended");
    AWAIT_TEXT(s, a, "mended");
    assert_int_equal(studio_loads(s, "a.txt"), 2);
}

typedef struct meddler {
    studio *s;
    const char *saved, *path;
    bool done;
} meddler;

/* On a thread of its own, since with no workers it is the main thread that waits at the gate. */
static void *save_while_the_loader_waits(void *argument)
{
    meddler *m = argument;
    pthread_mutex_lock(&m->s->gate.mutex);
    while (m->s->gate.arrivals == 0)
        pthread_cond_wait(&m->s->gate.changed, &m->s->gate.mutex);
    pthread_mutex_unlock(&m->s->gate.mutex);
    m->done = rename(m->saved, m->path) == 0;
    gate_open(&m->s->gate);
    return NULL;
}

static void a_save_during_a_reload_is_not_lost(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/a.txt", "first");
    rm_handle a = studio_hold(s, "a.txt", "first");
    meddler m = {s, scratch_write_text(s->folder, "third", "third"), scratch_path(s->folder, "assets/a.txt"), false};
    pthread_t thread;
    gate_close(&s->gate);
    assert_int_equal(pthread_create(&thread, NULL, save_while_the_loader_waits, &m), 0);
    studio_save(s, "assets/a.txt", "second#");
    AWAIT_TEXT(s, a, "third");
    pthread_join(thread, NULL);
    assert_true(m.done);
    studio_save(s, "assets/a.txt", "fourth");
    AWAIT_TEXT(s, a, "fourth");
}

/* Here the watcher reports the save while the load that it outdates is still running. */
static void a_save_reported_during_a_first_load_is_not_lost(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/a.txt", "first#");
    studio_save(s, "assets/b.txt", "b");
    gate_close(&s->gate);
    rm_handle a = rm_acquire_async(s->rm, s->note, "a.txt");
    gate_await(&s->gate, 1);
    rm_handle b = studio_hold(s, "b.txt", "b");
    studio_save(s, "assets/a.txt", "second");
    studio_save(s, "assets/b.txt", "B");
    UPDATE_UNTIL(s->rm, studio_loads(s, "b.txt") == 2);
    gate_open(&s->gate);
    AWAIT_TEXT(s, a, "second");
    AWAIT_TEXT(s, b, "B");
}

static void a_cached_resource_is_not_handed_out_outdated(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/a.txt", "old");
    assert_ok(rm_release(s->rm, studio_hold(s, "a.txt", "old")));
    studio_save(s, "assets/a.txt", "new");
    studio_catch_up(s);
    rm_handle a = rm_acquire(s->rm, s->note, "a.txt");
    AWAIT_TEXT(s, a, "new");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_WATCHER(a_half_written_file_never_replaces_good_data),
        WITH_EACH_WATCHER(a_failed_reload_keeps_the_old_data_and_says_why),
        WITH_EACH_WATCHER(a_failure_is_retried_only_when_its_file_changes),
        WITH_EACH_WATCHER(a_save_during_a_reload_is_not_lost),
        STUDIO_CASE(a_save_reported_during_a_first_load_is_not_lost, "notices, workers: 4", 2),
        STUDIO_CASE(a_save_reported_during_a_first_load_is_not_lost, "polling, workers: 4", 5),
        WITH_EACH_WATCHER(a_cached_resource_is_not_handed_out_outdated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
