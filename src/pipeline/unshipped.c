/* Walks a folder on disk for what a mount of it silently skips, and for links that would leak a file. */
#include "pipeline/inputs.h"

#include "base/log.h"
#include "base/os/file.h"

#include <string.h>

/* ---- The mount's listing ---- */

void rmi_write_input_log(rm_log_level level, const char *message, void *log)
{
    const rmi_input_log *host = log;
    if (host->muted)
        return;
    if (host->log)
        host->log(level, message, host->user);
    else if (level >= RM_LOG_WARNING)
        rmi_log_to_console(level, message);
}

typedef struct unshipped_listing {
    rmi_input_log *log;
    bool (*visit)(const rm_entry *entry, void *user);
    void *user;
} unshipped_listing;

/* rm_list has read all mounts by its first visit. */
static bool unmute_and_visit(const rm_entry *entry, void *user)
{
    const unshipped_listing *l = user;
    l->log->muted = false;
    return l->visit(entry, l->user);
}

rm_result rmi_list_inputs(rm_manager *rm, rmi_input_log *log, bool (*visit)(const rm_entry *entry, void *user),
                          void *user)
{
    log->muted = true;
    rm_result result = rm_list(rm, NULL, unmute_and_visit, &(unshipped_listing){log, visit, user});
    log->muted = false;
    return result;
}

/* ---- What the listing leaves out ---- */

typedef struct entered_folder {
    const struct entered_folder *parent;
    uint64_t identity;
} entered_folder;

typedef struct unshipped_walk {
    const rmi_input_rules *rules;
    rm_result (*visit)(const char *name, rmi_unshipped why, void *context);
    void *context;
    char path[RMI_PATH_SIZE];   /* of the current entry; it starts with the folder's real path and a '/' */
    size_t name_start;          /* in path, after that '/' */
    char target[RMI_PATH_SIZE]; /* scratch, kept off the stack of the recursion */
    const entered_folder *ancestors;
    rm_result result;
} unshipped_walk;

static bool visit_entry(const char *entry, rmi_file_kind kind, void *context);

static rm_result report_unshipped(unshipped_walk *w, rmi_unshipped why)
{
    return w->visit(w->path + w->name_start, why, w->context);
}

static rm_result enter_folder(unshipped_walk *w, uint64_t identity)
{
    for (const entered_folder *above = w->ancestors; above; above = above->parent) {
        if (above->identity == identity)
            return RM_OK; /* a link back up */
    }
    entered_folder self = {w->ancestors, identity};
    w->ancestors = &self;
    rm_result result = rmi_list_folder(w->path, visit_entry, w);
    w->ancestors = self.parent;
    return result == RM_OK ? w->result : result;
}

/* Whether w->target is the folder itself, or lies in it. */
static bool target_is_inside(const unshipped_walk *w)
{
    size_t length = w->name_start - 1;
    return strncmp(w->target, w->path, length) == 0 && (w->target[length] == '/' || !w->target[length]);
}

static bool has_canonical_name(unshipped_walk *w)
{
    const char *name = w->path + w->name_start;
    return rm_normalize_name(name, w->target) == RM_OK && strcmp(name, w->target) == 0;
}

static rm_result examine_walked(unshipped_walk *w, rmi_file_kind kind)
{
    if (!has_canonical_name(w))
        return report_unshipped(w, RMI_UNSHIPPED_BAD_NAME);
    if (kind == RMI_FILE_REGULAR)
        return RM_OK;
    rmi_file_status status;
    rm_result result = rmi_path_status(w->path, true, &status);
    if (result != RM_OK)
        return kind == RMI_FILE_LINK && rmi_link_is_dead(w->path) ? report_unshipped(w, RMI_UNSHIPPED_DANGLING_LINK)
                                                                  : result;
    if (kind == RMI_FILE_LINK && !w->rules->trusted) {
        result = rmi_real_path(w->path, w->target);
        if (result != RM_OK)
            return result;
        if (!target_is_inside(w))
            return report_unshipped(w, RMI_UNSHIPPED_OUTSIDE_LINK);
        if (!w->rules->dot_files && rmi_is_dot_name(w->target + w->name_start - 1))
            return report_unshipped(w, RMI_UNSHIPPED_DOT_LINK);
    }
    if (status.kind == RMI_FILE_SPECIAL)
        return report_unshipped(w, RMI_UNSHIPPED_SPECIAL);
    return status.kind == RMI_FILE_FOLDER ? enter_folder(w, status.identity) : RM_OK;
}

/* The files in a folder called "old~" or "Thumbs.db" are shipped, unlike those in one whose name starts with a dot. */
static bool is_left_out(const unshipped_walk *w)
{
    const char *name = w->path + w->name_start;
    if (w->rules->dot_files || !rmi_is_private_name(name))
        return false;
    rmi_file_status status;
    return rmi_is_dot_name(name) || rmi_path_status(w->path, true, &status) != RM_OK || status.kind != RMI_FILE_FOLDER;
}

static bool visit_entry(const char *entry, rmi_file_kind kind, void *context)
{
    unshipped_walk *w = context;
    size_t length = strlen(w->path);
    if (rmi_is_own_entry(entry))
        return true;
    w->result = rmi_join_path(w->path, w->path, entry);
    if (w->result == RM_OK && !is_left_out(w))
        w->result = examine_walked(w, kind);
    w->path[length] = '\0';
    return w->result == RM_OK;
}

rm_result rmi_list_unshipped(const rmi_input_rules *rules,
                             rm_result (*visit)(const char *name, rmi_unshipped why, void *context), void *context)
{
    unshipped_walk w = {.rules = rules, .visit = visit, .context = context};
    rmi_file_status status;
    if (rmi_real_path(rules->folder, w.target) != RM_OK || rmi_join_path(w.path, w.target, "") != RM_OK ||
        rmi_path_status(w.target, true, &status) != RM_OK)
        return rm_last_result();
    w.name_start = strlen(w.path);
    return enter_folder(&w, status.identity);
}

rm_result rmi_explain_unshipped(rmi_unshipped why)
{
    switch (why) {
    case RMI_UNSHIPPED_BAD_NAME:
        return rm_fail(RM_ERR_NAME, "no resource can have that name; rename it");
    case RMI_UNSHIPPED_SPECIAL:
        return rm_fail(RM_ERR_IO, "it is a FIFO, a socket or a device");
    case RMI_UNSHIPPED_DANGLING_LINK:
        return rm_fail(RM_ERR_NOT_FOUND, "it is a symbolic link that leads nowhere; repair or remove it");
    case RMI_UNSHIPPED_OUTSIDE_LINK:
        return rm_fail(RM_ERR_IO, "it is a symbolic link that leaves the folder; if the content is your own, give "
                                  "--trusted or set trusted");
    default:
        return rm_fail(RM_ERR_NAME, "it is a symbolic link to a private name, which starts with a dot; to allow it, "
                                    "give --trusted or --dot-files, or set trusted or dot_files");
    }
}

typedef struct judging {
    const rmi_input_rules *rules;
    rm_manager *rm;
} judging;

static rm_result judge_unshipped(const char *name, rmi_unshipped why, void *context)
{
    const judging *j = context;
    if (j->rules->filter && !j->rules->filter(name, j->rules->user))
        return RM_OK;
    rm_result result = rmi_explain_unshipped(why);
    if (why == RMI_UNSHIPPED_DANGLING_LINK)
        return rmi_input_problem(j->rules, name);
    if (why == RMI_UNSHIPPED_OUTSIDE_LINK || why == RMI_UNSHIPPED_DOT_LINK)
        return rm_fail(result, "\"%s\": %s", name, rm_last_message());
    rm_log(j->rm, RM_LOG_WARNING, "\"%s\" is left out: %s", name, rm_last_message());
    return RM_OK;
}

rm_result rmi_check_unshipped(const rmi_input_rules *rules, rm_manager *rm)
{
    return rmi_list_unshipped(rules, judge_unshipped, &(judging){rules, rm});
}
