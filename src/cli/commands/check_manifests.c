/* Checks manifests without loading them. A load would stop at the first missing file, skip lazy files, fail on types
 * that only the game has, and read shared files again for each manifest. */
#include "cli/commands/check_manifests.h"

#include "base/text.h"
#include "base/wrong_content.h"
#include "common/mounted.h"

#include <string.h>

#define MOST_HINTS 100 /* a "did you mean" searches all names, so only the first missing files get one */

typedef struct cli_manifest_node {
    char *name;
    RMI_ARRAY(rm_id) needs; /* the XML files that a load of it can't do without */
    /* For the depth-first search. */
    enum { UNVISITED, ON_PATH, FINISHED } state;
    size_t next_need;
    struct cli_manifest_node *parent;
} node;

/* ---- A manifest's files ---- */

/* The last error is that of the look-up. */
static void report_missing(cli_manifest_checker *c, const char *name, const rm_manifest_file *file)
{
    const char *excuse = !*file->path                ? "a virtual with no default"
                         : file->optional            ? "optional, and missing"
                         : strstr(file->name, "://") ? "missing, and left to be downloaded"
                                                     : NULL;
    if (excuse) {
        rm_fail(RM_ERR_NOT_FOUND, "%s: line %lu: \"%s\" is %s", name, (unsigned long)file->element->line,
                *file->path ? file->path : file->name, excuse);
        cli_log(RM_LOG_WARNING, rm_last_message(), c->tool);
        return;
    }
    bool explain = c->missing_files++ < MOST_HINTS || rm_last_result() != RM_ERR_NOT_FOUND;
    rm_fail(RM_ERR_DEPENDENCY, "it needs \"%s\": %s", file->path, explain ? rm_last_message() : "not found");
    cli_problem(c->tool, name, RM_ERR_DEPENDENCY, rm_last_message());
}

/* The type to load the file as, or 0 if loading it by its extension, as check does anyway, shows as much. */
static rm_type further_type(rm_manager *rm, const rm_manifest_file *file)
{
    rm_type type = *file->type && file->mode != RM_FILE_STREAM ? rm_find_type(rm, file->type) : 0;
    if (!type || type == rm_find_type(rm, "blob"))
        return 0;
    return type == rm_type_for_name(rm, file->path) ? 0 : type;
}

static void report_if_unfit(cli_manifest_checker *c, const char *name, const rm_manifest_file *file, rm_type type)
{
    if (*file->sha256) {
        rm_stream *stream = rm_manifest_open_file(c->rm, file);
        if (!stream)
            cli_problem(c->tool, name, rm_last_result(), rm_last_message());
        rm_stream_close(stream);
    }
    if (!type)
        return;
    rm_handle handle =
        rm_acquire_ex(c->rm, &(rm_request){.type = type, .name = file->path, .mimetype = file->mimetype});
    if (rm_status(c->rm, handle) != RM_OK)
        cli_problem(c->tool, name, RM_ERR_DEPENDENCY, rm_message(c->rm, handle));
    rm_release(c->rm, handle);
    rm_collect(c->rm);
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = rmi_mix(hash + (unsigned char)*text);
    while (*text++);
    return hash;
}

/* A manifest may ask more of a file than its extension does: a hash, or another type. */
static rm_result check_present_file(cli_manifest_checker *c, const char *name, const rm_manifest_file *file)
{
    rm_type type = further_type(c->rm, file);
    if (!type && !*file->sha256)
        return RM_OK;
    uint64_t key = hash_text(hash_text(rmi_mix(rm_hash_name(file->path) + type), file->sha256), file->mimetype);
    if (rmi_map_get(&c->fit_files, key))
        return RM_OK;
    size_t problems = c->tool->problems;
    report_if_unfit(c, name, file, type);
    bool fit = c->tool->problems == problems;
    return !fit || rmi_map_put(&c->tool->allocator, &c->fit_files, key, c) ? RM_OK : RM_ERR_NO_MEMORY;
}

/* Whether loading the manifest waits for this file, as a manifest. */
static bool is_required_manifest(rm_manager *rm, const rm_manifest_file *file)
{
    if (file->mode != RM_FILE_EAGER || file->optional || !rmi_ends_with(file->path, ".xml"))
        return false;
    rm_type type = *file->type ? rm_find_type(rm, file->type) : 0;
    return !type || type == rm_find_type(rm, "manifest");
}

static node *add_node(cli_manifest_checker *c, const char *name)
{
    const rm_allocator *allocator = &c->tool->allocator;
    node *added = RMI_RESERVE(allocator, &c->nodes, c->nodes.count + 1) ? RMI_NEW(allocator, node) : NULL;
    if (!added)
        return NULL;
    c->nodes.items[c->nodes.count++] = added;
    added->name = rmi_copy_string(allocator, name);
    return added->name && rmi_map_put(allocator, &c->manifests, rm_hash_name(name), added) ? added : NULL;
}

static rm_result check_files(cli_manifest_checker *c, const char *name, const rm_manifest *manifest)
{
    node *self = add_node(c, name);
    if (!self)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < manifest->file_count; i++) {
        const rm_manifest_file *file = &manifest->files[i];
        if (!*file->path || rm_mounts_of(c->rm, file->path, NULL, 0) == 0) {
            report_missing(c, name, file);
            continue;
        }
        if (check_present_file(c, name, file) != RM_OK ||
            (is_required_manifest(c->rm, file) &&
             !RMI_PUSH(&c->tool->allocator, &self->needs, rm_hash_name(file->path))))
            return RM_ERR_NO_MEMORY;
    }
    return RM_OK;
}

rm_result cli_check_xml(cli_manifest_checker *checker, const char *name, bool *is_manifest)
{
    rm_xml_desc desc = {.name = name, .allocator = rm_get_allocator(checker->rm), .limits = rm_get_limits(checker->rm)};
    const rm_manifest *manifest = NULL;
    char *data;
    size_t size;
    rm_result result = rmi_read_mounted(checker->rm, name, desc.limits.xml_bytes, &data, &size);
    if (result == RM_OK) {
        manifest = rm_manifest_parse((rm_bytes){data, size}, &desc);
        if (!manifest && rm_last_result() != RM_ERR_NO_LOADER)
            result = rmi_blame_content(rm_last_result(), name, (rm_bytes){data, size});
        rmi_free(&desc.allocator, data, size + 1);
    }
    if (result != RM_OK)
        cli_problem(checker->tool, name, result, rm_last_message());
    *is_manifest = manifest != NULL;
    result = manifest ? check_files(checker, name, manifest) : RM_OK;
    rm_manifest_free(manifest);
    return result;
}

/* ---- Cycles ---- */

/* Iterative, since a chain of manifests can be longer than the stack is deep. */
static void search_from(cli_manifest_checker *c, node *current)
{
    while (current) {
        current->state = current->next_need < current->needs.count ? ON_PATH : FINISHED;
        if (current->state == FINISHED) {
            current = current->parent;
            continue;
        }
        node *needed = rmi_map_get(&c->manifests, current->needs.items[current->next_need++]);
        if (needed && needed->state == ON_PATH) {
            rm_fail(RM_ERR_CYCLE,
                    "it needs \"%s\", which leads back to it; to break the cycle, give one reference load=\"lazy\"",
                    needed->name);
            cli_problem(c->tool, current->name, RM_ERR_CYCLE, rm_last_message());
        } else if (needed && needed->state == UNVISITED) {
            needed->parent = current;
            current = needed;
        }
    }
}

void cli_check_manifest_cycles(cli_manifest_checker *checker)
{
    for (size_t i = 0; i < checker->nodes.count; i++)
        search_from(checker, checker->nodes.items[i]->state == UNVISITED ? checker->nodes.items[i] : NULL);
}

void cli_manifest_checker_free(cli_manifest_checker *checker)
{
    const rm_allocator *allocator = &checker->tool->allocator;
    for (size_t i = 0; i < checker->nodes.count; i++) {
        node *each = checker->nodes.items[i];
        rmi_free_string(allocator, each->name);
        RMI_ARRAY_FREE(allocator, &each->needs);
        RMI_DELETE(allocator, each);
    }
    RMI_ARRAY_FREE(allocator, &checker->nodes);
    rmi_map_free(allocator, &checker->manifests);
    rmi_map_free(allocator, &checker->fit_files);
}
