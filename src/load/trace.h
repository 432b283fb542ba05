/* The tracer: a bounded record of what the scheduler does, and zones for the host's profiler.
 *
 * It has a mutex of its own, under which no other is taken, so it can record with or without the store's lock. While it
 * is off, each hook costs one relaxed atomic load. */
#ifndef RMI_LOAD_TRACE_H
#define RMI_LOAD_TRACE_H

#include "store/resource.h"

#include <resmgr/trace.h>

enum { RMI_TRACER_RECORDS = 1 << 0, RMI_TRACER_HAS_ZONES = 1 << 1 };

typedef enum rmi_trace_kind {
    RMI_TRACE_OPEN,
    RMI_TRACE_READ, /* bytes */
    RMI_TRACE_DECODE,
    RMI_TRACE_FINALIZE,
    RMI_TRACE_QUEUE,
    RMI_TRACE_WAIT,   /* detail: how many resources were pending; the event names the first */
    RMI_TRACE_LOAD,   /* bytes; detail: the microseconds of its steps; code: its result */
    RMI_TRACE_RELOAD, /* the same */
    RMI_TRACE_EVICT,  /* bytes; detail: 1 if it was never used; code: the reason */
    RMI_TRACE_MEMORY  /* of a type or, with type 0, of all. bytes; detail: the budget */
} rmi_trace_kind;

typedef enum rmi_thread_role {
    RMI_ROLE_MAIN,
    RMI_ROLE_WORKER,
    RMI_ROLE_QUEUE,
    RMI_ROLE_HOST,
    RMI_ROLES
} rmi_thread_role;

/* In the buffer each is followed by a copy of its resource's name, a NUL and its variant, so it outlives the resource.
 */
typedef struct rmi_trace_event {
    uint64_t start_us, end_us;
    uint64_t bytes, detail;
    uint64_t key; /* the same for a resource that is evicted and loaded again; 0 for one that can't be */
    uintptr_t thread;
    rm_handle handle;
    uint16_t type, name_length, variant_length;
    uint8_t kind, code, role;
} rmi_trace_event;

/* A ring buffer of events, oldest first. An event may wrap around its end. */
typedef struct rmi_trace {
    size_t capacity, first, used; /* bytes */
    uint64_t start_us, stop_us;   /* stop_us is 0 while it records */
    uint64_t dropped;             /* events that were pushed out */
    struct {
        size_t bytes, budget;
    } levels[RM_MAX_TYPES + 1]; /* as last recorded */
    char ring[];
} rmi_trace;

typedef struct rmi_tracer {
    RMI_ATOMIC(unsigned) modes; /* changes under the mutex, which guards the rest */
    rmi_mutex mutex;
    rmi_trace *trace;
    rm_zone_hooks zones;
} rmi_tracer;

typedef struct rmi_scheduler rmi_scheduler;

/* A timed piece of work that is under way. It lives on the stack. */
typedef struct rmi_span {
    rm_load *load; /* NULL if the tracer was off */
    rmi_trace_kind kind;
    uint64_t start_us, token;
    rm_zone_hooks zones;
} rmi_span;

/* Whether this thread is one of a manager's own workers. */
extern RMI_THREAD_LOCAL bool rmi_is_worker;

static inline bool rmi_tracing(rmi_tracer *tracer)
{
    return (rmi_atomic_load_relaxed(&tracer->modes) & RMI_TRACER_RECORDS) != 0;
}

/* ---- The buffer. None of these needs the store's lock. ---- */

/* An empty trace that starts now. NULL without memory. */
rmi_trace *rmi_trace_create(const rm_allocator *allocator, size_t capacity);
/* NULL is ignored. */
void rmi_trace_free(const rm_allocator *allocator, rmi_trace *trace);
/* Makes the tracer record into a trace, or into none, and returns the one that it had. */
rmi_trace *rmi_tracer_swap(rmi_tracer *tracer, rmi_trace *trace);
void rmi_tracer_stop(rmi_tracer *tracer);
void rmi_tracer_set_zones(rmi_tracer *tracer, rm_zone_hooks zones);
/* The trace so far, stopped, for the caller to free. Fails with RM_ERR_NOT_FOUND. */
rmi_trace *rmi_tracer_copy(rmi_tracer *tracer, const rm_allocator *allocator);
/* Takes the oldest event out of a copy, with its name and variant. False if there is none. */
bool rmi_trace_take(rmi_trace *trace, rmi_trace_event *event, char text[RM_MAX_NAME + 1 + RMI_MAX_VARIANT]);
const char *rmi_trace_kind_name(rmi_trace_kind kind);

/* ---- The hooks ---- */

/* These two run without the store's lock, on the thread that runs the load's step. */
void rmi_span_begin(rmi_span *span, rm_load *load, rmi_trace_kind kind);
void rmi_span_end(const rmi_span *span, uint64_t bytes);

/* The rest need the store's lock, and are called only while rmi_tracing is true. */
void rmi_trace_dequeued(rm_load *load);
void rmi_trace_outcome(rm_load *load);
void rmi_trace_eviction(rmi_scheduler *scheduler, rmi_resource *resource, rm_evict_reason reason);
/* Records each level of memory and each budget that has changed. */
void rmi_trace_memory(rmi_scheduler *scheduler);
/* These go around a wait. The event has no handle if nothing was pending, and is then not recorded. */
rmi_trace_event rmi_trace_wait_begin(rmi_scheduler *scheduler, const rm_handle *handles, size_t count);
void rmi_trace_wait_end(rmi_scheduler *scheduler, rmi_trace_event event);

#endif
