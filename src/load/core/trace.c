/* The tracer: recording events in its ring buffer, and taking them out again. */
#include "base/os/inlining.h"
#include "load/core/core.h"

#include <string.h>

RMI_THREAD_LOCAL bool rmi_is_worker;

const char *rmi_trace_kind_name(rmi_trace_kind kind)
{
    static const char *const names[] = {"open", "read", "decode", "finalize", "queue",
                                        "wait", "load", "reload", "evict",    "memory"};
    return names[kind];
}

/* ---- The ring buffer ---- */

rmi_trace *rmi_trace_create(const rm_allocator *allocator, size_t capacity)
{
    rmi_trace *trace = rmi_alloc(allocator, sizeof *trace + capacity);
    if (!trace)
        return NULL;
    memset(trace, 0, sizeof *trace);
    trace->capacity = capacity;
    trace->start_us = rmi_now_us();
    trace->levels[0].bytes = SIZE_MAX; /* so that the total is recorded at once, even if it is zero */
    return trace;
}

void rmi_trace_free(const rm_allocator *allocator, rmi_trace *trace)
{
    if (trace)
        rmi_free(allocator, trace, sizeof *trace + trace->capacity);
}

static size_t before_end(const rmi_trace *trace, size_t at, size_t size)
{
    return size < trace->capacity - at ? size : trace->capacity - at;
}

static void push_ring(rmi_trace *trace, const void *data, size_t size)
{
    size_t at = (trace->first + trace->used) % trace->capacity, part = before_end(trace, at, size);
    memcpy(trace->ring + at, data, part);
    memcpy(trace->ring, (const char *)data + part, size - part);
    trace->used += size;
}

static void peek_ring(const rmi_trace *trace, void *data, size_t size)
{
    size_t part = before_end(trace, trace->first, size);
    memcpy(data, trace->ring + trace->first, part);
    memcpy((char *)data + part, trace->ring, size - part);
}

static void skip_ring(rmi_trace *trace, size_t size)
{
    trace->first = (trace->first + size) % trace->capacity;
    trace->used -= size;
}

static size_t text_size(const rmi_trace_event *event)
{
    return (size_t)event->name_length + 1 + event->variant_length;
}

static void append_event(rmi_trace *trace, const rmi_trace_event *event, const char *text)
{
    while (trace->capacity - trace->used < sizeof *event + text_size(event)) {
        rmi_trace_event oldest;
        peek_ring(trace, &oldest, sizeof oldest);
        skip_ring(trace, sizeof oldest + text_size(&oldest));
        trace->dropped++;
    }
    push_ring(trace, event, sizeof *event);
    push_ring(trace, text, text_size(event));
}

bool rmi_trace_take(rmi_trace *trace, rmi_trace_event *event, char text[RM_MAX_NAME + 1 + RMI_MAX_VARIANT])
{
    if (!trace->used)
        return false;
    peek_ring(trace, event, sizeof *event);
    skip_ring(trace, sizeof *event);
    peek_ring(trace, text, text_size(event));
    skip_ring(trace, text_size(event));
    return true;
}

/* ---- Turning it on and off ---- */

static void unlock_with_modes(rmi_tracer *tracer)
{
    unsigned records = tracer->trace && !tracer->trace->stop_us ? RMI_TRACER_RECORDS : 0;
    rmi_atomic_store_relaxed(&tracer->modes, records | (tracer->zones.begin ? RMI_TRACER_HAS_ZONES : 0));
    rmi_unlock(&tracer->mutex);
}

rmi_trace *rmi_tracer_swap(rmi_tracer *tracer, rmi_trace *trace)
{
    rmi_lock(&tracer->mutex);
    rmi_trace *old = tracer->trace;
    tracer->trace = trace;
    unlock_with_modes(tracer);
    return old;
}

void rmi_tracer_stop(rmi_tracer *tracer)
{
    rmi_lock(&tracer->mutex);
    if (rmi_tracing(tracer))
        tracer->trace->stop_us = rmi_now_us() + 1;
    unlock_with_modes(tracer);
}

void rmi_tracer_set_zones(rmi_tracer *tracer, rm_zone_hooks zones)
{
    rmi_lock(&tracer->mutex);
    tracer->zones = zones;
    unlock_with_modes(tracer);
}

rmi_trace *rmi_tracer_copy(rmi_tracer *tracer, const rm_allocator *allocator)
{
    rmi_lock(&tracer->mutex);
    const rmi_trace *trace = tracer->trace;
    rmi_trace *copy = trace ? rmi_trace_create(allocator, trace->used + 1) : NULL;
    if (copy) {
        peek_ring(trace, copy->ring, trace->used);
        copy->used = trace->used;
        copy->dropped = trace->dropped;
        copy->start_us = trace->start_us;
        copy->stop_us = trace->stop_us ? trace->stop_us : rmi_now_us() + 1;
    } else if (!trace) {
        rm_fail(RM_ERR_NOT_FOUND, "there is no trace; call rm_trace_start before the loads");
    }
    rmi_unlock(&tracer->mutex);
    return copy;
}

/* ---- Recording ---- */

static rmi_thread_role role_of_this_thread(rmi_scheduler *scheduler)
{
    if (rmi_is_worker)
        return RMI_ROLE_WORKER;
    for (uint32_t lane = 0; lane < RMI_QUEUES; lane++) {
        if (rmi_scheduler_on_lane(scheduler, lane))
            return lane == RMI_MAIN_LANE ? RMI_ROLE_MAIN : RMI_ROLE_QUEUE;
    }
    return RMI_ROLE_HOST;
}

/* Records an event that ends now. One without a start is an instant. */
static void record_event(rmi_scheduler *scheduler, rmi_resource *resource, rmi_trace_event event)
{
    event.end_us = rmi_now_us();
    event.start_us = event.start_us ? event.start_us : event.end_us;
    event.thread = rmi_thread_id();
    event.role = (uint8_t)role_of_this_thread(scheduler);
    if (resource) {
        event.handle = rmi_resource_handle(resource);
        event.key = rmi_atomic_load_relaxed(&resource->hash);
        event.type = rmi_resource_type_id(resource);
        event.name_length = rmi_resource_key(resource).name_length;
        event.variant_length = rmi_resource_key(resource).variant_length;
    }
    rmi_tracer *tracer = &scheduler->tracer;
    rmi_lock(&tracer->mutex);
    if (rmi_tracing(tracer))
        append_event(tracer->trace, &event, resource ? rmi_resource_name(resource) : "");
    rmi_unlock(&tracer->mutex);
}

static RMI_OUT_OF_LINE void begin_span(rmi_span *span, rm_load *load, rmi_trace_kind kind)
{
    rmi_tracer *tracer = &load->scheduler->tracer;
    rmi_lock(&tracer->mutex);
    span->zones = tracer->zones;
    rmi_unlock(&tracer->mutex);
    rm_zone zone = {rmi_trace_kind_name(kind), load->type->desc.name, load->request.name};
    span->token = span->zones.begin ? span->zones.begin(&zone, span->zones.user) : 0;
    span->kind = kind;
    span->start_us = rmi_now_us();
}

void rmi_span_begin(rmi_span *span, rm_load *load, rmi_trace_kind kind)
{
    span->load = rmi_atomic_load_relaxed(&load->scheduler->tracer.modes) ? load : NULL;
    if (span->load)
        begin_span(span, load, kind);
}

void rmi_span_end(const rmi_span *span, uint64_t bytes)
{
    rm_load *load = span->load;
    if (!load)
        return;
    if (rmi_tracing(&load->scheduler->tracer))
        record_event(load->scheduler, load->resource,
                     (rmi_trace_event){.kind = (uint8_t)span->kind, .start_us = span->start_us, .bytes = bytes});
    if (span->zones.end)
        span->zones.end(span->token, span->zones.user);
}

void rmi_trace_dequeued(rm_load *load)
{
    if (load->queue.since_us)
        record_event(load->scheduler, load->resource,
                     (rmi_trace_event){.kind = RMI_TRACE_QUEUE, .start_us = load->queue.since_us});
    load->queue.since_us = 0;
}

void rmi_trace_outcome(rm_load *load)
{
    /* A reload that failed leaves the status at RM_OK. */
    const rmi_inputs *failure = rmi_resource_failure(load->resource);
    rm_result result = failure ? failure->failure.result : rmi_resource_status(load->resource);
    record_event(load->scheduler, load->resource,
                 (rmi_trace_event){.kind = load->reload.is_reload ? RMI_TRACE_RELOAD : RMI_TRACE_LOAD,
                                   .bytes = rmi_resource_bytes(load->resource),
                                   .detail = load->attempt.spent_us,
                                   .code = (uint8_t)result});
    rmi_trace_memory(load->scheduler);
}

void rmi_trace_eviction(rmi_scheduler *scheduler, rmi_resource *resource, rm_evict_reason reason)
{
    record_event(scheduler, resource,
                 (rmi_trace_event){.kind = RMI_TRACE_EVICT,
                                   .bytes = rmi_resource_bytes(resource),
                                   .detail = (rmi_resource_state(resource) & RMI_UNUSED) != 0,
                                   .code = (uint8_t)reason});
}

static void record_level(rmi_trace *trace, rm_type type, size_t bytes, size_t budget)
{
    if (trace->levels[type].bytes == bytes && trace->levels[type].budget == budget)
        return;
    trace->levels[type].bytes = bytes;
    trace->levels[type].budget = budget;
    uint64_t now_us = rmi_now_us();
    rmi_trace_event event = {now_us, now_us, bytes, budget, .type = (uint16_t)type, .kind = RMI_TRACE_MEMORY};
    append_event(trace, &event, "");
}

void rmi_trace_memory(rmi_scheduler *scheduler)
{
    rmi_store *store = scheduler->store;
    rmi_tracer *tracer = &scheduler->tracer;
    rmi_lock(&tracer->mutex);
    if (rmi_tracing(tracer)) {
        record_level(tracer->trace, 0, store->stats.bytes, store->cache.budget);
        for (rm_type id = 1; id <= store->type_count; id++)
            record_level(tracer->trace, id, rmi_type_at(store, id)->stats.bytes, rmi_type_at(store, id)->desc.budget);
    }
    rmi_unlock(&tracer->mutex);
}

rmi_trace_event rmi_trace_wait_begin(rmi_scheduler *scheduler, const rm_handle *handles, size_t count)
{
    rmi_trace_event event = {.kind = RMI_TRACE_WAIT, .start_us = rmi_now_us()};
    for (size_t i = 0; i < count; i++) {
        rmi_resource *resource = rmi_resource_find(scheduler->store, handles[i]);
        if (resource && rmi_resource_status(resource) == RM_PENDING && event.detail++ == 0)
            event.handle = handles[i];
    }
    return event;
}

void rmi_trace_wait_end(rmi_scheduler *scheduler, rmi_trace_event event)
{
    if (event.handle.bits)
        record_event(scheduler, rmi_resource_find(scheduler->store, event.handle), event);
}
