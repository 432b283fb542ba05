/* Creates and frees a module's state for one manager. */
#include "common/attachment.h"

#include "base/alloc.h"

#include <resmgr/manager.h>

static void free_attachment(void *data)
{
    rmi_attachment *attachment = data;
    rm_allocator allocator = attachment->allocator;
    if (attachment->close)
        attachment->close(attachment);
    rmi_mutex_destroy(&attachment->mutex);
    rmi_free(&allocator, attachment, attachment->size);
}

void *rmi_attachment_of(rm_manager *rm, const char *key, size_t size, void (*close)(void *attachment))
{
    if (!rm) {
        rm_fail(RM_ERR_ARGUMENT, "the manager is NULL");
        return NULL;
    }
    rmi_attachment *attachment = rm_find_attachment(rm, key);
    if (attachment)
        return attachment;

    rm_allocator allocator = rm_get_allocator(rm);
    attachment = rmi_alloc_zeroed(&allocator, 1, size);
    if (!attachment)
        return NULL;
    rmi_mutex_init(&attachment->mutex);
    attachment->allocator = allocator;
    attachment->size = size;
    attachment->close = close;
    rm_result result = rm_attach(rm, key, attachment, free_attachment);
    if (result == RM_OK)
        return attachment;
    free_attachment(attachment);
    return result == RM_ERR_EXISTS ? rm_find_attachment(rm, key) : NULL;
}
