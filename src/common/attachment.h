/* A module's state for one manager. */
#ifndef RMI_COMMON_ATTACHMENT_H
#define RMI_COMMON_ATTACHMENT_H

#include "base/os/thread.h"

typedef struct rmi_attachment {
    rmi_mutex mutex; /* guards the module's fields, which follow this struct */
    rm_allocator allocator;
    size_t size;
    void (*close)(void *attachment);
} rmi_attachment;

/* A module's state, attached to the manager under `key`: `size` bytes that start with an rmi_attachment. The first call
 * creates it, zeroed, and calls may race. `close`, which may be NULL, runs before it is freed. NULL on failure. */
void *rmi_attachment_of(rm_manager *rm, const char *key, size_t size, void (*close)(void *attachment));

#endif
