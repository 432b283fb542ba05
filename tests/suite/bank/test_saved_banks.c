/* Saving banks and loading them again, in this process and in another. */
#include "banks.h"

#include "base/hash.h"
#include "base/os/file.h"
#include "name/name.h"

#define VERSION_1 PROJECT_ROOT "/tests/formats/saved-bank-1.rmbank"

static char *this_program;

static void write_files(fixture *f)
{
    scratch_write_text(f->folder, "Map", "hard tiles");
    scratch_write_text(f->folder, "tiles", "");
    scratch_write_text(f->folder, "sword.wpn", "10");
}

/* One of every kind of member. The file of version 1 was saved from this. */
static const char *save_sample(fixture *f)
{
    write_files(f);
    test_bank a = open_test_bank(f->rm);
    rm_group bag = rm_group_create(a.rm, a.bank, "Bag");
    rm_group_create(a.rm, a.bank, "empty");
    assert_ok(rm_group_set_priority(a.rm, bag, -3));
    rm_group_load(a.rm, a.group, a.note, "Map");
    rm_request variant = {
        .type = a.note, .name = "map", .params = "b=2;a=1", .mimetype = "text/note", .subsystem = "plain"};
    rm_group_load_ex(a.rm, a.group, &variant);
    rm_group_load(a.rm, a.group, a.note, "virtual/floor(tiles)");
    rm_handle own[] = {fixture_hold(f, edited_weapon(&a, "sword.wpn", 25)),
                       fixture_hold(f, adopted_weapon(&a, "wand", 7)), fixture_hold(f, adopted_weapon(&a, NULL, 3))};
    assert_ok(rm_group_add_many(a.rm, bag, own, 3));
    assert_ok(rm_group_add(a.rm, a.group, own[0]));
    const char *path = scratch_path(f->folder, "sample.rmbank");
    assert_ok(rm_bank_save(a.rm, a.bank, path));
    return path;
}

static void assert_is_sample(fixture *f, const test_bank *a, rm_bank bank)
{
    rm_group groups[3];
    assert_int_equal(rm_bank_groups(a->rm, bank, groups, 3), 3);
    assert_string_equal(rm_bank_get_info(a->rm, bank).name, "levels");
    assert_int_equal(rm_bank_get_info(a->rm, bank).type, RM_ANY_TYPE);
    assert_string_equal(rm_group_get_info(a->rm, groups[1]).name, "Bag");
    assert_int_equal(rm_group_get_info(a->rm, groups[1]).priority, -3);
    assert_members(a->rm, groups[0], "Map map virtual/floor(tiles) sword.wpn");
    assert_members(a->rm, groups[1], "sword.wpn wand ");
    assert_members(a->rm, groups[2], "");
    assert_ok(rm_group_wait(a->rm, groups[0], RM_FOREVER));

    rm_handle caves[4], bag[3];
    rm_group_handles(a->rm, groups[0], caves, 4);
    rm_group_handles(a->rm, groups[1], bag, 3);
    rm_request variant = {
        .type = a->note, .name = "map", .params = "a=1;b=2", .mimetype = "text/note", .subsystem = "plain"};
    assert_handle(fixture_hold(f, rm_acquire_ex(a->rm, &variant)), caves[1]);
    assert_handle(caves[3], bag[0]);
    assert_true(damage_of(a, bag[0]) == 25 && damage_of(a, bag[1]) == 7 && damage_of(a, bag[2]) == 3);
    assert_non_null(rm_edit(a->rm, bag[0]));
    assert_handle(fixture_hold(f, rm_acquire(a->rm, a->weapon, "wand")), bag[1]);
    assert_int_equal(damage_of(a, fixture_hold(f, rm_acquire(a->rm, a->weapon, "sword.wpn"))), 10);
}

static test_bank restart(fixture *f)
{
    fixture_restart(f, NULL, NULL);
    rm_register_type(f->rm, &(rm_type_desc){.name = "first"}); /* so that the others get new numbers */
    return register_bank_types(f->rm);
}

static void assert_nothing_made(rm_manager *rm)
{
    rm_stats stats = rm_get_stats(rm, RM_ANY_TYPE);
    assert_int_equal(rm_banks(rm, NULL, 0) + stats.pending + stats.resident + stats.failed, 0);
}

static void assert_same_file(const char *path, const char *bytes, size_t size)
{
    size_t actual_size;
    char *actual = slurp_file(path, &actual_size);
    assert_int_equal(actual_size, size);
    assert_memory_equal(actual, bytes, size);
    free(actual);
}

static void a_bank_comes_back_with_its_groups_requests_and_data(void **state)
{
    const char *path = save_sample(*state);
    test_bank a = restart(*state);
    assert_is_sample(*state, &a, rm_bank_load(a.rm, path));
}

static void a_file_of_version_1_loads_and_saves_again_byte_for_byte(void **state)
{
    fixture *f = *state;
    write_files(f);
    test_bank a = register_bank_types(f->rm);
    rm_bank bank = rm_bank_load(a.rm, VERSION_1);
    /* The members are still loading, so this has to wait for those with data. */
    assert_ok(rm_bank_save(a.rm, bank, scratch_path(f->folder, "again")));
    size_t size;
    char *original = slurp_file(VERSION_1, &size);
    assert_same_file(scratch_path(f->folder, "again"), original, size);
    free(original);
    assert_is_sample(f, &a, bank);
}

static void a_part_its_urls_and_the_type_of_the_bank_are_kept(void **state)
{
    fixture *f = *state;
    test_bank a = register_bank_types(f->rm);
    rm_bank bank = rm_bank_create(a.rm, "notes", a.note);
    rm_request request = {
        .type = a.note, .name = "book(https://example.invalid/book)", .part = "Page 1", .async = true};
    rm_group_load_ex(a.rm, rm_group_create(a.rm, bank, "read"), &request);
    const char *path = scratch_path(f->folder, "notes");
    assert_ok(rm_bank_save(a.rm, bank, path));

    a = restart(f);
    bank = rm_bank_load(a.rm, path);
    assert_int_equal(rm_bank_get_info(a.rm, bank).type, a.note);
    assert_ok(rm_bank_save(a.rm, bank, path));
    size_t size;
    char *bytes = slurp_file(path, &size);
    assert_non_null(memmem(bytes, size, "https://example.invalid/book", 29));
    free(bytes);
    request.type = a.note;
    assert_handle(fixture_hold(f, rm_acquire_ex(a.rm, &request)), rm_locate(a.rm, (rm_locator){0}));
}

/* ---- A second process ---- */

static void count_hitch(rm_log_level level, const char *message, void *user)
{
    (void)level;
    *(int *)user += strstr(message, "a blocking acquire") != NULL;
}

static void play(const test_bank *a)
{
    rm_release(a->rm, rm_acquire(a->rm, a->note, "map"));
    rm_release(a->rm, rm_acquire(a->rm, a->note, "tiles"));
    rm_release(a->rm, rm_acquire(a->rm, a->weapon, "sword.wpn"));
}

/* Returns 0, or the number of the step that went wrong. */
static int replay(const char *folder, const char *saved, const char *locator_file)
{
    int hitches = 0;
    rm_manager *rm = rm_create(&(rm_config){.log_blocking_loads = true, .log = count_hitch, .user = &hitches});
    rm_mount_dir(rm, folder, NULL);
    test_bank a = register_bank_types(rm);
    rm_bank bank = rm_bank_load(rm, saved);
    int wrong = rm_group_wait(rm, rm_group_find(rm, bank, "caves"), RM_FOREVER) == RM_OK ? 0 : 1;

    rm_locator *locator = (rm_locator *)(void *)slurp_file(locator_file, NULL);
    rm_handle sword = rm_locate(rm, *locator);
    free(locator);
    if (!wrong && (rm_wait(rm, sword, RM_FOREVER) != RM_OK || ((const weapon *)rm_get(rm, sword))->damage != 42))
        wrong = 2;
    play(&a);
    if (!wrong && hitches != 0)
        wrong = 3;
    rm_release(rm, rm_acquire(rm, a.note, "never-recorded"));
    if (!wrong && hitches != 1)
        wrong = 4;
    rm_destroy(rm);
    return wrong;
}

static void a_second_process_finds_an_edited_weapon_and_replays_a_level_with_no_blocking_load(void **state)
{
    fixture *f = *state;
    write_files(f);
    test_bank a = open_test_bank(f->rm);
    assert_ok(rm_group_set_recording(a.rm, a.group, true));
    play(&a);
    assert_ok(rm_group_set_recording(a.rm, a.group, false));
    rm_group bag = rm_group_create(a.rm, a.bank, "bag");
    rm_handle swords[] = {fixture_hold(f, edited_weapon(&a, "sword.wpn", 11)),
                          fixture_hold(f, edited_weapon(&a, "sword.wpn", 42))};
    assert_ok(rm_group_add_many(a.rm, bag, swords, 2));
    rm_locator locator = rm_locator_of(a.rm, bag, swords[1]);
    const char *saved = scratch_path(f->folder, "saved");
    assert_ok(rm_bank_save(a.rm, a.bank, saved));

    const char *located = scratch_write(f->folder, "locator", &locator, sizeof locator);
    assert_int_equal(RUN_PROCESS(this_program, scratch_root(f->folder), saved, located), 0);
}

/* ---- Failures ---- */

static void a_failed_save_leaves_the_old_file_whole(void **state)
{
    fixture *f = *state;
    write_files(f);
    test_bank a = open_test_bank(f->rm);
    const char *path = scratch_write_text(f->folder, "saves/slot", "old");
    struct {
        rm_handle member;
        rm_result result;
        const char *message;
    } cases[] = {
        {fixture_hold(f, rm_acquire_ex(a.rm, &(rm_request){.type = a.note, .name = "map", .unique = true})),
         RM_ERR_UNSUPPORTED, "note \"map\" is unique, so its type needs both a save and a restore hook"},
        {fixture_hold(f, rm_adopt(a.rm, a.note, NULL, f, 0, NULL, NULL)), RM_ERR_UNSUPPORTED,
         "a nameless note is adopted"},
        {fixture_hold(f, edited_weapon(&a, "sword.wpn", UNSAVEABLE_DAMAGE)), RM_ERR_LIMIT,
         "weapon \"sword.wpn\": told to refuse"},
        {fixture_hold(f, rm_acquire_ex(a.rm, &(rm_request){.type = a.weapon, .name = "lost.wpn", .unique = true})),
         RM_ERR_NOT_FOUND, "lost.wpn"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_ok(rm_group_add(a.rm, a.group, cases[i].member));
        assert_result(rm_bank_save(a.rm, a.bank, path), cases[i].result);
        assert_contains(rm_last_message(), cases[i].message);
        assert_ok(rm_group_remove(a.rm, a.group, cases[i].member));
    }
    assert_int_not_equal(rm_bank_save(a.rm, a.bank, scratch_path(f->folder, "saves/slot/below")), RM_OK);
    assert_result(rm_bank_save(a.rm, a.bank, NULL), RM_ERR_ARGUMENT);
    assert_result(rm_bank_save(a.rm, (rm_bank){0}, path), RM_ERR_STALE);
    assert_same_file(path, "old", 3);
    assert_int_equal(count_entries(scratch_path(f->folder, "saves")), 1);
}

static void a_file_cut_or_damaged_anywhere_is_refused(void **state)
{
    fixture *f = *state;
    test_bank a = register_bank_types(f->rm);
    size_t size;
    char *bytes = slurp_file(VERSION_1, &size);
    for (size_t at = 0; at < size; at++) {
        assert_refused(rm_bank_load(a.rm, scratch_write(f->folder, "bad", bytes, at)), RM_ERR_CORRUPT);
        assert_contains(rm_last_message(), "cut off");
        bytes[at] ^= 2;
        bool in_version = at >= 8 && at < 12;
        assert_refused(rm_bank_load(a.rm, scratch_write(f->folder, "bad", bytes, size)),
                       in_version ? RM_ERR_UNSUPPORTED : RM_ERR_CORRUPT);
        assert_contains(rm_last_message(), in_version ? "format version" : "/bad");
        bytes[at] ^= 2;
    }
    free(bytes);
    assert_refused(rm_bank_load(a.rm, scratch_path(f->folder, "none")), RM_ERR_NOT_FOUND);
    assert_nothing_made(a.rm);
}

static void damage_under_a_good_checksum_gives_a_whole_bank_or_none(void **state)
{
    fixture *f = *state;
    size_t size, refused = 0;
    char *bytes = slurp_file(VERSION_1, &size);
    for (size_t at = 20; at < size - 8; at++) {
        test_bank a = restart(f);
        bytes[at] ^= 3;
        rm_writer checksum = rm_writer_fixed(bytes + size - 8, 8);
        rm_write_u64(&checksum, rmi_hash_bytes(bytes, size - 8));
        rm_bank bank = rm_bank_load(a.rm, scratch_write(f->folder, "bad", bytes, size));
        bytes[at] ^= 3;
        refused += !bank.bits;
        if (bank.bits)
            assert_int_equal(rm_bank_groups(a.rm, bank, NULL, 0), 3);
        else
            assert_nothing_made(a.rm);
    }
    assert_true(refused > size / 2);
    free(bytes);
}

static void a_bank_that_does_not_fit_this_manager_is_refused_whole(void **state)
{
    fixture *f = *state;
    rm_register_type(f->rm, &(rm_type_desc){.name = "note"});
    assert_refused(rm_bank_load(f->rm, VERSION_1), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "the type \"weapon\"");
    rm_register_type(f->rm, &(rm_type_desc){.name = "weapon"});
    assert_refused(rm_bank_load(f->rm, VERSION_1), RM_ERR_UNSUPPORTED);
    assert_contains(rm_last_message(), "no restore hook");
    assert_nothing_made(f->rm);

    test_bank a = restart(f);
    rm_handle wand = adopted_weapon(&a, "wand", 1);
    assert_refused(rm_bank_load(a.rm, VERSION_1), RM_ERR_EXISTS);
    assert_int_equal(rm_banks(a.rm, NULL, 0) + rm_get_stats(a.rm, RM_ANY_TYPE).pending, 0);
    assert_ok(rm_release(a.rm, wand));
    rm_bank bank = rm_bank_load(a.rm, VERSION_1);
    assert_refused(rm_bank_load(a.rm, VERSION_1), RM_ERR_EXISTS);
    assert_ok(rm_bank_destroy(a.rm, bank));
    write_files(f);
    assert_int_not_equal(rm_bank_load(a.rm, VERSION_1).bits, 0);

    fixture_restart(f, &(rm_config){.limits.file_bytes = 16}, NULL);
    a = open_test_bank(f->rm);
    assert_refused(rm_bank_load(a.rm, VERSION_1), RM_ERR_LIMIT);
    assert_result(rm_bank_save(a.rm, a.bank, scratch_path(f->folder, "big")), RM_ERR_LIMIT);
}

static void saving_and_loading_survive_the_failure_of_any_allocation(void **state)
{
    fixture *f = *state;
    write_files(f);
    const char *path = scratch_write_text(f->folder, "slot", "old");
    for (size_t after = 0, refused = 1; refused; after++) {
        test_bank a = restart(f);
        counting_allocator_refuse(&f->memory, after, 1);
        rm_bank bank = rm_bank_load(a.rm, VERSION_1);
        rm_result result = bank.bits ? rm_bank_save(a.rm, bank, path) : rm_last_result();
        refused = counting_allocator_counts(&f->memory).refused;
        if (result != RM_OK) {
            assert_result(result, RM_ERR_NO_MEMORY);
            assert_same_file(path, "old", 3);
        }
        assert_true(refused || result == RM_OK);
        if (!bank.bits)
            assert_nothing_made(a.rm);
        scratch_write_text(f->folder, "slot", "old");
    }
}

typedef struct meddler {
    rm_manager *rm;
    rm_bank bank;
    rm_result update;
    bool unloaded, unloaded_in_hook;
} meddler;

static void *collect_elsewhere(void *user)
{
    meddler *m = user;
    rm_set_main_thread(m->rm);
    rm_bank_destroy(m->rm, m->bank);
    rm_collect(m->rm);
    return NULL;
}

static rm_result save_and_meddle(rm_writer *writer, const void *data, void *user)
{
    (void)writer, (void)data;
    meddler *m = user;
    m->update = rm_update(m->rm, 0);
    pthread_t thread;
    if (pthread_create(&thread, NULL, collect_elsewhere, m) != 0)
        return RM_ERR_LIMIT;
    pthread_join(thread, NULL);
    m->unloaded_in_hook = m->unloaded;
    return RM_OK;
}

static rm_result restore_nothing(rm_load *load, rm_reader *reader, void *user)
{
    (void)reader;
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

static void note_unload(void *data, void *user)
{
    (void)user;
    ((meddler *)data)->unloaded = true;
}

static void a_save_hook_runs_with_no_lock_on_data_that_outlives_its_bank(void **state)
{
    static meddler m;
    fixture *f = *state;
    m = (meddler){.rm = f->rm, .bank = rm_bank_create(f->rm, "saved", RM_ANY_TYPE)};
    rm_type type = rm_register_type(
        m.rm, &(rm_type_desc){.name = "meddler", .save = save_and_meddle, .restore = restore_nothing, .user = &m});
    rm_handle handle = rm_adopt(m.rm, type, NULL, &m, 0, note_unload, NULL);
    assert_ok(rm_group_add(m.rm, rm_group_create(m.rm, m.bank, "only"), handle));
    assert_ok(rm_release(m.rm, handle));
    rm_result saved = rm_bank_save(m.rm, m.bank, scratch_path(f->folder, "slot"));
    assert_ok(rm_set_main_thread(m.rm));
    assert_ok(saved);
    assert_result(m.update, RM_ERR_WRONG_THREAD);
    assert_false(m.unloaded_in_hook);
    UPDATE_UNTIL(m.rm, m.unloaded);
    assert_ok(rm_group_wait(m.rm, rm_group_find(m.rm, rm_bank_load(m.rm, scratch_path(f->folder, "slot")), "only"),
                            RM_FOREVER));
}

static bool append_name(const char *name, void *user)
{
    rmi_text *names = user;
    rmi_text_printf(names, "%s;", name);
    return !names->cut;
}

static void the_files_behind_a_saved_bank_are_listed_once_each_with_no_manager(void **state)
{
    char buffer[64];
    rmi_text names = rmi_text_fixed(buffer, sizeof buffer);
    assert_ok(rm_list_bank_files(VERSION_1, NULL, append_name, &names));
    assert_string_equal(buffer, "Map;tiles;");
    names = rmi_text_fixed(buffer, 2);
    assert_ok(rm_list_bank_files(VERSION_1, NULL, append_name, &names));
    assert_int_equal(names.length, strlen("Map;"));
    assert_result(rm_list_bank_files(scratch_write_text(*state, "list", "a.png\n"), NULL, append_name, &names),
                  RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "it is not a saved bank");
}

int main(int count, char **arguments)
{
    if (count == 4)
        return replay(arguments[1], arguments[2], arguments[3]);
    this_program = arguments[0];
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(a_bank_comes_back_with_its_groups_requests_and_data),
        WITH_EACH_MANAGER(a_file_of_version_1_loads_and_saves_again_byte_for_byte),
        WITH_MANAGER(a_part_its_urls_and_the_type_of_the_bank_are_kept),
        WITH_EACH_MANAGER(a_second_process_finds_an_edited_weapon_and_replays_a_level_with_no_blocking_load),
        WITH_EACH_MANAGER(a_failed_save_leaves_the_old_file_whole),
        WITH_MANAGER(a_file_cut_or_damaged_anywhere_is_refused),
        WITH_MANAGER(damage_under_a_good_checksum_gives_a_whole_bank_or_none),
        WITH_EACH_MANAGER(a_bank_that_does_not_fit_this_manager_is_refused_whole),
        WITH_MANAGER(saving_and_loading_survive_the_failure_of_any_allocation),
        WITH_MANAGER(a_save_hook_runs_with_no_lock_on_data_that_outlives_its_bank),
        WITH_SCRATCH(the_files_behind_a_saved_bank_are_listed_once_each_with_no_manager),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
