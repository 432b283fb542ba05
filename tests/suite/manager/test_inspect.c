/* rm_why, the report of leaks, the visitor and the snapshot. */
#include "nodes.h"

#define DEEP 100000

static const char *why(rm_manager *rm, rm_handle handle)
{
    static char text[32768];
    size_t length = rm_why(rm, handle, text, sizeof text);
    assert_int_equal(length, strlen(text));
    return text;
}

/* The handle of something that is held already, with no reference of the caller's. */
static rm_handle borrow(rm_manager *rm, const char *name)
{
    rm_handle handle = take_node(rm, name);
    assert_ok(rm_release(rm, handle));
    return handle;
}

static size_t destroy(fixture *f)
{
    size_t leaks = rm_destroy(f->rm);
    f->rm = NULL;
    return leaks;
}

static void why_gives_the_shortest_chain_from_each_root(void **state)
{
    fixture *f = with_nodes(state, "level=hard wall; hard rock", "wall=hard rock", "hud=optional wall", "rock=", NULL);
    fixture_hold(f, take_node(f->rm, "level"));
    assert_ok(rm_retain(f->rm, fixture_hold(f, fixture_hold(f, take_node(f->rm, "hud")))));
    assert_string_equal(why(f->rm, fixture_hold(f, take_node(f->rm, "rock"))),
                        "the caller (1 reference) -> node \"rock\"\n"
                        "the caller (1 reference) -> node \"level\" -> node \"rock\"\n"
                        "the caller (2 references) -> node \"hud\" -> (optional) node \"wall\" -> node \"rock\"\n");
}

static void why_names_the_group_and_its_bank(void **state)
{
    fixture *f = with_nodes(state, "level=hard rock", "rock=", NULL);
    rm_group pit = rm_group_create(f->rm, rm_bank_create(f->rm, "levels", RM_ANY_TYPE), "pit");
    rm_handle level = take_node(f->rm, "level");
    assert_ok(rm_group_add(f->rm, pit, level));
    assert_ok(rm_release(f->rm, level));
    assert_string_equal(why(f->rm, borrow(f->rm, "rock")),
                        "group \"pit\" of bank \"levels\" -> node \"level\" -> node \"rock\"\n");
    assert_int_equal(destroy(f), 0);
    assert_logged(&f->log, "node \"rock\" is still held: group \"pit\" of bank \"levels\" -> node \"level\" -> node");
}

static void why_tells_the_cache_from_a_cycle_and_from_pinned_data(void **state)
{
    fixture *f = with_nodes(state, "wall=hard rock", "rock=", "a=soft b", "b=soft a", NULL);
    rm_handle wall = take_node(f->rm, "wall"), rock = borrow(f->rm, "rock");
    rm_pin *pin = rm_pin_data(f->rm, wall, NULL);
    uint32_t revision = rm_revision(f->rm, wall);
    scratch_write_text(f->folder, "wall", "");
    assert_ok(rm_reload(f->rm, wall));
    UPDATE_UNTIL(f->rm, rm_revision(f->rm, wall) != revision);
    assert_string_equal(why(f->rm, rock), "old node data that is pinned or still in use -> node \"rock\"\n");
    rm_unpin(pin);
    assert_ok(rm_release(f->rm, wall));
    assert_string_equal(why(f->rm, wall), "the cache -> node \"wall\"\n");

    rm_handle a = take_node(f->rm, "a");
    borrow(f->rm, "b");
    assert_ok(rm_release(f->rm, a));
    assert_string_equal(why(f->rm, a),
                        "the cache (a cycle that nothing else holds) -> node \"b\" -> (soft) node \"a\"\n");
}

static void why_names_what_a_stand_in_is_shown_for(void **state)
{
    fixture *f = with_nodes(state, "small=", NULL);
    rm_handle small = take_node(f->rm, "small");
    fixture_hold(
        f, rm_acquire_ex(f->rm, &(rm_request){.type = node_type(f->rm), .name = "missing", .placeholder = small}));
    assert_ok(rm_release(f->rm, small));
    assert_string_equal(why(f->rm, small),
                        "the caller (1 reference) -> node \"missing\" -> (stand-in) node \"small\"\n");
}

static void why_measures_like_snprintf_and_fails_with_no_text(void **state)
{
    fixture *f = with_nodes(state, "rock=", NULL);
    rm_handle rock = take_node(f->rm, "rock");
    char text[8];
    size_t length = strlen(why(f->rm, rock));
    assert_int_equal(rm_why(f->rm, rock, NULL, 0), length);
    assert_int_equal(rm_why(f->rm, rock, text, sizeof text), length);
    assert_string_equal(text, "the cal");

    assert_ok(rm_release(f->rm, rock));
    rm_collect(f->rm);
    assert_string_equal(why(f->rm, rock), "");
    assert_result(rm_last_result(), RM_ERR_STALE);
    assert_string_equal(why(NULL, rock), "");
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
}

/* File n needs file n + 1 up to the last, or with fan the last alone. The caller frees the result. */
static void *mount_numbers(rm_manager *rm, size_t count, bool fan)
{
    typedef char number[16];
    number *texts = calloc(count, sizeof *texts);
    rm_memory_file *files = calloc(count, sizeof *files);
    for (size_t i = count; i-- > 0;) {
        snprintf(texts[i], sizeof texts[i], "hard %u", (unsigned)i);
        const char *need = i + 1 == count ? "" : texts[fan ? count - 1 : i + 1];
        files[i] = (rm_memory_file){texts[i] + strlen("hard "), need, strlen(need)};
    }
    assert_true(rm_mount_memory(rm, files, count, NULL).bits);
    free(files);
    return texts;
}

static void a_very_deep_chain_keeps_its_two_ends(void **state)
{
    fixture *f = with_nodes(state, NULL);
    void *files = mount_numbers(f->rm, DEEP, false);
    take_node(f->rm, "0");
    assert_null(strstr(why(f->rm, borrow(f->rm, "23")), "more"));
    assert_contains(why(f->rm, borrow(f->rm, "24")), "\"11\" -> (1 more) -> node \"13\"");
    const char *text = why(f->rm, borrow(f->rm, "99999"));
    assert_contains(text, "the caller (1 reference) -> node \"0\" -> node \"1\" ");
    assert_contains(text, "\"11\" -> (99976 more) -> node \"99988\"");
    assert_contains(text, "\"99998\" -> node \"99999\"\n");

    assert_int_equal(destroy(f), 1);
    assert_logged(&f->log, "\"11\" -> (977 more) -> node \"989\"");
    assert_logged(&f->log, "98999 more resources are still held");
    free(files);
}

static void very_many_holders_and_leaks_are_counted(void **state)
{
    fixture *f = with_nodes(state, NULL);
    void *files = mount_numbers(f->rm, 1201, true);
    for (int i = 0; i < 1200; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        take_node(f->rm, name);
    }
    assert_contains(why(f->rm, borrow(f->rm, "1200")), "node \"99\" -> node \"1200\"\nand 1100 more\n");
    assert_int_equal(destroy(f), 1200);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "was never released"), 1000);
    assert_logged(&f->log, "200 more resources were never released");
    free(files);
}

static void the_report_at_shutdown_gives_the_chain_of_each_leak(void **state)
{
    fixture *f =
        with_nodes(state, "level=hard wall", "wall=hard rock; hard moss", "rock=", "moss=", "fine=hard rock", NULL);
    take_node(f->rm, "level");
    take_node(f->rm, "rock");
    borrow(f->rm, "fine");
    assert_int_equal(destroy(f), 2);
    assert_logged(&f->log, "node \"level\" was never released: 1 reference is left");
    assert_logged(&f->log, "node \"rock\" is also held: the caller (1 reference) -> node \"level\" -> node \"wall\" "
                           "-> node \"rock\"");
    assert_logged(&f->log, "node \"moss\" is still held: the caller (1 reference) -> node \"level\" -> node "
                           "\"wall\" -> node \"moss\"");
    assert_int_equal(log_capture_count(&f->log, RM_LOG_DEBUG, "fine"), 0);
}

/* A short chain needs no memory at all. */
static void without_memory_why_fails_with_no_text_and_leaks_are_still_named(void **state)
{
    fixture *f = with_nodes(state, NULL);
    void *files = mount_numbers(f->rm, 500, false);
    take_node(f->rm, "0");
    rm_handle last = borrow(f->rm, "499");
    assert_contains(why(f->rm, last), "the caller");
    counting_allocator_refuse(&f->memory, 0, SIZE_MAX);
    assert_string_equal(why(f->rm, last), "");
    assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
    assert_int_equal(destroy(f), 1);
    assert_logged(&f->log, "node \"0\" was never released");
    assert_logged(&f->log, "left out");
    free(files);
}

static bool check_info(const rm_resource_info *info, void *user)
{
    fixture *f = user;
    ++*(int *)f->user;
    assert_result(rm_update(f->rm, 0), RM_ERR_WRONG_THREAD);
    assert_int_equal(info->type, node_type(f->rm));
    if (strcmp(info->name, "Wall") == 0) {
        assert_string_equal(info->params, "a=1");
        assert_int_equal(info->references, 1);
        assert_int_equal(info->bytes, sizeof(node));
        assert_int_equal(info->mount.bits, f->mount.bits);
        assert_int_equal(info->dependency_count, 1);
        assert_string_equal(info->dependencies[0].name, "rock");
        assert_int_equal(info->holder_count, 0);
    } else if (strcmp(info->name, "rock") == 0) {
        assert_true(info->references == 0 && !info->cached && info->holder_count == 1);
        assert_int_equal(info->holders[0].kind, RM_HOLD_OPTIONAL);
        assert_string_equal(rm_name(f->rm, info->holders[0].handle), "Wall");
    } else if (strcmp(info->name, "old") == 0) {
        assert_true(info->cached);
        assert_int_equal(rm_collect(f->rm), 1);
        assert_string_equal(info->name, "old");
    } else {
        assert_result(info->status, RM_ERR_NOT_FOUND);
        assert_contains(info->message, "node \"missing\": not found");
    }
    return true;
}

static bool count_one(const rm_resource_info *info, void *count)
{
    (void)info;
    return ++*(int *)count < 1;
}

static void the_visitor_sees_every_resource_and_may_call_the_library(void **state)
{
    fixture *f = with_nodes(state, "wall=optional rock", "rock=", "old=", NULL);
    fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){.type = node_type(f->rm), .name = "Wall", .params = "a=1"}));
    fixture_hold(f, rm_acquire(f->rm, node_type(f->rm), "missing"));
    borrow(f->rm, "old");
    int visits = 0;
    f->user = &visits;
    assert_ok(rm_inspect(f->rm, RM_ANY_TYPE, check_info, f));
    assert_int_equal(visits, 4);

    visits = 0;
    assert_ok(rm_inspect(f->rm, rm_register_blob(f->rm), count_one, &visits));
    assert_int_equal(visits, 0);
    assert_ok(rm_inspect(f->rm, node_type(f->rm), count_one, &visits));
    assert_int_equal(visits, 1);
    assert_result(rm_inspect(f->rm, 77, count_one, &visits), RM_ERR_ARGUMENT);
    assert_result(rm_inspect(f->rm, RM_ANY_TYPE, NULL, NULL), RM_ERR_ARGUMENT);
}

static void a_snapshot_is_json_whatever_the_names(void **state)
{
    fixture *f = with_nodes(state, "wall=hard rock", "rock=", NULL);
    static int object;
    rm_handle wall = fixture_hold(f, take_node(f->rm, "wall"));
    fixture_hold(f, rm_adopt(f->rm, node_type(f->rm), "a\"b \xC3\xA9 \xFF\xC3", &object, 5, NULL, NULL));
    assert_ok(rm_set_budget(f->rm, RM_ANY_TYPE, 4321));
    const char *path = scratch_path(f->folder, "snapshot.json");
    assert_ok(rm_snapshot_save(f->rm, path));
    char *json = slurp_file(path, NULL), holders[64];
    snprintf(holders, sizeof holders, "\"holders\":[{\"kind\":\"hard\",\"handle\":%u}]", (unsigned)wall.bits);
    assert_contains(json, holders);
    assert_contains(json, "{\"resmgr_snapshot\":1,\n\"totals\":{\"budget\":4321,");
    assert_contains(json,
                    "\"name\":\"a\\\"b \xC3\xA9 \\\\xFF\\\\xC3\",\"status\":\"RM_OK\",\"references\":1,\"bytes\":5");

    rm_writer writer = {0};
    assert_ok(rm_snapshot_write(f->rm, &writer));
    assert_int_equal(writer.size, strlen(json));
    assert_memory_equal(writer.data, json, writer.size);
    rm_writer_free(&writer);
    writer = rm_writer_fixed(holders, sizeof holders);
    assert_result(rm_snapshot_write(f->rm, &writer), RM_ERR_LIMIT);
    assert_result(rm_snapshot_save(f->rm, scratch_path(f->folder, "no/such/folder")), RM_ERR_NOT_FOUND);
    assert_result(rm_snapshot_save(f->rm, NULL), RM_ERR_ARGUMENT);
    free(json);
}

static void a_large_snapshot_is_whole_and_names_groups(void **state)
{
    fixture *f = with_nodes(state, "rock=", NULL);
    rm_group pit = rm_group_create(f->rm, rm_bank_create(f->rm, "levels", RM_ANY_TYPE), "pit");
    enum { COPIES = 500 };
    for (int i = 0; i < COPIES; i++)
        rm_group_load_ex(f->rm, pit, &(rm_request){node_type(f->rm), "rock", .unique = true});
    assert_ok(rm_group_wait(f->rm, pit, RM_FOREVER));
    const char *path = scratch_path(f->folder, "snapshot.json");
    assert_ok(rm_snapshot_save(f->rm, path));
    size_t size, holds = 0;
    char *json = slurp_file(path, &size);
    for (const char *at = json; (at = strstr(at + 1, "\"bank\":\"levels\",\"group\":\"pit\"")) != NULL;)
        holds++;
    assert_int_equal(holds, COPIES);
    assert_true(size > 65536); /* more than is written at a time */
    free(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(why_gives_the_shortest_chain_from_each_root),
        WITH_EACH_MANAGER(why_names_the_group_and_its_bank),
        WITH_EACH_MANAGER(why_tells_the_cache_from_a_cycle_and_from_pinned_data),
        WITH_EACH_MANAGER(why_names_what_a_stand_in_is_shown_for),
        WITH_MANAGER(why_measures_like_snprintf_and_fails_with_no_text),
        WITH_MANAGER(a_very_deep_chain_keeps_its_two_ends),
        WITH_MANAGER(very_many_holders_and_leaks_are_counted),
        WITH_EACH_MANAGER(the_report_at_shutdown_gives_the_chain_of_each_leak),
        WITH_MANAGER(without_memory_why_fails_with_no_text_and_leaks_are_still_named),
        WITH_EACH_MANAGER(the_visitor_sees_every_resource_and_may_call_the_library),
        WITH_EACH_MANAGER(a_snapshot_is_json_whatever_the_names),
        WITH_MANAGER(a_large_snapshot_is_whole_and_names_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
