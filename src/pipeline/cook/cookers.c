/* The table of the library's cookers, and the host's list beside it. */
#include "pipeline/cook/cookers.h"

#include "base/os/file.h"
#include "pipeline/cook/command.h"

#include <string.h>

/* One line for each. Raise a version whenever the cooker's output changes. */
static const rm_cooker_desc library_cookers[] = {
    {"image", 1, rm_cook_image, NULL, ""},
    {"texture", 1, rm_cook_texture, NULL,
     "format=auto|bc1|bc3|bc4|bc5|rgba8|rg8|r8|r16|rgba32f;usage=color|normal|data;mipmaps=true|false"},
    {"command", 1, rmi_cook_command, NULL, RMI_COMMAND_SETTINGS},
};

#define LIBRARY_COOKERS (sizeof library_cookers / sizeof *library_cookers)

const rm_cooker_desc *rmi_cooker_at(const rm_cook_desc *desc, size_t index)
{
    if (index < desc->cooker_count)
        return &desc->cookers[index];
    return index - desc->cooker_count < LIBRARY_COOKERS ? &library_cookers[index - desc->cooker_count] : NULL;
}

const rm_cooker_desc *rmi_find_cooker(const rm_cook_desc *desc, const char *name)
{
    const rm_cooker_desc *cooker;
    for (size_t i = 0; (cooker = rmi_cooker_at(desc, i)) != NULL; i++) {
        if (strcmp(cooker->name, name) == 0)
            return cooker;
    }
    return NULL;
}

bool rmi_is_library_cooker(const rm_cooker_desc *cooker)
{
    for (size_t i = 0; i < LIBRARY_COOKERS; i++) {
        if (cooker == &library_cookers[i])
            return true;
    }
    return false;
}

static bool own_string(const rm_allocator *allocator, rmi_cook_desc_copy *copy, const char **string)
{
    return !*string || (*string = rmi_strings_add(allocator, &copy->strings, *string)) != NULL;
}

rm_result rmi_cook_desc_copy_from(const rm_allocator *allocator, const rm_cook_desc *desc, rmi_cook_desc_copy *copy)
{
    char rules[RMI_PATH_SIZE];
    if (desc->rules && rmi_absolute_path(desc->rules, rules) != RM_OK)
        return rm_last_result();
    rm_cook_desc *own = &copy->desc;
    *own = *desc;
    own->rules = desc->rules ? rules : NULL;
    bool copied = own_string(allocator, copy, &own->rules) && own_string(allocator, copy, &own->target) &&
                  own_string(allocator, copy, &own->cache);
    for (size_t i = 0; copied && desc->cookers && i < desc->cooker_count; i++) {
        rm_cooker_desc cooker = desc->cookers[i];
        copied = own_string(allocator, copy, &cooker.name) && own_string(allocator, copy, &cooker.settings) &&
                 RMI_PUSH(allocator, &copy->cookers, cooker);
    }
    own->cookers = copy->cookers.items;
    return copied ? RM_OK : RM_ERR_NO_MEMORY;
}

void rmi_cook_desc_free(const rm_allocator *allocator, rmi_cook_desc_copy *copy)
{
    RMI_ARRAY_FREE(allocator, &copy->cookers);
    rmi_strings_free(allocator, &copy->strings);
}
