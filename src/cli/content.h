/* What the catalog's commands share: the mounts that their options name. */
#ifndef RMI_CLI_CONTENT_H
#define RMI_CLI_CONTENT_H

#include "cli/cli.h"

/* clang-format off */
#define CLI_WITH_OPTION {"with", 0, "PATH", "a folder or archive of the game's; may be repeated"}
#define CLI_REPOSITORY_OPTIONS                                                                                         \
    {"repository", 0, "URL", "a repository to download from"},                                                         \
    {"cache", 0, "FOLDER", "the download cache, which --repository needs"},                                            \
    {"allow-http", 0, NULL, "allow plain http to another machine, although anyone on the way can alter it"},           \
    {"public-key", 0, "FILE", "accept only what this PEM file's key has signed"},                                      \
    {"offline", 0, NULL, "use only what is in the cache"}
/* clang-format on */

/* Runs a command's work with a manager that has mounted what --with and --repository name. */
rm_result cli_with_content(cli *tool, rm_result (*work)(cli *tool, rm_manager *rm));
/* An rm_catalog_progress whose user pointer is the tool. It shows the bar, and cancels after a signal. */
bool cli_catalog_progress(uint64_t done, uint64_t total, void *tool);

#endif
