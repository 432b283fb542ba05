/* Events: queued when a load ends or a resource is evicted, and sent by an update. */
#include "load/core/core.h"

#include <string.h>

/* It has its own copy of the name, since the resource may be gone by the time that it is sent. */
struct rmi_event_node {
    rmi_link link;
    rm_event event;
    char name[];
};

static size_t node_size(const char *name)
{
    return offsetof(rmi_event_node, name) + strlen(name) + 1;
}

static rmi_event_node *make_node(rmi_scheduler *scheduler, const char *name)
{
    rmi_event_node *node = rmi_alloc(&scheduler->store->allocator, node_size(name));
    if (!node)
        return NULL;
    memcpy(node->name, name, strlen(name) + 1);
    node->link = (rmi_link){0};
    node->event = (rm_event){.name = node->name};
    return node;
}

bool rmi_event_make(rmi_scheduler *scheduler, rmi_resource *resource, rmi_event_node **node)
{
    *node = NULL;
    if (!scheduler->config.on_event)
        return true;
    *node = make_node(scheduler, rmi_resource_name(resource));
    if (!*node)
        return false;
    (*node)->event.handle = rmi_resource_handle(resource);
    (*node)->event.type = rmi_resource_type_id(resource);
    return true;
}

void rmi_event_post(rmi_scheduler *scheduler, rmi_event_node **node, rm_event_kind kind, rm_result result)
{
    if (!*node)
        return;
    (*node)->event.kind = kind;
    (*node)->event.result = result;
    rmi_list_append(&scheduler->events, &(*node)->link);
    *node = NULL;
}

void rmi_event_emit(rmi_scheduler *scheduler, rmi_resource *resource, rm_event_kind kind, rm_result result)
{
    rmi_event_node *node;
    if (rmi_event_make(scheduler, resource, &node))
        rmi_event_post(scheduler, &node, kind, result);
    else
        rmi_warn(scheduler, "out of memory: an event was lost");
}

void rmi_event_emit_for_file(rmi_scheduler *scheduler, const char *name)
{
    rmi_event_node *node = make_node(scheduler, name);
    if (node)
        rmi_event_post(scheduler, &node, RM_EVENT_FILE_CHANGED, RM_OK);
    else
        rmi_warn(scheduler, "out of memory: an event was lost");
}

void rmi_event_free(rmi_scheduler *scheduler, rmi_event_node *node)
{
    if (node)
        rmi_free(&scheduler->store->allocator, node, node_size(node->name));
}

void rmi_events_free(rmi_scheduler *scheduler)
{
    for (rmi_link *link; (link = rmi_list_pop(&scheduler->events)) != NULL;)
        rmi_event_free(scheduler, RMI_ITEM(link, rmi_event_node, link));
}

bool rmi_scheduler_send_event(rmi_scheduler *scheduler)
{
    rmi_link *link = rmi_list_pop(&scheduler->events);
    if (!link)
        return false;
    rmi_event_node *node = RMI_ITEM(link, rmi_event_node, link);
    rmi_callback callback;
    rmi_callback_begin(scheduler, &callback, RMI_VISIT);
    scheduler->config.on_event(scheduler->manager, &node->event, scheduler->config.user);
    rmi_event_free(scheduler, node);
    rmi_callback_end(scheduler, &callback);
    return true;
}
