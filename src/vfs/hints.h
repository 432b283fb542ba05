/* Explaining a miss: a similar name, an extra top folder, or what a source has to say. */
#ifndef RMI_VFS_HINTS_H
#define RMI_VFS_HINTS_H

#include "vfs/table.h"

typedef enum rmi_hint_effort {
    RMI_HINT_QUICK,   /* looks at a fixed number of names, starting with the missing name's folder */
    RMI_HINT_THOROUGH /* lists each mount, and keeps the list for later hints */
} rmi_hint_effort;

/* Appends `; did you mean "ui/logo.png"?` and the like, or nothing. It calls the sources, and may change the last
 * error. Without memory it finds less. */
void rmi_append_hint(const rmi_stack *stack, const char *name, rmi_hint_effort effort, rmi_text *text);

#endif
