/* The layer of how a load begins, waits, ends and starts over. */
#ifndef RMI_LOAD_LIFECYCLE_H
#define RMI_LOAD_LIFECYCLE_H

#include "load/core/core.h"

/* load.c */
rm_load *rmi_load_create(rmi_scheduler *scheduler, rmi_resource *resource);
void rmi_load_reset(rm_load *load);
void rmi_load_destroy(rm_load *load);
bool rmi_load_cancel(rm_load *load);
bool rmi_is_loading(const rmi_resource *resource);
rmi_version *rmi_latest_version(rmi_resource *resource);
void rmi_load_unblock(rm_load *load);
void rmi_load_stop_awaiting(rm_load *load, rmi_edge *edge);

/* cycle.c */
void rmi_break_cycles(rm_load *load);
void rmi_join_cycle(rm_load *load, rmi_trail *failure);

/* await.c */
void rmi_load_park(rm_load *load);
void rmi_wake_dependants(rmi_resource *resource);
void rmi_load_begin(rm_load *load);

/* reload.c */
bool rmi_reload_outdated_holders(rmi_scheduler *scheduler, rmi_resource *resource);

/* finish.c */
void rmi_load_show(rm_load *load);
void rmi_load_complete(rm_load *load);
void rmi_load_end_in_failure(rm_load *load);
void rmi_load_proceed(rm_load *load);

/* removal.c */
void rmi_remove_cached(rmi_scheduler *scheduler, rmi_resource *resource, rm_evict_reason reason);
void rmi_remove_cycle(rmi_scheduler *scheduler, size_t *budget);
void rmi_make_room_for_resource(rmi_scheduler *scheduler);

/* request.c */
rmi_resource *rmi_request_dependency(rm_load *dependant, const rmi_key *key, const rm_request *request);

/* unload.c */
void rmi_payload_free(rmi_scheduler *scheduler, const rmi_version *version, rmi_payload *payload);
void rmi_version_empty(rmi_scheduler *scheduler, rmi_version *version);
void rmi_version_dispose(rmi_scheduler *scheduler, rmi_version *version);

#endif
