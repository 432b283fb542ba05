/* Rings: resources that hold each other, as soft dependencies may, and that nothing else holds.
 *
 * The search is Tarjan's, against the direction of the edges. It ends at the first sign of an outside holder, or at the
 * first component that it completes, which by then has no holder but its own members. */
#include "store/cache.h"
#include "store/graph.h"

/* A resource or, if `old` is set, one of its replaced versions, which is held by the versions that were built on it.
 * Those outlast it when their own reloads have failed. Each of them is among the resource's holders. */
typedef struct node {
    rmi_resource_links *links; /* NULL for a holder outside the graph */
    rmi_version *old;
} node;

struct rmi_orphans_step {
    node node;
    rmi_link *holder; /* the last one followed */
    size_t parent, lowest;
};

#define STEPS_AN_UPDATE 256
#define NO_RING SIZE_MAX
#define NO_MEMORY (SIZE_MAX - 1)

static node node_of_resource(rmi_resource *resource)
{
    bool rooted = !resource || (rmi_resource_state(resource) & RMI_REFS) || rmi_resource_load(resource) ||
                  !resource->record->links->holds;
    return (node){rooted ? NULL : resource->record->links};
}

static node node_of_version(rmi_store *store, rmi_version *version)
{
    if (rmi_version_is_pinned(version))
        return (node){0};
    if (version->owner)
        return node_of_resource(version->owner);
    rmi_resource *maker = rmi_resource_find(store, version->made_for);
    return (node){maker ? maker->record->links : NULL, version};
}

static node holder_of(rmi_store *store, const rmi_edge *edge)
{
    return edge->kind <= RMI_EDGE_SOFT ? node_of_version(store, edge->from) : node_of_resource(rmi_edge_holder(edge));
}

static uint64_t *mark_of(node n)
{
    return n.old ? &n.old->mark : &n.links->mark;
}

/* NULL after the last. */
static const rmi_edge *next_hold(rmi_orphans_step *step)
{
    while ((step->holder = step->holder->next) != &step->node.links->holders) {
        const rmi_edge *edge = RMI_ITEM(step->holder, rmi_edge, link);
        if (!step->node.old || edge->version == step->node.old)
            return edge;
    }
    return NULL;
}

static bool visit(rmi_store *store, node n, size_t parent)
{
    rmi_orphans_step step = {n, &n.links->holders, parent, store->ring_search.count};
    *mark_of(n) = ++store->marks;
    return RMI_PUSH(&store->allocator, &store->ring_search, step);
}

/* Searches from a node, and returns where in ring_search the ring that it found starts. Whatever has a mark above
 * `known` was searched before, and so is known to be held, or to be adrift already. */
static size_t search(rmi_store *store, node start, uint64_t known)
{
    uint64_t first_mark = store->marks + 1;
    store->ring_search.count = 0;
    if (!start.links || *mark_of(start) > known)
        return NO_RING;
    if (!visit(store, start, 0))
        return NO_MEMORY;
    for (size_t at = 0;;) {
        rmi_orphans_step *step = &store->ring_search.items[at];
        const rmi_edge *edge = next_hold(step);
        if (!edge) {
            if (step->lowest == at)
                return at;
            at = step->parent;
            if (step->lowest < store->ring_search.items[at].lowest)
                store->ring_search.items[at].lowest = step->lowest;
            continue;
        }
        node holder = holder_of(store, edge);
        if (!holder.links)
            return NO_RING;
        uint64_t mark = *mark_of(holder);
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

/* NULL for an old version. */
static rmi_resource *found_at(const rmi_store *store, size_t at)
{
    node n = store->ring_search.items[at].node;
    return n.old ? NULL : n.links->resource;
}

static bool is_all_adrift(const rmi_store *store, size_t first)
{
    for (size_t at = first; at < store->ring_search.count; at++) {
        if (found_at(store, at) && !(found_at(store, at)->record->flags & RMI_ORPHANED))
            return false;
    }
    return true;
}

static void set_adrift(rmi_store *store, size_t first)
{
    rmi_link *circle = NULL;
    for (size_t at = first; at < store->ring_search.count; at++) {
        rmi_resource *member = found_at(store, at);
        if (!member)
            continue;
        rmi_orphans_revive(store, member); /* from a smaller ring */
        rmi_link *link = &member->record->links->suspect;
        rmi_list_remove(link);
        if (circle)
            rmi_list_append(circle, link);
        else
            rmi_list_init(circle = link);
        member->record->flags |= RMI_ORPHANED;
        rmi_set_counted(store, member, false);
        rmi_cache_enter(store, member, RMI_LRU_FRESH);
    }
}

/* Takes the suspects off a list. Without memory, the rest stay for next time. */
static void search_suspects(rmi_store *store, rmi_link *list, uint64_t known)
{
    for (rmi_link *link; (link = rmi_list_pop(list)) != NULL;) {
        node start = list == &store->suspects ? node_of_resource(RMI_ITEM(link, rmi_resource_links, suspect)->resource)
                                              : node_of_version(store, RMI_ITEM(link, rmi_version, link));
        size_t first = search(store, start, known);
        if (first == NO_MEMORY) {
            rmi_list_append(list, link);
            return;
        }
        if (!is_all_adrift(store, first))
            set_adrift(store, first);
    }
}

void rmi_orphans_find(rmi_store *store)
{
    search_suspects(store, &store->suspect_versions, store->marks);
    search_suspects(store, &store->suspects, store->marks);
}

void rmi_orphans_find_when_due(rmi_store *store)
{
    if (store->ring_pause > 0) {
        store->ring_pause--;
        return;
    }
    uint64_t marks = store->marks;
    rmi_orphans_find(store);
    store->ring_pause = (store->marks - marks) / STEPS_AN_UPDATE;
}

rmi_resource *rmi_orphans_next(const rmi_resource *member)
{
    return RMI_ITEM(member->record->links->suspect.next, rmi_resource_links, suspect)->resource;
}

void rmi_orphans_revive(rmi_store *store, rmi_resource *resource)
{
    for (rmi_resource *member = resource, *next; member->record->flags & RMI_ORPHANED; member = next) {
        next = rmi_orphans_next(member);
        member->record->flags &= (uint8_t)~RMI_ORPHANED;
        rmi_cache_leave(store, member);
        rmi_set_counted(store, member, true);
        /* The ring may have been broken, and not held, so the next search looks at every member again. */
        rmi_list_append(&store->suspects, &member->record->links->suspect);
    }
}

rmi_resource *rmi_orphans_take(rmi_store *store, rmi_resource *resource)
{
    if (search(store, node_of_resource(resource), store->marks) != 0 || !is_all_adrift(store, 0)) {
        rmi_orphans_revive(store, resource);
        return NULL;
    }
    uint32_t next = 0;
    for (size_t at = store->ring_search.count; at-- > 0;) {
        rmi_resource *member = found_at(store, at);
        if (!member)
            continue;
        rmi_cache_leave(store, member);
        member->newer = next;
        next = member->record->index + 1;
    }
    return resource;
}

void rmi_orphans_free(rmi_store *store)
{
    RMI_ARRAY_FREE(&store->allocator, &store->ring_search);
}
