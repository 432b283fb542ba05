/* A change costs what it affects, not what is resident, and a large one is worked through in steps. */
#include "generated.h"

#define RESIDENT 4000

typedef struct scene {
    rm_manager *rm;
    generated files;
    rm_type type;
    rm_bank bank;
    rm_group all;
    size_t bundle_files;
    _Atomic size_t loads, level_loads;
} scene;

/* "level" needs bundle_files numbered files, and a name that starts with "broken" needs "level" and then fails. */
static rm_result load_thing(rm_load *load, void *user)
{
    scene *s = user;
    const char *name = rm_load_name(load);
    s->loads++;
    rm_load_set_data(load, s, 0);
    if (strncmp(name, "broken", 6) == 0)
        return rm_load_get(load, rm_load_depend(load, s->type, "level")) ? RM_ERR_UNSUPPORTED : rm_last_result();
    if (strcmp(name, "level") != 0)
        return RM_OK;
    s->level_loads++;
    for (size_t i = 0; i < s->bundle_files; i++) {
        char file[24];
        snprintf(file, sizeof file, "%zu", i);
        rm_load_depend(load, s->type, file);
    }
    return RM_OK;
}

static rm_mount start(fixture *f, scene *s, size_t resident)
{
    fixture_restart(f, &(rm_config){.log_level = RM_LOG_ERROR}, NULL);
    s->rm = f->rm;
    rm_mount mount = mount_generated(f->rm, &s->files, NULL);
    s->type = add_type(f->rm, (rm_type_desc){.name = "thing", .user = s}, load_thing);
    s->bank = rm_bank_create(f->rm, "bank", RM_ANY_TYPE);
    s->all = load_numbered(f->rm, s->bank, s->type, resident);
    assert_ok(rm_group_wait(f->rm, s->all, RM_FOREVER));
    assert_ok(rm_update(f->rm, RM_FOREVER));
    s->loads = s->files.finds = 0;
    return mount;
}

static void stop(fixture *f, scene *s)
{
    assert_ok(rm_bank_destroy(f->rm, s->bank));
    fixture_restart(f, NULL, NULL);
}

static rm_handle held(fixture *f, scene *s, const char *name, const char *params)
{
    return fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){.type = s->type, .name = name, .params = params}));
}

static void write_files(scene *s, rm_mount mount, size_t count)
{
    s->files.written = count;
    assert_ok(rm_wake_mount(s->rm, mount));
}

static uint64_t reloads(scene *s)
{
    return rm_get_stats(s->rm, s->type).reloads;
}

static void one_saved_file_costs_one_look_up_and_reaches_its_variants(void **state)
{
    fixture *f = *state;
    scene s = {0};
    rm_mount mount = start(f, &s, RESIDENT);
    held(f, &s, "0", "a");
    held(f, &s, "0", "b");
    held(f, &s, "0", "c");
    held(f, &s, "1", "a");
    write_files(&s, mount, 1);
    UPDATE_UNTIL(f->rm, reloads(&s) == 4);
    assert_int_equal(s.files.finds, 1);
    assert_int_equal(s.loads, 4 + 4);
    stop(f, &s);
}

static void a_small_mod_costs_its_own_files_when_mounted_moved_and_unmounted(void **state)
{
    fixture *f = *state;
    scene s = {0};
    start(f, &s, RESIDENT);
    rm_handle variant = held(f, &s, "7", "a");
    const rm_memory_file files[] = {{"7", "x", 1}, {"3000", "x", 1}, {"unused", "x", 1}};
    rm_mount mod = rm_mount_memory(f->rm, files, 3, &(rm_mount_desc){.priority = 1});
    UPDATE_UNTIL(f->rm, reloads(&s) == 3);
    assert_ok(rm_set_mount_priority(f->rm, mod, -1));
    UPDATE_UNTIL(f->rm, reloads(&s) == 6);
    assert_ok(rm_set_mount_priority(f->rm, mod, 1));
    UPDATE_UNTIL(f->rm, reloads(&s) == 9);
    uint32_t revision = rm_revision(f->rm, variant);
    assert_ok(rm_unmount(f->rm, mod));
    UPDATE_UNTIL(f->rm, reloads(&s) == 12);
    assert_true(rm_revision(f->rm, variant) > revision);
    assert_true(s.files.finds <= 12);
    stop(f, &s);
}

static void unmounting_a_folder_whose_files_are_gone_still_reloads_them(void **state)
{
    fixture *f = *state;
    scene s = {0};
    start(f, &s, RESIDENT);
    scratch_write_text(f->folder, "mod/5", "x");
    rm_mount mod = rm_mount_dir(f->rm, scratch_path(f->folder, "mod"), &(rm_mount_desc){.priority = 1});
    UPDATE_UNTIL(f->rm, reloads(&s) == 1);
    scratch_remove(f->folder, "mod");
    assert_ok(rm_unmount(f->rm, mod));
    UPDATE_UNTIL(f->rm, reloads(&s) == 2);
    assert_true(s.files.finds <= 2);
    stop(f, &s);
}

static void a_source_that_lists_nothing_is_asked_for_every_name(void **state)
{
    fixture *f = *state;
    scene s = {0};
    generated other = {0};
    start(f, &s, 300);
    mount_generated(f->rm, &other, NULL);
    UPDATE_UNTIL(f->rm, reloads(&s) == 300);
    stop(f, &s);
}

/* Updates with no time, each of which is one step, until so many have reloaded. */
static void assert_steps_are_small(scene *s, uint64_t expected)
{
    while (reloads(s) < expected) {
        size_t finds = s->files.finds;
        uint64_t shown = reloads(s);
        assert_ok(rm_update(s->rm, 0));
        assert_true(s->files.finds - finds <= 8);
        assert_true(reloads(s) - shown <= 600);
    }
    assert_int_equal(s->loads, expected);
}

static void a_branch_switch_is_checked_and_shown_in_small_steps(void **state)
{
    fixture *f = *state;
    scene s = {0};
    write_files(&s, start(f, &s, RESIDENT), RESIDENT);
    assert_steps_are_small(&s, RESIDENT);
    stop(f, &s);
}

static void so_is_a_mount_in_which_any_file_may_have_changed(void **state)
{
    fixture *f = *state;
    scene s = {0};
    rm_mount mount = start(f, &s, RESIDENT);
    s.files.stamp++;
    s.files.any_written = true;
    assert_ok(rm_wake_mount(f->rm, mount));
    assert_steps_are_small(&s, RESIDENT);
    stop(f, &s);
}

static void a_dependant_of_all_those_files_reloads_once_and_is_shown_with_them(void **state)
{
    fixture *f = *state;
    scene s = {.bundle_files = 2000};
    rm_mount mount = start(f, &s, 0);
    held(f, &s, "level", NULL);
    write_files(&s, mount, s.bundle_files);
    UPDATE_UNTIL(f->rm, reloads(&s) > 0);
    assert_int_equal(reloads(&s), s.bundle_files + 1);
    assert_int_equal(s.level_loads, 2);
    stop(f, &s);
}

enum { ROOM_FILES = 97, ROOMS = 100 };

static rm_result load_room(rm_load *load, void *user)
{
    const scene *s = user;
    size_t first = strtoul(rm_load_param(load, "room"), NULL, 10) * ROOM_FILES;
    for (size_t i = first; i < first + ROOM_FILES; i++) {
        char file[24];
        snprintf(file, sizeof file, "%zu", i);
        rm_load_depend(load, s->type, file);
    }
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

/* A batch fills up in the middle of a room's files. It must take the rest of that room, and no other. */
static void batches_that_share_dependants_do_not_merge_into_one(void **state)
{
    fixture *f = *state;
    scene s = {0};
    rm_mount mount = start(f, &s, 0);
    rm_type room = rm_register_type(f->rm, &(rm_type_desc){.name = "room"});
    assert_ok(
        rm_register_loader(f->rm, &(rm_loader_desc){.type = room, .load = load_room, .no_file = true, .user = &s}));
    for (int i = 0; i < ROOMS; i++) {
        char params[24];
        snprintf(params, sizeof params, "room=%d", i);
        fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){.type = room, .name = "room", .params = params}));
    }
    write_files(&s, mount, (size_t)ROOMS * ROOM_FILES);
    uint64_t shown = 0, most_at_once = 0;
    for (size_t updates = 0; shown < (uint64_t)ROOMS * ROOM_FILES; updates++) {
        assert_ok(rm_update(f->rm, 0));
        uint64_t now = reloads(&s);
        most_at_once = now - shown > most_at_once ? now - shown : most_at_once;
        shown = now;
        assert_true(updates < 10000000);
    }
    assert_in_range(most_at_once, 1, 512 + ROOM_FILES);
    stop(f, &s);
}

static void a_few_hundred_unrelated_reloads_are_still_shown_together(void **state)
{
    fixture *f = *state;
    scene s = {0};
    write_files(&s, start(f, &s, 400), 400);
    UPDATE_UNTIL(f->rm, reloads(&s) > 0);
    assert_int_equal(reloads(&s), 400);
    stop(f, &s);
}

static void nothing_reloads_inside_a_pair_whatever_a_source_reports(void **state)
{
    fixture *f = *state;
    scene s = {0};
    rm_mount mount = start(f, &s, 300);
    assert_ok(rm_begin_mounts(f->rm));
    rm_mount passing = rm_mount_memory(f->rm, &(rm_memory_file){"9", "x", 1}, 1, &(rm_mount_desc){.priority = 1});
    s.files.any_written = true;
    write_files(&s, mount, 1);
    UPDATE_UNTIL(f->rm, !s.files.any_written);
    for (int i = 0; i < 50; i++)
        assert_ok(rm_update(f->rm, RM_FOREVER));
    assert_int_equal(s.loads, 0);

    /* Only the file that was written is another at the end. */
    assert_ok(rm_unmount(f->rm, passing));
    assert_ok(rm_end_mounts(f->rm));
    UPDATE_UNTIL(f->rm, reloads(&s) > 0);
    assert_int_equal(s.loads, 1);
    stop(f, &s);
}

static void a_slow_open_is_made_again_only_if_its_own_file_changes(void **state)
{
    fixture *f = *state;
    test_gate gate;
    gate_init(&gate);
    scene s = {.files.open_gate = &gate};
    rm_mount mount = start(f, &s, 1);
    rm_handle slow = fixture_hold(f, rm_acquire_async(f->rm, s.type, "slow"));
    gate_await(&gate, 1);
    assert_ok(rm_unmount(f->rm, rm_mount_memory(f->rm, &(rm_memory_file){"other", "x", 1}, 1, NULL)));
    write_files(&s, mount, 1);
    UPDATE_UNTIL(f->rm, reloads(&s) == 1);
    gate_open(&gate);
    WAIT_UNTIL(rm_status(f->rm, slow) == RM_OK);
    assert_int_equal(gate_arrivals(&gate), 1);

    gate_close(&gate);
    rm_handle shadowed = fixture_hold(f, rm_acquire_async(f->rm, rm_register_text(f->rm), "slow.txt"));
    gate_await(&gate, 2);
    rm_mount_memory(f->rm, &(rm_memory_file){"slow.txt", "mod", 3}, 1, NULL);
    gate_open(&gate);
    WAIT_UNTIL(rm_status(f->rm, shadowed) != RM_PENDING);
    assert_string_equal(((const rm_text *)rm_get(f->rm, shadowed))->chars, "mod");
    stop(f, &s);
    gate_destroy(&gate);
}

static size_t bytes_for_failures(fixture *f, size_t bundle_files)
{
    scene s = {.bundle_files = bundle_files};
    start(f, &s, 0);
    held(f, &s, "level", NULL);
    size_t before = counting_allocator_counts(&f->memory).live_bytes;
    for (int i = 0; i < 50; i++) {
        char name[24];
        snprintf(name, sizeof name, "broken %d", i);
        assert_result(rm_status(f->rm, held(f, &s, name, NULL)), RM_ERR_UNSUPPORTED);
    }
    size_t bytes = counting_allocator_counts(&f->memory).live_bytes - before;
    stop(f, &s);
    return bytes;
}

static void failures_cost_the_same_however_large_their_dependency_is(void **state)
{
    size_t small = bytes_for_failures(*state, 20);
    assert_true(bytes_for_failures(*state, 2500) < 2 * small);
}

static void a_failure_is_retried_for_a_file_deep_in_a_dependency_also_once_that_is_evicted(void **state)
{
    fixture *f = *state;
    scene s = {.bundle_files = 500};
    rm_mount mount = start(f, &s, 0);
    rm_handle broken[] = {held(f, &s, "broken a", NULL), held(f, &s, "broken b", NULL)};
    for (uint64_t round = 1; round <= 4; round++) {
        if (round > 2)
            UPDATE_UNTIL(f->rm, (rm_collect(f->rm), rm_get_stats(f->rm, s.type).resident == 0));
        uint64_t before = reloads(&s);
        write_files(&s, mount, 1);
        UPDATE_UNTIL(f->rm, reloads(&s) >= before + 2 && rm_get_stats(f->rm, s.type).pending == 0);
        assert_int_equal(s.level_loads, round + 1);
        assert_result(rm_status(f->rm, broken[round % 2]), RM_ERR_UNSUPPORTED);
    }
    stop(f, &s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(one_saved_file_costs_one_look_up_and_reaches_its_variants),
        WITH_EACH_MANAGER(a_small_mod_costs_its_own_files_when_mounted_moved_and_unmounted),
        WITH_MANAGER(unmounting_a_folder_whose_files_are_gone_still_reloads_them),
        WITH_MANAGER(a_source_that_lists_nothing_is_asked_for_every_name),
        WITH_MANAGER(a_branch_switch_is_checked_and_shown_in_small_steps),
        WITH_MANAGER(so_is_a_mount_in_which_any_file_may_have_changed),
        WITH_EACH_MANAGER(a_dependant_of_all_those_files_reloads_once_and_is_shown_with_them),
        WITH_MANAGER(batches_that_share_dependants_do_not_merge_into_one),
        WITH_EACH_MANAGER(a_few_hundred_unrelated_reloads_are_still_shown_together),
        WITH_EACH_MANAGER(nothing_reloads_inside_a_pair_whatever_a_source_reports),
        WORKERS_CASE(a_slow_open_is_made_again_only_if_its_own_file_changes, 4, fixture_setup, fixture_teardown),
        WITH_MANAGER(failures_cost_the_same_however_large_their_dependency_is),
        WITH_MANAGER(a_failure_is_retried_for_a_file_deep_in_a_dependency_also_once_that_is_evicted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
