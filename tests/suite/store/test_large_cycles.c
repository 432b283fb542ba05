/* Cycles too large for one step: they are found and evicted in slices, while the game goes on using and changing them.
 */
#include "crowd.h"
#include "dice.h"
#include "store/orphans.h"

enum { MEMBERS = 8000, SMALLER = 1500 };

static void write_cycles(const char *word, int number, char commands[COMMANDS_SIZE])
{
    if (strcmp(word, "pair") == 0)
        SAY("size 1000; soft pair%d", number ^ 1);
    else if (strcmp(word, "hard") == 0) /* a chain of hard dependencies, closed by one soft one */
        SAY("%s hard%d", number + 1 < MEMBERS ? "hard" : "soft", (number + 1) % MEMBERS);
    else
        SAY("soft %s%d", word, (number + 1) % (strcmp(word, "big") == 0 ? MEMBERS : SMALLER));
}

static rm_handle load_all_from(world *w, const char *name)
{
    rm_handle first = take(w, name);
    UPDATE_UNTIL(w->rm, rm_get_stats(w->rm, RM_ANY_TYPE).pending == 0);
    run_updates(w, 1);
    return first;
}

static void a_large_cycle_is_found_and_evicted_in_bounded_steps(void **state)
{
    world *w = with_crowd(state, write_cycles);
    assert_ok(rm_set_keep_ms(w->rm, w->node, RM_KEEP_NONE));
    const char *firsts[] = {"big0", "hard0"};
    for (int i = 0; i < 2; i++) {
        assert_ok(rm_release(w->rm, load_all_from(w, firsts[i])));
        assert_int_equal(w->live, MEMBERS);
        SHORT_UPDATES_UNTIL(w, w->live == 0);
    }
}

static void a_long_search_does_not_hold_up_the_small_cycles_beside_it(void **state)
{
    world *w = with_crowd(state, write_cycles);
    rm_handle first = load_all_from(w, "big0");
    visit_once(w, numbered("big", MEMBERS - 1, "")); /* the farthest from the first */
    rm_handle pair = take(w, "pair0");
    visit_once(w, "pair1");
    assert_ok(rm_release(w->rm, pair));
    short_update(w);
    short_update(w);
    const rmi_cycle_search *search = &w->rm->store.cycles.searches[RMI_LONG_SEARCH];
    assert_true(search->start < search->count);
    assert_int_equal(w->rm->store.stats.referenced, MEMBERS);
    assert_ok(rm_release(w->rm, first));
}

static void statistics_search_only_a_little_of_a_large_graph(void **state)
{
    world *w = with_crowd(state, write_cycles);
    rm_handle first = load_all_from(w, "big0");
    visit_once(w, numbered("big", MEMBERS - 1, ""));
    assert_work_at_most(w, 6000, rm_get_stats(w->rm, w->node));
    assert_ok(rm_release(w->rm, first));
    assert_int_equal(rm_collect(w->rm), MEMBERS);
}

static bool count_broken(const rm_resource_info *info, void *broken)
{
    *(int *)broken += info->dependency_count != 1 || info->status != RM_OK;
    return true;
}

/* Each round stops a little later, so some acquire falls into every phase, from the search to the last destruction. */
static void a_cycle_that_is_acquired_at_any_point_of_its_eviction_comes_back_whole(void **state)
{
    world *w = with_crowd(state, write_cycles);
    assert_ok(rm_set_keep_ms(w->rm, w->node, RM_KEEP_NONE));
    uint64_t seed = 1;
    unsigned phases_seen = 0;
    rm_handle held = load_all_from(w, "small0");
    for (int updates = 1; !(phases_seen & 1u << RMI_CYCLE_DESTROYING); updates += 2) {
        assert_ok(rm_release(w->rm, held));
        for (int i = 0; i < updates; i++)
            short_update(w);
        const rmi_store *store = &w->rm->store;
        const rmi_cycle *cycle =
            store->cycles.evicting ? store->cycles.evicting : store->cycles.searches[RMI_LONG_SEARCH].forming;
        phases_seen |= cycle ? 1u << cycle->phase : 0;

        held = load_all_from(w, numbered("small", (int)roll(&seed, SMALLER), ""));
        run_updates(w, 4);
        int broken = 0;
        assert_ok(rm_inspect(w->rm, w->node, count_broken, &broken));
        assert_int_equal(broken, 0);
        assert_int_equal(w->live, SMALLER);
        assert_int_equal(rm_get_stats(w->rm, w->node).referenced, SMALLER);
    }
    assert_true((phases_seen & 1u << RMI_CYCLE_FORMING) && (phases_seen & 1u << RMI_CYCLE_CLOSING));
    assert_ok(rm_release(w->rm, held));
}

typedef struct hook_log {
    unsigned char shown[SMALLER];
    int vetoed;
} hook_log;

static void note_and_veto(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    (void)reason;
    hook_log *log = user;
    for (size_t i = 0; i < count; i++) {
        long number = strtol(candidates[i].name + strlen("small"), NULL, 10);
        log->shown[number]++;
        candidates[i].veto = number == log->vetoed;
    }
}

static void the_hook_sees_each_member_of_a_large_cycle_once_and_may_veto_any(void **state)
{
    world *w = with_crowd(state, write_cycles);
    hook_log log = {.vetoed = SMALLER / 2};
    assert_ok(rm_set_eviction_hook(w->rm, note_and_veto, &log));
    assert_ok(rm_set_budget(w->rm, RM_ANY_TYPE, 1));
    assert_ok(rm_release(w->rm, load_all_from(w, "small0")));
    SHORT_UPDATES_UNTIL(w, log.shown[log.vetoed] > 0);
    run_updates(w, 1);
    assert_int_equal(w->live, SMALLER);
    log = (hook_log){.vetoed = -1};
    SHORT_UPDATES_UNTIL(w, w->live == 0);
    for (int i = 0; i < SMALLER; i++)
        assert_int_equal(log.shown[i], 1);
}

static void a_search_that_has_no_memory_is_made_later(void **state)
{
    world *w = with_crowd(state, write_cycles);
    for (size_t after = 0, refused = 1; refused; after += 3) {
        assert_ok(rm_release(w->rm, load_all_from(w, "small0")));
        size_t before = counting_allocator_counts(&w->f->memory).refused;
        counting_allocator_refuse(&w->f->memory, after, SIZE_MAX);
        run_updates(w, 2);
        refused = counting_allocator_counts(&w->f->memory).refused - before;
        counting_allocator_refuse(&w->f->memory, 0, 0);
        assert_int_equal(rm_collect(w->rm), SMALLER);
    }
}

typedef struct wanderer {
    world *w;
    _Atomic bool done;
    int faults;
} wanderer;

static void *wander(void *argument)
{
    wanderer *v = argument;
    uint64_t seed = 2;
    for (int visit = 0; visit < 12; visit++) {
        char name[24];
        (void)snprintf(name, sizeof name, "small%zu", roll(&seed, SMALLER));
        rm_handle handle = take(v->w, name);
        const node *n = rm_get(v->w->rm, handle);
        v->faults += !n || strcmp(n->name, name) != 0 || rm_status(v->w->rm, n->dependencies[0]) > RM_PENDING;
        while (rm_get_stats(v->w->rm, RM_ANY_TYPE).pending)
            sched_yield();
        uint64_t evictions = rm_get_stats(v->w->rm, RM_ANY_TYPE).evictions;
        rm_release(v->w->rm, handle);
        /* Comes back while the cycle is being searched, or while it is being evicted. */
        while (visit % 2 && rm_get_stats(v->w->rm, RM_ANY_TYPE).evictions == evictions)
            sched_yield();
    }
    v->done = true;
    return NULL;
}

static void another_thread_may_enter_a_cycle_while_main_evicts_it(void **state)
{
    wanderer v = {.w = with_crowd(state, write_cycles)};
    assert_ok(rm_set_keep_ms(v.w->rm, v.w->node, RM_KEEP_NONE));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, wander, &v), 0);
    for (test_wait wait = {0}; !v.done; rm_update(v.w->rm, 100))
        keep_waiting(&wait, "the other thread to finish", __FILE__, __LINE__);
    pthread_join(thread, NULL);
    assert_int_equal(v.faults, 0);
    UPDATE_UNTIL(v.w->rm, v.w->live == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(a_large_cycle_is_found_and_evicted_in_bounded_steps, 0),
        IN_WORLD(a_long_search_does_not_hold_up_the_small_cycles_beside_it, 0),
        IN_WORLD(statistics_search_only_a_little_of_a_large_graph, 0),
        IN_WORLD(a_cycle_that_is_acquired_at_any_point_of_its_eviction_comes_back_whole, 0),
        IN_WORLD(the_hook_sees_each_member_of_a_large_cycle_once_and_may_veto_any, 0),
        IN_WORLD(a_search_that_has_no_memory_is_made_later, 0),
        IN_WORLD(another_thread_may_enter_a_cycle_while_main_evicts_it, 1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
