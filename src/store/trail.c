/* Recording what a load tried, and telling why it failed. */
#include "store/trail.h"
#include "base/error.h"

#include <string.h>

#define RECENT_READS 64 /* how far back a name is looked for; to record one twice costs only memory */

rmi_trail *rmi_trail_create(rmi_store *store, rm_handle owner)
{
    rmi_trail *trail = RMI_NEW(&store->allocator, rmi_trail);
    if (!trail)
        return NULL;
    trail->users = 1;
    trail->handle = owner;
    rmi_list_init(&trail->effects);
    return trail;
}

/* NULL without memory. */
static rmi_watch *watch_choice(rmi_store *store, rmi_trail *trail, rm_id choice)
{
    rmi_watch *watch = RMI_NEW(&store->allocator, rmi_watch), *other = rmi_map_get(&store->watches, choice);
    if (!watch || (!other && !rmi_map_put(&store->allocator, &store->watches, choice, watch))) {
        RMI_DELETE(&store->allocator, watch);
        return NULL;
    }
    watch->trail = trail;
    if (other)
        rmi_list_append(&other->link, &watch->link);
    else
        rmi_list_init(&watch->link);
    return watch;
}

static void free_read(rmi_store *store, rmi_read *read)
{
    rmi_free_string(&store->allocator, read->name);
    if (!read->watch)
        return;
    rmi_link *link = &read->watch->link;
    if (link->next == link)
        rmi_map_remove(&store->watches, read->choice);
    else
        rmi_map_put(&store->allocator, &store->watches, read->choice, RMI_ITEM(link->next, rmi_watch, link));
    rmi_list_remove(link);
    RMI_DELETE(&store->allocator, read->watch);
}

void rmi_trail_release(rmi_store *store, rmi_trail *trail)
{
    while (trail && --trail->users == 0) {
        rmi_trail *cause = trail->cause;
        rmi_list_remove(&trail->link);
        rmi_list_remove(&trail->effect);
        for (size_t i = 0; i < trail->reads.count; i++)
            free_read(store, &trail->reads.items[i]);
        RMI_ARRAY_FREE(&store->allocator, &trail->reads);
        rmi_map_free(&store->allocator, &trail->ring);
        rmi_free_string(&store->allocator, trail->text);
        RMI_DELETE(&store->allocator, trail);
        trail = cause;
    }
}

rmi_read *rmi_trail_add(rmi_store *store, rmi_trail *trail, rmi_read read)
{
    size_t count = trail->reads.count;
    for (size_t i = count > RECENT_READS ? count - RECENT_READS : 0; i < count; i++) {
        rmi_read *known = &trail->reads.items[i];
        if (known->id != read.id || known->virtual_type != read.virtual_type)
            continue;
        if (known->pending) {
            known->origin = read.origin;
            known->pending = read.pending;
        }
        return known;
    }
    read.name = rmi_copy_string(&store->allocator, read.name);
    read.watch = read.choice ? watch_choice(store, trail, read.choice) : NULL;
    if (read.name && (read.watch || !read.choice) && RMI_PUSH(&store->allocator, &trail->reads, read))
        return &trail->reads.items[count];
    free_read(store, &read);
    return NULL;
}

rmi_trail *rmi_resource_failure(const rmi_resource *resource)
{
    const rmi_resource_links *links = resource->record->links;
    return links && !links->untried && links->trail && links->trail->result != RM_OK ? links->trail : NULL;
}

bool rmi_resource_own_read(rmi_resource *resource, rmi_read *read)
{
    rmi_record *record = resource->record;
    if ((record->flags & RMI_ADOPTED) || !resource->name_length || rmi_resource_request(resource).part)
        return false;
    rmi_virtual_name pieces;
    bool hash_is_id = !resource->variant_length && !(record->flags & RMI_UNIQUE);
    *read = (rmi_read){
        .name = record->name,
        .id = hash_is_id ? rmi_atomic_load_relaxed(&resource->hash) : rmi_name_id(record->name, resource->name_length),
        .virtual_type = rmi_name_split_virtual(record->name, &pieces) ? rmi_atomic_load_relaxed(&resource->type) : 0,
        .origin = record->origin,
    };
    return true;
}

bool rmi_trail_add_all(rmi_store *store, rmi_trail *trail, const rmi_trail *other)
{
    for (; other; other = other->cause) {
        for (size_t i = 0; i < other->reads.count; i++) {
            if (!rmi_trail_add(store, trail, other->reads.items[i]))
                return false;
        }
    }
    return true;
}

bool rmi_trail_add_resource(rmi_store *store, rmi_trail *trail, rmi_resource *resource)
{
    const rmi_trail *own = resource->record->links->trail;
    rmi_read read;
    if (!own)
        return !rmi_resource_own_read(resource, &read) || rmi_trail_add(store, trail, read);
    return rmi_trail_add_all(store, trail, own);
}

void rmi_trail_close(rmi_store *store, rmi_trail *trail, rmi_trail *cause)
{
    rmi_list_append(&store->trails, &trail->link);
    if (!cause)
        return;
    cause->users++;
    rmi_list_append(&cause->effects, &trail->effect);
    trail->cause = cause;
    trail->root = cause->root ? cause->root : cause;
}

void rmi_trails_spread_stale(rmi_store *store)
{
    RMI_EACH (link, &store->trails) {
        rmi_trail *trail = RMI_ITEM(link, rmi_trail, link);
        if (trail->cause && trail->cause->stale)
            trail->stale = true;
    }
}

rmi_trail *rmi_trail_next_effect(const rmi_trail *top, rmi_trail *trail)
{
    if (!rmi_list_empty(&trail->effects))
        return RMI_ITEM(trail->effects.next, rmi_trail, effect);
    while (trail != top && trail->effect.next == &trail->cause->effects)
        trail = trail->cause;
    return trail == top ? NULL : RMI_ITEM(trail->effect.next, rmi_trail, effect);
}

static const char *text_of(const rmi_trail *trail)
{
    return trail->text ? trail->text : "(no memory for the message)";
}

void rmi_trail_explain(const rmi_trail *trail, rmi_text *text)
{
    const char *ending = trail->root ? text_of(trail->root) : "";
    size_t length = strlen(ending) + strlen(text_of(trail));
    rmi_text_printf(text, "%s", text_of(trail));
    for (const rmi_trail *cause = trail->cause; cause; cause = cause->cause) {
        const size_t joint_room = 32;
        length += strlen(text_of(cause)) + sizeof ": needs ";
        if (trail->root && cause != trail->root && length + joint_room >= RMI_MESSAGE_SIZE) {
            rmi_text_printf(text, ": ...");
            cause = trail->root;
        }
        rmi_text_printf(text, rm_handle_is_null(cause->handle) ? ": %s" : ": needs %s", text_of(cause));
    }
}
