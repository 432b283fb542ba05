/* Manifests in a manager: their files, checksums, wrappers, a host's own type, and Armagetron's resources. */
#include "support.h"

#define SAMPLES PROJECT_ROOT "/tests/formats/manifest-1"
#define SHA256_OF_ABC "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static const char *text_of(fixture *f, rm_handle handle)
{
    const rm_text *text = rm_get(f->rm, handle);
    return text ? text->chars : "(none)";
}

static void write_manifest(fixture *f, const char *name, const char *files)
{
    char text[2048];
    snprintf(text, sizeof text, "<Resource name='r'>\n<Files>%s</Files></Resource>", files);
    scratch_write_text(f->folder, name, text);
}

static rm_handle acquire_manifest(fixture *f, const char *name, const char *files)
{
    write_manifest(f, name, files);
    rm_register_text(f->rm);
    return fixture_hold(f, rm_acquire(f->rm, rm_register_manifest(f->rm), name));
}

static const rm_manifest *ready(fixture *f, rm_handle handle)
{
    if (rm_status(f->rm, handle) != RM_OK)
        fail_msg("%s", rm_message(f->rm, handle));
    return rm_get(f->rm, handle);
}

static void eager_files_are_ready_with_their_manifest_and_the_rest_on_demand(void **state)
{
    fixture *f = *state;
    rm_mount_dir(f->rm, SAMPLES, NULL);
    rm_type text = rm_register_text(f->rm), manifest = rm_register_manifest(f->rm);
    assert_int_equal(rm_register_manifest(f->rm), manifest);
    rm_handle handle = rm_acquire(f->rm, manifest, "Ann/maps/pit-1.2.level.xml");
    const rm_manifest *pit = ready(f, handle);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_DEBUG, "not in its place"), 0);

    assert_string_equal(text_of(f, rm_manifest_handle(pit, "intro")), "Welcome to the pit.\n");
    assert_string_equal(text_of(f, rm_manifest_handle(pit, "sign")), "Welcome to the pit.\n");
    const rm_manifest *tune = rm_get_as(f->rm, rm_manifest_handle(pit, "tune"), manifest);
    assert_string_equal(tune->metadata.author, "Bob");
    assert_true(rm_handle_is_null(rm_manifest_handle(pit, "hint")));
    assert_contains(rm_last_message(), "rm_manifest_acquire");

    rm_release(f->rm, handle);
    UPDATE_UNTIL(f->rm, (rm_collect(f->rm), rm_get_stats(f->rm, RM_ANY_TYPE).resident == 0));
    assert_int_equal(rm_get_stats(f->rm, text).bytes, 0);
}

static void lazy_and_streamed_files_come_by_id(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a/lazy.txt", "later");
    scratch_write_text(f->folder, "a/movie.bin", "frames");
    const rm_manifest *m = ready(f, acquire_manifest(f, "a/r.xml",
                                                     "<File id='l' type='text' src='./lazy.txt' load='lazy'/>"
                                                     "<File id='s' src='./movie.bin' load='stream'/>"));
    assert_int_equal(rm_get_stats(f->rm, rm_register_text(f->rm)).loads, 0);
    assert_logged(&f->log, "Anonymous/unsorted/r-1.0.xml");

    rm_handle lazy = rm_manifest_acquire_async(f->rm, m, "l");
    assert_ok(rm_wait(f->rm, lazy, RM_FOREVER));
    assert_string_equal(text_of(f, lazy), "later");
    assert_ok(rm_release(f->rm, lazy));
    rm_stream *movie = rm_manifest_open(f->rm, m, "s");
    assert_int_equal(rm_stream_size(movie), 6);
    rm_stream_close(movie);
    movie = rm_manifest_open_file(f->rm, &m->files[1]);
    assert_int_equal(rm_stream_size(movie), 6);
    rm_stream_close(movie);
    assert_null(rm_manifest_open(f->rm, m, "none"));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
}

static void a_missing_file_fails_its_manifest_unless_it_is_optional(void **state)
{
    fixture *f = *state;
    rm_handle needy = acquire_manifest(f, "a.xml", "<File type='text' src='gone.txt'/>");
    assert_result(rm_status(f->rm, needy), RM_ERR_DEPENDENCY);
    assert_contains(rm_message(f->rm, needy), "gone.txt");

    rm_handle unknown = acquire_manifest(f, "b.xml", "<File type='mesh' src='a.obj'/>");
    assert_result(rm_status(f->rm, unknown), RM_ERR_NO_LOADER);
    assert_contains(rm_message(f->rm, unknown), "line 2, column 8");
    assert_contains(rm_message(f->rm, unknown), "mesh");

    const rm_manifest *m = ready(f, acquire_manifest(f, "c.xml",
                                                     "<File id='t' type='text' src='gone.txt' optional='true'/>"
                                                     "<File id='m' type='mesh' src='a.obj' optional='true'/>"));
    assert_result(rm_status(f->rm, rm_manifest_handle(m, "t")), RM_ERR_NOT_FOUND);
    assert_true(rm_handle_is_null(rm_manifest_handle(m, "m")));

    rm_handle loop = acquire_manifest(f, "d.xml", "<File type='manifest' src='d.xml'/>");
    assert_result(rm_status(f->rm, loop), RM_ERR_CYCLE);
}

/* A type that claims ".word" and the mimetype "text/shout", and whose data is its file and its param "end". */
static rm_result load_word(rm_load *load, void *shout)
{
    rm_bytes bytes = rm_load_bytes(load);
    const char *end = rm_load_param(load, "end");
    char *word = rm_load_alloc(load, 64);
    if (!word)
        return RM_ERR_NO_MEMORY;
    snprintf(word, 64, "%.*s%s%s", (int)bytes.size, (const char *)bytes.data, shout ? "!" : "", end ? end : "");
    rm_load_set_data(load, word, 0);
    return RM_OK;
}

static rm_type register_word(fixture *f)
{
    rm_type word = rm_register_type(f->rm, &(rm_type_desc){.name = "word"});
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = word, .extensions = "word", .load = load_word}));
    rm_loader_desc shout = {
        .type = word, .mimetype = "text/shout", .extensions = "shout", .load = load_word, .user = f};
    assert_ok(rm_register_loader(f->rm, &shout));
    return word;
}

static void a_mimetype_chooses_the_loader_and_an_extension_the_type(void **state)
{
    fixture *f = *state;
    register_word(f);
    scratch_write_text(f->folder, "a.word", "abc");
    const rm_manifest *m = ready(f, acquire_manifest(f, "r.xml",
                                                     "<File id='plain' src='a.word'/>"
                                                     "<File id='loud' src='a.word' mimetype='text/shout'/>"));
    assert_string_equal(rm_get(f->rm, rm_manifest_handle(m, "plain")), "abc");
    assert_string_equal(rm_get(f->rm, rm_manifest_handle(m, "loud")), "abc!");
}

static void a_manifest_stands_for_its_first_file_of_the_type(void **state)
{
    fixture *f = *state;
    rm_type word = register_word(f);
    scratch_write_text(f->folder, "w/one.word", "one");
    write_manifest(f, "w/wall.xml",
                   "<File type='mesh' src='gone'/><File type='WORD' src='./one.word'/><File type='word' src='gone'/>");
    rm_handle early = rm_acquire(f->rm, word, "w/wall.xml");
    assert_result(rm_status(f->rm, early), RM_ERR_NO_LOADER);
    rm_release(f->rm, early);

    rm_register_manifest(f->rm);
    rm_handle wall = fixture_hold(f, rm_acquire(f->rm, word, "w/wall.xml")),
              one = fixture_hold(f, rm_acquire(f->rm, word, "w/one.word"));
    assert_string_equal(rm_get(f->rm, wall), "one");
    assert_ptr_equal(rm_get(f->rm, wall), rm_get(f->rm, one));
    rm_handle asked =
        fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){.type = word, .name = "w/wall.xml", .params = "end=?"}));
    assert_string_equal(rm_get(f->rm, asked), "one?");
    assert_contains(text_of(f, fixture_hold(f, rm_acquire(f->rm, rm_register_text(f->rm), "w/wall.xml"))), "<Resource");

    scratch_write_text(f->folder, "w/one.word", "uno");
    assert_ok(rm_reload(f->rm, one));
    UPDATE_UNTIL(f->rm, strcmp(rm_get(f->rm, wall), "uno") == 0);

    write_manifest(f, "empty.xml", "");
    rm_handle empty = fixture_hold(f, rm_acquire(f->rm, word, "empty.xml"));
    assert_result(rm_status(f->rm, empty), RM_ERR_NO_LOADER);
    assert_contains(rm_message(f->rm, empty), "<File type=\"word\">");
}

static rm_result upload(rm_load *load, void *uploads)
{
    const rm_image *image = rm_load_data(load);
    uint32_t *width = rm_load_alloc(load, sizeof *width);
    if (!width)
        return RM_ERR_NO_MEMORY;
    *width = image->width;
    ++*(int *)uploads;
    rm_load_set_data(load, width, 0);
    return RM_OK;
}

static void a_wrapped_image_and_a_graphic_are_textures_to_the_game(void **state)
{
    fixture *f = *state;
    int uploads = 0;
    rm_type texture = rm_register_type(f->rm, &(rm_type_desc){.name = "texture", .finalize = upload, .user = &uploads});
    assert_ok(rm_register_image_loaders(f->rm, texture));
    scratch_write_text(f->folder, "Ann/wall-1.aatex.ppm", "P6 2 1 255 abcdef");
    const rm_manifest *m = ready(
        f, acquire_manifest(f, "Ann/wall.texture.xml",
                            "<File type='texture' src='./wall-1.aatex.ppm'/>"
                            "<Graphic id='g' author='Ann' category='' name='wall' version='1' extension='ppm'/>"));
    const uint32_t *width = rm_get(f->rm, fixture_hold(f, rm_acquire(f->rm, texture, "Ann/wall.texture.xml")));
    assert_int_equal(*width, 2);
    assert_ptr_equal(rm_get_as(f->rm, rm_manifest_handle(m, "g"), texture), width);
    assert_int_equal(uploads, 1);
}

#if RMI_HAS_SHA256
static void a_sha256_is_checked_however_the_file_is_loaded(void **state)
{
    fixture *f = *state;
    rm_type word = register_word(f);
    scratch_write_text(f->folder, "good.word", "abc");
    scratch_write_text(f->folder, "bad.word", "abd");
    rm_handle eager = acquire_manifest(f, "eager.xml", "<File type='word' src='bad.word' sha256='" SHA256_OF_ABC "'/>");
    assert_result(rm_status(f->rm, eager), RM_ERR_DEPENDENCY);
    assert_contains(rm_message(f->rm, eager), "expects " SHA256_OF_ABC);
    assert_result(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, word, "eager.xml"))), RM_ERR_DEPENDENCY);

    rm_handle unchecked = fixture_hold(f, rm_acquire(f->rm, word, "bad.word")); /* being resident doesn't spare it */
    assert_ok(rm_status(f->rm, unchecked));
    const rm_manifest *m = ready(
        f, acquire_manifest(f, "r.xml",
                            "<File id='good' src='good.word' mimetype='text/shout' sha256='" SHA256_OF_ABC "'/>"
                            "<File id='optional' src='bad.word' optional='1' sha256='" SHA256_OF_ABC "'/>"
                            "<File id='lazy' type='text' src='bad.word' load='lazy' sha256='" SHA256_OF_ABC "'/>"));
    assert_string_equal(rm_get(f->rm, rm_manifest_handle(m, "good")), "abc!");
    assert_result(rm_status(f->rm, rm_manifest_handle(m, "optional")), RM_ERR_CORRUPT);
    assert_result(rm_status(f->rm, fixture_hold(f, rm_manifest_acquire(f->rm, m, "lazy"))), RM_ERR_CORRUPT);
    assert_null(rm_manifest_open(f->rm, m, "lazy"));
    assert_result(rm_last_result(), RM_ERR_CORRUPT);
    rm_stream *stream = rm_manifest_open(f->rm, m, "good");
    assert_non_null(stream);
    assert_int_equal(rm_stream_tell(stream), 0);
    rm_stream_close(stream);
}

static void a_checked_file_keeps_its_data_when_it_changes_on_disk(void **state)
{
    fixture *f = *state;
    rm_type word = register_word(f);
    scratch_write_text(f->folder, "a.word", "abc");
    const rm_manifest *m =
        ready(f, acquire_manifest(f, "r.xml", "<File id='a' src='a.word' sha256='" SHA256_OF_ABC "'/>"));
    rm_handle checked = rm_manifest_handle(m, "a"), plain = fixture_hold(f, rm_acquire(f->rm, word, "a.word"));
    assert_ptr_equal(rm_get(f->rm, checked), rm_get(f->rm, plain));

    scratch_write_text(f->folder, "a.word", "evil");
    assert_ok(rm_reload(f->rm, plain));
    UPDATE_UNTIL(f->rm, strcmp(rm_get(f->rm, plain), "evil") == 0 && *rm_message(f->rm, checked));
    assert_string_equal(rm_get(f->rm, checked), "abc");
}
#else
static void a_sha256_that_cannot_be_checked_is_not_trusted(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt", "abc");
    rm_handle handle = acquire_manifest(f, "r.xml", "<File type='text' src='a.txt' sha256='" SHA256_OF_ABC "'/>");
    assert_result(rm_status(f->rm, handle), RM_ERR_DEPENDENCY);
    assert_contains(rm_message(f->rm, handle), "RESMGR_SHA256");
}
#endif

typedef struct level {
    const rm_manifest *manifest;
    double height;
} level;

static rm_result load_level(rm_load *load, void *user)
{
    (void)user;
    level *l = rm_load_alloc(load, sizeof *l);
    if (!l || !(l->manifest = rm_load_manifest(load)))
        return rm_last_result();
    l->height = 1;
    rm_load_set_data(load, l, 0);
    return rm_xml_number(rm_xml_child(l->manifest->root, "Wall"), "height", &l->height);
}

static void a_hosts_type_gets_the_standard_tags_handled_and_a_tree_for_its_own(void **state)
{
    fixture *f = *state;
    rm_mount_dir(f->rm, SAMPLES, NULL);
    rm_register_text(f->rm);
    rm_type type = rm_register_xml_type(f->rm, "level", load_level, NULL);
    assert_int_equal(rm_type_for_name(f->rm, "a-1.level.xml"), type);
    const rm_manifest *tour = ready(f, acquire_manifest(f, "tour.xml",
                                                        "<ResourceRef id='pit' author='Ann' category='maps' name='pit'"
                                                        " version='1.2' type='level'/>"));
    const level *pit = rm_get_as(f->rm, rm_manifest_handle(tour, "pit"), type);
    assert_true(pit->height == 2.5);
    assert_string_equal(text_of(f, rm_manifest_handle(pit->manifest, "intro")), "Welcome to the pit.\n");

    scratch_write_text(f->folder, "draft.xml", "<Resource name='d'>\n  <Wall height='tall'/></Resource>");
    rm_handle draft = fixture_hold(f, rm_acquire(f->rm, type, "draft.xml"));
    assert_result(rm_status(f->rm, draft), RM_ERR_CORRUPT);
    assert_contains(rm_message(f->rm, draft), "draft.xml");
    assert_contains(rm_message(f->rm, draft), "line 2, column 3");
    assert_contains(rm_message(f->rm, draft), "tall");
}

static void the_managers_limits_hold_for_manifests(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.limits = {.xml_bytes = 100, .xml_depth = 2}}, NULL);
    ready(f, acquire_manifest(f, "small.xml", ""));
    assert_result(rm_status(f->rm, acquire_manifest(f, "deep.xml", "<a/>")), RM_ERR_LIMIT);
    assert_result(rm_status(f->rm, acquire_manifest(f, "long.xml", SHA256_OF_ABC)), RM_ERR_LIMIT);
}

typedef struct survey {
    fixture *f;
    size_t manifests;
    char graphics[4096]; /* in the form of graphic_refs.tsv */
} survey;

static bool survey_resource(const rm_entry *entry, void *user)
{
    survey *s = user;
    rm_manager *rm = s->f->rm;
    rm_handle handle = rm_acquire(rm, rm_register_manifest(rm), entry->name);
    const rm_manifest *manifest = ready(s->f, handle);
    assert_string_equal(manifest->place, entry->name);
    s->manifests++;
    for (size_t i = 0; i < manifest->file_count; i++) {
        const rm_manifest_file *file = &manifest->files[i];
        size_t length = strlen(s->graphics);
        snprintf(s->graphics + length, sizeof s->graphics - length, "%s\t%s\t%s\n", entry->name, file->path,
                 rm_status(rm, file->handle) == RM_OK ? "yes" : "no");
    }
    rm_release(rm, handle);
    return true;
}

static void every_armagetron_resource_loads_in_its_place_with_its_graphics(void **state)
{
    fixture *f = *state;
    rm_mount_dir(f->rm, corpus_path("armagetron/installed"), NULL);
    rm_register_image(f->rm);
    survey s = {.f = f};
    assert_ok(rm_list(f->rm, "**.xml", survey_resource, &s));
    assert_int_equal(s.manifests, 30);

    char *table = slurp_file(corpus_path("armagetron/graphic_refs.tsv"), NULL);
    char *rows = strchr(table, '\n') + 1;
    assert_int_equal(strlen(rows), strlen(s.graphics));
    for (char *row = strtok(rows, "\n"); row; row = strtok(NULL, "\n")) {
        assert_contains(s.graphics, row);
        *strstr(s.graphics, row) = '#';
    }
    free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(eager_files_are_ready_with_their_manifest_and_the_rest_on_demand),
        WITH_EACH_MANAGER(lazy_and_streamed_files_come_by_id),
        WITH_EACH_MANAGER(a_missing_file_fails_its_manifest_unless_it_is_optional),
        WITH_EACH_MANAGER(a_mimetype_chooses_the_loader_and_an_extension_the_type),
        WITH_EACH_MANAGER(a_manifest_stands_for_its_first_file_of_the_type),
        WITH_EACH_MANAGER(a_wrapped_image_and_a_graphic_are_textures_to_the_game),
#if RMI_HAS_SHA256
        WITH_EACH_MANAGER(a_sha256_is_checked_however_the_file_is_loaded),
        WITH_EACH_MANAGER(a_checked_file_keeps_its_data_when_it_changes_on_disk),
#else
        WITH_MANAGER(a_sha256_that_cannot_be_checked_is_not_trusted),
#endif
        WITH_EACH_MANAGER(a_hosts_type_gets_the_standard_tags_handled_and_a_tree_for_its_own),
        WITH_MANAGER(the_managers_limits_hold_for_manifests),
        WITH_EACH_MANAGER(every_armagetron_resource_loads_in_its_place_with_its_graphics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
