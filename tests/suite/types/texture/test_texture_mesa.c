/* Textures as a real OpenGL decodes them: Mesa's software renderer, with the names that rm_texture_format_of gives. */
#include "cook_once.h"
#include "textures.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/osmesa.h>

#include <math.h>

#ifndef __clang_analyzer__
#define STB_DXT_IMPLEMENTATION
#endif
#include <stb_dxt.h>

#define MOST_SIDE 256

static uint8_t drawn[MOST_SIDE * MOST_SIDE * 4];

/* Draws level 0, texel for pixel, into `drawn`. sRGB values are left as they are stored. */
static void draw(const rm_texture *t, const void *bytes)
{
    assert_true(t->width <= MOST_SIDE && t->height <= MOST_SIDE);
    GLsizei width = (GLsizei)t->width, height = (GLsizei)t->height;
    assert_true(OSMesaMakeCurrent(OSMesaGetCurrentContext(), drawn, GL_UNSIGNED_BYTE, width, height));
    glViewport(0, 0, width, height);
    rm_texture_format format = rm_texture_format_of(t->vk_format);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (format.gl_format)
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format.gl_internal_format, width, height, 0, format.gl_format,
                     format.gl_type, bytes);
    else
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, format.gl_internal_format, width, height, 0,
                               (GLsizei)rm_texture_level_size(t, 0), bytes);
    static const GLint sources[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};
    for (GLenum i = 0; i < 4; i++)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_R + i,
                        sources[strcspn("rgba01", (char[]){t->swizzle[i], 0})]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE); /* GL_REPLACE would drop a swizzled alpha */
    glEnable(GL_TEXTURE_2D);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        glTexCoord2i(corner % 2, corner / 2);
        glVertex2i(corner % 2 * 2 - 1, corner / 2 * 2 - 1);
    }
    glEnd();
    glFinish();
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

/* ---- Files with a reference picture ---- */

typedef struct corpus_run {
    rm_manager *rm;
    size_t compared;
} corpus_run;

static bool compare_with_picture(const rm_entry *entry, void *context)
{
    corpus_run *run = context;
    /* Signed values are drawn clamped. The pictures of the others have been unpremultiplied, or rearranged. */
    if (strstr(entry->name, "SNORM") || strstr(entry->name, "DXT2") || strstr(entry->name, "DXT4") ||
        strstr(entry->name, "BC3n"))
        return true;
    char name[256];
    snprintf(name, sizeof name, "%.*s.dds", (int)strlen(entry->name) - 4, entry->name);
    rm_handle texture = rm_acquire(run->rm, rm_register_texture(run->rm), name);
    rm_handle picture = rm_acquire(run->rm, rm_register_image(run->rm), entry->name);
    const rm_texture *t = data_of(run->rm, texture);
    const rm_image *expected = data_of(run->rm, picture);
    assert_true(t->width == expected->width && t->height == expected->height);
    draw(t, t->level[0].data);

    /* The pictures show one channel as gray, and two in a way of their own. */
    rm_texture_format format = rm_texture_format_of(t->vk_format);
    bool at_most_two =
        format.gl_format == GL_RED || format.gl_format == GL_RG || strstr(name, "BC4") || strstr(name, "BC5");
    size_t step = at_most_two ? 4 : 1, first = strstr(name, " A8_") ? 3 : 0;
    for (size_t i = first; i < expected->size; i += first ? 4 : step)
        if (abs(drawn[i] - ((const uint8_t *)expected->pixels)[i]) > 2)
            fail_msg("%s has %d in byte %zu, not %d", name, drawn[i], i, ((const uint8_t *)expected->pixels)[i]);
    assert_ok(rm_release(run->rm, texture));
    assert_ok(rm_release(run->rm, picture));
    run->compared++;
    return true;
}

static void dds_files_draw_as_their_reference_pictures(void **state)
{
    fixture *f = *state;
    corpus_run run = {f->rm};
    assert_true(rm_mount_dir(f->rm, corpus_path("dds/image-dds"), NULL).bits);
    assert_ok(rm_list(f->rm, "*/*.png", compare_with_picture, &run));
    print_message("%zu compared\n", run.compared);
    assert_true(run.compared > 50);
}

/* Khronos's tool made all of these from one picture, so they may differ only by each format's loss. */
static void ktx2_files_of_one_picture_draw_alike_in_every_format(void **state)
{
    fixture *f = *state;
    static const struct {
        const char *format;
        size_t channels;
    } cases[] = {{"rgba8", 4}, {"astc", 4},    {"bc7", 4}, {"bc3", 4},    {"etc-rgba", 4},
                 {"bc1", 3},   {"etc-rgb", 3}, {"bc4", 1}, {"eac-r11", 1}};
    assert_true(rm_mount_dir(f->rm, corpus_path("ktx/ktx2-transcoded"), NULL).bits);
    rm_bytes plain = {0};
    for (size_t c = 0; c < COUNT(cases); c++) {
        char name[80];
        snprintf(name, sizeof name, "output_R8G8B8A8_UNORM_2D_UASTC_to_%s.ktx2", cases[c].format);
        const rm_texture *t = data_of(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_texture(f->rm), name)));
        plain = c == 0 ? t->level[0] : plain;
        draw(t, t->level[0].data);
        size_t difference = 0;
        for (size_t i = 0; i < plain.size; i++)
            difference += i % 4 < cases[c].channels ? (size_t)abs(drawn[i] - ((const uint8_t *)plain.data)[i]) : 0;
        print_message("%s differs by %.1f a sample\n", cases[c].format,
                      (double)difference * 4 / (double)(plain.size * cases[c].channels));
        assert_true(difference < 8 * plain.size / 4 * cases[c].channels);
    }
}

/* ---- The cooker's quality ---- */

static double psnr(const rm_image *image, size_t channels)
{
    double squares = 0;
    for (size_t i = 0; i < image->size; i++)
        squares += i % 4 < channels ? pow(drawn[i] - ((const uint8_t *)image->pixels)[i], 2) : 0;
    return 10 * log10(255.0 * 255 * image->width * image->height * (double)channels / squares);
}

static void compress_with_stb(uint8_t *out, const rm_image *image, size_t channels)
{
    size_t stored = channels < 3 ? channels : 4, across = image->width / 4;
    for (size_t block = 0; block < across * (image->height / 4); block++, out += channels % 2 ? 8 : 16) {
        _Alignas(4) uint8_t texels[64];
        for (size_t i = 0; i < 16; i++) {
            size_t pixel = (block / across * 4 + i / 4) * image->width + block % across * 4 + i % 4;
            memcpy(texels + i * stored, (const uint8_t *)image->pixels + pixel * 4, stored);
        }
        if (channels >= 3)
            stb_compress_dxt_block(out, texels, channels == 4, STB_DXT_HIGHQUAL);
        else
            (channels == 1 ? stb_compress_bc4_block : stb_compress_bc5_block)(out, texels);
    }
}

static void cooked_blocks_are_within_half_a_decibel_of_stb_dxts_best(void **state)
{
    fixture *f = *state;
    size_t size;
    char *png = slurp_file(PROJECT_ROOT "/examples/assets/ui/logo.png", &size);
    rm_request request = {rm_register_image(f->rm), "logo.png"};
    const rm_image *image = data_of(f->rm, fixture_hold(f, load_bytes(f->rm, request, (rm_bytes){png, size})));
    static const char *const formats[] = {"bc4", "bc5", "bc1", "bc3"};
    for (size_t channels = 1; channels <= 4; channels++) {
        cooked_file cooked;
        cook_options options = {.settings = (const char *const[]){"format", formats[channels - 1], NULL}};
        assert_ok(cook_once(rm_cook_texture, "logo.png", (rm_bytes){png, size}, options, &cooked));
        rm_handle handle = load_texture(f, "logo.ktx2", NULL, (rm_bytes){cooked.data, cooked.size});
        const rm_texture *t = data_of(f->rm, handle);
        draw(t, t->level[0].data);
        double ours = psnr(image, channels);
        static uint8_t blocks[MOST_SIDE * MOST_SIDE];
        compress_with_stb(blocks, image, channels);
        draw(t, blocks);
        print_message("%s: %.2f dB, and %.2f dB for stb_dxt\n", formats[channels - 1], ours, psnr(image, channels));
        assert_true(ours > 25 && ours > psnr(image, channels) - 0.5);
        assert_ok(rm_release(f->rm, handle));
        rm_collect(f->rm);
        free(cooked.data);
    }
    free(png);
}

int main(void)
{
    OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, 0, 0, 0, NULL);
    if (!context || !OSMesaMakeCurrent(context, drawn, GL_UNSIGNED_BYTE, MOST_SIDE, MOST_SIDE))
        return 1;
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(dds_files_draw_as_their_reference_pictures),
        WITH_MANAGER(ktx2_files_of_one_picture_draw_alike_in_every_format),
        WITH_MANAGER(cooked_blocks_are_within_half_a_decibel_of_stb_dxts_best),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    OSMesaDestroyContext(context);
    return failures;
}
