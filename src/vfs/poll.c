/* Polling the sources that watch or fetch. Each is polled when it asked to be, and all share one slice of work. */
#include "base/compose.h"
#include "vfs/announce.h"
#include "vfs/followed.h"
#include "vfs/spellings.h"

/* Names that all watched folders together check in one tick, where no notification would tell of a change. */
#define ROUTINE_NAMES 128

/* One call of rmi_vfs_poll. */
typedef struct poll_pass {
    rmi_vfs *vfs;
    rmi_mount *mount; /* the one being polled */
    rmi_changes *changes;
    rmi_slice slice;
    uint64_t block_until; /* when the caller wants to be back */
    size_t routine_names; /* of all mounts together */
} poll_pass;

/* The composed outer name of a name that a source gave, in one of the buffers; NULL if no request could have it. */
static const char *outer_name(const rmi_mount *mount, const char *inner, char buffers[2][RM_MAX_NAME + 1])
{
    if (rm_normalize_name(inner, buffers[0]) != RM_OK || !rmi_mount_outer_name(mount, buffers[0], buffers[1]))
        return NULL;
    return rmi_composed(buffers[1], buffers[0]);
}

static void add_polled_change(poll_pass *p, const rm_change *change, bool appeared)
{
    const rm_allocator *allocator = &p->vfs->allocator;
    rmi_change copy = {.kind = change->kind,
                       .mount = p->mount->id,
                       .appeared = appeared,
                       .done = change->done,
                       .total = change->total};
    if (change->kind != RM_CHANGE_ANY) {
        char buffers[2][RM_MAX_NAME + 1];
        const char *name = outer_name(p->mount, change->name, buffers);
        if (!name)
            return;
        copy.name = rmi_copy_string(allocator, name);
    }
    bool complete = copy.name || change->kind == RM_CHANGE_ANY;
    if (!complete || !RMI_PUSH(allocator, &p->changes->list, copy)) {
        rmi_free_string(allocator, copy.name);
        p->changes->lost = true;
    }
}

/* ---- Any source ---- */

static void take_report(const rm_change *change, void *context)
{
    poll_pass *p = context;
    if (change->kind == RM_CHANGE_ANY ||
        (change->kind == RM_CHANGE_FILE && change->name && !rmi_is_ascii(change->name)))
        rmi_forget_spellings(p->mount);
    add_polled_change(p, change, false);
}

/* Needs the table's lock. */
static uint64_t earliest_poll(const rmi_vfs *vfs)
{
    uint64_t earliest = RMI_NO_DEADLINE;
    for (size_t i = 0; i < vfs->stack->mounts.count; i++) {
        if (vfs->stack->mounts.items[i]->poll_at < earliest)
            earliest = vfs->stack->mounts.items[i]->poll_at;
    }
    return earliest;
}

/* A source may block until the caller wants to be back, but not past another source's turn, or while there is news. */
static uint32_t time_to_block(poll_pass *p)
{
    uint64_t now = rmi_now_us();
    if (p->block_until <= now || p->changes->list.count > 0 || p->changes->lost)
        return 0;
    rmi_lock(&p->vfs->lock);
    uint64_t until = earliest_poll(p->vfs);
    rmi_unlock(&p->vfs->lock);
    if (until > p->block_until)
        until = p->block_until;
    return until > now ? (uint32_t)(until - now) : 0;
}

static uint32_t poll_source(poll_pass *p)
{
    rm_source_poll poll = {.wait_us = time_to_block(p), .report = take_report, .context = p};
    uint32_t delay = p->mount->source.poll(&poll, p->mount->source.user);
    if (rmi_now_us() >= p->slice.deadline_us)
        rmi_slice_spend(&p->slice, RMI_SLICE_COST);
    return delay;
}

/* ---- Watched folders ---- */

static bool is_read(const char *inner, void *context)
{
    const poll_pass *p = context;
    char buffers[2][RM_MAX_NAME + 1];
    const char *name = outer_name(p->mount, inner, buffers);
    if (!name || !p->vfs->is_read)
        return name != NULL;
    rmi_followed *streamed = rmi_followed_acquire(p->vfs, name);
    rmi_unfollow(p->vfs, streamed);
    return streamed || p->vfs->is_read(name, p->vfs->is_read_user);
}

static void take_watched_file(const char *inner, bool written, void *context)
{
    add_polled_change(context, &(rm_change){.kind = RM_CHANGE_FILE, .name = inner}, !written);
}

static uint32_t poll_watcher(poll_pass *p)
{
    rmi_mount *mount = p->mount;
    /* Shares follow the sizes, so that each folder takes equally long to check all of its names. */
    size_t share = 1 + ROUTINE_NAMES * (mount->routine_names + 1) / (p->routine_names + 1);
    rmi_watch_poll poll = {
        .slice = &p->slice, .is_read = is_read, .report = take_watched_file, .context = p, .routine_share = share};
    uint32_t delay = mount->extras.watch(&poll, mount->source.user);
    mount->routine_names = poll.routine_names;
    mount->reports_left = poll.more;
    return delay;
}

/* ---- All mounts ---- */

static void poll_mount_if_due(poll_pass *p, rmi_mount *mount)
{
    uint64_t now = rmi_now_us();
    rmi_lock(&p->vfs->lock);
    bool due = mount->poll_at <= now;
    /* Cleared before the call, so that a wake during it outlasts whatever delay it returns. */
    if (due)
        mount->poll_at = RMI_NO_DEADLINE;
    rmi_unlock(&p->vfs->lock);
    if (!due)
        return;
    p->mount = mount;
    uint32_t delay = mount->extras.watch ? poll_watcher(p) : poll_source(p);
    if (delay != RM_FOREVER)
        rmi_poll_by(p->vfs, mount, rmi_now_us() + delay);
}

static void check_streamed_files(rmi_vfs *vfs, const rmi_changes *changes, size_t first)
{
    bool any = changes->lost;
    for (size_t i = first; i < changes->list.count; i++) {
        const rmi_change *change = &changes->list.items[i];
        any |= change->kind == RM_CHANGE_ANY;
        if (change->kind == RM_CHANGE_FILE)
            rmi_check_streamed(vfs, change->name, change->appeared ? (rm_mount){0} : change->mount);
    }
    if (any)
        rmi_vfs_check_all_streamed(vfs);
}

void rmi_vfs_poll(rmi_vfs *vfs, uint32_t wait_us, rmi_changes *changes)
{
    poll_pass p = {.vfs = vfs, .changes = changes, .slice = rmi_slice_start(), .block_until = rmi_now_us() + wait_us};
    rmi_stack *stack = rmi_stack_acquire(vfs);
    size_t count = stack->mounts.count, first_change = changes->list.count;
    for (size_t i = 0; i < count; i++)
        p.routine_names += stack->mounts.items[i]->routine_names;
    /* Round robin: those that get no turn stay due, and come first in the next poll. */
    for (size_t turns = 0; turns < count && !rmi_slice_is_over(&p.slice); turns++) {
        rmi_mount *mount = stack->mounts.items[vfs->next_turn++ % count];
        if (rmi_mount_polls(mount))
            poll_mount_if_due(&p, mount);
    }
    changes->more = false;
    for (size_t i = 0; i < count; i++)
        changes->more |= stack->mounts.items[i]->reports_left;
    rmi_stack_release(vfs, stack);
    check_streamed_files(vfs, changes, first_change);

    rmi_lock(&vfs->lock);
    rmi_atomic_store_release(&vfs->next_poll, earliest_poll(vfs));
    rmi_unlock(&vfs->lock);
}

uint64_t rmi_vfs_next_poll(rmi_vfs *vfs)
{
    return rmi_atomic_load_acquire(&vfs->next_poll);
}

void rmi_vfs_set_interest(rmi_vfs *vfs, bool (*is_name_read)(const char *name, void *user), void *user)
{
    vfs->is_read = is_name_read;
    vfs->is_read_user = user;
}

void rmi_changes_free(rmi_vfs *vfs, rmi_changes *changes)
{
    for (size_t i = 0; i < changes->list.count; i++)
        rmi_free_string(&vfs->allocator, changes->list.items[i].name);
    RMI_ARRAY_FREE(&vfs->allocator, &changes->list);
    changes->lost = changes->more = false;
}
