/* Ogg Vorbis, through libvorbisfile. */
#include "base/alloc.h"
#include "base/bytes.h"
#include "types/sound/sound_decoder.h"
#include "types/sound/sound_vorbis_guard.h"

#define OV_EXCLUDE_STATIC_CALLBACKS
#include <vorbis/vorbisfile.h>

#include <errno.h>
#include <inttypes.h>
#include <limits.h>

#define PAGE_HEADER_SIZE 27
#define MAX_PAGE_SIZE (PAGE_HEADER_SIZE + 255 + 255 * 255)
#define MAX_FRAMES_A_BYTE 4096 /* half of the longest block, from the shortest packet */

typedef struct vorbis {
    OggVorbis_File file;
    rmi_sound_decoder *decoder;
    rmi_vorbis_guard *guard; /* only while it opens, which is when it reads the headers of all links */
    uint64_t offset;         /* of libvorbisfile's next read */
    rm_result input_error;   /* which libvorbisfile would report vaguely, or take for the end */
} vorbis;

/* ---- Its input ---- */

static size_t read_input(void *buffer, size_t item_size, size_t count, void *context)
{
    vorbis *v = context;
    uint64_t left = (v->decoder->size - v->offset) / item_size;
    count = count < left ? count : (size_t)left;
    if (v->input_error == RM_OK && count > 0)
        v->input_error = rmi_sound_fetch(v->decoder, v->offset, buffer, count * item_size);
    if (v->input_error == RM_OK && count > 0 && v->guard)
        v->input_error = rmi_vorbis_guard_read(v->guard, buffer, count * item_size);
    errno = v->input_error == RM_OK ? 0 : EIO; /* how it tells an error from the end */
    if (v->input_error != RM_OK)
        return 0;
    v->offset += count * item_size;
    return count;
}

static int seek_input(void *context, ogg_int64_t distance, int origin)
{
    vorbis *v = context;
    uint64_t start = origin == SEEK_SET ? 0 : origin == SEEK_CUR ? v->offset : v->decoder->size;
    uint64_t target = start + (uint64_t)distance;
    if (target > v->decoder->size)
        return -1;
    /* It asks for a distance of 0 only to see whether it may seek, and keeps what it has read. */
    if (v->guard && origin != SEEK_CUR)
        rmi_vorbis_guard_seek(v->guard, target);
    v->offset = target;
    return 0;
}

static long tell_input(void *context)
{
    return (long)((vorbis *)context)->offset;
}

static rm_result fail(const vorbis *v, const char *problem)
{
    return v->input_error != RM_OK ? v->input_error : rm_fail(RM_ERR_CORRUPT, "the Ogg file %s", problem);
}

/* ---- Opening ---- */

static bool last_page_is_whole(rm_bytes tail)
{
    for (size_t at = tail.size; at-- > 0;) {
        if (!rmi_has_text_at(tail, at, "OggS"))
            continue;
        rmi_cursor cursor = rmi_cursor_at(tail, at + 4);
        if (rmi_next_byte(&cursor) != 0) /* not a version, so the letters were chance */
            continue;
        rmi_take(&cursor, PAGE_HEADER_SIZE - 6);
        uint32_t size = 0;
        for (uint32_t segments = rmi_next_byte(&cursor); segments > 0; segments--)
            size += rmi_next_byte(&cursor);
        rmi_take(&cursor, size);
        return !cursor.overrun;
    }
    return true;
}

/* libvorbisfile would take half a file for a shorter sound. */
static rm_result check_end(rmi_sound_decoder *decoder)
{
    size_t size = decoder->size < MAX_PAGE_SIZE ? (size_t)decoder->size : MAX_PAGE_SIZE;
    void *tail = rmi_alloc(&decoder->allocator, size);
    if (!tail)
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_sound_fetch(decoder, decoder->size - size, tail, size);
    if (result == RM_OK && !last_page_is_whole((rm_bytes){tail, size}))
        result = rmi_cut_short("Ogg");
    rmi_free(&decoder->allocator, tail, size);
    return result;
}

static rm_result read_info(vorbis *v, rm_sound *info)
{
    const vorbis_info *first = ov_info(&v->file, 0);
    for (int link = 1; link < ov_streams(&v->file); link++) {
        const vorbis_info *other = ov_info(&v->file, link);
        if (other->channels != first->channels || other->rate != first->rate)
            return rm_fail(RM_ERR_UNSUPPORTED, "the Ogg file is a chain of sounds that differ in rate or channels");
    }
    ogg_int64_t frames = ov_pcm_total(&v->file, -1);
    if (v->input_error != RM_OK || frames < 0 || (uint64_t)frames / MAX_FRAMES_A_BYTE > v->decoder->size)
        return fail(v, "gives a length that it can't hold");
    *info = (rm_sound){
        .sample_rate = (uint32_t)first->rate, .channels = (uint32_t)first->channels, .frames = (uint64_t)frames};
    return RM_OK;
}

static void close_vorbis(rmi_sound_decoder *decoder)
{
    vorbis *v = decoder->state;
    ov_clear(&v->file);
    RMI_DELETE(&decoder->allocator, v);
}

static rm_result open_vorbis(rmi_sound_decoder *decoder)
{
    if (decoder->size > LONG_MAX)
        return rm_fail(RM_ERR_LIMIT, "libvorbisfile can't read %" PRIu64 " bytes on this system", decoder->size);
    rm_result result = check_end(decoder);
    if (result != RM_OK)
        return result;
    vorbis *v = decoder->state = RMI_NEW(&decoder->allocator, vorbis);
    if (!v)
        return RM_ERR_NO_MEMORY;
    v->decoder = decoder;

    rmi_vorbis_guard guard = {0};
    v->guard = &guard;
    int error = ov_open_callbacks(v, &v->file, NULL, 0, (ov_callbacks){read_input, seek_input, NULL, tell_input});
    v->guard = NULL;
    rmi_vorbis_guard_seek(&guard, 0);
    if (error == OV_ENOTVORBIS && v->input_error == RM_OK)
        result = rm_fail(RM_ERR_UNSUPPORTED, "the Ogg file holds no Vorbis: it is Opus, FLAC, video, or damaged");
    else
        result = error ? fail(v, "has damaged headers") : read_info(v, &decoder->info);
    if (result != RM_OK)
        close_vorbis(decoder);
    return result;
}

/* ---- Decoding ---- */

/* Vorbis puts the centre second and the low frequencies last. It gives no order for more than 8 channels. */
static void order_as_wav(int16_t *samples, size_t frames, uint32_t channels)
{
    static const uint8_t sources[9][8] = {[3] = {0, 2, 1},
                                          [5] = {0, 2, 1, 3, 4},
                                          [6] = {0, 2, 1, 5, 3, 4},
                                          [7] = {0, 2, 1, 6, 5, 3, 4},
                                          [8] = {0, 2, 1, 7, 5, 6, 3, 4}};
    if (channels < 3 || channels == 4 || channels > 8)
        return;
    for (; frames > 0; frames--, samples += channels) {
        int16_t frame[8];
        memcpy(frame, samples, channels * sizeof *frame);
        for (uint32_t i = 0; i < channels; i++)
            samples[i] = frame[sources[channels][i]];
    }
}

static rm_result read_vorbis(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    vorbis *v = decoder->state;
    size_t frame_size = decoder->info.channels * sizeof *samples;
    int wanted = (int)((frames < MAX_FRAMES_A_BYTE ? frames : MAX_FRAMES_A_BYTE) * frame_size), link;
    long size = ov_read(&v->file, (char *)samples, wanted, rmi_is_big_endian(), sizeof *samples, 1, &link);
    if (size <= 0 || v->input_error != RM_OK)
        return fail(v, size == 0 ? "ends before its last frame" : "has a damaged or missing page");
    *got = (size_t)size / frame_size;
    order_as_wav(samples, *got, decoder->info.channels);
    return RM_OK;
}

static rm_result seek_vorbis(rmi_sound_decoder *decoder, uint64_t frame)
{
    vorbis *v = decoder->state;
    v->input_error = RM_OK;
    /* After a seek that failed, libvorbisfile has no position, and only a seek by bytes gives it one again. */
    if (ov_pcm_tell(&v->file) < 0)
        (void)ov_raw_seek(&v->file, 0);
    if (ov_pcm_seek(&v->file, (ogg_int64_t)frame) != 0 || v->input_error != RM_OK ||
        ov_pcm_tell(&v->file) != (ogg_int64_t)frame)
        return fail(v, "is damaged at that frame");
    return RM_OK;
}

const rmi_sound_codec *rmi_vorbis_codec(void)
{
    static const rmi_sound_codec codec = {"audio/ogg", "ogg;oga",   rmi_is_ogg,  open_vorbis,
                                          read_vorbis, seek_vorbis, close_vorbis};
    return &codec;
}
