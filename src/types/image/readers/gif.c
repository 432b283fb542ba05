/* The reader of a GIF file's first frame, through giflib. What the frame leaves uncovered is transparent. */
#include "base/bytes.h"
#include "types/image/readers/readers.h"

#include <gif_lib.h>

#define PIXELS_PER_BYTE 4096 /* more than LZW can pack, at 4,096 pixels for a code of 12 bits */

typedef struct gif_reader {
    rm_bytes file;
    rmi_cursor cursor;
    GifFileType *gif;
    uint8_t palette[256][4];
    uint8_t *rgba, *indexes; /* one row each */
} gif_reader;

static int read_gif_bytes(GifFileType *gif, GifByteType *out, int size)
{
    gif_reader *r = gif->UserData;
    bool at_end = r->cursor.left == 0 && !r->cursor.overrun;
    const uint8_t *in = rmi_take(&r->cursor, (uint64_t)size);
    /* giflib wants the zero that follows the last pixel, so a file that ends there is given one. */
    if (!in && at_end && size == 1)
        in = (const uint8_t *)"";
    if (in)
        memcpy(out, in, (size_t)size);
    return in ? size : 0;
}

static rm_result explain_gif(const gif_reader *r, int error)
{
    if (error == D_GIF_ERR_NOT_ENOUGH_MEM)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the GIF file");
    if (r->cursor.overrun)
        return rmi_cut_short("GIF");
    const char *reason = GifErrorString(error);
    return rm_fail(RM_ERR_CORRUPT, "the GIF file is damaged (giflib says \"%s\")", reason ? reason : "Bad header");
}

/* Reads an extension. The one that controls the next frame may name a transparent colour. */
static bool read_extension(GifFileType *gif, int *transparent)
{
    int code = 0;
    GifByteType *block = NULL;
    GraphicsControlBlock control;
    if (DGifGetExtension(gif, &code, &block) != GIF_OK)
        return false;
    if (block && code == GRAPHICS_EXT_FUNC_CODE && DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK)
        *transparent = control.TransparentColor;
    while (block)
        if (DGifGetExtensionNext(gif, &block) != GIF_OK)
            return false;
    return true;
}

static rm_result read_gif_palette(gif_reader *r, int transparent)
{
    const ColorMapObject *map = r->gif->Image.ColorMap ? r->gif->Image.ColorMap : r->gif->SColorMap;
    if (!map)
        return rm_fail(RM_ERR_CORRUPT, "the GIF file has no palette");
    for (int i = 0; i < 256; i++) {
        GifColorType colour = i < map->ColorCount && i != transparent ? map->Colors[i] : (GifColorType){0};
        memcpy(r->palette[i], (uint8_t[]){colour.Red, colour.Green, colour.Blue, i == transparent ? 0 : 255}, 4);
    }
    return RM_OK;
}

static void close_gif(gif_reader *r)
{
    int ignored;
    if (r->gif)
        DGifCloseFile(r->gif, &ignored);
    r->gif = NULL;
}

/* Opens the file, and reads up to the first frame's pixels. */
static rm_result open_gif(gif_reader *r)
{
    int error = 0, transparent = NO_TRANSPARENT_COLOR;
    r->cursor = rmi_cursor_at(r->file, 0);
    r->gif = DGifOpen(r, read_gif_bytes, &error);
    if (!r->gif)
        return explain_gif(r, error);
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    while (record != IMAGE_DESC_RECORD_TYPE) {
        /* Some writers put a stray zero between records, which browsers skip. */
        while (r->cursor.left > 0 && *r->cursor.at == 0)
            rmi_take(&r->cursor, 1);
        if (DGifGetRecordType(r->gif, &record) != GIF_OK ||
            (record == EXTENSION_RECORD_TYPE && !read_extension(r->gif, &transparent)))
            return explain_gif(r, r->gif->Error);
        if (record == TERMINATE_RECORD_TYPE)
            return rm_fail(RM_ERR_CORRUPT, "the GIF file has no frame");
    }
    return DGifGetImageDesc(r->gif) == GIF_OK ? read_gif_palette(r, transparent) : explain_gif(r, r->gif->Error);
}

static rm_result decode_gif_frame(gif_reader *r, rmi_canvas *canvas)
{
    /* The first row and the step of each pass: one for a plain frame, and four for an interlaced one. */
    static const int passes[5][2] = {{0, 1}, {0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const GifImageDesc frame = r->gif->Image;
    memset(r->rgba, 0, (size_t)canvas->width * 4);
    for (uint32_t y = 0; y < canvas->height; y++)
        if ((int)y < frame.Top || (int)y >= frame.Top + frame.Height)
            rmi_canvas_put(canvas, y, r->rgba, RMI_RGBA8);

    for (int pass = frame.Interlace ? 1 : 0; pass < (frame.Interlace ? 5 : 1); pass++) {
        for (int y = passes[pass][0]; y < frame.Height; y += passes[pass][1]) {
            if (DGifGetLine(r->gif, r->indexes, frame.Width) != GIF_OK)
                return explain_gif(r, r->gif->Error);
            for (int x = 0; canvas->pixels && x < frame.Width; x++)
                memcpy(r->rgba + (size_t)(frame.Left + x) * 4, r->palette[r->indexes[x]], 4);
            rmi_canvas_put(canvas, (uint32_t)(frame.Top + y), r->rgba, RMI_RGBA8);
        }
    }
    return RM_OK;
}

/* giflib can't rewind, so the file is opened again after a dry run. */
static rm_result decode_and_close(void *context, rmi_canvas *canvas)
{
    gif_reader *r = context;
    rm_result result = r->gif ? RM_OK : open_gif(r);
    if (result == RM_OK)
        result = decode_gif_frame(r, canvas);
    close_gif(r);
    return result;
}

/* As in browsers, a screen that is too small for the first frame grows to hold it. */
static rm_result measure_gif(gif_reader *r, rmi_canvas *canvas)
{
    const GifFileType *gif = r->gif;
    if (gif->Image.Width <= 0 || gif->Image.Height <= 0)
        return rm_fail(RM_ERR_CORRUPT, "the GIF file's first frame is empty");
    int right = gif->Image.Left + gif->Image.Width, bottom = gif->Image.Top + gif->Image.Height;
    rm_result result = rmi_canvas_measure(canvas, (uint32_t)(gif->SWidth > right ? gif->SWidth : right),
                                          (uint32_t)(gif->SHeight > bottom ? gif->SHeight : bottom), RMI_RGBA8);
    if (result == RM_OK)
        result = rmi_canvas_check_density(canvas, "GIF", r->file.size, PIXELS_PER_BYTE);
    if (result != RM_OK)
        return result;
    r->rgba = rmi_canvas_scratch(canvas, (uint64_t)canvas->width * 5);
    if (!r->rgba)
        return RM_ERR_NO_MEMORY;
    r->indexes = r->rgba + (size_t)canvas->width * 4;
    return RM_OK;
}

rm_result rmi_decode_gif(rm_bytes file, rmi_canvas *canvas)
{
    gif_reader r = {.file = file};
    rm_result result = open_gif(&r);
    if (result == RM_OK)
        result = measure_gif(&r, canvas);
    if (result == RM_OK)
        result = rmi_canvas_fill(canvas, file.size, decode_and_close, &r);
    close_gif(&r);
    return result;
}
