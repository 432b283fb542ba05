/* Faults in the core: the manager, mounts, loads, reloads, banks, inspection, and the parts that stand alone. */
#include "manager/manager.h"
#include "recipes.h"

#include <unistd.h>

static rm_type open_kitchen(stage *s)
{
    open_manager(s, "assets");
    return register_recipes(s);
}

/* A step whose right outcome is this failure, with these words. */
static rm_result expect(rm_result result, rm_result wanted, const char *words)
{
    if (result == RM_OK)
        return rm_fail(RM_ERR_EXISTS, "it did not fail");
    return result == wanted && strstr(rm_last_message(), words) ? RM_OK : result;
}

/* ---- The manager and its mounts ---- */

static void a_manager_is_made_with_its_types(stage *s)
{
    static recipe soup = {"soup"};
    let_faults_in(s);
    rm_type type = open_kitchen(s);
    MAKE(s, rm_register_image(s->rm));
    MAKE(s, rm_register_sound(s->rm));
    MAKE(s, rm_queue_create(s->rm).bits != RM_NO_QUEUE);
    STEP(s, rm_attach(s->rm, "soup", &soup, NULL));
    assert_ptr_equal(rm_find_attachment(s->rm, "soup"), &soup);

    rm_handle handle = {0};
    MAKE(s, (handle = rm_adopt(s->rm, type, "soup", &soup, sizeof soup, NULL, NULL)).bits);
    assert_true(rm_handle_equal(must_load(s, "recipe", "SOUP"), stage_hold(s, handle)));
    MAKE(s, rm_intern(s->rm, "salt.recipe"));
    STEP(s, settle(s, handle = rm_acquire_id(s->rm, type, rm_hash_name("salt.recipe"))));
    assert_string_equal(text_of(s, stage_hold(s, handle)), "salt");
}

/* With no I/O thread, updates do its work. */
static void threads_are_started(stage *s)
{
    uint32_t workers = s->workers;
    s->workers = 3;
    injector_simulate_time(false);
    let_faults_in(s);
    open_manager(s, NULL);
    MAKE(s, rm_mount_dir(s->rm, "assets", &(rm_mount_desc){.poll = true}).bits);
    assert_string_equal(text_of(s, must_load(s, "text", "pantry/flour.txt")), "flour");
    s->workers = workers;
}

static void write_layers(stage *s)
{
    scratch_write_text(s->disk, "base/a.txt", "base a");
    scratch_write_text(s->disk, "base/Deep/b.txt", "base b");
    scratch_write_text(s->disk, "base/link.txt", "base link");
    scratch_write_text(s->disk, "mod/deep/B.txt", "mod b");
    assert_int_equal(symlink("deep/B.txt", "mod/link.txt"), 0);
}

static void a_name_finds_the_highest_of_folders_and_memory(stage *s)
{
    static const rm_memory_file files[] = {{"c.txt", "memory c", 8},
                                           {"d.txt",
                                            "\xff\xfe"
                                            "d\0",
                                            4}};
    open_manager(s, "base");
    let_faults_in(s);
    MAKE(s, rm_mount_dir(s->rm, "mod", &(rm_mount_desc){.priority = 1}).bits);
    MAKE(s, rm_mount_memory(s->rm, files, 2, &(rm_mount_desc){.at = "deep"}).bits);
    assert_string_equal(text_of(s, must_load(s, "text", "A.TXT")), "base a");
    assert_string_equal(text_of(s, must_load(s, "text", "deep/b.txt")), "mod b");
    assert_string_equal(text_of(s, must_load(s, "text", "deep/d.txt")), "d");
    assert_streams(s, "link.txt", "mod b", 5);
    assert_streams(s, "deep/c.txt", "memory c", 8);
    assert_int_equal(((const rm_bytes *)rm_get(s->rm, must_load(s, "blob", "link.txt")))->size, 5);
}

static void a_listing_is_whole_and_a_missing_name_is_missing(stage *s)
{
    open_manager(s, "base");
    MAKE(s, rm_mount_dir(s->rm, "mod", &(rm_mount_desc){.at = "mod"}).bits);
    let_faults_in(s);
    name_list names;
    STEP(s, list_names(s, "**.txt", &names));
    assert_string_equal(names.chars, "a.txt Deep/b.txt link.txt mod/deep/B.txt mod/link.txt ");
    rm_type text = rm_find_type(s->rm, "text");
    STEP(s, expect(settle(s, rm_acquire(s->rm, text, "deep/b.text")), RM_ERR_NOT_FOUND, ""));
}

/* The listing under way shares the table of mounts, so that each change has to copy it. */
static bool change_mounts(const rm_entry *entry, void *user)
{
    stage *s = user;
    let_faults_in(s);
    STEP(s, rm_unmount(s->rm, entry->mount));
    MAKE(s, rm_mount_dir(s->rm, "mod", NULL).bits);
    return false;
}

static void mounts_change_during_a_listing(stage *s)
{
    open_manager(s, "base");
    assert_ok(rm_list(s->rm, NULL, change_mounts, s));
    name_list names;
    STEP(s, list_names(s, NULL, &names));
    assert_string_equal(names.chars, "deep/B.txt link.txt ");
}

/* ---- Loads ---- */

static void dependencies_parts_and_copies_load(stage *s)
{
    rm_type type = open_kitchen(s);
    let_faults_in(s);
    rm_request slice = {rm_find_type(s->rm, "part"), "cake.recipe", .part = "slice"};
    assert_string_equal(text_of(s, must_load_ex(s, slice)), CAKE);
    rm_request copy = {type, "salt.recipe", "b=2;a=1", .async = true, .unique = true};
    copy.placeholder = must_load(s, "recipe", "cream.recipe");
    assert_string_equal(text_of(s, must_load_ex(s, copy)), "salt");
}

static void cycles_fail_and_rings_are_collected(stage *s)
{
    rm_type type = open_kitchen(s);
    let_faults_in(s);
    STEP(s, expect(settle(s, rm_acquire(s->rm, type, "hen.recipe")), RM_ERR_CYCLE, ""));
    rm_handle tea = {0};
    STEP(s, settle(s, tea = rm_acquire(s->rm, type, "tea.recipe")));
    assert_string_equal(text_of(s, tea), "tea");
    STEP(s, rm_update(s->rm, RM_FOREVER));
    assert_ok(rm_release(s->rm, tea));
    STEP(s, (rm_collect(s->rm), RM_OK));
    injector_disarm();
    UPDATE_UNTIL(s->rm, (rm_collect(s->rm), rm_get_stats(s->rm, type).resident == 0));
}

static void veto_nothing(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    (void)candidates, (void)count, (void)reason, (void)user;
}

static void the_cache_evicts_down_to_its_budget(stage *s)
{
    rm_type type = open_kitchen(s);
    rm_handle cake = rm_acquire(s->rm, type, "cake.recipe");
    rm_handle salt = must_load(s, "recipe", "salt.recipe"), flour = must_load(s, "text", "pantry/flour.txt");
    let_faults_in(s);
    rm_pin *pin = NULL;
    const void *data = NULL;
    MAKE(s, pin = rm_pin_data(s->rm, flour, &data));
    STEP(s, rm_keep_for(s->rm, salt, RM_FOREVER));
    STEP(s, rm_set_eviction_hook(s->rm, veto_nothing, NULL));
    STEP(s, rm_set_budget(s->rm, type, 1));
    STEP(s, rm_release(s->rm, cake));
    for (int frame = 0; frame < 4; frame++)
        STEP(s, rm_update(s->rm, RM_FOREVER));
    STEP(s, (rm_trim(s->rm, SIZE_MAX), RM_OK));
    injector_disarm();
    UPDATE_UNTIL(s->rm, rm_get_stats(s->rm, type).resident == 1);
    assert_string_equal(((const rm_text *)data)->chars, "flour");
    rm_unpin(pin);
}

/* ---- Reloads ---- */

static rm_result reload_and_wait(stage *s, rm_handle handle)
{
    rm_result result = s->failures ? rm_reload_type(s->rm, RM_ANY_TYPE) : RM_OK;
    if (result == RM_OK && (result = rm_wait(s->rm, handle, RM_FOREVER)) != RM_OK)
        rm_fail(result, "%s", rm_message(s->rm, handle));
    return result;
}

static void a_lost_device_is_filled_again(stage *s)
{
    rm_type type = open_kitchen(s);
    rm_handle cake = must_load(s, "recipe", "cake.recipe");
    let_faults_in(s);
    STEP(s, rm_device_lost(s->rm, type));
    STEP(s, reload_and_wait(s, cake));
    assert_string_equal(text_of(s, cake), CAKE);
}

static void edit_while_watched(stage *s, rm_mount_desc desc)
{
    scratch_write_text(s->disk, "assets/pantry/flour.txt", "flour");
    open_manager(s, NULL);
    register_recipes(s);
    let_faults_in(s);
    MAKE(s, rm_mount_dir(s->rm, "assets", &desc).bits);
    rm_handle dough = must_load(s, "recipe", "dough.recipe");
    scratch_write_text(s->disk, "assets/pantry/flour.txt", "rye");
    await_text(s, dough, "dough(rye,salt)");
}

static void an_edit_is_noticed(stage *s)
{
    edit_while_watched(s, (rm_mount_desc){.watch = true});
}

static void an_edit_is_found_by_polling(stage *s)
{
    edit_while_watched(s, (rm_mount_desc){.poll = true});
}

static void write_mod(stage *s)
{
    write_recipes(s);
    scratch_write_text(s->disk, "mod/salt.recipe", "sugar");
}

static void a_mod_comes_and_goes(stage *s)
{
    open_kitchen(s);
    rm_handle cream = must_load(s, "recipe", "cream.recipe");
    let_faults_in(s);
    rm_mount mod = {0};
    MAKE(s, (mod = rm_mount_dir(s->rm, "mod", NULL)).bits);
    await_text(s, cream, "cream(sugar)");
    STEP(s, rm_set_mount_priority(s->rm, mod, -1));
    await_text(s, cream, "cream(salt)");
    STEP(s, rm_unmount(s->rm, mod));
}

/* With so many resources, a change of the mounts goes by the index of files, and not through all names. */
static void a_mod_comes_and_goes_in_a_large_game(stage *s)
{
    rm_type type = open_kitchen(s);
    rm_bank bank = rm_bank_create(s->rm, "ballast", RM_ANY_TYPE);
    rm_group ballast = rm_group_create(s->rm, bank, "ballast");
    for (int i = 0; i < 130; i++) {
        rm_handle adopted = rm_adopt(s->rm, rm_find_type(s->rm, "part"), NULL, s, 0, NULL, NULL);
        assert_ok(rm_group_add(s->rm, ballast, adopted));
        assert_ok(rm_release(s->rm, adopted));
    }
    let_faults_in(s);
    rm_handle first = must_load_ex(s, (rm_request){.type = type, .name = "salt.recipe", .params = "fine"});
    rm_handle second = must_load_ex(s, (rm_request){.type = type, .name = "salt.recipe", .params = "coarse"});
    rm_mount mod = {0};
    assert_ok(rm_begin_mounts(s->rm));
    MAKE(s, (mod = rm_mount_dir(s->rm, "mod", NULL)).bits);
    assert_ok(rm_end_mounts(s->rm));
    await_text(s, first, "sugar");
    await_text(s, second, "sugar");
    STEP(s, rm_unmount(s->rm, mod));
    await_text(s, second, "salt");
    assert_ok(rm_bank_destroy(s->rm, bank));
}

static void write_mod_and_menu(stage *s)
{
    write_mod(s);
    scratch_write_text(s->disk, "assets/menu.recipe", "=cream.recipe &dough.recipe *jam");
}

static void an_evicted_input_still_reloads_its_holder(stage *s)
{
    open_kitchen(s);
    let_faults_in(s);
    rm_handle menu = must_load(s, "recipe", "menu.recipe");
    assert_string_equal(text_of(s, menu), "cream(salt)dough(flour,salt)jam");
    rm_collect(s->rm);
    MAKE(s, rm_mount_dir(s->rm, "mod", NULL).bits);
    /* A failed step drops the warnings before it, one of which may have said that an input is not watched. */
    if (s->failures)
        assert_ok(rm_reload(s->rm, menu));
    await_text(s, menu, "cream(sugar)dough(flour,sugar)jam");
}

/* ---- Banks ---- */

static rm_result await_group(stage *s, rm_group group)
{
    rm_handle members[8];
    size_t count = rm_group_handles(s->rm, group, members, 8);
    for (size_t i = 0; s->failures && i < count; i++)
        if (rm_status(s->rm, members[i]) != RM_OK && rm_reload(s->rm, members[i]) != RM_OK)
            return rm_last_result();
    return rm_group_wait(s->rm, group, RM_FOREVER);
}

static void groups_are_filled_and_emptied(stage *s)
{
    rm_type type = open_kitchen(s);
    rm_handle salt = must_load(s, "recipe", "salt.recipe");
    let_faults_in(s);
    rm_bank bank = {0};
    rm_group first = {0}, second = {0};
    MAKE(s, (bank = rm_bank_create(s->rm, "menu", RM_ANY_TYPE)).bits);
    MAKE(s, (first = rm_group_create(s->rm, bank, "first")).bits);
    MAKE(s, (second = rm_group_create(s->rm, bank, "second")).bits);
    AFTER_EACH_FAILURE(s, rm_group_load_glob(s->rm, first, RM_ANY_TYPE, "c*"))
    assert_int_equal(rm_group_get_info(s->rm, first).members, 0);
    MAKE(s, rm_group_load(s->rm, first, type, "dough.recipe").bits);
    STEP(s, rm_group_add(s->rm, first, salt));
    AFTER_EACH_FAILURE(s, rm_group_move(s->rm, first, second, salt))
    assert_int_equal(rm_group_get_info(s->rm, first).members, 4);
    STEP(s, await_group(s, first));
    rm_progress progress = rm_group_progress(s->rm, first);
    assert_true(progress.total == 4 && progress.ready == 4);
    assert_true(rm_handle_equal(rm_locate(s->rm, rm_locator_of(s->rm, second, salt)), salt));
    STEP(s, rm_bank_destroy(s->rm, bank));
}

/* The store is told that nothing is small, so the group keeps a tally, and the cycle gets the long search. */
static void a_large_group_with_a_large_cycle_comes_and_goes(stage *s)
{
    rm_type type = open_kitchen(s);
    rmi_manager_lock(s->rm);
    s->rm->store.small = 1;
    rmi_manager_unlock(s->rm);
    rm_bank bank = rm_bank_create(s->rm, "menu", RM_ANY_TYPE);
    rm_group group = rm_group_create(s->rm, bank, "all");
    rm_group_load(s->rm, group, type, "cake.recipe");
    rm_group_load(s->rm, group, type, "tea.recipe");
    UPDATE_UNTIL(s->rm, rm_get_stats(s->rm, RM_ANY_TYPE).pending == 0);
    let_faults_in(s);
    rm_progress progress = {0};
    STEP(s, (progress = rm_group_progress(s->rm, group)).result);
    assert_true(progress.fraction == 1 && progress.ready >= 2);
    STEP(s, rm_bank_destroy(s->rm, bank));
    STEP(s, rm_set_budget(s->rm, RM_ANY_TYPE, 1));
    for (int frame = 0; frame < 4; frame++)
        STEP(s, rm_update(s->rm, RM_FOREVER));
    injector_disarm();
    UPDATE_UNTIL(s->rm, rm_get_stats(s->rm, RM_ANY_TYPE).resident == 0);
}

static rm_result use_on_record(stage *s, rm_request request)
{
    rm_handle handle = rm_acquire_ex(s->rm, &request);
    rm_result result = settle(s, handle);
    if (result != RM_OK)
        return result;
    rm_release(s->rm, handle);
    return take_warning(s, "missing from a recording");
}

static void a_group_records_what_is_used(stage *s)
{
    rm_type type = open_kitchen(s);
    rm_group group = rm_group_create(s->rm, rm_bank_create(s->rm, "menu", type), "used");
    must_load(s, "recipe", "cream.recipe");
    let_faults_in(s);
    STEP(s, rm_group_set_recording(s->rm, group, true));
    STEP(s, use_on_record(s, (rm_request){type, "cream.recipe"}));
    STEP(s, use_on_record(s, (rm_request){type, "salt.recipe", .unique = true}));
    assert_int_equal(rm_group_get_info(s->rm, group).members, 2);
}

static void save_menu(stage *s)
{
    static recipe soup = {"soup"};
    write_recipes(s);
    rm_type type = open_kitchen(s);
    rm_bank bank = rm_bank_create(s->rm, "menu", RM_ANY_TYPE);
    rm_group group = rm_group_create(s->rm, bank, "lunch");
    rm_handle members[] = {must_load_ex(s, (rm_request){type, "cream.recipe", "a=1"}),
                           must_load_ex(s, (rm_request){type, "salt.recipe", .unique = true}),
                           stage_hold(s, rm_adopt(s->rm, type, "soup", &soup, sizeof soup, NULL, NULL))};
    assert_ok(rm_group_add_many(s->rm, group, members, 3));
    assert_ok(rm_bank_save(s->rm, bank, "menu.rmbank"));
}

/* What was restored has no file to be reloaded from, so a bank with a failure in it is loaded anew. */
static rm_result load_menu(stage *s, rm_group *lunch)
{
    rm_bank bank = rm_bank_load(s->rm, "menu.rmbank");
    if (!bank.bits)
        return rm_last_result();
    *lunch = rm_group_find(s->rm, bank, "lunch");
    return rm_group_wait(s->rm, *lunch, RM_FOREVER);
}

static bool add_file_name(const char *name, void *names)
{
    return add_name(names, name);
}

static void a_saved_bank_is_loaded(stage *s)
{
    open_kitchen(s);
    let_faults_in(s);
    rm_group lunch = {0};
    AFTER_EACH_FAILURE(s, load_menu(s, &lunch))
    {
        assert_int_equal(rm_banks(s->rm, NULL, 0), lunch.bits != 0);
        rm_bank_destroy(s->rm, rm_bank_find(s->rm, "menu"));
        rm_collect(s->rm);
    }
    rm_handle members[3];
    assert_int_equal(rm_group_handles(s->rm, lunch, members, 3), 3);
    assert_string_equal(text_of(s, members[0]), "cream(salt)");
    assert_string_equal(text_of(s, members[1]), "salt");
    assert_string_equal(text_of(s, members[2]), "soup");

    name_list names = {""};
    STEP(s, rm_list_bank_files("menu.rmbank", NULL, add_file_name, &names));
    assert_string_equal(names.chars, "cream.recipe ");
}

/* ---- Inspection ---- */

static bool count_holds(const rm_resource_info *info, void *count)
{
    *(size_t *)count += info->dependency_count + info->holder_count;
    return true;
}

static void assert_json_has(stage *s, rm_result (*write)(rm_manager *rm, rm_writer *writer), const char *part)
{
    rm_writer json = rm_writer_growing(&s->allocator);
    AFTER_EACH_FAILURE(s, write(s->rm, &json))
    rm_writer_free(&json);
    rm_write_u8(&json, 0);
    assert_contains((const char *)json.data, part);
    assert_memory_equal(json.data + json.size - 3, "}\n", 3);
    rm_writer_free(&json);
}

static void resources_are_inspected_and_traced(stage *s)
{
    open_kitchen(s);
    let_faults_in(s);
    STEP(s, rm_trace_start(s->rm, 16384));
    rm_handle cream = must_load(s, "recipe", "cream.recipe"), salt = must_load(s, "recipe", "salt.recipe");
    MAKE(s, rm_taken_at(s->rm, cream, __FILE__, __LINE__).bits);
    char why[256];
    MAKE(s, rm_why(s->rm, salt, why, sizeof why));
    assert_contains(why, "\"cream.recipe\" -> recipe \"salt.recipe\"");
    size_t holds = 0;
    AFTER_EACH_FAILURE(s, rm_inspect(s->rm, RM_ANY_TYPE, count_holds, &holds))
    holds = 0;
    assert_int_equal(holds, 2);
    assert_json_has(s, rm_snapshot_write, "salt.recipe");
    assert_json_has(s, rm_trace_write, "salt.recipe");
}

/* ---- What needs no manager ---- */

static rm_result log_a_line(stage *s)
{
    rm_log_sink_desc desc = {.kind = RM_LOG_SINK_HTML, .path = "log.html", .allocator = s->allocator};
    rm_log_sink *sink = rm_log_sink_create(&desc);
    if (!sink)
        return rm_last_result();
    rm_log_to_sink(RM_LOG_ERROR, "a < b", sink);
    return rm_log_sink_destroy(sink);
}

static void a_log_sink_writes_or_says_that_it_did_not(stage *s)
{
    let_faults_in(s);
    STEP(s, log_a_line(s));
    char *page = slurp_file("log.html", NULL);
    assert_contains(page, "<!DOCTYPE html>");
    assert_contains(page, "a &lt; b");
    free(page);
}

static void use_allocator(stage *s, rm_allocator allocator)
{
    rm_writer writer = rm_writer_growing(&allocator);
    AFTER_EACH_FAILURE(s, (rm_write_array(&writer, (uint32_t[2000]){[1999] = 7}, 2000, 4), rm_writer_status(&writer)))
    rm_writer_free(&writer);
    assert_true(writer.size == 8000 && writer.data[7996] == 7);
    rm_writer_free(&writer);

    rm_handles *handles = NULL;
    MAKE(s, handles = rm_handles_create(&allocator));
    for (size_t i = 0; i < 300; i++) {
        rm_handle handle = {0};
        MAKE(s, (handle = rm_handles_add(handles, s)).bits);
        assert_ptr_equal(rm_handles_get(handles, handle), s);
    }
    assert_int_equal(rm_handles_destroy(handles), 300);
}

static void writers_and_handles_grow_in_each_allocator(stage *s)
{
    let_faults_in(s);
    rm_free_list *list = NULL;
    rm_buddy *buddy = NULL;
    MAKE(s, list = rm_free_list_create(&s->allocator));
    MAKE(s, buddy = rm_buddy_create(&(rm_buddy_desc){.size = 1 << 20, .parent = s->allocator}));
    use_allocator(s, s->allocator);
    use_allocator(s, rm_free_list_allocator(list));
    use_allocator(s, rm_buddy_allocator(buddy));
    assert_int_equal(rm_free_list_destroy(list) + rm_buddy_destroy(buddy), 0);
}

/* ---- Pools ---- */

static rm_result load_levels(rm_load *load, void *pool)
{
    const size_t bytes[] = {400, 100, 25};
    rm_load_choose_detail(load, *(rm_pool *)pool, bytes, 3);
    rm_load_previous(load, NULL);
    rm_load_set_data(load, pool, 0);
    return RM_OK;
}

/* A fault may fail the move, which then leaves the resource as it was. */
static rm_result move_to(stage *s, rm_handle handle, uint32_t level)
{
    rm_result result = rm_want_detail(s->rm, handle, level, 0);
    for (int i = 0; result == RM_OK && i < 4; i++) {
        rm_update(s->rm, RM_FOREVER);
    }
    return result;
}

static void levels_of_detail_move_within_a_pool(stage *s)
{
    static rm_pool pool;
    s->workers = 0;
    open_manager(s, "assets");
    rm_type type = rm_register_type(s->rm, &(rm_type_desc){.name = "picture"});
    assert_ok(rm_register_loader(s->rm, &(rm_loader_desc){.type = type, .load = load_levels, .user = &pool}));
    let_faults_in(s);
    MAKE(s, (pool = rm_pool_create(s->rm, "vram", 600)).bits);
    rm_handle picture = must_load(s, "picture", "salt.recipe");
    STEP(s, rm_charge(s->rm, must_load(s, "text", "pantry/flour.txt"), pool, 50));
    const size_t taken[] = {450, 150, 75};
    for (uint32_t level = 0; level < 3; level++) {
        STEP(s, move_to(s, picture, level));
        assert_ok(rm_status(s->rm, picture));
        assert_int_equal(rm_pool_get_stats(s->rm, pool).bytes, taken[rm_detail(s->rm, picture)]);
    }
    assert_in_range(rm_pool_get_stats(s->rm, pool).peak_bytes, 75, 600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHAPTER(write_recipes, a_manager_is_made_with_its_types),
        CHAPTER(write_recipes, threads_are_started),
        CHAPTER(write_layers, a_name_finds_the_highest_of_folders_and_memory),
        CHAPTER(write_layers, a_listing_is_whole_and_a_missing_name_is_missing),
        CHAPTER(write_layers, mounts_change_during_a_listing),
        CHAPTER(write_recipes, dependencies_parts_and_copies_load),
        CHAPTER(write_recipes, cycles_fail_and_rings_are_collected),
        CHAPTER(write_recipes, the_cache_evicts_down_to_its_budget),
        CHAPTER(write_recipes, levels_of_detail_move_within_a_pool),
        CHAPTER(write_recipes, a_lost_device_is_filled_again),
        CHAPTER(write_recipes, an_edit_is_noticed),
        CHAPTER(write_recipes, an_edit_is_found_by_polling),
        CHAPTER(write_mod, a_mod_comes_and_goes),
        CHAPTER(write_mod, a_mod_comes_and_goes_in_a_large_game),
        CHAPTER(write_mod_and_menu, an_evicted_input_still_reloads_its_holder),
        CHAPTER(write_recipes, groups_are_filled_and_emptied),
        CHAPTER(write_recipes, a_large_group_with_a_large_cycle_comes_and_goes),
        CHAPTER(write_recipes, a_group_records_what_is_used),
        CHAPTER(save_menu, a_saved_bank_is_loaded),
        CHAPTER(write_recipes, resources_are_inspected_and_traced),
        CHAPTER(NULL, a_log_sink_writes_or_says_that_it_did_not),
        CHAPTER(NULL, writers_and_handles_grow_in_each_allocator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
