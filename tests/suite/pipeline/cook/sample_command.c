/* The program that the tests' rules run. Its first argument says what to do with the others. */
#include "base/os/program.h"

#include "base/alloc.h"
#include "base/os/file.h"
#include "base/os/thread.h"

#include <stdlib.h>
#include <string.h>

static void add_text(const char *path, bool append, const char *text)
{
    FILE *file;
    if (rmi_open_for_writing(path, append, &file) != RM_OK || fputs(text, file) < 0 || fclose(file) != 0)
        exit(99);
}

static void add_file(const char *path, bool append, const char *source)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    char *text;
    size_t size;
    if (rmi_read_whole_file(&allocator, source, 1024, &text, &size) != RM_OK)
        exit(98);
    add_text(path, append, text);
    rmi_free(&allocator, text, size + 1);
}

/* IN --to=OUT WORD...: writes OUT's extension, each word in brackets, and IN. */
static void describe(char **words)
{
    const char *out = words[1] + strlen("--to=");
    add_text(out, false, strrchr(out, '.'));
    for (char **word = words + 2; *word; word++) {
        add_text(out, true, "[");
        add_text(out, true, *word);
        add_text(out, true, "]");
    }
    add_file(out, true, words[0]);
}

/* SCRIPT IN OUT DEPFILE LOG: joins SCRIPT, IN and an include that only DEPFILE tells of. */
static void join(char **words)
{
    add_file(words[2], false, words[0]);
    add_file(words[2], true, words[1]);
    add_file(words[2], true, "../in/b.inc");
    char line[3 * RMI_PATH_SIZE];
    (void)snprintf(line, sizeof line, "%s: %s ../in/b.inc\n", words[2], words[1]);
    add_text(words[3], false, line);
    add_text(words[4], true, "runs\n");
}

/* OUT DEPFILE: changes an include after reading it. */
static void race(char **words)
{
    add_file(words[0], false, "inc");
    add_text(words[1], false, "x: inc\n");
    rmi_sleep_us(50000); /* longer than a tick of the clock that dates files */
    add_text("inc", false, "new");
}

static int run(int count, char **words)
{
    const char *action = count > 1 ? words[1] : "";
    if (strcmp(action, "describe") == 0) {
        describe(words + 2);
    } else if (strcmp(action, "join") == 0) {
        join(words + 2);
    } else if (strcmp(action, "race") == 0) {
        race(words + 2);
    } else if (strcmp(action, "include") == 0) {
        add_file(words[3], false, words[2]);
        add_file(words[3], true, "outside");
        add_text(words[4], false, "x: outside\n");
    } else if (strcmp(action, "copy") == 0) {
        add_file(words[3], false, words[2]);
    } else if (strcmp(action, "fail") == 0) {
        puts("to stdout");
        (void)fputs("line 7: no semicolon\n", stderr);
        add_text(words[3], false, "");
        return 4;
    }
    return 0;
}

int main(int count, char **words)
{
    return rmi_run_program(count, words, run);
}
