/* Writes JSON as a stream, so that a large document is never held in memory. It places the commas and escapes the
 * strings. After a failed write the rest is dropped, and rmi_json_flush reports the failure. */
#ifndef RMI_BASE_JSON_H
#define RMI_BASE_JSON_H

#include <resmgr/serial.h>

#define RMI_JSON_MAX_DEPTH 16

typedef struct rmi_json {
    /* Set these before the first call, and zero the rest. With no sink, every call does nothing. */
    rm_result (*sink)(void *context, const char *chars, size_t length);
    void *context;
    bool indented; /* for people to read; otherwise compact, with a line for each item of the outermost arrays */

    rm_result result;
    size_t depth; /* how many objects and arrays are open */
    char closers[RMI_JSON_MAX_DEPTH];
    bool needs_comma;
    size_t length;
    char buffer[8192];
} rmi_json;

/* In all of these, key is NULL for an item of an array and for the outermost value. */
void rmi_json_object(rmi_json *json, const char *key);
void rmi_json_array(rmi_json *json, const char *key);
/* Closes the innermost object or array. */
void rmi_json_end(rmi_json *json);
void rmi_json_number(rmi_json *json, const char *key, uint64_t value);
void rmi_json_bool(rmi_json *json, const char *key, bool value);
/* NULL is written as null. A byte that is not UTF-8 becomes the four characters \xNN. */
void rmi_json_string(rmi_json *json, const char *key, const char *value);
/* Leaves the member out if value is NULL. */
void rmi_json_optional(rmi_json *json, const char *key, const char *value);
/* One string: first, a space, and second. */
void rmi_json_two_words(rmi_json *json, const char *key, const char *first, const char *second);
/* Hands what is buffered to the sink, and returns the first failure so far. */
rm_result rmi_json_flush(rmi_json *json);

/* Writes one whole document. */
typedef rm_result (*rmi_json_document)(rmi_json *json, void *context);

/* Writes a compact document to a file, which is replaced only on success. A NULL path is RM_ERR_ARGUMENT. */
rm_result rmi_json_save(const char *path, rmi_json_document document, void *context);
/* The same, to a writer. */
rm_result rmi_json_write(rm_writer *writer, rmi_json_document document, void *context);

#endif
