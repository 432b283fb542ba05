/* Choosing a loader, and what a loader may and may not do. */
#include "nodes.h"

static rm_result load_label(rm_load *load, void *user)
{
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

static bool starts_with_label(rm_bytes head, void *user)
{
    return head.size >= 3 && memcmp(head.data, user, 3) == 0;
}

static rm_type add_type(world *w, const char *name)
{
    return rm_register_type(w->rm, &(rm_type_desc){.name = name});
}

/* Its data is its label, and its probe, if it has one, looks for the label's first three letters. */
static void add_loader(world *w, rm_loader_desc desc, const char *label)
{
    desc.load = desc.load ? desc.load : load_label;
    desc.user = (void *)label;
    assert_ok(rm_register_loader(w->rm, &desc));
}

static const char *outcome(world *w, rm_request request)
{
    rm_handle handle = fixture_hold(w->f, rm_acquire_ex(w->rm, &request));
    return rm_status(w->rm, handle) == RM_OK ? rm_get(w->rm, handle) : rm_message(w->rm, handle);
}

static void the_mimetype_beats_content_which_beats_the_extension(void **state)
{
    world *w = *state;
    rm_type image = add_type(w, "image");
    add_loader(w, (rm_loader_desc){image, "image/png", NULL, "png", starts_with_label}, "PNG");
    add_loader(w, (rm_loader_desc){image, "image/jpeg", NULL, "jpg;JPEG", starts_with_label}, "JPG");
    add_loader(w, (rm_loader_desc){image}, "anything");
    put(w, "liar.jpg", "PNG...");
    put(w, "damaged.Jpeg", "???");
    put(w, "mystery", "???");
    assert_string_equal(outcome(w, (rm_request){image, "liar.jpg"}), "PNG");
    assert_string_equal(outcome(w, (rm_request){image, "liar.jpg", .mimetype = "Image/JPEG"}), "JPG");
    assert_string_equal(outcome(w, (rm_request){image, "damaged.jpeg"}), "JPG");
    assert_string_equal(outcome(w, (rm_request){image, "mystery"}), "anything");
    assert_contains(outcome(w, (rm_request){image, "mystery", .mimetype = "image/gif"}), "no loader reads image/gif");
}

static void the_longest_extension_wins_and_among_equals_the_subsystem_or_the_latest(void **state)
{
    world *w = *state;
    rm_type map = add_type(w, "map");
    add_loader(w, (rm_loader_desc){map, .extensions = "aamap.xml"}, "long");
    add_loader(w, (rm_loader_desc){map, .subsystem = "old", .extensions = "xml"}, "old");
    add_loader(w, (rm_loader_desc){map, .subsystem = "new", .extensions = "xml"}, "new");
    put(w, "a.aamap.xml", "");
    put(w, "notaamap.xml", "");
    assert_string_equal(outcome(w, (rm_request){map, "a.aamap.xml"}), "long");
    assert_string_equal(outcome(w, (rm_request){map, "notaamap.xml"}), "new");
    assert_string_equal(outcome(w, (rm_request){map, "notaamap.xml", .subsystem = "old"}), "old");
    assert_contains(outcome(w, (rm_request){map, "notaamap.xml", .subsystem = "other"}), "subsystem \"other\"");
    assert_int_equal(rm_type_for_name(w->rm, "b.XML"), map);
    add_loader(w, (rm_loader_desc){w->part, .extensions = "xml"}, "rival");
    assert_int_equal(rm_type_for_name(w->rm, "b.xml"), 0);
    assert_result(rm_last_result(), RM_ERR_AMBIGUOUS);
}

static void with_no_loader_the_message_says_what_is_known(void **state)
{
    world *w = *state;
    rm_type image = add_type(w, "image"), sound = add_type(w, "sound");
    add_loader(w, (rm_loader_desc){image, "image/png", NULL, "png", starts_with_label}, "PNG");
    add_loader(w, (rm_loader_desc){sound, "audio/ogg", NULL, "ogg", starts_with_label}, "Ogg");
    put(w, "song.bin", "OggS");
    put(w, "notes.doc", "?");
    assert_string_equal(outcome(w, (rm_request){image, "song.bin"}),
                        "image \"song.bin\": no loader reads audio/ogg as image; there is one for sound");
    assert_result(rm_last_result(), RM_ERR_NO_LOADER);
    assert_contains(outcome(w, (rm_request){image, "notes.doc"}), "reads .doc files as image; its loaders read png");
    assert_contains(outcome(w, (rm_request){w->part, "notes.doc"}), "call rm_register_loader");
}

static void an_unregistered_loader_is_chosen_no_more(void **state)
{
    world *w = *state;
    static const char label[] = "script";
    add_loader(w, (rm_loader_desc){w->part}, "built in");
    add_loader(w, (rm_loader_desc){w->part}, label);
    put(w, "a", "");
    put(w, "b", "");
    assert_string_equal(outcome(w, (rm_request){w->part, "a"}), "script");
    assert_int_equal(rm_unregister_loaders(w->rm, label), 1);
    assert_string_equal(outcome(w, (rm_request){w->part, "b"}), "built in");

    rm_register_text(w->rm);
    assert_int_equal(rm_unregister_loaders(w->rm, NULL), 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
}

static rm_result fail_with_label(rm_load *load, void *user)
{
    return rm_load_fail(load, RM_ERR_CORRUPT, "%s", (const char *)user);
}

static void a_loader_that_fails_does_not_fall_through_to_another(void **state)
{
    world *w = *state;
    add_loader(w, (rm_loader_desc){w->part}, "anything");
    add_loader(w, (rm_loader_desc){w->part, .subsystem = "old", .extensions = "x"}, "old");
    add_loader(w, (rm_loader_desc){w->part, .subsystem = "new", .extensions = "x", .load = fail_with_label}, "refused");
    put(w, "a.x", "");
    assert_string_equal(outcome(w, (rm_request){w->part, "a.x"}), "part \"a.x\": refused");
    assert_string_equal(outcome(w, (rm_request){w->part, "a.x", .subsystem = "old"}), "old");
}

/* Makes five calls that no callback may make, with "a" resident. */
static int count_refusals(world *w)
{
    rm_handle resident = take_async(w, "a");
    int refused = take(w, "a").bits == 0 && rm_last_result() == RM_ERR_WRONG_THREAD;
    refused += rm_wait(w->rm, resident, 0) == RM_ERR_WRONG_THREAD;
    refused += rm_update(w->rm, 0) == RM_ERR_WRONG_THREAD;
    rm_fail(RM_OK, "no error");
    refused += !rm_work(w->rm) && rm_last_result() == RM_ERR_WRONG_THREAD;
    rm_fail(RM_OK, "no error");
    refused += !rm_collect(w->rm) && rm_last_result() == RM_ERR_WRONG_THREAD;
    return rm_release(w->rm, resident) == RM_OK ? refused : -1;
}

static rm_result try_forbidden_calls(rm_load *load, void *user)
{
    return rm_load_fail(load, RM_ERR_IO, "%d refused", count_refusals(user));
}

static void a_loader_may_not_block_even_for_a_resident_resource(void **state)
{
    world *w = *state;
    put(w, "a", "");
    hold(w, "a");
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = try_forbidden_calls, .user = w}));
    assert_string_equal(outcome(w, (rm_request){w->part, "a"}), "part \"a\": 5 refused");
}

typedef struct refusals {
    world *w;
    _Atomic int finalize, dispose, unload;
} refusals;

static rm_result try_in_finalize(rm_load *load, void *user)
{
    refusals *r = user;
    (void)load;
    r->finalize = count_refusals(r->w);
    return RM_OK;
}

static void try_in_dispose(void *data, bool device_lost, void *user)
{
    refusals *r = user;
    (void)data;
    (void)device_lost;
    r->dispose = count_refusals(r->w);
}

static void try_in_unload(void *data, void *user)
{
    refusals *r = user;
    (void)data;
    r->unload = count_refusals(r->w);
}

static void finalize_dispose_and_unload_may_not_block_either(void **state)
{
    world *w = *state;
    refusals r = {.w = w};
    rm_type_desc desc = {.name = "rash", .finalize = try_in_finalize, .dispose = try_in_dispose, .user = &r};
    rm_type rash = rm_register_type(w->rm, &desc);
    assert_ok(
        rm_register_loader(w->rm, &(rm_loader_desc){rash, .load = load_label, .unload = try_in_unload, .user = &r}));
    put(w, "a", "");
    hold(w, "a");
    assert_ok(rm_release(w->rm, rm_acquire(w->rm, rash, "a")));
    assert_int_equal(rm_collect(w->rm), 1);
    UPDATE_UNTIL(w->rm, r.unload != 0);
    assert_int_equal(r.finalize, 5);
    assert_int_equal(r.dispose, 5);
    assert_int_equal(r.unload, 5);
}

static rm_result stay_pending(rm_load *load, void *user)
{
    rm_load_depend(load, ((world *)user)->node, "a");
    return RM_PENDING;
}

static void pending_with_nothing_new_to_wait_for_is_an_error(void **state)
{
    world *w = *state;
    put(w, "a", "");
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = stay_pending, .user = w}));
    assert_contains(outcome(w, (rm_request){w->part, "a"}), "no new dependency");
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
}

static rm_result keep_file(rm_load *load, void *user)
{
    (void)user;
    rm_bytes bytes = rm_load_bytes(load);
    if (rm_load_keep_bytes(load).data != bytes.data || (uintptr_t)bytes.data % 16 != 0)
        return rm_load_fail(load, RM_ERR_IO, "copied or not aligned");
    rm_load_set_data(load, (void *)bytes.data, 0);
    return RM_OK;
}

static void kept_bytes_are_not_copied_count_and_outlive_their_mount(void **state)
{
    world *w = *state;
    static const char odd[] = "-text";
    put(w, "on disk", "");
    scratch_write(w->f->folder, "on disk", "file", 5);
    rm_mount memory = rm_mount_memory(w->rm, &(rm_memory_file){"in memory", odd + 1, 5}, 1, NULL);
    add_loader(w, (rm_loader_desc){w->part, .load = keep_file}, NULL);
    assert_string_equal(outcome(w, (rm_request){w->part, "on disk"}), "file");
    const char *text = outcome(w, (rm_request){w->part, "in memory"});
    assert_int_equal(rm_get_stats(w->rm, w->part).bytes, 10);
    assert_ok(rm_unmount(w->rm, memory));
    UPDATE_UNTIL(w->rm, times(w, "failed in memory") == 1);
    assert_string_equal(text, "text");
}

static rm_result read_last_byte(rm_load *load, void *user)
{
    (void)user;
    char *last = rm_load_alloc(load, 2);
    rm_stream *stream = rm_load_stream(load);
    size_t got;
    if (!last || !strstr(rm_load_path(load), "big"))
        return RM_ERR_IO;
    last[1] = '\0';
    rm_load_set_data(load, last, 0);
    rm_stream_seek(stream, rm_stream_size(stream) - 1);
    return rm_stream_read(stream, last, 1, &got);
}

static void a_file_over_the_limit_is_refused_unless_its_loader_streams(void **state)
{
    world *w = *state;
    world_restart(w, &(rm_config){.limits.file_bytes = 8}, NULL, NULL);
    put(w, "big", "value 1; value 2!");
    rm_handle big = hold(w, "big");
    assert_result(rm_status(w->rm, big), RM_ERR_LIMIT);
    assert_contains(rm_message(w->rm, big), "limits.file_bytes");
    add_loader(w, (rm_loader_desc){w->part, .load = read_last_byte, .stream = true}, NULL);
    assert_string_equal(outcome(w, (rm_request){w->part, "big"}), "!");
}

static bool probe_script(rm_bytes head, void *user)
{
    world *w = user;
    w->foreign_uploads += !pthread_equal(pthread_self(), w->main_thread);
    return head.size > 0;
}

static rm_result load_script(rm_load *load, void *user)
{
    probe_script(rm_load_bytes(load), user);
    rm_load_set_data(load, user, 0);
    ((world *)user)->live++;
    return RM_OK;
}

static void unload_script(void *data, void *user)
{
    probe_script((rm_bytes){data, 1}, user);
    ((world *)user)->live--;
}

static void a_main_thread_loader_probes_loads_and_unloads_on_main(void **state)
{
    world *w = *state;
    add_loader(w, (rm_loader_desc){w->part}, "for empty files");
    rm_loader_desc desc = {w->part, .probe = probe_script, .load = load_script, .unload = unload_script, true, w};
    assert_ok(rm_register_loader(w->rm, &desc));
    put(w, "script", "print");
    put(w, "empty", "");
    rm_handle script = rm_acquire_async(w->rm, w->part, "script"),
              empty = fixture_hold(w->f, rm_acquire_async(w->rm, w->part, "empty"));
    UPDATE_UNTIL(w->rm, rm_get(w->rm, script) && rm_get(w->rm, empty));
    assert_ptr_equal(rm_get(w->rm, script), w);
    assert_string_equal(rm_get(w->rm, empty), "for empty files");
    assert_ok(rm_release(w->rm, script));
    assert_int_equal(rm_collect(w->rm), 1);
    assert_int_equal(w->live, 0);
    assert_int_equal(w->foreign_uploads, 0);
}

#define SCRATCH_SIZE ((size_t)1 << 20)

static rm_result use_scratch(rm_load *load, void *user)
{
    rm_load_set_data(load, user, 0);
    return rm_load_scratch(load, SCRATCH_SIZE) ? RM_OK : RM_ERR_NO_MEMORY;
}

static size_t bytes_after_updates(world *w, int updates)
{
    while (updates-- > 0)
        assert_ok(rm_update(w->rm, RM_FOREVER));
    return counting_allocator_counts(&w->f->memory).live_bytes;
}

static void scratch_memory_outlasts_a_short_rest_but_not_a_long_one(void **state)
{
    world *w = *state;
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){w->part, .load = use_scratch, .user = w}));
    for (char name[] = "a"; name[0] <= 'c'; name[0]++) {
        put(w, name, "");
        assert_ok(rm_status(w->rm, fixture_hold(w->f, rm_acquire(w->rm, w->part, name))));
        assert_in_range(bytes_after_updates(w, 40), SCRATCH_SIZE, 2 * SCRATCH_SIZE - 1);
    }
    assert_in_range(bytes_after_updates(w, 40), 0, SCRATCH_SIZE - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(the_mimetype_beats_content_which_beats_the_extension),
        IN_WORLD(the_longest_extension_wins_and_among_equals_the_subsystem_or_the_latest, 0),
        IN_WORLD(with_no_loader_the_message_says_what_is_known, 0),
        IN_WORLD(an_unregistered_loader_is_chosen_no_more, 0),
        IN_WORLD(a_loader_that_fails_does_not_fall_through_to_another, 0),
        IN_EACH_WORLD(a_loader_may_not_block_even_for_a_resident_resource),
        IN_EACH_WORLD(finalize_dispose_and_unload_may_not_block_either),
        IN_EACH_WORLD(pending_with_nothing_new_to_wait_for_is_an_error),
        IN_EACH_WORLD(kept_bytes_are_not_copied_count_and_outlive_their_mount),
        IN_EACH_WORLD(a_file_over_the_limit_is_refused_unless_its_loader_streams),
        IN_EACH_WORLD(a_main_thread_loader_probes_loads_and_unloads_on_main),
        IN_WORLD(scratch_memory_outlasts_a_short_rest_but_not_a_long_one, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
