/* Stands in for compose.c in a build without utf8proc, where each spelling of a name is a name of its own. */
#include "base/compose.h"

/* NOLINTBEGIN(readability-non-const-parameter): the signatures are those of compose.c */
const char *rmi_composed(const char *name, char buffer[RM_MAX_NAME + 1])
{
    (void)buffer;
    return name;
}

const char *rmi_decomposed(const char *name, char buffer[RM_MAX_NAME + 1])
{
    (void)buffer;
    return name;
}
/* NOLINTEND(readability-non-const-parameter) */
