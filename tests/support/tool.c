/* Starts the tool, and collects what it prints. */
#include "tool.h"

#define MOST_WORDS 32

void tool_start(tool_run *run, scratch_folder *folder, const char **words, int err_descriptor)
{
    const char *arguments[MOST_WORDS] = {TOOL_PATH};
    for (size_t i = 0; words[i]; i++) {
        assert_true(i + 2 < MOST_WORDS);
        arguments[i + 1] = words[i];
    }
    run->out_file = tmpfile();
    run->err_file = tmpfile();
    assert_true(run->out_file && run->err_file);
    int out = fileno(run->out_file), err = err_descriptor >= 0 ? err_descriptor : fileno(run->err_file);
    run->process = process_start(arguments, scratch_root(folder), out, err);
}

static void collect(FILE *file, char *text, size_t capacity)
{
    rewind(file);
    size_t length = 0;
    for (int c; length + 1 < capacity && (c = fgetc(file)) != EOF;) {
        if (ON_WINDOWS && c == '\n' && length > 0 && text[length - 1] == '\r')
            length--;
        text[length++] = (char)c;
    }
    text[length] = '\0';
    fclose(file);
}

void tool_finish(tool_run *run)
{
    run->code = process_wait(run->process);
    collect(run->out_file, run->out, sizeof run->out);
    collect(run->err_file, run->err, sizeof run->err);
}

const tool_run *run_tool(int code, scratch_folder *folder, const char **words, const char *file, int line)
{
    static tool_run run;
    tool_start(&run, folder, words, -1);
    tool_finish(&run);
    /* A sanitizer's exit code is 1 too. */
    if (run.code != code || strstr(run.err, "Sanitizer") || strstr(run.err, "runtime error")) {
        print_error("the tool gave %d, and %d was expected\n%s%s", run.code, code, run.out, run.err);
        _fail(file, line);
    }
    return &run;
}
