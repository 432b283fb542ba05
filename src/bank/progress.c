/* How far a group has loaded: one walk over its members and their dependencies, and a bar that doesn't run back. */
#include "bank/bank.h"

#include <float.h>

#define DOWNLOAD_SHARE 0.9 /* of a resource that is downloaded; the rest is for loading it */
#define ALMOST_ONE (1 - FLT_EPSILON)

typedef struct census {
    rm_progress progress;
    double downloads;       /* the shares of the pending resources */
    uint64_t mark;          /* of the resources that were met */
    rmi_resource *to_count; /* a stack, through next_listed */
} census;

static void meet(census *c, rmi_resource *resource)
{
    rmi_resource_links *links = resource->record->links;
    if (links->mark == c->mark)
        return;
    links->mark = c->mark;
    links->next_listed = c->to_count;
    c->to_count = resource;
}

static void count_download(census *c, const rmi_version *version, bool ready)
{
    /* A server need not say a size, and its last word may come before the last bytes. */
    uint64_t size = version->download_size > version->downloaded ? version->download_size : version->downloaded;
    c->progress.download_size += size;
    c->progress.downloaded += ready ? size : version->downloaded;
    if (!ready && version->download_size)
        c->downloads += DOWNLOAD_SHARE * (double)version->downloaded / (double)size;
}

/* Soft dependencies are left out: nobody waits for them, and they may lead to the whole world. */
static void count(census *c, rmi_resource *resource)
{
    rm_result status = rmi_resource_status(resource);
    c->progress.total++;
    c->progress.ready += status == RM_OK;
    c->progress.failed += status > RM_PENDING;
    const rmi_resource_links *links = resource->record->links;
    const rmi_version *version = status == RM_PENDING ? links->draft : links->current;
    if (!version)
        return;
    count_download(c, version, status != RM_PENDING);
    for (const rmi_edge *edge = version->edges; edge; edge = edge->next) {
        if (rmi_edge_binds(edge))
            meet(c, edge->target);
    }
}

/* Dependencies turn up as a load goes on, so done / total can fall. Holding the bar still until that catches up would
 * look like a hang. Instead, the rest of the bar is shared out among the work that is left. */
static void advance(rmi_bar *bar, double done, double total, size_t settled_members)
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

rm_progress rmi_group_progress(rmi_banks *banks, rmi_group *group)
{
    if (group->bar.answer.fraction == 1 && group->bar.status_changes == banks->store->status_changes)
        return group->bar.answer;
    census c = {.mark = ++banks->store->marks};
    size_t settled_members = 0;
    for (size_t i = 0; i < group->members.count; i++) {
        rmi_resource *member = rmi_group_member(group, i);
        settled_members += rmi_resource_status(member) != RM_PENDING;
        meet(&c, member);
        for (rmi_resource *resource; (resource = c.to_count) != NULL;) {
            c.to_count = resource->record->links->next_listed;
            count(&c, resource);
        }
    }
    size_t settled = c.progress.ready + c.progress.failed;
    if (settled == c.progress.total)
        group->bar.fraction = 1;
    else
        advance(&group->bar, (double)settled + c.downloads, (double)c.progress.total, settled_members);
    c.progress.fraction = (float)group->bar.fraction;
    group->bar.answer = c.progress;
    group->bar.status_changes = banks->store->status_changes;
    return c.progress;
}
