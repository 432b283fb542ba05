/* What a module keeps for each manager. */
#ifndef RMI_COMMON_ATTACHMENT_H
#define RMI_COMMON_ATTACHMENT_H

#include "base/os/thread.h"

typedef struct rmi_attachment {
    rmi_mutex mutex; /* guards what follows this struct */
    rm_allocator allocator;
    size_t size;
    void (*close)(void *attachment);
} rmi_attachment;

/* A module's state under a key of rm_attach: `size` zeroed bytes that start with an rmi_attachment, made by whichever
 * thread asks first. `close`, which may be NULL, runs before they are freed. */
void *rmi_attachment_of(rm_manager *rm, const char *key, size_t size, void (*close)(void *attachment));

#endif
