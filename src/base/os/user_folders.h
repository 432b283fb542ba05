/* Recognises the folders in which a user keeps files of every kind. */
#ifndef RMI_BASE_USER_FOLDERS_H
#define RMI_BASE_USER_FOLDERS_H

#include <stdbool.h>

/* Whether a path from rmi_real_path is the home folder, a folder right in it, or has a name such as "Downloads". */
bool rmi_is_general_folder(const char *path);

#endif
