/* What a ready resource keeps besides its data, and that it behaves the same in each of the forms that record.h has. */
#include "nodes.h"

#define CROWD 200

/* Bytes that the manager asks its allocator for, beyond those of a plain resource. */
#define VERSION_BYTES 88
#define FINALIZED_BYTES (VERSION_BYTES + 16)
#define EDGE_BYTES 56

static size_t live_bytes(world *w)
{
    run_updates(w, 4);
    return counting_allocator_counts(&w->f->memory).live_bytes;
}

static const char *numbered(int number, const char *extension)
{
    static char name[24];
    snprintf(name, sizeof name, "%03d%s", number, extension);
    return name;
}

/* Every file is there before the first load, or a later listing of the folder would count as the resources' bytes. */
static void put_crowd(world *w, const char *extension, const char *commands)
{
    for (int i = 0; i < CROWD; i++)
        put(w, numbered(i, extension), commands);
}

static void take_crowd(world *w, const char *extension, const char *commands, rm_handle handles[CROWD])
{
    put_crowd(w, extension, commands);
    for (int i = 0; i < CROWD; i++) {
        handles[i] = take(w, numbered(i, extension));
        assert_ok(rm_status(w->rm, handles[i]));
    }
}

static void release_crowd(world *w, const rm_handle handles[CROWD])
{
    for (int i = 0; i < CROWD; i++)
        assert_ok(rm_release(w->rm, handles[i]));
}

/* The first round makes the tables grow, which then stay. */
static size_t bytes_of_each(world *w, const char *extension, const char *commands)
{
    size_t before = 0, after = 0;
    for (int round = 0; round < 2; round++) {
        rm_handle handles[CROWD];
        before = live_bytes(w);
        take_crowd(w, extension, commands, handles);
        after = live_bytes(w);
        release_crowd(w, handles);
        rm_collect(w->rm);
    }
    return (after - before) / CROWD;
}

static void a_finalize_or_a_dependency_adds_only_a_version_and_its_edges(void **state)
{
    world *w = *state;
    w->quiet = true;
    put(w, "a", "value 1");
    put(w, "b", "value 2");
    put_crowd(w, ".gpu", "value 1");
    size_t plain = bytes_of_each(w, ".any", "value 1");
    assert_in_range(bytes_of_each(w, ".gpu", "value 1") - plain, 1, FINALIZED_BYTES);
    assert_in_range(bytes_of_each(w, ".any", "hard a") - plain, 1, VERSION_BYTES + EDGE_BYTES + 2);
    assert_in_range(bytes_of_each(w, ".gpu", "hard a; soft b") - plain, 1, FINALIZED_BYTES + 2 * EDGE_BYTES + 2);
}

static void a_reload_leaves_nothing_behind(void **state)
{
    world *w = *state;
    w->quiet = true;
    put(w, "a", "value 1");
    rm_handle handles[CROWD];
    take_crowd(w, ".gpu", "hard a; use", handles);
    rm_handle dependency = hold(w, "a");
    size_t before = live_bytes(w);
    put(w, "a", "value 2");
    assert_ok(rm_reload(w->rm, dependency));
    UPDATE_UNTIL(w->rm, value_of(w, handles[CROWD - 1]) == 2);
    assert_in_range(live_bytes(w), 0, before + CROWD);
    release_crowd(w, handles);
}

static void what_a_holder_or_a_pin_needed_is_freed_once_the_resource_is_cached(void **state)
{
    world *w = *state;
    w->quiet = true;
    rm_handle handles[CROWD];
    take_crowd(w, ".any", "value 1", handles);
    rm_bank bank = rm_bank_create(w->rm, "bank", RM_ANY_TYPE);
    assert_int_not_equal(rm_group_create(w->rm, bank, "first").bits, 0); /* which makes the bank's tables */
    size_t before = live_bytes(w);
    rm_group group = rm_group_create(w->rm, bank, "group");
    for (int i = 0; i < CROWD; i++) {
        rm_unpin(rm_pin_data(w->rm, handles[i], NULL));
        assert_ok(rm_group_add(w->rm, group, handles[i]));
    }
    assert_true(live_bytes(w) > before + (size_t)CROWD * EDGE_BYTES);
    release_crowd(w, handles);
    assert_ok(rm_group_destroy(w->rm, group));
    assert_in_range(live_bytes(w), 0, before + CROWD);
    assert_int_equal(rm_get_stats(w->rm, w->node).resident, CROWD);
    assert_ok(rm_bank_destroy(w->rm, bank));
}

static void a_member_of_a_group_hears_of_changes_in_every_form(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    put(w, "b", "value 10; hard a; use");
    put(w, "c", "hard b");
    rm_bank bank = rm_bank_create(w->rm, "bank", RM_ANY_TYPE);
    rm_group group = rm_group_create(w->rm, bank, "group");
    rm_handle b = rm_group_load(w->rm, group, w->node, "b");
    assert_ok(rm_group_wait(w->rm, group, RM_FOREVER));
    assert_int_equal(rm_group_progress(w->rm, group).ready, 2);
    assert_ok(rm_release(w->rm, take(w, "c"))); /* which gives b its links back */
    assert_int_equal(rm_collect(w->rm), 1);
    put(w, "b", "value 20");
    assert_ok(rm_reload(w->rm, b));
    UPDATE_UNTIL(w->rm, value_of(w, b) == 20);
    assert_int_equal(rm_group_progress(w->rm, group).ready, 1);
    assert_ok(rm_bank_destroy(w->rm, bank));
    rm_collect(w->rm);
    run_updates(w, 4);
    rm_collect(w->rm);
    assert_int_equal(rm_get_stats(w->rm, RM_ANY_TYPE).resident, 0);
}

static void a_charge_to_a_later_pool_keeps_the_earlier_ones(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    rm_handle a = take(w, "a");
    rm_pool first = rm_pool_create(w->rm, "first", 0);
    assert_ok(rm_charge(w->rm, a, first, 100));
    rm_pool second = rm_pool_create(w->rm, "second", 0), third = rm_pool_create(w->rm, "third", 0);
    assert_ok(rm_charge(w->rm, a, third, 30));
    assert_ok(rm_charge(w->rm, a, first, 10));
    assert_int_equal(rm_pool_get_stats(w->rm, first).bytes, 10);
    assert_int_equal(rm_pool_get_stats(w->rm, second).bytes, 0);
    assert_int_equal(rm_pool_get_stats(w->rm, third).bytes, 30);
    assert_ok(rm_release(w->rm, a));
    assert_int_equal(rm_collect(w->rm), 1);
    assert_int_equal(rm_pool_get_stats(w->rm, first).bytes + rm_pool_get_stats(w->rm, third).bytes, 0);
}

static void lose_the_device_without_memory(world *w)
{
    counting_allocator_refuse(&w->f->memory, 0, SIZE_MAX);
    assert_ok(rm_device_lost(w->rm, w->gpu));
    counting_allocator_refuse(&w->f->memory, 0, 0);
}

static void data_that_is_lost_without_memory_is_not_shown_and_can_be_reloaded(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "value 1");
    put(w, "b.gpu", "value 10; hard a.gpu; use");
    rm_handle b = hold(w, "b.gpu"), a = hold(w, "a.gpu");
    lose_the_device_without_memory(w);
    assert_int_equal(times(w, "lose a.gpu") + times(w, "lose b.gpu"), 2);
    assert_int_equal(rm_status(w->rm, a), RM_ERR_NO_MEMORY);
    assert_int_equal(rm_status(w->rm, b), RM_ERR_NO_MEMORY);
    assert_null(rm_get(w->rm, a));
    assert_int_equal(rm_refcount(w->rm, a), 2);

    put(w, "c", "hard a.gpu; use");
    assert_int_equal(rm_status(w->rm, hold(w, "c")), RM_ERR_DEPENDENCY);
    assert_ok(rm_reload(w->rm, a));
    assert_ok(rm_reload(w->rm, b));
    UPDATE_UNTIL(w->rm, rm_status(w->rm, b) == RM_OK && rm_status(w->rm, a) == RM_OK);
    assert_int_equal(value_of(w, b), 11);
}

static void data_that_is_lost_without_memory_goes_with_its_last_reference(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "value 1");
    put(w, "b.gpu", "hard a.gpu");
    rm_handle b = take(w, "b.gpu");
    lose_the_device_without_memory(w);
    assert_ok(rm_release(w->rm, b));
    run_updates(w, 4);
    rm_stats stats = rm_get_stats(w->rm, RM_ANY_TYPE);
    assert_int_equal(stats.resident + stats.failed + stats.bytes, 0);
    assert_int_equal(times(w, "dispose a.gpu") + times(w, "dispose b.gpu"), 0);
}

static void adopted_data_that_is_lost_without_memory_is_not_shown(void **state)
{
    world *w = *state;
    int made = 0;
    rm_handle adopted = rm_adopt(w->rm, w->gpu, "made.gpu", &made, 0, NULL, NULL);
    run_updates(w, 4);
    assert_ptr_equal(rm_get(w->rm, adopted), &made);
    lose_the_device_without_memory(w);
    assert_int_equal(rm_status(w->rm, adopted), RM_ERR_NO_MEMORY);
    assert_null(rm_get(w->rm, adopted));
    assert_ok(rm_release(w->rm, adopted));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(a_finalize_or_a_dependency_adds_only_a_version_and_its_edges, 0),
        IN_WORLD(a_reload_leaves_nothing_behind, 0),
        IN_WORLD(what_a_holder_or_a_pin_needed_is_freed_once_the_resource_is_cached, 0),
        IN_WORLD(a_member_of_a_group_hears_of_changes_in_every_form, 0),
        IN_WORLD(a_charge_to_a_later_pool_keeps_the_earlier_ones, 0),
        IN_WORLD(data_that_is_lost_without_memory_is_not_shown_and_can_be_reloaded, 0),
        IN_WORLD(data_that_is_lost_without_memory_goes_with_its_last_reference, 0),
        IN_WORLD(adopted_data_that_is_lost_without_memory_is_not_shown, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
