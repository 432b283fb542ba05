/* Finding what a change has made stale.
 *
 * Every load leaves a record of the names that it tried and the files that they led to. A sweep collects those names,
 * asks the mounts without the lock where each leads now, and reloads what differs. Changes are rare, so it reads all
 * the records, and no resource pays for an index by file. Virtual names have an index, since a host may choose for one
 * after another. */
#include "load/upkeep/upkeep.h"

#include <string.h>

typedef struct file_now {
    rm_id id;
    size_t name; /* its offset among the sweep's names */
    rmi_origin origin;
    bool written;       /* its mount says so */
    bool stamp_decides; /* its mount says that any file may have been */
} file_now;

typedef struct sweep {
    rmi_scheduler *scheduler;
    bool all_names; /* else only those in `named` */
    rmi_map named;  /* id -> a change that names it */
    rmi_text names;
    RMI_ARRAY(file_now) files;
    rmi_map places; /* id -> 1 + its place among the files */
    bool failed;
} sweep;

/* True for a read that is stale. */
typedef bool read_visitor(sweep *s, const rmi_read *read);

static file_now *file_of(const sweep *s, rm_id id)
{
    size_t number = (size_t)(uintptr_t)rmi_map_get(&s->places, id);
    return number ? &s->files.items[number - 1] : NULL;
}

static bool collect(sweep *s, const rmi_read *read)
{
    const rm_allocator *allocator = &s->scheduler->store->allocator;
    if (read->virtual_type || !(s->all_names || rmi_map_get(&s->named, read->id)) || file_of(s, read->id))
        return false;
    file_now file = {read->id, s->names.length};
    rmi_text_append(&s->names, read->name, strlen(read->name) + 1);
    s->failed |=
        s->names.cut || !RMI_PUSH(allocator, &s->files, file) ||
        !rmi_map_put(allocator, &s->places, read->id, (void *)(uintptr_t)s->files.count); /* NOLINT(*-int-to-ptr) */
    return false;
}

static bool is_stale(sweep *s, const rmi_read *read)
{
    if (read->virtual_type)
        return read->origin.stamp != rmi_virtual_stamp(s->scheduler, read->virtual_type, read->name);
    const file_now *now = file_of(s, read->id);
    return now && (now->origin.mount.bits != read->origin.mount.bits || read->unsteady || now->written ||
                   (now->stamp_decides && now->origin.stamp != read->origin.stamp));
}

static bool visit_trail(sweep *s, const rmi_trail *trail, read_visitor *visit)
{
    bool stale = false;
    for (size_t i = 0; trail && i < trail->reads.count && !stale; i++)
        stale = visit(s, &trail->reads.items[i]);
    return stale;
}

static bool visit_resource(sweep *s, rmi_resource *resource, read_visitor *visit)
{
    /* What a load has yet to read, it will read as it is now. But one that waits to see whether its dependencies change
     * may read nothing at all. */
    const rm_load *load = rmi_resource_load(resource);
    if (load && (load->phase != RMI_PHASE_ORDER || load->reload.own_change))
        return visit_trail(s, load->trail, visit);
    if (resource->record->flags & RMI_UNIQUE)
        return false;
    const rmi_trail *trail = resource->record->links ? resource->record->links->trail : NULL;
    rmi_read read;
    return trail ? trail->stale : rmi_resource_own_read(resource, &read) && visit(s, &read);
}

static rm_result start_reloads(sweep *s)
{
    s->failed |= !rmi_reload_start(s->scheduler);
    rmi_scheduler_drain(s->scheduler);
    return s->failed ? rm_fail(RM_ERR_NO_MEMORY, "out of memory: some resources were not reloaded") : RM_OK;
}

/* Visits every record, and reloads those that the visitor finds stale. */
static rm_result visit_all(sweep *s, read_visitor *visit)
{
    rmi_store *store = s->scheduler->store;
    RMI_EACH (link, &store->trails) {
        rmi_trail *trail = RMI_ITEM(link, rmi_trail, link);
        trail->stale |= visit_trail(s, trail, visit);
    }
    rmi_trails_spread_stale(store);
    rmi_resource *resource;
    for (uint32_t cursor = 0; (resource = rmi_resource_next(store, &cursor)) != NULL;) {
        if (visit_resource(s, resource, visit))
            s->failed |= !rmi_reload_add(s->scheduler, resource);
    }
    return start_reloads(s);
}

static rm_id id_of(const rmi_change *change)
{
    return rmi_name_id(change->name, strlen(change->name));
}

static void note_changes(sweep *s, const rmi_changes *changes)
{
    s->all_names = !changes || changes->lost;
    for (size_t i = 0; changes && i < changes->list.count; i++) {
        rmi_change *change = &changes->list.items[i];
        s->all_names |= change->kind == RM_CHANGE_ANY;
        if (change->kind == RM_CHANGE_FILE)
            s->all_names |= !rmi_map_put(&s->scheduler->store->allocator, &s->named, id_of(change), change);
    }
}

/* Runs without the lock. */
static void find_files(sweep *s, const rmi_changes *changes)
{
    for (size_t i = 0; i < s->files.count; i++) {
        s->files.items[i].origin = rmi_vfs_find(s->scheduler->vfs, s->names.chars + s->files.items[i].name);
        s->files.items[i].stamp_decides = changes && changes->lost;
    }
    for (size_t i = 0; changes && i < changes->list.count; i++) {
        const rmi_change *change = &changes->list.items[i];
        file_now *file = change->kind == RM_CHANGE_FILE ? file_of(s, id_of(change)) : NULL;
        if (file)
            file->written |= !change->appeared && file->origin.mount.bits == change->mount.bits;
        for (size_t at = 0; change->kind == RM_CHANGE_ANY && at < s->files.count; at++)
            s->files.items[at].stamp_decides |= s->files.items[at].origin.mount.bits == change->mount.bits;
    }
}

rm_result rmi_reload_changed_files(rmi_scheduler *scheduler, const rmi_changes *changes)
{
    const rm_allocator *allocator = &scheduler->store->allocator;
    sweep s = {.scheduler = scheduler, .names = rmi_text_growing(allocator)};
    note_changes(&s, changes);
    rm_result result = RM_OK;
    if (s.all_names || s.named.count) {
        scheduler->sweeps++;
        rmi_wake_waiters(scheduler);
        result = visit_all(&s, collect);
    }
    if (result == RM_OK && s.files.count) {
        rmi_scheduler_unlock(scheduler);
        find_files(&s, changes);
        rmi_scheduler_lock(scheduler);
        result = visit_all(&s, is_stale);
    }
    rmi_map_free(allocator, &s.named);
    rmi_map_free(allocator, &s.places);
    rmi_text_free(&s.names);
    RMI_ARRAY_FREE(allocator, &s.files);
    return result;
}

rm_result rmi_reload_changed_virtuals(rmi_scheduler *scheduler)
{
    return visit_all(&(sweep){.scheduler = scheduler}, is_stale);
}

bool rmi_reload_add_effects(rmi_scheduler *scheduler, rmi_trail *top)
{
    sweep s = {.scheduler = scheduler};
    for (rmi_trail *trail = top; trail; trail = rmi_trail_next_effect(top, trail)) {
        trail->stale = true;
        rmi_resource *owner = rmi_resource_find(scheduler->store, trail->handle);
        if (owner && visit_resource(&s, owner, is_stale))
            s.failed |= !rmi_reload_add(scheduler, owner);
    }
    return !s.failed;
}

rm_result rmi_reload_changed_choice(rmi_scheduler *scheduler, rm_id choice)
{
    sweep s = {.scheduler = scheduler};
    rmi_watch *first = rmi_map_get(&scheduler->store->watches, choice), *watch = first;
    while (watch) {
        if (visit_trail(&s, watch->trail, is_stale))
            s.failed |= !rmi_reload_add_effects(scheduler, watch->trail);
        watch = watch->link.next == &first->link ? NULL : RMI_ITEM(watch->link.next, rmi_watch, link);
    }
    return start_reloads(&s);
}
