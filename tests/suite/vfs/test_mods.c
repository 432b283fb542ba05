/* Mods: changes to the mounts reload exactly the resources whose winning file changed. */
#include "watched.h"

typedef struct game {
    rm_handle wall, floor, room;
} game;

/* A room's value is 100 more than its wall's. */
static game load_game(world *w)
{
    save_file(w, "assets/wall", "value 1");
    save_file(w, "assets/floor", "value 6");
    save_file(w, "assets/room", "value 100; hard wall; use");
    save_file(w, "hd/Wall", "value 2");
    save_file(w, "hd/unused", "value 7");
    save_file(w, "winter/wall", "value 3");
    game loaded;
    loaded.room = hold_value(w, "room", 101);
    loaded.wall = hold_value(w, "wall", 1);
    loaded.floor = hold_value(w, "floor", 6);
    return loaded;
}

static void assert_loads(world *w, size_t of_wall_and_room)
{
    catch_up(w);
    assert_int_equal(times(w, "done wall"), of_wall_and_room);
    assert_int_equal(times(w, "done room"), of_wall_and_room);
    assert_int_equal(times(w, "done floor"), 1);
}

static void mounting_and_unmounting_reload_only_what_the_mod_has(void **state)
{
    world *w = *state;
    game g = load_game(w);
    rm_mount hd = mount_folder(w, "hd", 1);
    AWAIT_VALUE(w, g.room, 102);
    assert_true(has_value(w, g.wall, 2));
    assert_ok(rm_unmount(w->rm, hd));
    AWAIT_VALUE(w, g.room, 101);
    assert_loads(w, 3);
}

static void a_mod_reloads_nothing_until_its_priority_lets_it_win(void **state)
{
    world *w = *state;
    game g = load_game(w);
    rm_mount hd = mount_folder(w, "hd", -2);
    assert_ok(rm_set_mount_priority(w->rm, hd, -1));
    assert_ok(rm_unmount(w->rm, mount_folder(w, "winter", -1)));
    assert_loads(w, 1);
    assert_ok(rm_set_mount_priority(w->rm, hd, 1));
    AWAIT_VALUE(w, g.room, 102);
    assert_loads(w, 2);
}

static void several_changes_made_as_one_reload_once_or_not_at_all(void **state)
{
    world *w = *state;
    game g = load_game(w);
    assert_ok(rm_begin_mounts(w->rm));
    rm_mount hd = mount_folder(w, "hd", 1);
    assert_ok(rm_begin_mounts(w->rm));
    rm_mount winter = mount_folder(w, "winter", 2);
    assert_ok(rm_end_mounts(w->rm));
    assert_streams_as(w->rm, "wall", "value 3");
    assert_loads(w, 1);
    assert_ok(rm_end_mounts(w->rm));
    AWAIT_VALUE(w, g.room, 103);

    assert_ok(rm_begin_mounts(w->rm));
    assert_ok(rm_set_mount_priority(w->rm, winter, -1));
    assert_ok(rm_update(w->rm, 1000));
    assert_ok(rm_unmount(w->rm, hd));
    assert_ok(rm_set_mount_priority(w->rm, winter, 1));
    assert_ok(rm_end_mounts(w->rm));
    assert_loads(w, 2);
    assert_result(rm_end_mounts(w->rm), RM_ERR_ARGUMENT);
}

static void a_mod_overrides_side_files_and_cached_resources_and_mends_failures(void **state)
{
    world *w = *state;
    load_game(w);
    save_file(w, "assets/shader", "read wall");
    save_file(w, "assets/cached", "value 8");
    save_file(w, "hd/cached", "value 9");
    rm_handle shader = hold_value(w, "shader", 1);
    rm_handle missing = hold(w, "unused");
    assert_result(rm_status(w->rm, missing), RM_ERR_NOT_FOUND);
    visit_once(w, "cached");
    mount_folder(w, "hd", 1);
    AWAIT_VALUE(w, shader, 2);
    AWAIT_VALUE(w, missing, 7);
    rm_handle cached = hold(w, "cached");
    AWAIT_VALUE(w, cached, 9);
}

static void unmounting_the_only_file_keeps_the_data(void **state)
{
    world *w = *state;
    load_game(w);
    rm_mount hd = mount_folder(w, "hd", 1);
    rm_handle only = hold_value(w, "unused", 7);
    assert_ok(rm_unmount(w->rm, hd));
    UPDATE_UNTIL(w->rm, times(w, "failed unused") == 1);
    assert_true(has_value(w, only, 7));
    assert_contains(rm_message(w->rm, only), "not found");
}

static void a_watched_mod_wins_while_it_has_the_file(void **state)
{
    world *w = *state;
    game g = load_game(w);
    mount_folder(w, "mine", 1);
    save_file(w, "mine/WALL", "value 4");
    AWAIT_VALUE(w, g.room, 104);
    catch_up(w);
    size_t loads = times(w, "done wall"); /* the mounting and the save may each have found the file */

    save_file(w, "assets/wall", "value 5");
    assert_loads(w, loads);
    scratch_remove(w->f->folder, "mine/WALL");
    AWAIT_VALUE(w, g.room, 105);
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
