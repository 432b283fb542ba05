/* Banks, groups, saving, budgets and inspection. Never to be changed. */
#include "program.h"

static rm_result save_spell(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    rm_write_u32(writer, *(const uint32_t *)data);
    return rm_writer_status(writer);
}

static rm_result restore_spell(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    uint32_t *charges = rm_load_alloc(load, sizeof *charges);
    if (!charges)
        return RM_ERR_NO_MEMORY;
    *charges = rm_read_u32(reader);
    rm_load_set_data(load, charges, 0);
    return rm_reader_status(reader);
}

static rm_locator play_and_save(rm_manager *rm, rm_type spell)
{
    rm_bank levels = rm_bank_create(rm, "levels", RM_ANY_TYPE);
    rm_group castle = rm_group_create(rm, levels, "castle"), bag = rm_group_create(rm, levels, "bag");
    OK(rm_group_load_glob(rm, castle, RM_ANY_TYPE, "castle/**"));
    UPDATE_UNTIL(rm, rm_group_progress(rm, castle).fraction >= 1);
    OK(rm_group_wait(rm, castle, 0));
    EXPECT(rm_group_progress(rm, castle).ready == 2);

    OK(rm_group_set_recording(rm, castle, true));
    expect_text(rm, "hud.txt", "lives");
    OK(rm_group_set_recording(rm, castle, false));
    rm_handle members[4];
    EXPECT(rm_group_handles(rm, castle, members, 4) == 3);
    SAME(rm_name(rm, members[2]), "hud.txt");
    EXPECT(rm_release(rm, members[2]) == RM_ERR_STALE); /* it is borrowed */

    static uint32_t charges;
    rm_handle fireball = rm_adopt(rm, spell, NULL, &charges, sizeof charges, NULL, NULL);
    *(uint32_t *)rm_edit(rm, fireball) = 7;
    OK(rm_group_add(rm, castle, fireball));
    OK(rm_release(rm, fireball));
    rm_locator in_hand = rm_locator_of(rm, castle, fireball);
    OK(rm_group_move(rm, castle, bag, fireball));
    OK(rm_bank_save(rm, levels, "levels.rmbank"));
    OK(rm_bank_destroy(rm, levels));
    return in_hand;
}

static void restore(rm_manager *rm, rm_locator in_hand)
{
    rm_bank levels = rm_bank_load(rm, "levels.rmbank");
    EXPECT(rm_bank_get_info(rm, levels).groups == 2 && rm_banks(rm, NULL, 0) == 1);
    OK(rm_group_wait(rm, rm_group_find(rm, levels, "bag"), RM_FOREVER));
    OK(rm_group_wait(rm, rm_group_find(rm, levels, "Castle"), RM_FOREVER));
    const uint32_t *charges = rm_get(rm, rm_locate(rm, in_hand));
    EXPECT(charges && *charges == 7);
    SAME(text_of(rm, rm_locate(rm, (rm_locator){.resource = rm_hash_name("castle/hall.txt")})), "hall");
    OK(rm_bank_destroy(rm, levels));
}

static void keep_the_hud(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    (void)user;
    for (size_t i = 0; i < count; i++)
        candidates[i].veto = reason == RM_EVICT_BUDGET && strcmp(candidates[i].name, "hud.txt") == 0;
}

static bool note_hud(const rm_resource_info *info, void *found)
{
    *(bool *)found = info->cached && info->status == RM_OK && strcmp(info->name, "hud.txt") == 0;
    return true;
}

static void stay_inside_a_budget(rm_manager *rm, rm_type text)
{
    OK(rm_set_eviction_hook(rm, keep_the_hud, NULL));
    OK(rm_set_budget(rm, text, 1));
    UPDATE_UNTIL(rm, rm_get_stats(rm, text).resident == 1);
    bool found = false;
    OK(rm_inspect(rm, text, note_hud, &found));
    EXPECT(found && rm_trim(rm, SIZE_MAX) > 0 && rm_get_stats(rm, text).bytes == 0);
}

void use_levels(rm_manager *rm)
{
    rm_memory_file files[] = {text_file("castle/hall.txt", "hall"), text_file("castle/deep/cell.txt", "cell"),
                              text_file("castle/notes.unclaimed", ""), text_file("hud.txt", "lives")};
    rm_mount_memory(rm, files, 4, NULL);
    rm_type text = rm_register_text(rm);
    rm_type spell = rm_register_type(rm, &(rm_type_desc){"spell", .save = save_spell, .restore = restore_spell});
    OK(rm_set_keep_ms(rm, text, RM_FOREVER));
    OK(rm_trace_start(rm, 1 << 16));
    restore(rm, play_and_save(rm, spell));
    stay_inside_a_budget(rm, text);
    OK(rm_trace_save(rm, "trace.json"));
    OK(rm_snapshot_save(rm, "snapshot.json"));
}
