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
typedef enum rmi_maker {
    RMI_FROM_FILE,
    RMI_FROM_VIRTUAL,
    RMI_FROM_CONTAINER,
    RMI_FROM_ORIGINAL,
    RMI_FROM_SAVE
} rmi_maker;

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

/* One try at making the data. It belongs to the thread that runs a step, and is zeroed when the load starts over. */
typedef struct rmi_attempt {
    rmi_maker maker;
    uint32_t spent_us;  /* in all its steps */
    uint32_t next_lane; /* for RMI_STEP_HAND_OVER */
    rmi_edge *alias;    /* the dependency that its data lies in: an alias's target, or a part's container */

    /* step/from_file.c */
    const rmi_loader *loader;
    bool opened; /* origin is known */
    rmi_origin origin;
    size_t room_wanted; /* bytes, by a read that found no room */
    uint64_t sweeps_seen;

    /* step/call.c */
    rm_result error;   /* once set, the load fails whatever the callback returns */
    char *message;     /* the reason, in memory from the manager's allocator */
    bool saw_cancel;   /* rm_load_cancelled has returned true */
    bool declared_new; /* this call has declared a dependency that no earlier call did */
    bool finalizing, loader_made_parts;

    /* If the type's own allocator refused. */
    struct {
        size_t wanted;       /* bytes; 0 if it did not */
        bool was_vetoed;     /* the hook vetoed an eviction for this load, so waiting for more is pointless */
        uint64_t frees_seen; /* the store's count as the step began */
    } memory;

    /* The first file that this call found to be still downloading. */
    struct {
        const char *name; /* borrowed from the load's inputs; NULL if there was none */
        rm_id id;
        int priority;           /* what the sources were told */
        uint64_t arrivals_seen; /* the scheduler's count as the step began */
    } download;

    /* By maker. */
    union {
        struct {
            rmi_edge *edge;
            bool holds_itself; /* it is its own dependency, so the copy must keep it */
        } original;
        struct {
            rmi_edge *edge;
            uint8_t tried[RM_MAX_TYPES / 8 + 1]; /* a bit for each type that turned out not to hold the part */
        } container;
    };
} rmi_attempt;

/* The load's own file, held from its opening to the end of the loader's call. */
typedef struct rmi_held_file {
    rm_stream *stream;
    rmi_file_data contents;
    bool whole;      /* contents is the whole file, and not just its head */
    bool lent;       /* the loader has been given a pointer into contents */
    bool admitted;   /* it counts among the open files */
    size_t reserved; /* its share of the bytes in flight */
} rmi_held_file;

struct rm_load {
    /* Fixed once it has begun. */
    rmi_scheduler *scheduler;
    rmi_resource *resource;
    rmi_resource_links *links;
    rmi_type *type;
    rm_request request; /* its strings are the record's */
    char *params;       /* the request's, with a NUL after each and one more at the end; NULL if it has none */
    bool adopted;
    rm_handle copied_for; /* if it is a unique dependency, the resource that asked for it */
    struct {
        void *bytes;
        size_t size;
    } saved; /* for the restore hook */

    /* Guarded by the lock. */
    rmi_phase phase;
    rmi_load_state state;
    rmi_event_node *event; /* allocated ahead, so that the outcome can always be reported */
    rmi_link claims;       /* core/claims.c: of the threads that wait for it */
    rmi_map edges;         /* step/depend.c: a handle, or the hash of a unique request -> the draft's edge to it */
    rmi_trail *trail;      /* what it has read; made with the draft */
    struct {
        uint32_t lane;
        rmi_heap_node node; /* while it is queued; the rank is its priority, negated */
        rmi_link link;      /* while it is unblocked, starved or deferred */
        uint64_t since_us;  /* when it was queued, if a trace is recording; else 0 */
    } queue;                /* core/queue.c */
    struct {
        rm_load *previous, *next; /* among the loads that wait for one download */
    } fetch;                      /* core/fetch.c */
    struct {
        int own; /* what its own requests asked for, apart from its dependants */
        bool has_own;
        bool listed; /* in a worklist, linked through `next` */
        rm_load *next;
        rmi_link dirty;
    } priority; /* core/priority.c */
    struct {
        size_t count;          /* of the edges that it waits for */
        rmi_edge *failed_edge; /* a hard dependency that failed */
        rmi_trail *cycle;      /* the cycle of hard dependencies that it is on */
    } await;                   /* lifecycle/await.c */
    struct {
        rm_load *next;
        rmi_edge *found_by;
    } search; /* lifecycle/cycle.c */
    struct {
        rmi_batch *batch; /* if it replaces data that is still shown */
        rmi_link in_batch, gathered;
        bool is_reload;
        bool own_change; /* it loads even if none of its dependencies changes */
        bool outdated;   /* it is running, and must start over when the step ends */
    } reload;            /* lifecycle/reload.c */

    /* While it is RUNNING these belong to that thread, without the lock. */
    bool urgent; /* a waiting thread runs it, so its read needs no room */
    const char *urls;
    rmi_attempt attempt;
    rmi_held_file file;
    RMI_ARRAY(rmi_file_data) temporaries; /* side files and scratch memory of this call */
};

static inline int rmi_load_priority(const rm_load *load)
{
    return (int)-load->queue.node.rank;
}

/* The edges that it waits on: the old ones while it orders itself after them. */
static inline rmi_edge *rmi_load_edges(const rm_load *load)
{
    const rmi_version *version = load->phase == RMI_PHASE_ORDER ? load->links->current : load->links->draft;
    return version ? version->edges : NULL;
}

typedef struct rmi_waiter {
    rmi_scheduler *scheduler;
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
const rmi_loader *rmi_first_loader(rmi_scheduler *scheduler, rm_type type);
const rmi_loader *rmi_next_loader(const rmi_loader *loader);
void rmi_loaders_free(rmi_scheduler *scheduler);
bool rmi_label_is(const char *label, const char *wanted);
size_t rmi_extension_claimed(const rmi_loader *loader, const char *name);
size_t rmi_type_claims(rmi_scheduler *scheduler, rm_type type, const char *name);

/* buffers.c */
rmi_buffer rmi_buffer_take(rmi_scheduler *scheduler, size_t size, bool exact);
void rmi_file_data_free(rmi_scheduler *scheduler, rmi_file_data *contents);

/* lock.c */
void rmi_wake_waiters(rmi_scheduler *scheduler);
void rmi_warn(rmi_scheduler *scheduler, const char *message);
void rmi_scheduler_sleep(rmi_scheduler *scheduler, rmi_condition *condition, uint64_t deadline_us);

/* event.c */
bool rmi_event_make(rmi_scheduler *scheduler, rmi_resource *resource, rmi_event_node **node);
void rmi_event_post(rmi_scheduler *scheduler, rmi_event_node **node, rm_event_kind kind, rm_result result);
void rmi_event_emit(rmi_scheduler *scheduler, rmi_resource *resource, rm_event_kind kind, rm_result result);
void rmi_event_free(rmi_scheduler *scheduler, rmi_event_node *node);
void rmi_events_free(rmi_scheduler *scheduler);

/* claims.c */
void rmi_claim_leave_runnable(rmi_claim *claim);
void rmi_claim_drop(rmi_claim *claim);
void rmi_claims_notify(rm_load *load);
void rmi_claims_end(rm_load *load);
void rmi_claim_lay(rmi_waiter *w, rm_load *load, bool root);

/* queue.c */
rmi_heap *rmi_heap_of(rm_load *load);
void rmi_enqueue(rm_load *load, uint32_t lane);
bool rmi_has_room(const rmi_scheduler *scheduler, size_t bytes);
bool rmi_must_wait_for_room(const rm_load *load);
void rmi_wake_stalled(rmi_scheduler *scheduler);
void rmi_room_release(rm_load *load);

/* batch.c */
void rmi_batch_review(rmi_scheduler *scheduler, rmi_batch *batch);
void rmi_batch_enter(rmi_batch *batch, rm_load *load);
void rmi_batches_merge(rmi_scheduler *scheduler, rmi_batch *a, rmi_batch *b);
void rmi_batch_merge(rm_load *a, rm_load *b);
void rmi_batch_count(rm_load *load, bool finished);
void rmi_batch_leave(rm_load *load);

/* fetch.c */
uint64_t rmi_next_poll_us(rmi_scheduler *scheduler);
void rmi_fetch_leave(rm_load *load);
void rmi_fetch_ask_again(rm_load *load);
void rmi_fetch_resume(rmi_scheduler *scheduler, rm_load *first);

/* priority.c */
void rmi_priority_mark_dirty(rm_load *load);
void rmi_priorities_recompute(rmi_scheduler *scheduler);
void rmi_priority_pass(rm_load *dependant, rm_load *dependency);

#define RMI_EACH_LOADER(loader, scheduler, type)                                                                       \
    for (const rmi_loader *loader = rmi_first_loader(scheduler, type); (loader) != NULL;                               \
         (loader) = rmi_next_loader(loader))

#endif
