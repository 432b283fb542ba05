/* Dependencies: an OBJ model needs its MTL materials, which need textures. One acquire loads them all, and one release
 * lets them go. It reads positions, texture coordinates, faces and diffuse colours, and skips the rest.
 *
 *     06_obj_model [FOLDER MODEL]
 */
#include <resmgr/resmgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct material {
    const char *name;
    float diffuse[3];
    rm_handle texture; /* null if it has none */
} material;

typedef struct material_library {
    size_t count;
    material materials[];
} material_library;

typedef struct vertex {
    float position[3], uv[2];
} vertex;

typedef struct triangle {
    vertex corners[3];
    const material *material; /* NULL if it has none */
} triangle;

typedef struct model {
    size_t count;
    triangle triangles[];
} model;

typedef struct types {
    rm_type image, library, model;
} types;

/* ---- Both formats are lines that start with a keyword ---- */

typedef struct lines {
    char *start, *end; /* each line is followed by a NUL, or several */
} lines;

#define EACH_LINE(line, text) for (char *line = (text).start; (line) < (text).end; (line) += strlen(line) + 1)

/* Cuts a copy of the file into lines with no blanks at their ends. The copy has room for one more byte. */
static lines split_lines(rm_bytes file, char *copy)
{
    bool at_end = true;
    copy[file.size] = '\0';
    for (size_t i = file.size; i-- > 0;) {
        char c = ((const char *)file.data)[i];
        at_end = c == '\n' || c == '\r' || (at_end && (c == ' ' || c == '\t'));
        copy[i] = (char)(at_end ? '\0' : c);
    }
    return (lines){copy + (strncmp(copy, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0), copy + file.size};
}

/* What follows the keyword, if the line starts with it; else NULL. */
static char *after(char *line, const char *keyword)
{
    line += strspn(line, " \t");
    size_t length = strlen(keyword);
    size_t blanks = strncmp(line, keyword, length) == 0 ? strspn(line + length, " \t") : 0;
    return blanks ? line + length + blanks : NULL;
}

static size_t count_lines(lines text, const char *keyword)
{
    size_t count = 0;
    EACH_LINE (line, text)
        count += after(line, keyword) != NULL;
    return count;
}

static void read_floats(char *text, float *out, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = strtof(text, &text);
}

/* A name that starts with ./ is relative to the file that is being loaded. */
static rm_handle depend_nearby(rm_load *load, rm_type type, const char *file, rm_depend_kind kind)
{
    char name[2 * RM_MAX_NAME];
    (void)snprintf(name, sizeof name, "./%s", file);
    return rm_load_depend_ex(load, &(rm_request){.type = type, .name = name}, kind);
}

/* ---- Materials only keep their textures' handles, so they need not wait in their loader ---- */

static rm_result load_library(rm_load *load, void *user)
{
    rm_bytes file = rm_load_bytes(load);
    char *copy = rm_load_alloc(load, file.size + 1); /* it stays, for the names */
    if (!copy)
        return RM_ERR_NO_MEMORY;
    lines text = split_lines(file, copy);
    material_library *library = rm_load_alloc(load, sizeof *library + count_lines(text, "newmtl") * sizeof(material));
    if (!library)
        return RM_ERR_NO_MEMORY;
    library->count = 0;

    material *current = NULL;
    EACH_LINE (line, text) {
        char *name = after(line, "newmtl"), *colour = after(line, "Kd"), *map = after(line, "map_Kd");
        if (name) {
            current = &library->materials[library->count++];
            *current = (material){.name = name, .diffuse = {1, 1, 1}};
        } else if (current && colour) {
            read_floats(colour, current->diffuse, 3);
        } else if (current && map) {
            /* After options such as -s 2 2 2, the file is the last word. A missing one doesn't fail the model. */
            const char *image = map[0] == '-' && strrchr(map, ' ') ? strrchr(map, ' ') + 1 : map;
            current->texture = depend_nearby(load, ((const types *)user)->image, image, RM_DEPEND_OPTIONAL);
        }
    }
    rm_load_set_data(load, library, 0);
    return RM_OK;
}

/* ---- A model looks inside its libraries, so it asks to be called again once they are there ---- */

typedef struct obj_reader {
    const material_library **libraries;
    float (*positions)[3], (*uvs)[2];
    size_t library_count, position_count, uv_count;
    const material *material;
    model *model;
} obj_reader;

static rm_result get_libraries(rm_load *load, rm_type type, lines text, obj_reader *obj)
{
    bool all_there = true;
    EACH_LINE (line, text) {
        if (!after(line, "mtllib"))
            continue;
        rm_handle library = depend_nearby(load, type, after(line, "mtllib"), RM_DEPEND_HARD);
        obj->libraries[obj->library_count] = rm_load_get(load, library);
        all_there &= obj->libraries[obj->library_count++] != NULL;
    }
    return all_there ? RM_OK : RM_PENDING;
}

/* The pointer may be kept: a dependency's data lives as long as the model's own, even through a reload. */
static const material *find_material(const obj_reader *obj, const char *name)
{
    for (size_t i = 0; i < obj->library_count; i++) {
        for (size_t j = 0; j < obj->libraries[i]->count; j++) {
            if (strcmp(obj->libraries[i]->materials[j].name, name) == 0)
                return &obj->libraries[i]->materials[j];
        }
    }
    return NULL;
}

/* Indexes count from 1, or back from the latest if they are negative. */
static bool read_index(char **text, size_t count, size_t *index)
{
    long number = strtol(*text, text, 10);
    *index = (number < 0 ? count + 1 : 0) + (size_t)number - 1;
    return *index < count;
}

/* A corner is "position", "position/uv", "position//normal" or "position/uv/normal". */
static bool read_corner(const obj_reader *obj, char *text, vertex *corner)
{
    size_t index;
    *corner = (vertex){0};
    if (!read_index(&text, obj->position_count, &index))
        return false;
    memcpy(corner->position, obj->positions[index], sizeof corner->position);
    if (*text++ != '/' || *text == '/')
        return true;
    if (!read_index(&text, obj->uv_count, &index))
        return false;
    memcpy(corner->uv, obj->uvs[index], sizeof corner->uv);
    return true;
}

/* NULL at the end of the line, or at a comment. */
static char *next_word(char *word)
{
    word += strcspn(word, " \t");
    word += strspn(word, " \t");
    return *word && *word != '#' ? word : NULL;
}

/* Cuts a face into a fan of triangles. */
static bool read_face(obj_reader *obj, char *word)
{
    triangle next = {.material = obj->material};
    for (size_t corner = 0; word; word = next_word(word), corner++) {
        if (!read_corner(obj, word, &next.corners[corner < 2 ? corner : 2]))
            return false;
        if (corner >= 2) {
            obj->model->triangles[obj->model->count++] = next;
            next.corners[1] = next.corners[2];
        }
    }
    return true;
}

static size_t count_triangles(lines text)
{
    size_t count = 0;
    EACH_LINE (line, text) {
        size_t corners = 0;
        for (char *word = after(line, "f"); word; word = next_word(word))
            count += ++corners > 2;
    }
    return count;
}

static rm_result load_model(rm_load *load, void *user)
{
    rm_bytes file = rm_load_bytes(load);
    char *copy = rm_load_scratch(load, file.size + 1);
    if (!copy)
        return RM_ERR_NO_MEMORY;
    lines text = split_lines(file, copy);
    obj_reader obj = {.libraries = rm_load_scratch(load, count_lines(text, "mtllib") * sizeof(void *)),
                      .positions = rm_load_scratch(load, count_lines(text, "v") * sizeof *obj.positions),
                      .uvs = rm_load_scratch(load, count_lines(text, "vt") * sizeof *obj.uvs)};
    if (!obj.libraries || !obj.positions || !obj.uvs)
        return RM_ERR_NO_MEMORY;
    if (get_libraries(load, ((const types *)user)->library, text, &obj) == RM_PENDING)
        return RM_PENDING;

    obj.model = rm_load_alloc(load, sizeof(model) + count_triangles(text) * sizeof(triangle));
    if (!obj.model)
        return RM_ERR_NO_MEMORY;
    obj.model->count = 0;
    EACH_LINE (line, text) {
        if (after(line, "v"))
            read_floats(after(line, "v"), obj.positions[obj.position_count++], 3);
        else if (after(line, "vt"))
            read_floats(after(line, "vt"), obj.uvs[obj.uv_count++], 2);
        else if (after(line, "usemtl"))
            obj.material = find_material(&obj, after(line, "usemtl"));
        else if (after(line, "f") && !read_face(&obj, after(line, "f")))
            return rm_load_fail(load, RM_ERR_CORRUPT, "the face \"%.80s\" names a vertex that doesn't exist", line);
    }
    rm_load_set_data(load, obj.model, 0);
    return RM_OK;
}

/* ---- Using it ---- */

static void describe_material(rm_manager *rm, const material *m)
{
    const rm_image *image = m ? rm_get(rm, m->texture) : NULL;
    if (image)
        printf("%s, with %s (%u x %u)\n", m->name, rm_name(rm, m->texture), (unsigned)image->width,
               (unsigned)image->height);
    else if (m)
        printf("%s, with no texture. %s\n", m->name, rm_message(rm, m->texture));
    else
        printf("no material\n");
}

static void describe(rm_manager *rm, const model *mesh)
{
    for (size_t first = 0, end = 0; first < mesh->count; first = end) {
        while (end < mesh->count && mesh->triangles[end].material == mesh->triangles[first].material)
            end++;
        printf("%zu triangles of ", end - first);
        describe_material(rm, mesh->triangles[first].material);
    }
}

int main(int argc, char **argv)
{
    rm_manager *rm = rm_create(NULL);
    rm_mount_dir(rm, argc == 3 ? argv[1] : "examples/adventure", NULL);
    if (argc != 3)
        rm_mount_dir(rm, "examples/assets", NULL);

    types t = {.image = rm_register_image(rm)};
    t.library = rm_register_type(rm, &(rm_type_desc){.name = "material library"});
    t.model = rm_register_type(rm, &(rm_type_desc){.name = "model"});
    rm_register_loader(rm, &(rm_loader_desc){.type = t.library, .extensions = "mtl", .load = load_library, .user = &t});
    rm_register_loader(rm, &(rm_loader_desc){.type = t.model, .extensions = "obj", .load = load_model, .user = &t});

    rm_handle handle = rm_acquire(rm, t.model, argc == 3 ? argv[2] : "models/hut.obj");
    const model *mesh = rm_get(rm, handle);
    if (mesh)
        describe(rm, mesh);
    else
        printf("%s\n", rm_last_message());

    rm_release(rm, handle);
    printf("Releasing the model freed %zu resources.\n", rm_collect(rm));
    rm_destroy(rm);
    return mesh ? 0 : 1;
}
