/* What lies in and beside a resource's slot: its name, its type, its place in the cache, and its data once it is
 * evicted. */
#include "crowd.h"
#include "dice.h"

static void write_value(const char *word, int number, char commands[COMMANDS_SIZE])
{
    (void)word;
    SAY("value %d", number);
}

static void count_unload(void *data, void *count)
{
    (void)data;
    ++*(size_t *)count;
}

static void keys_of_every_length_are_found_and_their_names_stay_in_place(void **state)
{
    enum { LONGEST = 70 };
    world *w = with_crowd(state, write_value);
    char name[LONGEST + 1];
    rm_handle plain[LONGEST], variant[LONGEST];
    const char *names[LONGEST];
    for (int round = 0; round < 2; round++) {
        memset(name, 0, sizeof name);
        for (int i = 0; i < LONGEST; i++) {
            name[i] = round ? 'A' : 'a';
            rm_handle found = hold(w, name);
            rm_handle found_variant =
                fixture_hold(w->f, rm_acquire_ex(w->rm, &(rm_request){.type = w->node, .name = name, .params = "b=1"}));
            if (round == 0) {
                plain[i] = found;
                variant[i] = found_variant;
                names[i] = rm_name(w->rm, found);
                assert_ok(rm_reload(w->rm, found));
            }
            assert_true(found.bits == plain[i].bits && found_variant.bits == variant[i].bits);
            assert_int_not_equal(found.bits, found_variant.bits);
            assert_ptr_equal(rm_name(w->rm, found), names[i]);
            assert_true(strlen(names[i]) == (size_t)i + 1 && strspn(names[i], "a") == (size_t)i + 1);
            assert_string_equal(rm_name(w->rm, found_variant), names[i]);
        }
        for (int i = 0; i < 3 * (int)RMI_CHUNK_SLOTS; i++)
            visit_once(w, numbered("other", i, ""));
        run_updates(w, 3);
        rm_collect(w->rm);
    }
}

static void the_last_type_is_told_from_the_others(void **state)
{
    world *w = *state;
    rm_type last = 0;
    while (last < RM_MAX_TYPES)
        assert_int_not_equal(last = rm_register_type(w->rm, &(rm_type_desc){.name = numbered("t", (int)last, "")}), 0);
    rm_handle handle = fixture_hold(w->f, rm_adopt(w->rm, last, "a", w, 1, NULL, NULL));
    assert_int_equal(rm_type_of(w->rm, handle), RM_MAX_TYPES);
    assert_int_equal(fixture_hold(w->f, rm_acquire(w->rm, last, "a")).bits, handle.bits);
    for (int bit = 9; bit < 32; bit++)
        assert_true(rm_handle_is_null(rm_acquire(w->rm, last | UINT32_C(1) << bit, "a")));
}

/* Updates evict far faster than they unload. */
static void data_that_waits_to_be_unloaded_keeps_no_slot_from_a_new_resource(void **state)
{
    enum { COUNT = 2048 };
    static size_t unloads;
    world *w = *state;
    w->quiet = true;
    assert_ok(rm_set_keep_ms(w->rm, w->part, RM_KEEP_NONE));
    rm_handle last = rm_null_handle();
    for (int i = 0; i < COUNT; i++)
        assert_ok(
            rm_release(w->rm, last = rm_adopt(w->rm, w->part, numbered("old", i, ""), w, 1, count_unload, &unloads)));
    SHORT_UPDATES_UNTIL(w, resident(w, w->part) == 0);
    assert_in_range(unloads, 0, COUNT / 2);
    assert_true(!rm_get(w->rm, last) && rm_why(w->rm, last, NULL, 0) == 0);

    counting_allocator_refuse(&w->f->memory, 1, 1);
    assert_true(rm_handle_is_null(rm_adopt(w->rm, w->part, "new", w, 1, NULL, NULL)));
    assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
    for (int i = 0; i < COUNT; i++) {
        rm_handle handle = fixture_hold(w->f, rm_adopt(w->rm, w->part, numbered("new", i, ""), w, 1, NULL, NULL));
        assert_true(handle.bits && rm_handle_index(handle) < COUNT);
    }
    run_updates(w, 1);
    assert_int_equal(unloads, COUNT);
}

static void note_eviction(void *data, void *user)
{
    *(int **)user = data;
}

/* Reviews happen inside updates and between them, in whole and in part, and each way must keep the order. */
static void hits_on_cached_resources_keep_the_order_of_their_use(void **state)
{
    enum { COUNT = 700 };
    static int last_use[COUNT];
    int *evicted = NULL, uses = 0;
    world *w = *state;
    w->quiet = true;
    for (int i = 0; i < COUNT; i++) {
        last_use[i] = ++uses;
        assert_ok(rm_release(w->rm,
                             rm_adopt(w->rm, w->part, numbered("n", i, ""), &last_use[i], 1, note_eviction, &evicted)));
    }
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++) {
        run_updates(w, (int)roll(&seed, 2));
        rm_trim(w->rm, 0);
        size_t start = roll(&seed, COUNT), count = roll(&seed, round % 4 ? 20 : COUNT);
        for (size_t i = 0; i < count; i++) {
            size_t number = (start + i * 3) % COUNT;
            last_use[number] = ++uses;
            assert_ok(rm_release(w->rm, rm_acquire(w->rm, w->part, numbered("n", (int)number, ""))));
            if (roll(&seed, 300) == 0)
                rm_update(w->rm, 0);
        }
        if (roll(&seed, 2))
            rm_update(w->rm, roll(&seed, 2) ? 0 : RM_FOREVER);
    }
    for (int i = 0, previous = 0; i < COUNT; i++) {
        assert_int_equal(rm_trim(w->rm, 1), 1);
        assert_true(evicted && *evicted > previous);
        previous = *evicted;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(keys_of_every_length_are_found_and_their_names_stay_in_place, 0),
        IN_WORLD(the_last_type_is_told_from_the_others, 0),
        IN_WORLD(data_that_waits_to_be_unloaded_keeps_no_slot_from_a_new_resource, 0),
        IN_WORLD(hits_on_cached_resources_keep_the_order_of_their_use, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
