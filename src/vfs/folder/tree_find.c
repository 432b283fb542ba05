/* Finding the file on disk that a name stands for, in whatever letter case it and its folders have. */
#include "vfs/folder/tree.h"

#include "base/text.h"

#include <string.h>

/* Links that differ only in case, and lead back up, double the ways to a name with each of its parts. */
#define MOST_FOLDERS_SEARCHED 2048

typedef struct search {
    rmi_tree *tree;
    rmi_notify *notify;
    rmi_found *found;
    bool *outdated; /* as for rmi_listing_acquire */
    rmi_tree_path path;
    char parts[RM_MAX_NAME + 1];      /* the name, with a NUL for each '/' */
    const char *last_part;            /* inside parts */
    char found_name[RM_MAX_NAME + 1]; /* as it is spelt on disk; "" until there is one */
    unsigned folders_searched;
} search;

/* Here and below, RM_OK means that the search goes on, whether or not it has found anything. */
static rm_result search_folder(search *s, const char *part);

static rm_result unless_missing(rm_result result)
{
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

static rm_result consider_file(search *s)
{
    rmi_file_status status;
    rm_result result = rmi_path_status(s->path.chars, true, &status);
    if (result != RM_OK || status.kind == RMI_FILE_FOLDER)
        return unless_missing(result);

    /* A link made to mend the case of a name leads to the same file, which leaves no doubt. */
    bool second = s->found_name[0] != '\0';
    if (second && status.identity == s->found->status.identity)
        return RM_OK;
    if (s->tree->confine) {
        result = rmi_tree_confine(s->tree, &s->path, s->found->path);
        if (result != RM_OK)
            return result;
    } else {
        memcpy(s->found->path, s->path.chars, s->path.length + 1);
    }
    const char *name = rmi_tree_path_name(&s->path);
    if (second)
        return rmi_fail_case_twins(s->found_name, name);
    memcpy(s->found_name, name, strlen(name) + 1);
    s->found->status = status;
    return RM_OK;
}

/* kind is 0 if no listing has told it. */
static rm_result follow_entry(search *s, const char *part, const char *entry, rmi_file_kind kind)
{
    size_t length = s->path.length;
    if (!rmi_tree_path_push(&s->path, entry))
        return rm_fail(RM_ERR_LIMIT, "its path on disk would be longer than %d bytes", RMI_PATH_SIZE - 1);
    rmi_file_status status;
    if (!kind && rmi_path_status(s->path.chars, false, &status) == RM_OK)
        kind = status.kind;
    s->found->linked |= kind == RMI_FILE_LINK;
    rm_result result = RM_OK;
    if (kind)
        result = part == s->last_part ? consider_file(s) : search_folder(s, part + strlen(part) + 1);
    rmi_tree_path_pop(&s->path, length);
    return result;
}

static rm_result enter_folder(search *s, rmi_file_status *status)
{
    if (++s->folders_searched > MOST_FOLDERS_SEARCHED)
        return rm_fail(RM_ERR_LIMIT, "more than %d folders match its path; do their symbolic links form a loop?",
                       MOST_FOLDERS_SEARCHED);
    /* Watch first and look second, so that no change falls between the two. */
    if (s->notify)
        rmi_notify_cover(s->notify, rmi_tree_path_name(&s->path));
    rm_result result = rmi_path_status(s->path.chars, true, status);
    return result == RM_OK && status->kind != RMI_FILE_FOLDER ? RM_ERR_NOT_FOUND : result;
}

static rm_result search_folder(search *s, const char *part)
{
    rmi_file_status status = {0};
    rm_result result = enter_folder(s, &status);
    if (result != RM_OK)
        return unless_missing(result);

    bool outdated = false;
    rmi_listing *listing =
        rmi_listing_acquire(&s->tree->listings, s->path.chars, &status, s->outdated ? &outdated : NULL);
    if (!listing)
        return unless_missing(rm_last_result());

    size_t first;
    size_t count = rmi_names_matches(&listing->entries, part, &first);
    for (size_t i = first; i < first + count && result == RM_OK; i++) {
        const rmi_named *entry = &listing->entries.list.items[i];
        result = follow_entry(s, part, entry->name, outdated ? (rmi_file_kind)0 : (rmi_file_kind)entry->tag);
    }
    rmi_listing_release(&s->tree->listings, listing);
    if (outdated && result == RM_OK) {
        *s->outdated = true;
        result = follow_entry(s, part, part, (rmi_file_kind)0);
    }
    return result;
}

static void split_name(search *s, const char *name)
{
    memcpy(s->parts, name, strlen(name) + 1);
    s->last_part = s->parts;
    for (char *slash = strchr(s->parts, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        s->last_part = slash + 1;
    }
}

rm_result rmi_tree_find(rmi_tree *tree, const char *name, rmi_notify *notify, rmi_found *found)
{
    bool outdated = false;
    search s; /* not zeroed, since it is mostly buffers */
    s.tree = tree;
    s.notify = notify;
    s.found = found;
    s.outdated = &outdated;
    s.found_name[0] = '\0';
    s.folders_searched = 0;
    rmi_tree_path_start(&s.path, tree);
    split_name(&s, name);
    found->linked = false;

    /* An outdated listing and the spelling asked for can show that a file is there, but not that it isn't. */
    rm_result result = search_folder(&s, s.parts);
    if (result == RM_OK && !s.found_name[0] && outdated) {
        s.outdated = NULL;
        result = search_folder(&s, s.parts);
    }
    if (result != RM_OK)
        return result;
    if (!s.found_name[0])
        return RM_ERR_NOT_FOUND;
    if (found->status.kind != RMI_FILE_REGULAR)
        return rm_fail(RM_ERR_IO, "\"%s\" is a FIFO, a socket or a device, not a regular file", s.found_name);
    return RM_OK;
}
