/* Decides which files of a folder are published, and where in the site each goes. */
#include "pipeline/publish/publish.h"

#include "base/error.h"
#include "common/mounted.h"
#include "pipeline/inputs.h"
#include "types/manifest/manifest.h"

#include <stdlib.h>
#include <string.h>

typedef struct planner {
    rmi_publication *publication;
    rmi_input_rules rules;
    const char *site_in_folder; /* NULL unless the site is a subfolder of what is published */
    size_t problems;
    rm_result first_problem;
    char first_message[RMI_MESSAGE_SIZE];
    rm_result result; /* of a visit */
} planner;

static bool is_in_folder(const char *name, const char *folder)
{
    size_t length = strlen(folder);
    return rmi_starts_with(name, folder) && (name[length] == '/' || !name[length]);
}

/* The names that the publisher itself writes to. */
static bool is_reserved(const char *name)
{
    return is_in_folder(name, RMI_INDEX_NAME) || is_in_folder(name, RMI_BY_HASH_FOLDER) ||
           is_in_folder(name, RMI_OWN_FOLDER);
}

/* ---- Manifests ---- */

/* Takes over the manifest, even if it fails. */
static rm_result add_file(rmi_publication *publication, const char *source, const char *path,
                          const rm_manifest *manifest)
{
    const rm_allocator *allocator = &publication->allocator;
    rmi_site_file file = {rmi_copy_string(allocator, source), rmi_copy_string(allocator, path), manifest};
    if (file.source && file.path && RMI_PUSH(allocator, &publication->files, file))
        return RM_OK;
    rmi_site_file_free(allocator, &file);
    return RM_ERR_NO_MEMORY;
}

/* A manifest chooses paths itself, and may be a stranger's. */
static rm_result check_chosen_name(const rmi_publication *publication, const char *manifest, const char *name)
{
    if (is_reserved(name))
        return rm_fail(RM_ERR_NAME, "\"%s\" would publish \"%s\", but the site needs that name itself", manifest, name);
    return !publication->desc->dot_files && rmi_is_private_name(name) ? rmi_refuse_dot_file(manifest, name) : RM_OK;
}

/* here and placed are one manifest, parsed where it is and where it will be. Each file that it finds from here is
 * published where it will look from there. */
static rm_result add_references(rmi_publication *publication, const char *name, const rm_manifest *here,
                                const rm_manifest *placed)
{
    for (size_t i = 0; i < here->file_count && i < placed->file_count; i++) {
        const char *source = here->files[i].path, *path = placed->files[i].path;
        if (!source[0])
            continue;
        if (rm_mounts_of(publication->rm, source, NULL, 0) == 0) {
            if (rm_last_result() == RM_ERR_NOT_FOUND)
                continue; /* the game may bundle it */
            return rm_fail(rm_last_result(), "\"%s\" needs \"%s\": %s", name, source, rm_last_message());
        }
        if (check_chosen_name(publication, name, source) != RM_OK ||
            check_chosen_name(publication, name, path) != RM_OK || add_file(publication, source, path, NULL) != RM_OK)
            return rm_last_result();
        publication->files.items[publication->files.count - 1].referred = true;
    }
    return RM_OK;
}

static rm_result add_xml(rmi_publication *publication, const char *name, rm_bytes bytes)
{
    rm_xml_desc desc = {.name = name, .allocator = publication->allocator};
    const rm_manifest *here = rm_manifest_parse(bytes, &desc);
    if (!here) {
        rm_result result = rm_last_result();
        if (result == RM_ERR_NO_MEMORY)
            return result;
        /* A game's other XML is published as it is, well-formed or not. */
        if (result != RM_ERR_NO_LOADER && rmi_resembles_manifest(bytes)) {
            if (result != RM_ERR_UNSUPPORTED)
                return result;
            rm_log(publication->rm, RM_LOG_WARNING, "\"%s\" is published with no metadata: %s", name,
                   rm_last_message());
        }
        return add_file(publication, name, name, NULL);
    }
    desc.name = here->place;
    const rm_manifest *placed = rm_manifest_parse(bytes, &desc);
    rm_result result = placed ? add_references(publication, name, here, placed) : rm_last_result();
    rm_manifest_free(placed);
    if (result == RM_OK)
        result = check_chosen_name(publication, name, here->place);
    if (result == RM_OK)
        return add_file(publication, name, here->place, here);
    rm_manifest_free(here);
    return result;
}

static rm_result read_xml(rmi_publication *publication, const char *name)
{
    char *data;
    size_t size;
    rm_result result = rmi_read_mounted(publication->rm, name, rm_get_limits(publication->rm).xml_bytes, &data, &size);
    if (result != RM_OK)
        return result;
    result = add_xml(publication, name, (rm_bytes){data, size});
    rmi_free(&publication->allocator, data, size + 1);
    return result;
}

/* ---- The folder ---- */

static bool is_content(const char *name, void *user)
{
    const planner *p = user;
    return !is_reserved(name) && !(p->site_in_folder && rmi_path_below(p->site_in_folder, name));
}

/* All problems are reported before the first of them ends the publish. */
static bool note_problem(const char *name, rm_result result, const char *message, void *user)
{
    planner *p = user;
    const rm_publish_desc *desc = p->publication->desc;
    if (p->problems++ == 0) {
        p->first_problem = result;
        rmi_text text = rmi_text_fixed(p->first_message, sizeof p->first_message);
        rmi_text_printf(&text, "\"%s\": %s", name, message);
    }
    if (desc->on_problem)
        desc->on_problem(name, result, message, desc->user);
    return true;
}

static rm_result add_entry(planner *p, const rm_entry *entry)
{
    rmi_publication *publication = p->publication;
    const rm_publish_desc *desc = publication->desc;
    if (!is_content(entry->name, p))
        return RM_OK;
    if (!desc->dot_files && rmi_is_private_name(entry->name)) {
        if (desc->on_left_out)
            desc->on_left_out(entry->name, desc->user);
        return RM_OK;
    }
    (void)rmi_input_check_content(&p->rules, publication->rm, entry->name);
    bool xml = rmi_ends_with(entry->name, ".xml") && entry->size <= rm_get_limits(publication->rm).xml_bytes;
    return xml ? read_xml(publication, entry->name) : add_file(publication, entry->name, entry->name, NULL);
}

static bool visit_entry(const rm_entry *entry, void *user)
{
    planner *p = user;
    p->result = add_entry(p, entry);
    if (p->result == RM_OK)
        p->result = rmi_publication_poll(p->publication);
    return p->result == RM_OK;
}

/* ---- One file for each path ---- */

/* Among files with one path, a manifest comes first, and then the file that has that name in the folder. */
static int compare_files(const void *left, const void *right)
{
    const rmi_site_file *a = left, *b = right;
    int order = rmi_compare_folded(a->path, b->path);
    if (order == 0)
        order = (b->manifest != NULL) - (a->manifest != NULL);
    if (order == 0)
        order = a->referred - b->referred;
    if (order == 0)
        order = strcmp(a->path, b->path);
    return order ? order : rmi_compare_folded(a->source, b->source);
}

/* Hashes every file, and drops those whose path an equal file has. */
static rm_result merge_files(rmi_publication *publication)
{
    rmi_site_file *files = publication->files.items;
    size_t kept = 0;
    for (size_t i = 0; i < publication->files.count; i++) {
        const rmi_site_file *twin =
            kept > 0 && rmi_compare_folded(files[kept - 1].path, files[i].path) == 0 ? &files[kept - 1] : NULL;
        if (!twin || rmi_compare_folded(twin->source, files[i].source) != 0) {
            if (rmi_read_source(publication, files[i].source, NULL, &files[i].size, files[i].sha256) != RM_OK ||
                rmi_publication_poll(publication) != RM_OK)
                return rm_last_result();
            if (twin && strcmp(twin->sha256, files[i].sha256) != 0)
                return rm_fail(RM_ERR_AMBIGUOUS, "\"%s\" and \"%s\" differ, but would both be published as \"%s\"",
                               twin->source, files[i].source, twin->path);
        }
        rmi_site_file file = files[i];
        files[i] = (rmi_site_file){0};
        if (twin)
            rmi_site_file_free(&publication->allocator, &file);
        else
            files[kept++] = file;
        publication->steps_done = kept;
    }
    publication->files.count = kept;
    return RM_OK;
}

/* A manifest's place, or a file that moves with it, can need a folder where another file is to go. */
static rm_result check_folders(const rmi_publication *publication, const rmi_site_file *file)
{
    char folder[RM_MAX_NAME + 1];
    memcpy(folder, file->path, strlen(file->path) + 1);
    for (char *slash; (slash = strrchr(folder, '/')) != NULL;) {
        *slash = '\0';
        const rmi_site_file *other = rmi_publication_find(publication, folder);
        if (other)
            return rm_fail(RM_ERR_AMBIGUOUS, "\"%s\" would be published as \"%s\", but \"%s\" is a file", file->source,
                           file->path, other->path);
    }
    return RM_OK;
}

rm_result rmi_publication_plan(rmi_publication *publication)
{
    const char *site_in_folder = rmi_path_below(publication->folder, publication->site);
    planner p = {.publication = publication,
                 .site_in_folder = site_in_folder && *site_in_folder ? site_in_folder : NULL};
    p.rules = (rmi_input_rules){.folder = publication->folder,
                                .trusted = publication->desc->trusted,
                                .dot_files = publication->desc->dot_files,
                                .filter = is_content,
                                .on_problem = note_problem,
                                .user = &p};
    rm_result result = rmi_list_inputs(publication->rm, &publication->log, visit_entry, &p);
    if (result == RM_OK)
        result = p.result;
    if (result == RM_OK)
        result = rmi_check_unshipped(&p.rules, publication->rm);
    if (result != RM_OK)
        return result;
    if (p.problems > 0)
        return rm_fail(p.first_problem, "%s", p.first_message);

    if (publication->files.count > 1)
        qsort(publication->files.items, publication->files.count, sizeof *publication->files.items, compare_files);
    result = merge_files(publication);
    for (size_t i = 0; result == RM_OK && i < publication->files.count; i++)
        result = check_folders(publication, &publication->files.items[i]);
    return result;
}
