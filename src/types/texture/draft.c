/* Choosing a texture's level of detail, and giving its levels memory. */
#include "types/texture/draft.h"

#include "base/os/pages.h"
#include "common/builtin.h"
#include "types/texture/settings.h"

#include <string.h>

rm_texture_desc rmi_texture_desc_for(rm_load *load)
{
    return rmi_texture_desc_of(rmi_texture_settings_of(rm_load_manager(load)), rm_load_type(load));
}

/* A level of detail is a mip level with all the smaller ones. */
uint32_t rmi_choose_first_level(rm_load *load, const rm_texture *shape)
{
    rm_pool pool = rmi_texture_desc_for(load).pool;
    if (!pool.bits)
        return 0;
    size_t totals[RMI_MAX_LEVELS], total = 0;
    for (uint32_t level = shape->levels; level-- > 0;)
        totals[level] = total += (size_t)rm_texture_level_size(shape, level);
    return rm_load_choose_detail(load, pool, totals, shape->levels);
}

/* Gives each level from `first` up to `end` its part of one block. */
static rm_result allocate_levels(rmi_texture_draft *draft, rm_load *load, uint32_t first, uint32_t end)
{
    size_t sizes[RMI_MAX_LEVELS], total = 0;
    for (uint32_t level = first; level < end; level++) {
        sizes[level] = (size_t)rm_texture_level_size(draft->texture, level);
        total += (sizes[level] + 15) / 16 * 16;
    }
    if (total == 0)
        return RM_OK;
    uint8_t *memory = rm_load_alloc(load, total);
    if (!memory)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu bytes of texture levels", total);
    rmi_prepare_pages(memory, total);
    for (uint32_t level = first; level < end; level++) {
        draft->out[level] = memory;
        draft->level[level] = (rm_bytes){memory, sizes[level]};
        memory += (sizes[level] + 15) / 16 * 16;
    }
    return RM_OK;
}

rm_result rmi_draft_allocate(rmi_texture_draft *draft, rm_load *load)
{
    return allocate_levels(draft, load, draft->first, draft->end);
}

/* The transcoder may have chosen another format since the previous data was loaded. */
static bool has_levels_for(const rm_texture *previous, const rm_texture *shape)
{
    return previous->vk_format == shape->vk_format && previous->width == shape->width &&
           previous->height == shape->height && previous->depth == shape->depth && previous->layers == shape->layers &&
           previous->faces == shape->faces && previous->levels == shape->levels;
}

static rm_result copy_shown_levels(rmi_texture_draft *draft, rm_load *load, const rm_texture *previous)
{
    uint32_t levels = previous->levels;
    draft->end = previous->first_level > draft->first ? previous->first_level : draft->first;
    rm_result result = allocate_levels(draft, load, draft->end, levels);
    for (uint32_t level = draft->end; result == RM_OK && level < levels; level++)
        memcpy(draft->out[level], previous->level[level].data, previous->level[level].size);
    return result;
}

rm_result rmi_draft_begin(rmi_texture_draft *draft, rm_load *load, const rm_texture *shape, uint32_t first,
                          bool in_place)
{
    rmi_texture_settings *settings = rmi_texture_settings_of(rm_load_manager(load));
    rm_texture_desc desc = rmi_texture_desc_of(settings, rm_load_type(load));
    *draft = (rmi_texture_draft){.first = first, .end = shape->levels};
    void *levels = NULL;
    draft->texture = rmi_load_new_data(load, sizeof *shape, shape->levels * sizeof(rm_bytes), &levels);
    if (!draft->texture)
        return RM_ERR_NO_MEMORY;
    draft->level = memset(levels, 0, shape->levels * sizeof(rm_bytes));
    *draft->texture = *shape;
    draft->texture->level = draft->level;
    draft->texture->first_level = draft->first;
    if (!desc.pool.bits)
        return RM_OK;

    rm_load_set_unload(load, rmi_forget_texture, settings);
    if (!rmi_remember_texture(settings, draft->texture))
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to keep track of the texture");
    uint32_t shown = 0;
    const void *previous = rm_load_previous(load, &shown);
    if (previous && rmi_is_texture(settings, previous))
        return !in_place && has_levels_for(previous, shape) ? copy_shown_levels(draft, load, previous) : RM_OK;
    if (previous && !desc.reread_levels && shown < shape->levels)
        draft->end = shown > draft->first ? shown : draft->first;
    return RM_OK;
}
