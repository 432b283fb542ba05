/* Models. gltf.cpp reads the file into a mesh, and this puts it on the GPU. */
#include "assets.h"
#include "gl.h"

#include <string.h>

static void describe_attribute(GLuint index, GLint floats, size_t offset)
{
    gl.EnableVertexAttribArray(index);
    gl.VertexAttribPointer(index, floats, GL_FLOAT, GL_FALSE, sizeof(vertex),
                           (const void *)offset); /* NOLINT(performance-no-int-to-ptr): GL's way to take an offset */
}

/* The mesh is freed when this returns, so the model gets a copy of its parts. */
static rm_result finalize_model(rm_load *load, void *user)
{
    (void)user;
    const mesh *loaded = rm_load_data(load);
    size_t part_bytes = loaded->part_count * sizeof(model_part);
    size_t vertex_bytes = loaded->vertex_count * sizeof(vertex), index_bytes = loaded->index_count * sizeof(uint32_t);
    model *made = rm_load_alloc(load, sizeof *made + part_bytes);
    if (!made)
        return RM_ERR_NO_MEMORY;
    *made = (model){.parts = memcpy(made + 1, loaded->parts, part_bytes), .part_count = loaded->part_count};

    gl.GenVertexArrays(1, &made->vertex_array);
    gl.GenBuffers(2, made->buffers);
    gl.BindVertexArray(made->vertex_array);
    gl.BindBuffer(GL_ARRAY_BUFFER, made->buffers[0]);
    gl.BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)vertex_bytes, loaded->vertices, GL_STATIC_DRAW);
    gl.BindBuffer(GL_ELEMENT_ARRAY_BUFFER, made->buffers[1]);
    gl.BufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)index_bytes, loaded->indices, GL_STATIC_DRAW);
    describe_attribute(0, 3, offsetof(vertex, position));
    describe_attribute(1, 3, offsetof(vertex, normal));
    describe_attribute(2, 2, offsetof(vertex, uv));
    gl.BindVertexArray(0);
    rm_load_set_data(load, made, vertex_bytes + index_bytes);
    return RM_OK;
}

static void delete_model(void *data, bool device_lost, void *user)
{
    (void)user;
    const model *m = data;
    if (device_lost)
        return;
    gl.DeleteVertexArrays(1, &m->vertex_array);
    gl.DeleteBuffers(2, m->buffers);
}

rm_type register_model(assets *a)
{
    rm_type type =
        rm_register_type(a->rm, &(rm_type_desc){.name = "model", .finalize = finalize_model, .dispose = delete_model});
    rm_loader_desc loader = {.type = type, .extensions = "gltf;glb", .load = load_gltf, .user = a};
    return type && rm_register_loader(a->rm, &loader) == RM_OK ? type : 0;
}
