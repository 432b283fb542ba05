/* Converts the data of the built-in types to Lua values, and back. Both ways copy, so no value can dangle. */
#include "bindings/lua/lua_binding.h"

#include "base/utf8.h"
#include "common/builtin.h"

#include <string.h>

#define BODY_OFFSET 48 /* room for any of the structs, and a multiple of 16 */
_Static_assert(sizeof(rm_image) <= BODY_OFFSET && sizeof(rm_sound) <= BODY_OFFSET, "a struct has outgrown its room");

/* How data appears in Lua. A script can make those before MANIFEST. Any other type is light userdata. */
enum { BLOB, TEXT, IMAGE, SOUND, MANIFEST, TEXTURE, OPAQUE_DATA };

/* In the order of rm_pixel_format. */
static const char *const formats[] = {"rgba8",         "rgb8",         "gray_alpha8", "gray8",   "rgba16",
                                      "rgb16",         "gray_alpha16", "gray16",      "rgba32f", "rgb32f",
                                      "gray_alpha32f", "gray32f",      NULL};

/* The name alone won't do: a host may have a "sound" of its own. */
static int form_of(rm_manager *rm, rm_type type)
{
    static const char *const names[] = {"blob", "text", "image", "sound", "manifest", "rm.texture"};
    int form = rmi_is_builtin(rm, type) ? BLOB : OPAQUE_DATA;
    while (form < OPAQUE_DATA && strcmp(names[form], rm_type_name(rm, type)) != 0)
        form++;
    return form;
}

/* ---- Into Lua ---- */

static void push_image(lua_State *L, const rm_image *image)
{
    lua_createtable(L, 0, 5);
    rmi_lua_set_integer(L, "width", image->width);
    rmi_lua_set_integer(L, "height", image->height);
    rmi_lua_set_integer(L, "channels", rm_pixel_channels(image->format));
    rmi_lua_set_string(L, "format", formats[image->format]);
    lua_pushlstring(L, image->pixels, image->size);
    lua_setfield(L, -2, "pixels");
}

static void push_texture(lua_State *L, const rm_texture *texture)
{
    rm_texture_format format = rm_texture_format_of(texture->vk_format);
    lua_createtable(L, 0, 20);
    rmi_lua_set_integer(L, "vk_format", texture->vk_format);
    rmi_lua_set_integer(L, "gl_internal_format", format.gl_internal_format);
    rmi_lua_set_integer(L, "gl_format", format.gl_format);
    rmi_lua_set_integer(L, "gl_type", format.gl_type);
    rmi_lua_set_integer(L, "dxgi_format", format.dxgi_format);
    rmi_lua_set_integer(L, "width", texture->width);
    rmi_lua_set_integer(L, "height", texture->height);
    rmi_lua_set_integer(L, "depth", texture->depth);
    rmi_lua_set_integer(L, "layers", texture->layers);
    rmi_lua_set_integer(L, "faces", texture->faces);
    rmi_lua_set_integer(L, "first_level", texture->first_level);
    rmi_lua_set_integer(L, "dimensions", texture->dimensions);
    rmi_lua_set_flag(L, "is_array", texture->is_array);
    rmi_lua_set_flag(L, "bottom_up", texture->bottom_up);
    rmi_lua_set_flag(L, "premultiplied", texture->premultiplied);
    rmi_lua_set_string(L, "swizzle", texture->swizzle);
    lua_createtable(L, (int)texture->levels, 0);
    for (uint32_t level = 0; level < texture->levels; level++) {
        lua_pushlstring(L, texture->level[level].data, texture->level[level].size);
        lua_rawseti(L, -2, (lua_Integer)level + 1);
    }
    lua_setfield(L, -2, "levels");
}

static void push_sound(lua_State *L, const rm_sound *sound)
{
    lua_createtable(L, 0, 6);
    rmi_lua_set_integer(L, "sample_rate", sound->sample_rate);
    rmi_lua_set_integer(L, "channels", sound->channels);
    rmi_lua_set_integer(L, "frames", (lua_Integer)sound->frames);
    rmi_lua_set_integer(L, "loop_start", (lua_Integer)sound->loop_start);
    rmi_lua_set_integer(L, "loop_end", (lua_Integer)sound->loop_end);
    lua_pushlstring(L, (const char *)sound->samples, (size_t)sound->frames * sound->channels * sizeof(int16_t));
    lua_setfield(L, -2, "samples");
}

rm_result rmi_lua_push_data(lua_State *L, rmi_lua_manager *manager, rm_type type, const void *data)
{
    if (*rmi_lua_type_slot(manager, type))
        return rmi_lua_unbox(L, manager, data);
    switch (form_of(manager->rm, type)) {
    case BLOB:
        lua_pushlstring(L, ((const rm_bytes *)data)->data, ((const rm_bytes *)data)->size);
        break;
    case TEXT:
        lua_pushlstring(L, ((const rm_text *)data)->chars, ((const rm_text *)data)->length);
        break;
    case IMAGE:
        push_image(L, data);
        break;
    case SOUND:
        push_sound(L, data);
        break;
    case TEXTURE:
        push_texture(L, data);
        break;
    case MANIFEST:
        rmi_lua_push_manifest(L, manager, data);
        break;
    default:
        lua_pushlightuserdata(L, (void *)data);
    }
    return RM_OK;
}

/* ---- Out of Lua ---- */

static rm_bytes string_at(lua_State *L, int index, const char *what)
{
    rmi_lua_expect(L, index, what, LUA_TSTRING);
    rm_bytes bytes;
    bytes.data = lua_tolstring(L, index, &bytes.size);
    return bytes;
}

static uint32_t count_field(lua_State *L, int table, const char *key, lua_Integer most)
{
    rmi_lua_option(L, table, key);
    return (uint32_t)rmi_lua_integer(L, -1, key, 1, most);
}

static void draft_image(lua_State *L, int index, rm_limits limits, rmi_lua_draft *draft)
{
    lua_Integer longest_side = limits.image_side ? limits.image_side : INT32_MAX;
    rm_image *image = &draft->image;
    rmi_lua_expect(L, index, "an image", LUA_TTABLE);
    image->width = count_field(L, index, "width", longest_side);
    image->height = count_field(L, index, "height", longest_side);
    if ((uint64_t)image->width * image->height > limits.image_pixels)
        luaL_error(L, "the image has more pixels than rm_limits.image_pixels allows");
    if (rmi_lua_option(L, index, "format"))
        image->format = (rm_pixel_format)rmi_lua_choice(L, -1, "format", formats);
    rmi_lua_option(L, index, "pixels");
    draft->body = string_at(L, -1, "pixels");
    image->size = draft->body.size;
    uint64_t row = (uint64_t)image->width * rm_pixel_size(image->format);
    if (image->size % row != 0 || image->size / row != image->height) {
        luaL_error(L, "pixels has %I bytes, and the image needs %I rows of %I", (LUAI_UACINT)image->size,
                   (LUAI_UACINT)image->height, (LUAI_UACINT)row);
    }
}

static void draft_sound(lua_State *L, int index, rmi_lua_draft *draft)
{
    rm_sound *sound = &draft->sound;
    rmi_lua_expect(L, index, "a sound", LUA_TTABLE);
    sound->sample_rate = count_field(L, index, "sample_rate", INT32_MAX);
    sound->channels = count_field(L, index, "channels", UINT8_MAX);
    rmi_lua_option(L, index, "samples");
    draft->body = string_at(L, -1, "samples");
    size_t frame = sound->channels * sizeof(int16_t);
    if (draft->body.size % frame != 0)
        luaL_error(L, "samples ends in the middle of a frame of %d bytes", (int)frame);
    sound->frames = draft->body.size / frame;
    if (rmi_lua_option(L, index, "loop_end"))
        sound->loop_end = (uint64_t)rmi_lua_integer(L, -1, "loop_end", 0, (lua_Integer)sound->frames);
    if (rmi_lua_option(L, index, "loop_start"))
        sound->loop_start =
            (uint64_t)rmi_lua_integer(L, -1, "loop_start", 0, sound->loop_end ? (lua_Integer)sound->loop_end - 1 : 0);
}

bool rmi_lua_check_can_make(lua_State *L, rmi_lua_manager *manager, rm_type type)
{
    const rmi_lua_script_type *record = *rmi_lua_type_slot(manager, type);
    const char *name = rm_type_name(manager->rm, type);
    if (record && record->bridge != manager->bridge)
        luaL_error(L, "another Lua state defined the type \"%s\"; once that is closed, define it again", name);
    /* C code would mistake a box for one of its own structs. */
    if (!record && form_of(manager->rm, type) >= MANIFEST)
        luaL_error(L, "a script can't make the data of the type \"%s\", which C defines", name);
    return record != NULL;
}

rmi_lua_draft rmi_lua_draft_of(lua_State *L, rmi_lua_manager *manager, rm_type type, int index)
{
    rmi_lua_draft draft = {.form = form_of(manager->rm, type)};
    if (draft.form == IMAGE)
        draft_image(L, index, rm_get_limits(manager->rm), &draft);
    else if (draft.form == SOUND)
        draft_sound(L, index, &draft);
    else
        draft.body = string_at(L, index, draft.form == TEXT ? "a text" : "a blob");
    if (draft.form == TEXT && !rmi_is_utf8(draft.body.data, draft.body.size))
        luaL_error(L, "a text must be valid UTF-8; use a blob for other bytes");
    draft.size = BODY_OFFSET + draft.body.size + 1;
    return draft;
}

void rmi_lua_build(const rmi_lua_draft *draft, void *memory)
{
    /* Every Lua string ends with a NUL, which a text needs too. */
    void *body = memcpy((char *)memory + BODY_OFFSET, draft->body.data, draft->body.size + 1);
    if (draft->form == IMAGE) {
        rm_image *image = memory;
        *image = draft->image;
        image->pixels = body;
    } else if (draft->form == SOUND) {
        rm_sound *sound = memory;
        *sound = draft->sound;
        sound->samples = body;
    } else if (draft->form == TEXT) {
        *(rm_text *)memory = (rm_text){body, draft->body.size};
    } else {
        *(rm_bytes *)memory = (rm_bytes){body, draft->body.size};
    }
}
