/* rm_inspect. Each resource is copied under the lock, and shown to the host without it. */
#include "manager/manager.h"
#include "store/detail.h"
#include "store/orphans.h"

#include <string.h>

_Static_assert((int)RM_HOLD_STAND_IN == (int)RMI_EDGE_STAND_IN && (int)RM_HOLD_GROUP == (int)RMI_EDGE_GROUP,
               "rmi_edge_kind must match rm_hold_kind");

/* One resource's info, with the memory that it points into. That is reused from one resource to the next. */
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
    return (rm_hold){(rm_hold_kind)edge->kind, rmi_resource_handle(resource), rmi_resource_type_id(resource),
                     rmi_resource_name(resource)};
}

static rm_hold hold_of(const rmi_edge *edge)
{
    rmi_resource *holder = rmi_edge_holder(edge);
    if (holder)
        return hold_of_resource(edge, holder);
    if (edge->kind != RMI_EDGE_GROUP)
        return (rm_hold){(rm_hold_kind)edge->kind, .type = edge->from->type, .name = ""};
    return (rm_hold){RM_HOLD_GROUP, .name = rmi_edge_group(edge)->name, .bank = rmi_edge_group(edge)->bank->name};
}

static bool add_dependency(info_copy *copy, const rmi_edge *edge)
{
    return !edge->target || RMI_PUSH(&copy->rm->store.allocator, &copy->holds, hold_of_resource(edge, edge->target));
}

static bool gather_holds(info_copy *copy, const rmi_resource *resource)
{
    const rmi_resource_links *links = rmi_links_if_any(resource);
    const rmi_version *version = links && !links->current ? links->draft : rmi_current_of(resource);
    for (const rmi_edge *edge = version ? version->edges : NULL; edge; edge = edge->next) {
        if (!add_dependency(copy, edge))
            return false;
    }
    if (links && links->stand_in && !add_dependency(copy, links->stand_in))
        return false;
    size_t dependencies = copy->holds.count;
    RMI_EACH_HOLDER (link, resource) {
        if (!RMI_PUSH(&copy->rm->store.allocator, &copy->holds, hold_of(RMI_ITEM(link, rmi_edge, link))))
            return false;
    }
    copy->info.dependency_count = dependencies;
    copy->info.holder_count = copy->holds.count - dependencies;
    copy->info.dependencies = dependencies ? copy->holds.items : NULL;
    copy->info.holders = copy->info.holder_count ? copy->holds.items + dependencies : NULL;
    return true;
}

static void gather_charges(rm_resource_info *info, const rmi_resource *resource)
{
    const rmi_charges *charges = rmi_current_of(resource) ? rmi_current_of(resource)->charges : NULL;
    if (!charges)
        return;
    memcpy(info->pool_bytes, charges->bytes, charges->pool_count * sizeof *charges->bytes);
    if (!charges->level_pool)
        return;
    info->detail_levels = charges->level_count;
    info->detail = charges->level;
    uint32_t wish = rmi_links_of(resource)->detail->wish;
    info->wanted_detail = wish < charges->level_count ? wish : charges->level_count - 1;
}

static bool gather_sites(info_copy *copy, rmi_resource *resource)
{
    const rm_call_site *sites;
    size_t count = rmi_sites_of(&copy->rm->sites, resource, &sites);
    if (!count)
        return true;
    if (!RMI_RESERVE(&copy->rm->store.allocator, &copy->sites, count))
        return false;
    copy->info.sites = memcpy(copy->sites.items, sites, count * sizeof *sites);
    copy->info.site_count = count;
    return true;
}

static void place_string(info_copy *copy, const char **string, bool move)
{
    size_t size = *string ? strlen(*string) + 1 : 0;
    if (move && size)
        *string = memcpy(copy->strings.items + copy->strings.count, *string, size);
    copy->strings.count += size;
}

/* Measures the strings that still point into the store or, with `move`, copies them so that they outlive the lock. */
static void place_strings(info_copy *copy, bool move)
{
    const char **own[] = {&copy->info.name, &copy->info.params, &copy->info.mimetype, &copy->info.subsystem,
                          &copy->info.part};
    copy->strings.count = 0;
    for (size_t i = 0; i < sizeof own / sizeof own[0]; i++)
        place_string(copy, own[i], move);
    for (size_t i = 0; i < copy->holds.count; i++) {
        place_string(copy, &copy->holds.items[i].name, move);
        place_string(copy, &copy->holds.items[i].bank, move);
    }
}

static bool copy_info(info_copy *copy, rmi_resource *resource)
{
    const rmi_record *record = rmi_record_of(resource);
    rmi_still_wanted(&copy->rm->store, resource); /* so that no destroyed group is among its holders */
    rm_request request = rmi_resource_request(resource);
    uint64_t state = rmi_resource_state(resource);
    rmi_text message = rmi_text_fixed(copy->message, sizeof copy->message);
    rmi_resource_explain(&copy->rm->store, resource, &message);
    copy->info = (rm_resource_info){
        .handle = rmi_resource_handle(resource),
        .type = request.type,
        .name = request.name,
        .params = request.params,
        .mimetype = request.mimetype,
        .subsystem = request.subsystem,
        .part = request.part,
        .status = rmi_state_status(state),
        .message = copy->message,
        .references = (uint32_t)(state & RMI_REFS),
        .bytes = rmi_resource_bytes(resource),
        .mount = record->origin.mount,
        .load_us = record->load_us,
        .unique = (record->flags & RMI_UNIQUE) != 0,
        .adopted = (record->flags & RMI_ADOPTED) != 0,
        .cached = !(state & RMI_REFS) && (!(state & RMI_HELD) || rmi_cycle_of(resource)),
        .unused = (state & RMI_UNUSED) != 0,
    };
    gather_charges(&copy->info, resource);
    copy->holds.count = 0;
    if (!gather_holds(copy, resource) || !gather_sites(copy, resource))
        return false;
    place_strings(copy, false);
    if (!RMI_RESERVE(&copy->rm->store.allocator, &copy->strings, copy->strings.count))
        return false;
    place_strings(copy, true);
    return true;
}

/* RM_ERR_NOT_FOUND, with no message, after the last. */
static rm_result copy_next(info_copy *copy, rm_type type, uint32_t *cursor)
{
    rmi_manager_lock(copy->rm);
    rmi_resource *resource = rmi_resource_next_of_type(&copy->rm->store, type, cursor);
    rm_result result = RM_ERR_NOT_FOUND;
    char missing_name[RM_MAX_NAME + 1];
    if (resource) {
        result = copy_info(copy, resource) ? RM_OK : RM_ERR_NO_MEMORY;
        rmi_resource_copy_missing_name(resource, missing_name);
    }
    rmi_manager_unlock(copy->rm);
    if (result == RM_OK && missing_name[0]) {
        size_t length = strlen(copy->message);
        rmi_text hint = rmi_text_fixed(copy->message + length, sizeof copy->message - length);
        rmi_vfs_append_hint(copy->rm->vfs, missing_name, &hint);
    }
    return result;
}

rm_result rm_inspect(rm_manager *rm, rm_type type, bool (*visit)(const rm_resource_info *info, void *user), void *user)
{
    if (rmi_check_type_or_any(rm, type) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_inspect needs a function to visit with");
    rmi_manager_lock(rm);
    rmi_scheduler_catch_up(&rm->scheduler, type == RM_ANY_TYPE ? SIZE_MAX : RMI_BRIEF_SEARCH);
    rmi_manager_unlock(rm);

    info_copy copy = {rm};
    rmi_callback callback;
    rmi_manager_enter(rm, &callback, RMI_VISIT);
    rm_result result;
    for (uint32_t cursor = 0; (result = copy_next(&copy, type, &cursor)) == RM_OK && visit(&copy.info, user);)
        continue;
    rmi_manager_leave(rm, &callback);
    RMI_ARRAY_FREE(&rm->store.allocator, &copy.holds);
    RMI_ARRAY_FREE(&rm->store.allocator, &copy.sites);
    RMI_ARRAY_FREE(&rm->store.allocator, &copy.strings);
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}
