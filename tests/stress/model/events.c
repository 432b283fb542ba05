/* What the manager tells the main thread of each handle, through events and the eviction hook. */
#include "model.h"

history *history_of(game *g, rm_handle handle)
{
    for (history *h = g->histories; h < g->histories + g->history_count; h++) {
        if (rm_handle_equal(h->handle, handle))
            return h;
    }
    EXPECT(g->history_count < RESOURCES);
    g->histories[g->history_count] = (history){handle};
    return &g->histories[g->history_count++];
}

static void check_eviction(game *g, const history *h)
{
    player *p = &g->players[0];
    EXPECT(!references_to(p, h->handle) && !memberships_of(p, h->handle));
    EXPECT_RESULT(rm_retain(g->rm, h->handle), RM_ERR_STALE);
    EXPECT(h->approved || !g->has_hook || g->hook_bypassed);
    g->evictions++;
}

void on_event(rm_manager *rm, const rm_event *event, void *user)
{
    static const char *const words[] = {"", "ready", "failed", "reloaded", "evicted", "file changed"};
    game *g = user;
    remark("event: %s %x %s %s", event->name, event->handle.bits, words[event->kind], rm_result_name(event->result));
    EXPECT(is_main_thread && rm == g->rm);
    EXPECT((event->kind == RM_EVENT_FAILED) == (event->result > RM_PENDING));
    if (event->kind == RM_EVENT_FILE_CHANGED) {
        EXPECT(rm_handle_is_null(event->handle) && !event->type);
        return;
    }
    history *h = history_of(g, event->handle);
    EXPECT(h->last_event != RM_EVENT_EVICTED);
    if (event->kind == RM_EVENT_EVICTED)
        check_eviction(g, h);
    else
        g->outcomes += event->result != RM_ERR_DEVICE_LOST;
    /* Only a lost device makes what was ready load as if for the first time. */
    if (event->kind == RM_EVENT_READY && (h->last_event == RM_EVENT_READY || h->last_event == RM_EVENT_RELOADED))
        EXPECT(g->copies_stirred);
    if (event->kind == RM_EVENT_READY && h->last_event == RM_EVENT_FAILED)
        saw(SAW_RECOVERY);
    if (event->result == RM_ERR_NO_MEMORY)
        saw(SAW_NO_MEMORY);
    h->last_event = event->kind;
    h->last_result = event->result;
    if (g->reacts && one_in(&g->players[0], 3))
        play_nested_move(&g->players[0]);
}

void on_eviction(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user)
{
    game *g = user;
    player *p = &g->players[0];
    EXPECT(is_main_thread && count > 0);
    expect_no_lock(g);
    EXPECT(reason != RM_EVICT_NO_MEMORY || g->features.scarce);
    if (reason != RM_EVICT_TRIM)
        saw(reason == RM_EVICT_AGE      ? SAW_EVICTION_BY_AGE
            : reason == RM_EVICT_BUDGET ? SAW_EVICTION_BY_BUDGET
                                        : SAW_EVICTION_FOR_MEMORY);
    for (rm_eviction *c = candidates; c < candidates + count; c++) {
        EXPECT(!c->veto && strlen(c->name) < NAME_SIZE);
        c->veto = !g->resting && one_in(p, 3);
        history_of(g, c->handle)->approved = !c->veto;
        remark("hook: %s %x%s", c->name, c->handle.bits, c->veto ? ", vetoed" : "");
        if (c->veto)
            saw(SAW_VETO);
    }
    size_t other = pick(p, count);
    rm_eviction first = candidates[0];
    candidates[0] = candidates[other];
    candidates[other] = first;
}
