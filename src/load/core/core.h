/* The scheduler's first layer: the containers that hold loads, and the lock that guards them. Nothing here decides how
 * a load ends. Each file calls only those listed before it, and every function needs the lock unless it says otherwise.
 */
#ifndef RMI_LOAD_CORE_H
#define RMI_LOAD_CORE_H

#include "load/core/load.h"

/* ---- registry.c. None of it needs the lock. ---- */

struct rmi_loader {
    rmi_loader *earlier;
    rm_loader_desc desc; /* its strings follow the struct */
    size_t size;
    RMI_ATOMIC(bool) removed;
};

/* A type's loaders, the latest first. Type 0 has those for any type. */
const rmi_loader *rmi_first_loader(rmi_scheduler *scheduler, rm_type type);
const rmi_loader *rmi_next_loader(const rmi_loader *loader);
#define RMI_EACH_LOADER(loader, scheduler, type)                                                                       \
    for (const rmi_loader *loader = rmi_first_loader(scheduler, type); (loader) != NULL;                               \
         (loader) = rmi_next_loader(loader))
/* The length of the longest extension of the name that a loader, or any of a type's loaders, claims; 0 if none. */
size_t rmi_extension_claimed(const rmi_loader *loader, const char *name);
size_t rmi_type_claims(rmi_scheduler *scheduler, rm_type type, const char *name);
/* Whether a request names no subsystem, or the loader's. */
bool rmi_serves_subsystem(const rmi_loader *loader, const rm_request *request);
/* The loader of a type that a request's mimetype or name leads to, without asking any probe; else NULL. */
const rmi_loader *rmi_loader_by_name(rmi_scheduler *scheduler, rm_type type, const rm_request *request, bool has_file);
/* The loader that a request leads to in that way, if it needs no file; else NULL. */
const rmi_loader *rmi_fileless_loader(rmi_scheduler *scheduler, const rm_request *request);
/* Compares mimetypes, subsystems or formats, ignoring case. label may be NULL. */
bool rmi_label_is(const char *label, const char *wanted);
void rmi_loaders_free(rmi_scheduler *scheduler);

/* ---- buffers.c. None of it needs the lock. ---- */

/* A pooled buffer of at least that size or, if exact, a new one. Its memory is NULL if there is none. */
rmi_buffer rmi_buffer_take(rmi_scheduler *scheduler, size_t size, bool exact);
/* Gives the buffer to the pool, and closes the stream. */
void rmi_file_data_free(rmi_scheduler *scheduler, rmi_file_data *contents);

/* ---- shared_bytes.c. None of it needs the lock. ---- */

/* Memory that embedded files lie in, with a count of its users: the version that it was taken from, each embedded
 * resource, and each stream over one. */
typedef struct rmi_shared_bytes {
    RMI_ATOMIC(size_t) references;
    rmi_scheduler *scheduler;
    struct rmi_shared_bytes *next; /* in the list of the version that it was taken from */
    rmi_file_data data;
    const rm_allocator *allocator; /* of data.buffer */
} rmi_shared_bytes;

/* An embedded file that uses a running load's kept bytes or one of its blocks if the bytes lie there, and else a copy.
 * NULL without memory. */
rmi_embedded *rmi_embedded_create(rm_load *load, rm_bytes bytes);
/* These may call a source or an allocator of the host's, so the lock must not be held. */
void rmi_embedded_free(rmi_scheduler *scheduler, rmi_embedded *embedded);
void rmi_shared_bytes_release(void *shared);

/* ---- lock.c ---- */

/* Wakes the threads that sleep in a wait. */
void rmi_wake_waiters(rmi_scheduler *scheduler);
/* Sends again some of the wake-ups that were spent while a limit held the work back. */
void rmi_wake_stalled(rmi_scheduler *scheduler);
/* Logs a warning at the next unlock. */
void rmi_warn(rmi_scheduler *scheduler, const char *message);
/* The same for a failed load. If it lacked a file, missing_name is that name, and the line may get a hint; else NULL.
 */
void rmi_warn_of_failure(rmi_scheduler *scheduler, const char *message, const char *missing_name);
/* Sleeps until the condition is signalled or the deadline comes. It may return early. Unlocks. */
void rmi_scheduler_sleep(rmi_scheduler *scheduler, rmi_condition *condition, uint64_t deadline_us);

/* ---- event.c ---- */

/* Allocates an event for later. *node is NULL if the host has no on_event. False without memory. */
bool rmi_event_make(rmi_scheduler *scheduler, rmi_resource *resource, rmi_event_node **node);
/* Queues such an event, and clears *node. */
void rmi_event_post(rmi_scheduler *scheduler, rmi_event_node **node, rm_event_kind kind, rm_result result);
/* Makes and posts one. Without memory it logs a warning instead. */
void rmi_event_emit(rmi_scheduler *scheduler, rmi_resource *resource, rm_event_kind kind, rm_result result);
/* The same for RM_EVENT_FILE_CHANGED, which has no resource. */
void rmi_event_emit_for_file(rmi_scheduler *scheduler, const char *name);
void rmi_event_free(rmi_scheduler *scheduler, rmi_event_node *node);
void rmi_events_free(rmi_scheduler *scheduler);

/* ---- claims.c ---- */

typedef struct rmi_waiter rmi_waiter;

/* Says that a waiter needs a load. */
typedef struct rmi_claim {
    rmi_waiter *waiter;
    rm_load *load;
    rmi_link of_load, of_waiter;
    rmi_heap *heap; /* the waiter's heap that it is in; else NULL */
    rmi_heap_node node;
    rmi_edge *next_edge; /* while it is expanding */
    bool root;
} rmi_claim;

/* A thread inside a wait. It lives on that thread's stack. */
struct rmi_waiter {
    rmi_scheduler *scheduler;
    /* Each of its claims is in one of these. */
    rmi_link changed;   /* the load has changed state since the waiter last looked */
    rmi_link expanding; /* the load waits for dependencies that the waiter has yet to claim */
    rmi_link quiet;
    rmi_heap runnable; /* quiet claims whose next step this thread can run, by priority */
    rmi_heap paused;   /* the same for deferred finalizes, by when they are due */
    size_t roots;      /* claims on the resources that it was asked to wait for */
    rm_handle exempt;  /* the load that it last ran without regard to the limits */
    bool ran_paused;   /* its last step was a deferred finalize */
    bool greedy;       /* it had no memory for a claim, so it works on any load */
    rmi_claim first;   /* its first claim, which for most waits is the only one, needs no allocation */
};

/* Claims a load, unless the waiter has already. Without memory the waiter becomes greedy. */
void rmi_claim_add(rmi_waiter *waiter, rm_load *load, bool root);
void rmi_claim_leave_heap(rmi_claim *claim);
void rmi_claim_drop(rmi_claim *claim);
/* These tell the threads that wait for a load that its state has changed, or that it has ended. */
void rmi_claims_notify(rm_load *load);
void rmi_claims_end(rm_load *load);

/* ---- batch.c ---- */

/* Reloads that are shown in one step, once all of them are staged. */
struct rmi_batch {
    rmi_link link; /* among the finished ones */
    rmi_link loads;
    size_t count, unfinished;
};

void rmi_batch_enter(rmi_batch *batch, rm_load *load);
/* The load must not be staged. */
void rmi_batch_leave(rm_load *load);
/* Either may be NULL, and nothing happens then. The smaller is freed. */
void rmi_batches_merge(rmi_scheduler *scheduler, rmi_batch *a, rmi_batch *b);
/* Counts a load of a batch as staged, or as no longer staged. */
void rmi_batch_set_staged(rm_load *load, bool staged);
/* Frees a batch that is empty, and lists one that is finished, unless loads may still join it. */
void rmi_batch_check_finished(rmi_scheduler *scheduler, rmi_batch *batch);
/* Clears an element of rmi_batches.open, so that no more loads join its batch, if it has one. */
void rmi_batch_close(rmi_scheduler *scheduler, rmi_batch **open);

/* ---- room.c ---- */

/* Whether the limits keep a load's next step from starting now. */
bool rmi_must_wait_for_room(const rm_load *load);
/* Counts a load whose step is starting among the open files, if it will open one. */
void rmi_room_admit(rm_load *load);
/* Counts a read among the bytes in flight. False if there is no room for it. */
bool rmi_room_reserve(rm_load *load, size_t bytes);
/* Gives back the load's open file and bytes in flight, if it has any. */
void rmi_room_release(rm_load *load);
/* Brings the load's share of the finalize backlog up to date, after a change of its state. */
void rmi_room_count_backlog(rm_load *load);
/* Whether the backlog can hold up the load's next step, and whether it does now. */
bool rmi_adds_to_backlog(const rm_load *load);
bool rmi_backlog_blocks(const rm_load *load);

/* ---- fetch.c ---- */

/* Lists a load under attempt.download.id. False without memory. */
bool rmi_fetch_join(rm_load *load);
/* If it was the last to wait for the download and `cancel` is set, the sources are told at the next poll. */
void rmi_fetch_leave(rm_load *load, bool cancel);
/* When the sources next need polling; RMI_NO_DEADLINE if never. */
uint64_t rmi_next_poll_us(rmi_scheduler *scheduler);

/* ---- state.c ---- */

/* The only way to change a load's state. It moves the load from the old state's container to the new one's. For QUEUED,
 * queue.lane is set beforehand, and for FETCHING rmi_fetch_join has succeeded. */
void rmi_load_change_state(rm_load *load, rmi_load_state state);

/* ---- queue.c ---- */

void rmi_enqueue(rm_load *load, uint32_t lane);
/* Says that another load waits for this one, so that the finalize backlog can't hold it up for good. */
void rmi_mark_awaited(rm_load *load);
/* The queued load of the highest priority that the limits let a lane run now; else NULL. */
rm_load *rmi_first_runnable(rmi_scheduler *scheduler, uint32_t lane);

/* ---- priority.c ---- */

/* Says that a load's priority may now be higher than its dependants warrant. */
void rmi_priority_mark_dirty(rm_load *load);
/* Recomputes the priority of one such load. False if there is none. */
bool rmi_priority_recompute_one(rmi_scheduler *scheduler);
/* For a new dependency. */
void rmi_priority_pass(rm_load *dependant, rm_load *dependency);

#endif
