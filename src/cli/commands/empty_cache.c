/* resmgr empty-cache: deletes the downloads in a cache. */
#include "cli/cli.h"

static rm_result empty_cache(cli *tool)
{
    const char *folder = cli_operand(tool, 0);
    uint64_t freed;
    rm_result result = rm_empty_download_cache(folder, &freed);
    if (result != RM_OK)
        return result;
    char size[CLI_SIZE_TEXT];
    cli_say(tool, "%s: %s freed", folder, cli_size_text(freed, size));
    rmi_json_number(&tool->json, "freed_bytes", freed);
    return RM_OK;
}

const cli_command cli_empty_cache = {
    .name = "empty-cache",
    .operands = "FOLDER",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Delete the downloads in a cache",
    .details = "Other files in FOLDER stay. It is safe while a game is using the cache.",
    .run = empty_cache,
};
