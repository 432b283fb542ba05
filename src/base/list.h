/* A circular, doubly linked list whose links live inside its items, so that it never allocates. */
#ifndef RMI_BASE_LIST_H
#define RMI_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Both a list's head, after rmi_list_init, and an item's link, which is zeroed while the item is in no list. */
typedef struct rmi_link {
    struct rmi_link *previous, *next;
} rmi_link;

/* The item that has `pointer` as its `field`. */
#define RMI_ITEM(pointer, type, field) ((type *)(void *)((char *)(pointer)-offsetof(type, field)))

/* The body may not remove `link`. */
#define RMI_EACH(link, list) for (rmi_link *link = (list)->next; (link) != (list); (link) = (link)->next)

static inline void rmi_list_init(rmi_link *list)
{
    list->previous = list->next = list;
}

static inline bool rmi_list_empty(const rmi_link *list)
{
    return list->next == list;
}

/* Does nothing to an item that is in no list. */
static inline void rmi_list_remove(rmi_link *link)
{
    if (!link->next)
        return;
    link->previous->next = link->next;
    link->next->previous = link->previous;
    link->previous = link->next = NULL;
}

/* Moves an item to the end of a list, from wherever it was. */
static inline void rmi_list_append(rmi_link *list, rmi_link *link)
{
    rmi_list_remove(link);
    link->previous = list->previous;
    link->next = list;
    list->previous->next = link;
    list->previous = link;
}

/* Moves an item to just after another, from wherever it was. */
static inline void rmi_list_insert_after(rmi_link *before, rmi_link *link)
{
    rmi_list_remove(link);
    rmi_list_append(before->next, link);
}

/* Moves all items of `other` to the end of a list, in constant time. */
static inline void rmi_list_splice(rmi_link *list, rmi_link *other)
{
    if (rmi_list_empty(other))
        return;
    other->next->previous = list->previous;
    list->previous->next = other->next;
    other->previous->next = list;
    list->previous = other->previous;
    rmi_list_init(other);
}

/* Removes and returns the first link; NULL if there is none. */
static inline rmi_link *rmi_list_pop(rmi_link *list)
{
    rmi_link *first = list->next;
    if (first == list)
        return NULL;
    list->next = first->next;
    first->next->previous = list;
    first->previous = first->next = NULL;
    return first;
}

#endif
