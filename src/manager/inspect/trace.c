/* The public calls on tracing, and a trace in the Chrome trace format. */
#include "base/json.h"
#include "manager/manager.h"

#include <inttypes.h>
#include <stdio.h>

#define DEFAULT_BYTES ((size_t)16 << 20)
#define LEAST_BYTES ((size_t)16 << 10)
#define FORMAT_VERSION 1

_Static_assert(sizeof(rmi_trace_event) + RM_MAX_NAME + 1 + RMI_MAX_VARIANT <= LEAST_BYTES, "any event must fit");

rm_result rm_trace_start(rm_manager *rm, size_t bytes)
{
    if (rmi_check_manager(rm) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (bytes && (bytes < LEAST_BYTES || bytes > SIZE_MAX / 4))
        return rm_fail(RM_ERR_ARGUMENT, "a trace can't have %zu bytes; give it from %zu to %zu, or 0 for the default",
                       bytes, LEAST_BYTES, SIZE_MAX / 4);
    rmi_trace *trace = rmi_trace_create(&rm->store.allocator, bytes ? bytes : DEFAULT_BYTES);
    if (!trace)
        return RM_ERR_NO_MEMORY;
    /* Letting go of the lock records the levels of memory that the trace starts from. */
    rmi_manager_lock(rm);
    rmi_trace *old = rmi_tracer_swap(&rm->scheduler.tracer, trace);
    rmi_manager_unlock(rm);
    rmi_trace_free(&rm->store.allocator, old);
    return RM_OK;
}

rm_result rm_trace_stop(rm_manager *rm)
{
    if (rmi_check_manager(rm) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_tracer_stop(&rm->scheduler.tracer);
    return RM_OK;
}

rm_result rm_trace_discard(rm_manager *rm)
{
    if (rmi_check_manager(rm) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_trace_free(&rm->store.allocator, rmi_tracer_swap(&rm->scheduler.tracer, NULL));
    return RM_OK;
}

rm_result rm_set_zone_hooks(rm_manager *rm, const rm_zone_hooks *hooks)
{
    if (rmi_check_manager(rm) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (hooks && !hooks->begin != !hooks->end)
        return rm_fail(RM_ERR_ARGUMENT, "zone hooks need both begin and end");
    rmi_tracer_set_zones(&rm->scheduler.tracer, hooks ? *hooks : (rm_zone_hooks){0});
    return RM_OK;
}

/* ---- The Chrome trace format ---- */

typedef struct seen_thread {
    uintptr_t id;
    uint8_t role;
} seen_thread;

typedef struct exporter {
    rm_manager *rm;
    rmi_json *json;
    rmi_trace *trace;
    RMI_ARRAY(seen_thread) threads; /* each one's number is its place, from 1 */
    unsigned with_role[RMI_ROLES];
    size_t queue_spans;

    /* The event at hand. */
    rmi_trace_event event;
    size_t thread;
    char text[RM_MAX_NAME + 1 + RMI_MAX_VARIANT];
} exporter;

/* A span may have begun before the trace did. */
static uint64_t since_start(const exporter *e, uint64_t time_us)
{
    return time_us > e->trace->start_us ? time_us - e->trace->start_us : 0;
}

static const char *type_name(const exporter *e)
{
    return e->event.type ? rm_type_name(e->rm, e->event.type) : NULL;
}

/* Opens an event's object. thread is 0 for an event of the whole process. */
static void begin_record(rmi_json *json, const char *phase, size_t thread)
{
    rmi_json_object(json, NULL);
    rmi_json_string(json, "ph", phase);
    rmi_json_number(json, "pid", 1);
    if (thread)
        rmi_json_number(json, "tid", thread);
}

/* A metadata event, which names the process or a thread. */
static void write_label(rmi_json *json, size_t thread, const char *label)
{
    begin_record(json, "M", thread);
    rmi_json_string(json, "name", thread ? "thread_name" : "process_name");
    rmi_json_object(json, "args");
    rmi_json_string(json, "name", label);
    rmi_json_end(json);
    rmi_json_end(json);
}

static void introduce_thread(exporter *e)
{
    static const char *const roles[RMI_ROLES] = {"main", "worker", "queue thread", "host thread"};
    uint8_t role = e->event.role;
    char numbered[32];
    (void)snprintf(numbered, sizeof numbered, "%s %u", roles[role], ++e->with_role[role]);
    write_label(e->json, e->thread, role == RMI_ROLE_MAIN && e->with_role[role] == 1 ? roles[role] : numbered);
}

static bool find_thread(exporter *e)
{
    seen_thread thread = {e->event.thread, e->event.role};
    for (e->thread = 1; e->thread <= e->threads.count; e->thread++) {
        const seen_thread *seen = &e->threads.items[e->thread - 1];
        if (seen->id == thread.id && seen->role == thread.role)
            return true;
    }
    introduce_thread(e);
    return RMI_PUSH(&e->rm->store.allocator, &e->threads, thread);
}

/* Leaves the event's object open. */
static void begin_event(exporter *e, const char *phase, uint64_t time_us)
{
    const char *kind = rmi_trace_kind_name((rmi_trace_kind)e->event.kind);
    begin_record(e->json, phase, e->thread);
    rmi_json_number(e->json, "ts", since_start(e, time_us));
    rmi_json_string(e->json, "cat", kind);
    rmi_json_two_words(e->json, "name", kind, e->text);
}

static void write_identity(exporter *e)
{
    rm_request request = {0};
    rmi_variant_split(e->text + e->event.name_length + 1, e->event.variant_length, &request);
    rmi_json_optional(e->json, "params", request.params);
    rmi_json_optional(e->json, "part", request.part);
    char key[17];
    (void)snprintf(key, sizeof key, "%016" PRIx64, e->event.key);
    rmi_json_optional(e->json, "key", e->event.key ? key : NULL);
}

/* Closes the event's object. */
static void end_with_arguments(exporter *e)
{
    static const char *const reasons[] = {"collect", "age", "budget", "trim", "no memory"};
    const rmi_trace_event *event = &e->event;
    rmi_json_object(e->json, "args");
    rmi_json_number(e->json, "handle", event->handle.bits);
    rmi_json_optional(e->json, "type", type_name(e));
    if (event->bytes)
        rmi_json_number(e->json, "bytes", event->bytes);
    if (event->kind == RMI_TRACE_WAIT) {
        rmi_json_number(e->json, "pending", event->detail);
    } else if (event->kind == RMI_TRACE_EVICT) {
        write_identity(e);
        rmi_json_optional(e->json, "reason", reasons[event->code]);
        rmi_json_bool(e->json, "unused", event->detail != 0);
    } else if (event->kind == RMI_TRACE_LOAD || event->kind == RMI_TRACE_RELOAD) {
        write_identity(e);
        rmi_json_optional(e->json, "result", rm_result_name((rm_result)event->code));
        rmi_json_number(e->json, "load_us", event->detail);
    }
    rmi_json_end(e->json);
    rmi_json_end(e->json);
}

static void write_level(exporter *e)
{
    begin_record(e->json, "C", 0);
    rmi_json_number(e->json, "ts", since_start(e, e->event.start_us));
    if (e->event.type)
        rmi_json_two_words(e->json, "name", "memory of", type_name(e));
    else
        rmi_json_string(e->json, "name", "memory");
    rmi_json_object(e->json, "args");
    rmi_json_number(e->json, "bytes", e->event.bytes);
    rmi_json_number(e->json, "budget", e->event.detail);
    rmi_json_end(e->json);
    rmi_json_end(e->json);
}

static void write_event(exporter *e)
{
    const rmi_trace_event *event = &e->event;
    switch (event->kind) {
    case RMI_TRACE_QUEUE:
        /* Loads overlap in the queue, which the format allows only for pairs of asynchronous events. */
        begin_event(e, "b", event->start_us);
        rmi_json_number(e->json, "id", ++e->queue_spans);
        end_with_arguments(e);
        begin_event(e, "e", event->end_us);
        rmi_json_number(e->json, "id", e->queue_spans);
        rmi_json_end(e->json);
        return;
    case RMI_TRACE_LOAD:
    case RMI_TRACE_RELOAD:
    case RMI_TRACE_EVICT:
        begin_event(e, "i", event->start_us);
        break;
    default:
        begin_event(e, "X", event->start_us);
        rmi_json_number(e->json, "dur", since_start(e, event->end_us) - since_start(e, event->start_us));
    }
    end_with_arguments(e);
}

static rm_result write_events(exporter *e)
{
    rmi_json_object(e->json, NULL);
    rmi_json_array(e->json, "traceEvents");
    write_label(e->json, 0, "libresmgr");
    while (rmi_trace_take(e->trace, &e->event, e->text)) {
        if (e->event.kind == RMI_TRACE_MEMORY)
            write_level(e);
        else if (find_thread(e))
            write_event(e);
        else
            return RM_ERR_NO_MEMORY;
    }
    rmi_json_end(e->json);
    rmi_json_object(e->json, "otherData");
    rmi_json_number(e->json, "resmgr_trace", FORMAT_VERSION);
    rmi_json_number(e->json, "duration_us", since_start(e, e->trace->stop_us));
    rmi_json_number(e->json, "dropped", e->trace->dropped);
    rmi_json_end(e->json);
    rmi_json_end(e->json);
    return RM_OK;
}

static rm_result write_trace(rmi_json *json, void *context)
{
    rm_manager *rm = context;
    const rm_allocator *allocator = &rm->store.allocator;
    exporter e = {rm, json, rmi_tracer_copy(&rm->scheduler.tracer, allocator)};
    if (!e.trace)
        return rm_last_result();
    rm_result result = write_events(&e);
    RMI_ARRAY_FREE(allocator, &e.threads);
    rmi_trace_free(allocator, e.trace);
    return result;
}

rm_result rm_trace_save(rm_manager *rm, const char *path)
{
    return rmi_check_manager(rm) == RM_OK ? rmi_json_save(path, write_trace, rm) : RM_ERR_ARGUMENT;
}

rm_result rm_trace_write(rm_manager *rm, rm_writer *writer)
{
    return rmi_check_manager(rm) == RM_OK ? rmi_json_write(writer, write_trace, rm) : RM_ERR_ARGUMENT;
}
