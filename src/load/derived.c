/* Loads that have no file, and make their data from another resource's: virtuals, parts and clones. They go about it as
 * a loader would, without the lock. */
#include "base/error.h"
#include "load/load.h"
#include "store/hit.h"

/* ---- A virtual resource stands for its target. ---- */

static const char *chosen_target(rmi_loads *loads, rm_type type, const char *name)
{
    return rmi_choices_find(loads->choices, rmi_type_at(loads->store, type)->desc.name, name);
}

uint32_t rmi_virtual_stamp(rmi_loads *loads, rm_type type, const char *name)
{
    rmi_virtual_name pieces = {0};
    rmi_name_split_virtual(name, &pieces);
    const char *target = chosen_target(loads, type, name);
    if (!target && !pieces.fallback)
        return 0;
    return (uint32_t)(target ? rmi_name_id(target, strlen(target))
                             : rmi_name_id(pieces.fallback, pieces.fallback_length)) |
           1;
}

/* Appends the name that the virtual stands for now, and records the choice in the same hold of the lock. */
static rm_result resolve(rm_load *load, rmi_text *target)
{
    const char *name = load->request.name;
    rmi_virtual_name pieces = {0};
    rmi_name_split_virtual(name, &pieces);
    rmi_read read = {(char *)name, rmi_name_id(name, strlen(name)), load->type->id};

    rmi_loads_lock(load->loads);
    const char *chosen = chosen_target(load->loads, load->type->id, name);
    if (chosen)
        rmi_text_append(target, chosen, strlen(chosen));
    else if (pieces.fallback)
        rmi_text_append(target, pieces.fallback, pieces.fallback_length);
    read.origin.stamp = rmi_virtual_stamp(load->loads, load->type->id, name);
    bool recorded = rmi_trail_add(load->loads->store, load->trail, read) != NULL;
    rmi_loads_unlock(load->loads);

    load->attempt.origin = read.origin;
    if (!chosen && !pieces.fallback)
        return rm_fail(RM_ERR_NOT_FOUND, "nothing is chosen for it, and it has no default in brackets");
    if (!chosen && load->urls)
        rmi_text_printf(target, "(%s)", load->urls);
    return recorded && !target->cut ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "out of memory");
}

rmi_outcome rmi_make_from_target(rm_load *load)
{
    rmi_text target = rmi_text_growing(&load->loads->store->allocator);
    rm_request request = load->request;
    rmi_call_begin(load);
    rm_result result = resolve(load, &target);
    request.name = target.chars;
    /* Copies are never found again, so a loop of them would not be seen as one. The shared target goes first. */
    request.unique = false;
    rmi_edge *edge = result == RM_OK ? rmi_depend(load, &request, RMI_EDGE_HARD, false) : NULL;
    rmi_text_free(&target);
    if (!edge)
        return rmi_load_doom(load);
    if (load->request.unique && load->attempt.news)
        return RMI_STEP_AGAIN;
    return rmi_call_end(load, rm_load_alias(load, rmi_resource_handle(edge->target)));
}

/* ---- A part is found in its container, whose type the request doesn't name. ---- */

static rm_request container_request(const rm_load *load, rm_type type)
{
    rm_request request = load->request;
    request.type = type;
    request.part = NULL;
    return request;
}

/* How likely the file is to be a container of this type; 0 if the type can't read it. */
static size_t container_rank(rm_load *load, rm_type type, rmi_key *key)
{
    size_t reads_anything = 0;
    RMI_EACH_LOADER (loader, load->loads, type) {
        if (load->request.mimetype && rmi_label_is(loader->desc.mimetype, load->request.mimetype))
            return 3;
        if (!load->request.mimetype && (loader->desc.probe || !loader->desc.extensions))
            reads_anything = 1;
    }
    size_t extension = load->request.mimetype ? 0 : rmi_type_claims(load->loads, type, load->request.name);
    if (extension)
        return 2 + extension;
    key->type = type;
    rmi_loads_lock(load->loads);
    bool resident = rmi_index_find(load->loads->store, key) != NULL;
    rmi_loads_unlock(load->loads);
    return resident ? 2 : reads_anything;
}

/* The best type that hasn't been tried; among equals the part's own, then the latest. *is_last says that there is no
 * other worth trying: once a type has claimed the file, those that merely might read it are not. */
static rm_type next_container(rm_load *load, bool *is_last)
{
    rmi_key key;
    rm_request request = container_request(load, 0);
    rmi_key_parse(&key, &request, NULL);
    rm_type best = 0;
    size_t best_rank = 0, second_rank = 0;
    for (rm_type type = 1; rmi_type_at(load->loads->store, type); type++) {
        size_t rank = load->attempt.tried_containers[type / 8] >> type % 8 & 1 ? 0 : container_rank(load, type, &key);
        if (rank > best_rank || (rank && rank == best_rank && best != load->type->id)) {
            second_rank = best_rank;
            best_rank = rank;
            best = type;
        } else if (rank > second_rank) {
            second_rank = rank;
        }
    }
    *is_last = second_rank == 0 || (second_rank == 1 && best_rank > 1);
    return best ? best : load->type->id;
}

static void give_up_container(rm_load *load)
{
    rmi_edge *edge = load->attempt.alias;
    rm_type type = rmi_load_relaxed(&edge->target->type);
    load->attempt.tried_containers[type / 8] |= (uint8_t)(1u << type % 8);
    load->attempt.alias = NULL;
    rmi_loads_lock(load->loads);
    rmi_map_remove(&load->edges, rmi_resource_handle(edge->target).bits);
    rmi_edge_drop(load->loads->store, edge);
    rmi_loads_unlock(load->loads);
}

static rmi_outcome fail_no_part(rm_load *load, const rmi_version *container, const rmi_part *other)
{
    if (other)
        rm_fail(RM_ERR_NOT_FOUND, "that part is a %s; ask for it as one",
                rmi_type_at(load->loads->store, other->type)->desc.name);
    else
        rm_fail(RM_ERR_NOT_FOUND, "the %s has no such part among its %zu", container->type->desc.name,
                container->parts.count);
    return rmi_load_doom(load);
}

rmi_outcome rmi_make_from_container(rm_load *load)
{
    rmi_edge *edge = load->attempt.alias;
    if (edge) {
        const rmi_version *container = rmi_dependency_version(load, edge);
        const rmi_part *part =
            container ? rmi_version_find_part(load->loads->store, container, load->request.part, load->type->id) : NULL;
        if (part && rmi_type_is(load->loads->store, part->type, load->type->id)) {
            load->links->draft->final.data = part->data;
            return RMI_STEP_MADE;
        }
        if (container && (part || edge->kind == RMI_EDGE_HARD))
            return fail_no_part(load, container, part);
        give_up_container(load);
    }
    bool is_last;
    rm_request request = container_request(load, next_container(load, &is_last));
    load->attempt.alias = rmi_depend(load, &request, is_last ? RMI_EDGE_HARD : RMI_EDGE_OPTIONAL, false);
    return load->attempt.alias ? RMI_STEP_AGAIN : rmi_load_doom(load);
}

/* ---- A unique copy is cloned from its shared twin. ---- */

/* The copy may have the handles and the data of the twin's dependencies in it, so it takes those over, and then has no
 * more need of the twin. */
static rm_result inherit_dependencies(rm_load *load, const rmi_version *twin)
{
    bool inherited = true;
    rmi_loads_lock(load->loads);
    for (const rmi_edge *edge = twin->edges; inherited && edge; edge = edge->next) {
        rmi_edge *copy = edge->target ? rmi_edge_to(load, edge->target, RMI_EDGE_SOFT) : NULL;
        inherited = copy || !edge->target;
        load->attempt.twin_holds_itself |= copy == load->attempt.alias;
        if (copy)
            rmi_edge_settle(copy, edge->version);
    }
    rmi_loads_unlock(load->loads);
    return inherited ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result rmi_clone_twin(rm_load *load)
{
    const rm_type_desc *desc = &load->type->desc;
    rmi_edge *edge = load->attempt.alias;
    rm_result result = inherit_dependencies(load, edge->version);
    if (result == RM_OK)
        result = desc->clone(load, rmi_version_data(edge->version), desc->user);
    if (result == RM_OK && !load->attempt.twin_holds_itself) {
        rmi_loads_lock(load->loads);
        rmi_map_remove(&load->edges, rmi_resource_handle(edge->target).bits);
        rmi_edge_drop(load->loads->store, edge);
        rmi_loads_unlock(load->loads);
    }
    return result;
}

rmi_outcome rmi_make_from_twin(rm_load *load)
{
    if (!load->attempt.alias) {
        rm_request request = load->request;
        request.unique = false;
        load->attempt.alias = rmi_depend(load, &request, RMI_EDGE_HARD, false);
        if (!load->attempt.alias)
            return rmi_load_doom(load);
        return RMI_STEP_AGAIN;
    }
    if (load->type->desc.finalize)
        return RMI_STEP_MADE;
    rmi_span span;
    rmi_span_begin(&span, load, RMI_TRACE_DECODE);
    rmi_call_begin(load);
    rm_result result = rmi_clone_twin(load);
    rmi_span_end(&span, 0);
    return rmi_call_end(load, result);
}
