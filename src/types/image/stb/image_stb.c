/* A private copy of stb_image, which takes its memory from the manager's allocator. */
#include "types/image/stb/image_stb.h"

#include "base/alloc.h"
#include "base/os/thread.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

/* stb_image frees without a size, and leaks on some errors, so each block is on a list and knows its size. */
typedef union block {
    struct {
        union block *next;
        size_t size; /* this header included */
    } link;
    char alignment[RMI_ALIGN];
} block;

typedef struct heap {
    const rm_allocator *allocator;
    block *blocks;
    uint64_t largest; /* what an honest file of this size could need at once */
    rm_result failure;
} heap;

/* stb_image passes no context to its allocator. This is set only during one call. */
static RMI_THREAD_LOCAL heap *current_heap;

static void *heap_alloc(size_t size)
{
    heap *memory = current_heap;
    if (size > memory->largest || size > SIZE_MAX - sizeof(block)) {
        memory->failure = RM_ERR_CORRUPT;
        return NULL;
    }
    /* Zeroed, because a damaged file can leave parts unwritten, which must not show what the memory held before. */
    block *fresh = rmi_alloc_zeroed(memory->allocator, 1, sizeof(block) + size);
    if (!fresh) {
        memory->failure = RM_ERR_NO_MEMORY;
        return NULL;
    }
    fresh->link.next = memory->blocks;
    fresh->link.size = sizeof(block) + size;
    memory->blocks = fresh;
    return fresh + 1;
}

static void heap_free(void *data)
{
    if (!data)
        return;
    block *freed = (block *)data - 1;
    block **place = &current_heap->blocks;
    while (*place != freed)
        place = &(*place)->link.next;
    *place = freed->link.next;
    rmi_free(current_heap->allocator, freed, freed->link.size);
}

static void *heap_grow(void *data, size_t old_size, size_t size)
{
    void *grown = heap_alloc(size);
    if (grown && data) {
        memcpy(grown, data, old_size < size ? old_size : size);
        heap_free(data);
    }
    return grown;
}

#define STBI_MALLOC heap_alloc
#define STBI_FREE heap_free
#define STBI_REALLOC_SIZED heap_grow
#define STBI_ASSERT(condition) ((void)0) /* damaged files reach some of them */
#define STBI_NO_STDIO
#define STBI_NO_PIC
#define STBI_NO_PNM        /* see image_pnm.c */
#ifndef __clang_analyzer__ /* its findings there are not ours to mend */
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#endif
#ifdef __GNUC__ /* 2.27 declares a static function that it never defines, which is reported at the end of the file */
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
#ifdef __clang__ /* a damaged JPEG overflows its arithmetic on samples, which spoils only pixels; all else is checked  \
                  */
#pragma clang attribute push(__attribute__((no_sanitize("shift", "signed-integer-overflow"))), apply_to = function)
#endif
#include <stb_image.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

static void *run_stb(rm_bytes file, uint32_t sample_size, int asked, int *width, int *height, int *channels)
{
    int size = (int)file.size;
    if (sample_size == 4)
        return stbi_loadf_from_memory(file.data, size, width, height, channels, asked);
    if (sample_size == 2)
        return stbi_load_16_from_memory(file.data, size, width, height, channels, asked);
    return stbi_load_from_memory(file.data, size, width, height, channels, asked);
}

static rm_result explain_failure(const heap *memory, const char *format_name)
{
    if (memory->failure == RM_ERR_NO_MEMORY)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the %s file", format_name);
    if (memory->failure != RM_OK)
        return rm_fail(RM_ERR_CORRUPT, "the %s file holds far more data than its size calls for", format_name);
    const char *reason = stbi_failure_reason();
    return rm_fail(RM_ERR_CORRUPT, "the %s file is damaged, or of a kind that stb_image doesn't read (it says \"%s\")",
                   format_name, reason && *reason ? reason : "corrupt");
}

static rm_result decode_in_heap(rm_bytes file, const rmi_stb_image *image, rmi_canvas *canvas, const heap *memory)
{
    int asked = image->prefer_rgba && canvas->layout.channels == 4 ? 4 : 0;
    int width = 0, height = 0, channels = 0;
    const uint8_t *pixels = run_stb(file, image->sample_size, asked, &width, &height, &channels);
    if (!pixels || memory->failure != RM_OK)
        return explain_failure(memory, image->format_name);

    rmi_layout in_file = {(uint32_t)channels, image->sample_size};
    rmi_layout decoded = {(uint32_t)(asked ? asked : channels), image->sample_size};
    rm_result result = rmi_canvas_measure(canvas, (uint32_t)width, (uint32_t)height, in_file);
    if (result == RM_OK)
        result = rmi_canvas_allocate(canvas);
    for (uint32_t y = 0; result == RM_OK && y < canvas->height; y++)
        rmi_canvas_put(canvas, y, pixels + (size_t)y * canvas->width * rmi_layout_size(decoded), decoded);
    return result;
}

rm_result rmi_stb_decode(rm_bytes file, const rmi_stb_image *image, rmi_canvas *canvas)
{
    /* The channels are not known yet, so this is only for the limits. */
    rm_result result = rmi_canvas_measure(canvas, image->width, image->height, (rmi_layout){1, image->sample_size});
    if (result != RM_OK)
        return result;
    /* stb_image counts bytes in int, and doesn't check every product. */
    uint64_t rgba_size = (uint64_t)image->width * image->height * 4 * image->sample_size;
    if (file.size > INT_MAX / 2 || rgba_size + image->height > INT_MAX)
        return rm_fail(RM_ERR_LIMIT, "%" PRIu32 " x %" PRIu32 " pixels in %zu bytes are more than stb_image can decode",
                       image->width, image->height, file.size);

    /* Buffers grow by doubling, and JPEG pads each side to whole blocks. */
    uint64_t padded_size = ((uint64_t)image->width + 32) * ((uint64_t)image->height + 32) * 4 * image->sample_size;
    heap memory = {.allocator = &canvas->allocator, .largest = 4 * (padded_size + file.size) + (1 << 20)};
    current_heap = &memory;
    result = decode_in_heap(file, image, canvas, &memory);
    while (memory.blocks)
        heap_free(memory.blocks + 1);
    current_heap = NULL;
    return result;
}

rm_result rmi_stb_decode_if_whole(rm_bytes file, const rmi_cursor *walked, const rmi_stb_image *image,
                                  rmi_canvas *canvas)
{
    /* A size beyond the limit is the more useful news. */
    bool oversized = image->width > canvas->max_side || image->height > canvas->max_side ||
                     (uint64_t)image->width * image->height > canvas->max_pixels;
    if (walked->overrun && !oversized)
        return rmi_cut_short(image->format_name);
    return rmi_stb_decode(file, image, canvas);
}
