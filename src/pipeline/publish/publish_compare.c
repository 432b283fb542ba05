/* Compares the files to publish with what the site has. It only reads, so a refusal leaves the site as it was.
 *
 * The publisher may replace or delete a file only if the old index or the history has its path, and never one that
 * lies in the folder being published. */
#include "pipeline/publish/publish.h"

#include "base/os/thread.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SECONDS_AHEAD 3600

/* ---- What earlier publishes left ---- */

static rm_result read_site_text(rmi_publication *publication, const char *name, char **text, size_t *size)
{
    char path[RMI_PATH_SIZE];
    rm_result result = rmi_join_path(path, publication->site, name);
    if (result == RM_OK)
        result = rmi_read_whole_file(&publication->allocator, path, SIZE_MAX, text, size);
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

/* Publishing again is how a damaged index or history is repaired. Without it, fewer files count as the publisher's. */
static rm_result forgive_damage(const rmi_publication *publication, const char *name, rm_result result)
{
    if (result == RM_OK || result == RM_ERR_NO_MEMORY)
        return result;
    if (result == RM_ERR_UNSUPPORTED && !publication->desc->force)
        return rm_fail(result,
                       "a later version of the library wrote the site's %s; to replace it, give --force or "
                       "set force",
                       name);
    rm_log(publication->rm, RM_LOG_WARNING, "the site's %s is ignored: %s", name, rm_last_message());
    return RM_OK;
}

static rm_result read_history(rmi_publication *publication)
{
    rm_result result =
        read_site_text(publication, RMI_HISTORY_NAME, &publication->history_text, &publication->history_size);
    if (result != RM_OK || !publication->history_text)
        return result;
    result = rmi_history_parse(&publication->allocator, publication->history_text, publication->history_size,
                               &publication->known);
    return forgive_damage(publication, RMI_HISTORY_NAME, result);
}

static rm_result note_old_signature(rmi_publication *publication, const char *text, size_t size)
{
    rmi_index_signature signature;
    publication->was_signed = rmi_index_signature_find(text, size, &signature);
    if (!publication->was_signed)
        return RM_OK;
    if (!publication->desc->private_key && !publication->desc->force)
        return rm_fail(RM_ERR_ARGUMENT,
                       "the site is signed, and games that have its key would refuse an unsigned index; "
                       "give --sign or set private_key, or give --force to stop signing");
    publication->old_serial = signature.serial;
    return rmi_sha256_of(text, signature.body_size, publication->old_body_sha256);
}

static rm_result read_old_index(rmi_publication *publication)
{
    char *text = NULL;
    size_t size = 0;
    rm_result result = read_site_text(publication, RMI_INDEX_NAME, &text, &size);
    if (result != RM_OK || !text)
        return result;
    result = note_old_signature(publication, text, size);
    if (result != RM_OK) {
        rmi_free(&publication->allocator, text, size + 1);
        return result;
    }
    result = rmi_site_index_parse(&publication->allocator, text, size, &publication->old_index);
    return forgive_damage(publication, RMI_INDEX_NAME, result);
}

static rm_result learn_known_versions(rmi_publication *publication)
{
    if (read_history(publication) != RM_OK || read_old_index(publication) != RM_OK)
        return rm_last_result();
    /* Times also put the versions in order, so publishes within one second count up from it. A time that is far ahead
     * came from a wrong clock, and must not age all the rest. */
    uint64_t clock = (uint64_t)rmi_wall_ms() / 1000;
    publication->now = clock;
    for (size_t i = 0; i < publication->known.count; i++) {
        rmi_site_version *version = &publication->known.items[i];
        if (version->time > clock + MOST_SECONDS_AHEAD)
            version->time = clock;
        if (version->time >= publication->now)
            publication->now = version->time + 1;
    }
    for (size_t i = 0; i < publication->old_index.files.count; i++) {
        const rm_repository_file *file = &publication->old_index.files.items[i];
        rmi_site_version version = {file->path, file->sha256, publication->now, .indexed = true};
        if (!RMI_PUSH(&publication->allocator, &publication->known, version))
            return RM_ERR_NO_MEMORY;
    }
    rmi_history_sort(&publication->known);
    return RM_OK;
}

static int compare_path_with_version(const void *path, const void *version)
{
    return rmi_compare_folded(path, ((const rmi_site_version *)version)->path);
}

static bool is_known(const rmi_publication *publication, const char *name)
{
    return publication->known.count > 0 && bsearch(name, publication->known.items, publication->known.count,
                                                   sizeof(rmi_site_version), compare_path_with_version);
}

/* Whether an existing file or folder belongs to what is being published. A site inside the folder is not part of it. */
static rm_result is_input(const rmi_publication *publication, const char *path, bool *input)
{
    char real[RMI_PATH_SIZE];
    rm_result result = rmi_real_path(path, real);
    const char *site_in_folder = rmi_path_below(publication->folder, publication->site);
    *input = result == RM_OK && rmi_path_below(publication->folder, real) &&
             !(site_in_folder && *site_in_folder && rmi_path_below(publication->site, real));
    return result;
}

/* ---- Withdrawn files ---- */

/* versions are all those known of one path, which is no longer published. */
static rm_result withdraw(rmi_publication *publication, const rmi_site_version *versions, size_t count)
{
    const char *name = versions[0].path;
    char path[RMI_PATH_SIZE], sha256[RMI_SHA256_HEX];
    rmi_file_status status;
    if (rmi_join_path(path, publication->site, name) != RM_OK || rmi_path_status(path, true, &status) != RM_OK)
        return rm_last_result() == RM_ERR_NOT_FOUND ? RM_OK : rm_last_result();
    bool input;
    rm_result result = is_input(publication, path, &input);
    if (result != RM_OK || input || status.kind != RMI_FILE_REGULAR)
        return result;
    result = rmi_read_site_file(publication, name, NULL, sha256);
    if (result != RM_OK)
        return result;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(versions[i].sha256, sha256) == 0)
            return RMI_PUSH(&publication->allocator, &publication->withdrawn, name) ? RM_OK : RM_ERR_NO_MEMORY;
    }
    rm_log(publication->rm, RM_LOG_WARNING, "\"%s\" is no longer published, but stays: it was edited in the site",
           path);
    return RM_OK;
}

static rm_result find_withdrawn(rmi_publication *publication)
{
    const rmi_site_version *known = publication->known.items;
    rm_result result = RM_OK;
    for (size_t first = 0, end = 0; result == RM_OK && first < publication->known.count; first = end) {
        while (end < publication->known.count && rmi_compare_folded(known[first].path, known[end].path) == 0)
            end++;
        if (!rmi_publication_find(publication, known[first].path))
            result = withdraw(publication, &known[first], end - first);
    }
    return result;
}

static int compare_path_with_string(const void *path, const void *string)
{
    return rmi_compare_folded(path, *(const char *const *)string);
}

/* ---- What is in a file's way ---- */

typedef struct obstacle {
    const rmi_publication *publication;
    const char *needed_by;
    char path[RMI_PATH_SIZE];
    rm_result result;
} obstacle;

/* Fails unless the entry at o->path is withdrawn, or is a folder that holds only what is. */
static bool require_withdrawn(const char *child, rmi_file_kind kind, void *context)
{
    obstacle *o = context;
    const rmi_publication *publication = o->publication;
    size_t length = strlen(o->path);
    o->result = child ? rmi_join_path(o->path, o->path, child) : RM_OK;
    if (o->result != RM_OK)
        return false;
    if (kind == RMI_FILE_FOLDER) {
        rm_result result = rmi_list_folder(o->path, require_withdrawn, o);
        o->result = result == RM_OK ? o->result : result;
    } else if (publication->withdrawn.count == 0 ||
               !bsearch(rmi_path_below(publication->site, o->path), (const void *)publication->withdrawn.items,
                        publication->withdrawn.count, sizeof(const char *), compare_path_with_string)) {
        o->result = rm_fail(RM_ERR_EXISTS, "\"%s\" is in the way of \"%s\", and is not the publisher's; move it",
                            o->path, o->needed_by);
    }
    o->path[length] = '\0';
    return o->result == RM_OK;
}

/* ---- The files to publish ---- */

static rm_result refuse_input(const rmi_site_file *file)
{
    return rm_fail(RM_ERR_EXISTS,
                   "publishing \"%s\" would change the folder that is being published; put the site elsewhere",
                   file->path);
}

static rm_result compare_with_old_file(rmi_publication *publication, rmi_site_file *file, const char *path)
{
    char found[RMI_SHA256_HEX], ours[RMI_SHA256_HEX];
    bool input;
    rm_result result = rmi_read_site_file(publication, file->path, NULL, found);
    if (result != RM_OK || strcmp(found, file->sha256) == 0)
        return result;
    if (is_input(publication, path, &input) != RM_OK ||
        rmi_sha256_of(RMI_GIT_ATTRIBUTES, strlen(RMI_GIT_ATTRIBUTES), ours) != RM_OK)
        return rm_last_result();
    if (input)
        return refuse_input(file);
    if (!publication->desc->force && !is_known(publication, file->path) && strcmp(found, ours) != 0)
        return rm_fail(RM_ERR_EXISTS,
                       "\"%s\" exists with other content, and no index of the site lists it; to replace it, give "
                       "--force or set force",
                       path);
    file->placement = RMI_PLACE_AFTER_INDEX;
    return RM_OK;
}

/* Cuts path short to its longest start that exists. The site itself does. */
static rm_result find_existing_start(const rmi_publication *publication, char *path, rmi_file_status *status)
{
    rm_result result;
    while ((result = rmi_path_status(path, true, status)) == RM_ERR_NOT_FOUND &&
           strrchr(path, '/') >= path + strlen(publication->site))
        *strrchr(path, '/') = '\0';
    return result;
}

static rm_result compare_file(rmi_publication *publication, rmi_site_file *file)
{
    obstacle o = {.publication = publication, .needed_by = file->path};
    rmi_file_status status;
    if (rmi_join_path(o.path, publication->site, file->path) != RM_OK ||
        find_existing_start(publication, o.path, &status) != RM_OK)
        return rm_last_result();
    bool whole = strcmp(rmi_path_below(publication->site, o.path), file->path) == 0;
    if (whole && status.kind == RMI_FILE_REGULAR)
        return compare_with_old_file(publication, file, o.path);

    /* Publishing in place may add files to the folder: the manifests, in their places. */
    bool input;
    if (is_input(publication, o.path, &input) != RM_OK)
        return rm_last_result();
    if (input && strcmp(publication->site, publication->folder) != 0)
        return refuse_input(file);
    if (!whole && status.kind == RMI_FILE_FOLDER) {
        file->placement = RMI_PLACE_BEFORE_INDEX;
        return RM_OK;
    }
    /* A file has become a folder, or a folder a file. */
    file->placement = RMI_PLACE_AFTER_INDEX;
    (void)require_withdrawn(NULL, status.kind, &o);
    return o.result;
}

rm_result rmi_publication_compare(rmi_publication *publication)
{
    rm_result result = learn_known_versions(publication);
    if (result == RM_OK)
        result = find_withdrawn(publication);
    for (size_t i = 0; result == RM_OK && i < publication->files.count; i++) {
        result = compare_file(publication, &publication->files.items[i]);
        publication->steps_done++;
        if (result == RM_OK)
            result = rmi_publication_poll(publication);
    }
    return result;
}
