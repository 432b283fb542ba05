/* Checking names: asking the mounts where each leads now, and reloading what was made from another file. */
#include "load/upkeep/upkeep.h"
#include "store/hit.h"

#include <string.h>

/* The shared resource of a type with this name and no variant; else NULL. */
static rmi_resource *find_plainly_named(rmi_store *store, rm_type type, const char *name, rm_id id)
{
    rmi_key key;
    key.type = type;
    key.hash = key.name.id = id;
    key.name.chars = name;
    key.name.length = strlen(name);
    key.variant_length = 0;
    return rmi_name_index_find(store, &key);
}

bool rmi_is_read(rmi_scheduler *scheduler, const char *name, rm_id id)
{
    rmi_store *store = scheduler->store;
    RMI_ASSERT_SCHEDULER_LOCKED(scheduler);
    for (rm_type type = 1; type <= store->type_count; type++) {
        if (find_plainly_named(store, type, name, id))
            return true;
    }
    RMI_EACH (link, &scheduler->changes.openings) {
        if (RMI_ITEM(link, rmi_opening, link)->id == id)
            return true;
    }
    return rmi_readers_find(&store->readers, id, false) || rmi_big_map_get(&store->readers.first_variants, id);
}

void rmi_check_add(rmi_check *check, const char *name, rm_id id, rm_mount written)
{
    RMI_ASSERT(!rmi_check_is_full(check));
    size_t size = strlen(name) + 1;
    check->names[check->count++] = (rmi_checked_name){.id = id, .text_at = check->text_used, .written = written};
    memcpy(check->text + check->text_used, name, size);
    check->text_used += size;
}

static rmi_verdict judge_name(const rmi_check *check, const rmi_checked_name *name)
{
    rm_mount winner = name->origin.mount;
    return (rmi_verdict){
        .origin = name->origin,
        .written = name->written.bits && name->written.bits == winner.bits,
        .stamp_decides = check->all_stamps_decide || (winner.bits && winner.bits == check->stamps_of.bits),
    };
}

/* An open that is under way has no origin to compare yet, so it is given the verdict to compare for itself. */
static void tell_openings(rmi_scheduler *scheduler, rm_id id, rmi_verdict verdict)
{
    RMI_EACH (link, &scheduler->changes.openings) {
        rmi_opening *opening = RMI_ITEM(link, rmi_opening, link);
        if (opening->id != id)
            continue;
        /* Of two verdicts that disagree, the later to arrive need not be the newer. */
        bool disagree = opening->checked && rmi_is_outdated(verdict.origin, opening->verdict);
        verdict.stamp_decides |= opening->checked && opening->verdict.stamp_decides;
        opening->verdict = verdict;
        opening->verdict.written |= disagree;
        opening->checked = true;
    }
}

/* Where the only input of a resource or its load is its own file, which is then not in the index of readers. */
static void check_own_file(rmi_scheduler *scheduler, rmi_resource *resource, rmi_verdict verdict)
{
    if (!resource)
        return;
    const rm_load *load = rmi_resource_load(resource);
    rmi_read read;
    bool is_stale;
    if (rmi_will_read_again(resource))
        is_stale = load->own_file.is_noted && rmi_is_outdated(load->own_file.origin, verdict);
    else
        is_stale = !rmi_resource_inputs(resource) && rmi_resource_own_read(resource, &read) &&
                   rmi_is_outdated(read.origin, verdict);
    if (is_stale)
        rmi_reload_add(scheduler, resource);
}

static void apply_verdict(rmi_scheduler *scheduler, const char *name, rm_id id, rmi_verdict verdict)
{
    rmi_store *store = scheduler->store;
    tell_openings(scheduler, id, verdict);
    for (rm_type type = 1; type <= store->type_count; type++)
        check_own_file(scheduler, find_plainly_named(store, type, name, id), verdict);
    check_own_file(scheduler, rmi_big_map_get(&store->readers.first_variants, id), verdict);
    /* Hiding a resource, above or here, may add an input to the end of this list. */
    const rmi_read_name *read = rmi_readers_find(&store->readers, id, false);
    if (!read)
        return;
    RMI_EACH (link, &read->inputs) {
        const rmi_input *input = RMI_ITEM(link, rmi_input, of_name);
        if (input->variant)
            check_own_file(scheduler, input->variant, verdict);
        else if (input->unsteady || rmi_is_outdated(input->origin, verdict))
            rmi_reload_add_inputs(scheduler, input->owner);
    }
}

bool rmi_check_run(rmi_scheduler *scheduler, rmi_check *check, rmi_cause cause)
{
    if (!check->count)
        return true;
    if (scheduler->changes.open_pairs)
        return false;
    uint64_t pairs_begun = scheduler->changes.pairs_begun;
    rmi_scheduler_unlock(scheduler);
    for (size_t i = 0; i < check->count; i++)
        check->names[i].origin = rmi_vfs_find(scheduler->vfs, check->text + check->names[i].text_at);
    rmi_scheduler_lock(scheduler);
    if (scheduler->changes.pairs_begun != pairs_begun)
        return false;

    /* Each name is a slice of its own, so that in a large change only shared dependants join reloads together. */
    bool had_memory = true;
    for (size_t i = 0; i < check->count; i++) {
        const rmi_checked_name *name = &check->names[i];
        rmi_reload_slice_begin(scheduler, cause);
        apply_verdict(scheduler, check->text + name->text_at, name->id, judge_name(check, name));
        had_memory &= rmi_reload_slice_end(scheduler);
    }
    check->count = check->text_used = 0;
    if (!had_memory) {
        rmi_warn(scheduler, "out of memory: some resources were not reloaded");
        scheduler->changes.missed_some = true;
    }
    return true;
}
