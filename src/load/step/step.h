/* The layer of running one step of a load, outside the lock. */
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

typedef struct rmi_choice_needs {
    bool head, main_thread, may_stream;
} rmi_choice_needs;

/* call.c */
bool rmi_check_load(const rm_load *load);
rmi_outcome rmi_fail_with_last_error(rm_load *load);
void rmi_call_begin(rm_load *load);
rmi_outcome rmi_call_end(rm_load *load, rm_result result);

/* choose.c */
rmi_choice_needs rmi_choice_needs_of(rm_load *load);
rm_result rmi_choose_loader(rm_load *load);

/* file.c */
rm_result rmi_load_open(rm_load *load, const rm_file_request *request, rm_id id, rm_stream **stream,
                        rmi_origin *origin);
rm_result rmi_check_file_size(const rm_load *load, const rm_stream *stream);
rm_result rmi_read_start(rmi_scheduler *scheduler, rm_stream *stream, size_t size, bool exact, rmi_file_data *contents);
rm_result rmi_read_whole(rm_load *load, rm_stream *stream, rmi_file_data *contents);
bool rmi_has_whole_file(const rm_load *load);
rm_result rmi_read_own_file(rm_load *load, bool one_piece);
void rmi_close_file(rm_load *load);

/* depend.c */
rmi_edge *rmi_edge_to(rm_load *load, rmi_resource *target, rmi_edge_kind kind);
rmi_edge *rmi_depend(rm_load *load, const rm_request *request, rmi_edge_kind kind, bool relative);
void rmi_undepend(rm_load *load, rmi_edge *edge);
const rmi_version *rmi_dependency_version(rm_load *load, rmi_edge *edge);

/* from_file.c */
rmi_outcome rmi_make_from_file(rm_load *load);

/* from_virtual.c */
uint32_t rmi_virtual_stamp(rmi_scheduler *scheduler, rm_type type, const char *name);
rmi_outcome rmi_make_from_virtual(rm_load *load);

/* from_container.c */
rmi_outcome rmi_make_from_container(rm_load *load);

/* from_original.c */
rm_result rmi_clone_original(rm_load *load);
rmi_outcome rmi_make_from_original(rm_load *load);

/* step.c */
void rmi_load_run(rm_load *load, bool needs_no_room);

#endif
