/* The step that opens a load's file, reads it, and calls its loader. It runs without the lock. */
#include "load/step/step.h"
#include "vfs/bytes_stream.h"

#include "base/wrong_content.h"

/* A file up to this size is read before its loader is known, which spares a second read for the probes. */
#define SMALL_FILE ((uint64_t)256 * 1024)

static rmi_outcome open_own_file(rm_load *load)
{
    rmi_origin origin;
    load->attempt.download.name = NULL;
    rm_result result = rmi_load_open(load, load->urls, &load->file.stream, &origin);
    if (result == RM_PENDING)
        return RMI_STEP_FETCH;
    rmi_origin first = load->attempt.origin;
    if (load->attempt.opened && (origin.mount.bits != first.mount.bits || origin.stamp != first.stamp))
        return RMI_STEP_OUTDATED;
    load->attempt.opened = true;
    load->attempt.origin = origin;
    return result == RM_OK ? RMI_STEP_GOES_ON : rmi_fail_with_last_error(load);
}

static rmi_outcome hand_over(rm_load *load, uint32_t lane)
{
    load->attempt.next_lane = lane;
    return RMI_STEP_HAND_OVER;
}

static rmi_outcome open_embedded(rm_load *load)
{
    const rmi_embedded *embedded = load->links->embedded;
    rmi_atomic_fetch_add(&embedded->memory->references, 1);
    rmi_lent_bytes lent = {embedded->bytes, embedded->trusted, rmi_shared_bytes_release, embedded->memory};
    load->file.stream = rmi_vfs_open_bytes(load->scheduler->vfs, load->request.name, lent);
    return load->file.stream ? RMI_STEP_GOES_ON : rmi_fail_with_last_error(load);
}

static bool find_room(rm_load *load, size_t size)
{
    rmi_scheduler_lock(load->scheduler);
    bool found = rmi_room_reserve(load, size);
    rmi_scheduler_unlock(load->scheduler);
    load->attempt.room_wanted = size;
    return found;
}

/* Reads the whole file, if there is room for it among the bytes in flight. A large one takes several steps, between
 * which the thread is free for a more urgent load, and an update can end. */
static rmi_outcome read_if_room(rm_load *load)
{
    if (rmi_check_file_size(load, load->file.stream) != RM_OK)
        return rmi_fail_with_last_error(load);
    if (!load->file.filling && !find_room(load, (size_t)rmi_stream_info(load->file.stream)->size))
        return RMI_STEP_REQUEUE;
    if (rmi_read_own_file(load, true) != RM_OK)
        return rmi_fail_with_last_error(load);
    return load->file.whole ? RMI_STEP_GOES_ON : hand_over(load, RMI_ANY_LANE);
}

static rmi_outcome read_for_probes(rm_load *load, rmi_choice_needs needs)
{
    uint64_t size = rmi_stream_info(load->file.stream)->size;
    if (load->file.filling || (!needs.may_stream && (size <= SMALL_FILE || needs.main_thread)))
        return read_if_room(load);
    size_t head = size < RMI_HEAD_SIZE ? (size_t)size : RMI_HEAD_SIZE;
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_READ);
    rm_result result = rmi_read_start(load->scheduler, load->file.stream, head, true, &load->file.contents);
    rmi_span_end(&span, head);
    return result == RM_OK ? RMI_STEP_GOES_ON : rmi_fail_with_last_error(load);
}

static rmi_outcome find_loader(rm_load *load)
{
    rmi_choice_needs needs = rmi_choice_needs_of(load);
    if (needs.head && (!load->file.contents.bytes.data || load->file.filling)) {
        rmi_outcome outcome = read_for_probes(load, needs);
        if (outcome != RMI_STEP_GOES_ON)
            return outcome;
    }
    if (needs.main_thread && !rmi_scheduler_on_lane(load->scheduler, RMI_MAIN_LANE))
        return hand_over(load, RMI_MAIN_LANE);
    return rmi_choose_loader(load) == RM_OK ? RMI_STEP_GOES_ON : rmi_fail_with_last_error(load);
}

static rmi_outcome call_loader(rm_load *load)
{
    const rm_loader_desc *desc = &load->attempt.loader->desc;
    if (rmi_atomic_load_relaxed(&load->attempt.loader->removed)) {
        rm_fail(RM_ERR_NO_LOADER, "its loader was unregistered");
        return rmi_fail_with_last_error(load);
    }
    rmi_payload *payload = &rmi_load_product(load)->loaded;
    if (!payload->unloader.unload)
        payload->unloader = (rmi_unloader){desc->unload, desc->user, desc->main_thread};
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_DECODE);
    rmi_call_begin(load);
    rm_result result = desc->load(load, desc->user);
    rmi_span_end(&span, 0);
    RMI_ATOMIC(uint8_t) *keeping = &load->scheduler->registry.keeping[load->type->id];
    uint8_t unknown = RMI_KEEPING_UNKNOWN;
    if (result == RM_OK && rmi_atomic_load_relaxed(keeping) == unknown)
        rmi_atomic_compare_swap(keeping, &unknown, RMI_KEEPS_NOTHING);
    return rmi_call_end(load, result);
}

static rmi_outcome run_loader(rm_load *load)
{
    rmi_outcome outcome = RMI_STEP_GOES_ON;
    if (!load->file.stream)
        outcome = load->attempt.maker == RMI_FROM_BYTES ? open_embedded(load) : open_own_file(load);
    if (outcome == RMI_STEP_GOES_ON && !load->attempt.loader)
        outcome = find_loader(load);
    if (outcome != RMI_STEP_GOES_ON)
        return outcome;

    /* With workers, the main thread reads no file, and runs only the loaders that must run there. */
    const rm_loader_desc *desc = &load->attempt.loader->desc;
    bool spare_main = load->queue.lane == RMI_MAIN_LANE && rmi_scheduler_has_workers(load->scheduler);
    if (!desc->stream && !rm_load_cooked(load) && !rmi_has_whole_file(load))
        outcome = spare_main ? RMI_STEP_REQUEUE : read_if_room(load);
    if (outcome != RMI_STEP_GOES_ON)
        return outcome;
    if (desc->main_thread && !rmi_scheduler_on_lane(load->scheduler, RMI_MAIN_LANE))
        return hand_over(load, RMI_MAIN_LANE);
    return spare_main && !desc->main_thread ? hand_over(load, RMI_ANY_LANE) : call_loader(load);
}

/* If the file of a failed load is really an HTML page or a Git LFS pointer, says so in the load's message. */
static void blame_file_content(rm_load *load)
{
    rm_result error = load->attempt.error;
    if (!load->file.stream || error == RM_ERR_NO_MEMORY || error == RM_ERR_CANCELLED)
        return;
    char start[RMI_WRONG_CONTENT_HEAD];
    rm_bytes head = load->file.contents.bytes.data ? load->file.contents.bytes : rmi_load_product(load)->kept.bytes;
    if (!head.data) {
        uint64_t size = rmi_stream_info(load->file.stream)->size;
        head = (rm_bytes){start, size < sizeof start ? (size_t)size : sizeof start};
        /* A source that has just failed is not asked again. */
        if (error == RM_ERR_IO || size == 0 || rmi_stream_read_at(load->file.stream, 0, start, head.size) != RM_OK)
            return;
    }
    if (!rmi_wrong_content(load->request.name, head))
        return;
    rm_fail(error, "%s", load->attempt.message ? load->attempt.message : "");
    rmi_blame_content(error, load->request.name, head);
    load->attempt.error = RM_OK; /* so that the new message is recorded */
    rmi_fail_with_last_error(load);
}

rmi_outcome rmi_make_from_file(rm_load *load)
{
    rmi_outcome outcome = run_loader(load);
    if (outcome == RMI_STEP_FAILED)
        blame_file_content(load);
    /* An embedded file stays as long as its resource. If the loader has kept it in place, it is counted already. */
    const rmi_embedded *embedded = load->links->embedded;
    rmi_product *product = rmi_load_product(load);
    if (outcome == RMI_STEP_MADE && embedded && embedded->is_counted &&
        (product->kept.bytes.data != embedded->bytes.data || load->type->desc.finalize))
        product->final.block_bytes += embedded->bytes.size;
    return outcome;
}

rmi_outcome rmi_make_from_nothing(rm_load *load)
{
    if (load->attempt.loader->desc.main_thread && !rmi_scheduler_on_lane(load->scheduler, RMI_MAIN_LANE))
        return hand_over(load, RMI_MAIN_LANE);
    return call_loader(load);
}
