/* Watches: how a failure, or the holder of an INPUT, follows the files of dependencies that it doesn't hold. inputs.h
 * has the idea. */
#include "store/compact.h"
#include "store/inputs.h"

/* A resource's watch, made now if it has none. It has no user until something includes it. NULL without memory. */
static rmi_inputs *watch_of(rmi_store *store, rmi_resource *resource)
{
    rmi_resource_links *links = rmi_resource_expand(store, resource);
    if (links && links->watch)
        return links->watch;
    rmi_inputs *watch = links ? rmi_inputs_create(store, rm_null_handle()) : NULL;
    store->inputs.out_of_memory |= !watch;
    if (!watch)
        return NULL;
    watch->users = 0;
    watch->order = UINT64_MAX;
    watch->watched = links;
    store->inputs.watches++;
    return links->watch = watch;
}

rmi_inputs *rmi_watch_detach(rmi_store *store, rmi_resource *resource)
{
    rmi_resource_links *links = rmi_links_if_any(resource);
    rmi_inputs *watch = links ? links->watch : NULL;
    if (!watch)
        return NULL;
    links->watch = NULL;
    watch->watched = NULL;
    watch->users++;
    store->inputs.watches--;
    return watch;
}

/* Copies the names that a resource's last load read, and those of its causes. */
static void copy_own_inputs(rmi_store *store, rmi_inputs *into, const rmi_resource *resource)
{
    const rmi_inputs *own = rmi_resource_inputs(resource);
    rmi_read read;
    if (!own && rmi_resource_own_read(resource, &read))
        store->inputs.out_of_memory |= !rmi_inputs_add(store, into, read);
    for (; own; own = own->failure.cause.inner)
        store->inputs.out_of_memory |= !rmi_inputs_copy(store, into, own);
}

/* No change reaches a unique resource, so its watch goes on the worklist, to take over at once. */
static void include_watch(rmi_store *store, rmi_inputs *outer, rmi_resource *resource, rmi_link *worklist)
{
    rmi_inputs *watch = watch_of(store, resource);
    if (!watch)
        return;
    if (outer->order < watch->order)
        watch->order = outer->order;
    watch->users++;
    if (!rmi_inputs_include(store, outer, watch))
        store->inputs.out_of_memory = true;
    else if ((rmi_record_of(resource)->flags & RMI_UNIQUE) && !watch->work.next)
        rmi_list_append(worklist, &watch->work);
    rmi_inputs_release(store, watch);
}

/* Whether an edge's holder was built on what its target shows now. Such edges never form a cycle. */
static bool is_up_to_date(const rmi_edge *edge)
{
    return rmi_edge_follows(edge) && edge->version == rmi_current_of(edge->target);
}

static void fill(rmi_store *store, rmi_inputs *watch, rmi_resource *resource, rmi_link *worklist)
{
    const rmi_resource_links *links = rmi_links_of(resource);
    if (!links->inputs || links->inputs->order >= watch->order || !rmi_inputs_include(store, watch, links->inputs))
        copy_own_inputs(store, watch, resource);
    for (const rmi_edge *edge = links->current ? links->current->edges : NULL; edge; edge = edge->next) {
        if (is_up_to_date(edge))
            include_watch(store, watch, edge->target, worklist);
        else if (rmi_edge_follows(edge))
            copy_own_inputs(store, watch, edge->target);
    }
}

static void fill_listed(rmi_store *store, rmi_link *worklist)
{
    for (rmi_link *link; (link = rmi_list_pop(worklist)) != NULL;) {
        rmi_resource *resource = RMI_ITEM(link, rmi_inputs, work)->watched->resource;
        rmi_inputs *watch = rmi_watch_detach(store, resource);
        fill(store, watch, resource, worklist);
        rmi_inputs_release(store, watch);
    }
}

void rmi_watch_dependency(rmi_store *store, rmi_inputs *inputs, rmi_resource *dependency)
{
    RMI_ASSERT(inputs->order != 0);
    rmi_link worklist;
    rmi_list_init(&worklist);
    include_watch(store, inputs, dependency, &worklist);
    fill_listed(store, &worklist);
}

/* The members of an orphaned cycle go in any order, so one may go before a holder whose watch will need it. */
static void leave_to_holders(rmi_store *store, rmi_resource_links *links)
{
    RMI_EACH (link, &links->holders) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        rmi_resource *holder = is_up_to_date(edge) && edge->version ? rmi_edge_holder(edge) : NULL;
        rmi_inputs *outer = holder ? watch_of(store, holder) : NULL;
        rmi_inputs *watch = outer ? watch_of(store, links->resource) : NULL;
        if (watch) {
            watch->order = 0; /* what will come to include the holder's watch is not known yet */
            store->inputs.out_of_memory |= !rmi_inputs_include(store, outer, watch);
        }
    }
}

void rmi_watch_take_over(rmi_store *store, rmi_resource *resource)
{
    rmi_resource_links *links = rmi_links_if_any(resource);
    if (!links || !store->inputs.watches)
        return;
    leave_to_holders(store, links);
    if (!links->watch)
        return;
    rmi_link worklist;
    rmi_list_init(&worklist);
    rmi_list_append(&worklist, &links->watch->work);
    fill_listed(store, &worklist);
}
