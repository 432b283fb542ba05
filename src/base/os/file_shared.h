/* What the platforms' implementations of file.h have in common. */
#ifndef RMI_BASE_FILE_SHARED_H
#define RMI_BASE_FILE_SHARED_H

#include "base/os/file.h"

/* Sets the stamp from the other fields, and from the time of the last change, in any unit. */
void rmi_stamp_status(rmi_file_status *status, uint64_t changed);
/* Fails with RM_ERR_IO for any other kind. */
rm_result rmi_require_regular(const char *verb, const char *path, rmi_file_kind kind);
rm_result rmi_fail_short_file(uint64_t wanted_end);
/* The length of a path's folder, with its last separator. */
size_t rmi_path_folder_length(const char *path);

/* ---- What each platform provides to output.c ---- */

/* Fails unless a regular file, or nothing, is at the path. */
rm_result rmi_check_replaceable(const char *path);
/* Creates and opens output->temporary, marked as in use for as long as it is open. RM_ERR_EXISTS, with no message, if
 * the name is taken. */
rm_result rmi_create_temporary(rmi_output *output);
/* Removes a temporary file unless its writer is alive. Returns whether there was one. */
bool rmi_remove_if_abandoned(const char *temporary);
/* Gives a file a second name. False, with no message, if the name is taken or the file system cannot. */
bool rmi_link_file(const char *path, const char *second);
/* Renames output->temporary to output->path, and leaves it open. */
rm_result rmi_rename_temporary(rmi_output *output);

#endif
