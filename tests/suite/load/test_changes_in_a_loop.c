/* Changing resources one at a time costs what each change touches, and not what the manager has.
 *
 * Each test compares processor times, which no other program changes, with room to spare: were the changes to look at
 * every resource, they would take hundreds of times as long as it took to load them. */
#include "nodes.h"

#include <time.h>

enum { MANY = 5000, MOST_TIMES_AS_LONG = 15 };

static rm_handle handles[MANY];

static const char *numbered(const char *prefix, int number)
{
    static char name[32];
    snprintf(name, sizeof name, "%s%d", prefix, number);
    return name;
}

static void mount_many(world *w, const char *commands)
{
    static char names[MANY][8];
    static rm_memory_file files[MANY];
    for (int i = 0; i < MANY; i++) {
        snprintf(names[i], sizeof names[i], "%d", i);
        files[i] = (rm_memory_file){names[i], commands, strlen(commands)};
    }
    w->quiet = true;
    world_restart(w, &(rm_config){.log_level = RM_LOG_ERROR}, NULL, NULL);
    assert_int_not_equal(rm_mount_memory(w->rm, files, MANY, NULL).bits, 0);
}

/* Returns the time that it may take to change them all. */
static clock_t take_many(world *w, const char *prefix)
{
    clock_t start = clock();
    for (int i = 0; i < MANY; i++)
        handles[i] = take(w, numbered(prefix, i));
    return MOST_TIMES_AS_LONG * (clock() - start + CLOCKS_PER_SEC / 1000);
}

static void reload_many_within(world *w, clock_t allowed)
{
    clock_t start = clock();
    for (int i = 0; i < MANY; i++)
        assert_ok(rm_reload(w->rm, handles[i]));
    assert_in_range(clock() - start, 0, allowed);
    run_updates(w, 1);
}

static void choosing_for_each_virtual_name_is_linear(void **state)
{
    world *w = *state;
    mount_many(w, "value 7");
    clock_t allowed = take_many(w, "virtual/"), start = clock();
    for (int i = 0; i < MANY; i++)
        assert_ok(rm_set_virtual(w->rm, w->node, numbered("", i), "0"));
    assert_in_range(clock() - start, 0, allowed);
    run_updates(w, 1);
    for (int i = 0; i < MANY; i++)
        assert_int_equal(value_of(w, handles[i]), 7);
}

static void retrying_each_failure_of_one_cause_is_linear(void **state)
{
    world *w = *state;
    mount_many(w, "hard cause");
    put(w, "cause", "fail");
    take(w, "cause");
    clock_t allowed = take_many(w, "");
    put(w, "cause", "");
    reload_many_within(w, allowed);
    assert_int_equal(rm_get_stats(w->rm, w->node).resident, MANY + 1);
}

static rm_result load_level(rm_load *load, void *user)
{
    for (int i = 0; i < MANY; i++)
        rm_load_depend(load, ((world *)user)->node, numbered("", i));
    return RM_OK;
}

static void reloading_each_dependency_of_one_level_is_linear(void **state)
{
    world *w = *state;
    mount_many(w, "value 7");
    rm_type level = rm_register_type(w->rm, &(rm_type_desc){.name = "level"});
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){.type = level, .load = load_level, .user = w}));
    clock_t allowed = take_many(w, "");
    assert_ok(rm_status(w->rm, rm_acquire(w->rm, level, "0")));
    reload_many_within(w, allowed);
    assert_int_equal(rm_get_stats(w->rm, w->node).reloads, MANY);
    assert_int_equal(rm_get_stats(w->rm, level).reloads, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(choosing_for_each_virtual_name_is_linear, 0),
        IN_WORLD(retrying_each_failure_of_one_cause_is_linear, 0),
        IN_WORLD(reloading_each_dependency_of_one_level_is_linear, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
