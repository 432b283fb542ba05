/* The window and its OpenGL context. */
#include "flight.h"

#include "assets/gl.h"

static bool make_context(flight *f)
{
    f->context = SDL_GL_CreateContext(f->window);
    if (!f->context || !load_gl_functions())
        return false;
    SDL_GL_SetSwapInterval(1);
    gl.GenVertexArrays(1, &f->vertex_array);
    gl.GenBuffers(1, &f->buffer);
    return true;
}

bool open_window(flight *f, int width, int height, Uint32 flags)
{
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 4);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 24);
    f->width = width;
    f->height = height;
    f->window = SDL_CreateWindow("Flight", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, width, height,
                                 SDL_WINDOW_OPENGL | flags);
    return f->window && make_context(f);
}

bool lose_context(flight *f)
{
    SDL_GL_DeleteContext(f->context);
    /* Every handle stays good. Each resource is disposed of with device_lost set, and loads again. */
    rm_device_lost(f->assets.rm, RM_ANY_TYPE);
    return make_context(f);
}

void close_window(flight *f)
{
    SDL_GL_DeleteContext(f->context);
    SDL_DestroyWindow(f->window);
    SDL_Quit();
}
