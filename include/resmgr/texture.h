/* The built-in texture type: KTX2, KTX and DDS files, cooked textures and any image, as a GPU takes them.
 *
 *     rm_handle wall = rm_acquire(rm, rm_register_texture(rm), "wall.ktx2");
 *     const rm_texture *t = rm_get(rm, wall);
 *     for (uint32_t i = t->first_level; i < t->levels; i++)
 *         upload_level(t->vk_format, i, t->level[i].data, t->level[i].size);
 *
 * A texture file keeps its format and its levels. An image becomes RGBA8, or RGBA32F if it is HDR, and gets mipmaps. It
 * takes the params of image.h, and these, with the default first:
 *     rm.usage    `color` for sRGB, which is filtered in linear light and weighted by alpha,
 *                 `normal` for unit vectors, which are normalised again,
 *                 or `data` for plain numbers, which rm.gamma=1 also selects.
 *                 Colour needs 3 or 4 channels of 8 bits or floats, and is data otherwise
 *     rm.mipmaps  1, or 0 for the top level alone
 *
 * Level 0 is bounded by rm_limits.image_pixels and image_side, and all levels together by rm_limits.file_bytes.
 */
#ifndef RESMGR_TEXTURE_H
#define RESMGR_TEXTURE_H

#include <resmgr/basics.h>
#include <resmgr/pool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_texture {
    uint32_t vk_format;                           /* a VkFormat; see rm_texture_format_of */
    uint32_t width, height, depth, layers, faces; /* of level 0; each at least 1. Level n has each side >> n, or 1 */
    uint32_t levels, first_level;                 /* those before first_level are not loaded, and are empty */
    /* `levels` of them. Each holds its layers, in each its faces (+X, -X, +Y, -Y, +Z, -Z), and in each its slices. Rows
     * have no padding. The bytes may lie in a mapped archive, so they are read-only and may be unaligned. */
    const rm_bytes *level;
    uint32_t dimensions; /* 1, 2 or 3; a cube map has 2 */
    bool is_array;       /* even if it has one layer */
    bool bottom_up;      /* the first row is the bottom one */
    bool premultiplied;  /* the colours are multiplied by alpha */
    char swizzle[5];     /* where red, green, blue and alpha come from: "rgba", or such as "rrr1" for luminance */
} rm_texture;

/* Turns Basis Universal data (ETC1S and UASTC) into a format that the GPU has. Both get the whole KTX2 file, and may be
 * called from several threads at once. */
typedef struct rm_transcoder {
    uint32_t (*choose_format)(rm_bytes file, void *user); /* a VkFormat, or 0 to refuse the file */
    /* Fills one level, laid out as in rm_texture. It reports a failure through rm_fail. */
    rm_result (*transcode)(rm_bytes file, uint32_t vk_format, uint32_t level, void *out, size_t size, void *user);
    void *user;
} rm_transcoder;

typedef struct rm_texture_desc {
    /* Mip levels are levels of detail of this pool; zeroed: all are loaded. A move reads only the levels that it lacks.
     * If a finalize has replaced the rm_texture, the levels that rm_load_previous shows are therefore empty in the next
     * one, and the finalize copies them on the GPU. */
    rm_pool pool;
    bool reread_levels;       /* for a finalize that can't copy on the GPU: those levels are read again */
    rm_transcoder transcoder; /* zeroed: a Basis Universal file fails with RM_ERR_UNSUPPORTED */
} rm_texture_desc;

/* Registers the type "rm.texture" and its loaders, or returns it if that has been done. Its data is an rm_texture. An
 * extension that another type claims, such as "png", stays that type's in globs and in rm_type_for_name.
 * Fails: RM_ERR_EXISTS if the host has a type of that name, or RM_ERR_LIMIT beyond RM_MAX_TYPES.
 * Thread: any. */
RM_API rm_type rm_register_texture(rm_manager *rm);

/* Registers the texture loaders for the host's own type, whose finalize then gets an rm_texture from rm_load_data. For
 * a type that has them, "rm.texture" included, it changes the desc for later loads. desc may be NULL.
 * Fails: RM_ERR_ARGUMENT for a transcoder with only one of its functions.
 * Thread: any. */
RM_API rm_result rm_register_texture_loaders(rm_manager *rm, rm_type type, const rm_texture_desc *desc);

typedef struct rm_texture_format {
    uint32_t block_width, block_height, block_depth; /* in texels; 1 x 1 x 1 for a plain format */
    uint32_t block_size;                             /* in bytes; 0 for a format that the library doesn't know */
    bool srgb;
    /* OpenGL's internal format, or 0 if it has none. The other two are glTexImage2D's, or 0 if it is compressed. */
    uint32_t gl_internal_format, gl_format, gl_type;
    uint32_t dxgi_format; /* a DXGI_FORMAT, or 0 if it has none */
} rm_texture_format;

/* What a VkFormat is, and what other APIs call it.
 * Fails: never.
 * Thread: any. */
RM_API rm_texture_format rm_texture_format_of(uint32_t vk_format);

/* The bytes in one level of a texture, whether it is loaded or not.
 * Fails: with 0, for NULL, a level that it lacks, or an unknown format.
 * Thread: any. */
RM_API uint64_t rm_texture_level_size(const rm_texture *texture, uint32_t level);

#ifdef __cplusplus
}
#endif
#endif
