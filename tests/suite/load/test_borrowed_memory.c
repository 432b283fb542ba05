/* Memory that the scheduler lends to callbacks: kept files, and the names that the eviction hook sees. */
#include "nodes.h"

#define LARGE ((size_t)4 << 20)
#define SMALL ((size_t)40 << 10)

/* A file that starts with 'k' is kept, and one that starts with 'l' is looked at first. */
static rm_result load_file(rm_load *load, void *user)
{
    char kind = rm_load_name(load)[0];
    rm_bytes seen = kind == 'k' ? (rm_bytes){0} : rm_load_bytes(load);
    rm_bytes kept = kind == 'k' || kind == 'l' ? rm_load_keep_bytes(load) : seen;
    rm_load_set_data(load, kind == 'k' || kind == 'l' ? (void *)kept.data : user, 0);
    return !seen.data || seen.data == kept.data ? RM_OK : RM_ERR_CORRUPT;
}

static rm_type add_type(fixture *f, const char *name)
{
    rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = name});
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = type, .load = load_file, .user = f}));
    return type;
}

/* Leaves a large buffer in the pool. */
static void load_large_files(fixture *f, rm_type type)
{
    char *bytes = calloc(1, LARGE);
    scratch_write(f->folder, "big", bytes, LARGE);
    bytes[SMALL - 1] = 7;
    scratch_write(f->folder, "kept", bytes, SMALL);
    scratch_write(f->folder, "looked at", bytes, SMALL);
    free(bytes);
    assert_ok(rm_release(f->rm, rm_acquire(f->rm, type, "big")));
}

/* What the manager still has once it has freed its pool. */
static size_t bytes_kept_for(fixture *f, rm_type type, const char *name, size_t *counted)
{
    rm_handle handle = rm_acquire(f->rm, type, name);
    assert_ok(rm_status(f->rm, handle));
    assert_int_equal(((const char *)rm_get(f->rm, handle))[SMALL - 1], 7);
    rm_collect(f->rm);
    size_t live = counting_allocator_counts(&f->memory).live_bytes;
    *counted = rm_get_stats(f->rm, type).bytes;
    assert_ok(rm_release(f->rm, handle));
    return live;
}

static void a_types_first_kept_file_does_not_keep_a_large_pooled_buffer(void **state)
{
    fixture *f = *state;
    size_t counted;
    load_large_files(f, add_type(f, "other"));
    assert_true(bytes_kept_for(f, add_type(f, "keeper"), "looked at", &counted) < LARGE / 2);
    assert_int_equal(counted, SMALL);
}

static void nor_does_a_type_that_keeps_only_some_files(void **state)
{
    fixture *f = *state;
    size_t counted;
    rm_type type = add_type(f, "thing");
    load_large_files(f, type);
    assert_true(bytes_kept_for(f, type, "kept", &counted) < LARGE / 2);
    assert_int_equal(counted, SMALL);
}

static void a_pooled_buffer_that_must_stay_counts_in_full(void **state)
{
    fixture *f = *state;
    size_t counted;
    rm_type type = add_type(f, "thing");
    load_large_files(f, type);
    bytes_kept_for(f, type, "looked at", &counted);
    assert_int_equal(counted, LARGE);
}

static void the_list_of_extensions_is_whole_even_if_one_is_the_types_name(void **state)
{
    fixture *f = *state;
    rm_type map = rm_register_type(f->rm, &(rm_type_desc){.name = "map"});
    const char *extensions[] = {"map", "tmx", "map"};
    for (int i = 0; i < 3; i++)
        rm_register_loader(f->rm, &(rm_loader_desc){.type = map, .extensions = extensions[i], .load = load_file});
    scratch_write_text(f->folder, "a.lvl", "");
    rm_handle handle = rm_acquire(f->rm, map, "a.lvl");
    assert_result(rm_last_result(), RM_ERR_NO_LOADER);
    assert_string_equal(strstr(rm_last_message(), "read map"), "read map, tmx");
    assert_ok(rm_release(f->rm, handle));
}

typedef struct eviction_race {
    world *w;
    char name_afterwards[16];
} eviction_race;

/* Makes the cached texture a load that nobody wants, which is destroyed at once. */
static void *destroy_candidate(void *argument)
{
    world *w = argument;
    rm_queue_pump(w->rm, (rm_queue){1}, RM_FOREVER);
    rm_handle handle = rm_acquire_async(w->rm, w->gpu, "a.gpu");
    rm_device_lost(w->rm, w->gpu);
    rm_release(w->rm, handle);
    rm_get_stats(w->rm, w->gpu);
    /* An allocator is likely to give this record the memory of the last. */
    rm_release(w->rm, rm_acquire_async(w->rm, w->gpu, "b.gpu"));
    return NULL;
}

static void race_in_hook(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    (void)count, (void)reason;
    eviction_race *race = user;
    pthread_t thread;
    if (race->name_afterwards[0] || pthread_create(&thread, NULL, destroy_candidate, race->w) != 0)
        return;
    pthread_join(thread, NULL);
    snprintf(race->name_afterwards, sizeof race->name_afterwards, "%s", candidates[0].name);
}

static void the_hooks_names_outlive_a_candidate_that_another_thread_destroys(void **state)
{
    world *w = *state;
    world_restart(w, NULL, NULL, &(rm_type_desc){.queue = {1}});
    assert_ok(rm_queue_pump(w->rm, (rm_queue){1}, 0));
    put(w, "a.gpu", "value 1");
    visit_once(w, "a.gpu");
    eviction_race race = {.w = w};
    assert_ok(rm_set_eviction_hook(w->rm, race_in_hook, &race));
    rm_trim(w->rm, SIZE_MAX);
    assert_string_equal(race.name_afterwards, "a.gpu");
    assert_ok(rm_set_eviction_hook(w->rm, NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_types_first_kept_file_does_not_keep_a_large_pooled_buffer),
        WITH_MANAGER(nor_does_a_type_that_keeps_only_some_files),
        WITH_MANAGER(a_pooled_buffer_that_must_stay_counts_in_full),
        WITH_MANAGER(the_list_of_extensions_is_whole_even_if_one_is_the_types_name),
        IN_WORLD(the_hooks_names_outlive_a_candidate_that_another_thread_destroys, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
