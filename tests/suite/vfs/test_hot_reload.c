/* Hot reload: each way in which a file comes to change leads to new data on the same handle. */
#include "watched.h"

static void every_way_of_saving_reloads_every_spelling(void **state)
{
    world *w = *state;
    save_file(w, "assets/Story/Intro.txt", "value 1");
    rm_handle intro = hold_value(w, "story\\.\\INTRO.txt", 1);
    uint32_t revision = rm_revision(w->rm, intro);

    scratch_write_text(w->f->folder, "assets/Story/Intro.txt", "value 2"); /* at once, and of the same size */
    AWAIT_VALUE(w, intro, 2);
    assert_true(rm_revision(w->rm, intro) > revision);

    save_file(w, "assets/Story/Intro.txt", "value 3");
    AWAIT_VALUE(w, intro, 3);

    scratch_remove(w->f->folder, "assets/Story/Intro.txt");
    assert_ok(rm_update(w->rm, 1000));
    scratch_write_text(w->f->folder, "assets/Story/intro.TXT", "value 4");
    AWAIT_VALUE(w, intro, 4);
}

static void one_save_is_one_reload_of_one_resource(void **state)
{
    world *w = *state;
    save_file(w, "assets/a.txt", "value 1");
    save_file(w, "assets/b.txt", "value 2");
    rm_handle a = hold_value(w, "a.txt", 1);
    hold_value(w, "b.txt", 2);
    save_file(w, "assets/a.txt", "value 3");
    save_file(w, "assets/unused.txt", "value 4");
    AWAIT_VALUE(w, a, 3);
    catch_up(w);
    assert_int_equal(times(w, "done a.txt"), 2);
    assert_int_equal(times(w, "reloaded a.txt"), 1);
    assert_int_equal(times(w, "done b.txt"), 1);
}

static void a_folder_swapped_for_another_is_followed_from_then_on(void **state)
{
    world *w = *state;
    save_file(w, "assets/art/deep/wall.txt", "value 1");
    save_file(w, "export/deep/wall.txt", "value 2");
    rm_handle wall = hold_value(w, "art/deep/wall.txt", 1);
    move_file(w, "assets/art", "backup");
    move_file(w, "export", "assets/art");
    AWAIT_VALUE(w, wall, 2);
    save_file(w, "assets/art/deep/wall.txt", "value 4");
    AWAIT_VALUE(w, wall, 4);
}

static void the_root_may_be_swapped_or_made_anew(void **state)
{
    world *w = *state;
    save_file(w, "assets/art/wall.txt", "value 1");
    save_file(w, "export/art/wall.txt", "value 2");
    rm_handle wall = hold_value(w, "art/wall.txt", 1);
    move_file(w, "assets", "backup");
    move_file(w, "export", "assets");
    AWAIT_VALUE(w, wall, 2);
    scratch_remove(w->f->folder, "assets");
    save_file(w, "assets/art/wall.txt", "value 3");
    AWAIT_VALUE(w, wall, 3);
    save_file(w, "assets/art/wall.txt", "value 4");
    AWAIT_VALUE(w, wall, 4);
}

static void a_missing_file_loads_when_it_appears_in_new_folders(void **state)
{
    world *w = *state;
    rm_handle late = hold(w, "new/deep/late.txt");
    assert_result(rm_status(w->rm, late), RM_ERR_NOT_FOUND);
    save_file(w, "assets/New/Deep/late.txt", "value 1");
    AWAIT_VALUE(w, late, 1);
    save_file(w, "assets/New/Deep/late.txt", "value 4");
    AWAIT_VALUE(w, late, 4);
}

static void a_change_is_reported_under_the_mount_point(void **state)
{
    world *w = *state;
    save_file(w, "dlc/a.txt", "value 1");
    rm_mount_desc desc = {.at = "Extra/Winter", .watch = true, .poll = w->watching->poll};
    must_mount(rm_mount_dir(w->rm, scratch_path(w->f->folder, "dlc"), &desc));
    rm_handle a = hold_value(w, "extra/winter/a.txt", 1);
    save_file(w, "dlc/a.txt", "value 2");
    AWAIT_VALUE(w, a, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_WATCHER(every_way_of_saving_reloads_every_spelling),
        WITH_EACH_WATCHER(one_save_is_one_reload_of_one_resource),
        WITH_EACH_WATCHER(a_folder_swapped_for_another_is_followed_from_then_on),
        WITH_EACH_WATCHER(the_root_may_be_swapped_or_made_anew),
        WITH_EACH_WATCHER(a_missing_file_loads_when_it_appears_in_new_folders),
        WITH_EACH_WATCHER(a_change_is_reported_under_the_mount_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
