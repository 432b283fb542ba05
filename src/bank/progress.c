/* Counting a group's resources, and turning the counts into a progress bar that doesn't run backwards.
 *
 * A small group is simply walked, which needs no memory. A large one keeps a tally. Soft dependencies are left out of
 * both: nobody waits for them, and they may lead to the whole world. */
#include "bank/progress.h"
#include "store/walk.h"

#include <float.h>

#define ALMOST_ONE (1 - FLT_EPSILON)

/* False if the group is too large for that. */
static bool count_by_walking(rmi_store *store, const rmi_group *group, rmi_counts *counts)
{
    rmi_walk walk;
    rmi_walk_begin(&walk, store, RMI_WALK_AWAITED, 2 * store->small);
    for (const rmi_link *link = group->members.next; link != &group->members && !walk.cut_short; link = link->next)
        rmi_walk_add(&walk, rmi_member_resource(link));
    rmi_walk_spread(&walk);
    for (size_t i = 0; i < walk.count && !walk.cut_short; i++)
        rmi_counts_add_resource(counts, walk.visits[i].resource);
    rmi_walk_end(&walk);
    return !walk.cut_short;
}

/* False without memory. */
static bool update_tally(rmi_store *store, rmi_group *group, size_t *budget)
{
    while (!rmi_list_empty(&group->untallied) && rmi_spend(store, budget)) {
        if (!rmi_tally_add(store, &group->tally, RMI_ITEM(group->untallied.next, rmi_member, untallied)->edge.target))
            return false;
        rmi_list_pop(&group->untallied);
    }
    return rmi_tally_update(store, &group->tally, budget);
}

/* False if there is more to do. */
static bool count(rmi_store *store, rmi_group *group, rmi_counts *counts)
{
    if (!group->is_tallied && count_by_walking(store, group, counts))
        return true;
    group->is_tallied = true;
    size_t budget = RMI_SLICE;
    if (update_tally(store, group, &budget)) {
        *counts = group->tally.counts;
        return budget > 0;
    }
    /* Without memory the members alone are counted, which still tells when the group has settled. */
    counts->total = group->member_count;
    counts->failed = group->failed.count;
    counts->ready = group->member_count - group->failed.count - group->pending.count;
    return true;
}

/* Dependencies turn up as a load goes on, so done / total can fall. Holding the bar still until that catches up would
 * look like a hang. Instead, the rest of the bar is shared out among the work that is left. */
static void advance_bar(rmi_bar *bar, double done, double total, size_t settled_members)
{
    if (bar->fraction >= 1 || settled_members < bar->settled_members)
        *bar = (rmi_bar){0};
    if (done > bar->done)
        bar->fraction += (1 - bar->fraction) * (done - bar->done) / (total - bar->done);
    if (bar->fraction < done / total)
        bar->fraction = done / total;
    if (bar->fraction > (double)ALMOST_ONE)
        bar->fraction = (double)ALMOST_ONE;
    bar->done = done;
    bar->settled_members = settled_members;
}

bool rmi_group_progress(rmi_store *store, rmi_group *group, rm_progress *progress)
{
    RMI_ASSERT(rmi_list_empty(&group->changes));
    rmi_counts counts = {0};
    if (!count(store, group, &counts))
        return false;
    uint64_t settled = counts.ready + counts.failed;
    if (settled == counts.total)
        group->bar.fraction = 1;
    else
        advance_bar(&group->bar, (double)settled + (double)counts.shares / RMI_WHOLE_SHARE, (double)counts.total,
                    group->member_count - group->pending.count);
    *progress = (rm_progress){.total = (size_t)counts.total,
                              .ready = (size_t)counts.ready,
                              .failed = (size_t)counts.failed,
                              .fraction = (float)group->bar.fraction,
                              .downloaded = counts.downloaded,
                              .download_size = counts.download_size};
    return true;
}
