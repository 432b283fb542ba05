/* Making a unique copy by cloning its original, the shared resource with the same key. It runs without the lock. */
#include "load/step/step.h"

/* The copy may contain handles and data of the original's dependencies, so it holds those too. It then no longer needs
 * the original. */
static rm_result inherit_dependencies(rm_load *load, const rmi_version *original)
{
    bool inherited = true;
    rmi_scheduler_lock(load->scheduler);
    for (const rmi_edge *edge = original->edges; inherited && edge; edge = edge->next) {
        /* An original that is only staged still has its inputs, and the data of the links that it looked at. */
        if (!edge->target || rmi_edge_is_only(edge, RM_DEPEND_INPUT))
            continue;
        rmi_edge *copy = rmi_edge_to(load, edge->target, RMI_EDGE_SOFT);
        inherited = copy != NULL;
        load->attempt.original.holds_itself |= copy == load->attempt.original.edge;
        if (copy)
            rmi_edge_settle(copy, rmi_edge_is_only(edge, RM_DEPEND_LINK) ? NULL : edge->version);
    }
    rmi_scheduler_unlock(load->scheduler);
    return inherited ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result rmi_clone_original(rm_load *load)
{
    const rm_type_desc *desc = &load->type->desc;
    rmi_edge *edge = load->attempt.original.edge;
    rm_result result = inherit_dependencies(load, edge->version);
    if (result == RM_OK)
        result = desc->clone(load, rmi_version_data(edge->version), desc->user);
    if (result == RM_OK && !load->attempt.original.holds_itself)
        rmi_undepend(load, edge);
    return result;
}

rmi_outcome rmi_make_from_original(rm_load *load)
{
    if (!load->attempt.original.edge) {
        rm_request request = load->request;
        request.unique = false;
        load->attempt.original.edge = rmi_depend(load, &request, RM_DEPEND_HARD, false);
        if (!load->attempt.original.edge)
            return rmi_fail_with_last_error(load);
        return RMI_STEP_AGAIN;
    }
    if (load->type->desc.finalize)
        return RMI_STEP_MADE;
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_DECODE);
    rmi_call_begin(load);
    rm_result result = rmi_clone_original(load);
    rmi_span_end(&span, 0);
    return rmi_call_end(load, result);
}
