/* What virtual names stand for: the choices of the player and of the moviepack. */
#ifndef RMI_STORE_PREFERENCES_H
#define RMI_STORE_PREFERENCES_H

#include "base/array.h"

#include <resmgr/virtual.h>

#define RMI_LAYERS 2

/* Sorted by type and name, whatever their letter case. Each choice's three strings share one block. */
typedef RMI_ARRAY(rm_preference) rmi_choices;

/* Sets a choice, or clears it if its target is NULL. Its name and target are checked and made canonical. */
rm_result rmi_choices_set(const rm_allocator *allocator, rmi_choices *choices, const rm_preference *choice);
/* The same for many, in two steps: the list is in no order between them, and fit only to be freed if either fails. */
rm_result rmi_choices_append(const rm_allocator *allocator, rmi_choices *choices, const rm_preference *choice);
rm_result rmi_choices_sort(const rm_allocator *allocator, rmi_choices *choices);
void rmi_choices_free(const rm_allocator *allocator, rmi_choices *choices);

/* The target chosen for a canonical virtual name, from the first layer that has one; NULL if none has. */
const char *rmi_choices_find(const rmi_choices layers[RMI_LAYERS], const char *type, const char *virtual_name);

/* The same for every spelling of a canonical name that has no "virtual/" and no default. Types may share one. */
rm_id rmi_choice_id(const char *type, const char *name, size_t length);

#endif
