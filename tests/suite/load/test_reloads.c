/* Reloads on request, pins, lost devices and the render queue. */
#include "nodes.h"

static void change(world *w, rm_handle handle, const char *commands)
{
    put(w, rm_name(w->rm, handle), commands);
    assert_ok(rm_reload(w->rm, handle));
}

static void old_data_stays_until_an_update_and_outlives_two_more(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    rm_handle a = hold(w, "a");
    const node *old = rm_get(w->rm, a);
    uint32_t revision = rm_revision(w->rm, a);
    change(w, a, "value 2");
    assert_ok(rm_wait(w->rm, a, RM_FOREVER));
    assert_int_equal(value_of(w, a), 1);
    UPDATE_UNTIL(w->rm, value_of(w, a) == 2);
    assert_true(rm_revision(w->rm, a) > revision);
    run_updates(w, 2);
    assert_int_equal(old->value, 1);
    assert_int_equal(times(w, "unload a"), 0);
    run_updates(w, 1);
    WAIT_UNTIL(times(w, "unload a") == 1);
    assert_int_equal(times(w, "reloaded a"), 1);
    assert_int_equal(rm_get_stats(w->rm, w->node).reloads, 1);
}

static void a_failed_reload_keeps_the_old_data_and_leaves_dependants_alone(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    put(w, "user", "hard a; use");
    rm_handle a = hold(w, "a"), user = hold(w, "user");
    change(w, a, "fail");
    UPDATE_UNTIL(w->rm, times(w, "failed a") == 1);
    assert_ok(rm_status(w->rm, a));
    assert_int_equal(value_of(w, a), 1);
    assert_contains(rm_message(w->rm, a), "told to fail");
    change(w, a, "value 3");
    UPDATE_UNTIL(w->rm, value_of(w, user) == 3);
    assert_string_equal(rm_message(w->rm, a), "");
    assert_int_equal(times(w, "load user"), 2);
}

static void dependants_reload_once_each_in_order_and_show_together(void **state)
{
    world *w = *state;
    put(w, "top", "hard left; hard right.gpu; use");
    put(w, "left", "hard leaf; use");
    put(w, "right.gpu", "optional leaf; use; stall 2");
    put(w, "leaf", "value 1");
    put(w, "neighbour", "soft leaf");
    rm_handle top = hold(w, "top"), leaf = hold(w, "leaf");
    hold(w, "neighbour");
    run_updates(w, 1);
    w->journal_length = 0;
    change(w, leaf, "value 10");
    for (test_wait wait = {0, 0}; value_of(w, top) != 20; rm_update(w->rm, 0)) {
        assert_int_equal(value_of(w, leaf), 1);
        keep_waiting(&wait, "the top has reloaded", __FILE__, __LINE__);
    }
    assert_int_equal(value_of(w, leaf), 10);
    assert_int_equal(strlen(journal_names(w, "load")), strlen("leaf left right.gpu top "));
    assert_before(w, "load leaf", "load left");
    assert_before(w, "unload right.gpu", "load top");
}

static void a_slow_reload_holds_up_no_other_and_a_change_meanwhile_is_not_lost(void **state)
{
    world *w = *state;
    put(w, "slow", "value 1");
    put(w, "quick", "value 1");
    rm_handle slow = hold(w, "slow"), quick = hold(w, "quick");
    change(w, slow, "value 2; gate");
    gate_await(&w->gate, 1);
    change(w, quick, "value 2");
    for (test_wait wait = {0, 0}; value_of(w, quick) != 2; rm_update(w->rm, 0)) {
        rm_work(w->rm);
        keep_waiting(&wait, "the quick one has reloaded", __FILE__, __LINE__);
    }
    change(w, slow, "value 3");
    gate_open(&w->gate);
    UPDATE_UNTIL(w->rm, value_of(w, slow) != 1);
    assert_int_equal(value_of(w, slow), 3);
}

static void a_reload_mends_a_failure_and_those_that_failed_or_did_without_for_it(void **state)
{
    world *w = *state;
    put(w, "a", "fail");
    put(w, "needs", "hard a; use");
    put(w, "likes", "optional a; use");
    rm_handle a = hold(w, "a"), needs = hold(w, "needs"), likes = hold(w, "likes");
    change(w, a, "value 4");
    assert_ok(rm_wait(w->rm, a, RM_FOREVER));
    assert_ok(rm_wait(w->rm, needs, RM_FOREVER));
    UPDATE_UNTIL(w->rm, value_of(w, likes) == 4);
}

static void a_reload_that_would_close_a_cycle_fails_and_changes_nothing(void **state)
{
    world *w = *state;
    put(w, "a", "hard b; use");
    put(w, "b", "value 1");
    rm_handle a = hold(w, "a"), b = hold(w, "b");
    change(w, b, "value 2; hard a");
    UPDATE_UNTIL(w->rm, times(w, "failed b") == 1);
    assert_contains(rm_message(w->rm, b), "cycle");
    assert_int_equal(value_of(w, a) + value_of(w, b), 2);
}

static void what_joined_a_cycle_late_recovers_when_a_link_on_its_way_is_mended(void **state)
{
    world *w = *state;
    put(w, "a", "hard b");
    put(w, "b", "hard a; hard late");
    put(w, "late", "hard link");
    put(w, "link", "hard a");
    hold(w, "a");
    rm_handle link = hold(w, "link"), late = hold(w, "late");
    assert_result(rm_status(w->rm, late), RM_ERR_CYCLE);
    rm_mount mod = rm_mount_memory(w->rm, &(rm_memory_file){"link", "value 1", 7}, 1, NULL);
    UPDATE_UNTIL(w->rm, rm_status(w->rm, link) == RM_OK && rm_status(w->rm, late) == RM_OK);
    assert_ok(rm_unmount(w->rm, mod));
}

static void what_read_two_files_by_one_name_reloads_though_the_first_is_back(void **state)
{
    world *w = *state;
    put(w, "a", "read number; hard b; use");
    put(w, "b", "");
    put(w, "number", "1");
    rm_handle a = hold_async(w, "a");
    assert_true(rm_work(w->rm));
    assert_ok(rm_begin_mounts(w->rm));
    rm_mount mod = rm_mount_memory(w->rm, &(rm_memory_file){"number", "2", 1}, 1, NULL);
    assert_ok(rm_wait(w->rm, a, RM_FOREVER));
    assert_int_equal(value_of(w, a), 2);
    assert_ok(rm_unmount(w->rm, mod));
    assert_ok(rm_end_mounts(w->rm));
    run_updates(w, 2);
    assert_int_equal(value_of(w, a), 1);
}

static void a_ring_is_freed_though_a_failed_reload_left_it_an_old_version(void **state)
{
    world *w = *state;
    put(w, "town", "hard gate");
    put(w, "gate", "soft town");
    rm_handle town = take(w, "town"), gate = take(w, "gate");
    put(w, "town", "fail");
    change(w, gate, "value 2; soft town");
    UPDATE_UNTIL(w->rm, value_of(w, gate) == 2);
    assert_int_equal(times(w, "load town"), 2);
    assert_ok(rm_release(w->rm, town));
    assert_ok(rm_release(w->rm, gate));
    assert_int_equal(rm_collect(w->rm), 0);
    run_updates(w, 3);
    assert_int_equal(rm_collect(w->rm), 2);
}

static void what_is_only_cached_is_loaded_anew_when_it_is_next_acquired(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    visit_once(w, "a");
    put(w, "a", "value 2");
    assert_ok(rm_reload_type(w->rm, RM_ANY_TYPE));
    run_updates(w, 3);
    assert_int_equal(times(w, "load a"), 1);
    assert_int_equal(value_of(w, hold(w, "a")), 2);
}

static void a_pin_keeps_data_and_its_dependencies_through_reloads_and_eviction(void **state)
{
    world *w = *state;
    put(w, "song", "value 1; hard sample");
    put(w, "sample", "value 5");
    rm_handle song = take(w, "song");
    const void *data;
    rm_pin *pin = rm_pin_data(w->rm, song, &data);
    change(w, song, "value 2");
    UPDATE_UNTIL(w->rm, value_of(w, song) == 2);
    assert_ok(rm_release(w->rm, song));
    run_updates(w, 4);
    assert_int_equal(rm_collect(w->rm), 1);
    assert_int_equal(((const node *)data)->value, 1);
    assert_int_equal(value_of(w, ((const node *)data)->dependencies[0]), 5);
    rm_unpin(pin);
    assert_int_equal(rm_collect(w->rm), 1);
    UPDATE_UNTIL(w->rm, w->live == 0);

    assert_null(rm_pin_data(w->rm, take(w, "missing"), &data));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    assert_non_null(rm_pin_data(w->rm, take(w, "sample"), &data));
    world_destroy_manager(w);
    assert_logged(&w->f->log, "a pin on node \"sample\"");
}

static void a_lost_device_disposes_of_everything_at_once_and_loads_it_again(void **state)
{
    world *w = *state;
    node placeholder = {.value = 100}, made = {.value = 50};
    assert_ok(rm_set_placeholders(w->rm, w->gpu, &placeholder, &placeholder));
    put(w, "a.gpu", "value 1");
    put(w, "cached.gpu", "");
    put(w, "material", "hard a.gpu; use");
    visit_once(w, "cached.gpu");
    rm_handle a = take(w, "a.gpu"), material = take(w, "material"),
              alias = rm_acquire(w->rm, w->gpu, "virtual/v(a.gpu)");
    rm_handle adopted = rm_adopt(w->rm, w->gpu, "made.gpu", &made, 0, NULL, NULL);
    rm_pin *pin = rm_pin_data(w->rm, a, NULL);
    change(w, a, "value 2");
    UPDATE_UNTIL(w->rm, value_of(w, material) == 2);

    put(w, "a.gpu", "value 3");
    assert_ok(rm_device_lost(w->rm, w->gpu));
    assert_int_equal(times(w, "lose a.gpu"), 2);
    assert_int_equal(times(w, "lose cached.gpu"), 1);
    assert_result(rm_status(w->rm, a), RM_PENDING);
    assert_null(rm_get(w->rm, a));
    assert_null(rm_get(w->rm, alias));
    assert_result(rm_status(w->rm, adopted), RM_ERR_DEVICE_LOST);
    assert_null(rm_get(w->rm, adopted));
    UPDATE_UNTIL(w->rm, value_of(w, material) == 3 && value_of(w, alias) == 3);
    take(w, "cached.gpu");
    assert_int_equal(times(w, "finalize cached.gpu"), 2);
    rm_unpin(pin);
    world_destroy_manager(w);
    assert_int_equal(times(w, "dispose a.gpu"), 1);
}

static void *render(void *argument)
{
    world *w = argument;
    const rm_queue queue = {1};
    while (w->wakes == 0) {
        rm_queue_pump(w->rm, queue, 1000);
        sched_yield();
    }
    bool lost = rm_device_lost(w->rm, RM_ANY_TYPE) == RM_OK;
    return lost && value_of(w, take(w, "a.gpu")) == 1 ? w : NULL;
}

static void a_type_with_a_queue_is_finalized_and_lost_on_its_thread(void **state)
{
    world *w = *state;
    world_restart(w, NULL, NULL, &(rm_type_desc){.queue = {1}});
    put(w, "a.gpu", "value 1; stall 1");
    rm_handle a = take_async(w, "a.gpu");
    assert_result(rm_wait(w->rm, a, 2000), RM_ERR_TIMEOUT);
    run_updates(w, 2);
    assert_int_equal(times(w, "finalize a.gpu"), 0);
    assert_result(rm_device_lost(w->rm, w->gpu), RM_ERR_WRONG_THREAD);

    pthread_t thread;
    void *outcome;
    assert_int_equal(pthread_create(&thread, NULL, render, w), 0);
    rm_result result = rm_wait(w->rm, a, RM_FOREVER);
    w->wakes = 1;
    pthread_join(thread, &outcome);
    assert_ok(result);
    assert_ptr_equal(outcome, w);
    assert_int_equal(w->foreign_uploads, 5);
    world_destroy_manager(w);
    assert_int_equal(times(w, "dispose a.gpu"), 1);
}

static void a_broken_resource_and_its_new_dependant_do_not_reload_each_other_for_ever(void **state)
{
    world *w = *state;
    put(w, "a", "hard b");
    put(w, "b", "value 1");
    rm_handle a = hold(w, "a"), b = hold(w, "b");
    put(w, "a", "fail");
    change(w, b, "value 2; hard a");
    for (int i = 0; i < 200; i++)
        assert_ok(rm_update(w->rm, 0));
    assert_int_equal(value_of(w, b), 2);
    assert_int_equal(times(w, "failed a"), 1);
    assert_int_equal(times(w, "reloaded b"), 1);
    change(w, a, "value 3");
    UPDATE_UNTIL(w->rm, value_of(w, a) == 3);
}

static void a_dependants_own_change_is_not_lost_when_its_reload_starts_over(void **state)
{
    world *w = *state;
    put(w, "leaf", "value 1");
    put(w, "user", "hard leaf; use");
    rm_handle user = hold(w, "user"), leaf = hold(w, "leaf");
    change(w, leaf, "value 2");
    assert_true(rm_work(w->rm)); /* the leaf has reloaded, and its dependant is about to */
    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){"user", "value 7", 7}, 1, NULL).bits, 0);
    change(w, leaf, "fail");
    run_updates(w, 2);
    assert_int_equal(value_of(w, user), 7);
}

static void a_lost_device_does_not_wait_for_a_loader_that_has_its_data(void **state)
{
    world *w = *state;
    put(w, "texture.gpu", "value 1");
    put(w, "material", "hard texture.gpu; use; gate");
    hold(w, "texture.gpu");
    rm_handle material = hold_async(w, "material");
    gate_await(&w->gate, 1);
    put(w, "texture.gpu", "value 2");
    assert_ok(rm_device_lost(w->rm, w->gpu));
    assert_int_equal(times(w, "lose texture.gpu"), 1);
    gate_open(&w->gate);
    UPDATE_UNTIL(w->rm, value_of(w, material) == 2);
}

static void a_load_is_not_finalized_on_a_dependency_that_was_lost(void **state)
{
    world *w = *state;
    put(w, "texture.gpu", "");
    put(w, "material.gpu", "hard texture.gpu");
    hold(w, "texture.gpu");
    rm_handle material = hold_async(w, "material.gpu");
    assert_true(rm_work(w->rm)); /* only its finalize is left */
    w->journal_length = 0;
    assert_ok(rm_device_lost(w->rm, w->gpu));
    assert_ok(rm_wait(w->rm, material, RM_FOREVER));
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "finalize"), "texture.gpu material.gpu ");
}

/* A source whose every file is being downloaded for ever. */
static rm_result find_anything(const char *name, rm_file_info *info, void *user)
{
    (void)name, (void)info, (void)user;
    return RM_OK;
}

static rm_result open_later(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    (void)request, (void)info, (void)file;
    ((world *)user)->wakes++;
    return RM_PENDING;
}

static rm_result read_nothing(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)file, (void)offset, (void)buffer, (void)size, (void)user;
    return RM_ERR_IO;
}

static rm_result list_nothing(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context,
                              void *user)
{
    (void)folder, (void)visit, (void)context, (void)user;
    return RM_OK;
}

static uint32_t poll_never(const rm_source_poll *poll, void *user)
{
    (void)poll, (void)user;
    return RM_FOREVER;
}

static rm_mount mount_endless_downloads(world *w)
{
    rm_source_desc source = {"slow", find_anything, open_later, read_nothing};
    source.list = list_nothing;
    source.poll = poll_never;
    source.user = w;
    return rm_mount_source(w->rm, &source, NULL);
}

static void a_unique_copy_settles_when_the_source_of_its_download_is_unmounted(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    rm_mount slow = mount_endless_downloads(w);
    rm_handle copy =
        fixture_hold(w->f, rm_acquire_ex(w->rm, &(rm_request){w->node, "a", .async = true, .unique = true}));
    run_updates(w, 2);
    assert_int_equal(w->wakes, 1);
    assert_ok(rm_unmount(w->rm, slow));
    run_updates(w, 2);
    assert_int_equal(value_of(w, copy), 1);
}

static void very_many_loads_of_one_download_can_be_cancelled_at_once(void **state)
{
    world *w = *state;
    static rm_handle copies[SCALED(100000)];
    const size_t count = sizeof copies / sizeof *copies;
    mount_endless_downloads(w);
    for (size_t i = 0; i < count; i++)
        copies[i] = rm_acquire_ex(w->rm, &(rm_request){w->node, "a", .async = true, .unique = true});
    run_updates(w, 1);
    assert_int_equal(w->wakes, count);
    for (size_t i = 0; i < count; i++)
        assert_ok(rm_release(w->rm, copies[i]));
    assert_int_equal(rm_get_stats(w->rm, w->node).pending, 0);
}

static void a_failure_whose_dependency_never_loaded_is_not_retried_by_an_unrelated_mount(void **state)
{
    world *w = *state;
    put(w, "a", "hard b; fail");
    put(w, "b", "");
    assert_result(rm_status(w->rm, hold(w, "a")), RM_ERR_CORRUPT);
    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){"other", "value 1", 7}, 1, NULL).bits, 0);
    run_updates(w, 1);
    assert_int_equal(times(w, "load a"), 1);
}

static rm_handle take_door(world *w, bool async)
{
    return rm_acquire_ex(w->rm, &(rm_request){.type = w->part, .name = "house", .part = "door", .async = async});
}

static void a_load_that_fails_over_data_which_is_being_replaced_tries_again(void **state)
{
    world *w = *state;
    put(w, "house", "");
    rm_handle house = hold(w, "house"), door = fixture_hold(w->f, take_door(w, true));
    assert_true(rm_work(w->rm)); /* it takes the house as it is */
    change(w, house, "part door");
    run_updates(w, 2);
    assert_ok(rm_status(w->rm, door));
}

static void a_failure_over_data_that_is_not_shown_yet_watches_the_files_of_that_data(void **state)
{
    world *w = *state;
    put(w, "house", "part door");
    hold(w, "house");
    rm_mount mod = rm_mount_memory(w->rm, &(rm_memory_file){"house", "value 1", 7}, 1, NULL);
    rm_handle door = fixture_hold(w->f, take_door(w, false));
    assert_result(rm_status(w->rm, door), RM_ERR_NOT_FOUND);
    assert_ok(rm_unmount(w->rm, mod));
    run_updates(w, 2);
    assert_ok(rm_status(w->rm, door));
}

static void a_first_load_does_not_end_on_data_that_will_never_be_shown(void **state)
{
    world *w = *state;
    put(w, "leaf", "value 1");
    put(w, "user.gpu", "hard leaf; use");
    rm_handle leaf = hold(w, "leaf");
    change(w, leaf, "value 2");
    rm_handle user = hold_async(w, "user.gpu");
    while (rm_work(w->rm)) /* all but the finalize, and the swap */
        continue;
    change(w, leaf, "fail");
    run_updates(w, 2);
    assert_int_equal(value_of(w, leaf), 1);
    assert_int_equal(value_of(w, user), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(a_first_load_does_not_end_on_data_that_will_never_be_shown, 0),
        IN_WORLD(a_load_that_fails_over_data_which_is_being_replaced_tries_again, 0),
        IN_WORLD(a_failure_over_data_that_is_not_shown_yet_watches_the_files_of_that_data, 0),
        IN_EACH_WORLD(old_data_stays_until_an_update_and_outlives_two_more),
        IN_EACH_WORLD(a_failed_reload_keeps_the_old_data_and_leaves_dependants_alone),
        IN_EACH_WORLD(dependants_reload_once_each_in_order_and_show_together),
        IN_THREADED_WORLDS(a_slow_reload_holds_up_no_other_and_a_change_meanwhile_is_not_lost),
        IN_EACH_WORLD(a_reload_mends_a_failure_and_those_that_failed_or_did_without_for_it),
        IN_EACH_WORLD(a_reload_that_would_close_a_cycle_fails_and_changes_nothing),
        IN_EACH_WORLD(what_joined_a_cycle_late_recovers_when_a_link_on_its_way_is_mended),
        IN_WORLD(what_read_two_files_by_one_name_reloads_though_the_first_is_back, 0),
        IN_EACH_WORLD(a_ring_is_freed_though_a_failed_reload_left_it_an_old_version),
        IN_EACH_WORLD(what_is_only_cached_is_loaded_anew_when_it_is_next_acquired),
        IN_EACH_WORLD(a_pin_keeps_data_and_its_dependencies_through_reloads_and_eviction),
        IN_EACH_WORLD(a_lost_device_disposes_of_everything_at_once_and_loads_it_again),
        IN_EACH_WORLD(a_type_with_a_queue_is_finalized_and_lost_on_its_thread),
        IN_WORLD(a_broken_resource_and_its_new_dependant_do_not_reload_each_other_for_ever, 0),
        IN_WORLD(a_dependants_own_change_is_not_lost_when_its_reload_starts_over, 0),
        IN_THREADED_WORLDS(a_lost_device_does_not_wait_for_a_loader_that_has_its_data),
        IN_WORLD(a_load_is_not_finalized_on_a_dependency_that_was_lost, 0),
        IN_WORLD(a_unique_copy_settles_when_the_source_of_its_download_is_unmounted, 0),
        IN_WORLD(very_many_loads_of_one_download_can_be_cancelled_at_once, 0),
        IN_WORLD(a_failure_whose_dependency_never_loaded_is_not_retried_by_an_unrelated_mount, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
