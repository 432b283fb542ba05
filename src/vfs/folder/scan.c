/* Reading the queued folders of a watched tree, a few entries at a time, to find new files and folders. */
#include "vfs/folder/scan.h"

#include "base/text.h"

#define ENTRY_COST ((size_t)4 * RMI_COST_MEMORY) /* the system gives many entries in one call */

static void try_again_later(rmi_scan *scan)
{
    rmi_watched_folder *folder = rmi_watched_folders_get(scan->folders, scan->folder);
    if (folder)
        folder->stamp = 0;
    scan->failed |= rm_last_result() == RM_ERR_NO_MEMORY;
}

static size_t take_entry(rmi_scan *scan, const rmi_watch_poll *poll)
{
    char name[RMI_PATH_SIZE];
    if (rmi_join_path(name, scan->folder, scan->reader.name) != RM_OK || !rmi_leads_into(name, scan->under))
        return ENTRY_COST;
    rmi_file_kind kind = scan->reader.kind;
    bool may_be_new_folder =
        (kind == RMI_FILE_FOLDER || kind == RMI_FILE_LINK) && !rmi_watched_folders_get(scan->folders, name);
    if ((kind != RMI_FILE_FOLDER && !rmi_watched_files_listed(scan->files, name, scan->look_again, poll)) ||
        (may_be_new_folder && !rmi_watched_folders_discover(scan->folders, name)))
        try_again_later(scan);
    return may_be_new_folder ? (size_t)2 * RMI_COST_DISK : ENTRY_COST;
}

size_t rmi_scan_step(rmi_scan *scan, const rmi_watch_poll *poll)
{
    rm_result result;
    if (scan->reading) {
        if (rmi_folder_reader_next(&scan->reader, &result))
            return take_entry(scan, poll);
        rmi_scan_stop(scan);
    } else if (rmi_watched_folders_next_scan(scan->folders, scan->folder)) {
        result = rmi_join_path(scan->path, scan->folders->tree->root, scan->folder);
        if (result == RM_OK)
            result = rmi_folder_reader_open(&scan->reader, scan->path);
        scan->reading = result == RM_OK;
    } else {
        return 0;
    }
    if (result != RM_OK)
        try_again_later(scan);
    return RMI_COST_DISK;
}

bool rmi_scan_is_pending(rmi_scan *scan)
{
    rmi_lock(&scan->folders->lock);
    bool queued = !rmi_list_empty(&scan->folders->to_scan);
    rmi_unlock(&scan->folders->lock);
    return scan->reading || queued;
}

void rmi_scan_stop(rmi_scan *scan)
{
    if (scan->reading)
        rmi_folder_reader_close(&scan->reader);
    scan->reading = false;
}
