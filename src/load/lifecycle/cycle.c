/* Dependency cycles among waiting loads. A cycle of hard dependencies fails all its members with RM_ERR_CYCLE. Any
 * other is broken, by no longer waiting for one of its optional edges, or for one that only orders two reloads. */
#include "base/error.h"
#include "load/lifecycle/lifecycle.h"
#include "store/hit.h"

typedef enum search_end { NO_CYCLE, CYCLE, OUT_OF_EDGES } search_end;

/* A breadth-first search over awaited edges. The loads that it finds get its mark, and form a list that begins at
 * `start` and is linked through their search.next. */
typedef struct load_search {
    bool backward, hard_only;
    uint64_t within; /* if not 0, only loads with this mark are found */
    size_t edges_left;
    uint64_t mark;
    rm_load *start, *last;
    rmi_edge *closing; /* the first edge that led to the start again */
} load_search;

static rm_load *holder_of(const rmi_edge *edge)
{
    return rmi_resource_load(rmi_edge_holder(edge));
}

static bool is_hard(const rmi_edge *edge)
{
    return edge->kind == RMI_EDGE_HARD && holder_of(edge)->phase != RMI_PHASE_ORDER;
}

static void add_found(load_search *s, rm_load *load, rmi_edge *edge)
{
    load->search.mark = s->mark;
    load->search.found_by = edge;
    load->search.next = NULL;
    *(s->start ? &s->last->search.next : &s->start) = load;
    s->last = load;
}

/* False once the search has looked at as many edges as it may. */
static bool follow_edge(load_search *s, rmi_edge *edge)
{
    if (edge->awaited && (!s->hard_only || is_hard(edge))) {
        rm_load *load = s->backward ? holder_of(edge) : rmi_resource_load(edge->target);
        if (load == s->start && !s->closing)
            s->closing = edge;
        if (load->state == RMI_LOAD_WAITING &&
            (s->within ? load->search.mark == s->within : load->search.mark != s->mark))
            add_found(s, load, edge);
    }
    return --s->edges_left > 0;
}

static search_end run_search(load_search *s)
{
    for (rm_load *load = s->start; load; load = load->search.next) {
        if (s->backward) {
            RMI_EACH (link, &load->links->holders) {
                if (!follow_edge(s, RMI_ITEM(link, rmi_edge, link)))
                    return OUT_OF_EDGES;
            }
            continue;
        }
        for (rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
            if (!follow_edge(s, edge))
                return OUT_OF_EDGES;
        }
    }
    return s->closing ? CYCLE : NO_CYCLE;
}

static search_end search_from(load_search *s, rm_load *load, bool backward, bool hard_only, size_t edges)
{
    *s = (load_search){backward, hard_only, .edges_left = edges, .mark = ++load->scheduler->store->marks};
    add_found(s, load, NULL);
    return run_search(s);
}

/* Searches towards dependants and towards dependencies in turn, with a limit that doubles, so that it costs what the
 * smaller side does. A long chain is then linear, from whichever end its loads begin to wait. */
static bool is_on_cycle(rm_load *load)
{
    load_search s;
    for (size_t edges = 8;; edges *= 2) {
        search_end end = search_from(&s, load, true, false, edges);
        if (end == OUT_OF_EDGES)
            end = search_from(&s, load, false, false, edges);
        if (end != OUT_OF_EDGES)
            return end == CYCLE;
    }
}

static uint64_t key_of_resource(rmi_resource *resource)
{
    return rmi_name_index_hash(rmi_atomic_load_relaxed(&resource->hash), rmi_resource_type_id(resource));
}

/* Makes a load fail with a cycle. A member's failure has the cycle as its cause, and not the next member, so the cycle
 * takes a copy of the inputs of all. It also notes their hard dependencies, to recognise a member that comes late.
 * Without memory it notes less, and such a member fails with RM_ERR_DEPENDENCY. */
static void fail_with_cycle(rm_load *load, rmi_inputs *cycle)
{
    rmi_store *store = load->scheduler->store;
    load->attempt.error = RM_ERR_CYCLE;
    rmi_load_unblock(load);
    if (!cycle)
        return;
    load->await.cycle = cycle;
    cycle->users++;
    rmi_map_put(&store->allocator, &cycle->failure.cycle, key_of_resource(load->resource), cycle);
    for (const rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
        if (edge->kind == RMI_EDGE_HARD && edge->target)
            rmi_map_put(&store->allocator, &cycle->failure.cycle, key_of_resource(edge->target), cycle);
    }
    store->inputs.out_of_memory |= !rmi_load_list_own_file(load) || !rmi_inputs_copy(store, cycle, load->inputs);
}

/* `dependants` has found all that wait for one load, and `seeds` has those of them that are known to be on the cycle.
 * Fails the seeds, and every dependant that they lead to, which must be on the cycle too. */
static void fail_members(load_search *seeds, const load_search *dependants, rmi_inputs *cycle)
{
    seeds->within = dependants->mark;
    run_search(seeds);
    for (rm_load *load = seeds->start; load; load = load->search.next)
        fail_with_cycle(load, cycle);
}

static load_search empty_search(rmi_store *store)
{
    return (load_search){.hard_only = true, .edges_left = SIZE_MAX, .mark = ++store->marks};
}

/* The failure record of the cycle that a backward search has closed, which is also logged. NULL without memory. */
static rmi_inputs *describe_cycle(const load_search *s)
{
    rmi_scheduler *scheduler = s->start->scheduler;
    char buffer[RMI_MESSAGE_SIZE - RM_MAX_NAME];
    rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
    rmi_text_printf(&text, "on a dependency cycle: \"%s\"", s->start->request.name);
    for (const rmi_edge *edge = s->closing; edge && !text.cut; edge = rmi_resource_load(edge->target)->search.found_by)
        rmi_text_printf(&text, " -> \"%s\"", rmi_resource_name(edge->target));
    if (text.cut)
        memcpy(buffer + sizeof buffer - sizeof "...", "...", sizeof "...");
    rmi_warn(scheduler, buffer);

    rmi_inputs *cycle = rmi_inputs_create(scheduler->store, rm_null_handle());
    if (cycle) {
        cycle->failure.result = RM_ERR_CYCLE;
        cycle->failure.text = rmi_copy_string(&scheduler->store->allocator, buffer);
        rmi_inputs_close(scheduler->store, cycle, NULL);
    }
    return cycle;
}

static void stop_waiting_on(rmi_edge *edge)
{
    rm_load *holder = holder_of(edge);
    /* A reload that can't wait to see whether a dependency changes must assume that it does. The edge is marked as
     * tried, or showing the dependency would reload this one again, and so on round the cycle. */
    if (holder->phase == RMI_PHASE_ORDER)
        holder->reload.own_change = edge->tried = true;
    else
        edge->skipped = true;
    rmi_load_stop_awaiting(holder, edge);
}

/* Stops waiting for edges that aren't hard, the load's own first, until it is on no cycle. */
static void break_at_weak_edges(rm_load *load)
{
    load_search s;
    search_from(&s, load, true, false, SIZE_MAX);
    for (rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
        if (edge->awaited && !is_hard(edge) && rmi_resource_load(edge->target)->search.mark == s.mark)
            stop_waiting_on(edge);
    }
    while (load->state == RMI_LOAD_WAITING && search_from(&s, load, true, false, SIZE_MAX) == CYCLE) {
        rmi_edge *edge = s.closing;
        while (is_hard(edge))
            edge = rmi_resource_load(edge->target)->search.found_by;
        stop_waiting_on(edge);
    }
}

void rmi_break_cycles(rm_load *load)
{
    if (!is_on_cycle(load))
        return;
    load_search dependants;
    if (search_from(&dependants, load, true, true, SIZE_MAX) != CYCLE) {
        break_at_weak_edges(load);
        return;
    }
    rmi_inputs *cycle = describe_cycle(&dependants);
    load_search seeds = empty_search(load->scheduler->store);
    add_found(&seeds, load, NULL);
    fail_members(&seeds, &dependants, cycle);
    rmi_inputs_release(load->scheduler->store, cycle);
}

/* The failures between a late member and its cycle turn out to be members too. */
static void relabel_failures(rmi_store *store, rmi_inputs *failure)
{
    for (; failure->failure.result == RM_ERR_DEPENDENCY; failure = failure->failure.cause.inner) {
        failure->failure.result = RM_ERR_CYCLE;
        rmi_inputs_copy(store, failure->failure.root, failure);
        rmi_resource *resource = rmi_resource_find(store, failure->handle);
        if (resource && rmi_resource_status(resource) == RM_ERR_DEPENDENCY && rmi_resource_inputs(resource) == failure)
            rmi_resource_set_status(store, resource, RM_ERR_CYCLE);
    }
}

void rmi_join_cycle(rm_load *load, rmi_inputs *failure)
{
    rmi_inputs *cycle = failure ? failure->failure.root : NULL;
    if (!cycle || !cycle->failure.cycle.count)
        return;
    load_search dependants;
    search_from(&dependants, load, true, true, SIZE_MAX);
    load_search seeds = empty_search(load->scheduler->store);
    for (rm_load *found = load, *next; found; found = next) {
        next = found->search.next;
        if (rmi_map_get(&cycle->failure.cycle, key_of_resource(found->resource)))
            add_found(&seeds, found, NULL);
    }
    if (!seeds.start)
        return;
    fail_members(&seeds, &dependants, cycle);
    relabel_failures(load->scheduler->store, failure);
}
