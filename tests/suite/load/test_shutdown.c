/* rm_destroy, where unloads call the manager back. */
#include "nodes.h"

/* An adopted object that has things of the manager's, and gives them back in its unload. */
typedef struct owner {
    world *w;
    rm_handle handle;
    rm_pin *pin;
    rm_bank bank;
    rm_group group;
    int live_at_unload;
} owner;

static void give_back(void *data, void *user)
{
    owner *o = data;
    (void)user;
    o->live_at_unload = o->w->live;
    rm_unpin(o->pin);
    rm_release(o->w->rm, o->handle);
    rm_group_destroy(o->w->rm, o->group);
    rm_bank_destroy(o->w->rm, o->bank);
}

static rm_handle adopt_owner(world *w, owner *o)
{
    put(w, "a", "");
    *o = (owner){w, take(w, "a")};
    o->pin = rm_pin_data(w->rm, o->handle, NULL);
    o->bank = rm_bank_create(w->rm, "level", RM_ANY_TYPE);
    o->group = rm_group_create(w->rm, o->bank, "all");
    assert_ok(rm_group_add(w->rm, o->group, o->handle));
    return rm_adopt(w->rm, w->part, "owner", o, 0, give_back, NULL);
}

static void what_cached_data_gives_back_in_its_unload_is_no_leak(void **state)
{
    world *w = *state;
    owner o;
    assert_ok(rm_release(w->rm, adopt_owner(w, &o)));
    assert_int_equal(world_destroy_manager(w), 0);
    assert_int_equal(o.live_at_unload, 1);
    assert_int_equal(log_capture_count(&w->f->log, RM_LOG_WARNING, ""), 0);
}

static void leaked_data_may_give_back_what_destroy_has_closed_already(void **state)
{
    world *w = *state;
    owner o;
    adopt_owner(w, &o);
    assert_int_equal(world_destroy_manager(w), 2);
    assert_logged(&w->f->log, "a pin on node \"a\" was never given back");
}

static void ask_for_more(void *data, void *user)
{
    world *w = data;
    (void)user;
    take_async(w, "late");
    rm_pin_data(w->rm, rm_adopt(w->rm, w->part, NULL, w, 0, NULL, NULL), NULL);
    rm_group_load(w->rm, rm_group_create(w->rm, rm_bank_create(w->rm, "late", w->node), "all"), w->node, "later");
    rm_trace_start(w->rm, 0);
    w->wakes++;
}

static void what_an_unload_acquires_pins_groups_and_traces_during_destroy_is_freed_too(void **state)
{
    world *w = *state;
    rm_adopt(w->rm, w->part, NULL, w, 0, ask_for_more, NULL);
    assert_int_equal(world_destroy_manager(w), 1);
    assert_int_equal(w->wakes, 1);
    assert_all_freed(&w->f->memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_WORLD(what_cached_data_gives_back_in_its_unload_is_no_leak),
        IN_EACH_WORLD(leaked_data_may_give_back_what_destroy_has_closed_already),
        IN_EACH_WORLD(what_an_unload_acquires_pins_groups_and_traces_during_destroy_is_freed_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
