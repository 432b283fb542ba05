/* Priorities: a load runs at the highest of its own and its pending dependants'. */
#include "load/load.h"

#define NO_PRIORITY INT64_MIN

/* The priority that a load should have. It stops looking at `enough`, which no dependant is known to exceed. */
static int due_priority(const rm_load *load, int64_t enough)
{
    int64_t due = load->has_own_priority ? load->own_priority : NO_PRIORITY;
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
        rmi_heap_remove(rmi_heap_of(load), &load->place);
    load->place.rank = -(int64_t)priority;
    if (queued)
        rmi_heap_insert(rmi_heap_of(load), &load->place);
    if (!load->listed) {
        load->listed = true;
        load->next_found = *list;
        *list = load;
    }
}

static void follow(rm_load *dependency, int dependant_priority, rm_load **list)
{
    int priority = rmi_load_priority(dependency);
    if (dependant_priority != priority)
        change(dependency, dependant_priority > priority ? dependant_priority : due_priority(dependency, priority),
               list);
}

static void pass_down(rm_load *list)
{
    while (list) {
        rm_load *load = list;
        list = load->next_found;
        load->listed = false;
        for (rmi_edge *edge = load->links->draft ? load->links->draft->edges : NULL; edge; edge = edge->next) {
            if (edge->target && rmi_resource_load(edge->target))
                follow(rmi_resource_load(edge->target), rmi_load_priority(load), &list);
        }
    }
}

void rmi_priority_review(rm_load *load)
{
    rm_load *list = NULL;
    change(load, due_priority(load, rmi_load_priority(load)), &list);
    pass_down(list);
}

void rmi_priority_pass(rm_load *dependant, rm_load *dependency)
{
    rm_load *list = NULL;
    follow(dependency, rmi_load_priority(dependant), &list);
    pass_down(list);
}

void rmi_loads_set_priority(rmi_resource *resource, int priority, bool only_raise)
{
    rm_load *load = rmi_resource_load(resource);
    if (!load || (only_raise && load->has_own_priority && priority <= load->own_priority))
        return;
    load->own_priority = priority;
    load->has_own_priority = true;
    rmi_priority_review(load);
}
