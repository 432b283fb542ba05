/* Hot reload: what depends on a file that changes. */
#include "watched.h"

static void dependants_reload_once_each_in_order_and_show_together(void **state)
{
    world *w = *state;
    save_file(w, "assets/texture", "value 1");
    save_file(w, "assets/left", "value 10; hard texture; use");
    save_file(w, "assets/right", "value 100; hard texture; use");
    save_file(w, "assets/scene", "hard left; hard right; use");
    rm_handle scene = hold_value(w, "scene", 112);
    rm_handle left = hold_value(w, "left", 11);
    rm_handle texture = hold_value(w, "texture", 1);

    clear_journal(w);
    save_file(w, "assets/texture", "value 2");
    for (test_wait wait = {0, 0}; has_value(w, scene, 112); rm_update(w->rm, 0)) {
        assert_true(has_value(w, texture, 1) && has_value(w, left, 11));
        keep_waiting(&wait, "the scene to change", __FILE__, __LINE__);
    }
    assert_int_equal(value_of(w, scene), 114);
    assert_true(has_value(w, texture, 2) && has_value(w, left, 12));

    catch_up(w);
    static const char *const lines[] = {"done texture",     "done left",     "done right",     "done scene",
                                        "reloaded texture", "reloaded left", "reloaded right", "reloaded scene"};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++)
        assert_int_equal(times(w, lines[i]), 1);
    for (size_t i = 1; i <= 2; i++) {
        assert_before(w, "done texture", lines[i]);
        assert_before(w, lines[i], "done scene");
    }
}

static void readers_of_a_side_file_reload_while_they_read_it(void **state)
{
    world *w = *state;
    save_file(w, "assets/shaders/Common.h", "value 1");
    save_file(w, "assets/shaders/sky", "value 10; read ./common.h");
    save_file(w, "assets/shaders/sea", "value 20; read shaders/COMMON.H");
    save_file(w, "assets/material", "hard shaders/sky; use");
    rm_handle material = hold_value(w, "material", 11);
    rm_handle sea = hold_value(w, "shaders/sea", 21);

    save_file(w, "assets/shaders/sea", "value 5");
    AWAIT_VALUE(w, sea, 5);
    save_file(w, "assets/shaders/Common.h", "value 2");
    AWAIT_VALUE(w, material, 12);
    catch_up(w);
    assert_int_equal(times(w, "done shaders/sky"), 2);
    assert_int_equal(times(w, "done material"), 2);
    assert_int_equal(times(w, "done shaders/sea"), 2);
}

static void a_failed_parent_holds_nothing_and_recovers_with_its_dependencies(void **state)
{
    world *w = *state;
    save_file(w, "assets/level", "hard good; hard model; use");
    save_file(w, "assets/good", "value 1");
    save_file(w, "assets/model", "hard skin; use");
    rm_handle good = take(w, "good");
    rm_handle level = hold(w, "level");
    assert_result(rm_status(w->rm, level), RM_ERR_DEPENDENCY);
    assert_int_equal(rm_refcount(w->rm, good), 1);
    assert_ok(rm_release(w->rm, good));
    rm_collect(w->rm);
    assert_int_equal(rm_get_stats(w->rm, w->node).referenced, 1);

    save_file(w, "assets/skin", "value 10");
    AWAIT_VALUE(w, level, 11);
}

static void a_reader_of_a_missing_side_file_recovers_when_it_is_made(void **state)
{
    world *w = *state;
    save_file(w, "assets/shader", "read include/late.h");
    rm_handle shader = hold(w, "shader");
    assert_result(rm_status(w->rm, shader), RM_ERR_NOT_FOUND);
    save_file(w, "assets/include/late.h", "value 1");
    AWAIT_VALUE(w, shader, 1);
}

static void a_dependant_keeps_its_data_until_a_broken_dependency_is_mended(void **state)
{
    world *w = *state;
    save_file(w, "assets/texture", "value 1");
    save_file(w, "assets/material", "value 10; hard texture; use");
    rm_handle material = hold_value(w, "material", 11);
    save_file(w, "assets/texture", "fail");
    UPDATE_UNTIL(w->rm, times(w, "failed texture") == 1);
    assert_true(has_value(w, material, 11));
    save_file(w, "assets/texture", "value 2");
    AWAIT_VALUE(w, material, 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_WATCHER(dependants_reload_once_each_in_order_and_show_together),
        WITH_EACH_WATCHER(readers_of_a_side_file_reload_while_they_read_it),
        WITH_EACH_WATCHER(a_failed_parent_holds_nothing_and_recovers_with_its_dependencies),
        WITH_EACH_WATCHER(a_reader_of_a_missing_side_file_recovers_when_it_is_made),
        WITH_EACH_WATCHER(a_dependant_keeps_its_data_until_a_broken_dependency_is_mended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
