/* How far a group has loaded. */
#ifndef RMI_BANK_PROGRESS_H
#define RMI_BANK_PROGRESS_H

#include "bank/group.h"

/* Does one slice of counting, in a group that has been refreshed. True, with the progress stored, once that is done. */
bool rmi_group_progress(rmi_store *store, rmi_group *group, rm_progress *progress);

#endif
