/* Priorities: a load runs at the highest of its own and its pending dependants'.
 *
 * A rise takes effect at once. A fall means a look at every dependant, so it waits for the next tidying, which sees to
 * many in one. */
#include "load/core/core.h"

#define NO_PRIORITY INT64_MIN

/* The priority that a load should have. It stops looking at `enough`, which no dependant is known to exceed. */
static int due_priority(const rm_load *load, int64_t enough)
{
    int64_t due = load->priority.has_own ? load->priority.own : NO_PRIORITY;
    for (const rmi_link *link = load->links->holders.next; link != &load->links->holders && due < enough;
         link = link->next) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        const rmi_resource *holder = edge->kind <= RMI_EDGE_SOFT ? edge->from->owner : NULL;
        if (!holder || holder == load->resource || holder->record->links->draft != edge->from)
            continue;
        if (rmi_load_priority(rmi_resource_load(holder)) > due)
            due = rmi_load_priority(rmi_resource_load(holder));
    }
    return due == NO_PRIORITY ? rmi_load_priority(load) : (int)due;
}

/* Sets a priority, and lists the load so that its dependencies get a look. */
static void change(rm_load *load, int priority, rm_load **list)
{
    if (priority == rmi_load_priority(load))
        return;
    bool queued = load->state == RMI_LOAD_QUEUED;
    if (queued)
        rmi_heap_remove(rmi_heap_of(load), &load->queue.node);
    load->queue.node.rank = -(int64_t)priority;
    if (queued) {
        rmi_heap_insert(rmi_heap_of(load), &load->queue.node);
        rmi_claims_notify(load);
    } else if (load->state == RMI_LOAD_FETCHING && priority > load->attempt.download.priority) {
        rmi_fetch_ask_again(load);
    }
    if (!load->priority.listed) {
        load->priority.listed = true;
        load->priority.next = *list;
        *list = load;
    }
}

void rmi_priority_mark_dirty(rm_load *load)
{
    rmi_list_append(&load->scheduler->dirty_priorities, &load->priority.dirty);
}

static void follow(rm_load *dependency, int dependant_priority, rm_load **list)
{
    if (dependant_priority > rmi_load_priority(dependency))
        change(dependency, dependant_priority, list);
    else if (dependant_priority < rmi_load_priority(dependency))
        rmi_priority_mark_dirty(dependency);
}

static void pass_down(rm_load *list)
{
    while (list) {
        rm_load *load = list;
        list = load->priority.next;
        load->priority.listed = false;
        for (rmi_edge *edge = load->links->draft ? load->links->draft->edges : NULL; edge; edge = edge->next) {
            if (edge->target && rmi_resource_load(edge->target))
                follow(rmi_resource_load(edge->target), rmi_load_priority(load), &list);
        }
    }
}

static void review(rm_load *load)
{
    rm_load *list = NULL;
    change(load, due_priority(load, rmi_load_priority(load)), &list);
    pass_down(list);
}

void rmi_priorities_recompute(rmi_scheduler *scheduler)
{
    for (rmi_link *link; (link = rmi_list_pop(&scheduler->dirty_priorities)) != NULL;)
        review(RMI_ITEM(link, rm_load, priority.dirty));
}

void rmi_priority_pass(rm_load *dependant, rm_load *dependency)
{
    rm_load *list = NULL;
    follow(dependency, rmi_load_priority(dependant), &list);
    pass_down(list);
}

void rmi_scheduler_set_priority(rmi_resource *resource, int priority, bool only_raise)
{
    rm_load *load = rmi_resource_load(resource);
    if (!load || (only_raise && load->priority.has_own && priority <= load->priority.own))
        return;
    load->priority.own = priority;
    load->priority.has_own = true;
    review(load);
}
