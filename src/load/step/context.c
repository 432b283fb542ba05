/* What a callback is given: its request, its files and scratch memory. It runs without the lock. */
#include "base/error.h"
#include "load/step/step.h"

#include <string.h>

rm_manager *rm_load_manager(rm_load *load)
{
    return rmi_check_load(load) ? load->scheduler->manager : NULL;
}

const char *rm_load_name(rm_load *load)
{
    return rmi_check_load(load) ? load->request.name : "";
}

rm_type rm_load_type(rm_load *load)
{
    return rmi_check_load(load) ? load->type->id : 0;
}

const char *rm_load_params(rm_load *load)
{
    return rmi_check_load(load) && load->request.params ? load->request.params : "";
}

const char *rm_load_param(rm_load *load, const char *key)
{
    if (!rmi_check_load(load) || !key || !load->request.params)
        return NULL;
    size_t length = strlen(key);
    for (const char *item = load->params; *item; item += strlen(item) + 1) {
        if (strncmp(item, key, length) == 0 && (item[length] == '=' || item[length] == '\0'))
            return item + length + (item[length] == '=');
    }
    return NULL;
}

static bool check_file(const rm_load *load)
{
    if (rmi_check_load(load) && !load->file.stream)
        rm_fail(RM_ERR_ARGUMENT, "only a loader has a file, and one with no_file has none");
    return load && load->file.stream;
}

rm_bytes rm_load_bytes(rm_load *load)
{
    if (!check_file(load))
        return (rm_bytes){0};
    if (rmi_read_own_file(load, false) != RM_OK) {
        rmi_fail_with_last_error(load);
        return (rm_bytes){0};
    }
    load->file.lent = true;
    const rmi_file_data *kept = &rmi_load_product(load)->kept;
    return kept->bytes.data ? kept->bytes : load->file.contents.bytes;
}

/* Moves the file out of a pooled buffer that is too large to keep. Without memory it stays there. */
static void shrink_file(rm_load *load)
{
    rmi_file_data *contents = &load->file.contents;
    size_t size = contents->bytes.size;
    if (!contents->buffer || contents->capacity - size <= size / 8 + 1)
        return;
    rmi_buffer exact = rmi_buffer_take(load->scheduler, size, true);
    if (!exact.memory)
        return;
    memcpy(exact.memory, contents->buffer, size);
    rmi_file_data_free(load->scheduler, contents);
    *contents = (rmi_file_data){{exact.memory, size}, exact.memory, exact.capacity};
}

rm_bytes rm_load_keep_bytes(rm_load *load)
{
    if (!check_file(load))
        return (rm_bytes){0};
    rmi_atomic_store_relaxed(&load->scheduler->registry.keeping[load->type->id], RMI_KEEPS_BYTES);
    /* A loader that has seen the bytes may have pointers into them. */
    if (load->file.whole && !load->file.lent)
        shrink_file(load);
    rm_bytes bytes = rm_load_bytes(load);
    rmi_file_data *kept = &rmi_load_product(load)->kept;
    if (!bytes.data || kept->bytes.data)
        return bytes;
    *kept = load->file.contents;
    kept->stream = kept->buffer ? NULL : load->file.stream;
    load->file.contents = (rmi_file_data){0};
    /* The store counts the file's size, so this adds what else the buffer takes. */
    if (kept->buffer && bytes.size)
        rmi_load_product(load)->loaded.block_bytes += kept->capacity - bytes.size;
    return bytes;
}

bool rm_load_mapped(rm_load *load)
{
    const void *view = NULL;
    return load && load->file.stream && rmi_stream_view(load->file.stream, &view) == RM_OK && view;
}

rm_stream *rm_load_stream(rm_load *load)
{
    return check_file(load) ? load->file.stream : NULL;
}

const char *rm_load_path(rm_load *load)
{
    const char *path = check_file(load) ? rmi_stream_info(load->file.stream)->path : "";
    if (!path)
        rm_fail(RM_ERR_UNSUPPORTED, "it is not a file of its own on disk");
    return path && *path ? path : NULL;
}

bool rm_load_cooked(rm_load *load)
{
    return load && load->file.stream && rmi_stream_info(load->file.stream)->cooked;
}

bool rm_load_trusted(rm_load *load)
{
    return load && load->file.stream && rmi_stream_trusted(load->file.stream);
}

/* A new entry among the buffers and files that are freed when the callback returns. */
static rmi_file_data *add_temporary(rm_load *load)
{
    if (!RMI_PUSH(&load->scheduler->store->allocator, &load->temporaries, (rmi_file_data){0}))
        return NULL;
    return &load->temporaries.items[load->temporaries.count - 1];
}

void *rm_load_scratch(rm_load *load, size_t size)
{
    rmi_file_data *temporary = rmi_check_load(load) ? add_temporary(load) : NULL;
    if (!temporary)
        return NULL;
    rmi_buffer buffer = rmi_buffer_take(load->scheduler, size, false);
    *temporary = (rmi_file_data){.buffer = buffer.memory, .capacity = buffer.capacity};
    return buffer.memory;
}

static rm_result read_side_file(rm_load *load, const rmi_name *name, rmi_file_data *contents)
{
    char *urls;
    if (!rmi_name_copy_urls(&load->scheduler->store->allocator, name, &urls))
        return RM_ERR_NO_MEMORY;
    rmi_scheduler_lock(load->scheduler);
    rmi_opening_begin(load, name->chars, name->id);
    rmi_scheduler_unlock(load->scheduler);
    rm_stream *stream;
    rmi_origin origin;
    rm_result result = rmi_load_open(load, urls, &stream, &origin);
    if (result == RM_OK && rmi_stream_info(stream)->cooked)
        result = rm_fail(RM_ERR_UNSUPPORTED, "it was cooked, and its original bytes are not in the pack");
    if (result == RM_OK)
        result = rmi_read_whole(load, stream, contents);
    /* Only a view needs its stream. */
    if (result == RM_OK && !contents->buffer)
        contents->stream = stream;
    else
        rm_stream_close(stream);
    rmi_free_string(&load->scheduler->store->allocator, urls);
    return result > RM_PENDING ? rmi_fail_within(result, "side file \"%s\": ", name->chars) : result;
}

rm_result rm_load_read(rm_load *load, const char *name, rm_bytes *out)
{
    if (!rmi_check_load(load) || !out)
        return rm_fail(RM_ERR_ARGUMENT, "rm_load_read needs a load, and a place for the bytes");
    *out = (rm_bytes){0};
    if (load->attempt.finalizing)
        return rm_fail(RM_ERR_ARGUMENT, "a finalize can't read files; its loader can");
    rmi_name parsed;
    rm_result result = rmi_name_parse_relative(&parsed, name, load->request.name);
    if (result != RM_OK)
        return result;
    rmi_file_data *contents = add_temporary(load);
    result = contents ? read_side_file(load, &parsed, contents) : RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        *out = contents->bytes;
    return result;
}
