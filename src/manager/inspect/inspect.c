/* Visiting all resources. Each is copied under the lock, and shown without it. */
#include "bank/bank.h"
#include "base/error.h"
#include "manager/manager.h"

#include <string.h>

_Static_assert((int)RM_HOLD_STAND_IN == (int)RMI_EDGE_STAND_IN && (int)RM_HOLD_GROUP == (int)RMI_EDGE_GROUP,
               "an edge's kind is its hold's");

/* One resource's info, and the memory that it points into, which serves for one after another. */
typedef struct info_copy {
    rm_manager *rm;
    rm_resource_info info;
    RMI_ARRAY(rm_hold) holds; /* the dependencies, then the holders */
    RMI_ARRAY(rm_call_site) sites;
    RMI_ARRAY(char) strings;
    char message[RMI_MESSAGE_SIZE];
} info_copy;

static rm_hold hold_of_resource(const rmi_edge *edge, rmi_resource *resource)
{
    return (rm_hold){(rm_hold_kind)edge->kind, rmi_resource_handle(resource), rmi_atomic_load_relaxed(&resource->type),
                     resource->record->name};
}

static rm_hold holder_of(const rmi_edge *edge)
{
    rmi_resource *holder = rmi_edge_holder(edge);
    if (holder)
        return hold_of_resource(edge, holder);
    if (edge->kind != RMI_EDGE_GROUP)
        return (rm_hold){(rm_hold_kind)edge->kind, .type = edge->from->type->id, .name = ""};
    return (rm_hold){RM_HOLD_GROUP, .name = rmi_edge_group(edge)->name, .bank = rmi_edge_group(edge)->bank->name};
}

static bool add_dependency(info_copy *p, const rmi_edge *edge)
{
    return !edge->target || RMI_PUSH(&p->rm->store.allocator, &p->holds, hold_of_resource(edge, edge->target));
}

static bool gather_holds(info_copy *p, rmi_resource_links *links)
{
    const rmi_version *version = links->current ? links->current : links->draft;
    for (const rmi_edge *edge = version ? version->edges : NULL; edge; edge = edge->next) {
        if (!add_dependency(p, edge))
            return false;
    }
    if (links->stand_in && !add_dependency(p, links->stand_in))
        return false;
    size_t dependencies = p->holds.count;
    RMI_EACH (link, &links->holders) {
        if (!RMI_PUSH(&p->rm->store.allocator, &p->holds, holder_of(RMI_ITEM(link, rmi_edge, link))))
            return false;
    }
    p->info.dependency_count = dependencies;
    p->info.holder_count = p->holds.count - dependencies;
    p->info.dependencies = dependencies ? p->holds.items : NULL;
    p->info.holders = p->info.holder_count ? p->holds.items + dependencies : NULL;
    return true;
}

static bool gather_sites(info_copy *p, rmi_resource *resource)
{
    const rm_call_site *sites;
    size_t count = rmi_sites_of(&p->rm->sites, resource, &sites);
    if (!count)
        return true;
    if (!RMI_RESERVE(&p->rm->store.allocator, &p->sites, count))
        return false;
    p->info.sites = memcpy(p->sites.items, sites, count * sizeof *sites);
    p->info.site_count = count;
    return true;
}

static void place_string(info_copy *p, const char **string, bool move)
{
    size_t size = *string ? strlen(*string) + 1 : 0;
    if (move && size)
        *string = memcpy(p->strings.items + p->strings.count, *string, size);
    p->strings.count += size;
}

/* Measures the strings that the store lent, or moves them to where they outlive the lock. */
static void place_strings(info_copy *p, bool move)
{
    const char **own[] = {&p->info.name, &p->info.params, &p->info.mimetype, &p->info.subsystem, &p->info.part};
    p->strings.count = 0;
    for (size_t i = 0; i < sizeof own / sizeof own[0]; i++)
        place_string(p, own[i], move);
    for (size_t i = 0; i < p->holds.count; i++) {
        place_string(p, &p->holds.items[i].name, move);
        place_string(p, &p->holds.items[i].bank, move);
    }
}

static bool copy_info(info_copy *p, rmi_resource *resource)
{
    const rmi_record *record = resource->record;
    rm_request request = rmi_resource_request(resource);
    uint64_t state = rmi_resource_state(resource);
    rmi_text message = rmi_text_fixed(p->message, sizeof p->message);
    rmi_resource_explain(&p->rm->store, resource, &message);
    p->info = (rm_resource_info){
        .handle = rmi_resource_handle(resource),
        .type = request.type,
        .name = request.name,
        .params = request.params,
        .mimetype = request.mimetype,
        .subsystem = request.subsystem,
        .part = request.part,
        .status = rmi_state_status(state),
        .message = p->message,
        .references = (uint32_t)(state & RMI_REFS),
        .bytes = rmi_resource_bytes(resource),
        .mount = record->origin.mount,
        .load_us = record->load_us,
        .unique = (record->flags & RMI_UNIQUE) != 0,
        .adopted = (record->flags & RMI_ADOPTED) != 0,
        .cached = !(state & RMI_REFS) && (!(state & RMI_HELD) || (record->flags & RMI_ORPHANED)),
        .unused = (state & RMI_UNUSED) != 0,
    };
    p->holds.count = 0;
    if ((record->links && !gather_holds(p, record->links)) || !gather_sites(p, resource))
        return false;
    place_strings(p, false);
    if (!RMI_RESERVE(&p->rm->store.allocator, &p->strings, p->strings.count))
        return false;
    place_strings(p, true);
    return true;
}

/* RM_ERR_NOT_FOUND, with no message, after the last. */
static rm_result copy_next(info_copy *p, rm_type type, uint32_t *cursor)
{
    rmi_manager_lock(p->rm);
    rmi_resource *resource;
    do
        resource = rmi_resource_next(&p->rm->store, cursor);
    while (resource && type != RM_ANY_TYPE && rmi_atomic_load_relaxed(&resource->type) != type);
    rm_result result = RM_ERR_NOT_FOUND;
    if (resource)
        result = copy_info(p, resource) ? RM_OK : RM_ERR_NO_MEMORY;
    rmi_manager_unlock(p->rm);
    return result;
}

rm_result rm_inspect(rm_manager *rm, rm_type type, bool (*visit)(const rm_resource_info *info, void *user), void *user)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_inspect needs a function to visit with");
    rmi_manager_lock(rm);
    rmi_scheduler_drain(&rm->scheduler);
    rmi_orphans_find(&rm->store);
    rmi_manager_unlock(rm);

    info_copy p = {rm};
    rmi_callback callback;
    rmi_manager_enter(rm, &callback, RMI_VISIT);
    rm_result result;
    for (uint32_t cursor = 0; (result = copy_next(&p, type, &cursor)) == RM_OK && visit(&p.info, user);)
        continue;
    rmi_manager_leave(rm, &callback);
    RMI_ARRAY_FREE(&rm->store.allocator, &p.holds);
    RMI_ARRAY_FREE(&rm->store.allocator, &p.sites);
    RMI_ARRAY_FREE(&rm->store.allocator, &p.strings);
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}
