/* Unicode normalisation of names. macOS often stores "é" as "e" plus a combining accent (decomposed, NFD), where other
 * systems store one character (composed, NFC). The library compares names in their composed form. */
#ifndef RMI_BASE_COMPOSE_H
#define RMI_BASE_COMPOSE_H

#include <resmgr/basics.h>

/* Each returns `buffer` holding the other form, or `name` itself if there is none: it is in that form already, is not
 * UTF-8, or would become longer than RM_MAX_NAME. They allocate nothing, and set no error. */
const char *rmi_composed(const char *name, char buffer[RM_MAX_NAME + 1]);
const char *rmi_decomposed(const char *name, char buffer[RM_MAX_NAME + 1]);

static inline bool rmi_is_ascii(const char *text)
{
    while ((signed char)*text > 0)
        text++;
    return *text == '\0';
}

#endif
