/* Acquiring and releasing: identity, references, failures, ids and adoption. */
#include "nodes.h"

static rm_handle take_with(world *w, const char *name, const char *params)
{
    return rm_acquire_ex(w->rm, &(rm_request){.type = w->node, .name = name, .params = params});
}

static void every_spelling_of_a_name_is_one_resource(void **state)
{
    world *w = *state;
    put(w, "ui/logo", "value 3");
    rm_handle first = hold(w, "UI\\Logo");
    assert_int_equal(hold(w, "/ui//x/../logo").bits, first.bits);
    assert_int_equal(value_of(w, first), 3);
    assert_string_equal(rm_name(w->rm, first), "UI/Logo");
    assert_int_equal(rm_refcount(w->rm, first), 2);
    assert_string_equal(journal_names(w, "load"), "UI/Logo ");
}

static void a_long_name_is_found_in_any_spelling_but_not_in_a_bad_one(void **state)
{
    world *w = *state;
    put(w, "textures/world/props/crate", "value 3");
    rm_handle first = hold(w, "textures/world/props/crate");
    const char *spellings[] = {"textures/world/props/crate", "Textures/world/props/crate", "textures/world/props/cratE",
                               "textures\\world/props/crate", "textures/world/./props//crate"};
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        assert_int_equal(fixture_hold(w->f, rm_acquire(w->rm, w->node, spellings[i])).bits, first.bits);
    assert_int_equal(fixture_hold(w->f, rm_acquire(w->rm, w->node, "../textures/world/props/crate")).bits, 0);
    assert_int_equal(fixture_hold(w->f, rm_acquire(w->rm, w->node, "textures\x0Fworld/props/crate")).bits, 0);
    assert_int_equal(rm_last_result(), RM_ERR_NAME);
    assert_int_equal(rm_refcount(w->rm, first), 6);
}

static void params_are_part_of_the_identity_but_their_order_is_not(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    rm_handle plain = hold(w, "a"), more = fixture_hold(w->f, take_with(w, "a", "add=10;x=1"));
    assert_int_equal(value_of(w, plain), 1);
    assert_int_equal(value_of(w, more), 11);
    assert_int_equal(fixture_hold(w->f, take_with(w, "a", "x=1;add=10")).bits, more.bits);
    assert_int_equal(fixture_hold(w->f, take_with(w, "a", "")).bits, plain.bits);
    assert_int_equal(value_of(w, fixture_hold(w->f, take_with(w, "a", "add=20;x=1"))), 21);
}

static void a_released_handle_is_stale_but_its_resource_stays_cached(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    rm_handle a = take(w, "a");
    assert_ok(rm_release(w->rm, a));
    assert_null(rm_get(w->rm, a));
    assert_result(rm_status(w->rm, a), RM_ERR_STALE);
    assert_result(rm_retain(w->rm, a), RM_ERR_STALE);
    assert_result(rm_release(w->rm, a), RM_ERR_STALE);
    assert_result(rm_wait(w->rm, a, 0), RM_ERR_STALE);
    assert_string_equal(rm_name(w->rm, a), "");
    assert_int_equal(rm_type_of(w->rm, a) + rm_refcount(w->rm, a) + rm_revision(w->rm, a), 0);
    assert_ok(rm_release(w->rm, rm_null_handle()));
    assert_int_equal(hold(w, "a").bits, a.bits);
    assert_int_equal(times(w, "load a"), 1);
}

static void the_hit_path_allocates_nothing(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    rm_id id = rm_intern(w->rm, "a");
    rm_handle a = rm_acquire_id(w->rm, w->node, id), with_params = fixture_hold(w->f, take_with(w, "a", "b=1;a=2"));
    size_t before = counting_allocator_counts(&w->f->memory).allocations;
    assert_ok(rm_release(w->rm, a));
    assert_int_equal(hold(w, "./A").bits, a.bits);
    assert_int_equal(hold_async(w, "a").bits, a.bits);
    assert_int_equal(fixture_hold(w->f, rm_acquire_id(w->rm, w->node, id)).bits, a.bits);
    assert_int_equal(fixture_hold(w->f, take_with(w, "a", "a=2;b=1")).bits, with_params.bits);
    assert_ok(rm_retain(w->rm, fixture_hold(w->f, a)));
    assert_int_equal(value_of(w, a), 1);
    assert_int_equal(counting_allocator_counts(&w->f->memory).allocations, before);
}

static void misuse_and_bad_names_give_the_null_handle(void **state)
{
    world *w = *state;
    assert_int_equal(take(w, "../up").bits, 0);
    assert_result(rm_last_result(), RM_ERR_NAME);
    assert_int_equal(rm_acquire(w->rm, 99, "a").bits, 0);
    assert_contains(rm_last_message(), "99 is not a registered type");
    assert_int_equal(rm_acquire(w->rm, RM_ANY_TYPE, "a").bits + rm_acquire(w->rm, w->node, NULL).bits, 0);
    assert_int_equal(rm_acquire(NULL, w->node, "a").bits + rm_acquire_ex(w->rm, NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
    assert_null(rm_get(NULL, (rm_handle){1}));
    assert_int_equal(rm_destroy(NULL), 0);
}

static void a_failure_has_a_handle_a_message_and_a_placeholder(void **state)
{
    world *w = *state;
    const node loading = {.value = 100}, failed = {.value = 200};
    put(w, "logo.png", "");
    rm_handle typo = hold(w, "logo.pgn");
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    assert_result(rm_status(w->rm, typo), RM_ERR_NOT_FOUND);
    assert_contains(rm_message(w->rm, typo), "node \"logo.pgn\": not found in ");
    assert_contains(rm_message(w->rm, typo), "did you mean \"logo.png\"?");
    assert_null(rm_get(w->rm, typo));
    uint32_t revision = rm_revision(w->rm, typo);
    assert_ok(rm_set_placeholders(w->rm, w->node, &loading, &failed));
    assert_int_equal(value_of(w, typo), 200);
    assert_true(rm_revision(w->rm, typo) > revision);
    WAIT_UNTIL(log_capture_count(&w->f->log, RM_LOG_WARNING, "logo.pgn") == 1);
}

static void a_failure_is_retried_only_once_it_is_unreferenced(void **state)
{
    world *w = *state;
    put(w, "a", "fail");
    rm_handle failure = take(w, "a");
    assert_string_equal(rm_message(w->rm, failure), "node \"a\": told to fail");
    assert_int_equal(times(w, "unload a"), 1);
    put(w, "a", "value 2");
    assert_int_equal(take(w, "a").bits, failure.bits);
    assert_result(rm_status(w->rm, failure), RM_ERR_CORRUPT);
    assert_ok(rm_release(w->rm, failure));
    assert_ok(rm_release(w->rm, failure));
    assert_int_equal(value_of(w, hold(w, "a")), 2);
}

static void only_an_interned_id_can_be_acquired(void **state)
{
    world *w = *state;
    put(w, "a", "value 1");
    rm_handle a = hold(w, "a");
    assert_int_equal(fixture_hold(w->f, rm_acquire_id(w->rm, w->node, rm_hash_name("a"))).bits, 0);
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    assert_int_equal(rm_intern(w->rm, "./A"), rm_hash_name("a"));
    assert_int_equal(rm_intern(w->rm, "a"), rm_hash_name("a"));
    assert_int_equal(fixture_hold(w->f, rm_acquire_id(w->rm, w->node, rm_hash_name("a"))).bits, a.bits);
}

static void two_names_with_one_id_are_two_resources_and_only_one_is_interned(void **state)
{
    world *w = *state;
    const char *first = COLLIDING_NAME_1, *second = COLLIDING_NAME_2;
    assert_int_equal(rm_hash_name(first), rm_hash_name(second));
    put(w, first, "value 1");
    put(w, second, "value 2");
    rm_id id = rm_intern(w->rm, first);
    assert_int_equal(rm_intern(w->rm, second), 0);
    assert_result(rm_last_result(), RM_ERR_EXISTS);

    assert_int_equal(value_of(w, hold(w, second)), 2);
    assert_int_equal(value_of(w, fixture_hold(w->f, rm_acquire_id(w->rm, w->node, id))), 1);
    assert_int_equal(value_of(w, hold(w, first)), 1);
    assert_int_equal(value_of(w, hold(w, second)), 2);
}

static void count_unload(void *data, void *user)
{
    (void)data;
    ++*(_Atomic int *)user;
}

static void adopted_data_is_found_by_name_editable_and_never_finalized(void **state)
{
    world *w = *state;
    node made = {.value = 5};
    _Atomic int unloads = 0;
    rm_handle adopted = rm_adopt(w->rm, w->gpu, "made.gpu", &made, 64, count_unload, &unloads);
    assert_int_equal(take(w, "Made.gpu").bits, adopted.bits);
    assert_ptr_equal(rm_edit(w->rm, adopted), &made);
    assert_int_equal(rm_get_stats(w->rm, w->gpu).bytes, 64);
    assert_int_equal(rm_adopt(w->rm, w->gpu, "made.gpu", &made, 0, count_unload, &unloads).bits, 0);
    assert_result(rm_last_result(), RM_ERR_EXISTS);
    assert_result(rm_reload(w->rm, adopted), RM_ERR_UNSUPPORTED);
    assert_int_equal(world_destroy_manager(w), 1);
    assert_int_equal(unloads, 1);
    assert_string_equal(journal_names(w, "dispose"), "");
    assert_logged(&w->f->log, "made.gpu");
}

static void what_is_only_cached_gives_its_name_to_adopted_data(void **state)
{
    world *w = *state;
    node made = {.value = 5};
    put(w, "a", "value 1");
    visit_once(w, "a");
    assert_int_not_equal(fixture_hold(w->f, rm_adopt(w->rm, w->node, "a", &made, 0, NULL, NULL)).bits, 0);
    assert_int_equal(value_of(w, hold(w, "a")), 5);
}

static void get_as_accepts_the_type_and_its_bases(void **state)
{
    world *w = *state;
    int object;
    rm_type child = rm_register_type(w->rm, &(rm_type_desc){.name = "child", .base = w->node});
    rm_type grandchild = rm_register_type(w->rm, &(rm_type_desc){.name = "grandchild", .base = child});
    rm_handle handle = fixture_hold(w->f, rm_adopt(w->rm, child, NULL, &object, 0, NULL, NULL));
    assert_ptr_equal(rm_get_as(w->rm, handle, child), &object);
    assert_ptr_equal(rm_get_as(w->rm, handle, w->node), &object);
    assert_null(rm_get_as(w->rm, handle, grandchild));
    assert_null(rm_get_as(w->rm, handle, 0));
}

static void type_names_are_unique_and_types_are_limited(void **state)
{
    world *w = *state;
    assert_int_equal(rm_register_type(w->rm, &(rm_type_desc){.name = "Node"}), 0);
    assert_result(rm_last_result(), RM_ERR_EXISTS);
    assert_int_equal(rm_find_type(w->rm, "gpu"), w->gpu);
    assert_int_equal(rm_find_type(w->rm, "nothing"), 0);
    char name[16];
    rm_type last = 0;
    for (rm_type type = w->part; type; type = rm_register_type(w->rm, &(rm_type_desc){.name = name})) {
        last = type;
        snprintf(name, sizeof name, "t%u", (unsigned)type);
    }
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    assert_int_equal(last, 256);
}

static void a_million_names_give_a_million_resources_and_no_more_fit(void **state)
{
    (void)state;
    const uint32_t count = SCALED(1000000);
    static char objects[1000000];
    rm_manager *rm = rm_create(&(rm_config){.log_level = RM_LOG_ERROR});
    rm_type type = rm_register_type(rm, &(rm_type_desc){.name = "byte"});
    char name[32];
    size_t wrong = 0;
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < count; i++) {
            snprintf(name, sizeof name, "things/%u", (unsigned)i);
            rm_handle handle =
                round ? rm_acquire(rm, type, name) : rm_adopt(rm, type, name, &objects[i], 1, NULL, NULL);
            wrong += rm_get(rm, handle) != &objects[i];
        }
    }
    assert_int_equal(wrong, 0);
    assert_int_equal(rm_get_stats(rm, type).resident, count);
    if (count == sizeof objects) {
        assert_int_equal(rm_acquire_async(rm, type, "one more").bits, 0);
        assert_result(rm_last_result(), RM_ERR_LIMIT);
    }
    assert_int_equal(rm_destroy(rm), count);
}

static void free_attachment(void *data)
{
    *(int *)data = 0;
}

static void an_attachment_lives_as_long_as_the_manager(void **state)
{
    world *w = *state;
    int alive = 1;
    assert_ok(rm_attach(w->rm, "module", &alive, free_attachment));
    assert_result(rm_attach(w->rm, "module", &alive, NULL), RM_ERR_EXISTS);
    assert_ptr_equal(rm_find_attachment(w->rm, "module"), &alive);
    assert_null(rm_find_attachment(w->rm, "other"));
    world_destroy_manager(w);
    assert_int_equal(alive, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(every_spelling_of_a_name_is_one_resource),
        IN_WORLD(a_long_name_is_found_in_any_spelling_but_not_in_a_bad_one, 0),
        IN_EACH_WORLD(params_are_part_of_the_identity_but_their_order_is_not),
        IN_EACH_WORLD(a_released_handle_is_stale_but_its_resource_stays_cached),
        IN_EACH_WORLD(the_hit_path_allocates_nothing),
        IN_WORLD(misuse_and_bad_names_give_the_null_handle, 0),
        IN_EACH_WORLD(a_failure_has_a_handle_a_message_and_a_placeholder),
        IN_EACH_WORLD(a_failure_is_retried_only_once_it_is_unreferenced),
        IN_WORLD(only_an_interned_id_can_be_acquired, 0),
        IN_WORLD(two_names_with_one_id_are_two_resources_and_only_one_is_interned, 0),
        IN_EACH_WORLD(adopted_data_is_found_by_name_editable_and_never_finalized),
        IN_WORLD(what_is_only_cached_gives_its_name_to_adopted_data, 0),
        IN_WORLD(get_as_accepts_the_type_and_its_bases, 0),
        IN_WORLD(type_names_are_unique_and_types_are_limited, 0),
        cmocka_unit_test(a_million_names_give_a_million_resources_and_no_more_fit),
        IN_WORLD(an_attachment_lives_as_long_as_the_manager, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
