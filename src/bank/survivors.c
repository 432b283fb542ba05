/* Finding the members that outlive their groups.
 *
 * Counting holds is not enough: a texture that only another member needs does not survive. So one walk finds all that
 * the groups hold, and a second finds what of that is also held from outside. */
#include "bank/survivors.h"
#include "store/walk.h"

#define SURVIVORS_NAMED 100
#define MOST_STEPS 16384 /* of each walk */

typedef struct survey {
    const rmi_bank *bank;
    const rmi_group *only;
    rmi_walk inside; /* from the members, which come first */
    size_t members;
    rmi_walk kept; /* from what is held from outside */
} survey;

static bool is_being_destroyed(const survey *s, const rmi_group *group)
{
    return !group->bank || (s->only ? group == s->only : group->bank == s->bank);
}

static void add_members(survey *s, const rmi_group *group)
{
    for (const rmi_link *link = group->members.next; link != &group->members && !s->inside.cut_short; link = link->next)
        rmi_walk_add(&s->inside, rmi_member_resource(link));
}

static void walk_inside(survey *s)
{
    if (s->only) {
        add_members(s, s->only);
    } else {
        RMI_EACH (link, &s->bank->groups)
            add_members(s, RMI_ITEM(link, rmi_group, link));
    }
    s->members = s->inside.count;
    rmi_walk_spread(&s->inside);
}

static bool is_held_from_outside(survey *s, rmi_resource *resource, size_t *budget)
{
    RMI_EACH_HOLDER (link, resource) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        rmi_resource *holder = rmi_edge_holder(edge);
        if (!rmi_spend(s->inside.store, budget))
            return false;
        if (edge->kind == RMI_EDGE_GROUP && !is_being_destroyed(s, rmi_edge_group(edge)))
            return true;
        if (holder && !rmi_walk_find(&s->inside, holder) && rmi_resource_wanted(holder))
            return true;
    }
    return rmi_resource_references(resource) != 0;
}

/* False if the groups are too large. */
static bool walk_kept(survey *s)
{
    /* The starts are picked before the second walk begins, since the first can find no resource after that. */
    rmi_visit *inside = s->inside.visits;
    size_t budget = (size_t)2 * MOST_STEPS;
    for (size_t i = 0; i < s->inside.count && !s->inside.cut_short; i++)
        inside[i].is_picked = is_held_from_outside(s, inside[i].resource, &budget);
    rmi_walk_begin(&s->kept, s->inside.store, RMI_WALK_DOWN, (size_t)2 * MOST_STEPS);
    for (size_t i = 0; i < s->inside.count; i++) {
        if (inside[i].is_picked)
            rmi_walk_add(&s->kept, inside[i].resource);
    }
    rmi_walk_spread(&s->kept);
    return budget > 0 && !s->inside.cut_short && !s->kept.cut_short;
}

static void name_survivors(const survey *s, const char *kind, const char *name, rmi_text *lines)
{
    size_t survivors = 0;
    for (size_t i = 0; i < s->members; i++) {
        rmi_resource *member = s->inside.visits[i].resource;
        if (!rmi_walk_find(&s->kept, member) || survivors++ >= SURVIVORS_NAMED)
            continue;
        rmi_text_printf(lines, "%s \"%s\" is destroyed, but ", kind, name);
        rmi_resource_describe(s->inside.store, member, lines);
        rmi_text_printf(lines, " is still held elsewhere");
        rmi_text_append(lines, "", 1);
    }
    if (survivors > SURVIVORS_NAMED) {
        rmi_text_printf(lines, "%zu more members of %s \"%s\" are still held elsewhere", survivors - SURVIVORS_NAMED,
                        kind, name);
        rmi_text_append(lines, "", 1);
    }
}

void rmi_report_survivors(rmi_store *store, const rmi_bank *bank, const rmi_group *only, rmi_text *lines)
{
    const char *kind = only ? "group" : "bank", *name = only ? only->name : bank->name;
    survey s = {.bank = bank, .only = only};
    rmi_walk_begin(&s.inside, store, RMI_WALK_DOWN, only && only->member_count > MOST_STEPS ? 0 : MOST_STEPS);
    walk_inside(&s);
    if (walk_kept(&s)) {
        name_survivors(&s, kind, name, lines);
    } else {
        rmi_text_printf(lines,
                        "%s \"%s\" is destroyed; it is too large to list the members that outlive it, so ask rm_why",
                        kind, name);
        rmi_text_append(lines, "", 1);
    }
    rmi_walk_end(&s.kept);
    rmi_walk_end(&s.inside);
}
