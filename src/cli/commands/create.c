/* resmgr create: writes a new manifest into its place. */
#include "cli/content.h"

#include <string.h>

static rm_result create(cli *tool, rm_manager *rm)
{
    /* So that the files' extensions give their types. */
    if (cli_register_types(rm) != RM_OK)
        return rm_last_result();
    RMI_ARRAY(const char *) files = {0};
    rm_result result = RM_OK;
    for (const char *path; result == RM_OK && (path = cli_operand(tool, files.count + 1)) != NULL;)
        result = RMI_PUSH(&tool->allocator, &files, path) ? RM_OK : RM_ERR_NO_MEMORY;

    const char *category = cli_value(tool, "category");
    rm_manifest_desc desc = {.metadata = {.author = cli_value(tool, "author"),
                                          .category = category && strcmp(category, ".") == 0 ? "" : category,
                                          .name = cli_value(tool, "name"),
                                          .version = cli_value(tool, "version"),
                                          .type = cli_value(tool, "type")},
                             .files = files.items,
                             .file_count = files.count,
                             .sha256 = cli_flag(tool, "sha256"),
                             .progress = cli_catalog_progress,
                             .user = tool};
    char place[RM_MAX_NAME + 1];
    if (result == RM_OK)
        result = rm_create_manifest(rm, cli_operand(tool, 0), &desc, place);
    if (result == RM_OK) {
        cli_say(tool, "%s", place);
        rmi_json_string(&tool->json, "place", place);
    }
    RMI_ARRAY_FREE(&tool->allocator, &files);
    return result;
}

static rm_result run(cli *tool)
{
    return cli_with_content(tool, create);
}

const cli_command cli_create = {
    .name = "create",
    .operands = "FOLDER [FILE...]",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Write a new manifest into its place in a folder",
    .details = "The files are copied next to it, and listed in it. It prints the place, and replaces nothing.",
    .options = {{"name", 0, "NAME", "the resource's name", true},
                {"author", 0, "AUTHOR", "the default is Anonymous"},
                {"category", 0, "CATEGORY", "such as maps/small, or . for none; the default is unsorted"},
                {"version", 0, "VERSION", "free text; the default is 1.0"},
                {"type", 0, "TYPE", "such as level or moviepack"},
                {"sha256", 0, NULL, "record each file's hash, so that it is checked on loading"}},
    .run = run,
};
