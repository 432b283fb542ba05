/* Looks up the OpenGL functions. */
#include "gl.h"

#include <SDL.h>
#include <string.h>

gl_functions gl;

static bool look_up(void *function, const char *name)
{
    void *address = SDL_GL_GetProcAddress(name);
    memcpy(function, &address, sizeof address);
    if (!address)
        SDL_SetError("OpenGL has no %s", name);
    return address != NULL;
}

bool load_gl_functions(void)
{
    bool found = true;
#define LOOK_UP(type, name) found = look_up(&gl.name, "gl" #name) && found;
    EACH_GL_FUNCTION(LOOK_UP)
    return found;
}
