/* The library's text formats: lines of fields between tabs, under a line that gives the version. */
#ifndef RMI_COMMON_LINES_H
#define RMI_COMMON_LINES_H

#include "base/text.h"

/* A text that is cut up in place. A NUL follows its last byte. */
typedef struct rmi_lines {
    char *next, *end;
    size_t number; /* of the line taken last, from 1 */
    unsigned version;
} rmi_lines;

/* Takes the first line, "<magic> 1", which a BOM may precede. RM_ERR_NOT_FOUND if the text is something else
 * altogether, and RM_ERR_UNSUPPORTED for a later version. */
rm_result rmi_lines_begin(rmi_lines *lines, char *text, size_t size, const char *magic);
/* The same for a format that has had several versions, from 1 to newest. */
rm_result rmi_lines_begin_up_to(rmi_lines *lines, char *text, size_t size, const char *magic, unsigned newest);
/* Takes a line, and stores its first fields with their escapes undone. Returns how many it stored: 0 at the end of the
 * text, and for a line with a NUL or a bad escape. */
size_t rmi_lines_take(rmi_lines *lines, char **fields, size_t capacity);
/* Appends a tab and a field, with '%' and control characters escaped. */
void rmi_lines_put(rmi_text *text, const char *field);

/* Decimal digits and nothing else, up to INT64_MAX. */
bool rmi_field_number(const char *field, uint64_t *number);
/* How many lower-case hex digits a text starts with. */
size_t rmi_hex_length(const char *text);
/* Whether a field is a SHA-256 in hex, which is then put in lower case. */
bool rmi_field_sha256(char *field);
/* Whether a field is a file's name in its canonical form. */
bool rmi_field_name(const char *field);
/* The number that the first 16 digits of a hash stand for. */
uint64_t rmi_hex_prefix(const char *hex);

#endif
