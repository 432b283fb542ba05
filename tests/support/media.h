/* What the tests of the ready-made types share. */
#ifndef MEDIA_H
#define MEDIA_H

#include "samples.h"
#include "support.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Mounts one file from memory, and loads it. The bytes must outlive the data. */
static inline rm_handle load_bytes(rm_manager *rm, rm_request request, rm_bytes bytes)
{
    /* A name of its own each time, so that nothing comes from the cache. */
    static unsigned serial;
    char name[128];
    snprintf(name, sizeof name, "%u/%s", serial++, request.name);
    request.name = name;
    rm_mount mount = rm_mount_memory(rm, &(rm_memory_file){name, bytes.data, bytes.size}, 1, NULL);
    assert_true(mount.bits);
    rm_handle handle = rm_acquire_ex(rm, &request);
    assert_true(handle.bits);
    return handle;
}

static inline const void *data_of(rm_manager *rm, rm_handle handle)
{
    if (rm_status(rm, handle) != RM_OK)
        fail_msg("%s", rm_message(rm, handle));
    return rm_get(rm, handle);
}

static inline void assert_failed(rm_manager *rm, rm_handle handle, rm_result result, const char *part)
{
    assert_contains(rm_message(rm, handle), part);
    assert_result(rm_status(rm, handle), result);
    assert_ok(rm_release(rm, handle));
}

/* Writes a file into the fixture's folder, and frees it. */
static inline void save_sample(fixture *f, const char *name, rm_writer file)
{
    scratch_write(f->folder, name, file.data, file.size);
    rm_writer_free(&file);
}

/* One of every mix of rm.channels, rm.depth and rm.flip. */
typedef struct pixel_request {
    int channels, sample_size; /* 0 channels: the file's */
    bool flip;
    char params[64];
} pixel_request;

#define PIXEL_REQUESTS 30
#define DEFAULT_PIXELS ((pixel_request){4, 1, false, ""})

static inline pixel_request pixel_request_at(int index)
{
    static const char *const channels[] = {"file", "1", "2", "3", "4"}, *const depths[] = {"8", "16", "float"};
    pixel_request request = {index % 5, 1 << (index / 5 % 3), index >= 15, ""};
    snprintf(request.params, sizeof request.params, "rm.channels=%s;rm.depth=%s;rm.flip=%d", channels[index % 5],
             depths[index / 5 % 3], request.flip);
    return request;
}

/* Checks an image against what stb_image makes of the file, and releases it. */
static inline void assert_like_stb(rm_manager *rm, rm_handle handle, rm_bytes file, pixel_request request)
{
    const rm_image *image = data_of(rm, handle);
    int width = 0, height = 0, channels = request.channels;
    void *expected = reference_pixels(file, request.sample_size, request.flip, &channels, &width, &height);
    assert_non_null(expected);
    assert_int_equal(image->width, width);
    assert_int_equal(image->height, height);
    assert_int_equal(rm_pixel_channels(image->format), channels);
    assert_int_equal(rm_pixel_size(image->format), channels * request.sample_size);
    assert_int_equal(image->size, (size_t)width * height * channels * request.sample_size);
    assert_int_equal((uintptr_t)image->pixels % 16, 0);
    bool same = memcmp(image->pixels, expected, image->size) == 0;
    free(expected);
    if (!same)
        fail_msg("%s (%d x %d) with \"%s\" has other pixels than stb_image gives", rm_name(rm, handle), width, height,
                 request.params);
    assert_ok(rm_release(rm, handle));
}

/* Refuses each allocation of a load in turn, until one needs no more. Each must end in that error or in data. */
static inline void assert_survives_lack_of_memory(fixture *f, rm_type type, const char *name)
{
    for (size_t allowed = 0;; allowed++) {
        size_t refused = counting_allocator_counts(&f->memory).refused;
        counting_allocator_refuse(&f->memory, allowed, 1);
        rm_handle handle = rm_acquire(f->rm, type, name);
        rm_result result = handle.bits ? rm_status(f->rm, handle) : rm_last_result();
        counting_allocator_refuse(&f->memory, 0, 0);
        assert_ok(rm_release(f->rm, handle));
        rm_collect(f->rm);
        if (counting_allocator_counts(&f->memory).refused == refused) {
            assert_ok(result);
            return;
        }
        if (result != RM_OK)
            assert_result(result, RM_ERR_NO_MEMORY);
    }
}

#endif
