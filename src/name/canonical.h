/* The slow path to a name's canonical form, a byte at a time. name.c takes it for names that need any change. */
#ifndef RMI_NAME_CANONICAL_H
#define RMI_NAME_CANONICAL_H

#include "name/name.h"

/* Fills in all of `name` except its id, and does not compose. base is NULL unless names may be relative. */
rm_result rmi_name_canonicalize(rmi_name *name, const char *text, const char *base);

/* The same for a text in which brackets mean nothing. A message calls it by `noun`. */
rm_result rmi_path_canonicalize(const char *noun, const char *text, char out[RM_MAX_NAME + 1]);

#endif
