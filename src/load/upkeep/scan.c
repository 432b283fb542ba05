/* Finding the names that a change to one mount may affect, a slice at a time.
 *
 * The mount may have gained names, which its listing gives, and lost some, which are among those that were read from
 * it. If it has more files than there are names in use, or can't be listed, the scan goes through all names in use
 * instead. Either way it costs what the smaller side does. */
#include "load/upkeep/upkeep.h"

#include <string.h>

#define LOOKS_PER_STEP 512

static size_t names_in_use(const rmi_store *store)
{
    return store->resource_count + store->readers.names[0].count;
}

static bool is_of_all_names(const rmi_name_scan *scan)
{
    return !scan->change.mount.bits;
}

static void add_name(rmi_name_scan *scan, const char *name)
{
    rmi_text_append(&scan->names, name, strlen(name) + 1);
}

void rmi_name_scan_begin(rmi_scheduler *scheduler, rmi_name_scan *scan, rmi_mount_change change, size_t most_listed)
{
    size_t in_use = names_in_use(scheduler->store);
    *scan = (rmi_name_scan){.change = change,
                            .stage = RMI_STAGE_LIST,
                            .number = ++scheduler->changes.scans,
                            .names = rmi_text_growing(&scheduler->store->allocator),
                            .most_listed = most_listed < in_use ? most_listed : in_use};
    if (in_use <= scheduler->changes.few_names)
        scan->change.mount = (rm_mount){0};
}

void rmi_name_scan_end(rmi_name_scan *scan)
{
    rmi_cursor_close(&scan->cursor);
    if (scan->stage != RMI_STAGE_NONE)
        rmi_text_free(&scan->names);
    scan->stage = RMI_STAGE_NONE;
}

static bool add_listed(const char *name, void *user)
{
    rmi_name_scan *scan = user;
    if (scan->most_listed == 0)
        return false;
    scan->most_listed--;
    add_name(scan, name);
    return !scan->names.cut;
}

/* Unlocks. */
static void list_names(rmi_scheduler *scheduler, rmi_name_scan *scan)
{
    bool listed = true;
    if (!is_of_all_names(scan) && scan->change.may_gain) {
        rmi_scheduler_unlock(scheduler);
        listed = rmi_vfs_list_mount(scheduler->vfs, scan->change.mount, add_listed, scan);
        rmi_scheduler_lock(scheduler);
    }
    if (!listed) {
        scan->change.mount = (rm_mount){0};
        rmi_text_free(&scan->names);
        scan->names = rmi_text_growing(&scheduler->store->allocator);
    }
    /* An open under way may lead to this mount, and the index knows nothing of it yet. Without memory for its name, it
     * is simply made again. */
    RMI_EACH (link, &scheduler->changes.openings) {
        rmi_opening *opening = RMI_ITEM(link, rmi_opening, link);
        add_name(scan, opening->name);
        if (scan->names.cut)
            opening->checked = opening->verdict.written = true;
    }
    if (scan->names.cut)
        scan->change.mount = (rm_mount){0};
    scan->stage = RMI_STAGE_NAMES;
}

static void offer(rmi_scheduler *scheduler, const rmi_name_scan *scan, rmi_check *check, const char *name, rm_id id)
{
    rmi_read_name *read = rmi_readers_find(&scheduler->store->readers, id, false);
    if (read && read->scan == scan->number)
        return;
    if (read)
        read->scan = scan->number;
    rmi_check_add(check, name, id, (rm_mount){0});
}

static void look_at_name(rmi_scheduler *scheduler, rmi_name_scan *scan, rmi_check *check)
{
    if (scan->names.cut || scan->names_at == scan->names.length) {
        scan->stage = is_of_all_names(scan) || scan->change.may_lose ? RMI_STAGE_SLOTS : RMI_STAGE_DONE;
        return;
    }
    const char *name = scan->names.chars + scan->names_at;
    size_t length = strlen(name);
    rm_id id = rmi_name_id(name, length);
    scan->names_at += length + 1;
    if (rmi_is_read(scheduler, name, id))
        offer(scheduler, scan, check, name, id);
}

/* This comes after the slots, since a resource that goes meanwhile may leave its inputs to a watch. */
static void begin_inputs(rmi_readers *readers, rmi_name_scan *scan)
{
    rmi_mount_readers *mount = rmi_map_get(&readers->mounts, scan->change.mount.bits);
    if (is_of_all_names(scan) || mount)
        rmi_cursor_open(readers, &scan->cursor, mount ? &mount->inputs : &readers->files);
    scan->stage = RMI_STAGE_INPUTS;
}

static void look_at_slot(rmi_scheduler *scheduler, rmi_name_scan *scan, rmi_check *check)
{
    rmi_store *store = scheduler->store;
    uint32_t end = rmi_slots_end(&store->slots);
    if (!is_of_all_names(scan))
        scan->slot = rmi_readers_next_slot(&store->readers, scan->change.mount, scan->slot, end);
    if (scan->slot >= end) {
        begin_inputs(&store->readers, scan);
        return;
    }
    const rmi_resource *resource = rmi_resource_at(store, scan->slot++);
    /* A load may end before the scan gets to its inputs, and then has none on record. */
    bool concerned =
        rmi_resource_exists(resource) && (is_of_all_names(scan) || rmi_resource_load(resource) ||
                                          rmi_record_of(resource)->origin.mount.bits == scan->change.mount.bits);
    rmi_read read;
    if (concerned && rmi_resource_own_read(resource, &read))
        offer(scheduler, scan, check, read.name, read.id);
}

static void look_at_input(rmi_scheduler *scheduler, rmi_name_scan *scan, rmi_check *check)
{
    rmi_link *link = rmi_cursor_next(&scan->cursor);
    if (!link) {
        scan->stage = RMI_STAGE_DONE;
        return;
    }
    const rmi_read_name *read =
        is_of_all_names(scan) ? RMI_ITEM(link, rmi_read_name, link) : RMI_ITEM(link, rmi_input, of_mount)->name;
    offer(scheduler, scan, check, read->name, read->id);
}

bool rmi_name_scan_step(rmi_scheduler *scheduler, rmi_name_scan *scan, rmi_check *check)
{
    RMI_ASSERT(scan->stage != RMI_STAGE_NONE);
    if (scan->stage == RMI_STAGE_LIST)
        list_names(scheduler, scan);
    for (int i = 0; i < LOOKS_PER_STEP && scan->stage != RMI_STAGE_DONE && !rmi_check_is_full(check); i++) {
        if (scan->stage == RMI_STAGE_NAMES)
            look_at_name(scheduler, scan, check);
        else if (scan->stage == RMI_STAGE_SLOTS)
            look_at_slot(scheduler, scan, check);
        else
            look_at_input(scheduler, scan, check);
    }
    return scan->stage != RMI_STAGE_DONE;
}
