/* Priorities: a load runs at the highest of its own and those of the loads that depend on it.
 *
 * A rise takes effect at once. A fall needs a look at every dependant, so the load is only marked dirty, and the next
 * drain recomputes it once, however many dependants have gone meanwhile. */
#include "load/core/core.h"

#define NO_PRIORITY INT64_MIN

/* The priority that a load should have. Rises have been passed on already, so no dependant is above the load's present
 * priority, and the search stops once it has reached that. */
static int due_priority(const rm_load *load)
{
    int64_t due = load->priority.has_own ? load->priority.own : NO_PRIORITY;
    for (const rmi_link *link = load->links->holders.next;
         link != &load->links->holders && due < rmi_load_priority(load); link = link->next) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        const rmi_resource *holder = edge->kind <= RMI_EDGE_SOFT ? edge->from->owner : NULL;
        if (!holder || holder == load->resource || !rmi_edge_is_from_draft(edge))
            continue;
        if (rmi_load_priority(rmi_resource_load(holder)) > due)
            due = rmi_load_priority(rmi_resource_load(holder));
    }
    return due == NO_PRIORITY ? rmi_load_priority(load) : (int)due;
}

/* Sets a priority, and adds the load to a worklist, from which it is passed on to its dependencies. */
static void change(rm_load *load, int priority, rm_load **worklist)
{
    if (priority == rmi_load_priority(load))
        return;
    bool queued = load->state == RMI_LOAD_QUEUED;
    if (queued)
        rmi_heap_remove(load->queue.heap, &load->queue.node);
    load->queue.node.rank = -(int64_t)priority;
    rmi_resource_note_priority(load->resource, priority);
    if (queued) {
        rmi_heap_insert(load->queue.heap, &load->queue.node);
        rmi_claims_notify(load);
        rmi_wake_stalled(load->scheduler); /* it may now overtake what the limits made it wait for */
    } else if (load->state == RMI_LOAD_FETCHING && priority > load->attempt.download.priority) {
        rmi_enqueue(load, RMI_ANY_LANE); /* opening the file again tells its source the new priority */
    }
    if (!load->priority.listed) {
        load->priority.listed = true;
        load->priority.next = *worklist;
        *worklist = load;
    }
}

void rmi_priority_mark_dirty(rm_load *load)
{
    rmi_list_append(&load->scheduler->dirty_priorities, &load->priority.dirty);
}

static void follow(rm_load *dependency, int dependant_priority, rm_load **worklist)
{
    if (dependant_priority > rmi_load_priority(dependency))
        change(dependency, dependant_priority, worklist);
    else if (dependant_priority < rmi_load_priority(dependency))
        rmi_priority_mark_dirty(dependency);
}

static void pass_down(rm_load *worklist)
{
    while (worklist) {
        rm_load *load = worklist;
        worklist = load->priority.next;
        load->priority.listed = false;
        for (rmi_edge *edge = load->links->draft ? load->links->draft->edges : NULL; edge; edge = edge->next) {
            if (edge->target && rmi_resource_load(edge->target))
                follow(rmi_resource_load(edge->target), rmi_load_priority(load), &worklist);
        }
    }
}

static void recompute(rm_load *load)
{
    rm_load *worklist = NULL;
    change(load, due_priority(load), &worklist);
    pass_down(worklist);
}

bool rmi_priority_recompute_one(rmi_scheduler *scheduler)
{
    rmi_link *link = rmi_list_pop(&scheduler->dirty_priorities);
    if (link)
        recompute(RMI_ITEM(link, rm_load, priority.dirty));
    return link != NULL;
}

void rmi_priority_pass(rm_load *dependant, rm_load *dependency)
{
    rm_load *worklist = NULL;
    follow(dependency, rmi_load_priority(dependant), &worklist);
    pass_down(worklist);
}

void rmi_scheduler_set_priority(rmi_resource *resource, int priority, bool only_raise)
{
    rm_load *load = rmi_resource_load(resource);
    if (!load || (only_raise && load->priority.has_own && priority <= load->priority.own))
        return;
    load->priority.own = priority;
    load->priority.has_own = true;
    recompute(load);
}
