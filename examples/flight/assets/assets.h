/* An asset layer for OpenGL: textures that stream under a budget, shaders with includes, and glTF models.
 * Each type decodes on a worker, and makes its GL objects in a finalize step on the main thread. */
#ifndef FLIGHT_ASSETS_H
#define FLIGHT_ASSETS_H

#include <resmgr/resmgr.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct assets {
    rm_manager *rm;
    rm_pool pool; /* the GPU's memory for textures */
    rm_type texture, shader, model;
} assets;

/* Registers the types. *a must stay where it is for as long as the manager lives. */
rm_result register_assets(assets *a, rm_manager *rm, size_t texture_budget);

/* What rm_get gives for each type. */

typedef struct texture {
    unsigned name;
    uint32_t width, height; /* of level 0, which may not be loaded */
    uint32_t first_level;   /* the level that is the GL texture's level 0 */
} texture;

typedef struct shader {
    unsigned program;
} shader;

typedef struct vertex {
    float position[3], normal[3], uv[2];
} vertex;

/* What one draw call draws. */
typedef struct model_part {
    unsigned mode, first_index, index_count;
    float low[3], high[3]; /* its bounds */
    float colour[4];
    rm_handle texture; /* null if it has none; call rm_get each frame, since the data behind it changes */
    int wrap[2];
} model_part;

typedef struct model {
    const model_part *parts;
    size_t part_count;
    unsigned vertex_array, buffers[2];
} model;

/* ---- Between the layer's own files ---- */

rm_type register_texture(assets *a);
rm_type register_shader(assets *a);
rm_type register_model(assets *a);

/* A model as the loader leaves it for the finalize step. */
typedef struct mesh {
    const vertex *vertices;
    const uint32_t *indices;
    const model_part *parts;
    size_t vertex_count, index_count, part_count;
} mesh;

/* The loader of glTF files, whose data is a mesh. user is the assets. */
rm_result load_gltf(rm_load *load, void *user);

#ifdef __cplusplus
}
#endif
#endif
