/* Virtual resources from end to end: choices, moviepacks and saved preferences under live handles. */
#include "support.h"

#define WALL "virtual/cycle-wall.texture(std/wall.tex)"
#if ON_WINDOWS
#define ODD_NAME "Ann/r&d 'caf\xC3\xA9'.tex"
#else
#define ODD_NAME "Ann/<r&d> \"caf\xC3\xA9\".tex"
#endif

static const char *program;

/* A texture is its file as a string. One that says "slow" waits at the gate that is the loader's user pointer. */
static rm_result load_texture(rm_load *load, void *gate)
{
    rm_bytes bytes = rm_load_bytes(load);
    char *texture = rm_load_alloc(load, bytes.size + 1);
    if (!texture)
        return RM_ERR_NO_MEMORY;
    snprintf(texture, bytes.size + 1, "%.*s", (int)bytes.size, (const char *)bytes.data);
    if (gate && strcmp(texture, "slow") == 0)
        gate_pass(gate);
    rm_load_set_data(load, texture, 0);
    return RM_OK;
}

static rm_type register_texture(rm_manager *rm, test_gate *gate)
{
    rm_type texture = rm_register_type(rm, &(rm_type_desc){.name = "texture"});
    rm_register_loader(rm, &(rm_loader_desc){.type = texture, .extensions = "tex", .load = load_texture, .user = gate});
    return texture;
}

static void write_moviepack(fixture *f, const char *name, const char *choices)
{
    char text[1024];
    snprintf(text, sizeof text, "<Resource name='pack' type='moviepack'><Moviepack>\n%s</Moviepack></Resource>",
             choices);
    scratch_write_text(f->folder, name, text);
}

static rm_type set_the_scene(fixture *f, test_gate *gate)
{
    scratch_write_text(f->folder, "std/wall.tex", "plain");
    scratch_write_text(f->folder, "neon/wall.tex", "neon");
    scratch_write_text(f->folder, "neon/floor.tex", "grid");
    scratch_write_text(f->folder, "mine.tex", "mine");
    write_moviepack(f, "neon/pack.xml",
                    "<Prefer virtual='cycle-wall' type='texture'><File src='./wall.tex'/></Prefer>"
                    "<Prefer virtual='floor'><File type='texture' src='./floor.tex'/></Prefer>"
                    "<Prefer virtual='horn' type='not-registered'><File src='./horn.wav'/></Prefer>");
    return register_texture(f->rm, gate);
}

static bool shows(rm_manager *rm, rm_handle handle, const char *texture)
{
    const char *data = rm_get(rm, handle);
    return data && strcmp(data, texture) == 0;
}

static void the_player_beats_the_moviepack_which_beats_the_default(void **state)
{
    fixture *f = *state;
    rm_type texture = set_the_scene(f, NULL);
    rm_handle wall = fixture_hold(f, rm_acquire(f->rm, texture, WALL));
    assert_true(shows(f->rm, wall, "plain"));
    uint32_t revision = rm_revision(f->rm, wall);

    assert_ok(rm_apply_moviepack(f->rm, "neon/pack.xml"));
    assert_int_equal(rm_find_type(f->rm, "manifest"), 0);
    UPDATE_UNTIL(f->rm, shows(f->rm, wall, "neon"));
    assert_true(rm_revision(f->rm, wall) > revision);
    assert_ok(rm_set_virtual(f->rm, texture, "Cycle-Wall", "mine.tex"));
    UPDATE_UNTIL(f->rm, shows(f->rm, wall, "mine"));
    assert_true(shows(f->rm, fixture_hold(f, rm_acquire(f->rm, texture, "local/virtual/cycle-wall")), "mine"));
    assert_ok(rm_set_virtual(f->rm, texture, "cycle-wall", NULL));
    UPDATE_UNTIL(f->rm, shows(f->rm, wall, "neon"));
    assert_ok(rm_apply_moviepack(f->rm, NULL));
    UPDATE_UNTIL(f->rm, shows(f->rm, wall, "plain"));
}

static void a_virtual_with_no_target_fails_until_it_gets_one(void **state)
{
    fixture *f = *state;
    rm_type texture = set_the_scene(f, NULL);
    rm_handle floor = fixture_hold(f, rm_acquire(f->rm, texture, "virtual/floor"));
    assert_result(rm_status(f->rm, floor), RM_ERR_NOT_FOUND);
    assert_ok(rm_apply_moviepack(f->rm, "neon/pack.xml"));
    UPDATE_UNTIL(f->rm, shows(f->rm, floor, "grid"));

    assert_ok(rm_set_virtual(f->rm, texture, "a", "virtual/b"));
    assert_ok(rm_set_virtual(f->rm, texture, "b", "virtual/a"));
    rm_handle loop = fixture_hold(f, rm_acquire(f->rm, texture, "virtual/a"));
    assert_result(rm_status(f->rm, loop), RM_ERR_CYCLE);
    assert_ok(rm_set_virtual(f->rm, texture, "b", "mine.tex"));
    UPDATE_UNTIL(f->rm, shows(f->rm, loop, "mine"));
}

static void a_handle_switches_only_once_the_new_target_is_ready(void **state)
{
    fixture *f = *state;
    test_gate gate;
    gate_init(&gate);
    rm_type texture = set_the_scene(f, &gate);
    scratch_write_text(f->folder, "neon/wall.tex", "slow");
    rm_handle wall = fixture_hold(f, rm_acquire(f->rm, texture, WALL));

    assert_ok(rm_apply_moviepack(f->rm, "neon/pack.xml"));
    UPDATE_UNTIL(f->rm, gate_arrivals(&gate) == 1);
    assert_ok(rm_update(f->rm, 1000));
    assert_ok(rm_status(f->rm, wall));
    assert_true(shows(f->rm, wall, "plain"));
    gate_open(&gate);
    UPDATE_UNTIL(f->rm, shows(f->rm, wall, "slow"));
    gate_destroy(&gate);
}

static void a_target_that_fails_leaves_the_old_look(void **state)
{
    fixture *f = *state;
    rm_type texture = set_the_scene(f, NULL);
    rm_handle wall = fixture_hold(f, rm_acquire(f->rm, texture, WALL));
    assert_ok(rm_set_virtual(f->rm, texture, "cycle-wall", "gone.tex"));
    UPDATE_UNTIL(f->rm, strstr(rm_message(f->rm, wall), "gone.tex"));
    assert_true(shows(f->rm, wall, "plain"));
}

static void a_map_shows_the_moviepacks_wrapped_texture(void **state)
{
    fixture *f = *state;
    set_the_scene(f, NULL);
    scratch_write_text(f->folder, "map.xml",
                       "<Resource name='map'><Files><File id='wall' type='texture' src='" WALL
                       "'/></Files></Resource>");
    scratch_write_text(f->folder, "AATeam/CycleWall-0.3.texture.xml",
                       "<Resource author='AATeam' category='' name='CycleWall' version='0.3'>"
                       "<Files><File type='texture' src='../neon/wall.tex'/></Files></Resource>");
    write_moviepack(f, "pack.xml",
                    "<Prefer virtual='cycle-wall' type='texture'>"
                    "<ResourceRef author='AATeam' category='' name='CycleWall' version='0.3'/></Prefer>");
    rm_handle map = fixture_hold(f, rm_acquire(f->rm, rm_register_manifest(f->rm), "map.xml"));
    rm_handle wall = rm_manifest_handle(rm_get(f->rm, map), "wall");
    assert_true(shows(f->rm, wall, "plain"));
    assert_ok(rm_apply_moviepack(f->rm, "pack.xml"));
    UPDATE_UNTIL(f->rm, shows(f->rm, wall, "neon"));
    assert_ok(rm_status(f->rm, map));
}

static bool append_choice(const rm_preference *choice, void *text)
{
    sprintf((char *)text + strlen(text), "%s %s=%s;", choice->type, choice->name, choice->target);
    return true;
}

static void assert_choices(rm_manager *rm, rm_preference_layer layer, const char *expected)
{
    char text[1024] = "";
    assert_ok(rm_list_preferences(rm, layer, append_choice, text));
    assert_string_equal(text, expected);
}

static void a_bad_moviepack_changes_nothing(void **state)
{
    fixture *f = *state;
    static const struct {
        const char *choices;
        rm_result result;
    } cases[] = {{"<Prefer virtual='a' type='t'/>", RM_ERR_CORRUPT},
                 {"<Prefer virtual='a' type='t'><File src='a'/><File src='b'/></Prefer>", RM_ERR_CORRUPT},
                 {"<Prefer type='t'><File src='a'/></Prefer>", RM_ERR_CORRUPT},
                 {"<Prefer virtual='a'><File src='a'/></Prefer>", RM_ERR_CORRUPT},
                 {"<Prefer virtual='../a' type='t'><File src='a'/></Prefer>", RM_ERR_NAME},
                 {"<Prefer virtual='a' type='t'><File src='../../../a'/></Prefer>", RM_ERR_NAME},
                 {"<Prefer virtual='a' type='t'><File src='a'/></Prefer>"
                  "<Prefer virtual='A' type='t'><File src='b'/></Prefer>",
                  RM_ERR_AMBIGUOUS},
                 {"<Prefer virtual='a' type='t'><File src='a' mimetype='a/b'/></Prefer>", RM_ERR_CORRUPT},
                 {"<Prefer>", RM_ERR_CORRUPT}};
    write_moviepack(f, "good.xml", "<Prefer virtual='a' type='t'><File src='a.tex'/></Prefer>");
    assert_ok(rm_apply_moviepack(f->rm, "good.xml"));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_moviepack(f, "bad.xml", cases[i].choices);
        assert_result(rm_apply_moviepack(f->rm, "bad.xml"), cases[i].result);
        assert_contains(rm_last_message(), "bad.xml: line 2");
        assert_result(rm_restore_preferences(f->rm, scratch_path(f->folder, "bad.xml")), cases[i].result);
    }
    const char *newer = scratch_write_text(f->folder, "new.xml", "<Resource name='p' format-version='2'/>");
    assert_result(rm_restore_preferences(f->rm, newer), RM_ERR_UNSUPPORTED);
    scratch_write_text(f->folder, "map.xml", "<Resource name='map'/>");
    assert_result(rm_apply_moviepack(f->rm, "map.xml"), RM_ERR_CORRUPT);
    assert_result(rm_apply_moviepack(f->rm, "gone.xml"), RM_ERR_NOT_FOUND);
    assert_result(rm_restore_preferences(f->rm, scratch_path(f->folder, "gone.xml")), RM_ERR_NOT_FOUND);
    assert_choices(f->rm, RM_PREFER_MOVIEPACK, "t a=a.tex;");
}

/* The new process of the next test. It restores before it registers a type, as a game may. */
static int play_again(const char *folder, const char *saved)
{
    rm_manager *rm = rm_create(NULL);
    bool same = rm_restore_preferences(rm, saved) == RM_OK;
    rm_mount_dir(rm, folder, NULL);
    rm_type texture = register_texture(rm, NULL);
    rm_handle wall = rm_acquire(rm, texture, WALL), floor = rm_acquire(rm, texture, "virtual/floor");
    same = same && shows(rm, wall, "odd") && shows(rm, floor, "grid");
    rm_release(rm, wall);
    rm_release(rm, floor);
    rm_destroy(rm);
    return same ? 0 : 1;
}

static void preferences_are_restored_in_a_new_process(void **state)
{
    fixture *f = *state;
    rm_type texture = set_the_scene(f, NULL);
    scratch_write_text(f->folder, ODD_NAME, "odd");
    assert_ok(rm_apply_moviepack(f->rm, "neon/pack.xml"));
    assert_ok(rm_set_virtual(f->rm, texture, "cycle-wall", ODD_NAME));
    const char *saved = scratch_path(f->folder, "look.xml");
    assert_ok(rm_save_preferences(f->rm, saved));

    assert_int_equal(RUN_PROCESS(program, scratch_root(f->folder), saved), 0);

    assert_ok(rm_set_virtual(f->rm, texture, "floor", "caf\xE9.tex"));
    assert_result(rm_save_preferences(f->rm, saved), RM_ERR_NAME);
    assert_ok(rm_restore_preferences(f->rm, saved));
    assert_choices(f->rm, RM_PREFER_PLAYER, "texture cycle-wall=" ODD_NAME ";");
}

static void version_1_preferences_restore_save_and_serve_as_a_moviepack(void **state)
{
    fixture *f = *state;
    const char *sample = PROJECT_ROOT "/tests/formats/preferences-1.xml";
    assert_ok(rm_restore_preferences(f->rm, sample));
    assert_choices(f->rm, RM_PREFER_PLAYER, "text sign=Ann/maps/intro.txt;");
    assert_choices(f->rm, RM_PREFER_MOVIEPACK, "song anthem=Bob/hum-1.song.xml;text sign=Ann/maps/hint.txt;");

    assert_ok(rm_save_preferences(f->rm, scratch_path(f->folder, "look.xml")));
    char *saved = slurp_file(scratch_path(f->folder, "look.xml"), NULL), *expected = slurp_file(sample, NULL);
    assert_string_equal(saved, expected);
    free(saved);
    free(expected);

    assert_ok(rm_apply_moviepack(f->rm, "look.xml"));
    assert_choices(f->rm, RM_PREFER_MOVIEPACK, "song anthem=Bob/hum-1.song.xml;text sign=Ann/maps/intro.txt;");
    rm_mount_dir(f->rm, PROJECT_ROOT "/tests/formats/manifest-1", NULL);
    assert_ok(rm_apply_moviepack(f->rm, "Bob/plain-1.moviepack.xml"));
    assert_choices(f->rm, RM_PREFER_MOVIEPACK, "song anthem=Bob/hum-1.song.xml;text sign=Ann/maps/hint.txt;");
}

static void a_restore_that_fails_changes_neither_layer(void **state)
{
    fixture *f = *state;
    rm_preference both[] = {{"texture", "wall", "theirs.tex", RM_PREFER_MOVIEPACK}, {"texture", "wall", "mine.tex"}};
    assert_ok(rm_set_preferences(f->rm, RM_PREFER_ALL, both, 2));
    assert_choices(f->rm, RM_PREFER_ALL, "texture wall=mine.tex;texture wall=theirs.tex;");
    rm_preference repeated[] = {{"texture", "wall", "first.tex"},
                                {"texture", "roof", "gone.tex"},
                                {"texture", "/wall.texture", "mine.tex"},
                                {"texture", "ROOF"}};
    assert_ok(rm_set_preferences(f->rm, RM_PREFER_PLAYER, repeated, 4)); /* of one virtual, the last counts */
    assert_choices(f->rm, RM_PREFER_ALL, "texture wall=mine.tex;texture wall=theirs.tex;");
    both[1].layer = RM_PREFER_ALL;
    assert_result(rm_set_preferences(f->rm, RM_PREFER_ALL, both, 2), RM_ERR_ARGUMENT);
    write_moviepack(f, "blank.xml", "<Prefer virtual='b' type=' ' layer='moviepack'><File src='b.tex'/></Prefer>");
    assert_result(rm_restore_preferences(f->rm, scratch_path(f->folder, "blank.xml")), RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "line 2");

    write_moviepack(f, "look.xml",
                    "<Prefer virtual='a' type='texture'><File src='a.tex'/></Prefer>"
                    "<Prefer virtual='b' type='texture' layer='moviepack'><File src='b.tex'/></Prefer>");
    rm_result result = RM_ERR_NO_MEMORY;
    for (size_t allowed = 0; result != RM_OK; allowed++) {
        assert_result(result, RM_ERR_NO_MEMORY);
        assert_choices(f->rm, RM_PREFER_PLAYER, "texture wall=mine.tex;");
        assert_choices(f->rm, RM_PREFER_MOVIEPACK, "texture wall=theirs.tex;");
        counting_allocator_refuse(&f->memory, allowed, 1);
        result = rm_restore_preferences(f->rm, scratch_path(f->folder, "look.xml"));
        counting_allocator_refuse(&f->memory, 0, 0);
    }
    assert_choices(f->rm, RM_PREFER_PLAYER, "texture a=a.tex;");
    assert_choices(f->rm, RM_PREFER_MOVIEPACK, "texture b=b.tex;");
}

static void a_copy_of_a_loop_fails_though_the_shared_one_still_shows_old_data(void **state)
{
    fixture *f = *state;
    rm_type texture = register_texture(f->rm, NULL);
    scratch_write_text(f->folder, "wall.tex", "bricks");
    assert_ok(rm_set_virtual(f->rm, texture, "wall", "wall.tex"));
    rm_handle wall = fixture_hold(f, rm_acquire(f->rm, texture, "virtual/wall"));
    assert_ok(rm_set_virtual(f->rm, texture, "wall", "virtual/wall"));
    UPDATE_UNTIL(f->rm, *rm_message(f->rm, wall));
    assert_string_equal(rm_get(f->rm, wall), "bricks");
    rm_handle copy =
        fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){.type = texture, .name = "virtual/wall", .unique = true}));
    assert_result(rm_status(f->rm, copy), RM_ERR_CYCLE);
}

int main(int argc, char **argv)
{
    if (argc == 3)
        return play_again(argv[1], argv[2]);
    program = argv[0];
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(a_copy_of_a_loop_fails_though_the_shared_one_still_shows_old_data),
        WITH_EACH_MANAGER(the_player_beats_the_moviepack_which_beats_the_default),
        WITH_EACH_MANAGER(a_virtual_with_no_target_fails_until_it_gets_one),
        WITH_THREADED_MANAGERS(a_handle_switches_only_once_the_new_target_is_ready),
        WITH_EACH_MANAGER(a_target_that_fails_leaves_the_old_look),
        WITH_EACH_MANAGER(a_map_shows_the_moviepacks_wrapped_texture),
        WITH_MANAGER(a_bad_moviepack_changes_nothing),
        WITH_MANAGER(preferences_are_restored_in_a_new_process),
        WITH_MANAGER(version_1_preferences_restore_save_and_serve_as_a_moviepack),
        WITH_MANAGER(a_restore_that_fails_changes_neither_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
