/* The error for a name that no mount has. Games probe for files, so a miss only records the name, and the costly hint
 * is worked out when someone reads the message.
 *
 * By then another thread may have destroyed the manager. The last error cannot hold a reference, since nothing would
 * release it when its thread ends. So it holds a serial number, and a registry says which tables are still alive. That
 * registry is the library's only shared state. It allocates nothing, and look-ups never touch it. */
#include "vfs/miss.h"

#include "base/error.h"
#include "vfs/hints.h"

static struct {
    RMI_ATOMIC(int) locked; /* a spin lock, which unlike a mutex needs no initialising; guards what follows */
    uint64_t last_serial;
    rmi_link tables;
} registry = {.tables = {&registry.tables, &registry.tables}};

static void lock_registry(void)
{
    while (rmi_atomic_exchange(&registry.locked, 1))
        rmi_sleep_us(1); /* not a yield, which would never let a holder of lower priority run */
}

static void unlock_registry(void)
{
    rmi_atomic_store_release(&registry.locked, 0);
}

void rmi_misses_register(rmi_vfs *vfs)
{
    lock_registry();
    vfs->serial = ++registry.last_serial;
    rmi_list_append(&registry.tables, &vfs->registered);
    unlock_registry();
}

void rmi_misses_unregister(rmi_vfs *vfs)
{
    lock_registry();
    rmi_list_remove(&vfs->registered);
    while (vfs->hint_writers > 0) {
        unlock_registry();
        rmi_sleep_us(100);
        lock_registry();
    }
    unlock_registry();
}

/* Keeps a table alive until unpin. NULL if it has been destroyed. */
static rmi_vfs *pin(uint64_t serial)
{
    rmi_vfs *found = NULL;
    lock_registry();
    RMI_EACH (link, &registry.tables) {
        if (RMI_ITEM(link, rmi_vfs, registered)->serial == serial)
            found = RMI_ITEM(link, rmi_vfs, registered);
    }
    if (found)
        found->hint_writers++;
    unlock_registry();
    return found;
}

static void unpin(rmi_vfs *vfs)
{
    lock_registry();
    vfs->hint_writers--;
    unlock_registry();
}

static void append_hint(rmi_vfs *vfs, const char *name, rmi_hint_effort effort, rmi_text *text)
{
    rmi_kept_error error;
    rmi_keep_error(&error);
    rmi_forget_error(); /* so that a source that reads the message doesn't start another hint */
    rmi_stack *stack = rmi_stack_acquire(vfs);
    rmi_append_hint(stack, name, effort, text);
    rmi_stack_release(vfs, stack);
    rmi_restore_error(&error);
}

void rmi_vfs_append_hint(rmi_vfs *vfs, const char *name, rmi_text *text)
{
    append_hint(vfs, name, RMI_HINT_THOROUGH, text);
}

/* A log line is written whether or not anyone will read it, so its hint is rationed. */
static bool may_hint_in_log(rmi_vfs *vfs)
{
    const uint64_t interval_us = 250000, burst_us = 8 * interval_us;
    uint64_t now = rmi_now_us();
    rmi_lock(&vfs->lock);
    bool allowed = vfs->log_hints_paid_until < now + burst_us;
    if (allowed)
        vfs->log_hints_paid_until = (vfs->log_hints_paid_until > now ? vfs->log_hints_paid_until : now) + interval_us;
    rmi_unlock(&vfs->lock);
    return allowed;
}

void rmi_vfs_append_log_hint(rmi_vfs *vfs, const char *name, rmi_text *text)
{
    if (may_hint_in_log(vfs))
        append_hint(vfs, name, RMI_HINT_QUICK, text);
}

static void write_deferred_hint(uint64_t serial, const char *name, char *out, size_t capacity)
{
    rmi_vfs *vfs = pin(serial);
    if (!vfs)
        return;
    rmi_text text = rmi_text_fixed(out, capacity);
    rmi_vfs_append_hint(vfs, name, &text);
    unpin(vfs);
}

void rmi_vfs_defer_hint(rmi_vfs *vfs, const char *name)
{
    rmi_defer_hint(write_deferred_hint, vfs->serial, name);
}

rm_result rmi_fail_missing(rmi_vfs *vfs, const rmi_stack *stack, const char *name)
{
    rmi_fail_with(RM_ERR_NOT_FOUND, stack->not_found);
    rmi_vfs_defer_hint(vfs, name);
    return RM_ERR_NOT_FOUND;
}
