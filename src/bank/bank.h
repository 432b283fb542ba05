/* Banks, their groups and the members of those. They hold resources, and never load one. Every function needs the
 * store's mutex, and sets the last error if it fails. */
#ifndef RMI_BANK_BANK_H
#define RMI_BANK_BANK_H

#include "store/graph.h"

#include <resmgr/bank.h>

typedef struct rmi_member {
    rmi_edge edge;           /* of kind RMI_EDGE_GROUP; its `group` is an rmi_group */
    size_t place;            /* among its group's members */
    struct rmi_member *twin; /* the next in the group with the same id: mostly one name under another type */
} rmi_member;

typedef struct rmi_bank {
    rmi_link link;
    rm_bank handle;
    char *name;
    rm_id id;
    rm_type type;
    rmi_link groups; /* the oldest first */
    rmi_map groups_by_id;
} rmi_bank;

/* What a group's progress bar showed last. Zeroed, it starts over. */
typedef struct rmi_bar {
    double fraction;
    double done; /* resources, with a share for each download under way */
    size_t settled_members;
    /* The last answer. If all had settled, it stands until the store's status_changes moves on. */
    rm_progress answer;
    uint64_t status_changes;
} rmi_bar;

typedef struct rmi_group {
    rmi_link link;     /* in its bank */
    rmi_link recorder; /* among the recorders, while it is one */
    rmi_bank *bank;
    rm_group handle;
    char *name;
    rm_id id;
    int priority;
    RMI_ARRAY(rmi_member *) members;
    rmi_map members_by_id; /* a resource's id for locators -> the first of its twins */
    rmi_bar bar;
} rmi_group;

typedef struct rmi_banks {
    rmi_store *store;
    RMI_ATOMIC(bool) recording; /* whether there are recorders; the hit path reads it without the lock */
    rmi_link recorders;
    rmi_link list; /* the oldest first */
    rmi_map banks_by_id, banks_by_handle, groups_by_handle;
    uint32_t last_handle; /* banks and groups draw from one sequence */
    uint64_t own_ids;     /* where the sequence of resources' own ids stands */
    bool freed;           /* the manager is being destroyed */
} rmi_banks;

/* The group that an edge of kind RMI_EDGE_GROUP starts from. */
static inline rmi_group *rmi_edge_group(const rmi_edge *edge)
{
    return edge->group;
}

static inline rmi_resource *rmi_group_member(const rmi_group *group, size_t place)
{
    return group->members.items[place]->edge.target;
}

typedef struct rmi_checkpoint {
    size_t members;
    rmi_bar bar;
} rmi_checkpoint;

static inline rmi_checkpoint rmi_group_checkpoint(const rmi_group *group)
{
    return (rmi_checkpoint){group->members.count, group->bar};
}

/* bank.c. banks starts zeroed; freeing it destroys those that are left. */
void rmi_banks_init(rmi_banks *banks, rmi_store *store);
void rmi_banks_free(rmi_banks *banks);
rmi_bank *rmi_bank_create(rmi_banks *banks, const char *name, rm_type type);
rmi_bank *rmi_bank_find(rmi_banks *banks, const char *name);
rmi_bank *rmi_bank_check(rmi_banks *banks, rm_bank handle);
void rmi_bank_destroy(rmi_banks *banks, rmi_bank *bank);
rmi_group *rmi_group_create(rmi_banks *banks, rmi_bank *bank, const char *name);
rmi_group *rmi_group_find(rmi_bank *bank, const char *name);
rmi_group *rmi_group_check(rmi_banks *banks, rm_group handle);
void rmi_group_destroy(rmi_banks *banks, rmi_group *group);
void rmi_group_set_recording(rmi_banks *banks, rmi_group *group, bool on);

/* member.c */
bool rmi_bank_takes(rmi_banks *banks, const rmi_bank *bank, rm_type type); /* sets no error */
rm_result rmi_bank_check_takes(rmi_banks *banks, const rmi_bank *bank, rm_type type);
rm_result rmi_group_add(rmi_banks *banks, rmi_group *group, rmi_resource *resource);
rmi_member *rmi_group_check_member(rmi_banks *banks, const rmi_group *group, rm_handle handle);
void rmi_group_remove(rmi_banks *banks, rmi_group *group, rmi_member *member);
/* Takes back the additions since a checkpoint, in the same hold of the lock. */
void rmi_group_roll_back(rmi_banks *banks, rmi_group *group, const rmi_checkpoint *checkpoint);
void rmi_group_free_members(rmi_banks *banks, rmi_group *group);
/* The highest priority of the groups that hold a resource, of which there is one at least. */
int rmi_groups_priority(const rmi_resource *resource);

/* locator.c */
rm_id rmi_locator_id(rmi_resource *resource); /* 0 for one that needs an id of its own, and has none yet */
rm_id rmi_new_own_id(rmi_banks *banks);
rm_locator rmi_locator_of(rmi_banks *banks, const rmi_group *group, rmi_resource *resource);
rmi_resource *rmi_locate(rmi_banks *banks, rm_locator locator);

/* progress.c */
rm_progress rmi_group_progress(rmi_banks *banks, rmi_group *group);

/* survivors.c: appends a line, with its NUL, for each member that would outlive one group of a bank or, if `only` is
 * NULL, all of them. */
void rmi_report_survivors(rmi_banks *banks, rmi_bank *bank, const rmi_group *only, rmi_text *lines);

#endif
