/* The cache policy: age, budgets, trimming, the eviction hook, and types whose allocator runs out. */
#include "nodes.h"

#define SECOND UINT64_C(1000000)

/* Caches files of 1,000 bytes, one a letter, so that the first is the least recently used. */
static void cache(world *w, const char *letters)
{
    for (; *letters; letters++) {
        char name[2] = {*letters};
        put(w, name, "size 1000");
        visit_once(w, name);
    }
}

static void pass(world *w, uint64_t time_us)
{
    w->now_us += time_us;
    run_updates(w, 3);
}

static void age_counts_from_the_update_after_the_release(void **state)
{
    world *w = *state;
    run_updates(w, 1);
    cache(w, "a");
    pass(w, 60 * SECOND);
    pass(w, 10 * SECOND - 1000);
    assert_string_equal(journal_names(w, "evicted"), "");
    pass(w, 1000);
    assert_string_equal(journal_names(w, "evicted"), "a ");
    rm_stats stats = rm_get_stats(w->rm, RM_ANY_TYPE);
    assert_int_equal(stats.resident + stats.bytes, 0);
    assert_int_equal(stats.peak_bytes, 1000);
    assert_int_equal(stats.evictions, 1);
}

static void a_drop_that_is_used_once_a_second_loads_once(void **state)
{
    world *w = *state;
    for (int second = 0; second < 60; second++) {
        cache(w, "d");
        pass(w, SECOND);
    }
    assert_int_equal(times(w, "load d"), 1);
}

static void released_data_outlives_retire_updates_updates_but_not_a_collect(void **state)
{
    world *w = *state;
    world_restart(w, &(rm_config){.keep_ms = RM_KEEP_NONE, .retire_updates = 4}, NULL, NULL);
    cache(w, "a");
    run_updates(w, 4);
    assert_string_equal(journal_names(w, "unload"), "");
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "unload"), "a ");
    cache(w, "b");
    assert_int_equal(rm_collect(w->rm), 1);
    assert_string_equal(journal_names(w, "unload"), "a b ");
}

static void a_resource_a_type_and_the_manager_each_have_a_keep_alive_time(void **state)
{
    world *w = *state;
    const char *names[] = {"forever", "long", "short", "typical", "usual.gpu"};
    const uint32_t keeps[] = {RM_FOREVER, 9000, 1000, 0, 0};
    assert_ok(rm_set_keep_ms(w->rm, RM_ANY_TYPE, 3000));
    assert_ok(rm_set_keep_ms(w->rm, w->node, 5000));
    for (int i = 0; i < 5; i++) {
        put(w, names[i], "");
        rm_handle handle = take(w, names[i]);
        assert_ok(rm_keep_for(w->rm, handle, keeps[i]));
        assert_ok(rm_release(w->rm, handle));
    }
    for (int second = 0; second < 12; second++)
        pass(w, SECOND);
    pass(w, SECOND * 86400 * 1000);
    assert_string_equal(journal_names(w, "evicted"), "short usual.gpu typical long ");
    assert_int_equal(rm_collect(w->rm), 1);
}

static void a_clock_that_is_set_back_ages_nothing(void **state)
{
    world *w = *state;
    pass(w, 100 * SECOND);
    cache(w, "a");
    run_updates(w, 1);
    w->now_us = 0;
    pass(w, SECOND);
    assert_string_equal(journal_names(w, "evicted"), "");
}

static void a_budget_evicts_the_least_recently_used_and_no_more_than_it_must(void **state)
{
    world *w = *state;
    world_restart(w, &(rm_config){.budget = 3500}, NULL, NULL);
    put(w, "held", "size 1000");
    hold(w, "held");
    cache(w, "abcd");
    run_updates(w, 1);
    cache(w, "a");
    assert_int_equal(rm_get_stats(w->rm, w->node).bytes, 5000);
    run_updates(w, 3);
    assert_string_equal(journal_names(w, "evicted"), "b c ");
    assert_ok(rm_set_budget(w->rm, RM_ANY_TYPE, 1));
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "evicted"), "b c d a ");
    assert_int_equal(rm_get_stats(w->rm, w->node).referenced, 1);
}

static void a_types_budget_spares_the_other_types(void **state)
{
    world *w = *state;
    put(w, "old.gpu", "");
    visit_once(w, "old.gpu");
    cache(w, "ab");
    assert_ok(rm_set_budget(w->rm, w->node, 1000));
    run_updates(w, 3);
    assert_string_equal(journal_names(w, "evicted"), "a ");
    assert_ok(rm_set_budget(w->rm, RM_ANY_TYPE, 1500));
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "evicted"), "a old.gpu ");
}

static void trim_frees_as_much_as_it_is_asked_for_at_once(void **state)
{
    world *w = *state;
    cache(w, "abc");
    assert_int_equal(rm_trim(w->rm, 0), 0);
    assert_int_equal(rm_trim(w->rm, 1500), 2000);
    assert_int_equal(rm_trim(w->rm, SIZE_MAX), 1000);
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "evicted"), "a b c ");
}

static void spare_a_and_reverse(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    *(rm_evict_reason *)user = reason;
    for (size_t i = 0; i < count; i++)
        candidates[i].veto = strcmp(candidates[i].name, "a") == 0;
    for (size_t i = 0; i < count / 2; i++) {
        rm_eviction first = candidates[i];
        candidates[i] = candidates[count - 1 - i];
        candidates[count - 1 - i] = first;
    }
}

static void the_hook_can_veto_and_reorder_but_not_stop_a_collect(void **state)
{
    world *w = *state;
    rm_evict_reason reason = 0;
    assert_ok(rm_set_eviction_hook(w->rm, spare_a_and_reverse, &reason));
    cache(w, "abcd");
    assert_ok(rm_set_budget(w->rm, w->node, 3000));
    run_updates(w, 3);
    assert_string_equal(journal_names(w, "evicted"), "d ");
    assert_int_equal(reason, RM_EVICT_BUDGET);
    assert_int_equal(rm_trim(w->rm, SIZE_MAX), 2000);
    assert_int_equal(reason, RM_EVICT_TRIM);
    pass(w, 0);
    pass(w, 60 * SECOND);
    assert_int_equal(reason, RM_EVICT_AGE);
    assert_string_equal(journal_names(w, "evicted"), "d c b ");
    assert_int_equal(rm_collect(w->rm), 1);
}

static void with_workers_an_evicted_resource_is_unloaded_on_one(void **state)
{
    world *w = *state;
    cache(w, "abc");
    pass(w, 0);
    pass(w, 60 * SECOND);
    WAIT_UNTIL(w->live == 0);
    assert_int_equal(w->main_unloads, 0);
}

/* An allocator with room for 2,500 bytes. */
static void *alloc_scarce(size_t size, size_t align, void *user)
{
    _Atomic size_t *used = user;
    (void)align;
    if (atomic_fetch_add(used, size) + size <= 2500)
        return malloc(size);
    *used -= size;
    return NULL;
}

static void free_scarce(void *block, size_t size, void *user)
{
    free(block);
    *(_Atomic size_t *)user -= size;
}

static void make_memory_scarce(world *w)
{
    static _Atomic size_t used;
    world_restart(w, NULL, &(rm_type_desc){.allocator = {alloc_scarce, free_scarce, &used}}, NULL);
}

static void a_load_with_no_memory_evicts_in_a_wait_and_fails_when_nothing_can_go(void **state)
{
    world *w = *state;
    make_memory_scarce(w);
    cache(w, "abcd");
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "evicted"), "a b ");
    put(w, "e", "size 1000");
    hold(w, "c");
    hold(w, "d");
    assert_result(rm_status(w->rm, hold(w, "e")), RM_ERR_NO_MEMORY);
}

static void a_load_with_no_memory_parks_until_an_update_may_evict(void **state)
{
    world *w = *state;
    make_memory_scarce(w);
    cache(w, "ab");
    put(w, "big", "size 2000");
    rm_handle big = hold_async(w, "big");
    run_updates(w, 2);
    assert_string_equal(journal_names(w, "evicted"), "");
    UPDATE_UNTIL(w->rm, rm_status(w->rm, big) != RM_PENDING);
    assert_ok(rm_status(w->rm, big));
    put(w, "more", "size 1000");
    rm_handle more = hold_async(w, "more");
    UPDATE_UNTIL(w->rm, rm_status(w->rm, more) == RM_ERR_NO_MEMORY);
}

static void memory_that_a_cached_dependant_holds_is_found_too(void **state)
{
    world *w = *state;
    make_memory_scarce(w);
    put(w, "model.gpu", "hard mesh");
    put(w, "mesh", "size 2000");
    put(w, "next", "size 2000");
    visit_once(w, "model.gpu");
    rm_handle next = hold_async(w, "next");
    UPDATE_UNTIL(w->rm, rm_status(w->rm, next) != RM_PENDING);
    assert_ok(rm_status(w->rm, next));
}

static rm_result clone_node(rm_load *load, const void *original, void *user)
{
    node *copy = rm_load_alloc(load, sizeof *copy);
    if (!copy)
        return RM_ERR_NO_MEMORY;
    *copy = *(const node *)original;
    rm_load_set_data(load, copy, 0);
    ((world *)user)->live += copy->finalized;
    return RM_OK;
}

static rm_handle take_copy(world *w, const char *name)
{
    return rm_acquire_ex(w->rm, &(rm_request){type_of_name(w, name), name, .unique = true});
}

static void a_unique_copy_is_private_editable_and_never_cached(void **state)
{
    world *w = *state;
    put(w, "sword", "value 5");
    rm_handle shared = hold(w, "sword"), mine = fixture_hold(w->f, take_copy(w, "sword")),
              yours = take_copy(w, "sword");
    assert_null(rm_edit(w->rm, shared));
    ((node *)rm_edit(w->rm, mine))->value = 9;
    assert_int_equal(value_of(w, shared) + value_of(w, yours), 10);
    assert_int_equal(times(w, "load sword"), 3);
    assert_int_equal(hold(w, "sword").bits, shared.bits);
    assert_ok(rm_release(w->rm, yours));
    run_updates(w, 3);
    assert_int_equal(times(w, "evicted sword"), 1);

    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){"sword", "value 6", 7}, 1, NULL).bits, 0);
    UPDATE_UNTIL(w->rm, value_of(w, shared) == 6);
    assert_int_equal(value_of(w, mine), 9);
    assert_ok(rm_reload(w->rm, mine));
    UPDATE_UNTIL(w->rm, value_of(w, mine) == 6);
}

static void a_clone_comes_from_the_cached_object_and_holds_its_dependencies(void **state)
{
    world *w = *state;
    counting_allocator copies;
    rm_type_desc desc = {.clone = clone_node, .unique_allocator = counting_allocator_init(&copies)};
    world_restart(w, NULL, &desc, &desc);
    put(w, "gem", "value 1");
    const char *names[] = {"sword", "sword.gpu"};
    for (int i = 0; i < 2; i++) {
        put(w, names[i], "value 5; hard gem");
        rm_handle mine = take_copy(w, names[i]), yours = take_copy(w, names[i]);
        assert_ptr_not_equal(rm_edit(w->rm, mine), rm_edit(w->rm, yours));
        assert_int_equal(rm_collect(w->rm), 1);
        assert_int_equal(value_of(w, ((const node *)rm_get(w->rm, mine))->dependencies[0]), 1);
    }
    assert_string_equal(journal_names(w, "load"), "sword gem sword.gpu ");
    assert_int_equal(counting_allocator_counts(&copies).live_blocks, 4);
    world_destroy_manager(w);
    assert_all_freed(&copies);
}

static void a_wait_with_no_memory_disposes_on_a_queue_that_its_own_thread_pumps(void **state)
{
    world *w = *state;
    static _Atomic size_t used;
    world_restart(w, NULL, NULL, &(rm_type_desc){.allocator = {alloc_scarce, free_scarce, &used}, .queue = {1}});
    assert_ok(rm_queue_pump(w->rm, (rm_queue){1}, 0));
    put(w, "old.gpu", "");
    put(w, "huge.gpu", "size 3000");
    visit_once(w, "old.gpu");
    assert_int_equal(rm_collect(w->rm), 1);
    assert_result(rm_wait(w->rm, hold_async(w, "huge.gpu"), PATIENCE_SECONDS * SECOND), RM_ERR_NO_MEMORY);
    assert_int_equal(times(w, "dispose old.gpu"), 1);
}

static void put_ring(world *w)
{
    put(w, "a", "soft b");
    put(w, "b", "soft a");
}

static void a_ring_stays_as_long_as_the_member_that_is_kept_longest(void **state)
{
    world *w = *state;
    put_ring(w);
    rm_handle a = take(w, "a");
    visit_once(w, "b");
    assert_ok(rm_keep_for(w->rm, a, 100 * 1000));
    assert_ok(rm_release(w->rm, a));
    pass(w, 0);
    pass(w, 60 * SECOND);
    assert_int_equal(rm_get_stats(w->rm, w->node).resident, 2);
    pass(w, 60 * SECOND);
    assert_int_equal(rm_get_stats(w->rm, w->node).resident, 0);
}

static void a_veto_of_one_member_keeps_its_ring(void **state)
{
    world *w = *state;
    rm_evict_reason reason = 0;
    assert_ok(rm_set_eviction_hook(w->rm, spare_a_and_reverse, &reason));
    put_ring(w);
    for (int i = 0; i < 2; i++) {
        rm_handle members[] = {take(w, "a"), take(w, "b")};
        assert_ok(rm_release(w->rm, members[i]));
        assert_ok(rm_release(w->rm, members[1 - i]));
        assert_int_equal(rm_trim(w->rm, SIZE_MAX), 0);
        assert_int_equal(rm_collect(w->rm), 2);
    }
}

static void a_trim_between_updates_does_not_start_the_age_of_what_it_leaves(void **state)
{
    world *w = *state;
    pass(w, 0);
    put(w, "kept", "");
    rm_handle kept = take(w, "kept");
    assert_ok(rm_keep_for(w->rm, kept, 5000));
    cache(w, "ab");
    assert_ok(rm_release(w->rm, kept));
    assert_int_equal(rm_trim(w->rm, 1), 1000);
    pass(w, 60 * SECOND);
    assert_string_equal(journal_names(w, "evicted"), "a ");
    pass(w, 60 * SECOND);
    assert_int_equal(rm_get_stats(w->rm, w->node).resident, 0);
}

static void a_copy_fails_for_the_same_reason_with_a_clone_hook_as_without(void **state)
{
    world *w = *state;
    world_restart(w, NULL, &(rm_type_desc){.clone = clone_node}, NULL);
    put(w, "broken", "fail");
    put(w, "user", "hard broken");
    assert_result(rm_status(w->rm, fixture_hold(w->f, take_copy(w, "missing.gpu"))), RM_ERR_NOT_FOUND);
    assert_result(rm_status(w->rm, fixture_hold(w->f, take_copy(w, "missing"))), RM_ERR_NOT_FOUND);
    assert_result(rm_status(w->rm, fixture_hold(w->f, take_copy(w, "user"))), RM_ERR_DEPENDENCY);
    rm_handle broken = fixture_hold(w->f, take_copy(w, "broken"));
    assert_result(rm_status(w->rm, broken), RM_ERR_CORRUPT);
    assert_contains(rm_message(w->rm, broken), "told to fail");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(age_counts_from_the_update_after_the_release),
        IN_EACH_WORLD(a_drop_that_is_used_once_a_second_loads_once),
        IN_WORLD(released_data_outlives_retire_updates_updates_but_not_a_collect, 0),
        IN_WORLD(a_resource_a_type_and_the_manager_each_have_a_keep_alive_time, 0),
        IN_WORLD(a_clock_that_is_set_back_ages_nothing, 0),
        IN_EACH_WORLD(a_budget_evicts_the_least_recently_used_and_no_more_than_it_must),
        IN_WORLD(a_types_budget_spares_the_other_types, 0),
        IN_EACH_WORLD(trim_frees_as_much_as_it_is_asked_for_at_once),
        IN_WORLD(the_hook_can_veto_and_reorder_but_not_stop_a_collect, 0),
        IN_THREADED_WORLDS(with_workers_an_evicted_resource_is_unloaded_on_one),
        IN_EACH_WORLD(a_load_with_no_memory_evicts_in_a_wait_and_fails_when_nothing_can_go),
        IN_EACH_WORLD(a_load_with_no_memory_parks_until_an_update_may_evict),
        IN_EACH_WORLD(memory_that_a_cached_dependant_holds_is_found_too),
        IN_EACH_WORLD(a_unique_copy_is_private_editable_and_never_cached),
        IN_EACH_WORLD(a_clone_comes_from_the_cached_object_and_holds_its_dependencies),
        IN_EACH_WORLD(a_wait_with_no_memory_disposes_on_a_queue_that_its_own_thread_pumps),
        IN_WORLD(a_ring_stays_as_long_as_the_member_that_is_kept_longest, 0),
        IN_WORLD(a_veto_of_one_member_keeps_its_ring, 0),
        IN_WORLD(a_trim_between_updates_does_not_start_the_age_of_what_it_leaves, 0),
        IN_EACH_WORLD(a_copy_fails_for_the_same_reason_with_a_clone_hook_as_without),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
