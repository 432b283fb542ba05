/* Keeping the choices for virtual names. */
#include "store/preferences.h"
#include "name/name.h"

#include <string.h>

/* Drops a suffix that is the type's name: "wall.texture" is the virtual "wall". */
static void drop_type_suffix(char *name, const char *type)
{
    size_t length = strlen(name), suffix = strlen(type) + 1;
    if (length > suffix && name[length - suffix] == '.' && rmi_compare_folded(name + length - suffix + 1, type) == 0)
        name[length - suffix] = '\0';
}

/* Whether there is such a choice. *at is where it is, or where it would go. */
static bool locate(const rmi_choices *choices, const char *type, const char *name, size_t *at)
{
    size_t low = 0, high = choices->count;
    while (low < high) {
        *at = low + (high - low) / 2;
        int order = rmi_compare_folded(choices->items[*at].type, type);
        if (order == 0)
            order = rmi_compare_folded(choices->items[*at].name, name);
        if (order == 0)
            return true;
        if (order < 0)
            low = *at + 1;
        else
            high = *at;
    }
    *at = low;
    return false;
}

static size_t block_size(const rm_preference *choice)
{
    return strlen(choice->type) + strlen(choice->name) + strlen(choice->target) + 3;
}

static void free_choice(const rm_allocator *allocator, const rm_preference *choice)
{
    rmi_free(allocator, (void *)choice->type, block_size(choice));
}

static bool copy_choice(const rm_allocator *allocator, rm_preference *choice)
{
    char *block = rmi_alloc(allocator, block_size(choice));
    const char **strings[] = {&choice->type, &choice->name, &choice->target};
    for (size_t i = 0, at = 0; block && i < 3; i++) {
        size_t size = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(block + at, *strings[i], size);
        at += size;
    }
    return block != NULL;
}

rm_result rmi_choices_set(const rm_allocator *allocator, rmi_choices *choices, const rm_preference *choice)
{
    if (!choice->type || !*choice->type)
        return rm_fail(RM_ERR_ARGUMENT, "a choice for a virtual resource needs a type");
    char name[RM_MAX_NAME + 1];
    rmi_name target;
    rm_result result = rm_normalize_name(choice->name, name);
    if (result == RM_OK && choice->target)
        result = rmi_name_parse(&target, choice->target);
    if (result != RM_OK)
        return result;
    drop_type_suffix(name, choice->type);

    /* A target with URLs stays as it was given, since they are no part of the canonical form. */
    rm_preference copy = {choice->type, name, choice->target && !target.urls ? target.chars : choice->target,
                          choice->layer};
    if (copy.target && !(RMI_RESERVE(allocator, choices, choices->count + 1) && copy_choice(allocator, &copy)))
        return RM_ERR_NO_MEMORY;
    size_t at;
    if (locate(choices, choice->type, name, &at)) {
        free_choice(allocator, &choices->items[at]);
        memmove(choices->items + at, choices->items + at + 1, (--choices->count - at) * sizeof copy);
    }
    if (copy.target) {
        memmove(choices->items + at + 1, choices->items + at, (choices->count++ - at) * sizeof copy);
        choices->items[at] = copy;
    }
    return RM_OK;
}

void rmi_choices_free(const rm_allocator *allocator, rmi_choices *choices)
{
    for (size_t i = 0; i < choices->count; i++)
        free_choice(allocator, &choices->items[i]);
    RMI_ARRAY_FREE(allocator, choices);
}

/* Copies a name that is not terminated, without the type's suffix. */
static void copy_bare_name(char out[RM_MAX_NAME + 1], const char *type, const char *name, size_t length)
{
    memcpy(out, name, length);
    out[length] = '\0';
    drop_type_suffix(out, type);
}

rm_id rmi_choice_id(const char *type, const char *name, size_t length)
{
    char bare[RM_MAX_NAME + 1];
    copy_bare_name(bare, type, name, length);
    return rmi_name_id(bare, strlen(bare));
}

const char *rmi_choices_find(const rmi_choices layers[RMI_LAYERS], const char *type, const char *virtual_name)
{
    rmi_virtual_name pieces;
    if (!rmi_name_split_virtual(virtual_name, &pieces))
        return NULL;
    char name[RM_MAX_NAME + 1];
    copy_bare_name(name, type, pieces.name, pieces.name_length);
    for (size_t layer = 0, at; layer < RMI_LAYERS; layer++) {
        if (locate(&layers[layer], type, name, &at))
            return layers[layer].items[at].target;
    }
    return NULL;
}
