/* The console, text-file and HTML sinks. */
#include "support.h"

#include "base/log.h"

#include <time.h>
#include <unistd.h>

#define WRITERS 4
#define LINES_EACH 200

static size_t occurrences(const char *path, const char *part)
{
    char *text = slurp_file(path, NULL);
    size_t count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    free(text);
    return count;
}

static rm_log_sink *open_sink(rm_log_sink_desc desc)
{
    rm_log_sink *sink = rm_log_sink_create(&desc);
    assert_non_null(sink);
    return sink;
}

static void format_utc(char out[32])
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(out, 32, "%Y-%m-%dT%H:%M:%S", gmtime(&now.tv_sec));
}

static void a_line_is_in_the_file_at_once_with_its_time_and_level(void **state)
{
    const char *path = scratch_write_text(*state, "log.txt", "from the last run\n");
    rm_log_sink *sink = open_sink((rm_log_sink_desc){.kind = RM_LOG_SINK_TEXT, .path = path});
    char before[32], after[32];
    format_utc(before);
    rm_log_to_sink(RM_LOG_INFO, "100%s <b>\nnext \x1B[2J \xC2\x9B \x9B \xC3\xA9 \xE2\x80\x9B \xE2\n", sink);
    format_utc(after);
    char *text = slurp_file(path, NULL);
    assert_true(strncmp(before, text, 19) <= 0 && strncmp(text, after, 19) <= 0);
    assert_string_equal(text + 23,
                        "Z info    100%s <b>\n    next \\x1B[2J \\u009B \\x9B \xC3\xA9 \xE2\x80\x9B \\xE2\n");
    free(text);
    assert_ok(rm_log_sink_destroy(sink));
}

static void run_and_log(const char *path, const char *line)
{
    rm_log_sink *sink = open_sink((rm_log_sink_desc){.kind = RM_LOG_SINK_TEXT, .path = path});
    rm_log_to_sink(RM_LOG_INFO, line, sink);
    assert_ok(rm_log_sink_destroy(sink));
}

static void the_log_of_the_last_run_is_kept(void **state)
{
    scratch_make_folder(*state, "v1.2");
    const char *names[][2] = {{"log.txt", "log.previous.txt"}, {"v1.2/log", "v1.2/log.previous"}};
    for (size_t i = 0; i < 2; i++) {
        const char *path = scratch_path(*state, names[i][0]), *previous = scratch_path(*state, names[i][1]);
        run_and_log(path, "first");
        run_and_log(path, "crashed");
        run_and_log(path, NULL); /* an empty log does not push it out */
        run_and_log(path, "restarted");
        assert_int_equal(occurrences(previous, "crashed"), 1);
        assert_int_equal(occurrences(path, "restarted"), 1);
        assert_int_equal(occurrences(previous, "\n") + occurrences(path, "\n"), 2);
    }
}

static void a_log_that_cannot_be_moved_aside_is_added_to(void **state)
{
    const char *path = scratch_write_text(*state, "log.txt", "crashed\n");
    scratch_write_text(*state, "log.previous.txt/in-the-way", "");
    run_and_log(path, "restarted");
    assert_int_equal(occurrences(path, "crashed") + occurrences(path, "restarted"), 2);
}

static void names_stay_text_in_the_page(void **state)
{
    const char *path = scratch_path(*state, "log.html");
    rm_log_sink *sink = open_sink((rm_log_sink_desc){.kind = RM_LOG_SINK_HTML, .path = path});
    rm_log_to_sink(RM_LOG_ERROR, "\"</p><script>&lt;.png\"", sink);
    char many[3001] = "";
    rm_log_to_sink(RM_LOG_DEBUG, memset(many, '&', 3000), sink);
    assert_ok(rm_log_sink_destroy(sink));
    assert_int_equal(occurrences(path, "&quot;&lt;/p&gt;&lt;script&gt;&amp;lt;.png&quot;</p>\n"), 1);
    assert_int_equal(occurrences(path, "<p class=\"error\">"), 1);
    assert_int_equal(occurrences(path, "&amp;"), 3001);
}

static void an_appended_page_has_one_head(void **state)
{
    const char *path = scratch_path(*state, "log.html");
    for (int run = 0; run < 3; run++) {
        rm_log_sink *sink = open_sink((rm_log_sink_desc){.kind = RM_LOG_SINK_HTML, .path = path, .append = true});
        rm_log_to_sink(RM_LOG_INFO, "started", sink);
        assert_ok(rm_log_sink_destroy(sink));
    }
    assert_int_equal(occurrences(path, "<!DOCTYPE html>"), 1);
    assert_int_equal(occurrences(path, "started"), 3);
}

static void the_console_and_a_file_share_lines_each_from_its_own_level(void **state)
{
    const char *path = scratch_path(*state, "log.txt");
    const char *captured = scratch_path(*state, "stderr");
    rm_log_sink *file = open_sink((rm_log_sink_desc){.kind = RM_LOG_SINK_TEXT, .path = path});
    rm_log_sink *console = open_sink((rm_log_sink_desc){.level = RM_LOG_WARNING, .next = file});
    FILE *capture = fopen(captured, "w");
    assert_non_null(capture);
    int real_stderr = dup(STDERR_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    rm_log_to_sink(RM_LOG_INFO, "quiet", console);
    rm_log_to_sink(RM_LOG_WARNING, "loud", console);
    rmi_logf(&(rmi_log){0}, RM_LOG_INFO, "with no callback, quiet");
    rmi_logf(&(rmi_log){0}, RM_LOG_ERROR, "with no callback\a");
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    fclose(capture);

    char *text = slurp_file(captured, NULL);
    assert_string_equal(text, "resmgr: warning: loud\nresmgr: error: with no callback\\x07\n");
    free(text);
    assert_int_equal(occurrences(path, "\n"), 2);
    assert_ok(rm_log_sink_destroy(console));
    assert_ok(rm_log_sink_destroy(file));
}

static void *write_lines(void *sink)
{
    for (int i = 0; i < LINES_EACH; i++)
        rm_log_to_sink(RM_LOG_WARNING, "one <whole> line", sink);
    return NULL;
}

static void lines_from_many_threads_stay_whole(void **state)
{
    const char *path = scratch_path(*state, "log.txt");
    rm_log_sink *sink = open_sink((rm_log_sink_desc){.kind = RM_LOG_SINK_TEXT, .path = path});
    pthread_t threads[WRITERS];
    for (int i = 0; i < WRITERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, write_lines, sink), 0);
    for (int i = 0; i < WRITERS; i++)
        pthread_join(threads[i], NULL);
    assert_ok(rm_log_sink_destroy(sink));
    assert_int_equal(occurrences(path, "Z warning one <whole> line\n"), WRITERS * LINES_EACH);
}

static void a_lost_line_is_reported_at_the_end(void **state)
{
    const char *path = scratch_path(*state, "log.txt");
    limit_file_size(4);
    rm_log_sink *sink = rm_log_sink_create(&(rm_log_sink_desc){.kind = RM_LOG_SINK_TEXT, .path = path});
    rm_fail(RM_ERR_NAME, "untouched");
    rm_log_to_sink(RM_LOG_ERROR, "too long", sink);
    limit_file_size(SIZE_MAX);
    assert_string_equal(rm_last_message(), "untouched");
    assert_result(rm_log_sink_destroy(sink), RM_ERR_IO);
    assert_contains(rm_last_message(), path);
}

static void a_sink_that_cannot_be_made_says_why_and_leaks_nothing(void **state)
{
    assert_null(rm_log_sink_create(&(rm_log_sink_desc){.path = "log.txt"}));
    assert_contains(rm_last_message(), "RM_LOG_SINK_TEXT");
    assert_null(rm_log_sink_create(&(rm_log_sink_desc){.kind = RM_LOG_SINK_HTML}));
    assert_contains(rm_last_message(), "needs a path");
    for (size_t allowed = 0; allowed <= 2; allowed++) {
        counting_allocator memory;
        rm_log_sink_desc desc = {.kind = RM_LOG_SINK_TEXT, .path = scratch_path(*state, "missing/log.txt")};
        desc.allocator = counting_allocator_init(&memory);
        counting_allocator_refuse(&memory, allowed, SIZE_MAX);
        assert_null(rm_log_sink_create(&desc));
        assert_result(rm_last_result(), allowed < 2 ? RM_ERR_NO_MEMORY : RM_ERR_NOT_FOUND);
        assert_all_freed(&memory);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(a_line_is_in_the_file_at_once_with_its_time_and_level),
        WITH_SCRATCH(the_log_of_the_last_run_is_kept),
        WITH_SCRATCH(a_log_that_cannot_be_moved_aside_is_added_to),
        WITH_SCRATCH(names_stay_text_in_the_page),
        WITH_SCRATCH(an_appended_page_has_one_head),
        WITH_SCRATCH(the_console_and_a_file_share_lines_each_from_its_own_level),
        WITH_SCRATCH(lines_from_many_threads_stay_whole),
        WITH_SCRATCH(a_lost_line_is_reported_at_the_end),
        WITH_SCRATCH(a_sink_that_cannot_be_made_says_why_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
