/* The formats that other libraries decode, on files that their own tools wrote. */
#include "check.h"

#define TONE_FRAMES 4800
#define TONE_PERIOD 48

/* The suite's samples. Beside each are the pixels that another decoder gives. */
static void check_sample_image(stage *s, const char *name, int tolerance)
{
    char pixels_name[64];
    snprintf(pixels_name, sizeof pixels_name, "pixels/%s.rgba", name);
    CHECK(rm_mount_dir(s->rm, IMAGES, NULL).bits);
    rm_handle decoded = rm_acquire_async(s->rm, rm_register_image(s->rm), name);
    rm_handle stored = rm_acquire(s->rm, rm_register_blob(s->rm), pixels_name);
    UPDATE_UNTIL(s, rm_status(s->rm, decoded) != RM_PENDING);
    const rm_image *image = rm_get(s->rm, decoded);
    const rm_bytes *expected = rm_get(s->rm, stored);
    CHECK(image && expected && image->size == expected->size);
    const uint8_t *ours = image->pixels, *theirs = expected->data;
    for (size_t i = 0; i < image->size; i++)
        CHECK(abs(ours[i] - theirs[i]) <= tolerance || (ours[i | 3] == 0 && theirs[i | 3] == 0));
    CHECK(rm_release(s->rm, decoded) == RM_OK && rm_release(s->rm, stored) == RM_OK);
}

static void a_jpeg_is_decoded_and_a_broken_one_refused(stage *s)
{
    check_sample_image(s, "progressive.jpg", 2);
    /* The library reports this through longjmp, which some platforms have to imitate. */
    put_bytes(s, "broken.jpg", "\xFF\xD8\xFF\xDB\x00\x01\xFF\xD9", 8);
    mount_folder(s, (rm_mount_desc){0});
    rm_handle broken = rm_acquire_async(s->rm, rm_register_image(s->rm), "broken.jpg");
    UPDATE_UNTIL(s, rm_status(s->rm, broken) != RM_PENDING);
    CHECK(rm_status(s->rm, broken) == RM_ERR_CORRUPT);
    CHECK_OK(rm_release(s->rm, broken));
}

static void a_webp_is_decoded(stage *s)
{
    check_sample_image(s, "lossless.webp", 0);
    check_sample_image(s, "lossy-alpha.webp", 0);
}

static void a_gif_is_decoded(stage *s)
{
    check_sample_image(s, "interlaced.gif", 0);
}

/* Each file is a tenth of a second of a sine of 1 kHz, at half of the full scale: from SoX, through oggenc, opusenc or
 * flac. */
static void check_tone(stage *s, const char *name, int tolerance)
{
    static const int quarters[] = {0, 16384, 0, -16384};
    CHECK(rm_mount_dir(s->rm, SOUNDS, NULL).bits);
    rm_handle handle = rm_acquire_async(s->rm, rm_register_sound(s->rm), name);
    UPDATE_UNTIL(s, rm_status(s->rm, handle) != RM_PENDING);
    const rm_sound *sound = rm_get(s->rm, handle);
    CHECK(sound && sound->frames == TONE_FRAMES && sound->channels == 1 && sound->sample_rate == 48000);
    for (size_t i = 40; i < 360; i++) /* a lossy codec blurs both ends */
        CHECK(abs(sound->samples[i * TONE_PERIOD / 4] - quarters[i % 4]) <= tolerance);
    CHECK_OK(rm_release(s->rm, handle));
}

static void vorbis_is_decoded(stage *s)
{
    check_tone(s, "tone.ogg", 1000);
}

static void opus_is_decoded(stage *s)
{
    check_tone(s, "tone.opus", 1000);
}

static void flac_is_decoded(stage *s)
{
    check_tone(s, "tone.flac", 1);
}

const check codec_checks[] = {
    CHECK_IF(RMI_HAS_JPEG, a_jpeg_is_decoded_and_a_broken_one_refused),
    CHECK_IF(RMI_HAS_WEBP, a_webp_is_decoded),
    CHECK_IF(RMI_HAS_GIF, a_gif_is_decoded),
    CHECK_IF(RMI_HAS_VORBIS, vorbis_is_decoded),
    CHECK_IF(RMI_HAS_OPUS, opus_is_decoded),
    CHECK_IF(RMI_HAS_FLAC, flac_is_decoded),
    {0},
};
