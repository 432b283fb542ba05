/* Images and sounds that ask for too much are refused at once and in little memory. */
#include "bombs.h"
#include "capped.h"
#include "media.h"

/* Frees the file. */
static void assert_image_refused(const char *name, const char *subsystem, rm_writer file, rm_result result,
                                 const char *words)
{
    loaded_file image = {rm_register_image, name, bytes_of(&file), subsystem};
    assert_refused_cheaply(try_loading, &image, result, words);
    rm_writer_free(&file);
}

/* ---- Huge images ---- */

static void put_side(uint8_t *at, uint32_t side, bool big_endian)
{
    at[big_endian] = (uint8_t)side;
    at[!big_endian] = (uint8_t)(side >> 8);
}

static rm_writer written(const char *format, uint32_t side)
{
    char text[128];
    rm_writer file = {0};
    rm_write_bytes(&file, text, (size_t)snprintf(text, sizeof text, format, (unsigned)side, (unsigned)side));
    return file;
}

/* The first sample with an extension, whose header then claims that size. */
static rm_writer claiming(const char *extension, uint32_t side)
{
    if (strcmp(extension, ".ppm") == 0)
        return written("P6 %u %u 255 xyz", side);
    if (strcmp(extension, ".hdr") == 0)
        return written("#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n-Y %u +X %u\nwxyz", side);
    const char *name = "";
    rm_writer file = {0};
    for (size_t i = 0; !strstr(name, extension); i++) {
        rm_writer_free(&file);
        file = sample_image(i, &name);
    }
    /* Where the lower 16 bits of the two sides are. Those of JPEG count from its frame's marker. */
    static const struct {
        const char *extension;
        size_t first, second;
        bool big_endian;
    } places[] = {{".png", 18, 22, true}, {".jpg", 5, 7, true}, {".psd", 16, 20, true},
                  {".tga", 12, 14},       {".bmp", 18, 22},     {".gif", 6, 8}};
    uint8_t *start = strstr(name, ".jpg") ? memmem(file.data, file.size, "\xff\xc0", 2) : file.data;
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (strcmp(places[i].extension, extension) == 0) {
            put_side(start + places[i].first, side, places[i].big_endian);
            put_side(start + places[i].second, side, places[i].big_endian);
        }
    }
    if (strstr(name, ".png"))
        mend_png_checksums(file.data, file.size);
    return file;
}

static void a_huge_image_is_refused_in_every_format(void **state)
{
    (void)state;
    static const char *const extensions[] = {".png", ".jpg", ".psd", ".tga", ".bmp", ".gif", ".ppm", ".hdr"};
    assert_image_refused(".png", NULL, claiming(".png", 16385), RM_ERR_LIMIT, "image_side");
    assert_image_refused(".png", NULL, claiming(".png", 16384), RM_ERR_CORRUPT, "can't hold");
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        assert_image_refused(extensions[i], "stb", claiming(extensions[i], 16385), RM_ERR_LIMIT, "image_side");
        /* Within the limit, but the file doesn't have the pixels. */
        assert_image_refused(extensions[i], "stb", claiming(extensions[i], 16384), RM_ERR_CORRUPT, " file");
    }
}

/* ---- Bombs ---- */

static void assert_png_refused(rm_writer stream, const char *words)
{
    const char *subsystems[] = {NULL, "stb"};
    for (size_t i = 0; i < 2; i++)
        assert_image_refused("a.png", subsystems[i],
                             sample_png_around((png_shape){99, 99, .bits = 8}, bytes_of(&stream)), RM_ERR_CORRUPT,
                             words);
    rm_writer_free(&stream);
}

static void a_png_with_far_more_data_than_pixels_is_refused(void **state)
{
    (void)state;
    assert_png_refused(zlib_bomb(GIB), "far more data");
}

static void a_png_that_stb_image_would_never_finish_is_refused(void **state)
{
    (void)state;
    assert_png_refused(endless_zlib_stream(), "the PNG file");
}

static void a_gif_with_far_more_codes_than_pixels_or_far_fewer_is_refused(void **state)
{
    fixture *f = *state;
    rm_writer modest = gif_bomb(100, 1);
    rm_request request = {rm_register_image(f->rm), "a.gif"};
    assert_like_stb(f->rm, load_bytes(f->rm, request, bytes_of(&modest)), bytes_of(&modest), DEFAULT_PIXELS);
    rm_writer_free(&modest);
    assert_image_refused("a.gif", NULL, gif_bomb(1, 500000), RM_ERR_CORRUPT, "far more data");
    assert_image_refused("a.gif", NULL, gif_bomb(16384, 1), RM_ERR_CORRUPT, "cut short");
}

#if RMI_HAS_VORBIS

/* libvorbisfile 1.3.7 leaks the links so far when it gives up on a chain, and no call can free them. */
const char *__lsan_default_suppressions(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions(void)
{
    return "leak:libvorbis";
}

static void assert_ogg_refused(ogg_shape shape, rm_result result, const char *words)
{
    rm_writer file = ogg_bomb(shape);
    loaded_file sound = {rm_register_sound, "a.ogg", bytes_of(&file)};
    assert_refused_cheaply(try_loading, &sound, result, words);
    rm_writer_free(&file);
}

static void a_modest_ogg_from_the_same_hand_loads(void **state)
{
    fixture *f = *state;
    save_sample(f, "a.ogg", ogg_bomb((ogg_shape){100, .codebooks = 2, .entry_bits = 12, .frames = 128}));
    const rm_sound *sound = data_of(f->rm, rm_acquire(f->rm, rm_register_sound(f->rm), "a.ogg"));
    assert_int_equal(sound->frames, 100 * 128);
}

static void an_ogg_that_claims_too_many_frames_is_refused(void **state)
{
    (void)state;
    assert_ogg_refused((ogg_shape){1, 1, 1, .frames = GIB / 16}, RM_ERR_CORRUPT, "length that it can't hold");
    assert_ogg_refused((ogg_shape){1, 1, 1, .frames = GIB / 7, .padding = 60000}, RM_ERR_LIMIT, "file_bytes");
}

static rm_result try_seeking_halfway(rm_manager *rm, const void *file)
{
    rm_sound_stream *sound = rm_mount_memory(rm, file, 1, NULL).bits ? rm_sound_open(rm, "a.ogg") : NULL;
    if (!sound)
        return rm_last_result();
    int16_t frame[8];
    size_t got;
    rm_result result = rm_sound_seek(sound, rm_sound_info(sound).frames / 2);
    if (result == RM_OK)
        result = rm_sound_read(sound, frame, 1, &got);
    rm_sound_close(sound);
    return result;
}

static void a_seek_to_a_frame_that_only_a_page_claims_fails(void **state)
{
    (void)state;
    rm_writer file = ogg_bomb((ogg_shape){1, 1, 1, .frames = GIB / 7, .padding = 60000});
    rm_memory_file mounted = {"a.ogg", file.data, file.size};
    assert_refused_cheaply(try_seeking_halfway, &mounted, RM_ERR_CORRUPT, "the Ogg file");
    rm_writer_free(&file);
}

/* libvorbis 1.3.7 overflows the stack on the first, and takes a gigabyte for the second. */
static void an_ogg_with_huge_codebooks_or_an_endless_chain_is_refused(void **state)
{
    (void)state;
    assert_ogg_refused((ogg_shape){1, .codebooks = 1, .entry_bits = 22, .frames = 128}, RM_ERR_LIMIT, "codebooks");
    assert_ogg_refused((ogg_shape){128, .codebooks = 256, .entry_bits = 15, .frames = 128}, RM_ERR_LIMIT, "codebooks");
    assert_ogg_refused((ogg_shape){5000, 1, 1, .frames = 128}, RM_ERR_LIMIT, "chain of more than 1024");
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_huge_image_is_refused_in_every_format),
        cmocka_unit_test(a_png_with_far_more_data_than_pixels_is_refused),
        cmocka_unit_test(a_png_that_stb_image_would_never_finish_is_refused),
        WITH_MANAGER(a_gif_with_far_more_codes_than_pixels_or_far_fewer_is_refused),
#if RMI_HAS_VORBIS
        WITH_MANAGER(a_modest_ogg_from_the_same_hand_loads),
        cmocka_unit_test(an_ogg_that_claims_too_many_frames_is_refused),
        cmocka_unit_test(a_seek_to_a_frame_that_only_a_page_claims_fails),
        cmocka_unit_test(an_ogg_with_huge_codebooks_or_an_endless_chain_is_refused),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
