/* What rm_destroy says of the references that were never released, and of all that they kept loaded.
 *
 * No other thread is left by then, so the graph is walked, and the log written, without the lock. */
#include "manager/inspect/leaks.h"
#include "manager/inspect/chains.h"

#define MOST_LINES 1000 /* of each kind */
#define MOST_HOLDERS 8  /* named for one leak */

typedef struct leak_report {
    rm_manager *rm;
    rmi_walk walk; /* down from the leaks, and then from the groups */
    char buffer[RMI_MESSAGE_SIZE];
    rmi_text line;
} leak_report;

static const rmi_edge *group_edge_to(const rmi_resource *resource)
{
    RMI_EACH_HOLDER (link, resource) {
        if (RMI_ITEM(link, rmi_edge, link)->kind == RMI_EDGE_GROUP)
            return RMI_ITEM(link, rmi_edge, link);
    }
    return NULL;
}

static void begin_line(leak_report *r, rmi_resource *resource, const char *words)
{
    r->line = rmi_text_fixed(r->buffer, sizeof r->buffer);
    rmi_resource_describe(&r->rm->store, resource, &r->line);
    rmi_text_printf(&r->line, " %s ", words);
}

static void end_report_line(leak_report *r, rm_log_level level)
{
    rmi_logf(&r->rm->log, level, "%s", r->buffer);
}

static void write_whole_chain(leak_report *r, const rmi_visit *visit)
{
    rmi_resource *start = rmi_chain_start(&r->walk, visit);
    if (rmi_resource_references(start))
        rmi_write_caller(r->rm, start, &r->line);
    else
        rmi_write_root(&r->rm->store, group_edge_to(start), &r->line);
    rmi_write_chain(&r->walk, visit, &r->line);
}

static void log_other_holders(leak_report *r, rmi_resource *resource)
{
    size_t named = 0;
    RMI_EACH_HOLDER (link, resource) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        const rmi_resource *holder = rmi_edge_holder(edge);
        const rmi_visit *visit = holder ? rmi_walk_find(&r->walk, holder) : NULL;
        if (!visit && edge->kind != RMI_EDGE_GROUP)
            continue; /* this holder is only cached, so it is not to blame */
        if (named++ == MOST_HOLDERS)
            return;
        begin_line(r, resource, "is also held:");
        if (visit)
            write_whole_chain(r, visit);
        else
            rmi_write_root(&r->rm->store, edge, &r->line);
        rmi_write_link(&r->rm->store, edge, resource, &r->line);
        end_report_line(r, RM_LOG_WARNING);
    }
}

/* It goes through the store, not the walk, so that the leaks are named even without memory. */
static size_t log_leaks(leak_report *r)
{
    rm_manager *rm = r->rm;
    size_t leaks = 0;
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(&rm->store, &cursor)) != NULL;) {
        unsigned references = rmi_resource_references(resource);
        if (!references || leaks++ >= MOST_LINES)
            continue;
        begin_line(r, resource, "was never released:");
        rmi_text_printf(&r->line, "%u reference%s left", references, references == 1 ? " is" : "s are");
        rmi_sites_describe(&rm->sites, resource, &r->line);
        end_report_line(r, RM_LOG_WARNING);
        log_other_holders(r, resource);
    }
    if (leaks > MOST_LINES)
        rmi_logf(&rm->log, RM_LOG_WARNING, "%zu more resources were never released", leaks - MOST_LINES);
    return leaks;
}

static void log_held(leak_report *r, size_t first, size_t end, rm_log_level level)
{
    size_t held = 0;
    for (size_t i = first; i < end; i++) {
        const rmi_visit *visit = &r->walk.visits[i];
        if (rmi_resource_references(visit->resource) || held++ >= MOST_LINES)
            continue;
        begin_line(r, visit->resource, "is still held:");
        write_whole_chain(r, visit);
        end_report_line(r, level);
    }
    if (held > MOST_LINES)
        rmi_logf(&r->rm->log, level, "%zu more resources are still held", held - MOST_LINES);
}

static void walk_down(leak_report *r, bool from_groups)
{
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(&r->rm->store, &cursor)) != NULL;) {
        if (from_groups ? group_edge_to(resource) != NULL : rmi_resource_references(resource) > 0)
            rmi_walk_add(&r->walk, resource);
    }
    rmi_walk_spread(&r->walk);
}

size_t rmi_report_leaks(rm_manager *rm)
{
    leak_report r = {.rm = rm};
    rmi_walk_begin(&r.walk, &rm->store, RMI_WALK_DOWN, SIZE_MAX);
    walk_down(&r, false);
    size_t from_leaks = r.walk.count;
    walk_down(&r, true);

    size_t leaks = log_leaks(&r);
    log_held(&r, 0, from_leaks, RM_LOG_WARNING);
    /* A bank that is left behind gets a warning of its own, so what it holds is only logged as information. */
    log_held(&r, from_leaks, r.walk.count, RM_LOG_INFO);
    if (r.walk.cut_short)
        rmi_logf(&rm->log, RM_LOG_WARNING, "out of memory: some chains of holders were left out");
    rmi_walk_end(&r.walk);
    return leaks;
}
