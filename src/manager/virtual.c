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
    if (count && !choices)
        return rm_fail(RM_ERR_ARGUMENT, "the choices are NULL");
    rm_result result = RM_OK;
    for (size_t i = 0; i < count && result == RM_OK; i++)
        result = rmi_choices_set(&rm->store.allocator, copy, &choices[i]);
    return result;
}

typedef struct new_layer {
    rm_preference_layer layer;
    const rm_preference *choices;
    size_t count;
    rmi_choices spare; /* a copy of them, and after the swap the old ones */
} new_layer;

static rm_result replace_layers(rm_manager *rm, new_layer *layers, size_t count)
{
    rm_result result = RM_OK;
    for (size_t i = 0; i < count && result == RM_OK; i++)
        result = copy_choices(rm, layers[i].choices, layers[i].count, &layers[i].spare);
    if (result == RM_OK) {
        rmi_manager_lock(rm);
        for (size_t i = 0; i < count; i++) {
            rmi_choices old = rm->loads.choices[layers[i].layer];
            rm->loads.choices[layers[i].layer] = layers[i].spare;
            layers[i].spare = old;
        }
        result = rmi_sweep_virtuals(&rm->loads);
        rmi_manager_unlock(rm);
    }
    for (size_t i = 0; i < count; i++)
        rmi_choices_free(&rm->store.allocator, &layers[i].spare);
    return result;
}

rm_result rm_set_preferences(rm_manager *rm, rm_preference_layer layer, const rm_preference *choices, size_t count)
{
    if (check_layer(rm, layer) != RM_OK)
        return RM_ERR_ARGUMENT;
    return replace_layers(rm, &(new_layer){.layer = layer, .choices = choices, .count = count}, 1);
}

rm_result rm_set_all_preferences(rm_manager *rm, const rm_preference *player, size_t player_count,
                                 const rm_preference *moviepack, size_t moviepack_count)
{
    new_layer both[] = {{.layer = RM_PREFER_PLAYER, .choices = player, .count = player_count},
                        {.layer = RM_PREFER_MOVIEPACK, .choices = moviepack, .count = moviepack_count}};
    return rmi_check_manager(rm) == RM_OK ? replace_layers(rm, both, 2) : RM_ERR_ARGUMENT;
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
