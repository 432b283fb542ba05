/* The scheduler's third layer: running one step of a load. A step runs without the lock, and owns the load's attempt,
 * its file and its draft's data meanwhile. A function that needs more takes the lock itself, unless it says otherwise.
 * Each file calls only those listed before it. */
#ifndef RMI_LOAD_STEP_H
#define RMI_LOAD_STEP_H

#include "load/lifecycle/lifecycle.h"

#define RMI_HEAD_SIZE 4096 /* of a file, for probes */

/* How a step ended. */
typedef enum rmi_outcome {
    RMI_STEP_GOES_ON, /* it has not: only the parts of a step return this */
    RMI_STEP_MADE,
    RMI_STEP_FINALIZED,
    RMI_STEP_FAILED,
    RMI_STEP_AGAIN,     /* the loader wants another call once its dependencies have settled */
    RMI_STEP_LATER,     /* the finalize wants another call */
    RMI_STEP_FETCH,     /* a file must be downloaded first */
    RMI_STEP_HAND_OVER, /* it goes on in attempt.next_lane, with its file still open */
    RMI_STEP_REQUEUE,   /* it goes on in any lane, and opens its file again */
    RMI_STEP_OUTDATED   /* the file changed between two calls of the loader */
} rmi_outcome;

/* ---- call.c ---- */

/* False, with the last error set, for NULL. */
bool rmi_check_load(const rm_load *load);
/* Records the thread's last error on the load, unless it has one. The load then fails whatever its callback returns. */
rmi_outcome rmi_fail_with_last_error(rm_load *load);
/* These go around a loader or a hook. The second turns its result into an outcome. */
void rmi_call_begin(rm_load *load);
rmi_outcome rmi_call_end(rm_load *load, rm_result result);

/* ---- choose.c ---- */

/* What it takes to choose among the loaders that could serve a load. */
typedef struct rmi_choice_needs {
    bool head;        /* one has a probe, which needs the start of the file */
    bool main_thread; /* one of those probes must run there */
    bool may_stream;  /* one streams, so the file must not be read whole beforehand */
} rmi_choice_needs;

rmi_choice_needs rmi_choice_needs_of(rm_load *load);
/* Sets attempt.loader, or the last error. */
rm_result rmi_choose_loader(rm_load *load);

/* ---- file.c ---- */

/* Says which file the load is about to open. The name lives until then. Needs the lock. */
void rmi_opening_begin(rm_load *load, const char *name, rm_id id);
/* Opens that file, and records it among the load's inputs. RM_PENDING sets attempt.download. */
rm_result rmi_load_open(rm_load *load, const char *urls, rm_stream **stream, rmi_origin *origin);
/* Fails with RM_ERR_LIMIT for a file that is too large to load whole. */
rm_result rmi_check_file_size(const rm_load *load, const rm_stream *stream);
/* Read the first bytes of a file, or all of a side file. */
rm_result rmi_read_start(rmi_scheduler *scheduler, rm_stream *stream, size_t size, bool exact, rmi_file_data *contents);
rm_result rmi_read_whole(rm_load *load, rm_stream *stream, rmi_file_data *contents);
/* Reads the rest of the load's own file into load->file, or only its next piece. */
rm_result rmi_read_own_file(rm_load *load, bool one_piece);
bool rmi_has_whole_file(const rm_load *load);
void rmi_close_file(rm_load *load);

/* ---- depend.c ---- */

/* Declares a dependency. With `relative`, a name that starts with ./ or ../ is relative to the load's. NULL on failure.
 */
rmi_edge *rmi_depend(rm_load *load, const rm_request *request, rm_depend_kind kind, bool relative);
void rmi_undepend(rm_load *load, rmi_edge *edge);
/* The draft's edge to a resource, made now if there is none. Needs the lock. */
rmi_edge *rmi_edge_to(rm_load *load, rmi_resource *target, rmi_edge_kind kind);
/* NULL, with the last error set, if the dependency is pending or has failed. */
const rmi_version *rmi_dependency_version(rm_load *load, rmi_edge *edge);

/* ---- from_*.c: the MAKE phase, for each rmi_maker ---- */

rmi_outcome rmi_make_from_file(rm_load *load); /* or from bytes */
rmi_outcome rmi_make_from_nothing(rm_load *load);
rmi_outcome rmi_make_from_virtual(rm_load *load);
rmi_outcome rmi_make_from_container(rm_load *load);
rmi_outcome rmi_make_from_original(rm_load *load);
/* Calls the type's clone hook: in the MAKE phase or, if the type has a finalize, in its place. */
rm_result rmi_clone_original(rm_load *load);
/* A hash of what a virtual name stands for now; 0 if nothing. Needs the lock. */
uint32_t rmi_virtual_stamp(rmi_scheduler *scheduler, rm_type type, const char *name);

/* ---- read_ahead.c ---- */

/* For a running load whose step has not begun: if that will open its file, it may tell the sources of the files that
 * come next. Needs the lock, and unlocks if it does. */
void rmi_read_ahead_for(rm_load *load);

/* ---- step.c ---- */

/* Runs the next step of a queued or deferred load, which may be gone afterwards. Needs the lock, and unlocks. */
void rmi_load_run(rm_load *load, uint64_t deadline_us, bool needs_no_room);

#endif
