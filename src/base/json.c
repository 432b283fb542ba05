/* The JSON writer, and its sinks for a file and for an rm_writer. */
#include "base/json.h"

#include "base/assert.h"
#include "base/os/file.h"
#include "base/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

rm_result rmi_json_flush(rmi_json *json)
{
    if (json->result == RM_OK && json->length > 0)
        json->result = json->sink(json->context, json->buffer, json->length);
    json->length = 0;
    return json->result;
}

static void put_json(rmi_json *json, const char *chars, size_t length)
{
    RMI_ASSERT(length <= sizeof json->buffer);
    if (sizeof json->buffer - json->length < length)
        (void)rmi_json_flush(json);
    memcpy(json->buffer + json->length, chars, length);
    json->length += length;
}

static void put_text(rmi_json *json, const char *text)
{
    put_json(json, text, strlen(text));
}

/* A name need not be UTF-8, but JSON must be. \xNN is unambiguous, since a canonical name has no backslash. C1 control
 * characters are escaped too, so that a terminal obeys nothing in the output. */
static void put_escaped(rmi_json *json, const char *text)
{
    const uint8_t *next = (const uint8_t *)text, *end = next + strlen(text);
    while (next < end) {
        size_t length = rmi_utf8_length(next, (size_t)(end - next));
        char escape[8] = "";
        if (length == 0)
            (void)snprintf(escape, sizeof escape, "\\\\x%02X", *next);
        else if (*next == '"' || *next == '\\')
            (void)snprintf(escape, sizeof escape, "\\%c", *next);
        else if (*next < 0x20 || *next == 0x7F || (*next == 0xC2 && next[1] < 0xA0))
            (void)snprintf(escape, sizeof escape, "\\u%04x", next[length - 1]);
        if (escape[0])
            put_text(json, escape);
        else
            put_json(json, (const char *)next, length);
        next += length ? length : 1;
    }
}

/* ---- Layout ---- */

/* Whether the innermost container gives each item a line, which suits both a reader and grep. */
static bool has_line_per_item(const rmi_json *json)
{
    if (json->indented)
        return json->depth == 1 || json->depth == 2;
    return json->depth == 2 && json->closers[1] == ']';
}

static void new_line(rmi_json *json, size_t depth)
{
    put_text(json, "\n");
    for (size_t i = 0; json->indented && i < depth; i++)
        put_text(json, "  ");
}

/* Writes what comes before a value. False if there is no sink. */
static bool begin_value(rmi_json *json, const char *key)
{
    if (!json->sink)
        return false;
    RMI_ASSERT((key != NULL) == (json->depth > 0 && json->closers[json->depth - 1] == '}'));
    if (json->needs_comma)
        put_text(json, ",");
    if (has_line_per_item(json) || (json->needs_comma && json->depth == 1))
        new_line(json, json->depth);
    else if (json->needs_comma && json->indented)
        put_text(json, " ");
    if (key) {
        put_text(json, "\"");
        put_escaped(json, key);
        put_text(json, json->indented ? "\": " : "\":");
    }
    json->needs_comma = true;
    return true;
}

/* ---- Values ---- */

static void begin_container(rmi_json *json, const char *key, char opener, char closer)
{
    if (!begin_value(json, key))
        return;
    RMI_ASSERT(json->depth < RMI_JSON_MAX_DEPTH);
    put_json(json, &opener, 1);
    json->closers[json->depth++] = closer;
    json->needs_comma = false;
}

void rmi_json_object(rmi_json *json, const char *key)
{
    begin_container(json, key, '{', '}');
}

void rmi_json_array(rmi_json *json, const char *key)
{
    begin_container(json, key, '[', ']');
}

void rmi_json_end(rmi_json *json)
{
    if (!json->sink)
        return;
    RMI_ASSERT(json->depth > 0);
    if (has_line_per_item(json) && (json->needs_comma || !json->indented))
        new_line(json, json->depth - 1);
    put_json(json, &json->closers[--json->depth], 1);
    json->needs_comma = true;
    if (json->depth == 0)
        put_text(json, "\n");
}

void rmi_json_number(rmi_json *json, const char *key, uint64_t value)
{
    if (!begin_value(json, key))
        return;
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRIu64, value);
    put_text(json, digits);
}

void rmi_json_bool(rmi_json *json, const char *key, bool value)
{
    if (begin_value(json, key))
        put_text(json, value ? "true" : "false");
}

void rmi_json_string(rmi_json *json, const char *key, const char *value)
{
    if (!begin_value(json, key))
        return;
    if (!value) {
        put_text(json, "null");
        return;
    }
    put_text(json, "\"");
    put_escaped(json, value);
    put_text(json, "\"");
}

void rmi_json_optional(rmi_json *json, const char *key, const char *value)
{
    if (value)
        rmi_json_string(json, key, value);
}

void rmi_json_two_words(rmi_json *json, const char *key, const char *first, const char *second)
{
    if (!begin_value(json, key))
        return;
    put_text(json, "\"");
    put_escaped(json, first);
    put_text(json, " ");
    put_escaped(json, second);
    put_text(json, "\"");
}

/* ---- Whole documents ---- */

typedef struct file_sink {
    rmi_output output;
    uint64_t size;
} file_sink;

static rm_result write_to_file(void *context, const char *chars, size_t length)
{
    file_sink *file = context;
    uint64_t offset = file->size;
    file->size += length;
    return rmi_output_write(&file->output, offset, chars, length);
}

static rm_result write_to_writer(void *writer, const char *chars, size_t length)
{
    rm_write_bytes(writer, chars, length);
    return rm_writer_status(writer);
}

static rm_result write_document(rmi_json *json, rmi_json_document document, void *context)
{
    rm_result result = document(json, context);
    return result == RM_OK ? rmi_json_flush(json) : result;
}

rm_result rmi_json_save(const char *path, rmi_json_document document, void *context)
{
    if (!path)
        return rm_fail(RM_ERR_ARGUMENT, "the path is NULL");
    file_sink file = {.size = 0};
    rm_result result = rmi_output_open_target(&file.output, path);
    if (result != RM_OK)
        return result;
    rmi_json json = {.sink = write_to_file, .context = &file};
    return rmi_output_finish(&file.output, write_document(&json, document, context));
}

rm_result rmi_json_write(rm_writer *writer, rmi_json_document document, void *context)
{
    if (!writer)
        return rm_fail(RM_ERR_ARGUMENT, "the writer is NULL");
    rmi_json json = {.sink = write_to_writer, .context = writer};
    return write_document(&json, document, context);
}
