/* The characters of a JSON string. */
#ifndef RMI_BASE_JSON_H
#define RMI_BASE_JSON_H

#include "base/utf8.h"

#include <stdio.h>

#define RMI_JSON_CHARACTER_SIZE 8

/* Writes the character at *text as JSON has it, moves *text past it, and returns the length written. A name need not be
 * UTF-8, but JSON must: a stray byte becomes the four characters \xNN, which can't be mistaken, since a canonical name
 * has no backslash. Control characters are all escaped, so that a terminal obeys none. */
static inline size_t rmi_json_character(const char **text, const char *end, char out[RMI_JSON_CHARACTER_SIZE])
{
    const uint8_t *next = (const uint8_t *)*text;
    size_t length = rmi_utf8_length(next, (size_t)(end - *text));
    *text += length ? length : 1;
    if (length == 0)
        return (size_t)snprintf(out, RMI_JSON_CHARACTER_SIZE, "\\\\x%02X", *next);
    if (*next == '"' || *next == '\\')
        return (size_t)snprintf(out, RMI_JSON_CHARACTER_SIZE, "\\%c", *next);
    if (*next < 0x20 || *next == 0x7F || (*next == 0xC2 && next[1] < 0xA0))
        return (size_t)snprintf(out, RMI_JSON_CHARACTER_SIZE, "\\u%04x", next[length - 1]);
    memcpy(out, next, length);
    return length;
}

#endif
