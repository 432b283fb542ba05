/* The public calls that give a reference. Each tries the hit path first. */
#include "base/os/inlining.h"
#include "manager/groups.h"
#include "store/hit.h"
#include "store/intern.h"

/* Takes a reference, with the lock held, and waits for the load if asked to. resource is NULL after a failure. */
static rm_handle take(rm_manager *rm, rmi_resource *resource, bool wait)
{
    if (!resource || rmi_resource_retain(&rm->store, resource) != RM_OK)
        return rm_null_handle();
    rm_handle handle = rmi_resource_handle(resource);
    if (!wait)
        return handle;
    rmi_scheduler_wait(&rm->scheduler, &handle, 1, RM_FOREVER);
    resource = rmi_resource_find(&rm->store, handle);
    if (resource && rmi_resource_status(resource) != RM_OK)
        rmi_resource_fail_as(&rm->store, resource);
    return handle;
}

static rm_handle acquire_slowly(rm_manager *rm, const rmi_key *key, const rm_request *request, bool interned)
{
    rmi_manager_lock(rm);
    rmi_resource *resource = rmi_scheduler_request(&rm->scheduler, key, request);
    if (resource && interned)
        rmi_atomic_fetch_or(&resource->slot.state, RMI_INTERNED);
    bool blocks = resource && !request->async && rmi_resource_status(resource) == RM_PENDING;
    uint64_t start_us = blocks && rm->scheduler.config.log_blocking_loads ? rmi_now_us() : 0;
    rm_handle handle = take(rm, resource, !request->async);
    rmi_manager_unlock(rm);
    if (blocks && rm->scheduler.config.log_blocking_loads)
        rmi_logf(&rm->log, RM_LOG_WARNING, "%s \"%s\": a blocking acquire waited %.1f ms for it to load; preload it",
                 rm_type_name(rm, key->type), key->name.chars, (double)(rmi_now_us() - start_us) / 1000);
    return handle;
}

static RMI_OUT_OF_LINE rm_handle record_use(rm_manager *rm, rm_handle handle)
{
    rmi_record_use(rm, handle);
    return handle;
}

static inline rm_handle record_if_asked(rm_manager *rm, rm_handle handle)
{
    return rmi_atomic_load_relaxed(&rm->banks.recording) ? record_use(rm, handle) : handle;
}

/* False if may_acquire has to look closer. A hit that leaves that to its slow path saves no registers for the call. */
static inline bool surely_may_acquire(const rm_manager *rm, bool async)
{
    return rm && (async || rmi_callback_hint != rm);
}

static bool may_acquire(rm_manager *rm, bool async)
{
    return surely_may_acquire(rm, async) || rmi_check_may_block(rm, "a blocking acquire") == RM_OK;
}

/* For a name that is not resident, or not spelt canonically. */
static RMI_OUT_OF_LINE rm_handle parse_and_acquire(rm_manager *rm, rm_type type, const char *name, bool async)
{
    rmi_key key;
    if (!may_acquire(rm, async) || rmi_name_parse(&key.name, name) != RM_OK)
        return rm_null_handle();
    key.type = type;
    key.hash = key.name.id;
    key.variant_length = 0;
    rm_handle handle = rmi_hit_key(&rm->store, &key);
    return record_if_asked(rm, handle.bits ? handle : acquire_slowly(rm, &key, &(rm_request){.async = async}, false));
}

static inline rm_handle acquire_by_name(rm_manager *rm, rm_type type, const char *name, bool async)
{
    rm_handle handle = name && surely_may_acquire(rm, async) ? rmi_hit_text(&rm->store, type, name) : rm_null_handle();
    return RMI_LIKELY(handle.bits) ? record_if_asked(rm, handle) : parse_and_acquire(rm, type, name, async);
}

RMI_FLATTENED rm_handle rm_acquire(rm_manager *rm, rm_type type, const char *name)
{
    return acquire_by_name(rm, type, name, false);
}

RMI_FLATTENED rm_handle rm_acquire_async(rm_manager *rm, rm_type type, const char *name)
{
    return acquire_by_name(rm, type, name, true);
}

/* Whether a request may try the hit path. A stand-in of another type takes the slow path, which checks it. */
static bool may_hit(rm_manager *rm, const rm_request *request)
{
    if (rm_handle_is_null(request->placeholder))
        return !request->unique;
    return !request->unique && rmi_hit_type(&rm->store, request->placeholder) == request->type;
}

rm_handle rm_acquire_ex(rm_manager *rm, const rm_request *request)
{
    if (!request) {
        rm_fail(RM_ERR_ARGUMENT, "the request is NULL");
        return rm_null_handle();
    }
    rmi_key key;
    if (!may_acquire(rm, request->async) || rmi_key_parse(&key, request, NULL) != RM_OK)
        return rm_null_handle();
    rm_handle handle = may_hit(rm, request) ? rmi_hit_key(&rm->store, &key) : rm_null_handle();
    return record_if_asked(rm, handle.bits ? handle : acquire_slowly(rm, &key, request, false));
}

rm_id rm_intern(rm_manager *rm, const char *name)
{
    if (!rmi_manager_lock(rm))
        return 0;
    rm_id id = rmi_intern(&rm->store, name);
    rmi_manager_unlock(rm);
    return id;
}

static RMI_OUT_OF_LINE rm_handle acquire_id_slowly(rm_manager *rm, rm_type type, rm_id id)
{
    if (!may_acquire(rm, false))
        return rm_null_handle();
    rm_handle handle = rmi_hit_any(&rm->store, type, id, NULL);
    if (handle.bits)
        return record_if_asked(rm, handle);
    rmi_manager_lock(rm);
    rm_request request = {.type = type, .name = rmi_interned_name(&rm->store, id)};
    rmi_manager_unlock(rm);
    rmi_key key;
    if (!request.name || rmi_key_parse(&key, &request, NULL) != RM_OK)
        return rm_null_handle();
    return record_if_asked(rm, acquire_slowly(rm, &key, &request, true));
}

RMI_FLATTENED rm_handle rm_acquire_id(rm_manager *rm, rm_type type, rm_id id)
{
    rm_handle handle = surely_may_acquire(rm, false) ? rmi_hit_first(&rm->store, type, id, NULL) : rm_null_handle();
    return RMI_LIKELY(handle.bits) ? record_if_asked(rm, handle) : acquire_id_slowly(rm, type, id);
}

rm_handle rm_adopt(rm_manager *rm, rm_type type, const char *name, void *data, size_t bytes,
                   void (*unload)(void *data, void *user), void *user)
{
    rmi_key key;
    if (!data) {
        rm_fail(RM_ERR_ARGUMENT, "there is no data to adopt");
        return rm_null_handle();
    }
    if (!name)
        rmi_key_nameless(&key, type);
    else if (rmi_key_parse(&key, &(rm_request){.type = type, .name = name}, NULL) != RM_OK)
        return rm_null_handle();
    if (!rmi_manager_lock(rm))
        return rm_null_handle();
    rmi_payload payload = {.data = data, .extra_bytes = bytes, .unloader = {unload, user}};
    rm_handle handle = take(rm, rmi_scheduler_adopt(&rm->scheduler, &key, &payload), false);
    rmi_manager_unlock(rm);
    return handle;
}
