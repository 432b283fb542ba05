/* The public calls on what virtual names stand for. */
#include "manager/manager.h"

rm_result rm_set_virtual(rm_manager *rm, rm_type type, const char *name, const char *target)
{
    rm_preference choice = {rm_type_name(rm, type), name, target};
    if (!choice.type)
        return RM_ERR_ARGUMENT;
    rmi_manager_lock(rm);
    rm_result result = rmi_choices_set(&rm->store.allocator, &rm->loads.choices[RM_PREFER_PLAYER], &choice);
    if (result == RM_OK)
        result = rmi_sweep_virtuals(&rm->loads);
    rmi_manager_unlock(rm);
    return result;
}

static rm_result check_layer(rm_manager *rm, rm_preference_layer layer)
{
    if ((unsigned)layer >= RMI_LAYERS)
        return rm_fail(RM_ERR_ARGUMENT, "%d is no rm_preference_layer", (int)layer);
    return rmi_check_manager(rm);
}

static rm_result copy_choices(rm_manager *rm, const rm_preference *choices, size_t count, rmi_choices *copy)
{
    rm_result result = RM_OK;
    for (size_t i = 0; i < count && result == RM_OK; i++)
        result = rmi_choices_set(&rm->store.allocator, copy, &choices[i]);
    return result;
}

rm_result rm_set_preferences(rm_manager *rm, rm_preference_layer layer, const rm_preference *choices, size_t count)
{
    if (check_layer(rm, layer) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (count && !choices)
        return rm_fail(RM_ERR_ARGUMENT, "the choices are NULL");
    rmi_choices spare = {0};
    rm_result result = copy_choices(rm, choices, count, &spare);
    if (result == RM_OK) {
        rmi_manager_lock(rm);
        rmi_choices old = rm->loads.choices[layer];
        rm->loads.choices[layer] = spare;
        spare = old;
        result = rmi_sweep_virtuals(&rm->loads);
        rmi_manager_unlock(rm);
    }
    rmi_choices_free(&rm->store.allocator, &spare);
    return result;
}

rm_result rm_list_preferences(rm_manager *rm, rm_preference_layer layer,
                              bool (*visit)(const rm_preference *choice, void *user), void *user)
{
    if (check_layer(rm, layer) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "visit is NULL");
    rmi_choices copy = {0};
    rmi_manager_lock(rm);
    rm_result result = copy_choices(rm, rm->loads.choices[layer].items, rm->loads.choices[layer].count, &copy);
    rmi_manager_unlock(rm);
    const rm_manager *outer = rmi_enter_visit(rm);
    for (size_t i = 0; result == RM_OK && i < copy.count && visit(&copy.items[i], user); i++)
        continue;
    rmi_in_visit = outer;
    rmi_choices_free(&rm->store.allocator, &copy);
    return result;
}
