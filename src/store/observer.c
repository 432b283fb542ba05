/* Attaching observers to resources, and notifying them. */
#include "store/observer.h"

static rmi_observer **observers_of(const rmi_resource *resource)
{
    return rmi_lean_version(resource) ? &rmi_lean_version(resource)->observers : &rmi_links_of(resource)->observers;
}

void rmi_observer_attach(rmi_observer *observer, rmi_resource *resource, rmi_link *changes)
{
    rmi_observer **first = observers_of(resource);
    *observer = (rmi_observer){.resource = resource, .next = *first, .leads_here = first, .changes = changes};
    if (*first)
        (*first)->leads_here = &observer->next;
    *first = observer;
    rmi_list_append(changes, &observer->link);
}

static void leave_resource(rmi_observer *observer)
{
    *observer->leads_here = observer->next;
    if (observer->next)
        observer->next->leads_here = observer->leads_here;
    observer->resource = NULL;
}

void rmi_observer_detach(rmi_observer *observer)
{
    if (observer->resource)
        leave_resource(observer);
    rmi_list_remove(&observer->link);
}

void rmi_observers_move(rmi_observer **place, rmi_observer *first)
{
    *place = first;
    if (first)
        first->leads_here = place;
}

rmi_observer *rmi_observer_find(const rmi_resource *resource, const rmi_link *changes)
{
    rmi_observer *observer = *observers_of(resource);
    while (observer && observer->changes != changes)
        observer = observer->next;
    return observer;
}

static void notify(const rmi_resource *resource, bool of_priority)
{
    for (rmi_observer *observer = *observers_of(resource); observer; observer = observer->next) {
        observer->priority_was_set |= of_priority;
        if (!observer->link.next && (!of_priority || observer->follows_priority))
            rmi_list_append(observer->changes, &observer->link);
    }
}

void rmi_resource_changed(const rmi_resource *resource)
{
    notify(resource, false);
}

void rmi_resource_note_priority(const rmi_resource *resource, int priority)
{
    rmi_links_of(resource)->priority = priority;
    notify(resource, true);
}

void rmi_observers_dismiss(const rmi_resource *resource)
{
    rmi_resource_changed(resource);
    while (*observers_of(resource))
        leave_resource(*observers_of(resource));
}
