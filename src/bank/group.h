/* The structures of banks, their groups and the members of those. They hold resources, and never load one.
 *
 * Every function in this folder needs the store's mutex, and sets the last error if it fails, unless it says otherwise.
 */
#ifndef RMI_BANK_GROUP_H
#define RMI_BANK_GROUP_H

#include "bank/tally.h"

#include <resmgr/bank.h>

/* Each member observes its resource, so no call on a group has to look at the members that have not changed. */
typedef struct rmi_member {
    rmi_edge edge;              /* of kind RMI_EDGE_GROUP */
    rmi_link link;              /* among its group's members */
    uint32_t place;             /* its position there */
    uint32_t added_by;          /* the rmi_addition that it came with, or 0 */
    struct rmi_member *same_id; /* the next member with its id: mostly the same name under another type */
    rmi_observer observer;
    struct rmi_member_queue *queue; /* its group's `pending` or `failed`; NULL if it is in neither */
    rmi_heap_node in_queue;
    rmi_link loading;   /* in its group's `prioritized`, `due` or `unprioritized`, while it has a load */
    rmi_link untallied; /* in its group's list of that name */
} rmi_member;

typedef struct rmi_member_queue {
    rmi_heap heap;
    size_t count;
} rmi_member_queue;

typedef struct rmi_bank {
    rmi_link link;
    rm_bank handle;
    char *name;
    rm_id id;
    rm_type type;
    rmi_link groups; /* oldest first */
    rmi_big_map groups_by_id;
    bool unfinished; /* rm_bank_load is still filling it, so it has its name, but can't be found */
} rmi_bank;

/* What a group's progress bar showed last. Zeroed, it starts over. */
typedef struct rmi_bar {
    double fraction;
    double done; /* settled resources, plus a share for each download under way */
    size_t settled_members;
} rmi_bar;

typedef struct rmi_group {
    rmi_root root;
    rmi_link link;     /* in its bank */
    rmi_link recorder; /* among the recorders, while it is one */
    rmi_bank *bank;    /* NULL once it is destroyed */
    rm_group handle;
    char *name;
    rm_id id;
    int priority;
    rmi_link members;
    size_t member_count;
    rmi_big_map members_by_id;    /* a resource's id for locators -> the first member with it */
    rmi_big_map by_decomposed_id; /* likewise, for the id that the name has when its accents are decomposed */

    /* The members by state. These are up to date once rmi_group_refresh has emptied `changes`. */
    rmi_link changes;
    rmi_member_queue pending; /* by priority, then in order */
    rmi_member_queue failed;  /* in order */
    rmi_link prioritized;     /* loads that have the priority that rm_group_set_priority gave them */
    rmi_link due;             /* loads that it has yet to reach */
    rmi_link unprioritized;   /* loads that have begun, or been given another priority, since */
    rmi_link prioritizing;    /* in the banks' list of that name */
    uint64_t stalled_us;      /* how long waits have lasted since a member last settled in one */

    rmi_bar bar;
    bool is_tallied; /* it has become too large for rm_group_progress to walk */
    rmi_tally tally;
    rmi_link untallied; /* the members that the tally doesn't count yet */
} rmi_group;

typedef struct rmi_banks {
    rmi_store *store;
    RMI_ATOMIC(bool) recording; /* whether there are recorders; the hit path reads it without the lock */
    rmi_link recorders;
    rmi_link prioritizing; /* the groups that have `due` loads */
    rmi_link list;         /* oldest first */
    rmi_big_map banks_by_id, banks_by_handle, groups_by_handle;
    uint32_t last_handle; /* banks and groups draw from one sequence */
    uint32_t additions;   /* numbers the rmi_additions */
    uint64_t own_ids;     /* the state of the generator of resources' own ids */
    bool freed;           /* the manager is being destroyed */
} rmi_banks;

/* The group that an edge of kind RMI_EDGE_GROUP starts from. */
static inline rmi_group *rmi_edge_group(const rmi_edge *edge)
{
    return RMI_ITEM(edge->root, rmi_group, root);
}

/* The resource of a link in a group's `members`. */
static inline rmi_resource *rmi_member_resource(const rmi_link *link)
{
    return RMI_ITEM(link, rmi_member, link)->edge.target;
}

#endif
