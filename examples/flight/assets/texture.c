/* Textures. The library reads the file and chooses the mip levels; this uploads them, a slice at a time. */
#include "assets.h"
#include "gl.h"

#include <SDL_stdinc.h>
#include <string.h>

#define SLICE_BYTES (256 << 10)

typedef struct upload {
    texture made;        /* first, so that this is the resource's data in the end */
    uint32_t level, row; /* where the next slice starts; a row of a compressed texture is a row of blocks */
} upload;

static uint32_t at_level(uint32_t size, uint32_t level)
{
    return size >> level ? size >> level : 1;
}

/* Serves for a finished texture, and for an upload that is cancelled. A lost context has taken its objects along. */
static void delete_texture(void *data, bool device_lost, void *user)
{
    (void)user;
    if (!device_lost)
        glDeleteTextures(1, &((texture *)data)->name);
}

static upload *start_upload(rm_load *load, const rm_texture *file, rm_texture_format format)
{
    upload *u = rm_load_alloc(load, sizeof *u);
    if (!u)
        return NULL;
    uint32_t first = file->first_level;
    *u = (upload){.made = {.width = file->width, .height = file->height, .first_level = first}, .level = first};
    glGenTextures(1, &u->made.name);
    glBindTexture(GL_TEXTURE_2D, u->made.name);
    gl.TexStorage2D(GL_TEXTURE_2D, (GLsizei)(file->levels - first), format.gl_internal_format,
                    (GLsizei)at_level(file->width, first), (GLsizei)at_level(file->height, first));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    static const GLint sources[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};
    static const char letters[] = "rgba01";
    for (GLenum i = 0; i < 4; i++)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R + i, sources[strchr(letters, file->swizzle[i]) - letters]);
    rm_load_set_state(load, u, delete_texture, NULL);
    return u;
}

/* A move between levels doesn't read those that the GPU has already. They are copied from the texture that is shown. */
static void copy_level(upload *u, const texture *previous)
{
    gl.CopyImageSubData(previous->name, GL_TEXTURE_2D, (GLint)(u->level - previous->first_level), 0, 0, 0, u->made.name,
                        GL_TEXTURE_2D, (GLint)(u->level - u->made.first_level), 0, 0, 0,
                        (GLsizei)at_level(u->made.width, u->level), (GLsizei)at_level(u->made.height, u->level), 1);
    u->level++;
}

static void upload_slice(upload *u, rm_bytes bytes, rm_texture_format format)
{
    uint32_t width = at_level(u->made.width, u->level), height = at_level(u->made.height, u->level);
    uint32_t all_rows = (height + format.block_height - 1) / format.block_height;
    size_t row_bytes = bytes.size / all_rows;
    uint32_t rows = (uint32_t)SDL_min(all_rows - u->row, SLICE_BYTES / row_bytes + 1);
    uint32_t y = u->row * format.block_height, lines = SDL_min(rows * format.block_height, height - y);

    GLint level = (GLint)(u->level - u->made.first_level);
    const char *data = (const char *)bytes.data + u->row * row_bytes;
    glBindTexture(GL_TEXTURE_2D, u->made.name);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (format.gl_format == 0)
        gl.CompressedTexSubImage2D(GL_TEXTURE_2D, level, 0, (GLint)y, (GLsizei)width, (GLsizei)lines,
                                   format.gl_internal_format, (GLsizei)(rows * row_bytes), data);
    else
        glTexSubImage2D(GL_TEXTURE_2D, level, 0, (GLint)y, (GLsizei)width, (GLsizei)lines, format.gl_format,
                        format.gl_type, data);
    u->row = (u->row + rows) % all_rows;
    u->level += u->row == 0;
}

static rm_result finalize_texture(rm_load *load, void *user)
{
    (void)user;
    const rm_texture *file = rm_load_data(load);
    rm_texture_format format = rm_texture_format_of(file->vk_format);
    if (!format.gl_internal_format || file->depth * file->layers * file->faces > 1)
        return rm_load_fail(load, RM_ERR_UNSUPPORTED, "it is not a 2D texture in a format of OpenGL's");
    upload *u = rm_load_state(load);
    if (!u && !(u = start_upload(load, file, format)))
        return RM_ERR_NO_MEMORY;

    do {
        if (file->level[u->level].size > 0)
            upload_slice(u, file->level[u->level], format);
        else
            copy_level(u, rm_load_previous(load, NULL));
        if (glGetError() != GL_NO_ERROR)
            return rm_load_fail(load, RM_ERR_UNSUPPORTED, "OpenGL refuses its format or its size");
    } while (u->level < file->levels && rm_load_time_left(load) > 0);
    if (u->level < file->levels)
        return RM_PENDING;
    rm_load_set_data(load, &u->made, 0);
    return RM_OK;
}

rm_type register_texture(assets *a)
{
    rm_type type = rm_register_type(
        a->rm, &(rm_type_desc){.name = "texture", .finalize = finalize_texture, .dispose = delete_texture});
    return type && rm_register_texture_loaders(a->rm, type, &(rm_texture_desc){.pool = a->pool}) == RM_OK ? type : 0;
}
