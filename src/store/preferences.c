/* Keeping the choices for virtual names. */
#include "store/preferences.h"
#include "base/compose.h"
#include "name/name.h"

#include <stdlib.h>
#include <string.h>

/* Drops a suffix that is the type's name: "wall.texture" is the virtual "wall". */
static void drop_type_suffix(char *name, const char *type)
{
    size_t length = strlen(name), suffix = strlen(type) + 1;
    if (length > suffix && name[length - suffix] == '.' && rmi_compare_folded(name + length - suffix + 1, type) == 0)
        name[length - suffix] = '\0';
}

static int compare_preference(const rm_preference *choice, const char *type, const char *name)
{
    int order = rmi_compare_folded(choice->type, type);
    return order ? order : rmi_compare_folded(choice->name, name);
}

/* Whether there is such a choice. *at is where it is, or where it would go. */
static bool locate_preference(const rmi_choices *choices, const char *type, const char *name, size_t *at)
{
    size_t low = 0, high = choices->count;
    while (low < high) {
        *at = low + (high - low) / 2;
        int order = compare_preference(&choices->items[*at], type, name);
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

rm_result rmi_choices_append(const rm_allocator *allocator, rmi_choices *choices, const rm_preference *choice)
{
    if (!choice->type || !*choice->type)
        return rm_fail(RM_ERR_ARGUMENT, "a choice for a virtual resource needs a type");
    rmi_name parsed, target;
    rm_result result = rmi_name_parse(&parsed, choice->name);
    if (result == RM_OK && choice->target)
        result = rmi_name_parse(&target, choice->target);
    if (result != RM_OK)
        return result;
    char name[RM_MAX_NAME + 1];
    memcpy(name, parsed.chars, parsed.length + 1);
    drop_type_suffix(name, choice->type);

    /* A target with URLs stays as it was given, since the canonical form would lose them. */
    const char *kept = !choice->target ? "" : target.urls ? choice->target : target.chars;
    rm_preference copy = {choice->type, name, kept, choice->layer};
    if (!RMI_RESERVE(allocator, choices, choices->count + 1) || !copy_choice(allocator, &copy))
        return RM_ERR_NO_MEMORY;
    choices->items[choices->count++] = copy;
    return RM_OK;
}

/* Inserts a choice, in place of any equal one, into a list that has room. One with an empty target only removes that.
 */
static void put_in_place(const rm_allocator *allocator, rmi_choices *choices, rm_preference choice)
{
    size_t at;
    if (locate_preference(choices, choice.type, choice.name, &at)) {
        free_choice(allocator, &choices->items[at]);
        memmove(choices->items + at, choices->items + at + 1, (--choices->count - at) * sizeof choice);
    }
    if (!*choice.target) {
        free_choice(allocator, &choice);
        return;
    }
    memmove(choices->items + at + 1, choices->items + at, (choices->count++ - at) * sizeof choice);
    choices->items[at] = choice;
}

rm_result rmi_choices_set(const rm_allocator *allocator, rmi_choices *choices, const rm_preference *choice)
{
    rm_result result = rmi_choices_append(allocator, choices, choice);
    if (result == RM_OK) {
        rm_preference appended = choices->items[--choices->count];
        put_in_place(allocator, choices, appended);
    }
    return result;
}

/* Compares pointers into one array. Their addresses break ties, so that the later of two equal choices wins. */
static int compare_places(const void *left, const void *right)
{
    const rm_preference *a = *(const rm_preference *const *)left, *b = *(const rm_preference *const *)right;
    int order = compare_preference(a, b->type, b->name);
    return order ? order : (a > b) - (a < b);
}

rm_result rmi_choices_sort(const rm_allocator *allocator, rmi_choices *choices)
{
    if (choices->count == 0)
        return RM_OK;
    size_t size = choices->count * sizeof(const rm_preference *);
    const rm_preference **order = rmi_alloc(allocator, size);
    rmi_choices sorted = {0};
    bool has_room = order && RMI_RESERVE(allocator, &sorted, choices->count);
    if (has_room) {
        for (size_t i = 0; i < choices->count; i++)
            order[i] = &choices->items[i];
        qsort((void *)order, choices->count, sizeof(const rm_preference *), compare_places);
        for (size_t i = 0; i < choices->count; i++)
            put_in_place(allocator, &sorted, *order[i]);
        RMI_ARRAY_FREE(allocator, choices);
        *choices = sorted;
    }
    rmi_free(allocator, (void *)order, size);
    return has_room ? RM_OK : RM_ERR_NO_MEMORY;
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
    char bare[RM_MAX_NAME + 1], buffer[RM_MAX_NAME + 1];
    copy_bare_name(bare, type, name, length);
    const char *composed = rmi_composed(bare, buffer);
    return rmi_name_id(composed, strlen(composed));
}

const char *rmi_choices_find(const rmi_choices layers[RMI_LAYERS], const char *type, const char *virtual_name)
{
    rmi_virtual_name pieces;
    if (!rmi_name_split_virtual(virtual_name, &pieces))
        return NULL;
    char name[RM_MAX_NAME + 1];
    copy_bare_name(name, type, pieces.name, pieces.name_length);
    for (size_t layer = 0, at; layer < RMI_LAYERS; layer++) {
        if (locate_preference(&layers[layer], type, name, &at))
            return layers[layer].items[at].target;
    }
    return NULL;
}
