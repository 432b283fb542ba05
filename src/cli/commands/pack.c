/* resmgr pack: writes a folder as a pack. */
#include "cli/cli.h"

#include "base/map.h"
#include "base/text.h"

#define MOST_THREADS 1024

typedef struct packer {
    cli *tool;
    rmi_map excluded; /* the ids of names */
    rmi_strings order;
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

static bool exclude(const rm_entry *entry, void *user)
{
    packer *p = user;
    p->matched = true;
    p->out_of_memory |= !rmi_map_put(&p->tool->allocator, &p->excluded, rm_hash_name(entry->name), p);
    return !p->out_of_memory;
}

/* A glob that misses would ship what was meant to stay at home. */
static rm_result exclude_matches(packer *p, rm_manager *rm, const char *glob)
{
    p->matched = false;
    rm_result result = rm_list(rm, glob, exclude, p);
    if (result == RM_OK && !p->matched)
        rm_log(rm, RM_LOG_WARNING, "--exclude \"%s\": " CLI_NO_MATCH, glob);
    return result;
}

static rm_result choose_files(packer *p, const char *folder)
{
    cli *tool = p->tool;
    rm_manager *rm = cli_manager(tool);
    rm_result result = rm && rm_mount_dir(rm, folder, NULL).bits ? RM_OK : rm_last_result();
    if (result == RM_OK && cli_value(tool, "order"))
        result = cli_pack_order(rm, cli_value(tool, "order"), &tool->allocator, &p->order);
    const char *glob;
    for (size_t i = 0; result == RM_OK && (glob = cli_value_at(tool, "exclude", i)) != NULL; i++)
        result = exclude_matches(p, rm, glob);
    return cli_close_manager(rm, result);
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
        result = choose_files(p, desc->folder);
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
        .user = &p,
    };
    const char *path = cli_value(tool, "output");
    rm_pack_progress totals;
    rm_result result = prepare(&p, &desc);
    if (result == RM_OK) /* from here on an interrupt leaves no temporary file */
        result = cli_progress(tool, 0, 1);
    if (result == RM_OK)
        result = rm_pack_build(path, &desc, &totals);
    if (result == RM_OK)
        report(tool, path, &totals);

    rmi_strings_free(&tool->allocator, &p.order);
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
            {"cook", 0, NULL, "store images decoded, to load faster"},
            {"codec", 0, "CODEC", "auto (the default), store, lz4 or zstd"},
            {"order", 0, "SAVED_BANK", "store that bank's files first, in its order"},
            {"exclude", 'x', "GLOB", "leave out these files, such as '**/*.psd'; may be repeated"},
            {"threads", 'j', "COUNT", "the default is one for each core"},
        },
    .run = run,
};
