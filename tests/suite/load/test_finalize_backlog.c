/* Data that awaits its finalize is bounded, without deadlocks, and a finalize that is pending doesn't spin. */
#include "generated.h"

#define TEXTURE_BYTES 1000
#define LIMIT ((size_t)4 * TEXTURE_BYTES)
#define COUNT 60

typedef struct scene {
    generated files;
    rm_manager *rm;
    rm_type texture, plain;
    rm_bank bank;
    _Atomic int decoded, uploaded, most_waiting, wakes;
    int calls_wanted; /* of each finalize */
    int calls;
} scene;

/* "level" needs COUNT textures, and with `paired` in its params a texture needs one of its own. */
static rm_result decode(rm_load *load, void *user)
{
    scene *s = user;
    char name[32];
    for (int i = 0; i < COUNT && strcmp(rm_load_name(load), "level") == 0; i++) {
        snprintf(name, sizeof name, "%d", i);
        rm_load_depend(load, s->texture, name);
    }
    if (rm_load_param(load, "paired"))
        rm_load_depend(load, s->texture, rm_load_name(load));
    rm_load_set_data(load, s, rm_load_type(load) == s->texture ? TEXTURE_BYTES : 0);
    int waiting = rm_load_type(load) == s->texture ? ++s->decoded - s->uploaded : 0;
    for (int most = s->most_waiting; waiting > most && !atomic_compare_exchange_weak(&s->most_waiting, &most, waiting);)
        continue;
    return RM_OK;
}

static rm_result upload(rm_load *load, void *user)
{
    (void)load;
    scene *s = user;
    if (++s->calls < s->calls_wanted)
        return RM_PENDING;
    s->uploaded++;
    return RM_OK;
}

static void count_wake(void *user)
{
    ((scene *)((fixture *)user)->user)->wakes++;
}

/* With no workers it has a job system, so that loads can get ahead of updates. */
static void start(fixture *f, scene *s)
{
    f->user = s;
    fixture_restart(f, &(rm_config){.wake = f->workers ? NULL : count_wake, .limits.bytes_awaiting_finalize = LIMIT},
                    NULL);
    s->rm = f->rm;
    mount_generated(f->rm, &s->files, NULL);
    s->texture = add_type(f->rm, (rm_type_desc){.name = "texture", .finalize = upload, .user = s}, decode);
    s->plain = add_type(f->rm, (rm_type_desc){.name = "plain", .user = s}, decode);
    s->bank = rm_bank_create(f->rm, "bank", RM_ANY_TYPE);
}

static void stop(fixture *f, scene *s)
{
    assert_ok(rm_bank_destroy(f->rm, s->bank));
    fixture_restart(f, NULL, NULL);
}

/* Says how many textures have been decoded. */
static int answer_wakes(scene *s)
{
    for (; s->wakes > 0; s->wakes--)
        rm_work(s->rm);
    return s->decoded;
}

static void upload_one_at_a_time(scene *s, int count)
{
    for (test_wait wait = {0, 0}; s->uploaded < count; rm_update(s->rm, 0)) {
        answer_wakes(s);
        keep_waiting(&wait, "all are uploaded", __FILE__, __LINE__);
    }
}

/* One load passes the limit, and each worker may have started another by then. */
static int most_allowed(const fixture *f, int allowances)
{
    return allowances * (int)(LIMIT / TEXTURE_BYTES + 1 + f->workers);
}

static void loads_stop_at_the_limit_and_go_on_as_data_is_finalized(void **state)
{
    fixture *f = *state;
    scene s = {0};
    start(f, &s);
    load_numbered(f->rm, s.bank, s.texture, COUNT);
    WAIT_UNTIL(answer_wakes(&s) >= 5);

    /* What needs no finalize is not stuck behind them. */
    rm_handle other = fixture_hold(f, rm_acquire_async(f->rm, s.plain, "other"));
    WAIT_UNTIL(answer_wakes(&s) && rm_status(f->rm, other) == RM_OK);
    upload_one_at_a_time(&s, COUNT);
    assert_in_range(s.most_waiting, 5, most_allowed(f, 1));
    stop(f, &s);
}

static void the_dependencies_of_a_level_are_bounded_too(void **state)
{
    fixture *f = *state;
    scene s = {0};
    start(f, &s);
    rm_handle level = fixture_hold(f, rm_acquire_async(f->rm, s.plain, "level"));
    upload_one_at_a_time(&s, COUNT);
    UPDATE_UNTIL(f->rm, rm_status(f->rm, level) == RM_OK);
    assert_true(s.most_waiting <= most_allowed(f, 2));
    stop(f, &s);
}

static void a_full_backlog_that_waits_for_dependencies_does_not_deadlock(void **state)
{
    fixture *f = *state;
    scene s = {0};
    start(f, &s);
    for (int i = 0; i < COUNT; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        rm_request request = {.type = s.texture, .name = name, .params = "paired", .async = true};
        fixture_hold(f, rm_acquire_ex(f->rm, &request));
    }
    upload_one_at_a_time(&s, 2 * COUNT);
    assert_true(s.most_waiting <= most_allowed(f, 2));
    stop(f, &s);
}

static void a_wait_and_an_urgent_load_get_past_a_full_backlog(void **state)
{
    fixture *f = *state;
    scene s = {0};
    start(f, &s);
    load_numbered(f->rm, s.bank, s.texture, COUNT);
    assert_int_equal(answer_wakes(&s), 5);
    assert_ok(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, s.texture, "50"))));
    assert_int_equal(answer_wakes(&s), 6);

    rm_request request = {.type = s.texture, .name = "urgent", .priority = 1, .async = true};
    fixture_hold(f, rm_acquire_ex(f->rm, &request));
    assert_int_equal(answer_wakes(&s), 7);
    stop(f, &s);
}

static void the_limit_is_that_of_bytes_in_flight_by_default(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.limits.bytes_in_flight = 12345}, NULL);
    assert_int_equal(rm_get_limits(f->rm).bytes_awaiting_finalize, 12345);
}

static void a_pending_finalize_is_called_once_an_update_and_after_pauses_in_a_wait(void **state)
{
    fixture *f = *state;
    scene s = {.calls_wanted = INT32_MAX};
    start(f, &s);
    rm_handle handle = fixture_hold(f, rm_acquire_async(f->rm, s.texture, "a"));
    answer_wakes(&s);
    for (int i = 0; i < 3; i++)
        assert_ok(rm_update(f->rm, RM_FOREVER));
    assert_int_equal(s.calls, 3);

    /* A slow machine only makes for fewer calls. */
    assert_result(rm_wait(f->rm, handle, 30000), RM_ERR_TIMEOUT);
    assert_true(s.calls <= 45);
    s.calls_wanted = s.calls + 5;
    assert_ok(rm_wait(f->rm, handle, RM_FOREVER));
    stop(f, &s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(loads_stop_at_the_limit_and_go_on_as_data_is_finalized),
        WITH_EACH_MANAGER(the_dependencies_of_a_level_are_bounded_too),
        WITH_EACH_MANAGER(a_full_backlog_that_waits_for_dependencies_does_not_deadlock),
        WITH_MANAGER(a_wait_and_an_urgent_load_get_past_a_full_backlog),
        WITH_MANAGER(the_limit_is_that_of_bytes_in_flight_by_default),
        WITH_MANAGER(a_pending_finalize_is_called_once_an_update_and_after_pauses_in_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
