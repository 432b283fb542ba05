/* What a callback says about pools and levels of detail. Each call takes the lock itself. */
#include "load/step/step.h"
#include "store/detail_plan.h"

void rm_load_charge(rm_load *load, rm_pool pool, size_t bytes)
{
    if (!rmi_check_load(load))
        return;
    rmi_store *store = load->scheduler->store;
    rmi_scheduler_lock(load->scheduler);
    rmi_pool *found = rmi_pool_check(store, pool);
    bool charged = found && rmi_version_charge(store, load->links->draft, found, bytes);
    rmi_scheduler_unlock(load->scheduler);
    if (!charged)
        rmi_fail_with_last_error(load);
}

static rm_result check_levels(const rm_load *load, const size_t *bytes, uint32_t count)
{
    if (load->attempt.finalizing)
        return rm_fail(RM_ERR_ARGUMENT, "a finalize can't choose a level of detail; its loader can");
    if (!bytes || count == 0 || count > RM_MAX_DETAIL_LEVELS)
        return rm_fail(RM_ERR_ARGUMENT, "it needs from 1 to %d levels of detail, with their sizes",
                       RM_MAX_DETAIL_LEVELS);
    for (uint32_t level = 1; level < count; level++) {
        if (bytes[level] > bytes[level - 1])
            return rm_fail(RM_ERR_ARGUMENT, "its level of detail %u is larger than level %u", (unsigned)level,
                           (unsigned)level - 1);
    }
    return RM_OK;
}

/* With the lock. False, with the last error set, if it fails. */
static bool choose(rm_load *load, rm_pool handle, const size_t *bytes, uint32_t count, uint32_t *level)
{
    rmi_store *store = load->scheduler->store;
    rmi_version *draft = load->links->draft;
    rmi_pool *pool = rmi_pool_check(store, handle);
    if (!pool)
        return false;
    if (draft->charges && draft->charges->level_pool) {
        *level = draft->charges->level < count ? draft->charges->level : count - 1;
        return true;
    }
    /* A move runs the loader again, which would lose a copy's edits, and can't restore saved data. */
    if (load->request.unique || load->adopted) {
        *level = 0;
        return rmi_version_charge(store, draft, pool, bytes[0]);
    }
    rmi_detail *detail = rmi_detail_of(store, load->resource);
    if (!detail)
        return false;
    *level = rmi_detail_choose(load->links, pool, bytes, count);
    rmi_move_unreserve(detail);
    return rmi_version_set_levels(store, draft, pool, bytes, count, *level);
}

uint32_t rm_load_choose_detail(rm_load *load, rm_pool pool, const size_t *bytes, uint32_t count)
{
    uint32_t last = count ? count - 1 : 0, level = last;
    if (!rmi_check_load(load))
        return last;
    bool chosen = check_levels(load, bytes, count) == RM_OK;
    if (chosen) {
        rmi_scheduler_lock(load->scheduler);
        chosen = choose(load, pool, bytes, count, &level);
        rmi_scheduler_unlock(load->scheduler);
    }
    if (chosen)
        return level;
    rmi_fail_with_last_error(load);
    return last;
}

/* Without watching, a file can change with no reload. A dependency can reload while the move waits for its turn. */
static bool has_same_sources(const rm_load *load)
{
    for (const rmi_edge *edge = load->links->current->edges; edge; edge = edge->next) {
        if (rmi_edge_follows(edge) && edge->version != rmi_latest_version(edge->target))
            return false;
    }
    rmi_origin then = rmi_record_of(load->resource)->origin, now = load->attempt.origin;
    return then.mount.bits == now.mount.bits && then.stamp == now.stamp;
}

/* A move that starts over chooses its level again, and may then choose the one that is already shown. */
static bool is_changing_level(const rmi_resource_links *links)
{
    const rmi_charges *chosen = links->draft->charges;
    return links->detail->move.kind && !(chosen && chosen->level_pool && chosen->level == links->detail->shown);
}

const void *rm_load_previous(rm_load *load, uint32_t *level)
{
    if (level)
        *level = 0;
    if (!rmi_check_load(load))
        return NULL;
    rmi_scheduler_lock(load->scheduler);
    rmi_detail *detail = load->links->detail;
    rmi_version *shown = load->links->current;
    const void *data = NULL;
    /* A reload can replace the move while this step runs. The step must still get the same answer. */
    bool is_move = detail && (load->attempt.saw_previous || is_changing_level(load->links));
    if (is_move && shown && shown->charges && !shown->lost && has_same_sources(load)) {
        if (!detail->previous) {
            detail->previous = shown;
            rmi_version_pin(load->scheduler->store, shown);
        }
        load->attempt.saw_previous = true;
        data = rmi_version_data(shown);
        if (level)
            *level = shown->charges->level;
    }
    rmi_scheduler_unlock(load->scheduler);
    return data;
}
