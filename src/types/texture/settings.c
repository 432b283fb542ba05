/* The texture loaders' state, which is attached to the manager. */
#include "types/texture/settings.h"

#include "base/map.h"
#include "common/attachment.h"

#include <resmgr/type.h>

#define SETTINGS_KEY "rm.texture"
#define REGISTRATION_KEY "rm.texture.registration"

struct rmi_texture_settings {
    rmi_attachment attachment;
    rm_texture_desc descs[RM_MAX_TYPES + 1]; /* by type */
    rmi_map textures;                        /* those of types with a pool, by address */
};

/* It has a lock of its own, which is held across calls of the manager. The other is taken inside unload callbacks. */
typedef struct registration {
    rmi_attachment attachment;
    bool has_loaders[RM_MAX_TYPES + 1];
} registration;

static void close_settings(void *attachment)
{
    rmi_texture_settings *settings = attachment;
    rmi_map_free(&settings->attachment.allocator, &settings->textures);
}

rmi_texture_settings *rmi_texture_settings_of(rm_manager *rm)
{
    return rmi_attachment_of(rm, SETTINGS_KEY, sizeof(rmi_texture_settings), close_settings);
}

rm_texture_desc rmi_texture_desc_of(rmi_texture_settings *settings, rm_type type)
{
    rmi_lock(&settings->attachment.mutex);
    rm_texture_desc desc = settings->descs[type];
    rmi_unlock(&settings->attachment.mutex);
    return desc;
}

rm_result rmi_set_texture_desc(rm_manager *rm, rm_type type, const rm_texture_desc *desc,
                               rm_result (*add_loaders)(rm_manager *rm, rm_type type))
{
    rmi_texture_settings *settings = rmi_texture_settings_of(rm);
    registration *types = settings ? rmi_attachment_of(rm, REGISTRATION_KEY, sizeof *types, NULL) : NULL;
    if (!types)
        return rm_last_result();
    rmi_lock(&settings->attachment.mutex);
    settings->descs[type] = *desc;
    rmi_unlock(&settings->attachment.mutex);

    rmi_lock(&types->attachment.mutex);
    rm_result result = types->has_loaders[type] ? RM_OK : add_loaders(rm, type);
    types->has_loaders[type] = result == RM_OK;
    rmi_unlock(&types->attachment.mutex);
    return result;
}

/* A map key for a pointer. No two share a key, and aligned addresses spread evenly. */
static uint64_t key_of_data(const void *data)
{
    uint64_t key = (uint64_t)(uintptr_t)data * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 32;
}

bool rmi_remember_texture(rmi_texture_settings *settings, rm_texture *texture)
{
    rmi_lock(&settings->attachment.mutex);
    bool added = rmi_map_put(&settings->attachment.allocator, &settings->textures, key_of_data(texture), texture);
    rmi_unlock(&settings->attachment.mutex);
    return added;
}

void rmi_forget_texture(void *texture, void *user)
{
    rmi_texture_settings *settings = user;
    rmi_lock(&settings->attachment.mutex);
    rmi_map_remove(&settings->textures, key_of_data(texture));
    rmi_unlock(&settings->attachment.mutex);
}

bool rmi_is_texture(rmi_texture_settings *settings, const void *data)
{
    rmi_lock(&settings->attachment.mutex);
    bool found = rmi_map_get(&settings->textures, key_of_data(data)) != NULL;
    rmi_unlock(&settings->attachment.mutex);
    return found;
}
