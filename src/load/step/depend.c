/* Declaring a load's dependencies, and getting their data. */
#include "load/step/step.h"

#include "store/hit.h"
#include <string.h>

/* The key of a unique request in the load's map of edges. Handles are the other keys, and never have the top bit. */
static uint64_t unique_hash(const rmi_key *key)
{
    return rmi_name_index_hash(key->hash, key->type) | UINT64_C(1) << 63;
}

/* The edge to a unique copy that this load has asked for before; else NULL. Asking again must give the same copy, and
 * the name index doesn't list those. The map has the first edge with each hash, so only a collision walks on from it.
 */
static rmi_edge *find_unique(rm_load *load, const rmi_key *key)
{
    for (rmi_edge *edge = rmi_map_get(&load->edges, unique_hash(key)); edge; edge = edge->next) {
        rmi_resource *target = edge->target;
        if (target && (target->record->flags & RMI_UNIQUE) && rmi_atomic_load_relaxed(&target->type) == key->type &&
            rmi_resource_has_key(target, key))
            return edge;
    }
    return NULL;
}

static bool remember_unique(rm_load *load, const rmi_key *key, rmi_edge *edge)
{
    return rmi_map_get(&load->edges, unique_hash(key)) ||
           rmi_map_put(&load->scheduler->store->allocator, &load->edges, unique_hash(key), edge);
}

/* A unique copy that needs a copy of itself forms no cycle in the graph, since each is a new resource. Without this
 * check it would go on until the manager was full. */
static bool check_copy_ends(rm_load *load, const rmi_key *key)
{
    for (rmi_resource *above = load->resource; above && (above->record->flags & RMI_UNIQUE);) {
        if (rmi_atomic_load_relaxed(&above->type) == key->type && rmi_resource_has_key(above, key)) {
            rm_fail(RM_ERR_CYCLE, "a unique copy of \"%s\" needs another of itself", key->name.chars);
            return false;
        }
        const rm_load *making = rmi_resource_load(above);
        above = making ? rmi_resource_find(load->scheduler->store, making->copied_for) : NULL;
    }
    return true;
}

rmi_edge *rmi_edge_to(rm_load *load, rmi_resource *target, rmi_edge_kind kind)
{
    rmi_store *store = load->scheduler->store;
    uint32_t bits = rmi_resource_handle(target).bits;
    rmi_edge *edge = rmi_map_get(&load->edges, bits);
    if (edge)
        return edge;
    edge = rmi_edge_add(store, load->links->draft, target, kind);
    if (!edge) {
        rmi_touch(store, target);
        return NULL;
    }
    if (!rmi_map_put(&store->allocator, &load->edges, bits, edge)) {
        rmi_edge_let_go(store, edge);
        return NULL;
    }
    if (rmi_resource_load(target))
        rmi_priority_pass(load, rmi_resource_load(target));
    return edge;
}

/* Declaring it again with a stronger kind counts as a new dependency. */
static void declare(rm_load *load, rmi_edge *edge, rmi_edge_kind kind)
{
    load->attempt.declared_new |= !edge->declared || kind < edge->kind;
    edge->declared = true;
    if (kind >= edge->kind)
        return;
    edge->kind = (uint8_t)kind;
    edge->skipped = false;
    edge->settled = edge->version != NULL;
}

rmi_edge *rmi_depend(rm_load *load, const rm_request *request, rmi_edge_kind kind, bool relative)
{
    rmi_key key;
    if (rmi_key_parse(&key, request, relative ? load->request.name : NULL) != RM_OK)
        return NULL;
    /* The same file as another type or variant, such as a part's container, is downloaded from the same URLs. */
    if (load->urls && !key.name.urls && rmi_compare_folded(key.name.chars, load->request.name) == 0) {
        key.name.urls = load->urls;
        key.name.urls_length = strlen(load->urls);
    }
    rmi_scheduler_lock(load->scheduler);
    rmi_edge *edge = request->unique ? find_unique(load, &key) : NULL;
    if (!edge && (!request->unique || check_copy_ends(load, &key))) {
        rmi_resource *target = rmi_request_dependency(load, &key, request);
        if (target && request->unique)
            rmi_resource_load(target)->copied_for = rmi_resource_handle(load->resource);
        edge = target ? rmi_edge_to(load, target, kind) : NULL;
        if (edge && request->unique && !remember_unique(load, &key, edge))
            edge = NULL;
    }
    if (edge)
        declare(load, edge, kind);
    rmi_scheduler_unlock(load->scheduler);
    return edge;
}

void rmi_undepend(rm_load *load, rmi_edge *edge)
{
    rmi_scheduler_lock(load->scheduler);
    rmi_map_remove(&load->edges, rmi_resource_handle(edge->target).bits);
    rmi_edge_drop(load->scheduler->store, edge);
    rmi_scheduler_unlock(load->scheduler);
}

rm_handle rm_load_depend_ex(rm_load *load, const rm_request *request, rm_depend_kind kind)
{
    if (!rmi_check_load(load))
        return rm_null_handle();
    rmi_edge *edge = NULL;
    if (!request || (unsigned)kind > RM_DEPEND_SOFT)
        rm_fail(RM_ERR_ARGUMENT, "a dependency needs a request and a kind");
    else if (load->attempt.finalizing)
        rm_fail(RM_ERR_ARGUMENT, "a finalize can't declare dependencies; its loader can");
    else
        edge = rmi_depend(load, request, (rmi_edge_kind)kind, true);
    /* The edge holds its target, and only this thread changes the draft's edges. */
    if (edge)
        return rmi_resource_handle(edge->target);
    if (kind == RM_DEPEND_HARD || rm_last_result() == RM_ERR_NO_MEMORY)
        rmi_fail_with_last_error(load);
    return rm_null_handle();
}

rm_handle rm_load_depend(rm_load *load, rm_type type, const char *name)
{
    return rm_load_depend_ex(load, &(rm_request){.type = type, .name = name}, RM_DEPEND_HARD);
}

const rmi_version *rmi_dependency_version(rm_load *load, rmi_edge *edge)
{
    rmi_scheduler_lock(load->scheduler);
    edge->used = true;
    rmi_resource_use(edge->target);
    if (!edge->version && !rmi_is_loading(edge->target) && rmi_latest_version(edge->target)) {
        edge->settled = false;
        rmi_edge_settle(edge, rmi_latest_version(edge->target));
    }
    if (!edge->version && rmi_is_loading(edge->target)) {
        rm_fail(RM_PENDING, "\"%s\" has not settled yet; return RM_PENDING", edge->target->record->name);
    } else if (!edge->version) {
        rmi_resource_fail_as(load->scheduler->store, edge->target);
    }
    rmi_scheduler_unlock(load->scheduler);
    return edge->version;
}

static rmi_edge *declared_edge(rm_load *load, rm_handle dependency)
{
    rmi_edge *edge = rmi_check_load(load) ? rmi_map_get(&load->edges, dependency.bits) : NULL;
    if (load && !edge)
        rm_fail(RM_ERR_ARGUMENT, "the handle is not one of this load's dependencies");
    return edge;
}

const void *rm_load_get(rm_load *load, rm_handle dependency)
{
    rmi_edge *edge = declared_edge(load, dependency);
    const rmi_version *version = edge ? rmi_dependency_version(load, edge) : NULL;
    return version ? rmi_version_data(version) : NULL;
}

rm_result rm_load_alias(rm_load *load, rm_handle dependency)
{
    rmi_edge *edge = declared_edge(load, dependency);
    if (!edge)
        return RM_ERR_ARGUMENT;
    rm_request target = rmi_resource_request(edge->target);
    if (edge->kind != RMI_EDGE_HARD || load->attempt.finalizing ||
        !rmi_type_is(load->scheduler->store, target.type, load->type->id))
        return rm_fail(RM_ERR_ARGUMENT, "only a loader can make an alias, of a hard dependency of its own type");
    /* A unique resource may be edited, so it must not show shared data. */
    target.unique = true;
    load->attempt.alias = load->request.unique ? rmi_depend(load, &target, RMI_EDGE_HARD, false) : edge;
    return load->attempt.alias ? RM_OK : rm_last_result();
}
