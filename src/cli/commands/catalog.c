/* resmgr catalog: lists XML resources with their metadata. */
#include "cli/content.h"

#include <string.h>

/* In the order of rm_origin's bits, and of rm_catalog_order. */
static const char *const origins[] = {"bundled", "installed", "cached", "remote", NULL};
static const char *const orders[] = {"name", "author", "category", "type", "path", NULL};

typedef struct listing {
    cli *tool;
    uint64_t count;
} listing;

static bool show_entry(const rm_catalog_entry *entry, void *user)
{
    static const char row[] = "%-24s %-9s %-16s %-10s %-9s %s";
    listing *l = user;
    const rm_metadata *m = &entry->metadata;
    size_t origin = 0;
    while (1U << origin != (unsigned)entry->origin)
        origin++;
    if (l->count++ == 0)
        cli_say(l->tool, row, "Name", "Version", "Author", "Type", "Origin", "Path");
    cli_say(l->tool, row, m->name, m->version, m->author, *m->type ? m->type : "-", origins[origin], entry->path);

    rmi_json_object(&l->tool->json, NULL);
    rmi_json_string(&l->tool->json, "path", entry->path);
    rmi_json_string(&l->tool->json, "author", m->author);
    rmi_json_string(&l->tool->json, "category", m->category);
    rmi_json_string(&l->tool->json, "name", m->name);
    rmi_json_string(&l->tool->json, "version", m->version);
    rmi_json_string(&l->tool->json, "type", m->type);
    rmi_json_string(&l->tool->json, "origin", origins[origin]);
    rmi_json_number(&l->tool->json, "size", entry->size);
    rmi_json_end(&l->tool->json);
    return cli_progress(l->tool, 0, 0) == RM_OK;
}

static bool find_word(const char *const *words, const char *word, unsigned *index)
{
    for (*index = 0; words[*index]; ++*index)
        if (strcmp(words[*index], word) == 0)
            return true;
    return false;
}

static rm_result read_query(cli *tool, rm_catalog_query *query)
{
    *query = (rm_catalog_query){
        .type = cli_value(tool, "type"), .author = cli_value(tool, "author"), .category = cli_value(tool, "category")};
    unsigned index = 0;
    const char *word = cli_value(tool, "sort");
    if (word && !find_word(orders, word, &index))
        return cli_misuse(tool, "--sort needs name, author, category, type or path, not \"%s\"", word);
    query->order = (rm_catalog_order)index;
    for (size_t i = 0; (word = cli_value_at(tool, "origin", i)) != NULL; i++) {
        if (!find_word(origins, word, &index))
            return cli_misuse(tool, "--origin needs bundled, installed, cached or remote, not \"%s\"", word);
        query->origins |= 1U << index;
    }
    if (!cli_operand(tool, 0) && !cli_value(tool, "user") && !cli_value(tool, "repository"))
        return cli_misuse(tool, "catalog needs a folder, an archive, --user or --repository");
    return RM_OK;
}

static rm_result list(cli *tool, rm_manager *rm)
{
    rm_catalog_query query;
    if (read_query(tool, &query) != RM_OK)
        return RM_ERR_ARGUMENT;
    rm_mount_desc mount = cli_mount_desc(tool);
    const char *path;
    for (size_t i = 0; (path = cli_operand(tool, i)) != NULL; i++)
        if (!rm_mount_path(rm, path, &mount).bits)
            return rm_last_result();
    mount = (rm_mount_desc){.trusted = mount.trusted};
    path = cli_value(tool, "user");
    if (path && !(query.installed = rm_mount_dir(rm, path, &mount)).bits)
        return rm_last_result();

    listing l = {.tool = tool};
    rmi_json_array(&tool->json, "resources");
    rm_result result = rm_list_catalog(rm, &query, show_entry, &l);
    rmi_json_end(&tool->json);
    if (result == RM_OK)
        result = cli_progress(tool, 0, 0);
    if (result == RM_OK)
        cli_say(tool, "%llu resource%s", (unsigned long long)l.count, cli_plural(l.count));
    return result;
}

static rm_result run(cli *tool)
{
    return cli_with_content(tool, list);
}

const cli_command cli_catalog = {
    .name = "catalog",
    .operands = "[FOLDER_OR_ARCHIVE...]",
    .most_operands = SIZE_MAX,
    .summary = "List XML resources: bundled, installed, cached and remote",
    .details = "The operands are what the game bundles. Of two files with one name, the user's is listed.",
    .options = {{"user", 'u', "FOLDER", "the user's folder, of installed resources"},
                CLI_TRUSTED_OPTION,
                CLI_ARCHIVE_OPTIONS,
                CLI_REPOSITORY_OPTIONS,
                {"type", 0, "TYPE", "only this type"},
                {"author", 0, "AUTHOR", "only this author's"},
                {"category", 0, "CATEGORY", "only this category, and those below it"},
                {"origin", 0, "ORIGIN", "only bundled, installed, cached or remote ones; may be repeated"},
                {"sort", 0, "FIELD", "by name (the default), author, category, type or path"}},
    .run = run,
};
