/* The seeds and the checks of the image readers' fuzz targets. */
#include "image_check.h"

#include "one_file.h"
#include "samples.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void add_image_seeds(const char *ending)
{
    for (size_t i = 0; i < SAMPLE_IMAGES; i++) {
        const char *name;
        rm_writer file = sample_image(i, &name);
        if (strstr(name, ending))
            fuzz_add_seed(file.data, file.size);
        rm_writer_free(&file);
    }
    char pattern[4096];
    (void)snprintf(pattern, sizeof pattern, "%s/*%s", IMAGE_SAMPLES, ending);
    glob_t found = {0};
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            fuzz_add_seed_file(found.gl_pathv[i]);
    globfree(&found);
}

static void *allocate_filled(size_t size, size_t alignment, void *fill)
{
    void *memory = NULL;
    if (posix_memalign(&memory, alignment < 16 ? 16 : alignment, size) != 0)
        return NULL;
    return memset(memory, *(const int *)fill, size);
}

static void free_filled(void *memory, size_t size, void *fill)
{
    (void)size, (void)fill;
    free(memory);
}

/* Its fresh memory is filled with one byte, so that two of them show what a reader leaves unwritten. */
static rm_manager *filling_manager(const uint8_t *data, size_t size, int *fill)
{
    rm_manager *rm = rm_create(&(rm_config){
        .allocator = {allocate_filled, free_filled, fill}, .log = ignore_log, .limits.image_pixels = 1 << 16});
    FUZZ_CHECK(rm && rm_mount_memory(rm, &(rm_memory_file){"input", data, size}, 1, NULL).bits);
    return rm;
}

void check_image(const uint8_t *data, size_t size, const char *mimetype)
{
    static const char *const params[] = {"rm.channels=file;rm.depth=file;rm.flip", "rm.depth=float;rm.premultiply",
                                         "rm.channels=2;rm.depth=16;rm.gamma=1", "rm.channels=3;rm.orient=0"};
    int fills[2] = {0x55, 0xaa};
    rm_manager *managers[2];
    const rm_image *plain[2];
    rm_request request = {.mimetype = mimetype};
    for (int i = 0; i < 2; i++) {
        managers[i] = filling_manager(data, size, &fills[i]);
        request.type = rm_register_image(managers[i]);
        plain[i] = load_input(managers[i], request);
    }
    request.params = params[size ? data[size - 1] % 4 : 0];
    const rm_image *other = load_input(managers[1], request);

    FUZZ_CHECK(!plain[0] == !plain[1]);
    if (plain[0])
        FUZZ_CHECK(plain[0]->size == plain[1]->size && memcmp(plain[0]->pixels, plain[1]->pixels, plain[0]->size) == 0);
    /* A JPEG's lost data may change no pixel in one layout, and some in another. */
    FUZZ_CHECK(!plain[0] == !other || strcmp(mimetype, "image/jpeg") == 0);
    if (plain[0] && other)
        FUZZ_CHECK(other->size == plain[0]->size / 4 * rm_pixel_size(other->format));
    rm_destroy(managers[0]);
    rm_destroy(managers[1]);
}
