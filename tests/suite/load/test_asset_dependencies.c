/* What real assets need: links, inputs, files inside files, and resources with no file. */
#include "dice.h"
#include "generated.h"

/* A "gpu" is the text of its file, unless that is "bad" or "side", and has a finalize. A "model" does what its
 * params say: it depends on `on` in the kind `kind`, or embeds its own file in the way `embed`. */
typedef struct scene {
    fixture *f;
    rm_type gpu, model;
    _Atomic int model_loads, text_loads, text_unloads, uploads;
    const void *_Atomic given, *_Atomic seen; /* the embedded bytes, as each side had them */
} scene;

typedef struct model {
    rm_handle dependency;
    char copied[16];
} model;

static rm_result load_text(rm_load *load, void *user)
{
    scene *s = user;
    rm_bytes file = rm_load_bytes(load), side;
    s->seen = file.data;
    if (file.size == 3 && memcmp(file.data, "bad", 3) == 0)
        return RM_ERR_CORRUPT;
    if (file.size == 4 && memcmp(file.data, "side", 4) == 0 && rm_load_read(load, "./side", &side) == RM_OK)
        file = side;
    char *text = rm_load_alloc(load, file.size + 1);
    snprintf(text, file.size + 1, "%.*s", (int)file.size, (const char *)file.data);
    rm_load_set_data(load, text, 0);
    s->text_loads++;
    return RM_OK;
}

static void count_unload(void *data, void *user)
{
    (void)data;
    ((scene *)user)->text_unloads++;
}

static rm_result count_upload(rm_load *load, void *user)
{
    (void)load;
    ((scene *)user)->uploads++;
    return RM_OK;
}

static rm_handle embed(rm_load *load, scene *s, const char *way, rm_depend_kind kind)
{
    rm_bytes bytes = strcmp(way, "kept") == 0 ? rm_load_keep_bytes(load) : rm_load_bytes(load);
    if (strcmp(way, "allocated") == 0)
        bytes.data = memcpy(rm_load_alloc(load, bytes.size), bytes.data, bytes.size);
    s->given = bytes.data;
    rm_request request = {.type = s->gpu, .name = "0.txt"};
    rm_handle handle = rm_load_depend_bytes(load, &request, bytes, kind);
    return rm_handle_equal(handle, rm_load_depend_bytes(load, &request, bytes, kind)) ? handle : rm_null_handle();
}

static rm_result load_model(rm_load *load, void *user)
{
    scene *s = user;
    const char *way = rm_load_param(load, "embed"), *kinds = rm_load_param(load, "kind");
    model *m = rm_load_alloc(load, sizeof *m);
    *m = (model){0};
    rm_request request = {.type = s->gpu, .name = rm_load_param(load, "on")};
    for (const char *kind = kinds; *kind; kind++) {
        rm_depend_kind as = (rm_depend_kind)(*kind - '0');
        m->dependency = way ? embed(load, s, way, as) : rm_load_depend_ex(load, &request, as);
    }
    rm_load_set_data(load, m, 0);
    s->model_loads++;
    return RM_OK;
}

/* It frees the loader's memory, by setting new data. */
static rm_result finalize_model(rm_load *load, void *user)
{
    (void)user;
    model *m = rm_load_alloc(load, sizeof *m);
    *m = *(model *)rm_load_data(load);
    if (!rm_load_param(load, "blind"))
        snprintf(m->copied, sizeof m->copied, "%s", (const char *)rm_load_get(load, m->dependency));
    rm_load_set_data(load, m, 0);
    return RM_OK;
}

static void start(void **state, scene *s)
{
    fixture *f = s->f = *state;
    s->gpu = rm_register_type(f->rm, &(rm_type_desc){.name = "gpu", .finalize = count_upload, .user = s});
    rm_loader_desc loader = {.type = s->gpu, .extensions = "txt", .load = load_text, .unload = count_unload, .user = s};
    assert_ok(rm_register_loader(f->rm, &loader));
    s->model = add_type(f->rm, (rm_type_desc){.name = "model", .finalize = finalize_model, .user = s}, load_model);
    scratch_write_text(f->folder, "models/m", "one");
    scratch_write_text(f->folder, "a.txt", "one");
}

static void stop(scene *s)
{
    fixture_restart(s->f, NULL, NULL);
    assert_int_equal(s->text_unloads, s->text_loads);
}

static rm_handle acquire_model(scene *s, const char *params)
{
    return rm_acquire_ex(s->f->rm, &(rm_request){.type = s->model, .name = "models/m", .params = params});
}

static const model *model_of(scene *s, rm_handle handle)
{
    assert_ok(rm_status(s->f->rm, handle));
    return rm_get(s->f->rm, handle);
}

static void replace(scene *s, const char *name, const char *text)
{
    assert_int_not_equal(rm_mount_memory(s->f->rm, &(rm_memory_file){name, text, strlen(text)}, 1, NULL).bits, 0);
}

static bool shows(scene *s, rm_handle handle, const char *text)
{
    const char *shown = rm_get(s->f->rm, handle);
    return shown && strcmp(shown, text) == 0;
}

_Static_assert(RM_DEPEND_LINK == 3 && RM_DEPEND_INPUT == 4, "the params below give the kinds as digits");

static void a_link_reloads_alone_and_its_old_data_is_freed(void **state)
{
    scene s = {0};
    start(state, &s);
    rm_manager *rm = s.f->rm;
    rm_handle looked = fixture_hold(s.f, acquire_model(&s, "kind=3;on=a.txt"));
    rm_handle blind = fixture_hold(s.f, acquire_model(&s, "kind=3;on=a.txt;blind"));
    rm_handle texture = model_of(&s, blind)->dependency;
    assert_true(shows(&s, texture, "one"));
    assert_string_equal(model_of(&s, looked)->copied, "one");
    replace(&s, "a.txt", "two");
    UPDATE_UNTIL(rm, shows(&s, texture, "two") && s.text_unloads == 1);
    assert_ok(rm_device_lost(rm, s.gpu));
    UPDATE_UNTIL(rm, shows(&s, texture, "two"));
    assert_int_equal(s.model_loads, 2);
    stop(&s);
}

static void a_link_or_an_input_that_fails_fails_its_holder_until_it_is_mended(void **state)
{
    scene s = {0};
    start(state, &s);
    rm_handle link = fixture_hold(s.f, acquire_model(&s, "kind=3;on=b.txt"));
    rm_handle input = fixture_hold(s.f, acquire_model(&s, "kind=4;on=b.txt"));
    assert_result(rm_status(s.f->rm, link), RM_ERR_DEPENDENCY);
    assert_result(rm_status(s.f->rm, input), RM_ERR_DEPENDENCY);
    replace(&s, "b.txt", "two");
    UPDATE_UNTIL(s.f->rm, rm_status(s.f->rm, link) == RM_OK && rm_status(s.f->rm, input) == RM_OK);
    stop(&s);
}

static void an_input_is_let_go_and_its_files_still_reload_the_holder(void **state)
{
    scene s = {0};
    start(state, &s);
    rm_manager *rm = s.f->rm;
    scratch_write_text(s.f->folder, "a.txt", "side");
    scratch_write_text(s.f->folder, "side", "one");
    rm_handle atlas = fixture_hold(s.f, acquire_model(&s, "kind=4;on=a.txt"));
    assert_string_equal(model_of(&s, atlas)->copied, "one");
    UPDATE_UNTIL(rm, rm_get_stats(rm, s.gpu).referenced == 0);
    replace(&s, "side", "two"); /* while it is cached */
    UPDATE_UNTIL(rm, strcmp(model_of(&s, atlas)->copied, "two") == 0);
    UPDATE_UNTIL(rm, (rm_collect(rm), s.text_unloads == 2));
    replace(&s, "side", "three"); /* once it is evicted */
    UPDATE_UNTIL(rm, strcmp(model_of(&s, atlas)->copied, "three") == 0);
    fixture_hold(s.f, rm_acquire(rm, s.gpu, "a.txt"));
    replace(&s, "a.txt", "four"); /* while somebody else holds it */
    UPDATE_UNTIL(rm, strcmp(model_of(&s, atlas)->copied, "four") == 0);
    assert_int_equal(s.model_loads, 4);
    stop(&s);
}

static void both_kinds_together_are_a_hard_dependency(void **state)
{
    scene s = {0};
    start(state, &s);
    rm_handle holder = fixture_hold(s.f, acquire_model(&s, "kind=34;on=a.txt"));
    assert_int_equal(rm_refcount(s.f->rm, model_of(&s, holder)->dependency), 1);
    replace(&s, "a.txt", "two");
    UPDATE_UNTIL(s.f->rm, strcmp(model_of(&s, holder)->copied, "two") == 0);
    stop(&s);
}

static void embedded_bytes_outlive_their_holder_and_are_copied_only_if_they_must_be(void **state)
{
    const char *ways[] = {"kind=3;embed=kept", "kind=3;embed=allocated", "kind=3;embed=borrowed"};
    for (int i = 0; i < 6; i++) {
        scene s = {0};
        start(state, &s);
        rm_manager *rm = s.f->rm;
        /* From memory, kept bytes are a view into a stream. */
        static _Alignas(16) const char file[] = "one";
        if (i >= 3)
            replace(&s, "models/m", file);
        rm_handle holder = acquire_model(&s, ways[i % 3]), image = model_of(&s, holder)->dependency;
        assert_int_equal(s.seen == s.given, i % 3 < 2);
        assert_string_equal(rm_name(rm, image), "models/m#0.txt");
        assert_int_equal(s.uploads, 1);
        assert_int_equal(rm_get_stats(rm, s.gpu).bytes, 4 + 3);

        assert_ok(rm_retain(rm, image));
        assert_ok(rm_release(rm, holder));
        UPDATE_UNTIL(rm, (rm_collect(rm), rm_get_stats(rm, s.model).resident == 0));
        assert_ok(rm_device_lost(rm, s.gpu));
        assert_ok(rm_wait(rm, image, RM_FOREVER));
        assert_true(shows(&s, image, "one"));
        assert_int_equal(s.model_loads, 1);
        assert_result(rm_status(rm, fixture_hold(s.f, rm_acquire(rm, s.gpu, "models/m#0.txt"))), RM_ERR_NOT_FOUND);
        assert_ok(rm_release(rm, image));
        stop(&s);
    }
}

static void embedded_bytes_follow_their_holders_file_and_their_own_side_files(void **state)
{
    scene s = {0};
    start(state, &s);
    rm_manager *rm = s.f->rm;
    scratch_write_text(s.f->folder, "models/m", "bad");
    scratch_write_text(s.f->folder, "models/side", "two");
    rm_handle holder = fixture_hold(s.f, acquire_model(&s, "kind=0;embed=kept"));
    assert_result(rm_status(rm, holder), RM_ERR_DEPENDENCY);
    assert_contains(rm_message(rm, holder), "models/m#0.txt");
    replace(&s, "models/m", "side");
    assert_ok(rm_wait(rm, holder, RM_FOREVER));
    assert_string_equal(model_of(&s, holder)->copied, "two");
    replace(&s, "models/side", "three");
    UPDATE_UNTIL(rm, strcmp(model_of(&s, holder)->copied, "three") == 0);
    stop(&s);
}

static rm_result load_pipeline(rm_load *load, void *user)
{
    return rm_load_bytes(load).data ? RM_ERR_CORRUPT : load_model(load, user);
}

static void a_loader_with_no_file_looks_for_none_and_follows_its_dependencies(void **state)
{
    scene s = {0};
    start(state, &s);
    rm_manager *rm = s.f->rm;
    generated files = {0};
    rm_loader_desc loader = {.type = s.model,
                             .extensions = "pipeline",
                             .load = load_pipeline,
                             .main_thread = true,
                             .user = &s,
                             .no_file = true};
    assert_ok(rm_register_loader(rm, &loader));
    mount_generated(rm, &files, &(rm_mount_desc){.at = "made"});
    rm_request request = {.type = s.model, .name = "made/sky.pipeline", .params = "kind=0;on=a.txt"};
    rm_handle pipeline = fixture_hold(s.f, rm_acquire_ex(rm, &request));
    assert_string_equal(model_of(&s, pipeline)->copied, "one");
    assert_int_equal(files.opens, 0);

    replace(&s, "made/sky.pipeline", "a file of its name means nothing to it");
    assert_ok(rm_status(rm, fixture_hold(s.f, acquire_model(&s, "kind=0;on=a.txt;blind"))));
    assert_ok(rm_update(rm, RM_FOREVER));
    assert_int_equal(s.model_loads, 2);
    replace(&s, "a.txt", "two");
    UPDATE_UNTIL(rm, strcmp(model_of(&s, pipeline)->copied, "two") == 0);
    stop(&s);
}

/* With workers, each of these meets the loads of the last at a different point. */
static void embedded_bytes_are_freed_once_whatever_interrupts_their_loads(void **state)
{
    const char *ways[] = {"kind=3;embed=kept;blind", "kind=4;embed=allocated", "kind=0;embed=borrowed"};
    scene s = {0};
    start(state, &s);
    rm_manager *rm = s.f->rm;
    rm_handle holders[3] = {0};
    uint64_t dice = 17;
    for (int i = 0; i < 1500; i++) {
        size_t which = roll(&dice, 3), move = roll(&dice, 10);
        rm_handle *holder = &holders[which];
        if (!holder->bits)
            *holder = rm_acquire_ex(rm, &(rm_request){s.model, "models/m", .params = ways[which], .async = true});
        else if (move == 0 && rm_release(rm, *holder) == RM_OK)
            *holder = rm_null_handle();
        else if (move == 1)
            assert_ok(rm_reload_type(rm, which ? s.model : s.gpu));
        else if (move == 2)
            assert_ok(rm_device_lost(rm, which ? RM_ANY_TYPE : s.gpu));
        else if (move == 3)
            rm_collect(rm);
        else if (move == 4)
            assert_ok(rm_wait(rm, *holder, RM_FOREVER));
        else
            assert_ok(rm_update(rm, 0));
    }
    for (size_t i = 0; i < 3; i++)
        rm_release(rm, holders[i]);
    stop(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(a_link_reloads_alone_and_its_old_data_is_freed),
        WITH_EACH_MANAGER(a_link_or_an_input_that_fails_fails_its_holder_until_it_is_mended),
        WITH_EACH_MANAGER(an_input_is_let_go_and_its_files_still_reload_the_holder),
        WITH_EACH_MANAGER(both_kinds_together_are_a_hard_dependency),
        WITH_EACH_MANAGER(embedded_bytes_outlive_their_holder_and_are_copied_only_if_they_must_be),
        WITH_EACH_MANAGER(embedded_bytes_follow_their_holders_file_and_their_own_side_files),
        WITH_EACH_MANAGER(embedded_bytes_are_freed_once_whatever_interrupts_their_loads),
        WITH_EACH_MANAGER(a_loader_with_no_file_looks_for_none_and_follows_its_dependencies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
