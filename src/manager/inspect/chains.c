/* Writing chains of holders. */
#include "manager/inspect/chains.h"

#define END_LINKS RMI_STEM_LENGTH /* that a long chain shows at each end */

rmi_resource *rmi_chain_start(const rmi_walk *walk, const rmi_visit *visit)
{
    visit = &walk->visits[visit->stem];
    while (visit->depth)
        visit = &walk->visits[visit->parent];
    return visit->resource;
}

void rmi_write_link(rmi_store *store, const rmi_edge *edge, rmi_resource *resource, rmi_text *text)
{
    static const char *const kinds[] = {"", "(optional) ", "(soft) ", "(stand-in) ", ""};
    rmi_text_printf(text, " -> %s", edge ? kinds[edge->kind] : "");
    rmi_resource_describe(store, resource, text);
}

void rmi_write_chain(const rmi_walk *walk, const rmi_visit *visit, rmi_text *text)
{
    bool upward = walk->direction == RMI_WALK_UP;
    /* The visits to show, from this one back to its start. */
    const rmi_visit *path[2 * END_LINKS];
    size_t count = 0, length = (size_t)visit->depth + 1;
    size_t left_out = length > 2 * (size_t)END_LINKS ? length - 2 * (size_t)END_LINKS : 0;
    for (; count < length - left_out; count++) {
        path[count] = visit;
        visit = &walk->visits[left_out && count + 1 == END_LINKS ? visit->stem : visit->parent];
    }
    for (size_t i = 0; i < count; i++) {
        bool after_gap = left_out && i == END_LINKS;
        if (after_gap)
            rmi_text_printf(text, " -> (%zu more)", left_out);
        visit = path[upward ? i : count - 1 - i];
        const rmi_edge *edge = upward ? (i && !after_gap ? path[i - 1]->edge : NULL) : visit->edge;
        rmi_write_link(walk->store, edge, visit->resource, text);
    }
}

void rmi_write_caller(rm_manager *rm, rmi_resource *resource, rmi_text *text)
{
    unsigned references = rmi_resource_references(resource);
    rmi_text_printf(text, "the caller (%u reference%s", references, references == 1 ? "" : "s");
    rmi_sites_describe(&rm->sites, resource, text);
    rmi_text_printf(text, ")");
}

void rmi_write_root(rmi_store *store, const rmi_edge *edge, rmi_text *text)
{
    if (rmi_edge_is_abandoned(edge))
        rmi_text_printf(text, "group \"%s\", which has just been destroyed", rmi_edge_group(edge)->name);
    else if (edge->kind == RMI_EDGE_GROUP)
        rmi_text_printf(text, "group \"%s\" of bank \"%s\"", rmi_edge_group(edge)->name,
                        rmi_edge_group(edge)->bank->name);
    else
        rmi_text_printf(text, "old %s data that is pinned or still in use",
                        rmi_type_at(store, edge->from->type)->desc.name);
}
