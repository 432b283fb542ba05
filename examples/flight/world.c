/* The world: its models, the camera's path, the detail that the camera wants, and drawing it all. */
#include "flight.h"

#include "assets/gl.h"

#include <math.h>
#include <stdio.h>

#define OWN_MODELS (TILES * TILES + 1)
#define PATH_RADIUS 240.0f
#define ZOOM 1.7f /* 1 / tan(half the vertical field of view) */
#define GUEST_SIZE 18.0f

void acquire_world(flight *f)
{
    const assets *a = &f->assets;
    f->model_shader = rm_acquire_async(a->rm, a->shader, "shaders/model.glsl");
    f->sky_shader = rm_acquire_async(a->rm, a->shader, "shaders/sky.glsl");
    f->overlay_shader = rm_acquire_async(a->rm, a->shader, "shaders/overlay.glsl");
    for (int i = 0; i < TILES * TILES; i++) {
        char name[32];
        snprintf(name, sizeof name, TILE_NAME, i % TILES, i / TILES);
        f->models[f->model_count++] = rm_acquire_async(a->rm, a->model, name);
    }
    f->models[f->model_count++] = rm_acquire_async(a->rm, a->model, BALLOONS_NAME);
}

void acquire_guest(flight *f, const char *name)
{
    if (f->model_count < MOST_MODELS)
        f->models[f->model_count++] = rm_acquire_async(f->assets.rm, f->assets.model, name);
}

void release_world(flight *f)
{
    rm_manager *rm = f->assets.rm;
    while (f->model_count > 0)
        rm_release(rm, f->models[--f->model_count]);
    rm_release(rm, f->model_shader);
    rm_release(rm, f->sky_shader);
    rm_release(rm, f->overlay_shader);
}

/* A circle round the island, looking ahead, inward and a little down. */
void fly_to(flight *f, double seconds)
{
    float angle = (float)(seconds / 12), yaw = angle + 2.0f, pitch = -0.3f;
    f->camera = (camera){
        .eye = {PATH_RADIUS * cosf(angle), 72 + 8 * sinf(angle * 3), PATH_RADIUS * sinf(angle)},
        .forward = {cosf(yaw) * cosf(pitch), sinf(pitch), sinf(yaw) * cosf(pitch)},
        .right = {-sinf(yaw), 0, cosf(yaw)},
        .up = {-cosf(yaw) * sinf(pitch), cosf(pitch), -sinf(yaw) * sinf(pitch)},
    };
}

/* ---- Where things are ---- */

typedef struct placement {
    float offset[3], scale;
} placement;

static placement place(const model *m, size_t index)
{
    if (index < OWN_MODELS || m->part_count == 0)
        return (placement){.scale = 1};
    float low[3], high[3], size = 1e-6f;
    for (int k = 0; k < 3; k++) {
        low[k] = m->parts[0].low[k];
        high[k] = m->parts[0].high[k];
        for (size_t i = 1; i < m->part_count; i++) {
            low[k] = fminf(low[k], m->parts[i].low[k]);
            high[k] = fmaxf(high[k], m->parts[i].high[k]);
        }
        size = fmaxf(size, high[k] - low[k]);
    }
    float angle = 0.25f + 0.12f * (float)(index - OWN_MODELS), radius = PATH_RADIUS - 32;
    const float middle[] = {radius * cosf(angle), 62, radius * sinf(angle)};
    placement p = {.scale = GUEST_SIZE / size};
    for (int k = 0; k < 3; k++)
        p.offset[k] = middle[k] - (low[k] + high[k]) / 2 * p.scale;
    return p;
}

static const texture *texture_of(const flight *f, const model_part *part)
{
    return rm_handle_is_null(part->texture) ? NULL : rm_get(f->assets.rm, part->texture);
}

/* ---- Wishes ---- */

/* The level with about one texel a pixel, at the part's nearest point. All that is in front of the camera is equally
 * important, so that a short pool blurs it evenly, and what is behind gives way first. */
static wish wish_of(const flight *f, const model_part *part, placement p, const texture *t)
{
    float size = 0, distance = 0, ahead = 0;
    for (int k = 0; k < 3; k++) {
        float low = part->low[k] * p.scale + p.offset[k] - f->camera.eye[k];
        float high = part->high[k] * p.scale + p.offset[k] - f->camera.eye[k];
        float gap = fmaxf(fmaxf(low, -high), 0);
        size = fmaxf(size, high - low);
        distance += gap * gap;
        ahead += fmaxf(low * f->camera.forward[k], high * f->camera.forward[k]);
    }
    float pixels = size * ZOOM * (float)f->height / 2 / fmaxf(sqrtf(distance), 1);
    float level = log2f((float)t->width / fmaxf(pixels, 1)) + (ahead > 0 ? 0.0f : 3.0f);
    return (wish){.texture = part->texture, .level = (uint32_t)fmaxf(level, 0), .importance = ahead > 0};
}

/* Only the last wish for a texture counts, so those of the parts that share one are merged. */
static void add_wish(flight *f, wish wanted)
{
    size_t i = 0;
    while (i < f->wish_count && !rm_handle_equal(f->wishes[i].texture, wanted.texture))
        i++;
    if (i == f->wish_count && i < MOST_WISHES)
        f->wishes[f->wish_count++] = wanted;
    else if (i < f->wish_count)
        f->wishes[i] = (wish){.texture = wanted.texture,
                              .level = SDL_min(wanted.level, f->wishes[i].level),
                              .importance = SDL_max(wanted.importance, f->wishes[i].importance)};
}

/* The flight says only what it would like. What fits the budget, and in what order it loads, is the manager's work. */
void wish_for_detail(flight *f)
{
    f->wish_count = 0;
    for (size_t i = 0; i < f->model_count; i++) {
        const model *m = rm_get(f->assets.rm, f->models[i]);
        placement p = m ? place(m, i) : (placement){0};
        for (size_t n = 0; m && n < m->part_count; n++) {
            const texture *t = texture_of(f, &m->parts[n]);
            if (t)
                add_wish(f, wish_of(f, &m->parts[n], p, t));
        }
    }
    for (const wish *w = f->wishes; w < f->wishes + f->wish_count; w++)
        rm_want_detail(f->assets.rm, w->texture, w->level, w->importance);
}

/* ---- Drawing ---- */

static void set_vector(GLuint program, const char *name, const float xyz[3], float w)
{
    gl.Uniform4f(gl.GetUniformLocation(program, name), xyz[0], xyz[1], xyz[2], w);
}

/* Returns the program, or 0 while it is loading. */
static GLuint use_shader(const flight *f, rm_handle handle)
{
    const shader *s = rm_get(f->assets.rm, handle);
    if (!s)
        return 0;
    gl.UseProgram(s->program);
    set_vector(s->program, "eye", f->camera.eye, 0);
    set_vector(s->program, "right", f->camera.right, ZOOM * (float)f->height / (float)f->width);
    set_vector(s->program, "up", f->camera.up, ZOOM);
    set_vector(s->program, "forward", f->camera.forward, 0);
    return s->program;
}

static void draw_model(const flight *f, GLuint program, const model *m, placement p)
{
    gl.BindVertexArray(m->vertex_array);
    set_vector(program, "placement", p.offset, p.scale);
    for (const model_part *part = m->parts; part < m->parts + m->part_count; part++) {
        const texture *t = texture_of(f, part);
        if (t) {
            glBindTexture(GL_TEXTURE_2D, t->name);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, part->wrap[0]);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, part->wrap[1]);
        }
        set_vector(program, "base", part->colour, t ? 1.0f : 0.0f);
        size_t offset = part->first_index * sizeof(uint32_t);
        glDrawElements(part->mode, (GLsizei)part->index_count, GL_UNSIGNED_INT,
                       (const void *)offset); /* NOLINT(performance-no-int-to-ptr): GL's way to take an offset */
    }
}

void draw_world(flight *f)
{
    glViewport(0, 0, f->width, f->height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    GLuint program = use_shader(f, f->model_shader);
    for (size_t i = 0; program && i < f->model_count; i++) {
        const model *m = rm_get(f->assets.rm, f->models[i]);
        if (m)
            draw_model(f, program, m, place(m, i));
    }
    gl.BindVertexArray(f->vertex_array);
    if (use_shader(f, f->sky_shader))
        glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_DEPTH_TEST);
    /* Or the next upload would take a bad part's error for its own. */
    while (glGetError() != GL_NO_ERROR)
        continue;
}
