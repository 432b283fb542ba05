/* Making a part from its container. The request doesn't name the container's type, so the likely types are tried in
 * turn. It runs without the lock. */
#include "load/step/step.h"
#include "store/hit.h"

/* Ranks of a type as a container. One that claims the extension adds its length to RANK_RESIDENT. */
enum { RANK_NONE, RANK_MIGHT_READ, RANK_RESIDENT, RANK_MIMETYPE };

static rm_request container_request(const rm_load *load, rm_type type)
{
    rm_request request = load->request;
    request.type = type;
    request.part = NULL;
    return request;
}

/* How likely the file is to be a container of this type. */
static size_t container_rank(rm_load *load, rm_type type, rmi_key *key)
{
    size_t rank = RANK_NONE;
    RMI_EACH_LOADER (loader, load->scheduler, type) {
        if (load->request.mimetype && rmi_label_is(loader->desc.mimetype, load->request.mimetype))
            return RANK_MIMETYPE;
        if (!load->request.mimetype && (loader->desc.probe || !loader->desc.extensions))
            rank = RANK_MIGHT_READ;
    }
    size_t extension = load->request.mimetype ? 0 : rmi_type_claims(load->scheduler, type, load->request.name);
    if (extension)
        return RANK_RESIDENT + extension;
    key->type = type;
    rmi_scheduler_lock(load->scheduler);
    bool resident = rmi_name_index_find(load->scheduler->store, key) != NULL;
    rmi_scheduler_unlock(load->scheduler);
    return resident ? RANK_RESIDENT : rank;
}

/* The likeliest type that hasn't been tried; among equals the part's own, then the latest. *is_last says that no other
 * is worth trying. Once a type has claimed the file, those that merely might read it are not. */
static rm_type next_container(rm_load *load, bool *is_last)
{
    rmi_key key;
    rm_request request = container_request(load, 0);
    rmi_key_parse(&key, &request, NULL);
    rm_type best = 0;
    size_t best_rank = 0, second_rank = 0;
    for (rm_type type = 1; rmi_type_at(load->scheduler->store, type); type++) {
        bool was_tried = (load->attempt.container.tried[type / 8] >> type % 8 & 1) != 0;
        size_t rank = was_tried ? RANK_NONE : container_rank(load, type, &key);
        if (rank > best_rank || (rank && rank == best_rank && best != load->type->id)) {
            second_rank = best_rank;
            best_rank = rank;
            best = type;
        } else if (rank > second_rank) {
            second_rank = rank;
        }
    }
    *is_last = second_rank == RANK_NONE || (second_rank == RANK_MIGHT_READ && best_rank > RANK_MIGHT_READ);
    return best ? best : load->type->id;
}

static void give_up_container(rm_load *load)
{
    rmi_edge *edge = load->attempt.container.edge;
    rm_type type = rmi_resource_type_id(edge->target);
    load->attempt.container.tried[type / 8] |= (uint8_t)(1u << type % 8);
    load->attempt.container.edge = NULL;
    rmi_undepend(load, edge);
}

static rmi_outcome fail_no_part(rm_load *load, const rmi_version *container, const rmi_part *other)
{
    if (other)
        rm_fail(RM_ERR_NOT_FOUND, "that part is a %s; ask for it as one",
                rmi_type_at(load->scheduler->store, other->type)->desc.name);
    else
        rm_fail(RM_ERR_NOT_FOUND, "the %s has no such part among its %zu",
                rmi_type_at(load->scheduler->store, container->type)->desc.name,
                rmi_product_of(container) ? container->product->parts.count : 0);
    return rmi_fail_with_last_error(load);
}

rmi_outcome rmi_make_from_container(rm_load *load)
{
    rmi_edge *edge = load->attempt.container.edge;
    if (edge) {
        const rmi_version *container = rmi_dependency_version(load, edge);
        const rmi_part *part =
            container ? rmi_version_find_part(load->scheduler->store, container, load->request.part, load->type->id)
                      : NULL;
        if (part && rmi_type_is(load->scheduler->store, part->type, load->type->id)) {
            rmi_load_product(load)->final.data = part->data;
            load->attempt.alias = edge;
            return RMI_STEP_MADE;
        }
        if (container && (part || edge->kind == RMI_EDGE_HARD))
            return fail_no_part(load, container, part);
        give_up_container(load);
    }
    bool is_last;
    rm_request request = container_request(load, next_container(load, &is_last));
    load->attempt.container.edge = rmi_depend(load, &request, is_last ? RM_DEPEND_HARD : RM_DEPEND_OPTIONAL, false);
    return load->attempt.container.edge ? RMI_STEP_AGAIN : rmi_fail_with_last_error(load);
}
