/* Random graphs of resources: checked against a model, shaken from several threads, and starved of memory. */
#include "dice.h"
#include "nodes.h"

#define NODES 24
#define EDGES 3
#define SEEDS SCALED(200)

typedef struct graph {
    char names[NODES][16];
    char scripts[NODES][160];
    bool fails[NODES];
    bool needs[NODES][NODES]; /* through any number of hard dependencies */
} graph;

static void add_command(char *script, const char *verb, const char *argument)
{
    char command[32];
    int length = snprintf(command, sizeof command, "; %s %.15s", verb, argument);
    memcpy(script + strlen(script), command, (size_t)length + 1);
}

static void write_script(graph *g, uint32_t from, uint64_t *seed, bool may_fail)
{
    static const char *const kinds[] = {"hard", "hard", "optional", "soft"};
    char *script = g->scripts[from];
    sprintf(script, "value %u; stall %u", (unsigned)from, (unsigned)roll(seed, 2));
    for (size_t edges = roll(seed, EDGES + 1); edges > 0; edges--) {
        size_t kind = roll(seed, 4), to = roll(seed, NODES);
        /* Mostly downhill, or nearly everything would be on a cycle. */
        if (kind < 2 && to <= from && roll(seed, 5))
            continue;
        g->needs[from][to] |= kind < 2;
        add_command(script, kinds[kind], g->names[to]);
    }
    g->fails[from] = may_fail && roll(seed, 20) == 0;
    if (g->fails[from])
        add_command(script, "fail", "");
}

static rm_mount mount_graph(world *w, graph *g, uint64_t seed, bool may_fail)
{
    *g = (graph){0};
    rm_memory_file files[NODES];
    for (uint32_t i = 0; i < NODES; i++)
        sprintf(g->names[i], i % 3 ? "%u" : "%u.gpu", (unsigned)i);
    for (uint32_t i = 0; i < NODES; i++) {
        write_script(g, i, &seed, may_fail);
        files[i] = (rm_memory_file){g->names[i], g->scripts[i], strlen(g->scripts[i])};
    }
    for (int via = 0; via < NODES; via++) {
        for (int from = 0; from < NODES; from++) {
            for (int to = 0; g->needs[from][via] && to < NODES; to++)
                g->needs[from][to] |= g->needs[via][to];
        }
    }
    return rm_mount_memory(w->rm, files, NODES, NULL);
}

static bool is_doomed(const graph *g, int i)
{
    bool doomed = g->fails[i];
    for (int to = 0; to < NODES; to++)
        doomed |= g->needs[i][to] && (g->fails[to] || g->needs[to][to]);
    return doomed;
}

static bool is_empty(world *w)
{
    rm_collect(w->rm);
    rm_stats stats = rm_get_stats(w->rm, RM_ANY_TYPE);
    return stats.resident + stats.referenced + stats.pending + stats.failed + stats.bytes == 0 && w->live == 0;
}

static void free_everything(world *w)
{
    UPDATE_UNTIL(w->rm, is_empty(w));
}

static void any_graph_finishes_as_the_model_says_and_is_freed(void **state)
{
    world *w = *state;
    static graph g;
    w->quiet = true;
    for (uint64_t seed = 1; seed <= 150; seed++) {
        rm_mount mount = mount_graph(w, &g, seed, seed % 2);
        rm_handle handles[NODES];
        for (int i = 0; i < NODES; i++)
            handles[i] = take_async(w, g.names[i]);
        for (int step = 0; step < NODES; step++) {
            int i = (int)((seed + (uint64_t)step * 7) % NODES);
            rm_result status = rm_wait(w->rm, handles[i], RM_FOREVER);
            if ((status != RM_OK) != is_doomed(&g, i) || (status == RM_ERR_CYCLE && !g.needs[i][i]))
                fail_msg("seed %d: %s is %s", (int)seed, g.names[i], rm_result_name(status));
        }
        for (int i = 0; i < NODES; i++)
            assert_ok(rm_release(w->rm, handles[i]));
        free_everything(w);
        assert_ok(rm_unmount(w->rm, mount));
    }
}

/* Mounts new scripts over some of the nodes. Those with dependencies use them, and so keep their versions. */
static void rewrite_some(world *w, graph *g, uint64_t *seed)
{
    for (size_t count = 1 + roll(seed, 4); count > 0; count--) {
        uint32_t i = (uint32_t)roll(seed, NODES);
        write_script(g, i, seed, false);
        char *script = g->scripts[i];
        add_command(script, "hard", g->names[roll(seed, NODES)]);
        add_command(script, "use", "");
        rm_memory_file file = {g->names[i], script, roll(seed, 2) ? strlen(script) : strlen("value 0")};
        if (roll(seed, 4) == 0)
            file = (rm_memory_file){g->names[i], "fail", 4};
        assert_int_not_equal(rm_mount_memory(w->rm, &file, 1, NULL).bits, 0);
    }
}

/* With no workers, so that an update with no time is one step. */
static void step_until_quiet(world *w, uint64_t seed)
{
    uint64_t first = rm_get_stats(w->rm, RM_ANY_TYPE).reloads, last = first;
    for (int quiet = 0; quiet < 10 * NODES; quiet++) {
        assert_ok(rm_update(w->rm, 0));
        uint64_t reloads = rm_get_stats(w->rm, RM_ANY_TYPE).reloads;
        if (reloads - first > (uint64_t)NODES * NODES)
            fail_msg("seed %d: the reloads never end", (int)seed);
        quiet = reloads == last ? quiet : 0;
        last = reloads;
    }
}

static void reloads_end_however_a_graph_changes_and_a_sound_one_mends_it_all(void **state)
{
    world *w = *state;
    static graph g;
    w->quiet = true;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        world_restart(w, &(rm_config){.log_level = RM_LOG_ERROR}, NULL, NULL);
        mount_graph(w, &g, seed, false);
        rm_handle handles[NODES];
        for (int i = 0; i < NODES; i++)
            handles[i] = take_async(w, g.names[i]);
        uint64_t dice = seed;
        for (int round = 0; round < 12; round++) {
            rewrite_some(w, &g, &dice);
            for (size_t steps = roll(&dice, 40); steps > 0; steps--)
                assert_ok(rm_update(w->rm, 0));
            if (roll(&dice, 8) == 0)
                assert_ok(rm_device_lost(w->rm, w->gpu));
            if (round % 3 == 2)
                step_until_quiet(w, seed);
        }
        assert_int_equal(rm_get_stats(w->rm, RM_ANY_TYPE).pending, 0);

        /* A chain against the direction of most old edges, in which each adds one to the last. */
        for (int i = 0; i < NODES; i++) {
            int length = sprintf(g.scripts[i], "value 1; hard %s; use", g.names[i ? i - 1 : 0]);
            rm_memory_file file = {g.names[i], g.scripts[i], i ? (size_t)length : strlen("value 1")};
            assert_int_not_equal(rm_mount_memory(w->rm, &file, 1, NULL).bits, 0);
        }
        step_until_quiet(w, seed);
        for (int i = 0; i < NODES; i++) {
            if (value_of(w, handles[i]) != i + 1)
                fail_msg("seed %d: %s has the value %d", (int)seed, g.names[i], value_of(w, handles[i]));
            assert_ok(rm_release(w->rm, handles[i]));
        }
        free_everything(w);
    }
}

typedef struct shaker {
    world *w;
    const graph *g;
    uint64_t seed;
    int rounds, faults;
    _Atomic bool done;
} shaker;

static void poke(shaker *s, rm_handle handle, int index)
{
    rm_manager *rm = s->w->rm;
    const void *data;
    rm_pin *pin;
    switch (roll(&s->seed, 8)) {
    case 0:
        rm_reload(rm, handle);
        break;
    case 1:
        rm_set_priority(rm, handle, (int)roll(&s->seed, 9) - 4);
        break;
    case 2:
        rm_wait(rm, handle, 200);
        break;
    case 3:
        rm_keep_for(rm, handle, (uint32_t)roll(&s->seed, 3));
        break;
    case 4:
        rm_work(rm);
        break;
    default:
        pin = rm_pin_data(rm, handle, &data);
        s->faults += pin && ((const node *)data)->value != index;
        rm_unpin(pin);
    }
}

static void *shake(void *argument)
{
    shaker *s = argument;
    rm_handle held[4] = {{0}};
    for (int round = 0; round < s->rounds; round++) {
        int index = (int)roll(&s->seed, NODES);
        rm_request request = {type_of_name(s->w, s->g->names[index]), s->g->names[index],
                              .async = roll(&s->seed, 4) > 0, .unique = roll(&s->seed, 16) == 0};
        rm_handle *place = &held[roll(&s->seed, 4)];
        if (rm_type_of(s->w->rm, *place) == request.type && roll(&s->seed, 4) == 0)
            request.placeholder = *place;
        rm_handle handle = rm_acquire_ex(s->w->rm, &request);
        s->faults += strcmp(rm_name(s->w->rm, handle), request.name) != 0 || rm_release(s->w->rm, *place) != RM_OK;
        poke(s, *place = handle, index);
    }
    for (int i = 0; i < 4; i++)
        s->faults += rm_release(s->w->rm, held[i]) != RM_OK;
    s->done = true;
    return NULL;
}

static void meddle(world *w, uint64_t *seed)
{
    w->now_us += 1000;
    rm_update(w->rm, (uint32_t)roll(seed, 300));
    size_t choice = roll(seed, 60);
    if (choice < 6)
        rm_collect(w->rm);
    else if (choice < 9)
        rm_trim(w->rm, 2000);
    else if (choice == 9)
        rm_device_lost(w->rm, w->gpu);
    sched_yield();
}

static void threads_may_do_anything_while_main_evicts_and_loses_the_device(void **state)
{
    world *w = *state;
    static graph g;
    w->quiet = true;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        world_restart(w, &(rm_config){.budget = 6000, .keep_ms = 5, .log_level = RM_LOG_ERROR}, NULL, NULL);
        mount_graph(w, &g, seed, true);
        shaker shakers[3];
        pthread_t threads[3];
        for (int i = 0; i < 3; i++) {
            shakers[i] = (shaker){w, &g, seed * 3 + (uint64_t)i, SANITIZED ? 150 : 500};
            assert_int_equal(pthread_create(&threads[i], NULL, shake, &shakers[i]), 0);
        }
        for (uint64_t dice = seed; !shakers[0].done || !shakers[1].done || !shakers[2].done;)
            meddle(w, &dice);
        for (int i = 0; i < 3; i++) {
            pthread_join(threads[i], NULL);
            assert_int_equal(shakers[i].faults, 0);
        }
        free_everything(w);
    }
}

/* Goes through loading, reloading, losing the device and freeing, and checks only that everything settles. */
static void live_a_little(world *w, const graph *g)
{
    rm_handle handles[6];
    for (int i = 0; i < 6; i++) {
        rm_request request = {type_of_name(w, g->names[i]), g->names[i], i % 2 ? "a=1" : NULL, .async = i > 2,
                              .unique = i == 4};
        handles[i] = rm_acquire_ex(w->rm, &request);
    }
    rm_reload_type(w->rm, RM_ANY_TYPE);
    rm_update(w->rm, RM_FOREVER);
    rm_device_lost(w->rm, RM_ANY_TYPE);
    for (int i = 0; i < 6; i++) {
        assert_int_not_equal(rm_wait(w->rm, handles[i], RM_FOREVER), RM_PENDING);
        assert_ok(rm_release(w->rm, handles[i]));
    }
}

static void any_allocation_may_fail_and_the_manager_still_works(void **state)
{
    world *w = *state;
    static graph g;
    w->quiet = true;
    world_restart(w, &(rm_config){.log_level = RM_LOG_ERROR}, NULL, NULL);
    mount_graph(w, &g, 5, true);
    bool refused = true;
    for (size_t after = 0; refused; after += w->f->workers ? 7 : 1) {
        size_t before = counting_allocator_counts(&w->f->memory).refused;
        counting_allocator_refuse(&w->f->memory, after, after % 4 == 3 ? SIZE_MAX : 1);
        live_a_little(w, &g);
        counting_allocator_refuse(&w->f->memory, 0, 0);
        refused = counting_allocator_counts(&w->f->memory).refused > before;
        free_everything(w);
    }
    for (int i = 0; i < NODES; i++)
        assert_int_equal(rm_status(w->rm, hold(w, g.names[i])) != RM_OK, is_doomed(&g, i));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(any_graph_finishes_as_the_model_says_and_is_freed),
        IN_EACH_WORLD(threads_may_do_anything_while_main_evicts_and_loses_the_device),
        IN_EACH_WORLD(any_allocation_may_fail_and_the_manager_still_works),
        IN_WORLD(reloads_end_however_a_graph_changes_and_a_sound_one_mends_it_all, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
