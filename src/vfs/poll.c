/* Polling the sources that watch or fetch, each when it asked to be. */
#include "vfs/table.h"

/* Where one source's reports go. */
typedef struct collector {
    rmi_vfs *vfs;
    const rmi_mount *mount;
    rmi_changes *changes;
} collector;

static void collect(const rm_change *change, void *context)
{
    const collector *into = context;
    const rm_allocator *allocator = &into->vfs->allocator;
    rmi_change copy = {.kind = change->kind, .mount = into->mount->id, .done = change->done, .total = change->total};
    if (change->kind != RM_CHANGE_ANY) {
        char inner[RM_MAX_NAME + 1];
        char name[RM_MAX_NAME + 1];
        if (rm_normalize_name(change->name, inner) != RM_OK || !rmi_mount_outer_name(into->mount, inner, name))
            return;
        copy.name = rmi_copy_string(allocator, name);
    }
    bool complete = copy.name || change->kind == RM_CHANGE_ANY;
    if (!complete || !RMI_PUSH(allocator, &into->changes->list, copy)) {
        rmi_free_string(allocator, copy.name);
        into->changes->lost = true;
    }
}

/* Under the lock. */
static uint64_t earliest_poll(const rmi_vfs *vfs)
{
    uint64_t earliest = RMI_NO_DEADLINE;
    for (size_t i = 0; i < vfs->stack->mounts.count; i++) {
        uint64_t at = vfs->stack->mounts.items[i]->poll_at;
        earliest = at < earliest ? at : earliest;
    }
    return earliest;
}

/* Only ever brings a poll forward, so that a wake during the source's poll outlasts what that poll returns. */
static void poll_by(rmi_vfs *vfs, rmi_mount *mount, uint64_t at)
{
    rmi_lock(&vfs->lock);
    mount->poll_at = at < mount->poll_at ? at : mount->poll_at;
    if (at < rmi_atomic_load_relaxed(&vfs->next_poll))
        rmi_atomic_store_release(&vfs->next_poll, at);
    rmi_unlock(&vfs->lock);
}

void rmi_mount_wake(rmi_vfs *vfs, rmi_mount *mount)
{
    poll_by(vfs, mount, 0);
}

/* block_until is when the caller wants to be back. The source must not block past another's turn either. */
static void poll_if_due(collector *into, rmi_mount *mount, uint64_t block_until)
{
    rmi_vfs *vfs = into->vfs;
    uint64_t now = rmi_now_us();
    rmi_lock(&vfs->lock);
    bool due = mount->poll_at <= now;
    if (due) {
        mount->poll_at = RMI_NO_DEADLINE;
        uint64_t other = earliest_poll(vfs);
        block_until = other < block_until ? other : block_until;
    }
    rmi_unlock(&vfs->lock);
    if (!due)
        return;

    into->mount = mount;
    rm_source_poll poll = {
        .wait_us = block_until > now ? (uint32_t)(block_until - now) : 0, .report = collect, .context = into};
    uint32_t delay = mount->source.poll(&poll, mount->source.user);
    if (delay != RM_FOREVER)
        poll_by(vfs, mount, rmi_now_us() + delay);
}

uint64_t rmi_vfs_next_poll(rmi_vfs *vfs)
{
    return rmi_atomic_load_acquire(&vfs->next_poll);
}

void rmi_vfs_poll(rmi_vfs *vfs, uint32_t wait_us, rmi_changes *changes)
{
    uint64_t block_until = rmi_now_us() + wait_us;
    collector into = {.vfs = vfs, .changes = changes};
    rmi_stack *stack = rmi_stack_acquire(vfs);
    for (size_t i = 0; i < stack->mounts.count; i++) {
        bool has_news = changes->list.count > 0 || changes->lost;
        if (stack->mounts.items[i]->source.poll)
            poll_if_due(&into, stack->mounts.items[i], has_news ? 0 : block_until);
    }
    rmi_stack_release(vfs, stack);

    rmi_lock(&vfs->lock);
    rmi_atomic_store_release(&vfs->next_poll, earliest_poll(vfs));
    rmi_unlock(&vfs->lock);
}

void rmi_changes_free(rmi_vfs *vfs, rmi_changes *changes)
{
    for (size_t i = 0; i < changes->list.count; i++)
        rmi_free_string(&vfs->allocator, changes->list.items[i].name);
    RMI_ARRAY_FREE(&vfs->allocator, &changes->list);
    changes->lost = false;
}
