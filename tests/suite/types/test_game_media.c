/* The images and sounds of two real games, where Debian's supertux-data and pingus-data are installed. */
#include "media.h"

#include <unistd.h>

#define SUPERTUX "/usr/share/games/supertux2"
#define PINGUS "/usr/share/games/pingus"

typedef struct game {
    rm_manager *rm;
    const char *folder;
    size_t files;
} game;

static game mount_game(void **state, const char *folder)
{
    fixture *f = *state;
    if (access(folder, R_OK) != 0)
        skip_because("supertux-data or pingus-data is not installed");
    assert_true(rm_mount_dir(f->rm, folder, &(rm_mount_desc){.trusted = true}).bits);
    return (game){f->rm, folder, 0};
}

/* JPEG decoders may differ a little in their rounding and in how they enlarge the colour planes. */
static void assert_near_stb(rm_manager *rm, rm_handle handle, rm_bytes file)
{
    const rm_image *image = data_of(rm, handle);
    int channels = 4, width, height;
    uint8_t *expected = reference_pixels(file, 1, false, &channels, &width, &height);
    assert_true(expected && (int)image->width == width && (int)image->height == height);
    size_t difference = 0;
    for (size_t i = 0; i < image->size; i++)
        difference += (size_t)abs(((const uint8_t *)image->pixels)[i] - expected[i]);
    assert_true(difference < image->size / 4);
    free(expected);
    assert_ok(rm_release(rm, handle));
}

static bool check_image(const rm_entry *entry, void *context)
{
    game *g = context;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", g->folder, entry->name);
    size_t size;
    char *file = slurp_file(path, &size);
    rm_handle handle = rm_acquire(g->rm, rm_register_image(g->rm), entry->name);
    if ((uint8_t)file[0] == 0xff)
        assert_near_stb(g->rm, handle, (rm_bytes){file, size});
    else
        assert_like_stb(g->rm, handle, (rm_bytes){file, size}, DEFAULT_PIXELS);
    free(file);
    rm_collect(g->rm);
    g->files++;
    return true;
}

static size_t check_images(game g)
{
    assert_ok(rm_list(g.rm, "**/*.png", check_image, &g));
    assert_ok(rm_list(g.rm, "**/*.jpg", check_image, &g));
    return g.files;
}

static void every_supertux_image_has_stb_images_pixels(void **state)
{
    assert_true(check_images(mount_game(state, SUPERTUX)) > 2000);
}

static void every_pingus_image_has_stb_images_pixels(void **state)
{
    assert_true(check_images(mount_game(state, PINGUS)) > 500);
}

/* Its pages give positions that are up to a frame off the samples that they hold, and a seek has to trust them. */
#define MISNUMBERED "music/misc/christmas_theme.ogg"

/* Streams the last second, which has to match the whole sound's. */
static void check_ending(game *g, const char *name, const rm_sound *whole)
{
    static int16_t ending[44100 * 2];
    rm_sound_stream *stream = rm_sound_open(g->rm, name);
    if (!stream)
        fail_msg("%s", rm_last_message());
    rm_sound info = rm_sound_info(stream);
    assert_true(info.frames > 0 && info.channels <= 2);
    size_t count = info.frames < 44100 ? (size_t)info.frames : 44100, got;
    assert_ok(rm_sound_seek(stream, info.frames - count));
    assert_ok(rm_sound_read(stream, ending, 44100, &got));
    assert_int_equal(got, count);
    if (strcmp(name, MISNUMBERED) != 0)
        assert_memory_equal(ending, whole->samples + (info.frames - count) * info.channels, got * info.channels * 2);
    rm_sound_close(stream);
}

static bool check_sound(const rm_entry *entry, void *context)
{
    game *g = context;
    rm_handle handle = rm_acquire(g->rm, rm_register_sound(g->rm), entry->name);
    check_ending(g, entry->name, data_of(g->rm, handle));
    assert_ok(rm_release(g->rm, handle));
    rm_collect(g->rm);
    g->files++;
    return true;
}

static void every_supertux_sound_decodes_whole_and_streamed(void **state)
{
    game g = mount_game(state, SUPERTUX);
    assert_ok(rm_list(g.rm, "**/*.wav", check_sound, &g));
    assert_ok(rm_list(g.rm, "**/*.ogg", check_sound, &g));
    assert_true(g.files > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(every_supertux_image_has_stb_images_pixels),
        WITH_MANAGER(every_pingus_image_has_stb_images_pixels),
        WITH_MANAGER(every_supertux_sound_decodes_whole_and_streamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
