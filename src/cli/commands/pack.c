/* resmgr pack: writes a folder as a pack. */
#include "cli/cli.h"

#include "base/log.h"
#include "base/map.h"
#include "base/os/file.h"
#include "base/text.h"
#include "pipeline/inputs.h"

#include <string.h>

#define MOST_THREADS 1024
#define DEFAULT_CACHE RMI_OWN_FOLDER "/cook-cache" /* beside the pack; no mount shows it */
#define ANY_CHILD "/resmgr-any-child"              /* stands for whatever a link to a folder would hold */

typedef struct packer {
    cli *tool;
    rmi_map excluded; /* the ids of names */
    rmi_strings order;
    rmi_strings link_names; /* see mount_link_names */
    char cache[RMI_PATH_SIZE];
    bool matched; /* the glob being listed has excluded a file */
    bool out_of_memory;
} packer;

static rm_result parse_codec(cli *tool, rm_codec *codec)
{
    static const char *const names[] = {
        [RM_CODEC_AUTO] = "auto", [RM_CODEC_STORE] = "store", [RM_CODEC_LZ4] = "lz4", [RM_CODEC_ZSTD] = "zstd"};
    const char *name = cli_value(tool, "codec");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        *codec = (rm_codec)i;
        if (!name || rmi_compare_folded(name, names[i]) == 0)
            return RM_OK;
    }
    return cli_misuse(tool, "--codec is auto, store, lz4 or zstd, not \"%s\"", name);
}

/* ---- --exclude ---- */

static bool exclude(const rm_entry *entry, void *user)
{
    packer *p = user;
    char name[RM_MAX_NAME + 1];
    size_t length = strlen(entry->name) - (rmi_ends_with(entry->name, ANY_CHILD) ? strlen(ANY_CHILD) : 0);
    (void)snprintf(name, sizeof name, "%.*s", (int)length, entry->name);
    p->matched = true;
    p->out_of_memory |= !rmi_map_put(&p->tool->allocator, &p->excluded, rm_hash_name(name), p);
    return !p->out_of_memory;
}

/* A glob that matches nothing is probably a typo, and would ship what it was meant to leave out. */
static rm_result exclude_matches(packer *p, rm_manager *rm, const char *glob)
{
    p->matched = false;
    rm_result result = rm_list(rm, glob, exclude, p);
    if (result == RM_OK && !p->matched) {
        rm_fail(RM_ERR_NOT_FOUND, "--exclude \"%s\": " CLI_NO_MATCH, glob);
        cli_log(RM_LOG_WARNING, rm_last_message(), p->tool);
    }
    return result;
}

static bool stop_listing(const rm_entry *entry, void *user)
{
    (void)entry;
    (void)user;
    return false;
}

static rm_result add_link_name(const char *name, rmi_unshipped why, void *context)
{
    packer *p = context;
    char child[RM_MAX_NAME + 1];
    if (why == RMI_UNSHIPPED_BAD_NAME || snprintf(child, sizeof child, "%s" ANY_CHILD, name) > RM_MAX_NAME)
        return RM_OK;
    const rm_allocator *allocator = &p->tool->allocator;
    bool added = rmi_strings_add(allocator, &p->link_names, name) && rmi_strings_add(allocator, &p->link_names, child);
    return added ? RM_OK : RM_ERR_NO_MEMORY;
}

/* A mount hides the links that the pack writer refuses, so no glob would match them. This mounts an empty file for each
 * link, and one beneath it, so that a link is excluded both by its name and as a folder. */
static rm_result mount_link_names(packer *p, rm_manager *rm, const rm_pack_desc *desc)
{
    rmi_input_rules rules = {.folder = desc->folder, .trusted = desc->trusted, .dot_files = desc->dot_files};
    rm_result result = rm_list(rm, NULL, stop_listing, NULL); /* as rmi_list_unshipped requires */
    if (result == RM_OK)
        result = rmi_list_unshipped(&rules, add_link_name, p);
    size_t count = p->link_names.count;
    if (result != RM_OK || count == 0)
        return result;
    rm_memory_file *files = rmi_alloc_zeroed(&p->tool->allocator, count, sizeof *files);
    if (!files)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        files[i] = (rm_memory_file){.name = p->link_names.items[i], .data = ""};
    result = rm_mount_memory(rm, files, count, NULL).bits ? RM_OK : rm_last_result();
    rmi_free(&p->tool->allocator, files, count * sizeof *files);
    return result;
}

/* ---- Packing ---- */

static rm_result choose_files(packer *p, const rm_pack_desc *desc)
{
    cli *tool = p->tool;
    rm_mount_desc mount = cli_mount_desc(tool);
    rm_manager *rm = rm_create(&(rm_config){.log = rmi_log_nothing}); /* the build repeats any warning that matters */
    rm_result result = rm && rm_mount_dir(rm, desc->folder, &mount).bits ? RM_OK : rm_last_result();
    if (result == RM_OK && cli_value(tool, "order"))
        result = cli_pack_order(rm, cli_value(tool, "order"), &tool->allocator, &p->order);
    if (result == RM_OK && cli_value(tool, "exclude"))
        result = mount_link_names(p, rm, desc);
    const char *glob;
    for (size_t i = 0; result == RM_OK && (glob = cli_value_at(tool, "exclude", i)) != NULL; i++)
        result = exclude_matches(p, rm, glob);
    return cli_close_manager(rm, result);
}

/* The library guards the folder's files, and this the one that an option names. */
static rm_result keep_input(cli *tool, const char *option)
{
    const char *path = cli_value(tool, option);
    rmi_file_status input, output;
    if (!path || cli_flag(tool, "force") || rmi_path_status(path, true, &input) != RM_OK ||
        rmi_path_status(cli_value(tool, "output"), true, &output) != RM_OK || input.identity != output.identity)
        return RM_OK;
    return rm_fail(RM_ERR_EXISTS,
                   "the pack would replace \"%s\", which --%s names; write it elsewhere, or give --force", path,
                   option);
}

static rm_result read_cook_options(packer *p, rm_cook_desc *cook)
{
    cli *tool = p->tool;
    *cook = (rm_cook_desc){
        .rules = cli_value(tool, "rules"), .target = cli_value(tool, "target"), .cache = cli_value(tool, "cache")};
    if (cook->target && !cook->rules)
        return cli_misuse(tool, "--target needs --rules");
    if (cook->cache && cli_flag(tool, "no-cache"))
        return cli_misuse(tool, "give --cache or --no-cache, not both");
    if (cook->rules && !cook->cache && !cli_flag(tool, "no-cache")) {
        const char *output = cli_value(tool, "output");
        (void)snprintf(p->cache, sizeof p->cache, "%.*s" DEFAULT_CACHE, (int)rmi_folder_length(output), output);
        cook->cache = p->cache;
    }
    return cli_number(tool, "cache-bytes", 1, UINT64_MAX, &cook->max_cache_bytes);
}

static void explain_cooking(const char *name, const char *cooker, const char *reason, void *user)
{
    cli *tool = ((packer *)user)->tool;
    cli_say(tool, "%s: cooked with %s: %s", name, cooker, reason);
    rmi_json_object(&tool->json, NULL);
    rmi_json_string(&tool->json, "name", name);
    rmi_json_string(&tool->json, "cooker", cooker);
    rmi_json_string(&tool->json, "reason", reason);
    rmi_json_end(&tool->json);
}

static rm_result build(cli *tool, rm_pack_desc *desc, rm_pack_progress *totals)
{
    if (!cli_flag(tool, "explain"))
        return rm_pack_build(cli_value(tool, "output"), desc, totals);
    desc->on_cooked = explain_cooking;
    rmi_json_array(&tool->json, "cooked");
    rm_result result = rm_pack_build(cli_value(tool, "output"), desc, totals);
    rmi_json_end(&tool->json);
    return result;
}

static void log_line(rm_log_level level, const char *message, void *user)
{
    cli_log(level, message, ((packer *)user)->tool);
}

static bool report_problem(const char *name, rm_result result, const char *message, void *user)
{
    cli_problem(((packer *)user)->tool, name, result, message);
    return true;
}

static bool is_included(const char *name, void *user)
{
    const packer *p = user;
    return !rmi_map_get(&p->excluded, rm_hash_name(name));
}

static bool show_progress(const rm_pack_progress *progress, void *user)
{
    const packer *p = user;
    return cli_progress(p->tool, progress->bytes, progress->total_bytes) == RM_OK;
}

static void report(cli *tool, const char *path, const rm_pack_progress *totals)
{
    char input[CLI_SIZE_TEXT], output[CLI_SIZE_TEXT];
    cli_say(tool, "%s: %zu file%s (%zu cooked, %zu shared), %s packed into %s", path, totals->files,
            cli_plural(totals->files), totals->cooked_files, totals->shared_files, cli_size_text(totals->bytes, input),
            cli_size_text(totals->pack_bytes, output));
    rmi_json_string(&tool->json, "output", path);
    rmi_json_number(&tool->json, "files", totals->files);
    rmi_json_number(&tool->json, "cooked_files", totals->cooked_files);
    rmi_json_number(&tool->json, "shared_files", totals->shared_files);
    rmi_json_number(&tool->json, "bytes", totals->bytes);
    rmi_json_number(&tool->json, "pack_bytes", totals->pack_bytes);
    if (totals->reused_files > 0)
        cli_say(tool, "%zu reused from the cache", totals->reused_files);
    rmi_json_number(&tool->json, "reused_files", totals->reused_files);
    cli_report_left_out(tool, totals->left_out_files);
}

static rm_result prepare(packer *p, rm_pack_desc *desc)
{
    cli *tool = p->tool;
    uint64_t threads = 0;
    rm_result result = parse_codec(tool, &desc->codec);
    if (result == RM_OK)
        result = cli_number(tool, "threads", 1, MOST_THREADS, &threads);
    if (result == RM_OK)
        result = cli_check_pack_name(tool, cli_value(tool, "output"));
    if (result == RM_OK)
        result = cli_check_folder(tool, desc->folder);
    if (result == RM_OK)
        result = read_cook_options(p, &desc->cook);
    if (result == RM_OK)
        result = keep_input(tool, "order");
    if (result == RM_OK)
        result = keep_input(tool, "rules");
    if (result == RM_OK)
        result = choose_files(p, desc);
    desc->threads = (uint32_t)threads;
    desc->order = (const char *const *)p->order.items;
    desc->order_count = p->order.count;
    return p->out_of_memory ? rm_fail(RM_ERR_NO_MEMORY, "no memory for the list of names") : result;
}

static rm_result run(cli *tool)
{
    packer p = {.tool = tool};
    rm_pack_desc desc = {
        .folder = cli_operand(tool, 0),
        .cooker = cli_value(tool, "cook") ? rm_cook_image : NULL,
        .filter = is_included,
        .progress = show_progress,
        .log = log_line,
        .on_problem = report_problem,
        .user = &p,
        .trusted = cli_flag(tool, "trusted"),
        .dot_files = cli_flag(tool, "dot-files"),
        .force = cli_flag(tool, "force"),
    };
    const char *path = cli_value(tool, "output");
    rm_pack_progress totals;
    rm_result result = prepare(&p, &desc);
    if (result == RM_OK)
        result = build(tool, &desc, &totals);
    if (result == RM_OK)
        report(tool, path, &totals);

    rmi_strings_free(&tool->allocator, &p.order);
    rmi_strings_free(&tool->allocator, &p.link_names);
    rmi_map_free(&tool->allocator, &p.excluded);
    return result;
}

const cli_command cli_pack = {
    .name = "pack",
    .operands = "FOLDER",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write a folder as a pack",
    .details = "The same input gives the same bytes. If it fails or is interrupted, an old FILE stays as it was.",
    .options =
        {
            {"output", 'o', "FILE", "the pack to write, such as game.rmpak", true},
            {"rules", 0, "FILE", "which cooker gets which files, and with what settings"},
            {"target", 0, "NAME", "also apply this target's sections of the rules"},
            {"cache", 0, "FOLDER", "for results to reuse; with --rules the default is " DEFAULT_CACHE " beside FILE"},
            {"no-cache", 0, NULL, "cook and compress everything afresh"},
            {"cache-bytes", 0, "N", "the most that the cache may hold; the default is 4 GiB"},
            {"explain", 0, NULL, "say why each file was cooked, and not reused"},
            {"cook", 0, NULL, "store images decoded, where no rule chooses a cooker"},
            {"codec", 0, "CODEC", "auto (the default), store, lz4 or zstd"},
            {"order", 0, "SAVED_BANK", "store that bank's files first, in its order"},
            {"exclude", 'x', "GLOB", "leave out these files, such as '**/*.psd'; may be repeated"},
            {"threads", 'j', "COUNT", "the default is one for each core"},
            CLI_TRUSTED_OPTION,
            CLI_DOT_FILES_OPTION,
            {"force", 'f', NULL, "write FILE even if that replaces an input"},
        },
    .run = run,
};
