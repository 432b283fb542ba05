/* Each platform's standard folders: the program's own, and the one for a user's data. */
#ifndef RMI_BASE_KNOWN_FOLDERS_H
#define RMI_BASE_KNOWN_FOLDERS_H

#include "base/os/file.h"

/* The path of the running program's file, with '/' between its parts. */
rm_result rmi_program_path(char out[RMI_PATH_SIZE]);
/* The folder under which all programs keep this user's data. It need not exist. */
rm_result rmi_user_data_folder(char out[RMI_PATH_SIZE]);

#endif
