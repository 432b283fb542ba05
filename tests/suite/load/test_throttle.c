/* Long queues: what an update does meanwhile, and how many files and bytes are in flight. */
#include "nodes.h"

#define FILE_SIZE 1000

/* A source that has every name, and counts what is done with its files. */
typedef struct meter {
    world *w;
    _Atomic int open, most_open, unread, most_unread, main_reads, loads;
} meter;

static void raise_to(_Atomic int *most, int now)
{
    for (int seen = *most; now > seen && !atomic_compare_exchange_weak(most, &seen, now);)
        continue;
}

static rm_result find_any(const char *name, rm_file_info *info, void *user)
{
    (void)name;
    (void)user;
    info->size = FILE_SIZE;
    return RM_OK;
}

static rm_result open_any(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    meter *m = *file = user;
    raise_to(&m->most_open, ++m->open);
    return find_any(request->name, info, user);
}

static rm_result read_blanks(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    meter *m = file;
    (void)offset;
    (void)user;
    m->main_reads += pthread_equal(pthread_self(), m->w->main_thread) != 0;
    raise_to(&m->most_unread, ++m->unread);
    memset(buffer, ' ', size);
    return RM_OK;
}

static void close_any(void *file, void *user)
{
    (void)user;
    ((meter *)file)->open--;
}

static rm_result list_none(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context, void *user)
{
    (void)folder;
    (void)visit;
    (void)context;
    (void)user;
    return RM_OK;
}

static rm_result load_on_main(rm_load *load, void *user)
{
    meter *m = user;
    m->unread--;
    m->loads++;
    rm_load_set_data(load, m, 0);
    return RM_OK;
}

/* Queues loads whose loader needs the main thread, so that their files pile up until it updates. */
static void queue_many(world *w, meter *m, const rm_config *config, int count)
{
    world_restart(w, config, NULL, NULL);
    w->quiet = true;
    m->w = w;
    rm_source_desc source = {"meter", find_any, open_any, read_blanks, NULL, close_any, list_none, .user = m};
    assert_int_not_equal(rm_mount_source(w->rm, &source, NULL).bits, 0);
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = load_on_main, .main_thread = true, m}));
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        rm_acquire_async(w->rm, w->part, name);
    }
}

static void with_workers_an_update_reads_no_file_and_with_no_time_runs_one_step(void **state)
{
    world *w = *state;
    meter m = {0};
    queue_many(w, &m, NULL, 3000);
    int most_in_one = 0;
    for (test_wait wait = {0, 0}; m.loads < 3000;) {
        int before = m.loads;
        rm_update(w->rm, 0);
        most_in_one = m.loads - before > most_in_one ? m.loads - before : most_in_one;
        if (m.open == 0)
            keep_waiting(&wait, "a file is open", __FILE__, __LINE__);
    }
    assert_int_equal(most_in_one, 1);
    assert_int_equal(m.main_reads, 0);
    world_destroy_manager(w);
}

static rm_result park_once(rm_load *load, void *user)
{
    meter *m = user;
    if (rm_load_data(load))
        return RM_OK;
    m->loads++;
    rm_load_set_data(load, m, 0);
    rm_load_depend(load, m->w->node, "shared");
    return RM_PENDING;
}

static void a_parked_load_holds_no_open_file_and_no_bytes_in_flight(void **state)
{
    world *w = *state;
    meter m = {0};
    queue_many(w, &m, &(rm_config){.limits = {.open_files = 1, .bytes_in_flight = FILE_SIZE}}, 0);
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = park_once, .user = &m}));
    rm_handle a = rm_acquire_async(w->rm, w->part, "a"), b = rm_acquire_async(w->rm, w->part, "b");
    while (m.loads < 2)
        assert_true(rm_work(w->rm));
    assert_result(rm_status(w->rm, a), RM_PENDING);
    assert_result(rm_status(w->rm, b), RM_PENDING);
    assert_int_equal(m.open, 0);
    UPDATE_UNTIL(w->rm, rm_status(w->rm, a) == RM_OK && rm_status(w->rm, b) == RM_OK);
    world_destroy_manager(w);
}

static void open_files_are_bounded(void **state)
{
    world *w = *state;
    meter m = {0};
    queue_many(w, &m, &(rm_config){.limits.open_files = 5}, 500);
    WAIT_UNTIL(m.open == 5);
    UPDATE_UNTIL(w->rm, m.loads == 500);
    assert_int_equal(m.most_open, 5);
    world_destroy_manager(w);
}

static void bytes_in_flight_are_bounded_and_one_read_is_always_admitted(void **state)
{
    world *w = *state;
    for (int files = 0; files <= 3; files += 3) {
        meter m = {0};
        queue_many(w, &m, &(rm_config){.limits.bytes_in_flight = (size_t)files * FILE_SIZE + 10}, 200);
        WAIT_UNTIL(m.unread == (files ? files : 1));
        UPDATE_UNTIL(w->rm, m.loads == 200);
        assert_int_equal(m.most_unread, files ? files : 1);
        world_destroy_manager(w);
    }
}

static void a_wait_gets_its_file_while_others_have_all_the_room(void **state)
{
    world *w = *state;
    meter m = {0};
    queue_many(w, &m, &(rm_config){.limits = {.open_files = 2, .bytes_in_flight = (size_t)2 * FILE_SIZE}}, 50);
    WAIT_UNTIL(m.unread == 2);
    assert_ok(rm_status(w->rm, rm_acquire(w->rm, w->part, "49")));
    assert_int_equal(m.loads, 1);
    world_destroy_manager(w);
    assert_int_equal(m.open, 0);
}

typedef struct crowd {
    world *w;
    rm_handle gated;
} crowd;

/* Lets the worker finish, so that it finds no room for its next read. */
static rm_result load_while_the_worker_stalls(rm_load *load, void *user)
{
    crowd *c = user;
    rm_load_depend(load, c->w->node, "needed");
    gate_open(&c->w->gate);
    WAIT_UNTIL(rm_status(c->w->rm, c->gated) == RM_OK);
    rm_load_set_data(load, c, 0);
    return RM_OK;
}

static void a_worker_that_found_no_room_is_woken_though_a_wait_takes_the_next_step(void **state)
{
    world *w = *state;
    world_restart(w, &(rm_config){.workers = 1, .limits.open_files = 1}, NULL, NULL);
    put(w, "gated", "gate");
    put(w, "needed", "");
    put(w, "other", "");
    crowd c = {w, hold_async(w, "gated")};
    rm_loader_desc loader = {.type = rm_register_type(w->rm, &(rm_type_desc){.name = "crowding"}),
                             .load = load_while_the_worker_stalls,
                             .user = &c};
    assert_ok(rm_register_loader(w->rm, &loader));
    gate_await(&w->gate, 1);
    rm_handle queued = hold_async(w, "other");
    assert_ok(rm_status(w->rm, fixture_hold(w->f, rm_acquire(w->rm, loader.type, "other"))));
    WAIT_UNTIL(rm_status(w->rm, queued) == RM_OK);
}

typedef struct overtaking {
    world *w;
    rm_handle script;
    int calls;
    bool done;
} overtaking;

static rm_result load_in_two_calls(rm_load *load, void *user)
{
    overtaking *o = user;
    rm_load_set_data(load, o, 0);
    rm_load_depend(load, o->w->node, "ready");
    return ++o->calls == 1 ? RM_PENDING : RM_OK;
}

/* Opens the file for the second call, which is main's to make, and then puts it behind a load that needs room. */
static void *overtake(void *user)
{
    overtaking *o = user;
    o->done = rm_work(o->w->rm) && rm_set_priority(o->w->rm, o->script, -1) == RM_OK;
    return NULL;
}

/* A wait polls between its steps. */
static uint32_t overtake_after_the_first_call(const rm_source_poll *poll, void *user)
{
    (void)poll;
    overtaking *o = user;
    pthread_t thread;
    if (o->calls == 1 && !o->done && pthread_create(&thread, NULL, overtake, o) == 0)
        pthread_join(thread, NULL);
    return 0;
}

static void a_wait_runs_the_load_that_has_the_room_though_another_comes_first(void **state)
{
    world *w = *state;
    world_restart(w, &(rm_config){.wake = world_wake, .limits.open_files = 1}, NULL, NULL);
    overtaking o = {w};
    put(w, "ready", "");
    put(w, "other", "");
    take(w, "ready");
    rm_source_desc source = {.find = find_any, .open = open_any, .read = read_blanks, .list = list_none};
    source.poll = overtake_after_the_first_call;
    source.user = &o;
    assert_int_not_equal(rm_mount_source(w->rm, &source, &(rm_mount_desc){.at = "unused"}).bits, 0);
    rm_type script = rm_register_type(w->rm, &(rm_type_desc){.name = "script"});
    rm_loader_desc loader = {.type = script, .load = load_in_two_calls, .main_thread = true, .user = &o};
    assert_ok(rm_register_loader(w->rm, &loader));

    rm_group both = rm_group_create(w->rm, rm_bank_create(w->rm, "bank", RM_ANY_TYPE), "both");
    o.script = rm_group_load(w->rm, both, script, "other");
    rm_group_load(w->rm, both, w->node, "other");
    assert_ok(rm_group_wait(w->rm, both, PATIENCE_SECONDS * 1000000));
    assert_true(o.done);
    world_destroy_manager(w);
}

static void *answer_wakes(void *argument)
{
    world *w = argument;
    for (; w->wakes > 0; w->wakes--)
        rm_work(w->rm);
    return NULL;
}

static void a_host_job_system_is_woken_again_when_there_is_room(void **state)
{
    world *w = *state;
    meter m = {0};
    queue_many(w, &m, &(rm_config){.wake = world_wake, .limits.open_files = 3}, 100);
    for (int updates = 0; m.loads < 100; updates++) {
        assert_true(updates < 100);
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, answer_wakes, w), 0);
        pthread_join(thread, NULL);
        run_updates(w, 1);
    }
    assert_int_equal(m.most_open, 3);
    world_destroy_manager(w);
}

static void no_kind_of_step_starves_in_updates_with_no_time(void **state)
{
    world *w = *state;
    put(w, "a.gpu", "");
    rm_handle a = hold_async(w, "a.gpu");
    for (int i = 0; i < 100; i++)
        fixture_hold(w->f, rm_acquire_ex(w->rm, &(rm_request){w->node, "a.gpu", .async = true, .unique = true}));
    for (int i = 0; i < 8; i++)
        rm_update(w->rm, 0);
    assert_ok(rm_status(w->rm, a));
    assert_true(times(w, "ready a.gpu") > 0);
    assert_true(rm_get_stats(w->rm, w->node).pending > 90);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_THREADED_WORLDS(with_workers_an_update_reads_no_file_and_with_no_time_runs_one_step),
        IN_WORLD(a_parked_load_holds_no_open_file_and_no_bytes_in_flight, 0),
        IN_THREADED_WORLDS(open_files_are_bounded),
        IN_THREADED_WORLDS(bytes_in_flight_are_bounded_and_one_read_is_always_admitted),
        IN_THREADED_WORLDS(a_wait_gets_its_file_while_others_have_all_the_room),
        IN_WORLD(a_worker_that_found_no_room_is_woken_though_a_wait_takes_the_next_step, 1),
        IN_WORLD(a_wait_runs_the_load_that_has_the_room_though_another_comes_first, 0),
        IN_WORLD(a_host_job_system_is_woken_again_when_there_is_room, 0),
        IN_WORLD(no_kind_of_step_starves_in_updates_with_no_time, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
