/* Keeping the call sites of tracked references. */
#include "manager/sites.h"
#include "base/hash.h"

#include <string.h>

/* The sites of one resource. */
typedef struct tracked {
    rmi_link link;
    rm_handle handle;
    RMI_ARRAY(rm_call_site) sites;
} tracked;

void rmi_sites_init(rmi_sites *sites)
{
    rmi_list_init(&sites->list);
}

static void forget(const rm_allocator *allocator, rmi_sites *sites, rm_handle handle)
{
    tracked *t = rmi_big_map_remove(&sites->by_slot, rm_handle_index(handle));
    if (!t)
        return;
    rmi_list_remove(&t->link);
    RMI_ARRAY_FREE(allocator, &t->sites);
    RMI_DELETE(allocator, t);
}

/* NULL without memory. */
static tracked *track(const rm_allocator *allocator, rmi_sites *sites, rm_handle handle)
{
    tracked *t = rmi_big_map_get(&sites->by_slot, rm_handle_index(handle));
    if (t && rm_handle_equal(t->handle, handle))
        return t;
    forget(allocator, sites, handle);
    t = RMI_NEW(allocator, tracked);
    if (!t || !rmi_big_map_put(allocator, &sites->by_slot, rm_handle_index(handle), t)) {
        RMI_DELETE(allocator, t);
        return NULL;
    }
    t->handle = handle;
    rmi_list_append(&sites->list, &t->link);
    return t;
}

static const char *intern_file(const rm_allocator *allocator, rmi_sites *sites, const char *file)
{
    uint64_t hash = rmi_hash_bytes(file, strlen(file));
    char *copy = rmi_map_get(&sites->files, hash);
    if (copy)
        return copy;
    copy = rmi_copy_string(allocator, file);
    if (copy && rmi_map_put(allocator, &sites->files, hash, copy))
        return copy;
    rmi_free_string(allocator, copy);
    return NULL;
}

static uint32_t references_to(rmi_store *store, rm_handle handle)
{
    rmi_resource *resource = rmi_resource_find(store, handle);
    return resource ? rmi_resource_references(resource) : 0;
}

void rmi_sites_count(rmi_store *store, rmi_sites *sites, rm_handle handle, rm_call_site call)
{
    const rm_allocator *allocator = &store->allocator;
    uint32_t references = references_to(store, handle);
    /* A first reference starts afresh too, since the last of the earlier ones may have gone in an untracked call. */
    if (references == (call.taken ? 1 : 0))
        forget(allocator, sites, handle);
    call.file = references ? intern_file(allocator, sites, call.file ? call.file : "?") : NULL;
    tracked *t = call.file ? track(allocator, sites, handle) : NULL;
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
    (void)RMI_PUSH(allocator, &t->sites, call);
}

void rmi_sites_prune(rmi_store *store, rmi_sites *sites, size_t count)
{
    for (; count > 0 && !rmi_list_empty(&sites->list); count--) {
        tracked *t = RMI_ITEM(sites->list.next, tracked, link);
        if (references_to(store, t->handle))
            rmi_list_append(&sites->list, &t->link);
        else
            forget(&store->allocator, sites, t->handle);
    }
}

size_t rmi_sites_of(const rmi_sites *sites, rmi_resource *resource, const rm_call_site **list)
{
    const tracked *t = rmi_big_map_get(&sites->by_slot, resource->index);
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
    while (!rmi_list_empty(&sites->list))
        forget(allocator, sites, RMI_ITEM(sites->list.next, tracked, link)->handle);
    for (size_t i = 0; i < sites->files.capacity; i++)
        rmi_free_string(allocator, sites->files.entries[i].value);
    rmi_big_map_free(allocator, &sites->by_slot);
    rmi_map_free(allocator, &sites->files);
}
