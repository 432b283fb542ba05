/* Pools: their accounts, their budgets across types, and what inspection says of them. */
#include "textures.h"

#define MESH_BYTES ((size_t)1000)

static rm_result load_mesh(rm_load *load, void *user)
{
    rm_load_charge(load, *(rm_pool *)user, 1); /* the next call replaces it */
    rm_load_charge(load, *(rm_pool *)user, MESH_BYTES);
    rm_load_set_data(load, user, 0);
    return strcmp(rm_load_name(load), "broken") == 0 ? RM_ERR_CORRUPT : RM_OK;
}

static rm_type add_type(device *d, const char *name, rm_result (*load)(rm_load *, void *))
{
    rm_type type = rm_register_type(d->rm, &(rm_type_desc){.name = name});
    assert_ok(rm_register_loader(d->rm, &(rm_loader_desc){.type = type, .load = load, .user = &d->pool}));
    return type;
}

static rm_result load_model(rm_load *load, void *user)
{
    rm_load_depend(load, rm_find_type(rm_load_manager(load), "mesh"), rm_load_name(load));
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

static size_t pool_bytes(device *d)
{
    return rm_pool_get_stats(d->rm, d->pool).bytes;
}

static void pools_have_unique_names_and_a_limit(void **state)
{
    device *d = open_device(state, 5);
    assert_true(rm_pool_create(d->rm, "VRAM", 0).bits == 0 && rm_last_result() == RM_ERR_EXISTS);
    assert_true(rm_pool_create(d->rm, NULL, 0).bits == 0 && rm_last_result() == RM_ERR_ARGUMENT);
    assert_true(rm_pool_find(d->rm, "audio").bits == 0 && rm_last_result() == RM_ERR_NOT_FOUND);
    assert_string_equal(rm_pool_name(d->rm, rm_pool_find(d->rm, "Vram")), "vram");
    assert_int_equal(rm_pool_get_stats(d->rm, d->pool).budget, 5);
    assert_result(rm_pool_get_stats(d->rm, (rm_pool){0}).result, RM_ERR_ARGUMENT);
    assert_result(rm_pool_set_budget(d->rm, (rm_pool){2}, 1), RM_ERR_ARGUMENT);
    for (int i = 1; i < RM_MAX_POOLS; i++)
        assert_int_equal(rm_pool_create(d->rm, numbered("pool", i, ""), 0).bits, i + 1);
    assert_true(rm_pool_create(d->rm, "more", 0).bits == 0 && rm_last_result() == RM_ERR_LIMIT);
}

static void a_charge_counts_in_its_pool_alone_until_the_data_is_freed(void **state)
{
    device *d = open_device(state, 0);
    rm_type mesh = add_type(d, "mesh", load_mesh);
    rm_handle ship = rm_acquire(d->rm, mesh, "ship"), broken = fixture_hold(d->w->f, rm_acquire(d->rm, mesh, "broken"));
    assert_result(rm_charge(d->rm, broken, d->pool, 1), RM_ERR_CORRUPT);
    run_updates(d->w, 1);
    assert_true(pool_bytes(d) == MESH_BYTES && rm_get_stats(d->rm, RM_ANY_TYPE).bytes == 0);

    rm_pool audio = rm_pool_create(d->rm, "audio", 0);
    assert_ok(rm_charge(d->rm, ship, audio, 7));
    rm_pin *pin = rm_pin_data(d->rm, ship, NULL);
    assert_ok(rm_reload(d->rm, ship));
    run_updates(d->w, 5);
    assert_true(pool_bytes(d) == 2 * MESH_BYTES && rm_pool_get_stats(d->rm, audio).bytes == 7);
    rm_unpin(pin);
    assert_ok(rm_release(d->rm, ship));
    rm_collect(d->rm);
    assert_true(pool_bytes(d) == 0 && rm_pool_get_stats(d->rm, audio).bytes == 0);
    assert_int_equal(rm_pool_get_stats(d->rm, d->pool).peak_bytes, 2 * MESH_BYTES);
}

static void a_pools_budget_evicts_the_oldest_of_all_types_and_nothing_else(void **state)
{
    device *d = open_device(state, 0);
    const rm_type types[] = {add_type(d, "mesh", load_mesh), add_type(d, "skin", load_mesh),
                             add_type(d, "model", load_model)};
    visit_once(d->w, "unrelated");
    rm_handle handles[12];
    for (int i = 0; i < 12; i++) {
        assert_ok(rm_release(d->rm, handles[i] = rm_acquire(d->rm, types[i % 3], numbered("", i, ""))));
        run_updates(d->w, 1);
    }
    assert_ok(rm_pool_set_budget(d->rm, d->pool, 5 * MESH_BYTES));
    UPDATE_UNTIL(d->rm, pool_bytes(d) <= 5 * MESH_BYTES);
    run_updates(d->w, 5);
    for (int i = 0; i < 12; i++)
        assert_int_equal(rm_why(d->rm, handles[i], NULL, 0) > 0, i >= 7);
    assert_int_equal(resident(d->w, d->w->node), 1);
}

static bool check_texture(const rm_resource_info *info, void *found)
{
    *(bool *)found = info->pool_bytes[0] == LEVEL_BYTES(1) && info->pool_bytes[1] == 0 &&
                     info->detail_levels == LEVELS && info->detail == 1 && info->wanted_detail == 0;
    return true;
}

static void inspection_knows_of_pools_and_levels(void **state)
{
    device *d = open_device(state, LEVEL_BYTES(0) / 2);
    rm_handle wall = hold_texture(d, 0);
    assert_ok(rm_want_detail(d->rm, wall, 0, 3));
    settle(d);
    bool found = false;
    assert_ok(rm_inspect(d->rm, d->type, check_texture, &found));
    assert_true(found);
    char why[512];
    rm_why(d->rm, wall, why, sizeof why);
    assert_contains(why, "262144 bytes of pool \"vram\"");
    assert_contains(why, "level 0 is wanted");

    char *json = rm_snapshot_save(d->rm, scratch_path(d->w->f->folder, "s.json")) == RM_OK
                     ? slurp_file(scratch_path(d->w->f->folder, "s.json"), NULL)
                     : NULL;
    const char *parts[] = {"\"pools\"", "524288", "\"charges\"", "\"wanted_detail\""};
    for (size_t i = 0; i < 4; i++)
        assert_contains(json, parts[i]);
    free(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_WORLD(pools_have_unique_names_and_a_limit, 0),
        IN_WORLD(a_charge_counts_in_its_pool_alone_until_the_data_is_freed, 0),
        IN_EACH_WORLD(a_pools_budget_evicts_the_oldest_of_all_types_and_nothing_else),
        IN_WORLD(inspection_knows_of_pools_and_levels, 0),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
