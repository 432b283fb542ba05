/* Registers the asset layer's types. */
#include "assets.h"

rm_result register_assets(assets *a, rm_manager *rm, size_t texture_budget)
{
    *a = (assets){.rm = rm, .pool = rm_pool_create(rm, "textures", texture_budget)};
    a->texture = a->pool.bits ? register_texture(a) : 0;
    a->shader = a->texture ? register_shader(a) : 0;
    a->model = a->shader ? register_model(a) : 0;
    return a->model ? RM_OK : rm_last_result();
}
