/* Resources that only hold each other, where pins, old versions, budgets and the eviction hook meet them. */
#include "nodes.h"

#define LONG_RING 100

static size_t resident(world *w)
{
    return rm_get_stats(w->rm, RM_ANY_TYPE).resident;
}

/* Loads the ring through a member, and leaves it cached. */
static void cache_ring(world *w, const char *name, size_t members)
{
    rm_handle first = take(w, name);
    UPDATE_UNTIL(w->rm, resident(w) == members);
    assert_ok(rm_release(w->rm, first));
}

static void veto_one(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    (void)reason;
    for (size_t i = 0; i < count; i++)
        candidates[i].veto = strcmp(candidates[i].name, user) == 0;
}

static void the_hook_may_veto_any_member_of_a_long_ring(void **state)
{
    world *w = *state;
    char name[16], commands[32];
    for (int i = 0; i < LONG_RING; i++) {
        snprintf(name, sizeof name, "%d", i);
        snprintf(commands, sizeof commands, "soft %d", (i + 1) % LONG_RING);
        put(w, name, commands);
    }
    cache_ring(w, "0", LONG_RING);
    assert_ok(rm_set_eviction_hook(w->rm, veto_one, name));
    for (int i = 0; i < LONG_RING; i++) {
        snprintf(name, sizeof name, "%d", i);
        assert_int_equal(rm_trim(w->rm, SIZE_MAX), 0);
    }
    name[0] = '\0';
    assert_int_not_equal(rm_trim(w->rm, 1), 0);
    assert_int_equal(resident(w), 0);
}

static void the_hook_may_veto_a_member_that_is_not_of_the_type_over_budget(void **state)
{
    world *w = *state;
    put(w, "a", "soft b.gpu");
    put(w, "b.gpu", "soft a");
    cache_ring(w, "a", 2);
    assert_ok(rm_set_eviction_hook(w->rm, veto_one, "b.gpu"));
    assert_ok(rm_set_budget(w->rm, w->node, 1));
    run_updates(w, 10);
    assert_int_equal(resident(w), 2);
    assert_ok(rm_set_eviction_hook(w->rm, NULL, NULL));
    run_updates(w, 10);
    assert_int_equal(resident(w), 0);
}

static void a_budget_finds_a_member_that_has_outlived_its_time_for_its_rings_sake(void **state)
{
    world *w = *state;
    put(w, "a", "soft b.gpu");
    put(w, "b.gpu", "soft a");
    assert_ok(rm_set_keep_ms(w->rm, w->node, RM_KEEP_NONE));
    cache_ring(w, "a", 2);
    run_updates(w, 10);
    assert_int_equal(resident(w), 2);
    assert_ok(rm_set_budget(w->rm, w->node, 1));
    run_updates(w, 1);
    assert_int_equal(resident(w), 0);
}

static void pinned_data_keeps_its_dependencies_in_a_ring_too(void **state)
{
    world *w = *state;
    put(w, "a", "soft b");
    put(w, "b", "value 2; soft a");
    rm_handle a = take(w, "a");
    visit_once(w, "b");
    const void *data;
    rm_pin *pin = rm_pin_data(w->rm, a, &data);
    assert_ok(rm_release(w->rm, a));
    assert_int_equal(rm_collect(w->rm), 0);
    assert_int_equal(value_of(w, ((const node *)data)->dependencies[0]), 2);
    rm_unpin(pin);
    assert_int_equal(rm_collect(w->rm), 2);
}

static void a_ring_through_an_old_version_goes_though_the_new_version_is_in_use(void **state)
{
    world *w = *state;
    put(w, "town", "hard gate; use");
    put(w, "gate", "soft town");
    rm_handle town = take(w, "town"), gate = hold(w, "gate");
    put(w, "town", "fail");
    put(w, "gate", "value 2");
    assert_ok(rm_reload(w->rm, gate));
    UPDATE_UNTIL(w->rm, value_of(w, gate) == 2);
    run_updates(w, 4);
    assert_ok(rm_release(w->rm, town));
    assert_int_equal(rm_collect(w->rm), 1);
    assert_int_equal(rm_refcount(w->rm, gate), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(the_hook_may_veto_any_member_of_a_long_ring, 0),
        IN_WORLD(the_hook_may_veto_a_member_that_is_not_of_the_type_over_budget, 0),
        IN_WORLD(a_budget_finds_a_member_that_has_outlived_its_time_for_its_rings_sake, 0),
        IN_WORLD(pinned_data_keeps_its_dependencies_in_a_ring_too, 0),
        IN_WORLD(a_ring_through_an_old_version_goes_though_the_new_version_is_in_use, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
