/* The checks that the public calls share, what a manager says about itself, and its attachments. */
#include "manager/manager.h"

#include <string.h>

struct rmi_keyed_data {
    rmi_keyed_data *earlier;
    char *key;
    void *data;
    void (*cleanup)(void *data);
};

rm_result rmi_check_manager(const rm_manager *rm)
{
    if (rm)
        return RM_OK;
    rm_fail(RM_ERR_ARGUMENT, "the manager is NULL");
    return RM_ERR_ARGUMENT;
}

rm_result rmi_check_type_or_any(rm_manager *rm, rm_type type)
{
    if (rmi_check_manager(rm) != RM_OK || (type != RM_ANY_TYPE && !rmi_type_check(&rm->store, type)))
        return RM_ERR_ARGUMENT;
    return RM_OK;
}

void rmi_manager_enter(rm_manager *rm, rmi_callback *callback, rmi_callback_kind kind)
{
    rmi_scheduler_lock(&rm->scheduler);
    rmi_callback_begin(&rm->scheduler, callback, kind);
}

void rmi_manager_leave(rm_manager *rm, rmi_callback *callback)
{
    rmi_callback_end(&rm->scheduler, callback);
    rmi_scheduler_unlock(&rm->scheduler);
}

static bool is_inside(rm_manager *rm, rmi_callback_kind kind)
{
    if (kind == RMI_LOAD_CALLBACK && rmi_callback_hint != rm)
        return false;
    rmi_scheduler_lock(&rm->scheduler);
    bool inside = rmi_in_callback(&rm->scheduler, kind);
    rmi_scheduler_unlock(&rm->scheduler);
    return inside;
}

rm_result rmi_check_may_block(rm_manager *rm, const char *call)
{
    if (rm && is_inside(rm, RMI_LOAD_CALLBACK))
        return rm_fail(RM_ERR_WRONG_THREAD, "%s is not allowed inside a loader, finalize, dispose or unload callback",
                       call);
    return rmi_check_manager(rm);
}

rm_result rmi_check_main(rm_manager *rm, const char *call)
{
    rm_result result = rmi_check_may_block(rm, call);
    if (result == RM_OK && !rmi_scheduler_on_lane(&rm->scheduler, RMI_MAIN_LANE))
        return rm_fail(RM_ERR_WRONG_THREAD, "%s is for the main thread; rm_set_main_thread can change which", call);
    return result;
}

rm_result rmi_check_outermost(rm_manager *rm, const char *call)
{
    rm_result result = rmi_check_main(rm, call);
    if (result == RM_OK && is_inside(rm, RMI_VISIT))
        return rm_fail(RM_ERR_WRONG_THREAD, "%s is not allowed inside on_event or a visit", call);
    return result;
}

rm_result rmi_reload_result(bool had_memory)
{
    return had_memory ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "out of memory: some resources were not reloaded");
}

rmi_resource *rmi_manager_lock_resource(rm_manager *rm, rm_handle handle)
{
    if (!rmi_manager_lock(rm))
        return NULL;
    rmi_resource *resource = rmi_resource_check(&rm->store, handle);
    if (!resource)
        rmi_manager_unlock(rm);
    return resource;
}

void rmi_free_attachments(rm_manager *rm)
{
    for (rmi_keyed_data *attachment; (attachment = rm->attachments) != NULL;) {
        rm->attachments = attachment->earlier;
        if (attachment->cleanup)
            attachment->cleanup(attachment->data);
        rmi_free_string(&rm->store.allocator, attachment->key);
        RMI_DELETE(&rm->store.allocator, attachment);
    }
}

rm_result rm_set_main_thread(rm_manager *rm)
{
    rm_result result = rmi_check_may_block(rm, "rm_set_main_thread");
    if (result != RM_OK)
        return result;
    /* The lock hands the old thread's work on the main thread's fields over to this one. */
    rmi_manager_lock(rm);
    rmi_atomic_store_relaxed(&rm->scheduler.queues.threads[RMI_MAIN_LANE], rmi_thread_id());
    rmi_manager_unlock(rm);
    return RM_OK;
}

bool rm_on_main_thread(rm_manager *rm)
{
    return rm && !is_inside(rm, RMI_LOAD_CALLBACK) && rmi_scheduler_on_lane(&rm->scheduler, RMI_MAIN_LANE);
}

rm_limits rm_get_limits(rm_manager *rm)
{
    return rmi_check_manager(rm) == RM_OK ? rm->scheduler.config.limits : (rm_limits){0};
}

rm_allocator rm_get_allocator(rm_manager *rm)
{
    return rmi_check_manager(rm) == RM_OK ? rm->store.allocator : rmi_allocator_or_default(NULL);
}

void rm_log(rm_manager *rm, rm_log_level level, const char *format, ...)
{
    if (!rm || !format)
        return;
    va_list arguments;
    va_start(arguments, format);
    rmi_vlogf(&rm->log, level, format, arguments);
    va_end(arguments);
}

static rmi_keyed_data *find_attachment(rm_manager *rm, const char *key)
{
    rmi_keyed_data *attachment = rm->attachments;
    while (attachment && strcmp(attachment->key, key) != 0)
        attachment = attachment->earlier;
    return attachment;
}

static rm_result attach(rm_manager *rm, const char *key, void *data, void (*cleanup)(void *data))
{
    if (find_attachment(rm, key))
        return rm_fail(RM_ERR_EXISTS, "something is attached as \"%s\" already", key);
    rmi_keyed_data *attachment = RMI_NEW(&rm->store.allocator, rmi_keyed_data);
    char *copy = attachment ? rmi_copy_string(&rm->store.allocator, key) : NULL;
    if (!copy) {
        RMI_DELETE(&rm->store.allocator, attachment);
        return RM_ERR_NO_MEMORY;
    }
    *attachment = (rmi_keyed_data){rm->attachments, copy, data, cleanup};
    rm->attachments = attachment;
    return RM_OK;
}

rm_result rm_attach(rm_manager *rm, const char *key, void *data, void (*cleanup)(void *data))
{
    if (!key || !data)
        return rm_fail(RM_ERR_ARGUMENT, "an attachment needs a key and data");
    if (!rmi_manager_lock(rm))
        return RM_ERR_ARGUMENT;
    rm_result result = attach(rm, key, data, cleanup);
    rmi_manager_unlock(rm);
    return result;
}

void *rm_find_attachment(rm_manager *rm, const char *key)
{
    if (!rmi_manager_lock(rm))
        return NULL;
    const rmi_keyed_data *attachment = key ? find_attachment(rm, key) : NULL;
    rmi_manager_unlock(rm);
    if (!attachment)
        rm_fail(key ? RM_ERR_NOT_FOUND : RM_ERR_ARGUMENT, "nothing is attached as \"%s\"", key ? key : "(null)");
    return attachment ? attachment->data : NULL;
}
