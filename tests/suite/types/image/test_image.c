/* The type "image": formats, params, the choice of loader, and damaged files. */
#include "media.h"

#define BYTES(literal) ((rm_bytes){literal, sizeof(literal) - 1})

static rm_handle load_image(fixture *f, const char *name, const char *params, rm_bytes file)
{
    return load_bytes(f->rm, (rm_request){.type = rm_register_image(f->rm), .name = name, .params = params}, file);
}

static rm_writer sample_named(const char *wanted)
{
    for (size_t i = 0;; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        if (strcmp(name, wanted) == 0)
            return file;
        rm_writer_free(&file);
    }
}

static void every_format_gives_stb_images_pixels_for_every_param(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        scratch_write(f->folder, name, file.data, file.size);
        rm_request request = {.type = rm_register_image(f->rm), .name = name};
        assert_like_stb(f->rm, rm_acquire_ex(f->rm, &request), bytes_of(&file), DEFAULT_PIXELS);
        for (int p = 0; p < PIXEL_REQUESTS; p++) {
            pixel_request pixels = pixel_request_at(p);
            /* There stb_image takes a short cut to gray, which a cooked file could not follow. */
            if ((pixels.channels == 1 || pixels.channels == 2) &&
                (strstr(name, ".jpg") || (strcmp(name, "deep.psd") == 0 && pixels.sample_size != 2)))
                continue;
            request.params = pixels.params;
            assert_like_stb(f->rm, rm_acquire_ex(f->rm, &request), bytes_of(&file), pixels);
        }
        rm_writer_free(&file);
    }
}

static void a_files_own_channels_and_depth_can_be_asked_for(void **state)
{
    fixture *f = *state;
    static const struct {
        const char *name;
        rm_pixel_format format;
    } cases[] = {{"gray.png", RM_PIXELS_GRAY8},       {"indexed.png", RM_PIXELS_RGB8},
                 {"deep-gray.png", RM_PIXELS_GRAY16}, {"deep-alpha.png", RM_PIXELS_RGBA16},
                 {"photo.jpg", RM_PIXELS_RGB8},       {"light.hdr", RM_PIXELS_RGB32F}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        save_sample(f, cases[i].name, sample_named(cases[i].name));
        rm_request request = {rm_register_image(f->rm), cases[i].name, "rm.channels=file;rm.depth=FILE"};
        const rm_image *image = data_of(f->rm, rm_acquire_ex(f->rm, &request));
        assert_int_equal(image->format, cases[i].format);
    }
    assert_int_equal(rm_pixel_size(RM_PIXELS_GRAY_ALPHA32F), 8);
    assert_int_equal(rm_pixel_size((rm_pixel_format)(RM_PIXELS_GRAY32F + 1)), 0);
}

static void premultiplying_rounds_to_the_nearest_at_every_depth(void **state)
{
    fixture *f = *state;
    rm_bytes tga = BYTES("\0\0\2\0\0\0\0\0\0\0\0\0\2\0\1\0\x20\x28"
                         "\x01\x64\xff\x80\x09\x09\x09\0");
    const rm_image *image = data_of(f->rm, load_image(f, "a.tga", "rm.premultiply", tga));
    assert_memory_equal(image->pixels, "\x80\x32\x01\x80\0\0\0\0", 8);
    image = data_of(f->rm, load_image(f, "a.tga", "rm.premultiply=1;rm.depth=16", tga));
    assert_memory_equal(image->pixels, ((uint16_t[]){32896, 12900, 129, 32896}), 8);
    image = data_of(f->rm, load_image(f, "a.tga", "rm.premultiply=true;rm.depth=float", tga));
    assert_float_equal(((const float *)image->pixels)[0], 128.0f / 255, 1e-6f);
    image = data_of(f->rm, load_image(f, "a.tga", "rm.premultiply;rm.channels=3", tga));
    assert_memory_equal(image->pixels, "\xff\x64\x01\x09\x09\x09", 6);
}

static void a_bad_param_value_is_refused_by_name(void **state)
{
    fixture *f = *state;
    rm_bytes file = BYTES("P5 1 1 255 x");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.channels=5", file), RM_ERR_ARGUMENT, "rm.channels can't be \"5\"");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.depth", file), RM_ERR_ARGUMENT, "use 8, 16, float or file");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.flip=x", file), RM_ERR_ARGUMENT, "rm.flip");
    assert_failed(f->rm, load_image(f, "a.pgm", "rm.premultiply=2", file), RM_ERR_ARGUMENT, "rm.premultiply");
    assert_non_null(data_of(f->rm, load_image(f, "a.pgm", "mipmaps=4", file)));
}

static void content_beats_a_wrong_or_missing_extension(void **state)
{
    fixture *f = *state;
    static const char *const wrong_names[] = {"a.PNG", "a.tga", "a.jpeg", "a"};
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        for (size_t n = 0; n < COUNT(wrong_names); n++)
            assert_like_stb(f->rm, load_image(f, wrong_names[n], NULL, bytes_of(&file)), bytes_of(&file),
                            DEFAULT_PIXELS);
        rm_writer_free(&file);
    }
}

static void an_untidy_tga_loads_by_its_extension_and_claims_no_other_file(void **state)
{
    fixture *f = *state;
    rm_bytes like_a_cursor_file = BYTES("\0\0\2\0\1\0\0\0\0\0\0\0\1\0\1\0\x18\0abc");
    assert_like_stb(f->rm, load_image(f, "a.tga", NULL, like_a_cursor_file), like_a_cursor_file, DEFAULT_PIXELS);
    assert_failed(f->rm, load_image(f, "a.cur", NULL, like_a_cursor_file), RM_ERR_NO_LOADER, "a.cur");
}

static void what_is_no_image_or_another_kind_is_named(void **state)
{
    fixture *f = *state;
    assert_failed(f->rm, load_image(f, "a.png", NULL, BYTES("")), RM_ERR_CORRUPT, "empty");
    assert_failed(f->rm, load_image(f, "a.jpg", NULL, BYTES("<html>")), RM_ERR_CORRUPT, "doesn't start like a JPEG");
    assert_failed(f->rm, load_image(f, "a.png", NULL, BYTES("version https://git-lfs.")), RM_ERR_CORRUPT, "git lfs");
    assert_failed(f->rm, load_image(f, "a.ppm", NULL, BYTES("P3 1 1 1 1 1 1")), RM_ERR_UNSUPPORTED, "P3");
    rm_request forced = {.type = rm_register_image(f->rm), .name = "a.pgm", .mimetype = "image/gif"};
    assert_failed(f->rm, load_bytes(f->rm, forced, BYTES("P5 1 1 255 x")), RM_ERR_CORRUPT, "it is a PNM file");
}

static void pnm_samples_are_big_endian_and_stretched_from_their_maximum(void **state)
{
    fixture *f = *state;
    const char *own = "rm.channels=file;rm.depth=file";
    const rm_image *image = data_of(f->rm, load_image(f, "a.pgm", own, BYTES("P5 2 1 65535\n\x12\x34\xff\0")));
    assert_memory_equal(image->pixels, ((uint16_t[]){0x1234, 0xff00}), 4);
    image = data_of(f->rm, load_image(f, "a.pgm", own, BYTES("P5\r\n3 1\r\n15\n\0\5\17")));
    assert_memory_equal(image->pixels, "\0\x55\xff", 3);
}

static void a_side_beyond_the_limit_fails_before_any_large_allocation(void **state)
{
    fixture *f = *state;
    rm_bytes huge = BYTES("\0\0\x0a\0\0\0\0\0\0\0\0\0\x01\x40\0\x40\x20\0");
    assert_failed(f->rm, load_image(f, "a.tga", NULL, huge), RM_ERR_LIMIT, "16385 x 16384");
    assert_true(counting_allocator_counts(&f->memory).largest_block < 16u << 20);

    for (uint32_t side = 23; side <= 24; side++) {
        fixture_restart(f, &(rm_config){.limits.image_side = side}, NULL);
        for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
            const char *name;
            rm_writer file = sample_image(i, &name);
            save_sample(f, name, file);
            rm_handle handle = rm_acquire(f->rm, rm_register_image(f->rm), name);
            if (side == 23)
                assert_failed(f->rm, handle, RM_ERR_LIMIT, "image_side");
            else
                assert_non_null(data_of(f->rm, handle));
        }
    }
}

static void a_file_that_is_cut_short_fails_in_every_format(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        for (size_t size = 1; size + 5 < file.size; size += size < 40 ? 3 : 97) {
            rm_request request = {.type = rm_register_image(f->rm), .name = name, .subsystem = "stb"};
            assert_failed(f->rm, load_bytes(f->rm, request, (rm_bytes){file.data, size}), RM_ERR_CORRUPT, name);
        }
        fixture_restart(f, NULL, NULL);
        rm_writer_free(&file);
    }
}

/* stb_image 2.27 overflows a table on the first, and never returns from the second. */
static void damage_that_breaks_stb_image_does_not_reach_it(void **state)
{
    fixture *f = *state;
    rm_writer jpeg = sample_named("photo.jpg");
    size_t table = 0;
    while (jpeg.data[table] != 0xff || jpeg.data[table + 1] != 0xc4)
        table++;
    memset(jpeg.data + table + 5, 0xff, 16);
    assert_failed(f->rm, load_image(f, "a.jpg", NULL, bytes_of(&jpeg)), RM_ERR_CORRUPT, "marker 0xc4");
    rm_writer_free(&jpeg);

    rm_bytes hdr = BYTES("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\x08\1");
    assert_failed(f->rm, load_image(f, "a.hdr", NULL, hdr), RM_ERR_CORRUPT, "row 0");
}

/* stb_image 2.27 then shifts by more than 32 bits, which only spoils pixels. No guard sees it without decoding. */
static void a_jpeg_whose_scan_ends_inside_a_code_is_survived(void **state)
{
    fixture *f = *state;
    /* Two codes of 16 bits use up the scan, and the second calls for 15 more. */
    rm_bytes jpeg = BYTES("\xff\xd8\xff\xc0\0\x0b\x08\0\x08\0\x08\1\1\x11\0"
                          "\xff\xc4\0\x14\x00\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\x00"
                          "\xff\xc4\0\x14\x10\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\x0f"
                          "\xff\xda\0\x08\1\1\0\0\x3f\0\0\0\0\0\xff\xd9");
    rm_handle handle = load_image(f, "a.jpg", NULL, jpeg);
    if (rm_status(f->rm, handle) != RM_ERR_CORRUPT) /* as later versions say */
        assert_int_equal(((const rm_image *)data_of(f->rm, handle))->size, 8 * 8 * 4);
}

static void a_colour_beyond_the_palette_never_shows_other_memory(void **state)
{
    fixture *f = *state;
    rm_writer png = sample_png((png_shape){40, 40, .colour = 3, .bits = 8, .seed = 1});
    /* Cuts the palette down to one colour, and makes an ancillary chunk of the rest. */
    uint8_t *palette = png_chunk_data(&png, "PLTE");
    memcpy(palette - 8, (uint8_t[]){0, 0, 0, 3}, 4);
    memset(palette, 0, 3);
    memcpy(palette + 7, (uint8_t[]){0, 0, 753 >> 8, 753 & 255, 'r', 'e', 'S', 't'}, 8);
    rm_request request = {rm_register_image(f->rm), "a.png", .subsystem = "stb"};
    const rm_image *image = data_of(f->rm, load_bytes(f->rm, request, bytes_of(&png)));
    for (size_t at = 0; at < image->size; at += 4)
        assert_memory_equal((const char *)image->pixels + at, "\0\0\0\xff", 4);
    rm_writer_free(&png);

    /* Two colours, and two pixels of four bits. */
    uint8_t bmp[66] = {'B', 'M', [10] = 62, [14] = 40, [18] = 2, [22] = 1, [26] = 1, [28] = 4, [58] = 9, [62] = 0x10};
    assert_like_stb(f->rm, load_image(f, "a.bmp", NULL, (rm_bytes){bmp, 66}), (rm_bytes){bmp, 66}, DEFAULT_PIXELS);
    bmp[62] = 0x12;
    assert_failed(f->rm, load_image(f, "a.bmp", NULL, (rm_bytes){bmp, 66}), RM_ERR_CORRUPT, "palette lacks");
    /* stb_image reads no colour of this one. */
    uint8_t old[36] = {'B', 'M', [10] = 32, [14] = 12, [18] = 1, [20] = 1, [22] = 1, [24] = 1};
    assert_failed(f->rm, load_image(f, "a.bmp", NULL, (rm_bytes){old, 36}), RM_ERR_UNSUPPORTED, "OS/2");
}

static void a_gif_whose_blocks_stb_image_would_misread_is_refused(void **state)
{
    fixture *f = *state;
    rm_writer gif = sample_named("sprite.gif");
    uint8_t *control = memmem(gif.data, gif.size, "!\xf9\x04", 3);
    control[18] = 12;
    assert_failed(f->rm, load_image(f, "a.gif", NULL, bytes_of(&gif)), RM_ERR_CORRUPT, "colours of 12 bits");
    control[2] = 1;
    assert_failed(f->rm, load_image(f, "a.gif", NULL, bytes_of(&gif)), RM_ERR_CORRUPT, "damaged extension");
    rm_writer_free(&gif);
}

static rm_result upload(rm_load *load, void *width)
{
    const rm_image *image = rm_load_data(load);
    *(uint32_t *)width = image->width;
    rm_load_set_data(load, width, image->size);
    return RM_OK;
}

static void a_hosts_own_type_gets_an_image_in_its_finalize(void **state)
{
    fixture *f = *state;
    uint32_t width = 0;
    rm_type texture = rm_register_type(f->rm, &(rm_type_desc){.name = "texture", .finalize = upload, .user = &width});
    assert_ok(rm_register_image_loaders(f->rm, texture));
    save_sample(f, "a.png", sample_named("alpha.png"));
    assert_ptr_equal(data_of(f->rm, rm_acquire(f->rm, texture, "a.png")), &width);
    assert_int_equal(width, 24);
}

static void loads_survive_lack_of_memory(void **state)
{
    fixture *f = *state;
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        save_sample(f, name, file);
        assert_survives_lack_of_memory(f, rm_register_image(f->rm), name);
    }
}

static void an_indexed_tga_and_a_top_down_bmp_load(void **state)
{
    fixture *f = *state;
    static const char tga[] = "\0\1\1\0\0\2\0\30\0\0\0\0\1\0\2\0\10\40" /* 1 x 2, the top row first */
                              "\6\5\4\3\2\1"                            /* the palette */
                              "\1\0";
    static const char bmp[] = "BM\76\0\0\0\0\0\0\0\66\0\0\0"
                              "\50\0\0\0\1\0\0\0\376\377\377\377\1\0\30\0" /* 1 x -2 */
                              "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                              "\3\2\1\0\6\5\4\0";
    const rm_memory_file files[] = {{"a.tga", tga, sizeof tga - 1}, {"a.bmp", bmp, sizeof bmp - 1}};
    for (size_t i = 0; i < COUNT(files); i++) {
        rm_bytes file = {files[i].data, files[i].size};
        const rm_image *image = data_of(f->rm, load_image(f, files[i].name, "rm.channels=3", file));
        assert_int_equal(image->size, 6);
        assert_memory_equal(image->pixels, "\1\2\3\4\5\6", 6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(every_format_gives_stb_images_pixels_for_every_param),
        WITH_MANAGER(a_files_own_channels_and_depth_can_be_asked_for),
        WITH_MANAGER(premultiplying_rounds_to_the_nearest_at_every_depth),
        WITH_MANAGER(a_bad_param_value_is_refused_by_name),
        WITH_MANAGER(content_beats_a_wrong_or_missing_extension),
        WITH_MANAGER(an_untidy_tga_loads_by_its_extension_and_claims_no_other_file),
        WITH_MANAGER(what_is_no_image_or_another_kind_is_named),
        WITH_MANAGER(pnm_samples_are_big_endian_and_stretched_from_their_maximum),
        WITH_MANAGER(a_side_beyond_the_limit_fails_before_any_large_allocation),
        WITH_MANAGER(a_file_that_is_cut_short_fails_in_every_format),
        WITH_MANAGER(damage_that_breaks_stb_image_does_not_reach_it),
        WITH_MANAGER(a_jpeg_whose_scan_ends_inside_a_code_is_survived),
        WITH_MANAGER(a_colour_beyond_the_palette_never_shows_other_memory),
        WITH_MANAGER(a_gif_whose_blocks_stb_image_would_misread_is_refused),
        WITH_EACH_MANAGER(a_hosts_own_type_gets_an_image_in_its_finalize),
        WITH_MANAGER(loads_survive_lack_of_memory),
        WITH_MANAGER(an_indexed_tga_and_a_top_down_bmp_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
