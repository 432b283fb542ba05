/* Mods: changes to the mounts reload exactly the resources whose winning file changed. */
#include "studio.h"

typedef struct game {
    rm_handle wall, floor, room;
} game;

static game load_game(studio *s)
{
    studio_save(s, "assets/wall", "stone");
    studio_save(s, "assets/floor", "wood");
    studio_save(s, "assets/room", "{wall} room");
    studio_save(s, "hd/Wall", "marble");
    studio_save(s, "hd/unused", "unused");
    studio_save(s, "winter/wall", "ice");
    game loaded;
    loaded.room = studio_hold(s, "room", "stone room");
    loaded.wall = studio_hold(s, "wall", "stone");
    loaded.floor = studio_hold(s, "floor", "wood");
    return loaded;
}

static void assert_loads(studio *s, size_t of_wall_and_room)
{
    studio_catch_up(s);
    assert_int_equal(studio_loads(s, "wall"), of_wall_and_room);
    assert_int_equal(studio_loads(s, "room"), of_wall_and_room);
    assert_int_equal(studio_loads(s, "floor"), 1);
}

static void mounting_and_unmounting_reload_only_what_the_mod_has(void **state)
{
    studio *s = *state;
    game g = load_game(s);
    rm_mount hd = studio_mount(s, "hd", 1);
    AWAIT_TEXT(s, g.room, "marble room");
    assert_true(studio_shows(s, g.wall, "marble"));
    assert_ok(rm_unmount(s->rm, hd));
    AWAIT_TEXT(s, g.room, "stone room");
    assert_loads(s, 3);
}

static void a_mod_reloads_nothing_until_its_priority_lets_it_win(void **state)
{
    studio *s = *state;
    game g = load_game(s);
    rm_mount hd = studio_mount(s, "hd", -2);
    assert_ok(rm_set_mount_priority(s->rm, hd, -1));
    assert_ok(rm_unmount(s->rm, studio_mount(s, "winter", -1)));
    assert_loads(s, 1);
    assert_ok(rm_set_mount_priority(s->rm, hd, 1));
    AWAIT_TEXT(s, g.room, "marble room");
    assert_loads(s, 2);
}

static void several_changes_made_as_one_reload_once_or_not_at_all(void **state)
{
    studio *s = *state;
    game g = load_game(s);
    assert_ok(rm_begin_mounts(s->rm));
    rm_mount hd = studio_mount(s, "hd", 1);
    assert_ok(rm_begin_mounts(s->rm));
    rm_mount winter = studio_mount(s, "winter", 2);
    assert_ok(rm_end_mounts(s->rm));
    assert_streams_as(s->rm, "wall", "ice");
    assert_loads(s, 1);
    assert_ok(rm_end_mounts(s->rm));
    AWAIT_TEXT(s, g.room, "ice room");

    assert_ok(rm_begin_mounts(s->rm));
    assert_ok(rm_set_mount_priority(s->rm, winter, -1));
    assert_ok(rm_update(s->rm, 1000));
    assert_ok(rm_unmount(s->rm, hd));
    assert_ok(rm_set_mount_priority(s->rm, winter, 1));
    assert_ok(rm_end_mounts(s->rm));
    assert_loads(s, 2);
    assert_result(rm_end_mounts(s->rm), RM_ERR_ARGUMENT);
}

static void a_mod_overrides_side_files_and_cached_resources_and_mends_failures(void **state)
{
    studio *s = *state;
    load_game(s);
    studio_save(s, "assets/shader", "<wall>");
    studio_save(s, "assets/cached", "old");
    studio_save(s, "hd/cached", "new");
    rm_handle shader = studio_hold(s, "shader", "stone");
    rm_handle missing = rm_acquire(s->rm, s->note, "unused");
    assert_result(rm_status(s->rm, missing), RM_ERR_NOT_FOUND);
    assert_ok(rm_release(s->rm, studio_hold(s, "cached", "old")));
    studio_mount(s, "hd", 1);
    AWAIT_TEXT(s, shader, "marble");
    AWAIT_TEXT(s, missing, "unused");
    rm_handle cached = rm_acquire(s->rm, s->note, "cached");
    AWAIT_TEXT(s, cached, "new");
}

static void unmounting_the_only_file_keeps_the_data(void **state)
{
    studio *s = *state;
    load_game(s);
    rm_mount hd = studio_mount(s, "hd", 1);
    rm_handle only = studio_hold(s, "unused", "unused");
    assert_ok(rm_unmount(s->rm, hd));
    UPDATE_UNTIL(s->rm, studio_events(s, "unused", RM_EVENT_FAILED) == 1);
    assert_true(studio_shows(s, only, "unused"));
    assert_contains(rm_message(s->rm, only), "not found");
}

static void a_watched_mod_wins_while_it_has_the_file(void **state)
{
    studio *s = *state;
    game g = load_game(s);
    studio_mount(s, "mine", 1);
    studio_save(s, "mine/WALL", "brick");
    AWAIT_TEXT(s, g.room, "brick room");
    studio_catch_up(s);
    size_t loads = studio_loads(s, "wall"); /* the mounting and the save may each have found the file */

    studio_save(s, "assets/wall", "shadowed");
    assert_loads(s, loads);
    scratch_remove(s->folder, "mine/WALL");
    AWAIT_TEXT(s, g.room, "shadowed room");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_NO_WATCHER(mounting_and_unmounting_reload_only_what_the_mod_has),
        WITH_EACH_WATCHER(mounting_and_unmounting_reload_only_what_the_mod_has),
        WITH_NO_WATCHER(a_mod_reloads_nothing_until_its_priority_lets_it_win),
        WITH_NO_WATCHER(several_changes_made_as_one_reload_once_or_not_at_all),
        WITH_NO_WATCHER(a_mod_overrides_side_files_and_cached_resources_and_mends_failures),
        WITH_NO_WATCHER(unmounting_the_only_file_keeps_the_data),
        WITH_EACH_WATCHER(a_watched_mod_wins_while_it_has_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
