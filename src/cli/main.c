/* The resmgr tool: finds the command, runs it, and turns its outcome into messages and an exit code. */
#include "cli/cli.h"

#include "base/error.h"
#include "base/log.h"
#include "base/os/program.h"
#include "base/os/terminal.h"

#include <stdio.h>
#include <string.h>

enum { EXIT_FINE = 0, EXIT_PROBLEMS = 1, EXIT_MISUSED = 2, EXIT_FAILED = 3, EXIT_INTERRUPTED = 130 };

/* clang-format off */
static const cli_command *const commands[] = {
    &cli_pack,
    &cli_rule,
    &cli_list,
    &cli_extract,
    &cli_verify,
    &cli_check,
    &cli_report,
    &cli_catalog,
    &cli_create,
    &cli_package,
    &cli_install,
    &cli_uninstall,
    &cli_diff,
    &cli_patch,
    &cli_publish,
    &cli_empty_cache,
};
/* clang-format on */

#define COMMAND_COUNT (sizeof commands / sizeof commands[0])

static void print_overview(FILE *stream)
{
    fputs("Usage: resmgr COMMAND [ARGUMENT...]\n\nCommands:\n", stream);
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-12s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n`resmgr COMMAND --help` describes one, and `resmgr --version` gives the version.\n"
          "Exit codes: 0 fine, 1 some files have problems, 2 wrong command line, 3 failed, 130 interrupted.\n",
          stream);
}

static const cli_command *find_command(const char *name)
{
    for (size_t i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    }
    return NULL;
}

static int exit_code_of(const cli *tool, rm_result result)
{
    if (result == RM_OK)
        return tool->problems ? EXIT_PROBLEMS : EXIT_FINE;
    if (result == RM_ERR_CANCELLED)
        return EXIT_INTERRUPTED;
    return tool->misused ? EXIT_MISUSED : EXIT_FAILED;
}

/* The further lines of a message, such as a failed command's output, are marked as that. */
static void print_error(const char *message)
{
    const char *prefix = "resmgr: ";
    do {
        char line[RMI_MESSAGE_SIZE];
        size_t length = strcspn(message, "\n");
        snprintf(line, sizeof line, "%.*s", (int)length - (length > 0 && message[length - 1] == '\r'), message);
        rmi_log_print(stderr, prefix, line, false);
        prefix = "  | ";
        message += length;
    } while (*message++);
}

static int conclude(cli *tool, rm_result result)
{
    char message[RMI_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%s", rm_last_message());
    cli_hide_progress(tool);
    while (tool->json.depth > 1)
        rmi_json_end(&tool->json);
    cli_flush_notes(tool);
    if (result != RM_OK) {
        print_error(message);
        rmi_json_object(&tool->json, "error");
        rmi_json_string(&tool->json, "result", rm_result_name(result));
        rmi_json_string(&tool->json, "message", message);
        rmi_json_end(&tool->json);
    }
    if (tool->misused)
        fprintf(stderr, "Try `resmgr %s --help`.\n", tool->command->name);
    int code = exit_code_of(tool, result);
    rmi_json_bool(&tool->json, "ok", code == EXIT_FINE);
    rmi_json_end(&tool->json);
    (void)rmi_json_flush(&tool->json);
    return code;
}

/* run_tool reports a failed write, once, from the stream's error flag. */
static rm_result print_json(void *stream, const char *chars, size_t length)
{
    (void)fwrite(chars, 1, length, stream);
    return RM_OK;
}

static int run(const cli_command *command, int count, char **words)
{
    cli tool = {.command = command, .allocator = rmi_allocator_or_default(NULL)};
    tool.has_terminal = rmi_is_terminal(stderr);
    rm_result result = cli_parse(&tool, count, words);
    if (cli_value(&tool, "json"))
        tool.json = (rmi_json){.sink = print_json, .context = stdout, .indented = true};
    int code = EXIT_FINE;
    if (tool.help) {
        cli_print_help(command);
    } else {
        cli_catch_signals();
        rmi_json_object(&tool.json, NULL);
        code = conclude(&tool, result == RM_OK ? command->run(&tool) : result);
    }
    RMI_ARRAY_FREE(&tool.allocator, &tool.operands);
    RMI_ARRAY_FREE(&tool.allocator, &tool.arguments);
    return code;
}

static int dispatch(int count, char **words)
{
    if (count == 0) {
        print_overview(stderr);
        return EXIT_MISUSED;
    }
    const cli_command *command = find_command(words[0]);
    if (command)
        return run(command, count - 1, words + 1);
    if (strcmp(words[0], "--version") == 0) {
        printf("resmgr %s\n", rm_version());
        return EXIT_FINE;
    }
    if (strcmp(words[0], "--help") != 0 && strcmp(words[0], "-h") != 0 && strcmp(words[0], "help") != 0) {
        rmi_log_print(stderr, "resmgr: there is no command ", words[0], false);
        print_overview(stderr);
        return EXIT_MISUSED;
    }
    command = count > 1 ? find_command(words[1]) : NULL;
    if (command)
        cli_print_help(command);
    else
        print_overview(stdout);
    return EXIT_FINE;
}

static int run_tool(int argc, char **argv)
{
    int code = dispatch(argc > 0 ? argc - 1 : 0, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("resmgr: cannot write to the standard output\n", stderr);
        return EXIT_FAILED;
    }
    return code;
}

int main(int argc, char **argv)
{
    return rmi_run_program(argc, argv, run_tool);
}
