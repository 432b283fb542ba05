/* What the tests of images share. */
#ifndef IMAGES_H
#define IMAGES_H

#include "media.h"

#define BYTES(literal) ((rm_bytes){literal, sizeof(literal) - 1})
#define SAMPLES_FOLDER PROJECT_ROOT "/tests/suite/types/image/samples"

/* From a mount that is not trusted. */
static inline rm_handle load_image(fixture *f, const char *name, const char *params, rm_bytes file)
{
    return load_bytes(f->rm, (rm_request){.type = rm_register_image(f->rm), .name = name, .params = params}, file);
}

/* Whether this build has a reader in the subsystem "fast" for a file's extension. */
static inline bool has_fast_reader(const char *name)
{
    static const struct {
        const char *extension;
        bool built;
    } optional[] = {{".jpg", RMI_HAS_JPEG}, {".webp", RMI_HAS_WEBP}, {".gif", RMI_HAS_GIF}, {".psd", false}};
    for (size_t i = 0; i < COUNT(optional); i++)
        if (strstr(name, optional[i].extension))
            return optional[i].built;
    return true;
}

/* One of sample_image's files. */
static inline rm_writer sample_named(const char *wanted)
{
    for (size_t i = 0;; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        if (strcmp(name, wanted) == 0)
            return file;
        rm_writer_free(&file);
    }
}

/* A file of the folder `samples`, which other programs wrote. */
static inline rm_writer stored_sample(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", SAMPLES_FOLDER, name);
    size_t size;
    char *data = slurp_file(path, &size);
    rm_writer file = {0};
    rm_write_bytes(&file, data, size);
    free(data);
    return file;
}

/* Checks an image against what another program decoded from a stored sample, and releases it. */
static inline void assert_shows_sample(fixture *f, rm_handle handle, const char *name)
{
    char pixels_name[64];
    snprintf(pixels_name, sizeof pixels_name, "pixels/%s.rgba", name);
    rm_writer expected = stored_sample(pixels_name);
    const rm_image *image = data_of(f->rm, handle);
    assert_true(image->width == 24 && image->height == 17 && image->size == expected.size);
    int tolerance = strstr(name, ".jpg") ? 2 : 0;
    const uint8_t *pixels = image->pixels;
    for (size_t i = 0; i < image->size; i++) {
        bool hidden = pixels[i | 3] == 0 && expected.data[i | 3] == 0;
        if (!hidden && abs(pixels[i] - expected.data[i]) > tolerance)
            fail_msg("%s has %d in byte %zu, not %d", name, pixels[i], i, expected.data[i]);
    }
    rm_writer_free(&expected);
    assert_ok(rm_release(f->rm, handle));
}

/* Checks all of an image's bytes, and releases it. */
static inline void assert_pixels(fixture *f, rm_handle handle, rm_bytes expected)
{
    const rm_image *image = data_of(f->rm, handle);
    assert_int_equal(image->size, expected.size);
    assert_memory_equal(image->pixels, expected.data, expected.size);
    assert_ok(rm_release(f->rm, handle));
}

#define NUMBERS(type, ...) ((rm_bytes){(type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})})

#endif
