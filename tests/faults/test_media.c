/* Faults while decoding images and sounds. */
#include "samples.h"
#include "stage.h"

/* ---- Images ---- */

static struct sample {
    const char *name;
    uint8_t pixels[24 * 17 * 4];
} samples[SAMPLE_IMAGES];

static void open_trusted(stage *s, const char *folder)
{
    open_manager(s, NULL);
    MAKE(s, rm_mount_dir(s->rm, folder, &(rm_mount_desc){.trusted = true}).bits);
}

static void write_images(stage *s)
{
    open_trusted(s, scratch_make_folder(s->disk, "art"));
    rm_register_image(s->rm);
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        rm_writer file = sample_image(i, &samples[i].name);
        char path[64];
        (void)snprintf(path, sizeof path, "art/%s", samples[i].name);
        scratch_write(s->disk, path, file.data, file.size);
        rm_writer_free(&file);
        const rm_image *image = rm_get(s->rm, must_load(s, "image", samples[i].name));
        memcpy(samples[i].pixels, image->pixels, sizeof samples[i].pixels);
    }
}

static void assert_shows_sample(stage *s, size_t index, const char *subsystem)
{
    rm_request request = {rm_find_type(s->rm, "image"), samples[index].name, .subsystem = subsystem};
    const rm_image *image = rm_get(s->rm, must_load_ex(s, request));
    assert_int_equal(image->size, sizeof samples[index].pixels);
    assert_true(memcmp(image->pixels, samples[index].pixels, image->size) == 0);
}

static void load_images(stage *s, size_t first, size_t step, const char *subsystem)
{
    open_trusted(s, "art");
    rm_register_image(s->rm);
    let_faults_in(s);
    for (size_t i = first; i < SAMPLE_IMAGES; i += step)
        assert_shows_sample(s, i, subsystem);
}

static void images_are_decoded(stage *s)
{
    load_images(s, 4, 1, NULL); /* every format, and PNG once */
}

static void images_are_decoded_by_stb(stage *s)
{
    load_images(s, 1, 6, "stb"); /* PNG, TGA, PSD */
}

#if RMI_HAS_PACK
static void cook_images(stage *s)
{
    write_images(s);
    assert_ok(
        rm_pack_build("art.rmpak", &(rm_pack_desc){.folder = "art", .cooker = rm_cook_image, .trusted = true}, NULL));
}

static void cooked_images_are_read(stage *s)
{
    open_manager(s, NULL);
    rm_register_image(s->rm);
    MAKE(s, rm_mount_pack(s->rm, "art.rmpak", NULL).bits);
    let_faults_in(s);
    assert_shows_sample(s, 0, NULL);
    assert_shows_sample(s, 3, NULL); /* of another depth */
}
#endif

/* ---- Sounds ---- */

#define FRAMES 3000

static const char *const sound_names[] = {"a.wav", "a.ogg"};
static int16_t sounds[2][FRAMES];

static void write_sounds(stage *s)
{
    for (int i = 0; i < FRAMES; i++)
        sounds[0][i] = (int16_t)(i * 7);
    rm_writer file = sample_wav((wav_shape){1, 1, 16}, sounds[0], sizeof sounds[0]);
    scratch_write(s->disk, "sounds/a.wav", file.data, file.size);
    rm_writer_free(&file);
#if HAS_VORBIS_ENCODER
    append_ogg(&file, 1, FRAMES);
    scratch_write(s->disk, "sounds/a.ogg", file.data, file.size);
    rm_writer_free(&file);
    open_manager(s, "sounds");
    rm_register_sound(s->rm);
    memcpy(sounds[1], ((const rm_sound *)rm_get(s->rm, must_load(s, "sound", "a.ogg")))->samples, sizeof sounds[1]);
#endif
}

static rm_result read_from(rm_sound_stream *stream, uint64_t frame, int16_t *buffer, size_t *got)
{
    rm_result result = rm_sound_seek(stream, frame);
    return result == RM_OK ? rm_sound_read(stream, buffer, FRAMES, got) : result;
}

static void sounds_are_decoded_and_streamed(stage *s)
{
    open_manager(s, "sounds");
    rm_register_sound(s->rm);
    let_faults_in(s);
    for (size_t i = 0; i < 1 + HAS_VORBIS_ENCODER; i++) {
        const rm_sound *sound = rm_get(s->rm, must_load(s, "sound", sound_names[i]));
        assert_true(sound->frames == FRAMES && memcmp(sound->samples, sounds[i], sizeof sounds[i]) == 0);
        rm_sound_stream *stream = NULL;
        MAKE(s, stream = rm_sound_open(s->rm, sound_names[i]));
        int16_t rest[FRAMES];
        size_t got = 0;
        STEP(s, read_from(stream, 1000, rest, &got));
        assert_true(got == FRAMES - 1000 && memcmp(rest, sounds[i] + 1000, got * sizeof *rest) == 0);
        rm_sound_close(stream);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHAPTER(write_images, images_are_decoded),
        CHAPTER(write_images, images_are_decoded_by_stb),
#if RMI_HAS_PACK
        CHAPTER(cook_images, cooked_images_are_read),
#endif
        CHAPTER(write_sounds, sounds_are_decoded_and_streamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
