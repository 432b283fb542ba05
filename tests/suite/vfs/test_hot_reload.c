/* Hot reload: each way in which a file comes to change leads to new data on the same handle. */
#include "studio.h"

static void every_way_of_saving_reloads_every_spelling(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/Story/Intro.txt", "first");
    rm_handle intro = studio_hold(s, "story\\.\\INTRO.txt", "first");
    uint32_t revision = rm_revision(s->rm, intro);

    scratch_write_text(s->folder, "assets/Story/Intro.txt", "again"); /* at once, and of the same size */
    AWAIT_TEXT(s, intro, "again");
    assert_true(rm_revision(s->rm, intro) > revision);

    studio_save(s, "assets/Story/Intro.txt", "renamed over");
    AWAIT_TEXT(s, intro, "renamed over");

    scratch_remove(s->folder, "assets/Story/Intro.txt");
    assert_ok(rm_update(s->rm, 1000));
    scratch_write_text(s->folder, "assets/Story/intro.TXT", "made anew");
    AWAIT_TEXT(s, intro, "made anew");
}

static void one_save_is_one_reload_of_one_resource(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/a.txt", "a");
    studio_save(s, "assets/b.txt", "b");
    rm_handle a = studio_hold(s, "a.txt", "a");
    studio_hold(s, "b.txt", "b");
    studio_save(s, "assets/a.txt", "A");
    studio_save(s, "assets/unused.txt", "unused");
    AWAIT_TEXT(s, a, "A");
    studio_catch_up(s);
    assert_int_equal(studio_loads(s, "a.txt"), 2);
    assert_int_equal(studio_events(s, "a.txt", RM_EVENT_RELOADED), 1);
    assert_int_equal(studio_loads(s, "b.txt"), 1);
}

static void a_folder_swapped_for_another_is_followed_from_then_on(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/art/deep/wall.txt", "old");
    studio_save(s, "export/deep/wall.txt", "swapped");
    rm_handle wall = studio_hold(s, "art/deep/wall.txt", "old");
    studio_rename(s, "assets/art", "backup");
    studio_rename(s, "export", "assets/art");
    AWAIT_TEXT(s, wall, "swapped");
    studio_save(s, "assets/art/deep/wall.txt", "edited");
    AWAIT_TEXT(s, wall, "edited");
}

static void the_root_may_be_swapped_or_made_anew(void **state)
{
    studio *s = *state;
    studio_save(s, "assets/art/wall.txt", "old");
    studio_save(s, "export/art/wall.txt", "swapped");
    rm_handle wall = studio_hold(s, "art/wall.txt", "old");
    studio_rename(s, "assets", "backup");
    studio_rename(s, "export", "assets");
    AWAIT_TEXT(s, wall, "swapped");
    scratch_remove(s->folder, "assets");
    studio_save(s, "assets/art/wall.txt", "rebuilt");
    AWAIT_TEXT(s, wall, "rebuilt");
    studio_save(s, "assets/art/wall.txt", "edited");
    AWAIT_TEXT(s, wall, "edited");
}

static void a_missing_file_loads_when_it_appears_in_new_folders(void **state)
{
    studio *s = *state;
    rm_handle late = rm_acquire(s->rm, s->note, "new/deep/late.txt");
    assert_result(rm_status(s->rm, late), RM_ERR_NOT_FOUND);
    studio_save(s, "assets/New/Deep/late.txt", "here");
    AWAIT_TEXT(s, late, "here");
    studio_save(s, "assets/New/Deep/late.txt", "edited");
    AWAIT_TEXT(s, late, "edited");
}

static void a_change_is_reported_under_the_mount_point(void **state)
{
    studio *s = *state;
    studio_save(s, "dlc/a.txt", "old");
    rm_mount_desc desc = {.at = "Extra/Winter", .watch = true, .poll = s->kind->poll};
    must_mount(rm_mount_dir(s->rm, scratch_path(s->folder, "dlc"), &desc));
    rm_handle a = studio_hold(s, "extra/winter/a.txt", "old");
    studio_save(s, "dlc/a.txt", "new");
    AWAIT_TEXT(s, a, "new");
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
