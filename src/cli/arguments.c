/* Reads a command line by its command's table of options, and prints that table as help. */
#include "cli/cli.h"

#include "base/error.h"
#include "base/os/file.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cli_option common_options[CLI_MOST_OPTIONS] = {
    {"json", 0, NULL, "print the result as one JSON object"},
    {"quiet", 'q', NULL, "print only what is wrong"},
    {"help", 'h', NULL, "print this text"},
};

static size_t count_options(const cli_option options[CLI_MOST_OPTIONS])
{
    size_t count = 0;
    while (count < CLI_MOST_OPTIONS && options[count].name)
        count++;
    return count;
}

/* Indexes the command's own options and then the common ones; NULL past the last. */
static const cli_option *option_at(const cli_command *command, size_t index)
{
    size_t own = count_options(command->options);
    if (index < own)
        return &command->options[index];
    return index - own < count_options(common_options) ? &common_options[index - own] : NULL;
}

rm_result cli_misuse(cli *tool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!tool->misused) /* the first mistake may be the cause of the others */
        rmi_vfail(RM_ERR_ARGUMENT, format, arguments);
    va_end(arguments);
    tool->misused = true;
    return RM_ERR_ARGUMENT;
}

/* ---- Parsing ---- */

/* word is "--name", "--name=value", "-n" or "-nvalue". */
static const cli_option *match_option(const cli_command *command, const char *word, const char **value)
{
    const cli_option *option;
    for (size_t i = 0; (option = option_at(command, i)) != NULL; i++) {
        size_t length = strlen(option->name);
        if (word[1] == option->letter) {
            *value = word[2] ? word + 2 : NULL;
            return option;
        }
        if (word[1] == '-' && strcspn(word + 2, "=") == length && strncmp(word + 2, option->name, length) == 0) {
            *value = word[2 + length] ? word + 3 + length : NULL;
            return option;
        }
    }
    return NULL;
}

/* Takes the next word too, if the option needs it. The text is NULL after a mistake. */
static cli_argument parse_option(cli *tool, int count, char **words, int *at)
{
    const char *word = words[*at], *value = NULL;
    const cli_option *option = match_option(tool->command, word, &value);
    if (option && option->value && !value && *at + 1 < count)
        value = words[++*at];
    if (!option)
        cli_misuse(tool, "%s has no option %s", tool->command->name, word);
    else if (!option->value && value)
        cli_misuse(tool, "--%s takes no value", option->name);
    else if (option->value && (!value || !value[0]))
        cli_misuse(tool, "--%s needs a value: %s", option->name, option->value);
    else
        return (cli_argument){option, value ? value : ""};
    return (cli_argument){0};
}

static void check_completeness(cli *tool)
{
    const cli_command *command = tool->command;
    if (command->least_operands > 0 && !cli_operand(tool, command->least_operands - 1))
        cli_misuse(tool, "%s needs %s", command->name, command->operands);
    if (cli_operand(tool, command->most_operands))
        cli_misuse(tool, "\"%s\" is one argument too many", cli_operand(tool, command->most_operands));
    const cli_option *option;
    for (size_t i = 0; (option = option_at(command, i)) != NULL; i++) {
        if (option->required && !cli_value(tool, option->name))
            cli_misuse(tool, "%s needs --%s %s", command->name, option->name, option->value);
    }
}

/* Parsing continues after a mistake, since a later --json or --help still counts. */
rm_result cli_parse(cli *tool, int count, char **words)
{
    bool only_operands = false;
    for (int at = 0; at < count; at++) {
        const char *word = words[at];
        if (only_operands || word[0] != '-' || !word[1]) {
            if (!RMI_PUSH(&tool->allocator, &tool->operands, word))
                return RM_ERR_NO_MEMORY;
        } else if (strcmp(word, "--") == 0) {
            only_operands = true;
        } else {
            cli_argument argument = parse_option(tool, count, words, &at);
            if (argument.text && !RMI_PUSH(&tool->allocator, &tool->arguments, argument))
                return RM_ERR_NO_MEMORY;
        }
    }
    tool->quiet = cli_value(tool, "quiet") || cli_value(tool, "json");
    tool->help = cli_value(tool, "help") != NULL;
    check_completeness(tool);
    return tool->misused ? RM_ERR_ARGUMENT : RM_OK;
}

/* ---- Reading the parsed arguments ---- */

const char *cli_operand(const cli *tool, size_t index)
{
    return index < tool->operands.count ? tool->operands.items[index] : NULL;
}

const char *cli_value_at(const cli *tool, const char *option, size_t index)
{
    for (size_t i = 0; i < tool->arguments.count; i++) {
        const cli_argument *argument = &tool->arguments.items[i];
        if (strcmp(argument->option->name, option) == 0 && index-- == 0)
            return argument->text;
    }
    return NULL;
}

const char *cli_value(const cli *tool, const char *option)
{
    for (size_t i = tool->arguments.count; i-- > 0;) {
        const cli_argument *argument = &tool->arguments.items[i];
        if (strcmp(argument->option->name, option) == 0)
            return argument->text;
    }
    return NULL;
}

bool cli_flag(const cli *tool, const char *option)
{
    return cli_value(tool, option) != NULL;
}

rm_mount_desc cli_mount_desc(const cli *tool)
{
    return (rm_mount_desc){
        .trusted = cli_flag(tool, "trusted"), .encoding = cli_value(tool, "encoding"), .root = cli_value(tool, "root")};
}

rm_result cli_number(cli *tool, const char *option, uint64_t least, uint64_t most, uint64_t *number)
{
    const char *text = cli_value(tool, option);
    if (!text)
        return RM_OK;
    errno = 0;
    uint64_t value = strtoull(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || errno != 0 || value < least || value > most)
        return cli_misuse(tool, "--%s needs a number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", option, least, most,
                          text);
    *number = value;
    return RM_OK;
}

rm_result cli_check_folder(cli *tool, const char *path)
{
    rmi_file_status status;
    if (rmi_path_status(path, true, &status) != RM_OK || status.kind == RMI_FILE_FOLDER)
        return RM_OK;
    return cli_misuse(tool, "\"%s\" is not a folder; if it is an archive, unpack it first with `resmgr extract`", path);
}

rm_result cli_check_pack_name(cli *tool, const char *path)
{
    if (!rmi_ends_with(path, ".zip"))
        return RM_OK;
    return cli_misuse(tool, "%s writes a pack, which no zip program can open; name it \"%.*s.rmpak\"",
                      tool->command->name, (int)(strlen(path) - strlen(".zip")), path);
}

/* ---- Help ---- */

void cli_print_help(const cli_command *command)
{
    const cli_option *option;
    printf("Usage: resmgr %s %s", command->name, command->operands);
    for (size_t i = 0; (option = option_at(command, i)) != NULL; i++) {
        if (option->required)
            printf(" --%s %s", option->name, option->value);
    }
    printf(" [OPTION...]\n\n%s.\n", command->summary);
    if (command->details)
        printf("%s\n", command->details);
    printf("\nOptions:\n");
    for (size_t i = 0; (option = option_at(command, i)) != NULL; i++) {
        char letter[] = {'-', option->letter, ',', '\0'}, usage[64];
        snprintf(usage, sizeof usage, "--%s %s", option->name, option->value ? option->value : "");
        printf("  %3s %-20s %s\n", option->letter ? letter : "", usage, option->help);
    }
}
