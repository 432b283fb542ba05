/* Adding members to a group, removing them, and keeping them sorted by state. */
#ifndef RMI_BANK_MEMBER_H
#define RMI_BANK_MEMBER_H

#include "bank/group.h"

/* Whether a bank accepts a type. The first sets no error. */
bool rmi_bank_takes(rmi_banks *banks, const rmi_bank *bank, rm_type type);
rm_result rmi_bank_check_takes(rmi_banks *banks, const rmi_bank *bank, rm_type type);

/* Additions that can be taken back together, even if the lock was released in between. */
typedef struct rmi_addition {
    uint32_t number;
    size_t count;
    rmi_bar bar;
} rmi_addition;

rmi_addition rmi_addition_begin(rmi_banks *banks, const rmi_group *group);
void rmi_addition_roll_back(rmi_banks *banks, rmi_group *group, const rmi_addition *addition);

/* Does nothing to a resource that is a member already. addition may be NULL. */
rm_result rmi_group_add(rmi_banks *banks, rmi_group *group, rmi_resource *resource, rmi_addition *addition);
/* Fails with RM_ERR_STALE or RM_ERR_NOT_FOUND. */
rmi_member *rmi_group_check_member(rmi_banks *banks, const rmi_group *group, rm_handle handle);
void rmi_group_remove(rmi_banks *banks, rmi_group *group, rmi_member *member);
/* For a destroyed group: releases members, without keeping the rest of the group in order. */
void rmi_group_release_members(rmi_store *store, rmi_group *group, size_t *budget);

/* Sorts changed members by their new state. It is done once the group's `changes` is empty. */
void rmi_group_refresh(rmi_store *store, rmi_group *group, size_t *budget);
/* The same for one member. */
void rmi_member_refresh(rmi_group *group, rmi_member *member);
/* Sends the first pending members to the back of their queue, until they change. */
void rmi_group_rotate_pending(rmi_group *group, size_t count);

/* The highest priority of the groups that hold a resource. There must be at least one. */
int rmi_groups_priority(const rmi_resource *resource);

#endif
