/* The step that opens a load's file, reads it, and calls its loader. All of it runs without the lock. */
#include "load/step/step.h"

/* Records a file that was just opened, unless a sweep has started since the opening and may have missed it. */
static rm_result record_read(rm_load *load, rmi_read read, bool *too_late)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_scheduler_lock(scheduler);
    *too_late = load->attempt.sweeps_seen != scheduler->sweeps;
    load->attempt.sweeps_seen = scheduler->sweeps;
    rmi_read *recorded = *too_late ? NULL : rmi_trail_add(scheduler->store, load->trail, read);
    if (recorded)
        recorded->unsteady |= recorded->origin.mount.bits != read.origin.mount.bits;
    if (recorded && read.pending && !load->attempt.download.name) {
        load->attempt.download.name = recorded->name;
        load->attempt.download.id = recorded->id;
    }
    rmi_scheduler_unlock(scheduler);
    return recorded || *too_late ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result rmi_load_open(rm_load *load, const rm_file_request *request, rm_id id, rm_stream **stream, rmi_origin *origin)
{
    for (;;) {
        *stream = NULL;
        rmi_span span;
        rmi_span_begin(&span, load, RMI_TRACE_OPEN);
        rm_result result = rmi_vfs_open(load->scheduler->vfs, request, stream, origin);
        rmi_span_end(&span, 0);
        bool too_late;
        rmi_read read = {(char *)request->name, id, .origin = *origin, .pending = result == RM_PENDING};
        rm_result recorded = record_read(load, read, &too_late);
        if (recorded == RM_OK && !too_late)
            return result;
        rm_stream_close(*stream);
        *stream = NULL;
        if (recorded != RM_OK)
            return recorded;
    }
}

rm_result rmi_check_file_size(const rm_load *load, const rm_stream *stream)
{
    uint64_t size = rmi_stream_info(stream)->size, limit = load->scheduler->config.limits.file_bytes;
    if (size <= limit && size < SIZE_MAX / 2)
        return RM_OK;
    return rm_fail(RM_ERR_LIMIT, "its %llu bytes are too many to load whole; stream it, or raise limits.file_bytes",
                   (unsigned long long)size);
}

rm_result rmi_read_start(rmi_scheduler *scheduler, rm_stream *stream, size_t size, bool exact, rmi_file_data *contents)
{
    rmi_buffer buffer = rmi_buffer_take(scheduler, size, exact);
    if (!buffer.memory)
        return RM_ERR_NO_MEMORY;
    *contents = (rmi_file_data){{buffer.memory, size}, buffer.memory, buffer.capacity};
    rm_result result = size ? rmi_stream_read_at(stream, 0, buffer.memory, size) : RM_OK;
    if (result != RM_OK)
        rmi_file_data_free(scheduler, contents);
    return result;
}

static rm_result view_or_read(rm_load *load, rm_stream *stream, bool may_stay, rmi_file_data *contents)
{
    const void *view = NULL;
    rm_result result = rmi_check_file_size(load, stream);
    if (result == RM_OK)
        result = rmi_stream_view(stream, &view);
    if (result != RM_OK)
        return result;
    size_t size = (size_t)rmi_stream_info(stream)->size;
    if (!view)
        return rmi_read_start(load->scheduler, stream, size, may_stay, contents);
    *contents = (rmi_file_data){{view, size}};
    return RM_OK;
}

rm_result rmi_read_whole(rm_load *load, rm_stream *stream, bool may_stay, rmi_file_data *contents)
{
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_READ);
    rm_result result = view_or_read(load, stream, may_stay, contents);
    rmi_span_end(&span, result == RM_OK ? contents->bytes.size : 0);
    return result;
}

bool rmi_has_whole_file(const rm_load *load)
{
    return load->file.whole || load->links->draft->kept.bytes.data;
}

rm_result rmi_hold_whole_file(rm_load *load)
{
    if (rmi_has_whole_file(load))
        return RM_OK;
    rmi_file_data_free(load->scheduler, &load->file.contents);
    bool may_stay = rmi_atomic_load_relaxed(&load->scheduler->registry.keeping[load->type->id]) != RMI_KEEPS_NOTHING;
    rm_result result = rmi_read_whole(load, load->file.stream, may_stay, &load->file.contents);
    load->file.whole = result == RM_OK;
    return result;
}

void rmi_close_file(rm_load *load)
{
    rmi_file_data_free(load->scheduler, &load->file.contents);
    if (load->file.stream != load->links->draft->kept.stream)
        rm_stream_close(load->file.stream);
    load->file.stream = NULL;
    load->file.whole = load->file.lent = false;
}
