/* Reading the packets of a sound from an Ogg file, through libogg. */
#include "types/sound/ogg/ogg_packets.h"

#include "base/bytes.h"

#define READ_SIZE 16384
#define MAX_PACKET_SIZE (24 << 20) /* the comments may hold a cover picture */
#define MAX_FALSE_PAGES 1024       /* each makes libogg compute the checksum of up to 64 KiB */

static rm_result out_of_memory(void)
{
    return rm_fail(RM_ERR_NO_MEMORY, "libogg is out of memory");
}

/* ---- Pages ---- */

static rm_result read_more(rmi_ogg_reader *reader, size_t *size)
{
    *size = READ_SIZE;
    char *room = ogg_sync_buffer(&reader->sync, READ_SIZE);
    rm_result result = room ? rmi_sound_fetch_next(reader->decoder, &reader->read_offset, room, size) : out_of_memory();
    if (result == RM_OK)
        ogg_sync_wrote(&reader->sync, (long)*size);
    return result;
}

/* Finds the next page whose checksum is right. *found is false at the end of the file. */
static rm_result next_page(rmi_ogg_reader *reader, bool *found)
{
    *found = reader->page_is_unread;
    reader->page_is_unread = false;
    while (!*found) {
        const ogg_sync_state *sync = &reader->sync;
        bool looks_like_page = sync->fill - sync->returned >= 4 && memcmp(sync->data + sync->returned, "OggS", 4) == 0;
        long step = ogg_sync_pageseek(&reader->sync, &reader->page); /* negative: it has skipped that many bytes */
        reader->page_offset = reader->next_page_offset;
        reader->next_page_offset += (uint64_t)(step < 0 ? -step : step);
        *found = step > 0;
        if (step < 0 && looks_like_page && ++reader->false_pages > MAX_FALSE_PAGES)
            return rm_fail(RM_ERR_CORRUPT, "the Ogg file has more than %d damaged pages", MAX_FALSE_PAGES);
        if (step == 0) {
            size_t size;
            rm_result result = read_more(reader, &size);
            if (result != RM_OK || size == 0)
                return result;
        }
    }
    return RM_OK;
}

static rm_result take_page(rmi_ogg_reader *reader)
{
    if (ogg_page_serialno(&reader->page) != reader->stream.serialno)
        return RM_OK;
    if (reader->stream.body_fill - reader->stream.body_returned > MAX_PACKET_SIZE)
        return rm_fail(RM_ERR_LIMIT, "the Ogg file has a packet of more than %d MiB", MAX_PACKET_SIZE >> 20);
    ogg_stream_pagein(&reader->stream, &reader->page);
    reader->has_end_mark = ogg_page_eos(&reader->page);
    reader->packets_on_page = 0;
    return ogg_stream_check(&reader->stream) == 0 ? RM_OK : out_of_memory();
}

void rmi_ogg_seek(rmi_ogg_reader *reader, uint64_t offset)
{
    ogg_sync_reset(&reader->sync);
    ogg_stream_reset(&reader->stream);
    reader->codec->restart(reader->codec_state);
    reader->read_offset = reader->next_page_offset = offset;
    reader->page_is_unread = reader->past_first_pages = false;
    reader->false_pages = 0;
}

/* ---- Packets ---- */

rm_result rmi_ogg_next_packet(rmi_ogg_reader *reader, ogg_packet *packet, rmi_ogg_found *found)
{
    for (;;) {
        int status = ogg_stream_packetout(&reader->stream, packet);
        if (status != 0) {
            *found = status > 0 ? RMI_OGG_PACKET : RMI_OGG_GAP;
            /* A gap takes the place of a packet that the page continues. */
            if (status > 0 || ogg_page_continued(&reader->page))
                reader->packets_on_page++;
            return RM_OK;
        }
        bool has_page;
        rm_result result = next_page(reader, &has_page);
        *found = RMI_OGG_END_OF_LINK;
        if (result != RM_OK || !has_page)
            return result;
        bool is_first = ogg_page_bos(&reader->page);
        if (is_first && reader->past_first_pages) {
            reader->page_is_unread = true;
            return RM_OK;
        }
        reader->past_first_pages = !is_first;
        result = take_page(reader);
        if (result != RM_OK)
            return result;
    }
}

bool rmi_ogg_packet_is_first_of_page(const rmi_ogg_reader *reader)
{
    /* After a seek, libogg drops the rest of a packet that began on the page before. */
    return reader->packets_on_page == (ogg_page_continued(&reader->page) ? 2 : 1);
}

/* ---- Headers ---- */

static rm_result find_first_page(rmi_ogg_reader *reader)
{
    const ogg_page *page = &reader->page;
    for (;;) {
        bool found;
        rm_result result = next_page(reader, &found);
        if (result != RM_OK)
            return result;
        if (!found || !ogg_page_bos(page))
            return rm_fail(RM_ERR_CORRUPT, "the Ogg file has a damaged header, or mixes codecs in a chain");
        if (rmi_has_text_at((rm_bytes){page->body, (size_t)page->body_len}, 0, reader->codec->signature))
            break;
    }
    ogg_stream_clear(&reader->stream);
    if (ogg_stream_init(&reader->stream, ogg_page_serialno(page)) != 0)
        return out_of_memory();
    ogg_stream_reset(&reader->stream); /* so that the first page may have any number, without that being a gap */
    reader->past_first_pages = false;
    return take_page(reader);
}

rm_result rmi_ogg_begin_link(rmi_ogg_reader *reader, rmi_sound_tags *tags, uint64_t *offset)
{
    const rmi_packet_codec *codec = reader->codec;
    codec->clear(reader->codec_state);
    memset(reader->codec_state, 0, codec->state_size);
    rm_result result = find_first_page(reader);
    *offset = reader->page_offset;
    for (int index = 0; result == RM_OK && index < codec->header_count; index++) {
        ogg_packet packet;
        rmi_ogg_found found;
        result = rmi_ogg_next_packet(reader, &packet, &found);
        if (result != RM_OK)
            return result;
        if (found != RMI_OGG_PACKET)
            return rm_fail(RM_ERR_CORRUPT, "the Ogg file's headers are damaged or cut short");
        if (index == 1 && tags) {
            rmi_cursor comments = rmi_cursor_at((rm_bytes){packet.packet, (size_t)packet.bytes}, codec->comments_at);
            rmi_sound_tags_add_all(tags, (rm_bytes){comments.at, comments.left}, reader->format.sample_rate);
        }
        result = codec->take_header(reader->codec_state, index, &packet, &reader->format);
    }
    return result;
}

void rmi_ogg_reader_clear(rmi_ogg_reader *reader)
{
    reader->codec->clear(reader->codec_state);
    ogg_stream_clear(&reader->stream);
    ogg_sync_clear(&reader->sync);
}
