/* What the platforms' implementations of file.h have in common. */
#ifndef RMI_BASE_FILE_SHARED_H
#define RMI_BASE_FILE_SHARED_H

#include "base/os/file.h"

#define RMI_TEMPORARY_NAME_TRIES 16

/* Sets the stamp from the other fields, and from the time of the last change, in any unit. */
void rmi_stamp_status(rmi_file_status *status, uint64_t changed);
/* Fails with RM_ERR_IO for any other kind. */
rm_result rmi_require_regular(const char *verb, const char *path, rmi_file_kind kind);
rm_result rmi_fail_short_file(uint64_t wanted_end);
/* Chooses output->temporary for output->path. The first try gives each path its usual name, where a later process finds
 * what a killed one left. The others are for when another writer has that. */
rm_result rmi_name_temporary(rmi_output *output, int tries, uint64_t process);

#endif
