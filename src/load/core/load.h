/* One load in progress: its phases, its states, and all that it has so far.
 *
 * The phase says how far it has come:
 *
 *     ORDER   only a reload: it waits for the reloads of its old dependencies
 *     MAKE    it opens and reads its file, and calls its loader, again after each RM_PENDING
 *     FINISH  it waits for its dependencies, and is finalized
 *
 * The state says where it is kept meanwhile. core/state.c has the legal changes. */
#ifndef RMI_LOAD_LOAD_H
#define RMI_LOAD_LOAD_H

#include "load/scheduler.h"
#include "store/inputs.h"

typedef enum rmi_phase { RMI_PHASE_ORDER, RMI_PHASE_MAKE, RMI_PHASE_FINISH } rmi_phase;

typedef enum rmi_load_state {
    RMI_LOAD_NEW,       /* just made or reset, and in no container */
    RMI_LOAD_QUEUED,    /* in a heap, ready for its next step */
    RMI_LOAD_RUNNING,   /* a thread runs that step, without the lock */
    RMI_LOAD_WAITING,   /* for dependencies; reached through their edges */
    RMI_LOAD_UNBLOCKED, /* they have settled, and the next drain moves it on */
    RMI_LOAD_HELD,      /* a reload, until the change that caused it has been gone through in full */
    RMI_LOAD_FETCHING,  /* it waits for a download */
    RMI_LOAD_STARVED,   /* it waits for memory from its type's allocator */
    RMI_LOAD_DEFERRED,  /* its finalize returned RM_PENDING */
    RMI_LOAD_STAGED,    /* a finished reload, until the rest of its batch has finished */
    RMI_LOAD_STATES
} rmi_load_state;

/* Where the data comes from. step/from_*.c and step/step.c have the code. */
typedef enum rmi_maker {
    RMI_FROM_FILE,
    RMI_FROM_BYTES,     /* its holder gave it its file */
    RMI_FROM_NOTHING,   /* its loader needs no file */
    RMI_FROM_VIRTUAL,   /* the target of a virtual name */
    RMI_FROM_CONTAINER, /* it is a part of another resource */
    RMI_FROM_ORIGINAL,  /* it is a unique copy, cloned from the shared resource */
    RMI_FROM_SAVE       /* the bytes in a saved bank */
} rmi_maker;

typedef struct rmi_event_node rmi_event_node;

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

    /* step/call.c */
    rm_result error;      /* once set, the load fails whatever the callback returns */
    char *message;        /* the reason, in memory from the manager's allocator */
    char *missing_name;   /* likewise: if the reason is a missing file, its name, for the hint that the message lacks */
    bool saw_cancel;      /* rm_load_cancelled has returned true */
    bool saw_previous;    /* rm_load_previous has returned data */
    bool declared_new;    /* this call has declared a dependency that no earlier call did */
    uint8_t pauses;       /* how often its finalize has returned RM_PENDING, up to a cap */
    bool has_input_edges; /* it has declared an RM_DEPEND_INPUT */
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
    bool whole;     /* contents is the whole file, and not just its head */
    bool is_shared; /* the stream now belongs to the draft's shared bytes */
    bool lent;      /* the loader has been given a pointer into contents */
    size_t read;    /* while contents is being filled, step by step, how much of it is there */
    bool filling;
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
    rmi_inputs *inputs;    /* what it has read; made with the draft */
    /* Most loads read only their own file, and the name index finds them by that. So it is noted here, and becomes one
     * of the inputs only if those come to matter. */
    struct {
        bool is_noted;
        rmi_origin origin;
    } own_file;
    rmi_opening opening; /* step/file.c */
    struct {
        uint32_t lane;
        rmi_heap *heap;     /* the one that it is queued in */
        rmi_heap_node node; /* its place there; the rank is always its priority, negated */
        rmi_link link;      /* while it is unblocked, held, fetching, starved or deferred */
        uint64_t retry_us;  /* while it is deferred, when a wait may call its finalize again */
        uint64_t since_us;  /* when it was queued, if a trace is recording; else 0 */
    } queue;                /* core/queue.c */
    struct {
        rmi_link link;                 /* among the loads that have a file open */
        size_t read_bytes;             /* its share of the bytes in flight */
        size_t backlog_bytes;          /* its share of the bytes that await a finalize */
        bool has_file;                 /* it counts among the open files */
        bool overtook;                 /* its read_bytes come from the reserve */
        bool awaited;                  /* another load has waited for it */
        bool favoured;                 /* it is awaited or urgent, so it uses the backlog's second allowance */
        bool in_backlog, in_allowance; /* where backlog_bytes are counted now */
    } room;                            /* core/room.c */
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
        rmi_edge *first;       /* while it is waiting, it waits for no edge before this one */
        rmi_edge *failed_edge; /* a hard dependency that failed */
        rmi_inputs *cycle;     /* the cycle of hard dependencies that it is on */
    } await;                   /* lifecycle/await.c */
    struct {
        uint64_t mark; /* each search takes a new one from the store, so it need not clear the old ones */
        rm_load *next;
        rmi_edge *found_by;
    } search; /* lifecycle/cycle.c */
    struct {
        rmi_batch *batch; /* if it replaces data that is still shown */
        rmi_link in_batch, gathered;
        uint64_t held_until; /* it stays in the ORDER phase until so many changes have ended */
        bool is_reload;
        bool own_change; /* it loads even if none of its dependencies changes */
        bool outdated;   /* it is running, and must start over when the step ends */
    } reload;            /* lifecycle/reload.c */

    /* While it is RUNNING these belong to that thread, without the lock. */
    bool needs_no_room;   /* a waiting thread runs it, and may exceed the limits for it */
    uint64_t deadline_us; /* of the update or pump that runs it */
    const char *urls;
    rmi_attempt attempt;
    rmi_held_file file;
    RMI_ARRAY(rmi_file_data) temporaries; /* side files and scratch memory of this call */
};

/* What a load has made so far. It has a draft, and is not staged. */
static inline rmi_product *rmi_load_product(const rm_load *load)
{
    RMI_ASSERT(rmi_product_of(load->links->draft));
    return load->links->draft->product;
}

static inline int rmi_load_priority(const rm_load *load)
{
    return (int)-load->queue.node.rank;
}

/* Whether the change that started a reload is still being worked through, and may reach more of its dependencies. */
static inline bool rmi_load_is_held(const rm_load *load)
{
    return load->reload.held_until > load->scheduler->batches.ended && load->links->current &&
           load->links->current->edges;
}

/* Whether its data will go through its type's finalize. An alias is only known to be one once its loader has run. */
static inline bool rmi_load_needs_finalize(const rm_load *load)
{
    return load->type->desc.finalize && !load->adopted && !load->attempt.alias &&
           load->attempt.maker != RMI_FROM_VIRTUAL && load->attempt.maker != RMI_FROM_CONTAINER;
}

/* The edges that it waits on: its draft's or, in the ORDER phase, those of the data that it will replace. */
static inline rmi_edge *rmi_load_edges(const rm_load *load)
{
    const rmi_version *version = load->phase == RMI_PHASE_ORDER ? load->links->current : load->links->draft;
    return version ? version->edges : NULL;
}

#endif
