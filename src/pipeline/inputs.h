/* Which files of a folder may be shipped: the rules that packing, packaging and publishing share. */
#ifndef RMI_PIPELINE_INPUTS_H
#define RMI_PIPELINE_INPUTS_H

#include <resmgr/manager.h>
#include <resmgr/mount.h>

/* ---- inputs.c: names and contents ---- */

/* Whether the file, or a folder on the way to it, has a name that starts with a dot. */
bool rmi_is_dot_name(const char *name);
/* Whether it is an editor's backup, such as "logo.png~". */
bool rmi_is_backup_name(const char *name);
/* Whether only dot_files ships it: a dot name, a backup, or metadata that an operating system added. */
bool rmi_is_private_name(const char *name);
/* Fails with RM_ERR_NAME, and names the flag that would let this manifest ship this file. */
rm_result rmi_refuse_dot_file(const char *manifest, const char *file);
/* What follows folder and a '/' in path, "" if they are equal, or NULL if path is elsewhere. Both are real paths. */
const char *rmi_path_below(const char *folder, const char *path);

typedef struct rmi_input_rules {
    const char *folder;
    bool trusted, dot_files;
    bool (*filter)(const char *name, void *user); /* optional; false leaves a file out */
    /* Optional. It is told of a file that should not ship as it is, and returns true to go on regardless. */
    bool (*on_problem)(const char *name, rm_result result, const char *message, void *user);
    void *user;
} rmi_input_rules;

/* Passes the last error to on_problem. RM_OK to go on; otherwise that error, with the name put in front. */
rm_result rmi_input_problem(const rmi_input_rules *rules, const char *name);
/* Reports a file that rmi_wrong_content recognised as `what`. That is a problem if it is surely wrong, as a pointer
 * is, or has an asset's extension. Otherwise it may be a template, and gets a warning in rm's log. */
rm_result rmi_input_has_wrong_content(const rmi_input_rules *rules, rm_manager *rm, const char *name, const char *what,
                                      bool surely_wrong);
/* The same for a mounted file, which it reads the start of. RM_OK if that is nothing of the kind, or can't be read. */
rm_result rmi_input_check_content(const rmi_input_rules *rules, rm_manager *rm, const char *name);

/* ---- unshipped.c: what a listing of the folder does not reveal ---- */

/* The log of a private manager: pass rmi_write_input_log and a pointer to this in its rm_config. */
typedef struct rmi_input_log {
    void (*log)(rm_log_level level, const char *message, void *user); /* the host's, as in rm_config */
    void *user;
    bool muted;
} rmi_input_log;

void rmi_write_input_log(rm_log_level level, const char *message, void *log);
/* rm_list for all files, without the mount's own warnings about the links that it skips: it knows neither the filter
 * nor which names are private, so rmi_check_unshipped reports them instead. */
rm_result rmi_list_inputs(rm_manager *rm, rmi_input_log *log, bool (*visit)(const rm_entry *entry, void *user),
                          void *user);

typedef enum rmi_unshipped {
    RMI_UNSHIPPED_BAD_NAME,      /* no resource can have its name */
    RMI_UNSHIPPED_SPECIAL,       /* a FIFO, a socket or a device */
    RMI_UNSHIPPED_DANGLING_LINK, /* a symbolic link to nothing */
    RMI_UNSHIPPED_OUTSIDE_LINK,  /* a link that leaves the folder, unless that is trusted */
    RMI_UNSHIPPED_DOT_LINK       /* a link to a dot name, unless the folder is trusted or dot_files is set */
} rmi_unshipped;

/* Visits each such entry until a visit fails. It skips private names unless dot_files is set, and ignores the filter.
 * List a mount of the folder first: that reports unreadable folders, and limits how many links are followed. */
rm_result rmi_list_unshipped(const rmi_input_rules *rules,
                             rm_result (*visit)(const char *name, rmi_unshipped why, void *context), void *context);
/* Sets the last error to what is wrong with such an entry and the cure, without the entry's name. */
rm_result rmi_explain_unshipped(rmi_unshipped why);
/* Applies the rules to all of them: a link that would leak a file fails, a dangling link is a problem, and the rest are
 * warnings in rm's log. */
rm_result rmi_check_unshipped(const rmi_input_rules *rules, rm_manager *rm);

#endif
