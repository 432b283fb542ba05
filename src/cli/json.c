/* Prints JSON to the standard output as it is made. */
#include "cli/cli.h"

#include "base/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void print_string(const char *string)
{
    putchar('"');
    char character[RMI_JSON_CHARACTER_SIZE];
    for (const char *end = string + strlen(string); string < end;)
        fwrite(character, 1, rmi_json_character(&string, end, character), stdout);
    putchar('"');
}

/* The first two levels get a line for each item, which suits both eyes and grep. */
static bool on_own_lines(const cli *tool)
{
    return tool->json_depth == 1 || tool->json_depth == 2;
}

static bool begin_value(cli *tool, const char *key)
{
    if (!tool->json)
        return false;
    if (tool->json_needs_comma)
        fputs(on_own_lines(tool) ? "," : ", ", stdout);
    if (on_own_lines(tool))
        printf("\n%*s", 2 * (int)tool->json_depth, "");
    if (key) {
        print_string(key);
        fputs(": ", stdout);
    }
    tool->json_needs_comma = true;
    return true;
}

static void begin_container(cli *tool, const char *key, const char *brackets)
{
    if (tool->json_depth == CLI_DEEPEST_JSON || !begin_value(tool, key))
        return;
    putchar(brackets[0]);
    tool->json_closers[tool->json_depth++] = brackets[1];
    tool->json_needs_comma = false;
}

void cli_json_object(cli *tool, const char *key)
{
    begin_container(tool, key, "{}");
}

void cli_json_array(cli *tool, const char *key)
{
    begin_container(tool, key, "[]");
}

void cli_json_end(cli *tool)
{
    if (tool->json_depth == 0)
        return;
    if (on_own_lines(tool) && tool->json_needs_comma)
        printf("\n%*s", 2 * (int)(tool->json_depth - 1), "");
    putchar(tool->json_closers[--tool->json_depth]);
    tool->json_needs_comma = true;
    if (tool->json_depth == 0)
        putchar('\n');
}

void cli_json_string(cli *tool, const char *key, const char *value)
{
    if (!begin_value(tool, key))
        return;
    if (value)
        print_string(value);
    else
        fputs("null", stdout);
}

void cli_json_number(cli *tool, const char *key, uint64_t value)
{
    if (begin_value(tool, key))
        printf("%" PRIu64, value);
}

void cli_json_bool(cli *tool, const char *key, bool value)
{
    if (begin_value(tool, key))
        fputs(value ? "true" : "false", stdout);
}
