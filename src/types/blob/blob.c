/* The type "blob": a file's bytes as they are. */
#include <resmgr/stream.h>
#include <resmgr/text.h>

#include "common/builtin.h"

#include <string.h>

/* Up to this size, copying a file next to its rm_bytes costs less time and memory than keeping its buffer does. */
#define LARGEST_COPIED_BLOB 4096

static rm_result copy_into_blob(rm_load *load, rm_bytes source)
{
    void *bytes;
    rm_bytes *blob = rmi_load_new_data(load, sizeof *blob, source.size, &bytes);
    if (!blob)
        return rmi_load_outcome(load, RM_ERR_NO_MEMORY);
    if (source.size > 0)
        memcpy(bytes, source.data, source.size);
    *blob = (rm_bytes){bytes, source.size};
    return RM_OK;
}

static rm_result load_blob(rm_load *load, void *user)
{
    (void)user;
    if (rm_stream_size(rm_load_stream(load)) <= LARGEST_COPIED_BLOB && !rm_load_mapped(load)) {
        rm_bytes file = rm_load_bytes(load);
        return file.data ? copy_into_blob(load, file) : rm_last_result();
    }
    rm_bytes *blob = rm_load_alloc(load, sizeof *blob);
    if (!blob)
        return RM_ERR_NO_MEMORY;
    *blob = rm_load_keep_bytes(load);
    if (!blob->data)
        return rm_last_result();
    rm_load_set_data(load, blob, 0);
    return RM_OK;
}

/* A unique copy gets its own bytes, since the host may write to them. */
static rm_result clone_blob(rm_load *load, const void *original, void *user)
{
    (void)user;
    return copy_into_blob(load, *(const rm_bytes *)original);
}

static rm_result save_blob(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    const rm_bytes *blob = data;
    rm_write_count(writer, blob->size);
    rm_write_bytes(writer, blob->data, blob->size);
    return rm_writer_status(writer);
}

static rm_result restore_blob(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    rm_bytes saved = rm_read_bytes(reader, rm_read_count(reader, 1));
    rm_result result = rm_reader_status(reader);
    return result == RM_OK ? copy_into_blob(load, saved) : rmi_load_outcome(load, result);
}

static rm_result register_blob_loader(rm_manager *rm, rm_type type)
{
    return rm_register_loader(
        rm, &(rm_loader_desc){.type = type, .mimetype = "application/octet-stream", .load = load_blob});
}

rm_type rm_register_blob(rm_manager *rm)
{
    rm_type_desc blob = {.name = "blob", .clone = clone_blob, .save = save_blob, .restore = restore_blob};
    return rmi_register_once(rm, &blob, register_blob_loader);
}
