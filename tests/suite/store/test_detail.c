/* Levels of detail: following the game's wishes on one handle, within a pool's budget. */
#include "dice.h"
#include "textures.h"

#define FULL LEVEL_BYTES(0)
#define LAST (LEVELS - 1)

static const texture *shown(device *d, rm_handle handle)
{
    const texture *t = rm_get(d->rm, handle);
    assert_int_equal(t->level, rm_detail(d->rm, handle));
    return t;
}

static void a_resource_starts_at_its_last_level_and_follows_its_wish_in_one_move(void **state)
{
    device *d = open_device(state, 0);
    rm_handle wall = fixture_hold(d->w->f, rm_acquire_async(d->rm, d->type, "wall"));
    rm_handle unwished = hold_texture(d, 1);
    assert_ok(rm_want_detail(d->rm, wall, 1, 0));
    assert_ok(rm_wait(d->rm, wall, RM_FOREVER));
    assert_true(shown(d, wall)->level == LAST && shown(d, wall)->previous_level == LEVELS);
    const uint32_t wishes[] = {1, 0, 3, 99}, levels[] = {LAST, 1, 0, 3, LAST};
    for (size_t i = 0; i < 4; i++) {
        assert_ok(rm_want_detail(d->rm, wall, wishes[i], 0));
        settle(d);
        assert_true(shown(d, wall)->level == levels[i + 1] && shown(d, wall)->previous_level == levels[i]);
        assert_int_equal(d->loads, 3 + i);
    }
    assert_int_equal(rm_detail(d->rm, unwished), LAST);
}

static void a_budget_with_room_for_just_the_old_and_the_new_level_is_enough(void **state)
{
    device *d = open_device(state, FULL + LEVEL_BYTES(LAST));
    rm_handle wall = hold_texture(d, 0);
    for (int round = 0; round < 2; round++) {
        assert_ok(rm_want_detail(d->rm, wall, round ? LAST : 0, 0));
        settle(d);
        assert_int_equal(rm_detail(d->rm, wall), round ? LAST : 0);
    }
    assert_never_over(d, FULL + LEVEL_BYTES(LAST));
}

static void the_least_important_give_way_first_and_equal_ones_alike(void **state)
{
    enum { COUNT = 16 };
    const size_t budget = 5 * FULL;
    device *d = open_device(state, budget);
    rm_handle textures[COUNT];
    for (int i = 0; i < COUNT; i++)
        assert_ok(rm_want_detail(d->rm, textures[i] = hold_texture(d, i), 0, i));
    for (int round = 0; round < 2; round++) {
        settle(d);
        for (int i = 0; i < COUNT; i++) {
            int rank = round ? i : COUNT - 1 - i;
            assert_int_equal(rm_detail(d->rm, textures[i]) == 0, rank < 4);
            assert_ok(rm_want_detail(d->rm, textures[i], 0, round ? 0 : -i));
        }
    }
    settle(d);
    for (int i = 0; i < COUNT; i++)
        assert_in_range(rm_detail(d->rm, textures[i]), 0, 1);
    assert_never_over(d, budget);
}

static void any_wishes_keep_the_budget_and_come_to_rest(void **state)
{
    enum { COUNT = 40 };
    const size_t budget = 5 * FULL;
    device *d = open_device(state, budget);
    rm_handle textures[COUNT];
    for (int i = 0; i < COUNT; i++)
        textures[i] = take_texture(d, i);
    uint64_t seed = d->w->f->workers;
    for (int frame = 1; frame <= 600; frame++) {
        size_t one = roll(&seed, COUNT);
        if (roll(&seed, 10) == 0) {
            assert_ok(rm_release(d->rm, textures[one]));
            textures[one] = take_texture(d, (int)one + COUNT * (int)roll(&seed, 3));
        }
        if (roll(&seed, 20) == 0)
            assert_ok(rm_reload(d->rm, textures[roll(&seed, COUNT)]));
        assert_ok(rm_want_detail(d->rm, textures[one], (uint32_t)roll(&seed, 3), (int)roll(&seed, 6)));
        rm_update(d->rm, roll(&seed, 2) ? 0 : RM_FOREVER);
        if (frame % 60)
            continue;
        settle(d);
        size_t loads = d->loads;
        run_updates(d->w, 100);
        assert_int_equal(d->loads, loads);
        assert_in_range(d->bytes, budget / 2, budget);
    }
    assert_never_over(d, budget);
    for (int i = 0; i < COUNT; i++)
        assert_ok(rm_release(d->rm, textures[i]));
}

static void two_that_keep_swapping_importance_stop_moving_back_and_forth(void **state)
{
    device *d = open_device(state, FULL + FULL * 3 / 4);
    rm_handle textures[] = {hold_texture(d, 0), hold_texture(d, 1)};
    for (int frame = 0; frame < 1200; frame++) {
        for (int i = 0; i < 2; i++)
            assert_ok(rm_want_detail(d->rm, textures[i], 0, (frame / 8 + i) % 2));
        run_updates(d->w, 1);
    }
    assert_in_range(d->loads, 4, 1200 / 8);
}

static void cached_resources_go_before_any_level_does(void **state)
{
    device *d = open_device(state, 3 * FULL - FULL / 2);
    rm_handle kept = hold_texture(d, 0), old = take_texture(d, 1), next = hold_texture(d, 2);
    assert_ok(rm_want_detail(d->rm, kept, 0, 0));
    assert_ok(rm_want_detail(d->rm, old, 0, 9));
    settle(d);
    uint32_t revision = rm_revision(d->rm, kept);
    assert_ok(rm_release(d->rm, old));
    assert_ok(rm_want_detail(d->rm, next, 0, 5));
    settle(d);
    assert_true(rm_detail(d->rm, next) == 0 && rm_revision(d->rm, kept) == revision);
    assert_int_equal(d->bytes, 2 * FULL);
    assert_never_over(d, 3 * FULL - FULL / 2);
}

static void levels_follow_a_change_of_the_budget_or_of_other_charges(void **state)
{
    device *d = open_device(state, 2 * FULL);
    rm_handle wall = hold_texture(d, 0);
    rm_handle target = fixture_hold(d->w->f, rm_adopt(d->rm, d->w->part, NULL, d, 0, NULL, NULL));
    assert_ok(rm_want_detail(d->rm, wall, 0, 0));
    const size_t budgets[] = {2 * FULL, FULL / 2, 2 * FULL};
    for (int i = 0; i < 3; i++) {
        assert_ok(rm_pool_set_budget(d->rm, d->pool, budgets[i]));
        settle(d);
        assert_int_equal(rm_detail(d->rm, wall), i % 2);
    }
    assert_ok(rm_charge(d->rm, target, d->pool, FULL + FULL / 2));
    d->bytes += FULL + FULL / 2;
    settle(d);
    assert_int_equal(rm_detail(d->rm, wall), 1);
}

static void a_failed_move_keeps_what_is_shown_and_is_not_repeated(void **state)
{
    device *d = open_device(state, 2 * FULL);
    rm_handle wall = hold_texture(d, 0);
    d->fails_at = 0;
    for (int frame = 0; frame < 20; frame++) {
        assert_ok(rm_want_detail(d->rm, wall, 0, frame));
        settle(d);
    }
    assert_true(rm_status(d->rm, wall) == RM_OK && shown(d, wall)->level == LAST && d->loads == 2);
    d->fails_at = -1;
    assert_ok(rm_reload(d->rm, wall));
    UPDATE_UNTIL(d->rm, rm_detail(d->rm, wall) == 0);
}

static void a_reload_keeps_its_level_and_gets_no_previous_data_even_during_a_move(void **state)
{
    device *d = open_device(state, 3 * FULL);
    rm_handle wall = hold_texture(d, 0);
    assert_ok(rm_want_detail(d->rm, wall, 1, 0));
    settle(d);
    assert_ok(rm_reload(d->rm, wall));
    settle(d);
    assert_true(shown(d, wall)->level == 1 && shown(d, wall)->previous_level == LEVELS && d->loads == 3);

    assert_ok(rm_want_detail(d->rm, wall, 0, 0));
    while (d->loads == 3)
        rm_update(d->rm, 0);
    assert_ok(rm_reload(d->rm, wall));
    uint32_t revision = rm_revision(d->rm, wall);
    while (rm_revision(d->rm, wall) == revision)
        rm_update(d->rm, 0);
    assert_int_equal(shown(d, wall)->previous_level, LEVELS);
    settle(d);
    assert_int_equal(shown(d, wall)->level, 0);
}

static void reload_now(device *d, rm_load *load)
{
    (void)load;
    assert_ok(rm_reload(d->rm, d->meddled));
}

static void reload_now_and_in_the_next_loader(device *d, rm_load *load)
{
    reload_now(d, load);
    d->before_choice = reload_now;
}

static void a_reload_that_replaced_a_move_gets_no_previous_data_when_it_is_outdated_itself(void **state)
{
    device *d = open_device(state, 0);
    d->meddled = hold_texture(d, 0);
    d->after_choice = reload_now_and_in_the_next_loader;
    assert_ok(rm_want_detail(d->rm, d->meddled, 1, 0));
    UPDATE_UNTIL(d->rm, rm_detail(d->rm, d->meddled) == 1);
    assert_true(!d->before_choice && !d->after_choice);
    assert_int_equal(d->faults, 0);
}

static void cancel_and_wish_for_the_last_level(device *d, rm_load *load)
{
    assert_ok(rm_want_detail(d->rm, d->meddled, LAST, 0));
    assert_ok(rm_release(d->rm, d->meddled));
    assert_true(rm_load_cancelled(load));
    assert_int_equal(rm_acquire_async(d->rm, d->type, "wall").bits, d->meddled.bits);
}

static void a_move_that_starts_over_and_stays_at_its_level_gets_no_previous_data(void **state)
{
    device *d = open_device(state, 0);
    d->meddled = fixture_hold(d->w->f, rm_acquire(d->rm, d->type, "wall"));
    d->after_choice = cancel_and_wish_for_the_last_level;
    assert_ok(rm_want_detail(d->rm, d->meddled, 1, 0));
    UPDATE_UNTIL(d->rm, d->loads == 3);
    settle(d);
    assert_int_equal(rm_detail(d->rm, d->meddled), LAST);
    assert_int_equal(d->faults, 0);
}

static void after_a_lost_device_the_levels_grow_back_within_the_budget(void **state)
{
    device *d = open_device(state, FULL + FULL / 2);
    rm_handle wall = hold_texture(d, 0);
    assert_ok(rm_want_detail(d->rm, wall, 0, 0));
    for (int updates = 0; updates < 12; updates++) {
        for (int i = 0; i < updates; i++)
            rm_update(d->rm, 0);
        assert_ok(rm_device_lost(d->rm, d->type));
    }
    assert_ok(rm_wait(d->rm, wall, RM_FOREVER));
    settle(d);
    assert_int_equal(shown(d, wall)->level, 0);
    assert_never_over(d, FULL + FULL / 2);
}

static void a_unique_copy_is_whole_and_an_alias_passes_its_wish_on(void **state)
{
    device *d = open_device(state, 0);
    rm_handle copy = rm_acquire_ex(d->rm, &(rm_request){.type = d->type, .name = "wall", .unique = true});
    rm_handle alias = rm_acquire(d->rm, d->type, "virtual/floor(tiles)"), plain = hold(d->w, "plain");
    const rm_handle handles[] = {fixture_hold(d->w->f, copy), fixture_hold(d->w->f, alias), plain};
    for (int i = 0; i < 3; i++)
        assert_ok(rm_want_detail(d->rm, handles[i], 2, 0));
    settle(d);
    assert_true(shown(d, copy)->level == 0 && shown(d, alias)->level == 2 && rm_detail(d->rm, plain) == 0);
}

static void *repeat_wish(void *argument)
{
    device *d = argument;
    rm_handle wall = rm_acquire(d->rm, d->type, "texture0");
    bool ok = rm_want_detail(d->rm, wall, 1, 7) == RM_OK;
    return rm_release(d->rm, wall) == RM_OK && ok ? d : NULL;
}

static void repeating_a_wish_takes_no_lock_and_still_notices_a_stale_handle(void **state)
{
    device *d = open_device(state, 0);
    rm_handle wall = take_texture(d, 0);
    assert_ok(rm_want_detail(d->rm, wall, 1, 7));
    pthread_t thread;
    void *ok = NULL;
    rmi_manager_lock(d->rm);
    if (pthread_create(&thread, NULL, repeat_wish, d) == 0)
        pthread_join(thread, &ok);
    rmi_manager_unlock(d->rm);
    assert_non_null(ok);
    assert_ok(rm_release(d->rm, wall));
    assert_result(rm_want_detail(d->rm, wall, 1, 7), RM_ERR_STALE);
    assert_true(rm_detail(d->rm, wall) == 0 && rm_last_result() == RM_ERR_STALE);
}

static void planning_for_many_resources_is_done_in_slices(void **state)
{
    enum { COUNT = 6000 };
    device *d = open_device(state, 16 * FULL);
    rm_bank bank = rm_bank_create(d->rm, "world", RM_ANY_TYPE);
    rm_group group = rm_group_create(d->rm, bank, "all");
    rm_handle last = {0};
    for (int i = 0; i < COUNT; i++)
        assert_ok(rm_want_detail(d->rm, last = rm_group_load(d->rm, group, d->type, numbered("t", i, "")), 0, i));
    assert_ok(rm_group_wait(d->rm, group, RM_FOREVER));
    SHORT_UPDATES_UNTIL(d->w, rm_detail(d->rm, last) == 0);
    settle(d);
    assert_work_at_most(d->w, 100, run_updates(d->w, 1));
    assert_never_over(d, 16 * FULL);
    assert_ok(rm_bank_destroy(d->rm, bank));
}

static rm_result load_bad_levels(rm_load *load, void *user)
{
    const size_t rising[] = {1, 2};
    long kind = strtol(rm_load_name(load), NULL, 10);
    rm_load_choose_detail(load, kind == 0 ? (rm_pool){9} : *(rm_pool *)user, rising,
                          kind == 2 ? 0 : 1 + (uint32_t)kind);
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

static void levels_that_make_no_sense_fail_the_load(void **state)
{
    device *d = open_device(state, 0);
    rm_type type = rm_register_type(d->rm, &(rm_type_desc){.name = "odd"});
    assert_ok(rm_register_loader(d->rm, &(rm_loader_desc){.type = type, .load = load_bad_levels, .user = &d->pool}));
    const char *words[] = {"rm_pool_create", "larger", "from 1 to"};
    for (int kind = 0; kind < 3; kind++) {
        rm_handle odd = fixture_hold(d->w->f, rm_acquire(d->rm, type, numbered("", kind, "")));
        assert_result(rm_status(d->rm, odd), RM_ERR_ARGUMENT);
        assert_contains(rm_message(d->rm, odd), words[kind]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(a_resource_starts_at_its_last_level_and_follows_its_wish_in_one_move),
        IN_WORLD(a_budget_with_room_for_just_the_old_and_the_new_level_is_enough, 0),
        IN_EACH_WORLD(the_least_important_give_way_first_and_equal_ones_alike),
        IN_EACH_WORLD(any_wishes_keep_the_budget_and_come_to_rest),
        IN_WORLD(two_that_keep_swapping_importance_stop_moving_back_and_forth, 0),
        IN_WORLD(cached_resources_go_before_any_level_does, 0),
        IN_WORLD(levels_follow_a_change_of_the_budget_or_of_other_charges, 0),
        IN_EACH_WORLD(a_failed_move_keeps_what_is_shown_and_is_not_repeated),
        IN_WORLD(a_reload_keeps_its_level_and_gets_no_previous_data_even_during_a_move, 0),
        IN_WORLD(a_reload_that_replaced_a_move_gets_no_previous_data_when_it_is_outdated_itself, 0),
        IN_WORLD(a_move_that_starts_over_and_stays_at_its_level_gets_no_previous_data, 0),
        IN_EACH_WORLD(after_a_lost_device_the_levels_grow_back_within_the_budget),
        IN_WORLD(a_unique_copy_is_whole_and_an_alias_passes_its_wish_on, 0),
        IN_WORLD(repeating_a_wish_takes_no_lock_and_still_notices_a_stale_handle, 0),
        IN_WORLD(planning_for_many_resources_is_done_in_slices, 0),
        IN_WORLD(levels_that_make_no_sense_fail_the_load, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
