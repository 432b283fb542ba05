/* Runs each scenario at two sizes, and prints how CPU time and memory grow. For ten times the items, linear work takes
 * 10 to about 30 times as long, because of sorting and the processor's caches. Quadratic work comes near 100.
 *
 *     bench_scaling [--quick] [SCENARIO...]
 */
#include "scaling.h"

#include "base/os/thread.h"

#include <time.h>

#define MOST_STEPS 16
#define GROWTH 10

typedef struct step {
    const char *name;
    double ms;
    size_t peak_bytes;
} step;

/* ---- Measuring ---- */

static size_t live_bytes, peak_bytes;
static clock_t step_start;

static void *count_alloc(size_t size, size_t align, void *user)
{
    (void)user;
    void *block = NULL;
    if (posix_memalign(&block, align < 16 ? 16 : align, size) != 0)
        return NULL;
    live_bytes += size;
    peak_bytes = live_bytes > peak_bytes ? live_bytes : peak_bytes;
    return block;
}

static void count_free(void *block, size_t size, void *user)
{
    (void)user;
    live_bytes -= size;
    free(block);
}

void begin_step(void)
{
    peak_bytes = live_bytes;
    step_start = clock();
}

void end_step(trial *t, const char *name)
{
    assert_true(t->step_count < MOST_STEPS);
    double ms = (double)(clock() - step_start) * 1000 / CLOCKS_PER_SEC;
    step *best = &t->steps[t->step_count++];
    if (!best->name || ms < best->ms)
        *best = (step){name, ms, peak_bytes};
    begin_step();
}

/* ---- For the scenarios ---- */

size_t scattered(const trial *t, size_t index)
{
    return (size_t)((uint64_t)index * 7919 % t->count);
}

void await_reloads(trial *t, uint64_t reloads)
{
    for (test_wait wait = {0}; rm_get_stats(t->rm, RM_ANY_TYPE).reloads < reloads; rmi_sleep_us(1000)) {
        keep_waiting(&wait, "the reloads", __FILE__, __LINE__);
        rm_update(t->rm, RM_FOREVER);
    }
    rm_update(t->rm, RM_FOREVER);
}

/* ---- Running ---- */

static void ignore_log(rm_log_level level, const char *message, void *user)
{
    (void)level, (void)message, (void)user;
}

static void run_once(const scenario *chosen, size_t count, step *steps)
{
    char(*names)[NAME_SIZE] = malloc(count * sizeof *names);
    trial t = {count, .folder = scratch_create(), .steps = steps};
    t.handles = calloc(count, sizeof *t.handles);
    t.files = calloc(count, sizeof *t.files);
    assert_true(names && t.handles && t.files);
    for (size_t i = 0; i < count; i++) {
        int length = chosen->flat ? snprintf(names[i], NAME_SIZE, "d/f%zu.txt", i)
                                  : snprintf(names[i], NAME_SIZE, "d%zu/f%zu.txt", i / 100, i);
        t.files[i] = (rm_memory_file){names[i], names[i], (size_t)length};
    }
    t.rm = rm_create(&(rm_config){.allocator = {count_alloc, count_free}, .log = ignore_log});
    begin_step();
    chosen->run(&t);
    rm_destroy(t.rm);
    assert_int_equal(live_bytes, 0);
    scratch_destroy(t.folder);
    free(t.files);
    free(t.handles);
    free(names);
}

static void measure(const scenario *chosen, size_t count, int rounds)
{
    step small[MOST_STEPS] = {{0}}, large[MOST_STEPS] = {{0}};
    for (int round = 0; round < rounds; round++) {
        run_once(chosen, count, small);
        run_once(chosen, count * GROWTH, large);
    }
    for (size_t i = 0; i < MOST_STEPS && small[i].name; i++) {
        double time = large[i].ms / (small[i].ms > 0.001 ? small[i].ms : 0.001);
        double memory = (double)large[i].peak_bytes / (double)small[i].peak_bytes;
        printf("%-12s %-26s %9.1f %9.1f %6.1f %10zu %10zu %6.1f\n", chosen->name, small[i].name, small[i].ms,
               large[i].ms, time, small[i].peak_bytes / 1024, large[i].peak_bytes / 1024, memory);
    }
    (void)fflush(stdout);
}

static bool is_named(const char *name, int count, char **names)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return count == 0;
}

int main(int argc, char **argv)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* or an assertion outside a test would fail without a word */
    bool quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    size_t count = quick ? 10 : 10000, found = 0;
    printf("%-39s %-26s %s\n%-39s %9zu %9zu %6s %10zu %10zu %6s\n", "", "  CPU time in ms", "  peak memory in KiB", "",
           count, count * GROWTH, "ratio", count, count * GROWTH, "ratio");
    const scenario *const lists[] = {file_scenarios, bank_scenarios, graph_scenarios, change_scenarios};
    for (size_t i = 0; i < sizeof lists / sizeof(const scenario *); i++) {
        for (const scenario *each = lists[i]; each->name; each++) {
            if (!is_named(each->name, argc - 1 - quick, argv + 1 + quick))
                continue;
            measure(each, count, quick || lists[i] == file_scenarios ? 1 : 3);
            found++;
        }
    }
    if (found > 0 && found >= (size_t)(argc - 1 - quick))
        return 0;
    (void)fprintf(stderr, "usage: bench_scaling [SCENARIO...], with names from the first column of a whole run\n");
    return 2;
}
