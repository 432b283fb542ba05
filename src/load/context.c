/* What a callback can do with its load, dependencies apart. It runs without the lock. */
#include "base/error.h"
#include "load/load.h"

#include <string.h>

static void set_message(rm_load *load, const char *message)
{
    const rm_allocator *allocator = &load->loads->store->allocator;
    rmi_free_string(allocator, load->attempt.message);
    load->attempt.message = message ? rmi_copy_string(allocator, message) : NULL;
}

rmi_outcome rmi_load_doom(rm_load *load)
{
    if (load->attempt.error == RM_OK) {
        load->attempt.error = rm_last_result();
        set_message(load, rm_last_message());
    }
    return RMI_STEP_FAILED;
}

void rmi_call_begin(rm_load *load)
{
    set_message(load, NULL);
    load->attempt.news = false;
    load->attempt.fetch_name = NULL;
    load->attempt.memory_wanted = 0;
    rmi_forget_error();
}

static rmi_outcome pending_outcome(rm_load *load)
{
    if (load->attempt.finalizing)
        return RMI_STEP_LATER;
    if (load->attempt.fetch_name)
        return RMI_STEP_FETCH;
    if (load->attempt.news)
        return RMI_STEP_AGAIN;
    rm_fail(RM_ERR_ARGUMENT, "its loader returned RM_PENDING with no new dependency or pending side file to wait for");
    return rmi_load_doom(load);
}

rmi_outcome rmi_call_end(rm_load *load, rm_result result)
{
    /* A finalize that succeeded is owed its dispose, whatever it was refused on the way. */
    if (result == RM_OK && load->attempt.finalizing) {
        load->attempt.error = RM_OK;
        return RMI_STEP_FINALIZED;
    }
    if (load->attempt.error != RM_OK)
        return RMI_STEP_FAILED;
    if (result == RM_OK)
        return RMI_STEP_MADE;
    if (result == RM_PENDING)
        return pending_outcome(load);
    if ((unsigned)result > RM_ERR_DEVICE_LOST) {
        rm_fail(RM_ERR_ARGUMENT, "its callback returned %d, which is no rm_result", (int)result);
        return rmi_load_doom(load);
    }
    load->attempt.error = result;
    /* A callback that passes on the result of a call means its message too. */
    if (!load->attempt.message && rm_last_result() == result)
        set_message(load, rm_last_message());
    return RMI_STEP_FAILED;
}

bool rmi_check_load(const rm_load *load)
{
    if (!load)
        rm_fail(RM_ERR_ARGUMENT, "the load is NULL");
    return load != NULL;
}

rm_manager *rm_load_manager(rm_load *load)
{
    return rmi_check_load(load) ? load->loads->manager : NULL;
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
        rm_fail(RM_ERR_ARGUMENT, "only a loader has a file");
    return load && load->file.stream;
}

rm_bytes rm_load_bytes(rm_load *load)
{
    if (!check_file(load))
        return (rm_bytes){0};
    if (rmi_hold_whole_file(load) != RM_OK) {
        rmi_load_doom(load);
        return (rm_bytes){0};
    }
    const rmi_contents *kept = &load->links->draft->kept;
    return kept->bytes.data ? kept->bytes : load->file.contents.bytes;
}

rm_bytes rm_load_keep_bytes(rm_load *load)
{
    rm_bytes bytes = rm_load_bytes(load);
    if (!bytes.data || load->links->draft->kept.bytes.data)
        return bytes;
    rmi_contents *kept = &load->links->draft->kept;
    *kept = load->file.contents;
    kept->stream = kept->buffer ? NULL : load->file.stream;
    load->file.contents = (rmi_contents){0};
    rmi_store_relaxed(&load->loads->keeps_bytes[load->type->id], true);
    return bytes;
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

static rmi_payload *payload_of(rm_load *load)
{
    return load->attempt.finalizing ? &load->links->draft->final : &load->links->draft->loaded;
}

void *rm_load_alloc(rm_load *load, size_t size)
{
    if (!rmi_check_load(load))
        return NULL;
    const rm_allocator *allocator = &load->loads->store->allocator;
    rmi_payload *payload = payload_of(load);
    size += size == 0;
    rmi_block *block = RMI_NEW(allocator, rmi_block);
    void *memory = block ? rmi_alloc(rmi_type_allocator(load->type, load->request.unique), size) : NULL;
    if (!memory) {
        if (block && (load->request.unique ? load->type->own_unique_allocator : load->type->own_allocator))
            load->attempt.memory_wanted = size;
        RMI_DELETE(allocator, block);
        return NULL;
    }
    *block = (rmi_block){payload->blocks, memory, size};
    payload->blocks = block;
    payload->block_bytes += size;
    return memory;
}

/* Room for one more thing that lives until the callback returns. */
static rmi_contents *add_temporary(rm_load *load)
{
    if (!RMI_PUSH(&load->loads->store->allocator, &load->temporaries, (rmi_contents){0}))
        return NULL;
    return &load->temporaries.items[load->temporaries.count - 1];
}

void *rm_load_scratch(rm_load *load, size_t size)
{
    rmi_contents *temporary = rmi_check_load(load) ? add_temporary(load) : NULL;
    if (!temporary)
        return NULL;
    rmi_buffer buffer = rmi_buffer_take(load->loads, size, false);
    *temporary = (rmi_contents){.buffer = buffer.memory, .capacity = buffer.capacity};
    return buffer.memory;
}

void rm_load_set_data(rm_load *load, void *data, size_t extra_bytes)
{
    if (!rmi_check_load(load))
        return;
    rmi_payload *payload = payload_of(load);
    /* A finalize that sets the loader's data again only says how large it has become. */
    if (data && data == load->links->draft->loaded.data) {
        load->links->draft->final.data = NULL;
        load->links->draft->final.extra_bytes = 0;
        payload = &load->links->draft->loaded;
    }
    payload->data = data;
    payload->extra_bytes = extra_bytes;
}

void *rm_load_data(rm_load *load)
{
    return rmi_check_load(load) ? rmi_version_data(load->links->draft) : NULL;
}

void rm_load_set_unload(rm_load *load, void (*unload)(void *data, void *user), void *user)
{
    if (!rmi_check_load(load))
        return;
    payload_of(load)->unloader.unload = unload;
    payload_of(load)->unloader.user = user;
}

rm_result rm_load_add_part(rm_load *load, const char *part, rm_type type, void *data)
{
    if (!rmi_check_load(load) || !rmi_type_check(load->loads->store, type))
        return RM_ERR_ARGUMENT;
    if (!part || !*part || !data)
        return rm_fail(RM_ERR_ARGUMENT, "a part needs a name and data");
    return rmi_version_add_part(load->loads->store, load->links->draft, part, type, data, load->attempt.finalizing);
}

static rm_result read_side_file(rm_load *load, const rmi_name *name, rmi_contents *contents)
{
    char *urls;
    if (!rmi_name_copy_urls(&load->loads->store->allocator, name, &urls))
        return RM_ERR_NO_MEMORY;
    rm_file_request request = {name->chars, urls};
    rm_stream *stream;
    rmi_origin origin;
    rm_result result = rmi_load_open(load, &request, name->id, &stream, &origin);
    if (result == RM_OK && rmi_stream_info(stream)->cooked)
        result = rm_fail(RM_ERR_UNSUPPORTED, "it was cooked, and its original bytes are not in the pack");
    if (result == RM_OK)
        result = rmi_read_whole(load, stream, false, contents);
    /* Only a view needs its stream. */
    if (result == RM_OK && !contents->buffer)
        contents->stream = stream;
    else
        rm_stream_close(stream);
    rmi_free_string(&load->loads->store->allocator, urls);
    return result > RM_PENDING ? rm_fail(result, "side file \"%s\": %s", name->chars, rm_last_message()) : result;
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
    rmi_contents *contents = add_temporary(load);
    result = contents ? read_side_file(load, &parsed, contents) : RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        *out = contents->bytes;
    return result;
}

bool rm_load_cancelled(rm_load *load)
{
    if (!rmi_check_load(load))
        return false;
    rmi_loads *loads = load->loads;
    rmi_loads_lock(loads);
    rmi_loads_tidy(loads);
    load->attempt.saw_cancel |=
        load->outdated || !rmi_resource_wanted(load->resource) || rmi_load_relaxed(&loads->stopping);
    rmi_loads_unlock(loads);
    return load->attempt.saw_cancel;
}

rm_result rm_load_fail(rm_load *load, rm_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (format)
        rmi_vfail(result, format, arguments);
    va_end(arguments);
    if (format && load && load->attempt.error == RM_OK)
        set_message(load, rm_last_message());
    return result;
}
