/* Whether a person is watching a stream. */
#ifndef RMI_BASE_TERMINAL_H
#define RMI_BASE_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

bool rmi_is_terminal(FILE *stream);

#endif
