/* One load in progress, and what the files of this folder do with it.
 *
 *     ORDER (a reload waits for the reloads of its old dependencies)
 *       -> MAKE (open, read, choose a loader, call it; again after RM_PENDING)
 *       -> FINISH (wait for the dependencies, finalize)
 *       -> shown at once or, for a reload, staged until its batch is committed
 *
 * Every function needs the lock unless it says otherwise. */
#ifndef RMI_LOAD_CORE_H
#define RMI_LOAD_CORE_H

#include "load/scheduler.h"
#include "store/trail.h"

#define RMI_HEAD_SIZE 4096 /* of a file, for probes */

struct rmi_loader {
    rmi_loader *earlier;
    rm_loader_desc desc; /* its strings follow the struct */
    size_t size;
    RMI_ATOMIC(bool) removed;
};

typedef enum rmi_phase { RMI_PHASE_ORDER, RMI_PHASE_MAKE, RMI_PHASE_FINISH } rmi_phase;

typedef enum rmi_load_state {
    RMI_LOAD_IDLE,     /* between two of the others, or in the unblocked list */
    RMI_LOAD_QUEUED,   /* in a lane's heap */
    RMI_LOAD_RUNNING,  /* a thread has it, without the lock */
    RMI_LOAD_WAITING,  /* for dependencies */
    RMI_LOAD_FETCHING, /* for a download */
    RMI_LOAD_STARVED,  /* for memory */
    RMI_LOAD_DEFERRED, /* for a later update */
    RMI_LOAD_STAGED    /* for the rest of its batch */
} rmi_load_state;

/* Where the data comes from. */
typedef enum rmi_maker { RMI_FROM_FILE, RMI_FROM_TARGET, RMI_FROM_CONTAINER, RMI_FROM_TWIN, RMI_FROM_SAVE } rmi_maker;

/* How a step ended. */
typedef enum rmi_outcome {
    RMI_STEP_GOES_ON, /* only between the parts of a step */
    RMI_STEP_MADE,
    RMI_STEP_FINALIZED,
    RMI_STEP_FAILED,
    RMI_STEP_AGAIN,     /* once the dependencies have settled */
    RMI_STEP_LATER,     /* finalize wants another call */
    RMI_STEP_FETCH,     /* once a download has ended */
    RMI_STEP_HAND_OVER, /* to attempt.next_lane, with its file */
    RMI_STEP_REQUEUE,   /* for any lane, without its file */
    RMI_STEP_OUTDATED   /* the file changed between two calls of the loader */
} rmi_outcome;

typedef struct rmi_event_node rmi_event_node;
typedef struct rmi_claim rmi_claim;

/* What belongs to the thread that runs a step, and starts afresh when the load starts over. */
typedef struct rmi_attempt {
    rmi_maker maker;
    const rmi_loader *loader;
    bool opened; /* origin is known */
    rmi_origin origin;
    uint32_t spent_us;
    size_t room_wanted;   /* by the read that found none */
    size_t memory_wanted; /* by a call whose allocator had none; else 0 */
    bool was_vetoed;      /* an eviction for it was, so it has no reason to wait for more */
    uint64_t frees_seen;

    rm_result error; /* a failure that stands, whatever the callback returns */
    char *message;   /* why, from the manager's allocator */
    bool saw_cancel;
    bool news; /* this call has declared a dependency */
    bool finalizing, loader_made_parts;
    uint32_t next_lane;     /* for a hand-over */
    const char *fetch_name; /* in the trail: the first file that this call found pending */
    rm_id fetch_id;
    int priority; /* that the sources were told */
    uint64_t arrivals_seen, sweeps_seen;

    rmi_edge *alias; /* whose data it shows; for a clone or a part, its twin or its container */
    bool twin_holds_itself;
    uint8_t tried_containers[RMI_MAX_TYPES / 8 + 1];
} rmi_attempt;

/* The load's own file, held from its opening to the end of the loader's call. */
typedef struct rmi_held_file {
    rm_stream *stream;
    rmi_file_data contents;
    bool whole;      /* contents is more than the head */
    bool admitted;   /* it counts among the open files */
    size_t reserved; /* among the bytes in flight */
} rmi_held_file;

struct rm_load {
    rmi_loads *loads;
    rmi_resource *resource;
    rmi_resource_links *links;
    rmi_type *type;
    rm_request request; /* its strings are the record's */
    char *params;       /* the request's, with a NUL after each and one more at the end; NULL if it has none */
    rmi_event_node *event;
    void *saved; /* for the restore hook */
    size_t saved_size;
    bool adopted;
    rm_handle copied_for; /* if it is a unique dependency, the resource that asked for it */

    rmi_phase phase;
    rmi_load_state state;
    uint32_t lane;
    rmi_heap_node place;                        /* while it is queued; the rank is its priority, negated */
    rmi_link link;                              /* while it is unblocked, starved or deferred */
    uint64_t queued_us;                         /* since when it is queued, if there is a trace; else 0 */
    rm_load *previous_fetching, *next_fetching; /* among those that wait for one download */
    rmi_link claims;                            /* of the threads that wait for it */
    rmi_link doubted;                           /* while its priority awaits a review */
    int own_priority;
    bool has_own_priority;

    size_t awaited;        /* edges */
    rmi_edge *failed_edge; /* a hard dependency that failed, or */
    rmi_trail *cycle;      /* the cycle that it is on */
    rmi_map edges;         /* a handle, or the hash of a unique request -> the draft's edge to it */
    rmi_trail *trail;      /* made with the draft */

    rmi_batch *batch; /* if it is a reload of data that is still shown */
    rmi_link in_batch, gathered;
    bool is_reload;
    bool own_change; /* it reloads even if none of its dependencies changes */
    bool outdated;   /* it is running, and must start over */

    /* For a search of the graph. */
    rm_load *next_found;
    rmi_edge *found_by;
    bool listed;

    /* The running thread's. */
    bool urgent; /* a waiter runs it, so its read needs no room */
    const char *urls;
    rmi_attempt attempt;
    rmi_held_file file;
    RMI_ARRAY(rmi_file_data) temporaries; /* side files and scratch memory of this call */
};

static inline int rmi_load_priority(const rm_load *load)
{
    return (int)-load->place.rank;
}

/* The edges that it waits on: the old ones while it orders itself after them. */
static inline rmi_edge *rmi_load_edges(const rm_load *load)
{
    const rmi_version *version = load->phase == RMI_PHASE_ORDER ? load->links->current : load->links->draft;
    return version ? version->edges : NULL;
}

/* Marks this thread as inside a callback, and returns what to put back in rmi_in_callback afterwards. */
static inline const rm_manager *rmi_enter_callback(const rmi_loads *loads)
{
    const rm_manager *outer = rmi_in_callback;
    rmi_in_callback = loads->manager;
    return outer;
}

typedef struct rmi_waiter {
    rmi_loads *loads;
    rmi_link changed, quiet; /* its claims, by whether they need a look; those in `runnable` are quiet */
    rmi_heap runnable;
    size_t roots;       /* claims on the resources that it was asked to wait for */
    rm_handle squeezed; /* the load that it last read for without asking for room */
    bool greedy;        /* it had no memory for a claim, so it works on any load */
} rmi_waiter;

struct rmi_claim {
    rmi_waiter *waiter;
    rm_load *load;
    rmi_link of_load, of_waiter;
    rmi_heap_node place;
    bool runnable, root;
};

struct rmi_batch {
    rmi_link link; /* among the finished ones */
    rmi_link loads;
    size_t count, unfinished;
};

/* registry.c */
const rmi_loader *rmi_first_loader(rmi_loads *loads, rm_type type);
const rmi_loader *rmi_next_loader(const rmi_loader *loader);
void rmi_loaders_free(rmi_loads *loads);
bool rmi_label_is(const char *label, const char *wanted);
size_t rmi_extension_claimed(const rmi_loader *loader, const char *name);
size_t rmi_type_claims(rmi_loads *loads, rm_type type, const char *name);

/* buffers.c */
rmi_buffer rmi_buffer_take(rmi_loads *loads, size_t size, bool exact);
void rmi_file_data_free(rmi_loads *loads, rmi_file_data *contents);

/* lock.c */
void rmi_wake_waiters(rmi_loads *loads);
void rmi_notice(rmi_loads *loads, const char *message);
void rmi_loads_sleep(rmi_loads *loads, rmi_condition *condition, uint64_t deadline_us);

/* event.c */
bool rmi_event_make(rmi_loads *loads, rmi_resource *resource, rmi_event_node **node);
void rmi_event_post(rmi_loads *loads, rmi_event_node **node, rm_event_kind kind, rm_result result);
void rmi_event_tell(rmi_loads *loads, rmi_resource *resource, rm_event_kind kind, rm_result result);
void rmi_event_free(rmi_loads *loads, rmi_event_node *node);
void rmi_events_free(rmi_loads *loads);

/* claims.c */
void rmi_claim_leave_runnable(rmi_claim *claim);
void rmi_claim_drop(rmi_claim *claim);
void rmi_claims_notify(rm_load *load);
void rmi_claims_end(rm_load *load);
void rmi_claim_lay(rmi_waiter *w, rm_load *load, bool root);

/* queue.c */
rmi_heap *rmi_heap_of(rm_load *load);
void rmi_enqueue(rm_load *load, uint32_t lane);
bool rmi_has_room(const rmi_loads *loads, size_t bytes);
bool rmi_must_wait_for_room(const rm_load *load);
void rmi_wake_stalled(rmi_loads *loads);
void rmi_give_back_room(rm_load *load);

/* batch.c */
void rmi_batch_review(rmi_loads *loads, rmi_batch *batch);
void rmi_batch_enter(rmi_batch *batch, rm_load *load);
void rmi_batches_merge(rmi_loads *loads, rmi_batch *a, rmi_batch *b);
void rmi_batch_merge(rm_load *a, rm_load *b);
void rmi_batch_count(rm_load *load, bool finished);
void rmi_batch_leave(rm_load *load);

/* fetch.c */
uint64_t rmi_next_poll_us(rmi_loads *loads);
void rmi_fetch_leave(rm_load *load);
void rmi_fetch_ask_again(rm_load *load);
void rmi_fetch_resume(rmi_loads *loads, rm_load *first);

/* priority.c */
void rmi_priority_doubt(rm_load *load);
void rmi_priorities_review(rmi_loads *loads);
void rmi_priority_pass(rm_load *dependant, rm_load *dependency);

#define RMI_EACH_LOADER(loader, loads, type)                                                                           \
    for (const rmi_loader *loader = rmi_first_loader(loads, type); (loader) != NULL; (loader) = rmi_next_loader(loader))

#endif
