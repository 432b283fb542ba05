/* Observers, by which a group learns which of its resources have changed without looking at the others.
 *
 * A change runs no code: it only puts the resource's observers on lists that their owners read later. An observer
 * doesn't keep its resource alive. */
#ifndef RMI_STORE_OBSERVER_H
#define RMI_STORE_OBSERVER_H

#include "store/graph.h"

struct rmi_observer {
    rmi_resource *resource;           /* NULL once it is destroyed */
    rmi_observer *next, **leads_here; /* among the resource's observers */
    rmi_link *changes;                /* its owner's list of the observers whose resource has changed */
    rmi_link link;                    /* in that list */
    bool follows_priority;            /* a new load or priority counts as a change too */
    bool priority_was_set;            /* such a change has come since its owner last cleared this */
};

/* Attaches a zeroed observer to a resource that is not compact. It starts out on the list of changes. */
void rmi_observer_attach(rmi_observer *observer, rmi_resource *resource, rmi_link *changes);
void rmi_observer_detach(rmi_observer *observer);
/* Moves a resource's list of observers to another place, when its form changes. */
void rmi_observers_move(rmi_observer **place, rmi_observer *first);
/* The resource's observer that reports to a list, or NULL. */
rmi_observer *rmi_observer_find(const rmi_resource *resource, const rmi_link *changes);

/* Says that the status, the dependencies or the download of a resource have changed. */
void rmi_resource_changed(const rmi_resource *resource);
/* Says that its load has begun with this priority, or has been given it. */
void rmi_resource_note_priority(const rmi_resource *resource, int priority);
/* Tells the observers that it is being destroyed, and detaches them. */
void rmi_observers_dismiss(const rmi_resource *resource);

#endif
