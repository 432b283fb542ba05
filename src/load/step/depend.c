/* Declaring a load's dependencies, and getting their data. */
#include "load/step/step.h"

#include "store/hit.h"
#include <string.h>

/* The key of a unique request in the load's map of edges. Handles are the other keys, and never have the top bit. */
static uint64_t unique_hash(const rmi_key *key)
{
    return rmi_name_index_hash(key->hash, key->type) | UINT64_C(1) << 63;
}

/* The edge to a unique copy, or an embedded resource, that this load has asked for before; else NULL. Asking again must
 * give the same copy, and the name index doesn't list those. The map has the first edge with each hash, so only a
 * collision walks on from it.
 */
static rmi_edge *find_unique(rm_load *load, const rmi_key *key, uint8_t flag)
{
    for (rmi_edge *edge = rmi_map_get(&load->edges, unique_hash(key)); edge; edge = edge->next) {
        rmi_resource *target = edge->target;
        if (target && (rmi_record_of(target)->flags & flag) && rmi_resource_type_id(target) == key->type &&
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
    for (rmi_resource *above = load->resource; above && (rmi_record_of(above)->flags & RMI_UNIQUE);) {
        if (rmi_resource_type_id(above) == key->type && rmi_resource_has_key(above, key)) {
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

static rmi_edge_kind edge_kind_of(rm_depend_kind kind)
{
    return kind <= RM_DEPEND_SOFT ? (rmi_edge_kind)kind : RMI_EDGE_HARD;
}

/* Declaring it again with a stronger kind counts as a new dependency, and it then settles again. */
static void declare(rm_load *load, rmi_edge *edge, rm_depend_kind kind)
{
    bool was_link = rmi_edge_is_only(edge, RM_DEPEND_LINK);
    edge->declared_kinds |= (uint8_t)(1u << kind);
    bool is_stronger = edge_kind_of(kind) < edge->kind;
    load->attempt.declared_new |= !edge->declared || is_stronger;
    load->attempt.has_input_edges |= kind == RM_DEPEND_INPUT;
    edge->declared = true;
    if (is_stronger) {
        edge->kind = (uint8_t)edge_kind_of(kind);
        edge->skipped = false;
    }
    if (is_stronger || (was_link && kind != RM_DEPEND_LINK))
        edge->settled = edge->version != NULL;
}

rmi_edge *rmi_depend(rm_load *load, const rm_request *request, rm_depend_kind kind, bool relative)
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
    rmi_edge *edge = request->unique ? find_unique(load, &key, RMI_UNIQUE) : NULL;
    if (!edge && (!request->unique || check_copy_ends(load, &key))) {
        rmi_resource *target = rmi_request_dependency(load, &key, request);
        if (target && request->unique)
            rmi_resource_load(target)->copied_for = rmi_resource_handle(load->resource);
        edge = target ? rmi_edge_to(load, target, edge_kind_of(kind)) : NULL;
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

static bool may_depend(const rm_load *load, const rm_request *request, rm_depend_kind kind)
{
    if (!request || (unsigned)kind > RM_DEPEND_INPUT)
        rm_fail(RM_ERR_ARGUMENT, "a dependency needs a request and a kind");
    else if (load->attempt.finalizing)
        rm_fail(RM_ERR_ARGUMENT, "a finalize can't declare dependencies; its loader can");
    else
        return true;
    return false;
}

/* edge is NULL if the dependency could not be declared, which the load survives only if it can do without it. */
static rm_handle handle_or_failure(rm_load *load, const rmi_edge *edge, rm_depend_kind kind)
{
    /* The edge holds its target, and only this thread changes the draft's edges. */
    if (edge)
        return rmi_resource_handle(edge->target);
    if ((kind != RM_DEPEND_OPTIONAL && kind != RM_DEPEND_SOFT) || rm_last_result() == RM_ERR_NO_MEMORY)
        rmi_fail_with_last_error(load);
    return rm_null_handle();
}

rm_handle rm_load_depend_ex(rm_load *load, const rm_request *request, rm_depend_kind kind)
{
    if (!rmi_check_load(load))
        return rm_null_handle();
    return handle_or_failure(load, may_depend(load, request, kind) ? rmi_depend(load, request, kind, true) : NULL,
                             kind);
}

/* The key of an embedded resource, whose name is its holder's with its label. The key may point into `name`. */
static bool parse_embedded_key(const rm_load *load, rm_request request, rmi_key *key, char name[RM_MAX_NAME + 1])
{
    if (!request.name || !*request.name || request.part) {
        rm_fail(RM_ERR_ARGUMENT, "embedded bytes need a name to label them, and can't be asked for a part");
        return false;
    }
    rmi_text text = rmi_text_fixed(name, RM_MAX_NAME + 1);
    rmi_text_printf(&text, "%s#%s", load->request.name, request.name);
    if (text.cut) {
        rm_fail(RM_ERR_LIMIT, "with the label \"%.40s\", its name is longer than %d bytes", request.name, RM_MAX_NAME);
        return false;
    }
    request.name = name;
    return rmi_key_parse(key, &request, NULL) == RM_OK;
}

static rmi_edge *add_embedded(rm_load *load, const rmi_key *key, int priority, rm_bytes bytes, rm_depend_kind kind)
{
    rmi_embedded *embedded = rmi_embedded_create(load, bytes);
    if (!embedded)
        return NULL;
    rmi_scheduler_lock(load->scheduler);
    rmi_resource *target = rmi_request_embedded(load, key, priority, embedded);
    rmi_edge *edge = target ? rmi_edge_to(load, target, edge_kind_of(kind)) : NULL;
    if (edge && !remember_unique(load, key, edge))
        edge = NULL;
    if (edge)
        declare(load, edge, kind);
    rmi_scheduler_unlock(load->scheduler);
    if (!target)
        rmi_embedded_free(load->scheduler, embedded);
    return edge;
}

static rmi_edge *depend_on_bytes(rm_load *load, const rm_request *request, rm_bytes bytes, rm_depend_kind kind)
{
    if (!bytes.data && bytes.size) {
        rm_fail(RM_ERR_ARGUMENT, "the embedded bytes are NULL");
        return NULL;
    }
    rmi_key key;
    char name[RM_MAX_NAME + 1];
    if (!parse_embedded_key(load, *request, &key, name))
        return NULL;
    rmi_scheduler_lock(load->scheduler);
    rmi_edge *edge = find_unique(load, &key, RMI_EMBEDDED);
    if (edge)
        declare(load, edge, kind);
    rmi_scheduler_unlock(load->scheduler);
    return edge ? edge : add_embedded(load, &key, request->priority, bytes, kind);
}

rm_handle rm_load_depend_bytes(rm_load *load, const rm_request *request, rm_bytes bytes, rm_depend_kind kind)
{
    if (!rmi_check_load(load))
        return rm_null_handle();
    rmi_edge *edge = may_depend(load, request, kind) ? depend_on_bytes(load, request, bytes, kind) : NULL;
    return handle_or_failure(load, edge, kind);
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
    /* A LINK that has settled has taken no version yet, and its target may have begun to reload since. */
    bool is_settled_link = edge->settled && rmi_edge_is_only(edge, RM_DEPEND_LINK);
    if (!edge->version && (is_settled_link || !rmi_is_loading(edge->target)) && rmi_latest_version(edge->target)) {
        edge->settled = false;
        rmi_edge_settle(edge, rmi_latest_version(edge->target));
    }
    if (!edge->version && rmi_is_loading(edge->target)) {
        /* A lost device has taken the data of a LINK, so a loader that returns RM_PENDING has it to wait for again. */
        if (is_settled_link && !load->attempt.finalizing) {
            edge->settled = false;
            load->attempt.declared_new = true;
        }
        rm_fail(RM_PENDING, "\"%s\" has not settled yet; return RM_PENDING", rmi_resource_name(edge->target));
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

static bool is_shared(rm_load *load, const rmi_edge *edge)
{
    rmi_scheduler_lock(load->scheduler);
    bool is_embedded = (rmi_record_of(edge->target)->flags & RMI_EMBEDDED) != 0;
    rmi_scheduler_unlock(load->scheduler);
    return !is_embedded;
}

rm_result rm_load_alias(rm_load *load, rm_handle dependency)
{
    rmi_edge *edge = declared_edge(load, dependency);
    if (!edge)
        return RM_ERR_ARGUMENT;
    rm_request target = rmi_resource_request(edge->target);
    if (!(edge->declared_kinds & 1u << RM_DEPEND_HARD) || load->attempt.finalizing ||
        !rmi_type_is(load->scheduler->store, target.type, load->type->id))
        return rm_fail(RM_ERR_ARGUMENT, "only a loader can make an alias, of a hard dependency of its own type");
    /* A unique resource may be edited, so it must not show shared data. */
    target.unique = true;
    load->attempt.alias =
        load->request.unique && is_shared(load, edge) ? rmi_depend(load, &target, RM_DEPEND_HARD, false) : edge;
    return load->attempt.alias ? RM_OK : rm_last_result();
}
