/* The reader of JPEG files, through TurboJPEG. Lost scan data is an error, and a flaw that loses no pixel is not.
 *
 * libjpeg only warns of either, and TurboJPEG reports only the first warning. So a file is decoded with every warning
 * as an error, which is all that a well-formed one needs. After a harmless warning, a later loss would go unreported.
 * Such a file is decoded twice more, the second time with junk after each segment of coded data. A decoder that runs
 * out of data reads the junk, so the two results differ exactly when data is missing. */
#include "base/bytes.h"
#include "base/hash.h"
#include "types/image/readers/jpeg_markers.h"
#include "types/image/readers/readers.h"

#include <limits.h>
#include <stdio.h>
#include <turbojpeg.h>

#define PIXELS_PER_BYTE 512 /* one bit for each block of 8 x 8, which is the least that Huffman coding takes */

/* The junk must last for a whole MCU, which may start with blocks outside the image. Very many segments get less. */
#define MOST_JUNK 1024
#define LEAST_JUNK 8
#define JUNK_IN_ALL ((size_t)4 << 20)

typedef struct jpeg_reader {
    rm_bytes file;
    rmi_jpeg jpeg;
    tjhandle turbo;
    char message[200]; /* of the last run that failed; some versions of TurboJPEG give it only once */
} jpeg_reader;

/* Where TurboJPEG writes. It scales the image down to fit. */
typedef struct jpeg_target {
    uint8_t *pixels;
    int width, height, format, flags;
} jpeg_target;

static size_t size_of_target(const jpeg_target *to)
{
    return (size_t)to->width * (size_t)to->height * (size_t)tjPixelSize[to->format];
}

/* ---- Calling TurboJPEG ---- */

static bool run_turbo(jpeg_reader *r, rm_bytes file, const jpeg_target *to, int flags)
{
    bool decoded = tjDecompress2(r->turbo, file.data, (unsigned long)file.size, to->pixels, to->width, 0, to->height,
                                 to->format, to->flags | flags | TJFLAG_LIMITSCANS) == 0;
    if (!decoded)
        (void)snprintf(r->message, sizeof r->message, "%s", tjGetErrorStr2(r->turbo));
    return decoded;
}

/* TurboJPEG gives no code for a message, so they are told apart by their words. */
static bool turbo_says(const jpeg_reader *r, const char *words)
{
    return strstr(r->message, words) != NULL;
}

static bool is_harmless(const jpeg_reader *r)
{
    return turbo_says(r, "extraneous bytes") || turbo_says(r, "Premature end of JPEG file") ||
           turbo_says(r, "Invalid SOS parameters") || turbo_says(r, "unknown JFIF revision") ||
           turbo_says(r, "Unknown Adobe color transform");
}

static rm_result fail_lost(const jpeg_reader *r)
{
    return r->jpeg.has_end_marker
               ? rm_fail(RM_ERR_CORRUPT, "the JPEG file is damaged: part of its scan data is missing")
               : rmi_cut_short("JPEG");
}

static rm_result explain_jpeg(const jpeg_reader *r)
{
    if (turbo_says(r, "Insufficient memory") || turbo_says(r, "Memory allocation"))
        return rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the JPEG file");
    if (turbo_says(r, "premature end of data segment"))
        return fail_lost(r);
    bool unsupported = turbo_says(r, "not implemented") || turbo_says(r, "supported");
    return rm_fail(unsupported ? RM_ERR_UNSUPPORTED : RM_ERR_CORRUPT, "the JPEG file %s (libjpeg-turbo says \"%s\")",
                   unsupported ? "is of a kind that can't be read" : "is damaged", r->message);
}

/* Each run gets a new decompressor, since one that has warned reports every later run as failed. */
static rm_result restart_turbo(jpeg_reader *r)
{
    if (r->turbo)
        tjDestroy(r->turbo);
    r->turbo = tjInitDecompress();
    return r->turbo ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "no memory to decode the JPEG file");
}

static rm_result decode_despite_warnings(jpeg_reader *r, rm_bytes file, const jpeg_target *to)
{
    rm_result result = restart_turbo(r);
    return result != RM_OK || run_turbo(r, file, to, 0) || is_harmless(r) ? result : explain_jpeg(r);
}

static rm_result decode_and_check_for_loss(jpeg_reader *r, const rmi_canvas *canvas, const jpeg_target *to)
{
    /* An arithmetic encoder drops the zeros at the end of its data, so there a decoder is meant to run out. */
    if (r->jpeg.arithmetic)
        return decode_despite_warnings(r, r->file, to);

    size_t junk_size = JUNK_IN_ALL / r->jpeg.segments;
    junk_size = junk_size > MOST_JUNK ? MOST_JUNK : junk_size < LEAST_JUNK ? LEAST_JUNK : junk_size;
    uint8_t *copy = rmi_canvas_scratch(canvas, r->jpeg.end + (uint64_t)r->jpeg.segments * junk_size + 2);
    if (!copy)
        return RM_ERR_NO_MEMORY;
    uint64_t hashes[2] = {0};
    for (size_t with_junk = 0; with_junk < 2; with_junk++) {
        rm_bytes file = {copy, rmi_jpeg_copy_with_junk(r->file, &r->jpeg, with_junk ? junk_size : 0, copy)};
        rm_result result = decode_despite_warnings(r, file, to);
        if (result != RM_OK)
            return result;
        hashes[with_junk] = rmi_hash_bytes(to->pixels, size_of_target(to));
    }
    return hashes[0] == hashes[1] ? RM_OK : fail_lost(r);
}

static rm_result decode_into(jpeg_reader *r, const rmi_canvas *canvas, const jpeg_target *to)
{
    rm_result result = restart_turbo(r);
    if (result != RM_OK || run_turbo(r, r->file, to, TJFLAG_STOPONWARNING))
        return result;
    return is_harmless(r) ? decode_and_check_for_loss(r, canvas, to) : explain_jpeg(r);
}

/* ---- Filling the canvas ---- */

/* Adobe's programs, and so all others, store the inks inverted. No colour profile is applied. */
static void cmyk_to_rgba(uint8_t *pixel, size_t count)
{
    for (; count > 0; count--, pixel += 4) {
        for (int i = 0; i < 3; i++)
            pixel[i] = (uint8_t)((pixel[i] * pixel[3] + 127) / 255);
        pixel[3] = 255;
    }
}

/* A dry run decodes at an eighth of the size, which still reads all of the file. */
static rm_result try_decoding(jpeg_reader *r, const rmi_canvas *canvas)
{
    jpeg_target to = {.width = (int)(canvas->width + 7) / 8,
                      .height = (int)(canvas->height + 7) / 8,
                      .format = r->jpeg.components == 4 ? TJPF_CMYK : TJPF_GRAY};
    to.pixels = rmi_canvas_scratch(canvas, size_of_target(&to));
    return to.pixels ? decode_into(r, canvas, &to) : RM_ERR_NO_MEMORY;
}

static rm_result decode_image(void *context, rmi_canvas *canvas)
{
    jpeg_reader *r = context;
    if (!canvas->pixels)
        return try_decoding(r, canvas);

    /* TurboJPEG's own gray differs from the canvas's, so a colour file is always decoded in colour. */
    bool is_cmyk = r->jpeg.components == 4;
    rmi_layout decoded = is_cmyk || canvas->layout.channels == 4 ? RMI_RGBA8 : canvas->file;
    bool direct = rmi_same_layout(decoded, canvas->layout);
    size_t stride = canvas->width * rmi_layout_size(decoded);
    jpeg_target to = {.pixels = direct ? canvas->pixels : rmi_canvas_scratch(canvas, (uint64_t)stride * canvas->height),
                      .width = (int)canvas->width,
                      .height = (int)canvas->height,
                      .format = is_cmyk                 ? TJPF_CMYK
                                : decoded.channels == 4 ? TJPF_RGBA
                                : decoded.channels == 3 ? TJPF_RGB
                                                        : TJPF_GRAY,
                      .flags = direct && rmi_canvas_is_bottom_up(canvas) ? TJFLAG_BOTTOMUP : 0};
    rm_result result = to.pixels ? decode_into(r, canvas, &to) : RM_ERR_NO_MEMORY;
    if (result == RM_OK && is_cmyk)
        cmyk_to_rgba(to.pixels, (size_t)canvas->width * canvas->height);
    for (uint32_t y = 0; result == RM_OK && !direct && y < canvas->height; y++)
        rmi_canvas_put(canvas, y, to.pixels + y * stride, decoded);
    return result;
}

static rm_result measure_jpeg(const jpeg_reader *r, rmi_canvas *canvas)
{
    const rmi_jpeg *jpeg = &r->jpeg;
    rm_result result =
        rmi_canvas_measure(canvas, jpeg->width, jpeg->height, (rmi_layout){jpeg->components == 1 ? 1 : 3, 1});
    if (result != RM_OK)
        return result;
    if (r->file.size > INT_MAX / 8) /* TurboJPEG takes a long, which may have 32 bits, and the padded copy is larger */
        return rm_fail(RM_ERR_LIMIT, "the JPEG file's %zu bytes are more than can be decoded", r->file.size);
    /* Huffman coding takes at least a bit for each block. With arithmetic coding, only the end marker shows that the
     * data is complete. */
    if (jpeg->lost_data || (jpeg->arithmetic ? !jpeg->has_end_marker : jpeg->blocks / 8 > jpeg->end))
        return fail_lost(r);
    return rmi_canvas_check_density(canvas, "JPEG", r->file.size, PIXELS_PER_BYTE);
}

rm_result rmi_decode_jpeg(rm_bytes file, rmi_canvas *canvas)
{
    jpeg_reader r = {.file = file};
    rm_result result = rmi_jpeg_parse(file, &r.jpeg);
    if (result == RM_OK)
        result = measure_jpeg(&r, canvas);
    if (result == RM_OK)
        result = rmi_canvas_fill(canvas, file.size, decode_image, &r);
    if (r.turbo)
        tjDestroy(r.turbo);
    return result;
}
