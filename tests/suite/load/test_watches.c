/* A failure follows the files of dependencies that it doesn't hold, whatever becomes of them. */
#include "nodes.h"

/* "top" fails over what it has used, each time after its loader has seen the dependency. */
static void fail_over(world *w, const char *dependency)
{
    char commands[64];
    snprintf(commands, sizeof commands, "%s; use; fail", dependency);
    put(w, "top", commands);
    assert_result(rm_status(w->rm, hold(w, "top")), RM_ERR_CORRUPT);
    UPDATE_UNTIL(w->rm, times(w, "failed top") == 1);
}

static void evict_all(world *w)
{
    UPDATE_UNTIL(w->rm, (rm_collect(w->rm), rm_get_stats(w->rm, RM_ANY_TYPE).resident == 0));
}

static void assert_retried_for(world *w, const char *file)
{
    size_t failures = times(w, "failed top");
    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){file, "value 9", 7}, 1, NULL).bits, 0);
    UPDATE_UNTIL(w->rm, times(w, "failed top") > failures);
}

static void it_follows_a_side_file_of_an_evicted_dependency(void **state)
{
    world *w = *state;
    put(w, "side", "1");
    put(w, "leaf", "read side");
    put(w, "middle", "hard leaf");
    fail_over(w, "hard middle");
    evict_all(w);
    assert_retried_for(w, "side");
}

static void it_follows_a_missing_optional_dependency_of_an_evicted_one(void **state)
{
    world *w = *state;
    put(w, "middle", "optional missing");
    fail_over(w, "hard middle");
    evict_all(w);
    assert_retried_for(w, "missing");
}

static void it_follows_the_members_of_an_evicted_cycle_whichever_goes_first(void **state)
{
    world *w = *state;
    const char *members[] = {"a", "b", "c"};
    for (int first = 0; first < 3; first++) {
        world_restart(w, NULL, NULL, NULL);
        put(w, "a", "hard b");
        put(w, "b", "hard c");
        put(w, "c", "soft a; hard leaf");
        put(w, "leaf", "value 1");
        rm_handle last_released = take(w, members[first]);
        fail_over(w, "hard a");
        run_updates(w, 3);
        assert_ok(rm_release(w->rm, last_released));
        evict_all(w);
        assert_retried_for(w, "leaf");
    }
}

static void it_does_not_follow_a_soft_dependency_or_an_unrelated_file(void **state)
{
    world *w = *state;
    put(w, "soft", "value 1");
    put(w, "middle", "soft soft");
    fail_over(w, "hard middle");
    run_updates(w, 1);
    evict_all(w);
    const rm_memory_file files[] = {{"soft", "", 0}, {"unrelated", "", 0}};
    assert_int_not_equal(rm_mount_memory(w->rm, files, 2, NULL).bits, 0);
    assert_int_equal(rm_get_stats(w->rm, RM_ANY_TYPE).pending, 0);
    run_updates(w, 3);
    assert_int_equal(times(w, "failed top"), 1);
}

/* The fixture fails the test if the records of the two keep each other alive. */
static void a_failure_and_a_holder_that_did_without_it_watch_each_other_and_are_freed(void **state)
{
    world *w = *state;
    put(w, "middle", "optional broken");
    put(w, "broken", "fail");
    rm_handle middle = take(w, "middle"), broken = take(w, "broken");
    put(w, "broken", "hard middle; use; fail");
    assert_ok(rm_reload(w->rm, broken));
    UPDATE_UNTIL(w->rm, times(w, "failed broken") == 2);
    fail_over(w, "hard middle");
    assert_ok(rm_release(w->rm, middle));
    assert_ok(rm_release(w->rm, broken));
    evict_all(w);
    assert_retried_for(w, "broken");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(it_follows_a_side_file_of_an_evicted_dependency),
        IN_EACH_WORLD(it_follows_a_missing_optional_dependency_of_an_evicted_one),
        IN_EACH_WORLD(it_follows_the_members_of_an_evicted_cycle_whichever_goes_first),
        IN_WORLD(it_does_not_follow_a_soft_dependency_or_an_unrelated_file, 0),
        IN_EACH_WORLD(a_failure_and_a_holder_that_did_without_it_watch_each_other_and_are_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
