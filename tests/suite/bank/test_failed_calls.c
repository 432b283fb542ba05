/* A call that fails must not return something that passes for an answer. */
#include "nodes.h"

static rm_group make_group(world *w, const char *name)
{
    rm_bank bank = rm_bank_find(w->rm, "levels");
    return rm_group_create(w->rm, bank.bits ? bank : rm_bank_create(w->rm, "levels", RM_ANY_TYPE), name);
}

static void the_loading_loop_ends_on_a_null_or_destroyed_group(void **state)
{
    world *w = *state;
    put(w, "a", "");
    rm_group caves = make_group(w, "caves"), refused = make_group(w, "caves");
    rm_group_load(w->rm, caves, w->node, "a");
    rm_progress progress = rm_group_progress(w->rm, caves);
    assert_true(progress.fraction == 0 && progress.result == RM_OK);
    assert_ok(rm_group_destroy(w->rm, caves));

    const rm_group groups[] = {refused, caves};
    for (size_t i = 0; i < 2; i++) {
        progress = rm_group_progress(w->rm, groups[i]);
        assert_true(progress.fraction == 1 && progress.total == 0);
        assert_result(progress.result, RM_ERR_STALE);
    }
    progress = rm_group_progress(NULL, caves);
    assert_true(progress.fraction == 1 && progress.result == RM_ERR_ARGUMENT);
}

static void the_locator_of_a_failed_call_finds_no_other_member(void **state)
{
    world *w = *state;
    put(w, "sword", "");
    put(w, "shield", "");
    rm_group bag = make_group(w, "bag");
    rm_group_load(w->rm, bag, w->node, "sword");
    rm_handle shield = take(w, "shield");
    const rm_locator failed[] = {rm_locator_of(w->rm, bag, shield), rm_locator_of(w->rm, (rm_group){0}, shield)};
    for (size_t i = 0; i < 2; i++) {
        assert_true(rm_handle_is_null(rm_locate(w->rm, failed[i])));
        assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    }
    assert_ok(rm_release(w->rm, shield));
}

static void the_statistics_of_an_unknown_type_say_so(void **state)
{
    world *w = *state;
    assert_ok(rm_get_stats(w->rm, w->node).result);
    assert_result(rm_get_stats(w->rm, 0).result, RM_ERR_ARGUMENT);
}

static void *trim_and_collect(void *rm)
{
    return rm_trim(rm, 1) + rm_collect(rm) == 0 ? rm : NULL;
}

/* The system's low-memory warning often arrives on a thread of its own. */
static void a_trim_off_the_main_thread_is_logged(void **state)
{
    world *w = *state;
    pthread_t thread;
    void *freed_nothing;
    assert_int_equal(pthread_create(&thread, NULL, trim_and_collect, w->rm), 0);
    pthread_join(thread, &freed_nothing);
    assert_non_null(freed_nothing);
    assert_int_equal(log_capture_count(&w->f->log, RM_LOG_ERROR, "main thread"), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(the_loading_loop_ends_on_a_null_or_destroyed_group, 0),
        IN_WORLD(the_locator_of_a_failed_call_finds_no_other_member, 0),
        IN_WORLD(the_statistics_of_an_unknown_type_say_so, 0),
        IN_WORLD(a_trim_off_the_main_thread_is_logged, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
