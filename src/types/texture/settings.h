/* What the texture loaders keep for each manager: each type's desc, and which pointers are their rm_textures. */
#ifndef RMI_TEXTURE_SETTINGS_H
#define RMI_TEXTURE_SETTINGS_H

#include <resmgr/texture.h>

typedef struct rmi_texture_settings rmi_texture_settings;

/* NULL without memory. */
rmi_texture_settings *rmi_texture_settings_of(rm_manager *rm);

rm_texture_desc rmi_texture_desc_of(rmi_texture_settings *settings, rm_type type);
/* Sets a type's desc, and calls add_loaders unless it has succeeded for that type before. */
rm_result rmi_set_texture_desc(rm_manager *rm, rm_type type, const rm_texture_desc *desc,
                               rm_result (*add_loaders)(rm_manager *rm, rm_type type));

/* A finalize may replace a loader's rm_texture with anything, so a move asks whether the previous data is still one.
 * The first returns false without memory. The second is an unload callback, whose user pointer is the settings. */
bool rmi_remember_texture(rmi_texture_settings *settings, rm_texture *texture);
void rmi_forget_texture(void *texture, void *user);
bool rmi_is_texture(rmi_texture_settings *settings, const void *data);

#endif
