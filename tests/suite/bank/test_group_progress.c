/* Following a group as it loads: progress, waits and priorities. */
#include "banks.h"
#include "dice.h"

static void assert_progress(const test_bank *a, size_t total, size_t ready, size_t failed)
{
    rm_progress progress = rm_group_progress(a->rm, a->group);
    assert_int_equal(progress.total, total);
    assert_int_equal(progress.ready, ready);
    assert_int_equal(progress.failed, failed);
    assert_int_equal(progress.fraction == 1, ready + failed == total);
}

static float fraction_of(const test_bank *a)
{
    return rm_group_progress(a->rm, a->group).fraction;
}

static void load_numbered(fixture *f, const test_bank *a, rm_group group, int first, int count)
{
    for (int i = first; i < first + count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        scratch_write_text(f->folder, name, "");
        assert_int_not_equal(rm_group_load(a->rm, group, a->note, name).bits, 0);
    }
}

static void an_empty_group_is_complete(void **state)
{
    test_bank a = open_test_bank(((fixture *)*state)->rm);
    assert_progress(&a, 0, 0, 0);
    assert_ok(rm_group_wait(a.rm, a.group, 0));
}

static void a_shared_dependency_counts_once_and_a_soft_one_not_at_all(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    scratch_write_text(f->folder, "left", "hard base; optional missing; soft far");
    scratch_write_text(f->folder, "right", "hard base; hard left");
    scratch_write_text(f->folder, "base", "");
    scratch_write_text(f->folder, "far", "soft left");
    rm_group_load(a.rm, a.group, a.note, "right");
    rm_group_load(a.rm, a.group, a.note, "left");
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    size_t allocations = counting_allocator_counts(&f->memory).allocations;
    assert_progress(&a, 4, 3, 1);
    if (f->workers == 0)
        assert_int_equal(counting_allocator_counts(&f->memory).allocations, allocations);
}

/* Dependencies turn up late, some fail and take their dependants' others along, and a few form cycles. */
static void write_random_graph(fixture *f, uint64_t seed, size_t notes)
{
    static const char *const kinds[] = {"hard", "hard", "optional", "optional", "soft"};
    for (size_t i = 0; i < notes; i++) {
        char name[24], text[256] = "";
        for (size_t edges = roll(&seed, 5); edges > 0; edges--) {
            size_t target = roll(&seed, 40) ? i + 1 + roll(&seed, 30) : roll(&seed, notes);
            if (target <= notes)
                snprintf(text + strlen(text), 32, "%s %zu; ", kinds[roll(&seed, 5)], target);
        }
        snprintf(name, sizeof name, "%zu", i);
        scratch_write_text(f->folder, name, roll(&seed, 30) ? text : "fail");
    }
}

static void progress_never_falls_and_ends_at_one_on_any_graph(void **state)
{
    fixture *f = *state;
    for (uint64_t seed = 1; seed <= 8; seed++) {
        fixture_restart(f, NULL, NULL);
        test_bank a = open_test_bank(f->rm);
        write_random_graph(f, seed, 120);
        assert_ok(rm_group_load_glob(a.rm, a.group, a.note, "?"));
        rm_progress last = {0};
        for (test_wait wait = {0, 0}; last.fraction < 1; rm_update(a.rm, 0)) {
            rm_progress now = rm_group_progress(a.rm, a.group);
            assert_true(now.fraction >= last.fraction && now.fraction <= 1);
            assert_int_equal(now.fraction == 1, now.ready + now.failed == now.total);
            last = now;
            if (f->workers)
                keep_waiting(&wait, "the group settles", __FILE__, __LINE__);
        }
        assert_int_not_equal(rm_group_wait(a.rm, a.group, 0), RM_ERR_TIMEOUT);
    }
}

static void the_bar_moves_on_when_the_last_member_turns_out_to_need_many_more(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    load_numbered(f, &a, a.group, 0, 3);
    scratch_write_text(f->folder, "big", "hard 10; hard 11; hard 12; hard 13; hard 14; hard 15; hard 16; hard 17");
    for (char name[] = "10"; name[1] < '8'; name[1]++)
        scratch_write_text(f->folder, name, "");
    rm_group_load(a.rm, a.group, a.note, "big");
    rm_progress last = rm_group_progress(a.rm, a.group);
    while (rm_work(a.rm)) {
        rm_progress now = rm_group_progress(a.rm, a.group);
        assert_true(now.ready > last.ready ? now.fraction > last.fraction : now.fraction == last.fraction);
        if (now.total == 4)
            assert_true(now.fraction == (float)now.ready / 4);
        last = now;
    }
    assert_progress(&a, 12, 12, 0);
}

static void progress_starts_over_for_new_members_and_retries_but_not_for_removals(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    rm_handle missing = rm_group_load(a.rm, a.group, a.note, "missing");
    assert_result(rm_group_wait(a.rm, a.group, RM_FOREVER), RM_ERR_NOT_FOUND);
    assert_progress(&a, 1, 0, 1);
    load_numbered(f, &a, a.group, 0, 3);
    assert_true(fraction_of(&a) == 0.25f);

    assert_ok(rm_reload(a.rm, missing));
    assert_true(fraction_of(&a) == 0);
    rm_handle first = fixture_hold(f, rm_acquire(a.rm, a.note, "0"));
    assert_true(fraction_of(&a) == 0.25f);
    assert_ok(rm_group_remove(a.rm, a.group, first));
    assert_true(fraction_of(&a) == 0.25f);
    assert_progress(&a, 3, 0, 0);
}

static void a_complete_group_follows_reloads_removals_and_a_lost_device(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    scratch_write_text(f->folder, "map", "");
    scratch_write_text(f->folder, "tiles", "");
    rm_handle map = rm_group_load(a.rm, a.group, a.note, "map");
    assert_ok(rm_group_add(a.rm, a.group, fixture_hold(f, adopted_weapon(&a, "wand", 1))));
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    assert_progress(&a, 2, 2, 0);

    uint32_t revision = rm_revision(a.rm, map);
    scratch_write_text(f->folder, "map", "hard tiles");
    assert_ok(rm_reload(a.rm, map));
    UPDATE_UNTIL(a.rm, (assert_true(fraction_of(&a) == 1), rm_revision(a.rm, map) != revision));
    assert_progress(&a, 3, 3, 0);
    assert_ok(rm_group_remove(a.rm, a.group, map));
    assert_progress(&a, 1, 1, 0);
    assert_ok(rm_device_lost(a.rm, a.weapon));
    assert_progress(&a, 1, 0, 1);
}

static void a_deep_chain_and_a_wide_group_are_counted(void **state)
{
    enum { WIDTH = 20000, DEPTH = 10000 };
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    char(*names)[2][16] = calloc(DEPTH, sizeof *names);
    rm_memory_file *files = calloc(DEPTH, sizeof *files);
    assert_true(names && files);
    for (int i = 0; i < DEPTH; i++) {
        snprintf(names[i][0], 8, "%d", i);
        files[i] =
            (rm_memory_file){names[i][0], names[i][1], i ? (size_t)snprintf(names[i][1], 16, "hard %d", i - 1) : 0};
    }
    assert_int_not_equal(rm_mount_memory(a.rm, files, DEPTH, NULL).bits, 0);
    rm_group_load(a.rm, a.group, a.note, names[DEPTH - 1][0]);
    for (int i = 0; i < WIDTH; i++) {
        rm_handle handle = rm_adopt(a.rm, a.note, NULL, names, 0, NULL, NULL);
        assert_ok(rm_group_add(a.rm, a.group, handle));
        assert_ok(rm_release(a.rm, handle));
    }
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    assert_progress(&a, WIDTH + DEPTH, WIDTH + DEPTH, 0);
    assert_ok(rm_bank_destroy(a.rm, a.bank));
    assert_int_equal(rm_destroy(a.rm), 0);
    f->rm = NULL;
    free(files);
    free(names);
}

/* ---- A source whose one file of 1,000 bytes comes as the test says ---- */

typedef struct trickle {
    uint64_t done;
    bool arrived;
} trickle;

static rm_result trickle_find(const char *name, rm_file_info *info, void *user)
{
    (void)user;
    info->size = 1000;
    return strcmp(name, "remote") == 0 ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result trickle_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    *file = user;
    rm_result result = trickle_find(request->name, info, user);
    return result == RM_OK && !((trickle *)user)->arrived ? RM_PENDING : result;
}

static rm_result trickle_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)file, (void)offset, (void)user;
    memset(buffer, ' ', size);
    return RM_OK;
}

static rm_result trickle_list(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context,
                              void *user)
{
    (void)folder, (void)user;
    visit("remote", 1000, context);
    return RM_OK;
}

static uint32_t trickle_poll(const rm_source_poll *poll, void *user)
{
    const trickle *t = user;
    poll->report(&(rm_change){t->arrived ? RM_CHANGE_ARRIVED : RM_CHANGE_PROGRESS, "remote", t->done, 1000},
                 poll->context);
    return t->arrived ? RM_FOREVER : 100;
}

static void a_download_moves_the_bar(void **state)
{
    static trickle t;
    test_bank a = open_test_bank(((fixture *)*state)->rm);
    rm_source_desc source = {.label = "trickle",
                             .find = trickle_find,
                             .open = trickle_open,
                             .read = trickle_read,
                             .list = trickle_list,
                             .poll = trickle_poll,
                             .user = &t};
    assert_int_not_equal(rm_mount_source(a.rm, &source, NULL).bits, 0);
    rm_group_load(a.rm, a.group, a.note, "remote");
    float last = 0;
    for (t.done = 300; t.done <= 900; t.done += 300) {
        UPDATE_UNTIL(a.rm, rm_group_progress(a.rm, a.group).downloaded == t.done);
        rm_progress progress = rm_group_progress(a.rm, a.group);
        assert_true(progress.download_size == 1000 && progress.fraction > last && progress.fraction < 1);
        last = progress.fraction;
    }
    t.arrived = true;
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    rm_progress progress = rm_group_progress(a.rm, a.group);
    assert_true(progress.downloaded == 1000 && progress.download_size == 1000 && progress.fraction == 1);
}

/* ---- Waits and priorities ---- */

static void a_wait_settles_every_member_and_gives_the_first_failure(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    scratch_write_text(f->folder, "loud", "fail");
    rm_group_load(a.rm, a.group, a.note, "loud");
    rm_group_load_ex(a.rm, a.group, &(rm_request){.type = a.note, .name = "missing", .priority = 5});
    load_numbered(f, &a, a.group, 0, 200);
    assert_result(rm_group_wait(a.rm, a.group, RM_FOREVER), RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "told to fail");
    assert_progress(&a, 202, 200, 2);
}

static void a_wait_without_memory_still_settles_every_member(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    load_numbered(f, &a, a.group, 0, 200);
    assert_result(rm_group_wait(a.rm, a.group, 0), RM_ERR_TIMEOUT);
    assert_progress(&a, 200, 0, 0);
    counting_allocator_refuse(&f->memory, 0, 1);
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    assert_progress(&a, 200, 200, 0);
}

typedef struct blocker {
    test_gate gate;
    rm_group group;
    rm_result wait_inside;
} blocker;

static rm_result load_blocked(rm_load *load, void *user)
{
    blocker *b = user;
    b->wait_inside = rm_group_wait(rm_load_manager(load), b->group, 0);
    gate_pass(&b->gate);
    rm_load_set_data(load, b, 0);
    return RM_OK;
}

static void a_wait_times_out_and_is_refused_inside_a_loader(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    static blocker b;
    b.group = a.group;
    gate_init(&b.gate);
    assert_ok(rm_register_loader(
        a.rm, &(rm_loader_desc){.type = a.note, .extensions = "slow", .load = load_blocked, .user = &b}));
    scratch_write_text(f->folder, "a.slow", "");
    rm_group_load(a.rm, a.group, a.note, "a.slow");
    gate_await(&b.gate, 1);
    assert_result(rm_group_wait(a.rm, a.group, 1000), RM_ERR_TIMEOUT);
    gate_open(&b.gate);
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    assert_result(b.wait_inside, RM_ERR_WRONG_THREAD);
    gate_destroy(&b.gate);
}

static void a_group_of_higher_priority_loads_first(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    rm_group far = rm_group_create(a.rm, a.bank, "far"), near = rm_group_create(a.rm, a.bank, "near");
    load_numbered(f, &a, far, 0, 4);
    load_numbered(f, &a, a.group, 4, 3);
    load_numbered(f, &a, near, 3, 1);
    rm_handle asked_earlier = fixture_hold(f, rm_acquire_async(a.rm, a.note, "missing"));
    assert_ok(rm_group_set_priority(a.rm, near, 5));
    assert_ok(rm_group_set_priority(a.rm, far, -5)); /* which leaves "3" as it is, for near's sake */
    assert_ok(rm_group_add(a.rm, near, asked_earlier));
    load_numbered(f, &a, near, 7, 1);
    assert_int_equal(rm_group_get_info(a.rm, near).priority, 5);

    while (rm_group_progress(a.rm, near).fraction < 1)
        assert_true(rm_work(a.rm));
    assert_progress(&a, 3, 0, 0);
    while (fraction_of(&a) < 1)
        assert_true(rm_work(a.rm));
    assert_int_equal(rm_group_progress(a.rm, far).ready, 1);
}

static void destroying_a_group_cancels_its_queued_loads(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    load_numbered(f, &a, a.group, 0, 10);
    assert_ok(rm_group_destroy(a.rm, a.group));
    UPDATE_UNTIL(a.rm, rm_get_stats(a.rm, a.note).pending == 0);
    assert_int_equal(rm_get_stats(a.rm, a.note).loads, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(an_empty_group_is_complete),
        WITH_EACH_MANAGER(a_shared_dependency_counts_once_and_a_soft_one_not_at_all),
        WITH_EACH_MANAGER(progress_never_falls_and_ends_at_one_on_any_graph),
        WITH_MANAGER(the_bar_moves_on_when_the_last_member_turns_out_to_need_many_more),
        WITH_MANAGER(progress_starts_over_for_new_members_and_retries_but_not_for_removals),
        WITH_EACH_MANAGER(a_complete_group_follows_reloads_removals_and_a_lost_device),
        WITH_MANAGER(a_deep_chain_and_a_wide_group_are_counted),
        WITH_MANAGER(a_download_moves_the_bar),
        WITH_EACH_MANAGER(a_wait_settles_every_member_and_gives_the_first_failure),
        WITH_MANAGER(a_wait_without_memory_still_settles_every_member),
        WITH_THREADED_MANAGERS(a_wait_times_out_and_is_refused_inside_a_loader),
        WITH_MANAGER(a_group_of_higher_priority_loads_first),
        WITH_MANAGER(destroying_a_group_cancels_its_queued_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
