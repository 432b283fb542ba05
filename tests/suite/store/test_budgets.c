/* Budgets where resources hold each other: they are kept, and evict no more than they must. */
#include "crowd.h"

enum { TEXTURE_BYTES = 100000, COUNT = 50 };

/* The large ones are of the type `node`, and their small holders of the type `gpu`. */
static void write_assets(const char *word, int number, char commands[COMMANDS_SIZE])
{
    if (strcmp(word, "texture") == 0)
        SAY("size %d", TEXTURE_BYTES);
    else if (strcmp(word, "room") == 0)
        SAY("size %d; soft room%d", TEXTURE_BYTES / 2, number ^ 1);
    else if (strcmp(word, "material") == 0)
        SAY("hard texture%d", number);
    else if (strcmp(word, "shared") == 0)
        SAY("hard texture%d", number / 2);
    else if (strcmp(word, "model") == 0)
        SAY("hard material%d.gpu", number);
    else if (strcmp(word, "house") == 0)
        SAY("hard room%d", number * 2);
    else if (strcmp(word, "decal") == 0)
        SAY("hard texture0");
}

/* Loads them one an update, so that the first is the least recently used, and lets all grow old enough to evict. */
static void cache_holders(world *w, const char *word, int count)
{
    for (int i = 0; i < count; i++) {
        rm_handle holder = take(w, numbered(word, i, ".gpu"));
        run_updates(w, 1);
        assert_ok(rm_release(w->rm, holder));
    }
    run_updates(w, 3);
}

static size_t bytes_of(world *w, rm_type type)
{
    return rm_get_stats(w->rm, type).bytes;
}

static bool is_resident(world *w, const char *name)
{
    rm_handle handle = take_async(w, name);
    bool ready = rm_status(w->rm, handle) == RM_OK;
    assert_ok(rm_release(w->rm, handle));
    return ready;
}

static void a_types_budget_evicts_the_oldest_cached_holders_of_its_resources(void **state)
{
    const char *words[] = {"material", "model", "house", "shared"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        world_restart(*state, NULL, NULL, NULL);
        world *w = with_crowd(state, write_assets);
        cache_holders(w, "unrelated", 5);
        int count = strcmp(words[i], "shared") == 0 ? 2 * COUNT : COUNT;
        cache_holders(w, words[i], count);
        assert_ok(rm_set_budget(w->rm, w->node, (size_t)10 * TEXTURE_BYTES));
        run_updates(w, 1);
        assert_int_equal(bytes_of(w, w->node), 10 * TEXTURE_BYTES);
        assert_true(is_resident(w, "unrelated0.gpu") && is_resident(w, numbered(words[i], count - 10, ".gpu")));
        assert_false(is_resident(w, numbered(words[i], 0, ".gpu")));
    }
}

static void a_cached_holder_stays_while_its_dependency_is_in_use_and_goes_afterwards(void **state)
{
    world *w = with_crowd(state, write_assets);
    cache_holders(w, "decal", COUNT);
    rm_handle model = take(w, "model0.gpu");
    assert_ok(rm_set_budget(w->rm, w->node, 1));
    run_updates(w, 10);
    assert_int_equal(resident(w, w->gpu), COUNT + 2);
    assert_ok(rm_release(w->rm, model));
    run_updates(w, 10);
    assert_int_equal(bytes_of(w, w->node), 0);
}

static void a_budget_that_cannot_be_kept_costs_little_in_each_update(void **state)
{
    enum { DECALS = 6000, UPDATES = 400 };
    world *w = with_crowd(state, write_assets);
    rm_handle texture = take(w, "texture0");
    for (int i = 0; i < DECALS; i++)
        visit_once(w, numbered("decal", i, ".gpu"));
    assert_ok(rm_set_budget(w->rm, w->node, 1));
    for (int i = 0; i < 200; i++)
        short_update(w);
    assert_work_at_most(w, (uint64_t)UPDATES * 256, run_updates(w, UPDATES));
    assert_int_equal(resident(w, w->gpu), DECALS);
    assert_ok(rm_release(w->rm, texture));
}

static void a_budget_that_is_a_little_exceeded_evicts_one_holder_with_what_it_held(void **state)
{
    const char *words[] = {"material", "model", "house"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        world_restart(*state, NULL, NULL, NULL);
        world *w = with_crowd(state, write_assets);
        cache_holders(w, words[i], COUNT);
        size_t bytes = bytes_of(w, RM_ANY_TYPE);
        assert_ok(rm_set_budget(w->rm, RM_ANY_TYPE, bytes - TEXTURE_BYTES / 2));
        run_updates(w, 5);
        assert_int_equal(bytes_of(w, RM_ANY_TYPE), bytes - bytes / COUNT);
        assert_int_equal(rm_trim(w->rm, TEXTURE_BYTES / 2), bytes / COUNT);
    }
}

static void a_dependency_that_was_just_in_use_outlives_its_evicted_holder(void **state)
{
    world *w = with_crowd(state, write_assets);
    cache_holders(w, "material", 1);
    visit_once(w, "texture0");
    assert_ok(rm_set_budget(w->rm, RM_ANY_TYPE, 1));
    run_updates(w, 2);
    assert_true(resident(w, w->gpu) == 0 && resident(w, w->node) == 1);
    run_updates(w, 3);
    assert_int_equal(resident(w, w->node), 0);
}

static void what_no_budget_needs_gets_its_keep_alive_time_after_its_holder_has_gone(void **state)
{
    world *w = with_crowd(state, write_assets);
    cache_holders(w, "material", 1);
    for (size_t left = 2; left-- > 0;) {
        w->now_us += 9000000;
        run_updates(w, 3);
        assert_int_equal(resident(w, RM_ANY_TYPE), left + 1);
        w->now_us += 1000000;
        run_updates(w, 3);
        assert_int_equal(resident(w, RM_ANY_TYPE), left);
    }
}

static void veto_the_first(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        candidates[i].veto = reason == RM_EVICT_BUDGET && strcmp(candidates[i].name, "material0.gpu") == 0;
}

static void the_hook_may_veto_a_holder_that_another_types_budget_wants(void **state)
{
    world *w = with_crowd(state, write_assets);
    cache_holders(w, "material", 3);
    assert_ok(rm_set_eviction_hook(w->rm, veto_the_first, NULL));
    assert_ok(rm_set_budget(w->rm, w->node, 1));
    run_updates(w, 10);
    assert_int_equal(bytes_of(w, w->node), TEXTURE_BYTES);
    assert_true(is_resident(w, "material0.gpu"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(a_types_budget_evicts_the_oldest_cached_holders_of_its_resources, 0),
        IN_WORLD(a_cached_holder_stays_while_its_dependency_is_in_use_and_goes_afterwards, 0),
        IN_WORLD(a_budget_that_cannot_be_kept_costs_little_in_each_update, 0),
        IN_WORLD(a_budget_that_is_a_little_exceeded_evicts_one_holder_with_what_it_held, 0),
        IN_WORLD(a_dependency_that_was_just_in_use_outlives_its_evicted_holder, 0),
        IN_WORLD(what_no_budget_needs_gets_its_keep_alive_time_after_its_holder_has_gone, 0),
        IN_WORLD(the_hook_may_veto_a_holder_that_another_types_budget_wants, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
