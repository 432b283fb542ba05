/* Starts the tool, and collects what it prints. */
#include "tool.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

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
    const char *root = scratch_root(folder);
    run->process = fork();
    assert_true(run->process >= 0);
    if (run->process > 0)
        return;
    signal(SIGINT, SIG_DFL); /* it is ignored if the tests run in a shell's background */
    if (chdir(root) == 0 && dup2(out, STDOUT_FILENO) >= 0 && dup2(err, STDERR_FILENO) >= 0)
        execv(TOOL_PATH, (char *const *)arguments);
    _exit(127);
}

static void collect(FILE *file, char *text, size_t capacity)
{
    rewind(file);
    text[fread(text, 1, capacity - 1, file)] = '\0';
    fclose(file);
}

void tool_finish(tool_run *run)
{
    int status;
    assert_int_equal(waitpid(run->process, &status, 0), run->process);
    run->code = WIFEXITED(status) ? WEXITSTATUS(status) : 256 + WTERMSIG(status);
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
