/* resmgr report, as a command. tests/tools/report tests its page in a browser. */
#include "tool.h"

static fixture *with_inputs(void **state)
{
    fixture *f = *state;
    static const rm_memory_file file = {"<script>", "text", 4};
    assert_int_not_equal(rm_mount_memory(f->rm, &file, 1, NULL).bits, 0);
    assert_ok(rm_trace_start(f->rm, 0));
    fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "<script>"));
    assert_ok(rm_snapshot_save(f->rm, scratch_path(f->folder, "s.json")));
    assert_ok(rm_trace_save(f->rm, scratch_path(f->folder, "t.json")));
    return f;
}

static void the_page_holds_both_files_in_either_order(void **state)
{
    scratch_folder *folder = with_inputs(state)->folder;
    assert_contains(TOOL(0, folder, "report", "s.json", "t.json")->out, "report.html: ");
    assert_contains(TOOL(0, folder, "report", "t.json", "s.json", "-o", "b.html", "--json")->out,
                    "\"trace\": \"t.json\"");
    char *a = slurp_file(scratch_path(folder, "report.html"), NULL);
    char *b = slurp_file(scratch_path(folder, "b.html"), NULL);
    assert_string_equal(a, b);
    assert_contains(a, "\"name\":\"\\u003cscript>\"");
    assert_contains(a, "\"name\":\"decode \\u003cscript>\"");
    free(a);
    free(b);
}

static void a_file_that_an_editor_saved_is_read(void **state)
{
    scratch_write_text(*state, "s.json",
                       "\xEF\xBB\xBF{\r\n\t\"resources\" : [ ],\r\n\t\"x\": [-0.5e+3, null, \"\\u00e9\\n\", {}],\r\n"
                       "\t\"resmgr_snapshot\" : 1\r\n}\r\n");
    TOOL(0, *state, "report", "s.json");
    char *page = slurp_file(scratch_path(*state, "report.html"), NULL);
    assert_contains(page, "id=\"snapshot-data\">{\r\n");
    free(page);
}

static void a_wrong_file_is_refused_by_name_and_the_old_page_stays(void **state)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"{\"resmgr_snapshot\":1,\"resources\":[{\"name\":\"a", "cut short"},
        {"{\"traceEvents\":[{}", "rm_trace_save"},
        {"{\"name\":\"resmgr_snapshot\"}", "rm_snapshot_save"},
        {"plain words", "rm_snapshot_save"},
        {"\xFF\xFE{", "UTF-16"},
    };
    const char *page = scratch_write_text(*state, "report.html", "old");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        scratch_write_text(*state, "bad.json", cases[i][0]);
        const char *message = TOOL(3, *state, "report", "bad.json")->err;
        assert_contains(message, "bad.json");
        assert_contains(message, cases[i][1]);
    }
    assert_contains(TOOL(3, *state, "report", "absent.json")->err, "absent.json");
    char *text = slurp_file(page, NULL);
    assert_string_equal(text, "old");
    free(text);
}

static void a_wrong_command_line_loses_no_input(void **state)
{
    scratch_folder *folder = with_inputs(state)->folder;
    assert_contains(TOOL(2, folder, "report", "s.json", "s.json")->err, "give one of each");
    assert_contains(TOOL(2, folder, "report", "s.json", "t.json", "-o", "./t.json")->err, "would replace t.json");
    assert_contains(TOOL(3, folder, "report", "s.json", "t.json", "-o", "no/page.html")->err, "no/page.html");
}

static void the_first_version_of_both_formats_is_still_read(void **state)
{
    TOOL(0, *state, "report", PROJECT_ROOT "/tests/formats/snapshot-1.json",
         PROJECT_ROOT "/tests/formats/trace-1.json");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(the_page_holds_both_files_in_either_order),
        WITH_SCRATCH(a_file_that_an_editor_saved_is_read),
        WITH_SCRATCH(a_wrong_file_is_refused_by_name_and_the_old_page_stays),
        WITH_MANAGER(a_wrong_command_line_loses_no_input),
        WITH_SCRATCH(the_first_version_of_both_formats_is_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
