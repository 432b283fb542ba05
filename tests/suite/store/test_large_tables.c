/* The handle table and the name index with many resources: growing, filling up, and listing one type. */
#include "crowd.h"
#include "dice.h"

static rm_handle adopt(world *w, rm_type type, const char *name)
{
    rm_handle handle = rm_adopt(w->rm, type, name, w, 1, NULL, NULL);
    assert_false(rm_handle_is_null(handle));
    return handle;
}

/* Adding goes on, and so does removing, while the next table is prepared. */
static void the_name_index_grows_a_little_with_each_name_and_loses_none(void **state)
{
    enum { NAMES = 40000 };
    static rm_handle handles[NAMES];
    world *w = *state;
    w->quiet = true;
    uint64_t seed = 1;
    size_t while_growing = 0;
    for (int i = 0; i < NAMES; i++) {
        assert_work_at_most(w, 16, handles[i] = adopt(w, w->part, numbered("name", i, "")));
        while_growing += w->rm->store.names.next != NULL;
        size_t other = roll(&seed, (size_t)i + 1);
        if (i % 8 == 0 && handles[other].bits) {
            assert_ok(rm_release(w->rm, handles[other]));
            assert_int_equal(rm_collect(w->rm), 1);
            handles[other] = rm_null_handle();
        }
    }
    assert_true(while_growing > 1000 && !w->rm->store.names.next);
    for (int i = 0; i < NAMES; i++) {
        rm_handle found = rm_acquire(w->rm, w->part, numbered("name", i, ""));
        assert_true(handles[i].bits ? found.bits == handles[i].bits : rm_status(w->rm, found) != RM_OK);
        assert_ok(rm_release(w->rm, found));
        assert_ok(rm_release(w->rm, handles[i]));
    }
}

static void many_releases_are_reviewed_in_slices_and_still_age_from_the_next_update(void **state)
{
    enum { COUNT = 20000 };
    world *w = *state;
    w->quiet = true;
    assert_ok(rm_set_keep_ms(w->rm, w->part, RM_KEEP_NONE));
    for (int i = 0; i < COUNT; i++)
        assert_ok(rm_release(w->rm, adopt(w, w->part, numbered("name", i, ""))));
    SHORT_UPDATES_UNTIL(w, w->rm->store.resource_count == 0);

    for (int i = 0; i < COUNT; i++)
        assert_ok(rm_release(w->rm, adopt(w, w->part, numbered("name", i, ""))));
    run_updates(w, 2);
    assert_int_equal(resident(w, w->part), COUNT);
    run_updates(w, 1);
    assert_int_equal(resident(w, w->part), 0);
}

static bool count_resource(const rm_resource_info *info, void *count)
{
    (void)info;
    ++*(size_t *)count;
    return true;
}

static size_t inspected(world *w, rm_type type)
{
    size_t count = 0;
    assert_ok(rm_inspect(w->rm, type, count_resource, &count));
    return count;
}

static void inspecting_a_rare_type_reads_only_its_own_page(void **state)
{
    enum { COUNT = 20000 };
    world *w = *state;
    for (int i = 0; i < COUNT; i++)
        assert_ok(rm_release(w->rm, adopt(w, i % 5000 ? w->part : w->node, NULL)));
    assert_int_equal(inspected(w, RM_ANY_TYPE), COUNT);
    assert_work_at_most(w, RMI_PAGE_SLOTS, inspected(w, w->node));
    assert_int_equal(inspected(w, w->node), 4);
}

/* The slots alone: every page keeps one resource of the first pool. */
static void a_pool_borrows_slots_once_every_page_belongs_to_another(void **state)
{
    (void)state;
    enum { SLOTS = 1 << RM_HANDLE_INDEX_BITS };
    static rmi_slots slots;
    static rmi_slot_pool first, second;
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    rmi_slots_init(&slots, &allocator, 0);
    rmi_slot_pool_init(&first);
    rmi_slot_pool_init(&second);
    for (uint32_t i = 0; i < SLOTS; i++)
        rmi_slots_take(&slots, &first);
    for (uint32_t page = 0; page < RMI_MAX_PAGES; page += 2)
        rmi_slots_give_back(&slots, page * RMI_PAGE_SLOTS + 5);
    for (uint32_t i = 0; i < RMI_MAX_PAGES / 2; i++) {
        rm_handle handle = rmi_slots_take(&slots, &second);
        uint32_t index = rm_handle_index(handle), found = index;
        assert_true(index % RMI_PAGE_SLOTS == 5 && rm_handle_magic(handle) == 2);
        assert_true(rmi_slots_seek(&slots, &second, &found) && found == index);
    }
    assert_true(rm_handle_is_null(rmi_slots_take(&slots, &second)));
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    rmi_slots_free(&slots);
}

static void *acquire_a_pair(void *argument)
{
    world *w = argument;
    rm_handle handle = take(w, "pair0");
    bool ready = rm_status(w->rm, handle) == RM_OK;
    rm_release(w->rm, handle);
    return ready ? w : NULL;
}

static void write_pairs(const char *word, int number, char commands[COMMANDS_SIZE])
{
    SAY("soft %s%d", word, number ^ 1);
}

/* To fill a manager takes too long for a test, so the store is told that most of its resources exist already. */
static void a_full_manager_evicts_the_least_recently_used_on_any_thread(void **state)
{
    enum { ROOM = 100 };
    world *w = with_crowd(state, write_pairs);
    w->rm->store.resource_count += RMI_MAX_RESOURCES - ROOM;
    rm_handle oldest = adopt(w, w->part, "oldest"), latest = oldest;
    assert_ok(rm_release(w->rm, oldest));
    for (int i = 1; i < 5 * ROOM; i++) {
        latest = take(w, numbered("pair", 2 * i, ""));
        assert_ok(rm_status(w->rm, latest));
        visit_once(w, numbered("pair", 2 * i + 1, ""));
        assert_ok(rm_release(w->rm, latest));
    }
    assert_true(rm_why(w->rm, oldest, NULL, 0) == 0 && rm_why(w->rm, latest, NULL, 0) > 0);
    assert_in_range(resident(w, RM_ANY_TYPE), ROOM / 2, ROOM);

    rm_handle held[ROOM];
    for (int i = 0; i < ROOM; i++)
        held[i] = adopt(w, w->part, NULL);
    assert_true(rm_handle_is_null(take_async(w, "pair0")));
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    for (int i = 0; i < ROOM; i++)
        assert_ok(rm_release(w->rm, held[i]));
    pthread_t thread;
    void *ready;
    assert_int_equal(pthread_create(&thread, NULL, acquire_a_pair, w), 0);
    pthread_join(thread, &ready);
    assert_non_null(ready);
    w->rm->store.resource_count -= RMI_MAX_RESOURCES - ROOM;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(the_name_index_grows_a_little_with_each_name_and_loses_none, 0),
        IN_WORLD(many_releases_are_reviewed_in_slices_and_still_age_from_the_next_update, 0),
        IN_WORLD(inspecting_a_rare_type_reads_only_its_own_page, 0),
        cmocka_unit_test(a_pool_borrows_slots_once_every_page_belongs_to_another),
        IN_WORLD(a_full_manager_evicts_the_least_recently_used_on_any_thread, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
