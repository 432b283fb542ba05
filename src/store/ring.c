/* Rings: resources that hold each other, as soft dependencies may, and that nothing else holds.
 *
 * The search is Tarjan's, against the direction of the edges. It ends at the first sign of an outside holder, or at the
 * first component that it completes, which by then has no holder but its own members. */
#include "store/cache.h"
#include "store/graph.h"

struct rmi_ring_step {
    rmi_links *links;
    rmi_link *holder; /* the last one followed */
    size_t parent, lowest;
};

#define NO_RING SIZE_MAX
#define NO_MEMORY (SIZE_MAX - 1)

/* The resource that answers for a hold; NULL if it comes from outside the graph. An old version that only other
 * versions use, as when their own reloads have failed, lives no longer than the resource that it was made for. */
static rmi_resource *holder_at(rmi_store *store, rmi_link *link)
{
    const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
    if (edge->kind <= RMI_EDGE_SOFT && !edge->from->owner && edge->from->users == edge->from->builders)
        return rmi_resource_find(store, edge->from->made_for);
    return rmi_edge_holder(edge);
}

static bool is_rooted(rmi_resource *resource)
{
    return !resource || (rmi_resource_state(resource) & RMI_REFS) || rmi_resource_load(resource) ||
           !resource->record->links->holds;
}

static bool visit(rmi_store *store, rmi_resource *resource, size_t parent)
{
    rmi_links *links = resource->record->links;
    rmi_ring_step step = {links, &links->holders, parent, store->ring_search.count};
    links->mark = ++store->marks;
    return RMI_PUSH(&store->allocator, &store->ring_search, step);
}

/* Searches from a resource, and returns where in ring_search the ring that it found starts. Whatever has a mark above
 * `known` was searched before, and so is known to be held, or to be adrift already. */
static size_t search(rmi_store *store, rmi_resource *start, uint64_t known)
{
    uint64_t first_mark = store->marks + 1;
    store->ring_search.count = 0;
    if (is_rooted(start) || start->record->links->mark > known)
        return NO_RING;
    if (!visit(store, start, 0))
        return NO_MEMORY;
    for (size_t at = 0;;) {
        rmi_ring_step *step = &store->ring_search.items[at];
        step->holder = step->holder->next;
        if (step->holder == &step->links->holders) {
            if (step->lowest == at)
                return at;
            at = step->parent;
            if (step->lowest < store->ring_search.items[at].lowest)
                store->ring_search.items[at].lowest = step->lowest;
            continue;
        }
        rmi_resource *holder = holder_at(store, step->holder);
        if (is_rooted(holder))
            return NO_RING;
        uint64_t mark = holder->record->links->mark;
        if (mark >= first_mark) {
            if (mark - first_mark < step->lowest)
                step->lowest = (size_t)(mark - first_mark);
        } else if (mark > known) {
            return NO_RING;
        } else if (!visit(store, holder, at)) {
            return NO_MEMORY;
        } else {
            at = store->ring_search.count - 1;
        }
    }
}

void rmi_rings_find(rmi_store *store)
{
    uint64_t known = store->marks;
    for (rmi_link *link; (link = rmi_list_pop(&store->suspects)) != NULL;) {
        size_t first = search(store, RMI_ITEM(link, rmi_links, suspect)->resource, known);
        if (first == NO_MEMORY) {
            rmi_list_append(&store->suspects, link);
            return;
        }
        for (size_t at = first; at < store->ring_search.count; at++) {
            rmi_resource *member = store->ring_search.items[at].links->resource;
            if (member->record->flags & RMI_ADRIFT)
                continue;
            member->record->flags |= RMI_ADRIFT;
            rmi_set_counted(store, member, false);
            rmi_cache_enter(store, member, RMI_LINE_FRESH);
        }
    }
}

static void moor_one(rmi_store *store, rmi_resource *resource)
{
    if (!resource || !(resource->record->flags & RMI_ADRIFT))
        return;
    resource->record->flags &= (uint8_t)~RMI_ADRIFT;
    rmi_cache_leave(store, resource);
    rmi_set_counted(store, resource, true);
    rmi_list_append(&store->worklist, &resource->record->links->suspect);
}

void rmi_ring_moor(rmi_store *store, rmi_resource *resource)
{
    moor_one(store, resource);
    for (rmi_link *link; (link = rmi_list_pop(&store->worklist)) != NULL;) {
        rmi_links *links = RMI_ITEM(link, rmi_links, suspect);
        /* The ring may have been broken, and not held, so the next search looks at every member again. */
        rmi_list_append(&store->suspects, link);
        RMI_EACH (holder, &links->holders)
            moor_one(store, holder_at(store, holder));
    }
}

rmi_resource *rmi_ring_take(rmi_store *store, rmi_resource *resource, bool by_age)
{
    if (search(store, resource, store->marks) != 0) {
        rmi_ring_moor(store, resource);
        return NULL;
    }
    uint32_t next = 0;
    bool kept = false;
    for (size_t at = store->ring_search.count; at-- > 0;) {
        rmi_resource *member = store->ring_search.items[at].links->resource;
        if (rmi_cache_keeps_ring(store, member, by_age)) {
            kept = true;
            continue;
        }
        rmi_cache_leave(store, member);
        member->newer = next;
        next = member->record->index + 1;
    }
    return kept ? NULL : resource;
}

void rmi_rings_free(rmi_store *store)
{
    RMI_ARRAY_FREE(&store->allocator, &store->ring_search);
}
