/* Handles, ready-made types, loaders of one's own, dependencies and finalize. Never to be changed. */
#include "program.h"

RM_DECLARE_HANDLE(picture, rm_image);

static void share_and_cache(rm_manager *rm)
{
    rm_type text = rm_register_text(rm);
    rm_handle intro = rm_acquire(rm, text, "story/intro.txt");
    rm_handle again = rm_acquire_id(rm, text, rm_intern(rm, "Story\\INTRO.txt"));
    EXPECT(rm_handle_equal(intro, again) && rm_refcount(rm, intro) == 2 && rm_type_of(rm, intro) == text);
    SAME(text_of(rm, intro), "Once upon a time");
    SAME(rm_name(rm, again), "story/intro.txt");
    EXPECT(!rm_edit(rm, intro) && !rm_get_as(rm, intro, rm_register_blob(rm)));
    OK(rm_release(rm, again));
    OK(rm_release(rm, intro));
    EXPECT(rm_release(rm, intro) == RM_ERR_STALE && !rm_get(rm, intro));
    expect_text(rm, "story/intro.txt", "Once upon a time");
    EXPECT(rm_get_stats(rm, text).loads == 1 && rm_collect(rm) == 1);

    static const rm_text failed = {"?", 1};
    OK(rm_set_placeholders(rm, text, NULL, &failed));
    rm_handle typo = rm_acquire(rm, text, "story/intor.txt");
    EXPECT(rm_status(rm, typo) == RM_ERR_NOT_FOUND && rm_get(rm, typo) == &failed);
    EXPECT(strstr(rm_message(rm, typo), "story/intor.txt") != NULL);
    OK(rm_release(rm, typo));
    EXPECT(rm_handle_is_null(rm_acquire(rm, text, "../outside.txt")) && rm_last_result() == RM_ERR_NAME);
}

static void read_images(rm_manager *rm)
{
    rm_type image = rm_register_image(rm);
    picture flag = picture_acquire(rm, image, "art/flag.ppm");
    const rm_image *rgba = picture_get(rm, flag);
    EXPECT(rgba && rgba->width == 1 && rgba->height == 2 && rgba->format == RM_PIXELS_RGBA8 && rgba->size == 8);
    EXPECT(memcmp(rgba->pixels, "RGB\xFFrgb\xFF", 8) == 0);

    rm_request request = {image, "art/flag.ppm", "rm.flip;rm.channels=3", .placeholder = flag.handle, .async = true};
    rm_handle flipped = rm_acquire_ex(rm, &request);
    EXPECT(rm_get(rm, flipped) != NULL);
    OK(rm_wait(rm, flipped, RM_FOREVER));
    const rm_image *rgb = rm_get(rm, flipped);
    EXPECT(rm_pixel_channels(rgb->format) == 3 && memcmp(rgb->pixels, "rgbRGB", 6) == 0);
    OK(rm_release(rm, flipped));
    OK(picture_release(rm, flag));
}

/* ---- A texture, which is an image that finalize has "uploaded" ---- */

static rm_result upload(rm_load *load, void *textures)
{
    EXPECT(!rm_on_main_thread(rm_load_manager(load))); /* a callback is no place for rm_update */
    const rm_image *image = rm_load_data(load);
    uint32_t *height = rm_load_alloc(load, sizeof *height);
    if (!height)
        return RM_ERR_NO_MEMORY;
    *height = image->height;
    rm_load_set_data(load, height, image->size);
    ++*(int *)textures;
    return RM_OK;
}

static void drop(void *data, bool device_lost, void *textures)
{
    (void)data, (void)device_lost;
    --*(int *)textures;
}

/* ---- An atlas, whose file names its texture, and which offers a part ---- */

static rm_result load_atlas(rm_load *load, void *user)
{
    (void)user;
    rm_manager *rm = rm_load_manager(load);
    rm_bytes file = rm_load_bytes(load);
    char name[64] = "";
    if (file.size == 0 || file.size >= sizeof name)
        return rm_load_fail(load, RM_ERR_CORRUPT, "it names no texture");
    memcpy(name, file.data, file.size);
    const uint32_t *height = rm_load_get(load, rm_load_depend(load, rm_find_type(rm, "texture"), name));
    if (!height)
        return RM_PENDING;
    uint32_t *rows = rm_load_alloc(load, sizeof *rows);
    if (!rows)
        return RM_ERR_NO_MEMORY;
    *rows = *height;
    rm_load_set_data(load, rows, 0);
    return rm_load_add_part(load, "button", rm_find_type(rm, "sprite"), rows);
}

static void expect_failure(rm_manager *rm, rm_type type, const char *name, rm_result result, const char *words)
{
    rm_handle handle = rm_acquire(rm, type, name);
    EXPECT(rm_status(rm, handle) == result && strstr(rm_message(rm, handle), words));
    OK(rm_release(rm, handle));
}

static void define_types(rm_manager *rm)
{
    static int textures;
    rm_type_desc desc = {"texture", .finalize = upload, .dispose = drop, .user = &textures};
    rm_type texture = rm_register_type(rm, &desc);
    rm_type atlas = rm_register_type(rm, &(rm_type_desc){.name = "atlas"});
    rm_type sprite = rm_register_type(rm, &(rm_type_desc){.name = "sprite"});
    EXPECT(!rm_register_type(rm, &desc) && rm_last_result() == RM_ERR_EXISTS);
    OK(rm_register_image_loaders(rm, texture));
    OK(rm_register_loader(rm, &(rm_loader_desc){.type = atlas, .extensions = "atlas", .load = load_atlas}));

    rm_handle button = rm_acquire_ex(rm, &(rm_request){sprite, "art/ui.atlas", .part = "button"});
    const uint32_t *rows = rm_get(rm, button);
    EXPECT(rows && *rows == 2 && textures == 1);
    expect_failure(rm, atlas, "art/empty.atlas", RM_ERR_CORRUPT, "it names no texture");
    expect_failure(rm, atlas, "art/lost.atlas", RM_ERR_DEPENDENCY, "art/lost.png");
    expect_failure(rm, atlas, "story/intro.txt", RM_ERR_NO_LOADER, "intro.txt");

    rm_handle flag = rm_acquire(rm, texture, "art/flag.ppm");
    char why[512];
    EXPECT(rm_why(rm, flag, why, sizeof why) > 0 && strstr(why, "art/ui.atlas"));
    OK(rm_device_lost(rm, texture));
    EXPECT(textures == 0);
    OK(rm_wait(rm, flag, RM_FOREVER));
    EXPECT(textures == 1);
    OK(rm_release(rm, flag));
    OK(rm_release(rm, button));
}

void use_resources(rm_manager *rm)
{
    rm_memory_file files[] = {text_file("story/intro.txt", "Once upon a time"),
                              text_file("art/flag.ppm", "P6 1 2 255\nRGBrgb"), text_file("art/ui.atlas", "./flag.ppm"),
                              text_file("art/empty.atlas", ""), text_file("art/lost.atlas", "./lost.png")};
    EXPECT(rm_mount_memory(rm, files, sizeof files / sizeof *files, NULL).bits != 0);
    share_and_cache(rm);
    read_images(rm);
    define_types(rm);
}
