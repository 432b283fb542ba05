/* Which members outlive their groups. A texture that only a fellow member needs does not, so counting holds is not
 * enough: this finds all that the groups hold, and then what of that is held from outside. */
#include "bank/bank.h"

#define SURVIVORS_NAMED 100

typedef struct survey {
    rmi_store *store;
    const rmi_bank *bank;
    const rmi_group *only;
    uint64_t inside, kept; /* marks: held by the groups; that, and held from outside too */
    RMI_ARRAY(rmi_resource *) found;
    bool out_of_memory;
} survey;

static bool is_dying(const survey *s, const rmi_group *group)
{
    return s->only ? group == s->only : group->bank == s->bank;
}

static void meet(survey *s, rmi_resource *resource, uint64_t mark)
{
    if (!resource || resource->record->links->mark == mark)
        return;
    resource->record->links->mark = mark;
    s->out_of_memory |= !RMI_PUSH(&s->store->allocator, &s->found, resource);
}

/* Marks all that the resources found from `first` on hold. */
static void spread(survey *s, size_t first, uint64_t mark)
{
    for (size_t i = first; i < s->found.count; i++) {
        const rmi_resource_links *links = s->found.items[i]->record->links;
        const rmi_version *version = links->current ? links->current : links->draft;
        for (const rmi_edge *edge = version ? version->edges : NULL; edge; edge = edge->next)
            meet(s, edge->target, mark);
        meet(s, links->stand_in ? links->stand_in->target : NULL, mark);
    }
}

static bool is_held_from_outside(const survey *s, rmi_resource *resource)
{
    RMI_EACH (link, &resource->record->links->holders) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        rmi_resource *holder = rmi_edge_holder(edge);
        if (edge->kind == RMI_EDGE_GROUP && !is_dying(s, rmi_edge_group(edge)))
            return true;
        if (holder && holder->record->links->mark != s->inside && rmi_resource_wanted(holder))
            return true;
    }
    return rmi_resource_references(resource) != 0;
}

static void meet_members(survey *s, const rmi_group *group)
{
    for (size_t i = 0; i < group->members.count; i++)
        meet(s, rmi_group_member(group, i), s->inside);
}

/* The members come first among those found. */
static void name_survivors(const survey *s, size_t members, rmi_text *lines)
{
    const char *kind = s->only ? "group" : "bank";
    const char *name = s->only ? s->only->name : s->bank->name;
    size_t survivors = 0;
    for (size_t i = 0; i < members; i++) {
        if (s->found.items[i]->record->links->mark != s->kept || survivors++ >= SURVIVORS_NAMED)
            continue;
        rmi_text_printf(lines, "%s \"%s\" is destroyed, but ", kind, name);
        rmi_resource_describe(s->store, s->found.items[i], lines);
        rmi_text_printf(lines, " is still held elsewhere");
        rmi_text_append(lines, "", 1);
    }
    if (survivors > SURVIVORS_NAMED) {
        rmi_text_printf(lines, "%zu more members of %s \"%s\" are still held elsewhere", survivors - SURVIVORS_NAMED,
                        kind, name);
        rmi_text_append(lines, "", 1);
    }
}

void rmi_report_survivors(rmi_banks *banks, rmi_bank *bank, const rmi_group *only, rmi_text *lines)
{
    survey s = {.store = banks->store, .bank = bank, .only = only};
    s.inside = ++s.store->marks;
    s.kept = ++s.store->marks;
    if (only) {
        meet_members(&s, only);
    } else {
        RMI_EACH (link, &bank->groups)
            meet_members(&s, RMI_ITEM(link, rmi_group, link));
    }
    size_t members = s.found.count;
    spread(&s, 0, s.inside);

    size_t inside = s.found.count;
    for (size_t i = 0; i < inside; i++) {
        if (is_held_from_outside(&s, s.found.items[i]))
            meet(&s, s.found.items[i], s.kept);
    }
    spread(&s, inside, s.kept);
    if (!s.out_of_memory)
        name_survivors(&s, members, lines);
    RMI_ARRAY_FREE(&s.store->allocator, &s.found);
}
