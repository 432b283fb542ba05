/* Scenarios with many members in a group, and with many groups. */
#include "scaling.h"

static rm_bank start(trial *t)
{
    must_mount(rm_mount_memory(t->rm, t->files, t->count, NULL));
    assert_true(rm_register_text(t->rm));
    begin_step();
    return rm_bank_create(t->rm, "bank", RM_ANY_TYPE);
}

static void save_and_load(trial *t, rm_bank bank)
{
    const char *path = scratch_path(t->folder, "saved");
    assert_ok(rm_bank_save(t->rm, bank, path));
    end_step(t, "save");
    assert_ok(rm_bank_destroy(t->rm, bank));
    assert_int_equal(rm_collect(t->rm), t->count);
    end_step(t, "destroy and collect");
    assert_true(rm_bank_load(t->rm, path).bits);
    UPDATE_UNTIL(t->rm, rm_get_stats(t->rm, RM_ANY_TYPE).pending == 0);
    assert_int_equal(rm_get_stats(t->rm, RM_ANY_TYPE).resident, t->count);
    end_step(t, "load the saved bank");
}

static void many_members(trial *t)
{
    rm_bank bank = start(t);
    rm_group first = rm_group_create(t->rm, bank, "first"), second = rm_group_create(t->rm, bank, "second");
    assert_ok(rm_group_load_glob(t->rm, first, RM_ANY_TYPE, "**"));
    end_step(t, "queue by a glob");
    assert_ok(rm_group_set_priority(t->rm, first, 1));
    end_step(t, "raise the priority");
    assert_int_equal(rm_group_progress(t->rm, first).total, t->count);
    end_step(t, "progress");
    assert_ok(rm_group_wait(t->rm, first, RM_FOREVER));
    end_step(t, "wait");
    rm_group_handles(t->rm, first, t->handles, t->count);
    for (size_t i = 0; i < t->count; i++)
        assert_ok(rm_group_add(t->rm, second, t->handles[i]));
    end_step(t, "add each");
    for (size_t i = 0; i < t->count; i++)
        assert_ok(rm_group_remove(t->rm, first, t->handles[scattered(t, i)]));
    end_step(t, "remove each");
    for (size_t i = 0; i < t->count; i++)
        assert_ok(rm_group_move(t->rm, second, first, t->handles[scattered(t, i)]));
    end_step(t, "move each");
    for (size_t i = 0; i < t->count; i++)
        assert_int_equal(rm_locate(t->rm, rm_locator_of(t->rm, first, t->handles[i])).bits, t->handles[i].bits);
    end_step(t, "locate each");
    save_and_load(t, bank);
}

static void many_groups(trial *t)
{
    rm_bank bank = start(t);
    for (size_t i = 0; i < t->count; i++) {
        rm_group group = rm_group_create(t->rm, bank, t->files[i].name);
        assert_true(rm_group_load(t->rm, group, rm_register_text(t->rm), t->files[i].name).bits);
    }
    end_step(t, "make each");
    for (size_t i = 0; i < t->count; i++)
        assert_ok(rm_group_wait(t->rm, rm_group_find(t->rm, bank, t->files[scattered(t, i)].name), RM_FOREVER));
    end_step(t, "find and wait for each");
    save_and_load(t, bank);
    bank = rm_bank_find(t->rm, "bank");
    for (size_t i = 0; i < t->count; i++)
        assert_ok(rm_group_destroy(t->rm, rm_group_find(t->rm, bank, t->files[scattered(t, i)].name)));
    end_step(t, "destroy each");
}

const scenario bank_scenarios[] = {{"members", many_members}, {"groups", many_groups}, {0}};
