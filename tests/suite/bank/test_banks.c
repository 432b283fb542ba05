/* Banks, groups, their members, locators and recording. */
#include "banks.h"
#include "dice.h"

static void write_notes(fixture *f)
{
    scratch_write_text(f->folder, "a", "");
    scratch_write_text(f->folder, "b", "");
    scratch_write_text(f->folder, "c", "");
    scratch_write_text(f->folder, "sword.wpn", "10");
}

static void names_are_unique_whatever_their_letter_case(void **state)
{
    test_bank a = open_test_bank(((fixture *)*state)->rm);
    assert_handle(rm_bank_find(a.rm, "LEVELS"), a.bank);
    assert_handle(rm_group_find(a.rm, a.bank, "Caves"), a.group);
    assert_refused(rm_bank_create(a.rm, "Levels", a.note), RM_ERR_EXISTS);
    assert_refused(rm_group_create(a.rm, a.bank, "CAVES"), RM_ERR_EXISTS);
    assert_refused(rm_bank_find(a.rm, "menus"), RM_ERR_NOT_FOUND);
    assert_refused(rm_group_find(a.rm, a.bank, "forest"), RM_ERR_NOT_FOUND);
    assert_refused(rm_bank_create(a.rm, "", a.note), RM_ERR_NAME);
    assert_refused(rm_bank_create(a.rm, NULL, a.note), RM_ERR_ARGUMENT);
    assert_refused(rm_bank_create(a.rm, "menus", 0), RM_ERR_ARGUMENT);
    assert_refused(rm_bank_create(NULL, "menus", a.note), RM_ERR_ARGUMENT);
    assert_int_not_equal(rm_group_create(a.rm, rm_bank_create(a.rm, "menus", a.note), "caves").bits, 0);
}

static void banks_and_groups_are_listed_with_their_names_types_and_ids(void **state)
{
    test_bank a = open_test_bank(((fixture *)*state)->rm);
    rm_bank first = rm_bank_create(a.rm, "Swords", a.weapon), second = rm_bank_create(a.rm, "bows", a.weapon);
    rm_group forest = rm_group_create(a.rm, a.bank, "Level 2: Forest");
    rm_group_load(a.rm, forest, a.note, "a");

    rm_bank banks[3] = {{0}};
    assert_int_equal(rm_banks(a.rm, banks, 2), 3);
    assert_handle(banks[1], first);
    assert_int_equal(banks[2].bits, 0);
    rm_bank_info bank = rm_bank_get_info(a.rm, first);
    assert_string_equal(bank.name, "Swords");
    assert_true(bank.id == rm_hash_name("swords") && bank.type == a.weapon && bank.groups == 0);

    rm_group groups[2];
    assert_int_equal(rm_bank_groups(a.rm, a.bank, groups, 2), 2);
    assert_int_equal(rm_bank_groups(a.rm, second, NULL, 0), 0);
    rm_group_info group = rm_group_get_info(a.rm, groups[1]);
    assert_string_equal(group.name, "Level 2: Forest");
    assert_true(group.id == rm_hash_name(group.name) && group.bank.bits == a.bank.bits && group.members == 1);
}

static void a_destroyed_bank_and_its_groups_stay_stale(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    rm_handle wand = fixture_hold(f, adopted_weapon(&a, "wand", 1));
    assert_ok(rm_bank_destroy(a.rm, a.bank));
    rm_group successor = rm_group_create(a.rm, rm_bank_create(a.rm, "levels", RM_ANY_TYPE), "caves");
    assert_ok(rm_group_add(a.rm, successor, wand));

    assert_result(rm_bank_destroy(a.rm, a.bank), RM_ERR_STALE);
    assert_result(rm_group_destroy(a.rm, a.group), RM_ERR_STALE);
    assert_result(rm_group_add(a.rm, a.group, wand), RM_ERR_STALE);
    assert_result(rm_group_move(a.rm, successor, a.group, wand), RM_ERR_STALE);
    assert_result(rm_group_wait(a.rm, (rm_group){0}, 0), RM_ERR_STALE);
    assert_refused(rm_group_load(a.rm, a.group, a.note, "a"), RM_ERR_STALE);
    assert_result(rm_group_progress(a.rm, a.group).result, RM_ERR_STALE);
    assert_null(rm_group_get_info(a.rm, a.group).name);
    assert_members(a.rm, successor, "wand");
}

static void a_group_holds_one_reference_that_a_release_cannot_steal(void **state)
{
    test_bank a = open_test_bank(((fixture *)*state)->rm);
    rm_handle wand = adopted_weapon(&a, "wand", 7);
    assert_ok(rm_group_add(a.rm, a.group, wand));
    assert_ok(rm_group_add(a.rm, a.group, wand));
    assert_int_equal(rm_refcount(a.rm, wand), 2);
    assert_ok(rm_release(a.rm, wand));
    assert_result(rm_release(a.rm, wand), RM_ERR_STALE);
    assert_int_equal(rm_collect(a.rm), 0);
    assert_int_equal(damage_of(&a, wand), 7);
    assert_ok(rm_group_remove(a.rm, a.group, wand));
    assert_int_equal(rm_collect(a.rm), 1);
}

static void a_bank_takes_its_type_and_those_derived_from_it(void **state)
{
    (void)state;
    static int fire, water, stone;
    rm_manager *rm = rm_create(NULL); /* with no mount and no loader */
    rm_type spell = rm_register_type(rm, &(rm_type_desc){.name = "spell"});
    rm_type curse = rm_register_type(rm, &(rm_type_desc){.name = "curse", .base = spell});
    rm_type item = rm_register_type(rm, &(rm_type_desc){.name = "item"});
    rm_bank bank = rm_bank_create(rm, "spells", spell);
    rm_group known = rm_group_create(rm, bank, "known");
    rm_handle handles[] = {rm_adopt(rm, spell, "fire", &fire, 0, NULL, NULL),
                           rm_adopt(rm, curse, "water", &water, 0, NULL, NULL),
                           rm_adopt(rm, item, "stone", &stone, 0, NULL, NULL)};

    assert_ok(rm_group_add(rm, known, handles[0]));
    assert_result(rm_group_add_many(rm, known, handles, 3), RM_ERR_ARGUMENT);
    assert_contains(rm_last_message(), "handles[2]: bank \"spells\" is for the type spell, not item");
    assert_members(rm, known, "fire");
    assert_ok(rm_group_add_many(rm, known, handles, 2));
    assert_members(rm, known, "fire water");
    assert_refused(rm_group_load(rm, known, item, "stone"), RM_ERR_ARGUMENT);

    rm_group bag = rm_group_create(rm, rm_bank_create(rm, "items", item), "bag");
    assert_result(rm_group_move(rm, known, bag, handles[0]), RM_ERR_ARGUMENT);
    assert_members(rm, known, "fire water");
    for (size_t i = 0; i < 3; i++)
        assert_ok(rm_release(rm, handles[i]));
    assert_ok(rm_bank_destroy(rm, bank));
    assert_ok(rm_bank_destroy(rm, rm_bank_find(rm, "items")));
    assert_int_equal(rm_destroy(rm), 0);
}

enum { POOL = 40 };

typedef struct model {
    rm_handle members[POOL];
    size_t count;
} model;

static size_t place_in(const model *m, rm_handle handle)
{
    size_t place = 0;
    while (place < m->count && m->members[place].bits != handle.bits)
        place++;
    return place;
}

static void model_add(model *m, rm_handle handle)
{
    if (place_in(m, handle) == m->count)
        m->members[m->count++] = handle;
}

/* Each name stands for four types, so that members share ids. */
static void adds_moves_and_removals_keep_the_documented_order(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    rm_register_type(a.rm, &(rm_type_desc){.name = "third"});
    rm_register_type(a.rm, &(rm_type_desc){.name = "fourth"});
    rm_handle pool[POOL];
    for (uint32_t i = 0; i < POOL; i++)
        pool[i] = fixture_hold(
            f, rm_adopt(a.rm, 1 + i % 4, i < 36 ? (char[]){(char)('a' + i / 4), 0} : NULL, pool, 0, NULL, NULL));
    rm_group groups[] = {a.group, rm_group_create(a.rm, a.bank, "inactive")};
    model models[2] = {0};
    uint64_t seed = 3;
    for (int step = 0; step < 5000; step++) {
        size_t from = roll(&seed, 2), to = roll(&seed, 2), action = roll(&seed, 3);
        rm_handle handle = pool[roll(&seed, POOL)];
        model *m = &models[from];
        size_t place = place_in(m, handle);
        rm_result expected = place < m->count ? RM_OK : RM_ERR_NOT_FOUND;
        if (expected == RM_OK)
            assert_handle(rm_locate(a.rm, rm_locator_of(a.rm, groups[from], handle)), handle);
        if (action == 0) {
            assert_ok(rm_group_add(a.rm, groups[from], handle));
            model_add(m, handle);
        } else if (action == 1) {
            assert_result(rm_group_remove(a.rm, groups[from], handle), expected);
        } else {
            assert_result(rm_group_move(a.rm, groups[from], groups[to], handle), expected);
        }
        if (expected == RM_OK && action != 0)
            m->members[place] = action == 2 && from == to ? handle : m->members[--m->count];
        if (expected == RM_OK && action == 2)
            model_add(&models[to], handle);
        for (size_t g = 0; g < 2; g++) {
            rm_handle actual[POOL];
            assert_int_equal(rm_group_handles(a.rm, groups[g], actual, POOL), models[g].count);
            assert_true(memcmp(actual, models[g].members, models[g].count * sizeof *actual) == 0);
        }
    }
}

static void the_next_level_reloads_nothing_that_it_shares(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    write_notes(f);
    rm_group forest = rm_group_create(a.rm, a.bank, "forest");
    rm_group_load(a.rm, a.group, a.note, "a");
    rm_group_load(a.rm, a.group, a.note, "b");
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    rm_group_load(a.rm, forest, a.note, "b");
    rm_group_load(a.rm, forest, a.note, "c");
    assert_ok(rm_group_destroy(a.rm, a.group));
    assert_int_equal(rm_collect(a.rm), 1);
    assert_ok(rm_group_wait(a.rm, forest, RM_FOREVER));
    assert_int_equal(rm_get_stats(a.rm, a.note).loads, 3);
}

static void destroying_a_group_logs_only_the_members_that_outlive_it(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    write_notes(f);
    scratch_write_text(f->folder, "top", "hard middle");
    scratch_write_text(f->folder, "middle", "hard a");
    scratch_write_text(f->folder, "outsider", "hard needed");
    scratch_write_text(f->folder, "needed", "hard c");
    const char *names[] = {"top", "middle", "a", "b", "needed", "c"};
    for (size_t i = 0; i < 6; i++)
        rm_group_load(a.rm, a.group, a.note, names[i]);
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));
    fixture_hold(f, rm_acquire(a.rm, a.note, "outsider"));
    rm_group_load(a.rm, rm_group_create(a.rm, a.bank, "forest"), a.note, "b");

    assert_ok(rm_group_destroy(a.rm, a.group));
    assert_logged(&f->log, "group \"caves\" is destroyed, but note \"b\" is still held elsewhere");
    assert_logged(&f->log, "note \"needed\" is still held");
    assert_logged(&f->log, "note \"c\" is still held");
    assert_int_equal(log_capture_count(&f->log, RM_LOG_DEBUG, "still held"), 3);

    rm_group_load(a.rm, rm_group_create(a.rm, a.bank, "lake"), a.note, "b");
    assert_ok(rm_bank_destroy(a.rm, a.bank));
    assert_int_equal(log_capture_count(&f->log, RM_LOG_DEBUG, "still held"), 3);
}

static void destroying_the_manager_names_the_banks_left_and_counts_no_member_as_a_leak(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    write_notes(f);
    assert_ok(rm_group_load_glob(a.rm, a.group, a.note, "?"));
    assert_int_equal(rm_destroy(a.rm), 0);
    f->rm = NULL;
    assert_logged(&f->log, "bank \"levels\" was never destroyed: it has 3 members in 1 group");
}

static rm_result load_nothing(rm_load *load, void *user)
{
    (void)user;
    return rm_load_fail(load, RM_ERR_UNSUPPORTED, "it is only here to claim an extension");
}

static void a_glob_of_any_type_goes_by_extension(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    scratch_write_text(f->folder, "caves/a.NOTE", "");
    scratch_write_text(f->folder, "caves/deep/b.wpn", "3");
    scratch_write_text(f->folder, "caves/Thumbs.db", "");
    scratch_write_text(f->folder, "caves/deep/._b.wpn", "attributes");
    scratch_write_text(f->folder, "forest/c.note", "");
    assert_int_equal(rm_type_for_name(a.rm, "caves/deep/._b.wpn"), 0);
    assert_ok(rm_group_load_glob(a.rm, a.group, a.note, "caves/*"));
    assert_ok(rm_group_load_glob(a.rm, a.group, RM_ANY_TYPE, "caves/**"));
    assert_ok(rm_group_load_glob(a.rm, a.group, RM_ANY_TYPE, "lake/**"));
    assert_members(a.rm, a.group, "caves/a.NOTE caves/deep/b.wpn");
    assert_ok(rm_group_wait(a.rm, a.group, RM_FOREVER));

    rm_group rack = rm_group_create(a.rm, rm_bank_create(a.rm, "weapons", a.weapon), "rack");
    assert_ok(rm_group_load_glob(a.rm, rack, RM_ANY_TYPE, "**"));
    assert_members(a.rm, rack, "caves/deep/b.wpn");
    assert_result(rm_group_load_glob(a.rm, rack, a.note, "lake/*"), RM_ERR_ARGUMENT);
    assert_result(rm_group_load_glob(a.rm, rack, a.weapon, "../*"), RM_ERR_NAME);

    assert_ok(rm_register_loader(a.rm, &(rm_loader_desc){.type = a.note, .extensions = "wpn", .load = load_nothing}));
    rm_group all = rm_group_create(a.rm, a.bank, "all");
    assert_result(rm_group_load_glob(a.rm, all, RM_ANY_TYPE, "**"), RM_ERR_AMBIGUOUS);
    assert_contains(rm_last_message(), "caves/deep/b.wpn");
    assert_members(a.rm, all, "");
}

static void a_locator_follows_its_member_from_group_to_group(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    write_notes(f);
    rm_handle sword = rm_group_load(a.rm, a.group, a.weapon, "Sword.wpn");
    rm_locator at = rm_locator_of(a.rm, a.group, sword);
    rm_locator by_name = {rm_hash_name("levels"), rm_hash_name("weapon"), rm_hash_name("caves"),
                          rm_hash_name("sword.wpn")};
    assert_memory_equal(&at, &by_name, sizeof at);

    rm_group forest = rm_group_create(a.rm, a.bank, "forest");
    assert_ok(rm_group_move(a.rm, a.group, forest, sword));
    rm_handle note = rm_group_load(a.rm, a.group, a.note, "a");
    assert_handle(rm_locate(a.rm, at), sword);
    assert_handle(rm_locate(a.rm, (rm_locator){.resource = at.resource}), sword);
    assert_handle(rm_locate(a.rm, (rm_locator){.type = at.type}), sword);
    assert_handle(rm_locate(a.rm, (rm_locator){.group = rm_hash_name("forest")}), sword);
    assert_handle(rm_locate(a.rm, (rm_locator){0}), note);
    assert_refused(rm_locate(a.rm, (rm_locator){.type = rm_hash_name("note"), .resource = at.resource}),
                   RM_ERR_NOT_FOUND);
    assert_refused(rm_locate(a.rm, (rm_locator){.bank = 1, .resource = at.resource}), RM_ERR_NOT_FOUND);
    assert_true(rm_locator_of(a.rm, a.group, sword).resource == 0);
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
}

static void copies_and_variants_of_one_name_have_locators_of_their_own(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    write_notes(f);
    rm_handle handles[] = {
        fixture_hold(f, edited_weapon(&a, "sword.wpn", 1)),
        fixture_hold(f, edited_weapon(&a, "sword.wpn", 2)),
        fixture_hold(f, adopted_weapon(&a, NULL, 3)),
        fixture_hold(f, adopted_weapon(&a, NULL, 4)),
        rm_group_load(a.rm, a.group, a.weapon, "sword.wpn"),
        rm_group_load_ex(a.rm, a.group, &(rm_request){.type = a.weapon, .name = "sword.wpn", .params = "rusty"})};
    assert_ok(rm_group_add_many(a.rm, a.group, handles, 6));
    for (size_t i = 0; i < 6; i++)
        assert_handle(rm_locate(a.rm, rm_locator_of(a.rm, a.group, handles[i])), handles[i]);

    rm_locator at = rm_locator_of(a.rm, a.group, handles[0]);
    assert_ok(rm_group_remove(a.rm, a.group, handles[0]));
    assert_refused(rm_locate(a.rm, at), RM_ERR_NOT_FOUND);
    assert_ok(rm_group_add(a.rm, a.group, handles[0]));
    assert_handle(rm_locate(a.rm, at), handles[0]);
}

static void a_recording_has_every_kind_of_acquire_in_the_order_of_first_use(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    write_notes(f);
    rm_group weapons = rm_group_create(a.rm, rm_bank_create(a.rm, "weapons", a.weapon), "used");
    rm_handle resident = fixture_hold(f, rm_acquire_id(a.rm, a.note, rm_intern(a.rm, "c")));
    fixture_hold(f, adopted_weapon(&a, "wand", 1));
    assert_ok(rm_group_set_recording(a.rm, a.group, true));
    assert_ok(rm_group_set_recording(a.rm, weapons, true));
    assert_true(rm_group_get_info(a.rm, a.group).recording);

    rm_release(a.rm, rm_acquire(a.rm, a.note, "b"));
    assert_handle(fixture_hold(f, rm_acquire_id(a.rm, a.note, rm_hash_name("c"))), resident);
    rm_release(a.rm, edited_weapon(&a, "sword.wpn", 99));
    rm_release(a.rm, rm_acquire_async(a.rm, a.note, "a"));
    fixture_hold(f, rm_acquire(a.rm, a.weapon, "wand"));
    fixture_hold(f, rm_acquire(a.rm, a.note, "B"));
    assert_refused(rm_acquire(a.rm, a.note, "../a"), RM_ERR_NAME);
    assert_ok(rm_group_set_recording(a.rm, a.group, false));
    fixture_hold(f, rm_acquire(a.rm, a.note, "later"));

    assert_members(a.rm, a.group, "b c sword.wpn a");
    assert_members(a.rm, weapons, "sword.wpn");
    assert_int_equal(damage_of(&a, rm_locate(a.rm, (rm_locator){.bank = rm_hash_name("weapons")})), 10);
    assert_ok(rm_group_destroy(a.rm, weapons));
    assert_ok(rm_status(a.rm, fixture_hold(f, rm_acquire(a.rm, a.weapon, "sword.wpn"))));
}

static void filling_a_group_without_memory_fails_whole_and_leaks_nothing(void **state)
{
    fixture *f = *state;
    write_notes(f);
    for (size_t after = 0, refused = 1; refused; after++) {
        fixture_restart(f, NULL, NULL);
        test_bank a = register_bank_types(f->rm);
        rm_handle held[] = {fixture_hold(f, adopted_weapon(&a, NULL, 1)),
                            fixture_hold(f, adopted_weapon(&a, "wand", 2))};
        counting_allocator_refuse(&f->memory, after, 1);
        rm_bank bank = rm_bank_create(a.rm, "levels", RM_ANY_TYPE);
        rm_group group = bank.bits ? rm_group_create(a.rm, bank, "caves") : (rm_group){0};
        if (group.bits) {
            size_t added = rm_group_add_many(a.rm, group, held, 2) == RM_OK ? 2 : 0;
            added += rm_group_load_glob(a.rm, group, a.note, "?") == RM_OK ? 3 : 0;
            assert_true(added == 5 || rm_last_result() == RM_ERR_NO_MEMORY);
            assert_int_equal(rm_group_handles(a.rm, group, NULL, 0), added);
            assert_ok(rm_group_destroy(a.rm, group));
        } else {
            assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
        }
        refused = counting_allocator_counts(&f->memory).refused;
        counting_allocator_refuse(&f->memory, 0, 0);
        rm_collect(a.rm);
        rm_stats stats = rm_get_stats(a.rm, RM_ANY_TYPE);
        assert_true(stats.resident == 2 && stats.pending == 0 && rm_refcount(a.rm, held[0]) == 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(names_are_unique_whatever_their_letter_case),
        WITH_MANAGER(banks_and_groups_are_listed_with_their_names_types_and_ids),
        WITH_MANAGER(a_destroyed_bank_and_its_groups_stay_stale),
        WITH_MANAGER(a_group_holds_one_reference_that_a_release_cannot_steal),
        cmocka_unit_test(a_bank_takes_its_type_and_those_derived_from_it),
        WITH_MANAGER(adds_moves_and_removals_keep_the_documented_order),
        WITH_EACH_MANAGER(the_next_level_reloads_nothing_that_it_shares),
        WITH_EACH_MANAGER(destroying_a_group_logs_only_the_members_that_outlive_it),
        WITH_EACH_MANAGER(destroying_the_manager_names_the_banks_left_and_counts_no_member_as_a_leak),
        WITH_EACH_MANAGER(a_glob_of_any_type_goes_by_extension),
        WITH_MANAGER(a_locator_follows_its_member_from_group_to_group),
        WITH_MANAGER(copies_and_variants_of_one_name_have_locators_of_their_own),
        WITH_EACH_MANAGER(a_recording_has_every_kind_of_acquire_in_the_order_of_first_use),
        WITH_MANAGER(filling_a_group_without_memory_fails_whole_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
