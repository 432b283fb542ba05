/* The trace, and zones for the host's profiler. */
#include "nodes.h"

#include <stdatomic.h>

/* The trace as a string, for the caller to free. It has one event a line. */
static char *trace_text(rm_manager *rm)
{
    rm_writer writer = {0};
    assert_ok(rm_trace_write(rm, &writer));
    char *text = strndup((const char *)writer.data, writer.size);
    rm_writer_free(&writer);
    return text;
}

/* How many events have both pieces of text. */
static size_t events(rm_manager *rm, const char *one, const char *other)
{
    char *text = trace_text(rm), *rest = NULL;
    size_t count = 0;
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        count += strstr(line, one) && strstr(line, other);
    free(text);
    return count;
}

static void a_load_leaves_its_spans_and_its_outcome(void **state)
{
    fixture *f = with_nodes(state, "wall=hard rock; read side", "rock=", "side=12345", NULL);
    assert_ok(rm_trace_start(f->rm, 0));
    rm_handle wall = fixture_hold(f, take_node(f->rm, "wall"));
    fixture_hold(f, rm_acquire(f->rm, node_type(f->rm), "missing"));
    assert_int_equal(events(f->rm, "\"queue wall\"", "\"ph\":\"b\""), 2); /* to load, and to be finalized */
    assert_int_equal(events(f->rm, "\"queue wall\"", "\"ph\":\"e\""), 2);
    assert_int_equal(events(f->rm, "\"open wall\"", "\"dur\":"), 2);
    assert_int_equal(events(f->rm, "\"read wall\"", "\"bytes\":20}"), 1);
    assert_int_equal(events(f->rm, "\"read wall\"", "\"bytes\":5}"), 1);
    assert_int_equal(events(f->rm, "\"decode rock\"", "\"type\":\"node\""), 1);
    assert_int_equal(events(f->rm, "\"finalize ", "\"dur\":"), 2);
    assert_int_equal(events(f->rm, "\"load rock\"", "\"result\":\"RM_OK\""), 1);
    assert_int_equal(events(f->rm, "\"load missing\"", "\"result\":\"RM_ERR_NOT_FOUND\""), 1);

    scratch_remove(f->folder, "side");
    assert_ok(rm_reload(f->rm, wall));
    UPDATE_UNTIL(f->rm, *rm_message(f->rm, wall));
    assert_int_equal(events(f->rm, "\"reload wall\"", "\"result\":\"RM_ERR_NOT_FOUND\""), 1);
}

static void only_a_wait_that_blocks_is_recorded(void **state)
{
    fixture *f = with_nodes(state, "rock=", "moss=", NULL);
    assert_ok(rm_trace_start(f->rm, 0));
    rm_handle rock = fixture_hold(f, take_node(f->rm, "rock"));
    fixture_hold(f, take_node(f->rm, "rock"));
    assert_ok(rm_wait(f->rm, rock, RM_FOREVER));
    rm_handle moss = fixture_hold(f, rm_acquire_async(f->rm, node_type(f->rm), "moss"));
    UPDATE_UNTIL(f->rm, rm_wait(f->rm, moss, 0) == RM_OK);
    assert_int_equal(events(f->rm, "\"cat\":\"wait\"", ""), 1);
    assert_int_equal(events(f->rm, "\"wait rock\"", "\"pending\":1"), 1);
    assert_int_equal(events(f->rm, "thread_name", "\"main\""), 1);
    assert_int_equal(events(f->rm, "thread_name", "\"worker 1\""), f->workers > 0);
}

static void evictions_and_memory_are_recorded_against_the_budget(void **state)
{
    fixture *f = with_nodes(state, "a=size 1000", "b=size 1000", NULL);
    rm_handle a = take_node(f->rm, "a");
    assert_ok(rm_trace_start(f->rm, 0));
    assert_int_equal(events(f->rm, "\"memory\"", "{\"bytes\":1000,\"budget\":0}"), 1);
    assert_ok(rm_set_budget(f->rm, RM_ANY_TYPE, 1500));
    assert_ok(rm_release(f->rm, a));
    assert_ok(rm_release(f->rm, take_node(f->rm, "b")));
    UPDATE_UNTIL(f->rm, rm_get_stats(f->rm, RM_ANY_TYPE).evictions == 1);
    rm_collect(f->rm);
    assert_int_equal(events(f->rm, "\"memory\"", "{\"bytes\":2000,\"budget\":1500}"), 1);
    assert_int_equal(events(f->rm, "\"memory of node\"", "{\"bytes\":0,\"budget\":0}"), 1);
    assert_int_equal(events(f->rm, "\"evict a\"", "\"reason\":\"budget\",\"unused\":false"), 1);
    assert_int_equal(events(f->rm, "\"evict b\"", "\"reason\":\"collect\",\"unused\":true"), 1);
}

static bool list_unused(const rm_resource_info *info, void *names)
{
    if (info->unused)
        ((char *)names)[info->name[0] - 'a'] = info->name[0];
    return true;
}

static void a_resource_is_unused_until_its_data_is_asked_for(void **state)
{
    fixture *f = with_nodes(state, "a=", "b=", "c=", "d=", "e=hard f; use; hard g", "f=", "g=", NULL);
    fixture_hold(f, take_node(f->rm, "a"));
    assert_ok(rm_trace_start(f->rm, 0));
    rm_handle b = fixture_hold(f, take_node(f->rm, "b"));
    const void *data = rm_get(f->rm, b);
    assert_non_null(data);
    assert_ptr_equal(rm_get(f->rm, b), data);
    rm_unpin(rm_pin_data(f->rm, fixture_hold(f, take_node(f->rm, "c")), NULL));
    rm_handle d = take_node(f->rm, "d");
    assert_ok(rm_release(f->rm, d));
    assert_null(rm_get(f->rm, d));
    fixture_hold(f, take_node(f->rm, "e"));
    char names[] = "-------";
    assert_ok(rm_inspect(f->rm, RM_ANY_TYPE, list_unused, names));
    assert_string_equal(names, "---de-g");
}

static void load_and_collect(rm_manager *rm, const char *name)
{
    assert_ok(rm_release(rm, take_node(rm, name)));
    rm_collect(rm);
}

static void a_full_buffer_drops_the_oldest_events_and_allocates_nothing(void **state)
{
    fixture *f = with_nodes(state, NULL);
    /* Not in the folder, whose listing is read again, into new memory, for as long as it is young. */
    const rm_memory_file files[] = {{"first", "", 0}, {"again", "", 0}, {"last", "", 0}};
    assert_ok(rm_unmount(f->rm, f->mount));
    assert_true(rm_mount_memory(f->rm, files, 3, NULL).bits);
    size_t allocations[2];
    load_and_collect(f->rm, "first");
    for (int tracing = 0; tracing < 2; tracing++) {
        if (tracing)
            assert_ok(rm_trace_start(f->rm, 16 << 10));
        size_t before = counting_allocator_counts(&f->memory).allocations;
        load_and_collect(f->rm, "first");
        for (int i = 0; i < 200; i++)
            load_and_collect(f->rm, "again");
        load_and_collect(f->rm, "last");
        allocations[tracing] = counting_allocator_counts(&f->memory).allocations - before;
    }
    assert_int_equal(allocations[1], allocations[0]);
    assert_int_equal(events(f->rm, " first\"", ""), 0);
    assert_int_equal(events(f->rm, "\"evict last\"", ""), 1);
    assert_int_equal(events(f->rm, "\"dropped\":0}", ""), 0);
    assert_in_range(events(f->rm, "\"cat\":", ""), 100, 400);
    assert_int_equal(events(f->rm, "\"cat\":", ""), events(f->rm, " again\"", "") + events(f->rm, " last\"", ""));
}

static void a_trace_starts_stops_and_goes(void **state)
{
    fixture *f = with_nodes(state, "before=", "during=", "after=", NULL);
    const char *path = scratch_path(f->folder, "trace.json");
    fixture_hold(f, take_node(f->rm, "before"));
    assert_result(rm_trace_save(f->rm, path), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "rm_trace_start");
    assert_result(rm_trace_start(f->rm, 100), RM_ERR_ARGUMENT);
    assert_result(rm_trace_start(NULL, 0), RM_ERR_ARGUMENT);
    assert_ok(rm_trace_start(f->rm, 0));
    fixture_hold(f, take_node(f->rm, "during"));
    assert_ok(rm_trace_stop(f->rm));
    fixture_hold(f, take_node(f->rm, "after"));
    counting_allocator_refuse(&f->memory, 0, 1);
    assert_result(rm_trace_start(f->rm, 0), RM_ERR_NO_MEMORY);

    assert_ok(rm_trace_save(f->rm, path));
    char *saved = slurp_file(path, NULL), *written = trace_text(f->rm);
    assert_string_equal(saved, written);
    assert_true(strstr(saved, "load during") && !strstr(saved, "before") && !strstr(saved, "after"));
    free(saved);
    free(written);
    assert_ok(rm_trace_start(f->rm, 0));
    assert_int_equal(events(f->rm, "during", ""), 0);
    assert_ok(rm_trace_discard(f->rm));
    assert_result(rm_trace_save(f->rm, path), RM_ERR_NOT_FOUND);
}

typedef struct profile {
    char steps[256];
    uint64_t depth;
    bool misnested;
} profile;

static void note(profile *p, const char *step, const char *name)
{
    size_t length = strlen(p->steps);
    snprintf(p->steps + length, sizeof p->steps - length, "%s%s", step, name);
}

static uint64_t begin_zone(const rm_zone *zone, void *user)
{
    profile *p = user;
    note(p, "(", zone->step);
    note(p, " ", zone->name);
    return ++p->depth;
}

static void end_zone(uint64_t token, void *user)
{
    profile *p = user;
    note(p, ")", "");
    p->misnested |= token != p->depth--;
}

static void zones_nest_and_need_no_trace(void **state)
{
    fixture *f = with_nodes(state, "a=read side", "side=", "b=", NULL);
    profile p = {0};
    assert_result(rm_set_zone_hooks(f->rm, &(rm_zone_hooks){begin_zone}), RM_ERR_ARGUMENT);
    assert_ok(rm_set_zone_hooks(f->rm, &(rm_zone_hooks){begin_zone, end_zone, &p}));
    fixture_hold(f, take_node(f->rm, "a"));
    assert_ok(rm_set_zone_hooks(f->rm, NULL));
    fixture_hold(f, take_node(f->rm, "b"));
    assert_string_equal(p.steps, "(open a)(read a)(decode a(open a)(read a))(finalize a)");
    assert_false(p.misnested);
}

typedef struct observer {
    rm_manager *rm;
    atomic_bool done;
    atomic_int rounds, failures;
} observer;

static bool ask_why(const rm_resource_info *info, void *rm)
{
    char why[256];
    rm_why(rm, info->handle, why, sizeof why);
    return true;
}

static void *observe(void *user)
{
    observer *o = user;
    for (; !o->done; o->rounds++) {
        rm_writer writer = {0};
        o->failures += rm_trace_start(o->rm, 16 << 10) != RM_OK;
        o->failures += rm_inspect(o->rm, RM_ANY_TYPE, ask_why, o->rm) != RM_OK;
        o->failures += rm_snapshot_write(o->rm, &writer) != RM_OK;
        o->failures += rm_trace_write(o->rm, &writer) != RM_OK;
        o->failures += (o->rounds % 2 ? rm_trace_stop(o->rm) : rm_trace_discard(o->rm)) != RM_OK;
        rm_writer_free(&writer);
    }
    return NULL;
}

static void another_thread_may_trace_and_inspect_during_loads(void **state)
{
    fixture *f = with_nodes(state, "level=hard a; hard b; soft c", "a=hard b; use", "b=read c", "c=soft level", NULL);
    observer o = {f->rm};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, observe, &o), 0);
    int missing = 0;
    for (int i = 0; i < 200 || o.rounds < 20; i++) {
        rm_handle level = rm_taken_at(f->rm, rm_acquire(f->rm, node_type(f->rm), "level"), "game.c", 1);
        missing += !rm_get(f->rm, level);
        rm_release_at(f->rm, level, "game.c", 2);
        rm_collect(f->rm);
    }
    o.done = true;
    pthread_join(thread, NULL);
    assert_int_equal(o.failures + missing, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(a_load_leaves_its_spans_and_its_outcome),
        WITH_EACH_MANAGER(only_a_wait_that_blocks_is_recorded),
        WITH_EACH_MANAGER(evictions_and_memory_are_recorded_against_the_budget),
        WITH_EACH_MANAGER(a_resource_is_unused_until_its_data_is_asked_for),
        WITH_MANAGER(a_full_buffer_drops_the_oldest_events_and_allocates_nothing),
        WITH_EACH_MANAGER(a_trace_starts_stops_and_goes),
        WITH_EACH_MANAGER(zones_nest_and_need_no_trace),
        WITH_EACH_MANAGER(another_thread_may_trace_and_inspect_during_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
