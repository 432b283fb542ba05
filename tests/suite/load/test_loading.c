/* Loading in the background: threads, finalize, stand-ins, priorities, cancellation, events and shutdown. */
#include "nodes.h"

#include <signal.h>

static rm_handle take_at(world *w, const char *name, int priority)
{
    put(w, name, "");
    return rm_acquire_ex(w->rm, &(rm_request){w->node, name, .priority = priority, .async = true});
}

static void with_no_workers_nothing_loads_until_asked_and_a_wait_loads_only_its_own(void **state)
{
    world *w = *state;
    const node loading = {.value = 100};
    assert_ok(rm_set_placeholders(w->rm, w->node, &loading, NULL));
    rm_handle a = fixture_hold(w->f, take_at(w, "a", 9)), b = fixture_hold(w->f, take_at(w, "b", 0));
    assert_result(rm_wait(w->rm, b, 0), RM_ERR_TIMEOUT);
    assert_int_equal(value_of(w, b), 100);
    assert_ok(rm_wait(w->rm, b, RM_FOREVER));
    assert_result(rm_status(w->rm, a), RM_PENDING);
    assert_string_equal(journal_names(w, "ready"), "");
    assert_true(rm_work(w->rm));
    assert_ok(rm_status(w->rm, a));
    assert_false(rm_work(w->rm));
}

static void a_type_with_no_finalize_needs_no_update(void **state)
{
    world *w = *state;
    rm_handle a = fixture_hold(w->f, take_at(w, "a", 0));
    WAIT_UNTIL(rm_status(w->rm, a) == RM_OK);
    assert_int_equal(times(w, "load a"), 1);
}

static void a_host_job_system_is_woken_for_each_job_and_the_update_leaves_them_to_it(void **state)
{
    world *w = *state;
    world_restart(w, &(rm_config){.wake = world_wake}, NULL, NULL);
    put(w, "a.gpu", "hard b");
    put(w, "b", "");
    rm_handle a = hold_async(w, "a.gpu");
    run_updates(w, 2);
    assert_string_equal(journal_names(w, "load"), "");
    for (int answered = 0; answered < w->wakes; answered++)
        assert_true(rm_work(w->rm));
    assert_int_equal(w->wakes, 2);
    assert_result(rm_status(w->rm, a), RM_PENDING);
    run_updates(w, 1);
    assert_ok(rm_status(w->rm, a));
}

static void a_wait_on_main_runs_the_finalize_and_the_loaders_data_goes_at_once(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "value 4; size 5000; stall 3");
    rm_handle a = take(w, "a.gpu");
    assert_true(((const node *)rm_get(w->rm, a))->finalized);
    assert_int_equal(times(w, "finalize a.gpu"), 4);
    assert_int_equal(times(w, "unload a.gpu"), 1);
    assert_int_equal(rm_get_stats(w->rm, w->gpu).bytes, sizeof(node) + 1000);
    assert_ok(rm_release(w->rm, a));
    assert_int_equal(rm_collect(w->rm), 1);
    assert_int_equal(times(w, "dispose a.gpu"), 1);
    assert_int_equal(w->foreign_uploads, 0);
}

static void a_pending_finalize_is_called_once_an_update_and_a_failed_one_gets_no_dispose(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "stall 2; refuse");
    rm_handle a = take_async(w, "a.gpu");
    for (size_t calls = 1; calls <= 3; calls++) {
        assert_result(rm_status(w->rm, a), RM_PENDING);
        run_updates(w, 1);
        assert_int_equal(times(w, "finalize a.gpu"), calls);
    }
    assert_string_equal(rm_message(w->rm, a), "gpu \"a.gpu\": the device refuses it");
    world_destroy_manager(w);
    assert_int_equal(times(w, "dispose a.gpu"), 0);
}

static void *take_texture(void *argument)
{
    world *w = argument;
    bool refused = rm_update(w->rm, 0) == RM_ERR_WRONG_THREAD;
    rm_handle texture = take(w, "a.gpu");
    bool loaded = value_of(w, texture) == 4;
    return rm_release(w->rm, texture) == RM_OK && refused && loaded ? w : NULL;
}

static void a_wait_off_main_blocks_until_main_has_finalized(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "value 4");
    pthread_t thread;
    void *outcome;
    assert_int_equal(pthread_create(&thread, NULL, take_texture, w), 0);
    WAIT_UNTIL(times(w, "load a.gpu") == 1);
    UPDATE_UNTIL(w->rm, times(w, "ready a.gpu") == 1);
    pthread_join(thread, &outcome);
    assert_ptr_equal(outcome, w);
    assert_int_equal(w->foreign_uploads, 0);
}

static void *take_over(void *argument)
{
    world *w = argument;
    return rm_set_main_thread(w->rm) == RM_OK && rm_update(w->rm, 0) == RM_OK ? w : NULL;
}

static void another_thread_can_become_main(void **state)
{
    world *w = *state;
    pthread_t thread;
    void *outcome;
    assert_int_equal(pthread_create(&thread, NULL, take_over, w), 0);
    pthread_join(thread, &outcome);
    assert_ptr_equal(outcome, w);
    assert_result(rm_update(w->rm, 0), RM_ERR_WRONG_THREAD);
    assert_ok(rm_set_main_thread(w->rm));
}

static void a_wait_times_out_on_a_load_that_another_thread_runs(void **state)
{
    world *w = *state;
    put(w, "a", "gate");
    rm_handle a = hold_async(w, "a");
    gate_await(&w->gate, 1);
    assert_result(rm_wait(w->rm, a, 1000), RM_ERR_TIMEOUT);
    gate_open(&w->gate);
    assert_ok(rm_wait(w->rm, a, RM_FOREVER));
}

static void the_first_stand_in_is_shown_and_held_until_the_resource_is_ready(void **state)
{
    world *w = *state;
    put(w, "small", "value 1");
    put(w, "other", "value 2");
    put(w, "big", "value 3");
    rm_handle small = take_async(w, "small"), other = hold(w, "other");
    rm_request request = {w->node, "big", .placeholder = small, .async = true};
    rm_handle big = fixture_hold(w->f, rm_acquire_ex(w->rm, &request));
    request.name = "missing";
    rm_handle missing = fixture_hold(w->f, rm_acquire_ex(w->rm, &request));
    request = (rm_request){w->node, "big", .placeholder = other, .async = true};
    assert_int_equal(fixture_hold(w->f, rm_acquire_ex(w->rm, &request)).bits, big.bits);
    assert_ok(rm_release(w->rm, small));
    assert_result(rm_release(w->rm, small), RM_ERR_STALE);
    assert_int_equal(rm_refcount(w->rm, small), 2);

    assert_null(rm_get(w->rm, big));
    assert_ok(rm_wait(w->rm, small, RM_FOREVER));
    assert_int_equal(value_of(w, big), 1);
    run_updates(w, 1);
    assert_int_equal(value_of(w, big), 3);
    assert_result(rm_status(w->rm, missing), RM_ERR_NOT_FOUND);
    assert_int_equal(value_of(w, missing), 1);
    assert_int_equal(rm_refcount(w->rm, small), 1);
    request.type = w->gpu;
    assert_int_equal(fixture_hold(w->f, rm_acquire_ex(w->rm, &request)).bits, 0);
    assert_contains(rm_last_message(), "has another type");
}

static void loads_start_by_priority_then_in_order_and_an_acquire_only_raises(void **state)
{
    world *w = *state;
    fixture_hold(w->f, take_at(w, "a", 0));
    fixture_hold(w->f, take_at(w, "b", 0));
    fixture_hold(w->f, take_at(w, "c", 5));
    fixture_hold(w->f, take_at(w, "c", 1));
    rm_handle d = fixture_hold(w->f, take_at(w, "d", 9));
    fixture_hold(w->f, take_at(w, "e", -3));
    fixture_hold(w->f, take_at(w, "e", 7));
    assert_ok(rm_set_priority(w->rm, d, -1));
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "load"), "e c a b d ");
    assert_string_equal(journal_names(w, "ready"), "e c a b d ");
}

static void the_last_release_cancels_queued_work(void **state)
{
    world *w = *state;
    put(w, "busy", "gate");
    hold_async(w, "busy");
    gate_await(&w->gate, 1);
    rm_handle dropped = take_at(w, "dropped", 0), kept = fixture_hold(w->f, take_at(w, "kept", 0));
    assert_ok(rm_release(w->rm, dropped));
    gate_open(&w->gate);
    WAIT_UNTIL(rm_status(w->rm, kept) == RM_OK);
    assert_string_equal(journal_names(w, "load"), "busy kept ");
    assert_int_equal(rm_get_stats(w->rm, RM_ANY_TYPE).pending, 0);
}

static void release_during_load_frees_the_result_once(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "gate");
    rm_handle a = take_async(w, "a.gpu");
    gate_await(&w->gate, 1);
    assert_ok(rm_release(w->rm, a));
    gate_open(&w->gate);
    UPDATE_UNTIL(w->rm, times(w, "unload a.gpu") == 1);
    world_destroy_manager(w);
    assert_int_equal(times(w, "unload a.gpu"), 1);
    assert_string_equal(journal_names(w, "finalize"), "");
}

static rm_result stop_then_linger(rm_load *load, void *user)
{
    world *w = user;
    gate_pass(&w->gate);
    if (!rm_load_cancelled(load)) {
        rm_load_set_data(load, w, 0);
        return RM_OK;
    }
    w->wakes = 1;
    while (w->wakes == 1)
        sched_yield();
    return RM_ERR_CANCELLED;
}

static void a_load_that_saw_its_cancel_starts_over_when_acquired_again(void **state)
{
    world *w = *state;
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = stop_then_linger, .user = w}));
    put(w, "a", "");
    rm_handle a = rm_acquire_async(w->rm, w->part, "a");
    gate_await(&w->gate, 1);
    assert_ok(rm_release(w->rm, a));
    gate_open(&w->gate);
    WAIT_UNTIL(w->wakes == 1);
    a = fixture_hold(w->f, rm_acquire_async(w->rm, w->part, "a"));
    w->wakes = 2;
    assert_ok(rm_wait(w->rm, a, RM_FOREVER));
    assert_int_equal(gate_arrivals(&w->gate), 2);
}

static void a_resource_that_is_dropped_and_asked_for_again_always_settles(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "value 1; linger");
    gate_open(&w->gate);
    for (int round = 0; round < 300; round++) {
        assert_ok(rm_release(w->rm, take_async(w, "a.gpu")));
        if (round % 3 == 0)
            rm_update(w->rm, 0);
        rm_handle a = take(w, "a.gpu");
        assert_int_equal(value_of(w, a), 1);
        assert_ok(rm_release(w->rm, a));
        rm_collect(w->rm);
    }
}

static void use_the_api(world *w, const rm_event *event)
{
    if (strcmp(event->name, "first") != 0 || event->kind != RM_EVENT_READY)
        return;
    assert_int_equal(value_of(w, event->handle), 1);
    assert_result(rm_update(w->rm, 0), RM_ERR_WRONG_THREAD);
    assert_int_equal(rm_destroy(w->rm), 0);
    assert_non_null(strstr(rm_last_message(), "rm_destroy"));
    assert_int_equal(value_of(w, hold(w, "second.gpu")), 2);
    assert_ok(rm_release(w->rm, event->handle));
    assert_int_equal(rm_collect(w->rm), 1);
    assert_string_equal(event->name, "first");
}

static void an_event_may_call_the_api_and_each_outcome_has_one(void **state)
{
    world *w = *state;
    put(w, "first", "value 1");
    put(w, "second.gpu", "value 2");
    w->on_event = use_the_api;
    take_async(w, "first"); /* the event releases it */
    hold_async(w, "missing");
    UPDATE_UNTIL(w->rm, times(w, "evicted first") && times(w, "failed missing"));
    hold(w, "second.gpu");
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "ready"), "first second.gpu ");
    assert_string_equal(journal_names(w, "failed"), "missing ");
    assert_before(w, "ready first", "evicted first");
}

static void destroy_is_safe_at_any_moment_and_unloads_dependants_first(void **state)
{
    world *w = *state;
    put(w, "level", "hard model.gpu; soft next; hard sound; use");
    put(w, "next", "soft level");
    put(w, "model.gpu", "hard texture.gpu; stall 1");
    put(w, "texture.gpu", "");
    put(w, "sound", "");
    for (int updates = 0; updates < 24; updates++) {
        world_restart(w, NULL, NULL, NULL);
        rm_handle level = take_async(w, "level");
        for (int i = 0; i < updates; i++)
            rm_update(w->rm, 0);
        if (updates % 8 == 7)
            assert_ok(rm_wait(w->rm, level, RM_FOREVER));
        bool ready = rm_status(w->rm, level) == RM_OK;
        assert_int_equal(world_destroy_manager(w), 1);
        assert_int_equal(w->live, 0);
        if (!ready)
            continue;
        assert_before(w, "unload level", "dispose model.gpu");
        assert_before(w, "unload level", "unload sound");
        assert_before(w, "dispose model.gpu", "dispose texture.gpu");
    }
}

static rm_result load_until_cancelled(rm_load *load, void *user)
{
    gate_pass(&((world *)user)->gate);
    while (!rm_load_cancelled(load))
        sched_yield();
    return RM_ERR_CANCELLED;
}

static void destroy_tells_a_running_loader_to_stop(void **state)
{
    world *w = *state;
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = load_until_cancelled, .user = w}));
    put(w, "a", "");
    gate_open(&w->gate);
    rm_acquire_async(w->rm, w->part, "a");
    gate_await(&w->gate, 1);
    assert_int_equal(world_destroy_manager(w), 1);
}

#if !ON_WINDOWS
static bool blocks_interrupts(void)
{
    sigset_t blocked;
    return pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, SIGINT);
}

static rm_result load_if_deaf(rm_load *load, void *user)
{
    rm_load_set_data(load, user, 0);
    return blocks_interrupts() ? RM_OK : RM_ERR_IO;
}

static void workers_leave_interrupts_to_the_hosts_threads(void **state)
{
    world *w = *state;
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = load_if_deaf, .user = w}));
    put(w, "a", "");
    rm_handle a = fixture_hold(w->f, rm_acquire_async(w->rm, w->part, "a"));
    WAIT_UNTIL(rm_status(w->rm, a) != RM_PENDING);
    assert_ok(rm_status(w->rm, a));
    assert_false(blocks_interrupts());
}
#else
ABSENT(workers_leave_interrupts_to_the_hosts_threads, "Windows handles Ctrl+C on a thread of its own")
#endif

static void a_blocking_load_can_be_logged_as_a_hitch(void **state)
{
    world *w = *state;
    world_restart(w, &(rm_config){.log_blocking_loads = true}, NULL, NULL);
    fixture_hold(w->f, take_at(w, "preloaded", 0));
    run_updates(w, 1);
    put(w, "forgotten", "");
    hold(w, "preloaded");
    hold(w, "forgotten");
    assert_int_equal(log_capture_count(&w->f->log, RM_LOG_WARNING, "blocking"), 1);
    assert_logged(&w->f->log, "forgotten");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(with_no_workers_nothing_loads_until_asked_and_a_wait_loads_only_its_own, 0),
        IN_THREADED_WORLDS(a_type_with_no_finalize_needs_no_update),
        IN_WORLD(a_host_job_system_is_woken_for_each_job_and_the_update_leaves_them_to_it, 0),
        IN_EACH_WORLD(a_wait_on_main_runs_the_finalize_and_the_loaders_data_goes_at_once),
        IN_WORLD(a_pending_finalize_is_called_once_an_update_and_a_failed_one_gets_no_dispose, 0),
        IN_EACH_WORLD(a_wait_off_main_blocks_until_main_has_finalized),
        IN_WORLD(another_thread_can_become_main, 0),
        IN_THREADED_WORLDS(a_wait_times_out_on_a_load_that_another_thread_runs),
        IN_WORLD(the_first_stand_in_is_shown_and_held_until_the_resource_is_ready, 0),
        IN_WORLD(loads_start_by_priority_then_in_order_and_an_acquire_only_raises, 0),
        IN_WORLD(the_last_release_cancels_queued_work, 1),
        IN_THREADED_WORLDS(release_during_load_frees_the_result_once),
        IN_THREADED_WORLDS(a_load_that_saw_its_cancel_starts_over_when_acquired_again),
        IN_EACH_WORLD(a_resource_that_is_dropped_and_asked_for_again_always_settles),
        IN_EACH_WORLD(an_event_may_call_the_api_and_each_outcome_has_one),
        IN_EACH_WORLD(destroy_is_safe_at_any_moment_and_unloads_dependants_first),
        IN_THREADED_WORLDS(destroy_tells_a_running_loader_to_stop),
        IN_THREADED_WORLDS(workers_leave_interrupts_to_the_hosts_threads),
        IN_WORLD(a_blocking_load_can_be_logged_as_a_hitch, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
