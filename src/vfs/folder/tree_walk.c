/* Visiting the files of a tree on disk. It follows symbolic links, but not those that lead back up. */
#include "vfs/folder/tree.h"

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
    if (status.kind == RMI_FILE_REGULAR)
        w->stopped = !w->request->visit(rmi_tree_path_name(&w->path), status.size, w->request->context);
    if (status.kind != RMI_FILE_FOLDER || is_among(ancestors, status.identity))
        return RM_OK;
    if (kind == RMI_FILE_LINK && ++w->linked_folders > MOST_LINKED_FOLDERS)
        return rm_fail(RM_ERR_LIMIT, "more than %d folders are reached by symbolic links", MOST_LINKED_FOLDERS);
    return walk_folder(w, &status, ancestors);
}

static rm_result walk_folder(walk *w, const rmi_file_status *status, const ancestor *parent)
{
    rmi_folder folder = {.path = w->path.chars, .name = rmi_tree_path_name(&w->path), .status = status};
    rmi_listing *listing = rmi_listing_acquire(&w->tree->listings, &folder);
    if (!listing)
        return rm_last_result() == RM_ERR_NOT_FOUND ? RM_OK : rm_last_result();

    ancestor self = {.parent = parent, .identity = status->identity};
    size_t length = w->path.length;
    rm_result result = RM_OK;
    for (size_t i = 0; i < listing->entries.list.count && result == RM_OK && !w->stopped; i++) {
        const rmi_named *entry = &listing->entries.list.items[i];
        if (!rmi_is_own_entry(entry->spelling) && rmi_tree_path_push(&w->path, entry->spelling) &&
            rmi_leads_into(rmi_tree_path_name(&w->path), w->request->folder))
            result = walk_entry(w, (rmi_file_kind)entry->tag, &self);
        rmi_tree_path_pop(&w->path, length);
    }
    rmi_listing_release(&w->tree->listings, listing);
    return result;
}

rm_result rmi_tree_walk(rmi_tree *tree, const rmi_walk_request *request)
{
    walk w = {.tree = tree, .request = request};
    rmi_tree_path_start(&w.path, tree);
    rmi_file_status status;
    rm_result result = rmi_path_status(tree->root, true, &status);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    return walk_folder(&w, &status, NULL);
}
