/* Checks that names can be files on Windows, macOS and Linux alike. Each check fails with RM_ERR_NAME. */
#ifndef RMI_DISK_PORTABLE_H
#define RMI_DISK_PORTABLE_H

#include "base/map.h"

/* Whether a part is only dots and spaces. Windows drops both from the end of a part, so ".. " climbs there too. */
bool rmi_has_part_of_dots(const char *name);
/* Refuses a canonical name that could lead out of its folder on some system. */
rm_result rmi_check_name_stays_inside(const char *name);
/* Refuses that too, and any name that some system would refuse or change. */
rm_result rmi_check_portable_name(const char *name);

/* Names that are to lie in one folder. Set the allocator and zero the rest. */
typedef struct rmi_portable_names {
    rm_allocator allocator;
    rmi_map seen; /* the first name with each file or folder, by its hash without letter case; borrowed */
} rmi_portable_names;

/* rmi_check_portable_name that also refuses a name if Windows and macOS would take it for an earlier one: they ignore
 * the case of accented, Greek and Cyrillic letters, and a mount doesn't. The name must outlive the set. */
rm_result rmi_portable_names_add(rmi_portable_names *names, const char *name);
void rmi_portable_names_free(rmi_portable_names *names);

#endif
