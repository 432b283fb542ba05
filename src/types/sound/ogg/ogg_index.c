/* Measures an Ogg sound by adding up its packets. Each page also states a position, its granule position, but old
 * encoders and remuxers get those wrong, and a seek that went by them would land on the wrong sample. So they are only
 * used for what packets can't tell: frames to trim at either end, and the length of a gap. */
#include "types/sound/ogg/ogg_index.h"

#include "types/sound/speakers.h"

#define MAX_LINKS 1024
#define SPACED_POINTS 1024
#define MIN_POINT_SPACING 8192 /* bytes */
#define MAX_POINTS 4096        /* leaves room for one after each gap */
#define MAX_GRANULE (INT64_C(1) << 48)

/* One link, while it is measured. Frames count from the start of its first packet. */
typedef struct link_scan {
    rmi_ogg_link link;
    int64_t frames; /* up to the end of the last packet */
    uint64_t packets;
    int64_t start_trim;
    bool has_origin;
    int64_t origin; /* the granule position of frame 0 */
    int64_t last_granule;
    int64_t last_page_start, page_start; /* the frames at which the last page with a position, and the next, start */
    bool in_gap, wants_point;
} link_scan;

static rm_result add_point(rmi_ogg_index *index, const rmi_ogg_reader *reader, link_scan *scan)
{
    uint64_t spacing = reader->decoder->size / SPACED_POINTS + MIN_POINT_SPACING;
    bool is_due = reader->page_offset >= index->points.items[index->points.count - 1].offset + spacing;
    if (!rmi_ogg_packet_is_first_of_page(reader) || !(is_due || scan->wants_point) || index->points.count >= MAX_POINTS)
        return RM_OK;
    scan->wants_point = false;
    rmi_ogg_point point = {reader->page_offset, scan->frames};
    return RMI_PUSH(&reader->decoder->allocator, &index->points, point) ? RM_OK : RM_ERR_NO_MEMORY;
}

/* For the last packet that ends on a page. */
static void take_granule(link_scan *scan, int64_t granule, bool is_last_page)
{
    if (scan->in_gap) {
        if (granule - scan->origin > scan->frames)
            scan->frames = granule - scan->origin;
        scan->in_gap = false;
        scan->wants_point = true;
    } else if (!scan->has_origin && (granule > scan->frames || !is_last_page)) {
        scan->origin = granule - scan->frames;
        /* Appendix A.2 of the Vorbis specification: a position that is too low trims the start, and the page then
         * ends with the second packet. */
        if (scan->origin < 0 && scan->packets == 2 && scan->start_trim == 0)
            scan->start_trim = -scan->origin;
    }
    scan->has_origin = true;
    scan->last_granule = granule;
    scan->last_page_start = scan->page_start;
    scan->page_start = scan->frames;
}

static rm_result scan_packets(rmi_ogg_index *index, rmi_ogg_reader *reader, link_scan *scan)
{
    for (;;) {
        ogg_packet packet;
        rmi_ogg_found found;
        rm_result result = rmi_ogg_next_packet(reader, &packet, &found);
        if (result != RM_OK || found == RMI_OGG_END_OF_LINK)
            return result;
        if (found == RMI_OGG_GAP) {
            scan->in_gap = !reader->decoder->partial;
            continue;
        }
        long frames = reader->codec->measure(reader->codec_state, &packet);
        if (frames >= 0) {
            scan->frames += frames;
            if (scan->packets++ == 0)
                index->points.items[scan->link.first_point].frame = scan->frames;
            else if (!scan->in_gap && (result = add_point(index, reader, scan)) != RM_OK)
                return result;
        }
        if (packet.granulepos > 0 && packet.granulepos < MAX_GRANULE && scan->packets > 0)
            take_granule(scan, packet.granulepos, reader->has_end_mark);
    }
}

/* The frames that remain once both ends are trimmed. The last page's position may cut off a part of that page. */
static uint64_t trimmed_length(const link_scan *scan)
{
    int64_t end = scan->last_granule - scan->origin;
    if (!scan->has_origin || end < scan->last_page_start || end > scan->frames || scan->page_start != scan->frames)
        end = scan->frames;
    return end > scan->start_trim ? (uint64_t)(end - scan->start_trim) : 0;
}

/* All links must have one rate and the same channels, except that mono may be mixed with stereo. */
static rm_result merge_format(rm_sound *info, const rmi_ogg_format *format)
{
    bool same_channels = format->channels == info->channels || (format->channels <= 2 && info->channels <= 2);
    if (info->channels > 0 && (format->sample_rate != info->sample_rate || !same_channels))
        return rm_fail(RM_ERR_UNSUPPORTED, "the Ogg file is a chain of sounds that differ in rate or channels");
    info->sample_rate = format->sample_rate;
    if (info->channels < format->channels)
        info->channels = format->channels;
    return RM_OK;
}

static rm_result scan_link(rmi_ogg_index *index, rmi_ogg_reader *reader, rmi_sound_tags *tags)
{
    rmi_sound_decoder *decoder = reader->decoder;
    if (index->links.count == MAX_LINKS)
        return rm_fail(RM_ERR_LIMIT, "the Ogg file is a chain of more than %d sounds", MAX_LINKS);
    rmi_ogg_point first = {0};
    rm_result result = rmi_ogg_begin_link(reader, tags, &first.offset);
    if (result != RM_OK || (result = merge_format(&decoder->info, &reader->format)) != RM_OK)
        return result;

    link_scan scan = {.link.first_point = index->points.count, .start_trim = reader->format.delay};
    if (!RMI_PUSH(&decoder->allocator, &index->points, first))
        return RM_ERR_NO_MEMORY;
    result = scan_packets(index, reader, &scan);
    if (result != RM_OK)
        return result;
    if (!reader->has_end_mark && !decoder->partial)
        return rm_fail(RM_ERR_CORRUPT, "the Ogg file is cut short: its last page has no end mark. If it is a recording "
                                       "of a broadcast, load it with rm.partial=1");

    scan.link.point_count = index->points.count - scan.link.first_point;
    for (size_t i = scan.link.first_point; i < index->points.count; i++)
        index->points.items[i].frame += (int64_t)decoder->info.frames - scan.start_trim;
    decoder->info.frames += trimmed_length(&scan);
    scan.link.end_frame = decoder->info.frames;
    return RMI_PUSH(&decoder->allocator, &index->links, scan.link) ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result rmi_ogg_index_build(rmi_ogg_index *index, rmi_ogg_reader *reader)
{
    rmi_sound_tags tags = {0};
    rm_result result = scan_link(index, reader, &tags);
    while (result == RM_OK && reader->page_is_unread)
        result = scan_link(index, reader, NULL);
    rmi_sound_tags_set_loop(&tags, &reader->decoder->info);
    if (reader->format.has_vorbis_order)
        rmi_sound_assign_vorbis_speakers(reader->decoder);
    return result;
}

void rmi_ogg_index_free(rmi_ogg_index *index, const rm_allocator *allocator)
{
    RMI_ARRAY_FREE(allocator, &index->links);
    RMI_ARRAY_FREE(allocator, &index->points);
}
