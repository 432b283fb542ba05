/* Reading the packets of a sound from an Ogg file, through libogg.
 *
 * An Ogg file is a chain of links, and most have one. A link interleaves the pages of its streams, of which the sound
 * is one and a cover picture may be another. A stream's pages carry its packets: headers first, and then audio.
 */
#ifndef RMI_SOUND_OGG_PACKETS_H
#define RMI_SOUND_OGG_PACKETS_H

#include "types/sound/codec.h"
#include "types/sound/tags.h"

#include <ogg/ogg.h>

/* What a link's headers say. */
typedef struct rmi_ogg_format {
    uint32_t sample_rate, channels;
    uint32_t delay;        /* frames to drop at the start */
    bool has_vorbis_order; /* of channels */
} rmi_ogg_format;

/* What turns packets into samples. Its state is zeroed before the headers of each link. */
typedef struct rmi_packet_codec {
    const char *signature; /* that its first header starts with */
    size_t state_size;
    int header_count;
    size_t comments_at;     /* in the second header */
    uint32_t packet_frames; /* the most in one packet */
    uint32_t preroll;       /* frames to decode before a seek's target, for the decoder to give the right samples */
    rm_result (*take_header)(void *state, int index, ogg_packet *packet, rmi_ogg_format *format);
    /* The frames that a packet adds, found without decoding it. Negative if it is no audio, and is to be skipped. */
    long (*measure)(void *state, ogg_packet *packet);
    rm_result (*decode)(void *state, ogg_packet *packet, int16_t *samples, size_t *frames);
    void (*restart)(void *state); /* the next packet doesn't follow the last */
    void (*clear)(void *state);   /* also of a zeroed state */
} rmi_packet_codec;

/* Zeroed but for its first three fields, it is ready. */
typedef struct rmi_ogg_reader {
    rmi_sound_decoder *decoder;
    const rmi_packet_codec *codec;
    void *codec_state;
    rmi_ogg_format format; /* of the current link */

    ogg_sync_state sync;
    uint64_t read_offset; /* of the next bytes for `sync` */
    ogg_page page;        /* the last one found */
    uint64_t page_offset, next_page_offset;
    bool page_is_unread;  /* it begins the next link */
    uint32_t false_pages; /* found since the last seek */

    ogg_stream_state stream;  /* of the sound */
    bool past_first_pages;    /* of the link's streams, so that the next first page begins another link */
    bool has_end_mark;        /* on the last page of the sound that was read */
    uint32_t packets_on_page; /* how many of those returned have ended on the current page */
} rmi_ogg_reader;

typedef enum rmi_ogg_found { RMI_OGG_PACKET, RMI_OGG_GAP, RMI_OGG_END_OF_LINK } rmi_ogg_found;

/* Goes to the page at that offset. It must begin a link, or belong to the current one. */
void rmi_ogg_seek(rmi_ogg_reader *reader, uint64_t offset);

/* Gives the headers of the link that comes next to the codec, and its comments to `tags` unless that is NULL. Sets
 * *offset to that of the sound's first page. */
rm_result rmi_ogg_begin_link(rmi_ogg_reader *reader, rmi_sound_tags *tags, uint64_t *offset);

/* The packet lasts until the next call. A gap is a page that is missing or damaged. After the end of a link,
 * page_is_unread tells whether another follows. */
rm_result rmi_ogg_next_packet(rmi_ogg_reader *reader, ogg_packet *packet, rmi_ogg_found *found);

/* Whether the packet just returned is the first that a seek to the current page would give. */
bool rmi_ogg_packet_is_first_of_page(const rmi_ogg_reader *reader);

void rmi_ogg_reader_clear(rmi_ogg_reader *reader);

#endif
