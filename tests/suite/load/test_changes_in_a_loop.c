/* Many resources are changed one at a time, with no update in between. The benchmark "scaling" times the same. */
#include "nodes.h"

enum { MANY = 1000 };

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

static void hold_many(world *w, const char *prefix)
{
    for (int i = 0; i < MANY; i++)
        handles[i] = hold(w, numbered(prefix, i));
}

static void reload_many(world *w)
{
    for (int i = 0; i < MANY; i++)
        assert_ok(rm_reload(w->rm, handles[i]));
    run_updates(w, 1);
}

static void each_virtual_name_gets_its_choice(void **state)
{
    world *w = *state;
    mount_many(w, "value 7");
    hold_many(w, "virtual/");
    for (int i = 0; i < MANY; i++)
        assert_ok(rm_set_virtual(w->rm, w->node, numbered("", i), "0"));
    run_updates(w, 1);
    for (int i = 0; i < MANY; i++)
        assert_int_equal(value_of(w, handles[i]), 7);
}

static void each_failure_of_one_cause_recovers(void **state)
{
    world *w = *state;
    mount_many(w, "hard cause");
    put(w, "cause", "fail");
    hold(w, "cause");
    hold_many(w, "");
    put(w, "cause", "");
    reload_many(w);
    assert_int_equal(rm_get_stats(w->rm, w->node).resident, MANY + 1);
}

static rm_result load_level(rm_load *load, void *user)
{
    for (int i = 0; i < MANY; i++)
        rm_load_depend(load, ((world *)user)->node, numbered("", i));
    return RM_OK;
}

static void a_level_reloads_once_for_all_its_dependencies(void **state)
{
    world *w = *state;
    mount_many(w, "value 7");
    rm_type level = rm_register_type(w->rm, &(rm_type_desc){.name = "level"});
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){.type = level, .load = load_level, .user = w}));
    hold_many(w, "");
    assert_ok(rm_status(w->rm, fixture_hold(w->f, rm_acquire(w->rm, level, "0"))));
    reload_many(w);
    assert_int_equal(rm_get_stats(w->rm, w->node).reloads, MANY);
    assert_int_equal(rm_get_stats(w->rm, level).reloads, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(each_virtual_name_gets_its_choice, 0),
        IN_WORLD(each_failure_of_one_cause_recovers, 0),
        IN_WORLD(a_level_reloads_once_for_all_its_dependencies, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
