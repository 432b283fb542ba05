/* The handle manager on its own, and typed handles. */
#include "nodes.h"

RM_DECLARE_HANDLE(node_handle, node);

static void a_handle_gives_its_object_until_the_last_release(void **state)
{
    (void)state;
    int object;
    void *orphan = &orphan;
    rm_handles *handles = rm_handles_create(NULL);
    rm_handle handle = rm_handles_add(handles, &object);
    assert_false(rm_handle_is_null(handle));
    assert_ok(rm_handles_retain(handles, handle));
    assert_int_equal(rm_handles_refcount(handles, handle), 2);
    assert_int_equal(rm_handles_count(handles), 1);
    assert_ok(rm_handles_release(handles, handle, &orphan));
    assert_null(orphan);
    assert_ptr_equal(rm_handles_get(handles, handle), &object);
    assert_ok(rm_handles_release(handles, handle, &orphan));
    assert_ptr_equal(orphan, &object);
    assert_int_equal(rm_handles_count(handles), 0);

    assert_null(rm_handles_get(handles, handle));
    assert_result(rm_handles_retain(handles, handle), RM_ERR_STALE);
    assert_result(rm_handles_release(handles, handle, NULL), RM_ERR_STALE);
    assert_ok(rm_handles_release(handles, rm_null_handle(), NULL));
    assert_null(rm_handles_get(handles, (rm_handle){UINT32_MAX}));

    rm_handle next = rm_handles_add(handles, &object);
    assert_int_equal(rm_handle_index(next), rm_handle_index(handle));
    assert_int_not_equal(rm_handle_magic(next), rm_handle_magic(handle));
    assert_false(rm_handle_equal(next, handle));
    assert_int_equal(rm_handles_destroy(handles), 1);
}

static void a_stale_handle_stays_stale_through_100_million_reuses(void **state)
{
    (void)state;
    int object;
    rm_handles *handles = rm_handles_create(NULL);
    rm_handle first = rm_handles_add(handles, &object);
    assert_ok(rm_handles_release(handles, first, NULL));
    size_t faults = 0;
    for (size_t i = 0; i < SCALED(SCALED(100000000)); i++) {
        rm_handle handle = rm_handles_add(handles, &object);
        faults += rm_handle_is_null(handle) || rm_handles_get(handles, first);
        rm_handles_release(handles, handle, NULL);
    }
    assert_int_equal(faults, 0);
    assert_int_equal(rm_handles_destroy(handles), 0);
}

/* Reuses a slot until its magic is used up. */
static void wear_out(rm_handles *handles, rm_handle handle)
{
    while (rm_handle_magic(handle) < 0xfff) {
        assert_ok(rm_handles_release(handles, handle, NULL));
        handle = rm_handles_add(handles, handles);
    }
    assert_ok(rm_handles_release(handles, handle, NULL));
}

static void retired_slots_come_back_oldest_first_and_only_when_all_else_is_taken(void **state)
{
    (void)state;
    const size_t capacity = (size_t)1 << RM_HANDLE_INDEX_BITS;
    rm_handles *handles = rm_handles_create(NULL);
    rm_handle younger = rm_handles_add(handles, handles), older = rm_handles_add(handles, handles);
    wear_out(handles, older);
    wear_out(handles, younger);
    size_t early = 0;
    for (size_t i = 2; i < capacity; i++) {
        uint32_t index = rm_handle_index(rm_handles_add(handles, handles));
        early += index == rm_handle_index(older) || index == rm_handle_index(younger);
    }
    assert_int_equal(early, 0);
    assert_int_equal(rm_handle_index(rm_handles_add(handles, handles)), rm_handle_index(older));
    assert_int_equal(rm_handle_index(rm_handles_add(handles, handles)), rm_handle_index(younger));
    assert_true(rm_handle_is_null(rm_handles_add(handles, handles)));
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    assert_int_equal(rm_handles_destroy(handles), capacity);
}

static void an_empty_page_goes_to_another_type_with_its_magics(void **state)
{
    world *w = *state;
    int object;
    rm_handle first = rm_adopt(w->rm, w->node, NULL, &object, 0, NULL, NULL);
    assert_ok(rm_release(w->rm, first));
    assert_int_equal(rm_collect(w->rm), 1);
    rm_handle second = fixture_hold(w->f, rm_adopt(w->rm, w->part, NULL, &object, 0, NULL, NULL));
    assert_int_equal(rm_handle_index(second), rm_handle_index(first));
    assert_null(rm_get(w->rm, first));
    assert_int_equal(rm_type_of(w->rm, second), w->part);
}

static void a_typed_handle_gives_typed_data(void **state)
{
    world *w = *state;
    put(w, "a", "value 7");
    node_handle a = node_handle_acquire(w->rm, w->node, "a");
    assert_int_equal(node_handle_get(w->rm, a)->value, 7);
    assert_ok(node_handle_retain(w->rm, a));
    assert_true(rm_handle_equal(node_handle_acquire_async(w->rm, w->node, "a").handle, a.handle));
    assert_ok(node_handle_release(w->rm, a));
    assert_int_equal(rm_refcount(w->rm, a.handle), 2);
    assert_ok(node_handle_release(w->rm, a));
    assert_ok(node_handle_release(w->rm, a));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_handle_gives_its_object_until_the_last_release),
        cmocka_unit_test(a_stale_handle_stays_stale_through_100_million_reuses),
        cmocka_unit_test(retired_slots_come_back_oldest_first_and_only_when_all_else_is_taken),
        IN_WORLD(an_empty_page_goes_to_another_type_with_its_magics, 0),
        IN_WORLD(a_typed_handle_gives_typed_data, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
