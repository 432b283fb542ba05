/* A world whose folder is watched. */
#include "watched.h"

const watching ways_of_watching[9] = {
    {0, true, false}, {1, true, false},  {4, true, false},  {0, true, true},   {1, true, true},
    {4, true, true},  {0, false, false}, {1, false, false}, {4, false, false},
};

int watched_world_setup(void **state)
{
    const watching *way = *state;
    *state = (void *)&way->workers;
    world_setup(state);
    world *w = *state;
    w->watching = way;
    assert_ok(rm_unmount(w->rm, w->f->mount));
    w->f->mount = mount_folder(w, "assets", 0);
    return 0;
}

void move_file(world *w, const char *from, const char *to)
{
    assert_int_equal(rename(scratch_path(w->f->folder, from), scratch_path(w->f->folder, to)), 0);
}

void save_file(world *w, const char *path, const char *commands)
{
    char temporary[256];
    (void)snprintf(temporary, sizeof temporary, "%s~", path);
    put(w, temporary, commands);
    move_file(w, temporary, path);
}

rm_mount mount_folder(world *w, const char *path, int priority)
{
    rm_mount_desc desc = {.priority = priority, .watch = w->watching->watch, .poll = w->watching->poll};
    return must_mount(rm_mount_dir(w->rm, scratch_make_folder(w->f->folder, path), &desc));
}

rm_handle hold_value(world *w, const char *name, int value)
{
    rm_handle handle = hold(w, name);
    if (rm_status(w->rm, handle) != RM_OK)
        fail_msg("\"%s\" did not load: %s", name, rm_message(w->rm, handle));
    assert_int_equal(value_of(w, handle), value);
    return handle;
}

bool has_value(world *w, rm_handle handle, int value)
{
    return rm_status(w->rm, handle) == RM_OK && value_of(w, handle) == value;
}

void catch_up(world *w)
{
    if (w->marks++ == 0) {
        save_file(w, "assets/marker", "value 0");
        w->marker = hold_value(w, "marker", 0);
    }
    char commands[32];
    (void)snprintf(commands, sizeof commands, "value %d", w->marks);
    save_file(w, "assets/marker", commands);
    if (!w->watching->watch)
        assert_ok(rm_reload(w->rm, w->marker));
    AWAIT_VALUE(w, w->marker, w->marks);
    assert_ok(rm_update(w->rm, RM_FOREVER)); /* for the events of that last change */
}
