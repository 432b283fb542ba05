/* The public calls on what virtual names stand for. */
#include "manager/manager.h"

#include <string.h>

#define MAX_VIRTUAL_STEPS 256 /* from one virtual name to the next; more are taken for a loop */

rm_result rm_set_virtual(rm_manager *rm, rm_type type, const char *name, const char *target)
{
    rm_preference choice = {rm_type_name(rm, type), name, target, RM_PREFER_PLAYER};
    if (!choice.type)
        return RM_ERR_ARGUMENT;
    rmi_manager_lock(rm);
    rm_result result = rmi_choices_set(&rm->store.allocator, &rm->scheduler.choices[RM_PREFER_PLAYER], &choice);
    char canonical[RM_MAX_NAME + 1];
    if (result == RM_OK && (result = rm_normalize_name(name, canonical)) == RM_OK)
        result = rmi_reload_result(
            rmi_reload_changed_choice(&rm->scheduler, rmi_choice_id(choice.type, canonical, strlen(canonical))));
    rmi_manager_unlock(rm);
    return result;
}

/* Writes what a virtual name stands for to `out`. The name must not point into that. */
static rm_result resolve_once(rm_manager *rm, const char *type, const rmi_name *name, rmi_text out)
{
    rmi_virtual_name pieces = {0};
    rmi_name_split_virtual(name->chars, &pieces);
    rmi_manager_lock(rm);
    const char *chosen = rmi_choices_find(rm->scheduler.choices, type, name->chars);
    if (chosen)
        rmi_text_append(&out, chosen, strlen(chosen));
    rmi_manager_unlock(rm);
    if (!chosen && !pieces.fallback)
        return rm_fail(RM_ERR_NOT_FOUND, "nothing is chosen for \"%s\", and it has no default in brackets",
                       name->chars);
    if (!chosen)
        rmi_text_append(&out, pieces.fallback, pieces.fallback_length);
    if (!chosen && name->urls)
        rmi_text_printf(&out, "(%.*s)", (int)name->urls_length, name->urls);
    return out.cut ? rm_fail(RM_ERR_LIMIT, "what \"%s\" stands for is too long", name->chars) : RM_OK;
}

const char *rm_resolve_virtual(rm_manager *rm, const char *type, const char *name, char *out, size_t size)
{
    if (!rm || !type || !out) {
        rm_fail(RM_ERR_ARGUMENT, "rm_resolve_virtual needs a manager, the name of a type and a buffer");
        return NULL;
    }
    const char *current = name;
    for (int steps = 0; steps < MAX_VIRTUAL_STEPS; steps++) {
        rmi_name parsed;
        if (rmi_name_parse(&parsed, current) != RM_OK)
            return NULL;
        if (!rmi_name_split_virtual(parsed.chars, &(rmi_virtual_name){0}))
            return current;
        char next[4 * RM_MAX_NAME];
        if (resolve_once(rm, type, &parsed, rmi_text_fixed(next, size < sizeof next ? size : sizeof next)) != RM_OK)
            return NULL;
        current = memcpy(out, next, strlen(next) + 1);
    }
    rm_fail(RM_ERR_CYCLE, "the choices for \"%s\" lead round in a loop", name);
    return NULL;
}

static rm_result check_layer(rm_manager *rm, rm_preference_layer layer)
{
    if (layer != RM_PREFER_ALL && (unsigned)layer >= RMI_LAYERS)
        return rm_fail(RM_ERR_ARGUMENT, "%d is no rm_preference_layer", (int)layer);
    return rmi_check_manager(rm);
}

static bool includes(rm_preference_layer layer, int one)
{
    return layer == RM_PREFER_ALL || (int)layer == one;
}

static rm_result sort_into_layers(rm_manager *rm, rm_preference_layer layer, const rm_preference *choices, size_t count,
                                  rmi_choices layers[RMI_LAYERS])
{
    if (count && !choices)
        return rm_fail(RM_ERR_ARGUMENT, "the choices are NULL");
    rm_result result = RM_OK;
    for (size_t i = 0; i < count && result == RM_OK; i++) {
        rm_preference choice = choices[i];
        choice.layer = layer == RM_PREFER_ALL ? choice.layer : layer;
        if ((unsigned)choice.layer >= RMI_LAYERS)
            return rm_fail(RM_ERR_ARGUMENT, "choice %zu must be the player's or the moviepack's", i);
        result = rmi_choices_append(&rm->store.allocator, &layers[choice.layer], &choice);
    }
    for (int i = 0; i < RMI_LAYERS && result == RM_OK; i++)
        result = rmi_choices_sort(&rm->store.allocator, &layers[i]);
    return result;
}

static void free_layers(rm_manager *rm, rmi_choices layers[RMI_LAYERS])
{
    for (int i = 0; i < RMI_LAYERS; i++)
        rmi_choices_free(&rm->store.allocator, &layers[i]);
}

rm_result rm_set_preferences(rm_manager *rm, rm_preference_layer layer, const rm_preference *choices, size_t count)
{
    if (check_layer(rm, layer) != RM_OK)
        return RM_ERR_ARGUMENT;
    rmi_choices spare[RMI_LAYERS] = {0}; /* the new ones, and after the swap the old ones */
    rm_result result = sort_into_layers(rm, layer, choices, count, spare);
    if (result == RM_OK) {
        rmi_manager_lock(rm);
        for (int i = 0; i < RMI_LAYERS; i++) {
            if (!includes(layer, i))
                continue;
            rmi_choices old = rm->scheduler.choices[i];
            rm->scheduler.choices[i] = spare[i];
            spare[i] = old;
        }
        result = rmi_reload_result(rmi_reload_changed_virtuals(&rm->scheduler));
        rmi_manager_unlock(rm);
    }
    free_layers(rm, spare);
    return result;
}

rm_result rm_list_preferences(rm_manager *rm, rm_preference_layer layer,
                              bool (*visit)(const rm_preference *choice, void *user), void *user)
{
    if (check_layer(rm, layer) != RM_OK)
        return RM_ERR_ARGUMENT;
    if (!visit)
        return rm_fail(RM_ERR_ARGUMENT, "visit is NULL");
    rmi_choices copy[RMI_LAYERS] = {0};
    rm_result result = RM_OK;
    rmi_manager_lock(rm);
    for (int i = 0; i < RMI_LAYERS && result == RM_OK; i++) {
        if (includes(layer, i))
            result = sort_into_layers(rm, RM_PREFER_ALL, rm->scheduler.choices[i].items, rm->scheduler.choices[i].count,
                                      copy);
    }
    rmi_manager_unlock(rm);
    rmi_callback callback;
    rmi_manager_enter(rm, &callback, RMI_VISIT);
    bool more = result == RM_OK;
    for (int i = 0; i < RMI_LAYERS; i++) {
        for (size_t at = 0; more && at < copy[i].count; at++)
            more = visit(&copy[i].items[at], user);
    }
    rmi_manager_leave(rm, &callback);
    free_layers(rm, copy);
    return result;
}
