/* Lists an archive as --root and --encoding would show it in a mount. */
#include "cli/cli.h"

#include "base/text.h"

#include <string.h>

typedef struct rooted_listing {
    char root[RM_MAX_NAME + 1]; /* "" for all of the archive */
    bool found;                 /* an entry under the root */
    bool (*visit)(const rm_archive_entry *entry, void *user);
    void *user;
} rooted_listing;

static bool visit_if_under_root(const rm_archive_entry *entry, void *user)
{
    rooted_listing *l = user;
    size_t length = strlen(l->root);
    if (length > 0 && (!rmi_starts_with(entry->name, l->root) || entry->name[length] != '/'))
        return true;
    rm_archive_entry shown = *entry;
    shown.name += length + (length > 0);
    l->found = true;
    return l->visit(&shown, l->user);
}

rm_result cli_list_archive(cli *tool, rm_manager *rm, bool verify,
                           bool (*visit)(const rm_archive_entry *entry, void *user), void *user)
{
    const char *path = cli_operand(tool, 0), *root = cli_value(tool, "root");
    rooted_listing l = {.visit = visit, .user = user};
    if (root && rm_normalize_name(root, l.root) != RM_OK)
        return cli_misuse(tool, "--root needs a folder of the archive, not \"%s\"", root);
    rm_archive_list_desc desc = {.encoding = cli_value(tool, "encoding"), .verify = verify};
    rm_result result = rm_list_archive_ex(rm, path, &desc, visit_if_under_root, &l);
    if (result == RM_OK && root && !l.found)
        return rm_fail(RM_ERR_NOT_FOUND, "\"%s\" has no folder \"%s\", which --root names", path, root);
    return result;
}
