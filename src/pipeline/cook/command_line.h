/* The syntax of a rule's command, and of the dependency file that a command may write. */
#ifndef RMI_PIPELINE_COMMAND_LINE_H
#define RMI_PIPELINE_COMMAND_LINE_H

#include "base/array.h"

enum { RMI_PLACEHOLDER_IN, RMI_PLACEHOLDER_OUT, RMI_PLACEHOLDER_DEPFILE, RMI_PLACEHOLDERS };

/* Appends a command's words. Blanks separate them, unless they are between single or double quotes; a backslash is an
 * ordinary character. A placeholder is replaced by its value, which is never split or read as syntax.
 * Fails: RM_ERR_CORRUPT for an open quote, a mistyped placeholder, or a command with no program or no {out}. */
rm_result rmi_split_command(const rm_allocator *allocator, const char *command,
                            const char *const values[RMI_PLACEHOLDERS], rmi_strings *words);

/* Visits the prerequisites in a depfile of Make's syntax until a visit fails. The text is cut up in place. */
rm_result rmi_parse_depfile(char *text, rm_result (*visit)(const char *path, void *context), void *context);

#endif
