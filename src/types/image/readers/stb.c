/* A private copy of stb_image, for trusted files. It takes its memory from the manager's allocator. */
#include "base/alloc.h"
#include "base/assert.h"
#include "base/bytes.h"
#include "base/os/thread.h"
#include "types/image/readers/readers.h"

#include <limits.h>

/* stb_image frees without a size, and leaks on some errors, so each block is on a list and knows its size. */
typedef union heap_block {
    struct {
        union heap_block *next;
        size_t size; /* this header included */
    } link;
    char alignment[RMI_ALIGN];
} heap_block;

typedef struct stb_heap {
    const rm_allocator *allocator;
    heap_block *blocks;
    bool exhausted;
} stb_heap;

/* stb_image passes no context to its allocator. This is set only during one call. */
static RMI_THREAD_LOCAL stb_heap *current_heap;

static void *heap_alloc(size_t size)
{
    stb_heap *memory = current_heap;
    /* Zeroed, because a damaged file can leave parts unwritten, which must not show what the memory held before. */
    heap_block *fresh = size <= SIZE_MAX / 2 ? rmi_alloc_zeroed(memory->allocator, 1, sizeof(heap_block) + size) : NULL;
    if (!fresh) {
        memory->exhausted = true;
        return NULL;
    }
    fresh->link.next = memory->blocks;
    fresh->link.size = sizeof(heap_block) + size;
    memory->blocks = fresh;
    return fresh + 1;
}

static void heap_free(void *data)
{
    if (!data)
        return;
    heap_block *freed = (heap_block *)data - 1;
    heap_block **place = &current_heap->blocks;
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
#define STBI_NO_PNM        /* it swaps the bytes of 16-bit samples, and ignores the maximum value */
#ifndef __clang_analyzer__ /* the analyser would report on stb_image's own code */
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#endif
#ifdef __GNUC__ /* 2.27 declares a static function that it never defines, which is reported at the end of the file */
#pragma GCC diagnostic ignored "-Wunused-function"
#endif
/* A damaged JPEG overflows the arithmetic on samples, which spoils only pixels. The other sanitizers stay on. */
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("shift", "signed-integer-overflow"))), apply_to = function)
#endif
#include <stb_image.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

/* stb_image takes whatever lies beyond the end of its input for zeros. Reading through callbacks lets a file that is
 * only half written fail, instead of loading half black. */
static int read_stb_input(void *input, char *out, int size)
{
    rmi_cursor *cursor = input;
    size_t count = (size_t)size < cursor->left ? (size_t)size : cursor->left;
    cursor->overrun |= count == 0;
    if (count > 0)
        memcpy(out, rmi_take(cursor, count), count);
    return (int)count;
}

static void skip_stb_input(void *input, int size)
{
    rmi_take(input, (uint64_t)size);
}

static int stb_input_has_ended(void *input)
{
    return ((const rmi_cursor *)input)->left == 0;
}

static void *run_stb(rmi_cursor *input, rmi_layout *layout, int *width, int *height)
{
    static const stbi_io_callbacks io = {read_stb_input, skip_stb_input, stb_input_has_ended};
#if defined(STB_IMAGE_IMPLEMENTATION) && defined(STBI_THREAD_LOCAL)
    /* For Apple's PNGs. In 2.27 the setter of the second flag is misnamed, so its variables are set directly. */
    stbi_convert_iphone_png_to_rgb_thread(1);
    stbi__unpremultiply_on_load_local = stbi__unpremultiply_on_load_set = 1;
#endif
    int channels = 0;
    void *pixels;
    if (layout->sample_size == 4)
        pixels = stbi_loadf_from_callbacks(&io, input, width, height, &channels, 0);
    else if (layout->sample_size == 2)
        pixels = stbi_load_16_from_callbacks(&io, input, width, height, &channels, 0);
    else
        pixels = stbi_load_from_callbacks(&io, input, width, height, &channels, 0);
    layout->channels = (uint32_t)channels;
    return pixels;
}

static rm_result explain_stb(const char *format)
{
    if (current_heap->exhausted)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the %s file", format);
    const char *reason = stbi_failure_reason();
    return rm_fail(RM_ERR_CORRUPT, "the %s file is damaged, or of a kind that stb_image doesn't read (it says \"%s\")",
                   format, reason && *reason ? reason : "corrupt");
}

static uint32_t sample_size_of(rm_bytes file)
{
    if (rmi_has_text_at(file, 0, "8BPS")) { /* stb_image 2.27 reads the depth of a PSD file from the wrong place */
        rmi_cursor depth = rmi_cursor_at(file, 22);
        return rmi_next_be16(&depth) == 16 ? 2 : 1;
    }
    if (stbi_is_hdr_from_memory(file.data, (int)file.size))
        return 4;
    return stbi_is_16_bit_from_memory(file.data, (int)file.size) ? 2 : 1;
}

static rm_result decode_stb(rm_bytes file, const char *format, rmi_canvas *canvas)
{
    int width = 0, height = 0, channels = 0;
    if (!stbi_info_from_memory(file.data, (int)file.size, &width, &height, &channels))
        return explain_stb(format);
    /* The header can be wrong about the channels, so this first measurement is only for the limits. */
    rmi_layout layout = {1, sample_size_of(file)};
    uint32_t rows = height < 0 ? 0 - (uint32_t)height : (uint32_t)height; /* negative in a top-down BMP */
    rm_result result = rmi_canvas_measure(canvas, (uint32_t)width, rows, layout);
    if (result != RM_OK)
        return result;

    rmi_cursor input = rmi_cursor_at(file, 0);
    const uint8_t *pixels = run_stb(&input, &layout, &width, &height);
    if (input.overrun && !current_heap->exhausted)
        return rmi_cut_short(format);
    if (!pixels || current_heap->exhausted)
        return explain_stb(format);
    result = rmi_canvas_measure(canvas, (uint32_t)width, (uint32_t)height, layout);
    if (result == RM_OK)
        result = rmi_canvas_allocate(canvas);
    for (uint32_t y = 0; result == RM_OK && y < canvas->height; y++)
        rmi_canvas_put(canvas, y, pixels + (size_t)y * canvas->width * rmi_layout_size(layout), layout);
    return result;
}

rm_result rmi_decode_with_stb(rm_bytes file, const char *format, rmi_canvas *canvas)
{
    RMI_ASSERT(canvas->trusted);
    if (file.size > INT_MAX)
        return rm_fail(RM_ERR_LIMIT, "the %s file's %zu bytes are more than stb_image can decode", format, file.size);
    stb_heap memory = {.allocator = &canvas->allocator};
    current_heap = &memory;
    rm_result result = decode_stb(file, format, canvas);
    while (memory.blocks)
        heap_free(memory.blocks + 1);
    current_heap = NULL;
    return result;
}
