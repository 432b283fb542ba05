/* The scheduler's second layer: how a load begins, waits for its dependencies, ends and starts over. Each file calls
 * only those listed before it. Every function needs the lock, and only those of unload.c release it. */
#ifndef RMI_LOAD_LIFECYCLE_H
#define RMI_LOAD_LIFECYCLE_H

#include "load/core/core.h"

/* ---- load.c ---- */

/* A NEW load for a resource that has none. NULL without memory. */
rm_load *rmi_load_create(rmi_scheduler *scheduler, rmi_resource *resource);
/* Finished data keeps only the handle of a LINK, and nothing of an INPUT, whose files `inputs` watches unless it is
 * NULL. */
void rmi_release_unkept_dependencies(rmi_store *store, rmi_version *version, rmi_inputs *inputs);
/* Drops all that it has done, and makes it NEW. rmi_load_begin follows. */
void rmi_load_reset(rm_load *load);
void rmi_load_destroy(rm_load *load);
/* Destroys a load. Returns false, and keeps it, if its resource is wanted or its staged data is watched. */
bool rmi_load_cancel(rm_load *load);
/* Moves own_file, if it is noted, to the inputs. False without memory. */
bool rmi_load_list_own_file(rm_load *load);
/* Whether a resource has a load that is not staged yet. */
bool rmi_is_loading(const rmi_resource *resource);
/* The staged version if there is one, else the current one, which may be NULL. The resource is not compact. */
rmi_version *rmi_latest_version(rmi_resource *resource);
/* Ends a load's wait for all its dependencies, or for one. The next drain moves it on. */
void rmi_load_unblock(rm_load *load);
void rmi_load_stop_awaiting(rm_load *load, rmi_edge *edge);

/* ---- cycle.c ---- */

/* Fails or breaks the cycles through a load that has just begun to wait. */
void rmi_break_cycles(rm_load *load);
/* For a load whose dependency has failed. If that failure comes from a cycle which this load is on too, it fails with
 * that cycle. failure may be NULL. */
void rmi_join_cycle(rm_load *load, rmi_inputs *failure);

/* ---- await.c ---- */

/* Queues a NEW load or, if it is in a batch, has it wait for the reloads of its old dependencies. */
void rmi_load_begin(rm_load *load);
/* Has a load wait for those of its dependencies that have not settled. */
void rmi_load_park(rm_load *load);
/* Tells the loads that wait for a resource that it has settled. */
void rmi_wake_dependants(rmi_resource *resource);

/* ---- reload.c ---- */

/* Whether a resource has a load that will read its files, or is reading them, whatever its dependencies do. What its
 * last load read then no longer matters. */
bool rmi_will_read_again(const rmi_resource *resource);
/* Adds to the round the holders that were built on another version than a resource now shows. */
void rmi_reload_add_outdated_holders(rmi_scheduler *scheduler, rmi_resource *resource);

/* ---- finish.c ---- */

/* Makes the draft the current version. */
void rmi_load_show(rm_load *load);
/* For a load whose data is complete: shows it, or stages it if it is in a batch. */
void rmi_load_complete(rm_load *load);
/* Ends it with attempt.error and attempt.message, or for its failed dependency or its cycle. It starts over instead if
 * the cause may be out of date. */
void rmi_load_end_in_failure(rm_load *load);
/* Moves an UNBLOCKED load on. */
void rmi_load_proceed(rm_load *load);

/* ---- removal.c ---- */

void rmi_remove_cached(rmi_scheduler *scheduler, rmi_resource *resource, rm_evict_reason reason);
void rmi_remove_cycle(rmi_scheduler *scheduler, size_t *budget);
void rmi_make_room_for_resource(rmi_scheduler *scheduler);

/* ---- request.c ---- */

/* rmi_scheduler_request, for a dependency. */
rmi_resource *rmi_request_dependency(rm_load *dependant, const rmi_key *key, const rm_request *request);
/* Makes a resource whose file is embedded, and queues its load. Unless this fails, the resource takes the file over. */
rmi_resource *rmi_request_embedded(rm_load *holder, const rmi_key *key, int priority, rmi_embedded *embedded);

/* ---- unload.c ---- */

/* These run the host's callbacks, so they are called without the lock. rmi_product_free_uploaded frees what the loader
 * made and kept, but leaves large blocks to a worker, since the finalize's thread has a frame to keep.
 * rmi_product_empty frees it all at once, and what the finalize made too. */
void rmi_product_cancel_finalize(rmi_product *product, bool device_lost);
void rmi_product_free_uploaded(rmi_scheduler *scheduler, rmi_product *product);
void rmi_product_empty(rmi_scheduler *scheduler, rmi_product *product);
/* Runs the type's dispose on a finalized version, or the cancel of an unfinished one. Unlocks. */
void rmi_version_dispose(rmi_scheduler *scheduler, rmi_version *version);

#endif
