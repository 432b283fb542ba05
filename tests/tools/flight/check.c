/* The flight's asset layer on a real OpenGL context: sample models, hot reload, a lost context, and its pack. */
#include "flight.h"

#include "assets/gl.h"
#include "support.h"

#include <stdatomic.h>

#define WIDTH 160
#define HEIGHT 90
#define LOOSE (64 << 20)
#define TILE_IMAGE "land/5-5.png" /* right under the camera */
#define SECONDS 6

static flight f;
static scratch_folder *disk; /* has a small world */
static atomic_int parses;

typedef struct picture {
    uint8_t pixels[WIDTH * HEIGHT * 4];
} picture;

static rm_result count_and_load(rm_load *load, void *user)
{
    parses++;
    return load_gltf(load, user);
}

static void start(fixture *manager, size_t budget)
{
    assert_ok(rm_unmount(manager->rm, manager->mount));
    assert_ok(register_assets(&f.assets, manager->rm, budget));
    rm_loader_desc counting = {
        .type = f.assets.model, .extensions = "gltf;glb", .load = count_and_load, .user = &f.assets};
    assert_ok(rm_register_loader(manager->rm, &counting));
    parses = 0;
}

static void mount_cooked(void)
{
    rm_cook_desc cook = {.rules = RULES_FILE, .cache = scratch_path(disk, "cache")};
    assert_true(rm_mount_cooked(f.assets.rm, scratch_path(disk, "world"), &cook, &(rm_mount_desc){.watch = true}).bits);
}

static bool has_all_it_wants(void)
{
    wish_for_detail(&f);
    for (size_t i = 0; i < f.wish_count; i++) {
        const texture *t = rm_get(f.assets.rm, f.wishes[i].texture);
        if (t->first_level > f.wishes[i].level)
            return false;
    }
    return f.wish_count == TILES * TILES + 1 && rm_get_stats(f.assets.rm, RM_ANY_TYPE).pending == 0;
}

static void draw(picture *out)
{
    draw_world(&f);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, out->pixels);
}

static void load_and_draw(picture *out)
{
    acquire_world(&f);
    fly_to(&f, SECONDS);
    UPDATE_UNTIL(f.assets.rm, has_all_it_wants());
    assert_int_equal(rm_get_stats(f.assets.rm, RM_ANY_TYPE).failed, 0);
    draw(out);
}

/* ---- Models ---- */

typedef struct names {
    char *items[256];
    size_t count;
} names;

static bool add_name(const rm_entry *entry, void *user)
{
    names *list = user;
    list->items[list->count++] = strdup(entry->name);
    return list->count < sizeof list->items / sizeof *list->items;
}

static void load_with_its_textures(const char *name)
{
    rm_manager *rm = f.assets.rm;
    parses = 0;
    rm_handle handle = rm_acquire(rm, f.assets.model, name);
    const model *m = rm_get(rm, handle);
    if (strstr(name, "Draco"))
        assert_null(m);
    else if (!m || m->part_count == 0)
        fail_msg("%s has nothing to draw: %s", name, rm_message(rm, handle));
    for (size_t i = 0; m && i < m->part_count; i++) {
        rm_handle image = m->parts[i].texture;
        if (rm_handle_is_null(image))
            continue;
        assert_ok(rm_want_detail(rm, image, 0, 1));
        UPDATE_UNTIL(rm, rm_detail(rm, image) == 0);
    }
    assert_int_equal(parses, 1);
    assert_ok(rm_release(rm, handle));
    rm_collect(rm);
}

static void each_sample_model_loads_with_its_textures_and_is_parsed_once(void **state)
{
    const char *samples = corpus_path("gltf/samples");
    start(*state, 256 << 20);
    assert_true(rm_mount_dir(f.assets.rm, samples, NULL).bits);
    names list = {0};
    assert_ok(rm_list(f.assets.rm, "**.gl*", add_name, &list));
    print_message("%zu files\n", list.count);
    assert_true(list.count > 0);
    for (size_t i = 0; i < list.count; i++) {
        load_with_its_textures(list.items[i]);
        free(list.items[i]);
    }
}

/* What the message must name, for a model that the example can't draw; else NULL. */
static const char *reason_to_refuse(const char *name)
{
    return strstr(name, "-cc.glb")            ? "meshopt_compression"
           : strstr(name, "Compatibility_04") ? "glTF 2.1"
           : strstr(name, "Compatibility_05") ? "FAKE_materials_quantumRendering"
                                              : NULL;
}

static void each_generated_or_compressed_model_loads_or_is_refused_with_a_reason(void **state)
{
    const char *corpus = corpus_path("gltf");
    start(*state, 256 << 20);
    rm_manager *rm = f.assets.rm;
    assert_true(rm_mount_dir(rm, corpus, NULL).bits);
    names list = {0};
    assert_ok(rm_list(rm, "generator/**.gl*", add_name, &list));
    assert_ok(rm_list(rm, "meshopt/**.gl*", add_name, &list));
    print_message("%zu files\n", list.count);
    assert_true(list.count > 0);
    for (size_t i = 0; i < list.count; i++) {
        rm_handle handle = rm_acquire(rm, f.assets.model, list.items[i]);
        const model *m = rm_get(rm, handle);
        const char *reason = reason_to_refuse(list.items[i]);
        bool is_empty = strstr(list.items[i], "NoPosition") != NULL; /* glTF says to skip such a primitive */
        if (reason)
            assert_contains(rm_message(rm, handle), reason);
        else if (!m || (m->part_count == 0) != is_empty)
            fail_msg("%s: %s", list.items[i], m ? "the wrong parts" : rm_message(rm, handle));
        assert_ok(rm_release(rm, handle));
        free(list.items[i]);
    }
}

/* ---- The world ---- */

static uint64_t reloads_of(rm_type type)
{
    return rm_get_stats(f.assets.rm, type).reloads;
}

static uint32_t revisions_but(rm_handle left_out)
{
    uint32_t sum = 0;
    for (size_t i = 0; i < f.wish_count; i++)
        if (!rm_handle_equal(f.wishes[i].texture, left_out))
            sum += rm_revision(f.assets.rm, f.wishes[i].texture);
    return sum;
}

/* Copies one file of the world over another, and returns what that one held, for the caller to put back and free. */
static char *replace_file(const char *name, const char *with, size_t *old_size)
{
    size_t size;
    char *old = slurp_file(scratch_path(disk, name), old_size), *data = slurp_file(scratch_path(disk, with), &size);
    scratch_write(disk, name, data, size);
    free(data);
    return old;
}

static void saving_a_texture_uploads_only_that_texture(void **state)
{
    static picture before, after;
    start(*state, LOOSE);
    mount_cooked();
    load_and_draw(&before);
    rm_handle saved = fixture_hold(*state, rm_acquire(f.assets.rm, f.assets.texture, TILE_IMAGE));
    uint32_t revision = rm_revision(f.assets.rm, saved), others = revisions_but(saved);

    size_t size;
    char *old = replace_file("world/" TILE_IMAGE, "world/land/0-0.png", &size);
    UPDATE_UNTIL(f.assets.rm, rm_revision(f.assets.rm, saved) != revision && has_all_it_wants());
    draw(&after);
    assert_memory_not_equal(&before, &after, sizeof before);
    assert_int_equal(revisions_but(saved), others);
    assert_int_equal(reloads_of(f.assets.model), 0);
    assert_int_equal(parses, TILES * TILES + 1);
    release_world(&f);
    scratch_write(disk, "world/" TILE_IMAGE, old, size);
    free(old);
}

static void saving_a_models_buffer_reloads_that_model(void **state)
{
    static picture before, after;
    start(*state, LOOSE);
    mount_cooked();
    load_and_draw(&before);
    size_t size;
    char *old = replace_file("world/land/5-5.bin", "world/land/0-0.bin", &size);
    UPDATE_UNTIL(f.assets.rm, reloads_of(f.assets.model) > 0);
    draw(&after);
    assert_memory_not_equal(&before, &after, sizeof before);
    release_world(&f);
    scratch_write(disk, "world/land/5-5.bin", old, size);
    free(old);
}

static void a_broken_include_keeps_the_old_program_until_it_is_mended(void **state)
{
    static picture before, after;
    start(*state, LOOSE);
    mount_cooked();
    load_and_draw(&before);
    char *old = slurp_file(scratch_path(disk, "world/shaders/view.glsl"), NULL);
    scratch_write_text(disk, "world/shaders/view.glsl", "nonsense\n");
    UPDATE_UNTIL(f.assets.rm, *rm_message(f.assets.rm, f.model_shader) && *rm_message(f.assets.rm, f.sky_shader));
    draw(&after);
    assert_memory_equal(&before, &after, sizeof before);

    char *gamma = strstr(old, "2.2))");
    gamma[0] = '1';
    uint32_t revision = rm_revision(f.assets.rm, f.model_shader);
    scratch_write_text(disk, "world/shaders/view.glsl", old);
    UPDATE_UNTIL(f.assets.rm, rm_revision(f.assets.rm, f.model_shader) != revision);
    draw(&after);
    assert_memory_not_equal(&before, &after, sizeof before);
    release_world(&f);
    gamma[0] = '2';
    scratch_write_text(disk, "world/shaders/view.glsl", old);
    free(old);
}

static void the_same_picture_comes_back_after_a_lost_context(void **state)
{
    static picture before, after;
    start(*state, LOOSE);
    mount_cooked();
    load_and_draw(&before);
    assert_true(lose_context(&f));
    assert_null(rm_get(f.assets.rm, f.model_shader));
    UPDATE_UNTIL(f.assets.rm, has_all_it_wants());
    draw(&after);
    assert_memory_equal(&before, &after, sizeof before);
    release_world(&f);
}

static void the_pack_draws_what_the_cooking_mount_does(void **state)
{
    static picture cooked, packed;
    start(*state, LOOSE);
    mount_cooked();
    load_and_draw(&cooked);
    release_world(&f);

    const char *pack = scratch_path(disk, "world.rmpak");
    rm_pack_desc desc = {.folder = scratch_path(disk, "world"), .cook.rules = RULES_FILE};
    assert_ok(rm_pack_build(pack, &desc, NULL));
    fixture_restart(*state, NULL, NULL);
    start(*state, LOOSE);
    assert_true(rm_mount_pack(f.assets.rm, pack, &(rm_mount_desc){.map = true}).bits);
    load_and_draw(&packed);
    assert_memory_equal(&cooked, &packed, sizeof cooked);
    release_world(&f);
}

static int make_world(void **state)
{
    (void)state;
    disk = scratch_create();
    char command[8192];
    snprintf(command, sizeof command, "cd '%s/..' && cp -R '%s/examples/flight/shaders' . && '%s' 128",
             scratch_make_folder(disk, "world/land"), PROJECT_ROOT, MAKE_WORLD);
    assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c, concurrency-mt-unsafe): the build's own paths */
    if (!open_window(&f, WIDTH, HEIGHT, 0))
        fail_msg("%s", SDL_GetError());
    return 0;
}

static int remove_world(void **state)
{
    (void)state;
    close_window(&f);
    scratch_destroy(disk);
    return 0;
}

#define WITH_WORKERS(test) WORKERS_CASE(test, 1, fixture_setup, fixture_teardown)

int main(void)
{
    /* cmocka gives each test the group's state, unless that is NULL. */
    const struct CMUnitTest tests[] = {
        WITH_WORKERS(each_sample_model_loads_with_its_textures_and_is_parsed_once),
        WITH_WORKERS(each_generated_or_compressed_model_loads_or_is_refused_with_a_reason),
        WITH_WORKERS(saving_a_texture_uploads_only_that_texture),
        WITH_WORKERS(saving_a_models_buffer_reloads_that_model),
        WITH_WORKERS(a_broken_include_keeps_the_old_program_until_it_is_mended),
        WITH_WORKERS(the_same_picture_comes_back_after_a_lost_context),
        WITH_WORKERS(the_pack_draws_what_the_cooking_mount_does),
    };
    return cmocka_run_group_tests(tests, make_world, remove_world);
}
