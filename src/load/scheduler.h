/* The scheduler, as the manager sees it. It shares the store's mutex, which every function here needs unless it says
 * otherwise. Those that say "unlocks" let go of it while they run callbacks or wait. */
#ifndef RMI_LOAD_SCHEDULER_H
#define RMI_LOAD_SCHEDULER_H

#include "base/log.h"
#include "load/core/trace.h"
#include "store/graph.h"
#include "store/preferences.h"

#include <resmgr/load.h>
#include <resmgr/stream.h>

#define RMI_POOLED_BUFFERS 16

typedef struct rmi_loader rmi_loader;
typedef struct rmi_batch rmi_batch;

typedef struct rmi_buffer {
    void *memory;
    size_t capacity;
} rmi_buffer;

/* Large read and scratch buffers, kept between loads because fresh memory costs a page fault every 4 KiB. */
typedef struct rmi_buffers {
    rmi_mutex mutex;
    rmi_buffer kept[RMI_POOLED_BUFFERS];
    size_t count, bytes;
    uint32_t rests; /* updates with nothing to do since a load last wanted one */
} rmi_buffers;

typedef struct rmi_loads {
    /* Fixed once the manager is made. */
    rm_manager *manager;
    rmi_store *store;
    rmi_vfs *vfs;
    const rmi_log *log;
    rm_config config; /* with the workers counted and the limits filled in */
    rmi_thread *workers;

    /* Used without the lock. */
    RMI_ATOMIC(rmi_loader *) loaders[RMI_MAX_TYPES + 1]; /* each type's, the latest first; at 0 those for any type */
    RMI_ATOMIC(bool) keeps_bytes[RMI_MAX_TYPES + 1];     /* the type's buffers may stay, so they get no slack */
    RMI_ATOMIC(uintptr_t) lane_threads[RMI_QUEUES];
    RMI_ATOMIC(bool) stopping;
    rmi_buffers buffers;
    rmi_tracer tracer;

    uint32_t started_workers, queue_count;
    uint64_t requests;             /* numbers the loads in the order asked for */
    rmi_heap queued[RMI_LANES];    /* loads whose next step can run */
    rmi_heap holding;              /* the same for any lane, but with their file, so that they never wait for room */
    rmi_link deferred[RMI_QUEUES]; /* their finalize asked for a later update */
    bool frees_first[RMI_QUEUES];  /* a queue's finalizes and disposes take turns */
    rmi_link starved;              /* their type's allocator had no memory */
    rmi_link unblocked;            /* their dependencies have just settled; empty after rmi_loads_tidy */
    rmi_link doubted;              /* their priority may have to fall; the same */
    uint32_t open_files;
    size_t bytes_in_flight;
    size_t new_work; /* steps for any lane that no thread has been woken for */
    size_t stalled;  /* threads that were woken, but found no room for a read */
    size_t resumed;  /* of those, to be woken again. Not in new_work, which a thread that takes a step may count down */
    uint32_t idle_workers, sleeping_waiters;
    uint32_t cramped_waiters; /* those of them that wait for room */
    rmi_condition work;       /* for the workers */
    rmi_condition progress;   /* for the waiters */

    rmi_link gathered;         /* the loads of a reload that is being put together */
    rmi_batch *gathering;      /* and their batch */
    rmi_link finished_batches; /* they wait for an update */
    uint64_t sweeps;           /* how many have started */
    rmi_choices choices[RMI_LAYERS];

    void (*serve_io)(void *loads); /* what the I/O thread runs */
    rmi_thread io_thread;
    rmi_condition io;
    bool has_io_thread, polling;
    rmi_map fetching;  /* a name's id -> the loads that wait for its download */
    uint64_t arrivals; /* how often a download has ended */
    rmi_text cancels;  /* names that nobody waits for any more, each with its NUL */

    rmi_link events;
    rmi_text notices; /* warnings to log once the lock is free, each with its NUL */
    rm_eviction_hook eviction_hook;
    void *eviction_user;
} rmi_loads;

/* The manager whose loader, finalize, dispose or unload this thread is inside; else NULL. */
extern RMI_THREAD_LOCAL const rm_manager *rmi_in_callback;

/* ---- Life, without the lock ---- */

/* loads starts zeroed. Even if this fails, stop and free must follow. */
rm_result rmi_loads_start(rmi_loads *loads, rm_manager *manager, rmi_store *store, rmi_vfs *vfs, const rmi_log *log,
                          const rm_config *config);
/* Ends the threads, once their callbacks have returned. */
void rmi_loads_stop(rmi_loads *loads);
/* Once they have ended: frees all that is unreferenced, on this thread. It alone needs the lock, and unlocks. */
void rmi_loads_free_unwanted(rmi_loads *loads);
/* Cancels all loads and frees all resources, dependants first. Groups and pins are gone by now. */
void rmi_loads_free(rmi_loads *loads);

static inline void rmi_loads_lock(rmi_loads *loads)
{
    rmi_lock(&loads->store->mutex);
}

/* Lets go of the lock, then wakes threads for new work and writes the log. */
void rmi_loads_unlock(rmi_loads *loads);

/* Whether other threads than main's run the steps that any thread may. */
static inline bool rmi_loads_offloaded(const rmi_loads *loads)
{
    return loads->config.workers || loads->config.wake;
}

static inline bool rmi_loads_on_lane(rmi_loads *loads, uint32_t lane)
{
    return lane == RMI_ANY_LANE || rmi_atomic_load_relaxed(&loads->lane_threads[lane]) == rmi_thread_id();
}

/* ---- Loaders ---- */

rm_result rmi_loader_add(rmi_loads *loads, const rm_loader_desc *desc);
/* Neither needs the lock. */
size_t rmi_loaders_remove(rmi_loads *loads, const void *user);
rm_type rmi_type_for_name(rmi_loads *loads, const char *name);

/* ---- Asking for resources. Each gives one without a new reference: the caller retains, holds or touches it. ---- */

/* Finds a resource, or makes it and queues its load. Of the request, only unique, priority and placeholder count. */
rmi_resource *rmi_loads_request(rmi_loads *loads, const rmi_key *key, const rm_request *request);
rmi_resource *rmi_loads_adopt(rmi_loads *loads, const rmi_key *key, const rmi_payload *payload);
/* Queues a load through the type's restore hook, from a copy of `saved`. flags is RMI_UNIQUE or RMI_ADOPTED. */
rmi_resource *rmi_loads_restore(rmi_loads *loads, const rmi_key *key, uint8_t flags, rm_bytes saved);
/* Does nothing to a resource that isn't loading. */
void rmi_loads_set_priority(rmi_resource *resource, int priority, bool only_raise);

/* ---- Running ---- */

/* Catches up with releases: cancels what is unwanted, and moves on what was waiting. */
void rmi_loads_tidy(rmi_loads *loads);
/* Each does one step of its kind, and says whether there was one. All but the commit unlock. */
bool rmi_loads_step(rmi_loads *loads, uint32_t lane);
bool rmi_loads_free_step(rmi_loads *loads, uint32_t lane);
bool rmi_loads_send_event(rmi_loads *loads);
bool rmi_loads_commit(rmi_loads *loads);
bool rmi_loads_evict_step(rmi_loads *loads);
bool rmi_loads_relieve(rmi_loads *loads, bool in_wait); /* for loads whose allocator had no memory */
/* Queues the finalize calls that asked for a later update. */
void rmi_loads_resume_deferred(rmi_loads *loads, uint32_t lane);
/* Works until none of the resources is pending, and gives RM_OK or, with no message, RM_ERR_TIMEOUT. Unlocks. */
rm_result rmi_loads_wait(rmi_loads *loads, const rm_handle *handles, size_t count, uint32_t timeout_us);

/* For the main thread. Both unlock. */
size_t rmi_loads_collect(rmi_loads *loads);
size_t rmi_loads_trim(rmi_loads *loads, size_t bytes);
/* For an update with nothing to do: frees one pooled buffer, once none has been wanted for a while. Or frees them all
 * now. Neither needs the lock. */
void rmi_buffers_rest(rmi_loads *loads);
void rmi_buffers_drain(rmi_loads *loads);

/* ---- Reloading ---- */

/* Adds a resource to the reload that rmi_reload_start then starts, in the same hold of the lock. Each is false if it
 * had no memory for some. */
bool rmi_reload_add(rmi_loads *loads, rmi_resource *resource);
bool rmi_reload_add_effects(rmi_loads *loads, rmi_trail *top); /* its owner, and the failures that came from it */
bool rmi_reload_start(rmi_loads *loads);
/* Reloads what was made from a file that another mount now wins, or that `changes`, if given, names. Unlocks. */
rm_result rmi_sweep_files(rmi_loads *loads, const rmi_changes *changes);
/* Reloads the virtual resources whose target is now another, and the failures that came from them: for all choices, or
 * for the one with an rmi_choice_id. */
rm_result rmi_sweep_virtuals(rmi_loads *loads);
rm_result rmi_sweep_choice(rmi_loads *loads, rm_id choice);
/* Unlocks. types says for each type whether it is lost. */
void rmi_loads_lose_device(rmi_loads *loads, const bool types[RMI_MAX_TYPES + 1]);

/* ---- Watching and downloading ---- */

/* Says that a source may want polling sooner, and starts the I/O thread if it is due. */
void rmi_poll_soon(rmi_loads *loads);
/* Polls the sources if they are due and no other thread does it, and says whether it did. Unlocks. */
bool rmi_poll_here(rmi_loads *loads, uint32_t wait_us);
/* Opens a file, and waits if it is being fetched. Unlocks. */
rm_result rmi_loads_open(rmi_loads *loads, const rm_file_request *request, rm_stream **stream);

#endif
