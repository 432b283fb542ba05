/* Visiting the files of a tree on disk. It follows symbolic links, but not those that lead back up. */
#include "vfs/folder/tree.h"

#include <string.h>

/* Links that form no loop can still double the ways to a file with each level. */
#define MOST_LINKED_FOLDERS 100000

typedef struct ancestor {
    const struct ancestor *parent;
    uint64_t identity;
} ancestor;

typedef struct walk {
    rmi_tree *tree;
    const rmi_walk_request *request;
    rmi_tree_path path;
    char parts[RM_MAX_NAME + 1]; /* the wanted folder, with a NUL for each '/' */
    size_t depth, child_depth;   /* in folders below the root: of the one being read, and of the one asked for */
    size_t linked_folders;
    bool stopped;
} walk;

static rm_result walk_folder(walk *w, const rmi_file_status *status, const ancestor *parent);

static bool is_among(const ancestor *ancestors, uint64_t identity)
{
    while (ancestors && ancestors->identity != identity)
        ancestors = ancestors->parent;
    return ancestors != NULL;
}

static rm_result skip_link(const walk *w, bool dangles)
{
    if (w->request->skip_link)
        w->request->skip_link(rmi_tree_path_name(&w->path), dangles, w->request->context);
    return RM_ERR_NOT_FOUND;
}

/* RM_ERR_NOT_FOUND for an entry that has gone, and for a link that is left out. */
static rm_result examine_entry(const walk *w, rmi_file_kind kind, rmi_file_status *status)
{
    if (kind == RMI_FILE_REGULAR && !w->request->sizes)
        return RM_OK;
    rm_result result = rmi_path_status(w->path.chars, true, status);
    if (kind != RMI_FILE_LINK)
        return result;
    if (result != RM_OK)
        return rmi_link_is_dead(w->path.chars) ? skip_link(w, true) : result;
    bool allowed = false;
    result = rmi_tree_allows(w->tree, w->path.chars, &allowed);
    return result != RM_OK || allowed ? result : skip_link(w, false);
}

/* An entry that cannot be examined fails the walk, so that a pack never lacks a file in silence. */
static rm_result walk_entry(walk *w, rmi_file_kind kind, const ancestor *ancestors)
{
    rmi_file_status status = {.kind = kind};
    rm_result result = examine_entry(w, kind, &status);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    const rmi_walk_request *request = w->request;
    if (request->visit_child && w->depth == w->child_depth) {
        if (status.kind == RMI_FILE_REGULAR || status.kind == RMI_FILE_FOLDER)
            w->stopped = !request->visit_child(strrchr(w->path.chars, '/') + 1, &status, request->context);
        return RM_OK;
    }
    if (status.kind == RMI_FILE_REGULAR && w->depth >= w->child_depth)
        w->stopped = !request->visit(rmi_tree_path_name(&w->path), status.size, request->context);
    /* On the way to the children of one folder, a link back up is no danger. */
    if (status.kind != RMI_FILE_FOLDER || (!request->visit_child && is_among(ancestors, status.identity)))
        return RM_OK;
    if (kind == RMI_FILE_LINK && ++w->linked_folders > MOST_LINKED_FOLDERS)
        return rm_fail(RM_ERR_LIMIT, "more than %d folders are reached by symbolic links", MOST_LINKED_FOLDERS);
    w->depth++;
    result = walk_folder(w, &status, ancestors);
    w->depth--;
    return result;
}

/* The part of the wanted folder's name that is to be found in the folder being read. */
static const char *part_at(const walk *w)
{
    const char *part = w->parts;
    for (size_t i = 0; i < w->depth; i++)
        part += strlen(part) + 1;
    return part;
}

static rm_result walk_folder(walk *w, const rmi_file_status *status, const ancestor *parent)
{
    rmi_seen_folder folder = {.path = w->path.chars, .name = rmi_tree_path_name(&w->path), .status = status};
    rmi_listing *listing = rmi_listing_acquire(&w->tree->listings, &folder);
    if (!listing)
        return rm_last_result() == RM_ERR_NOT_FOUND ? RM_OK : rm_last_result();

    if (w->request->visit_child && w->depth == w->child_depth)
        *w->request->folder_exists = true;
    ancestor self = {.parent = parent, .identity = status->identity};
    size_t length = w->path.length;
    rm_result result = RM_OK;
    size_t first = 0, count = listing->entries.list.count;
    if (w->depth < w->child_depth)
        count = rmi_names_matches(&listing->entries, part_at(w), &first);
    for (size_t i = first; i < first + count && result == RM_OK && !w->stopped; i++) {
        const rmi_named *entry = &listing->entries.list.items[i];
        if (!rmi_is_own_entry(entry->spelling) && rmi_tree_path_push(&w->path, entry->spelling) &&
            strlen(rmi_tree_path_name(&w->path)) <= RM_MAX_NAME)
            result = walk_entry(w, (rmi_file_kind)entry->tag, &self);
        rmi_tree_path_pop(&w->path, length);
    }
    rmi_listing_release(&w->tree->listings, listing);
    return result;
}

rm_result rmi_tree_walk(rmi_tree *tree, const rmi_walk_request *request)
{
    walk w = {.tree = tree, .request = request};
    memcpy(w.parts, request->folder, strlen(request->folder) + 1);
    for (char *slash = strchr(w.parts, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        w.child_depth++;
    }
    rmi_tree_path_start(&w.path, tree);
    rmi_file_status status;
    rm_result result = rmi_path_status(tree->root, true, &status);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    return walk_folder(&w, &status, NULL);
}
