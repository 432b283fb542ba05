/* Sweeps: looking again at the files and folders of a watched tree for which no notification can be counted on.
 *
 * A sweep rotates a list, front to back, once for each item that it had at the start. So it needs no cursor, and items
 * may come and go between its steps. */
#include "vfs/folder/sweep.h"

#include "base/compose.h"
#include "base/text.h"

#include <string.h>

void rmi_sweep_request(rmi_tree_sweep *sweep, const char *folder)
{
    char buffer[RM_MAX_NAME + 1], wanted[RM_MAX_NAME + 2];
    rmi_text text = rmi_text_fixed(wanted, sizeof wanted);
    rmi_text_printf(&text, "%s%s", rmi_composed(folder, buffer), folder[0] ? "/" : "");
    size_t length = strlen(wanted);
    while (sweep->requested && length > 0 &&
           (wanted[length - 1] != '/' || rmi_compare_folded_n(wanted, sweep->requested_folder, length) != 0))
        length--;
    memcpy(sweep->requested_folder, wanted, length);
    sweep->requested_folder[length] = '\0';
    sweep->requested = true;
}

void rmi_sweep_start(rmi_tree_sweep *sweep, bool polling)
{
    sweep->kind = polling ? RMI_SWEEP_ALL : sweep->requested ? RMI_SWEEP_FOLDER : RMI_SWEEP_LINKS;
    if (sweep->kind == RMI_SWEEP_FOLDER)
        memcpy(sweep->folder, sweep->requested_folder, strlen(sweep->requested_folder) + 1);
    sweep->requested = false;
    sweep->started_at = rmi_now_us();
    bool only_links = sweep->kind == RMI_SWEEP_LINKS;
    rmi_lock(&sweep->folders->lock);
    sweep->folders_left = only_links ? sweep->folders->link_count : sweep->folders->by_name.count;
    rmi_unlock(&sweep->folders->lock);
    rmi_lock(&sweep->files->lock);
    sweep->files_left = only_links ? sweep->files->link_count : sweep->files->by_id.count;
    rmi_unlock(&sweep->files->lock);
}

/* Moves a list's first link to the back, and returns it; NULL if the list is empty. */
static rmi_link *rotate(rmi_mutex *lock, rmi_link *list)
{
    rmi_lock(lock);
    rmi_link *link = rmi_list_pop(list);
    if (link)
        rmi_list_append(list, link);
    rmi_unlock(lock);
    return link;
}

static size_t sweep_folder(rmi_tree_sweep *sweep)
{
    rmi_watched_folders *set = sweep->folders;
    bool only_links = sweep->kind == RMI_SWEEP_LINKS;
    rmi_link *link = rotate(&set->lock, only_links ? &set->links : &set->all);
    if (!link)
        return RMI_COST_MEMORY;
    rmi_watched_folder *folder =
        only_links ? RMI_ITEM(link, rmi_watched_folder, polled) : RMI_ITEM(link, rmi_watched_folder, swept);
    if (sweep->kind == RMI_SWEEP_FOLDER && !rmi_leads_into(folder->name, sweep->folder))
        return RMI_COST_MEMORY;

    rmi_folder_check kind = sweep->kind == RMI_SWEEP_FOLDER ? RMI_CHECK_COVER : RMI_CHECK_STAMP;
    if (only_links && (!folder->behind_link || rmi_notify_reaches_behind_links()))
        kind = RMI_CHECK_IDENTITY;
    char name[RM_MAX_NAME + 1]; /* the check may free the folder */
    memcpy(name, folder->name, strlen(folder->name) + 1);
    if (rmi_watched_folder_check(set, folder, kind) && only_links)
        rmi_sweep_request(sweep, name);
    return RMI_COST_DISK;
}

static size_t sweep_file(rmi_tree_sweep *sweep)
{
    rmi_watched_files *set = sweep->files;
    bool only_links = sweep->kind == RMI_SWEEP_LINKS;
    rmi_link *link = rotate(&set->lock, only_links ? &set->links : &set->all);
    if (!link)
        return RMI_COST_MEMORY;
    rmi_watched_file *file =
        only_links ? RMI_ITEM(link, rmi_watched_file, polled) : RMI_ITEM(link, rmi_watched_file, swept);
    if (sweep->kind == RMI_SWEEP_FOLDER && !rmi_starts_with(file->name, sweep->folder))
        return RMI_COST_MEMORY;
    rmi_watched_file_examine(set, file, sweep->finder);
    return RMI_COST_DISK;
}

size_t rmi_sweep_step(rmi_tree_sweep *sweep)
{
    if (sweep->folders_left > 0) {
        sweep->folders_left--;
        return sweep_folder(sweep);
    }
    if (sweep->files_left > 0) {
        sweep->files_left--;
        return sweep_file(sweep);
    }
    sweep->kind = RMI_SWEEP_NONE;
    return 0;
}
