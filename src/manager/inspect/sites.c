/* Tracking references by file and line.
 *
 * A release doesn't say which acquire it answers, so no pairing is guessed at. A resource has a tally of both since it
 * last had no reference: one that was balanced has none, and a leak has the lines among which the fault lies. */
#include "base/hash.h"
#include "manager/manager.h"
#include "store/hit.h"

typedef struct tally {
    rm_handle handle;
    RMI_ARRAY(rm_call_site) sites;
} tally;

static void free_tally(const rm_allocator *allocator, tally *t)
{
    if (!t)
        return;
    RMI_ARRAY_FREE(allocator, &t->sites);
    RMI_DELETE(allocator, t);
}

static void forget(rm_manager *rm, rm_handle handle)
{
    free_tally(&rm->store.allocator, rmi_map_remove(&rm->sites.tallies, rm_handle_index(handle)));
}

static tally *tally_of(rm_manager *rm, rm_handle handle)
{
    tally *t = rmi_map_get(&rm->sites.tallies, rm_handle_index(handle));
    if (t && rm_handle_equal(t->handle, handle))
        return t;
    forget(rm, handle);
    t = RMI_NEW(&rm->store.allocator, tally);
    if (!t || !rmi_map_put(&rm->store.allocator, &rm->sites.tallies, rm_handle_index(handle), t)) {
        RMI_DELETE(&rm->store.allocator, t);
        return NULL;
    }
    t->handle = handle;
    return t;
}

static const char *intern_file(rm_manager *rm, const char *file)
{
    uint64_t hash = rmi_hash_bytes(file, strlen(file));
    char *copy = rmi_map_get(&rm->sites.files, hash);
    if (copy)
        return copy;
    copy = rmi_copy_string(&rm->store.allocator, file);
    if (copy && rmi_map_put(&rm->store.allocator, &rm->sites.files, hash, copy))
        return copy;
    rmi_free_string(&rm->store.allocator, copy);
    return NULL;
}

static void count(rm_manager *rm, rm_handle handle, rm_call_site call)
{
    call.file = intern_file(rm, call.file ? call.file : "?");
    tally *t = call.file ? tally_of(rm, handle) : NULL;
    if (!t)
        return;
    for (size_t i = 0; i < t->sites.count; i++) {
        rm_call_site *site = &t->sites.items[i];
        if (site->file == call.file && site->line == call.line) {
            site->taken += call.taken;
            site->released += call.released;
            return;
        }
    }
    (void)RMI_PUSH(&rm->store.allocator, &t->sites, call);
}

static uint64_t references_to(rm_manager *rm, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_find(&rm->store, handle);
    return resource ? rmi_resource_references(resource) : 0;
}

rm_handle rm_taken_at(rm_manager *rm, rm_handle handle, const char *file, int line)
{
    if (rm_handle_is_null(handle) || !rmi_manager_lock(rm))
        return handle;
    uint64_t references = references_to(rm, handle);
    /* The last of the earlier ones may have been released by code that isn't tracked. */
    if (references == 1)
        forget(rm, handle);
    if (references)
        count(rm, handle, (rm_call_site){file, line, .taken = 1});
    rmi_manager_unlock(rm);
    return handle;
}

rm_result rm_release_at(rm_manager *rm, rm_handle handle, const char *file, int line)
{
    if (rm_handle_is_null(handle) || !rm)
        return rm_release(rm, handle);
    rmi_manager_lock(rm);
    bool released = rmi_hit_release(&rm->store, handle);
    if (released && references_to(rm, handle))
        count(rm, handle, (rm_call_site){file, line, .released = 1});
    else if (released)
        forget(rm, handle);
    rmi_manager_unlock(rm);
    if (released)
        return RM_OK;
    rm_result result = rmi_refuse_release(rm, handle);
    return rm_fail(result, "%s:%d: %s", file ? file : "?", line, rm_last_message());
}

void rmi_sites_prune(rm_manager *rm)
{
    const rmi_map *tallies = &rm->sites.tallies;
    for (size_t i = 0; i < tallies->capacity; i++) {
        /* A removal may move a later entry here. */
        for (const tally *t; (t = tallies->entries[i].value) != NULL && !references_to(rm, t->handle);)
            forget(rm, t->handle);
    }
}

size_t rmi_sites_of(const rmi_sites *sites, rmi_resource *resource, const rm_call_site **list)
{
    const tally *t = rmi_map_get(&sites->tallies, resource->record->index);
    bool known = t && rmi_state_is(rmi_resource_state(resource), t->handle, RMI_REFS);
    *list = known ? t->sites.items : NULL;
    return known ? t->sites.count : 0;
}

static void describe_calls(const rm_call_site *sites, size_t count, bool releases, rmi_text *text)
{
    const char *lead = releases ? "; released at " : "; taken at ";
    for (size_t i = 0; i < count; i++) {
        uint64_t times = releases ? sites[i].released : sites[i].taken;
        if (!times)
            continue;
        rmi_text_printf(text, "%s%s:%d", lead, sites[i].file, sites[i].line);
        if (times > 1)
            rmi_text_printf(text, " %llu times", (unsigned long long)times);
        lead = ", ";
    }
}

void rmi_sites_describe(const rmi_sites *sites, rmi_resource *resource, rmi_text *text)
{
    const rm_call_site *list;
    size_t count = rmi_sites_of(sites, resource, &list);
    describe_calls(list, count, false, text);
    describe_calls(list, count, true, text);
}

void rmi_sites_free(const rm_allocator *allocator, rmi_sites *sites)
{
    for (size_t i = 0; i < sites->tallies.capacity; i++)
        free_tally(allocator, sites->tallies.entries[i].value);
    for (size_t i = 0; i < sites->files.capacity; i++)
        rmi_free_string(allocator, sites->files.entries[i].value);
    rmi_map_free(allocator, &sites->tallies);
    rmi_map_free(allocator, &sites->files);
}
