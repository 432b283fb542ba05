/* Making a virtual resource, as an alias of its target. It runs without the lock. */
#include "load/step/step.h"

#include <string.h>

static const char *chosen_target(rmi_scheduler *scheduler, rm_type type, const char *name)
{
    return rmi_choices_find(scheduler->choices, rmi_type_at(scheduler->store, type)->desc.name, name);
}

uint32_t rmi_virtual_stamp(rmi_scheduler *scheduler, rm_type type, const char *name)
{
    rmi_virtual_name pieces = {0};
    rmi_name_split_virtual(name, &pieces);
    const char *target = chosen_target(scheduler, type, name);
    if (!target && !pieces.fallback)
        return 0;
    rm_id id = target ? rmi_name_id(target, strlen(target)) : rmi_name_id(pieces.fallback, pieces.fallback_length);
    return (uint32_t)id | 1; /* never 0 */
}

/* Appends the name that the virtual stands for now. The choice is recorded in the same hold of the lock, so that no
 * change to it can be missed. */
static rm_result resolve(rm_load *load, rmi_text *target)
{
    const char *name = load->request.name;
    rmi_virtual_name pieces = {0};
    rmi_name_split_virtual(name, &pieces);
    rmi_read read = {name, rmi_choice_id(load->type->desc.name, pieces.name, pieces.name_length), load->type->id};

    rmi_scheduler_lock(load->scheduler);
    const char *chosen = chosen_target(load->scheduler, load->type->id, name);
    if (chosen)
        rmi_text_append(target, chosen, strlen(chosen));
    else if (pieces.fallback)
        rmi_text_append(target, pieces.fallback, pieces.fallback_length);
    read.origin.stamp = rmi_virtual_stamp(load->scheduler, load->type->id, name);
    bool recorded = rmi_inputs_add(load->scheduler->store, load->inputs, read) != NULL;
    rmi_scheduler_unlock(load->scheduler);

    load->attempt.origin = read.origin;
    if (!chosen && !pieces.fallback)
        return rm_fail(RM_ERR_NOT_FOUND, "nothing is chosen for it, and it has no default in brackets");
    if (!chosen && load->urls)
        rmi_text_printf(target, "(%s)", load->urls);
    return recorded && !target->cut ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "out of memory");
}

rmi_outcome rmi_make_from_virtual(rm_load *load)
{
    rmi_text target = rmi_text_growing(&load->scheduler->store->allocator);
    rm_request request = load->request;
    rmi_call_begin(load);
    rm_result result = resolve(load, &target);
    request.name = target.chars;
    /* Even a unique one depends on the shared target first. Only that can report a loop of virtual names as a cycle. */
    request.unique = false;
    rmi_edge *edge = result == RM_OK ? rmi_depend(load, &request, RM_DEPEND_HARD, false) : NULL;
    rmi_text_free(&target);
    if (!edge)
        return rmi_fail_with_last_error(load);
    if (load->request.unique && load->attempt.declared_new)
        return RMI_STEP_AGAIN;
    return rmi_call_end(load, rm_load_alias(load, rmi_resource_handle(edge->target)));
}
