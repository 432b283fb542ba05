/* The search for chains of holders, and rm_why. */
#include "manager/inspect/chains.h"

#include "bank/bank.h"

#define END_LINKS 12 /* that a long chain shows at each end */
#define MOST_CHAINS 100

/* ---- Searching ---- */

rmi_search rmi_search_begin(rm_manager *rm, bool upward)
{
    return (rmi_search){rm, upward, .first_mark = rm->store.marks + 1};
}

void rmi_search_end(rmi_search *search)
{
    search->rm->store.marks += search->visits.count;
    RMI_ARRAY_FREE(&search->rm->store.allocator, &search->visits);
}

const rmi_visit *rmi_search_find(const rmi_search *search, const rmi_resource *resource)
{
    uint64_t place = resource->record->links->mark - search->first_mark;
    return place < search->visits.count ? &search->visits.items[place] : NULL;
}

static void add(rmi_search *search, rmi_visit visit)
{
    rmi_resource_links *links = visit.resource->record->links;
    size_t place = search->visits.count;
    if (links && rmi_search_find(search, visit.resource))
        return;
    if (visit.depth < END_LINKS)
        visit.stem = (uint32_t)place;
    if (!RMI_PUSH(&search->rm->store.allocator, &search->visits, visit))
        search->starved = true;
    else if (links)
        links->mark = search->first_mark + place;
}

void rmi_search_start_at(rmi_search *search, rmi_resource *resource)
{
    add(search, (rmi_visit){resource});
}

static void follow(rmi_search *search, const rmi_edge *edge)
{
    rmi_resource *next = search->upward ? rmi_edge_holder(edge) : edge->target;
    const rmi_visit *parent = &search->visits.items[search->expanded];
    if (next)
        add(search, (rmi_visit){next, edge, (uint32_t)search->expanded, parent->depth + 1, parent->stem});
}

static void follow_dependencies(rmi_search *search, const rmi_version *version)
{
    for (const rmi_edge *edge = version ? version->edges : NULL; edge; edge = edge->next)
        follow(search, edge);
}

void rmi_search_spread(rmi_search *search)
{
    for (; search->expanded < search->visits.count; search->expanded++) {
        rmi_resource_links *links = search->visits.items[search->expanded].resource->record->links;
        if (links && search->upward) {
            RMI_EACH (link, &links->holders)
                follow(search, RMI_ITEM(link, rmi_edge, link));
        } else if (links) {
            follow_dependencies(search, links->current);
            follow_dependencies(search, links->draft);
            if (links->stand_in)
                follow(search, links->stand_in);
        }
    }
}

rmi_resource *rmi_search_start_of(const rmi_search *search, const rmi_visit *visit)
{
    visit = &search->visits.items[visit->stem];
    while (visit->depth)
        visit = &search->visits.items[visit->parent];
    return visit->resource;
}

/* ---- Writing ---- */

void rmi_write_link(rm_manager *rm, const rmi_edge *edge, rmi_resource *resource, rmi_text *text)
{
    static const char *const kinds[] = {"", "(optional) ", "(soft) ", "(stand-in) ", ""};
    rmi_text_printf(text, " -> %s", edge ? kinds[edge->kind] : "");
    rmi_resource_describe(&rm->store, resource, text);
}

void rmi_write_chain(const rmi_search *search, const rmi_visit *visit, rmi_text *text)
{
    /* From the visit back to its start. */
    const rmi_visit *path[2 * END_LINKS];
    size_t count = 0, length = (size_t)visit->depth + 1;
    size_t left_out = length > 2 * (size_t)END_LINKS ? length - 2 * (size_t)END_LINKS : 0;
    for (; count < length - left_out; count++) {
        path[count] = visit;
        visit = &search->visits.items[left_out && count + 1 == END_LINKS ? visit->stem : visit->parent];
    }
    for (size_t i = 0; i < count; i++) {
        bool after_gap = left_out && i == END_LINKS;
        if (after_gap)
            rmi_text_printf(text, " -> (%zu more)", left_out);
        visit = path[search->upward ? i : count - 1 - i];
        const rmi_edge *edge = search->upward ? (i && !after_gap ? path[i - 1]->edge : NULL) : visit->edge;
        rmi_write_link(search->rm, edge, visit->resource, text);
    }
}

void rmi_write_caller(rm_manager *rm, rmi_resource *resource, rmi_text *text)
{
    unsigned references = rmi_resource_references(resource);
    rmi_text_printf(text, "the caller (%u reference%s", references, references == 1 ? "" : "s");
    rmi_sites_describe(&rm->sites, resource, text);
    rmi_text_printf(text, ")");
}

void rmi_write_root(const rmi_edge *edge, rmi_text *text)
{
    if (edge->kind == RMI_EDGE_GROUP)
        rmi_text_printf(text, "group \"%s\" of bank \"%s\"", rmi_edge_group(edge)->name,
                        rmi_edge_group(edge)->bank->name);
    else
        rmi_text_printf(text, "old %s data that is pinned or still in use", edge->from->type->desc.name);
}

/* ---- rm_why ---- */

typedef struct answer {
    rmi_search search;
    rmi_text text;
    size_t chains;
} answer;

static bool has_room(answer *a)
{
    return ++a->chains <= MOST_CHAINS;
}

static void end_line(answer *a, const rmi_visit *visit)
{
    rmi_write_chain(&a->search, visit, &a->text);
    rmi_text_printf(&a->text, "\n");
}

/* A line for each thing outside the graph that holds the visit's resource. */
static void write_roots(answer *a, const rmi_visit *visit)
{
    uint64_t state = rmi_resource_state(visit->resource);
    if ((state & RMI_REFS) && has_room(a)) {
        rmi_write_caller(a->search.rm, visit->resource, &a->text);
        end_line(a, visit);
    } else if (!(state & RMI_WANTED) && has_room(a)) {
        rmi_text_printf(&a->text, "the cache");
        end_line(a, visit);
    }
    if (!(state & RMI_HELD))
        return;
    RMI_EACH (link, &visit->resource->record->links->holders) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (!rmi_edge_holder(edge) && has_room(a)) {
            rmi_write_root(edge, &a->text);
            end_line(a, visit);
        }
    }
}

static void write_answer(answer *a)
{
    const rmi_visit *visits = a->search.visits.items;
    for (size_t i = 0; i < a->search.visits.count; i++)
        write_roots(a, &visits[i]);
    if (a->chains > MOST_CHAINS)
        rmi_text_printf(&a->text, "and %zu more\n", a->chains - MOST_CHAINS);
    if (a->chains)
        return;
    rmi_text_printf(&a->text, "the cache (a ring that nothing else holds)");
    end_line(a, &visits[a->search.visits.count - 1]);
}

size_t rm_why(rm_manager *rm, rm_handle handle, char *text, size_t capacity)
{
    answer a = {.text = rmi_text_fixed(text, text ? capacity : 0)};
    if (!rmi_manager_lock(rm))
        return 0;
    rmi_scheduler_drain(&rm->scheduler);
    rmi_resource *resource = rmi_resource_find(&rm->store, handle);
    if (resource) {
        a.search = rmi_search_begin(rm, true);
        rmi_search_start_at(&a.search, resource);
        rmi_search_spread(&a.search);
        if (!a.search.starved)
            write_answer(&a);
        rmi_search_end(&a.search);
    } else {
        rmi_fail_stale(handle);
    }
    rmi_manager_unlock(rm);
    return a.text.length;
}
