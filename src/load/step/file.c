/* Opening and reading a load's files, and recording them as its inputs. It runs without the lock. */
#include "base/os/pages.h"
#include "load/step/step.h"

#define PIECE_BYTES ((size_t)512 * 1024)
#define LEAST_PREPARED_PIECE ((size_t)64 * 1024)
#define LARGEST_PREPARED_FILE ((size_t)16 * 1024 * 1024)
#define LARGEST_WHOLE_ENTRY ((uint64_t)16 * 1024 * 1024)

void rmi_opening_begin(rm_load *load, const char *name, rm_id id)
{
    RMI_ASSERT_SCHEDULER_LOCKED(load->scheduler);
    load->opening = (rmi_opening){.name = name, .id = id};
    rmi_list_append(&load->scheduler->changes.openings, &load->opening.link);
}

static bool may_note_own_file(const rm_load *load, rmi_origin origin)
{
    if (load->opening.name != load->request.name || load->inputs->first ||
        !(rmi_record_of(load->resource)->flags & RMI_INDEXED))
        return false;
    return !load->own_file.is_noted ||
           !rmi_is_outdated(load->own_file.origin, (rmi_verdict){origin, .stamp_decides = true});
}

/* Needs the lock. False without memory. */
static bool record_read(rm_load *load, rmi_origin origin, bool pending)
{
    rmi_store *store = load->scheduler->store;
    if (origin.mount.bits && !rmi_readers_note_mount(&store->readers, origin.mount, load->resource->index))
        return false;
    if (!pending && may_note_own_file(load, origin)) {
        load->own_file.is_noted = true;
        load->own_file.origin = origin;
        return true;
    }
    if (!rmi_load_list_own_file(load))
        return false;
    rmi_read read = {load->opening.name, load->opening.id, .origin = origin, .pending = pending};
    const rmi_input *input = rmi_inputs_add(store, load->inputs, read);
    if (input && pending && !load->attempt.download.name) {
        load->attempt.download.name = input->name->name;
        load->attempt.download.id = input->name->id;
    }
    return input != NULL;
}

rm_result rmi_load_open(rm_load *load, const char *urls, rm_stream **stream, rmi_origin *origin)
{
    rmi_opening *opening = &load->opening;
    rm_file_request request = {opening->name, urls, load->attempt.download.priority};
    for (;;) {
        rmi_span span;
        rmi_span_begin(&span, load, RMI_TRACE_OPEN);
        rm_result result = rmi_vfs_open(load->scheduler->vfs, &request, stream, origin);
        rmi_span_end(&span, 0);

        rmi_scheduler_lock(load->scheduler);
        bool outdated = opening->checked && rmi_is_outdated(*origin, opening->verdict);
        bool recorded = !outdated && record_read(load, *origin, result == RM_PENDING);
        opening->checked = false;
        if (!outdated)
            rmi_list_remove(&opening->link);
        rmi_scheduler_unlock(load->scheduler);
        if (recorded)
            return result;
        rm_stream_close(*stream);
        *stream = NULL;
        if (!outdated)
            return RM_ERR_NO_MEMORY;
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

/* Leaves contents empty if the source has no view of the file. */
static rm_result try_view(rm_load *load, rm_stream *stream, rmi_file_data *contents)
{
    const void *view = NULL;
    rm_result result = rmi_check_file_size(load, stream);
    if (result == RM_OK)
        result = rmi_stream_view(stream, &view);
    if (result == RM_OK && view)
        *contents = (rmi_file_data){{view, (size_t)rmi_stream_info(stream)->size}};
    return result;
}

rm_result rmi_read_whole(rm_load *load, rm_stream *stream, rmi_file_data *contents)
{
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_READ);
    rm_result result = try_view(load, stream, contents);
    if (result == RM_OK && !contents->bytes.data)
        result = rmi_read_start(load->scheduler, stream, (size_t)rmi_stream_info(stream)->size, false, contents);
    rmi_span_end(&span, result == RM_OK ? contents->bytes.size : 0);
    return result;
}

bool rmi_has_whole_file(const rm_load *load)
{
    return load->file.whole || rmi_load_product(load)->kept.bytes.data;
}

/* How much of a file one step reads. Archives decompress a whole entry much faster than pieces of it, so only their
 * largest entries are read in pieces. */
static size_t piece_size(const rm_stream *stream)
{
    const rm_file_info *info = rmi_stream_info(stream);
    return info->path || info->size > LARGEST_WHOLE_ENTRY ? PIECE_BYTES : SIZE_MAX;
}

/* Gives the file a view, which makes it whole, or a buffer to fill. */
static rm_result begin_reading(rm_load *load)
{
    rmi_held_file *file = &load->file;
    rmi_file_data_free(load->scheduler, &file->contents);
    rm_result result = try_view(load, file->stream, &file->contents);
    file->whole = file->contents.bytes.data != NULL;
    if (result != RM_OK || file->whole)
        return result;
    bool may_be_kept = rmi_atomic_load_relaxed(&load->scheduler->registry.keeping[load->type->id]) != RMI_KEEPS_NOTHING;
    size_t size = (size_t)rmi_stream_info(file->stream)->size;
    rmi_buffer buffer = rmi_buffer_take(load->scheduler, size, may_be_kept);
    if (!buffer.memory)
        return RM_ERR_NO_MEMORY;
    file->contents = (rmi_file_data){{buffer.memory, size}, buffer.memory, buffer.capacity};
    file->filling = true;
    file->read = 0;
    return RM_OK;
}

static rm_result read_piece(rmi_held_file *file, size_t most)
{
    size_t left = file->contents.bytes.size - file->read, size = left < most ? left : most;
    char *piece = (char *)file->contents.buffer + file->read;
    /* A buffer of the exact size is most likely new, and not from the pool. A huge one is not prefaulted: its
     * pages are freed in one call, which takes longer the more of them are mapped. */
    size_t capacity = file->contents.capacity;
    if (size >= LEAST_PREPARED_PIECE && capacity == file->contents.bytes.size && capacity <= LARGEST_PREPARED_FILE)
        rmi_prepare_pages(piece, size);
    rm_result result = size ? rmi_stream_read_at(file->stream, file->read, piece, size) : RM_OK;
    if (result != RM_OK)
        return result;
    file->read += size;
    file->whole = size == left;
    file->filling = !file->whole;
    return RM_OK;
}

rm_result rmi_read_own_file(rm_load *load, bool one_piece)
{
    rmi_held_file *file = &load->file;
    if (rmi_has_whole_file(load))
        return RM_OK;
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_READ);
    size_t before = file->filling ? file->read : 0;
    rm_result result = file->filling ? RM_OK : begin_reading(load);
    if (result == RM_OK && file->filling)
        result = read_piece(file, one_piece ? piece_size(file->stream) : SIZE_MAX);
    if (result != RM_OK) {
        rmi_file_data_free(load->scheduler, &file->contents);
        file->filling = false;
    }
    rmi_span_end(&span, result != RM_OK ? 0 : (file->whole ? file->contents.bytes.size : file->read) - before);
    return result;
}

void rmi_close_file(rm_load *load)
{
    rmi_file_data_free(load->scheduler, &load->file.contents);
    if (load->file.stream != rmi_load_product(load)->kept.stream && !load->file.is_shared)
        rm_stream_close(load->file.stream);
    load->file = (rmi_held_file){0};
}
