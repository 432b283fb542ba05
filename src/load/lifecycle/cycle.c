/* Cycles among parked loads: failing the hard ones, and loosening the others. */
#include "base/error.h"
#include "load/lifecycle/lifecycle.h"
#include "store/hit.h"

typedef enum search_end { NO_CYCLE, CYCLE, OUT_OF_EDGES } search_end;

/* A breadth-first search over awaited edges. The loads that it finds are chained from its start through next_found,
 * and bear its mark. */
typedef struct search {
    bool backward, hard_only;
    uint64_t within; /* if not 0, only loads with this mark are found */
    size_t edges_left;
    uint64_t mark;
    rm_load *start, *last;
    rmi_edge *closing; /* the first edge that led to the start again */
} search;

static rm_load *holder_of(const rmi_edge *edge)
{
    return rmi_resource_load(rmi_edge_holder(edge));
}

static bool is_hard(const rmi_edge *edge)
{
    return edge->kind == RMI_EDGE_HARD && holder_of(edge)->phase != RMI_PHASE_ORDER;
}

static void add_found(search *s, rm_load *load, rmi_edge *edge)
{
    load->links->mark = s->mark;
    load->search.found_by = edge;
    load->search.next = NULL;
    *(s->start ? &s->last->search.next : &s->start) = load;
    s->last = load;
}

/* False once the search has looked at as many edges as it may. */
static bool follow(search *s, rmi_edge *edge)
{
    if (edge->awaited && (!s->hard_only || is_hard(edge))) {
        rm_load *load = s->backward ? holder_of(edge) : rmi_resource_load(edge->target);
        if (load == s->start && !s->closing)
            s->closing = edge;
        if (load->state == RMI_LOAD_WAITING &&
            (s->within ? load->links->mark == s->within : load->links->mark != s->mark))
            add_found(s, load, edge);
    }
    return --s->edges_left > 0;
}

static search_end spread(search *s)
{
    for (rm_load *load = s->start; load; load = load->search.next) {
        if (s->backward) {
            RMI_EACH (link, &load->links->holders) {
                if (!follow(s, RMI_ITEM(link, rmi_edge, link)))
                    return OUT_OF_EDGES;
            }
            continue;
        }
        for (rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
            if (!follow(s, edge))
                return OUT_OF_EDGES;
        }
    }
    return s->closing ? CYCLE : NO_CYCLE;
}

static search_end search_from(search *s, rm_load *load, bool backward, bool hard_only, size_t edges)
{
    *s = (search){backward, hard_only, .edges_left = edges, .mark = ++load->scheduler->store->marks};
    add_found(s, load, NULL);
    return spread(s);
}

/* Searches both ways with a doubling allowance, so that it costs what the smaller side does: a long chain is then
 * linear, from whichever end it is parked. */
static bool is_on_cycle(rm_load *load)
{
    search s;
    for (size_t edges = 8;; edges *= 2) {
        search_end end = search_from(&s, load, true, false, edges);
        if (end == OUT_OF_EDGES)
            end = search_from(&s, load, false, false, edges);
        if (end != OUT_OF_EDGES)
            return end == CYCLE;
    }
}

static uint64_t key_of(rmi_resource *resource)
{
    return rmi_name_index_hash(rmi_atomic_load_relaxed(&resource->hash), rmi_atomic_load_relaxed(&resource->type));
}

/* Makes a load fail with a cycle, which from now on watches its files and knows its dependencies. Without memory the
 * cycle knows less, and one that joins it late fails with RM_ERR_DEPENDENCY. */
static void enlist(rm_load *load, rmi_inputs *cycle)
{
    rmi_store *store = load->scheduler->store;
    load->attempt.error = RM_ERR_CYCLE;
    rmi_load_unblock(load);
    if (!cycle)
        return;
    load->await.cycle = cycle;
    cycle->users++;
    rmi_map_put(&store->allocator, &cycle->failure.cycle, key_of(load->resource), cycle);
    for (const rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
        if (edge->kind == RMI_EDGE_HARD && edge->target)
            rmi_map_put(&store->allocator, &cycle->failure.cycle, key_of(edge->target), cycle);
    }
    rmi_inputs_copy(store, cycle, load->inputs);
}

/* Given all that wait for one load, and a search that holds those of them known to be on the cycle, enlists these and
 * all that they lead to among the rest. */
static void enlist_from(search *seeds, const search *dependants, rmi_inputs *cycle)
{
    seeds->within = dependants->mark;
    spread(seeds);
    for (rm_load *load = seeds->start; load; load = load->search.next)
        enlist(load, cycle);
}

static search no_seeds(rmi_store *store)
{
    return (search){.hard_only = true, .edges_left = SIZE_MAX, .mark = ++store->marks};
}

/* A trail that tells the cycle which a backward search closed; NULL without memory. */
static rmi_inputs *describe(const search *s)
{
    rmi_scheduler *scheduler = s->start->scheduler;
    char buffer[RMI_MESSAGE_SIZE - RM_MAX_NAME];
    rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
    rmi_text_printf(&text, "on a dependency cycle: \"%s\"", s->start->request.name);
    for (const rmi_edge *edge = s->closing; edge && !text.cut; edge = rmi_resource_load(edge->target)->search.found_by)
        rmi_text_printf(&text, " -> \"%s\"", edge->target->record->name);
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

static void skip(rmi_edge *edge)
{
    rm_load *holder = holder_of(edge);
    /* A reload that can't wait to see whether a dependency changes must assume that it does. Should it fail, a retry
     * would only take the dependency round the cycle again. */
    if (holder->phase == RMI_PHASE_ORDER)
        holder->reload.own_change = edge->tried = true;
    else
        edge->skipped = true;
    rmi_load_stop_awaiting(holder, edge);
}

/* Stops waiting for edges that aren't hard, the load's own first, until it is on no cycle. */
static void loosen(rm_load *load)
{
    search s;
    search_from(&s, load, true, false, SIZE_MAX);
    for (rmi_edge *edge = rmi_load_edges(load); edge; edge = edge->next) {
        if (edge->awaited && !is_hard(edge) && edge->target->record->links->mark == s.mark)
            skip(edge);
    }
    while (load->state == RMI_LOAD_WAITING && search_from(&s, load, true, false, SIZE_MAX) == CYCLE) {
        rmi_edge *edge = s.closing;
        while (is_hard(edge))
            edge = rmi_resource_load(edge->target)->search.found_by;
        skip(edge);
    }
}

void rmi_break_cycles(rm_load *load)
{
    if (!is_on_cycle(load))
        return;
    search dependants;
    if (search_from(&dependants, load, true, true, SIZE_MAX) != CYCLE) {
        loosen(load);
        return;
    }
    rmi_inputs *cycle = describe(&dependants);
    search seeds = no_seeds(load->scheduler->store);
    add_found(&seeds, load, NULL);
    enlist_from(&seeds, &dependants, cycle);
    rmi_inputs_release(load->scheduler->store, cycle);
}

/* The failures between a late member and its cycle turn out to be on it too. */
static void enlist_failures(rmi_store *store, rmi_inputs *failure)
{
    for (; failure->failure.result == RM_ERR_DEPENDENCY; failure = failure->failure.cause.inner) {
        failure->failure.result = RM_ERR_CYCLE;
        rmi_inputs_copy(store, failure->failure.root, failure);
        rmi_resource *resource = rmi_resource_find(store, failure->handle);
        if (resource && rmi_resource_status(resource) == RM_ERR_DEPENDENCY && resource->record->links->inputs == failure)
            rmi_resource_set_status(store, resource, RM_ERR_CYCLE);
    }
}

void rmi_join_cycle(rm_load *load, rmi_inputs *failure)
{
    rmi_inputs *cycle = failure ? failure->failure.root : NULL;
    if (!cycle || !cycle->failure.cycle.count)
        return;
    search dependants;
    search_from(&dependants, load, true, true, SIZE_MAX);
    search seeds = no_seeds(load->scheduler->store);
    for (rm_load *found = load, *next; found; found = next) {
        next = found->search.next;
        if (rmi_map_get(&cycle->failure.cycle, key_of(found->resource)))
            add_found(&seeds, found, NULL);
    }
    if (!seeds.start)
        return;
    enlist_from(&seeds, &dependants, cycle);
    enlist_failures(load->scheduler->store, failure);
}
