/* Dependencies, side files, cycles and parts. */
#include "nodes.h"

static rm_handle dependency(world *w, rm_handle handle, size_t index)
{
    return ((const node *)rm_get(w->rm, handle))->dependencies[index];
}

static rm_handle take_part(world *w, const char *name, const char *part)
{
    return rm_acquire_ex(w->rm, &(rm_request){w->part, name, .part = part, .async = true});
}

static void two_paths_to_one_resource_load_it_once(void **state)
{
    world *w = *state;
    put(w, "m/top", "hard ./left; hard ../m/right.gpu; use");
    put(w, "m/left", "hard shared.gpu; use");
    put(w, "m/right.gpu", "hard shared.gpu; use; read ./extra");
    put(w, "m/extra", "100");
    put(w, "shared.gpu", "value 1");
    rm_handle top = take(w, "m/top");
    assert_int_equal(value_of(w, top), 102);
    assert_int_equal(times(w, "load shared.gpu"), 1);
    assert_before(w, "finalize shared.gpu", "finalize m/right.gpu");

    rm_handle shared = dependency(w, dependency(w, top, 0), 0);
    assert_int_equal(rm_refcount(w->rm, shared), 2);
    assert_result(rm_release(w->rm, shared), RM_ERR_STALE);
    assert_ok(rm_retain(w->rm, shared));
    assert_ok(rm_release(w->rm, shared));
    assert_int_equal(rm_collect(w->rm), 0);
    assert_ok(rm_release(w->rm, top));
    assert_int_equal(rm_collect(w->rm), 4);
}

static void a_failure_gives_the_chain_and_its_parents_hold_nothing(void **state)
{
    world *w = *state;
    put(w, "level", "hard fine; hard model; use");
    put(w, "model", "hard texture");
    put(w, "texture", "read palette");
    put(w, "fine", "");
    rm_handle fine = hold(w, "fine"), level = hold(w, "level");
    assert_result(rm_status(w->rm, level), RM_ERR_DEPENDENCY);
    assert_contains(rm_message(w->rm, level),
                    "node \"level\": needs node \"model\": needs node \"texture\": side file \"palette\": not found");
    assert_int_equal(rm_refcount(w->rm, fine), 1);
    assert_int_equal(rm_get_stats(w->rm, w->node).failed, 1);
    UPDATE_UNTIL(w->rm, w->live == 1);

    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){"palette", "5", 1}, 1, NULL).bits, 0);
    assert_ok(rm_wait(w->rm, level, RM_FOREVER));
    assert_string_equal(rm_message(w->rm, level), "");
}

static void an_optional_failure_is_waited_for_and_survived(void **state)
{
    world *w = *state;
    put(w, "a", "value 1; optional missing; optional b; use");
    put(w, "b", "value 10");
    rm_handle a = hold(w, "a");
    assert_int_equal(value_of(w, a), 11);
    assert_result(rm_status(w->rm, dependency(w, a, 0)), RM_ERR_NOT_FOUND);
}

static void a_soft_dependency_is_loaded_but_not_waited_for(void **state)
{
    world *w = *state;
    put(w, "a", "soft b");
    put(w, "b", "");
    rm_handle a = hold(w, "a");
    assert_result(rm_status(w->rm, dependency(w, a, 0)), RM_PENDING);
    run_updates(w, 1);
    assert_ok(rm_status(w->rm, dependency(w, a, 0)));
}

static void a_bad_name_fails_only_a_hard_dependant(void **state)
{
    world *w = *state;
    put(w, "hard", "hard ../outside");
    put(w, "optional", "optional ../outside");
    assert_result(rm_status(w->rm, hold(w, "hard")), RM_ERR_NAME);
    assert_ok(rm_status(w->rm, hold(w, "optional")));
}

static void a_hard_cycle_fails_with_the_whole_chain(void **state)
{
    world *w = *state;
    put(w, "outside", "hard a");
    put(w, "a", "hard b");
    put(w, "b", "hard c");
    put(w, "c", "hard a");
    put(w, "self", "hard self");
    rm_handle members[] = {hold_async(w, "a"), hold_async(w, "b"), hold_async(w, "c"), hold_async(w, "self")};
    rm_handle outside = hold(w, "outside");
    assert_result(rm_status(w->rm, outside), RM_ERR_DEPENDENCY);
    for (int i = 0; i < 4; i++)
        assert_result(rm_wait(w->rm, members[i], RM_FOREVER), RM_ERR_CYCLE);
    assert_contains(rm_message(w->rm, members[3]), "\"self\" -> \"self\"");
    assert_contains(rm_message(w->rm, outside), "\"a\" -> \"b\"");
    assert_contains(rm_message(w->rm, outside), "\"b\" -> \"c\"");
    assert_contains(rm_message(w->rm, outside), "\"c\" -> \"a\"");

    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){"c", "value 1", 7}, 1, NULL).bits, 0);
    assert_ok(rm_wait(w->rm, outside, RM_FOREVER));
}

static void what_loads_after_its_cycle_has_failed_is_still_on_it(void **state)
{
    world *w = *state;
    put(w, "a", "hard b; hard late");
    put(w, "b", "hard a");
    put(w, "late", "hard later");
    put(w, "later", "hard a");
    rm_handle a = hold(w, "a");
    assert_result(rm_status(w->rm, a), RM_ERR_CYCLE);
    assert_int_equal(times(w, "load late"), 0);
    rm_handle later = hold(w, "later"), late = hold(w, "late");
    assert_result(rm_status(w->rm, late), RM_ERR_CYCLE);
    assert_result(rm_status(w->rm, later), RM_ERR_CYCLE);
}

static void an_optional_dependency_that_closes_a_cycle_is_not_waited_for(void **state)
{
    world *w = *state;
    put(w, "a", "hard b");
    put(w, "b", "optional a");
    for (int first = 0; first < 2; first++) {
        rm_handle handle = take(w, first ? "b" : "a");
        assert_ok(rm_status(w->rm, handle));
        assert_ok(rm_wait(w->rm, dependency(w, handle, 0), RM_FOREVER));
        assert_ok(rm_release(w->rm, handle));
        assert_int_equal(rm_collect(w->rm), 2);
    }
}

static void resources_that_only_hold_each_other_are_unreferenced(void **state)
{
    world *w = *state;
    put(w, "town", "soft forest; hard map");
    put(w, "forest", "soft town");
    put(w, "map", "");
    rm_handle town = take(w, "town"), forest = take(w, "forest");
    assert_ok(rm_release(w->rm, town));
    assert_int_equal(rm_collect(w->rm), 0);
    assert_ok(rm_release(w->rm, forest));
    assert_int_equal(rm_get_stats(w->rm, w->node).referenced, 1);

    assert_int_equal(take(w, "town").bits, town.bits);
    assert_ok(rm_status(w->rm, dependency(w, town, 0)));
    assert_int_equal(rm_get_stats(w->rm, w->node).referenced, 3);
    assert_ok(rm_release(w->rm, town));
    run_updates(w, 3);
    assert_string_equal(journal_names(w, "evicted"), "");
    w->now_us += 11000000;
    run_updates(w, 1);
    assert_int_equal(times(w, "evicted town") + times(w, "evicted forest"), 2);
}

static void priority_passes_to_dependencies_and_is_taken_back(void **state)
{
    world *w = *state;
    put(w, "urgent", "hard u1");
    put(w, "u1", "hard u2");
    put(w, "u2", "");
    put(w, "usual", "");
    put(w, "other", "");
    rm_handle urgent =
        fixture_hold(w->f, rm_acquire_ex(w->rm, &(rm_request){w->node, "urgent", .priority = 5, .async = true}));
    fixture_hold(w->f, rm_acquire_ex(w->rm, &(rm_request){w->node, "usual", .priority = -1, .async = true}));
    hold_async(w, "other");
    assert_true(rm_work(w->rm) && rm_work(w->rm));
    assert_ok(rm_set_priority(w->rm, urgent, -5));
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "load"), "urgent u1 other usual u2 ");
}

static void releasing_a_parent_cancels_its_queued_dependencies(void **state)
{
    world *w = *state;
    put(w, "parent", "hard child; hard wanted");
    put(w, "child", "");
    put(w, "wanted", "");
    rm_handle parent = take_async(w, "parent");
    assert_true(rm_work(w->rm));
    hold_async(w, "wanted");
    assert_ok(rm_release(w->rm, parent));
    run_updates(w, 1);
    assert_string_equal(journal_names(w, "load"), "parent wanted ");
    assert_string_equal(journal_names(w, "unload"), "parent ");
}

static void a_container_loads_once_and_its_parts_hold_it(void **state)
{
    world *w = *state;
    put(w, "atlas", "value 7; part ok; part cancel");
    rm_handle ok = take_part(w, "atlas", "ok"), cancel = take_part(w, "atlas", "cancel");
    rm_handle missing = fixture_hold(w->f, take_part(w, "atlas", "help"));
    assert_ok(rm_wait(w->rm, ok, RM_FOREVER));
    assert_ok(rm_wait(w->rm, cancel, RM_FOREVER));
    assert_result(rm_wait(w->rm, missing, RM_FOREVER), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "part \"help\" of \"atlas\": the node has no such part");
    assert_int_equal(value_of(w, ok), 7);
    visit_once(w, "atlas");
    assert_int_equal(times(w, "load atlas"), 1);
    assert_ok(rm_release(w->rm, ok));
    assert_int_equal(rm_collect(w->rm), 1);
    assert_ok(rm_release(w->rm, cancel));
    assert_int_equal(rm_collect(w->rm), 2);
}

static void a_part_of_a_finalized_container_outlives_the_finalize(void **state)
{
    world *w = *state;
    put(w, "atlas.gpu", "value 7; part ok");
    rm_handle ok = fixture_hold(w->f, take_part(w, "atlas.gpu", "ok")),
              lost = fixture_hold(w->f, take_part(w, "missing.gpu", "ok"));
    assert_ok(rm_wait(w->rm, ok, RM_FOREVER));
    assert_int_equal(value_of(w, ok), 7);
    assert_int_equal(times(w, "unload atlas.gpu"), 0);
    assert_result(rm_wait(w->rm, lost, RM_FOREVER), RM_ERR_DEPENDENCY);
}

#define CHAIN SCALED(100000)

typedef struct chain {
    world *w;
    const char *end;
    rm_result status;
    size_t collected;
    char message[4096];
} chain;

static rm_result load_link(rm_load *load, void *user)
{
    const chain *c = user;
    char name[32];
    long next = strtol(rm_load_param(load, "n"), NULL, 10) + 1;
    snprintf(name, sizeof name, "n=%ld", next < CHAIN ? next : 0);
    rm_load_set_data(load, user, 0);
    if (next < CHAIN || strcmp(c->end, "cycle") == 0)
        rm_load_depend_ex(load, &(rm_request){c->w->part, "link", name}, RM_DEPEND_HARD);
    else
        rm_load_depend(load, c->w->node, c->end);
    return RM_OK;
}

static void *load_and_free_chain(void *argument)
{
    chain *c = argument;
    rm_manager *rm = c->w->rm;
    rm_set_main_thread(rm);
    rm_handle top = rm_acquire_ex(rm, &(rm_request){c->w->part, "link", "n=0", .priority = 1});
    c->status = rm_status(rm, top);
    snprintf(c->message, sizeof c->message, "%s", rm_message(rm, top));
    rm_release(rm, top);
    c->collected = rm_collect(rm);
    return NULL;
}

static void run_chain(world *w, chain *c)
{
    w->quiet = true;
    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){"link", "", 0}, 1, NULL).bits, 0);
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = load_link, .user = c}));
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)(SANITIZED ? 1024 : 128) * 1024);
    assert_int_equal(pthread_create(&thread, &attributes, load_and_free_chain, c), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    assert_ok(rm_set_main_thread(w->rm));
}

static void a_very_deep_chain_loads_and_frees_on_a_small_stack(void **state)
{
    world *w = *state;
    put(w, "leaf", "");
    chain c = {w, "leaf"};
    run_chain(w, &c);
    assert_ok(c.status);
    assert_int_equal(c.collected, CHAIN + 1);
}

static void a_very_deep_chain_fails_with_its_cause(void **state)
{
    world *w = *state;
    chain c = {w, "missing"};
    run_chain(w, &c);
    assert_result(c.status, RM_ERR_DEPENDENCY);
    assert_contains(c.message, "...: needs node \"missing\": not found");
}

static void a_very_long_cycle_is_found(void **state)
{
    world *w = *state;
    chain c = {w, "cycle"};
    run_chain(w, &c);
    assert_result(c.status, RM_ERR_CYCLE);
}

#define COPIES SCALED(100000)

static rm_result load_army(rm_load *load, void *user)
{
    world *w = user;
    for (int i = 0; i < 2 * COPIES; i++) {
        char params[32];
        snprintf(params, sizeof params, "add=%d", i % COPIES);
        rm_load_depend_ex(load, &(rm_request){w->node, "soldier", params, .unique = true}, RM_DEPEND_SOFT);
    }
    return RM_OK;
}

static void very_many_unique_dependencies_can_each_be_declared_twice(void **state)
{
    world *w = *state;
    w->quiet = true;
    put(w, "army", "");
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){.type = w->part, .load = load_army, .user = w}));
    assert_ok(rm_status(w->rm, fixture_hold(w->f, rm_acquire(w->rm, w->part, "army"))));
    assert_int_equal(rm_get_stats(w->rm, w->node).pending, COPIES);
}

static void very_many_dependants_of_different_priorities_can_be_cancelled_at_once(void **state)
{
    world *w = *state;
    static rm_handle parents[COPIES];
    w->quiet = true;
    put(w, "shared.gpu", "");
    assert_int_not_equal(rm_mount_memory(w->rm, &(rm_memory_file){"parent", "hard shared.gpu", 15}, 1, NULL).bits, 0);
    for (int i = 0; i < COPIES; i++)
        parents[i] =
            rm_acquire_ex(w->rm, &(rm_request){w->node, "parent", .priority = -i, .async = true, .unique = true});
    while (rm_work(w->rm))
        continue;
    for (int i = 0; i < COPIES; i++)
        assert_ok(rm_release(w->rm, parents[i]));
    assert_int_equal(rm_get_stats(w->rm, RM_ANY_TYPE).pending, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(two_paths_to_one_resource_load_it_once),
        IN_EACH_WORLD(a_failure_gives_the_chain_and_its_parents_hold_nothing),
        IN_EACH_WORLD(an_optional_failure_is_waited_for_and_survived),
        IN_WORLD(a_soft_dependency_is_loaded_but_not_waited_for, 0),
        IN_WORLD(a_bad_name_fails_only_a_hard_dependant, 0),
        IN_EACH_WORLD(a_hard_cycle_fails_with_the_whole_chain),
        IN_WORLD(what_loads_after_its_cycle_has_failed_is_still_on_it, 0),
        IN_EACH_WORLD(an_optional_dependency_that_closes_a_cycle_is_not_waited_for),
        IN_EACH_WORLD(resources_that_only_hold_each_other_are_unreferenced),
        IN_WORLD(priority_passes_to_dependencies_and_is_taken_back, 0),
        IN_WORLD(releasing_a_parent_cancels_its_queued_dependencies, 0),
        IN_EACH_WORLD(a_container_loads_once_and_its_parts_hold_it),
        IN_EACH_WORLD(a_part_of_a_finalized_container_outlives_the_finalize),
        IN_EACH_WORLD(a_very_deep_chain_loads_and_frees_on_a_small_stack),
        IN_WORLD(a_very_deep_chain_fails_with_its_cause, 1),
        IN_WORLD(a_very_long_cycle_is_found, 1),
        IN_WORLD(very_many_unique_dependencies_can_each_be_declared_twice, 0),
        IN_WORLD(very_many_dependants_of_different_priorities_can_be_cancelled_at_once, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
