/* The incremental search for orphaned cycles.
 *
 * It is Tarjan's search for strongly connected components, from a suspect up through its holders. It ends at the first
 * sign of an outside holder, or at the first component that it completes, which can have no holder but its own members.
 *
 * Each suspect gets a quick search, which runs in one piece and gives up after a thousand steps. Those that need more
 * go to the long search, which runs in slices. So a huge graph never delays the small cycles beside it.
 *
 * The graph may change between two slices. Nothing changes inside an orphaned cycle, and a search from inside one never
 * leaves it. So if anything that the search has visited changes, the suspect was not in one, and the search is dropped.
 * It is never started over, because whatever orphans the suspect later creates a new suspect.
 *
 * Suspects are taken in batches. Within a batch the entries of finished searches are kept, and a search that meets one
 * ends there, so a batch visits no resource twice. */
#include "store/cycle_search.h"

#define BLOCK_ENTRIES 128

/* A resource or, if `old` is set, one of its replaced versions. An old version is held by the versions that were built
 * on it, which outlast it when their own reloads have failed. Each of those is among the resource's holders. */
typedef struct vertex {
    rmi_resource_links *links; /* NULL for a holder outside the graph */
    rmi_version *old;
} vertex;

struct rmi_search_entry {
    vertex vertex;
    rmi_link *holder;        /* the last edge that was followed from it */
    uint32_t parent, lowest; /* the entry that led to it, and Tarjan's low-link */
    bool too_far;            /* the quick search that visited it gave up */
};

typedef enum search_outcome { GOES_ON, ENDED, TOO_FAR, NO_MEMORY } search_outcome;

/* ---- Vertices and entries ---- */

static vertex vertex_of_resource(rmi_resource *resource)
{
    /* A cached holder, alone or in a cycle, counts as an outside one. Its eviction brings new suspects. So does a
     * lean one, which only groups hold. */
    bool outside = !resource || (rmi_resource_state(resource) & RMI_WANTED) != RMI_HELD ||
                   rmi_resource_load(resource) || rmi_cycle_of(resource);
    return (vertex){outside ? NULL : rmi_links_if_any(resource)};
}

static vertex vertex_of_version(rmi_store *store, rmi_version *version)
{
    if (!version->users || rmi_version_is_pinned(version))
        return (vertex){0};
    if (version->owner)
        return vertex_of_resource(version->owner);
    rmi_resource *maker = rmi_resource_find(store, version->made_for);
    return (vertex){maker ? rmi_links_if_any(maker) : NULL, version};
}

static vertex vertex_of_holder(rmi_store *store, const rmi_edge *edge)
{
    return rmi_edge_is_dependency(edge) ? vertex_of_version(store, edge->from)
                                        : vertex_of_resource(rmi_edge_holder(edge));
}

static uint32_t *hint_of(vertex v, rmi_search_kind kind)
{
    return v.old ? &v.old->entries[kind] : &v.links->node.entries[kind];
}

static rmi_search_entry *search_entry_at(const rmi_cycle_search *search, uint32_t at)
{
    return &search->blocks.items[at / BLOCK_ENTRIES][at % BLOCK_ENTRIES];
}

/* Whether this batch has visited a vertex, and if so at which entry. The hint is one more than that, so 0 is none. */
static bool find_search_entry(const rmi_store *store, rmi_search_kind kind, vertex v, uint32_t *at)
{
    const rmi_cycle_search *search = &store->cycles.searches[kind];
    *at = *hint_of(v, kind) - 1;
    return *at < search->count && search_entry_at(search, *at)->vertex.links == v.links &&
           search_entry_at(search, *at)->vertex.old == v.old;
}

static bool search_has_room(rmi_store *store, rmi_cycle_search *search)
{
    if (search->count < search->blocks.count * BLOCK_ENTRIES)
        return true;
    rmi_search_entry *block = rmi_alloc(&store->allocator, BLOCK_ENTRIES * sizeof *block);
    if (block && RMI_PUSH(&store->allocator, &search->blocks, block))
        return true;
    rmi_free(&store->allocator, block, BLOCK_ENTRIES * sizeof *block);
    return false;
}

static void free_last_block(rmi_store *store, rmi_cycle_search *search)
{
    rmi_free(&store->allocator, search->blocks.items[--search->blocks.count], BLOCK_ENTRIES * sizeof(rmi_search_entry));
}

/* ---- One search ---- */

/* Goes on to a vertex: the suspect, or a holder of the current entry. */
static search_outcome visit_vertex(rmi_store *store, rmi_search_kind kind, vertex v)
{
    rmi_cycle_search *search = &store->cycles.searches[kind];
    uint32_t known;
    if (!v.links)
        return ENDED;
    if (find_search_entry(store, kind, v, &known)) {
        if (known < search->start)
            return search_entry_at(search, known)->too_far ? TOO_FAR : ENDED;
        if (known < search_entry_at(search, search->at)->lowest)
            search_entry_at(search, search->at)->lowest = known;
        return GOES_ON;
    }
    if (!search_has_room(store, search))
        return NO_MEMORY;
    *search_entry_at(search, search->count) = (rmi_search_entry){v, &v.links->holders, search->at, search->count};
    search->at = search->count++;
    *hint_of(v, kind) = search->count;
    if (v.old) {
        search->met_old_version = true;
        v.links->had_version_searched = true;
    }
    return GOES_ON;
}

static void add_suspect(rmi_store *store, rmi_search_kind kind, vertex v)
{
    RMI_ASSERT(v.old || v.links);
    rmi_suspects *suspects = &store->cycles.searches[kind].next_batch;
    if (v.old) {
        rmi_list_append(&suspects->versions, &v.old->link);
    } else if (!rmi_cycle_of(v.links->resource)) {
        rmi_cycle_leave(store, v.links->resource); /* one that is still being revived */
        rmi_list_append(&suspects->resources, &v.links->node.link);
    }
}

/* Ends the search under way, and keeps its entries below `keep` for the rest of the batch. */
static void end_search(rmi_store *store, rmi_cycle_search *search, uint32_t keep)
{
    if (search->forming)
        rmi_cycle_revive(store, search->forming);
    search->forming = NULL;
    search->start = search->count = keep;
    search->met_old_version = false;
}

/* Drops the long search if it has visited a resource, and says whether it did. */
static bool drop_search_through(rmi_store *store, rmi_resource_links *links)
{
    rmi_cycle_search *search = &store->cycles.searches[RMI_LONG_SEARCH];
    if (search->start == search->count)
        return false;
    uint32_t at;
    if (search->met_old_version && links->had_version_searched) {
        /* The change may have nothing to do with the old version, so in this one case the search starts over. */
        vertex suspect = search_entry_at(search, search->start)->vertex;
        end_search(store, search, search->start);
        add_suspect(store, RMI_LONG_SEARCH, suspect);
        return true;
    }
    if (!find_search_entry(store, RMI_LONG_SEARCH, (vertex){links}, &at) || at < search->start)
        return false;
    /* The resource holds all that was visited before it. What came later may yet be an orphaned cycle. */
    end_search(store, search, search->forming ? search->start : at);
    return true;
}

/* The entries from the current one on are an orphaned cycle. Each call adds the next resource among them to it. */
static search_outcome add_member(rmi_store *store, rmi_search_kind kind)
{
    rmi_cycle_search *search = &store->cycles.searches[kind];
    while (search->at < search->count && search_entry_at(search, search->at)->vertex.old)
        search->at++;
    if (search->at == search->count) {
        if (search->forming)
            rmi_cycle_cache(store, search->forming);
        search->forming = NULL;
        return ENDED;
    }
    rmi_resource_links *links = search_entry_at(search, search->at++)->vertex.links;
    if (kind == RMI_QUICK_SEARCH)
        drop_search_through(store, links);
    if (search->forming)
        rmi_cycle_add(store, search->forming, links->resource);
    else
        search->forming = rmi_cycle_create(store, links->resource);
    return search->forming ? GOES_ON : NO_MEMORY;
}

/* Follows one edge, or goes back from an entry that has no more. */
static search_outcome take_step(rmi_store *store, rmi_search_kind kind)
{
    rmi_cycle_search *search = &store->cycles.searches[kind];
    if (search->forming)
        return add_member(store, kind);
    rmi_search_entry *entry = search_entry_at(search, search->at);
    entry->holder = entry->holder->next;
    if (entry->holder != &entry->vertex.links->holders) {
        const rmi_edge *edge = RMI_ITEM(entry->holder, rmi_edge, link);
        bool holds_it = !entry->vertex.old || edge->version == entry->vertex.old;
        return holds_it ? visit_vertex(store, kind, vertex_of_holder(store, edge)) : GOES_ON;
    }
    if (entry->lowest == search->at)
        return add_member(store, kind);
    search->at = entry->parent;
    if (entry->lowest < search_entry_at(search, search->at)->lowest)
        search_entry_at(search, search->at)->lowest = entry->lowest;
    return GOES_ON;
}

/* ---- Batches ---- */

static bool has_suspects(const rmi_suspects *suspects)
{
    return !rmi_list_empty(&suspects->resources) || !rmi_list_empty(&suspects->versions);
}

/* What earlier searches found may be out of date for the new suspects, so their entries are forgotten. */
static void begin_batch(rmi_cycle_search *search)
{
    RMI_ASSERT(search->start == search->count);
    if (!has_suspects(&search->next_batch))
        return;
    rmi_list_splice(&search->batch.resources, &search->next_batch.resources);
    rmi_list_splice(&search->batch.versions, &search->next_batch.versions);
    search->start = search->count = 0;
}

void rmi_admit_suspects(rmi_store *store)
{
    begin_batch(&store->cycles.searches[RMI_QUICK_SEARCH]);
}

static vertex take_suspect(rmi_store *store, rmi_cycle_search *search)
{
    rmi_link *link = rmi_list_pop(&search->batch.versions);
    if (link)
        return vertex_of_version(store, RMI_ITEM(link, rmi_version, link));
    return vertex_of_resource(
        RMI_ITEM(rmi_list_pop(&search->batch.resources), rmi_resource_links, node.link)->resource);
}

/* Runs the search under way to its end, or a long one until the budget is spent. */
static search_outcome run_cycle_search(rmi_store *store, rmi_search_kind kind, size_t *budget)
{
    const rmi_cycle_search *search = &store->cycles.searches[kind];
    search_outcome result = GOES_ON;
    for (size_t steps = 0; result == GOES_ON; steps++) {
        if (kind == RMI_QUICK_SEARCH && steps == 4 * store->small && !search->forming)
            return TOO_FAR;
        if (!rmi_spend(store, budget) && kind == RMI_LONG_SEARCH)
            return GOES_ON;
        result = take_step(store, kind);
    }
    return result;
}

/* Works on one suspect. False without memory. */
static bool search_from_suspect(rmi_store *store, rmi_search_kind kind, size_t *budget)
{
    rmi_cycle_search *search = &store->cycles.searches[kind];
    bool resumes = search->start < search->count;
    vertex suspect = resumes ? search_entry_at(search, search->start)->vertex : take_suspect(store, search);
    search_outcome result = resumes ? GOES_ON : visit_vertex(store, kind, suspect);
    if (result == GOES_ON)
        result = run_cycle_search(store, kind, budget);
    if (result == GOES_ON)
        return true;
    for (uint32_t at = search->start; result == TOO_FAR && at < search->count; at++)
        search_entry_at(search, at)->too_far = true;
    end_search(store, search, result == NO_MEMORY ? search->start : search->count);
    if (result != ENDED)
        add_suspect(store, result == TOO_FAR ? RMI_LONG_SEARCH : kind, suspect);
    return result != NO_MEMORY;
}

static bool has_work(rmi_cycle_search *search, rmi_search_kind kind)
{
    if (search->start < search->count)
        return true;
    if (kind == RMI_LONG_SEARCH && !has_suspects(&search->batch))
        begin_batch(search);
    return has_suspects(&search->batch);
}

void rmi_search_for_cycles(rmi_store *store, rmi_search_kind kind, size_t *budget)
{
    rmi_cycle_search *search = &store->cycles.searches[kind];
    size_t granted = *budget;
    while (has_work(search, kind)) {
        if (*budget == 0)
            return;
        if (search->start == search->count)
            rmi_spend(store, budget);
        if (!search_from_suspect(store, kind, budget)) {
            *budget = granted;
            return;
        }
    }
    search->start = search->count = 0;
    while (search->blocks.count > 1 && rmi_spend(store, budget))
        free_last_block(store, search);
}

void rmi_suspect(rmi_store *store, rmi_resource *resource)
{
    /* A resource can be in a cycle only if it has both holders and dependencies. */
    rmi_resource_links *links = rmi_links_if_any(resource);
    if (links && rmi_holds_on(resource) && (links->stand_in || links->had_edges))
        add_suspect(store, RMI_QUICK_SEARCH, (vertex){links});
}

void rmi_suspect_version(rmi_store *store, rmi_version *version)
{
    RMI_ASSERT(!version->owner && version->users > 0);
    add_suspect(store, RMI_QUICK_SEARCH, (vertex){.old = version});
}

void rmi_disturb(rmi_store *store, rmi_resource *resource)
{
    rmi_resource_links *links = rmi_links_if_any(resource);
    const rmi_cycle_search *search = &store->cycles.searches[RMI_LONG_SEARCH];
    if (!links || (!links->cycle && search->start == search->count))
        return;
    bool was_searched = drop_search_through(store, links);
    if (rmi_is_being_destroyed(resource) || (!was_searched && !links->cycle))
        return;
    rmi_cycle_leave(store, resource);
    /* The change may turn out not to keep it alive. */
    rmi_suspect(store, resource);
}

void rmi_cycle_search_init(rmi_store *store)
{
    for (int kind = 0; kind < RMI_SEARCH_KINDS; kind++) {
        rmi_cycle_search *search = &store->cycles.searches[kind];
        rmi_list_init(&search->batch.resources);
        rmi_list_init(&search->batch.versions);
        rmi_list_init(&search->next_batch.resources);
        rmi_list_init(&search->next_batch.versions);
    }
}

void rmi_cycle_search_free(rmi_store *store)
{
    for (int kind = 0; kind < RMI_SEARCH_KINDS; kind++) {
        rmi_cycle_search *search = &store->cycles.searches[kind];
        while (search->blocks.count > 0)
            free_last_block(store, search);
        RMI_ARRAY_FREE(&store->allocator, &search->blocks);
    }
}
