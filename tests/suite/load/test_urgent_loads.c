/* Background work, however large, holds an urgent load up by one step at most. */
#include "generated.h"

typedef struct scene {
    generated files;
    test_gate gate;
    _Atomic size_t unloads;
} scene;

static rm_result load_thing(rm_load *load, void *user)
{
    scene *s = user;
    if (strcmp(rm_load_name(load), "huge, slow to decode") == 0)
        gate_pass(&s->gate);
    rm_load_set_data(load, s, 0);
    return RM_OK;
}

static void count_unload(void *data, void *user)
{
    (void)user;
    ((scene *)data)->unloads++;
}

static void ignore_wake(void *user)
{
    (void)user;
}

static rm_type start(fixture *f, scene *s, const rm_config *config)
{
    fixture_restart(f, config, NULL);
    gate_init(&s->gate);
    mount_generated(f->rm, &s->files, NULL);
    rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = "thing"});
    rm_loader_desc loader = {.type = type, .load = load_thing, .unload = count_unload, .user = s};
    assert_ok(rm_register_loader(f->rm, &loader));
    return type;
}

static void stop(fixture *f, scene *s)
{
    fixture_restart(f, NULL, NULL);
    gate_destroy(&s->gate);
}

static rm_handle ask(fixture *f, rm_type type, const char *name, int priority)
{
    return fixture_hold(
        f, rm_acquire_ex(f->rm, &(rm_request){.type = type, .name = name, .priority = priority, .async = true}));
}

static void an_urgent_load_overtakes_one_that_has_all_the_bytes_in_flight(void **state)
{
    fixture *f = *state;
    scene s = {0};
    rm_type type = start(f, &s, &(rm_config){.limits.bytes_in_flight = 1 << 20});
    rm_handle huge = ask(f, type, "huge, slow to decode", 0);
    gate_await(&s.gate, 1);
    rm_handle ordinary = ask(f, type, "ordinary", 0), urgent = ask(f, type, "urgent", 1);
    WAIT_UNTIL(rm_status(f->rm, urgent) == RM_OK);
    assert_result(rm_status(f->rm, ordinary), RM_PENDING);

    assert_ok(rm_set_priority(f->rm, ordinary, 1));
    WAIT_UNTIL(rm_status(f->rm, ordinary) == RM_OK);
    gate_open(&s.gate);
    WAIT_UNTIL(rm_status(f->rm, huge) == RM_OK);
    stop(f, &s);
}

static void a_huge_file_is_read_in_steps_between_which_an_urgent_load_runs(void **state)
{
    fixture *f = *state;
    scene s = {0};
    rm_type type = start(f, &s, &(rm_config){.wake = ignore_wake});
    rm_handle huge = ask(f, type, "huge", 0);
    assert_true(rm_work(f->rm));
    rm_handle urgent = ask(f, type, "urgent", 1);
    assert_true(rm_work(f->rm));
    assert_ok(rm_status(f->rm, urgent));
    assert_result(rm_status(f->rm, huge), RM_PENDING);
    while (rm_work(f->rm))
        continue;
    assert_ok(rm_status(f->rm, huge));
    assert_int_equal(s.files.opens, 2);
    assert_true(s.files.largest_read <= 1 << 20);
    stop(f, &s);
}

static void a_file_that_is_read_in_steps_arrives_whole(void **state)
{
    fixture *f = *state;
    size_t size = (3 << 20) + 5;
    uint8_t *bytes = malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(i % 251);
    scratch_write(f->folder, "large", bytes, size);
    rm_handle handle = ask(f, rm_register_blob(f->rm), "large", 0);
    UPDATE_UNTIL(f->rm, rm_status(f->rm, handle) == RM_OK);
    const rm_bytes *blob = rm_get(f->rm, handle);
    assert_int_equal(blob->size, size);
    assert_memory_equal(blob->data, bytes, size);
    free(bytes);
}

static void a_load_waits_for_one_unload_however_many_are_queued(void **state)
{
    fixture *f = *state;
    scene s = {0};
    rm_type type = start(f, &s, &(rm_config){.wake = ignore_wake});
    rm_bank bank = rm_bank_create(f->rm, "level", RM_ANY_TYPE);
    assert_ok(rm_group_wait(f->rm, load_numbered(f->rm, bank, type, 3000), RM_FOREVER));
    assert_ok(rm_bank_destroy(f->rm, bank));
    assert_int_equal(rm_collect(f->rm), 3000);

    rm_handle urgent = ask(f, type, "urgent", 0);
    while (rm_status(f->rm, urgent) == RM_PENDING)
        assert_true(rm_work(f->rm));
    assert_true(s.unloads <= 1);
    while (rm_work(f->rm))
        continue;
    assert_int_equal(s.unloads, 3000);
    stop(f, &s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKERS_CASE(an_urgent_load_overtakes_one_that_has_all_the_bytes_in_flight, 4, fixture_setup, fixture_teardown),
        WITH_MANAGER(a_huge_file_is_read_in_steps_between_which_an_urgent_load_runs),
        WITH_EACH_MANAGER(a_file_that_is_read_in_steps_arrives_whole),
        WITH_MANAGER(a_load_waits_for_one_unload_however_many_are_queued),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
