/* Walking the markers of a JPEG file. */
#include "types/image/readers/jpeg_markers.h"

#include "base/bytes.h"

#include <inttypes.h>

enum {
    NO_MARKER = 0, /* the file has ended */
    TEMPORARY = 0x01,
    FIRST_FRAME = 0xc0,
    HUFFMAN_TABLES = 0xc4,
    RESERVED_FRAME = 0xc8,
    ARITHMETIC_TABLES = 0xcc,
    LAST_FRAME = 0xcf,
    FIRST_RESTART = 0xd0,
    LAST_RESTART = 0xd7,
    START_OF_IMAGE = 0xd8,
    END_OF_IMAGE = 0xd9,
    START_OF_SCAN = 0xda,
    RESTART_INTERVAL = 0xdd,
    EXIF_DATA = 0xe1
};

/* The lower four bits of a frame's marker. */
enum { FRAME_PROCESS = 3, PROGRESSIVE = 2, LOSSLESS = 3, FRAME_HIERARCHICAL = 4, FRAME_ARITHMETIC = 8 };

typedef struct marker {
    uint32_t code;
    size_t offset; /* of its first 0xff, or the file's size for NO_MARKER */
    rm_bytes data;
} marker;

static bool is_restart(uint32_t code)
{
    return code >= FIRST_RESTART && code <= LAST_RESTART;
}

/* Skips coded data and padding. In those, 0xff is followed by a zero, and a marker may have any number of 0xff. */
static marker next_marker(rm_bytes file, rmi_cursor *cursor)
{
    marker next = {NO_MARKER};
    while (next.code == NO_MARKER) {
        const uint8_t *mark = memchr(cursor->at, 0xff, cursor->left);
        rmi_take(cursor, mark ? (size_t)(mark - cursor->at) : cursor->left);
        next.offset = file.size - cursor->left;
        do
            next.code = rmi_next_byte(cursor);
        while (next.code == 0xff);
        if (cursor->overrun)
            return next;
    }
    if (next.code == TEMPORARY || (next.code >= FIRST_RESTART && next.code <= END_OF_IMAGE))
        return next;
    size_t size = rmi_next_be16(cursor);
    next.data.size = size < 2 ? 0 : size - 2;
    next.data.data = rmi_take(cursor, next.data.size);
    return cursor->overrun ? (marker){NO_MARKER, next.offset} : next;
}

rmi_orientation rmi_jpeg_orientation(rm_bytes file)
{
    rmi_cursor cursor = rmi_cursor_at(file, 2);
    for (marker m = next_marker(file, &cursor); m.code != NO_MARKER && m.code != START_OF_SCAN;
         m = next_marker(file, &cursor))
        if (m.code == EXIF_DATA && rmi_has_text_at(m.data, 0, "Exif"))
            return rmi_exif_orientation(m.data);
    return RMI_UPRIGHT;
}

/* ---- Frames and scans ---- */

typedef struct component {
    uint32_t id;
    uint64_t blocks;
    uint64_t finished; /* a bit for each of the 64 coefficients, set once a scan has had its lowest bit */
} component;

typedef struct parser {
    rmi_jpeg *jpeg;
    bool progressive;
    component components[RMI_JPEG_MAX_COMPONENTS];
    uint64_t interleaved_units; /* the MCUs in a scan of several components */
    uint32_t scans, restart_interval;
    uint64_t restarts_seen, restarts_due; /* in the current scan */
    bool lost_restart;
} parser;

static bool is_frame(uint32_t code)
{
    return code >= FIRST_FRAME && code <= LAST_FRAME && code != HUFFMAN_TABLES && code != RESERVED_FRAME &&
           code != ARITHMETIC_TABLES;
}

static uint64_t divide_up(uint64_t count, uint64_t divisor)
{
    return (count + divisor - 1) / divisor;
}

/* Each component is sampled at a fraction of the finest one's resolution. */
static bool read_components(parser *p, rmi_cursor *header)
{
    rmi_jpeg *jpeg = p->jpeg;
    uint64_t across[RMI_JPEG_MAX_COMPONENTS], down[RMI_JPEG_MAX_COMPONENTS], most_across = 1, most_down = 1;
    for (uint32_t i = 0; i < jpeg->components; i++) {
        p->components[i].id = rmi_next_byte(header);
        uint32_t sampling = rmi_next_be16(header) >> 8;
        across[i] = sampling >> 4;
        down[i] = sampling & 15;
        most_across = across[i] > most_across ? across[i] : most_across;
        most_down = down[i] > most_down ? down[i] : most_down;
    }
    for (uint32_t i = 0; i < jpeg->components; i++) {
        p->components[i].blocks =
            divide_up(jpeg->width * across[i], 8 * most_across) * divide_up(jpeg->height * down[i], 8 * most_down);
        jpeg->blocks += p->components[i].blocks;
    }
    p->interleaved_units = divide_up(jpeg->width, 8 * most_across) * divide_up(jpeg->height, 8 * most_down);
    return !header->overrun;
}

static rm_result read_frame(parser *p, const marker *m)
{
    rmi_jpeg *jpeg = p->jpeg;
    if (jpeg->components > 0)
        return rm_fail(RM_ERR_CORRUPT, "the JPEG file has a second frame header");
    rmi_cursor header = rmi_cursor_at(m->data, 0);
    uint32_t precision = rmi_next_byte(&header);
    jpeg->height = rmi_next_be16(&header);
    jpeg->width = rmi_next_be16(&header);
    jpeg->components = rmi_next_byte(&header);
    jpeg->arithmetic = m->code & FRAME_ARITHMETIC;
    p->progressive = (m->code & FRAME_PROCESS) == PROGRESSIVE;

    if ((m->code & FRAME_PROCESS) == LOSSLESS || m->code & FRAME_HIERARCHICAL)
        return rm_fail(RM_ERR_UNSUPPORTED,
                       "the JPEG file is lossless or hierarchical; save it as a plain JPEG or as PNG");
    if (precision == 12)
        return rm_fail(RM_ERR_UNSUPPORTED, "the JPEG file has 12 bits a sample; save it with 8, or as a 16-bit PNG");
    bool known = jpeg->components == 1 || jpeg->components == 3 || jpeg->components == 4;
    if (!known || !read_components(p, &header))
        return rm_fail(RM_ERR_CORRUPT, "the JPEG file has a damaged frame header");
    return RM_OK;
}

/* Some writers give several components one id. They then come in the frame's order. */
static component *find_component(parser *p, uint32_t id, uint32_t *taken)
{
    for (uint32_t i = 0; i < p->jpeg->components; i++) {
        if (p->components[i].id == id && !(*taken >> i & 1)) {
            *taken |= 1u << i;
            return &p->components[i];
        }
    }
    return NULL;
}

static rm_result read_scan(parser *p, const marker *m)
{
    if (++p->scans > RMI_JPEG_MAX_SCANS)
        return rm_fail(RM_ERR_LIMIT, "the JPEG file has more than %d scans; save it again", RMI_JPEG_MAX_SCANS);
    rmi_cursor header = rmi_cursor_at(m->data, 0);
    uint32_t count = rmi_next_byte(&header), taken = 0;
    rmi_cursor ids = header;
    rmi_take(&header, (uint64_t)count * 2);
    uint32_t first = rmi_next_byte(&header) & 63;
    uint32_t last = rmi_next_byte(&header) & 63;
    bool has_last_bits = (rmi_next_byte(&header) & 15) == 0 || !p->progressive;
    uint64_t coefficients = p->progressive ? UINT64_MAX << first & UINT64_MAX >> (63 - last) : UINT64_MAX;

    uint64_t units = p->interleaved_units;
    for (uint32_t i = 0; i < count; i++) {
        component *c = find_component(p, rmi_next_be16(&ids) >> 8, &taken);
        if (!c)
            return rm_fail(RM_ERR_CORRUPT, "the JPEG file has a damaged header in scan %" PRIu32, p->scans);
        c->finished |= has_last_bits ? coefficients : 0;
        units = count == 1 ? c->blocks : units;
    }
    p->restarts_seen = 0;
    p->restarts_due = p->restart_interval && units ? divide_up(units, p->restart_interval) - 1 : 0;
    return RM_OK;
}

static rm_result read_marker(parser *p, const marker *m)
{
    /* Restart markers count from 0 to 7, over and over. So a gap in them, or too few, means that data is missing. */
    bool restart_is_due = p->restarts_seen < p->restarts_due;
    p->lost_restart |= restart_is_due && m->code != FIRST_RESTART + p->restarts_seen++ % 8;

    p->jpeg->segments += m->code == START_OF_SCAN || is_restart(m->code);
    if (m->code == RESTART_INTERVAL && m->data.size >= 2)
        p->restart_interval = rmi_get_be16(m->data.data);
    if (is_frame(m->code))
        return read_frame(p, m);
    return m->code == START_OF_SCAN ? read_scan(p, m) : RM_OK;
}

static bool has_every_scan(const parser *p)
{
    for (uint32_t i = 0; i < p->jpeg->components; i++)
        if (p->components[i].finished != UINT64_MAX)
            return false;
    return true;
}

rm_result rmi_jpeg_parse(rm_bytes file, rmi_jpeg *jpeg)
{
    *jpeg = (rmi_jpeg){0};
    parser p = {.jpeg = jpeg};
    rmi_cursor cursor = rmi_cursor_at(file, 2);
    marker m;
    do {
        m = next_marker(file, &cursor);
        rm_result result = read_marker(&p, &m);
        if (result != RM_OK)
            return result;
    } while (m.code != NO_MARKER && m.code != END_OF_IMAGE);
    jpeg->end = m.offset;
    jpeg->has_end_marker = m.code == END_OF_IMAGE;

    if (jpeg->components == 0)
        return jpeg->has_end_marker ? rm_fail(RM_ERR_CORRUPT, "the JPEG file has no frame") : rmi_cut_short("JPEG");
    jpeg->lost_data = p.lost_restart || !has_every_scan(&p);
    return RM_OK;
}

size_t rmi_jpeg_copy_with_junk(rm_bytes file, const rmi_jpeg *jpeg, size_t junk_size, uint8_t *out)
{
    file.size = jpeg->end;
    rmi_cursor cursor = rmi_cursor_at(file, 2);
    size_t copied = 0, size = 0, segments = 0;
    for (bool in_coded_data = false, more = true; more;) {
        marker m = next_marker(file, &cursor);
        memcpy(out + size, (const uint8_t *)file.data + copied, m.offset - copied);
        size += m.offset - copied;
        copied = m.offset;
        if (in_coded_data && ++segments <= jpeg->segments)
            for (size_t i = 0; i < junk_size; i++)
                out[size++] = (uint8_t)((i * 73 + 182) % 251); /* varied, and never 0xff */
        in_coded_data = m.code == START_OF_SCAN || is_restart(m.code);
        more = m.code != NO_MARKER;
    }
    out[size++] = 0xff;
    out[size++] = END_OF_IMAGE;
    return size;
}
