/* What virtual names stand for. The choices come in two layers: the player's, and the moviepack's. */
#ifndef RMI_STORE_PREFERENCES_H
#define RMI_STORE_PREFERENCES_H

#include "base/array.h"

#include <resmgr/virtual.h>

#define RMI_LAYERS 2

/* Sorted by type and name, whatever their letter case. Each choice's three strings share one block. */
typedef RMI_ARRAY(rm_preference) rmi_choices;

/* Sets a choice, or clears it if its target is NULL. Its name and target are checked and made canonical. */
rm_result rmi_choices_set(const rm_allocator *allocator, rmi_choices *choices, const rm_preference *choice);
/* To set many, append each and then sort. Until then the list can't be searched, and after a failure it can only be
 * freed. */
rm_result rmi_choices_append(const rm_allocator *allocator, rmi_choices *choices, const rm_preference *choice);
rm_result rmi_choices_sort(const rm_allocator *allocator, rmi_choices *choices);
void rmi_choices_free(const rm_allocator *allocator, rmi_choices *choices);

/* The target chosen for a canonical virtual name, from the first layer that has one; NULL if none has. */
const char *rmi_choices_find(const rmi_choices layers[RMI_LAYERS], const char *type, const char *virtual_name);

/* An id for a choice, which ignores letter case and the type's suffix. `name` is canonical, without "virtual/" or a
 * default. The choices of two types may have the same id. */
rm_id rmi_choice_id(const char *type, const char *name, size_t length);

#endif
