/* Finds what lies in a folder but is hidden from a mount of it, and so from a game and from a pack. */
#include "cli/cli.h"

#include "base/os/file.h"

#include <string.h>

typedef struct survey {
    rm_manager *rm;
    char path[RMI_PATH_SIZE];
    size_t name_start; /* in path, after the mounted folder */
} survey;

/* NULL if nothing hides it. */
static const char *why_hidden(const survey *s, rmi_file_kind kind)
{
    const char *name = s->path + s->name_start;
    char canonical[RM_MAX_NAME + 1];
    if (rm_normalize_name(name, canonical) != RM_OK || strcmp(name, canonical) != 0)
        return "no resource can have that name; rename it";
    rmi_file_status status = {.kind = kind};
    if (kind == RMI_FILE_LINK && rmi_path_status(s->path, true, &status) != RM_OK)
        return "it is a symbolic link that leads nowhere";
    return status.kind == RMI_FILE_SPECIAL ? "it is a FIFO, a socket or a device" : NULL;
}

/* A folder that can't be listed fails the mount's own listing, which says why. Links to folders are not entered. */
static bool survey_entry(const char *entry, rmi_file_kind kind, void *context)
{
    survey *s = context;
    size_t length = strlen(s->path);
    if (rmi_join_path(s->path, s->path, entry) != RM_OK)
        return true;
    const char *cause = why_hidden(s, kind);
    if (cause)
        rm_log(s->rm, RM_LOG_WARNING, "\"%s\" is left out: %s", s->path + s->name_start, cause);
    else if (kind == RMI_FILE_FOLDER)
        (void)rmi_list_folder(s->path, survey_entry, s);
    s->path[length] = '\0';
    return true;
}

void cli_warn_of_unreachable(rm_manager *rm, const char *folder)
{
    survey s = {.rm = rm};
    if (rmi_join_path(s.path, folder, "") != RM_OK)
        return;
    s.name_start = strlen(s.path);
    (void)rmi_list_folder(folder, survey_entry, &s);
}
