/* Visiting the files of a tree on disk, through its links but never round them. */
#include "vfs/folder/tree.h"

#include "base/text.h"

#include <string.h>

/* Links that form no loop can still double the ways to a file with each level. */
#define MOST_LINKED_FOLDERS 100000

typedef struct ancestor {
    const struct ancestor *parent;
    uint64_t identity;
} ancestor;

typedef struct walk {
    rmi_tree *tree;
    const char *folder;
    size_t folder_length;
    bool sizes;
    bool (*visit)(const char *name, uint64_t size, void *context);
    void *context;
    rmi_tree_path path;
    char real[RMI_PATH_SIZE]; /* scratch, kept out of the recursion's frames */
    size_t linked_folders;
    bool stopped;
} walk;

static rm_result walk_folder(walk *w, const rmi_file_status *status, const ancestor *parent);

/* Whether the path is under the folder that is wanted, or on the way to it. */
static bool is_wanted(const walk *w)
{
    const char *name = rmi_tree_path_name(&w->path);
    size_t length = strlen(name);
    if (length > RM_MAX_NAME)
        return false;
    if (length >= w->folder_length)
        return rmi_compare_folded_n(name, w->folder, w->folder_length) == 0;
    return w->folder[length] == '/' && rmi_compare_folded_n(name, w->folder, length) == 0;
}

static bool is_among(const ancestor *ancestors, uint64_t identity)
{
    while (ancestors && ancestors->identity != identity)
        ancestors = ancestors->parent;
    return ancestors != NULL;
}

/* RM_ERR_NOT_FOUND for what has gone, a dead link, or a link out of a confined tree. */
static rm_result examine_entry(walk *w, rmi_file_kind kind, rmi_file_status *status)
{
    rm_result result = kind != RMI_FILE_REGULAR || w->sizes ? rmi_path_status(w->path.chars, true, status) : RM_OK;
    if (kind != RMI_FILE_LINK)
        return result;
    if (result != RM_OK)
        return rmi_link_is_dead(w->path.chars) ? RM_ERR_NOT_FOUND : result;
    bool inside = true;
    if (w->tree->confine)
        result = rmi_tree_resolve(w->tree, &w->path, w->real, &inside);
    return inside ? result : RM_ERR_NOT_FOUND;
}

/* What is no file to load is passed over, but a failure to find that out fails the walk: a pack must not lack a file.
 */
static rm_result walk_entry(walk *w, rmi_file_kind kind, const ancestor *ancestors)
{
    rmi_file_status status = {.kind = kind};
    rm_result result = examine_entry(w, kind, &status);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    if (status.kind == RMI_FILE_REGULAR)
        w->stopped = !w->visit(rmi_tree_path_name(&w->path), status.size, w->context);
    if (status.kind != RMI_FILE_FOLDER || is_among(ancestors, status.identity))
        return RM_OK;
    if (kind == RMI_FILE_LINK && ++w->linked_folders > MOST_LINKED_FOLDERS)
        return rm_fail(RM_ERR_LIMIT, "more than %d folders are reached by symbolic links", MOST_LINKED_FOLDERS);
    return walk_folder(w, &status, ancestors);
}

static rm_result walk_folder(walk *w, const rmi_file_status *status, const ancestor *parent)
{
    rmi_listing *listing = rmi_listing_acquire(&w->tree->listings, w->path.chars, status, NULL);
    if (!listing)
        return rm_last_result() == RM_ERR_NOT_FOUND ? RM_OK : rm_last_result();

    ancestor self = {parent, status->identity};
    size_t length = w->path.length;
    rm_result result = RM_OK;
    for (size_t i = 0; i < listing->entries.list.count && result == RM_OK && !w->stopped; i++) {
        const rmi_named *entry = &listing->entries.list.items[i];
        if (!rmi_is_own_entry(entry->name) && rmi_tree_path_push(&w->path, entry->name) && is_wanted(w))
            result = walk_entry(w, (rmi_file_kind)entry->tag, &self);
        rmi_tree_path_pop(&w->path, length);
    }
    rmi_listing_release(&w->tree->listings, listing);
    return result;
}

rm_result rmi_tree_walk(rmi_tree *tree, const char *folder, bool sizes,
                        bool (*visit)(const char *name, uint64_t size, void *context), void *context)
{
    walk w = {.tree = tree,
              .folder = folder,
              .folder_length = strlen(folder),
              .sizes = sizes,
              .visit = visit,
              .context = context};
    rmi_tree_path_start(&w.path, tree);
    rmi_file_status status;
    rm_result result = rmi_path_status(tree->root, true, &status);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    return walk_folder(&w, &status, NULL);
}
