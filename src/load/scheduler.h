/* The scheduler's state, and the functions that the manager calls. The layers in the folders beside this file implement
 * them: core, lifecycle, step, upkeep and threads, each over those before it.
 *
 * The scheduler shares the store's mutex, "the lock". Every function here needs it, unless it says otherwise. One that
 * says "unlocks" releases it for a while, so whatever the caller holds no reference to may change or be freed. */
#ifndef RMI_LOAD_SCHEDULER_H
#define RMI_LOAD_SCHEDULER_H

#include "base/log.h"
#include "load/changes.h"
#include "load/trace.h"
#include "store/holds.h"
#include "store/observer.h"
#include "store/parts.h"
#include "store/preferences.h"
#include "store/resource.h"
#include "store/review.h"
#include "store/version.h"

#include <resmgr/load.h>
#include <resmgr/stream.h>

#define RMI_POOLED_BUFFERS 16

typedef struct rmi_loader rmi_loader;
typedef struct rmi_batch rmi_batch;

typedef struct rmi_buffer {
    void *memory;
    size_t capacity;
} rmi_buffer;

/* core/buffers.c: large read and scratch buffers, kept between loads because fresh memory costs a page fault every 4
 * KiB. */
typedef struct rmi_buffers {
    rmi_mutex mutex;
    rmi_buffer kept[RMI_POOLED_BUFFERS];
    size_t count, bytes;
    uint32_t idle_updates; /* idle updates since a load last wanted one */
} rmi_buffers;

/* Whether a type's loaders call rm_load_keep_bytes. A pooled buffer may be far larger than the file, so only a type
 * that is known not to keep its bytes gets one. */
typedef enum rmi_keeping { RMI_KEEPING_UNKNOWN, RMI_KEEPS_NOTHING, RMI_KEEPS_BYTES } rmi_keeping;

/* core/registry.c. It is read without the lock. */
typedef struct rmi_registry {
    RMI_ATOMIC(rmi_loader *) loaders[RM_MAX_TYPES + 1]; /* each type's, the latest first; at 0 those for any type */
    RMI_ATOMIC(uint8_t) keeping[RM_MAX_TYPES + 1];      /* each type's rmi_keeping */
    RMI_ATOMIC(bool) has_fileless;                      /* some loader has no_file */
} rmi_registry;

/* core/lock.c: the threads that sleep, and the wake-ups and warnings that the next unlock sends. */
typedef struct rmi_wakes {
    size_t new_work; /* steps for any lane that no thread has been woken for */
    size_t stalled;  /* wake-ups that were spent without running a step, and are still owed */
    size_t resumed;  /* those of them that the next unlock sends again */
    uint32_t idle_workers, sleeping_waiters;
    uint32_t waiters_for_room; /* the sleeping waiters that a limit holds back */
    rmi_condition work;        /* workers sleep on it */
    rmi_condition progress;    /* waiters sleep on it */
    rmi_text warnings;         /* each ends with a NUL */
} rmi_wakes;

/* core/state.c and core/queue.c: the containers that hold loads between their steps. */
typedef struct rmi_queues {
    RMI_ATOMIC(uintptr_t) threads[RMI_QUEUES]; /* the thread that serves each queue; read without the lock */
    uint32_t count;                            /* the main thread's queue, and those from rm_queue_create */
    uint64_t requests;                         /* numbers the loads in the order of their requests */
    /* Loads whose next step can run. Those for any lane are spread over several heaps, by which limit may hold them up,
     * so that the first of one heap never blocks loads that could run. */
    rmi_heap queued[RMI_LANES];
    rmi_heap with_file;         /* their file is open, so no limit holds them up */
    rmi_heap finalized;         /* their data will await a finalize */
    rmi_heap finalized_awaited; /* the same, and another load waits for them */
    rmi_link deferred[RMI_QUEUES];
    uint64_t deadline_us[RMI_QUEUES]; /* of each queue's latest update or pump */
    rmi_link starved, unblocked, held;
    bool freed_last[RMI_LANES]; /* makes a lane's loads and frees take turns */
} rmi_queues;

/* core/room.c: how much of what rm_limits allows is in use. */
typedef struct rmi_room {
    rmi_link loads; /* those with a file open */
    uint32_t open_files;
    size_t bytes_in_flight;
    size_t reserve_bytes;                /* those of them that urgent loads have taken beyond the limit */
    size_t backlog_count, backlog_bytes; /* loads whose data awaits its finalize */
    size_t favoured_bytes;               /* of those, the favoured ones that wait for nothing else */
    int backlog_priority;                /* the lowest that has been in the backlog since it was last empty */
} rmi_room;

/* Loads start from several heaps, at several priorities, and in waits from anywhere in a heap. */
#define RMI_WINDOWS 8
#define RMI_WINDOW_BATCHES 8

/* step/read_ahead.c: the queued loads of one heap and one priority whose files the sources have been told of. */
typedef struct rmi_window {
    const rmi_heap *heap;
    int64_t rank;
    size_t count;                            /* of its batches */
    uint64_t starts[RMI_WINDOW_BATCHES + 1]; /* each batch's place in the order of requests, and then the end */
} rmi_window;

typedef struct rmi_read_ahead {
    rmi_window windows[RMI_WINDOWS];
    uint32_t oldest;        /* the window that a new one replaces */
    bool is_busy;           /* a thread is telling the sources, and no other touches the windows meanwhile */
    uint32_t warm_batches;  /* in a row, up to a cap */
    uint32_t skipped;       /* counts the loads that began during a rest */
    uint64_t rest_until_us; /* 0 unless it rests, since the files seem to be in memory */
} rmi_read_ahead;

/* What started a change that is worked through in slices: a poll of the sources, or a call of the host's. */
typedef enum rmi_cause { RMI_BY_POLL, RMI_BY_CALL, RMI_CAUSES } rmi_cause;

/* core/batch.c and lifecycle/reload.c */
typedef struct rmi_batches {
    rmi_link finished; /* batches that wait for an update to show them */

    /* The round of reloads that is being put together, within one hold of the lock. */
    rmi_link gathered;    /* the loads that it will start or restart */
    rmi_batch *gathering; /* the batch that they join */
    rmi_inputs *stale;    /* inputs whose owners and includers are yet to be gathered */
    uint64_t round;
    bool out_of_memory;

    /* Changes that take several rounds. */
    rmi_batch *open[RMI_CAUSES]; /* the batch that the next slice joins, which is not shown meanwhile */
    bool is_large[RMI_CAUSES];   /* the change has filled a batch, so its further slices are shown separately */
    rmi_batch **slice;           /* one of those, while a slice is being gathered; else NULL */
    uint64_t ended;              /* counts the changes that have ended, each of which lets the held loads go on */
} rmi_batches;

/* core/fetch.c: downloads, and the thread that polls the sources. */
typedef struct rmi_io {
    void (*serve)(void *scheduler); /* the thread's function, which lies in a higher layer */
    rmi_thread thread;
    rmi_condition wake;
    bool has_thread;
    bool polling;         /* some thread is polling now; only one may */
    rmi_link fetchers;    /* every load that waits for a download */
    rmi_big_map fetching; /* a name's id -> the loads that wait for its download */
    uint64_t arrivals;    /* counts the events after which a pending open may give another answer */
    rmi_text cancels;     /* names that nobody waits for any more; each ends with a NUL */
} rmi_io;

typedef struct rmi_scheduler {
    /* Fixed once the manager is made. */
    rm_manager *manager;
    rmi_store *store;
    rmi_vfs *vfs;
    const rmi_log *log;
    rm_config config; /* with the workers counted and the limits filled in */
    struct {
        rmi_thread *threads;
        uint32_t started;
    } workers; /* threads/workers.c */

    /* Used without the lock. */
    RMI_ATOMIC(bool) stopping;
    RMI_ATOMIC(uint32_t) locks_asked, locks_got; /* core/lock.c: they differ while a thread is blocked on the lock */
    rmi_registry registry;
    rmi_buffers buffers;
    rmi_tracer tracer;

    /* Guarded by the lock. */
    rmi_link callbacks; /* core/callback.c: those that have not returned yet */
    rmi_wakes wakes;
    rmi_queues queues;
    rmi_room room;
    rmi_read_ahead read_ahead;
    rmi_batches batches;
    rmi_io io;
    rmi_change_work changes;
    rmi_link dirty_priorities;       /* core/priority.c: loads whose priority must be recomputed */
    rmi_link events;                 /* core/event.c: those not sent yet, oldest first */
    rmi_choices choices[RMI_LAYERS]; /* the targets of virtual names; manager/virtual.c sets them */
    struct {
        rm_eviction_hook hook;
        void *user;
        size_t shortfall; /* bytes still to evict for a load that had no memory */
    } eviction;           /* upkeep/evict.c */
    struct {
        uint64_t update;
        size_t spent; /* in that update */
    } planning;       /* upkeep/moves.c */
} rmi_scheduler;

/* ---- Starting and stopping. Only rmi_scheduler_free_unwanted needs the lock. ---- */

/* The scheduler starts zeroed. Even if this fails, stop and free must follow. */
rm_result rmi_scheduler_start(rmi_scheduler *scheduler, rm_manager *manager, rmi_store *store, rmi_vfs *vfs,
                              const rmi_log *log, const rm_config *config);
/* Joins the threads, which first finish the callbacks that they are in. */
void rmi_scheduler_stop(rmi_scheduler *scheduler);
/* After the stop: frees all that is unreferenced, on this thread. Unlocks. */
void rmi_scheduler_free_unwanted(rmi_scheduler *scheduler);
/* Cancels all loads and frees all resources, dependants first. Groups and pins are gone by now. */
void rmi_scheduler_free(rmi_scheduler *scheduler);

/* ---- The lock ---- */

void rmi_scheduler_lock(rmi_scheduler *scheduler);

/* Releases the lock, then wakes threads for new work and logs the queued warnings. */
void rmi_scheduler_unlock(rmi_scheduler *scheduler);
/* For long work, between two slices: lets the threads that are blocked on the lock have it first. Unlocks. */
void rmi_scheduler_yield(rmi_scheduler *scheduler);

#define RMI_ASSERT_SCHEDULER_LOCKED(scheduler) RMI_ASSERT_LOCKED(&(scheduler)->store->mutex)

/* ---- Calling the host ---- */

typedef enum rmi_callback_kind {
    RMI_LOAD_CALLBACK, /* a loader, a type's hook or the eviction hook: it may not block */
    RMI_VISIT          /* on_event, or the visit of a listing: it may not update or destroy the manager */
} rmi_callback_kind;

/* A call of the host's code that has not returned yet. It lives on the caller's stack. */
typedef struct rmi_callback {
    rmi_link link;
    rmi_callback_kind kind;
    uintptr_t thread, stack; /* where it began */
    const rm_manager *outer; /* rmi_callback_hint before it */
} rmi_callback;

/* Unless this is a manager, the thread is inside none of that manager's load callbacks. It spares the hit path a call
 * of rmi_in_callback. */
extern RMI_THREAD_LOCAL const rm_manager *rmi_callback_hint;

/* These go around a callback. The first lets go of the lock, and the second takes it again, on whichever thread the
 * callback returns. */
void rmi_callback_begin(rmi_scheduler *scheduler, rmi_callback *callback, rmi_callback_kind kind);
void rmi_callback_end(rmi_scheduler *scheduler, rmi_callback *callback);
/* Whether the caller is inside a callback of that kind. */
bool rmi_in_callback(rmi_scheduler *scheduler, rmi_callback_kind kind);

/* ---- Lanes: the sets of threads that may run a step. Neither function needs the lock. ---- */

/* Whether workers or a job system run the steps of RMI_ANY_LANE, so that an update doesn't. */
static inline bool rmi_scheduler_has_workers(const rmi_scheduler *scheduler)
{
    return scheduler->config.workers || scheduler->config.wake;
}

/* Whether this thread may run a lane's steps. */
static inline bool rmi_scheduler_on_lane(rmi_scheduler *scheduler, uint32_t lane)
{
    return lane == RMI_ANY_LANE || rmi_atomic_load_relaxed(&scheduler->queues.threads[lane]) == rmi_thread_id();
}

/* ---- Loaders ---- */

rm_result rmi_loader_add(rmi_scheduler *scheduler, const rm_loader_desc *desc);
/* Neither needs the lock. */
size_t rmi_loaders_remove(rmi_scheduler *scheduler, const void *user);
rm_type rmi_type_for_name(rmi_scheduler *scheduler, const char *name);

/* ---- Asking for resources. None gives a reference: the caller retains, holds or touches the result. ---- */

/* Finds a resource, or makes it and queues its load. Only unique, priority and placeholder are read from the request.
 */
rmi_resource *rmi_scheduler_request(rmi_scheduler *scheduler, const rmi_key *key, const rm_request *request);
rmi_resource *rmi_scheduler_adopt(rmi_scheduler *scheduler, const rmi_key *key, const rmi_payload *payload);
/* Queues a load through the type's restore hook, from a copy of `saved`. flags is RMI_UNIQUE or RMI_ADOPTED. */
rmi_resource *rmi_scheduler_restore(rmi_scheduler *scheduler, const rmi_key *key, uint8_t flags, rm_bytes saved);
/* Does nothing to a resource that isn't loading. */
void rmi_scheduler_set_priority(rmi_resource *resource, int priority, bool only_raise);

/* ---- Running ---- */

/* Does one slice of each worklist: moves unblocked loads on, reviews releases, and cancels the loads that nobody wants.
 * Says whether there is more. */
bool rmi_scheduler_drain(rmi_scheduler *scheduler);
/* Whether the worklists still have loads. Releases don't count. */
bool rmi_scheduler_has_loads_to_drain(const rmi_scheduler *scheduler);
/* Drains all that is listed so far, without unlocking. */
void rmi_scheduler_drain_all(rmi_scheduler *scheduler);
/* For a call that reports or frees what is unreferenced: drains all, and finds the orphaned cycles. Large ones get only
 * search_slices, which is RMI_BRIEF_SEARCH in a call that a game may make each frame. Unlocks between slices. */
void rmi_scheduler_catch_up(rmi_scheduler *scheduler, size_t search_slices);
#define RMI_BRIEF_SEARCH 16
/* Each does one step of its kind, and says whether there was one. All but the commit unlock. The first runs a load's
 * step, and the second disposes of or frees dead data. */
bool rmi_scheduler_step(rmi_scheduler *scheduler, uint32_t lane);
bool rmi_scheduler_free_step(rmi_scheduler *scheduler, uint32_t lane);
/* Either of those two. They take turns, so that neither loads nor unloads wait behind a long run of the other. */
bool rmi_scheduler_work(rmi_scheduler *scheduler, uint32_t lane);
bool rmi_scheduler_send_event(rmi_scheduler *scheduler);
bool rmi_scheduler_commit(rmi_scheduler *scheduler);
bool rmi_scheduler_evict_step(rmi_scheduler *scheduler);
bool rmi_scheduler_move_step(rmi_scheduler *scheduler); /* between levels of detail */
/* Evicts for the loads whose allocator had no memory, and retries or fails them. */
bool rmi_scheduler_relieve_starved(rmi_scheduler *scheduler, bool in_wait);
/* For the start of an update or a pump: notes when it should end, and queues the lane's deferred finalizes again. */
void rmi_scheduler_begin_turn(rmi_scheduler *scheduler, uint32_t lane, uint64_t deadline_us);
/* Works or sleeps until none of the resources is pending. Gives RM_OK or, without a message, RM_ERR_TIMEOUT. Unlocks.
 */
rm_result rmi_scheduler_wait(rmi_scheduler *scheduler, const rm_handle *handles, size_t count, uint32_t timeout_us);

/* For the main thread. Both unlock. */
size_t rmi_scheduler_collect(rmi_scheduler *scheduler);
size_t rmi_scheduler_trim(rmi_scheduler *scheduler, size_t bytes);
/* The first is for an idle update, and frees one pooled buffer once none has been wanted for a while. The second frees
 * them all. Neither needs the lock. */
void rmi_buffers_idle(rmi_scheduler *scheduler);
void rmi_buffers_free(rmi_scheduler *scheduler);

/* ---- Reloading ---- */

/* A round of reloads: any number of adds and then a start, within one hold of the lock. Dependants are added by the
 * start. rmi_reload_add returns false if memory ran out for that resource, and rmi_reload_start if it did anywhere in
 * the round. */
bool rmi_reload_add(rmi_scheduler *scheduler, rmi_resource *resource);
/* Adds the resource that owns these inputs, and the failures that include them. */
void rmi_reload_add_inputs(rmi_scheduler *scheduler, rmi_inputs *inputs);
bool rmi_reload_start(rmi_scheduler *scheduler);

/* A large change takes several rounds, with the lock released in between. Call slice_begin and slice_end around each
 * round, in place of rmi_reload_start, and slices_done after the last. Dependants are held until then, so that each
 * reloads once. */
void rmi_reload_slice_begin(rmi_scheduler *scheduler, rmi_cause cause);
bool rmi_reload_slice_end(rmi_scheduler *scheduler);
void rmi_reload_slices_done(rmi_scheduler *scheduler, rmi_cause cause);

/* Reloads what a change to a mount has made stale, or leaves that to the end of the open rm_begin_mounts. Unlocks. */
void rmi_mount_changed(rmi_scheduler *scheduler, rmi_mount_change change);
void rmi_mounts_begin(rmi_scheduler *scheduler);
/* False if there was no matching rmi_mounts_begin. Unlocks. */
bool rmi_mounts_end(rmi_scheduler *scheduler);
/* Reloads the virtual resources whose target is now another, and the failures that came from them: for all choices,
 * which unlocks, or for the one with an rmi_choice_id. False if memory ran out. */
bool rmi_reload_changed_virtuals(rmi_scheduler *scheduler);
bool rmi_reload_changed_choice(rmi_scheduler *scheduler, rm_id choice);
/* As rm_device_lost, for the types that are marked. Unlocks. */
void rmi_scheduler_lose_device(rmi_scheduler *scheduler, const bool types[RM_MAX_TYPES + 1]);

/* ---- Watching and downloading ---- */

/* Says that a source may want polling sooner than it did, and starts the I/O thread if one is needed now. */
void rmi_poll_soon(rmi_scheduler *scheduler);
/* Polls the sources, if they are due, there is no I/O thread, and no other thread is at it. Says whether it did.
 * Unlocks. */
bool rmi_poll_here(rmi_scheduler *scheduler, uint32_t wait_us);
/* Checks a few of the names that polls have reported, on the same terms. Unlocks. */
bool rmi_check_changes_here(rmi_scheduler *scheduler);
/* Opens a file for a stream, and waits if it has to be downloaded. Unlocks. */
rm_result rmi_scheduler_open(rmi_scheduler *scheduler, const rm_file_request *request, rm_stream **stream);

#endif
