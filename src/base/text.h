/* Building text: into a growing string, or into a fixed buffer as snprintf does. */
#ifndef RMI_BASE_TEXT_H
#define RMI_BASE_TEXT_H

#include "base/alloc.h"

typedef struct rmi_text {
    char *chars;                   /* NUL-terminated, once there is any capacity */
    size_t length;                 /* of all that was appended, even what did not fit */
    size_t capacity;               /* the NUL included */
    const rm_allocator *allocator; /* NULL for a fixed buffer */
    bool cut;                      /* something did not fit, or there was no memory for it */
} rmi_text;

rmi_text rmi_text_growing(const rm_allocator *allocator);
/* buffer may be NULL if capacity is 0. */
rmi_text rmi_text_fixed(char *buffer, size_t capacity);
void rmi_text_append(rmi_text *text, const char *chars, size_t length);
void rmi_text_printf(rmi_text *text, const char *format, ...) RM_PRINTF(2, 3);
/* Fails with RM_ERR_NO_MEMORY if any of a growing text was lost. */
rm_result rmi_text_result(const rmi_text *text);
void rmi_text_free(rmi_text *text);

static inline char rmi_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* strcmp and strncmp that ignore ASCII letter case, whatever the locale. */
int rmi_compare_folded(const char *a, const char *b);
int rmi_compare_folded_n(const char *a, const char *b, size_t length);
/* These two ignore it too. */
bool rmi_starts_with(const char *name, const char *start);
bool rmi_ends_with(const char *name, const char *ending);
/* Up to and with the last slash or backslash. */
size_t rmi_folder_length(const char *name);

/* Takes the next item of a list such as "a; b;;c", where any one of `separators` ends an item. Blanks around an item
 * and empty items are skipped. The item is not NUL-terminated. False at the end, and if *list is NULL. */
bool rmi_next_item(const char **list, const char *separators, const char **item, size_t *length);

#endif
