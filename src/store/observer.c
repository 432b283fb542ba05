/* Attaching observers to resources, and notifying them. */
#include "store/observer.h"

void rmi_observer_attach(rmi_observer *observer, rmi_resource *resource, rmi_link *changes)
{
    rmi_observer **first = &rmi_links_of(resource)->observers;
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

static rmi_observer *first_observer(const rmi_resource *resource)
{
    const rmi_resource_links *links = rmi_links_if_any(resource);
    return links ? links->observers : NULL;
}

rmi_observer *rmi_observer_find(const rmi_resource *resource, const rmi_link *changes)
{
    rmi_observer *observer = first_observer(resource);
    while (observer && observer->changes != changes)
        observer = observer->next;
    return observer;
}

static void notify(const rmi_resource *resource, bool of_priority)
{
    for (rmi_observer *observer = first_observer(resource); observer; observer = observer->next) {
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
    rmi_links_of(resource)->priority_changes++;
    notify(resource, true);
}

void rmi_observers_dismiss(const rmi_resource *resource)
{
    rmi_resource_changed(resource);
    while (rmi_links_of(resource)->observers)
        leave_resource(rmi_links_of(resource)->observers);
}
