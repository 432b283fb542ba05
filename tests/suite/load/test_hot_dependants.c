/* Hot reload: what depends on a file that changes. */
#include "studio.h"

static void dependants_reload_once_each_in_order_and_show_together(void **state)
{
    studio *s = *state;
    const char *names[] = {"texture", "left", "right", "scene"};
    studio_save(s, "assets/texture", "old");
    studio_save(s, "assets/left", "L{texture}");
    studio_save(s, "assets/right", "R{texture}");
    studio_save(s, "assets/scene", "{left} {right}");
    rm_handle scene = studio_hold(s, "scene", "Lold Rold");
    rm_handle left = studio_hold(s, "left", "Lold");
    rm_handle texture = studio_hold(s, "texture", "old");

    studio_save(s, "assets/texture", "new");
    for (test_wait wait = {0, 0}; studio_shows(s, scene, "Lold Rold"); rm_update(s->rm, 0)) {
        assert_true(studio_shows(s, texture, "old") && studio_shows(s, left, "Lold"));
        keep_waiting(&wait, "the scene to change", __FILE__, __LINE__);
    }
    assert_string_equal(rm_get(s->rm, scene), "Lnew Rnew");
    assert_true(studio_shows(s, texture, "new") && studio_shows(s, left, "Lnew"));

    studio_catch_up(s);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(studio_loads(s, names[i]), 2);
        assert_int_equal(studio_events(s, names[i], RM_EVENT_RELOADED), 1);
    }
    for (size_t i = 1; i <= 2; i++)
        assert_in_range(studio_last_load(s, names[i]), studio_last_load(s, "texture"), studio_last_load(s, "scene"));
}

static void readers_of_a_side_file_reload_while_they_read_it(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/shaders/Common.h", "1");
    studio_save(s, "assets/shaders/sky", "sky<./common.h>");
    studio_save(s, "assets/shaders/sea", "sea<shaders/COMMON.H>");
    studio_save(s, "assets/material", "{shaders/sky}");
    rm_handle material = studio_hold(s, "material", "sky1");
    rm_handle sea = studio_hold(s, "shaders/sea", "sea1");

    studio_save(s, "assets/shaders/sea", "plain");
    AWAIT_TEXT(s, sea, "plain");
    studio_save(s, "assets/shaders/Common.h", "2");
    AWAIT_TEXT(s, material, "sky2");
    studio_catch_up(s);
    assert_int_equal(studio_loads(s, "shaders/sky"), 2);
    assert_int_equal(studio_loads(s, "material"), 2);
    assert_int_equal(studio_loads(s, "shaders/sea"), 2);
}

static void a_failed_parent_holds_nothing_and_recovers_with_its_dependencies(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/level", "{good} {model}");
    studio_save(s, "assets/good", "good");
    studio_save(s, "assets/model", "{skin}");
    rm_handle good = studio_hold(s, "good", "good");
    rm_handle level = rm_acquire(s->rm, s->note, "level");
    assert_result(rm_status(s->rm, level), RM_ERR_DEPENDENCY);
    assert_int_equal(rm_refcount(s->rm, good), 1);
    assert_ok(rm_release(s->rm, good));
    rm_collect(s->rm);
    assert_int_equal(rm_get_stats(s->rm, s->note).referenced, 1);

    studio_save(s, "assets/skin", "skin");
    AWAIT_TEXT(s, level, "good skin");
}

static void a_reader_of_a_missing_side_file_recovers_when_it_is_made(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/shader", "<include/late.h>");
    rm_handle shader = rm_acquire(s->rm, s->note, "shader");
    assert_result(rm_status(s->rm, shader), RM_ERR_NOT_FOUND);
    studio_save(s, "assets/include/late.h", "late");
    AWAIT_TEXT(s, shader, "late");
}

static void a_dependant_keeps_its_data_until_a_broken_dependency_is_mended(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/texture", "old");
    studio_save(s, "assets/material", "M{texture}");
    rm_handle material = studio_hold(s, "material", "Mold");
    studio_save(s, "assets/texture", "broken!");
    UPDATE_UNTIL(s->rm, studio_events(s, "texture", RM_EVENT_FAILED) == 1);
    assert_true(studio_shows(s, material, "Mold"));
    studio_save(s, "assets/texture", "new");
    AWAIT_TEXT(s, material, "Mnew");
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
