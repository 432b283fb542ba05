/* The walk over the graph. */
#include "store/walk.h"

#include <string.h>

void rmi_walk_begin(rmi_walk *walk, rmi_store *store, rmi_walk_direction direction, size_t budget)
{
    walk->store = store;
    walk->direction = direction;
    walk->visits = walk->on_stack;
    walk->count = walk->followed = 0;
    walk->capacity = RMI_VISITS_ON_STACK;
    walk->budget = budget;
    walk->cut_short = false;
}

void rmi_walk_end(rmi_walk *walk)
{
    if (walk->visits != walk->on_stack)
        rmi_free(&walk->store->allocator, walk->visits, walk->capacity * sizeof(rmi_visit));
}

/* NULL if it is compact. A hint is checked before it is believed, so old ones need no clearing. */
static uint32_t *visit_hint(const rmi_resource *resource)
{
    if (rmi_lean_version(resource))
        return &rmi_lean_version(resource)->visit;
    return rmi_links_if_any(resource) ? &rmi_links_of(resource)->visit : NULL;
}

const rmi_visit *rmi_walk_find(const rmi_walk *walk, const rmi_resource *resource)
{
    const uint32_t *at = visit_hint(resource);
    return at && *at < walk->count && walk->visits[*at].resource == resource ? &walk->visits[*at] : NULL;
}

static bool has_room(rmi_walk *walk)
{
    if (walk->count < walk->capacity)
        return true;
    rmi_visit *visits = rmi_alloc(&walk->store->allocator, 2 * walk->capacity * sizeof *visits);
    if (!visits)
        return false;
    memcpy(visits, walk->visits, walk->count * sizeof *visits);
    if (walk->visits != walk->on_stack)
        rmi_free(&walk->store->allocator, walk->visits, walk->capacity * sizeof *visits);
    walk->visits = visits;
    walk->capacity *= 2;
    return true;
}

/* The visit's resource may be NULL, for an edge that leads nowhere. */
static void meet(rmi_walk *walk, rmi_visit visit)
{
    walk->cut_short = walk->cut_short || !rmi_spend(walk->store, &walk->budget);
    if (walk->cut_short || !visit.resource)
        return;
    if (rmi_walk_find(walk, visit.resource))
        return;
    walk->cut_short = !has_room(walk);
    if (walk->cut_short)
        return;
    uint32_t *hint = visit_hint(visit.resource);
    if (hint)
        *hint = (uint32_t)walk->count;
    if (visit.depth < RMI_STEM_LENGTH)
        visit.stem = (uint32_t)walk->count;
    walk->visits[walk->count++] = visit;
}

void rmi_walk_add(rmi_walk *walk, rmi_resource *resource)
{
    meet(walk, (rmi_visit){resource});
}

static void cross(rmi_walk *walk, size_t from, const rmi_edge *edge, rmi_resource *to)
{
    meet(walk, (rmi_visit){to, edge, (uint32_t)from, walk->visits[from].depth + 1, .stem = walk->visits[from].stem});
}

static void follow_dependencies(rmi_walk *walk, size_t from, const rmi_version *version)
{
    for (const rmi_edge *edge = version ? version->edges : NULL; edge && !walk->cut_short; edge = edge->next)
        cross(walk, from, edge, walk->direction == RMI_WALK_DOWN || rmi_edge_binds(edge) ? edge->target : NULL);
}

static void follow_holders(rmi_walk *walk, size_t from, const rmi_link *holders)
{
    for (const rmi_link *link = holders->next; link != holders && !walk->cut_short; link = link->next) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        cross(walk, from, edge, rmi_edge_holder(edge));
    }
}

void rmi_walk_follow(rmi_walk *walk, size_t visit)
{
    rmi_resource *resource = walk->visits[visit].resource;
    const rmi_resource_links *links = rmi_links_if_any(resource);
    if (walk->direction == RMI_WALK_UP) {
        if (rmi_holds_on(resource))
            follow_holders(walk, visit, rmi_holders_of(resource));
    } else if (walk->direction == RMI_WALK_AWAITED) {
        follow_dependencies(walk, visit, rmi_awaited_version(resource));
    } else {
        follow_dependencies(walk, visit, rmi_current_of(resource));
        follow_dependencies(walk, visit, links ? links->draft : NULL);
        if (links && links->stand_in)
            cross(walk, visit, links->stand_in, links->stand_in->target);
    }
}

void rmi_walk_spread(rmi_walk *walk)
{
    for (; walk->followed < walk->count && !walk->cut_short; walk->followed++)
        rmi_walk_follow(walk, walk->followed);
}
