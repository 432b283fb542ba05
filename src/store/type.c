/* Registering types, and finding them. */
#include "store/type.h"
#include "base/text.h"

static rm_result check_type_desc(rmi_store *store, const rm_type_desc *desc)
{
    if (!desc || !desc->name || !*desc->name)
        return rm_fail(RM_ERR_ARGUMENT, "a type needs a name");
    if (desc->base && !rmi_type_at(store, desc->base))
        return rm_fail(RM_ERR_ARGUMENT, "type \"%s\": its base, %u, is not a registered type", desc->name,
                       (unsigned)desc->base);
    if (!desc->allocator.alloc != !desc->allocator.free ||
        !desc->unique_allocator.alloc != !desc->unique_allocator.free)
        return rm_fail(RM_ERR_ARGUMENT, "type \"%s\": an allocator needs both alloc and free", desc->name);
    if (rmi_type_find(store, desc->name))
        return rm_fail(RM_ERR_EXISTS, "there is a type \"%s\" already", desc->name);
    if (store->type_count == RM_MAX_TYPES)
        return rm_fail(RM_ERR_LIMIT, "type \"%s\": a manager has %d types at most", desc->name, RM_MAX_TYPES);
    return RM_OK;
}

rm_type rmi_type_add(rmi_store *store, const rm_type_desc *desc)
{
    if (check_type_desc(store, desc) != RM_OK)
        return 0;
    rmi_type *type = RMI_NEW(&store->allocator, rmi_type);
    char *name = type ? rmi_copy_string(&store->allocator, desc->name) : NULL;
    if (!name) {
        RMI_DELETE(&store->allocator, type);
        return 0;
    }
    type->id = ++store->type_count;
    type->desc = *desc;
    type->desc.name = name;
    type->own_allocator = desc->allocator.alloc != NULL;
    type->own_unique_allocator = desc->unique_allocator.alloc || desc->allocator.alloc;
    if (!desc->allocator.alloc)
        type->desc.allocator = store->allocator;
    if (!desc->unique_allocator.alloc)
        type->desc.unique_allocator = type->desc.allocator;
    rmi_slot_pool_init(&type->pool);
    rmi_list_init(&type->finalized);
    rmi_atomic_store_release(&store->types[type->id], type);
    return type->id;
}

rm_type rmi_type_find(rmi_store *store, const char *name)
{
    for (rm_type id = 1; rmi_type_at(store, id); id++) {
        if (rmi_compare_folded(rmi_type_at(store, id)->desc.name, name) == 0)
            return id;
    }
    return 0;
}

rmi_type *rmi_type_check(rmi_store *store, rm_type type)
{
    rmi_type *found = rmi_type_at(store, type);
    if (!found && type == RM_ANY_TYPE)
        rm_fail(RM_ERR_ARGUMENT, "this call needs one type, not RM_ANY_TYPE");
    else if (!found)
        rm_fail(RM_ERR_ARGUMENT, "%u is not a registered type", (unsigned)type);
    return found;
}

bool rmi_type_is(rmi_store *store, rm_type type, rm_type base)
{
    while (type && type != base)
        type = rmi_type_at(store, type)->desc.base;
    return type != 0;
}
