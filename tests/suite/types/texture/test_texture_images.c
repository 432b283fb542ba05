/* Textures from images: their mipmaps, and the cooker. */
#include "cook_once.h"
#include "textures.h"

#define BLACK 0, 0, 0, 255
#define WHITE 255, 255, 255, 255

static void assert_last_level(fixture *f, rm_writer file, const char *params, uint32_t format, rm_bytes expected)
{
    rm_handle handle = load_texture(f, "a", params, bytes_of(&file));
    const rm_texture *t = data_of(f->rm, handle);
    assert_int_equal(t->vk_format, format);
    assert_int_equal(t->level[t->levels - 1].size, expected.size);
    assert_memory_equal(t->level[t->levels - 1].data, expected.data, expected.size);
    assert_ok(rm_release(f->rm, handle));
    rm_writer_free(&file);
}

static void colours_are_averaged_as_light_and_data_as_numbers(void **state)
{
    static const uint8_t checks[] = {BLACK, WHITE, WHITE, BLACK};
    assert_last_level(*state, tga_of(2, 2, checks), NULL, 43, BYTES("\xbc\xbc\xbc\xff")); /* half the light is 188 */
    assert_last_level(*state, tga_of(2, 2, checks), "rm.usage=data", 37, BYTES("\x80\x80\x80\xff"));
    assert_last_level(*state, tga_of(2, 2, checks), "rm.gamma=1;rm.channels=1", 9, BYTES("\x80"));
    assert_last_level(*state, tga_of(2, 2, checks), "rm.channels=1;rm.depth=16", 70, (rm_bytes){&(uint16_t){32768}, 2});
    assert_last_level(*state, tga_of(1, 2, checks), "rm.mipmaps=0;rm.flip;rm.channels=3", 29,
                      BYTES("\xff\xff\xff\0\0\0"));
}

static void invisible_pixels_dont_bleed_into_visible_ones(void **state)
{
    static const uint8_t red_beside_nothing[] = {255, 0, 0, 255, 0, 255, 0, 0};
    assert_last_level(*state, tga_of(2, 1, red_beside_nothing), NULL, 43, BYTES("\xff\0\0\x80"));
    assert_last_level(*state, tga_of(2, 1, red_beside_nothing), "rm.premultiply", 43, BYTES("\xbc\0\0\x80"));
    assert_last_level(*state, tga_of(2, 1, red_beside_nothing), "rm.usage=data", 37, BYTES("\x80\x80\0\x80"));
}

static void an_odd_side_loses_no_pixel_and_normals_stay_of_unit_length(void **state)
{
    static const uint8_t bright_end[] = {BLACK, BLACK, BLACK, BLACK, 250, 250, 250, 255};
    assert_last_level(*state, tga_of(1, 5, bright_end), "rm.usage=data", 37, BYTES("\x32\x32\x32\xff"));
    static const uint8_t roof[] = {51, 128, 230, 255, 205, 128, 230, 255};
    assert_last_level(*state, tga_of(2, 1, roof), "rm.usage=normal", 37, BYTES("\x80\x80\xff\xff"));
}

static void an_hdr_image_keeps_its_floats_and_bad_params_are_named(void **state)
{
    fixture *f = *state;
    rm_writer hdr = {0};
    rm_write_bytes(&hdr, "#?RGBE\n\n-Y 1 +X 2\n\x80\0\0\x83\x80\0\0\x84", 26);
    assert_last_level(f, hdr, NULL, 109, (rm_bytes){(float[]){6, 0, 0, 1}, 16});
    assert_failed(f->rm, load_texture(f, "a.pgm", "rm.usage=bump", BYTES("P5 1 1 255 x")), RM_ERR_ARGUMENT, "rm.usage");
    assert_failed(f->rm, load_texture(f, "a.pgm", "rm.mipmaps=2", BYTES("P5 1 1 255 x")), RM_ERR_ARGUMENT,
                  "rm.mipmaps");
    assert_failed(f->rm, load_texture(f, "a.psd", NULL, BYTES("8BPS")), RM_ERR_UNSUPPORTED, "trusted");
}

/* ---- Cooking ---- */

static rm_writer noise(bool gray, bool transparent)
{
    uint8_t pixels[10 * 6 * 4];
    uint32_t seed = 1;
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = i % 4 == 3 && !transparent ? 255 : gray && i % 4 ? pixels[i - 1] : (uint8_t)next_random(&seed);
    return tga_of(10, 6, pixels);
}

static void the_cooker_chooses_a_format_by_the_usage_and_the_pixels(void **state)
{
    fixture *f = *state;
    static const struct {
        const char *settings[5];
        bool gray, transparent;
        uint32_t format, levels;
    } cases[] = {{{NULL}, false, false, 132, 4},
                 {{NULL}, true, false, 132, 4},
                 {{NULL}, false, true, 138, 4},
                 {{"usage", "normal"}, false, false, 141, 4},
                 {{"usage", "data"}, true, false, 139, 4},
                 {{"usage", "data", "mipmaps", "false"}, false, false, 131, 1},
                 {{"format", "bc3", "usage", "data"}, false, false, 137, 4},
                 {{"format", "rg8"}, false, false, 16, 4},
                 {{"format", "r16"}, true, false, 70, 4},
                 {{"format", "rgba32f"}, false, false, 109, 4}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        rm_writer image = noise(cases[i].gray, cases[i].transparent);
        cooked_file cooked;
        assert_ok(cook_once(rm_cook_texture, "a.tga", bytes_of(&image), (cook_options){.settings = cases[i].settings},
                            &cooked));
        assert_string_equal(cooked.format, "ktx2");
        rm_handle handle = load_texture(f, "a.ktx2", NULL, (rm_bytes){cooked.data, cooked.size});
        const rm_texture *t = data_of(f->rm, handle);
        assert_int_equal(t->vk_format, cases[i].format);
        assert_true(t->width == 10 && t->height == 6 && t->levels == cases[i].levels);
        assert_string_equal(t->swizzle, cases[i].format == 139 ? "rrr1" : "rgba");
        assert_ok(rm_release(f->rm, handle));
        fixture_restart(f, NULL, NULL);
        free(cooked.data);
        rm_writer_free(&image);
    }
}

static void the_cooker_leaves_other_files_and_names_a_bad_setting(void **state)
{
    (void)state;
    cooked_file cooked;
    assert_ok(cook_once(rm_cook_texture, "a.dds", BYTES("DDS "), (cook_options){0}, &cooked));
    assert_null(cooked.data);
    cook_options bc7 = {.settings = (const char *const[]){"format", "bc7", NULL}};
    assert_result(cook_once(rm_cook_texture, "a.pgm", BYTES("P5 1 1 255 x"), bc7, &cooked), RM_ERR_ARGUMENT);
    assert_contains(rm_last_message(), "bc7");
    assert_result(cook_once(rm_cook_texture, "a.pgm", BYTES("P5 2 1 255 x"), (cook_options){0}, &cooked),
                  RM_ERR_CORRUPT);
}

static void a_pack_cooked_by_rules_gives_the_levels_that_the_image_does(void **state)
{
    fixture *f = *state;
    if (!RMI_HAS_PACK)
        skip_because("RESMGR_PACK is off");
    save_sample(f, "art/texture.tga", noise(false, true));
    save_sample(f, "art/image.tga", noise(false, true));
    scratch_write_text(f->folder, "rules.ini",
                       "[texture.tga]\ncook = texture\nformat = rgba8\n[image.tga]\ncook = image\n");
    const char *pack = scratch_path(f->folder, "art.rmpak");
    rm_pack_desc desc = {.folder = scratch_path(f->folder, "art"), .cook.rules = scratch_path(f->folder, "rules.ini")};
    assert_ok(rm_pack_build(pack, &desc, NULL));
    assert_true(rm_mount_pack(f->rm, pack, NULL).bits);

    rm_type type = rm_register_texture(f->rm);
    const rm_texture *expected = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, type, "art/image.tga")));
    for (int i = 0; i < 2; i++) {
        const rm_texture *t = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, type, i ? "texture.tga" : "image.tga")));
        assert_true(t->vk_format == expected->vk_format && t->levels == 4);
        for (uint32_t level = 0; level < 4; level++)
            assert_memory_equal(t->level[level].data, expected->level[level].data, expected->level[level].size);
    }
}

/* The second chunk is damaged, so a load that touched it would fail. */
static void a_packed_textures_smallest_level_needs_only_its_first_chunk(void **state)
{
    fixture *f = *state;
    if (!RMI_HAS_PACK)
        skip_because("RESMGR_PACK is off");
    static const uint8_t clear[256 * 64 * 4];
    save_sample(f, "art/a.tga", tga_of(256, 64, clear));
    rm_pack_desc desc = {.folder = scratch_path(f->folder, "art"), .codec = RM_CODEC_STORE, .cooker = rm_cook_texture};
    assert_ok(rm_pack_build(scratch_path(f->folder, "art.rmpak"), &desc, NULL));
    size_t size;
    char *pack = slurp_file(scratch_path(f->folder, "art.rmpak"), &size);
    pack[5000] ^= 1;
    scratch_write(f->folder, "art.rmpak", pack, size);
    free(pack);
    assert_true(rm_mount_pack(f->rm, scratch_path(f->folder, "art.rmpak"), NULL).bits);

    rm_type streamed = rm_register_type(f->rm, &(rm_type_desc){.name = "texture"});
    assert_ok(
        rm_register_texture_loaders(f->rm, streamed, &(rm_texture_desc){.pool = rm_pool_create(f->rm, "gpu", 0)}));
    const rm_texture *t = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, streamed, "a.tga")));
    assert_int_equal(t->first_level, 8);
    assert_failed(f->rm, rm_acquire(f->rm, rm_register_texture(f->rm), "a.tga"), RM_ERR_CORRUPT, "checksum");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(colours_are_averaged_as_light_and_data_as_numbers),
        WITH_MANAGER(invisible_pixels_dont_bleed_into_visible_ones),
        WITH_MANAGER(an_odd_side_loses_no_pixel_and_normals_stay_of_unit_length),
        WITH_MANAGER(an_hdr_image_keeps_its_floats_and_bad_params_are_named),
        WITH_MANAGER(the_cooker_chooses_a_format_by_the_usage_and_the_pixels),
        cmocka_unit_test(the_cooker_leaves_other_files_and_names_a_bad_setting),
        WITH_MANAGER(a_pack_cooked_by_rules_gives_the_levels_that_the_image_does),
        WITH_MANAGER(a_packed_textures_smallest_level_needs_only_its_first_chunk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
