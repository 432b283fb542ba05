/* Writing JSON through a small buffer, so that a large document is never in memory twice. */
#include "manager/json.h"

#include "base/json.h"
#include "base/os/file.h"
#include "manager/manager.h"

#include <string.h>

#define BUFFER_SIZE 65536
#define LONGEST_PIECE 256

struct rmi_json {
    rm_writer *writer; /* NULL: the file */
    rmi_output file;
    uint64_t written;
    rm_result result;
    size_t length;
    char buffer[BUFFER_SIZE];
};

static void flush(rmi_json *json)
{
    if (json->result == RM_OK && json->writer) {
        rm_write_bytes(json->writer, json->buffer, json->length);
        json->result = rm_writer_status(json->writer);
    } else if (json->result == RM_OK) {
        json->result = rmi_output_write(&json->file, json->written, json->buffer, json->length);
    }
    json->written += json->length;
    json->length = 0;
}

static char *next_piece(rmi_json *json)
{
    if (BUFFER_SIZE - json->length < LONGEST_PIECE)
        flush(json);
    return json->buffer + json->length;
}

void rmi_json_printf(rmi_json *json, const char *format, ...)
{
    char *piece = next_piece(json);
    va_list arguments;
    va_start(arguments, format);
    json->length += rmi_format_message(piece, LONGEST_PIECE, format, arguments);
    va_end(arguments);
}

void rmi_json_escape(rmi_json *json, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        char *piece = next_piece(json);
        json->length += rmi_json_character(&text, end, piece);
    }
}

void rmi_json_member(rmi_json *json, const char *key, const char *value)
{
    if (!value)
        return;
    rmi_json_printf(json, ",\"%s\":\"", key);
    rmi_json_escape(json, value);
    rmi_json_printf(json, "\"");
}

static rm_result compose(rm_manager *rm, rmi_json_author author, rmi_json *json)
{
    rm_result result = author(rm, json);
    if (result != RM_OK)
        return result;
    flush(json);
    return json->result;
}

static rmi_json *create(rm_manager *rm, const void *destination)
{
    if (rmi_check_manager(rm) != RM_OK)
        return NULL;
    if (!destination) {
        rm_fail(RM_ERR_ARGUMENT, "the path or the writer is NULL");
        return NULL;
    }
    return RMI_NEW(&rm->store.allocator, rmi_json);
}

rm_result rmi_json_save(rm_manager *rm, rmi_json_author author, const char *path)
{
    rmi_json *json = create(rm, path);
    if (!json)
        return rm_last_result();
    rm_result result = rmi_output_open(&json->file, path);
    if (result == RM_OK)
        result = rmi_output_finish(&json->file, compose(rm, author, json));
    RMI_DELETE(&rm->store.allocator, json);
    return result;
}

rm_result rmi_json_write(rm_manager *rm, rmi_json_author author, rm_writer *writer)
{
    rmi_json *json = create(rm, writer);
    if (!json)
        return rm_last_result();
    json->writer = writer;
    rm_result result = compose(rm, author, json);
    RMI_DELETE(&rm->store.allocator, json);
    return result;
}
