/* Decoding a sound of any format: choosing its codec, and keeping the position. */
#include "types/sound/decoder.h"

#include "base/bytes.h"
#include "base/text.h"
#include "types/sound/speakers.h"

#include <resmgr/stream.h>

#include <inttypes.h>

#define MAX_ID3_TAGS 16
#define MAX_FRAMES_A_BYTE 8192 /* more than any of the codecs reaches, even on silence */

/* ---- Opening ---- */

/* Of the ID3v2 tag that the file starts with, or 0. Taggers put one in front of any format. */
static uint64_t id3_tag_size(rm_bytes head)
{
    enum { HEADER_SIZE = 10, HAS_FOOTER = 0x10 };
    if (head.size < HEADER_SIZE || !rmi_has_text_at(head, 0, "ID3"))
        return 0;
    const uint8_t *header = head.data;
    uint64_t size = 0;
    for (int i = 6; i < HEADER_SIZE; i++)
        size = size << 7 | (header[i] & 0x7f);
    return HEADER_SIZE + size + (header[5] & HAS_FOOTER ? HEADER_SIZE : 0);
}

/* Moves decoder->start past any ID3 tags, and reads the first bytes after them into `buffer`. */
static rm_result read_head(rmi_sound_decoder *decoder, uint8_t *buffer, rm_bytes *head)
{
    for (int tags = 0;; tags++) {
        *head = (rm_bytes){buffer, RMI_SOUND_HEAD_SIZE};
        rm_result result = rmi_sound_fetch_next(decoder, &(uint64_t){0}, buffer, &head->size);
        uint64_t tag_size = id3_tag_size(*head);
        if (result != RM_OK || tag_size == 0 || tags == MAX_ID3_TAGS)
            return result;
        if (tag_size >= decoder->size)
            return rm_fail(RM_ERR_CORRUPT, "the file ends inside its ID3 tag");
        decoder->start += tag_size;
        decoder->size -= tag_size;
    }
}

static const rmi_sound_format *sound_format_of(rm_bytes head)
{
    for (size_t i = 0; rmi_sound_format_at(i); i++)
        if (rmi_sound_format_at(i)->matches(head, NULL))
            return rmi_sound_format_at(i);
    return NULL;
}

static rm_result refuse_format(const rmi_sound_format *format)
{
    return rm_fail(RM_ERR_UNSUPPORTED, "can't decode this %s file: %s", format->name, format->cure);
}

static rm_result choose_sound_codec(rmi_sound_decoder *decoder, const rmi_sound_format *named, const char *name)
{
    uint8_t buffer[RMI_SOUND_HEAD_SIZE];
    rm_bytes head;
    rm_result result = read_head(decoder, buffer, &head);
    if (result != RM_OK)
        return result;
    const rmi_sound_format *format = sound_format_of(head), *mp3 = rmi_mp3_format();
    /* An MP3 file may start with padding, or in the middle of a frame. */
    if (!format && (decoder->start > 0 || named == mp3 || rmi_ends_with(name, ".mp3")))
        format = mp3;
    if (!format)
        return rm_fail(RM_ERR_CORRUPT, "it doesn't start like a WAV, Ogg, FLAC or MP3 file");

    /* A file that a loader's probe accepts gets another loader only if the request names a mimetype. */
    bool has_probe = format->codec && decoder->start == 0;
    if (named && has_probe && strcmp(named->mimetype, format->mimetype) != 0)
        return rm_fail(RM_ERR_CORRUPT, "it is %s, and the request asks for %s", format->mimetype, named->mimetype);
    if (format->codec)
        decoder->codec = format->codec();
    else if (format == mp3)
        decoder->codec = decoder->mp3;
    return decoder->codec ? RM_OK : refuse_format(format);
}

static rm_result open_codec(rmi_sound_decoder *decoder)
{
    decoder->state = rmi_alloc_zeroed(&decoder->allocator, 1, decoder->codec->state_size);
    if (!decoder->state)
        return RM_ERR_NO_MEMORY;
    rm_result result = decoder->codec->open(decoder);
    if (result == RM_OK && decoder->info.frames / MAX_FRAMES_A_BYTE > decoder->size)
        result = rm_fail(RM_ERR_CORRUPT, "the file gives a length that it can't hold");
    if (result != RM_OK)
        rmi_sound_decoder_close(decoder);
    return result;
}

void rmi_sound_clamp_loop(rm_sound *info)
{
    if (info->loop_end > info->frames)
        info->loop_end = info->frames;
    if (info->loop_start >= info->loop_end)
        info->loop_start = info->loop_end = 0;
}

rm_result rmi_sound_decoder_open(rmi_sound_decoder *decoder, const rmi_sound_format *named, const char *name)
{
    if (decoder->size == 0)
        return rm_fail(RM_ERR_CORRUPT, "the file is empty");
    rm_result result = choose_sound_codec(decoder, named, name);
    if (result == RM_OK)
        result = open_codec(decoder);
    if (result == RM_OK && decoder->holds_mp3) {
        rmi_sound_decoder_close(decoder);
        decoder->codec = decoder->mp3;
        result = decoder->codec ? open_codec(decoder) : refuse_format(rmi_mp3_format());
    }
    rmi_sound_clamp_loop(&decoder->info);
    return result;
}

void rmi_sound_decoder_close(rmi_sound_decoder *decoder)
{
    decoder->codec->close(decoder);
    rmi_free(&decoder->allocator, decoder->state, decoder->codec->state_size);
}

/* ---- Reading ---- */

/* A zip checks an entry's CRC when its last byte is read, and tags may follow the last sample. */
static rm_result read_to_end_of_file(rm_stream *file)
{
    uint8_t buffer[4096];
    size_t got = 1;
    rm_result result = RM_OK;
    while (result == RM_OK && got > 0)
        result = rm_stream_read(file, buffer, sizeof buffer, &got);
    return result;
}

rm_result rmi_sound_decoder_read(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    if (frames > decoder->info.frames - decoder->position)
        frames = (size_t)(decoder->info.frames - decoder->position);
    for (*got = 0; *got < frames;) {
        int16_t *next = samples + *got * decoder->info.channels;
        size_t step = 0;
        rm_result result = decoder->codec->read(decoder, next, frames - *got, &step);
        if (result != RM_OK)
            return result;
        rmi_sound_reorder(decoder, next, step);
        *got += step;
        decoder->position += step;
    }
    bool reached_end = frames > 0 && decoder->position == decoder->info.frames;
    return reached_end && decoder->stream && !decoder->codec->has_checksums ? read_to_end_of_file(decoder->stream)
                                                                            : RM_OK;
}

rm_result rmi_sound_decoder_seek(rmi_sound_decoder *decoder, uint64_t frame)
{
    if (frame > decoder->info.frames)
        return rm_fail(RM_ERR_ARGUMENT, "frame %" PRIu64 " is beyond its %" PRIu64 " frames", frame,
                       decoder->info.frames);
    /* At the end nothing will be read, so the codec need not go there. */
    rm_result result =
        decoder->codec->seek && frame < decoder->info.frames ? decoder->codec->seek(decoder, frame) : RM_OK;
    if (result == RM_OK)
        decoder->position = frame;
    return result;
}
