/* Shaders. One file has both stages, under #ifdef VERTEX and #ifdef FRAGMENT, and may #include "other.glsl". */
#include "assets.h"
#include "gl.h"

#include <stdio.h>
#include <string.h>

#define DEEPEST_INCLUDE 16

static void write_line_number(rm_writer *source, int line)
{
    char directive[32];
    rm_write_bytes(source, directive, (size_t)snprintf(directive, sizeof directive, "\n#line %d\n", line));
}

/* rm_load_read records each include, so the shader reloads when one of them is saved. */
static rm_result expand(rm_load *load, rm_bytes file, int depth, rm_writer *source)
{
    if (depth > DEEPEST_INCLUDE)
        return rm_load_fail(load, RM_ERR_CYCLE, "its includes include each other");
    write_line_number(source, 1);
    const char *line = file.data, *end = line + file.size;
    for (int number = 1; line < end; number++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line)), *next = newline ? newline + 1 : end;
        char start[256], name[256] = "./";
        snprintf(start, sizeof start, "%.*s", (int)(next - line), line);
        if (sscanf(start, " #include \"%200[^\"]\"", name + 2) == 1) {
            rm_bytes included;
            rm_result result = rm_load_read(load, name, &included);
            if (result == RM_OK)
                result = expand(load, included, depth + 1, source);
            if (result != RM_OK)
                return result;
            write_line_number(source, number + 1);
        } else {
            rm_write_bytes(source, line, (size_t)(next - line));
        }
        line = next;
    }
    return rm_writer_status(source);
}

static rm_result load_shader(rm_load *load, void *user)
{
    (void)user;
    rm_bytes file = rm_load_bytes(load);
    rm_writer source = {0};
    rm_result result = file.data ? expand(load, file, 0, &source) : rm_last_result();
    char *text = result == RM_OK && source.data ? rm_load_alloc(load, source.size + 1) : NULL;
    if (text) {
        memcpy(text, source.data, source.size);
        text[source.size] = '\0';
        rm_load_set_data(load, text, 0);
    }
    rm_writer_free(&source);
    return result == RM_OK && !text ? RM_ERR_NO_MEMORY : result;
}

static rm_result add_stage(rm_load *load, GLuint program, GLenum kind, const char *define)
{
    const char *pieces[] = {"#version 330 core\n", define, rm_load_data(load)};
    GLuint stage = gl.CreateShader(kind);
    gl.ShaderSource(stage, 3, pieces, NULL);
    gl.CompileShader(stage);
    gl.AttachShader(program, stage);
    GLint compiled;
    char log[1024];
    gl.GetShaderiv(stage, GL_COMPILE_STATUS, &compiled);
    gl.GetShaderInfoLog(stage, sizeof log, NULL, log);
    gl.DeleteShader(stage);
    return compiled ? RM_OK : rm_load_fail(load, RM_ERR_CORRUPT, "%s", log);
}

static void delete_shader(void *data, bool device_lost, void *user)
{
    (void)user;
    if (!device_lost)
        gl.DeleteProgram(((shader *)data)->program);
}

/* If an edit doesn't compile, the manager keeps the old program, and rm_message has the compiler's words. */
static rm_result finalize_shader(rm_load *load, void *user)
{
    (void)user;
    shader *made = rm_load_alloc(load, sizeof *made);
    if (!made)
        return RM_ERR_NO_MEMORY;
    made->program = gl.CreateProgram();
    rm_load_set_state(load, made, delete_shader, NULL); /* for each failure below */
    if (add_stage(load, made->program, GL_VERTEX_SHADER, "#define VERTEX") != RM_OK ||
        add_stage(load, made->program, GL_FRAGMENT_SHADER, "#define FRAGMENT") != RM_OK)
        return RM_ERR_CORRUPT;
    GLint linked;
    char log[1024];
    gl.LinkProgram(made->program);
    gl.GetProgramiv(made->program, GL_LINK_STATUS, &linked);
    gl.GetProgramInfoLog(made->program, sizeof log, NULL, log);
    if (!linked)
        return rm_load_fail(load, RM_ERR_CORRUPT, "%s", log);
    rm_load_set_data(load, made, 0);
    return RM_OK;
}

rm_type register_shader(assets *a)
{
    rm_type type = rm_register_type(
        a->rm, &(rm_type_desc){.name = "shader", .finalize = finalize_shader, .dispose = delete_shader});
    rm_loader_desc loader = {.type = type, .extensions = "glsl", .load = load_shader};
    return type && rm_register_loader(a->rm, &loader) == RM_OK ? type : 0;
}
