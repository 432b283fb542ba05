/* The public calls on pins, which keep one version of some data alive through reloads and eviction. */
#include "manager/pins.h"

struct rm_pin {
    rmi_link link;
    rm_manager *rm;
    rmi_version *version; /* NULL once rm_destroy has closed it */
    rm_handle handle;
};

rm_pin *rm_pin_data(rm_manager *rm, rm_handle handle, const void **data)
{
    if (data)
        *data = NULL;
    rmi_resource *resource = rmi_manager_lock_resource(rm, handle);
    if (!resource)
        return NULL;
    rm_pin *pin = NULL;
    if (rm->pins_closed)
        rm_fail(RM_ERR_CANCELLED, "nothing can be pinned while the manager is destroyed");
    else if (rmi_resource_status(resource) != RM_OK)
        rmi_resource_fail_as(&rm->store, resource);
    else if (rmi_resource_expand(&rm->store, resource))
        pin = RMI_NEW(&rm->store.allocator, rm_pin);
    if (pin) {
        *pin = (rm_pin){.rm = rm, .version = rmi_links_of(resource)->current, .handle = handle};
        rmi_version_pin(&rm->store, pin->version);
        rmi_resource_shrink(&rm->store, resource);
        rmi_resource_use(resource);
        rmi_list_append(&rm->pins, &pin->link);
        if (data)
            *data = rmi_version_data(pin->version);
    }
    rmi_manager_unlock(rm);
    return pin;
}

static void free_pin(rm_manager *rm, rm_pin *pin)
{
    rmi_list_remove(&pin->link);
    if (pin->version)
        rmi_version_release(&rm->store, pin->version);
    RMI_DELETE(&rm->store.allocator, pin);
}

void rm_unpin(rm_pin *pin)
{
    if (!pin)
        return;
    rm_manager *rm = pin->rm;
    rmi_manager_lock(rm);
    free_pin(rm, pin);
    rmi_manager_unlock(rm);
}

void rmi_close_pins(rm_manager *rm)
{
    rm->pins_closed = true;
    RMI_EACH (link, &rm->pins) {
        rm_pin *pin = RMI_ITEM(link, rm_pin, link);
        const rmi_resource *resource = rmi_resource_find(&rm->store, pin->handle);
        rmi_logf(&rm->log, RM_LOG_WARNING, "a pin on %s \"%s\" was never given back",
                 rm_type_name(rm, pin->version->type), resource ? rmi_resource_name(resource) : "(evicted)");
        rmi_manager_lock(rm);
        rmi_version_release(&rm->store, pin->version);
        pin->version = NULL;
        rmi_manager_unlock(rm);
    }
}

void rmi_free_pins(rm_manager *rm)
{
    while (!rmi_list_empty(&rm->pins))
        free_pin(rm, RMI_ITEM(rm->pins.next, rm_pin, link));
}
