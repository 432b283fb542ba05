/* Registers each built-in type once, and holds the helpers that their loaders share. */
#include "common/builtin.h"

#include "base/alloc.h"
#include "common/attachment.h"

#include <resmgr/manager.h>

#include <inttypes.h>

#define REGISTRY_KEY "rm.builtin-types"

typedef enum type_state {
    NOT_BUILTIN = 0,
    LACKS_LOADERS, /* memory ran out before all its loaders were registered */
    COMPLETE
} type_state;

typedef struct builtin_registry {
    rmi_attachment attachment;
    uint8_t states[RM_MAX_TYPES]; /* a type_state, at index type - 1 */
} builtin_registry;

static rm_type register_locked(rm_manager *rm, builtin_registry *types, const rm_type_desc *desc,
                               rm_result (*register_loaders)(rm_manager *rm, rm_type type))
{
    rm_type type = rm_find_type(rm, desc->name);
    if (type && types->states[type - 1] == NOT_BUILTIN) {
        rm_fail(RM_ERR_EXISTS,
                "the built-in type \"%s\" can't be registered, because the host has a type of that name; rename the "
                "host's type",
                desc->name);
        return 0;
    }
    if (!type) {
        type = rm_register_type(rm, desc);
        if (!type)
            return 0;
        types->states[type - 1] = LACKS_LOADERS;
    }
    if (types->states[type - 1] == LACKS_LOADERS && register_loaders(rm, type) != RM_OK)
        return 0;
    types->states[type - 1] = COMPLETE;
    return type;
}

rm_type rmi_register_once(rm_manager *rm, const rm_type_desc *desc,
                          rm_result (*register_loaders)(rm_manager *rm, rm_type type))
{
    builtin_registry *types = rmi_attachment_of(rm, REGISTRY_KEY, sizeof *types, NULL);
    if (!types)
        return 0;
    rmi_lock(&types->attachment.mutex);
    rm_type type = register_locked(rm, types, desc, register_loaders);
    rmi_unlock(&types->attachment.mutex);
    return type;
}

bool rmi_is_builtin(rm_manager *rm, rm_type type)
{
    builtin_registry *types = rm_find_attachment(rm, REGISTRY_KEY);
    if (!types || type == 0 || type > RM_MAX_TYPES)
        return false;
    rmi_lock(&types->attachment.mutex);
    bool complete = types->states[type - 1] == COMPLETE;
    rmi_unlock(&types->attachment.mutex);
    return complete;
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
