/* resmgr extract: copies an archive's files into a folder, and never writes outside it. */
#include "cli/cli.h"

#include "base/map.h"
#include "base/os/file.h"

#include <inttypes.h>
#include <string.h>

#define BUFFER_SIZE ((size_t)1 << 20)

typedef struct extractor {
    cli *tool;
    rm_manager *rm;
    const char *target;
    void *buffer;
    rmi_map wanted; /* the ids of names */
    uint64_t total_bytes, passed_bytes;
    uint64_t files, bytes;
    rm_result result; /* a failure that ends the whole command */
} extractor;

/* ---- Where a file goes ---- */

/* Checks one part of a file's path, and stores the kind of what is there, or 0. Names are canonical, so a path can
 * leave the target only through a link that is in it already, or through a part like ".. ", which Windows reads as
 * "..". */
static rm_result check_step(const char *path, const char *part, rmi_file_kind *kind)
{
    *kind = (rmi_file_kind)0;
    if (part[strspn(part, ". ")] == '\0')
        return rm_fail(RM_ERR_NAME, "\"%s\" is not a safe name on Windows", part);
    rmi_file_status status;
    rm_result result = rmi_path_status(path, false, &status);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    if (status.kind == RMI_FILE_LINK)
        return rm_fail(RM_ERR_EXISTS, "\"%s\" is a symbolic link, which may lead out of the target", path);
    *kind = status.kind;
    return RM_OK;
}

static rm_result prepare_path(const extractor *e, const char *name, char path[RMI_PATH_SIZE], bool *replaces)
{
    rm_result result = rmi_join_path(path, e->target, name);
    if (result != RM_OK)
        return result;
    char *part = path + strlen(path) - strlen(name);
    rmi_file_kind kind = (rmi_file_kind)0;
    for (char *slash; result == RM_OK && (slash = strchr(part, '/')) != NULL; part = slash + 1) {
        *slash = '\0';
        result = check_step(path, part, &kind);
        if (result == RM_OK && kind != RMI_FILE_FOLDER)
            result = rmi_make_folders(path);
        *slash = '/';
    }
    if (result == RM_OK)
        result = check_step(path, part, &kind);
    *replaces = kind != 0;
    if (result == RM_OK && *replaces && !cli_value(e->tool, "force"))
        return rm_fail(RM_ERR_EXISTS, "\"%s\" exists; --force replaces it", path);
    return result;
}

/* ---- Copying ---- */

/* A file gets its name only once all of it has passed its checksum. */
static rm_result copy_stream(extractor *e, rm_stream *stream, const char *path, bool replaces)
{
    rmi_output output;
    rm_result result = rmi_output_open(&output, path);
    if (result != RM_OK)
        return result;
    output.expendable = !replaces; /* flushing would take most of the time, and a new file can be extracted again */
    size_t got = BUFFER_SIZE;
    for (uint64_t offset = 0; result == RM_OK && got == BUFFER_SIZE; offset += got) {
        result = cli_progress(e->tool, e->passed_bytes + offset, e->total_bytes);
        if (result == RM_OK)
            result = rm_stream_read(stream, e->buffer, BUFFER_SIZE, &got);
        if (result == RM_OK)
            result = rmi_output_write(&output, offset, e->buffer, got);
    }
    return rmi_output_finish(&output, result);
}

static bool extract_file(const rm_entry *entry, void *user)
{
    extractor *e = user;
    if (!rmi_map_get(&e->wanted, rm_hash_name(entry->name)))
        return true;
    char path[RMI_PATH_SIZE];
    bool replaces = false;
    rm_stream *stream = rm_stream_open(e->rm, entry->name);
    rm_result result = stream ? prepare_path(e, entry->name, path, &replaces) : rm_last_result();
    if (stream && result == RM_OK)
        result = copy_stream(e, stream, path, replaces);
    e->passed_bytes += entry->size;
    if (result == RM_OK) {
        e->files++;
        e->bytes += entry->size;
    } else if (result == RM_ERR_CANCELLED) {
        e->result = result;
    } else {
        cli_problem(e->tool, entry->name, result, rm_last_message());
    }
    rm_stream_close(stream);
    return e->result == RM_OK;
}

/* ---- Choosing ---- */

typedef struct choice {
    extractor *e;
    bool matched;
} choice;

static bool choose_file(const rm_entry *entry, void *user)
{
    choice *c = user;
    extractor *e = c->e;
    rm_id id = rm_hash_name(entry->name);
    c->matched = true;
    if (!rmi_map_get(&e->wanted, id))
        e->total_bytes += entry->size;
    if (!rmi_map_put(&e->tool->allocator, &e->wanted, id, e))
        e->result = RM_ERR_NO_MEMORY;
    return e->result == RM_OK;
}

static rm_result visit_files(extractor *e, const char *glob, bool (*visit)(const rm_entry *entry, void *user),
                             void *user)
{
    rm_result result = rm_list(e->rm, glob, visit, user);
    return result == RM_OK ? e->result : result;
}

/* A plain name is looked up instead of matched against all files, since a script may pass thousands. */
static rm_result choose_matches(choice *c, const char *glob)
{
    rm_manager *rm = c->e->rm;
    if (strpbrk(glob, "*?()"))
        return visit_files(c->e, glob, choose_file, c);
    if (rm_mounts_of(rm, glob, NULL, 0) == 0)
        return rm_last_result() == RM_ERR_NOT_FOUND ? RM_OK : visit_files(c->e, glob, choose_file, c);
    rm_stream *stream = rm_stream_open(rm, glob); /* if that fails, extract_file will say why */
    (void)choose_file(&(rm_entry){.name = glob, .size = stream ? rm_stream_size(stream) : 0}, c);
    rm_stream_close(stream);
    return c->e->result;
}

static rm_result choose_files(extractor *e)
{
    if (!cli_operand(e->tool, 1))
        return visit_files(e, NULL, choose_file, &(choice){e});
    rm_result result = RM_OK;
    const char *glob;
    for (size_t i = 1; result == RM_OK && (glob = cli_operand(e->tool, i)) != NULL; i++) {
        choice c = {e};
        result = choose_matches(&c, glob);
        if (result == RM_OK && !c.matched)
            cli_problem(e->tool, glob, RM_ERR_NOT_FOUND, CLI_NO_MATCH);
    }
    return result;
}

static rm_result run(cli *tool)
{
    extractor e = {.tool = tool, .rm = cli_manager(tool), .target = cli_value(tool, "output")};
    e.buffer = e.rm ? rmi_alloc(&tool->allocator, BUFFER_SIZE) : NULL;
    rm_mount_desc mount = cli_mount_desc(tool);
    rm_result result = e.buffer && rm_mount_path(e.rm, cli_operand(tool, 0), &mount).bits ? RM_OK : rm_last_result();
    if (result == RM_OK)
        result = choose_files(&e);
    if (result == RM_OK)
        result = rmi_make_folders(e.target);
    if (result == RM_OK)
        result = visit_files(&e, NULL, extract_file, &e);
    if (result == RM_OK) {
        char size[CLI_SIZE_TEXT];
        cli_say(tool, "%s: %" PRIu64 " file%s, %s, %zu problem%s", e.target, e.files, cli_plural(e.files),
                cli_size_text(e.bytes, size), tool->problems, cli_plural(tool->problems));
        rmi_json_string(&tool->json, "output", e.target);
        rmi_json_number(&tool->json, "files", e.files);
        rmi_json_number(&tool->json, "bytes", e.bytes);
    }
    rmi_map_free(&tool->allocator, &e.wanted);
    rmi_free(&tool->allocator, e.buffer, BUFFER_SIZE);
    return cli_close_manager(e.rm, result);
}

const cli_command cli_extract = {
    .name = "extract",
    .operands = "ARCHIVE [GLOB...]",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "Copy the files of a zip or a pack into a folder",
    .details = "With globs, only the files that match one. It never writes outside the folder, or through a link.",
    .options =
        {
            {"output", 'o', "FOLDER", "the folder to write to; it is created if it is missing", true},
            {"force", 'f', NULL, "replace existing files"},
            CLI_TRUSTED_OPTION,
            CLI_ARCHIVE_OPTIONS,
        },
    .run = run,
};
