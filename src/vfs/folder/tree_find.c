/* Finding the file on disk that a name stands for, however it and its folders are spelt. */
#include "vfs/folder/tree.h"

#include "base/text.h"

#include <string.h>

/* Links that differ only in case, and lead back up, double the ways to a name with each of its parts. */
#define MOST_FOLDERS_SEARCHED 2048

typedef struct tree_search {
    rmi_tree *tree;
    const rmi_folder_hook *hook;
    rmi_found *found;
    bool takes_folder; /* if there is no file */
    rmi_tree_path path;
    char parts[RM_MAX_NAME + 1]; /* the name, with a NUL for each '/' */
    const char *last_part;       /* inside parts */
    bool has_found;
    unsigned folders_searched;
    char newer[RM_MAX_NAME + 1]; /* scratch, kept out of the recursion's frames */
} tree_search;

/* Here and below, RM_OK means that the search goes on, whether or not it has found anything. `linked` says that the
 * path so far has a symbolic link on it. */
static rm_result search_folder(tree_search *s, const char *part, const rmi_file_status *status, bool linked);

static rm_result unless_missing(rm_result result)
{
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

static rm_result consider_entry(tree_search *s, const rmi_file_status *status, bool linked)
{
    bool is_folder = status->kind == RMI_FILE_FOLDER;
    if (is_folder && (!s->takes_folder || s->has_found))
        return RM_OK;
    bool has_file = s->has_found && s->found->status.kind != RMI_FILE_FOLDER;
    /* A link that was made to mend the case of a name leads to the same file, so nothing is ambiguous. */
    if (has_file && status->identity == s->found->status.identity)
        return RM_OK;
    /* Names have no "..", so only a link can leave the tree, and other paths need not be resolved. */
    bool allowed = true;
    rm_result result = linked ? rmi_tree_allows(s->tree, s->path.chars, &allowed) : RM_OK;
    if (result != RM_OK)
        return result;
    const char *name = rmi_tree_path_name(&s->path);
    if (!allowed)
        return rm_fail(RM_ERR_IO,
                       "\"%s\" is behind a symbolic link that leaves the folder; if the content is your own, set "
                       "rm_mount_desc.trusted (in the tool, --trusted)",
                       name);
    if (has_file)
        return rmi_fail_ambiguous(s->found->path + s->path.name_start, name);
    memcpy(s->found->path, s->path.chars, s->path.length + 1);
    s->found->status = *status;
    s->has_found = true;
    return RM_OK;
}

/* The path ends in one spelling of `part`. */
static rm_result follow_entry(tree_search *s, const char *part, bool linked)
{
    rmi_file_status status;
    bool is_link;
    rm_result result = rmi_follow_status(s->path.chars, &status, &is_link);
    bool goes_on = result == RM_OK && part != s->last_part && status.kind == RMI_FILE_FOLDER;
    s->found->ends_in_link |= is_link && !goes_on;
    if (result != RM_OK)
        return unless_missing(result);
    linked |= is_link;
    if (!goes_on)
        return part == s->last_part ? consider_entry(s, &status, linked) : RM_OK;

    s->found->behind_link |= linked;
    if (++s->folders_searched > MOST_FOLDERS_SEARCHED)
        return rm_fail(RM_ERR_LIMIT, "more than %d folders match its path; do their symbolic links form a loop?",
                       MOST_FOLDERS_SEARCHED);
    if (s->hook)
        result = s->hook->enter(rmi_tree_path_name(&s->path), linked, s->hook->context);
    return result == RM_OK ? search_folder(s, part + strlen(part) + 1, &status, linked) : result;
}

static rm_result try_spelling(tree_search *s, const char *part, const char *spelling, bool linked)
{
    size_t length = s->path.length;
    if (!rmi_tree_path_push(&s->path, spelling))
        return rm_fail(RM_ERR_LIMIT, "its path on disk would be longer than %d bytes", RMI_PATH_SIZE - 1);
    rm_result result = follow_entry(s, part, linked);
    rmi_tree_path_pop(&s->path, length);
    return result;
}

static rm_result search_folder(tree_search *s, const char *part, const rmi_file_status *status, bool linked)
{
    rmi_seen_folder folder = {.path = s->path.chars, .name = rmi_tree_path_name(&s->path), .status = status};
    rmi_listing *listing = rmi_listing_acquire_for(&s->tree->listings, &folder, part, part == s->last_part, s->newer);
    if (!listing)
        return unless_missing(rm_last_result());

    size_t first, count = rmi_names_matches(&listing->entries, part, &first);
    const rmi_named *entries = listing->entries.list.items;
    bool try_newer = s->newer[0] != '\0';
    for (size_t i = first; i < first + count && try_newer; i++)
        try_newer = strcmp(entries[i].spelling, s->newer) != 0;
    rm_result result = try_newer ? try_spelling(s, part, s->newer, linked) : RM_OK;
    for (size_t i = first; i < first + count && result == RM_OK; i++)
        result = try_spelling(s, part, entries[i].spelling, linked);
    rmi_listing_release(&s->tree->listings, listing);
    return result;
}

static void split_name(tree_search *s, const char *name)
{
    memcpy(s->parts, name, strlen(name) + 1);
    s->last_part = s->parts;
    for (char *slash = strchr(s->parts, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        s->last_part = slash + 1;
    }
}

static rm_result run_tree_search(rmi_tree *tree, const char *name, bool takes_folder, const rmi_folder_hook *hook,
                                 rmi_found *found)
{
    tree_search s; /* not zeroed, since it is mostly buffers */
    s.tree = tree;
    s.hook = hook;
    s.found = found;
    s.takes_folder = takes_folder;
    s.has_found = false;
    s.folders_searched = 0;
    rmi_tree_path_start(&s.path, tree);
    split_name(&s, name);
    found->ends_in_link = found->behind_link = false;

    rmi_file_status root;
    rm_result result = rmi_path_status(tree->root, true, &root);
    if (result == RM_OK && root.kind == RMI_FILE_FOLDER)
        result = search_folder(&s, s.parts, &root, false);
    if (result != RM_OK || !s.has_found)
        return result == RM_OK ? RM_ERR_NOT_FOUND : result;
    if (found->status.kind != RMI_FILE_FOLDER && found->status.kind != RMI_FILE_REGULAR)
        return rm_fail(RM_ERR_IO, "\"%s\" is a FIFO, a socket or a device, not a regular file",
                       found->path + s.path.name_start);
    return RM_OK;
}

rm_result rmi_tree_find(rmi_tree *tree, const char *name, const rmi_folder_hook *hook, rmi_found *found)
{
    return run_tree_search(tree, name, false, hook, found);
}

rm_result rmi_tree_find_any(rmi_tree *tree, const char *name, rmi_found *found)
{
    return run_tree_search(tree, name, true, NULL, found);
}
