/* Tracking references by file and line, which this file alone switches on. */
#define RM_TRACK_REFERENCES
#include "nodes.h"

/* Runs a statement, and gives its line. */
#define LINE_OF(statement) ((void)(statement), __LINE__)

static const char *at(const char *before, int line, const char *after)
{
    static char text[1024];
    snprintf(text, sizeof text, "%s%s:%d%s", before, __FILE__, line, after);
    return text;
}

static void destroy(fixture *f, size_t leaks)
{
    assert_int_equal(rm_destroy(f->rm), leaks);
    f->rm = NULL;
}

static void every_way_to_take_a_reference_records_its_line(void **state)
{
    fixture *f = with_nodes(state, "a=", "b=", "c=", "d=", "e=", NULL);
    rm_type type = node_type(f->rm);
    rm_handle untracked = take_node(f->rm, "e");
    static int object;
    const int lines[] = {
        LINE_OF(rm_acquire(f->rm, type, "a")),
        LINE_OF(rm_acquire_async(f->rm, type, "b")),
        LINE_OF(rm_acquire_ex(f->rm, &(rm_request){.type = type, .name = "c"})),
        LINE_OF(rm_acquire_id(f->rm, type, rm_intern(f->rm, "d"))),
        LINE_OF(rm_retain(f->rm, untracked)),
        LINE_OF(rm_adopt(f->rm, type, NULL, &object, 0, NULL, NULL)),
    };
    destroy(f, 6);
    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++)
        assert_logged(&f->log, at(" left; taken at ", lines[i], ""));
}

static void the_report_shows_only_the_lines_since_the_count_was_last_zero(void **state)
{
    fixture *f = with_nodes(state, "wall=hard rock", "rock=", "fine=", NULL);
    rm_type type = node_type(f->rm);
    rm_handle wall;
    int balanced = LINE_OF(rm_release(f->rm, rm_acquire(f->rm, type, "wall")));
    int released_elsewhere = LINE_OF((rm_release)(f->rm, rm_acquire(f->rm, type, "wall")));
    rm_release(f->rm, rm_acquire(f->rm, type, "fine"));
    int taken = 0;
    for (int i = 0; i < 3; i++)
        taken = LINE_OF(wall = rm_acquire(f->rm, type, "wall"));
    int released = LINE_OF(rm_release(f->rm, wall));

    char why[1024];
    rm_why(f->rm, wall, why, sizeof why);
    assert_contains(why, at("the caller (2 references; taken at ", taken, " 3 times; released at "));
    rm_writer snapshot = {0};
    assert_ok(rm_snapshot_write(f->rm, &snapshot));
    rm_write_u8(&snapshot, 0);
    assert_contains((const char *)snapshot.data, "\"taken\":3,\"released\":0},{\"line\":");
    rm_writer_free(&snapshot);

    destroy(f, 1);
    assert_logged(&f->log, at("\"wall\" was never released: 2 references are left; taken at ", taken, " 3 times"));
    assert_logged(&f->log, at("; released at ", released, ""));
    assert_logged(&f->log, at("\"rock\" is still held: the caller (2 references; taken at ", taken, ""));
    assert_int_equal(log_capture_count(&f->log, RM_LOG_DEBUG, at("", balanced, "")), 0);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_DEBUG, at("", released_elsewhere, "")), 0);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_DEBUG, "fine"), 0);
}

static void tracking_changes_no_result(void **state)
{
    fixture *f = with_nodes(state, "a=", NULL);
    rm_type type = node_type(f->rm);
    assert_true(rm_handle_is_null(rm_acquire(f->rm, type, "../out")));
    assert_result(rm_last_result(), RM_ERR_NAME);
    assert_ok(rm_release(f->rm, rm_null_handle()));

    rm_handle a = take_node(f->rm, "a");
    counting_allocator_refuse(&f->memory, 0, SIZE_MAX);
    assert_true(rm_handle_equal(rm_acquire(f->rm, type, "a"), a));
    assert_ok(rm_release(f->rm, a));
    counting_allocator_refuse(&f->memory, 0, 0);
    assert_ok(rm_release(f->rm, a));
    rm_result result;
    int line = LINE_OF(result = rm_release(f->rm, a));
    assert_result(result, RM_ERR_STALE);
    assert_contains(rm_last_message(), at("", line, ": "));
    assert_result(rm_retain(f->rm, a), RM_ERR_STALE);
}

static void collecting_forgets_the_lines_of_what_untracked_code_released(void **state)
{
    fixture *f = with_nodes(state, "a=", "b=", "kept=", NULL);
    rm_type type = node_type(f->rm);
    int taken = LINE_OF(rm_acquire(f->rm, type, "kept"));
    size_t blocks[2];
    for (int untracked = 0; untracked < 2; untracked++) {
        rm_handle both[] = {rm_acquire(f->rm, type, "a"), rm_acquire(f->rm, type, "b")};
        for (size_t i = 0; i < 2; i++)
            assert_ok(untracked ? (rm_release)(f->rm, both[i]) : rm_release(f->rm, both[i]));
        assert_int_equal(rm_collect(f->rm), 2);
        blocks[untracked] = counting_allocator_counts(&f->memory).live_blocks;
    }
    assert_int_equal(blocks[1], blocks[0]);
    destroy(f, 1);
    assert_logged(&f->log, at(" left; taken at ", taken, ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(every_way_to_take_a_reference_records_its_line),
        WITH_EACH_MANAGER(the_report_shows_only_the_lines_since_the_count_was_last_zero),
        WITH_MANAGER(tracking_changes_no_result),
        WITH_MANAGER(collecting_forgets_the_lines_of_what_untracked_code_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
