/* Registering a ready-made type once, and the steps that all their loaders take. */
#include "common/builtin.h"

#include "base/alloc.h"
#include "common/attachment.h"

#include <resmgr/manager.h>

#include <inttypes.h>

#define MAX_TYPES 256
#define REGISTRY_KEY "rm.ready-made"

typedef struct registry {
    rmi_attachment attachment;
    bool made_here[MAX_TYPES];     /* by type - 1 */
    bool lacks_loaders[MAX_TYPES]; /* made here, and memory ran out before all were registered */
} registry;

static rm_type register_locked(rm_manager *rm, registry *types, const rm_type_desc *desc,
                               rm_result (*register_loaders)(rm_manager *rm, rm_type type))
{
    rm_type type = rm_find_type(rm, desc->name);
    if (!type) {
        type = rm_register_type(rm, desc);
        if (!type) /* the host may just have taken the name */
            return rm_last_result() == RM_ERR_EXISTS ? rm_find_type(rm, desc->name) : 0;
        types->made_here[type - 1] = types->lacks_loaders[type - 1] = true;
    }
    if (types->lacks_loaders[type - 1] && register_loaders(rm, type) != RM_OK)
        return 0;
    types->lacks_loaders[type - 1] = false;
    return type;
}

rm_type rmi_register_once(rm_manager *rm, const rm_type_desc *desc,
                          rm_result (*register_loaders)(rm_manager *rm, rm_type type))
{
    registry *types = rmi_attachment_of(rm, REGISTRY_KEY, sizeof *types, NULL);
    if (!types)
        return 0;
    rmi_lock(&types->attachment.mutex);
    rm_type type = register_locked(rm, types, desc, register_loaders);
    rmi_unlock(&types->attachment.mutex);
    return type;
}

bool rm_type_is_ready_made(rm_manager *rm, rm_type type)
{
    if (!rm_type_name(rm, type))
        return false;
    if (rm_find_attachment(rm, RMI_MANIFEST_KEY) && type == rm_find_type(rm, "manifest"))
        return true;
    registry *types = rm_find_attachment(rm, REGISTRY_KEY);
    if (!types)
        return false;
    rmi_lock(&types->attachment.mutex);
    bool made_here = types->made_here[type - 1];
    rmi_unlock(&types->attachment.mutex);
    return made_here;
}

rm_result rmi_load_outcome(rm_load *load, rm_result result)
{
    return result == RM_OK ? RM_OK : rm_load_fail(load, result, "%s", rm_last_message());
}

void *rmi_load_new_data(rm_load *load, size_t head_size, uint64_t body_size, void **body)
{
    size_t offset = (head_size + RMI_ALIGN - 1) / RMI_ALIGN * RMI_ALIGN;
    char *data = body_size <= SIZE_MAX - offset ? rm_load_alloc(load, offset + (size_t)body_size) : NULL;
    if (!data) {
        rm_fail(RM_ERR_NO_MEMORY, "no memory for %" PRIu64 " bytes of data", body_size);
        return NULL;
    }
    rm_load_set_data(load, data, 0);
    *body = data + offset;
    return data;
}
