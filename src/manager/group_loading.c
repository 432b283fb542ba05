/* The public calls that follow a group as it loads: its progress, waiting for it, and its priority.
 *
 * Each looks only at the members that have changed, in slices. The group may gain members or be destroyed between two
 * slices, so each round looks it up again. */
#include "manager/group_loading.h"
#include "bank/member.h"
#include "bank/progress.h"

/* A wait works on a window of the most urgent pending members, since claiming a load takes time too. */
#define SMALLEST_WINDOW 64
#define LARGEST_WINDOW 1024
#define US_FOR_EACH_MEMBER 8 /* of the timeout, which keeps the claiming a small part of it */
#define PATIENCE_US 20000    /* with a window in which nothing settles, before the members behind it get their turn */

/* With the lock: the group, with its members sorted by state. Unlocks. */
static rmi_group *refreshed(rm_manager *rm, rm_group handle)
{
    for (;; rmi_scheduler_yield(&rm->scheduler)) {
        rmi_group *group = rmi_group_check(&rm->banks, handle);
        if (group)
            rmi_group_refresh(&rm->store, group, &(size_t){RMI_SLICE});
        if (!group || rmi_list_empty(&group->changes))
            return group;
    }
}

rm_progress rm_group_progress(rm_manager *rm, rm_group group)
{
    if (!rmi_manager_lock(rm))
        return (rm_progress){.fraction = 1, .result = RM_ERR_ARGUMENT};
    rm_progress progress = {.fraction = 1, .result = RM_ERR_STALE};
    for (rmi_group *found; (found = refreshed(rm, group)) != NULL && !rmi_group_progress(&rm->store, found, &progress);)
        rmi_scheduler_yield(&rm->scheduler);
    rmi_manager_unlock(rm);
    return progress;
}

/* ---- Priority ---- */

static void prioritize(rmi_banks *banks, rmi_group *group, size_t budget)
{
    while (!rmi_list_empty(&group->due) && rmi_spend(banks->store, &budget)) {
        rmi_member *member = RMI_ITEM(group->due.next, rmi_member, loading);
        /* Its load may have ended, or have been given a priority of its own, since the group's was set. */
        rmi_member_refresh(group, member);
        if (group->due.next != &member->loading)
            continue;
        rmi_scheduler_set_priority(member->edge.target, rmi_groups_priority(member->edge.target), false);
        rmi_member_refresh(group, member);
        rmi_list_append(&group->prioritized, &member->loading);
    }
    if (rmi_list_empty(&group->due))
        rmi_list_remove(&group->prioritizing);
    else
        rmi_list_append(&banks->prioritizing, &group->prioritizing);
}

bool rmi_groups_prioritize(rm_manager *rm)
{
    if (rmi_list_empty(&rm->banks.prioritizing))
        return false;
    prioritize(&rm->banks, RMI_ITEM(rm->banks.prioritizing.next, rmi_group, prioritizing), RMI_SLICE);
    return true;
}

rm_result rm_group_set_priority(rm_manager *rm, rm_group group, int priority)
{
    if (!rmi_manager_lock(rm))
        return RM_ERR_ARGUMENT;
    rmi_group *found = refreshed(rm, group);
    if (found) {
        /* The loads that got the previous priority first get this one first, since they are the next to run. */
        if (found->priority != priority) {
            rmi_list_splice(&found->prioritized, &found->due);
            rmi_list_splice(&found->due, &found->prioritized);
        }
        rmi_list_splice(&found->due, &found->unprioritized);
        found->priority = priority;
        prioritize(&rm->banks, found, 4 * rm->store.small);
    }
    rmi_manager_unlock(rm);
    return found ? RM_OK : RM_ERR_STALE;
}

/* ---- Waiting ---- */

static size_t window_for(uint32_t timeout_us)
{
    size_t affordable = timeout_us / US_FOR_EACH_MEMBER;
    if (affordable < SMALLEST_WINDOW)
        return SMALLEST_WINDOW;
    return affordable < LARGEST_WINDOW ? affordable : LARGEST_WINDOW;
}

/* Works on one window. Unlocks. */
static void wait_for_some(rm_manager *rm, rmi_group *group, uint32_t timeout_us)
{
    size_t window = window_for(timeout_us), count = 0;
    prioritize(&rm->banks, group, window);
    bool has_more = group->pending.count > window;
    /* The window may be stuck behind a download or another thread, or even need a member that lies behind it. */
    if (has_more && group->stalled_us >= PATIENCE_US) {
        rmi_group_rotate_pending(group, window);
        group->stalled_us = 0;
    }
    rm_handle handles[LARGEST_WINDOW];
    for (rmi_heap_node *node = group->pending.heap.first; node && count < window; node = rmi_heap_next(node))
        handles[count++] = rmi_resource_handle(RMI_ITEM(node, rmi_member, in_queue)->edge.target);
    rm->store.work_done += count;
    rmi_scheduler_wait(&rm->scheduler, handles, count, has_more && timeout_us > PATIENCE_US ? PATIENCE_US : timeout_us);
}

static rm_result outcome(rm_manager *rm, const rmi_group *group)
{
    if (group->pending.count)
        return rm_fail(RM_ERR_TIMEOUT, "group \"%s\" is still loading %zu of its %zu members", group->name,
                       group->pending.count, group->member_count);
    const rmi_heap_node *failed = group->failed.heap.first;
    return failed ? rmi_resource_fail_as(&rm->store, RMI_ITEM(failed, rmi_member, in_queue)->edge.target) : RM_OK;
}

static rm_result wait_for_group(rm_manager *rm, rm_group handle, uint32_t timeout_us)
{
    rmi_group *group = refreshed(rm, handle);
    for (uint64_t start_us = rmi_now_us(); group && group->pending.count && timeout_us;) {
        size_t pending = group->pending.count;
        wait_for_some(rm, group, timeout_us);
        group = refreshed(rm, handle);
        uint64_t spent_us = rmi_now_us() - start_us;
        start_us += spent_us;
        if (group)
            group->stalled_us = group->pending.count < pending ? 0 : group->stalled_us + spent_us;
        if (timeout_us != RM_FOREVER)
            timeout_us = spent_us < timeout_us ? timeout_us - (uint32_t)spent_us : 0;
    }
    return group ? outcome(rm, group) : RM_ERR_STALE;
}

rm_result rm_group_wait(rm_manager *rm, rm_group group, uint32_t timeout_us)
{
    rm_result result = rmi_check_may_block(rm, "rm_group_wait");
    if (result != RM_OK)
        return result;
    rmi_manager_lock(rm);
    result = wait_for_group(rm, group, timeout_us);
    rmi_manager_unlock(rm);
    return result;
}
